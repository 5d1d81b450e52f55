//! Finds the earlier steps that a step could have come before, to a different effect.
//!
//! Step `a` races with a later step `b` on the same object if the two conflict, nothing that `b`'s
//! thread has done depends on `a`, and `b` could have been taken without `a`. Then it is worth
//! holding `a` back. Time passes only when nobody can run, so steps at different times race only if
//! `b` was blocked in between. Otherwise it takes a stall to swap them.

use super::blocking::want_blocking;
use super::holds::{class_of, is_last_reference};
use super::log::Log;
use super::node::{Class, Index, Node};
use crate::engine::{Access, NEVER, Op, Outcome, Scene, ThreadId, ThreadSet, Time, Until};
use crate::memory::Clock;

/// The later step of a race.
pub struct Later<'a> {
    pub thread: ThreadId,
    pub op: &'a Op,
    pub class: Class,
    time: Time,
    /// What its thread's earlier steps depend on.
    past: &'a Clock,
    hold: Option<Index>,
    /// The latest step before it on its object.
    pub previous: Option<Index>,
    /// Whether it wrote to its atomic, and the write that it read or the step that woke it.
    writes: bool,
    pub source: Option<Index>,
}

impl Later<'_> {
    pub fn follows(&self, node: &Node) -> bool {
        self.past.knows(node.clock.stamp())
    }
}

/// Finds races, and opens the branches that they call for.
#[derive(Default)]
pub struct Races {
    found: Vec<Index>,
    clock: Clock,
}

impl Races {
    /// Works out what the step of the last node depends on and races with.
    pub fn add_step(&mut self, log: &mut Log, scene: Scene<'_>, outcome: Outcome) {
        let index = log.nodes.len() - 1;
        let Node { thread, op, time, hold, .. } = log.nodes[index];
        let class = class_of(scene, &op, outcome.access);
        let previous = log.latest_on(op.object).filter(|_| class != Class::Apart);
        let is_ordered_by_source = matches!(class, Class::Weak | Class::Apart);
        let source = log.node_of(outcome.source).filter(|_| is_ordered_by_source);

        let latest = log.lanes[thread.index()].steps.last().copied();
        match latest.map(|it| &log.nodes[it]) {
            Some(latest) => {
                self.clock.copy_from(&latest.clock);
                self.clock.tick();
            }
            None => self.clock.start(thread, None),
        }
        log.nodes[index].last_drops.clear();
        let has_last_drops = |it: Index| !log.nodes[it].last_drops.is_empty();
        let is_last = outcome.access == Access::CountDown && is_last_reference(outcome.before);
        if is_last || latest.is_some_and(has_last_drops) || previous.is_some_and(has_last_drops) {
            self.follow_last_drops(log, latest, previous, outcome);
        }

        let writes = matches!(outcome.access, Access::Store | Access::Update);
        let past = &self.clock;
        let later = Later { thread, op: &op, class, time, past, hold, previous, writes, source };
        open_branches(log, scene, &later, &mut self.found);

        if let Some(source) = source {
            self.clock.join(&log.nodes[source].clock);
        }
        if !is_ordered_by_source {
            for (_, node) in conflicts(log, previous, class) {
                self.clock.join(&node.clock);
                if node.class == Class::Write {
                    break;
                }
            }
        }
        let previous_unlike = previous.and_then(|index| {
            let node = &log.nodes[index];
            let is_alike = if class == Class::Weak {
                node.thread == thread
            } else {
                !class.conflicts(node.class)
            };
            if is_alike { node.previous_unlike } else { previous }
        });
        let node = &mut log.nodes[index];
        (node.access, node.class) = (outcome.access, class);
        (node.before, node.after, node.source) = (outcome.before, outcome.after, outcome.source);
        (node.previous_on_object, node.previous_unlike) = (previous, previous_unlike);
        node.clock.copy_from(&self.clock);
    }

