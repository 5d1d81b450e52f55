//! The workers: how many there may be, and what each is doing.

use super::worker::Worker;
use replait::sync::Arc;
use replait::thread::{self, JoinHandle};
use std::collections::{BTreeMap, VecDeque};

const DEFAULT_MAX: usize = 500;

/// Bounds on the number of workers, with `min <= max` and `1 <= max`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) min: usize,
    pub(crate) max: usize,
    /// How many workers short callbacks may cause to start. Each long one allows another.
    for_short: usize,
}

impl Default for Limits {
    fn default() -> Self {
        let cpus = thread::available_parallelism().map_or(1, usize::from);
        Self { min: 0, max: DEFAULT_MAX, for_short: cpus }
    }
}

impl Limits {
    pub(crate) fn with_min(self, min: usize) -> Self {
        Self { min, max: self.max.max(min), for_short: self.for_short.max(min) }
    }

    pub(crate) fn with_max(self, max: usize) -> Self {
        let max = max.max(1);
        Self { min: self.min.min(max), max, for_short: max }
    }

    /// How many slow calls may run at once: half the workers, rounded up.
    pub(super) fn slow_ration(self) -> usize {
        self.max.div_ceil(2)
    }
}

/// Each worker is idle (asleep on its bell), searching (sure to look at the backlog before it
/// sleeps) or busy.
pub(super) struct Crew {
    pub(super) limits: Limits,
    pub(super) stack_size: Option<usize>,
    pub(super) threads: usize,
    pub(super) searching: usize,
    /// The one that has slept longest is at the front.
    pub(super) idle: VecDeque<Arc<Worker>>,
    /// Running callbacks that have said they may take long.
    pub(super) long: usize,
    /// Objects that are bound to the pool. Their submits must not fail for want of a worker.
    pub(super) objects: usize,
    /// How many workers were ever started, which numbers them.
    pub(super) started: usize,
    pub(super) handles: BTreeMap<usize, JoinHandle<()>>,
    /// The last worker to retire. The next one joins it, so that handles do not pile up.
    pub(super) retired: Option<usize>,
}

impl Crew {
    pub(super) fn new(limits: Limits, stack_size: Option<usize>) -> Self {
        Self {
            limits,
            stack_size,
            threads: 0,
            searching: 0,
            idle: VecDeque::new(),
            long: 0,
            objects: 0,
            started: 0,
            handles: BTreeMap::new(),
            retired: None,
        }
    }

    pub(super) fn busy(&self) -> usize {
        self.threads - self.searching - self.idle.len()
    }

    /// Whether there is no worker but those that run long, and so may never come back.
    #[inline]
    pub(super) fn is_tied_up(&self) -> bool {
        self.long >= self.threads && self.busy() == self.threads
    }

    #[inline]
    pub(super) fn may_grow(&self) -> bool {
        self.threads < self.limits.max.min(self.limits.for_short.saturating_add(self.long))
    }

    #[inline]
    pub(super) fn is_too_large(&self) -> bool {
        self.threads > self.limits.max
    }

    pub(super) fn may_shrink(&self) -> bool {
        self.threads > self.limits.min.max(usize::from(self.objects > 0))
    }

    /// Makes every idle worker look again at the limits and the phase.
    pub(super) fn wake_all(&mut self) {
        self.searching += self.idle.len();
        self.idle.drain(..).for_each(|worker| worker.bell.ring());
    }

    /// Counts `worker` as searching if nobody has done so to wake it.
    pub(super) fn wake_self(&mut self, worker: &Arc<Worker>) {
        if let Some(index) = self.idle.iter().rposition(|idle| Arc::ptr_eq(idle, worker)) {
            self.idle.remove(index);
            self.searching += 1;
        }
    }

    /// Records that worker `number` retires, and returns its predecessor for it to join.
    pub(super) fn retire(&mut self, number: usize) -> Option<JoinHandle<()>> {
        self.retired.replace(number).and_then(|previous| self.handles.remove(&previous))
    }
}
