//! The way into every step, and the short cuts by which most of them pass the scheduler.

use super::world::World;
use super::{Access, Op, Run};

/// How much is to be done about a step.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Care {
    /// Its values alone: the memory is [catching up](super::tape).
    Known,
    /// Its clocks and checks too.
    Checked,
    /// The trace or the chooser is told as well.
    Observed,
}

impl Run {
    /// Announces `op`, waits to be picked, and does `step`. `address` is that of the step's object.
    ///
    /// `step` is compiled three times, so that its copies for known and leased steps are straight-line code.
    #[inline(always)]
    pub(super) fn take_step<R>(
        self,
        address: Option<usize>,
        op: impl FnOnce(&mut World) -> Op,
        step: impl FnOnce(&mut World, Op, Care) -> R,
    ) -> R {
        let mut world = self.world().borrow_mut();
        let op = op(&mut world);
        if !world.begin_known_step(op) {
            if world.begin_leased_step(op, address) {
                return step(&mut world, op, Care::Checked);
            }
            let announced = op;
            if !world.begin_reported_step(&announced, address) {
                drop(world);
                self.wait_for_turn(&announced, address);
                world = self.world().borrow_mut();
            }
            if !world.memory.is_catching_up() {
                let care = if world.is_observed() { Care::Observed } else { Care::Checked };
                return step(&mut world, op, care);
            }
        }
        step(&mut world, op, Care::Known)
    }
}

impl World {
    /// Announces and begins a step that needs no questions and no checks, if `op` is one.
    #[inline(always)]
    fn begin_leased_step(&mut self, op: Op, address: Option<usize>) -> bool {
        self.lease.covers(self.steps, &op) && self.begin_unasked(op, address)
    }

    /// The same under a lease on steps that are reported.
    #[inline(always)]
    fn begin_reported_step(&mut self, op: &Op, address: Option<usize>) -> bool {
        #[inline(never)]
        fn begin(world: &mut World, op: &Op, address: Option<usize>) -> bool {
            let atomic = op.object.filter(|_| op.action.access.is_atomic());
            let has_choice = atomic.is_some_and(|it| {
                world.memory.may_have_choice(world.current, it.slot(), op.request)
            });
            let has_begun = !has_choice && world.begin_unasked(*op, address);
            if has_begun && world.memory.keeps_past() {
                world.tape.add_leased_step(world.steps, world.current, op);
            }
            has_begun
        }
        self.steps < self.lease.reported_until && begin(self, op, address)
    }

    /// Announces and begins `op`, if its thread would go on by default and nothing needs checking.
    #[inline(always)]
    fn begin_unasked(&mut self, op: Op, address: Option<usize>) -> bool {
        let goes_on = op.action.access != Access::Hint
            && (address.is_none() || (op.object.is_some() && !self.memory.has_blocks()))
            && self.is_met(&op)
            && !self.progress.may_tire(&self.threads[self.current.index()].pace);
        if goes_on {
            self.announce(op);
            self.memory.tick(self.current);
            self.count_step(op.site);
        }
        goes_on
    }

    /// Begins `op` unannounced, if the run is catching up and the last one went straight on with it.
    #[inline(always)]
    fn begin_known_step(&mut self, op: Op) -> bool {
        let is_known = self.tape.goes_on(self.steps, &op) && self.is_met(&op);
        if is_known {
            self.steps += 1;
        }
        is_known
    }
}
