//! Kinds of bug that each defeat some way of sampling.

use crate::on_threads;
use replait::sync::Mutex;
use replait::sync::atomic::{AtomicBool, AtomicUsize, Ordering::*};
use replait::{Sim, Strategy, thread};
use replait_tests::for_each;
use std::time::Duration;

const STRATEGIES: &[(&str, Strategy)] = &[
    ("portfolio", Strategy::Portfolio),
    ("random", Strategy::Random),
    ("pct", Strategy::Pct { depth: 3 }),
    ("pos", Strategy::Pos),
    ("uniform", Strategy::Uniform),
    ("sites", Strategy::Sites),
    ("ambush", Strategy::Ambush),
];

/// `program` takes whether to be its fixed twin.
#[track_caller]
fn assert_found(sim: Sim, runs: u64, program: fn(bool)) {
    for seed in 0..5 {
        let outcome = sim.clone().seed(seed).runs(runs).shrink(false).try_check(|| program(false));
        assert!(outcome.is_err(), "seed {seed} found nothing");
    }
    sim.runs(200).check(|| program(true));
}

fn noise(steps: usize) {
    let private = AtomicUsize::new(0);
    (0..steps).for_each(|step| private.store(step, SeqCst));
}

#[test]
fn every_strategy_finds_a_lost_update() {
    for_each(STRATEGIES, |_, &strategy| {
        assert_found(Sim::new().strategy(strategy), 300, |fixed| {
            let count = AtomicUsize::new(0);
            on_threads(2, |_| match fixed {
                true => _ = count.fetch_add(1, SeqCst),
                false => count.store(count.load(SeqCst) + 1, SeqCst),
            });
            assert_eq!(count.load(SeqCst), 2);
        });
    });
}

#[test]
fn no_strategy_starves_a_thread_that_a_busy_one_waits_for() {
    for_each(STRATEGIES, |_, &strategy| {
        Sim::new().strategy(strategy).runs(200).max_steps(100_000).check(|| {
            let (stop, work) = (AtomicBool::new(false), Mutex::new(0));
            on_threads(3, |id| {
                while id > 0 && !stop.load(Relaxed) {
                    *work.lock().unwrap() += 1;
                }
                stop.store(true, Relaxed);
            });
        });
    });
}

#[test]
fn a_crowd_waits_at_one_line() {
    assert_found(Sim::new(), 300, |fixed| {
        let inside = AtomicUsize::new(0);
        on_threads(150, |_| {
            if inside.load(SeqCst) < 2 {
                let others = inside.fetch_add(1, SeqCst);
                assert!(others < 140 || fixed);
                inside.fetch_sub(1, SeqCst);
            }
        });
    });
}

#[test]
fn one_thread_waits_while_its_siblings_pass() {
    assert_found(Sim::new(), 3_000, |fixed| {
        let (started, finished) = (AtomicUsize::new(0), AtomicUsize::new(0));
        on_threads(16, |_| {
            let is_first = started.fetch_add(1, SeqCst) == 0;
            let is_last = finished.fetch_add(1, SeqCst) == 15;
            assert!(!(is_first && is_last) || fixed);
        });
    });
}

#[test]
fn every_step_goes_through_one_helper() {
    assert_found(Sim::new(), 1_000, |fixed| {
        let (index, table) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let add = |counter: &AtomicUsize, amount| counter.fetch_add(amount, SeqCst);
        let order = if fixed { [&table, &index] } else { [&index, &table] };
        on_threads(31, |id| match id {
            30 => assert!(add(&index, 0) == 0 || add(&table, 0) > 0),
            _ => order.iter().for_each(|counter| _ = add(counter, 1)),
        });
    });
}

#[test]
fn a_short_thread_meets_one_late_turn_of_a_loop() {
    assert_found(Sim::new(), 500, |fixed| {
        let is_open = AtomicBool::new(true);
        on_threads(2, |id| match id {
            0 => assert!(is_open.load(SeqCst)),
            _ => (0..100).for_each(|turn| is_open.store(turn != 73 || fixed, SeqCst)),
        });
    });
}

#[test]
fn threads_meet_at_one_slot_of_a_table() {
    assert_found(Sim::new(), 3_000, |fixed| {
        let (next, closed) = (Mutex::new(0), [(); 24].map(|()| AtomicBool::new(false)));
        on_threads(2, |id| match id {
            0 => {
                if *next.lock().unwrap() == 18 && !fixed {
                    closed[17].store(true, SeqCst);
                }
            }
            _ => closed.iter().for_each(|slot| {
                *next.lock().unwrap() += 1;
                assert!(!slot.load(SeqCst));
            }),
        });
    });
}

#[test]
fn a_spinner_gives_up() {
    for turns in [100, 1_000] {
        let outcome = Sim::new().shrink(false).try_check(|| {
            let is_ready = AtomicBool::new(false);
            let look = |_| {
                replait::hint::spin_loop();
                is_ready.load(SeqCst)
            };
            on_threads(2, |id| match id {
                0 => is_ready.store(true, SeqCst),
                _ => assert!((0..turns).any(look)),
            });
        });
        assert!(outcome.is_err(), "no run spun {turns} times");
    }
}

#[test]
fn a_race_follows_long_private_work() {
    assert_found(Sim::new(), 200, |fixed| {
        let stage = AtomicUsize::new(0);
        on_threads(2, |id| {
            noise(5_000 + 2_000 * id);
            match id {
                0 => assert!(stage.load(SeqCst) != 1 || fixed),
                _ => {
                    stage.store(1, SeqCst);
                    stage.store(2, SeqCst);
                }
            }
        });
    });
}

#[test]
fn a_thread_is_switched_out_just_before_it_unlocks() {
    assert_found(Sim::new(), 300, |fixed| {
        let lock = Mutex::new(());
        on_threads(2, |id| {
            noise(50 * id);
            match id {
                0 => assert!(lock.try_lock().is_ok() || fixed),
                _ => drop(lock.lock()),
            }
        });
    });
}

#[test]
fn one_stall_among_many_chances() {
    assert_found(Sim::new(), 1_000, |fixed| {
        let stage = AtomicUsize::new(0);
        on_threads(2, |id| match id {
            0 => {
                thread::sleep(Duration::from_secs(1));
                assert!(stage.load(SeqCst) != 1 || fixed);
            }
            _ => {
                noise(1_000);
                stage.store(1, SeqCst);
                stage.store(2, SeqCst);
            }
        });
    });
}

#[test]
fn one_stale_read_among_many_chances() {
    assert_found(Sim::new(), 3_000, |fixed| {
        let (data, published) = (AtomicUsize::new(0), AtomicUsize::new(0));
        on_threads(2, |id| {
            for turn in 1..30 {
                if id == 0 {
                    data.store(turn, Relaxed);
                    published.store(turn, if turn == 20 && !fixed { Relaxed } else { Release });
                } else {
                    assert!(published.load(Acquire) <= data.load(Relaxed));
                }
            }
        });
    });
}
