//! Loops that wait for another thread, whose fruitless turns are not new executions.
//!
//! A thread's own variables cannot be seen, so a loop that waits for ever looks like one that gives
//! up after a while. The search finds out by letting it run. If it takes the same steps, and learns
//! nothing, for [`TURNS`] turns, it is waiting. From then on a thread with that same history stops
//! after one turn, until there is *news*: an object of the loop holds something else than it left
//! there. If nobody else can run, it goes on under the default schedule, which finds livelocks.

use super::log::Log;
use super::node::{Class, Index};
use crate::engine::{Access, Op, Scene, ThreadId, scramble};
use crate::engine::{Hold, Kind, ObjectId};
use rustc_hash::{FxHashMap, FxHashSet};

/// After so many turns that only read, a loop is taken to be waiting.
const TURNS: u32 = 2_000;
/// The same if it writes or locks, and so may be working on data that cannot be seen.
const WRITING_TURNS: u32 = 20_000;
/// The same for a loop whose lines have been seen to wait before.
const FAMILIAR_TURNS: u32 = 64;
/// The most steps in a turn.
pub const WINDOW: usize = 128;
/// So many hints in a row count as one, as in a back-off.
const BACK_OFF: u32 = 128;
/// How many waiting histories are remembered.
const REMEMBERED: usize = 1 << 16;

/// What makes steps of different turns the same step.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    /// The address of its site, or 0 for any hint.
    site: usize,
    subject: Subject,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    /// No object, or one that was made in the same turn.
    Nothing,
    Clock,
    Object(ObjectId),
}

/// A step, as far as loops are concerned.
#[derive(Clone, Copy)]
pub struct Mark {
    key: Key,
    node: Index,
    /// The value that it found, or for a store wrote, and the version.
    found: (u64, u32),
    /// The same, for what it left.
    left: (u64, u32),
    /// Whether what it found is nothing that its thread could learn from.
    is_blind: bool,
    changes: bool,
}

/// A thread's state after a step.
#[derive(Clone, Copy, Default)]
pub struct Spin {
    pub is_marked: bool,
    /// Counts the changes to the step's gate, since a lock's word says nothing of its data.
    version: u32,
    /// A hash of all that the thread has done and seen.
    history: u64,
    hints_in_row: u32,
    /// How many marks in a row had been repeats, at the latest multiple of [`FAMILIAR_TURNS`] marks.
    repeats: u32,
    wait: Option<Wait>,
    /// Whether it is still in a loop that has waited. Its locking is then no news to others.
    polls: bool,
}

/// The `period` marks before `start` are one turn of a loop that waits.
#[derive(Clone, Copy)]
struct Wait {
    start: usize,
    period: usize,
}

/// What a thread that is in such a loop may do.
#[derive(Clone, Copy)]
pub struct Waiting {
    /// What its step finds if there is no news.
    pub old_value: Option<u64>,
    pub begins_turn: bool,
    pub has_news: bool,
    /// Whether there is news for a later step of this turn.
    pub has_news_ahead: bool,
    /// Whether it reads the clock, and so may have a deadline of its own.
    pub polls_clock: bool,
}

#[derive(Default)]
pub struct Waits {
    /// Whether steps get marks. They need none until a thread has taken [`TURNS`] steps in one run.
    is_watching: bool,
    /// The histories after which a thread waits, with the length of its turn.
    known: FxHashMap<u64, usize>,
    familiar_sites: FxHashSet<usize>,
    /// For each thread, a hash of the picks that it got in this run.
    picks: Vec<u64>,
    pub has_waited: bool,
}

impl Waits {
    pub fn begin_run(&mut self) {
        self.picks.clear();
    }

    pub fn note_pick(&mut self, thread: ThreadId, answer: u32) {
        if answer > 0 {
            self.picks.resize(self.picks.len().max(thread.index() + 1), 0);
            let hash = &mut self.picks[thread.index()];
            *hash = scramble(*hash ^ u64::from(answer));
        }
    }

    /// How `thread` stands if its announced step belongs to a loop that waits.
    #[inline(always)]
    pub fn waiting(&self, log: &Log, scene: Scene<'_>, thread: ThreadId) -> Option<Waiting> {
        if self.has_waited { self.standing(log, scene, thread) } else { None }
    }

    fn standing(&self, log: &Log, scene: Scene<'_>, thread: ThreadId) -> Option<Waiting> {
        let (spin, op) = (&log.latest_of(thread)?.spin, scene.op(thread)?);
        let wait = self.wait(log, thread, spin, op)?;
        let marks = &log.lanes[thread.index()].marks;
        let (turn, place) =
            (&marks[marks.len() - wait.period..], (marks.len() - wait.start) % wait.period);
        let left =
            |subject| turn.iter().rfind(|mark| mark.key.subject == subject).map(|it| it.left);
        let has_news = |mark: &Mark| {
            state(log, scene, mark.key.subject)
                .is_some_and(|now| Some(now) != left(mark.key.subject))
        };
        let subject = turn[0].key.subject;
        let mut ahead = turn[1..wait.period - place].iter().filter(|it| it.key.subject != subject);
        Some(Waiting {
            old_value: left(subject).filter(|_| subject != Subject::Nothing).map(|left| left.0),
            begins_turn: place == 0,
            has_news: has_news(&turn[0]),
            has_news_ahead: ahead.any(has_news),
            polls_clock: turn.iter().any(|mark| mark.key.subject == Subject::Clock),
        })
    }

