//! Finds out where a run's panics began, and keeps them out of the output.

use super::world::World;
use super::{Cause, Panic, Run, StepId, ThreadId, What};
use std::any::Any;
use std::panic::PanicHookInfo;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// How many of a run's latest panics are remembered.
const REMEMBERED: usize = 256;

#[derive(Default)]
pub(super) struct Panics {
    /// The panics that have begun. Any of them may have been caught.
    begun: Vec<Panic>,
    /// The panics that ended a thread, and the step at which somebody joined it.
    fatal: Vec<(ThreadId, Panic, Option<StepId>)>,
}

impl Panics {
    pub fn reset(&mut self) {
        self.begun.clear();
        self.fatal.clear();
    }

    pub fn unclaimed(&self) -> Option<Panic> {
        self.fatal.iter().find(|(.., claimed)| claimed.is_none()).map(|(_, panic, _)| panic.clone())
    }

    pub fn latest_of(&self, thread: ThreadId) -> Option<&Panic> {
        self.begun.iter().rfind(|panic| panic.thread == thread)
    }

    /// The panic of another thread that `echo` merely passes on, in std's own words.
    fn echoed_by(&self, echo: &Panic) -> Option<&Panic> {
        let was_joined = |at: Option<StepId>| at.is_some_and(|at| at <= echo.step);
        let mut joined = self.fatal.iter().filter(|it| was_joined(it.2)).map(|it| &it.1);
        match &*echo.message {
            "called `Result::unwrap()` on an `Err` value: Any { .. }"
            | "a scoped thread panicked" => joined.next_back(),
            // The program has dealt with a panic that it joined, or caught on the same thread.
            "called `Result::unwrap()` on an `Err` value: PoisonError { .. }" => {
                let is_earlier = |it: &&Panic| it.step <= echo.step && it.message != echo.message;
                let poisoner = self.begun.iter().rfind(is_earlier);
                poisoner.filter(|&it| it.thread != echo.thread && joined.all(|other| other != it))
            }
            _ => None,
        }
    }
}

static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

/// Goes with the hook, so that the next run puts that back if the program has replaced it.
struct Installation;

impl Drop for Installation {
    fn drop(&mut self) {
        IS_INSTALLED.store(false, SeqCst);
    }
}

/// Silences the panics of simulated threads. All others go to the hook that was there before.
pub(super) fn install_hook() {
    static INSTALLING: Mutex<()> = Mutex::new(());
    if !IS_INSTALLED.load(SeqCst)
        && let _alone = INSTALLING.lock()
        && !IS_INSTALLED.load(SeqCst)
    {
        let (previous, installation) = (std::panic::take_hook(), Installation);
        std::panic::set_hook(Box::new(move |info| {
            let _owned = &installation;
            match Run::current().filter(|run| run.is_free()) {
                Some(run) => run.panic_began(info),
                None => previous(info),
            }
        }));
        IS_INSTALLED.store(true, SeqCst);
    }
}

pub fn panic_message(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<&str>().copied();
    text.or_else(|| payload.downcast_ref::<String>().map(String::as_str))
        .unwrap_or("Box<dyn Any>")
        .to_owned()
}

impl Run {
    fn panic_began(self, info: &PanicHookInfo<'_>) {
        let location = info.location().map(|at| (at.file().to_owned(), at.line()));
        let message = panic_message(info.payload());
        // Stable Rust tells this in no other way. std aborts if such a panic's hook returns.
        let would_abort = format!("{info:?}").contains("can_unwind: false");
        self.with(|world| {
            let (thread, step) = (world.current, world.steps);
            let panic = Panic { thread, message, location, step };
            if would_abort {
                // std's own message comes last, after the panic and the destructor's that it is about.
                let in_cleanup = panic.message.contains("in a destructor during cleanup");
                let about_another = in_cleanup || panic.message.contains("cannot unwind");
                let own = world.panics.begun.iter().rev().filter(|it| it.thread == thread);
                let first = own.take(usize::from(about_another) + usize::from(in_cleanup)).last();
                return world.fail(Cause::Panic(first.cloned().unwrap_or(panic)));
            }
            let (message, location) = (&panic.message, &panic.location);
            world.record(|_| What::Panic { message: message.clone(), location: location.clone() });
            if world.panics.begun.len() == 2 * REMEMBERED {
                world.panics.begun.drain(..REMEMBERED);
            }
            world.panics.begun.push(panic);
        });
        if would_abort {
            #[cfg(unix)]
            super::hook_exit::leave(info);
            self.abandon();
        }
    }

    /// Stops the current thread in place of the process, if it aborts because of a panic or of the
    /// run's failure, as a guard against unwinding does. Returns if it has another reason.
    #[cfg(unix)]
    pub fn stop_aborting(self) {
        if !self.is_free() || !(std::thread::panicking() || self.has_failed()) {
            return;
        }
        self.with(|world| {
            let unseen = || world.origin(&"aborted while unwinding");
            let panic = world.panics.latest_of(world.current).cloned().unwrap_or_else(unseen);
            world.fail(Cause::Panic(panic));
        });
        self.abandon()
    }

    /// If the world is borrowed, a fault is the simulator's own.
    fn is_free(self) -> bool {
        self.world().try_borrow_mut().is_ok()
    }

    /// Says that the current thread ends with `payload`. That fails the run unless it is claimed.
    pub fn thread_panicked(self, payload: &(dyn Any + Send)) {
        self.with(|world| {
            let panic = world.origin(payload);
            world.panics.fatal.push((world.current, panic, None));
        });
    }

    /// Says that the panic of `thread` has been handed to the program.
    pub fn claim_panic(self, thread: ThreadId) {
        self.with(|world| {
            let (fatal, step) = (world.panics.fatal.iter_mut(), world.steps);
            fatal
                .filter(|(of, ..)| *of == thread)
                .for_each(|(.., claimed)| _ = claimed.get_or_insert(step));
        });
    }
}

impl World {
    /// Fails the run with a panic that nothing on its thread caught.
    pub(super) fn fail_with(&mut self, payload: &(dyn Any + Send)) {
        let panic = self.origin(payload);
        self.fail(Cause::Panic(panic));
    }

    /// The panic that `payload` comes from. One that merely passes on a child's gives way to that.
    fn origin(&self, payload: &(dyn Any + Send)) -> Panic {
        let message = panic_message(payload);
        let same = || self.panics.begun.iter().rev().filter(|panic| panic.message == message);
        let begun = same().find(|panic| panic.thread == self.current).or_else(|| same().next());
        let (thread, step) = (self.current, self.steps);
        let panic = begun.cloned().unwrap_or(Panic { thread, message, location: None, step });
        self.panics.echoed_by(&panic).cloned().unwrap_or(panic)
    }
}
