//! A periodic timer whose `cancel` waits out a running callback, so its state can then be freed.
//! Bug: `cancel` disarms before it waits, but the dispatcher re-arms after the callback; one more
//! tick then runs on freed state.

use super::rt;
use rt::sync::atomic::{AtomicBool, Ordering::SeqCst};
use rt::sync::{Arc, Condvar, Mutex};

const TICKS: usize = 3;

struct State {
    armed: bool,
    running: bool,
}

struct Timer {
    state: Mutex<State>,
    finished: Condvar,
    freed: AtomicBool,
}

impl Timer {
    fn tick(&self) {
        let mut state = self.state.lock().unwrap();
        if !state.armed {
            return;
        }
        *state = State { armed: false, running: true };
        drop(state);
        assert!(!self.freed.load(SeqCst), "callback ran after cancel");
        *self.state.lock().unwrap() = State { armed: true, running: false };
        self.finished.notify_all();
    }

    fn cancel(&self, fixed: bool) {
        let mut state = self.state.lock().unwrap();
        state.armed = false;
        while state.running {
            state = self.finished.wait(state).unwrap();
        }
        if fixed {
            state.armed = false;
        }
    }
}

pub fn run(fixed: bool) {
    let timer = Arc::new(Timer {
        state: Mutex::new(State { armed: true, running: false }),
        finished: Condvar::new(),
        freed: AtomicBool::new(false),
    });
    let dispatcher = {
        let timer = timer.clone();
        rt::thread::spawn(move || (0..TICKS).for_each(|_| timer.tick()))
    };
    timer.cancel(fixed);
    timer.freed.store(true, SeqCst);
    dispatcher.join().unwrap();
}
