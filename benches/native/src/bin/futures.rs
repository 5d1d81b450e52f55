//! The futures beside the `futures` crate, tokio and `oneshot`.
//!
//! A column is a crate's channel. Only the `futures` crate has steps and combinators, so every peer
//! uses those, with no runtime. A peer's chain is polled only after its input has been sent, which is
//! the least it can do. A peer's combinator notices no input until it has been polled, so it is
//! polled once before they are sent.

use futures::future::{self, BoxFuture, FutureExt, select_all, try_join_all};
use futures::{StreamExt, channel, executor};
use harness::{Clock, Table};
use replait_futures::{Executor, Failure, Job, Promise, Strand};
use replait_futures::{contract, ready, when_all, when_any};
use replait_pool::Pool;
use std::fmt::Debug;
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;
use std::thread;
use tokio::runtime::Runtime;

const INPUTS: u64 = 100;
const TASKS: u64 = 1_000_000;

/// A promise and its future.
trait Channel {
    type Sender: Send;
    type Receiver: IntoFuture<Output = Result<u64, Self::Error>, IntoFuture: Send + Unpin + 'static>
        + Send;
    type Error: Debug;

    fn pair() -> (Self::Sender, Self::Receiver);
    fn send(sender: Self::Sender, value: u64);
    fn block(receiver: Self::Receiver) -> u64;

    /// The quickest way to a value that has been sent.
    fn take(receiver: Self::Receiver) -> u64 {
        Self::block(receiver)
    }
}

struct Ours;

impl Channel for Ours {
    type Sender = Promise<u64>;
    type Receiver = replait_futures::Future<u64>;
    type Error = Failure;

    fn pair() -> (Self::Sender, Self::Receiver) {
        contract()
    }
    fn send(sender: Self::Sender, value: u64) {
        sender.set(value);
    }
    fn block(receiver: Self::Receiver) -> u64 {
        receiver.get().unwrap()
    }
}

struct Futures;

impl Channel for Futures {
    type Sender = channel::oneshot::Sender<u64>;
    type Receiver = channel::oneshot::Receiver<u64>;
    type Error = channel::oneshot::Canceled;

    fn pair() -> (Self::Sender, Self::Receiver) {
        channel::oneshot::channel()
    }
    fn send(sender: Self::Sender, value: u64) {
        _ = sender.send(value);
    }
    fn block(receiver: Self::Receiver) -> u64 {
        executor::block_on(receiver).unwrap()
    }
    fn take(mut receiver: Self::Receiver) -> u64 {
        receiver.try_recv().unwrap().unwrap()
    }
}

struct Tokio;

impl Channel for Tokio {
    type Sender = tokio::sync::oneshot::Sender<u64>;
    type Receiver = tokio::sync::oneshot::Receiver<u64>;
    type Error = tokio::sync::oneshot::error::RecvError;

    fn pair() -> (Self::Sender, Self::Receiver) {
        tokio::sync::oneshot::channel()
    }
    fn send(sender: Self::Sender, value: u64) {
        _ = sender.send(value);
    }
    fn block(receiver: Self::Receiver) -> u64 {
        receiver.blocking_recv().unwrap()
    }
    fn take(mut receiver: Self::Receiver) -> u64 {
        receiver.try_recv().unwrap()
    }
}

struct Oneshot;

impl Channel for Oneshot {
    type Sender = oneshot::Sender<u64>;
    type Receiver = oneshot::Receiver<u64>;
    type Error = oneshot::RecvError;

    fn pair() -> (Self::Sender, Self::Receiver) {
        oneshot::channel()
    }
    fn send(sender: Self::Sender, value: u64) {
        _ = sender.send(value);
    }
    fn block(receiver: Self::Receiver) -> u64 {
        receiver.recv().unwrap()
    }
}

