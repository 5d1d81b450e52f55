//! What the stand-ins for loom and shuttle share.

mod atomic;
pub mod condvar;
pub mod lazy;
pub mod locks;
pub mod report;
pub mod settings;
pub mod thread;
