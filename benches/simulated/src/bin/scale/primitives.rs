//! Two threads use one primitive more and more often. The unit is one use.

use crate::{Workload, on_threads, per_unit};
use replait::cell::UnsafeCell;
use replait::os::Futex;
use replait::sync::atomic::{AtomicUsize, Ordering, Ordering::*, fence};
use replait::sync::{Arc, Barrier, Condvar, Mutex, OnceLock, RwLock, mpsc};
use replait::{thread, thread_local};
use std::cell::Cell;

pub const ALL: &[Workload] = &[
    ("atomic_relaxed", 100, |n| uses(n, |atomic, turn| load_and_store(atomic, turn, Relaxed))),
    ("atomic_seqcst", 100, |n| uses(n, |atomic, turn| load_and_store(atomic, turn, SeqCst))),
    ("atomic_add", 100, |n| uses(n, |atomic: &AtomicUsize, _| _ = atomic.fetch_add(1, AcqRel))),
    ("atomic_update", 100, |n| uses(n, update)),
    ("fence", 100, |n| uses(n, fenced)),
    ("cell", 100, |n| uses(n, GuardedCell::increment)),
    ("mutex", 100, |n| uses(n, |mutex: &Mutex<usize>, _| *mutex.lock().unwrap() += 1)),
    ("rwlock", 100, |n| uses(n, read_and_write)),
    ("condvar", 100, |n| uses(n, wait_for_turn)),
    ("futex", 100, futex),
    ("park", 100, park),
    ("barrier", 100, barrier),
    ("channel", 100, |n| channel(n, n)),
    ("rendezvous", 100, |n| channel(n, 0)),
    ("arc", 100, |n| uses(n, |arc: &Arc<u8>, _| drop(Arc::downgrade(&arc.clone()).upgrade()))),
    ("once", 100, |n| uses(n, |once: &OnceLock<usize>, turn| _ = once.get_or_init(|| turn))),
    ("thread_local", 100, |n| uses(n, |(), turn| LAST_TURN.set(turn))),
    ("yield", 100, |n| uses(n, |(), _| thread::yield_now())),
];

thread_local!(static LAST_TURN: Cell<usize> = const { Cell::new(0) });

/// One thread takes the even turns, and the other the odd ones.
fn take_turns(turns: usize, take: impl Fn(usize) + Sync) {
    on_threads(2, |id| (id..turns).step_by(2).for_each(&take));
}

fn uses<T: Default + Sync>(turns: usize, take: fn(&T, usize)) -> f64 {
    per_unit(turns, || {
        let shared = T::default();
        take_turns(turns, |turn| take(&shared, turn));
    })
}

fn load_and_store(atomic: &AtomicUsize, turn: usize, order: Ordering) {
    atomic.store(atomic.load(order) + turn, order);
}

fn update(atomic: &AtomicUsize, _: usize) {
    atomic.try_update(AcqRel, Acquire, |count| Some(count + 1)).unwrap();
}

fn fenced(flags: &[AtomicUsize; 2], turn: usize) {
    flags[turn % 2].store(turn, Relaxed);
    fence(SeqCst);
    flags[1 - turn % 2].load(Relaxed);
}

#[derive(Default)]
struct GuardedCell(Mutex<()>, UnsafeCell<usize>);

// SAFETY: the mutex guards the cell.
unsafe impl Sync for GuardedCell {}

impl GuardedCell {
    fn increment(&self, _: usize) {
        let _guard = self.0.lock().unwrap();
        // SAFETY: the mutex is held.
        self.1.with_mut(|count| unsafe { *count += 1 });
    }
}

fn read_and_write(lock: &RwLock<usize>, _: usize) {
    let seen = *lock.read().unwrap();
    *lock.write().unwrap() = seen + 1;
}

fn wait_for_turn((next, changed): &(Mutex<usize>, Condvar), turn: usize) {
    *changed.wait_while(next.lock().unwrap(), |next| *next != turn).unwrap() += 1;
    changed.notify_one();
}

fn futex(turns: usize) -> f64 {
    per_unit(turns, || {
        let next = Futex::new(0);
        take_turns(turns, |turn| {
            while next.load(Acquire) != turn as u32 {
                next.wait(turn as u32 - 1, None);
            }
            next.store(turn as u32 + 1, Release);
            next.wake(1);
        });
    })
}

fn park(turns: usize) -> f64 {
    per_unit(turns, || {
        let (next, main) = (AtomicUsize::new(0), thread::current());
        let play = |first, other: &thread::Thread| {
            for turn in (first..turns).step_by(2) {
                while next.load(Acquire) != turn {
                    thread::park();
                }
                next.store(turn + 1, Release);
                other.unpark();
            }
        };
        thread::scope(|scope| play(0, scope.spawn(|| play(1, &main)).thread()));
    })
}

fn barrier(turns: usize) -> f64 {
    per_unit(turns, || {
        let barrier = Barrier::new(2);
        take_turns(turns, |_| _ = barrier.wait());
    })
}

fn channel(messages: usize, bound: usize) -> f64 {
    per_unit(messages, || {
        let (sender, receiver) = mpsc::sync_channel(bound);
        thread::spawn(move || (0..messages).for_each(|message| sender.send(message).unwrap()));
        assert!(receiver.iter().eq(0..messages));
    })
}
