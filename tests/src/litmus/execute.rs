//! Runs a litmus program on the simulator's atomics.

use super::{LOCATIONS, Op, Outcome, Program};
use replait::cell::UnsafeCell;
use replait::sync::Arc;
use replait::sync::atomic::{AtomicU32, Ordering::Relaxed, fence};
use replait::thread;

/// What a program's threads share.
#[derive(Default)]
pub struct Memory {
    /// The locations.
    pub atomics: [AtomicU32; LOCATIONS],
    plain: UnsafeCell<()>,
}

// SAFETY: the cell holds nothing.
unsafe impl Sync for Memory {}

impl Memory {
    /// Does `op`, and returns what it read.
    pub fn apply(&self, op: Op) -> Option<u32> {
        let atomics = &self.atomics;
        match op {
            Op::Load(at, order) => return Some(atomics[at].load(order)),
            Op::Swap(at, value, order) => return Some(atomics[at].swap(value, order)),
            Op::FetchAdd(at, value, order) => return Some(atomics[at].fetch_add(value, order)),
            Op::CompareExchange(at, expected, new, success, failure) => {
                let (Ok(old) | Err(old)) =
                    atomics[at].compare_exchange(expected, new, success, failure);
                return Some(old);
            }
            Op::Store(at, value, order) => atomics[at].store(value, order),
            Op::Fence(order) => fence(order),
            Op::ReadPlain => self.plain.with(|_| ()),
            Op::WritePlain => self.plain.with_mut(|_| ()),
        }
        None
    }

    /// Loads every location.
    pub fn values(&self) -> [u32; LOCATIONS] {
        self.atomics.each_ref().map(|atomic| atomic.load(Relaxed))
    }
}

impl Program {
    /// Runs the program once.
    pub fn execute(&self) -> Outcome {
        let memory = Arc::new(Memory::default());
        let spawn = |statements: Vec<super::Statement>| {
            let memory = memory.clone();
            thread::spawn(move || {
                let mut reads = Vec::new();
                for statement in statements {
                    if statement.runs_after(&reads) {
                        reads.extend(memory.apply(statement.op));
                    }
                }
                reads
            })
        };
        let threads: Vec<_> = self.threads.iter().cloned().map(spawn).collect();
        let reads = threads.into_iter().map(|thread| thread.join().unwrap()).collect();
        Outcome { reads, finals: memory.values() }
    }
}
