//! Allocations that are checked for leaks.

pub use replait::alloc::{Layout, alloc, alloc_zeroed, dealloc};

use replait::sync::Arc;

/// A value that fails the model if it is never dropped.
#[derive(Debug)]
pub struct Track<T> {
    value: T,
    _leak: Arc<()>,
}

impl<T> Track<T> {
    /// Starts tracking `value`.
    #[track_caller]
    pub fn new(value: T) -> Self {
        Self { value, _leak: Arc::new(()) }
    }

    /// Borrows the value.
    pub fn get_ref(&self) -> &T {
        &self.value
    }

    /// Borrows the value to change it.
    pub fn get_mut(&mut self) -> &mut T {
        &mut self.value
    }

    /// Stops tracking the value.
    pub fn into_inner(self) -> T {
        self.value
    }
}
