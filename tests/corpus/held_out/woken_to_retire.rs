//! A submit wakes an idle worker if there is one, and otherwise starts one.
//! Bug: a worker whose wake-up coincides with its idle timeout retires without a look at the queue.

use super::rt;
use super::tally::Tally;
use rt::sync::{Arc, Condvar, Mutex};

#[derive(Default)]
struct State {
    jobs: usize,
    idle: usize,
    timed_out: bool,
    closed: bool,
}

#[derive(Default)]
struct Pool {
    state: Mutex<State>,
    wake: Condvar,
    done: Tally,
}

impl Pool {
    fn signal(&self, change: fn(&mut State)) {
        change(&mut self.state.lock().unwrap());
        self.wake.notify_all();
    }

    fn work(&self, fixed: bool) {
        let mut state = self.state.lock().unwrap();
        while !state.closed {
            if state.jobs > 0 {
                state.jobs -= 1;
                self.done.add();
            }
            state.idle += 1;
            while state.jobs == 0 && !state.timed_out && !state.closed {
                state = self.wake.wait(state).unwrap();
            }
            state.idle -= 1;
            if std::mem::take(&mut state.timed_out) && (!fixed || state.jobs == 0) {
                return;
            }
        }
    }
}

fn submit(pool: &Arc<Pool>, fixed: bool) {
    let mut state = pool.state.lock().unwrap();
    state.jobs += 1;
    if state.idle == 0 {
        super::spawn(pool, move |pool| pool.work(fixed));
    }
    pool.wake.notify_one();
}

pub fn run(fixed: bool) {
    let pool = Arc::new(Pool::default());
    super::spawn(&pool, |pool| pool.signal(|state| state.timed_out = state.idle > 0));
    for job in 1..=3 {
        submit(&pool, fixed);
        pool.done.wait_for(job);
    }
    pool.signal(|state| state.closed = true);
}
