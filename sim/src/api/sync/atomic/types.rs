use super::steps::{Bits, Simulated, newest};
use crate::engine::{Access, Action, Kind, Nameable, Object, ObjectId, Run, Site};
use std::fmt;
use std::panic::Location;
use std::sync::atomic::Ordering::{self, *};

/// A read-modify-write method, which makes `$new` of the `$old` value and returns the old.
macro_rules! update {
    ($($method:ident($($operand:ident: $type:ty)?) -> $value:ty = |$old:pat_param| $new:expr;)*) => {$(
        #[doc = concat!("As std's `", stringify!($method), "`: one indivisible step that returns the old value.")]
        #[track_caller]
        pub fn $method(&self, $($operand: $type,)? order: Ordering) -> $value {
            static ACTION: Action = Action::new(stringify!($method), "atomic", Access::Update);
            match self.simulated(Location::caller()) {
                Some(atomic) => Bits::from_bits(atomic.update(&ACTION, order, &|old| {
                    let $old = <$value>::from_bits(old);
                    <$value>::to_bits($new)
                })),
                None => self.real.$method($($operand,)? order),
            }
        }
    )*};
}

/// An atomic type, with the methods that all have.
macro_rules! atomic {
    ($name:ident $(<$t:ident>)?, $value:ty) => {
        #[doc = concat!("[`std::sync::atomic::", stringify!($name), "`], under weak memory in a run.")]
        pub struct $name$(<$t>)? {
            object: Object,
            /// Holds what each run starts from. No other memory hangs on that, hence `Relaxed`.
            real: std::sync::atomic::$name$(<$t>)?,
        }

        impl$(<$t>)? Nameable for $name$(<$t>)? {
            fn id(&self, run: Run) -> Option<ObjectId> {
                run.identify(&self.object, Kind::Atomic, self.real.load(Relaxed).to_bits())
            }
        }

        impl$(<$t>)? $name$(<$t>)? {
            /// An atomic that holds `value`.
            pub const fn new(value: $value) -> Self {
                Self { object: Object::new(), real: std::sync::atomic::$name::new(value) }
            }

            /// The value, which the exclusive borrow shows to be unshared.
            pub fn get_mut(&mut self) -> &mut $value {
                if let Some(newest) = newest(&self.object) {
                    *self.real.get_mut() = Bits::from_bits(newest);
                    self.object.reset();
                }
                self.real.get_mut()
            }

            /// Unwraps the value.
            pub fn into_inner(mut self) -> $value {
                *self.get_mut()
            }

            /// The address of the value outside runs. A run's stores do not show there.
            pub const fn as_ptr(&self) -> *mut $value {
                self.real.as_ptr()
            }

            /// Lends out the value as plain data: a race with any use that is not ordered with it.
            ///
            /// std has no such method, so it needs the `sim` feature.
            #[track_caller]
            pub fn with_mut<R>(&mut self, write: impl FnOnce(&mut $value) -> R) -> R {
                let site = Location::caller();
                self.simulated(site).map(|atomic| atomic.plain(true));
                let result = write(self.get_mut());
                self.simulated(site).map(|atomic| atomic.plain(true));
                result
            }

            /// Counts the making of the atomic as a write of plain data, as loom does.
            #[doc(hidden)]
            #[track_caller]
            pub fn written_plainly(self) -> Self {
                self.simulated(Location::caller()).map(|atomic| atomic.plain(true));
                self
            }

            /// Makes later runs start from the newest value, as in shuttle.
            #[doc(hidden)]
            pub fn keep_for_later_runs(&self) {
                if let Some(newest) = newest(&self.object) {
                    self.real.store(Bits::from_bits(newest), Relaxed);
                }
            }

            /// Reads the value as plain data: a race with any store that is not ordered with it.
            ///
            /// std has no such method, so it needs the `sim` feature.
            ///
            /// # Safety
            ///
            /// No thread writes meanwhile. A run checks that.
            #[track_caller]
            pub unsafe fn unsync_load(&self) -> $value {
                match self.simulated(Location::caller()) {
                    Some(atomic) => Bits::from_bits(atomic.plain(false)),
                    None => self.real.load(Relaxed),
                }
            }

            /// Reads the value.
            ///
            /// # Panics
            ///
            /// If `order` is `Release` or `AcqRel`.
            #[track_caller]
            pub fn load(&self, order: Ordering) -> $value {
                self.load_at(order, Location::caller())
            }

            #[track_caller]
            pub(crate) fn load_at(&self, order: Ordering, site: Site) -> $value {
                match self.simulated(site) {
                    Some(atomic) => Bits::from_bits(atomic.load(order)),
                    None => self.real.load(order),
                }
            }

            /// Writes `value`.
            ///
            /// # Panics
            ///
            /// If `order` is `Acquire` or `AcqRel`.
            #[track_caller]
            pub fn store(&self, value: $value, order: Ordering) {
                match self.simulated(Location::caller()) {
                    Some(atomic) => atomic.store(value.to_bits(), order),
                    None => self.real.store(value, order),
                }
            }

            update! { swap(value: $value) -> $value = |_| value; }

            /// Writes `new` if the value is `current`. Either way, returns the value read.
            ///
            /// # Panics
            ///
            /// If `failure` is `Release` or `AcqRel`.
            #[track_caller]
            pub fn compare_exchange(
                &self,
                current: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                match self.simulated(Location::caller()) {
                    Some(atomic) => exchange(atomic, (current, new), (success, failure), false),
                    None => self.real.compare_exchange(current, new, success, failure),
                }
            }

            /// [`compare_exchange`](Self::compare_exchange), but it may fail for no reason.
            #[track_caller]
            pub fn compare_exchange_weak(
                &self,
                current: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                match self.simulated(Location::caller()) {
                    Some(atomic) => exchange(atomic, (current, new), (success, failure), true),
                    None => self.real.compare_exchange_weak(current, new, success, failure),
                }
            }

            /// Writes `new` if the value is `current`, and returns the value read.
            #[deprecated = "use `compare_exchange` or `compare_exchange_weak` instead"]
            #[track_caller]
            pub fn compare_and_swap(&self, current: $value, new: $value, order: Ordering) -> $value {
                let failure = match order {
                    Release => Relaxed,
                    AcqRel => Acquire,
                    other => other,
                };
                self.compare_exchange(current, new, order, failure).unwrap_or_else(|read| read)
            }

            /// [`try_update`](Self::try_update), by its older name.
            #[deprecated = "use `try_update` instead"]
            #[track_caller]
            pub fn fetch_update<F: FnMut($value) -> Option<$value>>(
                &self,
                set_order: Ordering,
                fetch_order: Ordering,
                f: F,
            ) -> Result<$value, $value> {
                self.try_update(set_order, fetch_order, f)
            }

            /// Replaces the value by `f` of it, unless that is `None`, and returns the old one. `f` is
            /// called again whenever the value has changed meanwhile.
            #[track_caller]
            pub fn try_update(
                &self,
                set_order: Ordering,
                fetch_order: Ordering,
                mut f: impl FnMut($value) -> Option<$value>,
            ) -> Result<$value, $value> {
                let mut old = self.load(fetch_order);
                while let Some(new) = f(old) {
                    match self.compare_exchange(old, new, set_order, fetch_order) {
                        Ok(old) => return Ok(old),
                        Err(changed) => old = changed,
                    }
                }
                Err(old)
            }

            /// [`try_update`](Self::try_update), with an `f` that always has a new value.
            #[track_caller]
            pub fn update(
                &self,
                set_order: Ordering,
                fetch_order: Ordering,
                mut f: impl FnMut($value) -> $value,
            ) -> $value {
                let (Ok(old) | Err(old)) = self.try_update(set_order, fetch_order, |it| Some(f(it)));
                old
            }

            #[inline(always)]
            fn simulated(&self, site: Site) -> Option<Simulated<'_>> {
                Simulated::new(&self.object, self.real.load(Relaxed), site)
            }

            /// The newest value, with no step.
            fn peek(&self) -> $value {
                newest(&self.object).map_or_else(|| self.real.load(Relaxed), Bits::from_bits)
            }
        }

        impl$(<$t>)? Default for $name$(<$t>)? {
            fn default() -> Self {
                Self::new(Bits::from_bits(0))
            }
        }

        impl$(<$t>)? From<$value> for $name$(<$t>)? {
            fn from(value: $value) -> Self {
                Self::new(value)
            }
        }

        impl$(<$t>)? fmt::Debug for $name$(<$t>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&self.peek(), f)
            }
        }
    };
}

