use crate::Error;
use crate::object::Handle;
use replait::time::{Duration, Instant};
use replait::trace;

/// When a [`Timer`] expires. A `Duration` or an `Instant` converts to a schedule that expires once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Schedule {
    pub(crate) due: Due,
    pub(crate) period: Duration,
    pub(crate) window: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Due {
    After(Duration),
    At(Instant),
}

impl Schedule {
    /// Once, `delay` after the timer is set.
    pub fn after(delay: Duration) -> Self {
        Self::once(Due::After(delay))
    }

    /// Once, at `time`, or at once if that has passed.
    pub fn at(time: Instant) -> Self {
        Self::once(Due::At(time))
    }

    fn once(due: Due) -> Self {
        Self { due, period: Duration::ZERO, window: Duration::ZERO }
    }

    /// Then again each `period`, counted from the first due time. Missed ticks are skipped, and a
    /// tick does not wait for the previous callback. Zero means once.
    pub fn every(self, period: Duration) -> Self {
        Self { period, ..self }
    }

    /// Lets each expiry slip by up to `window`, so that it can share a wake-up with another.
    pub fn window(self, window: Duration) -> Self {
        Self { window, ..self }
    }
}

impl From<Duration> for Schedule {
    fn from(delay: Duration) -> Self {
        Self::after(delay)
    }
}

impl From<Instant> for Schedule {
    fn from(time: Instant) -> Self {
        Self::at(time)
    }
}

/// A callback that runs when a time comes. [`Environment::timer`](crate::Environment::timer) makes
/// one.
///
/// Disarming or dropping a timer stops new expiries, but a call that is queued or running goes on.
/// Before releasing what the callback uses, also [`cancel`](Self::cancel) it or close its group.
///
/// ```
/// use std::time::Duration;
///
/// let timer = replait_pool::Pool::new().env().timer(|_| println!("too slow"))?;
/// timer.set(Duration::from_secs(3600))?;
/// assert!(timer.disarm());
/// timer.cancel()?;
/// # Ok::<(), replait_pool::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "dropping a timer disarms it"]
pub struct Timer(pub(crate) Handle);

impl Timer {
    /// Replaces the schedule, and returns whether that withdrew an expiry, as
    /// [`disarm`](Self::disarm) does. Fails only if the pool has stopped or the timer is closed.
    #[track_caller]
    pub fn set(&self, schedule: impl Into<Schedule>) -> Result<bool, Error> {
        let _row = trace::call(format_args!("set {}", self.0.label));
        let (clock, key) = self.0.slot();
        clock.set(key, schedule.into())
    }

    /// Stops further expiries, and returns whether one was still to come. For a one-shot that was
    /// set, `false` means that its call won the race: it is queued, running or done.
    #[inline]
    #[track_caller]
    pub fn disarm(&self) -> bool {
        self.0.disarm()
    }

    /// Whether the timer was set and not disarmed since. It stays so after a one-shot has expired.
    pub fn is_set(&self) -> bool {
        let (clock, key) = self.0.slot();
        clock.is_set(key)
    }

    /// Like [`Work::wait`](crate::Work::wait). It does not wait for an expiry that is still to come.
    #[track_caller]
    pub fn wait(&self) -> Result<(), Error> {
        self.0.wait()
    }

    /// Like [`Work::cancel`](crate::Work::cancel). It does not disarm the timer.
    #[track_caller]
    pub fn cancel(&self) -> Result<u64, Error> {
        self.0.cancel()
    }
}
