//! The pool on real threads. `cargo test -p replait-pool` builds this without the simulator.

use replait_futures::{Executor, Job};
use replait_pool::{Builder, Error, Event, Group, Outcome, Pool, Priority, Schedule, Wake};
use std::assert_matches;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

/// Workers retire almost at once, so that they come and go throughout a test.
fn builders() -> impl Iterator<Item = Builder> {
    [Wake::Condvar, Wake::Pipe, Wake::Futex].into_iter().flat_map(|wake| {
        [0, 8].map(|spins| {
            let keep_alive = Duration::from_micros(50);
            Pool::builder().wake(wake).spins(spins).max_threads(4).keep_alive(keep_alive)
        })
    })
}

fn pools() -> impl Iterator<Item = Pool> {
    builders().map(|builder| builder.build().unwrap())
}

fn on_threads(count: usize, body: impl Fn() + Sync) {
    thread::scope(|scope| (0..count).for_each(|_| _ = scope.spawn(&body)));
}

#[derive(Default)]
struct Tally {
    ran: AtomicU64,
    dropped: AtomicU64,
}

struct Token(Arc<Tally>);

impl Token {
    fn run(self) {
        self.0.ran.fetch_add(1, SeqCst);
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        self.0.dropped.fetch_add(1, SeqCst);
    }
}

#[test]
fn every_job_of_many_producers_runs_once() {
    for pool in pools() {
        let tally = Arc::new(Tally::default());
        let token = || Token(Arc::clone(&tally));
        on_threads(3, || {
            for round in 0..1000 {
                let [a, b, c, d] = [token(), token(), token(), token()];
                let (inner, too_big_to_store_in_place) = (pool.clone(), [round; 8]);
                pool.post(move || inner.post(|| a.run()).unwrap()).unwrap();
                pool.submit(Job::new(|| b.run()));
                pool.env().priority(Priority::High).post(|| c.run()).unwrap();
                let low = move || {
                    assert_eq!(too_big_to_store_in_place, [round; 8]);
                    d.run();
                };
                pool.env().priority(Priority::Low).post(low).unwrap();
                if round % 250 == 0 {
                    pool.set_max_threads(1 + round / 250);
                    thread::sleep(Duration::from_micros(200));
                }
            }
        });
        pool.join().unwrap();
        assert_eq!((tally.ran.load(SeqCst), tally.dropped.load(SeqCst)), (12_000, 12_000));
    }
}

#[test]
fn one_worker_keeps_the_order_as_its_queue_wraps_and_grows() {
    /// Visits a binary tree level by level, so the queue is popped once for each two pushes.
    fn visit(pool: &Pool, node: u32, visited: mpsc::Sender<u32>) {
        let job = {
            let pool = pool.clone();
            move || {
                visited.send(node).unwrap();
                for child in [2 * node, 2 * node + 1].into_iter().filter(|&child| child < 1000) {
                    visit(&pool, child, visited.clone());
                }
            }
        };
        if node.is_multiple_of(7) { pool.submit(Job::new(job)) } else { pool.post(job).unwrap() }
    }

    let (pool, (sender, visited)) =
        (Pool::builder().max_threads(1).build().unwrap(), mpsc::channel());
    visit(&pool, 1, sender);
    assert_eq!(Vec::from_iter(visited), Vec::from_iter(1..1000));
    pool.join().unwrap();
}

#[test]
fn no_job_is_stranded_as_workers_sleep_and_retire() {
    for pool in pools() {
        let (sender, receiver) = mpsc::channel();
        for round in 0..200 {
            let sender = sender.clone();
            pool.post(move || sender.send(round).unwrap()).unwrap();
            assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(round));
            thread::sleep(Duration::from_micros(round / 2));
        }
        pool.join().unwrap();
    }
}

