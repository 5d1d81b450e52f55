//! Large stacks.

use replait::{Sim, thread};
use std::hint::black_box;

#[test]
fn a_stack_that_cannot_be_had_fails_the_run() {
    let failure = crate::fails(replait::FailureKind::Panic, || {
        drop(thread::Builder::new().stack_size(usize::MAX).spawn(|| {}));
    });
    assert!(failure.message().contains("no stack for this thread"), "{failure}");
}

#[test]
fn a_stack_is_as_large_as_stds_or_as_asked() {
    fn fill<const BYTES: usize>() {
        let mut bytes = std::mem::MaybeUninit::<[u8; BYTES]>::uninit();
        black_box(&mut bytes);
    }
    Sim::new().runs(3).check(|| {
        fill::<{ 3 << 19 }>();
        thread::spawn(fill::<{ 3 << 19 }>).join().unwrap();
        thread::Builder::new()
            .stack_size(16 << 20)
            .spawn(fill::<{ 12 << 20 }>)
            .unwrap()
            .join()
            .unwrap();
    });
}
