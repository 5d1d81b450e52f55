//! A kernel pipe with one byte for each token.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, ioctl_fionbio, read};
use std::io::{self, PipeReader, PipeWriter, Write};
use std::time::{Duration, Instant};

#[derive(Debug)]
pub(crate) struct Pipe {
    reader: PipeReader,
    writer: PipeWriter,
}

impl Pipe {
    pub(crate) fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        // Another receiver may take the tokens between our poll and our read.
        ioctl_fionbio(&reader, true)?;
        Ok(Self { reader, writer })
    }

    pub(crate) fn send(&self) {
        (&self.writer).write_all(&[0]).expect("the pipe's read end is open");
    }

    pub(crate) fn receive(&self, timeout: Option<Duration>) -> usize {
        // Some systems refuse to poll for more than `i32::MAX` milliseconds.
        const LONGEST_POLL: Duration = Duration::from_secs(24 * 60 * 60);
        let start = Instant::now();
        let left = || timeout.map(|timeout| timeout.saturating_sub(start.elapsed()));
        loop {
            let limit = left().and_then(|left| Timespec::try_from(left.min(LONGEST_POLL)).ok());
            match poll(&mut [PollFd::new(&self.reader, PollFlags::IN)], limit.as_ref()) {
                Ok(_) | Err(Errno::INTR | Errno::AGAIN) => {}
                Err(error) => panic!("cannot poll a pipe: {error}"),
            }
            let tokens = self.drain();
            if tokens > 0 || left() == Some(Duration::ZERO) {
                return tokens;
            }
        }
    }

    fn drain(&self) -> usize {
        let mut buffer = [0; 256];
        let mut tokens = 0;
        while let Ok(count) = read(&self.reader, &mut buffer) {
            tokens += count;
            if count < buffer.len() {
                break;
            }
        }
        tokens
    }
}
