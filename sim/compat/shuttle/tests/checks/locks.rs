//! Locks that a thread takes twice.

use crate::exhaustive;
use shuttle::sync::{Mutex, RwLock};
use shuttle::thread;
use testing::{outcomes, report};

#[test]
fn taking_a_lock_twice_fails_in_shuttles_words() {
    type Body = fn(&Mutex<()>, &RwLock<()>);
    let bodies: [(&str, Body); 5] = [
        ("Mutex", |lock, _| drop((lock.lock(), lock.lock()))),
        ("RwLock", |_, lock| drop((lock.read(), lock.read()))),
        ("RwLock", |_, lock| drop((lock.read(), lock.write()))),
        ("RwLock", |_, lock| drop((lock.write(), lock.read()))),
        ("RwLock", |_, lock| drop((lock.write(), lock.write()))),
    ];
    for (lock, body) in bodies {
        let report = report(|| shuttle::check(move || body(&Mutex::new(()), &RwLock::new(()))));
        assert!(report.contains(&format!("a {lock} it already holds")), "{report}");
    }
}

#[test]
fn only_a_reader_cannot_try_to_read() {
    let seen = outcomes(exhaustive, || {
        let lock = RwLock::new(());
        let can_read = || lock.try_read().is_ok();
        let guard = lock.read();
        let (reader, other) = (can_read(), thread::scope(|it| it.spawn(can_read).join().unwrap()));
        drop(guard);
        [reader, other, can_read()]
    });
    assert_eq!(seen, [[false, true, true]]);
}
