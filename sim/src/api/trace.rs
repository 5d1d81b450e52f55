//! Lets a library appear in traces by its own operations, with its inner steps folded.
//!
//! ```
//! use replait::trace::{self, Label};
//!
//! let timer = Label::new("timer");
//! let _call = trace::call(format_args!("disarm {timer}"));
//! ```

use crate::engine::{Nameable, Run, What};
use std::cell::RefCell;
use std::fmt;
use std::panic::Location;

/// A name such as `timer#1`. It takes no space without the `sim` feature.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    kind: &'static str,
    /// 0 if it was made outside a run.
    number: u32,
}

thread_local! {
    /// The latest run on this OS thread, and its latest label of each kind.
    static LATEST: RefCell<(u64, Vec<Label>)> = const { RefCell::new((0, Vec::new())) };
}

impl Label {
    /// The next name of this `kind` in the run.
    pub fn new(kind: &'static str) -> Self {
        let Some(run) = Run::current() else { return Self { kind, number: 0 } };
        LATEST.with_borrow_mut(|(serial, labels)| {
            if std::mem::replace(serial, run.serial()) != *serial {
                labels.clear();
            }
            let latest = match labels.iter_mut().find(|label| label.kind == kind) {
                Some(label) => label,
                None => labels.push_mut(Self { kind, number: 0 }),
            };
            latest.number += 1;
            *latest
        })
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            0 => f.write_str(self.kind),
            number => write!(f, "{}#{number}", self.kind),
        }
    }
}

/// A stretch of one thread's steps, which ends when this is dropped.
#[must_use = "the section ends when this is dropped"]
pub struct Section {
    is_traced: bool,
}

impl Drop for Section {
    #[inline]
    fn drop(&mut self) {
        if self.is_traced {
            record(|| What::Return);
        }
    }
}

/// Shows one row, `what`, at the caller's line, and folds the steps under it.
#[track_caller]
pub fn call(what: fmt::Arguments<'_>) -> Section {
    let site = Location::caller();
    Section { is_traced: record(|| What::Call { text: what.to_string(), site }) }
}

/// Folds the steps of a library's own thread, with no row of its own.
pub fn internal() -> Section {
    Section { is_traced: record(|| What::Internal) }
}

/// Shows the row "`what` starts" and unfolds the steps under it: user code that a library runs.
#[track_caller]
pub fn callback(what: fmt::Arguments<'_>) -> Section {
    let site = Location::caller();
    Section { is_traced: record(|| What::Callback { text: what.to_string(), site }) }
}

/// Shows one row, `what`.
#[track_caller]
pub fn note(what: fmt::Arguments<'_>) {
    let site = Location::caller();
    record(|| What::Note { text: what.to_string(), site });
}

/// Calls `object` by `name` from here on, and in the steps that it has had already.
///
/// It takes a lock, a condition variable, a barrier, an atomic, a cell, either end of a channel, or
/// an `Arc` of one of those.
///
/// ```
/// let queue = replait::sync::Mutex::new(vec![1]);
/// replait::trace::name(&queue, "queue");
/// ```
pub fn name<T: Nameable + ?Sized>(object: &T, name: &str) {
    if let Some(run) = Run::current().filter(|run| run.is_traced())
        && let Some(object) = object.id(run)
    {
        run.record(|| What::ObjectName { object, name: name.into() });
    }
}

/// Returns whether there is a trace to record in.
#[inline]
fn record(what: impl FnOnce() -> What) -> bool {
    Run::current().filter(|run| run.is_traced()).map(|run| run.record(what)).is_some()
}