    /// Finds the races of the steps that are announced, for a run that is followed no further.
    pub fn add_pending(&mut self, log: &mut Log, scene: Scene<'_>) {
        for thread in (0..scene.threads().min(log.lanes.len()) as u32).map(ThreadId) {
            let (Some(op), Some(latest)) = (scene.op(thread), log.latest_of(thread)) else {
                continue;
            };
            self.clock.copy_from(&latest.clock);
            // The step might not be left over if the latest store had landed elsewhere.
            if let Some(store) = log.latest_on(op.object) {
                log.nodes[store].fits_anywhere = false;
            }
            let later = Later {
                thread,
                op,
                class: class_of(scene, op, op.action.access),
                time: scene.now(),
                past: &self.clock,
                hold: log.lanes[thread.index()].hold,
                previous: log.latest_on(op.object),
                writes: op.request.always_writes(),
                source: None,
            };
            open_branches(log, scene, &later, &mut self.found);
        }
    }

    /// Who drops the last reference matters only if a step follows that could tell: one of the
    /// destructor's, or one that gains from what the drop acquired. The last node, which comes after
    /// its thread's `latest` and after `previous` on its object, keeps the drops that still may.
    #[inline(never)]
    fn follow_last_drops(
        &mut self,
        log: &mut Log,
        latest: Option<Index>,
        previous: Option<Index>,
        outcome: Outcome,
    ) {
        let index = log.nodes.len() - 1;
        let mut drops = std::mem::take(&mut log.nodes[index].last_drops);
        drops.extend_from_slice(latest.map_or(&[], |it| &log.nodes[it].last_drops));
        let joined = previous.filter(|&it| log.nodes[it].access == Access::Exit);
        let is_inert =
            joined.is_some() || matches!(outcome.access, Access::CountDown | Access::Exit);
        if outcome.follows_cell || !is_inert {
            self.settle_last_drops(log, &mut drops);
        }
        drops.extend_from_slice(joined.map_or(&[], |it| &log.nodes[it].last_drops));
        if outcome.access == Access::CountDown && is_last_reference(outcome.before) {
            drops.push(index);
        }
        log.nodes[index].last_drops = drops;
    }

    fn settle_last_drops(&mut self, log: &mut Log, drops: &mut Vec<Index>) {
        while let Some(last) = drops.pop() {
            let Node { thread, op, time, hold, previous_on_object, .. } = log.nodes[last];
            let mut met = ThreadSet::default();
            let drops =
                log.back_from(previous_on_object).filter(|it| it.1.access == Access::CountDown);
            let latest = Vec::from_iter(drops.filter(|it| met.insert(it.1.thread)).map(|it| it.0));
            for &index in &latest {
                let node = &log.nodes[index];
                let is_free = log.postponement(hold, index).is_none_or(|postponed| {
                    is_woken_without(log, previous_on_object, postponed, index)
                });
                if node.time == time && is_free && !self.clock.knows(node.clock.stamp()) {
                    hold_back(log, index, thread, &op);
                }
            }
            latest.iter().for_each(|&index| self.clock.join(&log.nodes[index].clock));
        }
    }
}

#[inline(always)]
fn open_branches(log: &mut Log, scene: Scene<'_>, later: &Later<'_>, found: &mut Vec<Index>) {
    found.clear();
    match later.class {
        Class::Apart => {}
        Class::Weak => find_missed_reads(log, scene, later, found),
        _ => find_conflicts(log, later, found),
    }
    if log.is_bounded && later.op.action.until != Until::Always {
        want_blocking(log, scene, later);
    }
    found.iter().for_each(|&index| hold_back(log, index, later.thread, later.op));
    if later.op.deadline != NEVER {
        want_stalls(log, later.thread);
    }
}

/// Opens the branches on which `thread`'s step `rival` comes before that of the node at `index`.
pub fn hold_back(log: &mut Log, index: Index, thread: ThreadId, rival: &Op) {
    log.nodes[index].postpone.wanted |= !log.would_starve(index, thread);
    let stretch = log.nodes[index].stretch;
    if !log.would_starve(stretch, thread) {
        log.nodes[stretch].defer_until(rival.site);
    }
}

/// Whether `later` would not have been blocked just before `node`.
pub fn could_precede(later: &Later<'_>, node: &Node) -> bool {
    let until = later.op.action.until;
    later.op.deadline <= node.time
        || match node.access {
            Access::Leave | Access::Exit => until == Until::Always,
            _ => until.holds_for(node.before),
        }
}

