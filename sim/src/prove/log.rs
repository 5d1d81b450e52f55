//! The current run, with the branches that are still to be taken from it.

use super::Limits;
use super::waits::{Mark, Spin};
use crate::engine::{Access, Action, ObjectId, Op, Recycled, Scene, Site, StepId, ThreadId, Time};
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
    ages_before: usize,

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
    /// Its thread's step before it, and that thread's latest hint up to it.
    pub previous: Option<Index>,
    pub hinted: Option<Index>,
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
            previous: None,
            hinted: None,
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

    fn next_fate(&self) -> Option<Fate> {
        [
            (Fate::Stalled, self.stall),
            (Fate::Postponed, self.postpone),
            (Fate::Deferred, self.defer),
        ]
        .into_iter()
        .find(|(fate, branch)| *fate > self.fate && branch.allowed && branch.wanted)
        .map(|(fate, _)| fate)
    }
}

/// An answer to [`Chooser::pick`](crate::engine::Chooser::pick).
#[derive(Clone, Copy)]
pub struct Picked {
    /// How many nodes came before it.
    pub after: Index,
    pub options: u32,
    /// How many of them are to be tried.
    pub tried: u32,
    pub answer: u32,
}

/// What the log holds about one thread.
#[derive(Default)]
pub struct Lane {
    pub steps: Vec<Index>,
    /// The latest node that held its announced step back.
    pub hold: Option<Index>,
    pub marks: Vec<Mark>,
}

/// The first and the latest step on an object.
#[derive(Clone, Copy)]
pub struct Chain {
    pub first: Index,
    pub latest: Index,
}

#[derive(Default)]
pub struct Log {
    pub like_loom: bool,
    /// Whether preemptions are counted.
    pub is_bounded: bool,
    /// Whether any run has had one.
    pub has_seq_cst_fence: bool,
    pub nodes: Recycled<Node>,
    pub picks: Vec<Picked>,
    pub ages: Vec<u32>,
    pub lanes: Vec<Lane>,
    chains: Vec<Option<Chain>>,
    /// The node of each step that has been taken.
    taken: Vec<Index>,
}

impl Log {
    pub fn new(limits: &Limits) -> Self {
        Self {
            like_loom: limits.like_loom,
            is_bounded: limits.preemption_bound.is_some(),
            ..Self::default()
        }
    }

    pub fn chain(&self, object: Option<ObjectId>) -> Option<Chain> {
        *self.chains.get(object?.index())?
    }

    pub fn latest_on(&self, object: Option<ObjectId>) -> Option<Index> {
        self.chain(object).map(|chain| chain.latest)
    }

    /// The steps on an object from `start` back, with their indices.
    pub fn back_from(&self, start: Option<Index>) -> impl Iterator<Item = (Index, &Node)> {
        std::iter::successors(start, |&index| self.nodes[index].previous_on_object)
            .map(|index| (index, &self.nodes[index]))
    }

    pub fn latest_of(&self, thread: ThreadId) -> Option<&Node> {
        self.lanes[thread.index()].steps.last().map(|&index| &self.nodes[index])
    }

    pub fn node_of(&self, step: StepId) -> Option<Index> {
        self.taken.get((step as usize).checked_sub(1)?).copied()
    }

    /// How many steps have been taken, but for one after which a pick has changed.
    pub fn settled_steps(&self) -> StepId {
        let has_changed = self.picks.last().is_some_and(|it| it.after == self.nodes.len());
        (self.taken.len() as StepId).saturating_sub(has_changed.into())
    }

    pub fn preemptions(&self) -> u32 {
        let cost = |last: &Node| last.preemptions + u32::from(last.preempts && last.holds_back());
        self.nodes.last().map_or(0, cost)
    }

    /// Adds a node with no branches. Its ages are those pushed since `ages_before`.
    #[inline(always)]
    pub fn push(&mut self, thread: ThreadId, op: &Op, time: Time, ages_before: usize) -> &mut Node {
        let (index, preemptions) = (self.nodes.len(), self.preemptions());
        let node = self.nodes.grow();
        (node.thread, node.op, node.time, node.fate) = (thread, *op, time, Fate::Taken);
        (node.ages, node.ages_before) = (ages_before..self.ages.len(), ages_before);
        (node.stall, node.postpone, node.defer) = Default::default();
        (node.preempts, node.preemptions, node.stretch) = (false, preemptions, index);
        (node.frozen, node.done, node.hold) = (false, false, self.lanes[thread.index()].hold);
        node.fits_anywhere = false;
        node.rivals.clear();
        node
    }

    /// Enters the last node, whose step has been taken, in the tables.
    #[inline(always)]
    pub fn link(&mut self) {
        let index = self.nodes.len() - 1;
        let node = &mut self.nodes[index];
        node.done = true;
        let lane = &mut self.lanes[node.thread.index()];
        lane.steps.push(index);
        lane.hold = None;
        self.taken.push(index);
        if let Some(object) = node.op.object.filter(|_| node.class != Class::Apart) {
            if self.chains.len() <= object.index() {
                self.chains.resize(object.index() + 1, None);
            }
            let chain = &mut self.chains[object.index()];
            *chain = Some(Chain { first: chain.map_or(index, |chain| chain.first), latest: index });
        }
    }

    /// Takes the last node out of the tables again.
    #[inline(always)]
    fn unlink(&mut self) {
        let Some(node) = self.nodes.last_mut() else { return };
        let lane = &mut self.lanes[node.thread.index()];
        lane.hold = node.hold;
        if std::mem::take(&mut node.done) {
            lane.steps.pop();
            if node.spin.is_marked {
                lane.marks.pop();
            }
            self.taken.pop();
            if let Some(object) = node.op.object.filter(|_| node.class != Class::Apart) {
                let chain = &mut self.chains[object.index()];
                *chain =
                    chain.zip(node.previous_on_object).map(|(it, latest)| Chain { latest, ..it });
            }
        }
    }

    /// Forgets the nodes from `len` on, and the picks that came after the first of them.
    pub fn truncate(&mut self, len: Index) {
        while self.nodes.len() > len {
            self.unlink();
            self.ages.truncate(self.nodes[self.nodes.len() - 1].ages_before);
            self.nodes.truncate(self.nodes.len() - 1);
        }
        while self.picks.pop_if(|picked| picked.after > len).is_some() {}
    }

    /// Turns into the next branch that has not been taken, and returns whether there is one.
    pub fn backtrack(&mut self) -> bool {
        loop {
            let len = self.nodes.len();
            while let Some(picked) = self.picks.last_mut().filter(|picked| picked.after == len) {
                picked.answer += 1;
                if picked.answer < picked.tried {
                    return true;
                }
                self.picks.pop();
            }
            if len == 0 {
                return false;
            }
            self.unlink();
            let node = &mut self.nodes[len - 1];
            let is_placed = std::mem::take(&mut node.fits_anywhere) && !self.has_seq_cst_fence;
            if node.fate == Fate::Taken && node.ages.len() > 1 && !is_placed {
                node.ages.start += 1;
                return true;
            }
            if let Some(fate) = node.next_fate() {
                node.fate = fate;
                self.lanes[node.thread.index()].hold = Some(len - 1);
                return true;
            }
            self.ages.truncate(node.ages_before);
            self.nodes.truncate(len - 1);
        }
    }
}
