use super::sys;
#[cfg(feature = "sim")]
use crate::api::os::Tokens;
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
pub struct Pipe(Kind);

#[derive(Debug)]
enum Kind {
    Real(sys::pipe::Pipe),
    /// Made in a run, where it takes no file descriptors.
    #[cfg(feature = "sim")]
    Simulated(Tokens),
}

impl Pipe {
    /// An empty pipe. Fails if the process is out of file descriptors.
    pub fn new() -> io::Result<Self> {
        #[cfg(feature = "sim")]
        if let Some(tokens) = Tokens::new() {
            return Ok(Self(Kind::Simulated(tokens)));
        }
        sys::pipe::Pipe::new().map(|pipe| Self(Kind::Real(pipe)))
    }

    /// Writes one token. Blocks only while the kernel's buffer, thousands of tokens, is full.
    #[cfg_attr(feature = "sim", track_caller)]
    pub fn send(&self) {
        match &self.0 {
            Kind::Real(pipe) => pipe.send(),
            #[cfg(feature = "sim")]
            Kind::Simulated(tokens) => tokens.send(),
        }
    }

    /// Waits for a token, takes all there are and returns their number: 0 if `timeout` passed.
    #[cfg_attr(feature = "sim", track_caller)]
    pub fn receive(&self, timeout: Option<Duration>) -> usize {
        match &self.0 {
            Kind::Real(pipe) => pipe.receive(timeout),
            #[cfg(feature = "sim")]
            Kind::Simulated(tokens) => tokens.receive(timeout),
        }
    }
}
