//! The chooser of an exhaustive search: it follows the log, and then extends it.

use super::Limits;
use super::log::{Branch, Fate, Index, Log, Node, Picked};
use super::races::{Races, want_stalls};
use super::waits::{Waiting, Waits};
use crate::engine::{
    Access, Chooser, EXACT_STEPS, Fault, Op, Outcome, Pick, Rules, Scene, Site, ThreadId,
};
use crate::memory::Candidate;

/// The most steps in a row for which waiting threads are followed when nobody else can run.
const LONGEST_WAIT: usize = 1 << 16;

/// Why a run was followed no further, and left to the default schedule.
#[derive(Clone, Copy)]
pub enum Ending {
    /// It was followed to its end.
    Complete,
    /// All that could come of it comes up in other runs.
    Redundant,
    /// It is to be done again from this node, where a thread has turned out to wait.
    Again(Index),
    TooLong,
    Strayed {
        step: usize,
        expected: Site,
    },
}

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

pub struct Explorer<'a> {
    limits: &'a Limits,
    stalls: bool,
    log: Log,
    races: Races,
    waits: Waits,
    scratch: Vec<Candidate>,
    /// How many nodes and picks of the log this run has come through.
    cursor: Index,
    picks: usize,
    /// The first node that this run added.
    fresh: Index,
    faults: u32,
    /// For how many steps in a row nobody but waiting threads could run.
    waited: usize,
    ending: Ending,
}

impl<'a> Explorer<'a> {
    pub fn new(limits: &'a Limits, rules: &Rules) -> Self {
        Self {
            limits,
            stalls: rules.allows(Fault::Stall),
            log: Log::new(limits),
            races: Races::default(),
            waits: Waits::default(),
            scratch: Vec::new(),
            cursor: 0,
            picks: 0,
            fresh: 0,
            faults: 0,
            waited: 0,
            ending: Ending::Complete,
        }
    }

    pub fn len(&self) -> usize {
        self.log.nodes.len()
    }

    pub fn has_waits(&self) -> bool {
        self.waits.has_waited
    }

    pub fn ending(&mut self) -> Ending {
        if self.is_following() && (self.cursor < self.len() || self.picks < self.log.picks.len()) {
            self.stray();
        }
        self.ending
    }

    /// Returns whether there is another run to do.
    pub fn prepare_next_run(&mut self) -> bool {
        let is_left = match self.ending {
            Ending::Again(node) => {
                self.log.truncate(node);
                true
            }
            _ => self.log.backtrack(),
        };
        (self.cursor, self.picks, self.faults, self.waited) = (0, 0, 0, 0);
        (self.fresh, self.ending) = (self.len(), Ending::Complete);
        self.waits.begin_run();
        is_left
    }

    fn is_following(&self) -> bool {
        matches!(self.ending, Ending::Complete)
    }

    #[cold]
    fn stray(&mut self) {
        let nodes = &self.log.nodes[..self.len().min(self.cursor + 1)];
        let step = nodes.iter().filter(|node| node.fate == Fate::Taken).count();
        let expected = nodes.last().map_or(std::panic::Location::caller(), |node| node.op.site);
        self.ending = Ending::Strayed { step, expected };
    }

