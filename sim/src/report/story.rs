//! Puts a run's events into words.

use super::advice::advice;
use super::cast::{Cast, Thing};
use super::findings::Finding;
use super::row::{Link, Mark, Role, Row};
use super::words::{self, Place, inert};
use crate::engine::{Access, Cause, Event, Fault, Format, Hold, NEVER, Op, Outcome, Reason};
use crate::engine::{StepId, ThreadId, Until, What};
use rustc_hash::{FxHashMap, FxHashSet};

/// So many steps of an endless loop are enough to see it.
const ENDLESS_STEPS: StepId = 2_000;

/// The nouns of objects whose commuting steps only keep count of threads or handles.
const COUNTED: [&str; 3] = ["sender", "scope", "thread"];

/// A run, in words.
#[derive(Default)]
pub struct Story {
    pub cast: Cast,
    pub rows: Vec<Row>,
    /// What went wrong, in one line. Empty if nothing did.
    pub headline: String,
    pub findings: Vec<Finding>,
    /// What a reader who has not met this kind of failure needs to know.
    pub advice: Vec<&'static str>,
    /// Each thread that waits for a lock or a thread, and for whom.
    pub waits: Vec<(ThreadId, ThreadId)>,
    /// The step after which a livelock's rows repeat for ever.
    pub endless_since: Option<StepId>,
    /// The row of each step.
    steps: FxHashMap<StepId, usize>,
    /// The rows that took each lock which is still held.
    pub(super) holders: FxHashMap<Thing, Vec<usize>>,
    /// The value that each writing step left.
    written: FxHashMap<StepId, u64>,
    /// The rows of library calls, by their events.
    calls: FxHashMap<usize, usize>,
    /// The threads that were held up, and have not been seen to go on.
    held_up: FxHashSet<ThreadId>,
    /// Each thread's latest stall.
    stalls: FxHashMap<ThreadId, usize>,
}

/// An event, and its index.
type At<'a> = (usize, &'a Event);

impl Story {
    pub fn new(events: &[Event], cause: Option<&Cause>) -> Self {
        let mut story = Self { cast: Cast::new(events), ..Self::default() };
        let events = &events[..end(events, cause).unwrap_or(events.len())];
        for (at, event) in events.iter().enumerate() {
            let told = story.rows.len();
            story.tell((at, event), events);
            story.pin_comeback(told);
        }
        if let Some(cause) = cause {
            story.explain(cause, events);
            story.advice = advice(cause, events);
        }
        story.promote_counts();
        story.pair_locks();
        story
    }

    /// A lock with no step under it needs only one row.
    fn pair_locks(&mut self) {
        for next in 1..self.rows.len() {
            if let [.., lock, unlock] = &mut self.rows[..=next]
                && (lock.locks.is_some() && unlock.text.starts_with("unlock") && !unlock.is_pinned)
                && (lock.thread, lock.object) == (unlock.thread, unlock.object)
            {
                (lock.is_brief, unlock.role) = (true, Role::Filler);
            }
        }
    }

    /// A count is more than bookkeeping once somebody looks at it, as an `upgrade` does.
    fn promote_counts(&mut self) {
        let steps = self.rows.iter().filter(|row| row.role == Role::Step);
        let looked_at = FxHashSet::from_iter(steps.filter_map(|row| row.object));
        for row in self.rows.iter_mut().filter(|row| row.role == Role::Count) {
            if row.object.is_some_and(|thing| looked_at.contains(&thing)) {
                row.role = Role::Step;
            }
        }
    }

    fn push(
        &mut self,
        (at, event): At<'_>,
        role: Role,
        text: String,
        place: Option<Place>,
    ) -> &mut Row {
        let row = Row::new(event.thread, event.time, event.step, role, text);
        self.rows.push_mut(Row { place, is_inner: self.cast.sections[at].is_some(), ..row })
    }

    /// What a thread does once it is let go is why holding it up mattered.
    fn pin_comeback(&mut self, index: usize) {
        let Some(row) = self.rows.get_mut(index) else { return };
        if row.role == Role::Pause && row.mark.is_some() {
            self.held_up.insert(row.thread);
        } else if row.role == Role::Step && !row.is_inner && self.held_up.remove(&row.thread) {
            row.is_pinned = true;
        }
    }

