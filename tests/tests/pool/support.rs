//! Runs a test for each way of waking, and watches it without disturbing it.

use replait::sync::{Condvar, Mutex};
use replait::time::{Duration, Instant};
use replait::{Fault, Sim, thread};
use replait_pool::{Builder, Environment, Pool, Wake};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub const WAKES: [Wake; 3] = [Wake::Condvar, Wake::Pipe, Wake::Futex];

/// Evaluates `$value`, usually a `move` closure, with clones of the named variables.
macro_rules! with {
    ([$($name:ident),*], $value:expr) => {{
        $(let $name = $name.clone();)*
        $value
    }};
}

pub fn sim() -> Sim {
    if std::env::var_os("REPLAIT_RUNS").is_some() { Sim::new() } else { Sim::new().runs(200) }
}

/// A pool whose workers never retire, so that no idle timeout can make up for a lost wake-up.
pub fn builder(wake: Wake) -> Builder {
    Pool::builder().wake(wake).keep_alive(Duration::MAX).max_threads(2).spins(0)
}

pub fn check_on(sim: impl Fn() -> Sim, test: impl Fn(Builder) + Sync) {
    for wake in WAKES {
        sim().check(|| {
            let start = Instant::now();
            test(builder(wake).keep_alive(DAY).spins(replait::choose(2) as u32));
            assert!(start.elapsed() < DAY, "only an idle timeout kept the pool going");
        });
    }
}

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Any thread may stall at any step, for up to a minute.
pub fn check(test: impl Fn(Builder) + Sync) {
    check_on(|| sim().max_stall(Duration::from_secs(60)), test);
}

/// No thread stalls, so a sleep ends only once everything else has come to rest.
pub fn check_on_time(test: impl Fn(Builder) + Sync) {
    check_on(|| sim().max_stall(Duration::ZERO), test);
}

/// Like [`check_on_time`], but any thread may fail to start.
pub fn check_failing_spawns(test: impl Fn(Builder) + Sync) {
    check_on(|| sim().max_stall(Duration::ZERO).fault(Fault::SpawnFailure, true), test);
}

pub fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn sleep(millis: u64) {
    thread::sleep(ms(millis));
}

pub fn thread_name() -> String {
    thread::current().name().unwrap_or_default().to_owned()
}

/// The message that `code` panics with.
pub fn panic_of<R>(code: impl FnOnce() -> R) -> &'static str {
    let panic = catch_unwind(AssertUnwindSafe(code)).err().expect("a panic");
    *panic.downcast().expect("a literal message")
}

/// Panics without the panic hook's output.
pub fn raise(message: &'static str) {
    std::panic::resume_unwind(Box::new(message));
}

/// What has happened, in order. It uses std's lock, so it adds no step and no synchronisation.
pub struct Log<T>(Arc<std::sync::Mutex<Vec<T>>>);

impl<T: Clone + Send + Sync + 'static> Log<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn push(&self, entry: T) {
        self.0.lock().unwrap().push(entry);
    }

    pub fn all(&self) -> Vec<T> {
        self.0.lock().unwrap().clone()
    }

    pub fn count(&self) -> usize {
        self.all().len()
    }

    /// A job that logs `entry`.
    pub fn job(&self, entry: T) -> impl Fn() + Send + Sync + use<T> {
        let log = self.clone();
        move || log.push(entry.clone())
    }

    /// A value that logs `entry` when it is dropped.
    pub fn on_drop(&self, entry: T) -> OnDrop {
        OnDrop(Box::new(self.job(entry)))
    }

    /// A job that logs `ran` if it runs, and `dropped` either way.
    pub fn watched(&self, ran: T, dropped: T) -> impl Fn() + Send + Sync + use<T> {
        let (job, guard) = (self.job(ran), self.on_drop(dropped));
        move || {
            let _owned = &guard;
            job();
        }
    }
}

impl<T> Clone for Log<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

pub struct OnDrop(pub Box<dyn Fn() + Send + Sync>);

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.0();
    }
}

/// Holds threads up until it has been opened a number of times.
#[derive(Clone)]
pub struct Gate(Arc<(Mutex<usize>, Condvar)>);

impl Gate {
    pub fn new(openings: usize) -> Self {
        Self(Arc::new((Mutex::new(openings), Condvar::new())))
    }

    pub fn open(&self) {
        let (left, opened) = &*self.0;
        let mut left = left.lock().unwrap();
        *left = left.saturating_sub(1);
        opened.notify_all();
    }

    pub fn pass(&self) {
        let (left, opened) = &*self.0;
        drop(opened.wait_while(left.lock().unwrap(), |left| *left > 0));
    }

    /// Opens and passes, so it returns only if enough threads run at once.
    pub fn meet(&self) {
        self.open();
        self.pass();
    }
}

/// Keeps one worker busy until the returned gate is opened.
pub fn occupy(env: &Environment<'_>) -> Gate {
    let (started, release) = (Gate::new(1), Gate::new(1));
    env.post(with!([started, release], move || {
        started.open();
        release.pass();
    }))
    .unwrap();
    started.pass();
    release
}

/// A pool whose only worker is busy until the returned gate is opened.
pub fn blocked(builder: Builder) -> (Pool, Gate) {
    let pool = builder.max_threads(1).build().unwrap();
    let release = occupy(&pool.env());
    (pool, release)
}

/// Virtual milliseconds since this call.
pub fn stopwatch() -> impl Fn() -> u64 + Copy + Send + Sync {
    let start = Instant::now();
    move || start.elapsed().as_millis() as u64
}
