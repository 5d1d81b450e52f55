//! The parts of shuttle's API that differ from std's.

use crate::{exhaustive, random};
use shuttle::current::*;
use shuttle::sync::atomic::{AtomicU8, AtomicU128, Ordering::SeqCst};
use shuttle::sync::{Arc, Mutex, RwLock, mpsc};
use shuttle::{check, future, thread};
use testing::outcomes;

#[test]
fn labels_are_inherited_and_last_for_one_run() {
    random(Box::new(|| {
        assert_eq!(set_label_for_task(me(), 1u8), None);
        let child = thread::Builder::new().name("child".into()).spawn(|| {
            assert_eq!(set_label_for_task(me(), 2u8), Some(1));
            format!("{:?}", me())
        });
        assert_eq!(child.unwrap().join().unwrap(), "child(1)");
        let relabel = |_, labels: &mut Labels| *labels.get_or_insert(0u8) += 10;
        set_label_for_task(me(), ChildLabelFn(Arc::new(relabel)));
        let task = future::spawn(async { get_label_for_task::<u8>(me()) });
        assert_eq!(future::block_on(task).unwrap(), Some(11));
        assert_eq!(get_name_for_task(me()), Some("main-thread".into()));
    }));
    assert_eq!(try_get_current_task(), None);
}

#[test]
fn context_switches_serve_as_timestamps() {
    check(|| {
        let before = context_switches();
        thread::yield_now();
        assert!(context_switches() > before);
    });
}

#[test]
fn wide_atomics_interleave() {
    let seen = outcomes(exhaustive, || {
        let wide = AtomicU128::new(u64::MAX.into());
        thread::scope(|scope| {
            scope.spawn(|| wide.fetch_add(1, SeqCst));
            wide.update(SeqCst, SeqCst, |old| old * 2);
        });
        // SAFETY: the other thread has ended.
        unsafe { wide.raw_load() }
    });
    assert_eq!(seen, [(1 << 65) - 1, 1 << 65]);
}

#[test]
fn lazy_statics_and_thread_locals_start_afresh() {
    shuttle::lazy_static! { static ref SHARED: AtomicU8 = AtomicU8::new(0); }
    shuttle::thread_local!(static OWN: AtomicU8 = const { AtomicU8::new(0) });
    let seen = outcomes(random, || {
        let count = || SHARED.fetch_add(1, SeqCst) + OWN.with(|own| own.fetch_add(10, SeqCst));
        shuttle::lazy_static::initialize(&SHARED);
        let child = thread::spawn(count);
        (count(), child.join().unwrap())
    });
    assert_eq!(seen, [(0, 1), (1, 0)]);
}

#[test]
fn an_atomic_that_outlives_a_run_keeps_its_value() {
    static COUNT: AtomicU8 = AtomicU8::new(0);
    let seen = outcomes(|body| shuttle::check_random(body, 3), || COUNT.fetch_add(1, SeqCst));
    assert_eq!(seen, [0, 1, 2]);
}

#[test]
fn park_may_return_for_no_reason() {
    let seen = outcomes(exhaustive, || {
        let (main, unparked) = (thread::current(), AtomicU8::new(0));
        thread::scope(|scope| {
            scope.spawn(|| {
                unparked.store(1, SeqCst);
                main.unpark();
            });
            thread::park();
            unparked.load(SeqCst)
        })
    });
    assert_eq!(seen, [0, 1]);
}

#[test]
fn types_have_the_traits_that_shuttles_have() {
    fn is_shared<T: Send + Sync + std::fmt::Debug + Unpin>() {}
    is_shared::<(Mutex<u8>, RwLock<u8>, AtomicU8, AtomicU128, shuttle::sync::Once)>();
    is_shared::<(mpsc::Sender<u8>, mpsc::SyncSender<u8>, mpsc::Receiver<u8>)>();
    is_shared::<(thread::JoinHandle<u8>, future::JoinHandle<u8>, future::AbortHandle)>();
    is_shared::<future::batch_semaphore::Acquire<'_>>();
}

#[test]
fn a_label_is_dropped_within_its_run() {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
    static DROPS: AtomicUsize = AtomicUsize::new(0);
    #[derive(Clone, Debug)]
    struct Label;
    impl Drop for Label {
        fn drop(&mut self) {
            shuttle::thread::spawn(|| DROPS.fetch_add(1, SeqCst)).join().unwrap();
        }
    }
    let body = || drop(shuttle::current::set_label_for_task(shuttle::current::me(), Label));
    shuttle::check_random(body, 3);
    assert_eq!(DROPS.load(SeqCst), 3);
}