    fn tell(&mut self, now: At<'_>, events: &[Event]) {
        let (at, event) = now;
        match &event.what {
            What::Step { op, outcome, timed_out, waited } => {
                self.step(now, op, outcome, *timed_out, *waited);
            }
            What::Atomic { op, outcome, format, newest } => {
                self.atomic(now, op, outcome, *format, *newest);
            }
            What::Fence { site, order } => {
                self.push(now, Role::Step, format!("fence ({order:?})"), Some((*site).into()));
            }
            What::Cell { object, site, writes } => {
                let thing = self.cast.thing(*object, at);
                let verb = if *writes { "write" } else { "read" };
                let text = format!("{verb} {}", self.cast.name(thing).unwrap_or("cell"));
                let row = self.push(now, Role::Step, text, Some((*site).into()));
                (row.object, row.changes) = (Some(thing), *writes);
            }
            What::Detail(detail) => {
                if let Some(row) = self.rows.last_mut() {
                    row.text = format!("{}: {}", row.text, inert(detail));
                }
            }
            What::Spawned { child } => {
                if let Some(row) = self.rows.last_mut() {
                    row.text = format!("spawn {}", self.cast.thread(*child));
                    row.role = Role::Spawn(*child);
                }
            }
            What::Blocks(op) => self.blocks(now, op, events),
            What::Switch { reason: Reason::Preempted, before: Some(op), .. } => {
                let (context, place) = self.before(at, op, events);
                self.push(now, Role::Pause, format!("preempted {context}"), place)
                    .mark(Mark::Preemption);
            }
            What::Switch { reason: Reason::Tired, before: Some(op), .. } => {
                let is_hint = op.action.access == Access::Hint;
                let text = if is_hint { "yields" } else { "has had a long turn, and gives way" };
                let (text, place) = match self.library(at, events) {
                    Some((context, place)) => (format!("gives way {context}"), place),
                    None => (text.into(), Some(op.site.into())),
                };
                self.push(now, Role::Pause, text, place);
            }
            What::Stall { before } => {
                let (context, place) = self.before(at, before, events);
                self.stalls.insert(event.thread, self.rows.len());
                self.push(now, Role::Pause, format!("stalls {context}"), place).mark(Mark::Fault);
            }
            What::StallEnded { lasted: lasted @ 1.. } => {
                if let Some(&row) = self.stalls.get(&event.thread) {
                    let lasted = format!(" for {}", words::time(*lasted));
                    self.rows[row].text.insert_str("stalls".len(), &lasted);
                }
            }
            What::Fault { fault, name, site } => {
                let text = match fault {
                    Fault::SpuriousWake => "fault: the wait wakes up spuriously".into(),
                    Fault::SpuriousCasFailure => {
                        "fault: compare_exchange_weak fails spuriously".into()
                    }
                    Fault::SpawnFailure => "fault: spawn fails".into(),
                    Fault::Stall | Fault::Point => format!("fault: \"{}\" fires", inert(name)),
                };
                self.push(now, Role::Step, text, Some((*site).into())).mark(Mark::Fault);
            }
            What::Picked { answer, site, .. } => {
                let text = format!("choose → {answer}");
                self.push(now, Role::Step, text, Some((*site).into())).is_pinned = *answer > 0;
            }
            What::Panic { message, location } => {
                let text = format!("panic: {}", inert(message.lines().next().unwrap_or_default()));
                self.push(now, Role::Step, text, Place::of_panic(location)).is_inner = false;
            }
            What::Ended => _ = self.push(now, Role::Pause, "ends".into(), None),
            What::Call { text, site } => {
                self.calls.insert(at, self.rows.len());
                self.push(now, Role::Step, inert(text), Some((*site).into()));
            }
            What::Callback { text, .. } => {
                self.push(now, Role::Step, format!("{} starts", inert(text)), None).is_inner =
                    false;
            }
            What::Note { text, .. } => {
                self.push(now, Role::Step, inert(text), None).is_inner = false
            }
            What::Return => {
                let call = self.cast.returns.get(&at).and_then(|call| self.calls.get(call));
                if let Some(&call) = call {
                    let Row { text, place, .. } = self.rows[call].clone();
                    self.push(now, Role::Return(call), format!("{text} returns"), place);
                }
            }
            What::Log { text, metadata } => {
                let place = metadata.file().zip(metadata.line());
                let place = place.map(|(file, line)| Place { file: file.into(), line, column: 0 });
                let level = *metadata.level();
                self.push(now, Role::Log(level), format!("{level} {}", inert(text)), place);
            }
            What::Gap(events) => {
                let text = format!("({events} events are left out of this very long run)");
                self.push(now, Role::Step, text, None).is_pinned = true;
            }
            What::Object { .. }
            | What::Switch { .. }
            | What::StallEnded { .. }
            | What::ThreadName(_)
            | What::EndGate(_)
            | What::ObjectName { .. }
            | What::Internal => {}
        }
    }

