//! Runs that hang the OS thread, take long, or kill the process.

use crate::child::{Child, child};
use crate::on_threads;
use replait::{Sim, choose, thread};
use std::io::{BufRead, BufReader};
use std::time::Duration;

/// The first line that `child` prints. It need not ever end.
fn first_line(child: &Child) -> String {
    let mut process = child.command(&[]).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(process.stderr.take().unwrap()).read_line(&mut line).unwrap();
    process.kill().unwrap();
    process.wait().unwrap();
    line
}

#[test]
fn a_run_that_blocks_on_a_real_lock_says_so() {
    let child = child(|| {
        // So that a silent watchdog fails this test, and does not hang it.
        std::thread::spawn(|| {
            std::thread::sleep(Duration::from_secs(60));
            std::process::exit(1);
        });
        replait::check(|| {
            let real = std::sync::Mutex::new(());
            on_threads(2, |_| {
                let _held = real.lock().unwrap();
                thread::yield_now();
            });
        });
    });
    let line = first_line(&child);
    assert!(line.contains("a_run_that_blocks_on_a_real_lock_says_so has been stuck"), "{line}");
}

#[test]
fn a_long_search_shows_progress() {
    let child = child(|| {
        let sim = Sim::new().time_budget(Duration::from_secs(60));
        sim.check(|| std::thread::sleep(Duration::from_millis(20)));
    });
    let line = first_line(&child);
    assert!(line.contains("a_long_search_shows_progress is at run"), "{line}");
}

#[test]
#[cfg(unix)]
fn a_stack_overflow_prints_the_seed() {
    fn recurse(depth: u64) -> u64 {
        if std::hint::black_box(true) {
            recurse(depth + 1) ^ std::hint::black_box(depth)
        } else {
            0
        }
    }
    let child = child(|| {
        replait::check(|| on_threads(2, |_| _ = (choose(500) == 0).then(|| recurse(0))));
    });
    let last_words = child.run(&[("SEED", "42")]).unwrap_err();
    assert!(last_words.contains("stack overflow"), "{last_words}");
    let command = "SEED=42 cargo test trouble::a_stack_overflow_prints_the_seed\n";
    assert!(last_words.contains(command), "{last_words}");
    assert_eq!(child.run(&[("SEED", "42")]).unwrap_err(), last_words);

    let variables = [("SEED", "7"), ("REPLAIT_WORKERS", "2"), ("REPLAIT_SHARD", "2/3")];
    let last_words = child.run(&variables).unwrap_err();
    assert!(last_words.contains("SEED=7 REPLAIT_SHARD=2/3 cargo test trouble::"), "{last_words}");
}

#[test]
#[cfg(unix)]
fn only_an_abort_inside_a_run_is_blamed_on_it() {
    let child = child(|| {
        Sim::new().runs(1).check(|| _ = std::env::var_os("INSIDE").map(|_| std::process::abort()));
        std::process::abort();
    });
    assert!(child.run(&[("INSIDE", "1")]).unwrap_err().contains("aborted the process in run 1"));
    assert_eq!(child.run(&[]).unwrap_err(), "");
}
