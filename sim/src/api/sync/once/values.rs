//! The values that a run has put in `OnceLock`s and `LazyLock`s.
//!
//! They live in the run and not in their cells, so that a static has one for each run. Those whose
//! cells outlive the run are dropped at its end, newest first, before leaks are sought.

use crate::engine::{Object, ObjectId, Run};
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::ptr::NonNull;

/// A destructor may fill a cell again that has been emptied. What is left after so many rounds stays.
const ROUNDS: usize = 3;

/// A box of any type, which is freed only on request.
#[derive(Clone, Copy)]
pub(super) struct Erased {
    pub value: NonNull<()>,
    pub free: unsafe fn(NonNull<()>),
}

impl Erased {
    pub fn new<T>(value: T) -> Self {
        unsafe fn free<T>(value: NonNull<()>) {
            // SAFETY: `new` pairs this function with a box of `T`.
            drop(unsafe { Box::from_non_null(value.cast::<T>()) });
        }
        Self { value: Box::into_non_null(Box::new(value)).cast(), free: free::<T> }
    }
}

#[derive(Default)]
struct Values {
    /// Each with its place in the order of insertion.
    by_cell: RefCell<FxHashMap<ObjectId, (usize, Erased)>>,
    inserted: Cell<usize>,
}

fn key(run: Run, cell: &Object) -> Option<ObjectId> {
    run.newest(cell).and_then(|_| run.gate_id(run.gate(cell, 0)))
}

pub(super) fn get(run: Run, cell: &Object) -> Option<NonNull<()>> {
    let key = key(run, cell)?;
    run.shared::<Values>().by_cell.borrow().get(&key).map(|(_, erased)| erased.value)
}

pub(super) fn remove(run: Run, cell: &Object) -> Option<Erased> {
    let key = key(run, cell)?;
    run.shared::<Values>().by_cell.borrow_mut().remove(&key).map(|(_, erased)| erased)
}

#[track_caller]
pub(super) fn insert(run: Run, cell: &Object, erased: Erased) -> NonNull<()> {
    let values = run.shared::<Values>();
    let place = values.inserted.replace(values.inserted.get() + 1);
    if let Some(key) = key(run, cell) {
        values.by_cell.borrow_mut().insert(key, (place, erased));
    }
    if place == 0 {
        run.at_exit(
            Location::caller(),
            Box::new(move || crate::api::run_main(&|| values.drop_all())),
        );
    }
    erased.value
}

impl Values {
    fn drop_all(&self) {
        let _folded = crate::trace::internal();
        for _ in 0..ROUNDS {
            let mut left =
                Vec::from_iter(self.by_cell.borrow().iter().map(|(key, it)| (it.0, *key)));
            left.sort_unstable();
            for (_, key) in left.iter().rev() {
                let Some((_, erased)) = self.by_cell.borrow_mut().remove(key) else { continue };
                // std never drops a static, so a destructor that objects has found no bug.
                // SAFETY: the table owned the box, and the threads that borrowed from it have ended.
                // Its cell is still alive, or else was leaked, and then the value must not borrow.
                let _ = catch_unwind(AssertUnwindSafe(|| unsafe { (erased.free)(erased.value) }));
            }
        }
    }
}
