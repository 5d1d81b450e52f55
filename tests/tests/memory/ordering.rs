//! Each primitive orders what it does in std: no less, which would raise false alarms, and no
//! more, which would hide races.

use replait::cell::UnsafeCell;
use replait::sync::atomic::{AtomicBool, AtomicU32, Ordering::*, compiler_fence, fence};
use replait::sync::mpsc::{TryRecvError, channel, sync_channel};
use replait::sync::{Arc, Barrier, Condvar, LazyLock, Mutex, Once, OnceLock, RwLock};
use replait::time::{Duration, Instant};
use replait::{FailureKind, Fault, Sim, thread};
use replait_tests::{assert_fails, assert_passes, outcomes};

/// Plain data, whose accesses race unless something orders them.
#[derive(Default)]
struct Data(UnsafeCell<()>);

// SAFETY: the cell holds nothing.
unsafe impl Sync for Data {}

impl Data {
    fn read(&self) {
        self.0.with(|_| ());
    }

    fn write(&self) {
        self.0.with_mut(|_| ());
    }
}

/// A child writes data and calls `release`. Main calls `acquire` and, if that says so, reads the
/// data. Returns whether it did.
fn overlapping(release: impl FnOnce() + Send, acquire: impl FnOnce() -> bool) -> bool {
    let data = Data::default();
    thread::scope(|scope| {
        scope.spawn(|| {
            data.write();
            release();
        });
        acquire().then(|| data.read()).is_some()
    })
}

/// As [`overlapping`], but `acquire` runs only once `release` is over. The flag that sees to that
/// is relaxed, so it orders nothing.
fn in_turn(release: impl FnOnce() + Send, acquire: impl FnOnce() -> bool) -> bool {
    let over = AtomicBool::new(false);
    let release = || {
        release();
        over.store(true, Relaxed);
    };
    overlapping(release, || over.load(Relaxed) && acquire())
}

/// Does `step`, as an `acquire` that always goes on to read.
fn always<T>(step: impl FnOnce() -> T) -> impl FnOnce() -> bool {
    || {
        step();
        true
    }
}

/// A spurious wake-up orders nothing, so it would make a race of any hand-over by waking.
fn sim() -> Sim {
    Sim::new().fault(Fault::SpuriousWake, false)
}

#[track_caller]
fn ordered(body: impl Fn() -> bool + Sync) {
    let (_, sampled) = outcomes(|body| sim().runs(300).check(body), &body);
    let (_, proved) = outcomes(|body| sim().prove(body), &body);
    assert!(sampled.contains(&true) && proved.contains(&true), "the data was never read");
}

#[track_caller]
fn unordered(body: impl Fn() -> bool + Sync) {
    for verdict in [sim().try_check(|| _ = body()), sim().try_prove(|| _ = body())] {
        let failure = verdict.expect_err("the race was hidden");
        assert_eq!(failure.kind(), FailureKind::Race, "{failure}");
    }
}

/// Defines a test for each `name: verdict { body }`.
macro_rules! cases {
    ($($name:ident: $verdict:ident $body:block)*) => {$(
        #[test]
        fn $name() {
            $verdict(|| $body);
        }
    )*};
}

