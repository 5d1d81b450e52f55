//! The corpus on shuttle.

#[path = "../../../tests/corpus/mod.rs"]
mod corpus;

pub use corpus::*;
use shuttle::scheduler::Scheduler;
use shuttle::{Config, FailurePersistence, Runner};

mod rt {
    pub use shuttle::{sync, thread};

    /// Shuttle checks no plain data, so it has no cell of its own.
    pub mod cell {
        pub struct UnsafeCell<T>(std::cell::UnsafeCell<T>);

        impl<T> UnsafeCell<T> {
            pub fn new(value: T) -> Self {
                Self(value.into())
            }

            pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
                read(self.0.get())
            }

            pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
                write(self.0.get())
            }
        }
    }
}

/// Runs `body` as often as `scheduler` says, and returns how often that was.
pub fn sample(scheduler: impl Scheduler + 'static, body: impl Fn() + Send + Sync + 'static) -> u64 {
    let mut config = Config::new();
    config.silence_warnings = true;
    config.failure_persistence = FailurePersistence::None;
    Runner::new(scheduler, config).run(body) as u64
}
