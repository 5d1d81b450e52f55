//! The pool beside rayon, `threadpool` and tokio, each with one thread for each CPU.

use crossbeam_utils::CachePadded;
use harness::{Clock, Table, selected};
use replait_pool::{Pool, Timer, Wake};
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::task::{Context, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};
use threadpool::ThreadPool;
use tokio::runtime::Runtime;
use tokio::time::Sleep;

const JOBS: usize = 1_000_000;
/// A binary tree of this depth has about a million jobs.
const DEPTH: u32 = 19;
const TIMERS: u64 = 100_000;

trait Contender: Sync + 'static {
    fn post(&self, job: impl FnOnce() + Send + 'static);
}

impl Contender for Pool {
    fn post(&self, job: impl FnOnce() + Send + 'static) {
        Pool::post(self, job).unwrap();
    }
}

impl Contender for rayon::ThreadPool {
    fn post(&self, job: impl FnOnce() + Send + 'static) {
        self.spawn(job);
    }
}

impl Contender for ThreadPool {
    fn post(&self, job: impl FnOnce() + Send + 'static) {
        self.execute(job);
    }
}

impl Contender for Runtime {
    fn post(&self, job: impl FnOnce() + Send + 'static) {
        self.spawn(async { job() });
    }
}

/// Counts jobs down. It has a cache line to itself, or it would slow whichever contender's statics
/// the linker puts beside it.
static LEFT: CachePadded<AtomicUsize> = CachePadded::new(AtomicUsize::new(0));
static MAIN: OnceLock<Thread> = OnceLock::new();

fn count_down() {
    if LEFT.fetch_sub(1, Ordering::SeqCst) == 1 {
        MAIN.wait().unpark();
    }
}

/// The seconds from calling `start` until `jobs` jobs have counted down.
fn time_jobs(jobs: usize, start: impl FnOnce()) -> f64 {
    LEFT.store(jobs, Ordering::SeqCst);
    let (seconds, ()) = Clock::Wall.time(|| {
        start();
        while LEFT.load(Ordering::SeqCst) > 0 {
            thread::park();
        }
    });
    seconds
}

fn produce(pool: &'static impl Contender, jobs: usize) {
    for job in 0..jobs {
        pool.post(move || {
            std::hint::black_box(job);
            count_down();
        });
    }
}

fn one_producer(pool: &'static impl Contender) -> f64 {
    time_jobs(JOBS, || produce(pool, JOBS))
}

fn four_producers(pool: &'static impl Contender) -> f64 {
    time_jobs(JOBS, || {
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| produce(pool, JOBS / 4))));
    })
}

fn jobs_submit_jobs(pool: &'static impl Contender) -> f64 {
    fn branch(pool: &'static impl Contender, depth: u32) {
        pool.post(move || match depth {
            0 => count_down(),
            _ => (0..2).for_each(|_| branch(pool, depth - 1)),
        });
    }
    time_jobs(1 << DEPTH, || branch(pool, DEPTH))
}

/// The seconds from a submit to the job's first instruction, once every worker is asleep.
fn wake_idle(pool: &'static impl Contender) -> f64 {
    let (sender, receiver) = mpsc::sync_channel(1);
    thread::sleep(Duration::from_millis(1));
    let start = Instant::now();
    pool.post(move || sender.send(start.elapsed()).unwrap());
    receiver.recv().unwrap().as_secs_f64()
}

/// Timeouts of one to two minutes, in no order. Both sides have made room for them beforehand.
fn delays() -> impl Iterator<Item = Duration> {
    (0..TIMERS).map(|timer| Duration::from_millis(60_000 + timer * 7919 % 60_000))
}

fn our_timers(timers: &[Timer]) -> f64 {
    let (seconds, ()) = Clock::Wall.time(|| {
        timers.iter().zip(delays()).for_each(|(timer, delay)| _ = timer.set(delay).unwrap());
        timers.iter().for_each(|timer| assert!(timer.disarm()));
    });
    seconds
}

/// A bare `Sleep` is tokio's cheapest timer: it has no task behind it.
fn tokio_timers(runtime: &Runtime, slots: &mut [Pin<Box<Option<Sleep>>>]) -> f64 {
    let (_entered, mut context) = (runtime.enter(), Context::from_waker(Waker::noop()));
    let (seconds, ()) = Clock::Wall.time(|| {
        for (slot, delay) in slots.iter_mut().zip(delays()) {
            slot.set(Some(tokio::time::sleep(delay)));
            assert!(slot.as_mut().as_pin_mut().unwrap().poll(&mut context).is_pending());
        }
        slots.iter_mut().for_each(|slot| slot.set(None));
    });
    seconds
}

/// Each contender's median. They take turns, so that a noisy spell hits them all alike.
fn medians<const N: usize>(rounds: usize, mut round: impl FnMut() -> [f64; N]) -> [f64; N] {
    round();
    let mut samples: Vec<[f64; N]> = (0..rounds).map(|_| round()).collect();
    std::array::from_fn(|lane| {
        samples.sort_by(|a, b| a[lane].total_cmp(&b[lane]));
        samples[rounds / 2][lane]
    })
}

macro_rules! job_rows {
    ($table:ident, $($pool:ident),*) => {
        $table.row("one producer", || medians(5, || [$(one_producer($pool)),*]));
        $table.row("four producers", || medians(5, || [$(four_producers($pool)),*]));
        $table.row("jobs submit jobs", || medians(5, || [$(jobs_submit_jobs($pool)),*]));
        $table.row("wake an idle pool", || medians(501, || [$(wake_idle($pool)),*]));
    };
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn main() {
    MAIN.get_or_init(thread::current);
    let threads = thread::available_parallelism().map_or(1, usize::from);
    let [futex, condvar, pipe] = [Wake::Futex, Wake::Condvar, Wake::Pipe].map(|wake| {
        leak(Pool::builder().min_threads(threads).max_threads(threads).wake(wake).build().unwrap())
    });
    let timers: Vec<Timer> = delays().map(|_| futex.env().timer(|_| ()).unwrap()).collect();

    if selected("wake an idle pool") {
        thread::sleep(Duration::from_millis(100));
        let (seconds, ()) = Clock::Cpu.time(|| thread::sleep(Duration::from_secs(1)));
        println!("three idle pools and this thread: {:.0} us of CPU in 1 s\n", seconds * 1e6);
    }

    let mut ways = Table::new("the three ways of waking", &["futex", "condvar", "pipe"]);
    job_rows!(ways, futex, condvar, pipe);

    let rayon = leak(rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    let threadpool = leak(ThreadPool::new(threads));
    let mut tokio = tokio::runtime::Builder::new_multi_thread();
    let tokio = leak(tokio.worker_threads(threads).enable_time().build().unwrap());

    let title = format!("\nwall time with {threads} threads");
    let mut table = Table::new(&title, &["replait", "rayon", "threadpool", "tokio"]);
    job_rows!(table, futex, rayon, threadpool, tokio);
    table.row("arm and cancel timers", || {
        let mut slots: Vec<_> = delays().map(|_| Box::pin(None)).collect();
        let [ours, theirs] = medians(9, || [our_timers(&timers), tokio_timers(tokio, &mut slots)]);
        [Some(ours), None, None, Some(theirs)]
    });
    table.finish();
}
