//! The three ways to wake a sleeping worker, behind one interface.

use crate::unpoisoned;
use replait::os::{Futex, Pipe};
use replait::sync::atomic::Ordering::Relaxed;
use replait::sync::{Condvar, Mutex};
use replait::time::Duration;
use std::{io, mem};

/// How a pool wakes its idle workers. The choice changes speed, not what the pool promises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wake {
    /// A mutex and a condition variable, as in libuv and Asio.
    Condvar,
    /// A pipe for each worker, with the idle workers woken round-robin, as in memcached.
    Pipe,
    /// A futex for each worker: one atomic operation and one system call.
    #[default]
    Futex,
}

/// One worker's wake-up call. A ring is remembered until the next wait, so it cannot be lost.
///
/// # Memory ordering
///
/// A bell publishes nothing, so the futex word is `Relaxed`. Whoever rings has first changed the
/// scheduler's state under its lock, and whoever wakes takes that lock to learn why.
pub(super) enum Bell {
    Condvar { rung: Mutex<bool>, changed: Condvar },
    Pipe(Pipe),
    Futex(Futex),
}

const SILENT: u32 = 0;
const RUNG: u32 = 1;

impl Bell {
    pub(super) fn new(wake: Wake) -> io::Result<Self> {
        Ok(match wake {
            Wake::Condvar => Self::Condvar { rung: Mutex::new(false), changed: Condvar::new() },
            Wake::Pipe => Self::Pipe(Pipe::new()?),
            Wake::Futex => Self::Futex(Futex::new(SILENT)),
        })
    }

    pub(super) fn ring(&self) {
        match self {
            Self::Condvar { rung, changed } => {
                *unpoisoned(rung.lock()) = true;
                changed.notify_one();
            }
            Self::Pipe(pipe) => pipe.send(),
            Self::Futex(word) => {
                word.store(RUNG, Relaxed);
                word.wake(1);
            }
        }
    }

    /// Sleeps until a ring. Returns `false` if `timeout` passed, and may return `true` early.
    pub(super) fn wait(&self, timeout: Option<Duration>) -> bool {
        match self {
            Self::Condvar { rung, changed } => {
                let (rung, silent) = (unpoisoned(rung.lock()), |rung: &mut bool| !*rung);
                mem::take(&mut *match timeout {
                    Some(timeout) => {
                        unpoisoned(changed.wait_timeout_while(rung, timeout, silent)).0
                    }
                    None => unpoisoned(changed.wait_while(rung, silent)),
                })
            }
            Self::Pipe(pipe) => pipe.receive(timeout) > 0,
            Self::Futex(word) => {
                let in_time = word.wait(SILENT, timeout);
                word.store(SILENT, Relaxed);
                in_time
            }
        }
    }
}
