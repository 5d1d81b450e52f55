//! One run from start to verdict, on the caller's stack.

use super::fiber::{Fiber, Fibers};
use super::run::WORLD;
use super::unwinding::Levers;
use super::world::{Body, World};
use super::{Cause, Chooser, Decision, Derailment, Event, Pulse, Rules, Site, StepId, ThreadId};
use super::{Verdict, panics};
use std::cell::RefCell;
use std::panic::Location;
use std::ptr::NonNull;
use std::sync::Arc;

/// Runs programs, keeping stacks and tables from one run to the next.
#[derive(Default)]
pub struct Engine {
    world: RefCell<World>,
    stacks: Stacks,
}

/// What lives outside the [`World`], because it is in use while threads borrow that.
#[derive(Default)]
struct Stacks {
    idle: Fibers,
    /// For each thread that has started and not ended, its stack.
    live: Vec<Option<Box<Fiber>>>,
    levers: Levers,
}

impl Engine {
    /// Runs `body` as the main thread, which `site` stands for, until every thread has ended.
    ///
    /// The run prints nothing and does not unwind. It can be called while panicking, but not from
    /// inside another run.
    pub fn execute(
        &mut self,
        rules: &Rules,
        chooser: &mut dyn Chooser,
        site: Site,
        body: &dyn Fn(),
    ) -> Verdict {
        assert!(!WORLD.is_set(), "a search cannot start inside a run of another");
        let outer_panics = self.stacks.levers.set_aside();
        panics::install_hook();
        // SAFETY: this only erases lifetimes. The world drops both pointers before this call
        // returns, and no thread of the run is ever resumed after that.
        let (chooser, body) = unsafe {
            std::mem::transmute::<
                (NonNull<dyn Chooser + '_>, &dyn Fn()),
                (NonNull<dyn Chooser + 'static>, &'static dyn Fn()),
            >((NonNull::from(chooser), body))
        };
        let world = self.world.get_mut();
        world.reset(rules, chooser);
        world.add_thread(site, None, Box::new(body) as Body);
        WORLD.set(&self.world, || self.stacks.drive(&self.world));
        let verdict = self.world.get_mut().conclude();
        self.stacks.levers.restore(outer_panics);
        verdict
    }

    pub fn pulse(&mut self) -> Arc<Pulse> {
        self.world.get_mut().pulse.clone()
    }

    /// The latest run's departures from the default, up to its failure.
    pub fn schedule(&mut self) -> &[Decision] {
        &self.world.get_mut().schedule
    }

    /// Takes the latest run's events, if it was traced.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.world.get_mut().recorder.events)
    }

    /// How many steps the latest run took, up to its failure.
    pub fn steps(&mut self) -> StepId {
        let world = self.world.get_mut();
        world.teardown.failed_at.unwrap_or(world.steps)
    }

    /// Who took each of the latest run's first few thousand steps, and where.
    pub fn footprints(&mut self) -> &[(ThreadId, &'static Location<'static>)] {
        let steps = self.steps() as usize;
        let footprints = &self.world.get_mut().footprints;
        &footprints[..steps.min(footprints.len())]
    }

    /// A hash of which write each of the latest run's steps saw. Equivalent runs have the same.
    pub fn behaviour(&mut self) -> u64 {
        self.world.get_mut().behaviour
    }

    /// Whether the latest run used data that another run may have changed.
    pub fn inherits_data(&mut self) -> bool {
        self.world.get_mut().inherits_data
    }

    /// How the latest run differed from the one that its chooser said it would repeat. Unless it
    /// failed, such a run shows nothing.
    pub fn derailment(&mut self) -> Option<Derailment> {
        self.world.get_mut().tape.derailment
    }

    /// The labels that the latest run reached.
    pub fn reached(&mut self) -> &[&'static str] {
        &self.world.get_mut().reached
    }
}

