//! A promise state machine: setters race to fulfil it while main attaches a callback and
//! then polls. Exactly one setter wins, and the callback runs once, with its value.

use super::rt;
use rt::cell::UnsafeCell;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicU8, Ordering::*};

const CLAIMED: u8 = 1;
const HAS_VALUE: u8 = 2;
const HAS_CALLBACK: u8 = 4;

type Callback = fn(u32) -> u32;

struct Promise {
    state: AtomicU8,
    value: UnsafeCell<u32>,
    callback: UnsafeCell<Option<Callback>>,
    result: UnsafeCell<u32>,
}

// SAFETY: each cell has one writer at a time, and `state` publishes what it wrote.
unsafe impl Sync for Promise {}

impl Promise {
    fn set(&self, value: u32) -> Option<u32> {
        if self.state.fetch_or(CLAIMED, Relaxed) & CLAIMED != 0 {
            return None;
        }
        self.value.with_mut(|slot| unsafe { *slot = value });
        if self.state.fetch_or(HAS_VALUE, AcqRel) & HAS_CALLBACK != 0 {
            self.fire();
        }
        Some(value)
    }

    fn then(&self, callback: Callback) {
        self.callback.with_mut(|slot| unsafe { *slot = Some(callback) });
        if self.state.fetch_or(HAS_CALLBACK, AcqRel) & HAS_VALUE != 0 {
            self.fire();
        }
    }

    fn poll(&self) -> Option<u32> {
        (self.state.load(Acquire) & HAS_VALUE != 0)
            .then(|| self.value.with(|value| unsafe { *value }))
    }

    fn fire(&self) {
        let callback =
            self.callback.with_mut(|slot| unsafe { (*slot).take() }).expect("fires once");
        let result = callback(self.value.with(|value| unsafe { *value }));
        self.result.with_mut(|slot| unsafe { *slot = result });
    }
}

pub fn run<const SETTERS: usize>() {
    let promise = Arc::new(Promise {
        state: AtomicU8::new(0),
        value: UnsafeCell::new(0),
        callback: UnsafeCell::new(None),
        result: UnsafeCell::new(0),
    });
    let setters: [_; SETTERS] = std::array::from_fn(|index| {
        let promise = promise.clone();
        rt::thread::spawn(move || promise.set(index as u32 + 1))
    });
    promise.then(|value| value * 10);
    let polled = promise.poll();
    let mut winners = setters.map(|setter| setter.join().unwrap()).into_iter().flatten();
    let winner = winners.next().expect("a setter wins");
    assert_eq!(winners.next(), None, "two setters won");
    assert!(polled.is_none_or(|value| value == winner));
    assert_eq!(promise.result.with(|result| unsafe { *result }), winner * 10);
}
