//! The report as text: its width, its quotes, and what keeps it the same everywhere.

use crate::{failure, lost_update};
use replait::sync::Mutex;
use replait::sync::atomic::{AtomicPtr, AtomicUsize, Ordering::SeqCst};
use replait::{Failure, thread, trace};

#[test]
fn long_names_and_messages_fit_100_columns() {
    let failure = failure(|| {
        let worker = thread::Builder::new().name("w".repeat(150)).spawn(|| {
            let mutex = Mutex::new(());
            trace::name(&mutex, &"m".repeat(150));
            let _held = mutex.lock();
            panic!("{}\n{}", "word ".repeat(100), "x".repeat(300));
        });
        worker.unwrap().join().unwrap();
    });
    // A path must stay whole to be of use.
    let report = format!("{failure}\n{failure:#}");
    let mut lines = report.lines().filter(|line| !line.starts_with("timeline:"));
    assert_eq!(lines.find(|line| line.chars().count() > 100), None);
}

#[test]
fn the_programs_text_cannot_steer_a_terminal() {
    let failure = failure(|| {
        let worker = thread::Builder::new().name("\x1b[2J".into()).spawn(|| panic!("\x1b[31m\r"));
        worker.unwrap().join().unwrap();
    });
    assert!(!format!("{failure:#}").contains(['\x1b', '\r']));
    assert!(failure.message().contains(r"\u{1b}[31m"), "{failure}");
}

#[test]
fn addresses_stay_out() {
    let failure = failure(|| {
        let mut value = Box::new(0_u8);
        AtomicPtr::default().store(&raw mut *value, SeqCst);
        AtomicUsize::default().store((&raw const *value).addr(), SeqCst);
        panic!();
    });
    assert_eq!(failure.snapshot().matches("= ptr").count(), 2, "{failure}");
}

#[test]
fn moving_code_changes_the_report_but_not_the_snapshot() {
    let here = failure(|| assert!(Mutex::new(0).lock().is_err()));
    let moved = failure(|| assert!(Mutex::new(0).lock().is_err()));
    assert_ne!(here.trace(), moved.trace());
    assert_eq!(here.snapshot(), moved.snapshot());
}

#[test]
fn a_failure_is_an_error_that_can_cross_threads() {
    let error: Box<dyn std::error::Error + Send + Sync> = failure(lost_update).into();
    assert!(error.to_string().starts_with("panic on main: \"lost an update\""));
    assert!(error.is::<Failure>());
}

#[test]
fn the_report_quotes_each_call_and_the_trace_does_not() {
    let failure = failure(|| {
        let (inbox, slots) = (Mutex::new(0), [AtomicUsize::new(0)]);
        let sum = *inbox.lock().unwrap() + slots[0].load(SeqCst);
        assert!(sum == 1, "none");
    });
    let report = failure.to_string();
    for (step, code) in [("lock mutex#1", "inbox.lock()"), ("→ 0", "slots[0].load(SeqCst)")] {
        assert!(report.lines().any(|row| row.contains(step) && row.ends_with(code)), "{report}");
        assert!(!format!("{} {}", failure.trace(), failure.snapshot()).contains(code));
    }
    assert!(report.contains("assert!(sum == 1, …"), "{report}");
}

#[test]
fn advice_comes_only_with_what_it_is_about() {
    let is_advised = |body: fn()| failure(body).to_string().contains("Under weak memory");
    assert!(is_advised(crate::programs::relaxed_publication) && !is_advised(lost_update));
}

#[test]
fn a_race_points_at_the_link_that_is_half_ordered() {
    use replait::sync::atomic::Ordering::{Acquire, Relaxed};
    struct Racy(replait::cell::UnsafeCell<()>);
    // SAFETY: it holds no data.
    unsafe impl Sync for Racy {}

    let report = failure(|| {
        let (racy, slot, length) = (&Racy(().into()), AtomicUsize::new(0), AtomicUsize::new(0));
        trace::name(&length, "length");
        thread::scope(|scope| {
            scope.spawn(|| {
                if length.load(Acquire) == 1 && slot.load(Relaxed) == 1 {
                    { racy }.0.with(|_| ());
                }
            });
            racy.0.with_mut(|_| ());
            slot.store(1, Relaxed);
            length.store(1, Relaxed);
        });
    })
    .to_string();
    assert!(report.contains("└ main: store length = 1 (Relaxed)"), "{report}");
}
