//! Puts questions to the chooser, and writes down the answers that differ from the default.

use super::world::World;
use super::{Cause, Chooser, Decision, Fault, Outcome, Pick, Position, Question, Scene, ThreadId};

impl World {
    /// The chooser's answer, unless the run has failed.
    #[inline(always)]
    pub(super) fn ask<R>(&self, ask: impl FnOnce(&mut dyn Chooser, Scene<'_>) -> R) -> Option<R> {
        // SAFETY: `execute` holds the exclusive borrow behind this pointer while it is set, and a
        // `Scene` gives no way back here.
        self.chooser.map(|mut chooser| ask(unsafe { chooser.as_mut() }, Scene(self)))
    }

    #[inline(always)]
    pub(super) fn position(&self, thread: ThreadId, question: Question) -> Position {
        let state = &self.threads[thread.index()];
        Position { thread, step: state.announced, question, nth: state.asked[question as usize] }
    }

    #[inline(always)]
    fn note(&mut self, thread: ThreadId, question: Question, departure: Option<u32>) {
        if let Some(answer) = departure.filter(|_| !self.memory.is_catching_up()) {
            self.schedule.push(Decision { at: self.position(thread, question), answer });
        }
        self.threads[thread.index()].asked[question as usize] += 1;
    }

    #[inline(always)]
    pub(super) fn ask_next(&mut self) -> Option<ThreadId> {
        let default = self.default_next();
        let is_open = self.rules.exact || (default.is_some() && !self.enforces_fairness());
        let answer = if is_open { self.ask(|chooser, scene| chooser.next(scene)) } else { None };
        let next = answer.unwrap_or(default);
        let departure = (next != default).then(|| {
            let is_possible = next.is_none_or(|thread| self.runnable.contains(thread));
            assert!(is_possible, "the chooser picked a thread that cannot run");
            next.map_or(Decision::PASS_TIME, |thread| thread.0)
        });
        self.note(self.current, Question::Next, departure);
        next
    }

    /// Whether a stall could make a difference.
    #[inline(always)]
    pub(super) fn is_timed(&self) -> bool {
        self.timers.has_deadlines() || self.progress.polls_clock()
    }

    #[inline(always)]
    pub(super) fn ask_stall(&mut self, thread: ThreadId) -> bool {
        if !(self.is_timed() || self.rules.exact) || !self.rules.allows(Fault::Stall) {
            return false;
        }
        let stalls = self.ask(|chooser, scene| chooser.stall(scene, thread)) == Some(true);
        self.note(thread, Question::Stall, stalls.then_some(1));
        stalls
    }

    pub(super) fn ask_write(&mut self) -> u32 {
        if self.enforces_fairness() {
            return 0;
        }
        let age = self.ask(|chooser, scene| chooser.write(scene)).unwrap_or(0);
        self.note(self.current, Question::Write, (age > 0).then_some(age));
        self.tape.set_age(self.steps, age);
        age
    }

    pub(super) fn ask_pick(&mut self, pick: Pick, options: u32) -> u32 {
        let ask = |chooser: &mut dyn Chooser, scene: Scene<'_>| chooser.pick(scene, pick, options);
        let answer = if options > 1 { self.ask(ask).unwrap_or(0) } else { 0 };
        self.note(self.current, Question::Pick, (answer > 0).then_some(answer));
        answer
    }

    #[inline(always)]
    pub(super) fn stepped(&mut self, outcome: Outcome) {
        if self.rules.exact {
            self.threads[self.current.index()].used_cell = false;
            if self.ask(|chooser, scene| chooser.stepped(scene, &outcome).is_break()) == Some(true)
            {
                self.discarded = true;
                self.fail(Cause::StepLimit);
            }
        }
    }
}
