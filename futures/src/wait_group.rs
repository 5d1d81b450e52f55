//! Waiting for work whose amount is not known in advance.

use crate::steps::node;
use crate::{Event, Eventual, Future};
use replait::sync::{Arc, Weak};
use replait::time::{Duration, Instant};
use replait::trace;
use std::fmt;

/// Counts [`Ticket`]s, and waits until none is left.
///
/// A group with no tickets is complete. One whose early tickets are gone before the later ones are
/// added is not, since nothing is released until somebody waits. It can be used again at once.
///
/// ```
/// use replait_futures::{Inline, WaitGroup, run};
///
/// let mut group = WaitGroup::new();
/// let ticket = group.add();
/// std::thread::spawn(move || ticket.done());
/// let answer = group.attach(run(Inline, || 7));
/// group.wait();
/// assert_eq!(answer.get(), Ok(7));
/// ```
pub struct WaitGroup {
    /// The group's own ticket, which it gives up in order to wait.
    hold: Option<Ticket>,
    round: Weak<Round>,
    finished: Arc<Event>,
}

/// One piece of a [`WaitGroup`]'s work, which is done when this is dropped. A clone is another.
#[derive(Clone, Debug)]
#[must_use = "dropping a ticket says that its work is done"]
pub struct Ticket {
    _round: Arc<Round>,
}

/// What tickets share: the `Arc`'s count is the group's.
#[derive(Debug)]
struct Round(Arc<Event>);

impl Drop for Round {
    fn drop(&mut self) {
        self.0.set();
    }
}

impl Ticket {
    /// Says that the work is done.
    #[track_caller]
    pub fn done(self) {
        let _call = trace::call(format_args!("hand in a ticket"));
        drop(self);
    }
}

impl WaitGroup {
    /// A group with no tickets.
    pub fn new() -> Self {
        let finished = Arc::new(Event::new());
        let round = Arc::new(Round(finished.clone()));
        Self { round: Arc::downgrade(&round), hold: Some(Ticket { _round: round }), finished }
    }

    /// Adds one piece of work.
    #[track_caller]
    pub fn add(&mut self) -> Ticket {
        let _call = trace::call(format_args!("add a ticket"));
        loop {
            if let Some(hold) = &self.hold {
                return hold.clone();
            }
            match self.round.upgrade() {
                Some(round) => self.hold = Some(Ticket { _round: round }),
                None => {
                    // The last ticket is being handed in, and its work must happen before ours ends.
                    self.finished.wait();
                    *self = Self::new();
                }
            }
        }
    }

    /// Adds the work of `future`, and returns a future of the same outcome, which is complete by
    /// the time that the group is. At most one allocation.
    #[track_caller]
    pub fn attach<T: Send + 'static, E: Send + 'static, X>(
        &mut self,
        future: Future<T, E, X>,
    ) -> Future<T, E, X> {
        node::guarded(future.state, Future::completed, self.add()).via(future.executor)
    }

    /// Adds the work of `future`, and discards its outcome.
    #[track_caller]
    pub fn consume(&mut self, future: impl Eventual<Value: Send + 'static, Error: Send + 'static>) {
        let ticket = self.add();
        future.into_eager().detach_with(move |outcome| drop((outcome, ticket)));
    }

    /// Blocks until no ticket is left.
    #[track_caller]
    pub fn wait(&mut self) {
        self.event().wait();
    }

    /// As [`wait`](Self::wait), for at most `timeout`. Returns whether no ticket is left.
    #[must_use = "there may be tickets left"]
    #[track_caller]
    pub fn wait_for(&mut self, timeout: Duration) -> bool {
        crate::wait_for(&**self.event(), timeout)
    }

    /// As [`wait_for`](Self::wait_for), with a point in time.
    #[must_use = "there may be tickets left"]
    #[track_caller]
    pub fn wait_until(&mut self, deadline: Instant) -> bool {
        crate::wait_until(&**self.event(), deadline)
    }

    /// The event that is set when no ticket is left, for other threads and for futures.
    ///
    /// ```
    /// let mut group = replait_futures::WaitGroup::new();
    /// let ticket = group.add();
    /// let finished = group.event().future();
    /// ticket.done();
    /// assert!(finished.is_ready());
    /// ```
    pub fn event(&mut self) -> &Arc<Event> {
        let _folded = trace::internal();
        self.hold = None;
        &self.finished
    }
}

impl Default for WaitGroup {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for WaitGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WaitGroup").finish_non_exhaustive()
    }
}
