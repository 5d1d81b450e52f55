//! A connection pool with timeouts, as a user of replait might write it.
//!
//! A returned connection is handed straight to the longest waiter. Without the feature `fixed`, a
//! waiter that times out does not look whether that has just happened, and the connection is lost.

use replait::sync::{Condvar, Mutex};
use replait::time::Duration;
use std::collections::{BTreeMap, VecDeque};

pub type Connection = u32;
type Ticket = u64;

#[derive(Default)]
struct State {
    idle: Vec<Connection>,
    waiters: VecDeque<Ticket>,
    handed: BTreeMap<Ticket, Connection>,
    last_ticket: Ticket,
}

pub struct Pool {
    state: Mutex<State>,
    handed_over: Condvar,
}

impl Pool {
    pub fn new(size: u32) -> Self {
        let state = State { idle: (0..size).collect(), ..State::default() };
        Self { state: Mutex::new(state), handed_over: Condvar::new() }
    }

    pub fn get(&self, patience: Duration) -> Option<Connection> {
        let mut state = self.state.lock().unwrap();
        if let Some(connection) = state.idle.pop() {
            return Some(connection);
        }
        state.last_ticket += 1;
        let ticket = state.last_ticket;
        state.waiters.push_back(ticket);
        while !state.handed.contains_key(&ticket) {
            let (guard, wait) = self.handed_over.wait_timeout(state, patience).unwrap();
            state = guard;
            if wait.timed_out() {
                state.waiters.retain(|&waiter| waiter != ticket);
                return if cfg!(feature = "fixed") { state.handed.remove(&ticket) } else { None };
            }
        }
        state.handed.remove(&ticket)
    }

    pub fn put(&self, connection: Connection) {
        let mut state = self.state.lock().unwrap();
        match state.waiters.pop_front() {
            Some(ticket) => _ = state.handed.insert(ticket, connection),
            None => state.idle.push(connection),
        }
        self.handed_over.notify_all();
    }

    pub fn idle(&self) -> usize {
        self.state.lock().unwrap().idle.len()
    }
}
