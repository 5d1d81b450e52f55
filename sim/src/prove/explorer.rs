//! The chooser of an exhaustive search: it follows the log, and then extends it.

use super::Limits;
use super::log::{Log, Picked};
use super::node::{Fate, Index};
use super::races::Races;
use super::tail::Tail;
use super::waits::Waits;
use crate::engine::{Chooser, Cover, Fault, Outcome, Pick, Rules, Scene, Site, StepId, ThreadId};
use crate::memory::Candidate;
use std::ops::ControlFlow;

/// Why a run was followed no further, and left to the default schedule.
#[derive(Clone, Copy)]
pub enum Ending {
    /// It was followed to its end.
    Complete,
    /// All that could come of it comes up in other runs.
    Redundant,
    /// Only its [tail](super::tail) was left.
    Tail,
    /// It is to be done again from this node, where a thread has turned out to wait, or a tail to
    /// have a choice.
    Again(Index),
    TooLong,
    Strayed {
        step: usize,
        expected: Site,
    },
}

pub struct Explorer<'a> {
    pub limits: &'a Limits,
    pub stalls: bool,
    pub log: Log,
    pub races: Races,
    pub waits: Waits,
    pub tail: Tail,
    pub scratch: Vec<Candidate>,
    /// How many nodes and picks of the log this run has come through.
    cursor: Index,
    picks: usize,
    /// How many of its first steps are those of the run before.
    repeats: StepId,
    catches_up: bool,
    /// The first node that this run added.
    pub fresh: Index,
    pub faults: u32,
    /// For how many steps in a row nobody but waiting threads could run.
    pub waited: usize,
    pub ending: Ending,
}

impl<'a> Explorer<'a> {
    pub fn new(limits: &'a Limits, rules: &Rules) -> Self {
        Self {
            limits,
            stalls: rules.allows(Fault::Stall),
            log: Log::new(limits),
            races: Races::default(),
            waits: Waits::default(),
            tail: Tail::new(limits.reduction),
            scratch: Vec::new(),
            cursor: 0,
            picks: 0,
            repeats: 0,
            catches_up: limits.catches_up,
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

    /// Readies the same run again. Neither it nor a later one takes anything over.
    pub fn stop_catching_up(&mut self) {
        self.catches_up = false;
        self.begin_run();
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
        self.catches_up &= !matches!(self.ending, Ending::Strayed { .. });
        self.begin_run();
        is_left
    }

    fn begin_run(&mut self) {
        (self.cursor, self.picks, self.faults, self.waited) = (0, 0, 0, 0);
        self.repeats = self.log.settled_steps();
        (self.fresh, self.ending) = (self.len(), Ending::Complete);
        self.waits.begin_run();
        self.tail.begin_run(self.fresh);
    }

    fn is_following(&self) -> bool {
        matches!(self.ending, Ending::Complete)
    }

    /// Moves past the steps that were repeated unasked, and returns whether the run is followed.
    #[inline(always)]
    fn keeps_up(&mut self, scene: Scene<'_>) -> bool {
        if scene.steps() <= self.repeats && self.is_following() {
            self.cursor = self.cursor.max(self.log.node_of(scene.steps()).map_or(0, |it| it + 1));
        }
        self.is_following()
    }

    /// [`keeps_up`](Self::keeps_up), during a step or after it. One that was leased gets its node.
    #[inline(always)]
    fn follows_step(&mut self, scene: Scene<'_>) -> bool {
        let is_following = self.keeps_up(scene);
        if is_following
            && scene.steps() > self.log.steps()
            && self.log.nodes.last().is_some_and(|it| it.done)
        {
            self.add_leased_node(scene);
            self.cursor += 1;
        }
        is_following
    }

    /// Gives the default answer to a question that had others, in a run that is not followed.
    fn overlook_choice(&mut self) -> u32 {
        if matches!(self.ending, Ending::Tail) {
            self.tail.distrust();
            self.ending = Ending::Again(self.len());
        }
        0
    }

    #[cold]
    fn stray(&mut self) {
        let nodes = &self.log.nodes[..self.len().min(self.cursor + 1)];
        let step = nodes.iter().filter(|node| node.fate == Fate::Taken).count();
        let expected = nodes.last().map_or(std::panic::Location::caller(), |node| node.op.site);
        self.ending = Ending::Strayed { step, expected };
    }
}

impl Chooser for Explorer<'_> {
    fn next(&mut self, scene: Scene<'_>) -> Option<ThreadId> {
        self.keeps_up(scene);
        while self.is_following() {
            let Some(node) = self.log.nodes.get(self.cursor) else {
                match self.extend(scene) {
                    Ok(next) => {
                        self.cursor += 1;
                        self.offer_lease(scene);
                        return next;
                    }
                    Err(ending) => self.ending = ending,
                }
                break;
            };
            if !scene.runnable().contains(node.thread) || !node.is_announced(scene) {
                self.stray();
                break;
            }
            self.cursor += 1;
            if !node.holds_back() {
                let next = (node.fate != Fate::TimePassed).then_some(node.thread);
                if self.cursor == self.len() {
                    self.offer_lease(scene);
                }
                return next;
            }
        }
        if scene.alive() > 1 || scene.has_deadlines() {
            self.overlook_choice();
        }
        scene.lease(StepId::MAX, Cover::Unreported);
        scene.default_next()
    }

    fn repeats(&self) -> Option<StepId> {
        self.catches_up.then_some(self.repeats)
    }

    fn stall(&mut self, _: Scene<'_>, _: ThreadId) -> bool {
        let stalls = self.is_following() && self.log.nodes[self.cursor - 1].fate == Fate::Stalled;
        self.faults += u32::from(stalls);
        stalls
    }

    fn write(&mut self, scene: Scene<'_>) -> u32 {
        if !self.keeps_up(scene) {
            return self.overlook_choice();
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
        if !self.follows_step(scene) {
            return self.overlook_choice();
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

    fn stepped(&mut self, scene: Scene<'_>, outcome: &Outcome) -> ControlFlow<()> {
        if !self.follows_step(scene) {
            // A stall that outlasts nothing is a preemption that was not counted. Such a run is
            // harmless to a proof, but the enumeration that tests proofs must keep to its bound.
            let discards = !self.limits.reduction && matches!(self.ending, Ending::Redundant);
            return if discards { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        }
        let node = &self.log.nodes[self.cursor - 1];
        let differs = node.done && (node.access, node.source) != (outcome.access, outcome.source);
        if differs || !node.is_announced(scene) {
            self.cursor -= 1;
            self.stray();
        } else if !node.done {
            self.add_step(scene, *outcome);
        }
        ControlFlow::Continue(())
    }

    fn stuck(&mut self, scene: Scene<'_>) {
        if self.is_following() {
            self.races.add_pending(&mut self.log, scene);
        }
    }
}
