use super::sys;
use std::io;
use std::time::Duration;

/// Both ends of a pipe that carries wake-up tokens.
///
/// This is a kernel pipe on Unix, and a counter with a condition variable elsewhere. Sending a
/// token happens before receiving it.
///
/// ```
/// use replait::{os::Pipe, time::Duration};
///
/// let pipe = Pipe::new()?;
/// pipe.send();
/// pipe.send();
/// assert_eq!(pipe.receive(None), 2);
/// assert_eq!(pipe.receive(Some(Duration::ZERO)), 0);
/// # std::io::Result::Ok(())
/// ```
#[derive(Debug)]
pub struct Pipe(sys::pipe::Pipe);

impl Pipe {
    /// An empty pipe. Fails if the process is out of file descriptors.
    pub fn new() -> io::Result<Self> {
        sys::pipe::Pipe::new().map(Self)
    }

    /// Writes one token. Blocks only while the kernel's buffer, thousands of tokens, is full.
    pub fn send(&self) {
        self.0.send();
    }

    /// Waits for a token, takes all there are and returns their number: 0 if `timeout` passed.
    pub fn receive(&self, timeout: Option<Duration>) -> usize {
        self.0.receive(timeout)
    }
}
