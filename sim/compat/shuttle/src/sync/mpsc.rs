//! Channels, as in [`std::sync::mpsc`].

use replait::sync::mpsc as inner;
use replait_compat::settings::timeout;
use std::time::Duration;

pub use inner::{IntoIter, Iter, Sender, SyncSender, TryIter};
pub use inner::{RecvError, RecvTimeoutError, SendError, TryRecvError, TrySendError};

/// A channel with no bound.
#[track_caller]
pub fn channel<T>() -> (Sender<T>, Receiver<T>) {
    let (sender, receiver) = inner::channel();
    (sender, Receiver(receiver))
}

/// A channel that holds at most `bound` messages.
#[track_caller]
pub fn sync_channel<T>(bound: usize) -> (SyncSender<T>, Receiver<T>) {
    let (sender, receiver) = inner::sync_channel(bound);
    (sender, Receiver(receiver))
}

/// The receiving end of a channel.
#[derive(Debug)]
pub struct Receiver<T>(inner::Receiver<T>);

// SAFETY: shuttle's is `Sync`. A channel of a run is used on one OS thread, and std's is thread-safe.
unsafe impl<T: Send> Sync for Receiver<T> {}

impl<T> Receiver<T> {
    /// Waits for a message.
    #[track_caller]
    pub fn recv(&self) -> Result<T, RecvError> {
        self.0.recv()
    }

    /// Takes a message, if there is one.
    #[track_caller]
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        self.0.try_recv()
    }

    /// [`recv`](Self::recv), with a timeout that counts only under `REPLAIT_STRICT`.
    #[track_caller]
    pub fn recv_timeout(&self, duration: Duration) -> Result<T, RecvTimeoutError> {
        self.0.recv_timeout(timeout(duration))
    }

    /// Waits for each message until the senders are gone.
    #[track_caller]
    pub fn iter(&self) -> Iter<'_, T> {
        self.0.iter()
    }

    /// The messages that are there.
    #[track_caller]
    pub fn try_iter(&self) -> TryIter<'_, T> {
        self.0.try_iter()
    }
}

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
        self.0.into_iter()
    }
}
