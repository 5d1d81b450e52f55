//! What went wrong, and who had a part in it.

use super::row::{Link, Mark, Role, Row};
use super::story::Story;
use super::words::{self, Place, inert};
use crate::engine::{Cause, Event, Leak, Panic, Pending, Race, RaceKind};
use crate::engine::{StepId, ThreadId, Until, Use};
use std::collections::{BTreeMap, BTreeSet};

/// How many threads or leaks are listed one by one.
const LISTED: usize = 8;

/// One line of the explanation under a trace.
pub struct Finding {
    pub text: String,
    pub place: Option<Place>,
}

impl Story {
    pub(super) fn explain(&mut self, cause: &Cause, events: &[Event]) {
        let end = events.len();
        self.headline = match cause {
            Cause::Panic(panic) => self.panic(panic),
            Cause::Deadlock(threads) => self.deadlock(threads, events),
            Cause::Livelock { threads, since } => self.livelock(threads, *since, events),
            Cause::Race(race) => self.race(race, end),
            Cause::Leak(leaks) => self.leaks(leaks, end),
            Cause::StepLimit => {
                let steps = self.rows.last().map_or(0, |row| row.step);
                format!("incomplete: the run was still going at the limit of {steps} steps")
            }
        };
    }

    fn find(&mut self, text: impl Into<String>, place: Option<Place>) {
        self.findings.push(Finding { text: text.into(), place });
    }

    /// A row for something that the engine took note of only when it was too late.
    fn insert(
        &mut self,
        thread: ThreadId,
        step: StepId,
        text: String,
        place: Option<Place>,
    ) -> usize {
        let index = self.rows.partition_point(|row| row.step <= step);
        let is_after =
            |row: &Row| row.step == step && (row.role == Role::Pause || row.thread != thread);
        let index = index - self.rows[..index].iter().rev().take_while(|row| is_after(row)).count();
        let time = self.rows[..index].last().map_or(0, |row| row.time);
        for row in &mut self.rows {
            let call = if let Role::Return(call) = &mut row.role { Some(call) } else { None };
            let targets = row.links.iter_mut().map(|(_, target)| target).chain(call);
            targets.for_each(|target| *target += usize::from(*target >= index));
        }
        self.rows.insert(index, Row { place, ..Row::new(thread, time, step, Role::Step, text) });
        index
    }

    fn panic(&mut self, panic: &Panic) -> String {
        let place = Place::of_panic(&panic.location);
        let is_it = |row: &Row| row.thread == panic.thread && row.text.starts_with("panic: ");
        let row = match self.rows.last().is_some_and(is_it) {
            true => self.rows.len() - 1,
            false => self.insert(panic.thread, panic.step, String::new(), place),
        };
        self.rows[row].text = "panic".into();
        self.rows[row].mark(Mark::Failure);
        let thread = self.cast.thread(panic.thread);
        let lines = Vec::from_iter(panic.message.lines().map(inert));
        match &lines[..] {
            [line] => format!("panic on {thread}: \"{line}\""),
            lines => format!("panic on {thread}:\n{}", lines.join("\n")),
        }
    }