#[track_caller]
#[inline(always)]
fn exchange<T: Bits>(
    atomic: Simulated<'_>,
    (current, new): (T, T),
    orders: (Ordering, Ordering),
    is_weak: bool,
) -> Result<T, T> {
    let (read, is_replaced) = atomic.exchange((current.to_bits(), new.to_bits()), orders, is_weak);
    if is_replaced { Ok(T::from_bits(read)) } else { Err(T::from_bits(read)) }
}

/// An atomic type with the bitwise operations.
macro_rules! bitwise {
    ($name:ident, $value:ty) => {
        atomic!($name, $value);

        impl $name {
            update! {
                fetch_and(value: $value) -> $value = |old| old & value;
                fetch_nand(value: $value) -> $value = |old| !(old & value);
                fetch_or(value: $value) -> $value = |old| old | value;
                fetch_xor(value: $value) -> $value = |old| old ^ value;
            }
        }
    };
}

macro_rules! integers {
    ($($name:ident: $value:ty),*) => {$(
        bitwise!($name, $value);

        impl $name {
            update! {
                fetch_add(value: $value) -> $value = |old| old.wrapping_add(value);
                fetch_sub(value: $value) -> $value = |old| old.wrapping_sub(value);
                fetch_max(value: $value) -> $value = |old| old.max(value);
                fetch_min(value: $value) -> $value = |old| old.min(value);
            }
        }
    )*};
}

