//! The end of a run, in which one thread that has joined all others checks and cleans up.
//!
//! Its steps race with nothing, so they need not be logged unless they have a choice of their own.
//! The first tail is logged, to see whether it has one. If a later one turns out to, that run is done
//! again, and all tails are logged from then on.

use super::log::Log;
use super::node::Index;
use crate::engine::Scene;

pub struct Tail {
    /// Whether tails are skipped, once that is known.
    skips: Option<bool>,
    /// Where the first one began, and after how many threads. Earlier lulls had fewer.
    trial: Option<(Index, usize)>,
}

impl Tail {
    pub fn new(may_skip: bool) -> Self {
        Self { skips: (!may_skip).then_some(false), trial: None }
    }

    /// Takes note that the next run keeps `kept` nodes of the log.
    pub fn begin_run(&mut self, kept: Index) {
        self.skips = self.skips.or(self.trial.map(|(start, _)| kept <= start));
    }

    pub fn distrust(&mut self) {
        self.skips = Some(false);
    }

    /// Whether each step is to be [looked at](Self::is_skipped).
    #[inline]
    pub fn may_be_near(&self, scene: Scene<'_>) -> bool {
        scene.alive() == 1 && self.skips != Some(false)
    }

    /// Whether the run has come to its tail, and is to be left there.
    #[inline]
    pub fn is_skipped(&mut self, log: &Log, scene: Scene<'_>) -> bool {
        match (self.skips, self.trial) {
            (None, _) if scene.alive() > 1 => self.trial = None,
            (None, None) if follows_all(log, scene) => {
                self.trial = Some((log.nodes.len(), scene.threads()));
            }
            (Some(true), Some((_, threads))) => {
                return scene.alive() == 1 && scene.threads() >= threads && follows_all(log, scene);
            }
            _ => {}
        }
        false
    }
}

/// Whether the current thread depends on all steps so far, other threads' among them.
fn follows_all(log: &Log, scene: Scene<'_>) -> bool {
    let thread = scene.current();
    let Some(own) = log.latest_of(thread).filter(|_| scene.op(thread).is_some()) else {
        return false;
    };
    let mut latest = log.lanes.iter().filter_map(|lane| lane.steps.last());
    scene.threads() > 1
        && own.last_drops.is_empty()
        && log.lanes[thread.index()].hold.is_none()
        && latest.all(|&index| own.clock.knows(log.nodes[index].clock.stamp()))
}
