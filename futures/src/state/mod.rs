//! What a promise and its future share, and the loop that completes chains.

mod block;
mod core;
mod hook;
mod slot;
mod source;

pub(crate) use self::core::{Core, Word};
pub(crate) use block::Block;
pub(crate) use hook::{Hook, Next, Resume, drive, drive_listeners};
pub(crate) use slot::Slot;
pub(crate) use source::Source;
