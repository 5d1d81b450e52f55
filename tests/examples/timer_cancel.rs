//! Disarming a timer does not wait for its callback. replait finds the tick that outlives the log
//! it writes to, and then passes the version that closes the cleanup group first.
//!
//! ```text
//! cargo run --example timer_cancel
//! ```

use replait::sync::{Arc, Mutex};
use replait::time::Duration;
use replait::{Failure, Sim, Summary, thread};
use replait_pool::{Error, Group, Pool, Schedule};

/// `None` once it is closed.
type Log = Mutex<Option<Vec<&'static str>>>;

fn write(log: &Log, line: &'static str) {
    match &mut *log.lock().unwrap() {
        Some(lines) => lines.push(line),
        None => panic!("{line} wrote to a closed log"),
    }
}

fn service(drain_first: bool) -> Result<(), Error> {
    let pool = Pool::builder().min_threads(1).max_threads(2).build()?;
    let group = Group::new();
    let env = pool.env().group(&group);

    let log = Arc::new(Mutex::new(Some(Vec::new())));
    let (work_log, tick_log) = (Arc::clone(&log), Arc::clone(&log));
    let work = env.work(move |_| write(&work_log, "work"))?;
    let timer = env.timer(move |_| write(&tick_log, "tick"))?;

    (0..5).try_for_each(|_| work.submit())?;
    timer.set(Schedule::after(Duration::from_millis(50)).every(Duration::from_millis(20)))?;
    thread::sleep(Duration::from_millis(120));

    work.wait()?;
    timer.disarm(); // No new tick is queued, but one may be queued or running already.
    if drain_first {
        group.drain()?;
    }
    let lines = log.lock().unwrap().take().unwrap();
    assert_eq!(lines.iter().filter(|&&line| line == "work").count(), 5);
    pool.join()
}

fn search(drain_first: bool) -> Result<Summary, Failure> {
    Sim::new().try_check(|| service(drain_first).unwrap())
}

fn main() {
    println!("Disarm the timer, then close the log:\n");
    println!("{}", search(false).expect_err("a tick can outlive the log"));

    println!("\nDisarm the timer, drain its cleanup group, then close the log:\n");
    let summary = search(true).unwrap_or_else(|failure| panic!("{failure}"));
    println!("passed {} runs", summary.runs());
}

#[test]
fn a_tick_outlives_the_disarm() {
    let failure = search(false).unwrap_err();
    assert!(failure.message().contains("tick wrote to a closed log"), "{failure}");
    replait_tests::assert_snapshot!("timer_cancel", failure.snapshot());
}

#[test]
fn no_tick_outlives_the_drain() {
    search(true).unwrap_or_else(|failure| panic!("{failure}"));
}
