//! CPU time to the first failure: replait's default search beside the best peer for each program.

mod searcher;
mod trial;

use crate::on_replait::bugs::Twins;
use harness::{Cell, Table, alone, median};
use searcher::Searcher;
use trial::Trial;

const SEEDS: u64 = 9;
/// CPU seconds for a trial. The peers go on to the next limit until one of them finds the bug.
const PEER_LIMITS: [f64; 3] = [0.015, 0.12, 1.0];
const OUR_LIMIT: f64 = 5.0;

/// The median and the slowest time over the seeds.
fn measure(searcher: Searcher, program: &str, limit: f64) -> [Cell; 2] {
    let (mut times, mut misses) = (Vec::new(), 0);
    for seed in 1..=SEEDS {
        match (Trial { searcher, program: program.to_owned(), seed, limit }).run() {
            Cell::Seconds(seconds) => times.push(seconds),
            Cell::Over(_) if searcher.is_seeded() && misses < SEEDS / 2 => {
                misses += 1;
                times.push(limit);
            }
            verdict => return [verdict, Cell::Absent],
        }
    }
    let slowest = Cell::Aside(times.iter().copied().fold(0.0, f64::max));
    [Cell::Seconds(median(times)), slowest]
}

fn peers(program: &str) -> [Cell; Searcher::PEERS.len()] {
    let mut cells = Searcher::PEERS.map(|_| Cell::Absent);
    for limit in PEER_LIMITS {
        if alone() || cells.iter().any(|cell| matches!(cell, Cell::Seconds(_))) {
            break;
        }
        cells = Searcher::PEERS.map(|peer| measure(peer, program, limit)[0]);
    }
    cells
}

/// Prints the table for `programs`. Call it first thing in `main`, which trials run too.
pub fn compare(programs: &[(&str, Twins)]) {
    Trial::serve();
    let title = format!("CPU time to the first failure, median of {SEEDS} seeds");
    let columns = [&["replait", "its slowest"][..], &Searcher::PEERS.map(Searcher::name)].concat();
    let mut table = Table::new(&title, &columns).counting_from(1e-3);
    for &(program, _) in programs {
        let ours = || measure(Searcher::Replait, program, OUR_LIMIT);
        table.row(program, || ours().into_iter().chain(peers(program)));
    }
    table.finish();
}
