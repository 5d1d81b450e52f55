//! Choosers that sample schedules.
//!
//! A [`Scheduler`] decides who runs next. All but the random walk are rankings of steps on one
//! ladder, and each has a file. [`Sampler`] sets one up for each run, beside the odds of stale
//! reads, stalls and faults.

mod ambush;
mod chance;
mod focus;
mod grain;
mod ladder;
mod odds;
mod patience;
mod pct;
mod player;
mod portfolio;
mod pos;
mod random;
mod ranked;
mod sampler;
mod sites;
mod survey;
mod uniform;

pub use sampler::{BATCH, Sampler};

use crate::engine::{Scene, ThreadId};
use chance::Chance;

/// How a search decides which thread runs next. All of them also try stale reads and faults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// `Sites`, `Uniform`, `Pos` and `Pct` in turn, mostly with the traps of `Ambush`.
    #[default]
    Portfolio,
    /// Any runnable thread, with equal odds.
    Random,
    /// Probabilistic concurrency testing: threads run by priority, which changes at a few steps.
    Pct {
        /// How many ordering constraints a bug may need. There is one change fewer.
        depth: u32,
    },
    /// Partial-order sampling: every step has a priority, drawn again after a step it races with.
    Pos,
    /// The selectively uniform random walk: the steps on some of the lines that race are
    /// interleaved evenly, however long each thread is.
    Uniform,
    /// Source lines have priorities, so all threads that come to a low one wait there together.
    Sites,
    /// Threads run by priority, but are held at one or two of the lines that race until another
    /// thread uses the same object.
    Ambush,
}

/// Decides who takes each step of one run.
trait Scheduler {
    /// One of the runnable threads.
    fn next(&mut self, scene: Scene<'_>, chance: &mut Chance) -> ThreadId;

    /// As [`Chooser::hurries_bookkeeping`](crate::engine::Chooser::hurries_bookkeeping).
    fn hurries_bookkeeping(&self) -> bool {
        false
    }

    /// Whether its latest pick should stall, whatever the run's odds of a stall say.
    fn stalls(&mut self, _: &mut Chance) -> bool {
        false
    }
}
