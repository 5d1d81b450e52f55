//! Runs an `async` block on an executor.

use crate::executor::{JobList, nested};
use crate::outcome::{attempt, discard};
use crate::state::{Block, Core, Hook, Next, Resume, Slot, Source, drive};
use crate::{Executor, Failure, Fate, Future, Job, JobHeader, Outcome, Promise};
use replait::alloc::Layout;
use replait::sync::atomic::{AtomicU8, AtomicUsize, Ordering};
use replait::trace;
use std::convert::identity;
use std::future::Future as StdFuture;
use std::mem::{ManuallyDrop, offset_of};
use std::pin::Pin;
use std::process;
use std::ptr::NonNull;
use std::task::{Context, Poll, RawWaker, RawWakerVTable, Waker};

/// Polls `future` on `executor` until it is complete, in one allocation.
///
/// If the executor refuses a poll, or nothing is left that could wake it, `future` is dropped and
/// the outcome is [`Failure::Stopped`].
///
/// ```
/// use replait_futures::{Inline, contract, spawn};
///
/// let (promise, number) = contract::<u32, String>();
/// let sum = spawn(Inline, async { number.await.unwrap_or(0) + 1 });
/// promise.set(6);
/// assert_eq!(sum.get(), Ok(7));
/// ```
#[track_caller]
pub fn spawn<F, X>(executor: X, future: F) -> Future<F::Output, !, X>
where
    F: StdFuture<Output: Send + 'static> + Send + 'static,
    X: Executor + Clone + Send + Sync + 'static,
{
    Spawned::start(executor, future, Ok)
}

/// As [`spawn`], for a future that gives an [`Outcome`], so that `?` passes failures on.
///
/// ```
/// use replait_futures::{Inline, contract, try_spawn};
///
/// let (promise, text) = contract::<&str, _>();
/// let number = try_spawn(Inline, async { Ok(text.await?.parse::<u32>()?) });
/// promise.set("7");
/// assert_eq!(number.get(), Ok::<_, replait_futures::Failure<std::num::ParseIntError>>(7));
/// ```
#[track_caller]
pub fn try_spawn<T, E, F, X>(executor: X, future: F) -> Future<T, E, X>
where
    T: Send + 'static,
    E: Send + 'static,
    F: StdFuture<Output = Outcome<T, E>> + Send + 'static,
    X: Executor + Clone + Send + Sync + 'static,
{
    Spawned::start(executor, future, identity)
}

/// A poll is queued or running, or there will never be another.
const BUSY: u8 = 1;
/// It was woken since the last poll began.
const WOKEN: u8 = 2;

#[repr(C)]
struct Spawned<T, E, F: StdFuture, X> {
    /// Its hook queues the next poll.
    core: Core<T, E>,
    job: JobHeader,
    flags: AtomicU8,
    /// Wakers, and the job. Together they hold `block` and `executor`.
    references: AtomicUsize,
    block: Slot<Block>,
    executor: Slot<X>,
    /// Belongs to the poll that is `BUSY`, or else to the last reference.
    future: Slot<Option<F>>,
    convert: fn(F::Output) -> Outcome<T, E>,
}

/// Each `unsafe fn` here needs the caller to hold a reference to the node.
impl<T, E, F: StdFuture, X: Executor + Clone> Spawned<T, E, F, X> {
    const WAKER: &RawWakerVTable =
        &RawWakerVTable::new(Self::clone_waker, Self::wake, Self::wake_by_ref, Self::release);

    #[track_caller]
    fn start(executor: X, future: F, convert: fn(F::Output) -> Outcome<T, E>) -> Future<T, E, X> {
        let _call = trace::call(format_args!("spawn a future"));
        let own_executor = Slot::full(executor.clone());
        let (block, place) = Block::new(Layout::new::<Self>(), 0, 2);
        let node = place.cast::<Self>();
        // SAFETY: the place is for this node. The future gets one share and the references the
        // other, and the first job gets the first reference.
        let (source, job) = unsafe {
            node.write(Self {
                block: Slot::full(block.counted_share()),
                core: Core::new(block, Hook::new(Self::requeue)),
                job: JobHeader::new(Self::finish),
                flags: AtomicU8::new(BUSY),
                references: AtomicUsize::new(1),
                executor: own_executor,
                future: Slot::full(Some(future)),
                convert,
            });
            (Source::of(node), Self::job(node.as_ptr()))
        };
        executor.submit(job);
        Future::pending(source).via(executor)
    }

    /// Turns a reference into the job. The caller must have made the node `BUSY`.
    unsafe fn job(node: *const Self) -> Job {
        // SAFETY: the reference keeps the header alive, and `BUSY` keeps out other jobs.
        unsafe { Job::from_raw(NonNull::new_unchecked((&raw const (*node).job).cast_mut())) }
    }

    unsafe fn retain(node: *const Self) -> *const Self {
        // SAFETY: see the `impl`. Whatever hands the reference on orders the increment.
        if unsafe { &(*node).references }.fetch_add(1, Ordering::Relaxed) > usize::MAX / 2 {
            process::abort();
        }
        node
    }

