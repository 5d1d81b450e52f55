//! The executions that loom leaves out, for the sake of tests that were written against it.
//!
//! **A yield gives way.** Another thread takes a step before the yielder does, if one can. The
//! yield's own step stands for the return from it, and so begins a stretch of running.
//!
//! **A yielder starves nobody.** Since its turns alternate with other threads' steps, a loop could
//! keep one step out for ever, with a branch at every turn. So a step is held back for a thread
//! through only so many of its yields.
//!
//! **Some reads are never stale.** A newer write *hides* an older one from
//!
//! - a read-modify-write, or a compare-exchange that fails, if it follows the older one,
//! - a SeqCst load, if both are SeqCst,
//! - a thread that had come across the older one before it yielded, or had made the atomic with it.
//!
//! Such a read can still come first, so it races with the write, which is then postponed like any
//! other step. That takes a preemption, as it does in loom. Were the stale read free, a retry loop
//! would branch on every write that it has missed, whatever the bound.
//!
//! **A notification wakes the thread that has waited longest.**

use super::log::Log;
use super::node::{Index, Node};
use super::races::hold_back;
use crate::engine::{Access, Hold, Op, Scene, StepId, ThreadId, Use};
use crate::memory::Candidate;
use std::sync::atomic::Ordering::SeqCst;

/// Through so many of a thread's yields, a step can be held back for it.
const MOST_TURNS: usize = 12;
/// The same where loom has no branch: that thread has just yielded, or the preemptions are spent.
const FEW_TURNS: usize = 2;

/// A step that only reads the write of `source`.
struct Read<'a> {
    thread: ThreadId,
    op: &'a Op,
    source: StepId,
    /// The node of its thread's latest yield.
    hinted: Option<Index>,
}

/// A thread's place in the order in which threads are tried.
pub type Rank = (Index, ThreadId);

impl Node {
    /// Whether it has taken the lock that `next` frees. loom never switches between the two.
    pub fn is_undone_by(&self, next: &Op) -> bool {
        let has_taken = self.op.action.hold == Hold::Takes && self.before != self.after;
        has_taken && next.action.hold == Hold::Frees && self.op.object == next.object
    }
}

impl Log {
    /// The thread that has announced a yield, if none has taken a step since.
    pub fn yielder(&self, scene: Scene<'_>) -> Option<ThreadId> {
        let yields = |op: &Op| op.action.access == Access::Hint;
        Some(scene.current()).filter(|&it| self.like_loom && scene.op(it).is_some_and(yields))
    }

    /// The runnable thread to try after the one with the rank `tried`. The current one is first unless
    /// it yields, and then come those whose latest yields are longest ago.
    #[inline]
    pub fn next_in_order(&self, scene: Scene<'_>, tried: &mut Option<Rank>) -> Option<ThreadId> {
        let (current, yielder) = (scene.current(), self.yielder(scene));
        let rank = |thread: ThreadId| {
            let hinted = || self.latest_hint(thread).filter(|_| self.like_loom);
            match thread == current {
                true => (if yielder.is_some() { Index::MAX } else { 0 }, thread),
                false => (hinted().map_or(1, |hint| hint + 2), thread),
            }
        };
        if tried.is_none() && yielder.is_none() && scene.runnable().contains(current) {
            *tried = Some(rank(current));
        } else {
            *tried = scene.runnable().iter().map(rank).filter(|&it| Some(it) > *tried).min();
        }
        tried.map(|(_, thread)| thread)
    }

    /// Whether another thread has taken a step that could as well have come after `yielder`'s yield.
    pub fn could_have_given_way(&self, yielder: ThreadId) -> bool {
        let Some(own) = self.latest_of(yielder) else { return false };
        let mut latest = self.lanes.iter().filter_map(|lane| lane.steps.last());
        latest.any(|&index| !own.clock.knows(self.nodes[index].clock.stamp()))
    }

