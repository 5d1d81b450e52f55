//! RC11 by brute force: guess every execution graph, and keep those that satisfy the axioms.
//!
//! The axioms are those of Lahav, Vafeiadis, Kang, Hur and Dreyer, "Repairing Sequential
//! Consistency in C/C++11" (PLDI 2017), with the release sequences of C++20. A read-modify-write
//! is one event. Nothing here is shared with the simulator, which this exists to judge.

use super::relation::Relation;
use super::{LOCATIONS, Op, Outcome, Program, Statement};
use itertools::Itertools;
use std::collections::BTreeSet;
use std::sync::atomic::Ordering::{self, *};

/// The location of the plain cell.
const PLAIN: usize = LOCATIONS;

/// All that a program may do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Allowed {
    /// The number of consistent graphs.
    pub executions: u64,
    /// Their outcomes.
    pub outcomes: BTreeSet<Outcome>,
    /// The outcomes that sequential consistency allows too.
    pub sequential: BTreeSet<Outcome>,
    /// Whether any graph has a data race on the plain cell.
    pub races: bool,
}

/// Works out all that `program` may do.
pub fn allowed(program: &Program) -> Allowed {
    let in_thread = |(thread, code): (usize, &Vec<Statement>)| {
        code.iter().map(|&statement| (thread, statement)).collect_vec()
    };
    let code = program.threads.iter().enumerate().flat_map(in_thread).collect_vec();
    let mut allowed = Allowed::default();
    for sources in (0..code.len()).map(|reader| sources(&code, reader)).multi_cartesian_product() {
        if let Some((events, reads)) = evaluate(&code, &sources, program.threads.len()) {
            Graph::new(&events).judge(&reads, &mut allowed);
        }
    }
    allowed
}

/// What a statement did. One that a branch skipped keeps the default, and relates to nothing.
#[derive(Clone, Copy, Default)]
struct Event {
    thread: Option<usize>,
    location: Option<usize>,
    order: Option<Ordering>,
    reads: bool,
    /// The event that it read from, unless that is the initial value.
    source: Option<usize>,
    wrote: Option<u32>,
}

/// The statements that `reader` might read from. `None` is the initial value.
fn sources(code: &[(usize, Statement)], reader: usize) -> Vec<Option<usize>> {
    let (thread, Statement { op, .. }) = code[reader];
    let writes_there = |&writer: &usize| {
        let (their_thread, Statement { op: theirs, .. }) = code[writer];
        reads(op)
            && location(theirs) == location(op)
            && !matches!(theirs, Op::Load(..))
            && (their_thread != thread || writer < reader)
    };
    (0..code.len()).filter(writes_there).map(Some).chain([None]).collect()
}

fn reads(op: Op) -> bool {
    matches!(op, Op::Load(..) | Op::Swap(..) | Op::FetchAdd(..) | Op::CompareExchange(..))
}

fn location(op: Op) -> Option<usize> {
    match op {
        Op::Load(at, ..)
        | Op::Store(at, ..)
        | Op::Swap(at, ..)
        | Op::FetchAdd(at, ..)
        | Op::CompareExchange(at, ..) => Some(at),
        Op::ReadPlain | Op::WritePlain => Some(PLAIN),
        Op::Fence(_) => None,
    }
}

/// Lets values flow along program order and the guessed `sources`. Gives up if those two have a
/// cycle, which is the axiom NO-THIN-AIR, or if a source turns out not to write.
fn evaluate(
    code: &[(usize, Statement)],
    sources: &[Option<usize>],
    threads: usize,
) -> Option<(Vec<Event>, Vec<Vec<u32>>)> {
    let mut events: Vec<Option<Event>> = vec![None; code.len()];
    let mut seen = vec![Vec::new(); threads];
    for _ in code {
        let next = (0..code.len()).find(|&e| {
            let its_turn = e == 0 || code[e - 1].0 != code[e].0 || events[e - 1].is_some();
            events[e].is_none() && its_turn && sources[e].is_none_or(|w| events[w].is_some())
        })?;
        let ((thread, statement), source) = (code[next], sources[next]);
        if !statement.runs_after(&seen[thread]) {
            // Of all the guesses for a read that never happens, keep one.
            events[next] = Some(source.is_none().then(Event::default)?);
            continue;
        }
        let op = statement.op;
        let old = source.map_or(Some(0), |w| events[w]?.wrote)?;
        let (wrote, order) = match op {
            Op::Load(_, order) | Op::Fence(order) => (None, Some(order)),
            Op::Store(_, new, order) | Op::Swap(_, new, order) => (Some(new), Some(order)),
            Op::FetchAdd(_, more, order) => (Some(old + more), Some(order)),
            Op::CompareExchange(_, expected, new, order, _) if old == expected => {
                (Some(new), Some(order))
            }
            Op::CompareExchange(.., order) => (None, Some(order)),
            Op::ReadPlain => (None, None),
            Op::WritePlain => (Some(0), None),
        };
        let (location, reads) = (location(op), reads(op));
        seen[thread].extend(reads.then_some(old));
        events[next] = Some(Event { thread: Some(thread), location, order, reads, source, wrote });
    }
    Some((events.into_iter().flatten().collect(), seen))
}

/// Events with the relations that do not depend on modification order.
struct Graph<'a> {
    events: &'a [Event],
    po: Relation,
    rf: Relation,
    hb: Relation,
}

