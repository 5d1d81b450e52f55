//! A count of tokens, for systems that cannot wait on a pipe with a timeout.

use std::sync::{Condvar, Mutex};
use std::time::Duration;
use std::{io, mem};

#[derive(Debug, Default)]
pub(crate) struct Pipe {
    tokens: Mutex<usize>,
    sent: Condvar,
}

impl Pipe {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self::default())
    }

    pub(crate) fn send(&self) {
        *self.tokens.lock().unwrap() += 1;
        self.sent.notify_one();
    }

    pub(crate) fn receive(&self, timeout: Option<Duration>) -> usize {
        let tokens = self.tokens.lock().unwrap();
        let empty = |tokens: &mut usize| *tokens == 0;
        mem::take(&mut *match timeout {
            Some(timeout) => self.sent.wait_timeout_while(tokens, timeout, empty).unwrap().0,
            None => self.sent.wait_while(tokens, empty).unwrap(),
        })
    }
}
