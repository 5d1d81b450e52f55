//! Promises, combinators and strands.

mod executor;
mod job;

pub use executor::Executor;
pub use job::{Fate, Job, JobHeader};
