//! What code may assume of the types themselves. Most of this is checked as it compiles.

use super::rt::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use super::rt::sync::mpsc::{Receiver, Sender, SyncSender};
use super::rt::sync::*;
use super::rt::thread::{JoinHandle, Thread, ThreadId};
use super::rt::time::{Instant, SystemTime};
use std::cell::Cell;
use std::marker::{PhantomData, PhantomPinned};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::rc::Rc;

/// Whether `$type` implements `$trait`. An inherent constant hides the trait's, if it applies.
macro_rules! implements {
    ($type:ty: $trait:path) => {{
        struct Probe<T>(PhantomData<T>);
        #[allow(dead_code, reason = "only one of the two is used")]
        trait Lacks {
            const HAS: bool = false;
        }
        impl<T> Lacks for Probe<T> {}
        #[allow(dead_code, reason = "only one of the two is used")]
        impl<T: $trait> Probe<T> {
            const HAS: bool = true;
        }
        Probe::<$type>::HAS
    }};
}

/// Each type has the auto traits that are listed, and none of the others.
macro_rules! auto_traits {
    ($($type:ty: $($has:ident)*;)*) => {$(
        let found = [
            implements!($type: Send).then_some("Send"),
            implements!($type: Sync).then_some("Sync"),
            implements!($type: Unpin).then_some("Unpin"),
            implements!($type: UnwindSafe).then_some("UnwindSafe"),
            implements!($type: RefUnwindSafe).then_some("RefUnwindSafe"),
        ];
        let expected: &[&str] = &[$(stringify!($has)),*];
        assert_eq!(Vec::from_iter(found.into_iter().flatten()), expected, stringify!($type));
    )*};
}

behaviours! {
    fn auto_traits_follow_the_contents() {
        auto_traits! {
            Arc<PhantomPinned>: Send Sync Unpin UnwindSafe RefUnwindSafe;
            Arc<Cell<u8>>: Unpin;
            Weak<Cell<u8>>: Unpin;
            Mutex<Cell<u8>>: Send Sync Unpin UnwindSafe RefUnwindSafe;
            Mutex<Rc<u8>>: Unpin UnwindSafe RefUnwindSafe;
            MutexGuard<'static, u8>: Sync Unpin UnwindSafe RefUnwindSafe;
            MutexGuard<'static, Cell<u8>>: Unpin UnwindSafe RefUnwindSafe;
            RwLock<Cell<u8>>: Send Unpin UnwindSafe RefUnwindSafe;
            RwLockReadGuard<'static, u8>: Sync Unpin UnwindSafe RefUnwindSafe;
            RwLockReadGuard<'static, Cell<u8>>: Unpin;
            RwLockWriteGuard<'static, Cell<u8>>: Unpin UnwindSafe RefUnwindSafe;
            Condvar: Send Sync Unpin UnwindSafe RefUnwindSafe;
            Barrier: Send Sync Unpin UnwindSafe RefUnwindSafe;
            Once: Send Sync Unpin UnwindSafe RefUnwindSafe;
            OnceLock<Cell<u8>>: Send Unpin UnwindSafe;
            LazyLock<u8>: Send Sync Unpin UnwindSafe RefUnwindSafe;
            LazyLock<Cell<u8>>: Send Unpin UnwindSafe;
            AtomicPtr<Rc<u8>>: Send Sync Unpin UnwindSafe RefUnwindSafe;
            Sender<Cell<u8>>: Send Sync Unpin UnwindSafe RefUnwindSafe;
            SyncSender<Rc<u8>>: Unpin UnwindSafe RefUnwindSafe;
            Receiver<Cell<u8>>: Send Unpin UnwindSafe RefUnwindSafe;
            JoinHandle<Cell<u8>>: Send Sync Unpin;
            Thread: Send Sync Unpin UnwindSafe RefUnwindSafe;
            (ThreadId, Instant, SystemTime): Send Sync Unpin UnwindSafe RefUnwindSafe;
        }
    }

    fn shared_owners_are_covariant() {
        type Owners<'a, T> = (Arc<T>, Weak<T>, Option<RwLockReadGuard<'a, T>>);
        fn shorten<'a>(owners: Owners<'a, &'static str>) -> Owners<'a, &'a str> {
            owners
        }
        assert_eq!(*shorten((Arc::new("text"), Weak::new(), None)).0, "text");
    }

    fn constructors_are_const() {
        let locks = const { (Mutex::new(1), RwLock::new(2), Condvar::new(), Barrier::new(1)) };
        let cells = const { (Once::new(), OnceLock::<u8>::new(), LazyLock::<u8>::new(|| 3)) };
        let rest = const { (AtomicBool::new(true), AtomicUsize::new(4), Weak::<u8>::new()) };
        assert_eq!(
            format!("{locks:?} {cells:?} {rest:?}"),
            "(Mutex { data: 1, poisoned: false, .. }, RwLock { data: 2, poisoned: false, .. }, \
             Condvar { .. }, Barrier { .. }) (Once { .. }, OnceLock(<uninit>), LazyLock(<uninit>)) \
             (true, 4, (Weak))"
        );
    }

    fn ends_and_results_print() {
        let (sender, receiver) = mpsc::channel::<u8>();
        assert_eq!(format!("{sender:?} {receiver:?}"), "Sender { .. } Receiver { .. }");
        assert_eq!(format!("{:?}", receiver.iter()), "Iter { rx: Receiver { .. } }");
        assert_eq!(format!("{:?}", Barrier::new(1).wait()), "BarrierWaitResult { is_leader: true }");
    }
}
