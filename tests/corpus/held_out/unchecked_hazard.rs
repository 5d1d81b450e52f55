//! Readers announce the node that they use, and a writer frees only replaced nodes that nobody has
//! announced. It looks once it has replaced a batch.
//! Bug: a reader does not check that its node is still current after announcing it.

use super::rt;
use rt::sync::Arc;
use rt::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

const READERS: usize = 8;
const BATCH: usize = 30;

#[derive(Default)]
struct Shared {
    current: AtomicUsize,
    /// Each reader's node plus one, or 0.
    hazards: [AtomicUsize; READERS],
    freed: [AtomicBool; BATCH + 1],
}

impl Shared {
    fn read(&self, reader: usize, fixed: bool) {
        let node = self.current.load(SeqCst);
        self.hazards[reader].store(node + 1, SeqCst);
        if !fixed || self.current.load(SeqCst) == node {
            assert!(!self.freed[node].load(SeqCst), "read a freed node");
        }
        self.hazards[reader].store(0, SeqCst);
    }
}

pub fn run(fixed: bool) {
    let shared = Arc::new(Shared::default());
    for reader in 0..READERS {
        super::spawn(&shared, move |shared| shared.read(reader, fixed));
    }
    (1..=BATCH).for_each(|node| shared.current.store(node, SeqCst));
    let announced = shared.hazards.each_ref().map(|hazard| hazard.load(SeqCst));
    for node in (0..BATCH).filter(|node| !announced.contains(&(node + 1))) {
        shared.freed[node].store(true, SeqCst);
    }
}
