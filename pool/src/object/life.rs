//! The way from an open object to a released one, which is walked exactly once.
//!
//! ```text
//! Open ──group closes──▶ Claimed ──the group has drained it──▶ Releasing ──▶ Released
//!   │                       │                                      ▲
//!   └─────owner drops it────┴──▶ Orphaned ──its last call ends─────┘
//! ```

use super::{Calls, Object};
use crate::{catch, inside, resume};
use replait::sync::MutexGuard;
use replait::trace;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Life {
    /// The only state that accepts new calls.
    #[default]
    Open,
    Claimed,
    Orphaned,
    /// A thread is dropping the user's closures.
    Releasing,
    Released,
}

impl Calls {
    fn is_drained(&self) -> bool {
        self.queued == 0 && self.running == 0
    }
}

impl Object {
    /// Closes the object for its group, which must go on to [`Object::drain`] it.
    pub(crate) fn claim(&self) {
        self.close(Life::Claimed);
    }

    /// Closes the object for its owner. It is released once its calls are over.
    pub(super) fn orphan(&self) {
        self.close(Life::Orphaned);
    }

    fn close(&self, life: Life) {
        // The source goes first, so that an expiry that wins the race still gets its call.
        if let Some(key) = self.key {
            self.scheduler().clock().remove(key);
        }
        let mut calls = self.lock();
        calls.life = calls.life.max(life);
        self.settle(calls);
    }

    /// Waits until the calls of a claimed object are over and it is released, by this thread or
    /// another.
    pub(crate) fn drain(&self, cancelled: bool) {
        let calls = self.wait_until(self.lock(), |calls| {
            calls.life == Life::Released || (calls.life == Life::Claimed && calls.is_drained())
        });
        if calls.life == Life::Claimed {
            self.release(calls, cancelled);
        }
    }

    /// Acts on a change to `calls`: wakes the waiters, and releases an orphan that is done.
    pub(super) fn settle(&self, mut calls: MutexGuard<'_, Calls>) {
        if calls.is_lull() {
            calls.lulls += 1;
            self.notify(&calls);
        }
        if calls.life == Life::Orphaned && calls.is_drained() {
            self.release(calls, false);
        }
    }

    fn release(&self, mut calls: MutexGuard<'_, Calls>, cancelled: bool) {
        calls.life = Life::Releasing;
        let seat = calls.seat;
        drop(calls);

        // SAFETY: no call is running or can start, and only one thread gets to `Releasing`.
        let code = unsafe { self.code.replace(None) };
        let group = self.settings.group.as_deref();
        let result = catch(move || {
            let _group = group.map(inside::enter);
            if cancelled && let Some(on_cancel) = code.as_ref().and_then(|c| c.on_cancel.as_ref()) {
                let _row = trace::callback(format_args!("cancel callback of {}", self.label));
                on_cancel();
            }
            drop(code);
        });
        let result = result.or_else(|panic| self.settings.hand_to_scope(panic));

        self.scheduler().lock().unbind();
        if let Some(group) = group {
            group.leave(seat);
        }
        let mut calls = self.lock();
        calls.life = Life::Released;
        self.notify(&calls);
        drop(calls);
        resume(result);
    }
}
