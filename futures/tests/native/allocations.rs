use crate::{Error, Input, pair, pairs};
use replait::time::{Duration, Instant};
use replait_futures::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::thread;

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<isize> = const { Cell::new(0) };
}

// SAFETY: it is the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.update(|count| count + 1);
        BYTES.update(|bytes| bytes + layout.size() as isize);
        // SAFETY: passed on to the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES.update(|bytes| bytes - layout.size() as isize);
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Asserts how often this thread allocates during `work`.
#[track_caller]
fn allocates<R>(expected: usize, work: impl FnOnce() -> R) -> R {
    let (count, result) = count(work);
    assert_eq!(count, expected, "allocations");
    result
}

fn count<R>(work: impl FnOnce() -> R) -> (usize, R) {
    let before = ALLOCATIONS.get();
    let result = work();
    (ALLOCATIONS.get() - before, result)
}

fn set_all(promises: Vec<Promise<u32, Error>>) {
    promises.into_iter().for_each(|promise| promise.set(1));
}

#[test]
fn a_contract_takes_one() {
    let (promise, future) = allocates(1, pair);
    allocates(0, || promise.set(7));
    assert_eq!(allocates(0, || future.get()), Ok(7));
}

#[test]
fn ready_values_and_their_inline_steps_take_none() {
    let chain = || (0..100).fold(ready(0), |chain, _| chain.then(|n| n + 1).and_then(ready));
    assert_eq!(allocates(0, || chain().get()), Ok(100));
    let (promise, future) = pair();
    promise.set(6);
    assert_eq!(allocates(0, || future.then(|n| n + 1).get()), Ok(7));
}

#[test]
fn a_step_takes_at_most_one_and_running_it_none() {
    let manual = Manual::new();
    let strand = Strand::new(manual.handle());
    let (promise, mut chain) = pair();
    for step in 0..300 {
        let big = [1; 600];
        let (count, longer) = count(|| match step % 4 {
            0 => chain.then(|n| n + 1),
            1 => chain.via(manual.handle()).then(|n| n + 1).via(Inline),
            2 => chain.via(strand.clone()).and_then(|n| Ok(n + 1)).via(Inline),
            _ => chain.then(move |n| n + big[599]),
        });
        assert!(count <= 1);
        chain = longer;
    }
    allocates(0, || promise.set(0));
    allocates(0, || manual.drain());
    assert_eq!(chain.get(), Ok(300));
}

#[test]
fn small_steps_share_their_allocations() {
    let (promise, future) = pair();
    let future = allocates(0, || future.then(|n| n));
    let (count, chain) = count(|| (0..100).fold(future, |chain, _| chain.then(|n| n + 1)));
    assert!(count <= 20, "{count}");
    promise.set(0);
    assert_eq!(chain.get(), Ok(100));
}

#[test]
fn run_spawn_and_a_bare_job_take_one() {
    let manual = Manual::new();
    let (promise, input) = pair();
    let ran = allocates(1, || run(manual.handle(), || 7));
    let spawned = allocates(1, || try_spawn(manual.handle(), input));
    allocates(1, || manual.submit(Job::new(|| ())));
    assert_eq!(allocates(0, || manual.drain()), 3);
    allocates(0, || promise.set(8));
    assert_eq!(allocates(0, || manual.drain()), 1);
    assert_eq!((ran.get(), spawned.get()), (Ok(7), Ok(8)));
    let promised = allocates(2, || {
        let future = run_with_promise(manual.handle(), |promise: Promise<u32>| promise.set(9));
        manual.drain();
        future
    });
    assert_eq!(promised.get(), Ok(9));
}

#[test]
fn unwrapping_connecting_and_detaching_take_none() {
    let ((outer, first), (inner, second), (relay, last)) = (pair(), pair(), pair());
    let flat = first.and_then(|_| second);
    allocates(0, || relay.connect(flat));
    allocates(0, || (outer.set(1), inner.set(7)));
    assert_eq!(last.get(), Ok(7));
    let (promise, future) = pair();
    allocates(0, || (future.detach(), promise.set(1)));
}

#[test]
fn a_task_takes_at_most_one() {
    let task = || {
        let task = lazy(|| 0).then(|n| n + 1).and_then(|n| Ok(n + 1)).recover_panic(|_| Ok(0));
        task.then(|n| n + 1).and_then(|n| lazy(move || n + 1)).then(|n| n + 1).then(|n| n + 1)
    };
    assert_eq!(allocates(0, || task().get()), Ok(6));
    let manual = Manual::new();
    let task = allocates(0, || task().via(manual.handle()));
    let future = allocates(1, || task.start());
    assert_eq!(allocates(0, || manual.drain()), 1);
    assert_eq!(future.get(), Ok(6));
}

#[test]
fn a_long_task_is_still_one_allocation_and_one_job() {
    macro_rules! four_steps_for_each {
        ($($one:literal)*) => {
            lazy(|| 0)$(.then(|n| n + $one).then(|n| n + 1).then(|n| n + 1).and_then(|n| Ok(n + 1)))*
        };
    }
    let task = allocates(0, || four_steps_for_each!(1 1 1 1 1 1 1 1));
    let manual = Manual::new();
    let future = allocates(1, || task.via(manual.handle()).start());
    assert_eq!(allocates(0, || manual.drain()), 1);
    assert_eq!(future.get(), Ok(32));
}

