//! The memory that nodes live in.
//!
//! The steps of a chain are used up in order, so they can share an allocation without counting:
//! a step that fits behind its input takes the block over, and the last one frees it.

use super::{Hook, Next, Resume, Slot};
use crate::executor::{JobList, nested};
use replait::alloc::{self, Layout};
use replait::sync::atomic::{AtomicU32, Ordering};
use std::alloc::handle_alloc_error;
use std::cell::Cell;
use std::ptr::NonNull;
use std::task::Waker;

/// Nodes start at multiples of this.
const GRAIN: usize = 16;
/// Each block of a chain is this many times the last, up to the size that allocators serve fastest.
const GROWTH: usize = 3;
const FULL_GROWN: usize = 1024;

#[repr(C)]
struct Head {
    /// With `waker`, lets the block's last future be awaited with no allocation.
    wake: Cell<Hook>,
    waker: Slot<Waker>,
    size: usize,
    /// 1, unless a waker, a combinator or a spawned task may outlast the future.
    owners: AtomicU32,
    /// Unused bytes at the end.
    room: Slot<u16>,
    align_log2: u8,
}

/// One owner's share of an allocation. Freeing it drops nothing: each party empties its own slots.
pub(crate) struct Block(NonNull<Head>);

impl Block {
    /// A block with `owners` shares, the place in it for `node`, and up to `room` bytes to spare.
    #[inline]
    pub fn new(node: Layout, room: usize, owners: u32) -> (Self, NonNull<u8>) {
        let (layout, offset) = Self::layout(node);
        let room = u16::try_from(room.next_multiple_of(GRAIN)).unwrap_or(0);
        let size = layout.size() + usize::from(room);
        let layout = Layout::from_size_align(size, layout.align()).expect("too large a future");
        // SAFETY: the layout has a head, so it is not empty.
        let start = NonNull::new(unsafe { alloc::alloc(layout) });
        let start = start.unwrap_or_else(|| handle_alloc_error(layout));
        let head = Head {
            wake: Cell::new(Hook::UNSET),
            waker: Slot::empty(),
            size,
            owners: AtomicU32::new(owners),
            room: Slot::full(room),
            align_log2: layout.align().trailing_zeros() as u8,
        };
        // SAFETY: the layout has the head at its start and the node at `offset`.
        unsafe {
            start.cast().write(head);
            (Self(start.cast()), start.add(offset))
        }
    }

    #[inline]
    fn layout(node: Layout) -> (Layout, usize) {
        let node = node.align_to(GRAIN).expect("too large a future").pad_to_align();
        Layout::new::<Head>().extend(node).expect("too large a future")
    }

    #[inline]
    fn head(&self) -> &Head {
        alloc::touch(self.0.as_ptr());
        // SAFETY: our share keeps the block alive.
        unsafe { self.0.as_ref() }
    }

    /// The next block of the chain, for a `node` that does not fit in this one.
    #[inline]
    pub fn successor(&self, node: Layout) -> (Self, NonNull<u8>) {
        let size = self.head().size.saturating_mul(GROWTH).min(FULL_GROWN);
        Self::new(node, size.saturating_sub(Self::layout(node).0.size()), 1)
    }

    /// A place for `node` in the spare room. Only the share of the block's future may ask.
    #[inline]
    pub unsafe fn carve(&self, node: Layout) -> Option<NonNull<u8>> {
        let (head, size) = (self.head(), node.size().next_multiple_of(GRAIN));
        // SAFETY: only that share uses `room`, which counts bytes inside the block.
        unsafe {
            let room = usize::from(*head.room.peek());
            // Another owner may be using the waker's slot, which the new node's future would need.
            if size > room || node.align() > GRAIN || !self.is_unshared() {
                return None;
            }
            head.room.put((room - size) as u16);
            Some(self.0.cast().add(head.size - room))
        }
    }

    #[inline]
    fn is_unshared(&self) -> bool {
        // Pairs with the decrement in `release`.
        self.head().owners.load(Ordering::Acquire) == 1
    }

    /// Makes a value of a share that `new` counted.
    #[inline]
    pub unsafe fn counted_share(&self) -> Self {
        Self(self.0)
    }

    /// Gives up the share, and frees the block if it was the last.
    #[inline]
    pub fn release(self) {
        // Pairs with itself: every owner's use of the block happens before the free.
        if self.is_unshared() || self.head().owners.fetch_sub(1, Ordering::AcqRel) == 1 {
            let Head { size, align_log2, .. } = *self.head();
            // SAFETY: ours was the last share, and this is the layout that `new` used.
            unsafe {
                let layout = Layout::from_size_align_unchecked(size, 1 << align_log2);
                alloc::dealloc(self.0.as_ptr().cast(), layout);
            }
        }
    }

    /// A hook that wakes `waker` and holds a share until then. The block must have no other.
    pub unsafe fn lend_waker(&self, waker: Waker) -> NonNull<Hook> {
        self.head().wake.set(Hook::new(wake));
        // Attaching the hook publishes all three.
        self.head().owners.fetch_add(1, Ordering::Relaxed);
        // SAFETY: with no other such hook, the slot is empty and unused.
        unsafe { self.head().waker.put(waker) };
        self.0.cast()
    }

    /// Uses up a hook from `lend_waker`.
    pub unsafe fn reclaim_waker(hook: NonNull<Hook>) -> Waker {
        let block = Self(hook.cast());
        // SAFETY: the hook owns the full slot.
        let waker = unsafe { block.head().waker.take() };
        block.release();
        waker
    }
}

unsafe fn wake(resume: Resume, _: &mut JobList) -> Next {
    // SAFETY: only `lend_waker` hands out this hook.
    nested::wake(unsafe { Block::reclaim_waker(resume.hook) })
}
