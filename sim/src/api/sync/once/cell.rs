use super::Steps;
use super::values::{self, Erased};
use crate::engine::Run;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// [`std::sync::OnceLock`].
///
/// Each run finds it empty, unless it was given a value outside a run by [`set`](Self::set), `from`
/// or `clone`. A value that a run puts in it is dropped with that run, even if the cell was leaked.
/// So no reference to such a value may be kept beyond the run, and a leaked cell's must not borrow.
///
/// ```
/// static ANSWER: replait::sync::OnceLock<u8> = replait::sync::OnceLock::new();
///
/// assert_eq!(*ANSWER.get_or_init(|| 42), 42);
/// assert_eq!(ANSWER.set(7), Err(7));
/// ```
pub struct OnceLock<T> {
    steps: Steps,
    real: std::sync::OnceLock<T>,
    /// Whether runs use the value in `real`, which is then there.
    is_preset: AtomicBool,
}

impl<T> OnceLock<T> {
    /// An empty cell.
    #[must_use]
    pub const fn new() -> Self {
        let real = std::sync::OnceLock::new();
        Self { steps: Steps::new(), real, is_preset: AtomicBool::new(false) }
    }

    /// The value, if there is one yet.
    #[track_caller]
    pub fn get(&self) -> Option<&T> {
        let Some(run) = self.run() else { return self.real.get() };
        if self.steps.is_done(run) { self.value(run) } else { None }
    }

    /// The value, if there is one, to change.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        let Some(run) = self.run() else { return self.real.get_mut() };
        // SAFETY: as in `value`, and the cell is borrowed exclusively.
        values::get(run, &self.steps.0).map(|value| unsafe { value.cast().as_mut() })
    }

    /// Waits for the value.
    #[track_caller]
    pub fn wait(&self) -> &T {
        let Some(run) = self.run() else { return self.real.wait() };
        self.steps.wait(run);
        self.value(run).expect("the value was dropped at the end of the run")
    }

    /// Fills the cell, or gives `value` back if it is full.
    #[track_caller]
    pub fn set(&self, value: T) -> Result<(), T> {
        let mut value = Some(value);
        self.get_or_init(|| value.take().expect("called once"));
        if value.is_none() {
            self.preset();
        }
        value.map_or(Ok(()), Err)
    }

    /// The value, which `f` makes if there is none and no other thread is making one.
    #[track_caller]
    pub fn get_or_init<F: FnOnce() -> T>(&self, f: F) -> &T {
        self.get_or_retry(|_| f())
    }

    /// `f` is told whether an earlier attempt in this run panicked.
    #[track_caller]
    pub(super) fn get_or_retry(&self, f: impl FnOnce(bool) -> T) -> &T {
        let Some(run) = self.run() else { return self.real.get_or_init(|| f(false)) };
        let turn = self.steps.begin(run);
        if let Some(value) = self.value(run) {
            return value;
        }
        let value = f(turn.as_ref().is_some_and(|turn| turn.state.poisoned));
        let value = values::insert(run, &self.steps.0, Erased::new(value));
        if let Some(turn) = turn {
            turn.complete();
        }
        // SAFETY: as in `value`.
        unsafe { value.cast().as_ref() }
    }

    /// Unwraps the value, if there is one.
    pub fn into_inner(mut self) -> Option<T> {
        self.take()
    }

    /// Takes the value out, and leaves the cell empty.
    pub fn take(&mut self) -> Option<T> {
        let Some(run) = self.run() else {
            *self.is_preset.get_mut() = false;
            return self.real.take();
        };
        let value = values::remove(run, &self.steps.0);
        self.steps.0.reset();
        // SAFETY: the run has given up this box of `T`.
        value.map(|erased| *unsafe { Box::from_non_null(erased.value.cast()) })
    }

    /// Has runs use the value that has just been put in, if that was outside any.
    pub(super) fn preset(&self) {
        if Run::current().is_none() {
            self.is_preset.store(true, SeqCst);
        }
    }

    /// The current run, if it has a value of its own for this cell.
    fn run(&self) -> Option<Run> {
        Run::current().filter(|_| !self.is_preset.load(SeqCst))
    }

    fn value(&self, run: Run) -> Option<&T> {
        // SAFETY: only this cell puts values under its key, so this is a `T`. It stays until the cell
        // is borrowed exclusively or the run's threads have ended. No lifetime can say the latter, so
        // the type's documentation asks it of the program.
        values::get(run, &self.steps.0).map(|value| unsafe { value.cast().as_ref() })
    }
}

impl<T> Default for OnceLock<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> From<T> for OnceLock<T> {
    fn from(value: T) -> Self {
        Self { steps: Steps::new(), real: value.into(), is_preset: AtomicBool::new(true) }
    }
}

impl<T: Clone> Clone for OnceLock<T> {
    #[track_caller]
    fn clone(&self) -> Self {
        self.get().cloned().map_or_else(Self::new, Self::from)
    }
}

impl<T: PartialEq> PartialEq for OnceLock<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Eq> Eq for OnceLock<T> {}

impl<T: fmt::Debug> fmt::Debug for OnceLock<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        debug("OnceLock", self.get(), f)
    }
}

pub(super) fn debug(
    name: &str,
    value: Option<&impl fmt::Debug>,
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    match value {
        Some(value) => f.debug_tuple(name).field(value).finish(),
        None => f.debug_tuple(name).field(&format_args!("<uninit>")).finish(),
    }
}
