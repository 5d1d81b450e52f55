//! Two owners use a counted object, and the last to let go frees it.
//! Bug: no Acquire fence before freeing, so the free races with the other owner's use.

use super::rt;
use rt::cell::UnsafeCell;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::*, fence};

struct Counted {
    owners: AtomicUsize,
    freed: UnsafeCell<bool>,
}

// SAFETY: the count guards `freed` (that is the claim under test), and a run has one thread going
// at a time.
unsafe impl Sync for Counted {}

impl Counted {
    fn use_and_release(&self, fixed: bool) {
        assert!(!self.freed.with(|freed| unsafe { *freed }), "use after free");
        if self.owners.fetch_sub(1, Release) == 1 {
            if fixed {
                fence(Acquire);
            }
            self.freed.with_mut(|freed| unsafe { *freed = true });
        }
    }
}

pub fn run(fixed: bool) {
    let object = Arc::new(Counted { owners: AtomicUsize::new(2), freed: UnsafeCell::new(false) });
    let other = {
        let object = object.clone();
        rt::thread::spawn(move || object.use_and_release(fixed))
    };
    object.use_and_release(fixed);
    other.join().unwrap();
    assert!(object.freed.with(|freed| unsafe { *freed }), "leaked");
}
