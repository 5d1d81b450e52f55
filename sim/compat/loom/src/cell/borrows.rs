//! Accesses that are under way. loom fails one that overlaps a write, even on the same thread.

use replait::adapters::Backdated;
use std::cell::Cell;
use std::panic::Location;
use std::rc::Rc;

/// How many reads of a cell are under way, or -1 for a write.
#[derive(Debug, Default)]
pub struct Borrows(Cell<isize>);

impl Borrows {
    #[track_caller]
    #[inline]
    pub fn check(&self, writes: bool) {
        assert!(self.0.get() >= 0, "this access overlaps another: currently writing to cell");
        assert!(self.0.get() == 0 || !writes, "this write overlaps: currently reading from cell");
    }

    #[track_caller]
    #[inline]
    pub fn begin(&self, writes: bool) {
        self.check(writes);
        self.0.set(if writes { -1 } else { self.0.get() + 1 });
    }

    #[inline]
    pub fn end(&self) {
        self.0.set((self.0.get() - 1).max(0));
    }
}

/// What a cell shares with the pointers that it has lent, which may outlive it.
#[derive(Debug, Default)]
pub struct Loans {
    borrows: Borrows,
    /// Stands for the cell's value at the end of each loan. A lock's guard unlocks before its
    /// pointer is dropped, and loom takes the two to happen at once.
    ends: Backdated,
}

impl Loans {
    /// Checks an access against the loans so far.
    #[track_caller]
    pub fn check(&self, writes: bool) {
        self.borrows.check(writes);
        self.ends.touch(Location::caller(), writes);
    }
}

/// An access that lasts until it is dropped.
#[derive(Debug)]
pub struct Loan {
    loans: Rc<Loans>,
    writes: bool,
    site: &'static Location<'static>,
}

impl Loan {
    #[track_caller]
    pub fn new(loans: Rc<Loans>, writes: bool) -> Self {
        loans.borrows.begin(writes);
        Self { loans, writes, site: Location::caller() }
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.loans.borrows.end();
        let _row = replait::trace::call(format_args!("drop the pointer lent at {}", self.site));
        self.loans.ends.touch(self.site, self.writes);
    }
}
