//! Reports in a real browser and on a real terminal. These need programs that `cargo test` does not,
//! so they run only by name: `cargo test -p replait-tests --test viewers`.

#[allow(dead_code, reason = "no token is replayed here")]
#[path = "../report/child.rs"]
mod child;
#[path = "../report/programs.rs"]
mod programs;

mod browser;
#[cfg(target_os = "linux")]
mod terminal;
