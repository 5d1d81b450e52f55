//! Blocking on any number of futures, with no allocation and one sleep.

use crate::executor::JobList;
use crate::future::State;
use crate::state::{Hook, Next, Resume, Slot, Source, Word};
use crate::{Event, Future, Outcome};
use replait::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use replait::thread::{self, Thread};
use replait::time::{Duration, Instant};
use replait::trace;
use std::ptr::NonNull;

/// These take about as long as a sleep and a wake-up, so a prompt reply costs neither.
const LOOKS_BEFORE_SLEEP: usize = 8;

/// Blocks until all of `futures` are complete, and consumes none.
///
/// ```
/// use replait_futures::{contract, ready, wait};
///
/// let (promise, mut number) = contract::<u32, String>();
/// let mut words = [ready("one"), ready("two")];
/// std::thread::spawn(move || promise.set(7));
/// wait((&mut number, &mut words));
/// assert_eq!(number.peek(), Some(&Ok(7)));
/// ```
#[track_caller]
pub fn wait(futures: impl Waitable) {
    wait_all(futures, None);
}

/// As [`wait`], for at most `timeout`. Returns whether all are complete; the rest stay usable.
///
/// ```
/// use replait_futures::{contract, wait_for};
/// use std::time::Duration;
///
/// let (promise, mut future) = contract::<u32, String>();
/// assert!(!wait_for(&mut future, Duration::from_millis(1)));
/// promise.set(7);
/// assert_eq!(future.get(), Ok(7));
/// ```
#[must_use = "the futures may not be complete"]
#[track_caller]
pub fn wait_for(futures: impl Waitable, timeout: Duration) -> bool {
    wait_all(futures, Instant::now().checked_add(timeout))
}

/// As [`wait_for`], with a point in time.
#[must_use = "the futures may not be complete"]
#[track_caller]
pub fn wait_until(futures: impl Waitable, deadline: Instant) -> bool {
    wait_all(futures, Some(deadline))
}

/// What [`wait`] takes: `&mut` a [`Future`], `&` a [`Shared`](crate::Shared) or an [`Event`], and
/// slices, arrays, vectors and tuples of them. Each shared future or event may cost its own sleep.
pub trait Waitable {
    /// Shows `visit` the same things every time. Only this crate can call or implement it.
    #[doc(hidden)]
    fn each(&mut self, visit: &mut impl FnMut(Target<'_>));
}

/// One thing to wait for.
pub enum Target<'a> {
    Future(&'a Word),
    Event(&'a Event),
}

#[track_caller]
fn wait_all(mut futures: impl Waitable, deadline: Option<Instant>) -> bool {
    let _call = trace::call(format_args!("wait for futures"));
    let mut all = Waiter::wait(&mut futures, deadline);
    futures.each(&mut |target| {
        if let Target::Event(event) = target {
            all = all && event.sleep(deadline);
        }
    });
    all
}

#[cold]
pub(crate) fn block_on<T, E>(mut source: Source<T, E>) -> Outcome<T, E> {
    for _ in 0..LOOKS_BEFORE_SLEEP {
        thread::yield_now();
        source = match source.try_take() {
            Ok(outcome) => return outcome,
            Err(source) => source,
        };
    }
    Waiter::wait(&mut source, None);
    source.try_take().unwrap_or_else(|_| unreachable!("a wait with no deadline ended early"))
}

/// Lives on the waiting thread's stack, and watches every core at once.
#[repr(C)]
struct Waiter {
    hook: Hook,
    /// Cores yet to report. It wraps below zero until the thread has counted them.
    pending: AtomicUsize,
    /// Taken by whoever brings `pending` to zero.
    thread: Slot<Thread>,
    /// Set once the last producer has no more use for the waiter.
    released: AtomicBool,
}

impl Waiter {
    fn wait(futures: &mut impl Waitable, deadline: Option<Instant>) -> bool {
        let waiter = Self {
            hook: Hook::new(Self::report),
            pending: AtomicUsize::new(0),
            thread: Slot::full(thread::current()),
            released: AtomicBool::new(false),
        };
        let mut watch = Watch { waiter: &waiter, futures, uncounted: None, is_over: false };
        let watched = watch.uncounted.insert(0);
        // SAFETY: `futures` are ours, and we stay until each has reported or been withdrawn from.
        count(watch.futures, watched, |word| unsafe { word.watch(waiter.hook()) });
        watch.is_over = waiter.adjust(*watched);
        watch.uncounted = None;
        watch.is_over = watch.is_over || waiter.sleep(deadline);
        watch.end()
    }

    fn hook(&self) -> NonNull<Hook> {
        NonNull::from(self).cast()
    }

    /// For the waiting thread: adds to `pending`, and returns whether that ended the wait.
    fn adjust(&self, change: usize) -> bool {
        // Pairs with the decrement in `report`.
        let ended = self.pending.fetch_add(change, Ordering::Acquire).wrapping_add(change) == 0;
        if ended {
            // SAFETY: no producer brought the count to zero, and none is left.
            drop(unsafe { self.thread.take() });
        }
        ended
    }

    fn sleep(&self, deadline: Option<Instant>) -> bool {
        // Pairs with the store in `report`.
        while !self.released.load(Ordering::Acquire) {
            match deadline.map(|deadline| deadline.saturating_duration_since(Instant::now())) {
                None => thread::park(),
                Some(Duration::ZERO) => return false,
                Some(left) => thread::park_timeout(left),
            }
        }
        true
    }

    unsafe fn report(resume: Resume, _: &mut JobList) -> Next {
        let waiter = resume.hook.cast::<Self>().as_ptr();
        // SAFETY: the waiter stays until our decrement or, if that is the last, until our store.
        unsafe {
            // Hands our completion to the last producer, or to `adjust`.
            if (*waiter).pending.fetch_sub(1, Ordering::AcqRel) == 1 {
                let thread = (*waiter).thread.take();
                (*waiter).released.store(true, Ordering::Release);
                thread.unpark();
            }
        }
        None
    }
}

/// Keeps the waiter's frame alive while a producer may use it, even if a step unwinds, as any may in a
/// simulated run that has failed.
struct Watch<'a, W: Waitable> {
    waiter: &'a Waiter,
    futures: &'a mut W,
    /// How many are watched, until that has been added to the waiter's count.
    uncounted: Option<usize>,
    is_over: bool,
}

impl<W: Waitable> Watch<'_, W> {
    /// Withdraws from the futures that have not reported, and returns whether there were none.
    fn end(&mut self) -> bool {
        if self.is_over {
            return true;
        }
        let mut withdrawn = 0;
        count(self.futures, &mut withdrawn, |word| word.withdraw(self.waiter.hook()));
        let is_due = withdrawn > 0 || self.uncounted.is_some();
        // A producer that beat us to its word is about to use the waiter, deadline or not.
        if !is_due || !self.waiter.adjust(self.uncounted.unwrap_or(0).wrapping_sub(withdrawn)) {
            self.waiter.sleep(None);
        }
        self.is_over = true;
        withdrawn == 0
    }
}

impl<W: Waitable> Drop for Watch<'_, W> {
    fn drop(&mut self) {
        self.end();
    }
}

