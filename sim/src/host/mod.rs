//! Runs a program on this OS thread's engine, and explains a hang or a crash of the process.

#[cfg(unix)]
mod crash;
mod program;
mod watchdog;

pub use program::{Program, Record};

use crate::engine::Engine;
use std::cell::Cell;
use std::io::Write;
use std::sync::Arc;
use watchdog::Post;

struct Host {
    engine: Engine,
    post: Arc<Post>,
}

/// What it takes to repeat a search: its seed, and its shard's index and count.
type Origin = (u64, u32, u32);

thread_local! {
    static IDLE: Cell<Option<Box<Host>>> = const { Cell::new(None) };
    /// That of the latest search that this OS thread planned or works for, in case it crashes.
    pub static ORIGIN: Cell<Origin> = const { Cell::new((0, 1, 1)) };
}

scoped_tls::scoped_thread_local!(static BUSY: Post);

/// Lends out this OS thread's engine, whose stacks and tables are warm from earlier searches.
/// Meanwhile, a hang or a crash does not go unexplained.
pub fn with_engine<R>(act: impl FnOnce(&mut Engine) -> R) -> R {
    let mut host = IDLE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| {
        #[cfg(unix)]
        crash::install();
        let mut engine = Engine::default();
        Box::new(Host { post: Post::watched(engine.pulse()), engine })
    });
    host.post.change_shift();
    let result = BUSY.set(&host.post, || act(&mut host.engine));
    host.post.change_shift();
    let _ = IDLE.try_with(|idle| idle.set(Some(host)));
    result
}

/// Prints a line at once. The test harness would hold back that of `eprintln!`.
pub fn say(message: std::fmt::Arguments<'_>) {
    let _ = std::io::stderr().write_all(format!("replait: {message}\n").as_bytes());
}
