//! Binary relations over a few events, so that axioms read as they do on paper.

use std::ops::{BitAnd, BitOr};

const MAX_EVENTS: usize = 32;

/// Bit `b` of row `a` says that `a` is related to `b`.
#[derive(Clone, Copy, Default)]
pub struct Relation {
    rows: [u32; MAX_EVENTS],
    len: usize,
}

impl Relation {
    /// The pairs of `0..len` for which `holds`.
    pub fn new(len: usize, holds: impl Fn(usize, usize) -> bool) -> Self {
        let mut rows = [0; MAX_EVENTS];
        for (a, row) in rows[..len].iter_mut().enumerate() {
            (0..len).for_each(|b| *row |= u32::from(holds(a, b)) << b);
        }
        Self { rows, len }
    }

    pub fn has(&self, a: usize, b: usize) -> bool {
        self.rows[a] >> b & 1 == 1
    }

    /// `self ; next`
    pub fn then(self, next: Self) -> Self {
        self.map_rows(|a| {
            let (mut middles, mut row) = (self.rows[a], 0);
            while middles != 0 {
                row |= next.rows[middles.trailing_zeros() as usize];
                middles &= middles - 1;
            }
            row
        })
    }

    /// `self?`
    pub fn optional(self) -> Self {
        self.map_rows(|a| self.rows[a] | 1 << a)
    }

    /// `self+`
    pub fn closure(self) -> Self {
        let longer = self | self.then(self);
        if longer.rows == self.rows { self } else { longer.closure() }
    }

    pub fn is_irreflexive(&self) -> bool {
        (0..self.len).all(|a| !self.has(a, a))
    }

    pub fn is_acyclic(&self) -> bool {
        self.closure().is_irreflexive()
    }

    pub fn is_empty(&self) -> bool {
        self.rows == [0; MAX_EVENTS]
    }

    fn map_rows(mut self, row: impl Fn(usize) -> u32) -> Self {
        (0..self.len).for_each(|a| self.rows[a] = row(a));
        self
    }
}

impl BitOr for Relation {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.map_rows(|a| self.rows[a] | other.rows[a])
    }
}

impl BitAnd for Relation {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.map_rows(|a| self.rows[a] & other.rows[a])
    }
}