    unsafe fn release(node: *const ()) {
        let (_folded, node) = (trace::internal(), node.cast::<Self>());
        // SAFETY: see the `impl`. The last reference has the node to itself, apart from the core.
        unsafe {
            // Pairs with itself: every use of the node happens before the last reference's.
            if (*node).references.fetch_sub(1, Ordering::AcqRel) == 1 {
                let abandoned = (*node).future.update(|future| (*future).is_some());
                let next = abandoned.then(|| Self::conclude(node, Err(Failure::Stopped)));
                discard((*node).executor.take());
                (*node).block.take().release();
                drive(next.flatten());
            }
        }
    }

    unsafe fn clone_waker(node: *const ()) -> RawWaker {
        let _folded = trace::internal();
        // SAFETY: the waker is a reference.
        RawWaker::new(unsafe { Self::retain(node.cast()) }.cast(), Self::WAKER)
    }

    unsafe fn wake(node: *const ()) {
        // SAFETY: the waker's reference moves into this one, which is dropped even on a panic.
        unsafe { Waker::new(node, Self::WAKER) }.wake_by_ref();
    }

    unsafe fn wake_by_ref(node: *const ()) {
        let (_folded, node) = (trace::internal(), node.cast::<Self>());
        // SAFETY: the waker is a reference, and only the one that sets `BUSY` queues a poll.
        unsafe {
            // The release pairs with the start of `poll`, and the acquire with its end.
            if (*node).flags.fetch_or(BUSY | WOKEN, Ordering::AcqRel) & BUSY != 0 {
                return;
            }
            let node = NonNull::new_unchecked(Self::retain(node).cast_mut());
            if nested::is_too_deep(nested::WAKING) {
                nested::carry_on(nested::WAKING, Some(Resume::alone(node.cast())));
            } else {
                (*node.as_ptr()).executor.peek().submit(Self::job(node.as_ptr()));
            }
        }
    }

    unsafe fn requeue(resume: Resume, _: &mut JobList) -> Next {
        let node = resume.hook.cast::<Self>().as_ptr().cast_const();
        // SAFETY: a wake or the last poll left the node `BUSY`, and a reference for this hook.
        unsafe {
            let _reference = Waker::new(node.cast(), Self::WAKER);
            nested::submit((*node).executor.peek(), Self::job(Self::retain(node)))
        }
    }

    unsafe fn finish(job: NonNull<JobHeader>, fate: Fate) {
        let _folded = trace::internal();
        // SAFETY: the job is a reference to this node, which is `BUSY` on its behalf.
        unsafe {
            let node = job.byte_sub(offset_of!(Self, job)).cast::<Self>();
            let (hook, node) = (node.cast(), node.as_ptr().cast_const());
            let poll = match fate {
                Fate::Run => Self::poll(node),
                Fate::Cancel => Poll::Ready(Err(Failure::Stopped)),
            };
            let next = match poll {
                Poll::Ready(outcome) => Self::conclude(node, outcome),
                Poll::Pending if Self::fall_asleep(node) => None,
                Poll::Pending => return nested::carry_on(job, Some(Resume::alone(hook))),
            };
            Self::release(node.cast());
            nested::carry_on(job, next);
        }
    }

    unsafe fn poll(node: *const Self) -> Poll<Outcome<T, E>> {
        // SAFETY: the future is ours while we are `BUSY`, is there until `conclude`, and never moves.
        // The waker borrows the job's reference.
        unsafe {
            // Pairs with `wake_by_ref`.
            (*node).flags.swap(BUSY, Ordering::Acquire);
            let waker = ManuallyDrop::new(Waker::new(node.cast(), Self::WAKER));
            let label = Core::<T, E>::label(NonNull::new_unchecked(node.cast_mut().cast()));
            let poll = (*node).future.update(|future| {
                let _unfolded = trace::callback(format_args!("poll of {label}"));
                let future = Pin::new_unchecked((*future).as_mut().unwrap_unchecked());
                attempt(|| future.poll(&mut Context::from_waker(&waker)).map((*node).convert))
            });
            poll.unwrap_or_else(|panic| Poll::Ready(Err(panic)))
        }
    }

    /// Gives up `BUSY`, unless it was woken during the poll.
    unsafe fn fall_asleep(node: *const Self) -> bool {
        // SAFETY: see the `impl`. The release pairs with `wake_by_ref`.
        let flags = unsafe { &(*node).flags };
        flags.compare_exchange(BUSY, 0, Ordering::Release, Ordering::Relaxed).is_ok()
    }

    /// Drops the future, which the caller owns, and completes the core.
    unsafe fn conclude(node: *const Self, outcome: Outcome<T, E>) -> Next {
        // SAFETY: the future is dropped where it was pinned. Its owner is the core's one producer.
        unsafe {
            (*node).future.update(|future| {
                discard(attempt::<_, ()>(|| future.drop_in_place()));
                future.write(None);
            });
            Promise::of(NonNull::new_unchecked(node.cast_mut())).deliver(outcome)
        }
    }
}
