//! A stand-in for [loom](https://docs.rs/loom/0.7) that runs its models on replait.
//!
//! ```
//! use loom::sync::Arc;
//! use loom::sync::atomic::{AtomicUsize, Ordering::Relaxed};
//!
//! loom::model(|| {
//!     let count = Arc::new(AtomicUsize::new(0));
//!     let shared = count.clone();
//!     let child = loom::thread::spawn(move || shared.fetch_add(1, Relaxed));
//!     assert_ne!(count.fetch_add(1, Relaxed), child.join().unwrap());
//! });
//! ```

// Crates glob-import these modules, so each exports loom's names and no others.
pub mod alloc;
pub mod cell;
#[cfg(feature = "futures")]
pub mod future;
pub mod hint;
pub mod lazy_static;
pub mod model;
pub mod sync;
pub mod thread;

pub use model::model;
pub use replait_compat::thread_local;

/// The most threads that loom allows. There is no limit here.
pub const MAX_THREADS: usize = 5;

/// Resumes exploring in loom. Here everything is explored, so it does nothing.
pub fn explore() {}

/// Pauses exploring in loom. Here everything is explored, so it does nothing.
pub fn stop_exploring() {}

/// Stops exploring for the rest of a run in loom. Here everything is explored, so it does nothing.
pub fn skip_branch() {}
