//! The stand-in for shuttle's engine, used as `shuttle-tokio` uses it.

use shuttle::thread::scope;
use shuttle_engine::runtime::execution::ExecutionState;
use shuttle_engine::runtime::thread::{switch, switch_if_not_stopping};
use shuttle_engine::thread_support::DestroyedLastKey;
use std::cell::Cell;
use std::sync::Mutex;
use testing::{Body, outcomes};

fn exhaustive(body: Body) {
    shuttle::check_dfs(body, None);
}

#[test]
fn a_switch_lets_another_thread_in() {
    let seen = outcomes(exhaustive, || {
        let order = Mutex::new(Vec::new());
        let push = |value| {
            switch();
            order.lock().unwrap().push(value);
        };
        scope(|scope| {
            scope.spawn(|| push(0));
            (1..3).for_each(push);
        });
        order.into_inner().unwrap()
    });
    assert_eq!(seen, [[0, 1, 2], [1, 0, 2], [1, 2, 0]]);
}

#[test]
fn destructors_stop_only_outside_a_run() {
    switch_if_not_stopping();
    assert!(ExecutionState::should_stop());
    assert_eq!(outcomes(exhaustive, ExecutionState::should_stop), [false]);
}

#[test]
fn each_thread_of_each_run_has_its_own_value() {
    static USES: DestroyedLastKey<Cell<u32>> = DestroyedLastKey::new(Cell::default);
    let seen = outcomes(exhaustive, || {
        let count = || USES.try_with(|uses| uses.replace(uses.get() + 1)).unwrap();
        [count(), scope(|scope| scope.spawn(count).join().unwrap()), count()]
    });
    assert_eq!(seen, [[0, 0, 1]]);
}
