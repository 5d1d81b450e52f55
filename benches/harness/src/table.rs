//! Prints a row per workload, and the ratios that sum them up.

use crate::selected;
use std::fmt;

/// One contender's result on one workload.
#[derive(Clone, Copy, Debug)]
pub enum Cell {
    /// It took this many seconds.
    Seconds(f64),
    /// It was stopped after this many seconds. As a peer's time, that understates the ratio.
    Over(f64),
    /// It cannot do this workload.
    Absent,
    /// Seconds that are only for the reader, and enter no ratio.
    Aside(f64),
    /// A number that is only for the reader.
    Count(u64),
}

impl Cell {
    /// The time that enters ratios, if there is one.
    pub fn seconds(self) -> Option<f64> {
        match self {
            Self::Seconds(seconds) | Self::Over(seconds) => Some(seconds),
            Self::Absent | Self::Aside(_) | Self::Count(_) => None,
        }
    }
}

impl From<f64> for Cell {
    fn from(seconds: f64) -> Self {
        Self::Seconds(seconds)
    }
}

impl From<Option<f64>> for Cell {
    fn from(seconds: Option<f64>) -> Self {
        seconds.map_or(Self::Absent, Self::Seconds)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = match *self {
            Self::Seconds(seconds) | Self::Over(seconds) | Self::Aside(seconds) => seconds,
            Self::Count(count) => return count.fmt(f),
            Self::Absent => return f.pad("-"),
        };
        let (scale, unit) = [(1.0, "s"), (1e-3, "ms"), (1e-6, "us")]
            .into_iter()
            .find(|&(scale, _)| seconds >= scale)
            .unwrap_or((1e-9, "ns"));
        let over = if matches!(self, Self::Over(_)) { ">" } else { "" };
        f.pad(&format!("{over}{:.2} {unit}", seconds / scale))
    }
}

/// Our time beside the peers'. A row's ratio is the best peer's time over ours: above 1, we win.
pub struct Table {
    floor: f64,
    rows: usize,
    ratios: Vec<f64>,
}

impl Table {
    /// Prints the heading. The first of `columns` is ours.
    pub fn new(title: &str, columns: &[&str]) -> Self {
        println!("{title}\n");
        print_line("workload", columns, "ratio");
        Self { floor: 0.0, rows: 0, ratios: Vec::new() }
    }

    /// Leaves out of the summary, and brackets, each row whose best peer takes under `seconds`.
    pub fn counting_from(self, seconds: f64) -> Self {
        Self { floor: seconds, ..self }
    }

    /// Measures and prints `workload`, if it is [`selected`]. `measure` gives a cell per column:
    /// seconds as `f64` or `Option<f64>`, or a [`Cell`].
    pub fn row<I>(&mut self, workload: &str, measure: impl FnOnce() -> I)
    where
        I: IntoIterator<Item: Into<Cell>>,
    {
        if !selected(workload) {
            return;
        }
        let cells: Vec<Cell> = measure().into_iter().map(Into::into).collect();
        let best_peer = cells[1..].iter().filter_map(|cell| cell.seconds()).reduce(f64::min);
        let ratio = match (cells[0].seconds(), best_peer) {
            (Some(ours), Some(peer)) if peer < self.floor => format!("({:.2})", peer / ours),
            (Some(ours), Some(peer)) => {
                self.ratios.push(peer / ours);
                format!("{:.2}", peer / ours)
            }
            _ => "-".to_owned(),
        };
        print_line(workload, &cells, &ratio);
        self.rows += 1;
    }

    /// Prints the last line, `geomean <ratio> worst <ratio>`. Exits with an error if the command
    /// line selected no workload.
    pub fn finish(self) {
        if self.rows == 0 {
            eprintln!("no workload has such a name; run without a filter to see them all");
            std::process::exit(2);
        }
        match self.ratios.iter().copied().reduce(f64::min) {
            Some(worst) => {
                let logs: f64 = self.ratios.iter().map(|ratio| ratio.ln()).sum();
                println!("geomean {:.2} worst {worst:.2}", (logs / self.ratios.len() as f64).exp());
            }
            None => println!("geomean - worst -"),
        }
    }
}

fn print_line(name: &str, cells: &[impl fmt::Display], ratio: &str) {
    let cells: String = cells.iter().map(|cell| format!(" {cell:>12}")).collect();
    println!("{name:<28}{cells} {ratio:>9}");
}
