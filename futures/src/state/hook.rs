//! Continuations, and the loop that runs them.

use crate::event;
use crate::executor::JobList;
use replait::alloc;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

/// Takes up a completed core, and returns the continuation that became due as a result. One that
/// wakes several puts an event's listeners on the list instead.
type ResumeFn = unsafe fn(Resume, &mut JobList) -> Next;

/// A continuation: a field of whichever node waits for a core.
pub(crate) struct Hook(MaybeUninit<ResumeFn>);

impl Hook {
    /// A place for a hook, which must be replaced before it is attached.
    pub const UNSET: Self = Self(MaybeUninit::uninit());

    #[inline]
    pub const fn new(resume: ResumeFn) -> Self {
        Self(MaybeUninit::new(resume))
    }
}

/// A continuation that is due. It must be run exactly once.
#[derive(Clone, Copy)]
pub(crate) struct Resume {
    pub hook: NonNull<Hook>,
    /// The core that completed.
    pub source: NonNull<()>,
}

impl Resume {
    /// Calls `hook` for its own sake, with no core behind it.
    pub fn alone(hook: NonNull<Hook>) -> Self {
        Self { hook, source: NonNull::dangling() }
    }

    /// The node that has the hook `offset` bytes from its start.
    #[inline]
    pub unsafe fn node<N>(self, offset: usize) -> NonNull<N> {
        // SAFETY: the caller names the node that the hook's address was derived from.
        unsafe { self.hook.byte_sub(offset).cast() }
    }
}

/// What is left to do. Continuations return it instead of calling it, so a chain takes no stack.
pub(crate) type Next = Option<Resume>;

/// Runs `next`, which the caller owns, and all that follows from it.
#[inline]
pub(crate) unsafe fn drive(next: Next) {
    let mut listeners = JobList::default();
    // SAFETY: passed on to the caller.
    unsafe {
        follow(next, &mut listeners);
        if !listeners.is_empty() {
            drive_listeners(listeners);
        }
    }
}

/// Runs all that follows from each of an event's `listeners`.
pub(crate) unsafe fn drive_listeners(mut listeners: JobList) {
    while let Some(listener) = listeners.pop() {
        // SAFETY: only events add to the list.
        unsafe { follow(event::notify(listener), &mut listeners) }
    }
}

#[inline]
unsafe fn follow(mut next: Next, listeners: &mut JobList) {
    while let Some(resume) = next {
        alloc::touch(resume.hook.as_ptr());
        // SAFETY: a hook stays valid until it is resumed, and the caller owns this resumption.
        next = unsafe { resume.hook.as_ref().0.assume_init()(resume, listeners) };
    }
}
