//! Shared mutable memory whose accesses the simulator can check.

/// [`std::cell::UnsafeCell`], with each access marked out by a closure.
#[derive(Debug, Default)]
#[repr(transparent)]
pub struct UnsafeCell<T: ?Sized>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    /// Wraps `value`.
    #[inline(always)]
    pub const fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    /// Unwraps the value.
    #[inline(always)]
    pub fn into_inner(self) -> T {
        self.0.into_inner()
    }

    /// Puts `value` in and returns the old one, as one write.
    ///
    /// # Safety
    ///
    /// Nothing else uses the value meanwhile, and no reference to it is live.
    #[inline(always)]
    pub unsafe fn replace(&self, value: T) -> T {
        // SAFETY: this is the caller's promise.
        unsafe { self.0.replace(value) }
    }
}

impl<T: ?Sized> UnsafeCell<T> {
    /// Reads the value through the pointer that `read` is given.
    #[inline(always)]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    /// Writes the value through the pointer that `write` is given.
    #[inline(always)]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }

    /// The value, which the exclusive borrow shows to be unshared.
    #[inline(always)]
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut()
    }
}

impl<T> From<T> for UnsafeCell<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}
