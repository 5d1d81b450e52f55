use super::Signal;
use crate::thread;
use crate::time::{Duration, Instant};
use crate::trace::{self, Label};
use std::fmt;
use std::future::{IntoFuture, poll_fn};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

/// A future that is ready once `duration` has passed from this call. It works on any executor.
///
/// ```
/// use replait::{task, time::Duration};
///
/// task::block_on(task::sleep(Duration::from_millis(1)));
/// ```
#[track_caller]
pub fn sleep(duration: Duration) -> Sleep {
    let _call = trace::call(format_args!("set a timer for {duration:?}"));
    Sleep { deadline: Instant::now().checked_add(duration), alarm: None }
}

/// `future`'s output, or an error if `duration` passes from this call first.
///
/// ```
/// use replait::{task, time::Duration};
///
/// let never = std::future::pending::<()>();
/// assert!(task::block_on(task::timeout(Duration::from_millis(1), never)).is_err());
/// ```
#[track_caller]
pub fn timeout<F: IntoFuture>(
    duration: Duration,
    future: F,
) -> impl Future<Output = Result<F::Output, Elapsed>> {
    let (mut timer, future) = (sleep(duration), future.into_future());
    async move {
        let mut future = pin!(future);
        poll_fn(|context| match future.as_mut().poll(context) {
            Poll::Ready(output) => Poll::Ready(Ok(output)),
            Poll::Pending => Pin::new(&mut timer).poll(context).map(|()| Err(Elapsed)),
        })
        .await
    }
}

/// What [`sleep`] returns.
#[must_use = "futures do nothing unless they are polled"]
pub struct Sleep {
    /// `None` if it is too far off to represent.
    deadline: Option<Instant>,
    alarm: Option<Alarm>,
}

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let _folded = trace::internal();
        let Some(deadline) = self.deadline else { return Poll::Pending };
        if Instant::now() >= deadline {
            self.alarm = None;
            return Poll::Ready(());
        }
        if !self.alarm.as_ref().is_some_and(|alarm| alarm.waker.will_wake(context.waker())) {
            self.alarm = Some(Alarm::set(deadline, context.waker()));
        }
        Poll::Pending
    }
}

impl fmt::Debug for Sleep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sleep").field("deadline", &self.deadline).finish_non_exhaustive()
    }
}

/// A thread that wakes `waker` at a deadline, unless this is dropped first.
struct Alarm {
    waker: Waker,
    signal: Arc<Signal>,
}

impl Alarm {
    fn set(deadline: Instant, waker: &Waker) -> Self {
        let alarm = Self { waker: waker.clone(), signal: Signal::new() };
        let (waker, signal) = (waker.clone(), alarm.signal.clone());
        thread::spawn_helper(Label::new("alarm").to_string(), move || {
            let folded = trace::internal();
            if !signal.wait(Some(deadline - Instant::now())) {
                drop(folded);
                waker.wake();
            }
        });
        alarm
    }
}

impl Drop for Alarm {
    fn drop(&mut self) {
        let _folded = trace::internal();
        self.signal.stop();
    }
}

/// The time given to [`timeout`] has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Elapsed;

impl fmt::Display for Elapsed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the timeout has passed")
    }
}

impl std::error::Error for Elapsed {}
