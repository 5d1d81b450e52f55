//! How a run ended.

use super::{Leak, Op, Race, StepId, ThreadId};

/// How a run ended.
#[derive(Clone, Debug)]
pub enum Verdict {
    Passed,
    /// The program asked for this run not to count.
    Discarded,
    Failed(Box<Cause>),
}

/// Why a run failed.
#[derive(Clone, Debug)]
pub enum Cause {
    Panic(Panic),
    /// Every thread that has not ended, and the step that it cannot take.
    Deadlock(Vec<Pending>),
    /// Every thread that has not ended. Steps after `since` made no progress.
    Livelock {
        threads: Vec<Pending>,
        since: StepId,
    },
    Race(Race),
    Leak(Vec<Leak>),
    /// The run was still going at [`Rules::max_steps`](super::Rules::max_steps).
    StepLimit,
}

/// A panic, where it began.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic {
    pub thread: ThreadId,
    pub message: String,
    /// File and line. A payload given to `resume_unwind` may have none.
    pub location: Option<(String, u32)>,
    /// The latest step before it.
    pub step: StepId,
}

/// A thread's announced step.
#[derive(Clone, Copy, Debug)]
pub struct Pending {
    pub thread: ThreadId,
    pub op: Op,
    pub blocked: bool,
}
