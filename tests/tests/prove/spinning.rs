//! The fruitless turns of a spin loop are skipped, but a loop that only looks like one is not.

use replait::sync::Mutex;
use replait::sync::atomic::{AtomicBool, AtomicUsize, Ordering::*};
use replait::{FailureKind, hint, thread};
use replait_tests::{assert_fails, outcomes};

const PAUSES: [fn(); 3] = [|| (), hint::spin_loop, thread::yield_now];

/// Runs `child` beside `main`.
fn beside<T>(child: impl FnOnce() + Send, main: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        scope.spawn(child);
        main()
    })
}

#[test]
fn waiting_for_a_flag_takes_few_runs() {
    for pause in PAUSES {
        let summary = replait::prove(|| {
            let flag = AtomicBool::new(false);
            let wait = || {
                while !flag.load(Relaxed) {
                    pause();
                }
            };
            beside(|| flag.store(true, Relaxed), wait);
        });
        assert!(summary.runs() <= 20, "{summary}");
    }
}

#[test]
fn loops_that_write_as_they_wait_end() {
    for pause in PAUSES {
        replait::prove(|| {
            let (held, ready) = (AtomicBool::new(true), Mutex::new(false));
            let release = || {
                held.store(false, Release);
                *ready.lock().unwrap() = true;
            };
            beside(release, || {
                while held.swap(true, Acquire) {
                    pause();
                }
                while !*ready.lock().unwrap() {
                    pause();
                }
            });
        });
    }
}

#[test]
fn a_loop_that_gives_up_can_do_so() {
    for (pause, tries) in
        PAUSES.into_iter().flat_map(|pause| [2, 5, 40].map(|tries| (pause, tries)))
    {
        let poll = || {
            let flag = AtomicBool::new(false);
            let look = |_: &usize| flag.load(SeqCst) || (pause(), false).1;
            beside(|| flag.store(true, SeqCst), || (0..tries).find(look))
        };
        let (_, seen) = outcomes(|body| replait::prove(body), poll);
        assert!(seen.contains(&None) && seen.contains(&Some(0)), "{tries} tries: {seen:?}");
    }
}

#[test]
fn repeated_loads_from_one_line_can_change_at_any_turn() {
    const LOADS: usize = 6;
    let zeros = || {
        let flag = AtomicBool::new(false);
        beside(|| flag.store(true, SeqCst), || (0..LOADS).filter(|_| !flag.load(SeqCst)).count())
    };
    let (_, seen) = outcomes(|body| replait::prove(body), zeros);
    assert_eq!(Vec::from_iter(seen), Vec::from_iter(0..=LOADS));
}

#[test]
fn a_spinner_can_catch_a_passing_value() {
    for pause in PAUSES {
        let first_change = || {
            let x = AtomicUsize::new(0);
            let watch = || loop {
                match x.load(SeqCst) {
                    0 => pause(),
                    value => break value,
                }
            };
            beside(|| [1, 0, 2, 0, 3].into_iter().for_each(|value| x.store(value, SeqCst)), watch)
        };
        let (_, seen) = outcomes(|body| replait::prove(body), first_change);
        assert_eq!(Vec::from_iter(seen), [1, 2, 3]);
    }
}

#[test]
fn a_spinner_that_misses_a_pulse_is_a_livelock() {
    for pause in PAUSES {
        assert_fails(FailureKind::Livelock, || {
            let flag = AtomicBool::new(false);
            let pulse = || [true, false].into_iter().for_each(|value| flag.store(value, SeqCst));
            beside(pulse, || {
                while !flag.load(SeqCst) {
                    pause();
                }
            });
        });
    }
}

#[test]
fn a_thread_that_polls_under_a_lock_waits_outside_it() {
    let first_count = || {
        let count = Mutex::new(0);
        thread::scope(|scope| {
            (0..3).for_each(|_| _ = scope.spawn(|| *count.lock().unwrap() += 1));
            loop {
                let now = *count.lock().unwrap();
                match now {
                    0 | 1 => thread::yield_now(),
                    enough => break enough,
                }
            }
        })
    };
    let (_, seen) = outcomes(|body| replait::prove(body), first_count);
    assert_eq!(Vec::from_iter(seen), [2, 3]);
}
