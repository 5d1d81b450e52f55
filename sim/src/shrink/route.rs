//! A run seen as the turns that its threads took.
//!
//! Taking one switch out of a schedule changes who runs from there on. Taking one turn out of a
//! route only postpones those steps, and leaves the order of everything else as it was.

use super::edits::Witness;
use crate::engine::{Chooser, Decision, Pick, Question, Replay, Scene, Schedule, ThreadId};
use crate::host::Record;
use rustc_hash::FxHashMap;
use std::collections::{BTreeSet, VecDeque};

/// A stretch in which one thread ran.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub thread: ThreadId,
    /// The thread's own count of steps when the turn began.
    pub from: u32,
    /// The same count when it ended.
    pub until: u32,
    /// Whether the thread would have gone on.
    pub preempted: bool,
    /// Who was next in line when the turn began.
    pub in_line: Option<ThreadId>,
    /// Whether it took a decision to begin it.
    pub is_chosen: bool,
}

/// What to try in one run. With no turns, it is a plain replay of `decisions`.
#[derive(Clone, Debug, Default)]
pub struct Route {
    pub turns: Vec<Turn>,
    pub decisions: Schedule,
}

impl Route {
    pub fn replaying(schedule: &Schedule) -> Self {
        Self { turns: Vec::new(), decisions: schedule.clone() }
    }
}

/// Whether `decision` hands over to another thread, which turns can say instead.
pub fn is_switch(decision: &Decision) -> bool {
    decision.at.question == Question::Next
        && ![decision.at.thread.0, Decision::PASS_TIME].contains(&decision.answer)
}

/// Follows a route as far as it is possible, and notes the turns that were really taken.
pub struct Guide {
    replay: Replay,
    /// Each thread's turns to come, with their places in the route.
    ahead: FxHashMap<ThreadId, VecDeque<(usize, Turn)>>,
    /// The place of each thread's next turn.
    queue: BTreeSet<(usize, ThreadId)>,
    taken: Vec<Turn>,
}

fn steps_of(scene: Scene<'_>, thread: ThreadId) -> u32 {
    scene.position(thread, Question::Next).step
}

impl Guide {
    pub fn new(route: Route) -> Self {
        let mut ahead = FxHashMap::<_, VecDeque<_>>::default();
        for (place, turn) in route.turns.into_iter().enumerate() {
            ahead.entry(turn.thread).or_default().push_back((place, turn));
        }
        let queue = ahead.iter().map(|(&thread, turns)| (turns[0].0, thread)).collect();
        Self { replay: Replay::new(route.decisions), ahead, queue, taken: Vec::new() }
    }

    /// What is known of `run`, which this has guided.
    pub fn witness(self, run: Record) -> Witness {
        Witness { schedule: run.schedule, turns: self.taken, steps: run.steps }
    }

    /// Crosses off the turns that `thread` has finished, and returns whether it must now give way.
    fn cross_off(&mut self, scene: Scene<'_>, thread: ThreadId) -> bool {
        let Some(turns) = self.ahead.get_mut(&thread) else { return false };
        let steps = if scene.op(thread).is_some() { steps_of(scene, thread) } else { u32::MAX };
        let mut gives_way = false;
        while let Some((place, turn)) = turns.pop_front_if(|(_, turn)| turn.until <= steps) {
            self.queue.remove(&(place, thread));
            self.queue.extend(turns.front().map(|(place, _)| (*place, thread)));
            gives_way = turn.preempted;
            // A turn of no steps may follow, in which the thread stalls.
            if turn.until == steps {
                break;
            }
        }
        gives_way
    }

    /// Whom the turns would have run next, if they have a say.
    fn whose_turn(&mut self, scene: Scene<'_>) -> Option<ThreadId> {
        let last = self.taken.last().map_or(ThreadId::MAIN, |turn| turn.thread);
        let gives_way = self.cross_off(scene, last);
        let is_able = |&thread: &ThreadId| {
            scene.runnable().contains(thread) && !(thread == scene.current() && scene.is_tired())
        };
        let goes_on = Some(last).filter(|last| !gives_way && is_able(last));
        goes_on.or_else(|| self.queue.iter().map(|&(_, thread)| thread).find(is_able))
    }

    fn note(&mut self, scene: Scene<'_>, thread: ThreadId) {
        let from = steps_of(scene, thread);
        if let Some(turn) = self.taken.last_mut() {
            if turn.thread == thread {
                turn.until = from + 1;
                return;
            }
            turn.preempted = scene.runnable().contains(turn.thread) && !scene.is_tired();
        }
        let in_line = scene.runnable().next_after(scene.current());
        let is_chosen = scene.default_next() != Some(thread);
        self.taken.push(Turn {
            thread,
            from,
            until: from + 1,
            preempted: false,
            in_line,
            is_chosen,
        });
    }
}

impl Chooser for Guide {
    fn next(&mut self, scene: Scene<'_>) -> Option<ThreadId> {
        let mut next = self.replay.next(scene)?;
        if !self.queue.is_empty() && Some(next) == scene.default_next() {
            next = self.whose_turn(scene).unwrap_or(next);
        }
        self.note(scene, next);
        Some(next)
    }

    fn stall(&mut self, scene: Scene<'_>, thread: ThreadId) -> bool {
        let stalls = self.replay.stall(scene, thread);
        if stalls && let Some(turn) = self.taken.last_mut() {
            turn.until = steps_of(scene, turn.thread);
        }
        stalls
    }

    fn write(&mut self, scene: Scene<'_>) -> u32 {
        self.replay.write(scene)
    }

    fn pick(&mut self, scene: Scene<'_>, pick: Pick, options: u32) -> u32 {
        self.replay.pick(scene, pick, options)
    }
}
