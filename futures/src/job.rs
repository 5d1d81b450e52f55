//! A unit of work that is its own queue node.

use replait::alloc;
use replait::sync::atomic::AtomicPtr;
use std::fmt;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

/// Work that is either [run](Job::run) or dropped, which cancels it, exactly once.
///
/// A job is one pointer, to a node that starts with a [`JobHeader`]. The header has a link, so an
/// executor can queue the job without allocating.
///
/// ```
/// use replait_futures::Job;
///
/// let (sender, receiver) = std::sync::mpsc::channel();
/// Job::new(move || sender.send(7).unwrap()).run();
/// assert_eq!(receiver.recv(), Ok(7));
/// ```
#[must_use = "dropping a job cancels it"]
#[repr(transparent)]
pub struct Job(NonNull<JobHeader>);

// SAFETY: `new` takes only `Send` closures, and `from_raw` asks the same of other nodes.
unsafe impl Send for Job {}

impl Job {
    /// A job that calls `work`, in one allocation. Cancelling it drops `work`.
    #[inline]
    pub fn new<F: FnOnce() + Send + 'static>(work: F) -> Self {
        #[repr(C)]
        struct Node<F> {
            header: JobHeader,
            work: ManuallyDrop<F>,
        }

        unsafe fn finish<F: FnOnce()>(header: NonNull<JobHeader>, fate: Fate) {
            let node = header.cast::<Node<F>>();
            alloc::touch(node.as_ptr());
            // SAFETY: the job owned this node, and a job is finished once.
            let work = unsafe {
                let work = ManuallyDrop::take(&mut (*node.as_ptr()).work);
                alloc::free(node);
                work
            };
            if fate == Fate::Run {
                work();
            }
        }

        let header = JobHeader::new(finish::<F>);
        Self(alloc::new(Node { header, work: ManuallyDrop::new(work) }).cast())
    }

    /// Does the work. A panic in it unwinds into the caller, and leaks nothing.
    #[inline]
    pub fn run(self) {
        // SAFETY: `into_raw` gave up the job, so it is not finished again.
        unsafe { JobHeader::finish(self.into_raw(), Fate::Run) }
    }

    /// Gives up the job for its header. Until [`Job::from_raw`] turns that back into a job, the
    /// node stays alive and its [link](JobHeader::link) is the caller's to use.
    #[inline]
    pub fn into_raw(self) -> NonNull<JobHeader> {
        ManuallyDrop::new(self).0
    }

    /// Makes a job of a header from [`Job::into_raw`], or of a node of your own.
    ///
    /// # Safety
    ///
    /// Until its `finish` function is called, `header` stays valid, no other job or queue holds it,
    /// and nothing else writes its link. That function must be sound to call once, on any thread,
    /// with this pointer.
    #[inline]
    pub unsafe fn from_raw(header: NonNull<JobHeader>) -> Self {
        Self(header)
    }

    #[inline]
    pub(crate) fn header(&self) -> NonNull<JobHeader> {
        self.0
    }
}

impl Drop for Job {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: a job that was run or given up is not dropped.
        unsafe { JobHeader::finish(self.0, Fate::Cancel) }
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job").finish_non_exhaustive()
    }
}

/// How a [`Job`] ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It was run.
    Run,
    /// It was dropped.
    Cancel,
}

/// The first field of a `#[repr(C)]` node that can be a [`Job`].
///
/// A node may become a job again as soon as its `finish` function has been entered, so a
/// long-lived object can be submitted many times with no allocation.
///
/// ```
/// use replait_futures::{Fate, Job, JobHeader};
/// use std::ptr::NonNull;
///
/// #[repr(C)]
/// struct Greeting {
///     header: JobHeader,
///     name: String,
/// }
///
/// unsafe fn finish(header: NonNull<JobHeader>, fate: Fate) {
///     // SAFETY: the header is the start of the box given up below.
///     let greeting = unsafe { Box::from_non_null(header.cast::<Greeting>()) };
///     assert_eq!((fate, greeting.name.as_str()), (Fate::Run, "Ada"));
/// }
///
/// let node = Box::new(Greeting { header: JobHeader::new(finish), name: "Ada".into() });
/// // SAFETY: the node is `Send`, and only `finish` frees it.
/// let job = unsafe { Job::from_raw(Box::into_non_null(node).cast()) };
/// job.run();
/// ```
#[derive(Debug)]
pub struct JobHeader {
    link: AtomicPtr<JobHeader>,
    finish: unsafe fn(NonNull<JobHeader>, Fate),
}

impl JobHeader {
    /// A header whose job calls `finish` with the header's address when it is run or dropped.
    #[inline]
    pub const fn new(finish: unsafe fn(NonNull<JobHeader>, Fate)) -> Self {
        Self { link: AtomicPtr::new(ptr::null_mut()), finish }
    }

    /// The next node in whichever queue holds the job. It may hold anything when a queue receives
    /// the job, and the queue must not use it after handing the job on.
    #[inline]
    pub fn link(&self) -> &AtomicPtr<JobHeader> {
        &self.link
    }

    #[inline]
    unsafe fn finish(header: NonNull<Self>, fate: Fate) {
        alloc::touch(header.as_ptr());
        // SAFETY: the caller owned the job, which keeps its header valid until this call.
        unsafe { (header.as_ref().finish)(header, fate) }
    }
}
