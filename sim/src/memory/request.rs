use std::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release, SeqCst};

/// What a step asks of an atomic.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub order: Ordering,
    /// The ordering of a compare-exchange that fails.
    pub failure: Ordering,
    shape: Shape,
    expected: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Shape {
    Load,
    Store,
    Update,
    Exchange,
}

impl Request {
    /// Stands in the steps that use no atomic.
    pub const NONE: Self = Self::load(Relaxed);

    pub const fn load(order: Ordering) -> Self {
        Self { order, failure: order, shape: Shape::Load, expected: 0 }
    }

    pub const fn store(order: Ordering) -> Self {
        Self { shape: Shape::Store, ..Self::load(order) }
    }

    pub const fn update(order: Ordering) -> Self {
        Self { shape: Shape::Update, ..Self::load(order) }
    }

    pub const fn exchange(expected: u64, order: Ordering, failure: Ordering) -> Self {
        Self { order, failure, shape: Shape::Exchange, expected }
    }

    #[inline(always)]
    pub fn reads(self) -> bool {
        self.shape != Shape::Store
    }

    #[inline(always)]
    pub fn always_writes(self) -> bool {
        matches!(self.shape, Shape::Store | Shape::Update)
    }

    /// Whether the step writes if it finds `value`.
    #[inline(always)]
    pub fn writes_over(self, value: u64) -> bool {
        self.always_writes() || (self.shape == Shape::Exchange && value == self.expected)
    }

    /// The ordering that the step has if it finds `value`.
    #[inline(always)]
    pub fn order_over(self, value: u64) -> Ordering {
        if self.writes_over(value) { self.order } else { self.failure }
    }
}

#[inline(always)]
pub fn acquires(order: Ordering) -> bool {
    matches!(order, Acquire | AcqRel | SeqCst)
}

#[inline(always)]
pub fn releases(order: Ordering) -> bool {
    matches!(order, Release | AcqRel | SeqCst)
}
