//! Chains that do nothing until they are started, and then run as one step.

use crate::future::State;
use crate::steps::kinds::{self, Work};
use crate::steps::node;
use crate::{Eventual, Executor, Failure, Future, Inline, Outcome, Panic};
use std::fmt;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

/// A task that will do `work`. Building on it allocates nothing and synchronises nothing.
///
/// ```
/// use replait_futures::{Manual, lazy};
///
/// let manual = Manual::new();
/// let task = lazy(|| 2).then(|n| n * 3).then(|n| n + 1).via(manual.handle());
/// assert_eq!(manual.drain(), 0);
/// let future = task.start();
/// assert_eq!(manual.drain(), 1);
/// assert_eq!(future.get(), Ok(7));
/// ```
#[inline]
pub fn lazy<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Task<impl Plan<Value = T, Error = !>> {
    Task(Some((Start(PhantomData), Inline))).then(|()| work())
}

/// As [`lazy`], for work that returns a `Result`, a future or a task.
///
/// ```
/// assert_eq!(replait_futures::try_lazy(|| "7".parse::<u32>()).get(), Ok(7));
/// ```
#[inline]
pub fn try_lazy<R: Eventual<Value: Send + 'static, Error: Send + 'static> + 'static>(
    work: impl FnOnce() -> R + Send + 'static,
) -> Task<impl Plan<Value = R::Value, Error = R::Error>> {
    Task(Some((Start(PhantomData), Inline))).and_then(|()| work())
}

/// A chain that has not started. See [`lazy`].
///
/// Its steps are fused into one job for the executor `X`: one allocation, or none for [`Inline`].
/// If a step returns a future that is not ready, all the remaining steps become one more, which is
/// submitted when that future completes.
///
/// Dropping a task feeds [`Failure::Stopped`] down the chain: steps that take a value never run,
/// and those that take a failure run on the executor.
#[must_use = "a task does nothing until it is started"]
pub struct Task<P: Plan, X: Executor + Clone + Send + 'static = Inline>(Option<(P, X)>);

/// The steps of a [`Task`], as a type. Write `Task<impl Plan<Value = T, Error = E>>` to return one.
pub trait Plan: Send + 'static {
    /// What the last step gives on success.
    type Value: Send + 'static;
    /// What the last step gives on error.
    type Error: Send + 'static;

    /// Runs the steps, and then `rest`.
    #[doc(hidden)]
    fn feed<U: Send + 'static, F: Send + 'static, X: Executor + Clone + Send + 'static>(
        self,
        input: Outcome<()>,
        executor: X,
        rest: impl Rest<Self::Value, Self::Error, U, F, X>,
    ) -> Future<U, F>;
}

/// The steps that follow, which are given the executor in case they have to wait.
///
/// These are not closures, since a closure's type names its capture's twice, and the compiler's
/// work would double with each step.
pub trait Rest<T, E, U, F, X>: Send + 'static {
    fn feed(self, input: Outcome<T, E>, executor: X) -> Future<U, F>;
}

struct End;

impl<T, E, X> Rest<T, E, T, E, X> for End {
    #[inline]
    fn feed(self, input: Outcome<T, E>, _: X) -> Future<T, E> {
        Future::completed(input)
    }
}

/// A step that gives a `Future<T, E>`, and those that follow it.
struct Before<W, R, T, E>(W, R, PhantomData<(T, E)>);

impl<A, B, T, E, U, F, X, W, R> Rest<A, B, U, F, X> for Before<W, R, T, E>
where
    W: Work<A, B, T, E>,
    R: Rest<T, E, U, F, X>,
    T: Send + 'static,
    E: Send + 'static,
    U: Send + 'static,
    F: Send + 'static,
    X: Executor + Clone + Send + 'static,
{
    #[inline]
    fn feed(self, input: Outcome<A, B>, executor: X) -> Future<U, F> {
        let Self(work, rest, _) = self;
        match node::apply(work, input).into_state().refresh() {
            State::Ready(output) => rest.feed(output, executor),
            state => Future { state, executor: executor.clone() }
                .step(|output| rest.feed(output, executor))
                .into_eager(),
        }
    }
}

struct Start<E>(PhantomData<E>);

impl<E: Send + 'static> Plan for Start<E> {
    type Value = ();
    type Error = E;

    #[inline]
    fn feed<U: Send + 'static, F: Send + 'static, X: Executor + Clone + Send + 'static>(
        self,
        input: Outcome<()>,
        executor: X,
        rest: impl Rest<(), E, U, F, X>,
    ) -> Future<U, F> {
        rest.feed(input.map_err(|failure| failure.map(|never| match never {})), executor)
    }
}

struct Then<P, W, T, E>(P, W, PhantomData<(T, E)>);

impl<P, W, T, E> Plan for Then<P, W, T, E>
where
    P: Plan,
    W: Work<P::Value, P::Error, T, E>,
    T: Send + 'static,
    E: Send + 'static,
{
    type Value = T;
    type Error = E;

    #[inline]
    fn feed<U: Send + 'static, F: Send + 'static, X: Executor + Clone + Send + 'static>(
        self,
        input: Outcome<()>,
        executor: X,
        rest: impl Rest<T, E, U, F, X>,
    ) -> Future<U, F> {
        let Self(earlier, work, _) = self;
        earlier.feed(input, executor, Before(work, rest, PhantomData))
    }
}

