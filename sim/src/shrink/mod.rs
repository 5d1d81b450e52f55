//! Makes a failure as simple as it can be.
//!
//! Inputs and schedules are both proptest [`ValueTree`]s, and [`minimise`] walks either. Where
//! there are few simpler schedules, `survey` tries them all instead.

mod edits;
mod found;
mod recipe;
mod route;
mod schedule;
mod survey;
#[cfg(test)]
mod tests;

pub use found::Found;
pub use recipe::Recipe;
pub use schedule::shrink;

use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

/// What came of trying a simpler value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trial {
    StillFails,
    Lost,
    OutOfBudget,
}

/// Puts ever simpler values of `tree` on trial. Returns whether it got to the end of them.
pub fn minimise<T: ValueTree>(tree: &mut T, mut try_out: impl FnMut(&mut T) -> Trial) -> bool {
    let mut has_more = tree.simplify();
    while has_more {
        has_more = match try_out(tree) {
            Trial::StillFails => tree.simplify(),
            Trial::Lost => tree.complicate(),
            Trial::OutOfBudget => return false,
        };
    }
    true
}

/// A source of trees whose randomness is `seed` alone.
fn tree_source(seed: u64) -> TestRunner {
    let config = Config { failure_persistence: None, ..Config::default() };
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    TestRunner::new_with_rng(config, rng)
}
