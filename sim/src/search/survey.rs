//! What the fair runs of a batch show about the program.

use super::random::RandomWalk;
use super::{Chance, Scheduler};
use crate::engine::{Access, Hold, ObjectId, Op, Scene, StepId, ThreadId};
use rustc_hash::FxHashMap;

/// A kind of step at one place in the source, as a hash.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Line(pub u32);

impl Line {
    #[inline]
    pub fn of(op: &Op) -> Self {
        Self(op.line_hash())
    }
}

/// A set of lines, which now and then takes one for another.
#[derive(Default)]
struct Lines([u64; 32]);

impl Lines {
    #[inline]
    fn place(line: Line) -> (usize, u64) {
        ((line.0 >> 27) as usize, 1 << (line.0 >> 21 & 63))
    }

    #[inline]
    fn contains(&self, line: Line) -> bool {
        let (word, bit) = Self::place(line);
        self.0[word] & bit != 0
    }

    fn insert(&mut self, line: Line) {
        let (word, bit) = Self::place(line);
        self.0[word] |= bit;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Use {
    thread: ThreadId,
    line: Line,
    object: ObjectId,
    writes: bool,
}

#[derive(Clone, Copy, Default)]
struct Sharing {
    user: Option<ThreadId>,
    is_shared: bool,
    is_written: bool,
}

/// Which lines race with other threads, and how often each thread comes to them.
#[derive(Default)]
pub struct Survey {
    /// The steps of the longest run.
    pub length: StepId,
    seen: Lines,
    racing: Lines,
    /// The latest run's steps on objects, counted.
    uses: FxHashMap<Use, u32>,
    objects: Vec<Sharing>,
}

impl Survey {
    pub fn forget(&mut self) {
        (self.length, self.seen, self.racing) = Default::default();
    }

    /// A scheduler that takes notes. Call [`Self::conclude`] after its run.
    pub fn observe(&mut self, walk: RandomWalk) -> impl Scheduler {
        self.uses.clear();
        Observer { survey: self, walk }
    }

    pub fn conclude(&mut self, steps: StepId) {
        self.length = self.length.max(steps);
        self.objects.clear();
        for Use { thread, object, writes, .. } in self.uses.keys() {
            if self.objects.len() <= object.index() {
                self.objects.resize(object.index() + 1, Sharing::default());
            }
            let sharing = &mut self.objects[object.index()];
            sharing.is_shared |= sharing.user.get_or_insert(*thread) != thread;
            sharing.is_written |= writes;
        }
        for Use { line, object, .. } in self.uses.keys() {
            self.seen.insert(*line);
            let sharing = self.objects[object.index()];
            if sharing.is_shared && sharing.is_written {
                self.racing.insert(*line);
            }
        }
    }

    /// Whether `line` has been seen, and never on an object that threads compete for.
    #[inline]
    pub fn is_private(&self, line: Line) -> bool {
        self.seen.contains(line) && !self.racing.contains(line)
    }

    /// The latest run's steps that may race, counted, and in no order.
    pub fn racing_steps(&self) -> impl Iterator<Item = (ThreadId, Line, u32)> {
        let steps = self.uses.iter().map(|(using, &count)| (using.thread, using.line, count));
        steps.filter(|&(_, line, _)| self.racing.contains(line))
    }
}

/// Whether it seldom matters when `op` happens: a spawn, an unlock, a count of references.
#[inline]
pub fn is_bookkeeping(op: &Op) -> bool {
    match (op.action.hold, op.action.access) {
        (Hold::Frees, _) | (_, Access::Local) => true,
        (Hold::Takes, _) => false,
        (Hold::Neither, access) => access.commutes(),
    }
}

struct Observer<'a> {
    survey: &'a mut Survey,
    walk: RandomWalk,
}

impl Scheduler for Observer<'_> {
    fn next(&mut self, scene: Scene<'_>, chance: &mut Chance) -> ThreadId {
        let thread = self.walk.next(scene, chance);
        if let Some(op) = scene.op(thread).filter(|op| !is_bookkeeping(op))
            && let Some(object) = op.object
        {
            let writes = !matches!(op.action.access, Access::Load | Access::Read);
            let using = Use { thread, line: Line::of(op), object, writes };
            *self.survey.uses.entry(using).or_default() += 1;
        }
        thread
    }
}
