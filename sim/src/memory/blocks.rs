//! Tracked allocations. Making and freeing one count as writes to it, and every use as a read.

use super::Memory;
use crate::terms::{Leak, ObjectId, Race, RaceKind, Use};
use std::alloc::Layout;
use std::collections::{BTreeMap, VecDeque};
use std::ptr::NonNull;

/// Freed blocks are kept from the allocator until there are more than this, in bytes. Each counts
/// as at least `SMALLEST`, which bounds their number too.
const QUARANTINE: usize = 64 << 20;
const SMALLEST: usize = 1 << 10;

struct Block {
    start: NonNull<u8>,
    layout: Layout,
    made: Use,
    freed: Option<Use>,
    /// The cell that stands for it until it is freed.
    cell: ObjectId,
}

#[derive(Default)]
pub struct Blocks {
    by_address: BTreeMap<usize, Block>,
    /// The addresses of the freed ones, oldest first.
    quarantine: VecDeque<usize>,
    quarantined: usize,
}

impl Blocks {
    fn release_oldest(&mut self) -> Option<()> {
        let block = self.by_address.remove(&self.quarantine.pop_front()?)?;
        self.quarantined -= block.layout.size().max(SMALLEST);
        // SAFETY: the global allocator gave out this block with this layout, the program has handed
        // it over through `freed`, and it has just left the only list that names it.
        unsafe { std::alloc::dealloc(block.start.as_ptr(), block.layout) };
        Some(())
    }
}

fn after_free(freed: Use, later: Use) -> Box<Race> {
    Box::new(Race { kind: RaceKind::UseAfterFree, object: None, earlier: Some(freed), later })
}

impl Memory {
    pub fn allocated(&mut self, start: NonNull<u8>, layout: Layout, made: Use, cell: ObjectId) {
        self.create_cell(cell.slot());
        if !self.is_catching_up() {
            // Nothing can race with the first use.
            let _ = self.use_cell(cell.slot(), made, true);
        }
        let block = Block { start, layout, made, freed: None, cell };
        self.blocks.by_address.insert(start.addr().get(), block);
    }

    #[inline(always)]
    pub fn has_blocks(&self) -> bool {
        !self.blocks.by_address.is_empty()
    }

    /// Checks a use of the block around `address`, if there is one.
    #[inline]
    pub fn touch(&mut self, address: usize, using: Use) -> Result<(), Box<Race>> {
        if self.has_blocks() { self.touch_block(address, using) } else { Ok(()) }
    }

    fn touch_block(&mut self, address: usize, using: Use) -> Result<(), Box<Race>> {
        let nearest = self.blocks.by_address.range(..=address).next_back();
        match nearest.filter(|(start, block)| address - **start < block.layout.size()) {
            None => Ok(()),
            Some((_, Block { freed: Some(freed), .. })) => Err(after_free(*freed, using)),
            Some((_, block)) => self.use_cell(block.cell.slot(), using, false),
        }
    }

    /// Takes over the block at `start`, and returns its cell if it is a tracked one.
    pub fn freed(&mut self, start: NonNull<u8>, using: Use) -> Result<Option<ObjectId>, Box<Race>> {
        let blocks = &mut self.blocks;
        let Some(block) = blocks.by_address.get_mut(&start.addr().get()) else { return Ok(None) };
        if let Some(freed) = block.freed {
            return Err(after_free(freed, using));
        }
        block.freed = Some(using);
        let cell = block.cell;
        blocks.quarantined += block.layout.size().max(SMALLEST);
        blocks.quarantine.push_back(start.addr().get());
        while blocks.quarantined > QUARANTINE && blocks.quarantine.len() > 1 {
            blocks.release_oldest();
        }
        if !self.is_catching_up() {
            self.cells[cell.slot()].check(self.clock(using.thread), using, true)?;
        }
        Ok(Some(cell))
    }

    #[inline]
    pub fn has_live_blocks(&self) -> bool {
        self.blocks.by_address.len() > self.blocks.quarantine.len()
    }

    pub fn leaks(&self) -> impl Iterator<Item = Leak> {
        let live = self.blocks.by_address.values().filter(|block| block.freed.is_none());
        live.map(|block| Leak { noun: "allocation", object: None, made: block.made })
    }

    /// Ends the tracking. Blocks that are still live stay the program's.
    #[inline]
    pub fn release_freed_blocks(&mut self) {
        if !self.blocks.by_address.is_empty() {
            while self.blocks.release_oldest().is_some() {}
            self.blocks.by_address.clear();
        }
    }
}
