//! When a step that was held back may be taken after all.

use super::log::Log;
use super::node::{Class, Fate, Index, Node};
use crate::engine::{Access, Op, Scene, ThreadId, Until};

/// The class of `op` if it has `access`.
pub fn class_of(scene: Scene<'_>, op: &Op, access: Access) -> Class {
    match access {
        Access::Local | Access::Hint | Access::Clock => Class::Apart,
        // It depends on the step that woke it, and has no deadline that could come first.
        _ if op.action.until == Until::Woken && op.deadline > scene.now() => Class::Apart,
        _ if access.is_atomic() && scene.rules().weak_memory => Class::Weak,
        Access::Load | Access::Read => Class::Read,
        _ if access.commutes() => Class::Commute,
        _ => Class::Write,
    }
}

/// Whether a [`Access::CountDown`] of `word` gives up the last reference.
pub fn is_last_reference(word: u64) -> bool {
    word as u32 == 1
}

impl Node {
    /// Whether it gives up a reference that was not the last, but would be if it found `word`.
    pub fn turns_last_at(&self, word: u64) -> bool {
        self.access == Access::CountDown
            && is_last_reference(word)
            && !is_last_reference(self.before)
    }
}

impl Log {
    /// The nodes that held a step back, from `hold` to the first.
    pub fn holds(&self, hold: Option<Index>) -> impl Iterator<Item = Index> {
        std::iter::successors(hold, |&index| self.nodes[index].hold)
    }

    /// The latest of them that postponed it, before the node `before`.
    pub fn postponement(&self, hold: Option<Index>, before: Index) -> Option<Index> {
        self.holds(hold).find(|&index| index < before && self.nodes[index].fate == Fate::Postponed)
    }

    /// The nodes after `start` at which a thread was preempted.
    pub fn preempted_since(&self, start: Index) -> impl Iterator<Item = Index> {
        let first_with = |count| self.nodes.partition_point(|node| node.preemptions < count);
        (self.nodes[start].preemptions + 1..=self.preemptions()).map(move |it| first_with(it) - 1)
    }

    /// Whether a stall of the step, at the present time, had its branch before it was held back.
    pub fn has_tried_stalling(&self, hold: Option<Index>) -> bool {
        let holds = self.holds(hold).map(|index| &self.nodes[index]);
        holds.take_while(|it| it.holds_back()).any(|it| it.stall.allowed && it.stall.wanted)
    }

    /// Whether something has happened that `thread`, if it was held back, waits for.
    #[inline(always)]
    pub fn is_released(&self, scene: Scene<'_>, thread: ThreadId, reduces: bool) -> bool {
        self.lanes[thread.index()].hold.is_none_or(|hold| self.has_lapsed(scene, hold, reduces))
    }

    fn has_lapsed(&self, scene: Scene<'_>, hold: Index, reduces: bool) -> bool {
        let node = &self.nodes[hold];
        let mut since = self.nodes[hold + 1..].iter().filter(|it| it.fate == Fate::Taken);
        match node.fate {
            Fate::Deferred if !reduces => since.next().is_some(),
            Fate::Deferred => since.any(|it| {
                node.rivals.iter().any(|&rival| std::ptr::eq(rival, it.op.site))
                    || (self.like_loom && it.access == Access::Hint)
                    || self.yielder(scene).is_some()
            }),
            Fate::Postponed => self.has_met_conflict(scene, hold),
            _ => scene.now() > node.time,
        }
    }

    /// Whether the step that was `postponed` has met one that it conflicts with.
    pub fn has_met_conflict(&self, scene: Scene<'_>, postponed: Index) -> bool {
        // Until something conflicts with it, the step would do what it did when it was taken there.
        let held @ Node { op, class, .. } = &self.nodes[postponed];
        let mut since = self.back_from(self.latest_on(op.object)).take_while(|it| it.0 > postponed);
        match *class {
            Class::Weak => {
                since.any(|(_, node)| node.writes())
                    || self.reads_ahead_of(scene, postponed).next().is_some()
            }
            _ if op.object.is_some_and(|it| held.turns_last_at(scene.value(it))) => true,
            class => since.any(|(_, node)| class.conflicts(node.class)),
        }
    }
}
