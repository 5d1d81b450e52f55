//! A Treiber stack over an arena, with two pushers and one popper.
//! Bug: `push` publishes with a Relaxed compare-exchange, so `pop` races with the node's set-up.

use super::rt;
use rt::cell::UnsafeCell;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicUsize, Ordering::*};

const NIL: usize = usize::MAX;

#[derive(Clone, Copy)]
struct Node {
    value: u32,
    next: usize,
}

struct Stack {
    head: AtomicUsize,
    nodes: [UnsafeCell<Node>; 2],
}

// SAFETY: `head` guards the nodes (that is the claim under test), and a run has one thread going at
// a time.
unsafe impl Sync for Stack {}

impl Stack {
    fn push(&self, index: usize, value: u32, fixed: bool) {
        let publish = if fixed { Release } else { Relaxed };
        let mut next = self.head.load(Relaxed);
        loop {
            self.nodes[index].with_mut(|node| unsafe { *node = Node { value, next } });
            match self.head.compare_exchange(next, index, publish, Relaxed) {
                Ok(_) => return,
                Err(current) => next = current,
            }
        }
    }

    fn pop(&self) -> Option<u32> {
        let mut head = self.head.load(Acquire);
        loop {
            let node = self.nodes.get(head)?.with(|node| unsafe { *node });
            match self.head.compare_exchange(head, node.next, Acquire, Acquire) {
                Ok(_) => return Some(node.value),
                Err(current) => head = current,
            }
        }
    }
}

pub fn run(fixed: bool) {
    let stack = Arc::new(Stack {
        head: AtomicUsize::new(NIL),
        nodes: std::array::from_fn(|_| UnsafeCell::new(Node { value: 0, next: NIL })),
    });
    let pushers = [(0, 10), (1, 20)].map(|(index, value)| {
        let stack = stack.clone();
        rt::thread::spawn(move || stack.push(index, value, fixed))
    });
    let first = loop {
        match stack.pop() {
            Some(value) => break value,
            None => rt::thread::yield_now(),
        }
    };
    for pusher in pushers {
        pusher.join().unwrap();
    }
    assert!(stack.pop() == Some(30 - first), "wrong value");
}
