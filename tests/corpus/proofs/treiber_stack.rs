//! Main and its rivals each push their share of four nodes onto a Treiber stack and pop as many.
//! Nodes are never reused.

use super::rt;
use rt::cell::UnsafeCell;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::*};

const NODES: usize = 4;
const NIL: usize = usize::MAX;

struct Stack {
    head: AtomicUsize,
    next: [UnsafeCell<usize>; NODES],
}

// SAFETY: a node's link is written only before the node is published.
unsafe impl Sync for Stack {}

impl Stack {
    fn push(&self, node: usize) {
        let mut head = self.head.load(Relaxed);
        loop {
            self.next[node].with_mut(|next| unsafe { *next = head });
            match self.head.compare_exchange(head, node, Release, Relaxed) {
                Ok(_) => return,
                Err(current) => head = current,
            }
        }
    }

    fn pop(&self) -> Option<usize> {
        let mut head = self.head.load(Acquire);
        loop {
            let next = self.next.get(head)?.with(|next| unsafe { *next });
            match self.head.compare_exchange(head, next, Acquire, Acquire) {
                Ok(_) => return Some(head),
                Err(current) => head = current,
            }
        }
    }

    fn push_then_pop(&self, thread: usize, share: usize) -> Vec<usize> {
        (0..share).for_each(|node| self.push(thread * share + node));
        (0..share).map(|_| self.pop().expect("at least as many pushes as pops")).collect()
    }
}

fn empty_stack() -> Arc<Stack> {
    Arc::new(Stack {
        head: AtomicUsize::new(NIL),
        next: std::array::from_fn(|_| UnsafeCell::new(NIL)),
    })
}

/// Three rivals push a node each, while main pushes one and pops it or another.
pub fn run_with_one_popper() {
    let stack = empty_stack();
    let rivals = [1, 2, 3].map(|node| {
        let stack = stack.clone();
        rt::thread::spawn(move || stack.push(node))
    });
    let mut popped = stack.push_then_pop(0, 1);
    rivals.into_iter().for_each(|rival| rival.join().unwrap());
    popped.extend(std::iter::from_fn(|| stack.pop()));
    popped.sort();
    assert!(popped.into_iter().eq(0..NODES));
}

pub fn run<const RIVALS: usize>() {
    let share = NODES / (RIVALS + 1);
    let stack = empty_stack();
    let rivals: [_; RIVALS] = std::array::from_fn(|rival| {
        let stack = stack.clone();
        rt::thread::spawn(move || stack.push_then_pop(rival + 1, share))
    });
    let mut popped = stack.push_then_pop(0, share);
    popped.extend(rivals.into_iter().flat_map(|rival| rival.join().unwrap()));
    popped.sort();
    assert!(popped.into_iter().eq(0..NODES));
}
