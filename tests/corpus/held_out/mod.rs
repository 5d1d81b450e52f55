//! More programs that can fail, each with a twin that cannot. They were written after the search was tuned.
//! Twelve are modelled on races that were reported in well-known thread pools.
//!
//! A timeout is a thread that sets a flag, and freeing memory sets a flag too, so that the peers
//! can see these bugs.

mod cancelled_rearm;
mod cancelled_twice;
mod dead_latch;
mod dropped_by_own_task;
mod idle_exit;
mod overtaken_joiner;
mod popped_timer;
mod read_after_publish;
mod stale_cache_fill;
mod submit_at_shutdown;
mod swallowed_spawn_error;
mod tally;
mod unchecked_hazard;
mod unlocked_notify;
mod weak_deque;
mod weak_sleeper;
mod woken_to_retire;
mod wrapped_version;

use super::bugs::Twins;
use super::rt;
use rt::sync::Arc;
use rt::thread::JoinHandle;

/// Every program, by name.
pub const ALL: &[(&str, Twins)] = &[
    ("cancelled_rearm", cancelled_rearm::run),
    ("cancelled_twice", cancelled_twice::run),
    ("dead_latch", dead_latch::run),
    ("dropped_by_own_task", dropped_by_own_task::run),
    ("idle_exit", idle_exit::run),
    ("overtaken_joiner", overtaken_joiner::run),
    ("popped_timer", popped_timer::run),
    ("read_after_publish", read_after_publish::run),
    ("stale_cache_fill", stale_cache_fill::run),
    ("submit_at_shutdown", submit_at_shutdown::run),
    ("swallowed_spawn_error", swallowed_spawn_error::run),
    ("unchecked_hazard", unchecked_hazard::run),
    ("unlocked_notify", unlocked_notify::run),
    ("weak_deque", weak_deque::run),
    ("weak_sleeper", weak_sleeper::run),
    ("woken_to_retire", woken_to_retire::run),
    ("wrapped_version", wrapped_version::run),
];

/// Runs `body` on a new thread, with its own handle to `shared`.
fn spawn<T>(shared: &Arc<T>, body: impl FnOnce(&T) + Send + 'static) -> JoinHandle<()>
where
    T: Send + Sync + 'static,
{
    let shared = shared.clone();
    rt::thread::spawn(move || body(&shared))
}

fn join(threads: impl IntoIterator<Item = JoinHandle<()>>) {
    threads.into_iter().for_each(|thread| thread.join().unwrap());
}