    /// The wait that `op` belongs to, after the latest marked step, which left `spin`.
    #[inline]
    fn wait(&self, log: &Log, thread: ThreadId, spin: &Spin, op: &Op) -> Option<Wait> {
        if spin.wait.is_none() && self.known.is_empty() {
            return None;
        }
        let marks = &log.lanes[thread.index()].marks;
        let begins = || {
            let period = *self.known.get(&self.identity(thread, spin.history))?;
            (period <= marks.len()).then_some(Wait { start: marks.len(), period })
        };
        let wait = spin.wait.or_else(begins)?;
        let is_next =
            marks[marks.len() - wait.period].key == key(log, thread, log.latest_hint(thread), op);
        (is_next && Self::is_marked(spin, op)).then_some(wait)
    }

    fn identity(&self, thread: ThreadId, history: u64) -> u64 {
        history ^ self.picks.get(thread.index()).unwrap_or(&0)
    }

    fn is_marked(spin: &Spin, op: &Op) -> bool {
        op.action.access != Access::Hint || !(1..BACK_OFF).contains(&spin.hints_in_row)
    }

    /// Takes in the step of the last node. If that shows its thread to have been waiting, returns
    /// the node from which the run is to be done again. Nodes before `fresh` must stay.
    #[inline(always)]
    pub fn add_step(&mut self, log: &mut Log, thread: ThreadId, fresh: Index) -> Option<Index> {
        if self.is_watching {
            return self.mark(log, log.nodes.len() - 1, fresh);
        }
        if log.lanes[thread.index()].steps.len() >= TURNS as usize {
            self.begin_watching(log);
        }
        None
    }

    #[cold]
    fn begin_watching(&mut self, log: &mut Log) {
        self.is_watching = true;
        for index in 0..log.nodes.len() {
            if log.nodes[index].done {
                self.mark(log, index, Index::MAX);
            }
        }
    }

    fn mark(&mut self, log: &mut Log, index: Index, fresh: Index) -> Option<Index> {
        let node = &log.nodes[index];
        let (thread, op, is_hint) = (node.thread, &node.op, node.access == Access::Hint);
        let steps = &log.lanes[thread.index()].steps;
        let previous = steps[..steps.partition_point(|&it| it < index)].last();
        let first = Spin { history: thread.0.into(), ..Spin::default() };
        let last = previous.map_or(first, |&it| log.nodes[it].spin);
        let mut spin = Spin { is_marked: Self::is_marked(&last, op), ..last };
        spin.hints_in_row = if is_hint { last.hints_in_row + 1 } else { 0 };
        if spin.is_marked {
            let key = key(log, thread, log.hints_before(thread, index).last().copied(), op);
            let version = node.previous_on_object.map_or(0, |it| log.nodes[it].spin.version);
            let found = if node.access == Access::Store { node.after } else { node.before };
            let wait = self.wait(log, thread, &last, op);
            let mut mark = Mark {
                key,
                node: index,
                found: (found, version),
                left: (node.after, version),
                is_blind: key.subject == Subject::Nothing || node.access == Access::Store,
                changes: node.writes() || matches!(node.class, Class::Write | Class::Commute),
            };
            let is_change = node.class == Class::Write && node.access == Access::Write;
            let marks = &mut log.lanes[thread.index()].marks;
            let (is_familiar, is_repeat) =
                if wait.is_some() || last.polls { compare(marks, &mark) } else { (false, false) };
            spin.polls = wait.is_some() || (last.polls && is_familiar);
            spin.version = version + u32::from(is_change && !spin.polls);
            spin.wait = wait.filter(|_| is_repeat);
            let seen = scramble(found ^ u64::from(version) << 32);
            spin.history = scramble(last.history.rotate_left(17) ^ key.site as u64 ^ seen);
            mark.left.1 = spin.version;
            marks.push(mark);
        }
        // Most steps are no repeats, and counting only now and then spares their search.
        let marks = &log.lanes[thread.index()].marks;
        let is_due = spin.is_marked && marks.len().is_multiple_of(FAMILIAR_TURNS as usize);
        if is_due {
            let latest = (marks.len() - FAMILIAR_TURNS as usize..marks.len()).rev();
            let repeats =
                latest.take_while(|&at| compare(&marks[..at], &marks[at]).1).count() as u32;
            spin.repeats = repeats + if repeats == FAMILIAR_TURNS { last.repeats } else { 0 };
        }
        log.nodes[index].spin = spin;
        if is_due && spin.repeats >= FAMILIAR_TURNS && spin.wait.is_none() {
            self.learn(log, thread, spin.repeats, fresh)
        } else {
            None
        }
    }

