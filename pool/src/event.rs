use crate::clock::{Arming, Clock, Key};
use crate::timer::Due;
use crate::{Error, unpoisoned};
use replait::sync::{Arc, Mutex, MutexGuard};
use replait::trace::{self, Label};
use std::collections::BTreeMap;
use std::fmt;

/// A flag that [`Wait`](crate::Wait)s watch. Clones share it, and a wait keeps it alive.
///
/// Whatever happens before [`set`](Self::set) happens before the callbacks that it releases.
#[derive(Clone)]
pub struct Event {
    state: Arc<Mutex<State>>,
    auto_reset: bool,
    label: Label,
}

#[derive(Default)]
struct State {
    set: bool,
    /// In order of arrival. One whose arming is over may linger until its wait is next used.
    watchers: BTreeMap<u64, (Clock, Arming)>,
    arrivals: u64,
}

impl Event {
    /// An unset event that releases one wait each time it is set, and is then unset again.
    pub fn auto_reset() -> Self {
        Self { state: Arc::default(), auto_reset: true, label: Label::new("event") }
    }

    /// An unset event that, once set, releases every wait until it is [reset](Self::reset).
    pub fn manual_reset() -> Self {
        Self { auto_reset: false, ..Self::auto_reset() }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        unpoisoned(self.state.lock())
    }

    /// Sets the event. The callbacks that it releases are queued when this returns.
    #[track_caller]
    pub fn set(&self) {
        let _row = trace::call(format_args!("set {}", self.label));
        let mut state = self.lock();
        state.set = true;
        self.release(&mut state);
    }

    /// Unsets the event.
    #[track_caller]
    pub fn reset(&self) {
        let _row = trace::call(format_args!("reset {}", self.label));
        self.lock().set = false;
    }

    /// Whether the event is set, and no wait has consumed that.
    pub fn is_set(&self) -> bool {
        self.lock().set
    }

    fn release(&self, state: &mut State) {
        while state.set
            && let Some((_, (clock, arming))) = state.watchers.pop_first()
        {
            if clock.signal(arming) && self.auto_reset {
                state.set = false;
            }
        }
    }

    /// Arms the wait at `key`, and returns whether that withdrew an earlier arming.
    pub(crate) fn watch(
        &self,
        clock: &Clock,
        key: Key,
        timeout: Option<Due>,
    ) -> Result<bool, Error> {
        let mut state = self.lock();
        state.arrivals += 1;
        let place = state.arrivals;
        // A set event is not timed, so that a timeout of zero cannot beat it.
        let timeout = timeout.filter(|_| !state.set);
        let (arming, earlier) =
            clock.watch(key, timeout, || Watch { event: self.clone(), place })?;
        state.watchers.insert(place, (clock.clone(), arming));
        self.release(&mut state);
        drop(state);
        Ok(earlier.was_pending)
    }
}

/// A wait's place among an event's watchers. Dropping it takes the event's lock.
pub(crate) struct Watch {
    event: Event,
    place: u64,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.event.lock().watchers.remove(&self.place);
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("auto_reset", &self.auto_reset).finish_non_exhaustive()
    }
}
