//! More and more threads, objects, timers and tasks. The unit is one of them, or for `step_*` one
//! operation among that many threads.

use crate::{Workload, on_threads, per_unit};
use replait::sync::atomic::{AtomicUsize, Ordering::*};
use replait::sync::{Arc, Barrier, Mutex};
use replait::time::Duration;
use replait::{alloc, task, thread};

pub const ALL: &[Workload] = &[
    ("step_own_atomic", 10, own_atomic),
    ("step_shared_atomic", 10, shared_atomic),
    ("step_mutex", 10, mutex),
    ("step_own_atomic", 100, own_atomic),
    ("step_shared_atomic", 100, shared_atomic),
    ("step_mutex", 100, mutex),
    ("threads_barrier", 100, barrier),
    ("threads_in_turn", 100, |n| per_unit(n, || (0..n).for_each(|_| on_threads(1, drop)))),
    ("objects_atomic", 100, |n| objects(n, |it: &AtomicUsize| _ = it.fetch_add(1, AcqRel))),
    ("objects_mutex", 100, |n| objects(n, |it: &Mutex<usize>| *it.lock().unwrap() += 1)),
    ("objects_arc", 100, |n| objects(n, |it: &Arc<usize>| drop(it.clone()))),
    ("objects_raw", 100, raw_blocks),
    ("timers_in_turn", 100, |n| per_unit(n, || (0..n).map(delay).for_each(thread::sleep))),
    ("timers_at_once", 10, |n| per_unit(n, || on_threads(n, |id| thread::sleep(delay(id))))),
    ("tasks_yield", 10, |n| tasks(n, |_| task::yield_now())),
    ("tasks_sleep", 10, |n| tasks(n, |id| task::sleep(delay(id)))),
];

const STEPS: usize = 10;

fn delay(id: usize) -> Duration {
    Duration::from_millis(1 + id as u64 * 37 % 1_000)
}

fn steps<T: Default + Sync>(threads: usize, step: impl Fn(&T, &AtomicUsize) + Sync) -> f64 {
    per_unit(threads * STEPS, || {
        let shared = T::default();
        on_threads(threads, |_| {
            let own = AtomicUsize::new(0);
            (0..STEPS).for_each(|_| step(&shared, &own));
        });
    })
}

fn own_atomic(threads: usize) -> f64 {
    steps(threads, |(), own| _ = own.fetch_add(1, SeqCst))
}

fn shared_atomic(threads: usize) -> f64 {
    steps(threads, |shared: &AtomicUsize, _| _ = shared.fetch_add(1, SeqCst))
}

fn mutex(threads: usize) -> f64 {
    steps(threads, |shared: &Mutex<usize>, _| *shared.lock().unwrap() += 1)
}

fn barrier(threads: usize) -> f64 {
    per_unit(threads, || {
        let barrier = Barrier::new(threads);
        on_threads(threads, |_| _ = barrier.wait());
    })
}

fn objects<T: Default + Sync>(count: usize, visit: fn(&T)) -> f64 {
    per_unit(count, || {
        let objects: Vec<T> = (0..count).map(|_| T::default()).collect();
        on_threads(2, |_| objects.iter().for_each(visit));
    })
}

fn raw_blocks(count: usize) -> f64 {
    per_unit(count, || {
        let blocks: Vec<_> = (0..count).map(|_| alloc::new(AtomicUsize::new(0))).collect();
        for block in blocks {
            // SAFETY: the block is alive until it is freed here.
            unsafe {
                block.as_ref().store(1, Relaxed);
                alloc::free(block);
            }
        }
    })
}

fn tasks<F: Future<Output = ()> + Send + 'static>(count: usize, body: fn(usize) -> F) -> f64 {
    per_unit(count, || {
        task::block_on(async {
            let tasks: Vec<_> = (0..count).map(|id| task::spawn(body(id))).collect();
            for task in tasks {
                task.await.unwrap();
            }
        });
    })
}
