use crate::{exhaustive, random};
use shuttle::future::{block_on, spawn, spawn_local, yield_now};
use shuttle::sync::{Arc, Barrier, Mutex, mpsc};
use std::future::pending;
use std::rc::Rc;
use testing::outcomes;

#[test]
fn tasks_interleave() {
    let seen = outcomes(exhaustive, || {
        let order = Arc::new(Mutex::new(Vec::new()));
        let shared = order.clone();
        let task = spawn(async move {
            shared.lock().unwrap().push(1);
            yield_now().await;
            shared.lock().unwrap().push(2);
        });
        order.lock().unwrap().push(0);
        block_on(task).unwrap();
        order.lock().unwrap().clone()
    });
    assert_eq!(seen, [[0, 1, 2], [1, 0, 2], [1, 2, 0]]);
}

#[test]
fn an_abort_may_come_too_late() {
    let seen = outcomes(exhaustive, || {
        let task = spawn_local(async { Rc::new(1) });
        task.abort();
        block_on(task).ok().map(|output| *output)
    });
    assert_eq!(seen, [None, Some(1)]);
}

#[test]
fn a_detached_task_does_not_keep_the_run_going() {
    let seen = outcomes(random, || {
        let task = spawn(pending::<()>());
        task.is_finished()
    });
    assert_eq!(seen, [false]);
}

/// Detaches a task, and returns once it is in a poll that calls `stick`.
fn leave_stuck(stick: fn()) -> bool {
    let (started, has_started) = mpsc::channel();
    drop(spawn(async move {
        started.send(()).unwrap();
        stick();
    }));
    has_started.recv().is_ok()
}

fn spin() {
    loop {
        shuttle::thread::yield_now();
    }
}

#[test]
fn nor_does_one_that_is_stuck_in_a_poll() {
    for search in [exhaustive, random] {
        assert_eq!(outcomes(search, || leave_stuck(|| _ = Barrier::new(2).wait())), [true]);
        assert_eq!(outcomes(search, || leave_stuck(spin)), [true]);
    }
}

#[test]
#[should_panic(expected = "deadlock")]
fn a_stuck_task_whose_handle_is_held_is_a_deadlock() {
    shuttle::check(|| std::mem::forget(spawn(async { Barrier::new(2).wait() })));
}

#[test]
fn a_task_that_a_cancelled_one_detaches_is_not_polled() {
    struct Spawner;
    impl Drop for Spawner {
        fn drop(&mut self) {
            drop(spawn(async { panic!("it was polled") }));
        }
    }
    let body = || {
        let spawner = Spawner;
        drop(spawn(async move {
            let _spawner = spawner;
            pending::<()>().await;
        }));
    };
    shuttle::check_random(body, 200);
}

#[test]
#[should_panic(expected = "it was polled")]
fn a_task_that_is_detached_by_the_last_step_may_still_run() {
    shuttle::check_random(|| drop(spawn(async { panic!("it was polled") })), 200);
}

#[test]
#[should_panic(expected = "deadlock")]
fn an_awaited_task_does() {
    shuttle::check(|| block_on(spawn(pending::<()>())).unwrap());
}

#[test]
#[should_panic(expected = "the task's words")]
fn a_tasks_panic_fails_the_test() {
    shuttle::check(|| _ = block_on(spawn(async { panic!("the task's words") })));
}

#[test]
fn a_poll_never_sees_another_task_dropped_by_the_end_of_the_run() {
    fn leave_two_tasks(use_channel: fn(mpsc::SyncSender<()>)) {
        let (sender, receiver) = mpsc::sync_channel(2);
        drop(spawn(async move {
            let _receiver = receiver;
            pending::<()>().await;
        }));
        drop(spawn(async move { use_channel(sender) }));
    }
    for search in [exhaustive, random] {
        search(Box::new(|| leave_two_tasks(|it| (0..2).for_each(|_| it.send(()).unwrap()))));
        search(Box::new(|| leave_two_tasks(|it| (0..3).for_each(|_| it.send(()).unwrap()))));
    }
}

#[test]
fn a_yield_can_be_awaited_under_catch_unwind() {
    fn is_unwind_safe(_: impl std::panic::UnwindSafe) {}
    is_unwind_safe(yield_now());
}
