use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// Shows other OS threads that an engine is getting on. It orders no memory, hence `Relaxed`.
#[derive(Default)]
pub struct Pulse {
    /// How many runs have begun.
    pub runs: AtomicU64,
    /// How many steps the latest had taken when its limits were last checked.
    pub steps: AtomicU32,
}

impl Pulse {
    pub(super) fn begin_run(&self) {
        self.runs.store(self.runs.load(Relaxed) + 1, Relaxed);
        self.reach_step(0);
    }

    pub(super) fn reach_step(&self, step: u32) {
        self.steps.store(step, Relaxed);
    }
}