/// A step that came before `thread` began to wait for a deadline could have stalled until then.
pub fn want_stalls(log: &mut Log, thread: ThreadId) {
    let Some(&set_after) = log.lanes[thread.index()].steps.last() else { return };
    let (earlier, [latest, ..]) = log.nodes.split_at_mut(set_after) else { return };
    for node in earlier.iter_mut().rev().take_while(|node| node.time == latest.time) {
        // The bound may forbid the preemption that would part a race, but a stall is not one.
        let can_part = log.is_bounded && node.postpone.wanted;
        node.stall.wanted |= node.done && (can_part || !latest.clock.knows(node.clock.stamp()));
    }
}

/// The steps on an object, from `start` back, that conflict with one of `class`.
pub fn conflicts(
    log: &Log,
    start: Option<Index>,
    class: Class,
) -> impl Iterator<Item = (Index, &Node)> {
    let skip = move |index: Index| {
        let node = &log.nodes[index];
        if class.conflicts(node.class) { Some(index) } else { node.previous_unlike }
    };
    let next = move |&index: &Index| log.nodes[index].previous_on_object.and_then(skip);
    std::iter::successors(start.and_then(skip), next).map(|index| (index, &log.nodes[index]))
}

fn find_conflicts(log: &Log, later: &Later<'_>, found: &mut Vec<Index>) {
    let until = later.op.action.until;
    // The threads whose commuting steps might have let `later` go, in place of the one looked at.
    let mut openers: Option<(ThreadId, bool)> = None;
    let announced = log.latest_of(later.thread).filter(|_| until != Until::Always);
    let since = announced.map_or(later.time, |previous| previous.time);
    for (index, node) in conflicts(log, later.previous, later.class) {
        let is_past = later.follows(node);
        if node.time < since || (is_past && node.class == Class::Write) {
            break;
        }
        let has_other_opener = openers.is_some_and(|(first, more)| more || first != node.thread);
        let needs_it = matches!(node.access, Access::Leave | Access::Exit);
        let could_go = could_precede(later, node)
            || (node.class == Class::Commute && has_other_opener && !needs_it);
        openers = (node.class == Class::Commute).then_some((node.thread, has_other_opener));
        let is_free = || {
            let postponed = log.postponement(later.hold, index);
            postponed.is_none_or(|it| is_woken_without(log, later.previous, it, index))
        };
        if !is_past && could_go && is_free() {
            found.push(index);
        }
    }
}

/// Whether the step that was `postponed` has met a conflict that does not need `without`.
fn is_woken_without(log: &Log, previous: Option<Index>, postponed: Index, without: Index) -> bool {
    let (held, without) = (&log.nodes[postponed], &log.nodes[without]);
    let mut since = conflicts(log, previous, held.class).take_while(|it| it.0 > postponed);
    held.turns_last_at(without.before)
        || since.any(|(_, node)| !node.clock.knows(without.clock.stamp()))
}

/// Finds the reads that came too early to see what `later` writes, or would write without them.
fn find_missed_reads(log: &Log, scene: Scene<'_>, later: &Later<'_>, found: &mut Vec<Index>) {
    let request = later.op.request;
    if later.op.action.access == Access::Load {
        return;
    }
    let mut next = later.previous;
    while let Some(index) = next.filter(|&index| log.nodes[index].time == later.time) {
        let node = &log.nodes[index];
        if later.follows(node) {
            // So it does the steps of that thread just before.
            next = node.previous_unlike;
            continue;
        }
        next = node.previous_on_object;
        let needs_it = |source: Index| log.nodes[source].clock.knows(node.clock.stamp());
        // An address differs from run to run, so what the node found is looked up in this one.
        let found_there = || node.op.object.and_then(|it| scene.written(it, node.source));
        let writes_without_it = request.always_writes()
            || (later.writes && !later.source.is_some_and(needs_it))
            || (node.access == Access::Update
                && found_there().is_none_or(|it| request.writes_over(it)));
        let is_free = || {
            log.postponement(later.hold, index).is_none_or(|postponed| {
                let mut between = log.back_from(next).take_while(|it| it.0 > postponed);
                between.any(|(_, node)| node.writes())
                    || log
                        .reads_ahead_of(scene, postponed)
                        .any(|it| !it.clock.knows(node.clock.stamp()))
            })
        };
        if node.access != Access::Store && writes_without_it && is_free() {
            found.push(index);
        }
    }
}
