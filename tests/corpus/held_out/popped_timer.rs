//! A timer thread pops due entries and calls them. Owners cancel their timers and free them.
//! Bug: a cancel that finds no entry takes the timer for finished, though it may only be popped.

use super::rt;
use rt::sync::atomic::{AtomicBool, Ordering::SeqCst};
use rt::sync::{Arc, Condvar, Mutex};

const TIMERS: usize = 32;
const CANCELLED: usize = 23;

#[derive(Default)]
struct Agenda {
    due: Vec<usize>,
    firing: Option<usize>,
}

#[derive(Default)]
struct Timers {
    agenda: Mutex<Agenda>,
    fired: Condvar,
    freed: [AtomicBool; TIMERS],
}

impl Timers {
    fn next(&self) -> Option<usize> {
        let mut agenda = self.agenda.lock().unwrap();
        agenda.firing = agenda.due.pop();
        self.fired.notify_all();
        agenda.firing
    }

    fn destroy(&self, timer: usize, fixed: bool) {
        let mut agenda = self.agenda.lock().unwrap();
        agenda.due.retain(|&other| other != timer);
        while fixed && agenda.firing == Some(timer) {
            agenda = self.fired.wait(agenda).unwrap();
        }
        drop(agenda);
        self.freed[timer].store(true, SeqCst);
    }
}

pub fn run(fixed: bool) {
    let timers = Arc::new(Timers::default());
    timers.agenda.lock().unwrap().due.extend((0..TIMERS).rev());
    super::spawn(&timers, |timers| {
        while let Some(timer) = timers.next() {
            assert!(!timers.freed[timer].load(SeqCst), "called a freed timer");
        }
    });
    timers.destroy(CANCELLED, fixed);
}
