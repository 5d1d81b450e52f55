//! Making an object, and owning it.

use super::{Code, Frame, Object};
use crate::clock::{Clock, Key};
use crate::environment::{OnCancel, Settings};
use crate::{Error, inside};
use replait::cell::UnsafeCell;
use replait::sync::{Arc, Condvar, Mutex};
use replait::trace::{self, Label};
use std::ops::Deref;
use std::{fmt, mem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Starts with one call queued, and has no owner.
    OneShot,
    Work,
    Timer,
    Wait,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::OneShot => "job",
            Self::Work => "work",
            Self::Timer => "timer",
            Self::Wait => "wait",
        }
    }
}

/// What an object copies from its environment.
pub(crate) struct Blueprint<'env> {
    pub(crate) settings: Settings,
    pub(crate) on_cancel: Option<OnCancel<'env>>,
}

impl<'env> Blueprint<'env> {
    /// Makes an object, binds it to its pool and enters it in its group.
    ///
    /// # Safety
    ///
    /// `'env` is `'static`, or the group is that of a scope which ends within `'env`.
    #[track_caller]
    pub(crate) unsafe fn build(
        self,
        kind: Kind,
        callback: Box<dyn Fn(&Frame<'_>) + Send + Sync + 'env>,
    ) -> Result<Arc<Object>, Error> {
        let label = Label::new(kind.name());
        let verb = if kind == Kind::OneShot { "post" } else { "create" };
        let _row = trace::call(format_args!("{verb} {label}"));
        let code = Code { callback, on_cancel: self.on_cancel };
        // SAFETY: if the object gets into the group, the scope releases it before it ends, and that
        // drops the code. If not, it is dropped with the object before this function returns.
        let code = unsafe { mem::transmute::<Code<'env>, Code<'static>>(code) };

        let clocked = matches!(kind, Kind::Timer | Kind::Wait);
        let key = clocked.then(|| self.settings.pool.scheduler().clock().reserve()).transpose()?;
        let object = Arc::new(Object {
            settings: self.settings,
            kind,
            label,
            key,
            calls: Mutex::default(),
            changed: Condvar::new(),
            code: UnsafeCell::new(Some(code)),
        });
        let enrolled = Object::enrol(&object);
        if let Some(key) = key {
            match enrolled {
                Ok(()) => object.scheduler().clock().attach(key, &object),
                Err(_) => object.scheduler().clock().remove(key),
            }
        }
        enrolled.map(|()| object)
    }
}

impl Object {
    /// One step, so that neither a stop nor a closing group can catch the object half made.
    fn enrol(this: &Arc<Self>) -> Result<(), Error> {
        let mut calls = this.lock();
        let mut state = this.scheduler().lock();
        state.admit()?;
        if let Some(group) = &this.settings.group {
            calls.seat = group.join(this)?;
        }
        let id = state.bind();
        calls.id = id;
        if this.kind == Kind::OneShot {
            calls.queued = 1;
            Self::issue_ticket(this, &mut calls, &mut state);
            drop((calls, state));
            this.log(id, "submitted");
        }
        Ok(())
    }
}

/// The owner's hold on an object. Dropping it closes the object, and neither waits nor cancels.
pub(crate) struct Handle(pub(crate) Arc<Object>);

impl Handle {
    #[track_caller]
    pub(crate) fn wait(&self) -> Result<(), Error> {
        let _row = trace::call(format_args!("wait for {}", self.label));
        self.refuse_own_call()?;
        self.wait_for_lull();
        Ok(())
    }

    #[track_caller]
    pub(crate) fn cancel(&self) -> Result<u64, Error> {
        let _row = trace::call(format_args!("cancel {}", self.label));
        self.refuse_own_call()?;
        let count = self.discard();
        self.wait_for_lull();
        Ok(count)
    }

    fn refuse_own_call(&self) -> Result<(), Error> {
        if inside::is_inside::<Object>(self) { Err(Error::WouldDeadlock) } else { Ok(()) }
    }

    /// Where a timer or a wait is armed.
    #[inline]
    pub(crate) fn slot(&self) -> (&Clock, Key) {
        (self.scheduler().clock(), self.key.expect("timers and waits have a key"))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn disarm(&self) -> bool {
        let _row = trace::call(format_args!("disarm {}", self.label));
        let (clock, key) = self.slot();
        clock.disarm(key)
    }
}

impl Deref for Handle {
    type Target = Object;

    fn deref(&self) -> &Object {
        &self.0
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _folded = trace::internal();
        self.orphan();
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}
