//! Two ways for a thread to sleep that std does not offer: a [`Futex`] and a wake-up [`Pipe`].

mod futex;
mod pipe;
mod sys;

pub use futex::Futex;
pub use pipe::Pipe;
