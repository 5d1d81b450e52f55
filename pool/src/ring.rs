//! Tasks side by side, first in and first out.
//!
//! `VecDeque` pushes out of line, so each task would be built on the stack and then copied. That
//! copy is a quarter of the cost of a small job.

use crate::task::Task;
use std::mem::{self, MaybeUninit};

const SMALLEST: usize = 16;
/// How many slots ahead of the tail a push prepares: eight cache lines.
const AHEAD: usize = 16;

/// The `len` slots from `head` on, wrapping round, hold tasks. The number of slots is 0 or a power of
/// two. Its owner empties it: dropping it leaks what is left.
#[derive(Default)]
pub(crate) struct Ring {
    slots: Box<[MaybeUninit<Task>]>,
    head: usize,
    len: usize,
}

impl Ring {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub(crate) fn push(&mut self, task: impl Into<Task>) {
        if self.len == self.capacity() {
            self.grow();
        }
        let tail = (self.head + self.len) & (self.capacity() - 1);
        self.slots[tail].write(task.into());
        prepare_to_write(self.slots.as_ptr().wrapping_add((tail + AHEAD) & (self.capacity() - 1)));
        self.len += 1;
    }

    #[inline]
    pub(crate) fn pop(&mut self) -> Option<Task> {
        self.len = self.len.checked_sub(1)?;
        // An empty ring starts again at the slots that are warm.
        let next = if self.len == 0 { 0 } else { (self.head + 1) & (self.capacity() - 1) };
        let head = mem::replace(&mut self.head, next);
        // SAFETY: the slot held a task, and no longer counts as holding one.
        Some(unsafe { self.slots[head].assume_init_read() })
    }

    #[cold]
    fn grow(&mut self) {
        let capacity = (2 * self.capacity()).max(SMALLEST);
        let (mut slots, len) = (Box::new_uninit_slice(capacity), self.len);
        for (slot, task) in slots.iter_mut().zip(std::iter::from_fn(|| self.pop())) {
            slot.write(task);
        }
        *self = Self { slots, head: 0, len };
    }
}

/// Asks for the cache line of `slot`. Another core read it last, and an unlock waits for the writes
/// before it, so a producer would otherwise sit out one whole cache miss for every two tasks.
#[inline]
fn prepare_to_write(_slot: *const MaybeUninit<Task>) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: a prefetch changes nothing that a program can see, and faults on no address.
    unsafe {
        std::arch::asm!("prefetchw [{}]", in(reg) _slot, options(nostack, preserves_flags, readonly));
    }
}
