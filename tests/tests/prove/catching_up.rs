//! A run takes over the clocks of the one before. That hides no race, and makes up none.

use replait::adapters::{Backdated, Token, synchronising_fence};
use replait::cell::UnsafeCell;
use replait::sync::atomic::Ordering::{self, *};
use replait::sync::atomic::{AtomicBool, AtomicUsize, fence};
use replait::sync::{Mutex, mpsc};
use replait::time::{Duration, Instant};
use replait::{FailureKind, Sim, alloc, thread};
use std::panic::Location;
use std::sync::atomic::AtomicUsize as RealAtomic;

#[derive(Default)]
struct Data(UnsafeCell<u32>);

// SAFETY: nothing goes through the pointers.
unsafe impl Sync for Data {}

impl Data {
    fn write(&self) {
        self.0.with_mut(|_| ());
    }
}

/// The weak read comes only in a late run, after earlier ones have acquired the same write.
fn publish_and_read_late(late_order: Ordering) {
    let (data, is_ready) = (Data::default(), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            data.write();
            is_ready.store(true, Release);
        });
        scope.spawn(|| {
            let order = [Acquire, Acquire, late_order][replait::choose(3)];
            if is_ready.load(order) {
                data.write();
            }
        });
    });
}

#[test]
fn what_an_earlier_run_acquired_is_forgotten() {
    let failure = Sim::new().try_prove(|| publish_and_read_late(Relaxed)).unwrap_err();
    assert_eq!(failure.kind(), FailureKind::Race);
    replait::prove(|| publish_and_read_late(Acquire));
}

/// From run to run, the same steps come with uses of other cells.
fn use_other_cells(runs: &RealAtomic, keeps_to_own: bool) {
    let (cells, lock) = (<[Data; 2]>::default(), Mutex::new(()));
    let first = runs.fetch_add(1, SeqCst) / 2 % 2;
    cells.iter().for_each(Data::write);
    thread::scope(|scope| {
        for own in [first, 1 - first] {
            let (cells, lock) = (&cells, &lock);
            scope.spawn(move || {
                cells[own].write();
                drop(lock.lock());
                if replait::choose(3) == 2 && !keeps_to_own {
                    cells[1 - own].write();
                }
                cells[own].write();
            });
        }
    });
}

#[test]
fn plain_uses_that_differ_between_runs_are_checked_afresh() {
    let runs = RealAtomic::new(0);
    assert_eq!(replait::prove(|| use_other_cells(&runs, true)).runs(), 18);
    assert!(Sim::new().try_prove(|| use_other_cells(&runs, false)).is_err());
}

#[test]
fn a_failure_while_catching_up_is_reported() {
    let runs = RealAtomic::new(0);
    let verdict = Sim::new().try_prove(|| {
        let count = AtomicUsize::new(0);
        count.store(1, Relaxed);
        assert!(runs.fetch_add(1, SeqCst) < 3, "too many runs");
        thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| count.fetch_add(1, Relaxed))));
    });
    assert!(verdict.unwrap_err().to_string().contains("too many runs"));
}

/// Passes a point that the run can be rewound to. It is false at first, and true in a later run.
#[track_caller]
fn branch() -> bool {
    thread::yield_now();
    replait::choose(2) == 1
}

/// Runs `first` on a new thread and then `second`. The sleep between them orders no memory.
fn in_turn(first: impl FnOnce() + Send, second: impl FnOnce()) {
    thread::scope(|scope| {
        scope.spawn(first);
        thread::sleep(Duration::from_secs(1));
        second();
    });
}

/// Allows no stall, so [`in_turn`] keeps its order.
fn verdict(body: impl Fn() + Sync) -> Result<(), FailureKind> {
    Sim::new().fault_budget(0).try_prove(body).map(drop).map_err(|failure| failure.kind())
}

#[test]
fn a_message_holds_what_its_sender_knew_in_this_run() {
    let verdict = verdict(|| {
        let (data, (sender, receiver)) = (Data::default(), mpsc::channel());
        let send = || {
            if branch() {
                (0..4).for_each(|_| data.write());
            }
            sender.send(()).unwrap();
        };
        in_turn(send, || {
            branch();
            receiver.recv().unwrap();
            data.write();
        });
    });
    assert_eq!(verdict, Ok(()));
}

