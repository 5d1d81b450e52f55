//! Stacks for simulated threads, kept from run to run.

use super::Run;
use super::unwinding::SetAside;
use super::world::World;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::sync::LazyLock;

/// As large as std's, which heed this variable too.
static LEAST_STACK_SIZE: LazyLock<usize> = LazyLock::new(|| {
    let asked = std::env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse().ok());
    asked.unwrap_or(0).max(2 << 20)
});
/// For the simulator's own frames.
const HEADROOM: usize = 64 << 10;
/// Each takes two of the 65,530 memory maps that Linux allows, and without any the allocator aborts.
const MOST_STACKS: usize = 30_000;

enum Command {
    Run,
    Retire,
}

/// Why a fiber stopped.
#[derive(PartialEq)]
enum Pause {
    Switched,
    Ended,
}

/// A stack that runs the current thread's body, and after that any number of others.
pub(super) struct Fiber {
    coroutine: Coroutine<Command, Pause, ()>,
    stack_size: usize,
    /// Those in flight on it while it is switched out.
    pub panics: SetAside,
}

impl Fiber {
    #[cold]
    fn new(stack_size: usize) -> io::Result<Box<Self>> {
        let stack_size = stack_size.max(*LEAST_STACK_SIZE);
        // The stack rounds its size up, unchecked.
        let stack = DefaultStack::new(stack_size.min(usize::MAX / 2) + HEADROOM)?;
        let coroutine = Coroutine::with_stack(stack, |yielder: &Yielder<_, _>, mut command| {
            while let (Command::Run, Some(run)) = (command, Run::current()) {
                run_thread(run, Suspender(NonNull::from(yielder)));
                command = yielder.suspend(Pause::Ended);
            }
        });
        Ok(Box::new(Self { coroutine, stack_size, panics: SetAside::default() }))
    }

    /// Runs the current thread, and returns whether it has ended.
    #[inline]
    pub fn resume(&mut self) -> bool {
        self.coroutine.resume(Command::Run) != CoroutineResult::Yield(Pause::Switched)
    }

    /// Leaves the stack as it is, for ever.
    pub fn abandon(self: Box<Self>) {
        std::mem::forget(self);
    }
}

#[inline]
fn run_thread(run: Run, suspender: Suspender) {
    let body = run.with(|world| {
        world.start_thread();
        let thread = &mut world.threads[world.current.index()];
        thread.suspender = Some(suspender);
        thread.body.take()
    });
    if let Some(Err(payload)) = body.map(|body| catch_unwind(AssertUnwindSafe(body))) {
        run.with(|world| world.fail_with(&*payload));
        // A payload's destructor may panic too.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(payload))).map_err(std::mem::forget);
    }
}

/// The fibers that have no thread.
#[derive(Default)]
pub(super) struct Fibers {
    #[expect(clippy::vec_box, reason = "they move at every start and end of a thread")]
    idle: Vec<Box<Fiber>>,
    /// These, and those that are in use or abandoned.
    made: usize,
}

impl Fibers {
    #[inline]
    pub fn take(&mut self, stack_size: Option<usize>) -> io::Result<Box<Fiber>> {
        let size = stack_size.unwrap_or(0);
        match self.idle.iter().rposition(|fiber| fiber.stack_size >= size) {
            Some(index) => Ok(self.idle.swap_remove(index)),
            None if self.made == MOST_STACKS => {
                Err(io::Error::other(format!("the limit is {MOST_STACKS} stacks")))
            }
            None => Fiber::new(size).inspect(|_| self.made += 1),
        }
    }

    #[inline]
    pub fn put(&mut self, fiber: Box<Fiber>) {
        self.idle.push(fiber);
    }
}

impl Drop for Fibers {
    fn drop(&mut self) {
        // Dropping a suspended coroutine would unwind it, which is far slower.
        self.idle.drain(..).for_each(|mut fiber| _ = fiber.coroutine.resume(Command::Retire));
    }
}

/// Lets a thread switch back to the driver.
#[derive(Clone, Copy)]
pub(super) struct Suspender(NonNull<Yielder<Command, Pause>>);

impl Suspender {
    #[inline(always)]
    pub fn suspend(self) {
        // SAFETY: `World::suspender` gives out only that of the current thread, whose fiber is the
        // one running, and the yielder lives at the base of that fiber's stack.
        unsafe { self.0.as_ref() }.suspend(Pause::Switched);
    }
}

impl World {
    #[inline]
    pub(super) fn suspender(&self) -> Suspender {
        self.threads[self.current.index()].suspender.expect("the current thread has started")
    }
}
