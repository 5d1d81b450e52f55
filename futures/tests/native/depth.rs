//! Long chains, on a stack that a few hundred nested steps would overflow.

use crate::{Error, pair};
use replait_futures::*;
use std::future::poll_fn;
use std::task::Poll;
use std::thread;

const MILLION: u32 = 1_000_000;
/// Enough to show that a link takes no stack.
const MANY: u32 = 20_000;

type Chain = Future<u32, Error>;

/// Runs jobs inside `submit`, without saying so.
#[derive(Clone)]
struct Immediate;

impl Executor for Immediate {
    fn submit(&self, job: Job) {
        job.run();
    }
}

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    thread::Builder::new().stack_size(128 << 10).spawn(test).unwrap().join().unwrap();
}

/// Completes one chain of `length` links, which should give `expected`, and drops another's ends.
fn check(length: u32, expected: Outcome<u32, Error>, link: fn(Chain) -> Chain) {
    on_a_small_stack(move || {
        let chain = |first| (0..length).fold(first, |chain, _| link(chain));
        let (promise, first) = pair();
        let last = chain(first);
        promise.set(0);
        assert_eq!(last.get(), expected);
        let (promise, first) = pair();
        drop(chain(first));
        drop(promise);
    });
}

#[test]
fn a_million_inline_steps() {
    check(MILLION, Ok(MILLION), |chain| chain.then(|n| n + 1));
}

#[test]
fn a_million_queued_steps() {
    on_a_small_stack(|| {
        let manual = Manual::new();
        let chain = || (0..MILLION).fold(run(manual.handle(), || 0), |it, _| it.then(|n| n + 1));
        let completed = chain();
        manual.drain();
        assert_eq!(completed.get(), Ok(MILLION));
        let cancelled = chain();
        drop(manual);
        assert_eq!(cancelled.get(), Err(Failure::Stopped));
    });
}

#[test]
fn executors_that_run_or_refuse_inside_submit() {
    fn on(chain: Chain, executor: impl Executor + Clone + Send + 'static) -> Chain {
        chain.via(executor).then(|n| n + 1).via(Inline)
    }
    check(MANY, Ok(MANY), |chain| on(chain, Immediate));
    check(MANY, Ok(MANY), |chain| on(chain, Strand::new(Inline)));
    check(MANY, Err(Failure::Stopped), |chain| on(chain, Stopped));
    check(MANY, Err(Failure::Stopped), |chain| on(chain, Strand::new(Stopped)));
}

#[test]
fn one_strand_over_an_inline_executor() {
    on_a_small_stack(|| {
        let (promise, first) = pair();
        let first = first.via(Strand::new(Strand::new(Inline)));
        let last = (0..MANY).fold(first, |chain, _| chain.then(|n| n + 1));
        promise.set(0);
        assert_eq!(last.get(), Ok(MANY));
    });
}

#[test]
fn nested_connected_and_combined_futures() {
    check(MANY, Ok(0), |chain| ready(()).fallible().and_then(|()| chain).then(|n| n));
    check(MANY, Ok(0), |chain| {
        let (promise, future) = pair();
        promise.connect(chain);
        future
    });
    check(MANY, Ok(0), |chain| when_any([chain]));
    check(MANY, Ok(0), |chain| when_all((chain, Ok(()))).then(|both| both.0));
}

#[test]
fn shared_futures_with_other_subscribers() {
    check(MANY, Ok(0), |chain| {
        let shared = chain.share();
        shared.subscribe(Inline, |_| ()).detach();
        let next = shared.clone().into_eager();
        shared.subscribe(Inline, |_| ()).detach();
        next
    });
}

#[test]
fn a_spawned_future_that_keeps_yielding() {
    on_a_small_stack(|| {
        let mut polls = 0;
        let yielding = poll_fn(move |context| {
            polls += 1;
            context.waker().wake_by_ref();
            if polls < MANY { Poll::Pending } else { Poll::Ready(polls) }
        });
        assert_eq!(spawn(Inline, yielding).get(), Ok(MANY));
    });
}

#[test]
fn spawned_futures_that_await_each_other() {
    check(MANY, Ok(0), |chain| try_spawn(Inline, chain));
    on_a_small_stack(|| {
        let (manual, (promise, first)) = (Manual::new(), pair());
        let last = (0..MANY).fold(first, |chain, _| try_spawn(manual.handle(), chain).via(Inline));
        manual.drain();
        drop(manual);
        promise.set(0);
        assert_eq!(last.get(), Err(Failure::Stopped));
    });
}

#[test]
fn a_group_that_counts_every_link() {
    check(MANY, Ok(0), |chain| WaitGroup::new().attach(chain));
}

#[test]
fn a_pool_that_has_stopped() {
    on_a_small_stack(|| {
        let (pool, (promise, first)) = (replait_pool::Pool::new(), pair());
        let last = (0..MANY).fold(first.via(pool.clone()), |chain, _| chain.handle(|_| 7));
        pool.stop();
        promise.set(0);
        assert_eq!(last.get(), Err(Failure::Stopped));
    });
}
