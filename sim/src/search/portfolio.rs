//! The default strategy: which of the others makes each run of a batch.

use super::Strategy;

const TURNS: [Strategy; 8] = [
    Strategy::Random,
    Strategy::Sites,
    Strategy::Sites,
    Strategy::Pct { depth: 3 },
    Strategy::Sites,
    Strategy::Pos,
    Strategy::Sites,
    Strategy::Pct { depth: 2 },
];

pub fn turn(run: usize) -> Strategy {
    TURNS[run % TURNS.len()]
}