    /// Pushes the row of a step, which follows from the step `source` as `link` says.
    fn push_step(
        &mut self,
        now: At<'_>,
        op: &Op,
        text: String,
        link: Link,
        source: StepId,
    ) -> &mut Row {
        let object = op.object.map(|id| self.cast.thing(id, now.0));
        let source = self.steps.get(&source).copied();
        self.steps.insert(now.1.step, self.rows.len());
        let row = self.push(now, Role::Step, text, Some(op.site.into()));
        row.object = object;
        row.links.extend(source.map(|source| (link, source)));
        row
    }

    fn step(
        &mut self,
        now: At<'_>,
        op: &Op,
        outcome: &Outcome,
        timed_out: bool,
        waited: Option<StepId>,
    ) {
        let (index, thread) = (self.rows.len(), now.1.thread);
        let mut text = self.cast.action(op, now.0);
        let role = match op.action.access {
            _ if op.action.until == Until::Never => {
                text = "wake from sleep".into();
                Role::Filler
            }
            Access::Local if op.action.verb == "start" => Role::Filler,
            Access::Hint | Access::Exit => Role::Filler,
            access if access.commutes() && COUNTED.contains(&op.action.noun) => Role::Filler,
            access if access.commutes() && op.action.noun == "arc" => Role::Count,
            _ => Role::Step,
        };
        if timed_out {
            text += ": timed out";
        }
        let row = self.push_step(now, op, text, Link::WokenBy, waited.unwrap_or(outcome.source));
        // A notification that nobody hears changes nothing, and is well worth seeing.
        (row.role, row.changes) = (role, op.action.access != Access::Read);
        // Main starts at whichever call runs it, and that differs between a search and its replay.
        row.place.take_if(|_| now.1.step == 1);
        let Some(thing) = row.object else { return };
        let holders = self.holders.entry(thing).or_default();
        match op.action.hold {
            Hold::Takes if outcome.after != outcome.before => {
                holders.push(index);
                self.rows[index].locks = Some(op.action.access);
            }
            Hold::Frees => {
                let own = holders.iter().rposition(|&row| self.rows[row].thread == thread);
                // A guard may have been sent to another thread.
                own.or(holders.len().checked_sub(1)).map(|own| holders.remove(own));
            }
            _ => {}
        }
    }

    fn atomic(
        &mut self,
        now: At<'_>,
        op: &Op,
        outcome: &Outcome,
        format: Format,
        newest: Option<(StepId, u64)>,
    ) {
        let value = |value| words::value(value, format);
        let (before, after) = (value(outcome.before), value(outcome.after));
        let action = self.cast.action(op, now.0);
        let (text, order) = match (op.action.access, outcome.access) {
            (_, Access::Store) => (format!("{action} = {after}"), op.request.order),
            (Access::Update, Access::Load) => {
                (format!("{action} fails: it is {before}"), op.request.failure)
            }
            (_, Access::Load) => (format!("{action} → {before}"), op.request.order),
            _ => (format!("{action}: {before} → {after}"), op.request.order),
        };
        if outcome.access != Access::Load {
            self.written.insert(now.1.step, outcome.after);
        }
        let missed = newest.and_then(|(step, _)| self.steps.get(&step).copied());
        let row =
            self.push_step(now, op, text + &words::ordering(order), Link::ReadFrom, outcome.source);
        row.changes = outcome.access != Access::Load;
        let Some((_, newest)) = newest else { return };
        let read = row.links.first().map(|&(_, row)| row);
        row.links.extend(missed.map(|missed| (Link::Missed, missed)));
        row.mark(Mark::Stale);
        let newest = value(newest);
        if outcome.access == Access::Store {
            self.remark(now, missed, &|by| {
                format!("lands before the store by {by}, so the value stays {newest}")
            });
        } else {
            self.remark(now, read, &|by| match read {
                Some(_) => format!("stale: reads the {before} that {by} stored"),
                None => "stale: reads the initial value".into(),
            });
            self.remark(now, missed, &|by| format!("misses the newer {newest} that {by} stored"));
        }
    }

