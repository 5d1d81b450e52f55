//! Each platform's futex and pipe. They are written against std and know nothing of the simulator.

#[cfg_attr(any(target_os = "linux", target_os = "android"), path = "futex_linux.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "android")), path = "futex_portable.rs")]
pub(crate) mod futex;

#[cfg_attr(unix, path = "pipe_unix.rs")]
#[cfg_attr(not(unix), path = "pipe_portable.rs")]
pub(crate) mod pipe;

#[cfg(test)]
mod tests;
