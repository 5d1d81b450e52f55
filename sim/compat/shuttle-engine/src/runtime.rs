//! The current run.

/// Switches of threads.
pub mod thread {
    use super::execution::ExecutionState;
    use replait::sync::atomic::{AtomicU64, Ordering::SeqCst};

    /// Lets other threads run. The search cannot see what the caller uses next, so it takes any
    /// two of these to conflict.
    #[track_caller]
    pub fn switch() {
        static SWITCHES: AtomicU64 = AtomicU64::new(0);
        replait_compat::thread::expect_run("a switch of threads");
        SWITCHES.fetch_add(1, SeqCst);
    }

    /// [`switch`], for destructors, which may also run when there is nothing to switch to.
    #[track_caller]
    pub fn switch_if_not_stopping() {
        if !ExecutionState::should_stop() {
            switch();
        }
    }
}

/// Names for what a run stores.
pub mod storage {
    /// An address, and a number that tells its uses apart.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct StorageKey(pub usize, pub usize);
}

/// What a run stores.
pub mod execution {
    use super::storage::StorageKey;
    use replait::adapters;
    use std::any::Any;
    use std::cell::RefCell;
    use std::collections::BTreeMap;

    /// Values that stay at their addresses until the run is over.
    #[derive(Debug, Default)]
    pub struct ExecutionState(BTreeMap<StorageKey, Box<dyn Any>>);

    impl ExecutionState {
        /// Lends `f` the current run's state. `f` must take no step.
        ///
        /// # Panics
        ///
        /// Outside a run.
        #[track_caller]
        pub fn with<F: FnOnce(&mut Self) -> T, T>(f: F) -> T {
            f(&mut adapters::shared::<RefCell<Self>>().borrow_mut())
        }

        /// Whether there is no run, or only one that has failed.
        pub fn should_stop() -> bool {
            !adapters::is_live()
        }

        /// The value under `key`, if it is a `T`.
        pub fn get_storage<K: Into<StorageKey>, T: 'static>(&self, key: K) -> Option<&T> {
            self.0.get(&key.into())?.downcast_ref()
        }

        /// Puts `value` under `key`.
        ///
        /// # Panics
        ///
        /// If there is one already.
        #[track_caller]
        pub fn init_storage<K: Into<StorageKey>, T: 'static>(&mut self, key: K, value: T) {
            let key = key.into();
            assert!(!self.0.contains_key(&key), "{key:?} has a value already");
            self.0.insert(key, Box::new(value));
        }
    }
}