    #[cold]
    fn learn(&mut self, log: &Log, thread: ThreadId, repeats: u32, fresh: Index) -> Option<Index> {
        let marks = &log.lanes[thread.index()].marks;
        let (first, end) = (marks.len() - repeats as usize, marks.len());
        let recurs =
            |at: usize, period: usize| at >= period && marks[at].key == marks[at - period].key;
        let sample = (end - (repeats as usize / 2).min(2 * WINDOW))..end;
        let period = (1..=WINDOW).find(|&period| sample.clone().all(|at| recurs(at, period)))?;
        let turn = &marks[end - period..];
        let mut sites = turn.iter().map(|mark| mark.key.site);
        let turns = if period > 1 && sites.all(|site| self.familiar_sites.contains(&site))
            || period == 1
                && turn[0].key.site != 0
                && self.familiar_sites.contains(&turn[0].key.site)
        {
            FAMILIAR_TURNS
        } else if turn.iter().any(|mark| mark.changes) {
            WRITING_TURNS
        } else {
            TURNS
        };
        if (repeats as usize) < turns as usize * period {
            return None;
        }
        // The loop may have changed its shape on the way, from spinning to yielding, say.
        let regular = (first..end).rfind(|&at| !recurs(at, period)).map_or(first, |at| at + 1);
        if end - regular < (turns as usize - 1) * period {
            return None;
        }
        let rest = resting_place(log, marks, regular, period);
        let start = (rest..end).step_by(period).find(|&at| marks[at].node >= fresh)?;
        if self.known.len() >= REMEMBERED {
            self.known.clear();
        }
        let history = log.nodes[marks[start - 1].node].spin.history;
        self.known.insert(self.identity(thread, history), period);
        self.familiar_sites.extend(turn.iter().map(|mark| mark.key.site));
        self.has_waited = true;
        Some(marks[start].node)
    }
}

/// The mark, in the turn from `first`, before which a waiting thread is least in others' way: it
/// holds no lock there. A lock made of atomics is most likely free at a hint, or as the loop begins.
fn resting_place(log: &Log, marks: &[Mark], first: usize, period: usize) -> usize {
    let turn = first..first + period;
    if !marks[turn.clone()].iter().any(|mark| mark.changes) {
        return first;
    }
    let differs = |&at: &usize| marks[at].key != marks[at + period].key;
    let entry = (0..first).rfind(differs).map_or(0, |at| at + 1);
    let costs = turn.scan(0, |held, at| {
        let cost = (*held, marks[at].key.site != 0, (at - entry) % period, at);
        *held += match log.nodes[marks[at].node].op.action.hold {
            Hold::Takes => i32::from(marks[at].changes),
            Hold::Frees => -1,
            Hold::Neither => 0,
        };
        Some(cost)
    });
    costs.min().map_or(first, |(.., at)| at)
}

fn key(log: &Log, thread: ThreadId, hinted: Option<Index>, op: &Op) -> Key {
    let is_of_this_turn = |hint: Index| {
        let is_own = |first: Index| first > hint && log.nodes[first].thread == thread;
        log.chain(op.object).is_none_or(|chain| is_own(chain.first))
    };
    let subject = match op.object {
        None if op.action.access == Access::Clock => Subject::Clock,
        // Each turn may make a waker or a lock of its own.
        Some(object) if object.kind() != Kind::Gate || !hinted.is_some_and(is_of_this_turn) => {
            Subject::Object(object)
        }
        _ => Subject::Nothing,
    };
    let is_hint = op.action.access == Access::Hint;
    Key { site: if is_hint { 0 } else { std::ptr::from_ref(op.site).addr() }, subject }
}

fn state(log: &Log, scene: Scene<'_>, subject: Subject) -> Option<(u64, u32)> {
    match subject {
        Subject::Nothing => None,
        Subject::Clock => Some((scene.now(), 0)),
        Subject::Object(object) => {
            let version = log.latest_on(Some(object)).map_or(0, |it| log.nodes[it].spin.version);
            Some((scene.value(object), version))
        }
    }
}

/// Those of `marks` that are near enough to be of the previous turn, latest first.
fn recent(marks: &[Mark]) -> impl Iterator<Item = &Mark> {
    marks.iter().rev().take(WINDOW)
}

/// Whether a `step` is among the `earlier` ones, and whether it also teaches its thread nothing.
fn compare(earlier: &[Mark], step: &Mark) -> (bool, bool) {
    let (mut left, mut is_hinted, mut is_familiar) = (None, false, false);
    for mark in recent(earlier) {
        is_hinted |= mark.key.site == 0;
        if mark.key.subject != step.key.subject {
            continue;
        }
        let left = *left.get_or_insert(mark.left);
        if mark.key.site == step.key.site {
            is_familiar = true;
            let has_news = !step.is_blind && left != step.found;
            // Without a hint, a loop that counts is getting somewhere.
            if has_news || is_hinted || mark.found.0 == step.found.0 {
                return (true, !has_news);
            }
        }
    }
    (is_familiar, false)
}