    /// Adds a remark about the row `other`, worded with the name of its thread.
    fn remark(&mut self, now: At<'_>, other: Option<usize>, text: &dyn Fn(&str) -> String) {
        let other = other.map(|other| &mut self.rows[other]);
        let (by, place) = other.map_or(("an earlier step".into(), None), |other| {
            other.is_pinned = true;
            (self.cast.thread(other.thread), other.place.clone())
        });
        self.push(now, Role::Remark, text(&by), place).mark(Mark::Stale);
    }

    fn blocks(&mut self, now: At<'_>, op: &Op, events: &[Event]) {
        let limit =
            (op.deadline != NEVER).then(|| words::time(op.deadline.saturating_sub(now.1.time)));
        if let (Until::Never, Some(limit)) = (op.action.until, &limit) {
            self.push(now, Role::Step, format!("sleep {limit}"), Some(op.site.into()));
            return;
        }
        let (mut text, place) = match self.library(now.0, events) {
            Some((context, place)) => (format!("waits {context}"), place),
            None => (self.waiting(op, now.0), Some(op.site.into())),
        };
        // How long a library idles is its own business.
        text.extend(limit.filter(|_| place.is_some()).map(|limit| format!(", for up to {limit}")));
        self.push(now, Role::Pause, text, place);
    }

    /// Such as "waits to lock mutex#1" or "waits on condvar#1".
    pub(super) fn waiting(&self, op: &Op, at: usize) -> String {
        match op.action.noun {
            "token" => return "waits to be unparked".into(),
            "waker" => return "waits to be woken".into(),
            _ => {}
        }
        let action = self.cast.action(op, at);
        let place = action.strip_prefix("wait ").or(action.strip_prefix("wake up "));
        place.map_or_else(|| format!("waits to {action}"), |place| format!("waits {place}"))
    }

    /// Where a thread stands that has announced `op`.
    fn before(&self, at: usize, op: &Op, events: &[Event]) -> (String, Option<Place>) {
        self.library(at, events).unwrap_or_else(|| {
            let action = match op.action.until {
                Until::Never => "it wakes".into(),
                _ if op.action.verb == "start" => "it starts".into(),
                _ => self.cast.action(op, at),
            };
            (format!("before {action}"), Some(op.site.into()))
        })
    }

    /// Says which library section the event `at` is in, if any.
    pub(super) fn library(&self, at: usize, events: &[Event]) -> Option<(String, Option<Place>)> {
        Some(match &events[self.cast.sections[at]?].what {
            What::Call { text, site } => (format!("inside {}", inert(text)), Some((*site).into())),
            _ => ("in library code".into(), None),
        })
    }
}

/// How many events lead up to the failure, if the run went on after it.
fn end(events: &[Event], cause: Option<&Cause>) -> Option<usize> {
    match cause? {
        Cause::Panic(panic) => {
            let is_it = |event: &Event| {
                (event.thread, event.step) == (panic.thread, panic.step)
                    && matches!(&event.what, What::Panic { message, .. } if *message == panic.message)
            };
            events.iter().position(is_it).map(|at| at + 1)
        }
        Cause::Livelock { since, .. } => {
            let start = events.iter().find(|event| event.step > *since)?.step;
            events.iter().position(|event| event.step > start + ENDLESS_STEPS)
        }
        _ => None,
    }
}
