//! Steps on atomics, and the checked uses of cells and allocations.

use super::world::World;
use super::{Access, Action, Cause, Format, Kind, Object, ObjectId, Op, Race, RaceKind};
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
    #[inline]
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
    #[inline]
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
    #[inline]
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
    #[inline]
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
            |world| {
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

    /// Checks a use of a cell. If steps are taken while the use lasts, call this again at its end.
    pub fn cell_access(self, cell: &Object, site: Site, writes: bool) {
        self.check(|world| {
            let object = world.resolve_live(cell, Kind::Cell, 0, site)?;
            let using = world.plain_use(object, site, writes, cell.address())?;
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
        self.take_step(Some(atomic.object.address()), op, |world| {
            let (slot, age, old) = world.choose_write();
            world.finish_atomic_step(slot, age, update(old), atomic.format);
            old
        })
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

    /// The current step's atomic, and the age and value of the write that it uses.
    #[inline]
    fn choose_write(&mut self) -> (usize, u32, u64) {
        let op = &self.threads[self.current.index()].op;
        let slot = op.object.map_or(0, ObjectId::slot);
        let has_choice = self.memory.may_have_choice(self.current, slot, op.request);
        let age = if has_choice { self.ask_write() } else { 0 };
        (slot, age, self.memory.value(slot, age))
    }

    fn finish_atomic_step(&mut self, slot: usize, age: u32, new: u64, format: Format) {
        let op = &self.threads[self.current.index()].op;
        let (request, object) = (op.request, op.object);
        let using = self.current_use(op.action.verb, op.site);
        let newest = self.memory.newest(slot);
        let done = self.memory.perform(slot, request, age, new, using);
        let after = if done.access == Access::Load { done.old } else { new };
        let mut outcome = self.outcome(done.access, done.old, after);
        if done.access != Access::Store {
            outcome.source = done.source;
        }
        if after != done.old {
            self.progress.advance(self.steps);
        }
        self.note_behaviour(self.memory.stamp(self.current), done.source_stamp.bits());
        self.record(|world| {
            let op = world.threads[world.current.index()].op;
            What::Atomic { op, outcome, format, newest: (age > 0).then_some(newest) }
        });
        self.stepped(outcome);
        if let Some(race) = done.race {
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
        let counts = self.rules.race_check && self.is_live();
        (counts || race.kind == RaceKind::UseAfterFree).then(|| {
            self.fail(Cause::Race(race));
            race.kind
        })
    }
}
