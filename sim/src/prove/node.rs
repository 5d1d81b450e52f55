//! One point of a run, and the branches that it has.

use super::waits::Spin;
use crate::engine::{Access, Action, Op, Scene, Site, StepId, ThreadId, Time};
use crate::memory::Clock;
use std::ops::Range;
use std::panic::Location;

/// A node's place in the log.
pub type Index = usize;

/// What became of the step that a node is about. The search tries these in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Taken,
    Stalled,
    /// Held back until it can do something that it cannot do here.
    Postponed,
    /// Held back until another thread takes a step at one of the node's `rivals`.
    Deferred,
    /// Nobody took a step, and time passed.
    TimePassed,
}

/// How a step relates to others on its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// To none.
    Apart,
    /// By what it reads from: a step on an atomic under weak memory.
    Weak,
    Read,
    Commute,
    Write,
}

impl Class {
    pub fn conflicts(self, other: Self) -> bool {
        self != other || self == Self::Write
    }
}

/// A branch that a node may have.
#[derive(Clone, Copy, Default)]
pub struct Branch {
    /// The limits allow it.
    pub allowed: bool,
    /// It is known to lead somewhere.
    pub wanted: bool,
}

/// A point at which a thread was about to take a step.
pub struct Node {
    pub thread: ThreadId,
    pub op: Op,
    pub time: Time,
    pub fate: Fate,
    /// The writes that it has yet to use, as a part of `Log::ages`. It uses the first.
    pub ages: Range<usize>,
    pub stall: Branch,
    pub postpone: Branch,
    pub defer: Branch,
    /// Whether holding the step back is a preemption.
    pub preempts: bool,
    /// How many preemptions came before.
    pub preemptions: u32,
    /// Whether the bound allows no more of them.
    pub is_at_bound: bool,
    /// The thread that has to give way here.
    pub yielder: Option<ThreadId>,
    /// The node at which its thread began this stretch of running.
    pub stretch: Index,
    /// Where the steps are that it is worth deferring this one for.
    pub rivals: Vec<Site>,
    /// Whether it has no branches, because it repeats a turn of a loop that only waits.
    pub frozen: bool,
    /// The latest node that held this same step back.
    pub hold: Option<Index>,
    /// How long `Log::ages` was before this node.
    pub ages_before: usize,

    // The rest is set once the step has been taken.
    pub done: bool,
    pub access: Access,
    pub class: Class,
    pub before: u64,
    pub after: u64,
    pub source: StepId,
    /// Whether it is a store that only a SeqCst fence could tell from one with another of its `ages`.
    pub fits_anywhere: bool,
    /// The steps that it depends on, through program order and objects.
    pub clock: Clock,
    pub previous_on_object: Option<Index>,
    /// The latest earlier step on its object of another class, or for `Weak` of another thread.
    pub previous_unlike: Option<Index>,
    /// The drops of last references that it follows, and whose races have not mattered so far.
    pub last_drops: Vec<Index>,
    pub spin: Spin,
}

impl Default for Node {
    fn default() -> Self {
        static NOTHING: Action = Action::new("", "", Access::Local);
        Self {
            thread: ThreadId::MAIN,
            op: Op::new(&NOTHING, None, Location::caller()),
            time: 0,
            fate: Fate::Taken,
            ages: 0..0,
            stall: Branch::default(),
            postpone: Branch::default(),
            defer: Branch::default(),
            preempts: false,
            preemptions: 0,
            is_at_bound: false,
            yielder: None,
            stretch: 0,
            rivals: Vec::new(),
            frozen: false,
            hold: None,
            ages_before: 0,
            done: false,
            access: Access::Local,
            class: Class::Apart,
            before: 0,
            after: 0,
            source: 0,
            fits_anywhere: false,
            clock: Clock::default(),
            previous_on_object: None,
            previous_unlike: None,
            last_drops: Vec::new(),
            spin: Spin::default(),
        }
    }
}

impl Node {
    pub fn holds_back(&self) -> bool {
        matches!(self.fate, Fate::Postponed | Fate::Deferred)
    }

    /// Whether its step is the one that its thread has announced.
    #[inline(always)]
    pub fn is_announced(&self, scene: Scene<'_>) -> bool {
        let is_same = |op: &Op| op.object == self.op.object && std::ptr::eq(op.site, self.op.site);
        scene.op(self.thread).is_some_and(is_same)
    }

    pub fn writes(&self) -> bool {
        matches!(self.access, Access::Store | Access::Update)
    }

    /// Asks for a branch in which the step waits until another thread has taken one at `rival`.
    pub fn defer_until(&mut self, rival: Site) {
        if self.defer.allowed && !self.rivals.iter().any(|&it| std::ptr::eq(it, rival)) {
            self.defer.wanted = true;
            self.rivals.push(rival);
        }
    }

    #[inline(always)]
    pub fn next_fate(&self) -> Option<Fate> {
        let is_open = |fate, branch: Branch| branch.wanted && branch.allowed && fate > self.fate;
        if is_open(Fate::Stalled, self.stall) {
            Some(Fate::Stalled)
        } else if is_open(Fate::Postponed, self.postpone) {
            Some(Fate::Postponed)
        } else {
            is_open(Fate::Deferred, self.defer).then_some(Fate::Deferred)
        }
    }
}