impl<'a> Graph<'a> {
    fn new(events: &'a [Event]) -> Self {
        let po = pairs(events, |a, b| a.thread.is_some() && a.thread == b.thread)
            & Relation::new(events.len(), |a, b| a < b);
        let rf = Relation::new(events.len(), |w, r| events[r].source == Some(w));
        let fence = only(events, |e| e.location.is_none());
        let release = only(events, |e| matches!(e.order, Some(Release | AcqRel | SeqCst)));
        let acquire = only(events, |e| matches!(e.order, Some(Acquire | AcqRel | SeqCst)));
        // Only a read-modify-write can stand inside `rf+`, which makes it a release sequence.
        let sw = release
            .then(fence.then(po).optional())
            .then(rf.closure())
            .then(po.then(fence).optional())
            .then(acquire);
        Self { events, po, rf, hb: (po | sw).closure() }
    }

    /// Tries every modification order, and adds the consistent graphs to `allowed`.
    fn judge(&self, reads: &[Vec<u32>], allowed: &mut Allowed) {
        let coherent_orders = |at| {
            let writes =
                self.events.iter().positions(|e| e.location == Some(at) && e.wrote.is_some());
            let orders = self.orders(&writes.collect_vec()).into_iter();
            orders.filter_map(|order| self.if_coherent(at, &order)).collect_vec()
        };
        for choice in (0..LOCATIONS).map(coherent_orders).multi_cartesian_product() {
            let overwritten = choice.iter().fold(choice[0].0, |all, &(more, _)| all | more);
            if !self.psc(overwritten).is_acyclic() {
                continue;
            }
            let finals = std::array::from_fn(|at| choice[at].1);
            let outcome = Outcome { reads: reads.to_vec(), finals };
            if (self.po | self.rf | overwritten).is_acyclic() {
                allowed.sequential.insert(outcome.clone());
            }
            allowed.outcomes.insert(outcome);
            allowed.executions += 1;
            allowed.races |= self.has_race();
        }
    }

    /// The orders of `writes` that agree with `hb`. COHERENCE rules out all others.
    fn orders(&self, writes: &[usize]) -> Vec<Vec<usize>> {
        let can_be_last = |&&last: &&usize| !writes.iter().any(|&w| self.hb.has(last, w));
        let ending_in = |&last: &usize| {
            let others = writes.iter().copied().filter(|&w| w != last).collect_vec();
            self.orders(&others).into_iter().update(move |order| order.push(last))
        };
        match writes {
            [] => vec![vec![]],
            _ => writes.iter().filter(can_be_last).flat_map(ending_in).collect(),
        }
    }

    /// `mo | rb` and the last value of one location, if writing it in `order` satisfies COHERENCE
    /// and ATOMICITY.
    fn if_coherent(&self, at: usize, order: &[usize]) -> Option<(Relation, u32)> {
        let events = self.events;
        // `None` stands for the initial value, and ranks first.
        let rank = |write: Option<usize>| order.iter().position(|&w| Some(w) == write);
        let previous = |index: usize| index.checked_sub(1).map(|before| order[before]);
        let atomic =
            |(index, &w): (usize, &usize)| !events[w].reads || events[w].source == previous(index);
        if !order.iter().enumerate().all(atomic) {
            return None;
        }
        let overwritten = Relation::new(events.len(), |a, b| {
            let own = if events[a].wrote.is_some() { Some(a) } else { events[a].source };
            events[a].location == Some(at) && rank(own) < rank(Some(b))
        });
        let last = order.last().and_then(|&w| events[w].wrote).unwrap_or(0);
        self.hb.then(self.eco(overwritten)).is_irreflexive().then_some((overwritten, last))
    }

    fn eco(&self, overwritten: Relation) -> Relation {
        (self.rf | overwritten).closure()
    }

    /// The order that the axiom SC requires to be acyclic.
    fn psc(&self, overwritten: Relation) -> Relation {
        let Self { events, po, hb, .. } = *self;
        let same_place = |a: &Event, b: &Event| a.location.is_some() && a.location == b.location;
        let elsewhere = po & pairs(events, |a, b| !same_place(a, b));
        let scb =
            po | elsewhere.then(hb).then(elsewhere) | hb & pairs(events, same_place) | overwritten;
        let sc = only(events, |e| e.order == Some(SeqCst));
        let fence = sc & only(events, |e| e.location.is_none());
        let base = (sc | fence.then(hb)).then(scb).then(sc | hb.then(fence));
        base | fence.then(hb | hb.then(self.eco(overwritten)).then(hb)).then(fence)
    }

    fn has_race(&self) -> bool {
        let conflict = pairs(self.events, |a, b| {
            a.location == Some(PLAIN) && b.location == Some(PLAIN) && a.wrote.is_some()
        });
        let unordered = |a, b| a != b && !self.hb.has(a, b) && !self.hb.has(b, a);
        !(conflict & Relation::new(self.events.len(), unordered)).is_empty()
    }
}

fn pairs(events: &[Event], holds: impl Fn(&Event, &Event) -> bool) -> Relation {
    Relation::new(events.len(), |a, b| holds(&events[a], &events[b]))
}

/// The identity on the events for which `holds`: `[A]` in the paper.
fn only(events: &[Event], holds: impl Fn(&Event) -> bool) -> Relation {
    Relation::new(events.len(), |a, b| a == b && holds(&events[a]))
}
