//! The report as text: its width, its colour, and what keeps it the same everywhere.

use crate::{child, failure, lost_update};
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
#[cfg(target_os = "linux")]
#[ignore = "needs script(1)"]
fn colour_is_for_terminals_that_have_not_declined_it() {
    if child::role().is_some() {
        replait::check(lost_update);
    }
    let piped = child::run(&mut child::command("test"));
    assert!(piped.output.contains("lost an update") && !piped.output.contains('\x1b'));
    let is_coloured = |no_color| {
        let test = child::command("test");
        let mut terminal = std::process::Command::new("script");
        terminal.args(["-qc", r#""$PROGRAM" --ignored --exact "$TEST""#, "/dev/null"]);
        terminal.env("PROGRAM", test.get_program()).env("TEST", test.get_args().last().unwrap());
        terminal.envs([("CHILD_ROLE", "test"), ("TERM", "xterm"), ("NO_COLOR", no_color)]);
        let output = child::run(&mut terminal).output;
        assert!(output.contains("lost an update"), "{output}");
        output.contains("\x1b[1;31mpanic")
    };
    assert!(is_coloured("") && !is_coloured("1"));
}
