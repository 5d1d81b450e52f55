//! What the simulator's tests share.

pub mod litmus;
mod manual;
mod support;

pub use support::{assert_fails, assert_passes, for_all, for_each, outcomes};

/// Compares `$text` with `snapshots/$name.snap`.
#[macro_export]
macro_rules! assert_snapshot {
    ($name:expr, $text:expr) => {
        insta::with_settings!({
            snapshot_path => concat!(env!("CARGO_MANIFEST_DIR"), "/../snapshots"),
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, { insta::assert_snapshot!($name, $text) })
    };
}
