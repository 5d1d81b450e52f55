//! Each OS thread's engine.

use super::watchdog::Post;
use crate::engine::Engine;
use std::cell::Cell;
use std::sync::Arc;

struct Host {
    engine: Engine,
    post: Arc<Post>,
}

thread_local! {
    static IDLE: Cell<Option<Box<Host>>> = const { Cell::new(None) };
}

scoped_tls::scoped_thread_local!(pub(super) static BUSY: Post);

/// Lends out this OS thread's engine, whose stacks and tables are warm from earlier searches.
/// Meanwhile, a hang or a crash does not go unexplained.
pub fn with_engine<R>(act: impl FnOnce(&mut Engine) -> R) -> R {
    let mut host = IDLE.try_with(Cell::take).ok().flatten().unwrap_or_else(|| {
        #[cfg(unix)]
        super::crash::install();
        let mut engine = Engine::default();
        Box::new(Host { post: Post::watched(engine.pulse()), engine })
    });
    host.post.change_shift();
    let result = BUSY.set(&host.post, || act(&mut host.engine));
    host.post.change_shift();
    let _ = IDLE.try_with(|idle| idle.set(Some(host)));
    result
}
