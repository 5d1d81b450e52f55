//! A lock-free free list of three nodes, which three threads borrow from and return to.
//! Bug: the tag that guards `head` against ABA has two bits, so it repeats after four pops, and
//! a stalled `pop` can then install a stale `next`.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

const NODES: usize = 3;
const ROUNDS: usize = 3;
/// `head` is `tag * TAG + node`; node `NODES` ends the list.
const TAG: usize = NODES + 1;

struct FreeList {
    head: AtomicUsize,
    next: [AtomicUsize; NODES],
    borrowed: [AtomicBool; NODES],
    tags: usize,
}

impl FreeList {
    fn pop(&self) -> usize {
        let mut head = self.head.load(SeqCst);
        loop {
            let (tag, node) = (head / TAG, head % TAG);
            assert!(node < NODES, "free list lost a node"); // There is one for each thread.
            let new = (tag + 1) % self.tags * TAG + self.next[node].load(SeqCst);
            match self.head.compare_exchange(head, new, SeqCst, SeqCst) {
                Ok(_) => return node,
                Err(current) => head = current,
            }
        }
    }

    fn push(&self, node: usize) {
        let mut head = self.head.load(SeqCst);
        loop {
            self.next[node].store(head % TAG, SeqCst);
            match self.head.compare_exchange(head, head / TAG * TAG + node, SeqCst, SeqCst) {
                Ok(_) => return,
                Err(current) => head = current,
            }
        }
    }
}

pub fn run(fixed: bool) {
    let list = Arc::new(FreeList {
        head: AtomicUsize::new(0),
        next: std::array::from_fn(|node| AtomicUsize::new(node + 1)),
        borrowed: std::array::from_fn(|_| AtomicBool::new(false)),
        tags: if fixed { 1 << 16 } else { 4 },
    });
    let threads = [(); NODES].map(|()| {
        let list = list.clone();
        rt::thread::spawn(move || {
            for _ in 0..ROUNDS {
                let node = list.pop();
                assert!(!list.borrowed[node].swap(true, SeqCst), "node handed out twice");
                list.borrowed[node].store(false, SeqCst);
                list.push(node);
            }
        })
    });
    for thread in threads {
        thread.join().unwrap();
    }
    let mut nodes = [(); NODES].map(|()| list.pop());
    nodes.sort();
    assert!(nodes.into_iter().eq(0..NODES), "free list is corrupt");
}
