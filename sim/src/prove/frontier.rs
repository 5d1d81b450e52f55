//! Where a run leaves the log: who takes the next step, and which branches that step has.

use super::Limits;
use super::explorer::{Ending, Explorer};
use super::node::{Branch, Fate, Index, Node};
use super::races::want_stalls;
use super::waits::Waiting;
use crate::engine::{Access, Cover, EXACT_STEPS, Outcome, Scene, StepId, ThreadId};

/// The most steps in a row for which waiting threads are followed when nobody else can run.
const LONGEST_WAIT: usize = 1 << 16;

/// Whether a runnable thread is to run.
#[derive(Clone, Copy)]
enum Readiness {
    /// With the writes that it may use on top of the log's `ages`.
    Ready(Option<Waiting>),
    Waiting,
    /// It waits, and has passed over news that was stale.
    Unlucky,
    HeldBack,
}

impl Explorer<'_> {
    /// Adds a node for the thread that runs next, if the run is worth going on with.
    pub fn extend(&mut self, scene: Scene<'_>) -> Result<Option<ThreadId>, Ending> {
        if self.len() >= EXACT_STEPS as usize || self.waited >= LONGEST_WAIT {
            return Err(Ending::TooLong);
        }
        if self.log.lanes.len() < scene.threads() {
            self.log.lanes.resize_with(scene.threads(), Default::default);
        }
        if self.tail.is_skipped(&self.log, scene) {
            return Err(Ending::Tail);
        }
        let (current, ages_before) = (scene.current(), self.log.ages.len());
        let (mut is_held_back, mut is_unlucky) = (false, false);
        let yielder = self.log.yielder(scene).filter(|&it| scene.runnable().contains(it));
        let mut tried = None;
        while let Some(thread) = self.log.next_in_order(scene, &mut tried) {
            let jumps_queue = Some(thread) == yielder && is_held_back;
            if jumps_queue && !self.may_jump_queue(scene, thread) {
                break;
            }
            match self.readiness(scene, thread) {
                Readiness::Ready(waiting) => {
                    self.add_node(scene, thread, waiting, ages_before);
                    let index = self.len() - 1;
                    self.log.nodes[index].preemptions += u32::from(jumps_queue);
                    return Ok(Some(thread));
                }
                Readiness::Waiting => {}
                Readiness::Unlucky => is_unlucky = true,
                Readiness::HeldBack => is_held_back = true,
            }
        }
        if is_held_back || (is_unlucky && !scene.has_deadlines()) {
            self.races.add_pending(&mut self.log, scene);
            return Err(Ending::Redundant);
        }
        // The default schedule would take many turns to see that only time can help.
        let next = if scene.has_deadlines() { None } else { scene.default_next() };
        let thread = next.or(scene.runnable().iter().next()).unwrap_or(current);
        let Some(op) = scene.op(thread) else { return Err(Ending::Redundant) };
        let node = self.log.push(thread, op, scene.now(), ages_before);
        node.frozen = true;
        node.fate = if next.is_some() { Fate::Taken } else { Fate::TimePassed };
        self.waited = if next.is_some() { self.waited + 1 } else { 0 };
        Ok(next)
    }

    /// Whether `yielder` may go on although others could: it does so by preempting one of them.
    fn may_jump_queue(&self, scene: Scene<'_>, yielder: ThreadId) -> bool {
        let is_postponed = |thread: ThreadId| {
            let hold = self.log.lanes[thread.index()].hold;
            self.log.postponement(hold, Index::MAX).is_some()
        };
        self.limits.preemption_bound.is_none_or(|most| self.log.preemptions() < most)
            && scene.runnable().iter().any(is_postponed)
            && self.log.could_have_given_way(yielder)
    }

    fn readiness(&mut self, scene: Scene<'_>, thread: ThreadId) -> Readiness {
        let Some(op) = scene.op(thread) else { return Readiness::HeldBack };
        let waiting = self.waits.waiting(&self.log, scene, thread);
        if self.stalls && waiting.is_some_and(|it| it.polls_clock && it.begins_turn) {
            want_stalls(&mut self.log, thread);
        }
        let hold = self.log.lanes[thread.index()].hold;
        let must_go = waiting.is_none_or(|it| it.has_news || it.has_news_ahead || !it.begins_turn);
        let idle = match hold.map(|hold| self.log.nodes[hold].fate) {
            _ if must_go => Readiness::HeldBack,
            Some(Fate::Postponed) => Readiness::Unlucky,
            _ => Readiness::Waiting,
        };
        if !self.log.is_released(scene, thread, self.limits.reduction) {
            return idle;
        }
        if !op.action.access.is_atomic() || !scene.rules().weak_memory {
            return if must_go { Readiness::Ready(waiting) } else { idle };
        }
        if waiting.is_none() && hold.is_none() && !scene.may_have_choice(thread) {
            return Readiness::Ready(None);
        }

        let old_value =
            waiting.and_then(|waiting| waiting.old_value).filter(|_| op.request.reads());
        let may_be_stale = waiting.is_none_or(|waiting| waiting.has_news_ahead);
        let mut ages = std::mem::take(&mut self.scratch);
        ages.clear();
        ages.extend(scene.candidates(thread).filter(|write| {
            let is_fruitless = Some(write.value) == old_value && !may_be_stale;
            !is_fruitless || (write.age == 0 && must_go)
        }));
        if (self.limits.reduction || self.log.like_loom) && ages.len() > 1 {
            self.log.thin_out(scene, thread, op, &mut ages);
        }
        if let Some(postponed) = self.log.postponement(hold, Index::MAX) {
            let is_overtaken = self.log.reads_ahead_of(scene, postponed).next().is_some();
            ages.retain(|write| {
                self.log.node_of(write.step) > Some(postponed)
                    || (is_overtaken && op.request.writes_over(write.value))
            });
        }
        // A loop shows whether it ends only if it is first given nothing new.
        if ages.len() > 1 && waiting.is_none() && op.request.reads() {
            let old_value = self.log.old_value(thread, op);
            if let Some(index) = ages.iter().position(|write| Some(write.value) == old_value) {
                ages.swap(0, index);
            }
        }
        self.log.ages.extend(ages.iter().map(|write| write.age));
        let is_ready = !ages.is_empty();
        self.scratch = ages;
        if is_ready { Readiness::Ready(waiting) } else { idle }
    }

    fn add_node(
        &mut self,
        scene: Scene<'_>,
        thread: ThreadId,
        waiting: Option<Waiting>,
        ages: usize,
    ) {
        let Limits { preemption_bound, reduction, like_loom, .. } = *self.limits;
        let Some(op) = scene.op(thread) else { return };
        let last = self.log.nodes.last().filter(|last| last.done && last.thread == thread);
        let yields = |last: &Node| if like_loom { op.action.access } else { last.access };
        let stretch = last.filter(|last| yields(last) != Access::Hint && last.time == scene.now());
        // Switching away from a thread that waits is as free as after a yield.
        let is_wait = waiting.is_some_and(|waiting| waiting.begins_turn);
        let stretch = stretch.filter(|_| !is_wait).map(|last| last.stretch);
        let in_frozen_turn = waiting.is_some_and(|it| !it.begins_turn && !it.has_news)
            && self.log.latest_of(thread).is_some_and(|latest| latest.frozen);
        let is_at_bound = preemption_bound.is_some_and(|most| self.log.preemptions() >= most);
        let is_rival = |other| other != thread && self.log.is_released(scene, other, reduction);
        let may_switch =
            !(stretch.is_some() && is_at_bound) && scene.runnable().iter().any(is_rival);
        let yielder = self.log.yielder(scene);
        let is_unbroken = !reduction && like_loom && last.is_some_and(|it| it.is_undone_by(op));

        let node = self.log.push(thread, op, scene.now(), ages);
        node.yielder = yielder;
        node.is_at_bound = is_at_bound;
        node.stretch = stretch.unwrap_or(node.stretch);
        if in_frozen_turn {
            node.frozen = true;
            node.ages = 0..0;
            return;
        }
        self.waited = 0;
        node.preempts = stretch.is_some();
        if reduction {
            node.postpone.allowed = may_switch && (preemption_bound.is_none() || stretch.is_some());
            node.defer.allowed = may_switch && preemption_bound.is_some();
        } else {
            node.defer = Branch { allowed: may_switch && !is_unbroken, wanted: true };
        }
        // News that is stale can be missed, and then the wait goes on.
        if waiting.is_some_and(|it| it.begins_turn && !it.has_news && !it.has_news_ahead) {
            node.postpone = Branch { allowed: true, wanted: true };
        }
        if self.stalls {
            self.allow_stall(scene);
        }
    }

    /// Gives the last node a branch on which its thread stalls, if it may.
    fn allow_stall(&mut self, scene: Scene<'_>) {
        let index = self.len() - 1;
        let Node { thread, op, hold, .. } = self.log.nodes[index];
        let allowed = self.faults < self.limits.fault_budget
            && op.action.access != Access::Hint
            && !self.log.has_tried_stalling(hold);
        let wanted = allowed && (scene.has_deadlines() || self.is_clock_polled(scene, thread));
        self.log.nodes[index].stall = Branch { allowed, wanted };
    }

    /// Lets the thread of the last node go on unasked after that step, if no other could take over.
    #[inline(always)]
    pub fn offer_lease(&self, scene: Scene<'_>) {
        let Some(node) = self.log.nodes.last() else { return };
        let is_at_bound = self.limits.preemption_bound.is_some_and(|most| node.preemptions >= most);
        if (is_at_bound || scene.runnable().iter().nth(1).is_none())
            && node.op.action.access != Access::Hint
            && !self.waits.has_waited
            && !self.tail.may_be_near(scene)
        {
            scene.lease(StepId::MAX, Cover::Reported);
        }
    }

    /// Adds the node of a step that has begun under that lease.
    #[inline(always)]
    pub fn add_leased_node(&mut self, scene: Scene<'_>) {
        let (Some(last), Some(op)) = (self.log.nodes.last(), scene.op(scene.current())) else {
            return;
        };
        let (stretch, ages) = (last.stretch, self.log.ages.len());
        let node = self.log.push(scene.current(), op, scene.now(), ages);
        (node.yielder, node.stretch, node.preempts) = (None, stretch, true);
        node.is_at_bound =
            self.limits.preemption_bound.is_some_and(|most| node.preemptions >= most);
        if self.stalls {
            self.allow_stall(scene);
        }
    }

    /// Takes in the step of the last node.
    #[inline(always)]
    pub fn add_step(&mut self, scene: Scene<'_>, outcome: Outcome) {
        self.races.add_step(&mut self.log, scene, outcome);
        if self.limits.reduction {
            self.log.weigh_places(scene, outcome);
        }
        self.log.link();
        if let Some(node) = self.waits.add_step(&mut self.log, scene.current(), self.fresh) {
            self.ending = Ending::Again(node);
        }
    }

    /// Whether a thread other than `thread` waits in a loop that reads the clock.
    fn is_clock_polled(&self, scene: Scene<'_>, thread: ThreadId) -> bool {
        let polls = |it| self.waits.waiting(&self.log, scene, it).is_some_and(|it| it.polls_clock);
        self.waits.has_waited && scene.runnable().iter().filter(|&it| it != thread).any(polls)
    }
}