/// Races `ours` against `$peer` for each peer's channel. Each maps a number to a known one.
macro_rules! race {
    ($ours:expr, $peer:ident($($argument:expr)?), $expected:expr) => {
        Clock::Cpu.race([
            &mut repeat($ours, $expected),
            &mut repeat(|n| $peer::<Futures>(n $(, $argument)?), $expected),
            &mut repeat(|n| $peer::<Tokio>(n $(, $argument)?), $expected),
            &mut repeat(|n| $peer::<Oneshot>(n $(, $argument)?), $expected),
        ])
    };
}

fn repeat(work: impl Fn(u64) -> u64, expected: impl Fn(u64) -> u64) -> impl FnMut(u64) {
    move |count| (0..count).for_each(|n| assert_eq!(work(black_box(n)), expected(n)))
}

/// Hides the halves from the optimiser, as handing them to other code would.
fn pair<C: Channel>() -> (C::Sender, C::Receiver) {
    let (sender, receiver) = C::pair();
    (black_box(sender), black_box(receiver))
}

fn set_and_get<C: Channel>(value: u64) -> u64 {
    let (sender, receiver) = pair::<C>();
    C::send(sender, value);
    C::take(receiver)
}

fn step(value: u64) -> u64 {
    black_box(value) + 1
}

fn our_steps(first: replait_futures::Future<u64>, steps: u64) -> replait_futures::Future<u64> {
    (0..black_box(steps)).fold(first, |chain, _| chain.then(step))
}

/// The first step shares its box with the input, which spares the peer an allocation.
fn peer_steps(
    first: impl Future<Output = u64> + Send + 'static,
    steps: u64,
) -> BoxFuture<'static, u64> {
    (1..black_box(steps)).fold(first.map(step).boxed(), |chain, _| chain.map(step).boxed())
}

fn poll<F: Future>(future: F) -> F::Output {
    future.now_or_never().unwrap()
}

fn our_pending_chain(value: u64, steps: u64) -> u64 {
    let (promise, future) = pair::<Ours>();
    let chain = our_steps(future, steps);
    promise.set(value);
    chain.get().unwrap()
}

fn pending_chain<C: Channel + 'static>(value: u64, steps: u64) -> u64 {
    let (sender, receiver) = pair::<C>();
    let chain = peer_steps(receiver.into_future().map(Result::unwrap), steps);
    C::send(sender, value);
    poll(chain)
}

/// Combines `INPUTS` futures, and then sends each a value.
fn combine<C: Channel, R>(first: u64, combinator: impl FnOnce(Vec<C::Receiver>) -> R) -> R {
    let (senders, receivers): (Vec<_>, Vec<_>) = (0..INPUTS).map(|_| C::pair()).unzip();
    let combined = combinator(black_box(receivers));
    senders.into_iter().zip(first..).for_each(|(sender, value)| C::send(sender, value));
    combined
}

fn armed<F: Future + Unpin>(mut future: F) -> F {
    assert!((&mut future).now_or_never().is_none());
    future
}

fn all<C: Channel>(first: u64) -> u64 {
    let all = combine::<C, _>(first, |inputs| {
        armed(try_join_all(inputs.into_iter().map(IntoFuture::into_future)))
    });
    executor::block_on(all).unwrap().iter().sum()
}

fn any<C: Channel>(first: u64) -> u64 {
    let any = combine::<C, _>(first, |inputs| {
        armed(select_all(inputs.into_iter().map(IntoFuture::into_future)))
    });
    poll(any).0.unwrap()
}

/// Sends a number back and forth between two threads that block for it, `count` times in all.
fn hand_off<C: Channel>(count: u64) {
    let lane = || (0..count.div_ceil(2)).map(|_| C::pair()).unzip::<_, _, Vec<_>, Vec<_>>();
    let ((pings, pinged), (pongs, ponged)) = (lane(), lane());
    thread::scope(|scope| {
        scope.spawn(|| {
            for (ping, pong) in pinged.into_iter().zip(pongs) {
                C::send(pong, C::block(ping) + 1);
            }
        });
        for ((ping, pong), value) in pings.into_iter().zip(ponged).zip(0..) {
            C::send(ping, value);
            assert_eq!(C::block(pong), value + 1);
        }
    });
}

type Task = Box<dyn FnOnce() + Send>;

