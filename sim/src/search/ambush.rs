//! Holds threads at a few racing lines, until another thread touches what they were about to.
//!
//! Most bugs are a window in one thread and a step of another that falls into it. Either side can
//! be lain in wait for: a thread that is held in its window lets the other arrive, and one that is
//! held before its step is let go as the window opens. The odds depend on the number of lines, and
//! not on that of threads or steps.

use super::Chance;
use super::grain::Grain;
use super::ladder::{HELD, Ladder, Rung, TOP};
use super::ranked::{Ranking, Step};
use super::survey::{Line, Survey};
use crate::engine::{Hold, Kind, ObjectId, Scene, StepId, ThreadId};

/// So many held threads are watched for their cue. Any more wait until nobody else can run.
const WATCHED: usize = 8;
/// How many holds a run may have, beyond two for each thread.
const SPARE_HOLDS: usize = 16;

/// One run's traps, and the threads in them.
#[derive(Default)]
pub struct Ambush {
    /// The racing lines take turns to be the first trap.
    turn: usize,
    is_armed: bool,
    traps: Vec<Trap>,
    cue: Cue,
    /// One cue in so many is taken.
    odds: u32,
    salt: u32,
    /// In sixteenths, how likely a held thread is to stall when nobody else can run.
    patience: u32,
    holds: usize,
    victims: Vec<Victim>,
    /// The step under way, if it is on a victim's object.
    disturbance: Option<(ThreadId, ObjectId, Line)>,
    /// A thread that is held at its next step, wherever that is.
    wanted: Option<ThreadId>,
    /// The latest pick, if that was still held.
    cornered: Option<ThreadId>,
}

struct Trap {
    line: Line,
    catch: Catch,
    /// How many arrivals pass before the next one is held.
    passes: u32,
}

#[derive(Clone, Copy)]
enum Catch {
    All,
    One,
    /// One at a time, after letting fewer than so many pass.
    InTurn(u32),
}

/// Which steps on its object let a victim go.
#[derive(Clone, Copy, Default, PartialEq)]
enum Cue {
    /// Those on certain lines.
    #[default]
    Line,
    Any,
    Change,
    /// One that brings back the value that the victim left: the ABA problem.
    Return,
}

struct Victim {
    thread: ThreadId,
    object: Option<ObjectId>,
    first_value: Option<u64>,
    value: Option<u64>,
}

/// An atomic's value, unless it may be an address. Those differ from one process to the next.
fn value(scene: Scene<'_>, object: ObjectId) -> Option<u64> {
    let value = (object.kind() == Kind::Atomic).then(|| scene.value(object));
    value.filter(|value| value.cast_signed().unsigned_abs() < 1 << 16)
}

impl Ambush {
    pub fn begin_batch(&mut self, chance: &mut Chance) {
        self.turn = chance.below(1 << 16) as usize;
    }

    /// Prepares for a run with no traps.
    pub fn disarm(&mut self) {
        self.traps.clear();
        self.victims.clear();
        (self.is_armed, self.holds) = (false, 0);
        (self.disturbance, self.wanted, self.cornered) = Default::default();
    }

    /// Sets the traps of one run, after [`Self::disarm`].
    pub fn arm(&mut self, survey: &Survey, grain: Grain, chance: &mut Chance) {
        let lines = survey.racing_lines();
        (self.is_armed, self.salt, self.turn) = (true, chance.bits(), self.turn + 1);
        if !lines.is_empty() {
            self.set_trap(lines[self.turn % lines.len()], grain, chance);
            if chance.one_in(2) {
                self.set_trap(lines[chance.below(lines.len() as u32) as usize], grain, chance);
            }
        }
        (self.cue, self.odds) = match chance.below(6) {
            0..=2 => (Cue::Line, 2 * chance.scale(2)),
            3 => (Cue::Any, 2 * chance.scale(grain.asked(survey.length / 8))),
            4 => (Cue::Change, chance.scale(8)),
            _ => (Cue::Return, chance.scale(2)),
        };
        self.patience = [0, 0, 8, 14][chance.below(4) as usize];
    }

    /// Has `ranking` rank the steps that are not held.
    pub fn around<'a, R>(&'a mut self, ranking: R, survey: &'a Survey) -> Ambushed<'a, R> {
        Ambushed { ambush: self, survey, ranking }
    }

    fn set_trap(&mut self, (line, arrivals): (Line, u32), grain: Grain, chance: &mut Chance) {
        let arrivals = grain.asked(arrivals);
        let (catch, passes) = match chance.below(3) {
            0 => (Catch::All, 0),
            1 => (Catch::One, chance.below(arrivals)),
            _ => {
                let gap = chance.scale(arrivals);
                (Catch::InTurn(gap), chance.below(gap))
            }
        };
        self.traps.push(Trap { line, catch, passes });
    }

    #[inline]
    fn may_hold(&self, scene: Scene<'_>) -> bool {
        self.is_armed && self.holds < 2 * scene.threads() + SPARE_HOLDS
    }

