mod counts;
mod traits;
mod weak;

pub use weak::Weak;

use crate::engine::{Nameable, ObjectId, Run};
use counts::Counts;
use std::alloc::Layout;
use std::any::Any;
use std::mem::{DropGuard, ManuallyDrop, MaybeUninit, needs_drop};
use std::panic::Location;
use std::pin::Pin;
use std::{ptr, sync};

/// [`std::sync::Arc`]. In a run, each change to its counts is a step, and one left over is a leak.
///
/// It does not coerce to `Arc<dyn Trait>`. Convert from a box, which works with std's too:
///
/// ```
/// use replait::sync::Arc;
///
/// let boxed: Box<dyn Fn() -> u8> = Box::new(|| 7);
/// let shared: Arc<dyn Fn() -> u8> = Arc::from(boxed);
/// assert_eq!(shared.clone()(), 7);
/// ```
#[repr(transparent)]
pub struct Arc<T: ?Sized>(sync::Arc<T>);

impl<T> Arc<T> {
    /// Moves `data` to the heap.
    #[track_caller]
    pub fn new(data: T) -> Self {
        Self::made(sync::Arc::new(data))
    }

    /// Builds a value that holds weak references to itself.
    #[track_caller]
    pub fn new_cyclic<F: FnOnce(&Weak<T>) -> T>(build: F) -> Self {
        let site = Location::caller();
        Self(sync::Arc::new_cyclic(|weak| {
            let weak = Weak::from_ref(weak);
            weak.counts().make_cyclic(site);
            let mut is_built = DropGuard::new(false, |it| weak.counts().finish_cyclic(it));
            let data = build(weak);
            *is_built = true;
            data
        }))
    }

    /// Room for a value.
    #[must_use]
    #[track_caller]
    pub fn new_uninit() -> Arc<MaybeUninit<T>> {
        Arc::made(sync::Arc::new_uninit())
    }

    /// Room for a value, filled with zeros.
    #[must_use]
    #[track_caller]
    pub fn new_zeroed() -> Arc<MaybeUninit<T>> {
        Arc::made(sync::Arc::new_zeroed())
    }

    /// Moves `data` to the heap, and pins it there.
    #[must_use]
    #[track_caller]
    pub fn pin(data: T) -> Pin<Self> {
        // SAFETY: only a method that needs the `Arc` itself can move the value.
        unsafe { Pin::new_unchecked(Self::new(data)) }
    }

    /// The value, if this is the only strong reference.
    #[track_caller]
    pub fn try_unwrap(this: Self) -> Result<T, Self> {
        this.counts().unwrap();
        sync::Arc::try_unwrap(this.into_real()).map_err(Self)
    }

    /// Drops this reference, and returns the value if it was the last strong one.
    #[track_caller]
    pub fn into_inner(this: Self) -> Option<T> {
        this.counts().give_up();
        sync::Arc::into_inner(this.into_real())
    }

    /// Trades this reference for one to `f` of the value. The allocation is kept if nothing else
    /// refers to it and the layouts agree.
    #[track_caller]
    pub fn map<U>(mut this: Self, f: impl FnOnce(&T) -> U) -> Arc<U> {
        if Layout::new::<T>() == Layout::new::<U>() && Self::get_mut(&mut this).is_some() {
            // Counting stops meanwhile, since std frees the allocation if `f` panics.
            this.counts().give_up();
            return Arc::made(sync::Arc::map(this.into_real(), f));
        }
        let mapped = f(&this);
        drop(this);
        Arc::new(mapped)
    }
}

impl<T: Clone> Arc<T> {
    /// The value, or a clone of it if there are other strong references.
    #[track_caller]
    pub fn unwrap_or_clone(this: Self) -> T {
        Self::try_unwrap(this).unwrap_or_else(|shared| T::clone(&shared))
    }
}

impl<T> Arc<[T]> {
    /// Room for `len` values.
    #[must_use]
    #[track_caller]
    pub fn new_uninit_slice(len: usize) -> Arc<[MaybeUninit<T>]> {
        Arc::made(sync::Arc::new_uninit_slice(len))
    }

    /// Room for `len` values, filled with zeros.
    #[must_use]
    #[track_caller]
    pub fn new_zeroed_slice(len: usize) -> Arc<[MaybeUninit<T>]> {
        Arc::made(sync::Arc::new_zeroed_slice(len))
    }
}

impl<T> Arc<MaybeUninit<T>> {
    /// This reference as one to the value.
    ///
    /// # Safety
    ///
    /// The value has been initialised.
    #[must_use]
    pub unsafe fn assume_init(self) -> Arc<T> {
        // SAFETY: this is the caller's promise.
        Arc(unsafe { self.into_real().assume_init() })
    }
}

impl<T> Arc<[MaybeUninit<T>]> {
    /// This reference as one to the values.
    ///
    /// # Safety
    ///
    /// Every value has been initialised.
    #[must_use]
    pub unsafe fn assume_init(self) -> Arc<[T]> {
        // SAFETY: this is the caller's promise.
        Arc(unsafe { self.into_real().assume_init() })
    }
}

