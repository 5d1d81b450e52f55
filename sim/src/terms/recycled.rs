use std::ops::{Deref, DerefMut};

/// A vector that keeps its removed elements, so that later runs reuse what they allocated.
pub struct Recycled<T> {
    items: Vec<T>,
    len: usize,
}

impl<T: Default> Recycled<T> {
    /// Appends an element, which holds whatever its last use left in it.
    #[inline(always)]
    pub fn grow(&mut self) -> &mut T {
        if self.len == self.items.len() {
            self.allocate();
        }
        self.len += 1;
        &mut self.items[self.len - 1]
    }

    /// The element at `index`, which may be one past the end.
    #[inline(always)]
    pub fn at_or_next(&mut self, index: usize) -> &mut T {
        if index < self.len { &mut self[index] } else { self.grow() }
    }

    #[cold]
    fn allocate(&mut self) {
        self.items.push(T::default());
    }
}

impl<T> Recycled<T> {
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl<T> Default for Recycled<T> {
    fn default() -> Self {
        Self { items: Vec::new(), len: 0 }
    }
}

impl<T> Deref for Recycled<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `grow` alone raises `len`, never past `items.len()`, and `items` never shrinks.
        unsafe { self.items.get_unchecked(..self.len) }
    }
}

impl<T> DerefMut for Recycled<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`.
        unsafe { self.items.get_unchecked_mut(..self.len) }
    }
}
