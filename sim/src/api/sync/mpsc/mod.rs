//! [`std::sync::mpsc`].
//!
//! A channel that is made in a run belongs to that run. One that is made outside is std's wherever
//! it is used, so a run can send its findings out through it.
//!
//! ```
//! let (sender, receiver) = replait::sync::mpsc::channel();
//! replait::thread::spawn(move || sender.send(7).unwrap());
//! assert_eq!(receiver.recv(), Ok(7));
//! ```

mod channel;

pub use std::sync::mpsc::{RecvError, RecvTimeoutError, SendError, TryRecvError, TrySendError};

use crate::engine::{Nameable, ObjectId, Run, Site};
use channel::{Channel, Patience};
use std::fmt;
use std::panic::Location;
use std::sync::{Arc, mpsc as real};
use std::time::Duration;

/// A channel whose senders never wait.
#[must_use]
#[track_caller]
pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = ends(None, real::channel);
    (Sender(sender), receiver)
}

/// A channel that holds at most `bound` values. At 0, each sender waits for the receiver.
#[must_use]
#[track_caller]
pub fn sync_channel<T>(bound: usize) -> (SyncSender<T>, Receiver<T>) {
    let (sender, receiver) = ends(Some(bound), || real::sync_channel(bound));
    (SyncSender(sender), receiver)
}

#[track_caller]
fn ends<S, T>(
    capacity: Option<usize>,
    make_real: impl FnOnce() -> (S, real::Receiver<T>),
) -> (End<S, SenderOf<T>>, Receiver<T>) {
    let Some(run) = Run::current() else {
        let (sender, receiver) = make_real();
        return (End::Real(sender), Receiver(End::Real(receiver)));
    };
    let channel = Arc::new(Channel::new(run, capacity, Location::caller()));
    (End::Simulated(SenderOf(channel.clone())), Receiver(End::Simulated(ReceiverOf(channel))))
}

enum End<R, S> {
    Real(R),
    Simulated(S),
}

impl<R: Clone, T> End<R, SenderOf<T>> {
    #[track_caller]
    fn duplicate(&self) -> Self {
        match self {
            Self::Real(real) => Self::Real(real.clone()),
            Self::Simulated(SenderOf(channel)) => {
                channel.steps.add_sender();
                Self::Simulated(SenderOf(channel.clone()))
            }
        }
    }
}

struct SenderOf<T>(Arc<Channel<T>>);
struct ReceiverOf<T>(Arc<Channel<T>>);

impl<T> SenderOf<T> {
    #[track_caller]
    fn send(&self, value: T) -> Result<(), SendError<T>> {
        let result = self.0.send(value, true);
        result.map_err(|(TrySendError::Full(value) | TrySendError::Disconnected(value))| {
            SendError(value)
        })
    }
}

impl<T> Drop for SenderOf<T> {
    fn drop(&mut self) {
        self.0.steps.drop_sender();
    }
}

impl<T> Drop for ReceiverOf<T> {
    fn drop(&mut self) {
        self.0.drop_receiver();
    }
}

/// The sending end of a [`channel()`].
pub struct Sender<T>(End<real::Sender<T>, SenderOf<T>>);

impl<T> Sender<T> {
    /// Queues `value`, or gives it back if the receiver is gone.
    #[track_caller]
    pub fn send(&self, value: T) -> Result<(), SendError<T>> {
        match &self.0 {
            End::Real(real) => real.send(value),
            End::Simulated(sender) => sender.send(value),
        }
    }
}

/// The sending end of a [`sync_channel`].
pub struct SyncSender<T>(End<real::SyncSender<T>, SenderOf<T>>);

impl<T> SyncSender<T> {
    /// Waits for room for `value`, or gives it back if the receiver is gone.
    #[track_caller]
    pub fn send(&self, value: T) -> Result<(), SendError<T>> {
        match &self.0 {
            End::Real(real) => real.send(value),
            End::Simulated(sender) => sender.send(value),
        }
    }

    /// Sends `value` if that takes no waiting.
    #[track_caller]
    pub fn try_send(&self, value: T) -> Result<(), TrySendError<T>> {
        match &self.0 {
            End::Real(real) => real.try_send(value),
            End::Simulated(sender) => sender.0.send(value, false),
        }
    }
}

