//! The consumer's end of a core.

use super::{Block, Core, Hook, Next, Resume, Word};
use crate::Outcome;
use crate::executor::JobList;
use crate::outcome::discard;
use replait::alloc::Layout;
use replait::trace::{self, Label};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::task::Waker;

/// Owns a core's outcome, present or to come. Dropping it discards the outcome.
pub(crate) struct Source<T, E>(NonNull<Core<T, E>>);

// SAFETY: a source stands for its outcome, and the word orders every access to that.
unsafe impl<T: Send, E: Send> Send for Source<T, E> {}
// SAFETY: `&Source` gives only `&Outcome`.
unsafe impl<T: Sync, E: Sync> Sync for Source<T, E> {}

impl<T, E> Source<T, E> {
    /// Becomes the one consumer of a new node, which starts with a `Core<T, E>`.
    #[inline]
    pub unsafe fn of<N>(node: NonNull<N>) -> Self {
        Self(node.cast())
    }

    #[inline]
    pub fn label(&self) -> Label {
        // SAFETY: a core lives until its consumer leaves.
        unsafe { Core::label(self.0) }
    }

    #[inline]
    pub fn word(&self) -> &Word {
        // SAFETY: a core lives until its consumer leaves.
        unsafe { &(*self.0.as_ptr()).word }
    }

    #[inline]
    pub fn peek(&self) -> Option<&Outcome<T, E>> {
        // SAFETY: once done, the outcome is there and ours.
        self.word().is_done().then(|| unsafe { (*self.0.as_ptr()).outcome.peek() })
    }

    #[inline]
    pub fn try_take(self) -> Result<Outcome<T, E>, Self> {
        if !self.word().is_done() {
            return Err(self);
        }
        // SAFETY: the core is complete, and the source is given up.
        Ok(unsafe { Core::consume(ManuallyDrop::new(self).0) })
    }

    /// Leaves the core to `hook`, which must consume a `Core<T, E>` and be valid until it has.
    #[inline]
    pub unsafe fn attach(self, hook: NonNull<Hook>) -> Next {
        let this = ManuallyDrop::new(self);
        let resume = Resume { hook, source: this.0.cast() };
        // SAFETY: we are the consumer.
        (!unsafe { this.word().attach(hook.as_ptr()) }).then_some(resume)
    }

    /// Memory for a node that consumes this core before its own is complete. The caller must
    /// [`attach`](Self::attach) that node next.
    #[inline]
    pub unsafe fn place_next(&self, node: Layout) -> (Block, NonNull<u8>) {
        // SAFETY: a source's core has its share until this call, and the slot is the consumer's.
        // The new node outlives the core, so it can hold the share for both.
        unsafe {
            (*self.0.as_ptr()).block.update(|share| {
                let block = (*share).as_ref().unwrap_unchecked();
                match block.carve(node) {
                    Some(place) => ((*share).take().unwrap_unchecked(), place),
                    None => block.successor(node),
                }
            })
        }
    }

    /// Has completion wake `waker` instead of any earlier one. Returns `false` if it is too late.
    pub fn wake_when_done(&mut self, waker: &Waker) -> bool {
        // SAFETY: we are the consumer and have the core's share. The last waker is gone before the
        // next is lent, and a hook that was not attached is still ours.
        unsafe {
            if !self.word().clear_waker() {
                return false;
            }
            let block = (*self.0.as_ptr()).block.peek().as_ref().unwrap_unchecked();
            let hook = block.lend_waker(waker.clone());
            let watching = self.word().watch(hook);
            if !watching {
                drop(Block::reclaim_waker(hook));
            }
            watching
        }
    }
}

impl<T, E> Drop for Source<T, E> {
    fn drop(&mut self) {
        unsafe fn ignore<T, E>(resume: Resume, _: &mut JobList) -> Next {
            // SAFETY: this hook is attached to cores of this type.
            discard(unsafe { Core::<T, E>::consume(resume.source.cast()) });
            None
        }

        let hook: &'static Hook = const { &Hook::new(ignore::<T, E>) };
        // SAFETY: we are the consumer. Either the hook gets the core, or the core is complete.
        let _outcome = unsafe {
            let _folded = trace::internal();
            if self.word().attach(NonNull::from(hook).as_ptr()) {
                return;
            }
            Core::consume(self.0)
        };
    }
}