    #[inline]
    fn catches(&mut self, step: Step<'_>, survey: &Survey, chance: &mut Chance) -> bool {
        if self.wanted.take_if(|thread| *thread == step.thread).is_some() {
            return true;
        }
        let Some(index) = self.traps.iter().position(|trap| trap.line == step.line) else {
            // A line that the survey missed is a trap about as often as one that it saw.
            let odds = survey.racing_lines().len() as u32 + 2;
            return !survey.has_seen(step.line)
                && !step.op.action.is_bookkeeping()
                && step.line.salted(self.salt).is_multiple_of(odds);
        };
        let trap = &mut self.traps[index];
        match trap.catch {
            Catch::InTurn(_) if !self.victims.is_empty() => return false,
            _ if trap.passes > 0 => {
                trap.passes -= 1;
                return false;
            }
            Catch::All => {}
            Catch::One => _ = self.traps.swap_remove(index),
            Catch::InTurn(gap) => trap.passes = chance.below(gap),
        }
        true
    }

    fn hold(&mut self, Step { scene, thread, op, .. }: Step<'_>) {
        self.holds += 1;
        if self.victims.len() < WATCHED {
            let value = op.object.and_then(|object| value(scene, object));
            self.victims.push(Victim { thread, object: op.object, first_value: value, value });
        }
    }

    /// The victim, if any, whose cue was a step on `line` that has just used `object`.
    fn cued(
        &mut self,
        scene: Scene<'_>,
        object: ObjectId,
        line: Line,
        chance: &mut Chance,
    ) -> Option<ThreadId> {
        let value = value(scene, object);
        let mut is_cue = |victim: &mut Victim| {
            let has_changed = std::mem::replace(&mut victim.value, value) != value;
            let fits = match self.cue {
                Cue::Line => return line.salted(!self.salt).is_multiple_of(self.odds),
                Cue::Any => true,
                Cue::Change => has_changed || value.is_none(),
                Cue::Return => has_changed && value == victim.first_value,
            };
            fits && chance.one_in(self.odds)
        };
        let index = self.victims.iter_mut().position(|it| it.object == Some(object) && is_cue(it));
        Some(self.victims.swap_remove(index?).thread)
    }
}

/// A ranking with an [`Ambush`] in it.
pub struct Ambushed<'a, R> {
    ambush: &'a mut Ambush,
    survey: &'a Survey,
    ranking: R,
}

impl<R: Ranking> Ranking for Ambushed<'_, R> {
    #[inline]
    fn rank(&mut self, step: Step<'_>, chance: &mut Chance) -> Rung {
        if self.ambush.may_hold(step.scene) && self.ambush.catches(step, self.survey, chance) {
            self.ambush.hold(step);
            return HELD;
        }
        self.ranking.rank(step, chance).max(HELD + 1)
    }

    #[inline]
    fn is_steady(&self, step: Step<'_>) -> bool {
        let Ambush { traps, victims, cue, disturbance, .. } = &*self.ambush;
        let is_counted = |trap: &Trap| {
            trap.line == step.line
                && (victims.is_empty() || !matches!(trap.catch, Catch::InTurn(_)))
        };
        (disturbance.is_none() || *cue == Cue::Line)
            && !(self.ambush.may_hold(step.scene) && traps.iter().any(is_counted))
            && self.ranking.is_steady(step)
    }

    #[inline]
    fn next_change(&self) -> StepId {
        self.ranking.next_change()
    }

    fn rank_tired(&mut self, thread: ThreadId, chance: &mut Chance) -> Rung {
        // It may be waiting for a victim.
        if self.ambush.holds > 0 && chance.one_in(4) {
            HELD
        } else {
            self.ranking.rank_tired(thread, chance).max(HELD + 1)
        }
    }

    #[inline]
    fn picked(&mut self, step: Step<'_>, ladder: &mut Ladder, chance: &mut Chance) {
        let Ambush { victims, disturbance, cornered, .. } = self.ambush;
        let index = victims.iter().position(|victim| victim.thread == step.thread);
        *cornered = index.map(|index| victims.swap_remove(index).thread);
        // An unlock would only repeat the cue of its lock.
        if victims.iter().any(|victim| victim.object == step.op.object)
            && step.op.action.hold != Hold::Frees
        {
            *disturbance = step.op.object.map(|object| (step.thread, object, step.line));
        }
        self.ranking.picked(step, ladder, chance);
    }

    #[inline]
    fn stepped(&mut self, scene: Scene<'_>, ladder: &mut Ladder, chance: &mut Chance) {
        if let Some((culprit, object, line)) = self.ambush.disturbance.take()
            && let Some(victim) = self.ambush.cued(scene, object, line, chance)
        {
            ladder.lift(victim, TOP - 1);
            // Holding the other thread in its place keeps a window open.
            self.ambush.wanted = (!chance.one_in(3)).then_some(culprit);
        }
    }

    fn stalls(&mut self, chance: &mut Chance) -> bool {
        let Ambush { cornered, patience, wanted, disturbance, .. } = self.ambush;
        let stalls = cornered.is_some() && chance.below(16) < *patience;
        if stalls {
            (*wanted, *disturbance) = (*cornered, None);
        }
        stalls
    }
}
