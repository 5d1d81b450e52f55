//! The way to a shrunk input, which is short enough for a token.

use super::{Trial, minimise, tree_source};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::Reason;

/// How to make an input again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub seed: u64,
    /// How many candidates in a row still failed, then how many did not, and so on.
    pub moves: Vec<u16>,
}

impl Recipe {
    pub fn note(&mut self, still_fails: bool) {
        while self.moves.len().is_multiple_of(2) == still_fails || self.moves.is_empty() {
            self.moves.push(0);
        }
        self.moves.last_mut().into_iter().for_each(|count| *count += 1);
    }

    pub fn tree<S: Strategy>(&self, inputs: &S) -> Result<S::Tree, Reason> {
        inputs.new_tree(&mut tree_source(self.seed))
    }

    pub fn cook<S: Strategy>(&self, inputs: &S) -> Result<S::Value, Reason> {
        let mut tree = self.tree(inputs)?;
        let mut input = tree.current();
        let trials = [Trial::StillFails, Trial::Lost].into_iter().cycle().zip(&self.moves);
        let mut trials =
            trials.flat_map(|(trial, &count)| std::iter::repeat_n(trial, count.into()));
        minimise(&mut tree, |tree| {
            let trial = trials.next().unwrap_or(Trial::OutOfBudget);
            if trial == Trial::StillFails {
                input = tree.current();
            }
            trial
        });
        Ok(input)
    }
}
