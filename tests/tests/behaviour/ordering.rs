//! Each type orders memory where std's does, and nowhere else.

use replait::cell::UnsafeCell;
use replait::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use replait::sync::{Arc, Barrier, Condvar, Mutex, Once, OnceLock, RwLock, mpsc};
use replait::{FailureKind, Sim, alloc, thread};

/// Plain data, which only a race check guards.
#[derive(Default)]
pub struct Data(UnsafeCell<()>);

// SAFETY: there is nothing in it.
unsafe impl Sync for Data {}

impl Data {
    pub fn write(&self) {
        self.0.with_mut(|_| ());
    }
}

/// One thread writes data and then does `signal`. Another writes it if `observe` says so. Returns
/// whether those writes race, on which sampling and proving must agree.
pub fn races<S: Sync>(make: fn() -> S, signal: fn(&S), observe: fn(&S) -> bool) -> bool {
    let body = || {
        let (data, shared) = (Data::default(), make());
        thread::scope(|scope| {
            scope.spawn(|| (data.write(), signal(&shared)));
            if observe(&shared) {
                replait::reach("observed");
                data.write();
            }
        });
    };
    let sim = Sim::new().runs(500).shrink(false).must_reach("observed");
    let [sampled, proved] = [sim.try_check(body), sim.try_prove(body)].map(|outcome| {
        outcome.inspect_err(|it| assert_eq!(it.kind(), FailureKind::Race, "{it}")).is_err()
    });
    assert_eq!(sampled, proved);
    sampled
}

/// [`races`], where a relaxed flag shows that `first` is over before `second` begins.
pub fn races_in_turn<S: Sync>(make: fn() -> S, first: fn(&S), second: fn(&S)) -> bool {
    let outcome = Sim::new().runs(500).shrink(false).must_reach("observed").try_check(|| {
        let (data, is_over, shared) = (Data::default(), AtomicBool::new(false), make());
        thread::scope(|scope| {
            scope.spawn(|| (data.write(), first(&shared), is_over.store(true, Relaxed)));
            if is_over.load(Relaxed) {
                replait::reach("observed");
                second(&shared);
                data.write();
            }
        });
    });
    outcome.inspect_err(|it| assert_eq!(it.kind(), FailureKind::Race, "{it}")).is_err()
}

#[test]
fn a_mutex_orders_its_holders_but_not_a_failed_attempt() {
    assert!(!races(
        Mutex::<bool>::default,
        |it| *it.lock().unwrap() = true,
        |it| *it.lock().unwrap()
    ));
    let relock = |it: &Mutex<()>| (0..2).for_each(|_| drop(it.lock()));
    assert!(races(Mutex::default, relock, |it| it.try_lock().is_err()));
}

#[test]
fn a_rwlock_orders_all_but_two_readers() {
    let (read, write) = (|it: &RwLock<()>| drop(it.read()), |it: &RwLock<()>| drop(it.write()));
    assert!(!races_in_turn(RwLock::default, write, read));
    assert!(!races_in_turn(RwLock::default, read, write));
    assert!(!races_in_turn(RwLock::default, write, write));
    assert!(races_in_turn(RwLock::default, read, read));
}

#[test]
fn notifying_orders_nothing() {
    assert!(races_in_turn(Condvar::new, Condvar::notify_all, Condvar::notify_all));
}

#[test]
fn unpark_orders_the_park_that_takes_its_token() {
    assert!(!races_in_turn(thread::current, |it| it.unpark(), |_| thread::park()));
    assert!(races_in_turn(thread::current, |it| it.unpark(), |it| it.unpark()));
}

#[test]
fn once_and_barrier_order_those_who_pass() {
    assert!(!races(Once::new, |it| it.call_once(|| {}), Once::is_completed));
    assert!(!races(OnceLock::new, |it| it.set(()).unwrap(), |it| it.get().is_some()));
    assert!(!races(|| Barrier::new(2), |it| _ = it.wait(), |it| (it.wait(), true).1));
}

/// Both ends, of which only one thread uses the receiver. std's lock orders nothing in a run.
struct Channel(mpsc::SyncSender<()>, std::sync::Mutex<mpsc::Receiver<()>>);

impl Channel {
    fn new(bound: usize, queued: usize) -> Self {
        let (sender, receiver) = mpsc::sync_channel(bound);
        (0..queued).for_each(|_| sender.send(()).unwrap());
        Self(sender, receiver.into())
    }

