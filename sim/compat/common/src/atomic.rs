//! What the two stand-ins' atomics have in common. Each wraps one of replait's.

/// Methods that call those of the same name on the field `0`, and then `after_write`.
#[doc(hidden)]
#[macro_export]
macro_rules! __forward {
    ($($method:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("As std's `", stringify!($method), "`.")]
        #[track_caller]
        #[inline]
        #[allow(deprecated)]
        pub fn $method(&self, $($argument: $type),*) -> $result {
            let result = self.0.$method($($argument),*);
            self.after_write();
            result
        }
    )*};
}

/// The operations and traits of an atomic `$name`, which needs `new` and `after_write`. It also
/// gets each read-modify-write `$update`.
#[doc(hidden)]
#[macro_export]
macro_rules! __atomic_operations {
    ($name:ident $(<$t:ident>)?, $value:ty $(, $update:ident)*) => {
        impl$(<$t>)? $name$(<$t>)? {
            /// As std's `load`.
            #[track_caller]
            #[inline]
            pub fn load(&self, order: Ordering) -> $value {
                self.0.load(order)
            }

            $crate::__forward! {
                store(value: $value, order: Ordering) -> ();
                swap(value: $value, order: Ordering) -> $value;
                compare_and_swap(current: $value, new: $value, order: Ordering) -> $value;
                compare_exchange(current: $value, new: $value, success: Ordering, failure: Ordering)
                    -> Result<$value, $value>;
                compare_exchange_weak(
                    current: $value, new: $value, success: Ordering, failure: Ordering
                ) -> Result<$value, $value>;
                fetch_update(set: Ordering, fetch: Ordering, f: impl FnMut($value) -> Option<$value>)
                    -> Result<$value, $value>;
                try_update(set: Ordering, fetch: Ordering, f: impl FnMut($value) -> Option<$value>)
                    -> Result<$value, $value>;
                update(set: Ordering, fetch: Ordering, f: impl FnMut($value) -> $value) -> $value;
                $($update(value: $value, order: Ordering) -> $value;)*
            }
        }

        impl$(<$t>)? Default for $name$(<$t>)? {
            #[track_caller]
            fn default() -> Self {
                Self::new(Default::default())
            }
        }

        impl$(<$t>)? From<$value> for $name$(<$t>)? {
            #[track_caller]
            fn from(value: $value) -> Self {
                Self::new(value)
            }
        }

        impl$(<$t>)? std::fmt::Debug for $name$(<$t>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&self.0, f)
            }
        }
    };
}

/// Calls the macro `$atomic` for each of std's atomics, with its read-modify-write methods.
#[doc(hidden)]
#[macro_export]
macro_rules! __each_atomic {
    ($atomic:ident) => {
        $crate::__each_atomic! {
            $atomic: AtomicU8 u8, AtomicU16 u16, AtomicU32 u32, AtomicU64 u64, AtomicUsize usize,
            AtomicI8 i8, AtomicI16 i16, AtomicI32 i32, AtomicI64 i64, AtomicIsize isize
        }
        $atomic!(AtomicBool, bool, fetch_and, fetch_nand, fetch_or, fetch_xor);
        $atomic!(AtomicPtr<T>, *mut T);
    };
    ($atomic:ident: $($name:ident $integer:ty),*) => {$(
        $atomic!(
            $name, $integer,
            fetch_add, fetch_sub, fetch_max, fetch_min, fetch_and, fetch_nand, fetch_or, fetch_xor
        );
    )*};
}
