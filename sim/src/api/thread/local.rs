use crate::engine::Run;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::Arc;
use std::{fmt, ptr};

/// [`std::thread_local!`], with a value for each simulated thread.
///
/// ```
/// use std::cell::Cell;
///
/// replait::thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
///
/// DEPTH.set(1);
/// assert_eq!(replait::thread::spawn(|| DEPTH.get()).join().unwrap(), 0);
/// ```
#[macro_export]
macro_rules! thread_local {
    ($($(#[$attribute:meta])* $vis:vis static $name:ident: $type:ty = $init:expr);* $(;)?) => {$(
        $(#[$attribute])*
        $vis static $name: $crate::thread::LocalKey<$type> = {
            fn __init() -> $type {
                $init
            }
            ::std::thread_local!(static __REAL: $type = __init());
            $crate::thread::LocalKey::__new(&__REAL, __init)
        };
    )*};
}

/// The key to a thread-local value, as [`std::thread::LocalKey`]. [`thread_local!`] makes one.
///
/// [`thread_local!`]: crate::thread_local
pub struct LocalKey<T: 'static> {
    real: &'static std::thread::LocalKey<T>,
    init: fn() -> T,
}

/// A thread-local value was used during or after its destruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct AccessError;

const DESTROYED: &str = "cannot access a Thread Local Storage value during or after destruction";

impl<T: 'static> LocalKey<T> {
    #[doc(hidden)]
    pub const fn __new(real: &'static std::thread::LocalKey<T>, init: fn() -> T) -> Self {
        Self { real, init }
    }

    /// Lends this thread's value to `f`, making it first if need be.
    ///
    /// # Panics
    ///
    /// If the value's destructor has begun.
    #[track_caller]
    pub fn with<F: FnOnce(&T) -> R, R>(&'static self, f: F) -> R {
        self.try_with(f).expect(DESTROYED)
    }

    /// [`with`](Self::with), with an error in place of the panic.
    pub fn try_with<F: FnOnce(&T) -> R, R>(&'static self, f: F) -> Result<R, AccessError> {
        match Run::current() {
            Some(run) => self.value(run, self.init).map(|value| f(&value)),
            None => self.real.try_with(f).map_err(|_| AccessError),
        }
    }

    fn value(&'static self, run: Run, init: impl FnOnce() -> T) -> Result<Rc<T>, AccessError> {
        let key = ptr::from_ref(self).addr();
        let value = find(run, key).unwrap_or_else(|| {
            Ok(insert(run, key, Rc::new(init()), std::mem::needs_drop::<T>()))
        })?;
        Ok(value.downcast().expect("a key has values of one type"))
    }

    /// Makes `value` the first value, without the initialiser, or else passes both to `replace`.
    #[track_caller]
    fn set_with(&'static self, run: Run, value: T, replace: impl FnOnce(&T, T)) {
        let mut value = Some(value);
        let held = self.value(run, || value.take().expect("called once")).expect(DESTROYED);
        if let Some(value) = value {
            replace(&held, value);
        }
    }
}

