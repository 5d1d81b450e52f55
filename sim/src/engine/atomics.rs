//! Steps on atomics.

use super::step::Care;
use super::world::World;
use super::{Access, Action, Format, Kind, Object, ObjectId, Op, Outcome, Race};
use super::{Run, Site, ThreadId, What};
use crate::memory::{Candidate, Request};
use std::sync::atomic::Ordering;

/// An atomic, as a step needs it.
#[derive(Clone, Copy)]
pub struct AtomicRef<'a> {
    pub object: &'a Object,
    /// Its value before the run first uses it.
    pub initial: u64,
    pub format: Format,
}

impl Run {
    /// `action` has [`Access::Load`].
    #[inline(always)]
    pub fn load(
        self,
        atomic: AtomicRef<'_>,
        action: &'static Action,
        site: Site,
        order: Ordering,
    ) -> u64 {
        self.atomic_step(atomic, action, site, Request::load(order), |old| old)
    }

    /// `action` has [`Access::Store`].
    #[inline(always)]
    pub fn store(
        self,
        atomic: AtomicRef<'_>,
        action: &'static Action,
        site: Site,
        value: u64,
        order: Ordering,
    ) {
        self.atomic_step(atomic, action, site, Request::store(order), |_| value);
    }

    /// Replaces the value by `update` of it, and returns the old one. `action` has [`Access::Update`].
    #[inline(always)]
    pub fn update(
        self,
        atomic: AtomicRef<'_>,
        action: &'static Action,
        site: Site,
        order: Ordering,
        update: impl FnOnce(u64) -> u64,
    ) -> u64 {
        self.atomic_step(atomic, action, site, Request::update(order), update)
    }

    /// Returns the value read, which is `expected` on success. `action` has [`Access::Update`].
    #[inline(always)]
    pub fn compare_exchange(
        self,
        atomic: AtomicRef<'_>,
        action: &'static Action,
        site: Site,
        (expected, new): (u64, u64),
        (success, failure): (Ordering, Ordering),
    ) -> u64 {
        let request = Request::exchange(expected, success, failure);
        self.atomic_step(atomic, action, site, request, |_| new)
    }

    pub fn fence(self, site: Site, order: Ordering) {
        static FENCE: Action = Action::new("fence", "", Access::Local);
        self.take_step(
            None,
            |_| Op { request: Request::load(order), ..Op::new(&FENCE, None, site) },
            |world, _, care| {
                if care == Care::Known {
                    return;
                }
                world.memory.fence(world.current, order, world.steps);
                world.record(|_| What::Fence { site, order });
                world.stepped(world.outcome(Access::Local, 0, 0));
            },
        );
    }

    /// The newest value of an atomic that this run has used. Not a step, and not checked.
    pub fn newest(self, object: &Object) -> Option<u64> {
        self.with(|world| world.objects.find(object).map(|id| world.value(id)))
    }

    #[inline(always)]
    fn atomic_step(
        self,
        atomic: AtomicRef<'_>,
        action: &'static Action,
        site: Site,
        request: Request,
        update: impl FnOnce(u64) -> u64,
    ) -> u64 {
        let op = |world: &mut World| {
            let object = world.resolve(atomic.object, Kind::Atomic, atomic.initial);
            Op { request, ..Op::new(action, object, site) }
        };
        self.take_step(
            Some(atomic.object.address()),
            op,
            #[inline(always)]
            |world, op, care| match care {
                Care::Known => world.repeat_atomic(&op, update),
                _ => {
                    world.use_atomic(&op, update, (care == Care::Observed).then_some(atomic.format))
                }
            },
        )
    }
}

impl World {
    pub(super) fn candidates(&self, thread: ThreadId) -> impl Iterator<Item = Candidate> {
        let op = &self.threads[thread.index()].op;
        self.memory.candidates(thread, op.object.map_or(0, ObjectId::slot), op.request)
    }

    /// [`use_atomic`](Self::use_atomic), while catching up.
    #[inline(always)]
    fn repeat_atomic(&mut self, op: &Op, update: impl FnOnce(u64) -> u64) -> u64 {
        let slot = op.object.map_or(0, ObjectId::slot);
        let age = self.known_age(slot, op.request);
        let before = self.memory.repeat(slot, op.request, age, update);
        self.tape.note_outcome(op.request, before);
        before
    }

    /// Takes the step `op`, and returns the value that it found.
    #[inline(always)]
    fn use_atomic(
        &mut self,
        op: &Op,
        update: impl FnOnce(u64) -> u64,
        observed_as: Option<Format>,
    ) -> u64 {
        let (slot, request) = (op.object.map_or(0, ObjectId::slot), op.request);
        let has_choice = self.memory.may_have_choice(self.current, slot, request);
        let age = if has_choice { self.ask_write() } else { 0 };
        let missed = (age > 0).then(|| self.memory.newest(slot));
        let using = self.current_use(op.action.verb, op.site);
        let done = self.memory.perform(
            slot,
            request,
            age,
            update,
            using,
            observed_as.is_some() && self.memory.is_exact(),
        );
        if done.after != done.before {
            self.progress.advance(self.steps);
        }
        self.note_behaviour(done.by, done.source_stamp.bits());
        if let Some(format) = observed_as {
            let source = if done.access == Access::Store { 0 } else { done.source };
            let outcome = Outcome { source, ..self.outcome(done.access, done.before, done.after) };
            self.record(move |world| {
                let op = world.threads[world.current.index()].op;
                What::Atomic { op, outcome, format, newest: missed }
            });
            self.tape.note_outcome(request, done.before);
            self.stepped(outcome);
        }
        if done.has_plain_uses {
            self.check_against_plain_uses(done.access != Access::Load);
        }
        done.before
    }

    #[cold]
    fn check_against_plain_uses(&mut self, writes: bool) {
        let Op { action, object, site, .. } = self.threads[self.current.index()].op;
        let (slot, using) = (object.map_or(0, ObjectId::slot), self.current_use(action.verb, site));
        if let Err(race) = self.memory.check_against_plain_uses(slot, using, writes) {
            self.report(Race { object, ..*race });
        }
    }
}
