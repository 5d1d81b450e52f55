//! `prove` visits every execution, about once each, and claims no more than it did.

#[path = "../../corpus/mod.rs"]
#[allow(dead_code, reason = "the load programs are too large to prove")]
mod corpus;

mod bounds;
mod catching_up;
mod counts;
mod limits;
mod memory_model;
mod reduction;
mod samples;
mod spinning;
mod tails;
mod time;

use replait as rt;