    /// Adds a node for the thread that runs next, if the run is worth going on with.
    fn extend(&mut self, scene: Scene<'_>) -> Result<Option<ThreadId>, Ending> {
        if self.len() >= EXACT_STEPS as usize || self.waited >= LONGEST_WAIT {
            return Err(Ending::TooLong);
        }
        if self.log.lanes.len() < scene.threads() {
            self.log.lanes.resize_with(scene.threads(), Default::default);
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
            let is_overtaken = self.log.reads_ahead_of(postponed).next().is_some();
            ages.retain(|write| {
                self.log.node_of(write.step) > Some(postponed)
                    || (is_overtaken && op.request.writes_over(write.value))
            });
        }
        // A loop shows whether it ends only if it is first given nothing new.
        if ages.len() > 1 && waiting.is_none() && op.request.reads() {
            let old_value = self.waits.old_value(&self.log, thread, op);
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
        let Limits { preemption_bound, fault_budget, reduction, like_loom, .. } = *self.limits;
        let Some(op) = scene.op(thread) else { return };
        let last = self.log.nodes.last().filter(|last| last.done && last.thread == thread);
        let yields = |last: &Node| if like_loom { op.action.access } else { last.access };
        let stretch = last.filter(|last| yields(last) != Access::Hint && last.time == scene.now());
        // Switching away from a thread that waits is as free as after a yield.
        let is_wait = waiting.is_some_and(|waiting| waiting.begins_turn);
        let stretch = stretch.filter(|_| !is_wait).map(|last| last.stretch);
        let in_frozen_turn = waiting.is_some_and(|it| !it.begins_turn && !it.has_news)
            && self.log.latest_of(thread).is_some_and(|latest| latest.frozen);
        let has_rival = (scene.runnable().iter())
            .any(|other| other != thread && self.log.is_released(scene, other, reduction));
        let yielder = self.log.yielder(scene);

        let node = self.log.push(thread, op, scene.now(), ages);
        node.yielder = yielder;
        node.is_at_bound = preemption_bound.is_some_and(|most| node.preemptions >= most);
        node.stretch = stretch.unwrap_or(node.stretch);
        if in_frozen_turn {
            node.frozen = true;
            node.ages = 0..0;
            return;
        }
        self.waited = 0;
        node.preempts = stretch.is_some();
        let may_switch = has_rival && !(node.preempts && node.is_at_bound);
        if reduction {
            node.postpone.allowed = may_switch && (preemption_bound.is_none() || stretch.is_some());
            node.defer.allowed = may_switch && preemption_bound.is_some();
        } else {
            node.defer = Branch { allowed: may_switch, wanted: true };
        }
        // News that is stale can be missed, and then the wait goes on.
        if waiting.is_some_and(|it| it.begins_turn && !it.has_news && !it.has_news_ahead) {
            node.postpone = Branch { allowed: true, wanted: true };
        }
        let (hold, index) = (node.hold, self.len() - 1);
        let allowed = self.stalls
            && self.faults < fault_budget
            && op.action.access != Access::Hint
            && !self.log.has_tried_stalling(hold);
        let wanted = allowed && (scene.has_deadlines() || self.is_clock_polled(scene, thread));
        self.log.nodes[index].stall = Branch { allowed, wanted };
    }

    /// Whether a thread other than `thread` waits in a loop that reads the clock.
    fn is_clock_polled(&self, scene: Scene<'_>, thread: ThreadId) -> bool {
        let polls = |it| self.waits.waiting(&self.log, scene, it).is_some_and(|it| it.polls_clock);
        self.waits.has_waited && scene.runnable().iter().filter(|&it| it != thread).any(polls)
    }
}

impl Chooser for Explorer<'_> {
    fn next(&mut self, scene: Scene<'_>) -> Option<ThreadId> {
        while self.is_following() {
            let Some(node) = self.log.nodes.get(self.cursor) else {
                match self.extend(scene) {
                    Ok(next) => {
                        self.cursor += 1;
                        return next;
                    }
                    Err(ending) => self.ending = ending,
                }
                break;
            };
            let is_same =
                |op: &Op| op.object == node.op.object && std::ptr::eq(op.site, node.op.site);
            if !scene.runnable().contains(node.thread)
                || !scene.op(node.thread).is_some_and(is_same)
            {
                self.stray();
                break;
            }
            self.cursor += 1;
            if !node.holds_back() {
                return (node.fate != Fate::TimePassed).then_some(node.thread);
            }
        }
        scene.default_next()
    }

    fn stall(&mut self, _: Scene<'_>, _: ThreadId) -> bool {
        let stalls = self.is_following() && self.log.nodes[self.cursor - 1].fate == Fate::Stalled;
        self.faults += u32::from(stalls);
        stalls
    }

    fn write(&mut self, scene: Scene<'_>) -> u32 {
        if !self.is_following() {
            return 0;
        }
        let ages = &self.log.nodes[self.cursor - 1].ages;
        let age = if ages.is_empty() { 0 } else { self.log.ages[ages.start] };
        if age > 0 && !scene.is_usable(age) {
            self.cursor -= 1;
            self.stray();
            return 0;
        }
        age
    }

    fn pick(&mut self, scene: Scene<'_>, pick: Pick, options: u32) -> u32 {
        if !self.is_following() {
            return 0;
        }
        let is_fault = matches!(pick, Pick::Fault(_));
        if self.picks == self.log.picks.len() && self.cursor == self.len() {
            let is_frozen = self.log.nodes.last().is_some_and(|node| node.frozen);
            let is_spent = is_fault && (is_frozen || self.faults >= self.limits.fault_budget);
            let is_in_turn = self.limits.like_loom && pick == Pick::Waiter;
            let tried = if is_spent || is_in_turn { 1 } else { options };
            self.log.picks.push(Picked { after: self.cursor, options, tried, answer: 0 });
        }
        let picked = self.log.picks.get(self.picks);
        let Some(&picked) = picked.filter(|it| it.after == self.cursor && it.options == options)
        else {
            self.stray();
            return 0;
        };
        self.picks += 1;
        self.faults += u32::from(is_fault && picked.answer > 0);
        self.waits.note_pick(scene.current(), picked.answer);
        picked.answer
    }

    fn stepped(&mut self, scene: Scene<'_>, outcome: Outcome) {
        if !self.is_following() {
            return;
        }
        let node = &mut self.log.nodes[self.cursor - 1];
        if node.done {
            // An address differs from run to run, and a later step's operand is compared with it.
            node.before = outcome.before;
            if (node.access, node.source) != (outcome.access, outcome.source) {
                self.cursor -= 1;
                self.stray();
            }
            return;
        }
        self.races.add_step(&mut self.log, scene, outcome);
        let again = self.waits.add_step(&mut self.log, outcome, self.fresh);
        self.log.link();
        if let Some(node) = again {
            self.ending = Ending::Again(node);
        }
    }

    /// A stall that outlasts nothing is a preemption that was not counted. Such a run is harmless
    /// to a proof, but the enumeration that tests proofs must keep to its bound.
    fn discards(&self) -> bool {
        !self.limits.reduction && matches!(self.ending, Ending::Redundant)
    }

    fn stuck(&mut self, scene: Scene<'_>) {
        if self.is_following() {
            self.races.add_pending(&mut self.log, scene);
        }
    }
}
