//! Atomics of 128 bits, which shuttle has and std does not.

use super::guarded::Guarded;
use std::fmt;
use std::ops::{BitAnd, BitOr, BitXor, Not};
use std::sync::atomic::Ordering;

pub type AtomicU128 = Wide<u128>;
pub type AtomicI128 = Wide<i128>;

pub trait Integer:
    Copy
    + Ord
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    const ADD: fn(Self, Self) -> Self;
    const SUB: fn(Self, Self) -> Self;
}

impl Integer for u128 {
    const ADD: fn(Self, Self) -> Self = Self::wrapping_add;
    const SUB: fn(Self, Self) -> Self = Self::wrapping_sub;
}

impl Integer for i128 {
    const ADD: fn(Self, Self) -> Self = Self::wrapping_add;
    const SUB: fn(Self, Self) -> Self = Self::wrapping_sub;
}

pub struct Wide<T>(Guarded<T>);

macro_rules! updates {
    ($($method:ident = $new:expr;)*) => {$(
        #[track_caller]
        pub fn $method(&self, operand: T, _: Ordering) -> T {
            let mut value = self.0.write();
            let new = ($new)(*value, operand);
            std::mem::replace(&mut value, new)
        }
    )*};
}

impl<T: Integer> Wide<T> {
    pub const fn new(value: T) -> Self {
        Self(Guarded::new(value))
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }

    pub fn into_inner(mut self) -> T {
        *self.get_mut()
    }

    pub fn keep_for_later_runs(&self) {}

    pub unsafe fn unsync_load(&self) -> T {
        *self.0.without_step()
    }

    #[track_caller]
    pub fn load(&self, _: Ordering) -> T {
        *self.0.read()
    }

    #[track_caller]
    pub fn store(&self, value: T, _: Ordering) {
        *self.0.write() = value;
    }

    updates! {
        swap = |_, new| new;
        fetch_add = T::ADD;
        fetch_sub = T::SUB;
        fetch_max = T::max;
        fetch_min = T::min;
        fetch_and = T::bitand;
        fetch_nand = |old: T, bits| !(old & bits);
        fetch_or = T::bitor;
        fetch_xor = T::bitxor;
    }

    #[track_caller]
    pub fn compare_and_swap(&self, current: T, new: T, _: Ordering) -> T {
        let mut value = self.0.write();
        if *value == current { std::mem::replace(&mut value, new) } else { *value }
    }

    #[track_caller]
    pub fn compare_exchange(
        &self,
        current: T,
        new: T,
        order: Ordering,
        _: Ordering,
    ) -> Result<T, T> {
        let old = self.compare_and_swap(current, new, order);
        if old == current { Ok(old) } else { Err(old) }
    }

    #[track_caller]
    pub fn compare_exchange_weak(
        &self,
        current: T,
        new: T,
        set: Ordering,
        fetch: Ordering,
    ) -> Result<T, T> {
        self.compare_exchange(current, new, set, fetch)
    }

    #[track_caller]
    pub fn try_update(
        &self,
        set: Ordering,
        fetch: Ordering,
        mut f: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        let mut old = self.load(fetch);
        loop {
            match self.compare_exchange(old, f(old).ok_or(old)?, set, fetch) {
                Err(changed) => old = changed,
                done => return done,
            }
        }
    }

    #[track_caller]
    pub fn fetch_update(
        &self,
        set: Ordering,
        fetch: Ordering,
        f: impl FnMut(T) -> Option<T>,
    ) -> Result<T, T> {
        self.try_update(set, fetch, f)
    }

    #[track_caller]
    pub fn update(&self, set: Ordering, fetch: Ordering, mut f: impl FnMut(T) -> T) -> T {
        let (Ok(old) | Err(old)) = self.try_update(set, fetch, |old| Some(f(old)));
        old
    }
}

impl<T: fmt::Debug> fmt::Debug for Wide<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.without_step().fmt(f)
    }
}
