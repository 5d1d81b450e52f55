use super::cell::{OnceLock, debug};
use crate::api::lock;
use crate::engine::Run;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// [`std::sync::LazyLock`].
///
/// With the default `F`, as in a static, each run makes a value of its own and drops it at its end.
/// No reference to that value may be kept beyond the run. A closure of any other type runs only once.
///
/// ```
/// use replait::sync::{LazyLock, Mutex};
///
/// static NAMES: LazyLock<Mutex<Vec<&str>>> = LazyLock::new(Mutex::default);
///
/// NAMES.lock().unwrap().push("first");
/// ```
pub struct LazyLock<T, F = fn() -> T> {
    cell: OnceLock<T>,
    init: Mutex<Option<F>>,
    /// Whether the initialiser has been called outside a run.
    was_called: AtomicBool,
}

impl<T, F: FnOnce() -> T> LazyLock<T, F> {
    /// A value that `init` makes on first use.
    pub const fn new(init: F) -> Self {
        let was_called = AtomicBool::new(false);
        Self { cell: OnceLock::new(), init: Mutex::new(Some(init)), was_called }
    }

    /// The value, made now if need be.
    ///
    /// # Panics
    ///
    /// If the initialiser panics, or has before.
    #[track_caller]
    pub fn force(this: &Self) -> &T {
        let mut is_made = false;
        let value = this.cell.get_or_retry(|has_panicked| {
            let is_second = Run::current().is_none() && this.was_called.swap(true, SeqCst);
            assert!(!has_panicked && !is_second, "LazyLock instance has previously been poisoned");
            is_made = true;
            this.initialiser()()
        });
        if is_made && !Self::is_repeatable() {
            this.cell.preset();
        }
        value
    }

    /// [`force`](Self::force), to change the value.
    #[track_caller]
    pub fn force_mut(this: &mut Self) -> &mut T {
        Self::force(this);
        this.cell.get_mut().expect("it has just been forced")
    }

    fn is_repeatable() -> bool {
        typeid::of::<F>() == typeid::of::<fn() -> T>()
    }

    fn initialiser(&self) -> F {
        let mut init = lock(&self.init);
        let init = match Self::is_repeatable() {
            // SAFETY: `F` is a function pointer, which is `Copy`.
            true => unsafe { std::ptr::read(&*init) },
            false => init.take(),
        };
        init.expect(
            "an earlier run used up this LazyLock's closure: make the LazyLock inside the run, \
             or give it the type `LazyLock<T>`",
        )
    }
}

impl<T, F> LazyLock<T, F> {
    /// The value, if it has been made.
    #[track_caller]
    pub fn get(this: &Self) -> Option<&T> {
        this.cell.get()
    }

    /// The value, if it has been made, to change.
    pub fn get_mut(this: &mut Self) -> Option<&mut T> {
        this.cell.get_mut()
    }
}

impl<T, F: FnOnce() -> T> Deref for LazyLock<T, F> {
    type Target = T;

    #[track_caller]
    fn deref(&self) -> &T {
        Self::force(self)
    }
}

impl<T, F: FnOnce() -> T> DerefMut for LazyLock<T, F> {
    #[track_caller]
    fn deref_mut(&mut self) -> &mut T {
        Self::force_mut(self)
    }
}

impl<T: Default> Default for LazyLock<T> {
    fn default() -> Self {
        Self::new(T::default)
    }
}

/// There is no initialiser to call again, so every run finds `value`.
impl<T, F> From<T> for LazyLock<T, F> {
    fn from(value: T) -> Self {
        Self { cell: value.into(), init: Mutex::new(None), was_called: AtomicBool::new(false) }
    }
}

impl<T: fmt::Debug, F> fmt::Debug for LazyLock<T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        debug("LazyLock", self.cell.get(), f)
    }
}
