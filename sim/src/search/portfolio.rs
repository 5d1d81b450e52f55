//! The default strategy: which of the others makes each run of a batch.
//!
//! Each is the best on some kind of bug, and has turns by how many kinds that is.

use super::Strategy::{self, Pct, Pos, Sites, Uniform};

/// A strategy, and whether its run has an ambush.
const TURNS: [(Strategy, bool); 13] = [
    (Pct { depth: 3 }, true),
    (Sites, true),
    (Uniform, true),
    (Sites, true),
    (Pos, true),
    (Uniform, false),
    (Sites, true),
    (Uniform, true),
    (Sites, true),
    (Sites, false),
    (Uniform, true),
    (Pct { depth: 2 }, false),
    (Uniform, false),
];

pub fn turn(run: usize) -> (Strategy, bool) {
    TURNS[run % TURNS.len()]
}