    /// Whether the step at `index` has been held back through enough of `rival`'s yields.
    pub fn would_starve(&self, index: Index, rival: ThreadId) -> bool {
        let Node { hold, yielder, is_at_bound, .. } = self.nodes[index];
        let Some(first) = self.holds(hold).last().filter(|_| self.like_loom) else { return false };
        let yields = self.hints_before(rival, index).len() - self.hints_before(rival, first).len();
        yields >= if yielder == Some(rival) || is_at_bound { FEW_TURNS } else { MOST_TURNS }
    }

    /// Whether `op`, which `thread` has announced, cannot read `write`. If so, it races with what
    /// hides that.
    pub fn rules_out(
        &mut self,
        scene: Scene<'_>,
        thread: ThreadId,
        op: &Op,
        write: Candidate,
    ) -> bool {
        let hider =
            (self.like_loom && write.age > 0).then(|| self.hider(scene, thread, op, write.step));
        hider.flatten().inspect(|&hider| self.race_with_hider(hider, thread, op)).is_some()
    }

    /// The first write that hides that of `source` from `op`, which `thread` has announced.
    fn hider(&self, scene: Scene<'_>, thread: ThreadId, op: &Op, source: StepId) -> Option<Index> {
        let read = Read { thread, op, source, hinted: self.latest_hint(thread) };
        let older = self.node_of(source);
        let follows =
            |node: &Node| older.is_none_or(|it| node.clock.knows(self.nodes[it].clock.stamp()));
        let since = self.back_from(self.latest_on(op.object)).take_while(|it| Some(it.0) > older);
        let hides =
            |node: &Node| node.writes() && follows(node) && self.heeds(scene, &read, &node.op);
        since.filter(|(_, node)| hides(node)).last().map(|(index, _)| index)
    }

    /// Tries `op`, which `thread` has announced, before its `hider` as well, if it could go there.
    fn race_with_hider(&mut self, hider: Index, thread: ThreadId, op: &Op) {
        let stamp = self.nodes[hider].clock.stamp();
        if !self.latest_of(thread).is_some_and(|latest| latest.clock.knows(stamp)) {
            hold_back(self, hider, thread, op);
        }
    }

    /// The reads since a write was `postponed` that it would have hidden their writes from.
    pub fn reads_ahead_of(
        &self,
        scene: Scene<'_>,
        postponed: Index,
    ) -> impl Iterator<Item = &Node> {
        let write = &self.nodes[postponed].op;
        let applies = self.like_loom && write.action.access != Access::Load;
        let since = self.back_from(self.latest_on(write.object).filter(|_| applies));
        let heeds = move |&(index, node): &(Index, &Node)| {
            let Node { thread, ref op, source, .. } = *node;
            let hinted = self.hints_before(thread, index).last().copied();
            let read = Read { thread, op, source, hinted };
            matches!(node.access, Access::Load | Access::Update) && self.heeds(scene, &read, write)
        };
        since.take_while(move |it| it.0 > postponed).filter(heeds).map(|it| it.1)
    }

    /// Whether `read` cannot pass over the newer `write`.
    fn heeds(&self, scene: Scene<'_>, read: &Read<'_>, write: &Op) -> bool {
        let older = self.node_of(read.source);
        let is_seq_cst = || older.is_some_and(|it| self.nodes[it].op.request.order == SeqCst);
        let came_across = |(index, node): (Index, &Node)| {
            let has_read = node.access == Access::Load && node.source == read.source;
            node.thread == read.thread
                && Some(index) < read.hinted
                && (has_read || Some(index) == older)
        };
        let has_made =
            |made: Use| made.thread == read.thread && self.node_of(made.step) < read.hinted;
        let has_seen = || {
            self.back_from(self.latest_on(read.op.object)).any(came_across)
                || (older.is_none()
                    && read.op.object.and_then(|it| scene.making(it)).is_some_and(has_made))
        };
        read.op.action.access == Access::Update
            || (read.op.request.failure == SeqCst && write.request.order == SeqCst && is_seq_cst())
            || (read.hinted.is_some() && has_seen())
    }
}
