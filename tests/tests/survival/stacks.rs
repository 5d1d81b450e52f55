//! Large stacks, and many.

use replait::sync::Barrier;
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
#[ignore = "soak"]
fn too_many_threads_fail_the_run() {
    let outcome = Sim::new().runs(1).shrink(false).try_check(|| {
        (0..40_000).for_each(|_| drop(thread::spawn(|| Barrier::new(2).wait())));
    });
    assert!(outcome.unwrap_err().message().contains("the limit is 30000 stacks"));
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
