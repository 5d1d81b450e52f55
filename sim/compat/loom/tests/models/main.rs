//! The stand-in for loom, used as loom is.

mod assumptions;
mod bounds;
mod failures;
#[cfg(feature = "futures")]
mod futures;
mod settings;
mod surface;

use loom::sync::atomic::AtomicUsize;
use loom::thread::JoinHandle;
use std::rc::Rc;
use testing::Body;

/// A search with this bound on preemptions.
fn bounded(preemptions: usize) -> impl FnOnce(Body) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound = Some(preemptions);
    move |body| builder.check(body)
}

fn atomics<const N: usize>() -> Rc<[AtomicUsize; N]> {
    Rc::new(std::array::from_fn(|_| AtomicUsize::new(0)))
}

/// Starts a thread that shares `data`.
#[track_caller]
fn share<D: 'static, T: 'static>(data: &Rc<D>, f: impl FnOnce(&D) -> T + 'static) -> JoinHandle<T> {
    let data = data.clone();
    loom::thread::spawn(move || f(&data))
}
