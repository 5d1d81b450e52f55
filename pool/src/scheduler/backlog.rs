//! Where queued tasks wait, and which one a worker gets next.
//!
//! There is a shared queue for each priority. A worker takes the whole normal queue at once, as its
//! own stock, and adds to that stock what its callbacks submit. It then needs only its own lock for
//! each task. Every stock that may hold a task is listed here, and other workers take from those
//! first, so nothing is stuck behind a callback that blocks.

use super::worker::Worker;
use crate::queue::{Item, Queue};
use crate::task::Task;
use replait::sync::Arc;
use replait::time::Duration;
use std::collections::VecDeque;
use std::mem;

/// Stealing holds the scheduler's lock, so it moves no more tasks than this.
const LARGEST_THEFT: usize = 1024;

/// Which callbacks a free worker starts first. Nothing ages, so a lower priority can starve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Priority {
    /// Before all others.
    High,
    /// When no high one is queued.
    #[default]
    Normal,
    /// When nothing else is queued.
    Low,
}

/// One worker's tasks of normal priority, all older than those in the shared queue.
#[derive(Default)]
pub(super) struct Stock {
    pub(super) queue: Queue,
    /// Whether the backlog lists this stock. An unlisted one is empty and must stay so.
    pub(super) listed: bool,
}

#[derive(Default)]
pub(super) struct Backlog {
    shared: [Queue; 3],
    stocked: VecDeque<Arc<Worker>>,
    /// Slow calls that are over their ration, and how many others are queued or running.
    held_back: VecDeque<(Priority, Task)>,
    slow: usize,
}

impl Backlog {
    #[inline]
    pub(super) fn has(&self, priority: Priority) -> bool {
        !self.shared[priority as usize].is_empty()
    }

    /// Whether a worker might find a task. A listed stock may turn out to be empty.
    #[inline]
    pub(super) fn has_any(&self) -> bool {
        self.shared.iter().any(|queue| !queue.is_empty()) || !self.stocked.is_empty()
    }

    #[inline]
    pub(super) fn stocks(&self) -> usize {
        self.stocked.len()
    }

    /// Makes sure that listing a stock will not allocate.
    pub(super) fn reserve(&mut self, workers: usize) {
        self.stocked.reserve(workers);
    }

    #[inline]
    pub(super) fn push(&mut self, priority: Priority, item: impl Item) {
        item.push_onto(&mut self.shared[priority as usize]);
    }

    /// Adds a task of normal priority from one of `worker`'s own callbacks.
    pub(super) fn push_from(&mut self, worker: &Arc<Worker>, item: impl Item) {
        if self.has(Priority::Normal) {
            return self.push(Priority::Normal, item);
        }
        let mut stock = worker.stock();
        item.push_onto(&mut stock.queue);
        self.list(worker, &mut stock);
    }

    pub(super) fn push_slow(&mut self, priority: Priority, task: Task) {
        self.held_back.push_back((priority, task));
    }

    pub(super) fn end_slow(&mut self) {
        self.slow -= 1;
    }

    /// Queues held-back calls until `ration` slow ones are queued or running.
    pub(super) fn admit_slow(&mut self, ration: usize) {
        while self.slow < ration
            && let Some((priority, task)) = self.held_back.pop_front()
        {
            self.slow += 1;
            self.push(priority, task);
        }
    }

    /// The next task for `me`. `None` means that nothing is queued and no stock is listed.
    pub(super) fn take(&mut self, me: &Arc<Worker>) -> Option<Task> {
        (self.shared[Priority::High as usize].pop())
            .or_else(|| self.take_from_stocks(me))
            .or_else(|| self.take_batch(me))
            .or_else(|| self.shared[Priority::Low as usize].pop())
    }

    /// Takes from the stocks in rotation, and with that half of the stock if `me` has none.
    fn take_from_stocks(&mut self, me: &Arc<Worker>) -> Option<Task> {
        while let Some(owner) = self.stocked.pop_front() {
            let mut theirs = owner.stock();
            let task = theirs.queue.pop();
            let share = (theirs.queue.len() / 2).min(LARGEST_THEFT);
            if share > 0 && !Arc::ptr_eq(&owner, me) {
                // Only a holder of the scheduler's lock takes two stocks, so their order is free.
                let mut mine = me.stock();
                if mine.queue.is_empty() {
                    theirs.queue.hand_over(share, &mut mine.queue);
                    self.list(me, &mut mine);
                }
            }
            theirs.listed = !theirs.queue.is_empty();
            let listed = theirs.listed;
            drop(theirs);
            if listed {
                self.stocked.push_back(owner);
            }
            if task.is_some() {
                return task;
            }
        }
        None
    }

    /// Takes the whole normal queue. No stock is listed, so that of `me` is empty.
    fn take_batch(&mut self, me: &Arc<Worker>) -> Option<Task> {
        let normal = &mut self.shared[Priority::Normal as usize];
        let task = normal.pop()?;
        if !normal.is_empty() {
            let mut mine = me.stock();
            mem::swap(normal, &mut mine.queue);
            self.list(me, &mut mine);
        }
        Some(task)
    }

    fn list(&mut self, worker: &Arc<Worker>, stock: &mut Stock) {
        if !mem::replace(&mut stock.listed, true) {
            self.stocked.push_back(Arc::clone(worker));
        }
    }

    /// Removes every task, to be cancelled by dropping the result outside the lock.
    pub(super) fn take_all(&mut self) -> Queue {
        let [mut all, normal, low] = mem::take(&mut self.shared);
        let stocks = self.stocked.drain(..).map(|owner| mem::take(&mut *owner.stock()).queue);
        stocks.chain([normal, low]).for_each(|mut queue| queue.hand_over(queue.len(), &mut all));
        self.held_back.drain(..).for_each(|(_, task)| task.push_onto(&mut all));
        all
    }

    /// [Trims](Queue::trim) the shared queues.
    pub(super) fn trim(&mut self, delay: Duration) -> bool {
        self.shared.iter_mut().fold(false, |left, queue| queue.trim(delay) | left)
    }
}
