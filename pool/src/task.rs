//! A closure that needs no allocation if it is small.

use replait::trace;
use replait_futures::Fate;
use std::mem::{ManuallyDrop, MaybeUninit};

type Storage = MaybeUninit<[usize; 3]>;

/// A closure that is either run or dropped. Up to three words of captures are stored in place.
pub(crate) struct Task {
    storage: Storage,
    finish: unsafe fn(*mut Storage, Fate),
}

impl Task {
    #[inline]
    pub(crate) fn new(work: impl FnOnce() + Send + 'static) -> Self {
        // SAFETY: `work` borrows nothing.
        unsafe { Self::borrowing(work) }
    }

    /// # Safety
    ///
    /// The task is run or dropped before anything that `work` borrows goes away.
    #[inline]
    pub(crate) unsafe fn borrowing<F: FnOnce() + Send>(work: F) -> Self {
        if fits::<F>() { Self::in_place(work) } else { Self::in_place(Box::new(work)) }
    }

    #[inline]
    fn in_place<F: FnOnce() + Send>(work: F) -> Self {
        unsafe fn finish<F: FnOnce()>(storage: *mut Storage, fate: Fate) {
            // SAFETY: the storage holds an `F`, and a task is finished once.
            let work = unsafe { storage.cast::<F>().read() };
            if fate == Fate::Run {
                work();
            }
        }

        assert!(fits::<F>());
        let mut storage = Storage::uninit();
        // SAFETY: the storage is big enough and aligned, as just checked.
        unsafe { storage.as_mut_ptr().cast::<F>().write(work) };
        Self { storage, finish: finish::<F> }
    }

    #[inline]
    pub(crate) fn run(self) {
        let mut task = ManuallyDrop::new(self);
        // SAFETY: `finish` belongs to this storage, and the task will not be dropped.
        unsafe { (task.finish)(&raw mut task.storage, Fate::Run) }
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        // SAFETY: `finish` belongs to this storage, and a task that ran is not dropped.
        unsafe { (self.finish)(&raw mut self.storage, Fate::Cancel) }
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
