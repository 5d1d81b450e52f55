//! Futures.

use crate::sync::{Arc, Mutex, Notify};
use std::mem::ManuallyDrop;
use std::pin::pin;
use std::task::{Context, Poll, RawWaker, RawWakerVTable, Waker};

/// Polls `future` on this thread until it is ready. One poll may come without a wake-up.
#[track_caller]
pub fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    let notify = Arc::new(Notify::new());
    // SAFETY: the table's functions keep the contract. This waker borrows `notify`'s reference,
    // and so is never dropped.
    let waker = ManuallyDrop::new(unsafe { Waker::new(Arc::as_ptr(&notify).cast(), &WAKER) });
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return output;
        }
        notify.wait();
    }
}

/// For wakers that each own a reference of an `Arc<Notify>`, so that one which is lost is a leak.
static WAKER: RawWakerVTable = RawWakerVTable::new(
    |notify| {
        // SAFETY: the waker that is being cloned has a reference.
        unsafe { Arc::<Notify>::increment_strong_count(notify.cast()) };
        RawWaker::new(notify, &WAKER)
    },
    // SAFETY: the waker gives up its reference.
    |notify| unsafe { Arc::<Notify>::from_raw(notify.cast()) }.notify(),
    // SAFETY: the waker has a reference.
    |notify| unsafe { &*notify.cast::<Notify>() }.notify(),
    // SAFETY: the waker gives up its reference.
    |notify| unsafe { Arc::<Notify>::decrement_strong_count(notify.cast()) },
);

/// A place for one task's waker, which any thread may wake.
#[derive(Debug, Default)]
pub struct AtomicWaker(Mutex<Option<Waker>>);

impl AtomicWaker {
    /// An empty place.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps `waker` in place of any other. If another thread is at the place, wakes it instead.
    #[track_caller]
    pub fn register(&self, waker: Waker) {
        match self.0.try_lock() {
            Ok(mut place) => *place = Some(waker),
            Err(_) => {
                waker.wake();
                replait::thread::yield_now();
            }
        }
    }

    /// [`register`](Self::register), with a clone of `waker`.
    #[track_caller]
    pub fn register_by_ref(&self, waker: &Waker) {
        self.register(waker.clone());
    }

    /// Takes the waker, if there is one.
    #[track_caller]
    pub fn take_waker(&self) -> Option<Waker> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner).take()
    }

    /// Takes the waker, if there is one, and wakes it.
    #[track_caller]
    pub fn wake(&self) {
        self.take_waker().into_iter().for_each(Waker::wake);
    }
}
