//! Everything after a failing run is found.
//!
//! [`Case`] shrinks the run and replays it once with the trace on. The events are worded as a
//! `Story` only when somebody looks. An `outline` picks the rows that matter, and `text` and `page`
//! lay them out.

mod advice;
mod bridge;
mod case;
mod cast;
mod failure;
mod findings;
mod nondeterminism;
mod outline;
mod page;
mod row;
mod source;
mod story;
mod text;
mod token;
mod trace;
mod waits;
mod words;

pub use failure::{Failure, FailureKind};
pub use trace::Trace;

pub(crate) use bridge::silence;
pub(crate) use case::Case;
pub(crate) use token::Token;
pub(crate) use words::count;
