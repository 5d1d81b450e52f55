use super::rt::sync::atomic::{AtomicBool, Ordering::*};
use super::rt::sync::mpsc::{Sender, channel};
use super::rt::sync::{Arc, Mutex};
use super::rt::{hint, thread, thread_local};
use crate::{OnDrop, fail, panic_of};
use std::cell::{Cell, RefCell};
use std::time::Duration;

behaviours! {
    fn a_thread_knows_its_name_and_id() {
        let builder = thread::Builder::new().name("worker".into()).stack_size(64 << 10);
        let named = builder.spawn(thread::current).unwrap();
        let outside = named.thread().clone();
        let inside = named.join().unwrap();
        assert_eq!((inside.name(), inside.id()), (Some("worker"), outside.id()));
        assert_ne!(inside.id(), thread::current().id());
        assert_eq!(thread::spawn(thread::current).join().unwrap().name(), None);
        assert!(panic_of(|| thread::Builder::new().name("\0".into()).spawn(|| {})).contains("null"));
    }

    fn join_hands_back_the_payload() {
        let child = thread::spawn(|| std::panic::panic_any(7u8));
        assert_eq!(child.join().unwrap_err().downcast_ref(), Some(&7u8));
    }

    fn a_thread_can_be_polled() {
        let (sender, receiver) = channel();
        let child = thread::spawn(move || receiver.recv());
        assert!(!child.is_finished());
        sender.send(()).unwrap();
        while !child.is_finished() {
            hint::spin_loop();
        }
    }

    fn a_thread_is_finished_before_its_locals_are_destroyed() {
        thread_local!(static WAITS: Cell<Option<Box<dyn Send>>> = const { Cell::new(None) });
        let (sender, receiver) = channel();
        let waits = OnDrop(move || receiver.recv().unwrap());
        let child = thread::spawn(|| WAITS.set(Some(Box::new(waits))));
        while !child.is_finished() {
            thread::yield_now();
        }
        sender.send(()).unwrap();
        child.join().unwrap();
    }

    fn a_detached_threads_result_is_dropped() {
        let (sender, receiver) = channel();
        drop(thread::spawn(|| OnDrop(move || sender.send(7).unwrap())));
        assert_eq!(receiver.recv(), Ok(7));
    }

    fn only_the_unwinding_thread_is_panicking() {
        let bystander = || thread::spawn(thread::panicking).join().unwrap();
        let mut seen = None;
        panic_of(|| (OnDrop(|| seen = Some((bystander(), thread::panicking()))), fail()));
        assert_eq!(seen, Some((false, true)));
    }

    fn an_unpark_is_never_lost() {
        thread::current().unpark();
        thread::park();
        thread::park_timeout(Duration::from_millis(1));
        let (ready, sleeper) = (AtomicBool::new(false), thread::current());
        thread::scope(|scope| {
            scope.spawn(|| (ready.store(true, Relaxed), sleeper.unpark()));
            while !ready.load(Relaxed) {
                thread::park();
            }
        });
    }

    fn a_scope_waits_for_threads_that_its_threads_spawn() {
        let mut reached = false;
        thread::scope(|scope| drop(scope.spawn(|| drop(scope.spawn(|| reached = true)))));
        assert!(reached);
    }

    fn a_scope_panics_for_a_panic_that_nobody_joined() {
        thread::scope(|scope| assert!(scope.spawn(|| panic!("joined")).join().is_err()));
        let unjoined = || thread::scope(|scope| drop(scope.spawn(|| panic!("not joined"))));
        assert_eq!(panic_of(unjoined), "a scoped thread panicked");
    }

    fn a_scope_waits_even_if_its_closure_panics() {
        let mut reached = false;
        let message = panic_of(|| {
            thread::scope(|scope| {
                scope.spawn(|| reached = true);
                panic!("own");
            })
        });
        assert_eq!((&*message, reached), ("own", true));
    }

    fn each_thread_has_its_own_locals() {
        thread_local! {
            static NUMBER: Cell<u8> = const { Cell::new(1) };
            /// Setting a value skips its initialiser.
            pub static LIST: RefCell<Vec<u8>> = unreachable!();
        }
        assert_eq!(NUMBER.replace(2), 1);
        assert_eq!(thread::spawn(|| NUMBER.take()).join().unwrap(), 1);
        LIST.set(vec![NUMBER.get()]);
        LIST.with_borrow_mut(|list| list.push(3));
        assert_eq!(LIST.take(), [2, 3]);
    }

    fn an_update_starts_from_the_initialiser_and_stays_on_its_thread() {
        thread_local!(static NUMBER: Cell<u8> = const { Cell::new(2) });
        let update = |factor| {
            NUMBER.update(|old| old * factor);
            NUMBER.get()
        };
        assert_eq!((update(3), thread::spawn(move || update(5)).join().unwrap()), (6, 10));
        assert_eq!(update(2), 12);
    }

    fn destructors_of_locals_run_before_join_returns() {
        struct Farewell(Arc<Mutex<Vec<bool>>>);
        impl Drop for Farewell {
            fn drop(&mut self) {
                let usable = [FAREWELL.try_with(|_| ()).is_ok(), LATE.try_with(|_| ()).is_ok()];
                self.0.lock().unwrap().extend(usable);
            }
        }
        thread_local! {
            static FAREWELL: Cell<Option<Farewell>> = const { Cell::new(None) };
            static LATE: Cell<Option<Sender<()>>> = const { Cell::new(None) }
        }
        let usable = Arc::new(Mutex::new(vec![]));
        let farewell = Farewell(usable.clone());
        thread::spawn(|| FAREWELL.set(Some(farewell))).join().unwrap();
        assert_eq!(*usable.lock().unwrap(), [false, true]);
    }
}
