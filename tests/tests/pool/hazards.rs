//! Misuses that compile. Each is found, with its report in `snapshots/`, and its fixed twin passes.
//!
//! The late tick is the example `timer_cancel`, and the misuses that do not compile are in
//! `docs/pool.md`.

use crate::support::{WAKES, builder, sim};
use replait::cell::UnsafeCell;
use replait::sync::atomic::{AtomicBool, Ordering};
use replait::sync::{Arc, Mutex, mpsc};
use replait::{FailureKind, thread};
use replait_pool::{Error, Group, Pool, Wake, Work};
use std::cell::Cell;

fn hazard(name: &str, kind: FailureKind, program: fn(Pool, fixed: bool) -> Result<(), Error>) {
    for wake in WAKES {
        let run = |fixed| program(builder(wake).build().unwrap(), fixed).unwrap();
        let failure = sim().seed(0).runs(10_000).try_check(|| run(false)).unwrap_err();
        assert_eq!(failure.kind(), kind, "{failure}");
        if wake == Wake::default() {
            replait_tests::assert_snapshot!(format!("pool_{name}"), failure.snapshot());
        }
        sim().check(|| run(true));
    }
}

#[test]
fn cancelling_does_not_interrupt() {
    hazard("cancel_is_not_join", FailureKind::Panic, |pool, fixed| {
        let open = Arc::new(AtomicBool::new(true));
        pool.post(with!([open], move || assert!(
            open.load(Ordering::SeqCst),
            "the file is closed"
        )))?;
        pool.hard_stop();
        if fixed {
            pool.join()?;
        }
        open.store(false, Ordering::SeqCst);
        pool.join()
    });
}

#[test]
fn a_callback_that_owns_its_object_keeps_the_pool_alive() {
    hazard("ownership_cycle", FailureKind::Deadlock, |pool, fixed| {
        let (group, service) = (Group::new(), Arc::new(Mutex::new(None::<Work>)));
        let work =
            pool.env().group(&group).work(with!([service], move |_| drop(service.lock())))?;
        *service.lock().unwrap() = Some(work);
        if fixed { group.drain() } else { Ok(()) }
    });
}

#[test]
fn a_producer_adds_a_member_behind_the_drain() {
    hazard("open_gate", FailureKind::Panic, |pool, fixed| {
        let (group, stopping) = (Group::new(), Mutex::new(false));
        let (env, open) = (pool.env().group(&group), Arc::new(AtomicBool::new(true)));
        let job = with!([open], move || assert!(open.load(Ordering::SeqCst), "the file is closed"));
        thread::scope(|scope| {
            scope.spawn(|| {
                let gate = fixed.then(|| stopping.lock().unwrap());
                if !gate.as_deref().is_some_and(|&stopping| stopping) {
                    env.post(job).unwrap();
                }
            });
            if fixed {
                *stopping.lock().unwrap() = true;
            }
            group.drain().map(|()| open.store(false, Ordering::SeqCst))
        })?;
        pool.join()
    });
}

#[test]
fn a_callback_drains_its_own_group() {
    hazard("self_wait", FailureKind::Panic, |pool, fixed| {
        let group = Group::new();
        pool.env().group(&group).post(with!([pool, group], move || {
            let drain = move || group.drain().unwrap();
            if fixed { pool.post(drain).unwrap() } else { drain() }
        }))?;
        pool.join()
    });
}

#[test]
fn a_lock_is_held_across_the_drain() {
    hazard("lock_across_drain", FailureKind::Deadlock, |pool, fixed| {
        let (group, stopping) = (Group::new(), Arc::new(Mutex::new(false)));
        pool.env().group(&group).post(with!([stopping], move || drop(stopping.lock())))?;
        let mut guard = stopping.lock().unwrap();
        *guard = true;
        if fixed {
            drop(guard);
        }
        group.drain()
    });
}

#[test]
fn a_relaxed_flag_publishes_nothing_to_a_parallel_call() {
    struct Slot(UnsafeCell<u32>, AtomicBool);
    // SAFETY: only if the flag orders the accesses, which is what the simulator checks.
    unsafe impl Sync for Slot {}

    hazard("relaxed_publication", FailureKind::Race, |pool, fixed| {
        let order = if fixed { Ordering::SeqCst } else { Ordering::Relaxed };
        let slot = &Slot(UnsafeCell::new(0), AtomicBool::new(false));
        pool.scope(|env| {
            env.post(move || {
                // SAFETY: as above.
                slot.0.with_mut(|value| unsafe { *value = 7 });
                slot.1.store(true, order);
            })?;
            env.post(move || {
                if slot.1.load(order) {
                    // SAFETY: as above.
                    assert_eq!(slot.0.with(|value| unsafe { *value }), 7);
                }
            })
        })
    });
}

#[test]
fn thread_local_state_does_not_follow_a_request() {
    replait::thread_local!(static USER: Cell<&'static str> = const { Cell::new("nobody") });

    hazard("thread_affinity", FailureKind::Panic, |pool, fixed| {
        pool.post(with!([pool], move || {
            let user = "ada";
            USER.with(|current| current.set(user));
            let reply = move || {
                let user = if fixed { user } else { USER.with(Cell::get) };
                assert!(user == "ada", "replied to {user}");
            };
            pool.post(reply).unwrap();
        }))?;
        pool.join()
    });
}

#[test]
fn blocking_callbacks_starve_the_pool() {
    hazard("starvation", FailureKind::Deadlock, |pool, fixed| {
        let env = if fixed { pool.env().slow() } else { pool.env() };
        for _ in 0..2 {
            env.post(with!([pool], move || {
                let (sender, answer) = mpsc::channel();
                pool.post(move || sender.send(()).unwrap()).unwrap();
                answer.recv().unwrap();
            }))?;
        }
        pool.join()
    });
}
