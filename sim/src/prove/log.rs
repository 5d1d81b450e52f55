//! The current run, with the branches that are still to be taken from it.

use super::Limits;
use super::node::{Class, Fate, Index, Node};
use super::waits::Mark;
use crate::engine::{Access, ObjectId, Op, Recycled, StepId, ThreadId, Time};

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
    /// Those of them that are yields or spin hints.
    pub hints: Vec<Index>,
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

    /// The hints of `thread` that come before the node `end`.
    pub fn hints_before(&self, thread: ThreadId, end: Index) -> &[Index] {
        let hints = &self.lanes[thread.index()].hints;
        &hints[..hints.partition_point(|&hint| hint < end)]
    }

    pub fn latest_hint(&self, thread: ThreadId) -> Option<Index> {
        self.lanes[thread.index()].hints.last().copied()
    }

    pub fn node_of(&self, step: StepId) -> Option<Index> {
        self.taken.get((step as usize).checked_sub(1)?).copied()
    }

    pub fn steps(&self) -> StepId {
        self.taken.len() as StepId
    }

    /// How many steps have been taken, but for one after which a pick has changed.
    pub fn settled_steps(&self) -> StepId {
        let has_changed = self.picks.last().is_some_and(|it| it.after == self.nodes.len());
        self.steps().saturating_sub(has_changed.into())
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
        if node.access == Access::Hint {
            lane.hints.push(index);
        }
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
            if node.access == Access::Hint {
                lane.hints.pop();
            }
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
