//! The ways to make a failing run simpler.

use super::route::{Route, Turn, is_switch};
use crate::engine::{Decision, Question, Schedule, StepId, ThreadId};
use std::ops::Range;

/// A run that failed.
#[derive(Clone, Debug)]
pub struct Witness {
    pub schedule: Schedule,
    pub turns: Vec<Turn>,
    pub steps: StepId,
}

/// A kind of edit. Each has a numbered list of instances for a given run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    /// Gives the default answer to so many decisions in a row.
    Forget(usize),
    /// Postpones so many turns in a row.
    Postpone(usize),
    /// Leaves a thread to run when the others have had their turns.
    Sideline,
    /// Lets a thread run as far as it can in its first turn.
    Hurry,
    /// Joins a turn and its thread's next one, at the place of the first.
    Join,
    /// Takes out a turn that was a round of a loop, so that its thread's later steps come sooner.
    Skip,
    /// Swaps the parts of a thread that jumped the line and of the one that was next in it, which
    /// works if they run the same code.
    Recast,
    /// Forgets a fault or a stale read, and the so many steps of the retry that it caused.
    Untry(u32),
    /// Divides an age or an option by two (`true`), or takes one off.
    Lower(bool),
}

impl Witness {
    /// Smaller is simpler. A preemption is easier to follow than a fault or a stale read.
    pub fn cost(&self) -> impl Ord + use<> {
        let answers =
            self.schedule.iter().filter(|it| is_amount(it)).map(|it| u64::from(it.answer));
        let preemptions = self.turns.iter().filter(|turn| turn.preempted).count();
        let oddities = self.schedule.iter().filter(|it| !is_switch(it)).count();
        (
            self.schedule.len(),
            oddities,
            preemptions,
            answers.sum::<u64>(),
            self.turns.len(),
            self.steps,
        )
    }

    /// One round of edits, the boldest first.
    pub fn edits(&self) -> Vec<Edit> {
        let halves = |all: usize| (0..=all.max(1).ilog2() + 1).rev().map(|power| 1 << power);
        let mut edits = Vec::new();
        for size in halves(self.schedule.len().max(self.turns.len())) {
            edits.extend([Edit::Forget(size), Edit::Postpone(size)]);
        }
        edits.splice(2..2, [Edit::Sideline, Edit::Hurry]);
        edits.extend([Edit::Join, Edit::Skip, Edit::Recast, Edit::Lower(true), Edit::Lower(false)]);
        edits.extend((1..=4).map(Edit::Untry));
        edits
    }

    pub fn instances(&self, edit: Edit) -> usize {
        match edit {
            _ if self.schedule.is_empty() => 0,
            Edit::Forget(size) => self.schedule.len().div_ceil(size),
            Edit::Postpone(size) => self.turns.len().div_ceil(size),
            Edit::Sideline | Edit::Hurry => {
                self.turns.iter().map(|turn| turn.thread.index() + 1).max().unwrap_or(0)
            }
            Edit::Join | Edit::Skip | Edit::Recast => self.turns.len(),
            Edit::Untry(_) | Edit::Lower(_) => self.schedule.len(),
        }
    }

    /// The route that the `nth` instance of `edit` leads to, unless it would change nothing.
    pub fn apply(&self, edit: Edit, nth: usize) -> Option<Route> {
        let by_turns = || Route {
            turns: self.turns.clone(),
            decisions: self.schedule.iter().copied().filter(|it| !is_switch(it)).collect(),
        };
        let is_of_nth = |turn: &Turn| turn.thread.index() == nth;
        let mut route = match edit {
            Edit::Forget(_) | Edit::Lower(_) => Route::replaying(&self.schedule),
            _ => by_turns(),
        };
        let Route { turns, decisions } = &mut route;
        match edit {
            Edit::Forget(size) => drop(decisions.drain(chunk(decisions.len(), size, nth))),
            Edit::Postpone(size) => drop(turns.drain(chunk(turns.len(), size, nth))),
            Edit::Sideline => {
                turns.retain(|turn| !is_of_nth(turn));
                decisions.retain(|decision| decision.at.thread.index() != nth);
            }
            Edit::Hurry => {
                let (first, last) =
                    (turns.iter().position(is_of_nth)?, turns.iter().rposition(is_of_nth)?);
                turns[first] = turns[last];
                let mut places = 0..;
                turns.retain(|turn| places.next() == Some(first) || !is_of_nth(turn));
            }
            Edit::Join => {
                let thread = turns[nth].thread;
                match turns[nth + 1..].iter().position(|turn| turn.thread == thread) {
                    Some(between) => turns[nth] = turns.remove(nth + 1 + between),
                    None => turns[nth].preempted = false,
                }
            }
            Edit::Skip => {
                let Turn { thread, from, until, .. } = turns.remove(nth);
                route.close_up(thread, from..until);
            }
            Edit::Recast => {
                let Turn { thread, in_line, .. } = turns[nth];
                // The turns that fell to the default should do so again.
                turns.truncate(turns.iter().rposition(|turn| turn.is_chosen)? + 1);
                route.swap(thread, in_line.filter(|&other| other != thread)?);
            }
            Edit::Untry(steps) => {
                let Decision { at, .. } = Some(self.schedule[nth]).filter(is_amount)?;
                route.close_up(at.thread, at.step..at.step + steps);
            }
            Edit::Lower(halves) => {
                let decision =
                    Some(&mut decisions[nth]).filter(|it| is_amount(it) && it.answer > 1)?;
                decision.answer = if halves { decision.answer / 2 } else { decision.answer - 1 };
            }
        }
        Some(route)
    }
}

fn is_amount(decision: &Decision) -> bool {
    matches!(decision.at.question, Question::Write | Question::Pick)
}

/// The `nth` chunk from the end, because an edit there leaves more of the run as it was.
fn chunk(length: usize, size: usize, nth: usize) -> Range<usize> {
    length.saturating_sub((nth + 1) * size)..length - nth * size
}

impl Route {
    fn swap(&mut self, one: ThreadId, other: ThreadId) {
        let turns = self.turns.iter_mut().map(|turn| &mut turn.thread);
        let decisions = self.decisions.iter_mut().map(|decision| &mut decision.at.thread);
        for thread in turns.chain(decisions).filter(|thread| [one, other].contains(thread)) {
            *thread = if *thread == one { other } else { one };
        }
    }

    /// Renumbers the steps of `thread` as if it never took those in `gone`.
    fn close_up(&mut self, thread: ThreadId, gone: Range<u32>) {
        let renumber = |step: &mut u32| *step -= (*step).clamp(gone.start, gone.end) - gone.start;
        self.decisions.retain(|it| it.at.thread != thread || !gone.contains(&it.at.step));
        let decisions = self.decisions.iter_mut().filter(|it| it.at.thread == thread);
        decisions.for_each(|it| renumber(&mut it.at.step));
        let turns = self.turns.iter_mut().filter(|turn| turn.thread == thread);
        turns.for_each(|turn| renumber(&mut turn.until));
    }
}
