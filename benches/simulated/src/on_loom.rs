//! The corpus on loom.

#[path = "../../../tests/corpus/mod.rs"]
mod corpus;

pub use corpus::*;
use loom as rt;

/// Explores `body`, with room for the longest program of the corpus.
pub fn explore(preemption_bound: Option<usize>, body: impl Fn() + Send + Sync + 'static) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = preemption_bound;
    model.max_branches = 10_000;
    model.check(body);
}
