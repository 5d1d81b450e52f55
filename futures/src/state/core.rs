//! The state between one producer and one consumer.
//!
//! One word decides who runs the continuation:
//!
//! | Word | Meaning | Who changes it |
//! |---|---|---|
//! | `EMPTY` | Nothing has happened | Either side |
//! | a hook | The consumer has left, and the hook owns the core | Nobody |
//! | a hook + `WATCHER` | A thread or task waits, and still owns the core | Either side |
//! | `DONE` | The outcome is there and the producer has left | Nobody |
//!
//! Neither side ever loops, so both are wait-free.

use super::{Block, Hook, Next, Resume, Slot};
use crate::Outcome;
use replait::alloc;
use replait::sync::atomic::{AtomicPtr, Ordering};
use replait::trace::Label;
use std::ptr::{self, NonNull};

const EMPTY: *mut Hook = ptr::null_mut();
const WATCHER: usize = 1;
const DONE: *mut Hook = ptr::without_provenance_mut(2);

/// The first field of every node that has a future.
#[repr(C)]
pub(crate) struct Core<T, E> {
    /// The producer's own hook, for waiting on another core.
    pub hook: Hook,
    pub word: Word,
    /// The consumer's share of the memory, unless the next step has taken it over.
    pub block: Slot<Option<Block>>,
    pub outcome: Slot<Outcome<T, E>>,
    label: Label,
}

impl<T, E> Core<T, E> {
    #[inline]
    pub fn new(block: Block, hook: Hook) -> Self {
        Self {
            hook,
            word: Word(AtomicPtr::new(EMPTY)),
            block: Slot::full(Some(block)),
            outcome: Slot::empty(),
            label: Label::new("future"),
        }
    }

    /// The core's name in traces. The core must be alive.
    #[inline]
    pub unsafe fn label(core: NonNull<Self>) -> Label {
        alloc::touch(core.as_ptr());
        // SAFETY: the label never changes.
        unsafe { (*core.as_ptr()).label }
    }

    /// The producer's last act.
    #[inline]
    pub unsafe fn complete(core: NonNull<Self>, outcome: Outcome<T, E>) -> Next {
        // SAFETY: until the word says otherwise, the core is alive and the outcome is ours.
        let word = unsafe {
            (*core.as_ptr()).outcome.put(outcome);
            &(*core.as_ptr()).word
        };
        let hook = word.owner().or_else(|| {
            // Publishes the outcome to `is_done` and `attach`, and receives the hook from `attach`.
            let previous = word.0.swap(DONE, Ordering::AcqRel);
            NonNull::new(previous.map_addr(|address| address & !WATCHER))
        })?;
        Some(Resume { hook, source: core.cast() })
    }

    /// The consumer's last act, once the core is complete.
    #[inline]
    pub unsafe fn consume(core: NonNull<Self>) -> Outcome<T, E> {
        // SAFETY: the producer has filled the slot and left.
        unsafe {
            let outcome = (*core.as_ptr()).outcome.take();
            Self::release(core);
            outcome
        }
    }

    /// Ends a core that holds no outcome, and that nobody else will use.
    #[inline]
    pub unsafe fn release(core: NonNull<Self>) {
        // SAFETY: the slot is full until now.
        if let Some(block) = unsafe { (*core.as_ptr()).block.take() } {
            block.release();
        }
    }
}

/// The atomic word of a [`Core`].
pub struct Word(AtomicPtr<Hook>);

impl Word {
    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        // Pairs with the swap in `complete`.
        self.0.load(Ordering::Acquire) == DONE
    }

    /// For the producer: the hook that owns the core, if there is one yet.
    #[inline]
    pub(crate) fn owner(&self) -> Option<NonNull<Hook>> {
        // Pairs with `attach`.
        NonNull::new(self.0.load(Ordering::Acquire)).filter(|hook| hook.addr().get() & WATCHER == 0)
    }

    /// For the consumer: has completion resume `hook`, or returns `false` if it is too late.
    #[inline]
    pub(crate) unsafe fn attach(&self, hook: *mut Hook) -> bool {
        // Both pair with `complete`, and the release with `owner` too.
        let exchange =
            || self.0.compare_exchange(EMPTY, hook, Ordering::Release, Ordering::Acquire);
        match exchange() {
            Ok(_) => true,
            Err(DONE) => false,
            Err(watcher) => {
                // SAFETY: only polling leaves a watcher behind, and that one is a lent waker.
                unsafe { self.evict_waker(watcher) };
                exchange().is_ok()
            }
        }
    }

    /// As `attach`, but the consumer keeps the core and may [`withdraw`](Self::withdraw).
    #[inline]
    pub(crate) unsafe fn watch(&self, hook: NonNull<Hook>) -> bool {
        // SAFETY: passed on to the caller.
        unsafe { self.attach(hook.as_ptr().map_addr(|address| address | WATCHER)) }
    }

    /// Takes back a watcher. Returns `false` if the producer has it, or it was never attached.
    pub(crate) fn withdraw(&self, hook: NonNull<Hook>) -> bool {
        let watcher = hook.as_ptr().map_addr(|address| address | WATCHER);
        // Nothing changes hands: the producer uses a watcher only if its swap returns it.
        self.0.compare_exchange(watcher, EMPTY, Ordering::Relaxed, Ordering::Relaxed).is_ok()
    }

    /// For the consumer: drops the waker of an earlier poll. Returns `false` if it is too late.
    pub(crate) unsafe fn clear_waker(&self) -> bool {
        // We wrote any watcher ourselves, and the caller loads `DONE` again.
        match self.0.load(Ordering::Relaxed) {
            EMPTY => true,
            DONE => false,
            // SAFETY: as in `attach`.
            watcher => unsafe { self.evict_waker(watcher) },
        }
    }

    #[cold]
    unsafe fn evict_waker(&self, watcher: *mut Hook) -> bool {
        // SAFETY: a watcher is a hook's address, and a withdrawn one is ours again.
        unsafe {
            let hook = NonNull::new_unchecked(watcher.map_addr(|address| address & !WATCHER));
            let withdrawn = self.withdraw(hook);
            if withdrawn {
                crate::outcome::discard(Block::reclaim_waker(hook));
            }
            withdrawn
        }
    }
}
