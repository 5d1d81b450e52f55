//! What the pool holds on to. The allocator counts for the whole process, so this is one test.

use replait_pool::{Pool, Priority};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::{Duration, Instant};

const LITTLE: usize = 64 << 10;
const HOUR: Duration = Duration::from_secs(3600);

static BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it is the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        BYTES.fetch_add(layout.size(), SeqCst);
        // SAFETY: passed on to the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        BYTES.fetch_sub(layout.size(), SeqCst);
        // SAFETY: passed on to the caller.
        unsafe { System.dealloc(block, layout) }
    }
}

#[track_caller]
fn leaves_little_behind(work: impl FnOnce()) {
    let limit = BYTES.load(SeqCst) + LITTLE;
    work();
    let start = Instant::now();
    while BYTES.load(SeqCst) > limit {
        assert!(start.elapsed() < Duration::from_secs(60), "{} bytes", BYTES.load(SeqCst));
        thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn memory_follows_what_is_outstanding() {
    for min in [0, 1] {
        let builder = Pool::builder().min_threads(min).max_threads(1);
        let pool = builder.keep_alive(Duration::from_millis(10)).build().unwrap();
        for priority in [Priority::Normal, Priority::Low] {
            leaves_little_behind(|| {
                let (gate, env) = (Arc::new(Barrier::new(2)), pool.env().priority(priority));
                let held = Arc::clone(&gate);
                pool.post(move || _ = (held.wait(), held.wait())).unwrap();
                // A worker that came late would take part of the burst, in a queue small enough to keep.
                gate.wait();
                (0..20_000).for_each(|_| env.post(|| ()).unwrap());
                gate.wait();
            });
        }
        pool.join().unwrap();
    }

    let env = Pool::new().env();
    let timer = || env.timer(|_| ()).unwrap();
    let [first, restless] = [timer(), timer()];
    first.set(HOUR).unwrap();
    leaves_little_behind(|| (0..20_000).for_each(|_| _ = restless.set(2 * HOUR).unwrap()));
    leaves_little_behind(|| (0..20_000).for_each(|_| _ = timer().set(2 * HOUR).unwrap()));

    // Each expiry has the clock sort an arming that is then withdrawn.
    let (sender, expired) = mpsc::channel();
    let alarm = env.timer(move |_| sender.send(()).unwrap()).unwrap();
    let many = [(); 100].map(|()| timer());
    leaves_little_behind(|| {
        for _ in 0..100 {
            many.iter().for_each(|timer| _ = timer.set(2 * HOUR).unwrap());
            alarm.set(Duration::ZERO).unwrap();
            expired.recv().unwrap();
        }
    });
}
