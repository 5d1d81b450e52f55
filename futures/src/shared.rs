//! A future with any number of readers.

use crate::executor::JobList;
use crate::future::State;
use crate::outcome::discard;
use crate::state::{Core, Hook, Next, Resume, drive};
use crate::steps::node;
use crate::wait::Target;
use crate::{Event, Eventual, Executor, Future, Inline, Outcome, Waitable};
use replait::cell::UnsafeCell;
use replait::sync::Arc;
use replait::sync::atomic::{AtomicUsize, Ordering};
use replait::trace;
use std::fmt;
use std::ptr::NonNull;

/// A future that can be cloned. All clones see one outcome.
///
/// ```
/// use replait_futures::{Inline, contract};
///
/// let (promise, future) = contract::<String, ()>();
/// let shared = future.share();
/// let length = shared.subscribe(Inline, |text| text.as_ref().map_or(0, String::len));
/// promise.set("seven".into());
/// assert_eq!(shared.clone().get().as_deref(), Ok("seven"));
/// assert_eq!(length.get(), Ok(5));
/// ```
pub struct Shared<T, E = !>(Arc<Inner<T, E>>);

#[repr(C)]
struct Inner<T, E> {
    /// Holds a reference until the outcome has arrived.
    hook: Hook,
    /// Set once `outcome` is written.
    event: Event,
    /// The `Shared`s. Unlike the `Arc`'s count, this leaves out a producer that is still leaving.
    readers: AtomicUsize,
    outcome: UnsafeCell<Option<Outcome<T, E>>>,
}

// SAFETY: the outcome is written before the event is set, read after, and taken by the only reader.
unsafe impl<T: Send + Sync, E: Send + Sync> Sync for Inner<T, E> {}

impl<T: Send + Sync + 'static, E: Send + Sync + 'static, X> Future<T, E, X> {
    /// Turns the future into one that can be cloned, in one allocation.
    #[track_caller]
    pub fn share(self) -> Shared<T, E> {
        let state = self.into_state();
        let _call = trace::call(format_args!("share a future"));
        let inner = Arc::new(Inner {
            hook: Hook::new(Inner::<T, E>::resume),
            event: Event::new(),
            readers: AtomicUsize::new(1),
            outcome: UnsafeCell::new(None),
        });
        // SAFETY: the outcome arrives once, either way. The hook is the start of `inner`, which its
        // reference keeps alive, and it consumes a `Core<T, E>`.
        unsafe {
            match state {
                State::Ready(outcome) => drop(inner.publish(outcome)),
                State::Pending(source) => {
                    let hook = NonNull::new_unchecked(Arc::into_raw(inner.clone()).cast_mut());
                    drive(source.attach(hook.cast()));
                }
            }
        }
        Shared(inner)
    }
}

impl<T, E> Inner<T, E> {
    unsafe fn publish(&self, outcome: Outcome<T, E>) -> JobList {
        // SAFETY: the caller is the one producer, and nobody reads before the event is set.
        self.outcome.with_mut(|place| unsafe { *place = Some(outcome) });
        self.event.fire()
    }

    unsafe fn resume(resume: Resume, listeners: &mut JobList) -> Next {
        // SAFETY: `share` attached this reference to a core of this type.
        unsafe {
            let inner = Arc::from_raw(resume.hook.cast::<Self>().as_ptr().cast_const());
            listeners.prepend(inner.publish(Core::consume(resume.source.cast())));
            discard(inner);
        }
        None
    }
}

impl<T, E> Shared<T, E> {
    /// Whether the outcome is there.
    #[track_caller]
    pub fn is_ready(&self) -> bool {
        self.0.event.is_set()
    }

    /// The outcome, if it is there.
    #[track_caller]
    pub fn peek(&self) -> Option<&Outcome<T, E>> {
        // SAFETY: the event is set.
        self.is_ready().then(|| unsafe { self.outcome() })
    }

    /// Blocks until the outcome is there. For a timeout, use [`wait_for`](crate::wait_for).
    #[track_caller]
    pub fn get(&self) -> &Outcome<T, E> {
        self.0.event.wait();
        // SAFETY: the event is set.
        unsafe { self.outcome() }
    }

