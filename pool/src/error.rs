use std::{error, fmt, io};

/// Why a call was refused. A refused closure is dropped without running.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The pool has stopped.
    Stopped,
    /// The object was closed by its group or its owner, or its scope has ended.
    Closed,
    /// The caller is one of the callbacks that it would wait for.
    WouldDeadlock,
    /// A thread is still running the [`Context`](crate::Context).
    Busy,
    /// A thread that the call needs could not be started.
    Spawn(io::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stopped => f.write_str("the pool has stopped"),
            Self::Closed => f.write_str("the object, or the scope it belongs to, is closed"),
            Self::WouldDeadlock => f.write_str("a callback cannot wait for itself"),
            Self::Busy => f.write_str("a thread is still running the context"),
            Self::Spawn(cause) => write!(f, "cannot start a pool thread: {cause}"),
        }
    }
}

impl error::Error for Error {}
