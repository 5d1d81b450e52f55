//! A cleanup group closes while chains, timers and combinators are in flight.

use crate::{Ledger, after, at_length, every_fault, pool};
use replait::time::Duration;
use replait::{Sim, reach, thread};
use replait_futures::{Failure, Future, Inline, Strand, join, lazy, run, try_spawn};
use replait_futures::{when_all, when_any, when_majority};
use replait_pool::Group;
use std::assert_matches;

const TICK: Duration = Duration::from_millis(10);

fn close_in_flight(close: fn(&Group)) {
    let (pool, group, ledger) = (pool(), Group::new(), Ledger::new());
    let env = pool.env().group(&group);
    let watch = |future: Future<u32>| ledger.watch(future, Clone::clone).1;
    let strand = Strand::new(env.clone());

    let (_near, soon) = after(&env, TICK);
    let (_far, never) = after(&env, Duration::from_secs(1_000_000));
    let chain = watch(run(env.clone(), || 1).then(|n| n + 1).via(Inline)).share();
    let timed = watch(soon.via(strand.clone()).then(|()| 2).via(Inline));
    let late = watch(never.then(|()| 2));
    let task = watch(lazy(|| 1).then(|n| n + 1).via(strand).start().via(Inline));
    let awaited = chain.clone().into_future();
    let spawned = watch(try_spawn(env.clone(), awaited).via(Inline));
    let any = watch(when_any([timed, late]));
    let all = watch(when_all((chain, spawned)).then(|(a, b)| a.max(b)));
    let majority = watch(when_majority([any, all, task]).then(|winners| winners[0].1));

    if replait::choose(2) == 1 {
        thread::sleep(TICK);
    }
    close(&group);
    // Steps that come due during a close join the group afresh, and so may end after it.
    join([majority]).get().unwrap();
    pool.join().unwrap();

    let outcomes = ledger.close();
    for outcome in &outcomes {
        assert_matches!(outcome, Ok(2) | Err(Failure::Stopped));
    }
    reach(if outcomes[1].is_ok() { "the timer fired" } else { "the timer was closed" });
    reach(if outcomes.last().unwrap().is_ok() { "a majority" } else { "no majority" });
}

fn drain(group: &Group) {
    group.drain().unwrap();
}

fn cancel(group: &Group) {
    if group.cancel().unwrap() > 0 {
        reach("a step was discarded");
    }
}

fn sim() -> Sim {
    let cases = ["the timer fired", "the timer was closed", "a majority", "no majority"];
    cases.into_iter().fold(every_fault(), Sim::must_reach).runs(1_000)
}

#[test]
fn by_draining() {
    sim().check(|| close_in_flight(drain));
}

#[test]
fn by_cancelling() {
    sim().must_reach("a step was discarded").check(|| close_in_flight(cancel));
}

#[test]
#[ignore = "soak"]
fn both_ways_at_length() {
    at_length(sim()).check(|| close_in_flight([drain, cancel][replait::choose(2)]));
}
