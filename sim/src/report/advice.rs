//! One line for each part of a failure that may surprise a reader, or that has a usual cure.

use crate::engine::{Cause, Event, Fault, Pending, RaceKind, What};

pub fn advice(cause: &Cause, events: &[Event]) -> Vec<&'static str> {
    let mut advice = Vec::from_iter(on_cause(cause));
    for line in events.iter().filter_map(|event| on_event(&event.what)) {
        if !advice.contains(&line) {
            advice.push(line);
        }
    }
    advice
}

fn on_cause(cause: &Cause) -> Option<&'static str> {
    let receives =
        |it: &Pending| (it.op.action.verb, it.op.action.noun) == ("receive on", "channel");
    Some(match cause {
        Cause::Race(race) if race.kind == RaceKind::Unordered => {
            "Nothing orders the two. That takes a lock, a channel, a join, or an Acquire that reads \
             a Release."
        }
        Cause::Deadlock(threads) if threads.iter().any(receives) => {
            "A receive on an empty channel waits for as long as any `Sender` is alive."
        }
        Cause::Leak(_) => {
            "Look for a cycle of `Arc`s or a lost pointer. If this is meant, use \
             `Sim::leak_check(false)`."
        }
        Cause::StepLimit => "If the run is meant to be this long, raise `Sim::max_steps`.",
        _ => return None,
    })
}

fn on_event(what: &What) -> Option<&'static str> {
    Some(match what {
        What::Atomic { newest: Some(_), .. } => {
            "Under weak memory, a step can miss any store that no `Ordering` or lock puts before it."
        }
        What::Stall { .. } => {
            "A busy machine can stall a thread at any step. `Sim::max_stall` limits for how long."
        }
        What::Fault { fault: Fault::SpuriousWake, .. } => {
            "std lets a wait end with no notification, so it belongs in a loop that tests a condition."
        }
        What::Fault { fault: Fault::SpuriousCasFailure, .. } => {
            "std lets `compare_exchange_weak` fail although the value matches, so it belongs in a \
             loop."
        }
        _ => return None,
    })
}