    fn deadlock(&mut self, threads: &[Pending], events: &[Event]) -> String {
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

    /// The rows that took the lock which `pending` wants.
    fn blockers(&self, pending: &Pending, end: usize) -> Vec<usize> {
        let thing =
            pending.op.object.filter(|_| pending.blocked).map(|id| self.cast.thing(id, end));
        thing.and_then(|thing| self.holders.get(&thing).cloned()).unwrap_or_default()
    }

    fn awaited(&self, pending: &Pending, end: usize) -> Vec<(ThreadId, ThreadId)> {
        let holders = self.blockers(pending, end).into_iter().map(|row| self.rows[row].thread);
        let joined = pending.op.object.and_then(|id| self.cast.ended_by(self.cast.thing(id, end)));
        holders.chain(joined).map(|other| (pending.thread, other)).collect()
    }

    /// Says what each of `threads` is about to do.
    fn list(&mut self, threads: &[Pending], events: &[Event]) {
        for pending in threads.iter().take(LISTED) {
            if pending.blocked && pending.op.action.until != Until::Never {
                self.stuck(pending, events);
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

    fn stuck(&mut self, pending @ &Pending { thread, op, .. }: &Pending, events: &[Event]) {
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
            self.find(format!("└ held by {}", self.cast.thread(thread)), place);
        }
    }

    /// If there is one, it is most likely a wake-up that came too soon.
    fn last_use_by_another(&mut self, pending: &Pending, end: usize) {
        let thing = pending.op.object.map(|id| self.cast.thing(id, end));
        let is_it =
            |row: &&mut Row| row.changes && row.object == thing && row.thread != pending.thread;
        if let Some(row) = self.rows.iter_mut().rfind(is_it).filter(|row| !row.is_inner) {
            row.is_pinned = true;
            let text = format!("└ last used by {}: {}", self.cast.thread(row.thread), row.text);
            let place = row.place.clone();
            self.find(text, place);
        }
    }

    fn livelock(&mut self, threads: &[Pending], since: StepId, events: &[Event]) -> String {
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
        self.endless = spinning;
        let verb = if names.len() == 1 { "loops" } else { "loop" };
        format!(
            "livelock: {} {verb} for ever, and nothing changes any more",
            words::threads(&names)
        )
    }

    /// The row of `using`, which is made if there is none.
    fn row_of(&mut self, using: &Use, what: &str) -> usize {
        let place = Some(Place::from(using.site));
        let is_it = |row: &Row| {
            (row.thread, row.step) == (using.thread, using.step)
                && row.place == place
                && row.text.starts_with(using.verb)
        };
        let row = self.rows.iter().rposition(is_it);
        let row = row.unwrap_or_else(|| {
            self.insert(using.thread, using.step, format!("{} {what}", using.verb), place)
        });
        self.rows[row].mark(Mark::Failure);
        row
    }

    fn race(&mut self, race: &Race, end: usize) -> String {
        let name = race.object.and_then(|id| self.cast.name(self.cast.thing(id, end)));
        let what = name.unwrap_or("memory").to_owned();
        let earlier = race.earlier.map(|earlier| self.row_of(&earlier, &what));
        let later = self.row_of(&race.later, &what);
        self.rows[later].links.extend(earlier.map(|earlier| (Link::RacesWith, earlier)));
        for (row, order) in earlier
            .into_iter()
            .chain([later])
            .zip(["first", "then"].into_iter().skip(earlier.is_none().into()))
        {
            let Row { thread, text, place, .. } = self.rows[row].clone();
            self.find(format!("{order} {}: {text}", self.cast.thread(thread)), place);
        }
        let thread = self.cast.thread(race.later.thread);
        if race.kind == RaceKind::UseAfterFree {
            return format!("use after free: {thread} uses {what} that has been freed");
        }
        earlier.into_iter().for_each(|earlier| self.weak_link(earlier, later));
        let other = race.earlier.map_or("another thread".into(), |it| self.cast.thread(it.thread));
        format!("data race on {what}, between {other} and {thread}")
    }

    /// If one thread of a race heard from the other in between, that was likely meant to order it.
    fn weak_link(&mut self, earlier: usize, later: usize) {
        let (rows, threads) = (&self.rows, [earlier, later].map(|row| self.rows[row].thread));
        let link = (earlier..later).rev().find_map(|load| {
            let &(_, store) = rows[load].links.iter().find(|link| link.0 == Link::ReadFrom)?;
            let is_between = store > earlier && !rows[store].is_inner && !rows[load].is_inner;
            let pair = [store, load];
            (is_between && pair.map(|row| rows[row].thread) == threads).then_some(pair)
        });
        let Some(link) = link else { return };
        self.find("Between them, these steps link the threads but do not order them:", None);
        for row in link {
            self.rows[row].is_pinned = true;
            let Row { thread, text, place, .. } = self.rows[row].clone();
            self.find(format!("└ {}: {text}", self.cast.thread(thread)), place);
        }
    }

    fn leaks(&mut self, leaks: &[Leak], end: usize) -> String {
        for Leak { noun, object, made } in leaks.iter().take(LISTED) {
            let thing = object.map(|id| self.cast.thing(id, end));
            let name = thing
                .map_or(*noun, |thing| self.cast.christen(thing, &noun.to_lowercase()))
                .to_owned();
            let row = self.row_of(made, &name);
            self.rows[row].object = thing;
            let text = format!("{name} is never freed; {} made it", self.cast.thread(made.thread));
            self.find(text, Some(made.site.into()));
        }
        if let Some(more @ 1..) = leaks.len().checked_sub(LISTED) {
            self.find(format!("… and {more} more"), None);
        }
        format!("leak: {} outlived every thread", words::count(leaks.len(), "allocation"))
    }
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