cases! {
    nothing_orders_nothing: unordered { in_turn(|| (), || true) }
    yielding_orders_nothing: unordered { in_turn(thread::yield_now, always(thread::yield_now)) }
    the_clock_orders_nothing: unordered { in_turn(|| _ = Instant::now(), always(Instant::now)) }
    sleeping_orders_nothing: unordered {
        let nap = || thread::sleep(Duration::from_millis(1));
        nap();
        overlapping(nap, always(|| thread::sleep(Duration::from_secs(1))))
    }

    fences_order_through_a_relaxed_flag: ordered {
        in_turn(|| fence(Release), always(|| fence(Acquire)))
    }
    a_release_fence_is_not_enough: unordered { in_turn(|| fence(SeqCst), || true) }
    an_acquire_fence_is_not_enough: unordered { in_turn(|| (), always(|| fence(SeqCst))) }
    compiler_fences_order_nothing: unordered {
        in_turn(|| compiler_fence(SeqCst), always(|| compiler_fence(SeqCst)))
    }
    seqcst_on_two_atomics_orders_nothing: unordered {
        let (x, y) = (AtomicU32::new(0), AtomicU32::new(0));
        in_turn(|| _ = x.swap(1, SeqCst), || y.swap(1, SeqCst) == 0)
    }
    an_update_continues_a_release_sequence: ordered {
        let x = AtomicU32::new(0);
        let release = || {
            x.store(1, Release);
            x.fetch_add(1, Relaxed);
        };
        overlapping(release, || x.load(Acquire) == 2)
    }
    a_store_ends_a_release_sequence: unordered {
        let x = AtomicU32::new(0);
        let release = || {
            x.store(1, Release);
            x.store(2, Relaxed);
        };
        overlapping(release, || x.load(Acquire) == 2)
    }
    a_failed_exchange_has_its_failure_ordering: unordered {
        let x = AtomicU32::new(0);
        overlapping(|| x.store(1, Release), || x.compare_exchange(0, 2, SeqCst, Relaxed).is_err())
    }

    unlock_precedes_lock: ordered {
        let mutex = Mutex::new(());
        in_turn(|| drop(mutex.lock()), || mutex.lock().is_ok())
    }
    unlock_precedes_try_lock: ordered {
        let mutex = Mutex::new(());
        in_turn(|| drop(mutex.lock()), || mutex.try_lock().is_ok())
    }
    a_failed_try_lock_orders_nothing: unordered {
        let mutex = Mutex::new(());
        let relock = || {
            drop(mutex.lock());
            std::mem::forget(mutex.lock());
        };
        in_turn(relock, || mutex.try_lock().is_err())
    }
    two_mutexes_order_nothing: unordered {
        let (a, b) = (Mutex::new(()), Mutex::new(()));
        in_turn(|| drop(a.lock()), || b.lock().is_ok())
    }
    a_writer_precedes_a_reader: ordered {
        let lock = RwLock::new(());
        in_turn(|| drop(lock.write()), || lock.read().is_ok())
    }
    a_reader_precedes_a_writer: ordered {
        let lock = RwLock::new(());
        in_turn(|| drop(lock.read()), || lock.write().is_ok())
    }
    a_writer_precedes_a_writer: ordered {
        let lock = RwLock::new(());
        in_turn(|| drop(lock.write()), || lock.try_write().is_ok())
    }
    a_failed_try_write_orders_nothing: unordered {
        let lock = RwLock::new(());
        let _held = lock.read();
        in_turn(|| drop(lock.read()), || lock.try_write().is_err())
    }
    a_condvar_orders_through_its_mutex: ordered {
        let (ready, changed) = (Mutex::new(false), Condvar::new());
        let signal = || {
            *ready.lock().unwrap() = true;
            changed.notify_one();
        };
        overlapping(signal, || changed.wait_while(ready.lock().unwrap(), |it| !*it).is_ok())
    }
    a_bare_notification_orders_nothing: unordered {
        let (mutex, changed) = (Mutex::new(()), Condvar::new());
        let wait = || changed.wait_timeout(mutex.lock().unwrap(), Duration::from_secs(1));
        overlapping(|| changed.notify_all(), || !wait().unwrap().1.timed_out())
    }

    send_precedes_receive: ordered {
        let (sender, receiver) = channel();
        overlapping(|| sender.send(()).unwrap(), || receiver.recv().is_ok())
    }
    send_precedes_try_receive_on_a_bounded_channel: ordered {
        let (sender, receiver) = sync_channel(1);
        overlapping(|| sender.send(()).unwrap(), || receiver.try_recv().is_ok())
    }
    a_later_send_does_not_precede_an_earlier_message: unordered {
        let (sender, receiver) = channel();
        sender.send(()).unwrap();
        in_turn(|| sender.send(()).unwrap(), || receiver.recv().is_ok())
    }
    receive_does_not_precede_an_unbounded_send: unordered {
        let (sender, mut receiver) = channel();
        let receiver = &mut receiver;
        sender.send(()).unwrap();
        in_turn(move || receiver.recv().unwrap(), || sender.send(()).is_ok())
    }
    receive_precedes_the_send_that_it_makes_room_for: ordered {
        let (sender, mut receiver) = sync_channel(1);
        let receiver = &mut receiver;
        sender.send(()).unwrap();
        overlapping(move || receiver.recv().unwrap(), || sender.send(()).is_ok())
    }
    a_rendezvous_orders_the_receiver_before_the_sender: ordered {
        let (sender, receiver) = sync_channel(0);
        overlapping(move || receiver.recv().unwrap(), || sender.send(()).is_ok())
    }
    hanging_up_precedes_seeing_it: ordered {
        let (sender, receiver) = channel::<()>();
        overlapping(|| drop(sender), || receiver.try_recv() == Err(TryRecvError::Disconnected))
    }

    unpark_precedes_park: ordered {
        let main = thread::current();
        overlapping(|| main.unpark(), always(thread::park))
    }
    unpark_does_not_precede_unpark: unordered {
        let main = thread::current();
        in_turn(|| main.unpark(), always(|| main.unpark()))
    }
    a_barrier_orders_all_who_pass: ordered {
        let barrier = Barrier::new(2);
        overlapping(|| _ = barrier.wait(), always(|| barrier.wait()))
    }
    call_once_precedes_is_completed: ordered {
        let once = Once::new();
        overlapping(|| once.call_once(|| ()), || once.is_completed())
    }
    a_late_call_once_orders_nothing: unordered {
        let once = Once::new();
        once.call_once(|| ());
        in_turn(|| once.call_once(|| ()), always(|| once.call_once(|| ())))
    }
    set_precedes_get: ordered {
        let cell = OnceLock::new();
        overlapping(|| cell.set(()).unwrap(), || cell.get().is_some())
    }
    forcing_precedes_use: ordered {
        let lazy = LazyLock::new(|| true);
        in_turn(|| assert!(*lazy), || *lazy)
    }

    a_drop_precedes_the_last_owner: ordered {
        let ours = Arc::new(());
        let theirs = ours.clone();
        overlapping(|| drop(theirs), || Arc::into_inner(ours).is_some())
    }
    a_drop_precedes_try_unwrap: ordered {
        let ours = Arc::new(());
        let theirs = ours.clone();
        overlapping(|| drop(theirs), || Arc::try_unwrap(ours).is_ok())
    }
    a_weak_drop_precedes_get_mut: ordered {
        let mut ours = Arc::new(());
        let theirs = Arc::downgrade(&ours);
        overlapping(|| drop(theirs), || Arc::get_mut(&mut ours).is_some())
    }
    a_drop_does_not_precede_a_drop_that_is_not_the_last: unordered {
        let keeper = Arc::new(());
        let (ours, theirs) = (keeper.clone(), keeper.clone());
        in_turn(|| drop(theirs), always(|| drop(ours)))
    }
    a_drop_does_not_precede_a_clone: unordered {
        let ours = Arc::new(());
        let theirs = ours.clone();
        in_turn(|| drop(theirs), always(|| ours.clone()))
    }
    a_drop_does_not_precede_strong_count: unordered {
        let ours = Arc::new(());
        let theirs = ours.clone();
        overlapping(|| drop(theirs), || Arc::strong_count(&ours) == 1)
    }
}

