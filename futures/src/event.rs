//! A flag that is set once, and that threads and futures can wait for.

use crate::executor::{Inbox, JobList};
use crate::state::{Block, Core, Hook, Next, Source, drive, drive_listeners};
use crate::{Failure, Fate, Future, Job, JobHeader, Promise, ready};
use replait::alloc::Layout;
use replait::os::Futex;
use replait::sync::atomic::Ordering;
use replait::time::{Duration, Instant};
use replait::trace;
use std::fmt;
use std::mem::offset_of;
use std::ptr::NonNull;

const NO_SLEEPERS: u32 = 0;
const SLEEPERS: u32 = 1;
const SET: u32 = 2;

/// A one-shot event. Blocking on it allocates nothing; for a timeout, use
/// [`wait_for`](crate::wait_for). If it is dropped unset, its futures complete as stopped.
///
/// ```
/// let event = replait_futures::Event::new();
/// let greeting = event.future().then(|()| "hello");
/// std::thread::scope(|scope| {
///     scope.spawn(|| event.set());
///     event.wait();
/// });
/// assert_eq!(greeting.get(), Ok("hello"));
/// ```
#[derive(Default)]
pub struct Event {
    /// Sealed once the event is set.
    listeners: Inbox,
    sleepers: Futex,
}

/// A future's node in the list of an event.
#[repr(C)]
struct Listener {
    core: Core<(), !>,
    job: JobHeader,
}

impl Event {
    /// An event that is not set.
    pub const fn new() -> Self {
        Self { listeners: Inbox::open(), sleepers: Futex::new(NO_SLEEPERS) }
    }

    /// Releases every thread that waits, and completes the futures, newest first.
    #[track_caller]
    pub fn set(&self) {
        let _call = trace::call(format_args!("set an event"));
        // SAFETY: these are an event's listeners.
        unsafe { drive_listeners(self.fire()) }
    }

    /// Whether it has been set.
    #[track_caller]
    pub fn is_set(&self) -> bool {
        let _call = trace::call(format_args!("peek at an event"));
        self.listeners.is_sealed()
    }

    /// Blocks until it is set.
    #[track_caller]
    pub fn wait(&self) {
        let _call = trace::call(format_args!("wait for an event"));
        self.sleep(None);
    }

    /// A future that completes when it is set, in at most one allocation.
    #[track_caller]
    pub fn future(&self) -> Future<()> {
        self.listen(0)
    }

    /// Sets the event, and leaves its listeners to the caller.
    pub(crate) fn fire(&self) -> JobList {
        let listeners = self.listeners.seal();
        // Pairs with `sleep`.
        if self.sleepers.swap(SET, Ordering::Release) == SLEEPERS {
            self.sleepers.wake(usize::MAX);
        }
        listeners
    }

    pub(crate) fn sleep(&self, deadline: Option<Instant>) -> bool {
        if self.listeners.is_sealed() {
            return true;
        }
        // Pairs with `fire`.
        while self.sleepers.fetch_max(SLEEPERS, Ordering::Acquire) != SET {
            let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            if left == Some(Duration::ZERO) {
                return false;
            }
            self.sleepers.wait(SLEEPERS, left);
        }
        true
    }

    /// As `future`, with `room` for a step in the same allocation.
    #[track_caller]
    pub(crate) fn listen(&self, room: usize) -> Future<()> {
        let _call = trace::call(format_args!("listen to an event"));
        if self.listeners.is_sealed() {
            return ready(());
        }
        let (block, node) = Block::new(Layout::new::<Listener>(), room, 1);
        let core = Core::new(block, Hook::UNSET);
        // SAFETY: the place is for this node. The job is the core's producer, which keeps it alive.
        let (job, source) = unsafe {
            node.cast().write(Listener { core, job: JobHeader::new(finish) });
            (Job::from_raw(node.byte_add(offset_of!(Listener, job)).cast()), Source::of(node))
        };
        if let Err(late) = self.listeners.push_unless_sealed(job) {
            late.run();
        }
        Future::pending(source)
    }
}

unsafe fn promise(listener: NonNull<JobHeader>) -> Promise<()> {
    // SAFETY: the caller owned the listener's job, which is its core's producer.
    unsafe { Promise::of(listener.byte_sub(offset_of!(Listener, job))) }
}

/// Runs the job of a listener, but leaves its continuation to the caller.
pub(crate) unsafe fn notify(listener: Job) -> Next {
    // SAFETY: passed on to the caller.
    unsafe { promise(listener.into_raw()) }.deliver(Ok(()))
}

unsafe fn finish(listener: NonNull<JobHeader>, fate: Fate) {
    let outcome = (fate == Fate::Run).ok_or(Failure::Stopped);
    // SAFETY: only listeners have this function, and each is finished once.
    unsafe { drive(promise(listener).deliver(outcome)) }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("is_set", &self.is_set()).finish()
    }
}
