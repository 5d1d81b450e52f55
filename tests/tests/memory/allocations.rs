//! Raw allocations are checked for leaks, double frees and use after free.

use replait::alloc::{self, Layout};
use replait::sync::Mutex;
use replait::sync::atomic::{AtomicU32, Ordering, Ordering::*};
use replait::{FailureKind, thread};
use replait_tests::{assert_fails, assert_passes};
use std::ptr::NonNull;

#[derive(Default)]
struct Fields {
    atomic: AtomicU32,
    mutex: Mutex<()>,
    plain: u32,
}

/// A pointer that these tests misuse on purpose. A run keeps freed blocks until it ends.
#[derive(Clone, Copy)]
struct Block(NonNull<Fields>);

// SAFETY: the fields are `Sync`.
unsafe impl Sync for Block {}

impl Block {
    fn new() -> Self {
        Self(alloc::new(Fields::default()))
    }

    fn fields(&self) -> &Fields {
        // SAFETY: the simulator keeps the memory, and stops the run at a misuse.
        unsafe { self.0.as_ref() }
    }

    fn free(&self) {
        // SAFETY: as above.
        unsafe { alloc::free(self.0) }
    }
}

const USES: [fn(&Fields); 4] = [
    |fields| _ = fields.atomic.load(Relaxed),
    |fields| fields.atomic.store(1, Relaxed),
    |fields| drop(fields.mutex.lock()),
    |fields| alloc::touch(&fields.plain),
];

#[test]
fn a_block_that_is_never_freed_is_a_leak() {
    let (line, leak) = (line!(), || _ = alloc::new(0));
    for report in assert_fails(FailureKind::Leak, leak) {
        assert!(report.contains(&format!("allocations.rs:{line}")), "{report}");
    }
}

#[test]
fn blocks_from_a_layout_are_tracked_too() {
    let layout = Layout::new::<[u64; 4]>();
    // SAFETY: the layout is not empty.
    let allocate = || unsafe { [alloc::alloc(layout), alloc::alloc_zeroed(layout)] };
    // SAFETY: each block was allocated with this layout.
    let free = |&block: &*mut u8| unsafe { alloc::dealloc(block, layout) };
    assert_passes(|| allocate().iter().for_each(free));
    assert_fails(FailureKind::Leak, || allocate()[1..].iter().for_each(free));
    assert_fails(FailureKind::Leak, || allocate()[..1].iter().for_each(free));
}

#[test]
fn a_double_free_is_caught_before_the_value_drops_again() {
    assert_fails(FailureKind::Race, || {
        let block = alloc::new(String::from("dropped once"));
        // SAFETY: the simulator stops the run at the second free.
        (0..2).for_each(|_| unsafe { alloc::free(block) });
    });
}

#[test]
fn a_use_after_free_is_caught() {
    for use_it in USES {
        assert_fails(FailureKind::Race, || {
            let block = Block::new();
            block.free();
            use_it(block.fields());
        });
    }
}

fn free_after_a_flag(use_it: fn(&Fields), store: Ordering, load: Ordering) {
    let (block, done) = (Block::new(), AtomicU32::new(0));
    thread::scope(|scope| {
        scope.spawn(|| {
            use_it(block.fields());
            done.store(1, store);
        });
        while done.load(load) == 0 {
            thread::yield_now();
        }
        block.free();
    });
}

#[test]
fn a_use_must_be_ordered_before_the_free() {
    for use_it in USES {
        assert_passes(|| free_after_a_flag(use_it, Release, Acquire));
        assert_fails(FailureKind::Race, || free_after_a_flag(use_it, Relaxed, Relaxed));
    }
}

#[test]
fn a_block_may_hold_its_own_count() {
    assert_passes(|| {
        let block = Block::new();
        let let_go = || {
            if block.fields().atomic.fetch_add(1, AcqRel) == 1 {
                block.free();
            }
        };
        thread::scope(|scope| {
            scope.spawn(let_go);
            let_go();
        });
    });
}
