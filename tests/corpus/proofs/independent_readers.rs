//! Main appends to a log and publishes its length; readers, who do not conflict with each
//! other, read what has been published.

use super::rt;
use rt::cell::UnsafeCell;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::*};

const ENTRIES: usize = 3;

struct Log {
    len: AtomicUsize,
    entries: [UnsafeCell<usize>; ENTRIES],
}

// SAFETY: an entry is written only before `len` covers it.
unsafe impl Sync for Log {}

pub fn run<const READERS: usize>() {
    let log = Arc::new(Log {
        len: AtomicUsize::new(0),
        entries: std::array::from_fn(|_| UnsafeCell::new(0)),
    });
    let readers = [(); READERS].map(|()| {
        let log = log.clone();
        rt::thread::spawn(move || {
            for (index, entry) in log.entries[..log.len.load(Acquire)].iter().enumerate() {
                assert_eq!(entry.with(|entry| unsafe { *entry }), index + 1);
            }
        })
    });
    for index in 0..ENTRIES {
        log.entries[index].with_mut(|entry| unsafe { *entry = index + 1 });
        log.len.store(index + 1, Release);
    }
    for reader in readers {
        reader.join().unwrap();
    }
}
