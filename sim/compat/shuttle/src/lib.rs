//! A stand-in for [shuttle](https://docs.rs/shuttle/0.9) that runs its tests on replait.
//!
//! ```
//! use shuttle::sync::{Arc, Mutex};
//!
//! let test = || {
//!     let count = Arc::new(Mutex::new(0));
//!     let shared = count.clone();
//!     let child = shuttle::thread::spawn(move || *shared.lock().unwrap() += 1);
//!     *count.lock().unwrap() += 1;
//!     child.join().unwrap();
//!     assert_eq!(*count.lock().unwrap(), 2);
//! };
//! shuttle::check_random(test, 100);
//! ```

mod checks;
mod config;
pub mod current;
mod execution;
pub mod future;
pub mod lazy_static;
pub mod rand;
mod runner;
pub mod scheduler;
pub mod sync;
pub mod thread;

pub use checks::*;
pub use config::*;
pub use lazy_static::lazy_static;
pub use replait::hint;
pub use replait_compat::thread_local;
pub use runner::{PortfolioRunner, Runner};

/// The name of a variable of shuttle's, which has no effect here.
pub const ANNOTATION_FILE: &str = "SHUTTLE_ANNOTATION_FILE";
/// The name of a variable of shuttle's, which has no effect here.
pub const CAPTURE_BACKTRACE: &str = "SHUTTLE_CAPTURE_BACKTRACE";
/// The name of a variable of shuttle's, which has no effect here.
pub const SILENCE_WARNINGS: &str = "SHUTTLE_SILENCE_WARNINGS";
