//! The parts of loom's API that differ from std's.

use loom::cell::{Cell, UnsafeCell};
use loom::sync::atomic::{AtomicPtr, AtomicU8, Ordering::SeqCst};
use loom::sync::{Arc, Mutex, RwLock, mpsc};
use loom::{model, thread};

#[test]
fn a_static_is_made_once_in_each_run() {
    loom::lazy_static! {
        /// Its initialiser lets others in.
        pub(crate) static ref COUNT: AtomicU8 = {
            thread::yield_now();
            AtomicU8::new(0)
        };
    }
    model(|| {
        let child = thread::spawn(|| COUNT.fetch_add(1, SeqCst));
        assert_eq!(COUNT.fetch_add(1, SeqCst) + child.join().unwrap(), 1);
    });
}

#[test]
fn a_thread_local_may_leave_out_its_lifetime() {
    loom::thread_local!(static NAME: Cell<&str> = Cell::new("unset"));
    model(|| {
        NAME.with(|name| name.set("main"));
        assert_eq!(thread::spawn(|| NAME.with(Cell::get)).join().unwrap(), "unset");
    });
}

#[test]
fn thread_locals_are_dropped_before_a_join_returns() {
    loom::thread_local!(static KEPT: Cell<Option<Arc<()>>> = Cell::new(None));
    model(|| {
        let arc = Arc::new(());
        let shared = arc.clone();
        thread::spawn(move || KEPT.with(|kept| kept.set(Some(shared)))).join().unwrap();
        assert_eq!(Arc::strong_count(&arc), 1);
        KEPT.with(|kept| kept.set(Some(arc)));
    });
}

#[test]
fn an_arc_goes_through_raw_pointers_and_from_stds() {
    model(|| {
        let raw = Arc::into_raw(Arc::<str>::from_std("text".into()));
        // SAFETY: the pointer has one reference, and each step keeps count.
        let mut arc = unsafe {
            Arc::increment_strong_count(raw);
            Arc::decrement_strong_count(raw);
            Arc::from_raw(raw)
        };
        assert_eq!(Arc::get_mut(&mut arc).map(|text| text.len()), Some(4));
    });
}

#[test]
fn atomics_and_cells_lend_their_values() {
    model(|| {
        let (mut count, cell) = (AtomicU8::new(1), UnsafeCell::new(1));
        count.with_mut(|count| *count += 1);
        // SAFETY: there is one thread.
        unsafe {
            *cell.get_mut().deref() += count.unsync_load();
            assert_eq!(*cell.get().deref(), 3);
        }
        assert!(AtomicPtr::<u8>::default().into_inner().is_null());
    });
}

#[test]
fn threads_have_names_and_park() {
    model(|| {
        let (main, (sender, receiver)) = (thread::current(), mpsc::channel());
        assert_eq!(main.name(), None);
        let child = thread::Builder::new().name("child".into()).spawn(move || {
            sender.send(thread::current()).unwrap();
            main.unpark();
        });
        thread::park();
        let seen = receiver.try_recv().unwrap();
        assert_eq!((seen.name(), seen.id()), (Some("child"), child.unwrap().thread().id()));
    });
}

#[test]
fn types_have_the_traits_that_looms_have() {
    fn is_shared<
        T: Send + Sync + std::fmt::Debug + std::panic::UnwindSafe + std::panic::RefUnwindSafe,
    >() {
    }
    is_shared::<(Mutex<u8>, RwLock<u8>, Arc<u8>, AtomicU8, AtomicPtr<u8>)>();
    is_shared::<(loom::sync::Condvar, loom::sync::Notify, mpsc::Sender<u8>)>();
    is_shared::<(thread::Thread, thread::ThreadId, thread::JoinHandle<u8>)>();
}