    fn send(&self) {
        self.0.send(()).unwrap();
    }

    fn receive(&self) {
        self.1.lock().unwrap().recv().unwrap();
    }
}

#[test]
fn a_value_carries_only_its_own_senders_past() {
    assert!(!races_in_turn(|| Channel::new(2, 0), Channel::send, Channel::receive));
    assert!(races_in_turn(|| Channel::new(2, 1), Channel::send, Channel::receive));
    assert!(races_in_turn(|| Channel::new(2, 0), Channel::send, Channel::send));
}

#[test]
fn a_receive_orders_only_the_send_that_reuses_its_slot() {
    assert!(!races_in_turn(|| Channel::new(1, 1), Channel::receive, Channel::send));
    assert!(races_in_turn(|| Channel::new(2, 1), Channel::receive, Channel::send));
    assert!(!races(|| Channel::new(0, 0), Channel::receive, |it| (it.send(), true).1));
}

#[test]
fn an_arc_orders_its_last_owner_but_not_a_count() {
    type Owners = [std::sync::Mutex<Option<Arc<()>>>; 2];
    fn take(owners: &Owners, index: usize) -> Arc<()> {
        owners[index].lock().unwrap().take().unwrap()
    }
    let make = || std::array::repeat(Arc::new(())).map(|it| Some(it).into());
    let release = |it: &Owners| drop(take(it, 0));
    assert!(!races(make, release, |it| Arc::get_mut(&mut take(it, 1)).is_some()));
    assert!(!races(make, release, |it| Arc::try_unwrap(take(it, 1)).is_ok()));
    assert!(!races(make, release, |it| Arc::into_inner(take(it, 1)).is_some()));
    assert!(races(make, release, |it| Arc::strong_count(&take(it, 1)) == 1));
}

#[test]
fn replacing_a_cells_value_is_a_write() {
    struct Number(UnsafeCell<u8>);
    // SAFETY: only one thread touches the value.
    unsafe impl Sync for Number {}
    let body = |joins: bool| {
        let number = &Number(UnsafeCell::new(1));
        thread::scope(|scope| {
            let reader = scope.spawn(move || number.0.with(|_| ()));
            joins.then(|| reader.join().unwrap());
            // SAFETY: the other thread does not follow its pointer.
            assert_eq!(unsafe { [number.0.replace(2), number.0.replace(3)] }, [1, 2]);
        });
    };
    replait::prove(|| body(true));
    assert_eq!(Sim::new().try_prove(|| body(false)).unwrap_err().kind(), FailureKind::Race);
}

#[test]
fn join_orders_a_thread_but_polling_it_does_not() {
    let body = |joins: bool| {
        let data = Data::default();
        thread::scope(|scope| {
            let child = scope.spawn(|| data.write());
            if if joins { child.join().is_ok() } else { child.is_finished() } {
                data.write();
            }
        });
    };
    replait::prove(|| body(true));
    assert_eq!(Sim::new().try_prove(|| body(false)).unwrap_err().kind(), FailureKind::Race);
}

#[test]
fn whoever_drops_a_detached_threads_result_comes_after_it() {
    replait::prove(|| {
        drop(thread::spawn(|| {
            let data = Data::default();
            data.write();
            crate::OnDrop(move || data.write())
        }));
    });
}

#[test]
fn an_unsynchronised_load_races_with_a_store() {
    let body = |joins: bool| {
        let atomic = AtomicUsize::new(0);
        thread::scope(|scope| {
            let child = scope.spawn(|| atomic.store(1, Relaxed));
            joins.then(|| child.join().unwrap());
            // SAFETY: in a run this is checked, and reads no memory.
            assert!(unsafe { atomic.unsync_load() } >= usize::from(joins));
        });
    };
    replait::check(|| body(true));
    assert_eq!(Sim::new().try_check(|| body(false)).unwrap_err().kind(), FailureKind::Race);
}

#[test]
fn a_block_is_freed_exactly_once() {
    let verdict = |frees: usize| {
        let outcome = Sim::new().runs(1).try_check(|| {
            let block = alloc::new(String::from("text"));
            // SAFETY: a run stops a second free before it does anything.
            (0..frees).for_each(|_| unsafe { alloc::free(block) });
        });
        outcome.err().map(|failure| failure.kind())
    };
    assert_eq!([0, 1, 2].map(verdict), [Some(FailureKind::Leak), None, Some(FailureKind::Race)]);
}