/// If the engine itself panics, its threads must not unwind into a world that is gone.
impl Drop for Stacks {
    fn drop(&mut self) {
        self.abandon_threads();
    }
}

impl Stacks {
    fn drive(&mut self, world: &RefCell<World>) {
        let mut next = world.borrow_mut().pick();
        loop {
            while let Some(thread) = next {
                next = self.resume(world, thread);
            }
            next = world.borrow_mut().when_nobody_can_run();
            if next.is_none() {
                break;
            }
        }
        if world.borrow().alive > 0 {
            self.abandon_threads();
        }
    }

    /// Whatever is left may be borrowed from, so its memory must stay.
    fn abandon_threads(&mut self) {
        self.live.drain(..).flatten().for_each(Fiber::abandon);
    }

    /// Runs `thread` until it hands over, and returns to whom.
    #[inline]
    fn resume(&mut self, world: &RefCell<World>, thread: ThreadId) -> Option<ThreadId> {
        if self.live.len() <= thread.index() {
            self.live.resize_with(thread.index() + 1, || None);
        }
        let stack_size = || world.borrow().threads[thread.index()].stack_size;
        let slot = &mut self.live[thread.index()];
        let mut fiber = match slot.take().map_or_else(|| self.idle.take(stack_size()), Ok) {
            Ok(fiber) => fiber,
            Err(error) => return world.borrow_mut().lack_stack(thread, error),
        };
        if !fiber.panics.is_empty() {
            self.levers.restore(std::mem::take(&mut fiber.panics));
        }
        world.borrow_mut().current = thread;
        let has_ended = fiber.resume();
        let mut world = world.borrow_mut();
        if has_ended {
            self.idle.put(fiber);
            return world.end_thread();
        }
        if std::thread::panicking() {
            fiber.panics = self.levers.set_aside();
        }
        world.threads[thread.index()].unwinding = !fiber.panics.is_empty();
        *slot = Some(fiber);
        world.next
    }
}

impl World {
    /// Goes on to the next stage of the run, and returns the thread that it begins with.
    fn when_nobody_can_run(&mut self) -> Option<ThreadId> {
        if self.alive > 0 {
            if self.is_live() {
                self.ask(|chooser, scene| chooser.stuck(scene));
                self.fail(Cause::Deadlock(self.pending()));
            }
            if let Some(thread) = self.unstick() {
                return Some(thread);
            }
            // These may be in use on the abandoned stacks.
            self.at_exit.drain(..).for_each(std::mem::forget);
            let left = self.threads.iter_mut().map(|it| (it.body.take(), it.local.take()));
            left.for_each(std::mem::forget);
            return None;
        }
        let (site, body) = self.at_exit.pop()?;
        let thread = self.add_thread(site, None, body);
        if !self.memory.is_catching_up() {
            self.memory.follow_all(thread);
        }
        self.pick()
    }

    fn conclude(&mut self) -> Verdict {
        self.derail();
        self.chooser = None;
        if self.is_live() {
            if let Some(panic) = self.panics.unclaimed() {
                self.teardown.cause = Some(Box::new(Cause::Panic(panic)));
            } else if self.rules.leak_check && (self.tracked > 0 || self.memory.has_live_blocks()) {
                let gates = self.gates.iter().filter_map(|gate| gate.tracked);
                let mut leaks = Vec::from_iter(gates.chain(self.memory.leaks()));
                leaks.sort_by_key(|leak| (leak.made.step, leak.made.site.line()));
                self.teardown.cause = Some(Box::new(Cause::Leak(leaks)));
            }
        }
        self.memory.release_freed_blocks();
        self.shared.clear();
        self.threads.iter_mut().for_each(|thread| thread.local = None);
        match self.teardown.cause.take() {
            _ if self.discarded => Verdict::Discarded,
            Some(cause) if self.teardown.forgives_hangs && cause.is_hang() => Verdict::Passed,
            Some(cause) => Verdict::Failed(cause),
            None => Verdict::Passed,
        }
    }
}
