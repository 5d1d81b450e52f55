//! Workers hand finished requests to an event loop, which frees them.
//! Bug: a worker reads its request after handing it over, to learn which loop to wake. The loop may
//! be awake already.

use super::rt;
use super::tally::Tally;
use rt::sync::atomic::{AtomicBool, Ordering::SeqCst};
use rt::sync::{Arc, Mutex};

const REQUESTS: usize = 2;

#[derive(Default)]
struct EventLoop {
    finished: Mutex<Vec<usize>>,
    freed: [AtomicBool; REQUESTS],
    wake_ups: Tally,
}

impl EventLoop {
    fn owner_of(&self, request: usize) -> &Self {
        assert!(!self.freed[request].load(SeqCst), "read a freed request");
        self
    }

    fn finish(&self, request: usize, fixed: bool) {
        let owner = self.owner_of(request);
        owner.finished.lock().unwrap().push(request);
        if fixed { owner } else { self.owner_of(request) }.wake_ups.add();
    }
}

pub fn run(fixed: bool) {
    let events = Arc::new(EventLoop::default());
    for request in 0..REQUESTS {
        super::spawn(&events, move |events| events.finish(request, fixed));
    }
    for turn in 1..=REQUESTS {
        events.wake_ups.wait_for(turn);
        let finished = std::mem::take(&mut *events.finished.lock().unwrap());
        finished.into_iter().for_each(|request| events.freed[request].store(true, SeqCst));
    }
}
