//! Keeps a traced run's events, in bounded memory.

use super::world::World;
use super::{Event, Kind, Object, ObjectId, Run, ThreadId, What};

/// A long run keeps its first and its latest events: at least this many of each.
const KEPT: usize = 100_000;

#[derive(Default)]
pub(super) struct Recorder {
    /// Off in a search, and once the run has failed.
    pub on: bool,
    pub events: Vec<Event>,
    /// Words for the row of the step that is being taken.
    pub detail: Option<String>,
}

impl Recorder {
    pub fn reset(&mut self, on: bool) {
        self.on = on;
        self.events.clear();
    }

    fn push(&mut self, event: Event) {
        if self.events.len() == 3 * KEPT {
            let earlier = if let What::Gap(events) = self.events[KEPT].what { events } else { 1 };
            self.events.drain(KEPT + 1..2 * KEPT);
            self.events[KEPT].what = What::Gap(earlier + KEPT - 1);
        }
        self.events.push(event);
    }
}

impl World {
    /// Records an event of the current thread, if the run is traced.
    #[inline(always)]
    pub(super) fn record(&mut self, what: impl FnOnce(&Self) -> What) {
        self.record_for(self.current, what);
    }

    #[inline(always)]
    pub(super) fn record_for(&mut self, thread: ThreadId, what: impl FnOnce(&Self) -> What) {
        if self.recorder.on {
            self.push_event(thread, what);
        }
    }

    #[cold]
    #[inline(never)]
    fn push_event(&mut self, thread: ThreadId, what: impl FnOnce(&Self) -> What) {
        let what = what(self);
        self.recorder.push(Event { step: self.steps, thread, time: self.timers.now, what });
    }
}

/// Something that has steps of its own in a trace.
#[diagnostic::on_unimplemented(
    note = "a name goes on a lock, a condvar, a barrier, an atomic, a cell or a channel of replait"
)]
pub trait Nameable {
    fn id(&self, run: Run) -> Option<ObjectId>;
}

impl<T: Nameable + ?Sized> Nameable for &T {
    fn id(&self, run: Run) -> Option<ObjectId> {
        T::id(self, run)
    }
}

impl Run {
    /// The id of `object`, with no step. If this is its first use, it starts out holding `initial`.
    pub fn identify(self, object: &Object, kind: Kind, initial: u64) -> Option<ObjectId> {
        self.with(|world| world.resolve(object, kind, initial))
    }

    pub fn is_traced(self) -> bool {
        self.with(|world| world.recorder.on)
    }

    /// Records an event of `thread`, if the run is traced. `what` may run the program's own code.
    pub fn record_for(self, thread: ThreadId, what: impl FnOnce() -> What) {
        if self.is_traced() {
            let what = what();
            self.with(|world| world.record_for(thread, |_| what));
        }
    }

    /// Records an event of the current thread, if the run is traced.
    pub fn record(self, what: impl FnOnce() -> What) {
        self.record_for(self.thread(), what);
    }
}
