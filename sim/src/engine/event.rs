//! What a traced run records.

use super::{Fault, ObjectId, Op, Outcome, Pick, Site, StepId, ThreadId, Time};
use std::sync::atomic::Ordering;

/// One thing that happened on one thread.
#[derive(Clone, Debug)]
pub struct Event {
    /// The step itself, or the latest before it.
    pub step: StepId,
    pub thread: ThreadId,
    pub time: Time,
    pub what: What,
}

#[derive(Clone, Debug)]
pub enum What {
    /// The run used `object` for the first time. An id is reused once its object is dropped.
    Object {
        object: ObjectId,
        address: usize,
    },
    /// A step that does not touch an atomic. `waited` is the step that let it go, if it was blocked.
    Step {
        op: Op,
        outcome: Outcome,
        timed_out: bool,
        waited: Option<StepId>,
    },
    /// A step on an atomic. `newest` is the step and value of the newest write, if it used another.
    Atomic {
        op: Op,
        outcome: Outcome,
        format: Format,
        newest: Option<(StepId, u64)>,
    },
    Fence {
        site: Site,
        order: Ordering,
    },
    Cell {
        object: ObjectId,
        site: Site,
        writes: bool,
    },
    /// More words about the thread's latest event.
    Detail(String),
    Spawned {
        child: ThreadId,
    },
    /// The thread has announced a step that it cannot take yet.
    Blocks(Op),
    /// The thread stopped running, with `before` announced, and `to` went on.
    Switch {
        to: ThreadId,
        reason: Reason,
        before: Option<Op>,
    },
    /// The thread stalled, with `before` announced.
    Stall {
        before: Op,
    },
    /// The thread's stall ended.
    StallEnded {
        lasted: Time,
    },
    Fault {
        fault: Fault,
        name: &'static str,
        site: Site,
    },
    Picked {
        pick: Pick,
        answer: u32,
        site: Site,
    },
    Panic {
        message: String,
        location: Option<(String, u32)>,
    },
    Ended,
    ThreadName(String),
    /// The thread's end opens this gate.
    EndGate(ObjectId),
    /// The program's own name for an object.
    ObjectName {
        object: ObjectId,
        name: String,
    },
    /// A library's operation, whose steps are folded.
    Call {
        text: String,
        site: Site,
    },
    /// A library's own work, folded with no row.
    Internal,
    /// User code that a library runs, unfolded again.
    Callback {
        text: String,
        site: Site,
    },
    /// Ends the thread's innermost `Call`, `Internal` or `Callback`.
    Return,
    Note {
        text: String,
        site: Site,
    },
    /// A `tracing` event of the program or the entry to a span, after the spans that it is in.
    Log {
        text: String,
        metadata: &'static tracing::Metadata<'static>,
    },
    /// So many events were left out of a very long run.
    Gap(usize),
}

/// Why a thread stopped running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It could have gone on.
    Preempted,
    /// It yielded, spun or had run for very long.
    Tired,
    Blocked,
    Stalled,
    Ended,
}

/// How to print an atomic's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Unsigned,
    /// The value is sign-extended.
    Signed,
    Bool,
    /// An address, which a trace must not show.
    Pointer,
}
