//! Lets a library appear in traces by its own operations, with its inner steps folded.

use std::fmt;

/// A name such as `timer#1`. It takes no space without the `sim` feature.
#[derive(Clone, Copy, Debug)]
pub struct Label(());

impl Label {
    /// The next name of this `kind` in the run.
    #[inline(always)]
    pub fn new(_kind: &'static str) -> Self {
        Self(())
    }
}

impl fmt::Display for Label {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}

/// A stretch of one thread's steps, which ends when this is dropped.
#[must_use = "the section ends when this is dropped"]
pub struct Section(());

/// Shows one row, `what`, at the caller's line, and folds the steps under it.
#[inline(always)]
pub fn call(_what: fmt::Arguments<'_>) -> Section {
    Section(())
}

/// Folds the steps of a library's own thread, with no row of its own.
#[inline(always)]
pub fn internal() -> Section {
    Section(())
}

/// Shows the row "`what` starts" and unfolds the steps under it: user code that a library runs.
#[inline(always)]
pub fn callback(_what: fmt::Arguments<'_>) -> Section {
    Section(())
}

/// Shows one row, `what`.
#[inline(always)]
pub fn note(_what: fmt::Arguments<'_>) {}

/// Calls `object` by `name` in traces.
#[inline(always)]
pub fn name<T: ?Sized>(_object: &T, _name: &str) {}