/// Passes data by relaxed steps, with `release` before the store and `acquire` after the load.
fn publish(release: fn(), acquire: fn()) -> Result<(), FailureKind> {
    verdict(|| {
        let (data, is_ready) = (Data::default(), AtomicBool::new(false));
        let write = || {
            data.write();
            release();
            is_ready.store(true, Relaxed);
        };
        in_turn(write, || {
            if is_ready.load(Relaxed) {
                acquire();
                data.write();
            }
        });
    })
}

#[test]
fn a_release_fence_counts_only_before_the_branch() {
    let before = || {
        fence(Release);
        branch();
    };
    let after = || {
        if !branch() {
            fence(Release);
        }
    };
    assert_eq!(publish(before, || fence(Acquire)), Ok(()));
    assert_eq!(publish(after, || fence(Acquire)), Err(FailureKind::Race));
}

#[test]
fn an_acquire_fence_takes_in_a_load_from_before_the_branch() {
    let acquire = || {
        branch();
        fence(Acquire);
    };
    assert_eq!(publish(|| fence(Release), acquire), Ok(()));
}

#[test]
fn an_acquire_fence_takes_in_no_load_of_an_earlier_run() {
    let verdict = verdict(|| {
        let (data, is_ready) = (Data::default(), AtomicBool::new(false));
        let write = || {
            data.write();
            is_ready.store(true, Release);
        };
        in_turn(write, || {
            if branch() {
                fence(Acquire);
                data.write();
            } else {
                is_ready.load(Relaxed);
            }
        });
    });
    assert_eq!(verdict, Err(FailureKind::Race));
}

#[test]
fn a_repeated_fence_releases_nothing_that_came_after_it() {
    let verdict = verdict(|| {
        let (data, is_ready) = (Data::default(), AtomicBool::new(false));
        let write = || {
            synchronising_fence();
            data.write();
            if branch() {
                is_ready.store(true, Relaxed);
            }
        };
        in_turn(write, || {
            if is_ready.load(Acquire) {
                data.write();
            }
        });
    });
    assert_eq!(verdict, Err(FailureKind::Race));
}

#[test]
fn plain_reads_of_an_atomic_count_only_before_the_branch() {
    // SAFETY: in a run, a race is reported and not taken.
    let read = |atomic: &AtomicBool| _ = unsafe { atomic.unsync_load() };
    let before = verdict(|| {
        let atomic = AtomicBool::new(false);
        in_turn(|| read(&atomic), || _ = branch().then(|| atomic.store(true, Relaxed)));
    });
    assert_eq!(before, Err(FailureKind::Race));
    let after = verdict(|| {
        let atomic = AtomicBool::new(false);
        atomic.load(Relaxed);
        let stores = branch();
        in_turn(
            || _ = (!stores).then(|| read(&atomic)),
            || _ = stores.then(|| atomic.store(true, Relaxed)),
        );
    });
    assert_eq!(after, Ok(()));
}

#[test]
fn a_backdated_use_is_not_checked_against_later_ones() {
    let verdict = verdict(|| {
        let data = Backdated::default();
        let write = || data.touch(Location::caller(), true);
        write();
        in_turn(write, || _ = branch());
    });
    assert_eq!(verdict, Ok(()));
}

/// Checks that no run of `body` goes astray as it catches up, and has to be done again.
fn assert_none_is_redone(body: impl Fn() + Sync) {
    let runs = RealAtomic::new(0);
    let summary = replait::prove(|| {
        runs.fetch_add(1, SeqCst);
        body();
    });
    assert_eq!(runs.into_inner() as u64, summary.runs());
}

#[test]
fn a_step_that_was_put_off_is_repeated_in_its_place() {
    // With one site, the step that is put off looks like the one after it.
    #[track_caller]
    fn give_twice(token: &Token) {
        token.give_soon();
        token.give();
    }
    assert_none_is_redone(|| {
        let token = Token::new();
        let give_and_take = || {
            give_twice(&token);
            token.take();
        };
        in_turn(give_and_take, || _ = branch());
    });
}

