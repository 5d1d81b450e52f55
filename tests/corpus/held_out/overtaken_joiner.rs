//! Several threads wait for a pool to run dry, and the first one out submits again.
//! Bug: the others look only at the count of jobs, so they miss the moment that released them.

use super::rt;
use super::tally::Tally;
use rt::sync::{Arc, Condvar, Mutex};

const JOINERS: usize = 3;

#[derive(Default)]
struct State {
    busy: bool,
    times_dry: u32,
}

#[derive(Default)]
struct Pool {
    state: Mutex<State>,
    dry: Condvar,
    joining: Tally,
    released: Tally,
}

impl Pool {
    fn join(&self, fixed: bool) {
        let mut state = self.state.lock().unwrap();
        self.joining.add();
        let times_dry = state.times_dry;
        while state.busy && (!fixed || state.times_dry == times_dry) {
            state = self.dry.wait(state).unwrap();
        }
    }

    fn finish_job(&self) {
        let mut state = self.state.lock().unwrap();
        state.busy = false;
        state.times_dry += 1;
        self.dry.notify_all();
    }
}

pub fn run(fixed: bool) {
    let pool = Arc::new(Pool::default());
    pool.state.lock().unwrap().busy = true;
    for joiner in 0..JOINERS {
        super::spawn(&pool, move |pool| {
            pool.join(fixed);
            pool.released.add();
            if joiner == 0 {
                pool.state.lock().unwrap().busy = true;
            }
        });
    }
    pool.joining.wait_for(JOINERS);
    pool.finish_job();
    // The second job needs every joiner of the first.
    pool.released.wait_for(JOINERS);
    pool.finish_job();
}
