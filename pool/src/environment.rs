use crate::group::Members;
use crate::object::{Blueprint, Frame, Handle, Kind, Object};
use crate::panic::dismiss;
use crate::{Call, Error, Group, Outcome, Panic, Pool, Priority, Timer, Wait, Work};
use crate::{catch, resume, unpoisoned};
use replait::sync::{Arc, Mutex};
use replait::trace;
use replait_futures::{Executor, Job};
use std::fmt;
use std::marker::PhantomData;
use std::mem::DropGuard;

pub(crate) type OnCancel<'env> = Arc<dyn Fn() + Send + Sync + 'env>;

/// How long a callback is expected to hold its worker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Length {
    Short,
    Long,
    /// Long, and rationed.
    Slow,
}

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) pool: Pool,
    pub(crate) group: Option<Arc<Members>>,
    pub(crate) priority: Priority,
    pub(crate) length: Length,
}

impl Settings {
    /// Leaves `panic` with the scope, or gives it back if there is none.
    pub(crate) fn hand_to_scope(&self, panic: Panic) -> Result<(), Panic> {
        match &self.group {
            Some(group) => group.keep_for_scope(panic),
            None => Err(panic),
        }
    }

    /// Whether a one-shot can go straight into a queue, with no object to account for it.
    fn is_plain(&self) -> bool {
        self.group.is_none() && self.length == Length::Short
    }
}

/// Where and how callbacks run: a pool, a priority, perhaps a cleanup group. Objects copy the
/// environment when they are created. Their callbacks may borrow for `'env`.
///
/// Creating an object fails if the pool has stopped, the scope has ended, or a thread that the
/// object needs cannot be started. Once it exists, it never fails for want of a thread.
///
/// ```
/// use replait_pool::{Group, Pool, Priority};
///
/// let (pool, group) = (Pool::new(), Group::new());
/// let env = pool.env().group(&group).priority(Priority::High);
/// env.post(|| println!("urgent"))?;
/// group.drain()?;
/// # Ok::<(), replait_pool::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Environment<'env> {
    /// Unless `'env` is `'static`, the group is that of a scope which ends within `'env`.
    settings: Settings,
    on_cancel: Option<OnCancel<'env>>,
    /// Shortening `'env` would let callbacks borrow what the scope outlives.
    invariant: PhantomData<fn(&'env ()) -> &'env ()>,
}

impl Environment<'static> {
    pub(crate) fn new(pool: Pool) -> Self {
        let (priority, length) = (Priority::Normal, Length::Short);
        let settings = Settings { pool, group: None, priority, length };
        Self { settings, on_cancel: None, invariant: PhantomData }
    }

    /// Makes new objects and one-shots members of `group`, instead of any other.
    pub fn group(mut self, group: &Group) -> Self {
        self.settings.group = Some(group.members());
        self
    }
}

impl<'env> Environment<'env> {
    /// Sets the priority of the callbacks.
    pub fn priority(mut self, priority: Priority) -> Self {
        self.settings.priority = priority;
        self
    }

    /// Hints that the callbacks block or take long, so that the pool adds a worker for each.
    pub fn runs_long(mut self) -> Self {
        self.settings.length = self.settings.length.max(Length::Long);
        self
    }

    /// Like [`runs_long`](Self::runs_long), but such callbacks together get at most half of the
    /// pool's maximum, rounded up. Other work overtakes the rest.
    pub fn slow(mut self) -> Self {
        self.settings.length = Length::Slow;
        self
    }

    /// Sets the cancel callback, which [`Group::cancel`] calls once for each member that was made
    /// with it and is still open.
    pub fn on_cancel(mut self, callback: impl Fn() + Send + Sync + 'env) -> Self {
        let callback: Box<dyn Fn() + Send + Sync + 'env> = Box::new(callback);
        self.on_cancel = Some(Arc::from(callback));
        self
    }

