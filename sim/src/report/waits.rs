//! Who waits for whom, in a deadlock or a livelock.

use super::findings::LISTED;
use super::row::{Link, Mark, Role, Row};
use super::story::Story;
use super::words::{self, Place};
use crate::engine::{Access, Event, Hold, Op, Pending, StepId, ThreadId, Until};
use std::collections::{BTreeMap, BTreeSet};

impl Story {
    pub(super) fn deadlock(&mut self, threads: &[Pending], events: &[Event]) -> String {
        let end = events.len();
        self.waits = threads.iter().flat_map(|pending| self.awaited(pending, end)).collect();
        let cycle = cycle(&self.waits);
        let mut threads = threads.to_vec();
        threads
            .sort_by_key(|it| cycle.iter().position(|&of| of == it.thread).unwrap_or(usize::MAX));
        self.list(&threads, events);
        let names = Vec::from_iter(cycle.iter().map(|&thread| self.cast.thread(thread)));
        match &names[..] {
            [] if threads.len() == 1 => {
                format!(
                    "deadlock: {} waits, and no thread is left to wake it",
                    self.cast.thread(threads[0].thread)
                )
            }
            [] => {
                format!("deadlock: {} threads wait, and none is left to wake them", threads.len())
            }
            [only] => format!("deadlock: {only} waits for itself"),
            [first, ..] if names.len() <= LISTED => {
                format!("deadlock: a cycle of waits, {} → {first}", names.join(" → "))
            }
            _ => format!("deadlock: a cycle of waits among {} threads", names.len()),
        }
    }

    /// The rows that took the lock which `pending` wants, in a way that keeps it out.
    fn blockers(&self, &Pending { thread, op, blocked }: &Pending, end: usize) -> Vec<usize> {
        let thing = op.object.filter(|_| blocked).map(|id| self.cast.thing(id, end));
        let holders = thing.and_then(|thing| self.holders.get(&thing)).into_iter().flatten();
        let keeps_out = |row: &Row| match row.locks.is_some_and(Access::commutes) {
            true => !op.action.access.commutes(),
            false => !(row.thread == thread && awaits_readers(&op)),
        };
        holders.copied().filter(|&row| keeps_out(&self.rows[row])).collect()
    }

    /// The threads that were spawned in the scope which `op` joins.
    fn members(&self, op: &Op, end: usize) -> Vec<ThreadId> {
        let scope = op.object.filter(|_| op.action.noun == "scope");
        let Some(scope) = scope.map(|id| self.cast.thing(id, end)) else { return Vec::new() };
        let mut entering = BTreeSet::new();
        let member = |row: &Row| {
            if row.object == Some(scope) && row.text.starts_with("enter") {
                entering.insert(row.thread);
            }
            let Role::Spawn(child) = row.role else { return None };
            entering.remove(&row.thread).then_some(child)
        };
        self.rows.iter().filter_map(member).collect()
    }

    fn awaited(&self, pending: &Pending, end: usize) -> Vec<(ThreadId, ThreadId)> {
        let holders = self.blockers(pending, end).into_iter().map(|row| self.rows[row].thread);
        let joined = pending.op.object.and_then(|id| self.cast.ended_by(self.cast.thing(id, end)));
        let others = holders.chain(joined).chain(self.members(&pending.op, end));
        others.map(|other| (pending.thread, other)).collect()
    }

    /// Says what each of `threads` is about to do.
    fn list(&mut self, threads: &[Pending], events: &[Event]) {
        for pending in threads.iter().take(LISTED) {
            if pending.blocked && pending.op.action.until != Until::Never {
                self.stuck(pending, threads, events);
            } else {
                let text =
                    format!("{} keeps going round its loop", self.cast.thread(pending.thread));
                self.find(text, Some(pending.op.site.into()));
            }
        }
        if let Some(more @ 1..) = threads.len().checked_sub(LISTED) {
            self.find(format!("… and {}", words::count(more, "more thread")), None);
        }
    }

