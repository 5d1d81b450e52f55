//! Tasks keep their queue alive, and its destructor waits for them all to return.
//! Bug: if a task holds the last handle, the destructor waits for the task that runs it.

use super::rt;
use super::tally::Tally;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::SeqCst};

const TASKS: usize = 3;

#[derive(Default)]
struct Queue {
    dropped_handles: AtomicUsize,
    replies: Tally,
    returned: Tally,
    log: AtomicUsize,
}

impl Queue {
    /// The last handle waits for `tasks` to return.
    fn drop_handle(&self, tasks: usize) {
        if self.dropped_handles.fetch_add(1, SeqCst) == TASKS {
            self.returned.wait_for(tasks);
        }
    }
}

pub fn run(fixed: bool) {
    let queue = Arc::new(Queue::default());
    for _ in 0..TASKS {
        super::spawn(&queue, move |queue| {
            queue.replies.add();
            queue.drop_handle(if fixed { TASKS - 1 } else { TASKS });
            queue.returned.add();
        });
    }
    queue.replies.wait_for(TASKS);
    (0..20).for_each(|_| _ = queue.log.fetch_add(1, SeqCst));
    queue.drop_handle(TASKS);
}