fn count(futures: &mut impl Waitable, count: &mut usize, mut test: impl FnMut(&Word) -> bool) {
    futures.each(&mut |target| {
        if let Target::Future(word) = target {
            *count += usize::from(test(word));
        }
    });
}

impl<T, E> Waitable for Source<T, E> {
    fn each(&mut self, visit: &mut impl FnMut(Target<'_>)) {
        visit(Target::Future(self.word()));
    }
}

impl<T, E, X> Waitable for Future<T, E, X> {
    fn each(&mut self, visit: &mut impl FnMut(Target<'_>)) {
        if let State::Pending(source) = &mut self.state {
            source.each(visit);
        }
    }
}

impl Waitable for &Event {
    fn each(&mut self, visit: &mut impl FnMut(Target<'_>)) {
        visit(Target::Event(self));
    }
}

impl<W: Waitable + ?Sized> Waitable for &mut W {
    fn each(&mut self, visit: &mut impl FnMut(Target<'_>)) {
        (**self).each(visit);
    }
}

impl<W: Waitable> Waitable for [W] {
    fn each(&mut self, visit: &mut impl FnMut(Target<'_>)) {
        self.iter_mut().for_each(|future| future.each(visit));
    }
}

impl<W: Waitable, const N: usize> Waitable for [W; N] {
    fn each(&mut self, visit: &mut impl FnMut(Target<'_>)) {
        self.as_mut_slice().each(visit);
    }
}

impl<W: Waitable> Waitable for Vec<W> {
    fn each(&mut self, visit: &mut impl FnMut(Target<'_>)) {
        self.as_mut_slice().each(visit);
    }
}

macro_rules! waitable_tuple {
    ($($name:ident $index:tt),+) => {
        impl<$($name: Waitable),+> Waitable for ($($name,)+) {
            fn each(&mut self, visit: &mut impl FnMut(Target<'_>)) {
                $(self.$index.each(visit);)+
            }
        }
    };
}

crate::combinators::for_tuples!(waitable_tuple);
