//! Many threads, and large stacks.

use replait::sync::{Arc, Barrier, Mutex};
use replait::{Sim, thread};
use std::hint::black_box;

#[test]
fn ten_thousand_threads_are_alive_at_once() {
    const THREADS: usize = 10_000;
    Sim::new().runs(1).check(|| {
        let shared = Arc::new((Barrier::new(THREADS), Mutex::new(0)));
        let threads = Vec::from_iter((0..THREADS).map(|_| {
            let shared = shared.clone();
            thread::spawn(move || {
                shared.0.wait();
                *shared.1.lock().unwrap() += 1;
            })
        }));
        threads.into_iter().for_each(|thread| thread.join().unwrap());
        assert_eq!(*shared.1.lock().unwrap(), THREADS);
    });
}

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