impl<T: 'static> LocalKey<Cell<T>> {
    /// Sets the value, without running the initialiser.
    #[track_caller]
    pub fn set(&'static self, value: T) {
        match Run::current() {
            Some(run) => self.set_with(run, value.into(), |old, new| old.set(new.into_inner())),
            None => self.real.set(value),
        }
    }

    /// A copy of the value.
    #[track_caller]
    pub fn get(&'static self) -> T
    where
        T: Copy,
    {
        self.with(Cell::get)
    }

    /// Takes the value and leaves the default.
    #[track_caller]
    pub fn take(&'static self) -> T
    where
        T: Default,
    {
        self.with(Cell::take)
    }

    /// Sets the value and returns the old one.
    #[track_caller]
    pub fn replace(&'static self, value: T) -> T {
        self.with(|cell| cell.replace(value))
    }

    /// Replaces the value by `f` of it.
    #[track_caller]
    pub fn update(&'static self, f: impl FnOnce(T) -> T)
    where
        T: Copy,
    {
        self.with(|cell| cell.update(f));
    }
}

impl<T: 'static> LocalKey<RefCell<T>> {
    /// Lends the value to `f`.
    #[track_caller]
    pub fn with_borrow<F: FnOnce(&T) -> R, R>(&'static self, f: F) -> R {
        self.with(|cell| f(&cell.borrow()))
    }

    /// Lends the value to `f` to change.
    #[track_caller]
    pub fn with_borrow_mut<F: FnOnce(&mut T) -> R, R>(&'static self, f: F) -> R {
        self.with(|cell| f(&mut cell.borrow_mut()))
    }

    /// Sets the value, without running the initialiser.
    #[track_caller]
    pub fn set(&'static self, value: T) {
        match Run::current() {
            Some(run) => self.set_with(run, value.into(), |old, new| old.swap(&new)),
            None => self.real.set(value),
        }
    }

    /// Takes the value and leaves the default.
    #[track_caller]
    pub fn take(&'static self) -> T
    where
        T: Default,
    {
        self.with(RefCell::take)
    }

    /// Sets the value and returns the old one.
    #[track_caller]
    pub fn replace(&'static self, value: T) -> T {
        self.with(|cell| cell.replace(value))
    }
}

impl<T: 'static> fmt::Debug for LocalKey<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.real.fmt(f)
    }
}

impl fmt::Display for AccessError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("already destroyed")
    }
}

impl std::error::Error for AccessError {}

/// What a simulated thread carries. Most threads have neither a name nor values, and so none of this.
#[derive(Default)]
struct Locals {
    name: Option<Arc<str>>,
    slots: RefCell<Vec<Slot>>,
}

struct Slot {
    key: usize,
    /// `None` once destroyed. A destructor runs on its own thread or, if the run failed, not at all.
    value: Option<Rc<dyn Any>>,
    needs_drop: bool,
}

impl Drop for Slot {
    fn drop(&mut self) {
        if self.needs_drop {
            let _ = ManuallyDrop::new(self.value.take());
        }
    }
}

fn find(run: Run, key: usize) -> Option<Result<Rc<dyn Any>, AccessError>> {
    run.with_local(|locals: &Locals| {
        let slots = locals.slots.borrow();
        Some(slots.iter().rfind(|slot| slot.key == key)?.value.clone().ok_or(AccessError))
    })
}

fn insert(run: Run, key: usize, value: Rc<dyn Any>, needs_drop: bool) -> Rc<dyn Any> {
    if run.with_local(|_: &Locals| Some(())).is_none() {
        run.replace_local(Some(Rc::<Locals>::default()));
    }
    run.with_local(|locals: &Locals| {
        locals.slots.borrow_mut().push(Slot { key, value: Some(value.clone()), needs_drop });
        Some(())
    });
    value
}

pub(super) fn name(run: Run) -> Option<Arc<str>> {
    run.with_local(|locals: &Locals| locals.name.clone())
}

/// Names the current thread, which has just started.
pub(super) fn set_name(run: Run, name: Arc<str>) {
    run.replace_local(Some(Rc::new(Locals { name: Some(name), ..Locals::default() })));
}

pub(super) fn has_any_to_destroy(run: Run) -> bool {
    let find = |locals: &Locals| locals.slots.borrow().iter().position(|slot| slot.needs_drop);
    run.with_local(find).is_some()
}

/// Takes the newest of this thread's values that has a destructor to run.
pub(super) fn next_to_destroy(run: Run) -> Option<Rc<dyn Any>> {
    run.with_local(|locals: &Locals| {
        let mut slots = locals.slots.borrow_mut();
        slots.iter_mut().rev().filter(|slot| slot.needs_drop).find_map(|slot| slot.value.take())
    })
}

/// Runs `body` as the first thread of a run, and then the destructors of its thread-locals.
pub(crate) fn run_main(body: &dyn Fn()) {
    body();
    while Run::current().and_then(next_to_destroy).is_some() {}
    // Other threads end in a step, which does this.
    Run::current().into_iter().for_each(Run::settle);
}
