//! `tracing`, both ways.

use crate::{failure, lost_update};
use replait::sync::atomic::{AtomicU32, Ordering::SeqCst};
use replait::time::Duration;
use replait::{Sim, task, thread};
use std::io::Read;
use tracing::{Instrument, Level, info, info_span};

/// What an ordinary subscriber prints while `act` runs.
fn printed(level: Level, act: impl FnOnce()) -> String {
    let (mut reader, writer) = std::io::pipe().unwrap();
    let subscriber = tracing_subscriber::fmt().with_max_level(level).without_time();
    tracing::subscriber::with_default(
        subscriber.with_writer(std::sync::Mutex::new(writer)).finish(),
        act,
    );
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    text
}

fn has_row(trace: &str, thread: &str, text: &str) -> bool {
    trace.lines().any(|line| line.contains(thread) && line.contains(text))
}

#[test]
fn each_thread_has_its_own_spans() {
    let trace = Sim::new().trace(|| {
        let _outer = info_span!("test").entered();
        thread::scope(|scope| {
            for id in 1..=2 {
                scope.spawn(move || {
                    let _request = info_span!("request", id).entered();
                    thread::sleep(Duration::from_millis(id));
                    let _part = info_span!("parse").entered();
                    info!(bytes = 3, "done");
                });
            }
            info!("waiting");
        });
    });
    let trace = trace.to_string();
    assert!(has_row(&trace, "thread-1", "INFO request{id=1}:parse: done bytes=3"), "{trace}");
    assert!(has_row(&trace, "thread-2", "INFO request{id=2}:parse: done bytes=3"), "{trace}");
    assert!(has_row(&trace, "thread-2", "INFO request{id=2}: enter"), "{trace}");
    assert!(has_row(&trace, "main", "INFO test: waiting"), "{trace}");
}

#[test]
fn each_task_has_its_own_spans() {
    let trace = Sim::new().trace(|| {
        let work = |id: u64| async move {
            task::sleep(Duration::from_millis(id)).await;
            info!("woke {id}");
        };
        task::block_on(async {
            let first = task::spawn(work(1).instrument(info_span!("first")));
            let second = info_span!("second").in_scope(|| task::spawn(work(2).in_current_span()));
            assert!(first.await.is_ok() && second.await.is_ok());
        });
    });
    let trace = trace.to_string();
    assert!(
        trace.contains("INFO first: woke 1") && trace.contains("INFO second: woke 2"),
        "{trace}"
    );
    assert_eq!(trace.matches("first: enter").count(), 1, "{trace}");
}

#[test]
fn a_subscriber_sees_one_replay_in_virtual_time() {
    let body = || {
        thread::sleep(Duration::from_secs(3600));
        tracing::warn!("an hour later");
        lost_update();
    };
    let log = printed(Level::INFO, || drop(failure(body)));
    assert_eq!(
        log.matches("WARN replait: an hour later time=3600s thread=main").count(),
        1,
        "{log}"
    );
    assert!(log.contains("INFO replait: store atomic#1 = 1 time=3600s thread=thread-2"), "{log}");
    assert!(printed(Level::DEBUG, || drop(failure(body))).lines().count() > log.lines().count());
}

#[test]
fn a_search_evaluates_no_event() {
    let evaluated = std::sync::atomic::AtomicU32::new(0);
    let log = printed(Level::TRACE, || {
        Sim::new().runs(50).check(|| info!(nth = evaluated.fetch_add(1, SeqCst)));
    });
    assert_eq!((log.as_str(), evaluated.into_inner()), ("", 0));
}

#[test]
fn an_event_that_takes_steps_does_not_lose_the_failure() {
    let body = || {
        let count = AtomicU32::new(0);
        let add = || {
            info!(before = count.load(SeqCst));
            count.store(count.load(SeqCst) + 1, SeqCst);
        };
        thread::scope(|scope| _ = [scope.spawn(add), scope.spawn(add)]);
        assert!(count.load(SeqCst) == 2, "lost an update");
    };
    let found = failure(body);
    assert!(found.message().contains("lost an update"), "{found}");
    assert!(found.to_string().contains("`tracing` events are left out"), "{found}");
    assert_eq!(Sim::new().replay(found.seed()).try_check(body).unwrap_err().trace(), found.trace());
}
