//! What went wrong, and who had a part in it.

use super::row::{Link, Mark, Role, Row};
use super::story::Story;
use super::words::{self, Place, inert};
use crate::engine::{Cause, Event, Leak, Panic, Race, RaceKind, StepId, ThreadId, Use};

/// How many threads or leaks are listed one by one.
pub const LISTED: usize = 8;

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

    pub(super) fn find(&mut self, text: impl Into<String>, place: Option<Place>) {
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
        let links = (earlier..later).rev().filter_map(|load| {
            let &(_, store) = rows[load].links.iter().find(|link| link.0 == Link::ReadFrom)?;
            let is_between = store > earlier && !rows[store].is_inner && !rows[load].is_inner;
            let pair = [store, load];
            (is_between && pair.map(|row| rows[row].thread) == threads).then_some(pair)
        });
        // The latest, unless another has an ordering on one side already.
        let is_relaxed = |row: &&usize| rows[**row].text.ends_with("(Relaxed)");
        let link = links.min_by_key(|pair| pair.iter().filter(is_relaxed).count());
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