#[test]
fn spawn_and_join_order_a_whole_thread() {
    assert_passes(|| {
        let data = std::sync::Arc::new(Data::default());
        let theirs = data.clone();
        data.write();
        thread::spawn(move || theirs.write()).join().unwrap();
        thread::scope(|scope| _ = scope.spawn(|| data.write()));
        data.write();
    });
}

#[test]
fn spawn_does_not_order_what_follows_it() {
    assert_fails(FailureKind::Race, || {
        let data = Data::default();
        thread::scope(|scope| {
            scope.spawn(|| data.read());
            data.write();
        });
    });
}

#[test]
fn is_finished_is_no_join() {
    assert_fails(FailureKind::Race, || {
        let data = Data::default();
        thread::scope(|scope| {
            if scope.spawn(|| data.write()).is_finished() {
                data.read();
            }
        });
    });
}

#[test]
fn unlock_does_not_order_what_follows_it() {
    assert_fails(FailureKind::Race, || {
        let (data, visited) = (Data::default(), Mutex::new(false));
        thread::scope(|scope| {
            scope.spawn(|| {
                *visited.lock().unwrap() = true;
                data.write();
            });
            if *visited.lock().unwrap() {
                data.read();
            }
        });
    });
}

#[test]
fn reads_do_not_race_but_a_write_races_with_any_of_them() {
    let read_twice = |join_both: bool| {
        let data = Data::default();
        thread::scope(|scope| {
            let [first, second] = [(); 2].map(|()| scope.spawn(|| data.read()));
            second.join().unwrap();
            if join_both {
                first.join().unwrap();
            }
            data.write();
        });
    };
    assert_passes(|| read_twice(true));
    assert_fails(FailureKind::Race, || read_twice(false));
}

#[test]
fn race_checking_can_be_turned_off() {
    let (_, read) =
        outcomes(|body| sim().race_check(false).prove(body), || in_turn(|| (), || true));
    assert!(read.contains(&true));
}

#[test]
fn a_use_inside_another_threads_is_a_race_even_if_both_ends_are_ordered() {
    fn on_a_child(data: &Data, using: fn(&Data)) {
        thread::scope(|scope| _ = scope.spawn(|| using(data)));
    }
    let with = |body: fn(&Data)| move || body(&Data::default());
    assert_fails(FailureKind::Race, with(|it| it.0.with_mut(|_| on_a_child(it, Data::read))));
    assert_fails(FailureKind::Race, with(|it| it.0.with(|_| on_a_child(it, Data::write))));
    assert_passes(with(|it| it.0.with(|_| on_a_child(it, Data::read))));
    assert_passes(with(|it| {
        let unwind = || it.0.with_mut(|_| std::panic::resume_unwind(Box::new(())));
        _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(unwind));
        on_a_child(it, Data::write);
    }));
}
