use super::{Arc, Counts};
use std::mem::ManuallyDrop;
use std::{fmt, ptr, sync};

/// [`std::sync::Weak`].
///
/// ```
/// use replait::sync::Arc;
///
/// let weak = Arc::downgrade(&Arc::new(7));
/// assert_eq!(weak.upgrade(), None);
/// ```
#[repr(transparent)]
pub struct Weak<T: ?Sized>(pub(super) sync::Weak<T>);

impl<T> Weak<T> {
    /// A reference to nothing.
    #[must_use]
    pub const fn new() -> Self {
        Self(sync::Weak::new())
    }
}

impl<T: ?Sized> Weak<T> {
    /// A strong reference, unless the value has been dropped.
    #[must_use]
    #[track_caller]
    pub fn upgrade(&self) -> Option<Arc<T>> {
        self.counts().upgrade();
        self.0.upgrade().map(Arc)
    }

    /// How many strong references there are.
    #[must_use]
    #[track_caller]
    pub fn strong_count(&self) -> usize {
        self.counts().look();
        self.0.strong_count()
    }

    /// How many weak references there are, or 0 if there is no strong one.
    #[must_use]
    #[track_caller]
    pub fn weak_count(&self) -> usize {
        self.counts().look();
        self.0.weak_count()
    }

    /// Whether both point to the same allocation, or both to nothing.
    #[must_use]
    pub fn ptr_eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }

    /// The address of the value, which may be gone.
    #[must_use]
    pub fn as_ptr(&self) -> *const T {
        self.0.as_ptr()
    }

    /// Turns this reference into a pointer, which [`from_raw`](Self::from_raw) turns back.
    #[must_use = "losing the pointer will leak memory"]
    pub fn into_raw(self) -> *const T {
        ManuallyDrop::new(self).as_ptr()
    }

    /// Undoes [`into_raw`](Self::into_raw).
    ///
    /// # Safety
    ///
    /// As for std's: `pointer` stands for a weak reference, which this takes over.
    pub unsafe fn from_raw(pointer: *const T) -> Self {
        // SAFETY: this is the caller's promise.
        Self(unsafe { sync::Weak::from_raw(pointer) })
    }

    pub(super) fn from_ref(real: &sync::Weak<T>) -> &Self {
        // SAFETY: the type is a transparent wrapper.
        unsafe { &*(ptr::from_ref(real) as *const Self) }
    }

    pub(super) fn counts(&self) -> Counts {
        Counts(self.as_ptr().addr())
    }
}

impl<T: ?Sized> Clone for Weak<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        self.counts().add_weak();
        Self(self.0.clone())
    }
}

impl<T: ?Sized> Drop for Weak<T> {
    fn drop(&mut self) {
        self.counts().drop_weak();
    }
}

impl<T> Default for Weak<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: ?Sized> fmt::Debug for Weak<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
