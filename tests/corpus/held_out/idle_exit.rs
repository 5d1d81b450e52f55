//! A pool starts a worker when it has none, and the worker exits when it has been idle.
//! Bug: it counts itself out only after its exit hook, so a submit in between starts nobody.

use super::rt;
use super::tally::Tally;
use rt::sync::{Arc, Condvar, Mutex};

#[derive(Default)]
struct State {
    jobs: usize,
    workers: usize,
    idle_time_is_up: bool,
    closed: bool,
}

#[derive(Default)]
struct Pool {
    state: Mutex<State>,
    wake: Condvar,
    done: Tally,
    exits: Tally,
}

impl Pool {
    fn signal(&self, change: fn(&mut State)) {
        change(&mut self.state.lock().unwrap());
        self.wake.notify_all();
    }

    fn work(&self, fixed: bool) {
        let mut state = self.state.lock().unwrap();
        loop {
            if state.jobs > 0 {
                state.jobs -= 1;
                drop(state);
                self.done.add();
                state = self.state.lock().unwrap();
            } else if state.closed || std::mem::take(&mut state.idle_time_is_up) {
                break;
            } else {
                state = self.wake.wait(state).unwrap();
            }
        }
        if !fixed {
            drop(state);
            self.exits.add();
            state = self.state.lock().unwrap();
        }
        state.workers -= 1;
    }
}

fn submit(pool: &Arc<Pool>, fixed: bool) {
    let mut state = pool.state.lock().unwrap();
    state.jobs += 1;
    if state.workers == 0 {
        state.workers += 1;
        super::spawn(pool, move |pool| pool.work(fixed));
    }
    pool.wake.notify_one();
}

pub fn run(fixed: bool) {
    let pool = Arc::new(Pool::default());
    super::spawn(&pool, |pool| pool.signal(|state| state.idle_time_is_up = true));
    for job in 1..=3 {
        submit(&pool, fixed);
        pool.done.wait_for(job);
    }
    pool.signal(|state| state.closed = true);
}
