//! Failures amid destructors that lock, block, spin or fail.

use crate::{OnDrop, fails};
use replait::FailureKind::{Deadlock, Leak, Panic};
use replait::sync::atomic::{AtomicBool, Ordering::SeqCst};
use replait::sync::{Arc, Barrier, Condvar, Mutex, Once, RwLock, mpsc};
use replait::{task, thread};
use std::cell::Cell;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

#[track_caller]
fn panics_with(message: &str, body: impl Fn() + Sync) {
    let failure = fails(Panic, body);
    assert!(failure.message().contains(message), "{failure}");
}

#[test]
fn a_destructor_panics_on_top_of_a_panic() {
    panics_with("first", || {
        let _bomb = OnDrop(|| panic!("second"));
        panic!("first");
    });
}

#[test]
fn a_destructor_panics_on_top_of_a_deadlock() {
    fails(Deadlock, || {
        let _bomb = OnDrop(|| panic!("second"));
        Barrier::new(2).wait();
    });
}

#[test]
fn a_destructor_blocks_for_ever_on_top_of_a_panic() {
    panics_with("first", || {
        let _stuck = OnDrop(|| _ = Barrier::new(2).wait());
        panic!("first");
    });
}

#[test]
fn a_scope_waits_for_ever_on_top_of_a_panic() {
    panics_with("first", || {
        thread::scope(|scope| {
            scope.spawn(|| Barrier::new(2).wait());
            panic!("first");
        });
    });
}

/// std formats a message once it counts the thread as inside the hook, where any unwinding aborts.
#[test]
fn a_thread_waits_while_its_panic_is_being_formatted() {
    panics_with("first", || {
        let other = thread::spawn(|| _ = catch_unwind(|| resume_unwind(Box::new(()))));
        let other = Cell::new(Some(other));
        let message = fmt::from_fn(|f| {
            other.take().unwrap().join().unwrap();
            f.write_str("first")
        });
        panic!("{message}");
    });
}

#[test]
fn a_panic_that_was_caught_is_not_blamed_for_a_later_deadlock() {
    fails(Deadlock, || {
        let _ = catch_unwind(|| {
            let _waits = OnDrop(|| thread::spawn(|| {}).join().unwrap());
            panic!("caught");
        });
        Barrier::new(2).wait();
    });
}

#[test]
#[cfg(unix)]
fn a_guard_against_unwinding_does_not_abort_the_process() {
    fails(Deadlock, || {
        let _guard = OnDrop(|| std::process::abort());
        Barrier::new(2).wait();
    });
    panics_with("first", || {
        let _guard = OnDrop(|| std::process::abort());
        panic!("first");
    });
}

#[test]
fn a_thread_is_stuck_where_it_cannot_unwind() {
    extern "C" fn wait() {
        Barrier::new(2).wait();
    }
    fails(Deadlock, || wait());
}

#[test]
fn destructors_start_threads_for_ever() {
    fn hydra() {
        let _next = OnDrop(|| drop(thread::spawn(hydra)));
    }
    let outcome = replait::Sim::new().runs(1).shrink(false).try_check(|| {
        thread::spawn(hydra);
        panic!("first");
    });
    assert!(outcome.unwrap_err().message().contains("first"));
}

#[test]
fn poison_is_blamed_on_a_panic_only_if_nobody_dealt_with_that() {
    let body = |joins: bool| {
        let mutex = Arc::new(Mutex::new(()));
        let theirs = mutex.clone();
        let child = thread::spawn(move || theirs.lock().map(|_guard| panic!("died")).is_ok());
        joins.then(|| child.join());
        drop(mutex.lock().unwrap());
    };
    panics_with("died", || body(false));
    panics_with("PoisonError", || body(true));
    panics_with("as a pool does", || {
        let mutex = Mutex::new(());
        let poison = || mutex.lock().map(|_guard| panic!("as a pool does")).is_ok();
        thread::scope(|scope| drop(scope.spawn(|| catch_unwind(poison))));
        drop(mutex.lock().unwrap());
    });
}

