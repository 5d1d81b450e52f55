//! What a report leaves out, and how to get it back.

use crate::{child, failure, lost_update};
use replait::sync::Mutex;
use replait::sync::atomic::{AtomicU32, Ordering::SeqCst};
use replait::{Failure, Sim, thread, trace};
use std::assert_matches;

/// How often `text` is in the folded trace, and in the unfolded one.
fn occurrences(failure: &Failure, text: &str) -> (usize, usize) {
    let count = |trace: String| trace.matches(text).count();
    (count(format!("{}", failure.trace())), count(format!("{:#}", failure.trace())))
}

fn count_to_100_and_fail() {
    let count = AtomicU32::new(0);
    thread::scope(|scope| {
        _ = scope.spawn(|| (0..100).for_each(|_| _ = count.fetch_add(1, SeqCst)))
    });
    assert!(count.load(SeqCst) < 100);
}

#[test]
fn a_loop_shows_its_first_and_last_round() {
    let failure = failure(count_to_100_and_fail);
    assert_eq!(occurrences(&failure, "fetch_add"), (2, 100), "{failure}");
    assert_eq!(occurrences(&failure, "98 more times"), (1, 0), "{failure}");
    assert_eq!(occurrences(&failure, "99 → 100"), (1, 1), "{failure}");
}

#[test]
fn a_lock_with_no_step_under_it_takes_one_row() {
    let failure = failure(|| {
        let (mutex, flag) = (Mutex::new(()), AtomicU32::new(0));
        drop(mutex.lock());
        drop((mutex.lock(), flag.load(SeqCst)));
        panic!();
    });
    assert_eq!(occurrences(&failure, "lock mutex#1, then unlock"), (1, 0), "{failure}");
    assert_eq!(occurrences(&failure, "unlock mutex#1"), (1, 2), "{failure}");
}

#[test]
fn different_callbacks_are_not_rounds_of_one_loop() {
    let failure = failure(|| {
        for kind in ["work", "timer"] {
            (1..=9).for_each(|nth| drop(trace::callback(format_args!("{kind}#{nth}"))));
        }
        panic!();
    });
    assert_eq!(occurrences(&failure, "work#"), (2, 9), "{failure}");
    assert_eq!(occurrences(&failure, "timer#"), (2, 9), "{failure}");
}

#[test]
fn a_livelock_of_several_threads_shows_each_step_once() {
    let failure = failure(|| {
        let flags = [0; 2].map(AtomicU32::new);
        let wait_for = |flag: &AtomicU32| {
            while flag.load(SeqCst) == 0 {
                thread::yield_now();
            }
        };
        thread::scope(|scope| _ = (scope.spawn(|| wait_for(&flags[0])), wait_for(&flags[1])));
    });
    assert_matches!(occurrences(&failure, "load atomic"), (2..=4, 500..), "{failure}");
    assert_eq!(occurrences(&failure, "over and over").0, 1, "{failure}");
}

#[test]
fn the_report_says_how_to_unfold() {
    if child::role().is_some() {
        replait::check(count_to_100_and_fail);
    }
    let folded = child::run(&mut child::command("test"));
    assert!(folded.output.contains("REPLAIT_TRACE=full"), "{}", folded.output);
    let unfolded = child::run(child::command("test").env("REPLAIT_TRACE", " Full "));
    assert_eq!(unfolded.output.matches("fetch_add atomic#1").count(), 100);
}

#[test]
fn a_thread_with_no_bearing_on_the_failure_is_folded() {
    let failure = failure(|| {
        let bystander = thread::spawn(|| drop(Mutex::new(0).lock()));
        bystander.join().unwrap();
        lost_update();
    });
    assert_eq!(occurrences(&failure, " lock mutex#1"), (0, 1), "{failure}");
    assert_eq!(occurrences(&failure, "store atomic#1").0, 3, "{failure}");
}

#[test]
fn a_library_shows_its_calls_and_the_code_that_it_calls_back() {
    let failure = failure(|| {
        let _call = trace::call(format_args!("run the job"));
        let _inner = Mutex::new(()).lock().is_ok();
        let _callback = trace::callback(format_args!("the job"));
        assert!(AtomicU32::new(0).load(SeqCst) == 1);
    });
    for shown in ["run the job", "the job starts", "load atomic#1"] {
        assert_eq!(occurrences(&failure, shown), (1, 1), "{failure}");
    }
    assert_eq!(occurrences(&failure, " lock mutex#1"), (0, 1), "{failure}");
}

#[test]
fn a_run_with_no_pattern_still_gets_a_short_report() {
    let found = Sim::new().shrink(false).try_check(|| {
        let count = AtomicU32::new(0);
        thread::scope(|scope| {
            for _ in 0..30 {
                scope.spawn(|| {
                    (0..30).for_each(|_| _ = count.fetch_add(replait::choose(2) as u32, SeqCst))
                });
            }
        });
        panic!("at last");
    });
    let report = found.unwrap_err().to_string();
    assert!(report.lines().count() <= 60 && report.contains(" panic "), "{report}");
}
