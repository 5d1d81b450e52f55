//! Leaves the panic hook for good, without keeping std's lock on it.
//!
//! std aborts if the hook of a panic that cannot unwind returns. But it holds a lock while the hook
//! runs, and the test harness takes that lock before it exits. So the frames up to the one with the
//! lock's guard are unwound by force, as `pthread_cancel` does it, and the thread stops there.

use super::Run;
use std::ffi::{c_int, c_void};
use std::panic::PanicHookInfo;

/// Room for any platform's `_Unwind_Exception`.
#[derive(Default)]
#[repr(C, align(16))]
struct Exception([u64; 16]);

type Stop = extern "C" fn(c_int, c_int, u64, *mut Exception, *mut c_void, usize) -> c_int;

// The Itanium C++ ABI, which std's own panics use.
unsafe extern "C-unwind" {
    fn _Unwind_ForcedUnwind(exception: *mut Exception, stop: Stop, argument: usize) -> c_int;
    fn _Unwind_GetCFA(frame: *mut c_void) -> usize;
}

/// Unwinds the frame that holds `info`, and abandons the thread. Returns if there is no way to.
pub(super) fn leave(info: &PanicHookInfo<'_>) {
    extern "C" fn stop(
        _version: c_int,
        _actions: c_int,
        _class: u64,
        _exception: *mut Exception,
        frame: *mut c_void,
        info: usize,
    ) -> c_int {
        // SAFETY: the unwinder passes the frame that it is about to unwind.
        let is_past_info = unsafe { _Unwind_GetCFA(frame) } > info;
        match Run::current() {
            Some(run) if is_past_info => run.abandon(),
            _ => 0,
        }
    }
    // SAFETY: only the hook's frames and their caller's are unwound. Those are all built to run
    // their destructors in an unwinding, and nothing ever returns to the frames beyond.
    unsafe {
        _Unwind_ForcedUnwind(Box::leak(Box::default()), stop, std::ptr::from_ref(info).addr());
    }
}