impl<T> Clone for Sender<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        Self(self.0.duplicate())
    }
}

impl<T> Clone for SyncSender<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        Self(self.0.duplicate())
    }
}

/// The receiving end of a channel.
pub struct Receiver<T>(End<real::Receiver<T>, ReceiverOf<T>>);

impl<T> Receiver<T> {
    /// The next value, if there is one now.
    #[track_caller]
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        self.try_recv_at(Location::caller())
    }

    /// Waits for the next value. Fails once there is none and every sender is gone.
    #[track_caller]
    pub fn recv(&self) -> Result<T, RecvError> {
        self.recv_at(Location::caller())
    }

    /// [`recv`](Self::recv), for at most about `timeout`.
    #[track_caller]
    pub fn recv_timeout(&self, timeout: Duration) -> Result<T, RecvTimeoutError> {
        match &self.0 {
            End::Real(real) => real.recv_timeout(timeout),
            End::Simulated(end) => end.0.receive(Patience::Until(timeout), Location::caller()),
        }
    }

    /// Waits for each value in turn, until every sender is gone.
    #[track_caller]
    pub fn iter(&self) -> Iter<'_, T> {
        Iter(self, Location::caller())
    }

    /// The values that can be had without waiting.
    #[track_caller]
    pub fn try_iter(&self) -> TryIter<'_, T> {
        TryIter(self, Location::caller())
    }

    fn try_recv_at(&self, site: Site) -> Result<T, TryRecvError> {
        match &self.0 {
            End::Real(real) => real.try_recv(),
            End::Simulated(end) => {
                end.0.receive(Patience::None, site).map_err(|error| match error {
                    RecvTimeoutError::Timeout => TryRecvError::Empty,
                    RecvTimeoutError::Disconnected => TryRecvError::Disconnected,
                })
            }
        }
    }

    fn recv_at(&self, site: Site) -> Result<T, RecvError> {
        match &self.0 {
            End::Real(real) => real.recv(),
            End::Simulated(end) => end.0.receive(Patience::Endless, site).map_err(|_| RecvError),
        }
    }
}

/// What [`Receiver::iter`] returns.
pub struct Iter<'a, T: 'a>(&'a Receiver<T>, Site);

/// What [`Receiver::try_iter`] returns.
pub struct TryIter<'a, T: 'a>(&'a Receiver<T>, Site);

/// [`Iter`], but it owns the receiver.
pub struct IntoIter<T>(Receiver<T>, Site);

macro_rules! iterators {
    ($($name:ident$(<$lifetime:lifetime>)? = $next:ident),*) => {$(
        impl<T> fmt::Debug for $name<$($lifetime,)? T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("rx", &self.0).finish()
            }
        }

        impl<T> Iterator for $name<$($lifetime,)? T> {
            type Item = T;

            fn next(&mut self) -> Option<T> {
                self.0.$next(self.1).ok()
            }
        }
    )*};
}

iterators!(Iter<'_> = recv_at, TryIter<'_> = try_recv_at, IntoIter = recv_at);

impl<'a, T> IntoIterator for &'a Receiver<T> {
    type Item = T;
    type IntoIter = Iter<'a, T>;

    #[track_caller]
    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<T> IntoIterator for Receiver<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    #[track_caller]
    fn into_iter(self) -> IntoIter<T> {
        IntoIter(self, Location::caller())
    }
}

macro_rules! opaque {
    ($($name:ident),*) => {$(
        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

opaque!(Sender, SyncSender, Receiver);

impl<T> Nameable for Sender<T> {
    fn id(&self, run: Run) -> Option<ObjectId> {
        let End::Simulated(SenderOf(channel)) = &self.0 else { return None };
        run.gate_id(channel.steps.gate)
    }
}

impl<T> Nameable for SyncSender<T> {
    fn id(&self, run: Run) -> Option<ObjectId> {
        let End::Simulated(SenderOf(channel)) = &self.0 else { return None };
        run.gate_id(channel.steps.gate)
    }
}

impl<T> Nameable for Receiver<T> {
    fn id(&self, run: Run) -> Option<ObjectId> {
        let End::Simulated(ReceiverOf(channel)) = &self.0 else { return None };
        run.gate_id(channel.steps.gate)
    }
}
