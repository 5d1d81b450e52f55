//! Exhaustive search that visits each execution about once.
//!
//! Threads run in a fixed order, each for as long as it can. At each step the search branches on
//! what the step may do now: which write it reads or follows, which waiter it wakes, which fault
//! fires. One further branch *postpones* the step, until another thread has done something that
//! lets it do something else. The branches exclude one another, so no execution comes up twice.
//!
//! A step is postponed only once a race has shown that this leads somewhere, as with the
//! source sets and sleep sets of Abdulla and others (POPL 2014). Under weak memory a store is never
//! postponed, since a later load can still miss it; as in TruSt (Kokologiannakis and others, POPL
//! 2022), only reads wait for writes. A run in which a postponed step never gets its turn is
//! redundant, and ends under the default schedule. The search keeps nothing but the log of the
//! current run.
//!
//! With a preemption bound, it also matters who runs when a thread blocks. There a thread can be
//! *deferred* at no cost, until another reaches a line that raced with what it would have done.
//! So is a step that lets a [`blocking`] one go.

mod blocking;
mod explorer;
mod frontier;
mod holds;
mod log;
mod loom;
mod node;
mod races;
mod reads;
mod tail;
mod waits;

use crate::engine::{Cause, Derailment, Engine, Rules, Site, Verdict};
use explorer::{Ending, Explorer};
use std::time::{Duration, Instant};

/// What the search covers, and when it gives up.
#[derive(Clone, Debug)]
pub struct Limits {
    pub preemption_bound: Option<u32>,
    /// The most faults in one execution.
    pub fault_budget: u32,
    pub max_executions: Option<u64>,
    pub time: Option<Duration>,
    /// Off, every order of all steps is tried.
    pub reduction: bool,
    /// Leaves out the executions that loom does.
    pub like_loom: bool,
    /// Off, a run that strays from its schedule is passed over.
    pub strict_replay: bool,
    /// Off, each run works out all of its steps afresh.
    pub catches_up: bool,
}

/// A search that has covered all that its limits allow.
pub struct Proof {
    /// Whether a loop was taken to wait for another thread.
    pub has_waits: bool,
    /// How many runs strayed from their schedules, and were passed over.
    pub strayed: u64,
}

/// Why a search ended early.
pub enum Stop {
    /// The engine's latest run failed.
    Failed(Box<Cause>),
    OutOfRuns,
    OutOfTime,
    /// A run had more steps than the search keeps track of.
    TooLong(usize),
    /// Under the same schedule, the program did not take this step, at this place, again.
    Strayed {
        step: usize,
        expected: Site,
    },
}

/// Runs `body` in every way that `limits` allow, and calls `on_run` after each run that passes.
pub fn explore(
    engine: &mut Engine,
    rules: &Rules,
    limits: &Limits,
    site: Site,
    body: &dyn Fn(),
    on_run: &mut dyn FnMut(&mut Engine, &Verdict),
) -> Result<Proof, Stop> {
    let mut explorer = Explorer::new(limits, rules);
    let (start, mut strayed) = (Instant::now(), 0);
    for runs in 0.. {
        if limits.max_executions.is_some_and(|most| runs >= most) {
            return Err(Stop::OutOfRuns);
        }
        if limits.time.is_some_and(|time| start.elapsed() > time) {
            return Err(Stop::OutOfTime);
        }
        let verdict = engine.execute(rules, &mut explorer, site, body);
        if let Verdict::Failed(cause) = verdict {
            return Err(Stop::Failed(cause));
        }
        match engine.derailment() {
            Some(Derailment::Step { step, expected }) if limits.strict_replay => {
                return Err(Stop::Strayed { step, expected });
            }
            Some(_) => {
                explorer.stop_catching_up();
                continue;
            }
            None => {}
        }
        on_run(engine, &verdict);
        match explorer.ending() {
            Ending::TooLong => return Err(Stop::TooLong(explorer.len())),
            Ending::Strayed { step, expected } if limits.strict_replay => {
                return Err(Stop::Strayed { step, expected });
            }
            Ending::Strayed { .. } => strayed += 1,
            _ => {}
        }
        if !explorer.prepare_next_run() {
            break;
        }
    }
    Ok(Proof { has_waits: explorer.has_waits(), strayed })
}
