//! The names of places, steps, threads and objects.

use std::num::NonZero;
use std::panic::Location;

/// A place in the source of the program under test.
pub type Site = &'static Location<'static>;

/// The number of a step in its run, from 1. Step 0 stands for whatever came before the run.
pub type StepId = u32;

/// Threads are numbered in the order of their spawning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ThreadId(pub u32);

impl ThreadId {
    pub const MAIN: Self = Self(0);

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The kinds of object that the engine knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Atomic,
    Gate,
    Cell,
}

/// Objects are numbered in the order of first use. Unless the rules are exact, numbers are reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(NonZero<u32>);

impl ObjectId {
    #[inline(always)]
    pub fn new(kind: Kind, slot: u32) -> Self {
        Self(NonZero::<u32>::MIN.saturating_add(slot * 4 + kind as u32))
    }

    #[inline(always)]
    pub fn from_bits(bits: u32) -> Option<Self> {
        NonZero::new(bits).map(Self)
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        self.0.get()
    }

    /// A small number that no other live object has.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        match self.index() % 4 {
            0 => Kind::Atomic,
            1 => Kind::Gate,
            _ => Kind::Cell,
        }
    }

    /// The index among objects of its kind.
    #[inline(always)]
    pub fn slot(self) -> usize {
        self.0.get() as usize / 4
    }
}