#[test]
fn combinators_take_at_most_two_for_any_number_of_inputs() {
    fn check<T>(expected: usize, combine: fn(Vec<Input>) -> Future<T, Error>) {
        for len in [1, 3, 100, 10_000] {
            let (promises, futures) = pairs(len);
            allocates(expected, || {
                let combined = combine(futures);
                set_all(promises);
                assert!(combined.get().is_ok());
            });
        }
    }
    check(2, when_all);
    check(2, when_all_settled);
    check(1, join);
    check(1, try_join);
    check(1, when_any);
    check(1, |inputs| when_any_with(FailPolicy::FirstFail, inputs));
    check(1, |inputs| when_any_with(FailPolicy::None, inputs));
    check(2, |inputs| when_some(1, inputs));
    check(2, when_majority);
    let (promise, future) = pair();
    allocates(1, || {
        let both = when_all((future, Ok("two")));
        promise.set(1);
        assert_eq!(both.get(), Ok((1, "two")));
    });
}

#[test]
fn any_takes_the_same_memory_for_any_number_of_inputs() {
    let bytes = |len| {
        let (promises, mut futures) = pairs(len);
        let before = BYTES.get();
        let any = when_any(futures.drain(..));
        let bytes = BYTES.get() - before;
        set_all(promises);
        assert_eq!(any.get(), Ok(1));
        bytes
    };
    assert_eq!(bytes(10_000), bytes(2));
}

#[test]
fn a_group_counts_a_future_with_at_most_one() {
    let (mut group, (promises, mut futures)) = (WaitGroup::new(), pairs(2));
    // The first step fits in the contract's room, and the second does not.
    let attached = allocates(0, || group.attach(futures.remove(0)));
    let attached = allocates(1, || group.attach(attached));
    allocates(0, || group.consume(futures.remove(0)));
    allocates(0, || (set_all(promises), group.wait()));
    assert_eq!(attached.peek(), Some(&Ok(1)));
}

#[test]
fn waits_take_none() {
    let (promises, mut futures) = pairs(100);
    let (last, future) = pair();
    let (mut group, event) = (WaitGroup::new(), Event::new());
    let ticket = allocates(0, || group.add());
    // std makes a thread's handle on first use.
    drop(replait::thread::current());
    let moment = Duration::from_millis(1);
    // Where the futex is not the kernel's, its table grows on first use too.
    if !cfg!(target_os = "linux") {
        assert!(!(group.wait_for(moment) || wait_for(&event, moment)));
    }
    assert!(!allocates(0, || wait_for(&mut futures, moment)));
    assert!(!allocates(0, || wait_until(&mut futures, Instant::now() + moment)));
    assert!(!allocates(0, || group.wait_for(moment) || wait_for(&event, moment)));
    let producer = thread::spawn(move || {
        thread::sleep(moment * 10);
        set_all(promises);
        thread::sleep(moment * 10);
        last.set(7);
        thread::sleep(moment * 10);
        ticket.done();
    });
    allocates(0, || wait(&mut futures));
    assert_eq!(allocates(0, || future.get()), Ok(7));
    allocates(0, || group.wait());
    producer.join().unwrap();
}

#[test]
fn sharing_and_subscribing_take_one_each() {
    let manual = Manual::new();
    let (promise, future) = pair();
    let shared = allocates(1, || future.share());
    let big = [1; 100];
    let seen =
        allocates(1, || shared.subscribe(manual.handle(), move |it| it.is_ok() && big[9] == 1));
    let unique = allocates(1, || shared.clone().into_eager());
    allocates(0, || (promise.set(7), manual.drain()));
    assert_eq!((seen.get(), unique.get()), (Ok(true), Ok(7)));
}

#[test]
fn awaiting_takes_none() {
    let (promise, mut future) = pair();
    let mut poll = || {
        std::future::Future::poll(Pin::new(&mut future), &mut Context::from_waker(Waker::noop()))
    };
    allocates(0, || {
        assert!(poll().is_pending() && poll().is_pending());
        promise.set(7);
        assert_eq!(poll(), Poll::Ready(Ok(7)));
    });
}

#[test]
fn a_loop_of_nested_futures_runs_in_constant_memory() {
    fn count_down(executor: ManualHandle, left: u32) -> Future<u32> {
        let next = executor.clone();
        try_run(executor, move || if left == 0 { ready(7) } else { count_down(next, left - 1) })
            .via(Inline)
    }
    let manual = Manual::new();
    let before = BYTES.get();
    let result = count_down(manual.handle(), 10_000).then(|n| n + 1);
    while manual.run_one() {
        assert!(BYTES.get() - before < 2_000);
    }
    assert_eq!(result.get(), Ok(8));
    assert_eq!(BYTES.get(), before);
}

#[test]
fn the_pool_queues_a_step_with_none() {
    let pool = replait_pool::Pool::builder().min_threads(1).max_threads(1).build().unwrap();
    let (promises, inputs) = pairs(10_000);
    let steps: Vec<_> = inputs.into_iter().map(|it| it.via(pool.clone()).then(|n| n + 1)).collect();
    // With its worker held up, the pool has to keep them all.
    let (release, held) = pair();
    run(pool.clone(), || held.get()).detach();
    allocates(0, || set_all(promises));
    release.set(0);
    assert_eq!(when_all(steps).get(), Ok(vec![2; 10_000]));
    pool.join().unwrap();
}
