//! The default strategy: which of the others makes each run of a batch.
//!
//! Each is the best on some kind of bug, and has turns by how many kinds that is.

use super::Strategy::{self, Pct, Pos, Random, Sites, Uniform};

#[rustfmt::skip]
const TURNS: [Strategy; 16] = [
    Random, Sites, Uniform, Sites, Sites, Uniform, Sites, Pos,
    Sites, Sites, Uniform, Sites, Pct { depth: 3 }, Uniform, Sites, Pos,
];

pub fn turn(run: usize) -> Strategy {
    TURNS[run % TURNS.len()]
}
