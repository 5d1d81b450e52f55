//! A driver that counts requests in flight, so that `stop` can wait for them before freeing it.
//! Bug: `enter` checks `stopping` before counting itself, so `stop` can finish in between.

use super::rt;
use rt::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use rt::sync::{Arc, Condvar, Mutex};

struct Driver {
    /// Requests in flight, plus one until `stop` is called.
    users: AtomicUsize,
    stopping: AtomicBool,
    idle: Mutex<bool>,
    became_idle: Condvar,
    freed: AtomicBool,
}

impl Driver {
    fn enter(&self, fixed: bool) -> bool {
        if !fixed && self.stopping.load(SeqCst) {
            return false;
        }
        self.users.fetch_add(1, SeqCst);
        if fixed && self.stopping.load(SeqCst) {
            self.leave();
            return false;
        }
        true
    }

    fn leave(&self) {
        if self.users.fetch_sub(1, SeqCst) == 1 {
            *self.idle.lock().unwrap() = true;
            self.became_idle.notify_all();
        }
    }

    fn stop(&self) {
        self.stopping.store(true, SeqCst);
        self.leave();
        let mut idle = self.idle.lock().unwrap();
        while !*idle {
            idle = self.became_idle.wait(idle).unwrap();
        }
        self.freed.store(true, SeqCst);
    }
}

pub fn run(fixed: bool) {
    let driver = Arc::new(Driver {
        users: AtomicUsize::new(1),
        stopping: AtomicBool::new(false),
        idle: Mutex::new(false),
        became_idle: Condvar::new(),
        freed: AtomicBool::new(false),
    });
    let stopper = {
        let driver = driver.clone();
        rt::thread::spawn(move || driver.stop())
    };
    if driver.enter(fixed) {
        assert!(!driver.freed.load(SeqCst), "request on a freed driver");
        driver.leave();
    }
    stopper.join().unwrap();
}
