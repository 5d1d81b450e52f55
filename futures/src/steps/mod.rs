//! Starting work on an executor, and adding steps to a future.

pub(crate) mod kinds;
pub(crate) mod node;

use crate::{Eventual, Executor, Failure, Future, Outcome, Panic, Promise, contract, ready};
use kinds::Work;

/// Submits `work` to `executor`, in one allocation. Later steps run there too.
///
/// ```
/// use replait_futures::{Manual, run};
///
/// let manual = Manual::new();
/// let future = run(manual.handle(), || 6).then(|n| n + 1);
/// assert_eq!(manual.drain(), 2);
/// assert_eq!(future.get(), Ok(7));
/// ```
#[inline]
#[track_caller]
pub fn run<T, X>(executor: X, work: impl FnOnce() -> T + Send + 'static) -> Future<T, !, X>
where
    T: Send + 'static,
    X: Executor + Clone + Send + 'static,
{
    ready(()).via(executor).then(|()| work())
}

/// As [`run`], for work that returns a `Result`, a future or a task.
///
/// ```
/// use replait_futures::{Inline, try_run};
///
/// assert_eq!(try_run(Inline, || "7".parse::<u32>()).get(), Ok(7));
/// ```
#[inline]
#[track_caller]
pub fn try_run<R, X>(
    executor: X,
    work: impl FnOnce() -> R + Send + 'static,
) -> Future<R::Value, R::Error, X>
where
    R: Eventual<Value: Send + 'static, Error: Send + 'static>,
    X: Executor + Clone + Send + 'static,
{
    ready(()).via(executor).chain(|_| work())
}

/// As [`run`], for work that completes a promise, then or later. This is two allocations.
///
/// ```
/// use replait_futures::{Inline, Promise, run_with_promise};
///
/// let future = run_with_promise(Inline, |promise: Promise<u32>| {
///     std::thread::spawn(move || promise.set(7));
/// });
/// assert_eq!(future.get(), Ok(7));
/// ```
#[track_caller]
pub fn run_with_promise<T, E, X>(
    executor: X,
    work: impl FnOnce(Promise<T, E>) + Send + 'static,
) -> Future<T, E, X>
where
    T: Send + 'static,
    E: Send + 'static,
    X: Executor + Clone + Send + 'static,
{
    try_run(executor, || {
        let (promise, future) = contract();
        work(promise);
        future
    })
}

/// Each step runs on the future's executor, even if its input is ready, and costs at most one
/// allocation. A panic in it becomes its outcome. If the executor refuses it, its closure does not
/// run and its outcome is [`Failure::Stopped`].
impl<T, E, X> Future<T, E, X>
where
    T: Send + 'static,
    E: Send + 'static,
    X: Executor + Clone + Send + 'static,
{
    #[inline]
    #[track_caller]
    pub(crate) fn step<U: Send, F: Send>(self, work: impl Work<T, E, U, F>) -> Future<U, F, X> {
        let Self { state, executor } = self;
        if executor.is_inline() {
            node::inline(state, work).via(executor)
        } else {
            node::queued(state, &executor, work).via(executor)
        }
    }

    /// Turns the value into another. A failure skips `step` and passes through.
    ///
    /// ```
    /// assert_eq!(replait_futures::ready("seven").then(str::len).get(), Ok(5));
    /// ```
    #[inline]
    #[track_caller]
    pub fn then<U: Send + 'static>(
        self,
        step: impl FnOnce(T) -> U + Send + 'static,
    ) -> Future<U, E, X> {
        self.step(kinds::then(step))
    }

    /// As [`then`](Self::then), on the thread that completes the input, or within this call if it
    /// is complete. Later steps still run on the future's executor.
    ///
    /// ```
    /// use replait_futures::{Stopped, ready};
    ///
    /// assert_eq!(ready(6).via(Stopped).then_inline(|n| n + 1).get(), Ok(7));
    /// ```
    #[inline]
    #[track_caller]
    pub fn then_inline<U: Send + 'static>(
        self,
        step: impl FnOnce(T) -> U + Send + 'static,
    ) -> Future<U, E, X> {
        node::inline(self.state, kinds::then(step)).via(self.executor)
    }

    /// As [`then`](Self::then), for a step that returns a `Result`, a future or a task. Nothing
    /// blocks, and later steps run on this future's executor, not on the inner one's.
    ///
    /// ```
    /// use replait_futures::{contract, ready};
    ///
    /// let (promise, inner) = contract::<u32, _>();
    /// let sum = ready(3).and_then(|a| inner.then(move |b| a + b));
    /// promise.set(4);
    /// assert_eq!(sum.get(), Ok(7));
    /// ```
    #[inline]
    #[track_caller]
    pub fn and_then<R: Eventual<Value: Send + 'static, Error = E>>(
        self,
        step: impl FnOnce(T) -> R + Send + 'static,
    ) -> Future<R::Value, E, X> {
        self.step(kinds::and_then(step))
    }

    /// Runs `step` on an error, and on nothing else.
    ///
    /// ```
    /// use replait_futures::{Inline, try_run};
    ///
    /// assert_eq!(try_run(Inline, || "x".parse::<u32>()).recover(|_| Ok(0)).get(), Ok(0));
    /// ```
    #[inline]
    #[track_caller]
    pub fn recover<R: Eventual<Value = T, Error = E>>(
        self,
        step: impl FnOnce(E) -> R + Send + 'static,
    ) -> Self {
        self.step(kinds::recover(step))
    }

    /// Runs `step` on a panic, and on nothing else.
    ///
    /// ```
    /// let quotient = replait_futures::ready(0).then(|n| 7 / n);
    /// assert_eq!(quotient.recover_panic(|_| Ok(0)).get(), Ok(0));
    /// ```
    #[inline]
    #[track_caller]
    pub fn recover_panic<R: Eventual<Value = T, Error = E>>(
        self,
        step: impl FnOnce(Panic) -> R + Send + 'static,
    ) -> Self {
        self.step(kinds::recover_panic(step))
    }

    /// Runs `step` on any failure.
    ///
    /// ```
    /// use replait_futures::{contract, ready};
    ///
    /// let (_, stopped) = contract::<u32, String>();
    /// assert_eq!(stopped.or_else(|_| ready(0)).get(), Ok(0));
    /// ```
    #[inline]
    #[track_caller]
    pub fn or_else<R: Eventual<Value = T, Error: Send + 'static>>(
        self,
        step: impl FnOnce(Failure<E>) -> R + Send + 'static,
    ) -> Future<T, R::Error, X> {
        self.step(kinds::or_else(step))
    }

    /// Turns the error into another.
    ///
    /// ```
    /// use replait_futures::{Failure, Inline, try_run};
    ///
    /// let number = try_run(Inline, || "x".parse::<u32>()).map_err(|_| "not a number");
    /// assert_eq!(number.get(), Err(Failure::Error("not a number")));
    /// ```
    #[inline]
    #[track_caller]
    pub fn map_err<F: Send + 'static>(
        self,
        step: impl FnOnce(E) -> F + Send + 'static,
    ) -> Future<T, F, X> {
        self.step(kinds::map_err(step))
    }

    /// Turns any outcome into a value.
    ///
    /// ```
    /// let (_, stopped) = replait_futures::contract::<u32, String>();
    /// assert_eq!(stopped.handle(|outcome| outcome.is_ok()).get(), Ok(false));
    /// ```
    #[inline]
    #[track_caller]
    pub fn handle<U: Send + 'static>(
        self,
        step: impl FnOnce(Outcome<T, E>) -> U + Send + 'static,
    ) -> Future<U, E, X> {
        self.step(kinds::handle(step))
    }

    /// The most general step: turns any outcome into a `Result`, a future or a task.
    ///
    /// ```
    /// let text = replait_futures::ready(7).chain(|outcome| outcome.map_err(|it| it.to_string()));
    /// assert_eq!(text.get(), Ok(7));
    /// ```
    #[inline]
    #[track_caller]
    pub fn chain<R: Eventual<Value: Send + 'static, Error: Send + 'static>>(
        self,
        step: impl FnOnce(Outcome<T, E>) -> R + Send + 'static,
    ) -> Future<R::Value, R::Error, X> {
        self.step(kinds::chain(step))
    }

    /// Ends the chain with a step that sees any outcome. A panic in it reaches only the panic hook.
    ///
    /// ```
    /// replait_futures::ready(7).detach_with(|outcome| println!("{outcome:?}"));
    /// ```
    #[inline]
    #[track_caller]
    pub fn detach_with(self, step: impl FnOnce(Outcome<T, E>) + Send + 'static) {
        self.handle(step).detach();
    }
}

impl<T: Send + 'static, X> Future<T, !, X> {
    /// Gives the future an error type, so that steps and combinators that can fail accept it.
    ///
    /// ```
    /// assert_eq!(replait_futures::ready("7").fallible().and_then(str::parse::<u32>).get(), Ok(7));
    /// ```
    #[inline]
    #[track_caller]
    pub fn fallible<E: Send + 'static>(self) -> Future<T, E, X> {
        node::inline(self.state, kinds::map_err(|never| match never {})).via(self.executor)
    }
}
