//! What happens after a failing run is found: shrinking, tokens, reports and pages.

use replait as rt;

#[allow(dead_code, reason = "only the bugs are used here")]
#[path = "../../corpus/mod.rs"]
mod corpus;

mod child;
mod folding;
mod inputs;
mod kinds;
mod logging;
mod nondeterminism;
mod page;
mod programs;
mod shrinking;
mod text;
mod tokens;

use programs::{failure, lost_update};
