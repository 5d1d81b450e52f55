//! Each fault fails a program that only it can fail, and can be switched alone.

use replait::os::Futex;
use replait::sync::atomic::{AtomicBool, Ordering::SeqCst};
use replait::sync::{Condvar, Mutex, mpsc};
use replait::time::{Duration, Instant};
use replait::{FailureKind, Fault, Sim, thread};
use replait_tests::outcomes;

const DEFAULT: [Fault; 3] = [Fault::SpuriousWake, Fault::SpuriousCasFailure, Fault::Stall];
const OPT_IN: [Fault; 2] = [Fault::SpawnFailure, Fault::Point];

fn with_only(is_on: impl Fn(Fault) -> bool) -> Sim {
    let faults = DEFAULT.into_iter().chain(OPT_IN);
    faults.fold(Sim::new().runs(1_000), |sim, fault| sim.fault(fault, is_on(fault)))
}

/// `body` fails under `fault` alone, with `shown` once in the shrunk trace, and under no other.
#[track_caller]
fn needs(fault: Fault, shown: &str, body: fn()) {
    let (alone, all_others) = (with_only(|it| it == fault), with_only(|it| it != fault));
    for outcome in [alone.try_check(body), alone.try_prove(body)] {
        let failure = outcome.expect_err("the fault should be found");
        assert_eq!(failure.kind(), FailureKind::Panic, "{failure}");
        assert_eq!(failure.trace().snapshot().matches(shown).count(), 1, "{failure}");
        let replayed = alone.clone().replay(failure.seed()).try_check(body).unwrap_err();
        assert_eq!(replayed.trace().snapshot(), failure.trace().snapshot());
    }
    all_others.check(body);
    all_others.prove(body);
    assert_eq!(Sim::new().runs(1_000).try_check(body).is_err(), DEFAULT.contains(&fault));
}

/// Runs `other` on another thread, unless that cannot be spawned, and `this` here.
fn beside(other: impl FnOnce() + Send, this: impl FnOnce()) {
    thread::scope(|scope| drop(thread::Builder::new().spawn_scoped(scope, other).map(|_| this())));
}

#[test]
fn a_condvar_wakes_spuriously() {
    needs(Fault::SpuriousWake, "spuriously", || {
        let (ready, changed) = (Mutex::new(false), Condvar::new());
        let notify = || {
            *ready.lock().unwrap() = true;
            changed.notify_one();
        };
        beside(notify, || {
            let ready = ready.lock().unwrap();
            assert!(*ready || *changed.wait(ready).unwrap());
        });
    });
}

#[test]
fn park_returns_spuriously() {
    needs(Fault::SpuriousWake, "spuriously", || {
        let (ready, sleeper) = (AtomicBool::new(false), thread::current());
        let unpark = || {
            ready.store(true, SeqCst);
            sleeper.unpark();
        };
        beside(unpark, || {
            thread::park();
            assert!(ready.load(SeqCst));
        });
    });
}

#[test]
fn a_futex_wakes_spuriously() {
    needs(Fault::SpuriousWake, "spuriously", || {
        assert!(!Futex::new(0).wait(0, Some(Duration::from_secs(1))));
    });
}

#[test]
fn a_weak_exchange_fails_spuriously() {
    needs(Fault::SpuriousCasFailure, "spuriously", || {
        AtomicBool::new(false).compare_exchange_weak(false, true, SeqCst, SeqCst).unwrap();
    });
}

#[test]
fn a_thread_stalls_past_a_timeout() {
    needs(Fault::Stall, "stalls", || {
        let (sender, receiver) = mpsc::channel();
        beside(
            || sender.send(()).unwrap(),
            || receiver.recv_timeout(Duration::from_secs(1)).unwrap(),
        );
    });
}

#[test]
fn a_thread_stalls_past_a_deadline_that_another_polls_for() {
    needs(Fault::Stall, "stalls before", || {
        let (ready, start) = (AtomicBool::new(false), Instant::now());
        let poll = || {
            while !ready.load(SeqCst) {
                assert!(start.elapsed() < Duration::from_millis(1));
                thread::yield_now();
            }
        };
        beside(|| ready.store(true, SeqCst), poll);
    });
}

#[test]
fn a_thread_stalls_past_a_polled_deadline_whoever_starts_first() {
    let body = || {
        let ready = AtomicBool::new(false);
        let poll = || {
            let start = Instant::now();
            while !ready.load(SeqCst) {
                assert!(start.elapsed() < Duration::from_millis(1));
            }
        };
        beside(poll, || ready.store(true, SeqCst));
    };
    needs(Fault::Stall, "stalls", body);
    assert!(Sim::new().weak_memory(false).try_prove(body).is_err());
}

#[test]
fn a_look_at_the_clock_adds_no_stalls_to_a_proof() {
    let summary = replait::prove(|| {
        let (ready, start) = (AtomicBool::new(false), Instant::now());
        beside(|| ready.store(true, SeqCst), || _ = (ready.load(SeqCst), start.elapsed()));
    });
    assert_eq!(summary.runs(), 2);
}

#[test]
fn a_thread_stalls_past_a_deadline_that_is_set_only_if_it_is_late() {
    let body = || {
        let ready = AtomicBool::new(false);
        let give_it_a_second = || {
            if !ready.fetch_or(false, SeqCst) {
                thread::sleep(Duration::from_secs(1));
                assert!(ready.fetch_or(false, SeqCst));
            }
        };
        beside(give_it_a_second, || _ = ready.swap(true, SeqCst));
    };
    needs(Fault::Stall, "stalls for", body);
    assert!(Sim::new().weak_memory(false).try_prove(body).is_err());
}

#[test]
fn a_spawn_fails() {
    needs(Fault::SpawnFailure, "spawn fails", || thread::spawn(|| {}).join().unwrap());
}

#[test]
fn a_named_point_fires() {
    needs(Fault::Point, "disk full", || assert!((0..5).all(|_| !replait::fault("disk full"))));
    assert!(!replait::fault("outside a run"));
}

#[test]
fn a_spurious_wake_up_does_not_rescue_a_deadlock() {
    let failure = Sim::new().try_check(thread::park).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Deadlock);
}

#[test]
fn a_choice_takes_every_value() {
    let body = || (replait::choose(3), replait::choose(1));
    let (summary, seen) = outcomes(|body| replait::prove(body), body);
    assert_eq!((summary.runs(), &seen), (3, &[(0, 0), (1, 0), (2, 0)].into()));
    assert_eq!(outcomes(|body| replait::check(body), body).1, seen);
    let failure = Sim::new().try_check(|| _ = replait::choose(0)).unwrap_err();
    assert!(failure.message().contains("but got 0"), "{failure}");
}

#[test]
fn a_discarded_run_does_not_count() {
    replait::check(|| {
        let _waiter = thread::spawn(|| thread::sleep(Duration::from_secs(1)));
        let choice = replait::choose(2);
        if choice == 1 {
            replait::discard();
        }
        assert_eq!(choice, 0);
    });
}
