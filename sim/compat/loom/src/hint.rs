//! Hints, as in [`std::hint`].

pub use replait::hint::spin_loop;

/// Fails the model.
///
/// # Safety
///
/// None needed. It is unsafe because std's is.
#[track_caller]
pub unsafe fn unreachable_unchecked() -> ! {
    unreachable!("`unreachable_unchecked` was reached")
}