    fn stuck(&mut self, pending: &Pending, all: &[Pending], events: &[Event]) {
        let Pending { thread, op, .. } = *pending;
        let (end, site) = (events.len(), Some(Place::from(op.site)));
        let latest = events.iter().rposition(|event| event.thread == thread);
        let library = latest.and_then(|at| self.library(at, events));
        let (waiting, place) = match library.clone() {
            Some((context, place)) => (format!("waits {context}"), place.or(site)),
            None => (self.waiting(&op, end), site),
        };
        self.find(format!("{} {waiting}", self.cast.thread(thread)), place.clone());
        let last = self.rows.iter().rposition(|row| row.thread == thread);
        // If the thread was free to go on when it last ran, no row says yet that it waits.
        let wait =
            last.filter(|&last| self.rows[last].text.starts_with("waits")).unwrap_or_else(|| {
                let (time, step) = self.rows.last().map_or((0, 0), |row| (row.time, row.step));
                self.rows.push(Row { place, ..Row::new(thread, time, step, Role::Pause, waiting) });
                self.rows.len() - 1
            });
        self.rows[wait].mark(Mark::Failure);
        self.rows[wait].object = op.object.map(|id| self.cast.thing(id, end));
        let blockers = self.blockers(pending, end);
        if blockers.is_empty() && library.is_none() && op.action.verb != "join" {
            self.last_use_by_another(pending, end);
        }
        for row in blockers.into_iter().take(3) {
            self.rows[row].is_pinned = true;
            self.rows[wait].links.push((Link::WaitsFor, row));
            let Row { thread, place, .. } = self.rows[row].clone();
            let is_queued = |it: &Pending| {
                (it.thread, it.op.object) == (thread, op.object) && awaits_readers(&it.op)
            };
            let is_queued = !awaits_readers(&op) && all.iter().any(is_queued);
            let how = if is_queued { "behind the waiting writer" } else { "held by" };
            self.find(format!("└ {how} {}", self.cast.thread(thread)), place);
        }
    }

    /// If there is one, it is most likely a wake-up that came too soon.
    fn last_use_by_another(&mut self, pending: &Pending, end: usize) {
        let thing = pending.op.object.map(|id| self.cast.thing(id, end));
        let is_a_wait =
            |row: &Row| ["wait", "wake up", "arrive"].iter().any(|it| row.text.starts_with(it));
        let is_it = |row: &&mut Row| {
            row.changes && row.object == thing && row.thread != pending.thread && !is_a_wait(row)
        };
        if let Some(row) = self.rows.iter_mut().rfind(is_it).filter(|row| !row.is_inner) {
            row.is_pinned = true;
            let text = format!("└ last used by {}: {}", self.cast.thread(row.thread), row.text);
            let place = row.place.clone();
            self.find(text, place);
        }
    }

    pub(super) fn livelock(
        &mut self,
        threads: &[Pending],
        since: StepId,
        events: &[Event],
    ) -> String {
        let mut spinning = Vec::from_iter(
            self.rows.iter().skip_while(|row| row.step <= since).map(|row| row.thread),
        );
        spinning.drain(..spinning.len() / 2);
        spinning.sort();
        spinning.dedup();
        // A thread in the loop may happen to be waiting for a lock.
        let mut threads = threads.to_vec();
        threads.iter_mut().for_each(|it| it.blocked &= spinning.binary_search(&it.thread).is_err());
        threads.sort_by_key(|it| it.blocked);
        self.list(&threads, events);
        let names = Vec::from_iter(spinning.iter().map(|&thread| self.cast.thread(thread)));
        self.endless_since = Some(since);
        let verb = if names.len() == 1 { "loops" } else { "loop" };
        format!(
            "livelock: {} {verb} for ever, and nothing changes any more",
            words::threads(&names)
        )
    }
}

/// Whether `op` is that of a writer which has claimed its lock already.
fn awaits_readers(op: &Op) -> bool {
    op.action.noun == "rwlock" && op.action.hold == Hold::Neither
}

/// The threads on one cycle of `waits`, in order.
pub fn cycle(waits: &[(ThreadId, ThreadId)]) -> Vec<ThreadId> {
    let mut edges = BTreeMap::<_, Vec<_>>::new();
    waits.iter().for_each(|&(from, to)| edges.entry(from).or_default().push(to));
    let mut done = BTreeSet::new();
    for &(start, _) in waits {
        let mut path = vec![start];
        while let Some(&last) = path.last() {
            match edges.get_mut(&last).and_then(Vec::pop) {
                Some(next) if done.contains(&next) => {}
                Some(next) => match path.iter().position(|&thread| thread == next) {
                    Some(first) => return path.split_off(first),
                    None => path.push(next),
                },
                None => done.extend(path.pop()),
            }
        }
    }
    Vec::new()
}
