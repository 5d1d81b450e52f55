//! A closure that needs no allocation if it is small.

use replait::trace;
use replait_futures::Fate;
use std::mem::{ManuallyDrop, MaybeUninit};

type Word = MaybeUninit<usize>;
type Storage = [Word; 3];

/// A closure that is either run or dropped. Up to three words of captures are stored in place.
pub(crate) struct Task {
    storage: Storage,
    /// Takes the storage word by word, so that it travels in registers.
    finish: unsafe fn(Word, Word, Word, Fate),
}

impl Task {
    #[inline]
    pub(crate) fn new(work: impl FnOnce() + Send + 'static) -> Self {
        // SAFETY: `work` borrows nothing.
        unsafe { Small::borrowing(work) }.map_or_else(|boxed| boxed, Self::from)
    }

    #[inline]
    fn in_place<F: FnOnce() + Send>(work: F) -> Self {
        unsafe fn finish<F: FnOnce()>(a: Word, b: Word, c: Word, fate: Fate) {
            let storage: Storage = [a, b, c];
            // SAFETY: the storage holds an `F`, and a task is finished once.
            let work = unsafe { storage.as_ptr().cast::<F>().read() };
            if fate == Fate::Run {
                work();
            }
        }

        assert!(fits::<F>());
        let mut storage: Storage = [Word::uninit(); 3];
        // SAFETY: the storage is big enough and aligned, as just checked.
        unsafe { storage.as_mut_ptr().cast::<F>().write(work) };
        Self { storage, finish: finish::<F> }
    }

    #[inline]
    pub(crate) fn run(self) {
        // SAFETY: the task will not be dropped.
        unsafe { ManuallyDrop::new(self).finish(Fate::Run) }
    }

    /// # Safety
    ///
    /// It is called once.
    #[inline]
    unsafe fn finish(&self, fate: Fate) {
        let [a, b, c] = self.storage;
        // SAFETY: the function belongs to this storage.
        unsafe { (self.finish)(a, b, c, fate) }
    }
}

impl Drop for Task {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: a task that ran is not dropped.
        unsafe { self.finish(Fate::Cancel) }
    }
}

/// A closure that becomes a [`Task`] only in its place in a queue. Copying a task that was written a
/// moment ago stalls the processor for longer than all the rest of a post takes.
pub(crate) struct Small<F>(F);

impl<F: FnOnce() + Send> Small<F> {
    /// Gives back a task instead if `work` needs an allocation, so that none is made under a lock.
    ///
    /// # Safety
    ///
    /// It is run or dropped before anything that `work` borrows goes away.
    #[inline]
    pub(crate) unsafe fn borrowing(work: F) -> Result<Self, Task> {
        if fits::<F>() { Ok(Self(work)) } else { Err(Task::in_place(Box::new(work))) }
    }
}

impl<F: FnOnce() + Send> From<Small<F>> for Task {
    #[inline]
    fn from(small: Small<F>) -> Self {
        Self::in_place(small.0)
    }
}

const fn fits<F>() -> bool {
    size_of::<F>() <= size_of::<Storage>() && align_of::<F>() <= align_of::<Storage>()
}

/// `work`, with its start and its end or cancellation reported. It is no bigger than `work`.
#[inline]
pub(crate) fn traced(work: impl FnOnce() + Send) -> impl FnOnce() + Send {
    struct Unstarted;

    impl Drop for Unstarted {
        fn drop(&mut self) {
            tracing::trace!(kind = "job", "callback cancelled");
        }
    }

    let unstarted = Unstarted;
    move || {
        std::mem::forget(unstarted);
        tracing::trace!(kind = "job", "callback started");
        let row = trace::callback(format_args!("job"));
        work();
        drop(row);
        tracing::trace!(kind = "job", "callback finished");
    }
}
