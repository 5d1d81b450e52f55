//! A counting semaphore for threads and tasks, on which crates build locks and channels for shuttle.

mod queue;

use crate::sync::guarded::Guarded;
use queue::{Manner, Queue, Request};
use std::fmt;
use std::pin::Pin;
use std::sync::MutexGuard;
use std::task::{Context, Poll, Waker};

/// Whether a semaphore serves requests in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fairness {
    /// It does.
    StrictlyFair,
    /// Any request that fits may be served.
    Unfair,
}

/// Why permits could not be had at once.
#[derive(Debug, PartialEq, Eq)]
pub enum TryAcquireError {
    /// The semaphore is closed.
    Closed,
    /// There are too few, or others come first.
    NoPermits,
}

/// The semaphore is closed.
#[derive(Debug)]
pub struct AcquireError(());

impl fmt::Display for AcquireError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("semaphore closed")
    }
}

impl std::error::Error for AcquireError {}

/// A semaphore whose permits are taken and given back several at a time.
#[derive(Debug)]
pub struct BatchSemaphore(Guarded<Queue>);

/// Makes a `change`, and wakes whom it concerns. Wakers may take steps, so none runs under the lock.
fn update<R>(mut queue: MutexGuard<'_, Queue>, change: impl FnOnce(&mut Queue) -> R) -> R {
    let result = change(&mut queue);
    let woken = queue.settle();
    drop(queue);
    woken.into_iter().for_each(Waker::wake);
    result
}

impl BatchSemaphore {
    /// A semaphore with so many permits.
    pub const fn new(num_permits: usize, fairness: Fairness) -> Self {
        Self(Guarded::new(Queue::new(num_permits, fairness)))
    }

    /// The same as [`new`](Self::new).
    pub const fn const_new(num_permits: usize, fairness: Fairness) -> Self {
        Self::new(num_permits, fairness)
    }

    /// How many permits are neither taken nor reserved. It takes no step.
    pub fn available_permits(&self) -> usize {
        self.0.without_step().available()
    }

    /// Fails all requests that wait, and all later ones.
    #[track_caller]
    pub fn close(&self) {
        update(self.0.write(), |queue| queue.is_closed = true);
    }

    /// [`close`](Self::close), with no step.
    pub fn close_no_scheduling_point(&self) {
        update(self.0.without_step(), |queue| queue.is_closed = true);
    }

    /// Whether it has been closed. It takes no step.
    pub fn is_closed(&self) -> bool {
        self.0.without_step().is_closed
    }

    /// Gives permits back.
    #[track_caller]
    pub fn release(&self, num_permits: usize) {
        update(self.0.write(), |queue| queue.release(num_permits));
    }

    /// [`release`](Self::release), with no step.
    pub fn release_no_scheduling_point(&self, num_permits: usize) {
        update(self.0.without_step(), |queue| queue.release(num_permits));
    }

    /// Takes permits if that needs no waiting.
    #[track_caller]
    pub fn try_acquire(&self, num_permits: usize) -> Result<(), TryAcquireError> {
        self.0.write().try_take(Request { permits: num_permits, manner: Manner::InTurn })
    }

    /// Waits for permits.
    pub fn acquire(&self, num_permits: usize) -> Acquire<'_> {
        self.request(num_permits, Manner::InTurn)
    }

    /// Blocks this thread until it has the permits.
    #[track_caller]
    pub fn acquire_blocking(&self, num_permits: usize) -> Result<(), AcquireError> {
        super::block_on(self.acquire(num_permits))
    }

    /// Waits for permits, and lets later requests pass while there are too few.
    pub fn acquire_bypassable(&self, num_permits: usize) -> Acquire<'_> {
        self.request(num_permits, Manner::Bypassable)
    }

    /// Waits for permits, and keeps all for itself once there are `min_permits`.
    ///
    /// # Panics
    ///
    /// If the semaphore is fair, `num_permits` is 0, or `min_permits` is more than that.
    #[track_caller]
    pub fn acquire_reserving(&self, min_permits: usize, num_permits: usize) -> Acquire<'_> {
        let is_fair = self.0.without_step().is_fair();
        assert!(!is_fair, "only an unfair semaphore can be reserved");
        assert!(
            min_permits.max(1) <= num_permits,
            "cannot reserve at {min_permits} of {num_permits} permits"
        );
        self.request(num_permits, Manner::Reserving(min_permits))
    }

    /// Goes from `held` permits to `wanted`, ahead of all requests that wait.
    ///
    /// # Panics
    ///
    /// If `wanted` is less than `held`.
    #[track_caller]
    pub fn upgrade(&self, held: usize, wanted: usize) -> Acquire<'_> {
        self.request(missing(held, wanted), Manner::Upgrading)
    }

    /// [`upgrade`](Self::upgrade), if that needs no waiting.
    #[track_caller]
    pub fn try_upgrade(&self, held: usize, wanted: usize) -> Result<(), TryAcquireError> {
        let request = Request { permits: missing(held, wanted), manner: Manner::Upgrading };
        self.0.write().try_take(request)
    }

    fn request(&self, permits: usize, manner: Manner) -> Acquire<'_> {
        Acquire { semaphore: self, request: Request { permits, manner }, ticket: None }
    }
}

#[track_caller]
fn missing(held: usize, wanted: usize) -> usize {
    wanted.checked_sub(held).expect("an upgrade cannot be to fewer permits")
}

impl Default for BatchSemaphore {
    fn default() -> Self {
        Self::new(0, Fairness::StrictlyFair)
    }
}

/// A wait for permits. Dropping it withdraws the request.
#[derive(Debug)]
pub struct Acquire<'a> {
    semaphore: &'a BatchSemaphore,
    request: Request,
    ticket: Option<u64>,
}

impl Acquire<'_> {
    fn withdraw(&mut self) {
        if let Some(ticket) = self.ticket.take() {
            update(self.semaphore.0.without_step(), |queue| queue.leave(ticket));
        }
    }
}

impl Future for Acquire<'_> {
    type Output = Result<(), AcquireError>;

    #[track_caller]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let (semaphore, request, waker) = (self.semaphore, self.request, context.waker().clone());
        drop(semaphore.0.write());
        if self.ticket.is_some_and(|ticket| semaphore.0.without_step().has_lapsed(ticket)) {
            self.withdraw();
        }
        let mut queue = semaphore.0.without_step();
        let (outcome, _spare_waker) = match self.ticket {
            Some(ticket) => queue.claim(ticket, waker),
            None => match queue.try_take(request) {
                Err(TryAcquireError::NoPermits) => {
                    self.ticket = Some(queue.join(request, waker));
                    (Err(TryAcquireError::NoPermits), None)
                }
                outcome => (outcome, Some(waker)),
            },
        };
        if let (Err(TryAcquireError::NoPermits), Some(ticket)) = (&outcome, self.ticket) {
            queue.reserve(ticket);
            drop(queue);
            return Poll::Pending;
        }
        drop(queue);
        self.withdraw();
        Poll::Ready(outcome.map_err(|_| AcquireError(())))
    }
}

impl Drop for Acquire<'_> {
    fn drop(&mut self) {
        // Others can tell when a request leaves the queue, so that is a step. It may unwind.
        let this = std::mem::DropGuard::new(self, Acquire::withdraw);
        if this.ticket.is_some() {
            drop(this.semaphore.0.write());
        }
    }
}
