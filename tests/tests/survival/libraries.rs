//! A failed run unwinds its threads at any step. The pool and the futures stay sound through that.

use crate::OnDrop;
use replait::sync::Arc;
use replait::sync::atomic::Ordering::SeqCst;
use replait::time::Duration;
use replait::{FailureKind, Sim, thread};
use replait_futures::{Event, Future, Strand, WaitGroup, contract, lazy, run};
use replait_pool::{Context, Group, Pool};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicIsize};

struct Racy(replait::cell::UnsafeCell<()>);
// SAFETY: it holds no data.
unsafe impl Sync for Racy {}

#[test]
fn a_scope_of_the_pool_outlasts_its_callbacks_in_a_failed_run() {
    let dangled = AtomicBool::new(false);
    for seed in 0..200 {
        let outcome = Sim::new().seed(seed).shrink(false).try_check(|| {
            let pool = Pool::builder().min_threads(3).spins(0).build().unwrap();
            let racy = Arc::new(Racy(().into()));
            let is_gone = std::sync::Arc::new(AtomicBool::new(false));
            let _borrowed = OnDrop(|| is_gone.store(true, SeqCst));
            pool.scope(|env| {
                for _ in 0..3 {
                    let (racy, is_gone, dangled) = (racy.clone(), is_gone.clone(), &dangled);
                    let callback = move || {
                        let _uses = OnDrop(|| _ = dangled.fetch_or(is_gone.load(SeqCst), SeqCst));
                        racy.0.with_mut(|_| thread::yield_now());
                    };
                    env.post(callback).unwrap();
                }
            });
        });
        assert_eq!(outcome.unwrap_err().kind(), FailureKind::Race);
    }
    assert!(!dangled.into_inner());
}

#[test]
fn a_wait_for_futures_leaves_nothing_on_its_stack_in_a_failed_run() {
    for seed in 0..200 {
        let outcome = Sim::new().seed(seed).shrink(false).try_check(|| {
            let racy = Arc::new(Racy(().into()));
            let mut futures: [Future<()>; 3] = [(); 3].map(|()| {
                let (racy, (promise, future)) = (racy.clone(), contract());
                thread::spawn(move || {
                    racy.0.with_mut(|_| thread::yield_now());
                    promise.set(());
                });
                future
            });
            let _ = catch_unwind(AssertUnwindSafe(|| replait_futures::wait(&mut futures)));
            scribble();
        });
        assert_eq!(outcome.unwrap_err().kind(), FailureKind::Race);
    }

    #[inline(never)]
    fn scribble() {
        std::hint::black_box(&mut [0xab_u8; 8 << 10]);
    }
}

/// A value that panics if it is dropped twice. `LIVE` counts them.
struct Token(usize);
const FRESH: usize = 0x5eed_5eed;
static DOUBLE: AtomicIsize = AtomicIsize::new(0);
fn token() -> Box<Token> {
    Box::new(Token(FRESH))
}
impl Drop for Token {
    fn drop(&mut self) {
        if std::mem::replace(&mut self.0, 0) != FRESH {
            DOUBLE.fetch_add(1, SeqCst);
        }
    }
}
impl Clone for Token {
    fn clone(&self) -> Self {
        Token(self.0)
    }
}

fn cut_at_every_step(body: impl Fn(&Pool) + Sync) {
    let seeds: u64 = std::env::var("SEEDS").map_or(2, |it| it.parse().unwrap());
    for seed in 0..seeds {
        for steps in 1.. {
            let sim = Sim::new().seed(seed).runs(1).shrink(false).max_steps(steps);
            let outcome =
                sim.try_check(|| body(&Pool::builder().max_threads(2).spins(0).build().unwrap()));
            assert_eq!(DOUBLE.load(SeqCst), 0, "seed {seed}, {steps} steps");
            match outcome {
                Ok(_) => break,
                Err(failure) => assert_eq!(failure.kind(), FailureKind::Incomplete, "{failure}"),
            }
        }
    }
}

#[test]
fn cut_chains() {
    cut_at_every_step(|pool| {
        let (inner, kept) = (pool.clone(), token());
        let chain = run(pool.clone(), token).then(move |it| (it, kept));
        let chain = chain.and_then(move |it| run(inner, || it)).then_inline(|it| it.0);
        let task = lazy(token).then(|it| it).via(pool.clone()).start();
        drop((chain.get(), task.get()));
    });
}

#[test]
fn cut_combinators() {
    cut_at_every_step(|pool| {
        let three = || [(); 3].map(|()| run(pool.clone(), token));
        drop(replait_futures::when_all(three()).get());
        drop(replait_futures::when_any(three()).get());
        drop(replait_futures::when_some(2, three()).get());
    });
}

#[test]
fn cut_sharing() {
    cut_at_every_step(|pool| {
        let strand = Strand::new(pool.clone());
        let shared = run(strand.clone(), token).share();
        let (mut group, event) = (WaitGroup::new(), Arc::new(Event::new()));
        let (theirs, set) = (shared.clone(), event.clone());
        let awaited = replait_futures::spawn(strand.clone(), async move { theirs.await });
        group.consume(run(strand, move || set.set()));
        let heard = event.future().then(|()| token());
        group.wait();
        drop((shared.get(), awaited.get(), heard.get()));
    });
}

#[test]
fn cut_objects() {
    cut_at_every_step(|pool| {
        let (group, context, kept) = (Group::new(), Context::new(), token());
        let timer = pool.env().group(&group).timer(move |_| drop(kept.clone())).unwrap();
        timer.set(Duration::from_millis(1)).unwrap();
        pool.env().request(&context, token, drop).unwrap();
        context.run().unwrap();
        let borrowed = token();
        pool.scope(|env| env.work(|_| drop(borrowed.clone()))?.submit()).unwrap();
        group.cancel().unwrap();
    });
}
