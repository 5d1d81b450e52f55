//! The memory model: RC11 (Lahav and others, PLDI 2017) with C++20's release sequences.
//!
//! Happens-before is tracked with vector clocks. Each atomic keeps a history of writes
//! in modification order, from which a step uses one: to read it, or to write straight after it.
//! Coherence and the SeqCst order rule some of them out. A step can use only a write that exists,
//! so there is no load buffering.

mod atomics;
mod blocks;
mod cell;
mod clock;
mod history;
mod past;
mod released;
mod request;
mod seq_cst_graph;
mod seq_cst_line;

pub use atomics::Candidate;
pub use clock::{Clock, Stamp};
pub use released::Released;
pub use request::Request;

use crate::terms::{Race, RaceKind, Recycled, ThreadId, Use};
use blocks::Blocks;
use cell::Cell;
use history::History;
use past::Past;
use seq_cst_graph::Graph;
use seq_cst_line::Line;

/// The state of a run's memory. Atomics and cells are named by their slots.
#[derive(Default)]
pub struct Memory {
    weak: bool,
    exact: bool,
    views: Recycled<View>,
    atomics: Recycled<History>,
    cells: Recycled<Cell>,
    /// The uses of cells whose closures are running: the slot, the use and whether it writes.
    open: Vec<(usize, Use, bool)>,
    blocks: Blocks,
    /// The SeqCst order when the model is exact.
    graph: Graph,
    /// The SeqCst order otherwise.
    line: Line,
    past: Past,
}

/// What one thread knows.
#[derive(Default)]
struct View {
    clock: Clock,
    /// Its clock at its latest release fence, which its relaxed writes pass on.
    fenced: Clock,
    /// What its relaxed reads have come across, which an acquire fence takes in.
    glimpsed: Clock,
}

impl Memory {
    pub fn reset(&mut self, weak: bool, exact: bool, keeps_past: bool) {
        (self.weak, self.exact) = (weak, exact && weak);
        (self.past.is_kept, self.past.is_catching_up) = (keeps_past, false);
        self.past.clear();
        self.graph.reset();
        self.clear_tables();
    }

    /// What their slots held is still there when they are taken again.
    fn clear_tables(&mut self) {
        self.views.clear();
        self.atomics.clear();
        self.cells.clear();
        self.open.clear();
        self.line.reset();
    }

    /// If the model is exact, has every step from here on use the newest write.
    pub fn stop_being_exact(&mut self) {
        self.weak &= !std::mem::take(&mut self.exact);
    }

    /// Adds a thread that knows all that `parent` does. The first thread is its own parent.
    pub fn add_thread(&mut self, parent: ThreadId) {
        let id = ThreadId(self.views.len() as u32);
        self.views.grow();
        if self.past.is_catching_up {
            return;
        }
        let (older, [view]) = self.views.split_at_mut(id.index()) else { unreachable!() };
        view.clock.start(id, older.get(parent.index()).map(|parent| &parent.clock));
        view.fenced.clear();
        view.glimpsed.clear();
    }

    /// Frees what only `thread` could use. Long clocks would add up to the square of all threads.
    #[inline]
    pub fn end_thread(&mut self, thread: ThreadId) {
        let View { clock, fenced, glimpsed } = &mut self.views[thread.index()];
        if !self.past.is_catching_up {
            [clock, fenced, glimpsed].into_iter().for_each(Clock::shed);
        }
    }

    /// Makes all that the threads before `thread` have done happen before its next step.
    pub fn follow_all(&mut self, thread: ThreadId) {
        let (older, rest) = self.views.split_at_mut(thread.index());
        older.iter().for_each(|other| rest[0].clock.learn(other.clock.stamp()));
    }

    #[inline(always)]
    pub fn clock(&self, thread: ThreadId) -> &Clock {
        &self.views[thread.index()].clock
    }

    #[inline(always)]
    pub fn stamp(&self, thread: ThreadId) -> Stamp {
        self.clock(thread).stamp()
    }

    #[inline(always)]
    pub fn tick(&mut self, thread: ThreadId) {
        self.views[thread.index()].clock.tick();
    }

    #[inline(always)]
    pub fn clock_mut(&mut self, thread: ThreadId) -> &mut Clock {
        &mut self.views[thread.index()].clock
    }

    #[inline]
    pub fn create_cell(&mut self, slot: usize) {
        let cell = self.cells.at_or_next(slot);
        if !self.past.is_catching_up {
            cell.clear();
        }
    }

    #[inline(always)]
    pub fn use_cell(&mut self, slot: usize, using: Use, writes: bool) -> Result<(), Box<Race>> {
        if self.past.is_kept {
            self.past.save_cell(using.step, slot, &self.cells[slot]);
        }
        self.cells[slot].access(&self.views[using.thread.index()].clock, using, writes)
    }

    /// Makes a use last until `close_cell`. One that overlaps another thread's is a race,
    /// even if the other's start happens before it.
    #[inline(always)]
    pub fn open_cell(&mut self, slot: usize, later: Use, writes: bool) -> Result<(), Box<Race>> {
        let overlaps = |it: &&(usize, Use, bool)| {
            it.0 == slot && it.1.thread != later.thread && (it.2 || writes)
        };
        let earlier = self.open.iter().find(overlaps).map(|it| it.1);
        self.open.push((slot, later, writes));
        match earlier {
            None => Ok(()),
            _ => Err(Box::new(Race { kind: RaceKind::Unordered, object: None, earlier, later })),
        }
    }

    /// Ends the innermost open use by `thread`.
    #[inline(always)]
    pub fn close_cell(&mut self, thread: ThreadId) {
        if self.open.pop_if(|it| it.1.thread == thread).is_none()
            && let Some(index) = self.open.iter().rposition(|it| it.1.thread == thread)
        {
            self.open.remove(index);
        }
    }
}
