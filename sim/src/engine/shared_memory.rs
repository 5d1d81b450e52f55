//! Steps on atomics, and the checked uses of cells and allocations.

use super::world::World;
use super::{Access, Action, Cause, Format, Kind, Object, ObjectId, Op, Outcome, Race, RaceKind};
use super::{Run, Site, ThreadId, Use, What};
use crate::memory::{Candidate, Request};
use std::alloc::Layout;
use std::ptr::NonNull;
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
            |_| Op::new(&FENCE, None, site),
            |world, _, _| {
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

    /// Reads an atomic, or prepares to write it, as plain data: a race with any unordered use.
    pub fn plain_access(self, atomic: AtomicRef<'_>, site: Site, writes: bool) -> u64 {
        let mut value = atomic.initial;
        self.check(|world| {
            let object = world.resolve_live(atomic.object, Kind::Atomic, atomic.initial, site)?;
            value = world.value(object);
            let using = world.plain_use(object, site, writes, atomic.object.address())?;
            world.memory.use_atomic_plainly(object.slot(), using, writes).map_err(on(object))
        });
        value
    }

    /// Checks the start of a use of a cell, which lasts until `close_cell`.
    pub fn open_cell(self, cell: &Object, site: Site, writes: bool) {
        self.check(|world| {
            let object = world.resolve_live(cell, Kind::Cell, 0, site)?;
            let using = world.plain_use(object, site, writes, cell.address())?;
            world.memory.open_cell(object.slot(), using, writes).map_err(on(object))
        });
    }

    /// Ends this thread's innermost use of a cell.
    pub fn close_cell(self) {
        self.with(|world| world.memory.close_cell(world.current));
    }

    /// Checks an open use of a cell again, after steps have been taken during it.
    pub fn cell_access(self, cell: &Object, site: Site, writes: bool) {
        self.check(|world| {
            let object = world.resolve_live(cell, Kind::Cell, 0, site)?;
            let using = world.plain_use(object, site, writes, cell.address())?;
            world.memory.use_cell(object.slot(), using, writes).map_err(on(object))
        });
    }

    /// Checks a use of a cell as a part of this thread's latest step or use, which may have
    /// released it.
    pub fn backdated_cell_access(self, cell: &Object, site: Site, writes: bool) {
        self.check(|world| {
            let object = world.resolve_live(cell, Kind::Cell, 0, site)?;
            world.record(|_| What::Cell { object, site, writes });
            world.threads[world.current.index()].used_cell = true;
            let using = world.current_use(if writes { "write" } else { "read" }, site);
            world.memory.use_cell(object.slot(), using, writes).map_err(on(object))
        });
    }

    /// Tracks `block`, which has just come from the global allocator with `layout`.
    pub fn allocated(self, block: NonNull<u8>, layout: Layout, site: Site) {
        self.with(|world| {
            let using = world.begin_use("allocate", site);
            world.memory.allocated(block, layout, using);
        });
    }

    /// Checks a plain use of the tracked block around `address`, if there is one.
    pub fn touch(self, address: usize, site: Site) {
        self.check(|world| {
            let using = world.begin_use("use", site);
            world.memory.touch(address, using)
        });
    }

    /// Takes over a tracked `block` and gives it back to the allocator later. Returns `false`, and
    /// does nothing, if this run does not track it.
    pub fn freed(self, block: NonNull<u8>, site: Site) -> bool {
        let mut is_tracked = true;
        self.check(|world| {
            let using = world.begin_use("free", site);
            is_tracked = world.memory.freed(block, using)?;
            Ok(())
        });
        is_tracked
    }

    /// Fails the run, and unwinds this thread, if `check` finds a race.
    #[inline]
    fn check(self, check: impl FnOnce(&mut World) -> Result<(), Box<Race>>) {
        let stops = self.with(|world| check(world).err().and_then(|race| world.report(*race)));
        match stops {
            Some(RaceKind::UseAfterFree) => self.unwind(true),
            Some(_) if self.with(World::accepts_interruption) => self.unwind(false),
            _ => {}
        }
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
            |world, op, is_observed| {
                world.use_atomic(&op, update, is_observed.then_some(atomic.format))
            },
        )
    }
}

fn on(object: ObjectId) -> impl Fn(Box<Race>) -> Box<Race> {
    move |race| Box::new(Race { object: Some(object), ..*race })
}

impl World {
    pub(super) fn candidates(&self, thread: ThreadId) -> impl Iterator<Item = Candidate> {
        let op = &self.threads[thread.index()].op;
        self.memory.candidates(thread, op.object.map_or(0, ObjectId::slot), op.request)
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

    #[inline]
    fn resolve_live(
        &mut self,
        object: &Object,
        kind: Kind,
        initial: u64,
        site: Site,
    ) -> Result<ObjectId, Box<Race>> {
        let id = self.resolve(object, kind, initial);
        id.ok_or_else(|| self.use_after_drop(object.address(), "use", site))
    }

    /// Begins a use of plain data, which is not a step but has a place in its thread's history.
    #[inline]
    fn begin_use(&mut self, verb: &'static str, site: Site) -> Use {
        self.memory.tick(self.current);
        self.threads[self.current.index()].used_cell = true;
        self.current_use(verb, site)
    }

    #[inline]
    fn plain_use(
        &mut self,
        object: ObjectId,
        site: Site,
        writes: bool,
        address: usize,
    ) -> Result<Use, Box<Race>> {
        if writes {
            self.progress.advance(self.steps);
        }
        self.record(|_| What::Cell { object, site, writes });
        let using = self.begin_use(if writes { "write" } else { "read" }, site);
        self.memory.touch(address, using).map(|()| using)
    }

    #[cold]
    pub(super) fn use_after_drop(
        &mut self,
        address: usize,
        verb: &'static str,
        site: Site,
    ) -> Box<Race> {
        let later = self.current_use(verb, site);
        let untracked = Race { kind: RaceKind::UseAfterFree, object: None, earlier: None, later };
        let tracked = self.memory.touch(address, later).err();
        tracked.filter(|race| race.kind == RaceKind::UseAfterFree).unwrap_or(Box::new(untracked))
    }

    /// Fails the run with `race`. Returns its kind if the thread must not go on to the racing use.
    #[cold]
    pub(super) fn report(&mut self, race: Race) -> Option<RaceKind> {
        // A run that has failed goes on for a while, and must not corrupt its data meanwhile.
        (self.rules.race_check || race.kind == RaceKind::UseAfterFree).then(|| {
            self.fail(Cause::Race(race));
            race.kind
        })
    }
}
