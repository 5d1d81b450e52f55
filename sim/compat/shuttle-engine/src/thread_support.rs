//! What task-local values are built on.

pub use replait::thread::AccessError;

use crate::runtime::execution::ExecutionState;
use crate::runtime::storage::StorageKey;
use std::rc::Rc;

/// A value for each thread, which lasts to the end of the run, and so outlives its thread-locals.
#[derive(Debug)]
pub struct DestroyedLastKey<T: 'static>(fn() -> T);

impl<T: 'static> DestroyedLastKey<T> {
    /// A key whose values `init` makes.
    pub const fn new(init: fn() -> T) -> Self {
        Self(init)
    }

    /// Lends `f` this thread's value. It never fails.
    #[track_caller]
    pub fn try_with<F: FnOnce(&T) -> R, R>(&'static self, f: F) -> Result<R, AccessError> {
        let thread = replait_compat::thread::expect_run("a task-local value");
        let key = StorageKey(std::ptr::from_ref(self).addr(), thread);
        let found = ExecutionState::with(|state| state.get_storage::<_, Rc<T>>(key).cloned());
        let value = found.unwrap_or_else(|| {
            let value = Rc::new(self.0());
            ExecutionState::with(|state| state.init_storage(key, value.clone()));
            value
        });
        Ok(f(&value))
    }
}