/// Submits `TASKS` tasks that check their order, and waits for the last.
fn serially<S: Fn(Ordered)>(submit: S, last: impl FnOnce(Task)) {
    NEXT.store(0, Ordering::Relaxed);
    (0..TASKS).for_each(|number| submit(Ordered(number)));
    let (done, finished) = mpsc::channel();
    last(Box::new(move || done.send(NEXT.load(Ordering::Relaxed)).unwrap()));
    assert_eq!(finished.recv(), Ok(TASKS));
}

/// Only the serial executor's own ordering keeps this right.
static NEXT: AtomicU64 = AtomicU64::new(0);

struct Ordered(u64);

impl Ordered {
    fn run(self) {
        assert_eq!(NEXT.load(Ordering::Relaxed), self.0);
        NEXT.store(self.0 + 1, Ordering::Relaxed);
    }
}

/// A peer's strand is a task that runs the closures from a channel.
fn strand(pool: &Pool, runtime: &Runtime) -> [Option<f64>; 4] {
    let strand = Strand::new(pool.clone());
    let (to_futures, tasks) = channel::mpsc::unbounded::<Task>();
    runtime.spawn(tasks.for_each(async |task| task()));
    let (to_tokio, mut tasks) = tokio::sync::mpsc::unbounded_channel::<Task>();
    runtime.spawn(async move {
        let mut batch = Vec::new();
        while tasks.recv_many(&mut batch, 1024).await > 0 {
            batch.drain(..).for_each(|task| task());
        }
    });
    let boxed = |send: &dyn Fn(Task)| serially(|task| send(Box::new(|| task.run())), send);
    let ours = || {
        serially(|task| strand.submit(Job::new(|| task.run())), |it| strand.submit(Job::new(it)));
    };
    let [ours, futures, tokio] = Clock::Wall.race([
        &mut |count| (0..count).for_each(|_| ours()),
        &mut |count| (0..count).for_each(|_| boxed(&|it| to_futures.unbounded_send(it).unwrap())),
        &mut |count| (0..count).for_each(|_| boxed(&|it| to_tokio.send(it).unwrap())),
    ]);
    [Some(ours), Some(futures), Some(tokio), None].map(|time| Some(time? / TASKS as f64))
}

fn main() {
    // Started first, since the allocator takes short cuts in a process with one thread.
    let (pool, runtime) = (Pool::new(), Runtime::new().unwrap());
    let mut table = Table::new("time per operation", &["replait", "futures", "tokio", "oneshot"]);
    table.row("contract, set and get", || race!(set_and_get::<Ours>, set_and_get(), |n| n));
    for steps in [1, 4, 100] {
        table.row(&format!("ready chain of {steps}"), || {
            let [ours, peer] = Clock::Cpu.race([
                &mut repeat(|n| our_steps(ready(n), steps).get().unwrap(), |n| n + steps),
                &mut repeat(|n| poll(peer_steps(future::ready(n), steps)), |n| n + steps),
            ]);
            [Some(ours), Some(peer), None, None]
        });
    }
    for steps in [1, 4, 100] {
        table.row(&format!("pending chain of {steps}"), || {
            race!(|n| our_pending_chain(n, steps), pending_chain(steps), |n| n + steps)
        });
    }
    table.row(&format!("all of {INPUTS}"), || {
        let ours = |n| combine::<Ours, _>(n, when_all).get().unwrap().iter().sum();
        race!(ours, all(), |n| INPUTS * n + INPUTS * (INPUTS - 1) / 2)
    });
    table.row(&format!("any of {INPUTS}"), || {
        race!(|n| combine::<Ours, _>(n, when_any).get().unwrap(), any(), |n| n)
    });
    table.row("hand-off between threads", || {
        Clock::Wall.race([
            &mut hand_off::<Ours>,
            &mut hand_off::<Futures>,
            &mut hand_off::<Tokio>,
            &mut hand_off::<Oneshot>,
        ])
    });
    table.row("a task through a strand", || strand(&pool, &runtime));
    table.finish();
}
