//! Ties a value in the program to its state in the run.

use super::tape::Deed;
use super::world::World;
use super::{EXACT_STEPS, Kind, ObjectId, Run, Site, What};
use rustc_hash::FxHashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The identity of an atomic, a gate or a cell. It survives moves.
///
/// It is 0 until its first use, and then the serial number of that run beside the [`ObjectId`] that
/// it got there. That is unique in the process, so every other run looks it up in a table of its
/// own, and a static starts afresh in each. No other memory hangs on it, hence `Relaxed`.
#[derive(Debug, Default)]
pub struct Object(AtomicU64);

const ID_BITS: u32 = 26;

/// What a drop leaves behind, so that a later use is likely to be noticed.
const DROPPED: u64 = u64::MAX - 0xdead;

impl Object {
    pub const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    /// Forgets the state in the run, so that the next use is a first use.
    #[inline]
    pub fn reset(&mut self) {
        let identity = std::mem::take(self.0.get_mut());
        if identity != 0 {
            forget(identity);
        }
    }

    pub(super) fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

impl Drop for Object {
    #[inline]
    fn drop(&mut self) {
        self.reset();
        self.0.store(DROPPED, Relaxed);
    }
}

fn forget(identity: u64) {
    if let Some(run) = Run::current() {
        run.with(|world| {
            let objects = &mut world.objects;
            if let Some(id) = objects.own(identity).or_else(|| objects.guests.remove(&identity)) {
                world.free_object(id);
            }
        });
    }
}

/// Hands out the ids of one run.
#[derive(Default)]
pub(super) struct Objects {
    pub serial: u64,
    /// The end of the block of serial numbers that this engine has reserved.
    reserved: u64,
    /// Objects that another run used first.
    guests: FxHashMap<u64, ObjectId>,
    pub by_address: FxHashMap<usize, (ObjectId, Site)>,
    counts: [u32; 3],
    free: [Vec<ObjectId>; 3],
}

impl Objects {
    pub fn reset(&mut self) {
        const BLOCK: u64 = 1024;
        static UNRESERVED: AtomicU64 = AtomicU64::new(1);
        self.serial += 1;
        if self.serial >= self.reserved {
            self.serial = UNRESERVED.fetch_add(BLOCK, Relaxed);
            self.reserved = self.serial + BLOCK;
        }
        if !self.guests.is_empty() {
            self.guests.clear();
        }
        if !self.by_address.is_empty() {
            self.by_address.clear();
        }
        self.counts = [0; 3];
        self.free.iter_mut().for_each(Vec::clear);
    }

    #[inline(always)]
    pub fn identity(&self, id: ObjectId) -> u64 {
        self.serial << ID_BITS | u64::from(id.bits())
    }

    /// The id in `identity`, if this run gave it out.
    #[inline(always)]
    pub fn own(&self, identity: u64) -> Option<ObjectId> {
        ObjectId::from_bits(identity as u32 % (1 << ID_BITS))
            .filter(|_| identity >> ID_BITS == self.serial)
    }

    /// The id of `object`, if this run has used it.
    #[inline]
    pub fn find(&self, object: &Object) -> Option<ObjectId> {
        let identity = object.0.load(Relaxed);
        self.own(identity).or_else(|| self.guests.get(&identity).copied())
    }

    /// Every id of this `kind` that has been given out.
    pub fn all(&self, kind: Kind) -> impl Iterator<Item = ObjectId> {
        (0..self.counts[kind as usize]).map(move |slot| ObjectId::new(kind, slot))
    }

    #[inline(always)]
    pub fn allocate(&mut self, kind: Kind) -> ObjectId {
        self.free[kind as usize].pop().unwrap_or_else(|| {
            let count = &mut self.counts[kind as usize];
            assert!(*count < 1 << (ID_BITS - 2), "a run can hold 16 million objects of a kind");
            *count += 1;
            ObjectId::new(kind, *count - 1)
        })
    }
}

impl World {
    /// The id of `object`, which starts out holding `initial`. `None` if it has been dropped.
    #[inline(always)]
    pub(super) fn resolve(
        &mut self,
        object: &Object,
        kind: Kind,
        initial: u64,
    ) -> Option<ObjectId> {
        let own = self.objects.own(object.0.load(Relaxed));
        own.or_else(|| self.resolve_slowly(object, kind, initial))
    }

    #[inline(never)]
    fn resolve_slowly(&mut self, object: &Object, kind: Kind, initial: u64) -> Option<ObjectId> {
        let identity = object.0.load(Relaxed);
        if identity == DROPPED {
            return None;
        }
        if identity != 0
            && let Some(&id) = self.objects.guests.get(&identity)
        {
            return Some(id);
        }
        let id = self.new_object(kind, initial, object.address());
        if let Err(other) =
            object.0.compare_exchange(0, self.objects.identity(id), Relaxed, Relaxed)
        {
            self.objects.guests.insert(other, id);
        }
        Some(id)
    }

    #[inline(always)]
    pub(super) fn new_object(&mut self, kind: Kind, initial: u64, address: usize) -> ObjectId {
        let object = self.objects.allocate(kind);
        self.tape.note(Deed::Made(object));
        match kind {
            Kind::Atomic => self.memory.create_atomic(object.slot(), initial),
            Kind::Gate => self.create_gate(object.slot(), initial),
            Kind::Cell => self.memory.create_cell(object.slot()),
        }
        self.record(|_| What::Object { object, address });
        object
    }

    #[inline]
    pub(super) fn free_object(&mut self, id: ObjectId) {
        let is_awaited = id.kind() == Kind::Gate && self.close_gate(id);
        if !(is_awaited || self.rules.exact && self.steps <= EXACT_STEPS) {
            self.objects.free[id.kind() as usize].push(id);
        }
    }

    #[inline]
    pub(super) fn value(&self, object: ObjectId) -> u64 {
        match object.kind() {
            Kind::Atomic => self.memory.newest(object.slot()).1,
            Kind::Gate => self.gates[object.slot()].word,
            Kind::Cell => 0,
        }
    }
}
