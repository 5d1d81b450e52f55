//! A run's departures from the default, and the chooser that follows them again.

use super::{Chooser, Pick, Scene, ThreadId};

/// The answers that differed from the default, in the order in which they were given.
pub type Schedule = Vec<Decision>;

/// One answer that differed from the default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Decision {
    pub at: Position,
    /// A thread's id or [`Decision::PASS_TIME`], 1 for a stall, a write's age, or an option.
    pub answer: u32,
}

impl Decision {
    /// The answer to [`Question::Next`] that lets time pass.
    pub const PASS_TIME: u32 = u32::MAX;
}

/// Names a question by one thread's own history, so that it keeps its meaning when decisions about
/// other threads are taken out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The thread that ran last for [`Question::Next`], and otherwise the thread concerned.
    pub thread: ThreadId,
    /// How many steps that thread had announced. Its end counts as one more.
    pub step: u32,
    pub question: Question,
    /// How often this question had been asked since then.
    pub nth: u32,
}

/// The method of [`Chooser`] that was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Question {
    Next,
    Stall,
    Write,
    Pick,
}

/// Follows a schedule for one run, and gives the default answer wherever it is silent or impossible.
///
/// [`Engine::schedule`](super::Engine::schedule) then holds the decisions that took effect.
pub struct Replay {
    decisions: Vec<Decision>,
}

impl Replay {
    pub fn new(schedule: impl IntoIterator<Item = Decision>) -> Self {
        let mut decisions = Vec::from_iter(schedule);
        decisions.sort_unstable();
        Self { decisions }
    }

    fn answer(&self, scene: Scene<'_>, thread: ThreadId, question: Question) -> Option<u32> {
        let at = scene.position(thread, question);
        let index = self.decisions.binary_search_by(|decision| decision.at.cmp(&at)).ok()?;
        Some(self.decisions[index].answer)
    }
}

impl Chooser for Replay {
    fn next(&mut self, scene: Scene<'_>) -> Option<ThreadId> {
        match self.answer(scene, scene.current(), Question::Next) {
            Some(Decision::PASS_TIME) => None,
            Some(id) if scene.runnable().contains(ThreadId(id)) => Some(ThreadId(id)),
            _ => scene.default_next(),
        }
    }

    fn stall(&mut self, scene: Scene<'_>, thread: ThreadId) -> bool {
        self.answer(scene, thread, Question::Stall).is_some()
    }

    fn write(&mut self, scene: Scene<'_>) -> u32 {
        let thread = scene.current();
        let is_possible = |age: &u32| scene.candidates(thread).any(|write| write.age == *age);
        self.answer(scene, thread, Question::Write).filter(is_possible).unwrap_or(0)
    }

    fn pick(&mut self, scene: Scene<'_>, _: Pick, options: u32) -> u32 {
        let answer = self.answer(scene, scene.current(), Question::Pick);
        answer.filter(|&answer| answer < options).unwrap_or(0)
    }
}