/// The steps are those of [`Future`].
impl<P: Plan, X: Executor + Clone + Send + 'static> Task<P, X> {
    #[inline]
    fn into_parts(self) -> (P, X) {
        ManuallyDrop::new(self).0.take().expect("a task has its plan until it is consumed")
    }

    /// Takes parts, since a task that could be dropped here would have its whole chain compiled.
    #[inline]
    fn step<U: Send + 'static, F: Send + 'static>(
        (plan, executor): (P, X),
        work: impl Work<P::Value, P::Error, U, F>,
    ) -> Task<impl Plan<Value = U, Error = F>, X> {
        Task(Some((Then(plan, work, PhantomData), executor)))
    }

    #[inline]
    #[track_caller]
    fn launch((plan, executor): (P, X), input: Outcome<()>) -> Future<P::Value, P::Error, X> {
        Future::completed(input).via(executor.clone()).step(|input| plan.feed(input, executor, End))
    }

    /// Makes `executor` the one that the whole task runs on.
    #[inline]
    pub fn via<Y: Executor + Clone + Send + 'static>(self, executor: Y) -> Task<P, Y> {
        Task(Some((self.into_parts().0, executor)))
    }

    /// Submits the task, and returns its future.
    #[inline]
    #[track_caller]
    pub fn start(self) -> Future<P::Value, P::Error, X> {
        Self::launch(self.into_parts(), Ok(()))
    }

    /// Starts the task and blocks for its outcome.
    #[inline]
    #[track_caller]
    pub fn get(self) -> Outcome<P::Value, P::Error> {
        self.start().get()
    }

    /// Starts the task and discards its outcome.
    #[inline]
    #[track_caller]
    pub fn detach(self) {
        self.start().detach();
    }

    /// See [`Future::then`].
    #[inline]
    pub fn then<U: Send + 'static>(
        self,
        step: impl FnOnce(P::Value) -> U + Send + 'static,
    ) -> Task<impl Plan<Value = U, Error = P::Error>, X> {
        Self::step(self.into_parts(), kinds::then(step))
    }

    /// See [`Future::and_then`].
    #[inline]
    pub fn and_then<R: Eventual<Value: Send + 'static, Error = P::Error> + 'static>(
        self,
        step: impl FnOnce(P::Value) -> R + Send + 'static,
    ) -> Task<impl Plan<Value = R::Value, Error = P::Error>, X> {
        Self::step(self.into_parts(), kinds::and_then(step))
    }

    /// See [`Future::recover`].
    #[inline]
    pub fn recover<R: Eventual<Value = P::Value, Error = P::Error> + 'static>(
        self,
        step: impl FnOnce(P::Error) -> R + Send + 'static,
    ) -> Task<impl Plan<Value = P::Value, Error = P::Error>, X> {
        Self::step(self.into_parts(), kinds::recover(step))
    }

    /// See [`Future::recover_panic`].
    #[inline]
    pub fn recover_panic<R: Eventual<Value = P::Value, Error = P::Error> + 'static>(
        self,
        step: impl FnOnce(Panic) -> R + Send + 'static,
    ) -> Task<impl Plan<Value = P::Value, Error = P::Error>, X> {
        Self::step(self.into_parts(), kinds::recover_panic(step))
    }

    /// See [`Future::or_else`].
    #[inline]
    pub fn or_else<R: Eventual<Value = P::Value, Error: Send + 'static> + 'static>(
        self,
        step: impl FnOnce(Failure<P::Error>) -> R + Send + 'static,
    ) -> Task<impl Plan<Value = P::Value, Error = R::Error>, X> {
        Self::step(self.into_parts(), kinds::or_else(step))
    }

    /// See [`Future::map_err`].
    #[inline]
    pub fn map_err<F: Send + 'static>(
        self,
        step: impl FnOnce(P::Error) -> F + Send + 'static,
    ) -> Task<impl Plan<Value = P::Value, Error = F>, X> {
        Self::step(self.into_parts(), kinds::map_err(step))
    }

    /// See [`Future::handle`].
    #[inline]
    pub fn handle<U: Send + 'static>(
        self,
        step: impl FnOnce(Outcome<P::Value, P::Error>) -> U + Send + 'static,
    ) -> Task<impl Plan<Value = U, Error = P::Error>, X> {
        Self::step(self.into_parts(), kinds::handle(step))
    }

    /// See [`Future::chain`].
    #[inline]
    pub fn chain<R: Eventual<Value: Send + 'static, Error: Send + 'static> + 'static>(
        self,
        step: impl FnOnce(Outcome<P::Value, P::Error>) -> R + Send + 'static,
    ) -> Task<impl Plan<Value = R::Value, Error = R::Error>, X> {
        Self::step(self.into_parts(), kinds::chain(step))
    }
}

impl<P: Plan, X: Executor + Clone + Send + 'static> Eventual for Task<P, X> {
    type Value = P::Value;
    type Error = P::Error;

    #[inline]
    fn into_eager(self) -> Future<P::Value, P::Error> {
        self.start().into_eager()
    }
}

impl<P: Plan, X: Executor + Clone + Send + 'static> IntoFuture for Task<P, X> {
    type Output = Outcome<P::Value, P::Error>;
    type IntoFuture = Future<P::Value, P::Error>;

    fn into_future(self) -> Self::IntoFuture {
        self.into_eager()
    }
}

impl<P: Plan, X: Executor + Clone + Send + 'static> Drop for Task<P, X> {
    #[inline]
    fn drop(&mut self) {
        if let Some(parts) = self.0.take() {
            Self::launch(parts, Err(Failure::Stopped)).detach();
        }
    }
}

impl<P: Plan, X: Executor + Clone + Send + 'static> fmt::Debug for Task<P, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").finish_non_exhaustive()
    }
}
