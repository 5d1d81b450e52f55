//! The runner and the sampling search.

mod budgets;
mod child;
mod coverage;
mod environment;
mod scale;
mod shapes;
mod trouble;

use replait::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use replait::thread;

/// Runs `work` on `count` threads, and gives each its number.
fn on_threads(count: usize, work: impl Fn(usize) + Sync) {
    let work = &work;
    thread::scope(|scope| (0..count).for_each(|id| _ = scope.spawn(move || work(id))));
}

/// A correct program with many behaviours.
fn count_together(threads: usize, increments: usize) {
    let count = AtomicUsize::new(0);
    on_threads(threads, |_| (0..increments).for_each(|_| _ = count.fetch_add(1, SeqCst)));
    assert_eq!(count.load(SeqCst), threads * increments);
}
