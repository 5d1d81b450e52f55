//! What a future completes with.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::{error, fmt, mem};

/// A value, or the reason why there is none.
pub type Outcome<T, E = !> = Result<T, Failure<E>>;

/// Why a future has no value.
///
/// ```
/// use replait_futures::{Failure, contract};
///
/// let (promise, future) = contract::<u32, String>();
/// drop(promise);
/// assert_eq!(future.get(), Err(Failure::Stopped));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure<E = !> {
    /// The work gave an error.
    Error(E),
    /// The work panicked.
    Panic(Panic),
    /// The work will never be done: its promise was dropped, or its executor refused it.
    Stopped,
}

impl<E> Failure<E> {
    /// Converts the error, and leaves the other failures as they are.
    pub fn map<F>(self, convert: impl FnOnce(E) -> F) -> Failure<F> {
        match self {
            Self::Error(error) => Failure::Error(convert(error)),
            Self::Panic(panic) => Failure::Panic(panic),
            Self::Stopped => Failure::Stopped,
        }
    }
}

impl<E> From<E> for Failure<E> {
    fn from(error: E) -> Self {
        Self::Error(error)
    }
}

impl<E: fmt::Display> fmt::Display for Failure<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Error(error) => error.fmt(f),
            Self::Panic(panic) => write!(f, "panicked: {}", panic.message()),
            Self::Stopped => f.write_str("stopped: a promise was dropped or a step was refused"),
        }
    }
}

impl<E: error::Error> error::Error for Failure<E> {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        match self {
            Self::Error(error) => error.source(),
            Self::Panic(_) | Self::Stopped => None,
        }
    }
}

/// A caught panic. Clones and comparisons go by its message.
///
/// ```
/// use replait_futures::{Failure, ready};
///
/// let Err(Failure::Panic(panic)) = ready(7).then(|n| assert!(n < 5, "too big")).get() else {
///     unreachable!()
/// };
/// assert_eq!(panic.message(), "too big");
/// ```
// Boxed again to be one word, which keeps a small outcome in registers.
pub struct Panic(ManuallyDrop<Box<Box<dyn Any + Send>>>);

// SAFETY: `&Panic` reaches the payload's data only if that is a string, which is `Sync`.
unsafe impl Sync for Panic {}

impl Panic {
    #[cold]
    fn new(payload: Box<dyn Any + Send>) -> Self {
        Self(ManuallyDrop::new(Box::new(payload)))
    }

    /// The text that `panic!` was given, or a placeholder if the payload is not text.
    pub fn message(&self) -> &str {
        let payload: &(dyn Any + Send) = &***self.0;
        let literal = payload.downcast_ref::<&str>().copied();
        literal.or(payload.downcast_ref::<String>().map(String::as_str)).unwrap_or("Box<dyn Any>")
    }

    /// The payload, as [`std::panic::resume_unwind`] takes it.
    pub fn into_payload(self) -> Box<dyn Any + Send> {
        // SAFETY: `self` is not dropped.
        *unsafe { ManuallyDrop::take(&mut ManuallyDrop::new(self).0) }
    }
}

impl Drop for Panic {
    // Inlined, this would bloat every path that can drop an outcome.
    #[cold]
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        unsafe { ManuallyDrop::drop(&mut self.0) }
    }
}

impl Clone for Panic {
    fn clone(&self) -> Self {
        Self::new(Box::new(self.message().to_owned()))
    }
}

impl PartialEq for Panic {
    fn eq(&self, other: &Self) -> bool {
        self.message() == other.message()
    }
}

impl Eq for Panic {}

impl fmt::Debug for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

/// Runs the user's code, and turns its panic into a failure.
#[inline]
pub(crate) fn attempt<T, E>(work: impl FnOnce() -> T) -> Outcome<T, E> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|it| Failure::Panic(Panic::new(it)))
}

/// Drops something that nobody waits for. A panic in its destructor goes no further than the
/// panic hook, since unwinding from here would strand unrelated futures.
#[inline(always)]
pub(crate) fn discard<T>(value: T) {
    if mem::needs_drop::<T>()
        && let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| drop(value)))
    {
        discard_payload(payload);
    }
}

/// A payload's destructor can panic too.
#[cold]
fn discard_payload(mut payload: Box<dyn Any + Send>) {
    while let Err(next) = panic::catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        payload = next;
    }
}
