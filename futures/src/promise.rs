//! The producer's end of a core.

use crate::executor::JobList;
use crate::future::State;
use crate::state::{Block, Core, Hook, Next, Resume, Source, drive};
use crate::{Eventual, Failure, Future, Outcome};
use replait::alloc::Layout;
use replait::trace::{self, Label};
use std::fmt;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

/// Most futures get a step, so a contract has room for one with a small value and a few captures.
const FIRST_STEP: usize = size_of::<Core<usize, !>>() + 3 * size_of::<usize>();

/// A promise and its future, in one allocation.
///
/// ```
/// let (promise, future) = replait_futures::contract::<u32, String>();
/// std::thread::spawn(move || promise.set(7));
/// assert_eq!(future.get(), Ok(7));
/// ```
#[inline]
pub fn contract<T, E>() -> (Promise<T, E>, Future<T, E>) {
    let _folded = trace::internal();
    let (block, place) = Block::new(Layout::new::<Core<T, E>>(), FIRST_STEP, 1);
    // SAFETY: the place is for a core, which gets one producer and one consumer.
    unsafe {
        place.cast().write(Core::<T, E>::new(block, Hook::UNSET));
        (Promise::of(place), Future::pending(Source::of(place)))
    }
}

/// The right to complete a [`Future`]. Dropping it completes the future as [`Failure::Stopped`].
///
/// Completing never blocks, and runs the future's inline steps before it returns. See [`contract`].
#[must_use = "dropping a promise stops its future"]
pub struct Promise<T, E = !>(NonNull<Core<T, E>>);

// SAFETY: a promise moves an outcome to its consumer, and what it runs was required to be `Send`.
unsafe impl<T: Send, E: Send> Send for Promise<T, E> {}
// SAFETY: `&Promise` gives access to nothing.
unsafe impl<T, E> Sync for Promise<T, E> {}

impl<T, E> Promise<T, E> {
    /// Completes the future with `value`.
    #[inline]
    #[track_caller]
    pub fn set(self, value: T) {
        self.complete(Ok(value));
    }

    /// Completes the future with `error`.
    ///
    /// ```
    /// use replait_futures::{Failure, contract};
    ///
    /// let (promise, future) = contract::<u32, &str>();
    /// promise.fail("no route");
    /// assert_eq!(future.get(), Err(Failure::Error("no route")));
    /// ```
    #[inline]
    #[track_caller]
    pub fn fail(self, error: E) {
        self.complete(Err(Failure::Error(error)));
    }

    /// Completes the future with any outcome.
    #[inline]
    #[track_caller]
    pub fn complete(self, outcome: Outcome<T, E>) {
        let _call = trace::call(format_args!("complete {}", self.label()));
        // SAFETY: completing the core made the continuation ours.
        unsafe { drive(self.deliver(outcome)) }
    }

    /// Completes the future as `input` completes, with no allocation.
    ///
    /// ```
    /// use replait_futures::contract;
    ///
    /// let (first, input) = contract::<u32, String>();
    /// let (second, output) = contract();
    /// second.connect(input);
    /// first.set(7);
    /// assert_eq!(output.get(), Ok(7));
    /// ```
    #[track_caller]
    pub fn connect(self, input: impl Eventual<Value = T, Error = E>) {
        let input = input.into_eager();
        let _call = trace::call(format_args!("connect {}", self.label()));
        // SAFETY: `follow` returns a continuation only if it is ours.
        unsafe { drive(self.follow(input)) }
    }

    /// Becomes the one producer of a node that starts with a `Core<T, E>`, whose hook is not in use.
    #[inline]
    pub(crate) unsafe fn of<N>(node: NonNull<N>) -> Self {
        Self(node.cast())
    }

    #[inline]
    pub(crate) fn label(&self) -> Label {
        // SAFETY: a core lives until its producer has left.
        unsafe { Core::label(self.0) }
    }

    /// Completes the core, and leaves its continuation to the caller.
    #[inline]
    #[must_use]
    pub(crate) fn deliver(self, outcome: Outcome<T, E>) -> Next {
        // SAFETY: we are the producer, and the promise is given up.
        unsafe { Core::complete(ManuallyDrop::new(self).0, outcome) }
    }

    /// As `deliver`, for an outcome that may be yet to come.
    #[inline]
    #[must_use]
    pub(crate) fn follow(self, input: Future<T, E>) -> Next {
        match input.into_state() {
            State::Ready(outcome) => self.deliver(outcome),
            State::Pending(source) => self.follow_pending(source),
        }
    }

    fn follow_pending(self, source: Source<T, E>) -> Next {
        let core = ManuallyDrop::new(self).0;
        // SAFETY: we are the producer, so the core's hook is ours, and both hooks below consume a
        // `Core<T, E>`. A core that has an owner has no other user.
        unsafe {
            // Stepping out of the way keeps a loop of nested futures in constant memory.
            if let Some(owner) = (*core.as_ptr()).word.owner() {
                Core::release(core);
                return source.attach(owner);
            }
            (*core.as_ptr()).hook = Hook::new(forward::<T, E>);
            source.attach(core.cast())
        }
    }
}

/// The hook of a core that completes as its input does.
unsafe fn forward<T, E>(resume: Resume, _: &mut JobList) -> Next {
    // SAFETY: the hook is the start of a core of the input's type, and is its producer.
    unsafe { Promise::<T, E>::of(resume.hook).deliver(Core::consume(resume.source.cast())) }
}

impl<T, E> Drop for Promise<T, E> {
    fn drop(&mut self) {
        trace::note(format_args!("drop the promise of {}", self.label()));
        let _folded = trace::internal();
        // SAFETY: we are the producer, and a promise that completed its core is not dropped.
        unsafe { drive(Core::complete(self.0, Err(Failure::Stopped))) }
    }
}

impl<T, E> fmt::Debug for Promise<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Promise").finish_non_exhaustive()
    }
}