    /// Queues `work` to run once. Its group is the way to wait for it or cancel it.
    #[track_caller]
    pub fn post(&self, work: impl FnOnce() + Send + 'env) -> Result<(), Error> {
        if self.settings.is_plain() {
            // SAFETY: there is no group, so `'env` is `'static`.
            return unsafe { self.settings.pool.post_borrowing(self.settings.priority, work) };
        }
        let work = Mutex::new(Some(work));
        let once = move |_: &Frame<'_>| {
            let folded = trace::internal();
            let work = unpoisoned(work.lock()).take();
            drop(folded);
            work.expect("a one-shot is called once")();
        };
        self.create(Kind::OneShot, once).map(drop)
    }

    /// A work object, which calls `callback` once for each submit.
    #[track_caller]
    pub fn work(
        &self,
        callback: impl Fn(&Call<'_, Work>) + Send + Sync + 'env,
    ) -> Result<Work, Error> {
        let object = self.create(Kind::Work, move |frame| callback(&Call::new(frame, Work)))?;
        Ok(Work(Handle(object)))
    }

    /// A timer, not yet set, which calls `callback` at each expiry.
    #[track_caller]
    pub fn timer(
        &self,
        callback: impl Fn(&Call<'_, Timer>) + Send + Sync + 'env,
    ) -> Result<Timer, Error> {
        let object = self.create(Kind::Timer, move |frame| callback(&Call::new(frame, Timer)))?;
        Ok(Timer(Handle(object)))
    }

    /// A wait, not yet armed, which calls `callback` once for each arming.
    #[track_caller]
    pub fn wait(
        &self,
        callback: impl Fn(&Call<'_, Wait>, Outcome) + Send + Sync + 'env,
    ) -> Result<Wait, Error> {
        let object = self.create(Kind::Wait, move |frame| {
            callback(&Call::new(frame, Wait), frame.outcome.expect("a wait's call has an outcome"));
        })?;
        Ok(Wait(Handle(object)))
    }

    #[track_caller]
    fn create(
        &self,
        kind: Kind,
        callback: impl Fn(&Frame<'_>) + Send + Sync + 'env,
    ) -> Result<Arc<Object>, Error> {
        let folded = trace::internal();
        let blueprint =
            Blueprint { settings: self.settings.clone(), on_cancel: self.on_cancel.clone() };
        drop(folded);
        // SAFETY: that is the invariant of `settings`.
        unsafe { blueprint.build(kind, Box::new(callback)) }
    }

    /// Runs `body` with a copy of this environment that has a group of its own, and
    /// [drains](Group::drain) that group until it is empty. So its callbacks may borrow anything
    /// that outlives this call. If `body` panics, the group is [cancelled](Group::cancel) instead.
    ///
    /// ```
    /// let mut halves = [vec![3, 1], vec![4, 2]];
    /// replait_pool::Pool::new().scope(|env| {
    ///     halves.iter_mut().try_for_each(|half| env.post(|| half.sort()))
    /// })?;
    /// assert_eq!(halves, [[1, 3], [2, 4]]);
    /// # Ok::<(), replait_pool::Error>(())
    /// ```
    ///
    /// A callback cannot borrow what `body` owns, since it may run after `body` returns:
    ///
    /// ```compile_fail,E0373
    /// replait_pool::Pool::new().scope(|env| {
    ///     let context = String::from("short-lived");
    ///     env.post(|| println!("{context}")).unwrap();
    /// });
    /// ```
    ///
    /// # Panics
    ///
    /// With the panic of `body`, or else the first of a callback, once all callbacks are over.
    #[track_caller]
    pub fn scope<'inner, R>(&self, body: impl FnOnce(&Environment<'inner>) -> R) -> R
    where
        'env: 'inner,
    {
        let members = Arc::new(Members::for_scope());
        let env = Environment {
            settings: Settings { group: Some(Arc::clone(&members)), ..self.settings.clone() },
            on_cancel: self.on_cancel.clone(),
            invariant: PhantomData,
        };
        // Keeps the borrows alive even if ending the scope unwinds, as any step of a failed run may.
        let unended = DropGuard::new(&members, |it| it.end_scope(true).unwrap_or_else(dismiss));
        let result = catch(|| body(&env));
        let _row = trace::call(format_args!("end scope"));
        let callbacks = members.end_scope(result.is_err());
        DropGuard::dismiss(unended);
        resume(result.and_then(|value| callbacks.map(|()| value)))
    }
}

/// Queues the job with this priority and in this group. A group or a length hint takes an object
/// for each job; otherwise nothing is allocated. A refused job is dropped.
impl Executor for Environment<'_> {
    #[track_caller]
    fn submit(&self, job: Job) {
        _ = if self.settings.is_plain() {
            self.settings.pool.enqueue(self.settings.priority, job)
        } else {
            self.post(|| job.run())
        };
    }
}

impl fmt::Debug for Environment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Environment").field("priority", &self.settings.priority))
            .field("length", &self.settings.length)
            .finish_non_exhaustive()
    }
}
