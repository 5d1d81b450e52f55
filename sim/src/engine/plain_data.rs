//! The checked uses of cells, of allocations, and of atomics as plain data. They are not steps.

use super::tape::Deed;
use super::world::World;
use super::{
    AtomicRef, Cause, Kind, Object, ObjectId, Race, RaceKind, Run, Site, StepId, Use, What,
};
use std::alloc::Layout;
use std::ptr::NonNull;

impl Run {
    /// Reads an atomic, or prepares to write it, as plain data: a race with any unordered use.
    pub fn plain_access(self, atomic: AtomicRef<'_>, site: Site, writes: bool) -> u64 {
        let mut value = atomic.initial;
        self.check(|world| {
            let object = world.resolve_live(atomic.object, Kind::Atomic, atomic.initial, site)?;
            value = world.memory.newest(object.slot()).1;
            world.plain_use(object, site, writes, atomic.object.address())
        });
        value
    }

    /// Checks the start of a use of a cell, which lasts until `close_cell`. Returns how many steps
    /// all threads have taken.
    #[inline(always)]
    pub fn open_cell(self, cell: &Object, site: Site, writes: bool) -> StepId {
        let mut steps = 0;
        self.check(
            #[inline(always)]
            |world| {
                let object = world.resolve_live(cell, Kind::Cell, 0, site)?;
                let using = world.current_use(verb(writes), site);
                steps = world.steps;
                let overlap = world.memory.open_cell(object.slot(), using, writes);
                world.plain_use(object, site, writes, cell.address())?;
                overlap.map_err(on(object))
            },
        );
        steps
    }

    /// Ends this thread's innermost use of a cell.
    #[inline(always)]
    pub fn close_cell(self) {
        self.with(|world| world.memory.close_cell(world.current));
    }

    /// Checks an open use of a cell again, after steps have been taken during it.
    pub fn cell_access(self, cell: &Object, site: Site, writes: bool) {
        self.check(|world| {
            let object = world.resolve_live(cell, Kind::Cell, 0, site)?;
            world.plain_use(object, site, writes, cell.address())
        });
    }

    /// Checks a use of a cell as a part of this thread's latest step or use, which may have
    /// released it.
    pub fn backdated_cell_access(self, cell: &Object, site: Site, writes: bool) {
        self.check(|world| {
            let object = world.resolve_live(cell, Kind::Cell, 0, site)?;
            if world.is_known_use(object, writes) {
                return Ok(());
            }
            world.record(|_| What::Cell { object, site, writes });
            world.threads[world.current.index()].used_cell = true;
            let using = world.current_use(verb(writes), site);
            world.memory.use_cell(object.slot(), using, writes).map_err(on(object))
        });
    }

    /// Tracks `block`, which has just come from the global allocator with `layout`.
    pub fn allocated(self, block: NonNull<u8>, layout: Layout, site: Site) {
        self.with(|world| {
            let using = world.begin_block_use("allocate", site);
            world.memory.allocated(block, layout, using, world.objects.allocate(Kind::Cell));
        });
    }

    /// Checks a plain use of the tracked block around `address`, if there is one.
    pub fn touch(self, address: usize, site: Site) {
        self.check(|world| {
            let using = world.begin_block_use("use", site);
            if world.memory.is_catching_up() { Ok(()) } else { world.memory.touch(address, using) }
        });
    }

    /// Takes over a tracked `block` and gives it back to the allocator later. Returns `false`, and
    /// does nothing, if this run does not track it.
    pub fn freed(self, block: NonNull<u8>, site: Site) -> bool {
        let mut is_tracked = true;
        self.check(|world| {
            let using = world.begin_block_use("free", site);
            is_tracked =
                world.memory.freed(block, using)?.map(|it| world.free_object(it)).is_some();
            Ok(())
        });
        is_tracked
    }

    /// Fails the run, and unwinds this thread, if `check` finds a race.
    #[inline(always)]
    fn check(self, check: impl FnOnce(&mut World) -> Result<(), Box<Race>>) {
        if let Err(race) = self.with(check) {
            self.stop_at(race);
        }
    }

    #[cold]
    #[expect(clippy::boxed_local, reason = "unboxing belongs off the hot path")]
    fn stop_at(self, race: Box<Race>) {
        match self.with(|world| world.report(*race)) {
            Some(RaceKind::UseAfterFree) => self.unwind(true),
            Some(_) if self.with(World::accepts_interruption) => self.unwind(false),
            _ => {}
        }
    }
}

#[inline(always)]
fn verb(writes: bool) -> &'static str {
    if writes { "write" } else { "read" }
}

fn on(object: ObjectId) -> impl Fn(Box<Race>) -> Box<Race> {
    move |race| Box::new(Race { object: Some(object), ..*race })
}

impl World {
    #[inline(always)]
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
    #[inline(always)]
    fn begin_use(&mut self, verb: &'static str, site: Site) -> Use {
        self.memory.tick(self.current);
        self.threads[self.current.index()].used_cell = true;
        self.current_use(verb, site)
    }

    /// The same for a use of an allocation, which goes by its address even while catching up.
    #[inline(always)]
    fn begin_block_use(&mut self, verb: &'static str, site: Site) -> Use {
        self.tape.note(Deed::UsedBlock(site));
        match self.memory.is_catching_up() {
            true => self.current_use(verb, site),
            false => self.begin_use(verb, site),
        }
    }

    /// Notes a use on the tape, and returns whether the latest run has checked it.
    #[inline(always)]
    fn is_known_use(&mut self, object: ObjectId, writes: bool) -> bool {
        self.tape.note(Deed::Used { object, writes });
        self.memory.is_catching_up()
    }

    #[inline(always)]
    fn plain_use(
        &mut self,
        object: ObjectId,
        site: Site,
        writes: bool,
        address: usize,
    ) -> Result<(), Box<Race>> {
        if self.is_known_use(object, writes) {
            return Ok(());
        }
        self.check_plain_use(object, site, writes, address)
    }

    #[inline(never)]
    fn check_plain_use(
        &mut self,
        object: ObjectId,
        site: Site,
        writes: bool,
        address: usize,
    ) -> Result<(), Box<Race>> {
        if writes {
            self.progress.advance(self.steps);
        }
        self.record(|_| What::Cell { object, site, writes });
        let using = self.begin_use(verb(writes), site);
        self.memory.touch(address, using)?;
        let verdict = match object.kind() {
            Kind::Atomic => self.memory.use_atomic_plainly(object.slot(), using, writes),
            _ => self.memory.use_cell(object.slot(), using, writes),
        };
        verdict.map_err(on(object))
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
