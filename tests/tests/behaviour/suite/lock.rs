use super::rt::sync::{Barrier, Condvar, Mutex, RwLock, RwLockWriteGuard, TryLockError};
use super::rt::thread;
use crate::{OnDrop, fail, panic_of};
use std::time::Duration;
use std::assert_matches;

const SHORT: Duration = Duration::from_millis(1);

behaviours! {
    fn a_mutex_keeps_others_out() {
        let count = Mutex::new(0);
        let increment = || {
            let mut guard = count.lock().unwrap();
            let old = *guard;
            thread::yield_now();
            assert_matches!(count.try_lock(), Err(TryLockError::WouldBlock));
            *guard = old + 1;
        };
        thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(increment))));
        assert_eq!(count.into_inner().unwrap(), 3);
    }

    fn a_panic_poisons_until_cleared() {
        let mut mutex = Mutex::new(1);
        panic_of(|| (mutex.lock(), fail()));
        assert!(mutex.is_poisoned() && mutex.get_mut().is_err());
        assert_eq!(*mutex.lock().unwrap_err().into_inner(), 1);
        assert_matches!(mutex.try_lock(), Err(TryLockError::Poisoned(_)));
        mutex.clear_poison();
        assert_eq!(mutex.into_inner().ok(), Some(1));
    }

    fn locking_while_unwinding_does_not_poison() {
        let mutex = Mutex::new(0);
        panic_of(|| (OnDrop(|| *mutex.lock().unwrap() += 1), fail()));
        assert_eq!(*mutex.lock().unwrap(), 1);
    }

    fn only_writers_poison() {
        let lock = RwLock::new(());
        panic_of(|| (lock.read(), fail()));
        assert!(!lock.is_poisoned());
        panic_of(|| (lock.write(), fail()));
        assert!(lock.read().is_err() && lock.write().is_err() && lock.into_inner().is_err());
    }

    fn readers_share_and_writers_do_not() {
        let lock = RwLock::new(1);
        let (first, second) = (lock.read().unwrap(), lock.try_read().unwrap());
        assert!(lock.try_write().is_err());
        drop((first, second));
        let writer = lock.try_write().unwrap();
        assert!(lock.try_read().is_err());
        let reader = RwLockWriteGuard::downgrade(writer);
        assert!(lock.try_read().is_ok() && lock.try_write().is_err());
        drop(reader);
        assert!(lock.try_write().is_ok());
    }

    fn readers_never_see_half_a_write() {
        let pair = RwLock::new((0, 0));
        thread::scope(|scope| {
            for _ in 0..2 {
                scope.spawn(|| assert_matches!(*pair.read().unwrap(), (a, b) if a == b));
                scope.spawn(|| {
                    let mut guard = pair.write().unwrap();
                    guard.0 += 1;
                    thread::yield_now();
                    guard.1 += 1;
                    let written = *guard;
                    assert_eq!(*RwLockWriteGuard::downgrade(guard), written);
                });
            }
        });
    }

    fn locks_print_and_unsize() {
        let mutex: &Mutex<[u8]> = &Mutex::new([1]);
        assert_eq!(format!("{mutex:?}"), "Mutex { data: [1], poisoned: false, .. }");
        let lock = RwLock::<u8>::default();
        let mut guard = lock.write().unwrap();
        *guard = 2;
        assert_eq!(format!("{guard} {lock:?}"), "2 RwLock { data: <locked>, poisoned: false, .. }");
    }

    fn notify_all_reaches_every_waiter() {
        let (open, changed) = (Mutex::new(false), Condvar::new());
        thread::scope(|scope| {
            scope.spawn(|| assert!(*changed.wait_while(open.lock().unwrap(), |it| !*it).unwrap()));
            scope.spawn(|| {
                let waited = changed.wait_timeout_while(open.lock().unwrap(), Duration::MAX, |it| !*it);
                assert!(!waited.unwrap().1.timed_out());
            });
            *open.lock().unwrap() = true;
            changed.notify_all();
        });
    }

    fn a_timed_wait_expires_only_if_its_condition_holds() {
        let (mutex, silence) = (Mutex::new(()), Condvar::default());
        silence.notify_one();
        let (guard, result) = silence.wait_timeout_while(mutex.lock().unwrap(), SHORT, |_| true).unwrap();
        assert!(result.timed_out());
        assert!(!silence.wait_timeout_while(guard, Duration::ZERO, |_| false).unwrap().1.timed_out());
    }

    fn a_wait_reports_poison() {
        let (mutex, changed) = (Mutex::new(()), Condvar::new());
        thread::scope(|scope| {
            let guard = mutex.lock().unwrap();
            scope.spawn(|| panic_of(|| (mutex.lock(), changed.notify_one(), fail())));
            assert!(changed.wait_while(guard, |_| true).is_err());
        });
    }

    fn a_barrier_has_one_leader_each_round() {
        let (barrier, arrived, leaders) = (Barrier::new(3), Mutex::new(0), Mutex::new(vec![]));
        let take_part = || {
            for round in 1..=2 {
                *arrived.lock().unwrap() += 1;
                if barrier.wait().is_leader() {
                    leaders.lock().unwrap().push(round);
                }
                assert!(*arrived.lock().unwrap() >= 3 * round);
            }
        };
        thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(take_part))));
        assert_eq!(leaders.into_inner().unwrap(), [1, 2]);
    }
}
