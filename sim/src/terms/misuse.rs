//! What the checks on memory can find.

use super::{ObjectId, Site, StepId, ThreadId};

/// Two uses of the same memory that must be ordered, and are not.
#[derive(Clone, Copy, Debug)]
pub struct Race {
    pub kind: RaceKind,
    pub object: Option<ObjectId>,
    /// Unknown for an object that was dropped outside a tracked allocation.
    pub earlier: Option<Use>,
    pub later: Use,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RaceKind {
    /// Neither use happens before the other.
    Unordered,
    /// The earlier use freed the memory.
    UseAfterFree,
}

/// One side of a [`Race`].
#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub thread: ThreadId,
    /// "read", "write", "allocate", "free", or the verb of a step.
    pub verb: &'static str,
    pub site: Site,
    /// The step itself, or the latest before it.
    pub step: StepId,
}

/// Something that was still allocated when the run ended.
#[derive(Clone, Copy, Debug)]
pub struct Leak {
    pub noun: &'static str,
    pub object: Option<ObjectId>,
    pub made: Use,
}
