//! One line of a trace.

use super::cast::Thing;
use super::words::Place;
use crate::engine::{Access, StepId, ThreadId, Time};
use tracing::Level;

#[derive(Clone, Debug)]
pub struct Row {
    pub thread: ThreadId,
    pub time: Time,
    pub step: StepId,
    pub text: String,
    pub place: Option<Place>,
    pub role: Role,
    pub mark: Option<Mark>,
    /// Whether it is one of a library's inner steps.
    pub is_inner: bool,
    /// Whether the failure cannot be told without it.
    pub is_pinned: bool,
    pub object: Option<Thing>,
    /// Whether it changed `object`.
    pub changes: bool,
    /// How it took a lock, if it did. Readers commute.
    pub locks: Option<Access>,
    /// Whether the next row unlocks that again.
    pub is_brief: bool,
    /// The earlier rows that it follows from.
    pub links: Vec<(Link, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Step,
    Spawn(ThreadId),
    /// A change to a count of references.
    Count,
    /// A step that says nothing new, such as the end of a sleep.
    Filler,
    /// Why the thread stops running.
    Pause,
    /// More about the row above.
    Remark,
    /// The end of the library call that began at this row.
    Return(usize),
    Log(Level),
}

/// What stands out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Preemption,
    Fault,
    Stale,
    Failure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    ReadFrom,
    Missed,
    WokenBy,
    RacesWith,
    WaitsFor,
}

impl Row {
    pub fn new(thread: ThreadId, time: Time, step: StepId, role: Role, text: String) -> Self {
        let (place, mark, is_inner, is_pinned, object, changes, locks, is_brief, links) =
            Default::default();
        Self {
            thread,
            time,
            step,
            text,
            place,
            role,
            mark,
            is_inner,
            is_pinned,
            object,
            changes,
            locks,
            is_brief,
            links,
        }
    }

    pub fn mark(&mut self, mark: Mark) {
        (self.mark, self.is_pinned) = (Some(mark), true);
    }

    /// What stands for the next row while that is folded.
    pub fn sequel(&self) -> &'static str {
        if self.is_brief { ", then unlock" } else { "" }
    }

    /// Whether it hangs under the row above.
    pub fn is_aside(&self) -> bool {
        matches!(self.role, Role::Pause | Role::Remark)
    }
}
