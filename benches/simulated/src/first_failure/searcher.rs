//! The searches that compete.

use crate::{on_loom, on_replait, on_shuttle};
use replait::Sim;
use shuttle::scheduler::{PctScheduler, RandomScheduler, UrwRandomScheduler};

#[derive(Clone, Copy, PartialEq)]
pub enum Searcher {
    Replait,
    Random,
    Pct3,
    Pct5,
    Urw,
    Loom,
    BoundedLoom,
}

use Searcher::*;

impl Searcher {
    pub const PEERS: [Self; 6] = [Random, Pct3, Pct5, Urw, Loom, BoundedLoom];

    pub fn name(self) -> &'static str {
        match self {
            Replait => "replait",
            Random => "shuttle rand",
            Pct3 => "PCT 3",
            Pct5 => "PCT 5",
            Urw => "URW",
            Loom => "loom",
            BoundedLoom => "loom, 2",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Replait].into_iter().chain(Self::PEERS).find(|searcher| searcher.name() == name)
    }

    pub fn is_seeded(self) -> bool {
        !matches!(self, Loom | BoundedLoom)
    }

    /// Makes one run of a harmless program, so that loading the code is not timed.
    pub fn warm_up(self) {
        match self {
            Replait => _ = Sim::new().runs(1).check(find(on_replait::load::ALL, "tiny")),
            Loom | BoundedLoom => on_loom::explore(Some(0), find(on_loom::load::ALL, "tiny")),
            _ => {
                _ = on_shuttle::sample(RandomScheduler::new(1), find(on_shuttle::load::ALL, "tiny"))
            }
        }
    }

    /// Searches `program` until it fails, and says whether it did. A peer panics instead.
    pub fn search(self, program: &str, seed: u64) -> bool {
        let ours = find(&[on_replait::bugs::ALL, on_replait::held_out::ALL].concat(), program);
        let loom = find(&[on_loom::bugs::ALL, on_loom::held_out::ALL].concat(), program);
        let shuttle = find(&[on_shuttle::bugs::ALL, on_shuttle::held_out::ALL].concat(), program);
        let (loom, shuttle) = (move || loom(false), move || shuttle(false));
        let pct = |depth| PctScheduler::new_from_seed(seed, depth, usize::MAX);
        match self {
            Replait => {
                let sim = Sim::new().seed(seed).runs(u64::MAX).shrink(false);
                return sim.try_check(|| ours(false)).is_err();
            }
            Loom => on_loom::explore(None, loom),
            BoundedLoom => on_loom::explore(Some(2), loom),
            // Shuttle has no weak memory.
            _ if program.starts_with("weak_") => {}
            Random => {
                _ = on_shuttle::sample(RandomScheduler::new_from_seed(seed, usize::MAX), shuttle)
            }
            Pct3 => _ = on_shuttle::sample(pct(3), shuttle),
            Pct5 => _ = on_shuttle::sample(pct(5), shuttle),
            Urw => {
                _ = on_shuttle::sample(UrwRandomScheduler::new_from_seed(seed, usize::MAX), shuttle)
            }
        }
        false
    }
}

fn find<T: Copy>(programs: &[(&str, T)], name: &str) -> T {
    programs.iter().find(|program| program.0 == name).expect("a program of the corpus").1
}
