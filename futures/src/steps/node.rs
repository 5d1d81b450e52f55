//! The nodes that hold a step: its state, its closure and its place in a queue, all in one.

use super::kinds::Work;
use crate::executor::{JobList, nested};
use crate::future::State;
use crate::outcome::{attempt, discard};
use crate::state::{Block, Core, Hook, Next, Resume, Slot, Source, drive};
use crate::{Executor, Failure, Fate, Future, Job, JobHeader, Outcome, Promise};
use replait::alloc::Layout;
use replait::trace;
use std::mem::offset_of;
use std::ptr::NonNull;

/// Does `work` now.
#[inline]
pub fn apply<T, E, U, F>(work: impl Work<T, E, U, F>, input: Outcome<T, E>) -> Future<U, F> {
    attempt(|| work(input)).unwrap_or_else(|panic| Future::completed(Err(panic)))
}

/// Does `work` for `promise`.
#[inline]
fn fulfil<T, E, U, F>(
    promise: Promise<U, F>,
    work: impl Work<T, E, U, F>,
    input: Outcome<T, E>,
) -> Next {
    let output = {
        let _unfolded = trace::callback(format_args!("step of {}", promise.label()));
        apply(work, input)
    };
    promise.follow(output)
}

/// A step that runs on the thread that completes its input.
#[repr(C)]
struct InlineStep<U, F, W, G> {
    core: Core<U, F>,
    work: Slot<(W, G)>,
}

/// Does `work` when `input` is complete, which may be now.
#[inline]
#[track_caller]
pub fn inline<T, E, U, F, W: Work<T, E, U, F>>(input: State<T, E>, work: W) -> Future<U, F> {
    guarded(input, work, ())
}

/// As [`inline`], and drops `guard` between passing on what `work` gave and the next step.
#[inline]
#[track_caller]
pub fn guarded<T, E, U, F, W, G>(input: State<T, E>, work: W, guard: G) -> Future<U, F>
where
    W: Work<T, E, U, F>,
    G: Send + 'static,
{
    let input = match input {
        State::Ready(outcome) => outcome,
        State::Pending(source) => {
            let _call = trace::call(format_args!("add a step to {}", source.label()));
            match source.try_take() {
                Ok(outcome) => outcome,
                Err(source) => return Future::pending(attach_inline(source, work, guard)),
            }
        }
    };
    apply(work, input)
}

#[inline]
fn attach_inline<T, E, U, F, W: Work<T, E, U, F>, G>(
    input: Source<T, E>,
    work: W,
    guard: G,
) -> Source<U, F> {
    unsafe fn resume<T, E, U, F, W: Work<T, E, U, F>, G>(resume: Resume, _: &mut JobList) -> Next {
        let node = resume.hook.cast::<InlineStep<U, F, W, G>>();
        // SAFETY: the hook is the start of this node, and is resumed once, with a `Core<T, E>`.
        unsafe {
            let input = Core::consume(resume.source.cast());
            let (work, guard) = (*node.as_ptr()).work.take();
            let next = fulfil(Promise::of(node), work, input);
            discard(guard);
            next
        }
    }

    // SAFETY: the place is for this node, which is attached next and consumes a `Core<T, E>`.
    unsafe {
        let (block, place) = input.place_next(Layout::new::<InlineStep<U, F, W, G>>());
        let core = Core::<U, F>::new(block, Hook::new(resume::<T, E, U, F, W, G>));
        place.cast().write(InlineStep { core, work: Slot::full((work, guard)) });
        drive(input.attach(place.cast()));
        Source::of(place)
    }
}

/// A step that becomes a job when its input is complete.
#[repr(C)]
struct QueuedStep<T, E, U, F, W, X> {
    core: Core<U, F>,
    job: JobHeader,
    work: Slot<W>,
    /// Full until the job is submitted.
    executor: Slot<X>,
    /// Full from then on.
    input: Slot<Outcome<T, E>>,
}

