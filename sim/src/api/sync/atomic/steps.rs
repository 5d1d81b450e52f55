//! The operations on an atomic of any type, whose values are held in 64 bits.

use crate::engine::{Access, Action, AtomicRef, Fault, Format, Object, Run, Site};
use std::sync::atomic::Ordering::{self, *};

/// A value that an atomic can hold.
pub(super) trait Bits: Copy {
    const FORMAT: Format;
    fn to_bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

macro_rules! integer_bits {
    ($format:ident: $($integer:ty),*) => {$(
        impl Bits for $integer {
            const FORMAT: Format = Format::$format;

            #[inline(always)]
            fn to_bits(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn from_bits(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}

integer_bits!(Unsigned: u8, u16, u32, u64, usize);
integer_bits!(Signed: i8, i16, i32, i64, isize);

impl Bits for bool {
    const FORMAT: Format = Format::Bool;

    #[inline(always)]
    fn to_bits(self) -> u64 {
        self.into()
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        bits != 0
    }
}

impl<T> Bits for *mut T {
    const FORMAT: Format = Format::Pointer;

    #[inline(always)]
    fn to_bits(self) -> u64 {
        self.expose_provenance() as u64
    }

    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        std::ptr::with_exposed_provenance_mut(bits as usize)
    }
}

/// An atomic in a run, and where the program uses it.
#[derive(Clone, Copy)]
pub(super) struct Simulated<'a> {
    run: Run,
    atomic: AtomicRef<'a>,
    site: Site,
}

impl<'a> Simulated<'a> {
    #[inline(always)]
    pub fn new<T: Bits>(object: &'a Object, initial: T, site: Site) -> Option<Self> {
        let atomic = AtomicRef { object, initial: initial.to_bits(), format: T::FORMAT };
        Some(Self { run: Run::current()?, atomic, site })
    }

    #[track_caller]
    pub fn load(self, order: Ordering) -> u64 {
        const LOAD: Action = Action::new("load", "atomic", Access::Load);
        assert!(order != Release, "there is no such thing as a release load");
        assert!(order != AcqRel, "there is no such thing as an acquire-release load");
        self.run.load(self.atomic, &LOAD, self.site, order)
    }

    #[track_caller]
    pub fn store(self, value: u64, order: Ordering) {
        const STORE: Action = Action::new("store", "atomic", Access::Store);
        assert!(order != Acquire, "there is no such thing as an acquire store");
        assert!(order != AcqRel, "there is no such thing as an acquire-release store");
        self.run.store(self.atomic, &STORE, self.site, value, order);
    }

    #[inline(never)]
    pub fn update(
        self,
        action: &'static Action,
        order: Ordering,
        update: &dyn Fn(u64) -> u64,
    ) -> u64 {
        self.run.update(self.atomic, action, self.site, order, update)
    }

    /// Returns the value read, and whether it was replaced.
    #[track_caller]
    pub fn exchange(
        self,
        (expected, new): (u64, u64),
        (success, failure): (Ordering, Ordering),
        is_weak: bool,
    ) -> (u64, bool) {
        const EXCHANGE: Action = Action::new("compare_exchange", "atomic", Access::Update);
        let Self { run, atomic, site } = self;
        assert!(failure != Release, "there is no such thing as a release failure ordering");
        assert!(failure != AcqRel, "there is no such thing as an acquire-release failure ordering");
        if is_weak && run.fault(Fault::SpuriousCasFailure, "compare_exchange_weak", site) {
            return (self.load(failure), false);
        }
        let old =
            run.compare_exchange(atomic, &EXCHANGE, site, (expected, new), (success, failure));
        (old, old == expected)
    }

    /// The newest value, checked as a use of plain data.
    pub fn plain(self, writes: bool) -> u64 {
        self.run.plain_access(self.atomic, self.site, writes)
    }
}

/// The newest value of an atomic that the current run has used.
pub(super) fn newest(object: &Object) -> Option<u64> {
    Run::current()?.newest(object)
}
