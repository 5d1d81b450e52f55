use crate::object::Handle;
use crate::timer::Due;
use crate::{Error, Event};
use replait::time::{Duration, Instant};
use replait::trace;

/// Why a [`Wait`]'s callback runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// The event was set.
    Signalled,
    /// The timeout passed first.
    TimedOut,
}

/// A callback that runs when an [`Event`] is set or a timeout passes, and holds no thread until
/// then. [`Environment::wait`](crate::Environment::wait) makes one.
///
/// Each arming gives one call. It is torn down like a [`Timer`](crate::Timer).
///
/// ```
/// use replait_pool::{Event, Outcome, Pool};
///
/// let event = Event::auto_reset();
/// let wait = Pool::new().env().wait(|_, outcome| assert_eq!(outcome, Outcome::Signalled))?;
/// wait.arm(&event)?;
/// event.set();
/// wait.wait()?;
/// # Ok::<(), replait_pool::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "dropping a wait disarms it"]
pub struct Wait(pub(crate) Handle);

impl Wait {
    /// Watches `event` instead of any other, and returns whether that withdrew an earlier arming.
    /// Fails only if the pool has stopped or the wait is closed.
    #[track_caller]
    pub fn arm(&self, event: &Event) -> Result<bool, Error> {
        self.watch(event, None)
    }

    /// Like [`arm`](Self::arm), but times out after `timeout`.
    #[track_caller]
    pub fn arm_timeout(&self, event: &Event, timeout: Duration) -> Result<bool, Error> {
        self.watch(event, Some(Due::After(timeout)))
    }

    /// Like [`arm`](Self::arm), but times out at `deadline`.
    #[track_caller]
    pub fn arm_deadline(&self, event: &Event, deadline: Instant) -> Result<bool, Error> {
        self.watch(event, Some(Due::At(deadline)))
    }

    #[track_caller]
    fn watch(&self, event: &Event, timeout: Option<Due>) -> Result<bool, Error> {
        let _row = trace::call(format_args!("arm {}", self.0.label));
        let (clock, key) = self.0.slot();
        event.watch(clock, key, timeout)
    }

    /// Stops watching, and returns whether it still was. A later signal is left for others.
    #[track_caller]
    pub fn disarm(&self) -> bool {
        self.0.disarm()
    }

    /// Like [`Work::wait`](crate::Work::wait). It does not wait for the event.
    #[track_caller]
    pub fn wait(&self) -> Result<(), Error> {
        self.0.wait()
    }

    /// Like [`Work::cancel`](crate::Work::cancel). It does not disarm the wait.
    #[track_caller]
    pub fn cancel(&self) -> Result<u64, Error> {
        self.0.cancel()
    }
}