#[test]
fn a_destructor_spins_for_ever_on_top_of_a_deadlock() {
    fails(Deadlock, || {
        let never = AtomicBool::new(false);
        let _stuck = OnDrop(|| while !never.load(SeqCst) {});
        Barrier::new(2).wait();
    });
}

#[test]
fn a_thread_catches_the_unwinding_and_blocks_again() {
    fails(Deadlock, || {
        loop {
            let _ = catch_unwind(AssertUnwindSafe(|| Barrier::new(2).wait()));
        }
    });
}

#[test]
fn a_childs_panic_fails_the_run_unless_it_is_joined() {
    panics_with("detached", || drop(thread::spawn(|| panic!("detached"))));
    panics_with("passed on", || thread::spawn(|| panic!("passed on")).join().unwrap());
    panics_with("own words", || thread::spawn(|| panic!("first")).join().expect("own words"));
    panics_with("scoped", || thread::scope(|scope| drop(scope.spawn(|| panic!("scoped")))));
}

#[test]
fn a_childs_panic_is_blamed_for_the_deadlock_that_follows() {
    panics_with("died", || {
        let barrier = Arc::new(Barrier::new(2));
        thread::spawn(|| panic!("died"));
        barrier.wait();
    });
}

#[test]
fn a_thread_locals_destructor_panics() {
    type Bomb = OnDrop<fn()>;
    replait::thread_local!(static BOMB: Cell<Option<Bomb>> = const { Cell::new(None) });
    let arm = || BOMB.set(Some(OnDrop(|| panic!("farewell"))));
    panics_with("farewell", arm);
    panics_with("farewell", || thread::spawn(arm).join().unwrap());
}

#[test]
fn a_failed_run_frees_what_its_threads_owned() {
    let owned = std::sync::Arc::new(());
    fails(Deadlock, || {
        let (mutex, changed) = (Mutex::new(owned.clone()), Condvar::new());
        let (sender, receiver) = mpsc::sync_channel(0);
        thread::scope(|scope| {
            scope.spawn(|| drop(changed.wait_while(mutex.lock().unwrap(), |_| true)));
            scope.spawn(|| drop(sender.send(owned.clone())));
            let theirs = owned.clone();
            let _ =
                task::block_on(task::spawn(async { (theirs, std::future::pending::<()>().await) }));
        });
        drop(receiver);
    });
    assert_eq!(std::sync::Arc::strong_count(&owned), 1);
}

#[test]
fn a_thread_waits_for_itself() {
    fails(Deadlock, || {
        let mutex = Mutex::new(());
        drop((mutex.lock(), mutex.lock()));
    });
    fails(Deadlock, || {
        let lock = RwLock::new(());
        drop((lock.read(), lock.write()));
    });
    fails(Deadlock, || {
        let once = Once::new();
        once.call_once(|| once.call_once(|| {}));
    });
}

#[test]
fn a_waiting_writer_comes_between_two_reads() {
    let body = || {
        let lock = RwLock::new(());
        thread::scope(|scope| {
            scope.spawn(|| drop(lock.write()));
            drop((lock.read(), lock.read()));
        });
    };
    fails(Deadlock, body);
    assert_eq!(replait::Sim::new().try_prove(body).unwrap_err().kind(), Deadlock);
}

#[test]
fn a_forgotten_arc_is_a_leak_unless_that_is_allowed() {
    let body = || std::mem::forget(Arc::new(7));
    assert!(fails(Leak, body).to_string().contains("teardown.rs"));
    replait::Sim::new().leak_check(false).check(body);
}

#[test]
fn what_a_run_made_says_so_when_it_is_used_outside() {
    let escaped = std::sync::Mutex::new(None);
    replait::Sim::new().runs(1).check(|| *escaped.lock().unwrap() = Some(mpsc::channel::<u8>()));
    let (sender, _receiver) = escaped.into_inner().unwrap().unwrap();
    let payload = catch_unwind(|| sender.send(7)).unwrap_err();
    assert!(payload.downcast_ref::<String>().unwrap().contains("outside that run"));
}