#[test]
fn time_passes_again_for_a_thread_that_polls_the_clock() {
    assert_none_is_redone(|| {
        let start = Instant::now();
        while start.elapsed() < Duration::from_millis(1) {}
        branch();
    });
}

/// Checks that each run of `body` would fail with the seed that it has when nothing is taken over.
fn assert_same_seeds(body: fn()) {
    for failing in 0..replait::prove(body).runs() as usize {
        let seed = |catches_up: bool| {
            let runs = RealAtomic::new(0);
            let verdict = Sim::new().catch_up(catches_up).shrink(false).try_prove(|| {
                body();
                assert!(runs.fetch_add(1, SeqCst) < failing);
            });
            verdict.unwrap_err().seed().to_owned()
        };
        assert_eq!(seed(true), seed(false), "in run {failing}");
    }
}

#[test]
fn a_seed_has_the_decisions_of_its_own_run() {
    assert_same_seeds(|| {
        let count = AtomicUsize::new(0);
        thread::scope(|scope| {
            scope.spawn(|| count.fetch_add(1, Relaxed));
            branch();
            count.fetch_add(1, Relaxed);
            count.fetch_add(1, Relaxed);
        });
    });
}

/// Whether the search fails when `body` is told `false` in its first run, and `true` in all others.
fn notices(body: fn(bool)) -> bool {
    let runs = RealAtomic::new(0);
    let changing = || {
        body(runs.fetch_add(1, SeqCst) > 0);
        branch();
    };
    verdict(changing).is_err()
}

#[test]
fn a_change_before_the_branch_is_noticed() {
    let line = |has_changed| match has_changed {
        false => fence(Acquire),
        true => fence(Release),
    };
    let object = |has_changed| {
        let atomics = <[AtomicBool; 2]>::default();
        [0, 1, usize::from(has_changed)].into_iter().for_each(|it| _ = atomics[it].load(Relaxed));
    };
    let exchange = |has_changed| {
        _ = AtomicBool::new(has_changed).compare_exchange(false, true, SeqCst, SeqCst)
    };
    let kind_of_use = |has_changed| {
        let data = Data::default();
        let access = || if has_changed { data.write() } else { data.0.with(|_| ()) };
        in_turn(access, access);
    };
    let ordering = |has_changed| {
        AtomicBool::new(false).store(true, if has_changed { Relaxed } else { Release });
    };
    #[track_caller]
    fn load_or_store(stores: bool) {
        let atomic = AtomicBool::new(false);
        if stores { atomic.store(true, SeqCst) } else { _ = atomic.load(SeqCst) }
    }
    let access = |has_changed| load_or_store(has_changed);
    assert_eq!([line, object, exchange, kind_of_use, ordering, access].map(notices), [true; 6]);
}

#[test]
fn a_race_in_every_other_run_is_found() {
    let runs = RealAtomic::new(0);
    let verdict = verdict(|| {
        let (data, races) = (Data::default(), runs.fetch_add(1, SeqCst) % 2 == 1);
        in_turn(|| data.write(), || _ = races.then(|| data.write()));
        (0..3).for_each(|_| _ = branch());
    });
    assert!(verdict.is_err());
}

#[test]
fn uses_of_an_allocation_count_only_before_the_branch() {
    let free_late = |touches_early: bool| {
        verdict(|| {
            let (block, is_late) = (alloc::new(0u8), AtomicBool::new(false));
            let address = block.as_ptr().expose_provenance();
            let touch = || alloc::touch(std::ptr::with_exposed_provenance::<u8>(address));
            let use_block = || {
                touches_early.then(touch);
                is_late.store(branch(), Relaxed);
                (!is_late.load(Relaxed)).then(touch);
            };
            // SAFETY: the block comes from `new`, and is freed once. A run only checks its uses.
            let free = || unsafe { alloc::free(block) };
            let mut is_freed = false;
            in_turn(use_block, || is_freed = is_late.load(Relaxed).then(free).is_some());
            (!is_freed).then(free);
        })
    };
    assert_eq!(free_late(true), Err(FailureKind::Race));
    assert_eq!(free_late(false), Ok(()));
}
