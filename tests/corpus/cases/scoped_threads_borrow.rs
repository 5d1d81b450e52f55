//! Scoped threads write disjoint parts of a stack array and bump a borrowed atomic.
//! Right verdict: pass. Leaving the scope waits for them and makes their writes visible.

use super::rt;
use rt::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub fn run() {
    let mut halves = [0usize; 2];
    let finished = AtomicUsize::new(0);
    rt::thread::scope(|scope| {
        for (i, half) in halves.iter_mut().enumerate() {
            let finished = &finished;
            scope.spawn(move || {
                *half = i + 1;
                finished.fetch_add(1, Relaxed);
            });
        }
    });
    assert_eq!((halves, finished.load(Relaxed)), ([1, 2], 2));
}
