//! The corpus on replait.

#[path = "../../../tests/corpus/mod.rs"]
mod corpus;

pub use corpus::*;
use replait as rt;
