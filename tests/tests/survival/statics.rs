//! Statics start afresh in each run, whoever else uses them.

use crate::{OnDrop, fails};
use replait::FailureKind::{Deadlock, Nondeterminism, Panic};
use replait::hash::HashSet;
use replait::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use replait::sync::{Arc, Barrier, LazyLock, Mutex, Once, OnceLock, RwLock};
use replait::{Sim, thread};
use replait_tests::outcomes;

/// Runs searches on several OS threads at once, as the test harness does.
fn at_once(body: impl Fn(usize) + Sync) {
    std::thread::scope(|scope| {
        for index in 0..3 {
            let body = &body;
            scope.spawn(move || Sim::new().runs(500).check(|| body(index)));
        }
    });
}

#[test]
fn searches_that_run_at_once_each_have_their_own() {
    static COUNT: AtomicUsize = AtomicUsize::new(5);
    static ONCE: Once = Once::new();
    static CELL: OnceLock<Arc<usize>> = OnceLock::new();
    static LIST: LazyLock<Mutex<Vec<usize>>> = LazyLock::new(Mutex::default);
    // What an ordinary test initialises does not show either.
    ONCE.call_once(|| {});
    CELL.get_or_init(|| Arc::new(9));
    LIST.lock().unwrap().push(9);
    at_once(|index| {
        ONCE.call_once(|| _ = COUNT.fetch_add(1, SeqCst));
        thread::spawn(move || LIST.lock().unwrap().push(index)).join().unwrap();
        assert_eq!((COUNT.load(SeqCst), **CELL.get_or_init(|| Arc::new(index))), (6, index));
        assert_eq!(*LIST.lock().unwrap(), [index]);
    });
    assert_eq!((COUNT.load(SeqCst), **CELL.get().unwrap()), (5, 9));
}

#[test]
fn what_was_set_before_the_search_shows_in_every_run() {
    let (limit, name) = (AtomicUsize::new(0), OnceLock::new());
    limit.store(3, SeqCst);
    name.set("set up").unwrap();
    let made: LazyLock<u8> = LazyLock::from(7);
    Sim::new().runs(10).check(|| {
        assert_eq!((limit.swap(0, SeqCst), name.get(), *made), (3, Some(&"set up"), 7));
    });
}

#[test]
fn a_static_lock_keeps_out_other_searches_and_real_threads() {
    static LOCKS: [Mutex<usize>; 2] = [const { Mutex::new(0) }; 2];
    let increment = |lock: &Mutex<usize>| {
        let mut count = lock.lock().unwrap();
        let old = *count;
        thread::yield_now();
        *count = old + 1;
    };
    let both =
        || thread::scope(|scope| LOCKS.iter().for_each(|it| drop(scope.spawn(|| increment(it)))));
    Sim::new().runs(1).check(both);
    let runs = std::sync::atomic::AtomicUsize::new(1);
    std::thread::scope(|scope| {
        scope.spawn(|| (0..100).for_each(|_| increment(&LOCKS[0])));
        at_once(|_| {
            both();
            runs.fetch_add(1, SeqCst);
        });
    });
    let runs = runs.into_inner();
    assert_eq!(LOCKS.each_ref().map(|it| *it.lock().unwrap()), [runs + 100, runs]);
}

#[test]
fn a_failure_that_feeds_on_a_static_locks_data_says_so() {
    static RUNS: Mutex<u32> = Mutex::new(0);
    let count = || {
        let mut runs = RUNS.lock().unwrap();
        *runs += 1;
        *runs
    };
    let failure = fails(Nondeterminism, || assert_eq!(count(), 1));
    assert!(failure.to_string().contains("in a static lock"), "{failure}");
    let failure = fails(Panic, || assert!(count() == 1));
    assert!(failure.to_string().contains("a lock that other runs have used"), "{failure}");
}

#[test]
fn poison_ends_with_its_run() {
    static LOCK: Mutex<()> = Mutex::new(());
    let failure = fails(Panic, || {
        let _guard = LOCK.lock().unwrap();
        panic!("while holding it");
    });
    assert!(failure.message().contains("while holding it"), "{failure}");
    assert!(LOCK.lock().is_ok());
}

#[test]
fn a_lock_that_a_failed_run_never_gave_back_is_free_in_the_next() {
    static MUTEX: Mutex<()> = Mutex::new(());
    static LOCK: RwLock<()> = RwLock::new(());
    fails(Deadlock, || {
        let _guards = (MUTEX.lock(), LOCK.read());
        let _stuck = OnDrop(|| _ = Barrier::new(2).wait());
        Barrier::new(2).wait();
    });
    Sim::new().runs(10).check(|| drop((MUTEX.lock().unwrap(), LOCK.write().unwrap())));
}

#[test]
fn a_writer_waits_for_real_readers_even_after_a_run_has_lost_a_share() {
    static LOCK: RwLock<u8> = RwLock::new(0);
    Sim::new().runs(1).check(|| std::mem::forget(LOCK.read()));
    std::thread::scope(|scope| {
        let reader = LOCK.read().unwrap();
        scope.spawn(|| Sim::new().runs(1).check(|| *LOCK.write().unwrap() = 1));
        std::thread::sleep(std::time::Duration::from_millis(100));
        assert_eq!(*reader, 0);
    });
    assert_eq!(*LOCK.read().unwrap(), 1);
}

#[test]
fn a_statics_destructor_cannot_fail_a_run() {
    static LATER: LazyLock<Arc<u8>> = LazyLock::new(Arc::default);
    static FIRST: LazyLock<OnDrop<fn()>> = LazyLock::new(|| OnDrop(|| assert_eq!(**LATER, 1)));
    Sim::new().runs(10).check(|| _ = (&*FIRST, &*LATER));
}

#[test]
fn a_statics_destructor_may_use_thread_locals() {
    replait::thread_local!(static CACHE: Arc<u8> = Arc::default());
    static USER: LazyLock<OnDrop<fn()>> = LazyLock::new(|| OnDrop(|| CACHE.with(|_| ())));
    Sim::new().runs(1).check(|| _ = &*USER);
}

#[test]
fn the_seeded_hasher_gives_one_order() {
    let order = || Vec::from_iter(HashSet::from_iter(0..20));
    assert_eq!(outcomes(|body| Sim::new().runs(20).check(body), order).1.len(), 1);
}
