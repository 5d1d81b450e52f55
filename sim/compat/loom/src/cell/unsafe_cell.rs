use super::borrows::{Borrows, Loan, Loans};
use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;

/// [`std::cell::UnsafeCell`], with each access checked for races. Making one counts as a write.
pub struct UnsafeCell<T: ?Sized> {
    borrows: Borrows,
    loans: OnceCell<Rc<Loans>>,
    value: replait::cell::UnsafeCell<T>,
}

// SAFETY: only the `Rc` is in the way. Pointers are lent only in a model, whose threads all take
// turns on one OS thread.
unsafe impl<T: ?Sized + Send> Send for UnsafeCell<T> {}

impl<T> UnsafeCell<T> {
    /// Wraps `value`.
    #[track_caller]
    pub fn new(value: T) -> Self {
        let value = replait::cell::UnsafeCell::new(value);
        value.with_mut(|_| ());
        Self { borrows: Borrows::default(), loans: OnceCell::new(), value }
    }

    /// Unwraps the value.
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: ?Sized> UnsafeCell<T> {
    /// Reads the value through the pointer that `f` is given.
    #[track_caller]
    pub fn with<F: FnOnce(*const T) -> R, R>(&self, f: F) -> R {
        let _borrow = self.borrow(false);
        self.value.with(f)
    }

    /// Writes the value through the pointer that `f` is given.
    #[track_caller]
    pub fn with_mut<F: FnOnce(*mut T) -> R, R>(&self, f: F) -> R {
        let _borrow = self.borrow(true);
        self.value.with_mut(f)
    }

    /// Begins a read that lasts until the pointer is dropped.
    #[track_caller]
    pub fn get(&self) -> ConstPtr<T> {
        ConstPtr { pointer: self.with(|pointer| pointer), _loan: self.lend(false) }
    }

    /// Begins a write that lasts until the pointer is dropped.
    #[track_caller]
    pub fn get_mut(&self) -> MutPtr<T> {
        MutPtr { pointer: self.with_mut(|pointer| pointer), _loan: self.lend(true) }
    }

    #[track_caller]
    fn borrow(&self, writes: bool) -> Borrow<'_> {
        if let Some(loans) = self.loans.get() {
            loans.check(writes);
        }
        self.borrows.begin(writes);
        Borrow(&self.borrows)
    }

    #[track_caller]
    fn lend(&self, writes: bool) -> Loan {
        replait_compat::thread::expect_run("a pointer into an `UnsafeCell`");
        Loan::new(self.loans.get_or_init(Rc::default).clone(), writes)
    }
}

struct Borrow<'a>(&'a Borrows);

impl Drop for Borrow<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.end();
    }
}

impl<T: Default> Default for UnsafeCell<T> {
    #[track_caller]
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> From<T> for UnsafeCell<T> {
    #[track_caller]
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: ?Sized> fmt::Debug for UnsafeCell<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

/// A pointer through which an [`UnsafeCell`] is read for as long as it lives.
#[derive(Debug)]
pub struct ConstPtr<T: ?Sized> {
    pointer: *const T,
    _loan: Loan,
}

impl<T: ?Sized> ConstPtr<T> {
    /// The value.
    ///
    /// # Safety
    ///
    /// The cell is still where it was.
    pub unsafe fn deref(&self) -> &T {
        // SAFETY: this is the caller's promise, and the model checks for writes.
        unsafe { &*self.pointer }
    }

    /// Passes the raw pointer to `f`.
    pub fn with<F: FnOnce(*const T) -> R, R>(&self, f: F) -> R {
        f(self.pointer)
    }
}

/// A pointer through which an [`UnsafeCell`] is written for as long as it lives.
#[derive(Debug)]
pub struct MutPtr<T: ?Sized> {
    pointer: *mut T,
    _loan: Loan,
}

impl<T: ?Sized> MutPtr<T> {
    /// The value.
    ///
    /// # Safety
    ///
    /// The cell is still where it was, and no other reference from this pointer is in use.
    #[expect(clippy::mut_from_ref, reason = "it stands for a raw pointer")]
    pub unsafe fn deref(&self) -> &mut T {
        // SAFETY: this is the caller's promise, and the model checks for other accesses.
        unsafe { &mut *self.pointer }
    }

    /// Passes the raw pointer to `f`.
    pub fn with<F: FnOnce(*mut T) -> R, R>(&self, f: F) -> R {
        f(self.pointer)
    }
}
