//! To and from [`std::future::Future`].

mod spawn;

pub use spawn::{spawn, try_spawn};

use crate::future::State;
use crate::{Failure, Future, Outcome};
use replait::trace;
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll};

// Nothing in a future is ever pinned.
impl<T, E, X> Unpin for Future<T, E, X> {}

/// Awaiting works on any runtime and allocates nothing. A future that was polled and is not
/// complete stays usable in every way. One that has given its outcome away counts as stopped.
impl<T, E, X> std::future::Future for Future<T, E, X> {
    type Output = Outcome<T, E>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let _folded = trace::internal();
        if let State::Pending(source) = &mut self.state
            && source.wake_when_done(context.waker())
        {
            return Poll::Pending;
        }
        match mem::replace(&mut self.state, State::Ready(Err(Failure::Stopped))).refresh() {
            State::Ready(outcome) => Poll::Ready(outcome),
            State::Pending(_) => unreachable!("only a complete future turns a waker away"),
        }
    }
}
