//! The handle through which the std-shaped types reach the run on this OS thread.

use super::step::Care;
use super::world::{Body, World};
use super::{Access, Action, Fault, NEVER, Op, Pick, Site, ThreadId, Time, Until, What};
use std::any::Any;
use std::cell::RefCell;
use std::ptr::NonNull;
use std::rc::Rc;
use std::time::Duration;

scoped_tls::scoped_thread_local!(pub(super) static WORLD: RefCell<World>);

/// Shows that this code runs on a simulated thread. It is kept only on that thread's stack.
#[derive(Clone, Copy)]
pub struct Run(NonNull<RefCell<World>>);

impl Run {
    /// `None` outside a run.
    // Beside `WORLD`, the compiler sees through it. Inlined elsewhere it takes two indirect calls.
    #[inline(never)]
    pub fn current() -> Option<Self> {
        WORLD.is_set().then(|| WORLD.with(|world| Self(NonNull::from(world))))
    }

    #[inline(always)]
    pub(super) fn world(&self) -> &RefCell<World> {
        // SAFETY: the world is borrowed for as long as it is set in `WORLD`. After that no stack of
        // the run is resumed, and this handle is nowhere else.
        unsafe { self.0.as_ref() }
    }

    #[inline(always)]
    pub(super) fn with<R>(self, act: impl FnOnce(&mut World) -> R) -> R {
        act(&mut self.world().borrow_mut())
    }

    /// A number that no other run in this process has.
    #[inline]
    pub fn serial(self) -> u64 {
        self.with(|world| world.objects.serial)
    }

    #[inline]
    pub fn thread(self) -> ThreadId {
        self.with(|world| world.current)
    }

    /// How many steps all threads have taken.
    #[inline]
    pub fn steps(self) -> u32 {
        self.with(|world| world.steps)
    }

    #[inline]
    pub fn writers_first(self) -> bool {
        self.with(|world| world.rules.writers_first)
    }

    #[inline]
    pub fn orders_like_loom(self) -> bool {
        self.with(|world| world.rules.orders_like_loom)
    }

    /// Moves the limit of this run to so many steps from now.
    pub fn allow_steps(self, steps: u32) {
        self.with(|world| world.rules.max_steps = world.steps.saturating_add(steps));
    }

    /// From now on, threads that do not end are unwound, and the run passes.
    pub fn forgive_hangs(self) {
        self.with(|world| world.teardown.forgives_hangs |= world.is_live());
    }

    /// Starts a thread that runs `body`, after all that this one has done. `body` is expected to
    /// catch its panics and pass them to [`Run::thread_panicked`].
    pub fn spawn(self, site: Site, stack_size: Option<usize>, body: Body) -> ThreadId {
        const SPAWN: Action = Action::new("spawn", "thread", Access::Local);
        self.local_step(&SPAWN, site, NEVER);
        self.with(|world| {
            let child = world.add_thread(site, stack_size, body);
            world.record(|_| What::Spawned { child });
            child
        })
    }

    /// A step in which the thread offers to let others run. `action` has [`Access::Hint`].
    pub fn hint(self, action: &'static Action, site: Site) {
        self.local_step(action, site, NEVER);
    }

    pub fn sleep_until(self, site: Site, deadline: Time) {
        static SLEEP: Action = Action::new("sleep", "", Access::Local).until(Until::Never);
        self.local_step(&SLEEP, site, deadline);
    }

    /// Reads the clock for the program. This is a step, so the thread may stall before it.
    pub fn now(self, site: Site) -> Time {
        static NOW: Action = Action::new("read the clock", "", Access::Clock);
        self.local_step(&NOW, site, NEVER)
    }

    /// The time that is `timeout` from now, or [`NEVER`] if that is centuries away. Not a step.
    pub fn deadline(self, timeout: Duration) -> Time {
        let timeout = Time::try_from(timeout.as_nanos()).unwrap_or(NEVER);
        self.with(|world| world.timers.now.saturating_add(timeout))
    }

    /// Whether `fault` fires here. `name` is what a trace shows beside it.
    #[inline]
    pub fn fault(self, fault: Fault, name: &'static str, site: Site) -> bool {
        self.with(|world| {
            let fires = world.rules.allows(fault) && world.ask_pick(Pick::Fault(fault), 2) == 1;
            if fires {
                world.record(|_| What::Fault { fault, name, site });
            }
            fires
        })
    }

    /// One of `0..options`, of which there is at least one.
    pub fn choose(self, options: u32, site: Site) -> u32 {
        self.with(|world| {
            let answer = world.ask_pick(Pick::Value, options);
            world.record(|_| What::Picked { pick: Pick::Value, answer, site });
            answer
        })
    }

    /// Says that data which the engine cannot see may have changed, so this is no livelock.
    #[inline]
    pub fn progress(self) {
        self.with(|world| world.progress.advance(world.steps));
    }

    /// Says that this run uses data that another run may have changed.
    pub fn inherit_data(self) {
        self.with(|world| world.inherits_data |= world.is_live());
    }

    pub fn reach(self, label: &'static str) {
        self.with(|world| {
            if world.is_live() && !world.reached.contains(&label) {
                world.reached.push(label);
            }
        });
    }

    /// Gives up on this run. The other threads go on as far as they can, and nothing counts.
    pub fn discard(self, site: Site) -> ! {
        static DISCARD: Action =
            Action::new("discard the run", "", Access::Local).until(Until::Never);
        self.with(|world| world.discarded |= world.is_live());
        loop {
            self.local_step(&DISCARD, site, NEVER);
        }
    }

    /// Replaces the value that the current thread carries. One that is left is dropped after the run.
    #[inline]
    pub fn replace_local(self, value: Option<Rc<dyn Any>>) -> Option<Rc<dyn Any>> {
        self.with(|world| std::mem::replace(&mut world.threads[world.current.index()].local, value))
    }

    /// Lends that value to `read`, which must not run the program's own code.
    #[inline(always)]
    pub fn with_local<T: Any, R>(self, read: impl FnOnce(&T) -> Option<R>) -> Option<R> {
        self.with(|world| {
            read(world.threads[world.current.index()].local.as_ref()?.downcast_ref()?)
        })
    }

    /// The run's one value of type `T`, made on first use and dropped after the run.
    pub fn shared<T: Any + Default>(self) -> Rc<T> {
        let found = self.with(|world| world.shared.iter().find(|it| it.is::<T>()).cloned());
        found.and_then(|it| it.downcast().ok()).unwrap_or_else(|| {
            let value = Rc::<T>::default();
            self.with(|world| world.shared.push(value.clone()));
            value
        })
    }

    /// Runs `body` on a thread of its own once all others have ended, and before leaks are sought.
    /// The last one registered runs first.
    pub fn at_exit(self, site: Site, body: Body) {
        self.with(|world| world.at_exit.push((site, body)));
    }

    /// A step on no object. Returns the time at which it happened.
    #[inline(always)]
    fn local_step(self, action: &'static Action, site: Site, deadline: Time) -> Time {
        let op = |_: &mut World| Op { deadline, ..Op::new(action, None, site) };
        self.take_step(None, op, |world, _, care| {
            if care == Care::Observed {
                world.observe_local_step(0);
            }
            world.timers.now
        })
    }
}
