//! An outcome that is there or on its way.

use crate::state::Source;
use crate::{Failure, Inline, Outcome, wait};
use replait::trace;
use std::fmt;

/// The outcome of work that is under way, and the executor `X` that further steps run on.
///
/// A future is eager: its steps run whether or not anyone waits, and dropping it cancels nothing.
/// It can also be awaited, on any runtime.
///
/// ```
/// use replait_futures::{Manual, contract};
///
/// let manual = Manual::new();
/// let (promise, future) = contract::<u32, String>();
/// let text = future.then(|n| n + 1).via(manual.handle()).then(|n| n.to_string());
/// promise.set(6);
/// assert!(!text.is_ready());
/// manual.drain();
/// assert_eq!(text.get().unwrap(), "7");
/// ```
#[must_use = "a future's failure goes unseen unless it is read; `detach` says that you mean it"]
pub struct Future<T, E = !, X = Inline> {
    pub(crate) state: State<T, E>,
    pub(crate) executor: X,
}

pub(crate) enum State<T, E> {
    Ready(Outcome<T, E>),
    /// It has a core, which may have completed since.
    Pending(Source<T, E>),
}

impl<T, E> State<T, E> {
    /// Moves the outcome out of the core, if it is there.
    #[inline]
    pub fn refresh(self) -> Self {
        let _folded = trace::internal();
        match self {
            Self::Pending(source) => source.try_take().map_or_else(Self::Pending, Self::Ready),
            ready => ready,
        }
    }
}

/// A future that already has `value`, with no allocation.
///
/// ```
/// assert_eq!(replait_futures::ready(6).then(|n| n + 1).get(), Ok(7));
/// ```
#[inline]
pub fn ready<T>(value: T) -> Future<T> {
    Future::completed(Ok(value))
}

impl<T, E> Future<T, E> {
    /// A future that already has `outcome`, with no allocation.
    ///
    /// ```
    /// use replait_futures::{Failure, Future};
    ///
    /// assert!(Future::<u32>::completed(Err(Failure::Stopped)).is_ready());
    /// ```
    #[inline]
    pub fn completed(outcome: Outcome<T, E>) -> Self {
        Self { state: State::Ready(outcome), executor: Inline }
    }

    #[inline]
    pub(crate) fn pending(source: Source<T, E>) -> Self {
        Self { state: State::Pending(source), executor: Inline }
    }
}

impl<T, E, X> Future<T, E, X> {
    /// Makes `executor` the one that the steps added from here on run on.
    #[inline]
    pub fn via<Y>(self, executor: Y) -> Future<T, E, Y> {
        Future { state: self.state, executor }
    }

    /// The executor that the next step would run on.
    pub fn executor(&self) -> &X {
        &self.executor
    }

    /// Whether the outcome is there.
    #[inline]
    #[track_caller]
    pub fn is_ready(&self) -> bool {
        self.peek().is_some()
    }

    /// The outcome, if it is there.
    ///
    /// ```
    /// let (promise, future) = replait_futures::contract::<u32, String>();
    /// assert_eq!(future.peek(), None);
    /// promise.set(7);
    /// assert_eq!(future.peek(), Some(&Ok(7)));
    /// ```
    #[inline]
    #[track_caller]
    pub fn peek(&self) -> Option<&Outcome<T, E>> {
        match &self.state {
            State::Ready(outcome) => Some(outcome),
            State::Pending(source) => {
                let _call = trace::call(format_args!("peek at {}", source.label()));
                source.peek()
            }
        }
    }

    /// Blocks until the outcome is there, and returns it. This allocates nothing.
    ///
    /// On an executor's own thread, that can deadlock: add a step instead.
    #[inline]
    #[track_caller]
    pub fn get(self) -> Outcome<T, E> {
        match self.into_state() {
            State::Ready(outcome) => outcome,
            State::Pending(source) => {
                let _call = trace::call(format_args!("get {}", source.label()));
                source.try_take().unwrap_or_else(wait::block_on)
            }
        }
    }

    /// Lets the work go on and discards its outcome, with no allocation.
    #[inline]
    pub fn detach(self) {}

    #[inline]
    pub(crate) fn into_state(self) -> State<T, E> {
        self.state
    }
}

impl<T: fmt::Debug, E: fmt::Debug, X> fmt::Debug for Future<T, E, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Future").field("outcome", &self.peek()).finish_non_exhaustive()
    }
}

/// What a step may return and a combinator may take: a `Result`, a [`Future`], a
/// [`Shared`](crate::Shared) or a [`Task`](crate::Task).
///
/// ```
/// use replait_futures::{Eventual, Failure};
///
/// assert_eq!(Err::<u32, _>("no route").into_eager().get(), Err(Failure::Error("no route")));
/// ```
pub trait Eventual {
    /// What it gives on success.
    type Value;
    /// What it gives on error.
    type Error;

    /// Starts the work if need be, and returns its future.
    #[track_caller]
    fn into_eager(self) -> Future<Self::Value, Self::Error>;
}

impl<T, E> Eventual for Result<T, E> {
    type Value = T;
    type Error = E;

    #[inline]
    fn into_eager(self) -> Future<T, E> {
        Future::completed(self.map_err(Failure::Error))
    }
}

impl<T, E, X> Eventual for Future<T, E, X> {
    type Value = T;
    type Error = E;

    #[inline]
    fn into_eager(self) -> Future<T, E> {
        self.via(Inline)
    }
}
