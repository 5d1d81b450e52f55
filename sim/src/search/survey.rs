//! What the first run of a batch shows about the program.

use super::random::RandomWalk;
use super::{Chance, Scheduler};
use crate::engine::{Access, Hold, ObjectId, Op, Scene, StepId, ThreadId, ThreadSet, scramble};
use rustc_hash::FxHashMap;

/// A line that goes through so many objects is taken to race. Threads that share a table may well
/// not meet at any one slot in a single run.
const MANY_OBJECTS: u32 = 3;

/// A kind of step at one place in the source, as a hash.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line(pub u32);

impl Line {
    #[inline]
    pub fn of(op: &Op) -> Self {
        Self(op.line_hash())
    }

    /// Random bits, which are the same for the same line and salt.
    #[inline]
    pub fn salted(self, salt: u32) -> u32 {
        scramble(u64::from(self.0) << 32 | u64::from(salt)) as u32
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
    /// Whether the step is on an atomic or takes a lock, and is not a join, say.
    is_on_data: bool,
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
    /// The steps of the run.
    pub length: StepId,
    /// How many threads took steps that race.
    pub racers: u32,
    /// How often a thread took the same such step, on average.
    pub repeats: u32,
    seen: Lines,
    racing: Lines,
    /// The steps on objects, counted. In the end, only those on lines that race.
    uses: FxHashMap<Use, u32>,
    objects: Vec<Sharing>,
    /// How many objects each thread used on each line that seemed not to race.
    spread: FxHashMap<(ThreadId, Line), u32>,
    racing_lines: Vec<(Line, u32)>,
}

impl Survey {
    /// A scheduler that takes notes. Call [`Self::conclude`] after its run.
    pub fn observe(&mut self, walk: RandomWalk) -> impl Scheduler {
        self.uses.clear();
        Observer { survey: self, walk }
    }

    pub fn conclude(&mut self, steps: StepId) {
        (self.length, self.seen, self.racing) = (steps, Lines::default(), Lines::default());
        self.objects.clear();
        for Use { thread, object, writes, .. } in self.uses.keys() {
            if self.objects.len() <= object.index() {
                self.objects.resize(object.index() + 1, Sharing::default());
            }
            let sharing = &mut self.objects[object.index()];
            sharing.is_shared |= sharing.user.get_or_insert(*thread) != thread;
            sharing.is_written |= writes;
        }
        self.spread.clear();
        for &Use { thread, line, object, is_on_data, .. } in self.uses.keys() {
            self.seen.insert(line);
            let sharing = self.objects[object.index()];
            if sharing.is_shared && sharing.is_written {
                self.racing.insert(line);
            } else if is_on_data {
                let objects = self.spread.entry((thread, line)).or_default();
                *objects += 1;
                if *objects == MANY_OBJECTS {
                    self.racing.insert(line);
                }
            }
        }
        self.uses.retain(|using, _| self.racing.contains(using.line));
        let mut racers = ThreadSet::default();
        self.racers = self.uses.keys().filter(|using| racers.insert(using.thread)).count() as u32;
        self.repeats = self.uses.values().sum::<u32>() / self.uses.len().max(1) as u32;
        self.racing_lines.clear();
        self.racing_lines.extend(self.uses.iter().map(|(using, &count)| (using.line, count)));
        self.racing_lines.sort_unstable();
        self.racing_lines.dedup_by(|(line, count), (kept, total)| {
            *total += if line == kept { *count } else { 0 };
            line == kept
        });
    }

    #[inline]
    pub fn has_seen(&self, line: Line) -> bool {
        self.seen.contains(line)
    }

    /// Whether `line` has been seen, and never on an object that threads compete for.
    #[inline]
    pub fn is_private(&self, line: Line) -> bool {
        self.has_seen(line) && !self.racing.contains(line)
    }

    /// The lines that race, and how often threads came to each.
    #[inline]
    pub fn racing_lines(&self) -> &[(Line, u32)] {
        &self.racing_lines
    }

    /// The steps on those lines, counted, and in no order.
    pub fn racing_steps(&self) -> impl Iterator<Item = (ThreadId, Line, u32)> {
        self.uses.iter().map(|(using, &count)| (using.thread, using.line, count))
    }
}

struct Observer<'a> {
    survey: &'a mut Survey,
    walk: RandomWalk,
}

impl Scheduler for Observer<'_> {
    fn next(&mut self, scene: Scene<'_>, chance: &mut Chance) -> ThreadId {
        let thread = self.walk.next(scene, chance);
        if let Some(op) = scene.op(thread).filter(|op| !op.action.is_bookkeeping())
            && let Some(object) = op.object
        {
            let writes = !matches!(op.action.access, Access::Load | Access::Read);
            let is_on_data = op.action.access.is_atomic() || op.action.hold == Hold::Takes;
            let using = Use { thread, line: Line::of(op), object, writes, is_on_data };
            *self.survey.uses.entry(using).or_default() += 1;
        }
        thread
    }
}