integers!(AtomicU8: u8, AtomicU16: u16, AtomicU32: u32, AtomicU64: u64, AtomicUsize: usize);
integers!(AtomicI8: i8, AtomicI16: i16, AtomicI32: i32, AtomicI64: i64, AtomicIsize: isize);
bitwise!(AtomicBool, bool);
atomic!(AtomicPtr<T>, *mut T);

impl AtomicBool {
    update! { fetch_not() -> bool = |old| !old; }
}

impl<T> AtomicPtr<T> {
    update! {
        fetch_ptr_add(count: usize) -> *mut T = |old| old.wrapping_add(count);
        fetch_ptr_sub(count: usize) -> *mut T = |old| old.wrapping_sub(count);
        fetch_byte_add(count: usize) -> *mut T = |old| old.wrapping_byte_add(count);
        fetch_byte_sub(count: usize) -> *mut T = |old| old.wrapping_byte_sub(count);
        fetch_and(bits: usize) -> *mut T = |old| old.map_addr(|address| address & bits);
        fetch_or(bits: usize) -> *mut T = |old| old.map_addr(|address| address | bits);
        fetch_xor(bits: usize) -> *mut T = |old| old.map_addr(|address| address ^ bits);
    }
}

impl<T> fmt::Pointer for AtomicPtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Pointer::fmt(&self.peek(), f)
    }
}

#[cfg(feature = "os")]
impl AtomicU32 {
    /// What a real futex sleeps on.
    pub(crate) fn real(&self) -> &std::sync::atomic::AtomicU32 {
        &self.real
    }
}
