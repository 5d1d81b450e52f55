use std::ops::{Deref, DerefMut};

/// A vector that keeps its removed elements, so that later runs reuse what they allocated.
pub struct Recycled<T> {
    items: Vec<T>,
    /// How many elements there are, with those in the spare capacity of `items`.
    made: usize,
}

impl<T: Default> Recycled<T> {
    /// Appends an element, which holds whatever its last use left in it.
    #[inline(always)]
    pub fn grow(&mut self) -> &mut T {
        let index = self.items.len();
        if index < self.made {
            // SAFETY: the first `made` elements are initialised.
            unsafe { self.items.set_len(index + 1) };
        } else {
            self.allocate();
        }
        &mut self.items[index]
    }

    /// The element at `index`, which may be one past the end.
    #[inline(always)]
    pub fn at_or_next(&mut self, index: usize) -> &mut T {
        if index < self.len() { &mut self[index] } else { self.grow() }
    }

    /// The spare capacity holds no element now, so the vector may move.
    #[cold]
    fn allocate(&mut self) {
        self.items.push(T::default());
        self.made = self.items.len();
    }
}

impl<T> Recycled<T> {
    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        // SAFETY: the vector does not grow, and `drop` frees what is cut off.
        unsafe { self.items.set_len(self.items.len().min(len)) };
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.truncate(0);
    }
}

impl<T> Drop for Recycled<T> {
    fn drop(&mut self) {
        // SAFETY: as in `grow`.
        unsafe { self.items.set_len(self.made) };
    }
}

impl<T> Default for Recycled<T> {
    fn default() -> Self {
        Self { items: Vec::new(), made: 0 }
    }
}

impl<T> Deref for Recycled<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Recycled<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}