impl<T: ?Sized> Arc<T> {
    /// The address of the value.
    #[must_use]
    pub fn as_ptr(this: &Self) -> *const T {
        sync::Arc::as_ptr(&this.0)
    }

    /// Turns this reference into a pointer, which [`from_raw`](Self::from_raw) turns back.
    #[must_use = "losing the pointer will leak memory"]
    pub fn into_raw(this: Self) -> *const T {
        sync::Arc::into_raw(this.into_real())
    }

    /// Undoes [`into_raw`](Self::into_raw).
    ///
    /// # Safety
    ///
    /// As for std's: `pointer` stands for a strong reference, which this takes over.
    pub unsafe fn from_raw(pointer: *const T) -> Self {
        // SAFETY: this is the caller's promise.
        Self(unsafe { sync::Arc::from_raw(pointer) })
    }

    /// Adds a strong reference.
    ///
    /// # Safety
    ///
    /// As for std's: `pointer` stands for a strong reference.
    #[track_caller]
    pub unsafe fn increment_strong_count(pointer: *const T) {
        // SAFETY: this is the caller's promise, and the reference is not given up.
        let this = ManuallyDrop::new(unsafe { Self::from_raw(pointer) });
        std::mem::forget(Self::clone(&this));
    }

    /// Drops a strong reference.
    ///
    /// # Safety
    ///
    /// As for std's: `pointer` stands for a strong reference, which this takes over.
    pub unsafe fn decrement_strong_count(pointer: *const T) {
        // SAFETY: this is the caller's promise.
        drop(unsafe { Self::from_raw(pointer) });
    }

    /// A weak reference to the value.
    #[must_use]
    #[track_caller]
    pub fn downgrade(this: &Self) -> Weak<T> {
        this.counts().add_weak();
        Weak(sync::Arc::downgrade(&this.0))
    }

    /// How many strong references there are. This orders no memory.
    #[must_use]
    #[track_caller]
    pub fn strong_count(this: &Self) -> usize {
        this.counts().look();
        sync::Arc::strong_count(&this.0)
    }

    /// How many weak references there are. This orders no memory.
    #[must_use]
    #[track_caller]
    pub fn weak_count(this: &Self) -> usize {
        this.counts().look();
        sync::Arc::weak_count(&this.0)
    }

    /// Whether both point to the same allocation.
    pub fn ptr_eq(this: &Self, other: &Self) -> bool {
        sync::Arc::ptr_eq(&this.0, &other.0)
    }

    /// The value, if there is no other reference of either kind.
    #[track_caller]
    pub fn get_mut(this: &mut Self) -> Option<&mut T> {
        this.counts().test_unique();
        sync::Arc::get_mut(&mut this.0)
    }

    /// The value, after giving this reference a copy of its own if there are others.
    #[track_caller]
    pub fn make_mut(this: &mut Self) -> &mut T
    where
        T: traits::MakeMut,
    {
        this.counts().detach();
        if sync::Arc::strong_count(&this.0) > 1 {
            *this = Self::made(T::copy(this));
        } else if sync::Arc::weak_count(&this.0) > 0 {
            T::move_away(&mut this.0);
            this.counts().make();
        }
        sync::Arc::get_mut(&mut this.0).expect("it has just been made unique")
    }

    /// Takes over an `Arc` of std's, which can be coerced first. Only with the `sim` feature.
    ///
    /// ```
    /// let real: std::sync::Arc<dyn Send> = std::sync::Arc::new(7);
    /// let shared = replait::sync::Arc::from_std(real);
    /// ```
    ///
    /// # Panics
    ///
    /// If there is another reference to it.
    #[track_caller]
    pub fn from_std(mut real: sync::Arc<T>) -> Self {
        assert!(sync::Arc::get_mut(&mut real).is_some(), "`from_std` needs the only reference");
        Self::made(real)
    }

    /// Starts counting `real`, which is the only reference to a new allocation.
    #[track_caller]
    #[inline(always)]
    fn made(real: sync::Arc<T>) -> Self {
        let this = Self(real);
        this.counts().make();
        this
    }

    #[inline(always)]
    fn counts(&self) -> Counts {
        Counts(sync::Arc::as_ptr(&self.0).addr())
    }

    /// std's reference, with no step.
    fn into_real(self) -> sync::Arc<T> {
        // SAFETY: the original is never dropped.
        unsafe { ptr::read(&ManuallyDrop::new(self).0) }
    }
}

impl Arc<dyn Any + Send + Sync> {
    /// This reference as one to a `T`, if the value is one.
    pub fn downcast<T: Any + Send + Sync>(self) -> Result<Arc<T>, Self> {
        self.into_real().downcast().map(Arc).map_err(Self)
    }
}

impl<T: ?Sized> Clone for Arc<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        self.counts().clone_strong();
        Self(self.0.clone())
    }
}

impl<T: ?Sized> Drop for Arc<T> {
    fn drop(&mut self) {
        self.counts().drop_strong(needs_drop::<T>());
    }
}

impl<T: Nameable + ?Sized> Nameable for Arc<T> {
    fn id(&self, run: Run) -> Option<ObjectId> {
        T::id(self, run)
    }
}