/// Has `executor` do `work` when `input` is complete.
#[inline]
#[track_caller]
pub fn queued<T, E, U, F, W, X>(input: State<T, E>, executor: &X, work: W) -> Future<U, F>
where
    W: Work<T, E, U, F>,
    X: Executor + Clone,
{
    let layout = Layout::new::<QueuedStep<T, E, U, F, W, X>>();
    let fill = |(block, place): (Block, NonNull<u8>), executor| {
        let step = QueuedStep {
            core: Core::new(block, Hook::new(QueuedStep::<T, E, U, F, W, X>::resume)),
            job: JobHeader::new(QueuedStep::<T, E, U, F, W, X>::finish),
            work: Slot::full(work),
            executor,
            input: Slot::empty(),
        };
        let node = place.cast::<QueuedStep<T, E, U, F, W, X>>();
        // SAFETY: the place is for this node, and its core gets one consumer.
        unsafe {
            node.write(step);
            (node, Source::of(node))
        }
    };
    Future::pending(match input {
        State::Ready(input) => {
            let _call = trace::call(format_args!("submit a step"));
            let (node, output) = fill(Block::new(layout, 0, 1), Slot::empty());
            // SAFETY: the node is new.
            executor.submit(unsafe { QueuedStep::into_job(node, input) });
            output
        }
        // SAFETY: the node is attached next, and consumes a `Core<T, E>`.
        State::Pending(input) => unsafe {
            let _call = trace::call(format_args!("add a step to {}", input.label()));
            let executor = Slot::full(executor.clone());
            let (node, output) = fill(input.place_next(layout), executor);
            drive(input.attach(node.cast()));
            output
        },
    })
}

/// The spare room in which a step that does `work` on `X` is sure to fit.
pub fn room_for<T, E, U, F, W: Work<T, E, U, F>, X>(_work: &W, _executor: &X) -> usize {
    size_of::<QueuedStep<T, E, U, F, W, X>>()
}

impl<T, E, U, F, W: Work<T, E, U, F>, X: Executor> QueuedStep<T, E, U, F, W, X> {
    /// May be called once for a node.
    #[inline]
    unsafe fn into_job(node: NonNull<Self>, input: Outcome<T, E>) -> Job {
        // SAFETY: the job is the core's producer, so the node lives until it is finished.
        unsafe {
            (*node.as_ptr()).input.put(input);
            Job::from_raw(node.byte_add(offset_of!(Self, job)).cast())
        }
    }

    unsafe fn resume(resume: Resume, _: &mut JobList) -> Next {
        let node = resume.hook.cast::<Self>();
        // SAFETY: the hook is the start of this node, and is resumed once, with a `Core<T, E>`.
        // The executor is moved out because the node may be gone before `submit` returns.
        let (executor, job) = unsafe {
            let executor = (*node.as_ptr()).executor.take();
            (executor, Self::into_job(node, Core::consume(resume.source.cast())))
        };
        let next = nested::submit(&executor, job);
        discard(executor);
        next
    }

    unsafe fn finish(job: NonNull<JobHeader>, fate: Fate) {
        let _folded = trace::internal();
        // SAFETY: `into_job` made the job of this node, and it is finished once.
        let (promise, work, input) = unsafe {
            let node = job.byte_sub(offset_of!(Self, job)).cast::<Self>();
            (Promise::of(node), (*node.as_ptr()).work.take(), (*node.as_ptr()).input.take())
        };
        let next = match fate {
            Fate::Run => fulfil(promise, work, input),
            Fate::Cancel => {
                trace::note(format_args!("the step of {} is refused", promise.label()));
                discard(work);
                discard(input);
                promise.deliver(Err(Failure::Stopped))
            }
        };
        // SAFETY: completing the core made the continuation ours.
        unsafe { nested::carry_on(job, next) }
    }
}
