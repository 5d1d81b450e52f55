//! Small programs of atomic operations, and what the memory model lets them do.

mod execute;
mod generate;
mod parse;
pub mod rc11;
mod relation;

pub use execute::Memory;
pub use generate::{operation, programs, programs_with_plain_data};
pub use parse::{Listed, listed};

use std::sync::atomic::Ordering;

/// How many atomics a program has. They all start at 0.
pub const LOCATIONS: usize = 3;

/// One operation. Its first field, if a `usize`, is the atomic that it works on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    /// `load`.
    Load(usize, Ordering),
    /// `store` of a value.
    Store(usize, u32, Ordering),
    /// `swap` with a value.
    Swap(usize, u32, Ordering),
    /// `fetch_add` of a value.
    FetchAdd(usize, u32, Ordering),
    /// Strong `compare_exchange`: expected and new value, success and failure ordering.
    CompareExchange(usize, u32, u32, Ordering, Ordering),
    /// `fence`.
    Fence(Ordering),
    /// Reads the program's one plain cell. Only races with it matter, not its value.
    ReadPlain,
    /// Writes the plain cell.
    WritePlain,
}

/// An operation, perhaps behind a branch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statement {
    /// If set, the operation runs only when "the thread's last read was not 0" equals this.
    pub only_if: Option<bool>,
    /// What to do.
    pub op: Op,
}

impl Statement {
    fn runs_after(&self, reads: &[u32]) -> bool {
        self.only_if.is_none_or(|wanted| wanted == reads.last().is_some_and(|&value| value != 0))
    }
}

impl From<Op> for Statement {
    fn from(op: Op) -> Self {
        Self { only_if: None, op }
    }
}

/// Threads that main spawns and joins.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// Each thread's statements.
    pub threads: Vec<Vec<Statement>>,
}

/// What one execution shows.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Outcome {
    /// The values that each thread read.
    pub reads: Vec<Vec<u32>>,
    /// The value of each atomic at the end.
    pub finals: [u32; LOCATIONS],
}