    /// Moves the outcome out, if it is there and this is its last reader.
    ///
    /// ```
    /// let shared = replait_futures::ready(7).share();
    /// assert!(shared.clone().try_unwrap().is_err());
    /// assert_eq!(shared.try_unwrap().unwrap(), Ok(7));
    /// ```
    #[track_caller]
    pub fn try_unwrap(self) -> Result<Outcome<T, E>, Self> {
        let _call = trace::call(format_args!("unwrap a shared future"));
        // Pairs with `drop`: the other readers are done with the outcome.
        if !self.is_ready() || self.0.readers.load(Ordering::Acquire) != 1 {
            return Err(self);
        }
        // SAFETY: the outcome is written, and nobody else can reach it.
        unsafe { self.0.outcome.replace(None) }.ok_or(self)
    }

    /// The event must be set.
    unsafe fn outcome(&self) -> &Outcome<T, E> {
        let _folded = trace::internal();
        // SAFETY: from then on, only the last reader changes the outcome, and that consumes it.
        self.0.outcome.with(|place| unsafe { (*place).as_ref().unwrap_unchecked() })
    }
}

impl<T: Send + Sync + 'static, E: Send + Sync + 'static> Shared<T, E> {
    /// Has `executor` show the outcome to `step`, in at most one allocation. Subscribers that
    /// wait for the outcome are submitted newest first.
    #[track_caller]
    pub fn subscribe<U: Send + 'static, X: Executor + Clone + Send + 'static>(
        &self,
        executor: X,
        step: impl FnOnce(&Outcome<T, E>) -> U + Send + 'static,
    ) -> Future<U, E, X> {
        let reader = self.clone();
        self.0.when_ready(executor, move || Ok(step(reader.get())))
    }
}

impl<T, E: Send + 'static> Inner<T, E> {
    #[track_caller]
    fn when_ready<U: Send + 'static, X: Executor + Clone + Send + 'static>(
        &self,
        executor: X,
        read: impl FnOnce() -> Outcome<U, E> + Send + 'static,
    ) -> Future<U, E, X> {
        let work = |signal: Outcome<()>| {
            let signal = signal.map_err(|failure| failure.map(|never| match never {}));
            Future::completed(signal.and_then(|()| read()))
        };
        self.event.listen(node::room_for(&work, &executor)).via(executor).step(work)
    }
}

/// The future gets a clone of the outcome, or the outcome itself if no other reader is left.
impl<T, E> Eventual for Shared<T, E>
where
    T: Clone + Send + Sync + 'static,
    E: Clone + Send + Sync + 'static,
{
    type Value = T;
    type Error = E;

    fn into_eager(self) -> Future<T, E> {
        let _call = trace::call(format_args!("unshare a future"));
        let inner = self.0.clone();
        let read = || self.try_unwrap().unwrap_or_else(|shared| shared.get().clone());
        inner.when_ready(Inline, read)
    }
}

impl<T, E> IntoFuture for Shared<T, E>
where
    Self: Eventual<Value = T, Error = E>,
{
    type Output = Outcome<T, E>;
    type IntoFuture = Future<T, E>;

    fn into_future(self) -> Future<T, E> {
        self.into_eager()
    }
}

impl<T, E> Waitable for Shared<T, E> {
    fn each(&mut self, visit: &mut impl FnMut(Target<'_>)) {
        (&*self).each(visit);
    }
}

impl<T, E> Waitable for &Shared<T, E> {
    fn each(&mut self, visit: &mut impl FnMut(Target<'_>)) {
        visit(Target::Event(&self.0.event));
    }
}

impl<T, E> Clone for Shared<T, E> {
    fn clone(&self) -> Self {
        let _folded = trace::internal();
        // Whatever hands the clone to another thread orders this.
        self.0.readers.fetch_add(1, Ordering::Relaxed);
        Self(self.0.clone())
    }
}

impl<T, E> Drop for Shared<T, E> {
    fn drop(&mut self) {
        let _folded = trace::internal();
        // Pairs with `try_unwrap`.
        self.0.readers.fetch_sub(1, Ordering::Release);
    }
}

impl<T: fmt::Debug, E: fmt::Debug> fmt::Debug for Shared<T, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shared").field("outcome", &self.peek()).finish()
    }
}
