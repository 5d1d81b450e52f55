//! Makes `std::thread::panicking` answer for the simulated thread, not for the OS thread.
//!
//! std counts the panics in flight on each OS thread: up when one begins, down when it is caught.
//! Poisoning, and many a destructor, go by that count. So while a thread is switched out in the
//! middle of a panic, the count must be lowered for it, and raised again afterwards.
//!
//! A lever does that with panics of its own. It is a coroutine that is either stopped inside a
//! panic or between two. Letting it catch one lowers the count, and letting it begin the next
//! raises it. Its first panic begins on a short-lived OS thread, so that ours is not raised by it.

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};
use std::mem::ManuallyDrop;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

const STACK_SIZE: usize = 128 << 10;

struct Lever(ManuallyDrop<Coroutine<(), (), ()>>);

// SAFETY: its stack holds only the frames below, which use nothing that belongs to an OS thread.
unsafe impl Send for Lever {}

impl Lever {
    /// A lever that is inside a panic which this OS thread has not counted.
    #[cold]
    fn new() -> Self {
        let begin = || {
            let stack = DefaultStack::new(STACK_SIZE).expect("no memory for a small stack");
            let mut lever = Self(ManuallyDrop::new(Coroutine::with_stack(stack, |yielder, ()| {
                loop {
                    panic_and_pause(yielder);
                    yielder.suspend(());
                }
            })));
            lever.flip();
            lever
        };
        std::thread::spawn(begin).join().expect("a lever's panic never leaves it")
    }

    fn flip(&mut self) {
        self.0.resume(());
    }
}

impl Drop for Lever {
    fn drop(&mut self) {
        // SAFETY: nothing borrows from the stack, and the coroutine is not used again. Its only
        // destructor is a `Pause`, which owns nothing and need not finish. Running it to its end
        // would change the count.
        unsafe {
            self.0.force_reset();
            ManuallyDrop::drop(&mut self.0);
        }
    }
}

#[inline(never)]
fn panic_and_pause(yielder: &Yielder<(), ()>) {
    struct Pause<'a>(&'a Yielder<(), ()>);
    impl Drop for Pause<'_> {
        fn drop(&mut self) {
            self.0.suspend(());
        }
    }
    let _ = catch_unwind(AssertUnwindSafe(|| {
        let _pause = Pause(yielder);
        resume_unwind(Box::new(()))
    }));
}

/// Panics that are in flight but not counted.
#[derive(Default)]
pub(super) struct SetAside(Vec<Lever>);

impl SetAside {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The levers that are ready to lower the count.
#[derive(Default)]
pub(super) struct Levers(Vec<Lever>);

impl Levers {
    /// Lowers this OS thread's count to zero.
    #[inline]
    pub fn set_aside(&mut self) -> SetAside {
        let mut aside = SetAside::default();
        while std::thread::panicking() {
            let mut lever = self.0.pop().unwrap_or_else(Lever::new);
            lever.flip();
            aside.0.push(lever);
        }
        aside
    }

    #[inline]
    pub fn restore(&mut self, aside: SetAside) {
        for mut lever in aside.0 {
            lever.flip();
            self.0.push(lever);
        }
    }
}