#[test]
fn a_stop_runs_or_drops_each_job_once() {
    for hard in [false, true] {
        for pool in pools() {
            let (tally, accepted) = (Arc::new(Tally::default()), AtomicU64::new(0));
            on_threads(3, || {
                for _ in 0..1000 {
                    let token = Token(Arc::clone(&tally));
                    if pool.post(|| token.run()).is_ok() && accepted.fetch_add(1, SeqCst) == 1500 {
                        if hard { pool.hard_stop() } else { pool.stop() }
                    }
                }
            });
            pool.join().unwrap();
            let (ran, accepted) = (tally.ran.load(SeqCst), accepted.into_inner());
            assert!(if hard { ran <= accepted } else { ran == accepted }, "{ran} of {accepted}");
            assert_eq!(tally.dropped.load(SeqCst), 3000);
        }
    }
}

#[test]
fn each_submit_is_called_or_discarded() {
    for pool in pools() {
        let settled = AtomicU64::new(0);
        pool.scope(|env| {
            let work = env.work(|_| _ = settled.fetch_add(1, SeqCst)).unwrap();
            on_threads(3, || {
                for round in 0..1000 {
                    work.submit().unwrap();
                    match round % 100 {
                        0 => work.wait().unwrap(),
                        50 => _ = settled.fetch_add(work.cancel().unwrap(), SeqCst),
                        _ => {}
                    }
                }
            });
        });
        assert_eq!(settled.into_inner(), 3000);
        pool.join().unwrap();
    }
}

#[test]
fn each_arming_is_called_or_withdrawn() {
    for pool in pools() {
        let (settled, event) = (AtomicU64::new(0), Event::auto_reset());
        let settle = |yes: bool| _ = settled.fetch_add(yes.into(), SeqCst);
        pool.scope(|env| {
            let timer = env.timer(|_| settle(true)).unwrap();
            let wait = env.wait(|_, _: Outcome| settle(true)).unwrap();
            on_threads(2, || {
                for round in 0..200 {
                    let delay = Duration::from_micros(round % 100);
                    settle(timer.set(delay).unwrap());
                    settle(wait.arm_timeout(&event, delay).unwrap());
                    thread::sleep(Duration::from_micros(20));
                    if round % 3 == 0 {
                        event.set();
                    }
                    settle(timer.disarm());
                    settle(wait.disarm());
                }
            });
        });
        assert_eq!(settled.into_inner(), 800);
        pool.join().unwrap();
    }
}

#[test]
fn nothing_runs_after_its_group_has_closed() {
    for pool in pools() {
        let group = Group::new();
        for round in 0..50 {
            let (closed, env) = (Arc::new(AtomicBool::new(false)), pool.env().group(&group));
            let [seen_by_timer, seen_by_work] = [Arc::clone(&closed), Arc::clone(&closed)];
            let timer = env.timer(move |_| assert!(!seen_by_timer.load(SeqCst))).unwrap();
            timer.set(Schedule::after(Duration::ZERO).every(Duration::from_micros(50))).unwrap();
            let work = env.work(move |call| {
                _ = call.submit();
                assert!(!seen_by_work.load(SeqCst));
            });
            let work = work.unwrap();
            work.submit().unwrap();
            thread::sleep(Duration::from_micros(100));
            if round % 2 == 0 { group.drain() } else { group.cancel().map(drop) }.unwrap();
            closed.store(true, SeqCst);
            assert_matches!(work.submit(), Err(Error::Closed));
            assert_eq!(Arc::strong_count(&closed), 1, "the callbacks are dropped");
        }
        pool.join().unwrap();
    }
}

#[test]
fn a_worker_gets_the_stack_that_was_asked_for() {
    const FRAME: usize = 64 << 10;
    fn descend(levels: usize) -> usize {
        let frame = [1_u8; FRAME];
        let below = if levels > 1 { descend(levels - 1) } else { 0 };
        below + usize::from(std::hint::black_box(&frame)[levels])
    }

    // Three times what std's default stack would hold.
    let pool = Pool::builder().stack_size(32 << 20).build().unwrap();
    pool.post(|| assert_eq!(descend(96), 96)).unwrap();
    pool.join().unwrap();
}

#[test]
fn a_thread_that_the_system_refuses_is_an_error() {
    let pool = Pool::builder().stack_size(usize::MAX / 4).build().unwrap();
    assert_matches!(pool.post(|| unreachable!()), Err(Error::Spawn(_)));
    pool.set_stack_size(1 << 20);
    let mut ran = false;
    pool.scope(|env| env.post(|| ran = true)).unwrap();
    assert!(ran);
}
