//! Vector clocks.

use crate::terms::ThreadId;

/// A moment in one thread's history. Time 0 is before everything.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub thread: ThreadId,
    // Signed, because every x86-64 can compare vectors of those.
    pub time: i32,
}

impl Stamp {
    #[inline(always)]
    pub fn bits(self) -> u64 {
        u64::from(self.thread.0) << 32 | self.time as u64
    }
}

const INLINE: usize = 8;
const WORTH_KEEPING: usize = 256;

/// How much of each thread's history is known.
///
/// One entry stands apart from the vector: in a thread's clock, its own. So a thread with a high
/// number that has met no other has a short clock, and so has whatever it releases.
#[derive(Clone, Debug, Default)]
pub struct Clock {
    head: [i32; INLINE],
    /// Time 0 marks an empty clock, whatever the vector holds.
    own: Stamp,
    tail: Vec<i32>,
}

impl Clock {
    /// Makes this the clock of the new thread `thread`.
    #[inline(always)]
    pub fn start(&mut self, thread: ThreadId, parent: Option<&Self>) {
        self.head = [0; INLINE];
        self.tail.clear();
        self.own = Stamp { thread, time: 1 };
        if let Some(parent) = parent {
            self.join(parent);
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.own.time = 0;
    }

    /// Gives back the memory of a long clock, of which only the stamp is still needed.
    #[inline(always)]
    pub fn shed(&mut self) {
        if self.tail.capacity() > WORTH_KEEPING {
            self.tail = Vec::new();
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.own.time == 0
    }

    #[inline(always)]
    pub fn stamp(&self) -> Stamp {
        self.own
    }

    #[inline(always)]
    pub fn tick(&mut self) {
        self.own.time += 1;
    }

    /// The latest known time of `thread`. The clock must not be empty.
    #[inline(always)]
    pub fn get(&self, thread: ThreadId) -> i32 {
        if thread == self.own.thread {
            return self.own.time;
        }
        let index = thread.index();
        *self.head.get(index).or_else(|| self.tail.get(index - INLINE)).unwrap_or(&0)
    }

    /// Whether `stamp` happens before, or is, the moment that this clock stands for.
    #[inline(always)]
    pub fn knows(&self, stamp: Stamp) -> bool {
        self.get(stamp.thread) >= stamp.time
    }

    /// Whether all that this clock knows is known to one of `others`.
    pub fn is_within(&self, others: [&Self; 2]) -> bool {
        let times = (0..).zip(self.head.iter().chain(&self.tail));
        let mut stamps =
            times.map(|(thread, &time)| Stamp { thread: ThreadId(thread), time }).chain([self.own]);
        let is_known = |stamp| others.iter().any(|other| !other.is_empty() && other.knows(stamp));
        self.is_empty() || stamps.all(is_known)
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        (self.head, self.own) = (other.head, other.own);
        self.tail.clear();
        if !other.tail.is_empty() && !other.is_empty() {
            self.join_tail(other);
        }
    }

    pub fn join(&mut self, other: &Self) {
        if other.is_empty() {
            return;
        }
        if self.is_empty() {
            return self.copy_from(other);
        }
        self.head = std::array::from_fn(|index| self.head[index].max(other.head[index]));
        if !other.tail.is_empty() {
            self.join_tail(other);
        }
        self.learn(other.own);
        self.own.time = self.own.time.max(other.get(self.own.thread));
    }

    #[inline(never)]
    fn join_tail(&mut self, other: &Self) {
        let shared = self.tail.len().min(other.tail.len());
        self.tail.iter_mut().zip(&other.tail).for_each(|(own, &other)| *own = other.max(*own));
        self.tail.extend_from_slice(&other.tail[shared..]);
    }

    /// Adds `stamp` to a clock that is not empty.
    #[inline(always)]
    pub fn learn(&mut self, stamp: Stamp) {
        let index = stamp.thread.index();
        let time = if stamp.thread == self.own.thread {
            &mut self.own.time
        } else if index < INLINE {
            &mut self.head[index]
        } else {
            if self.tail.len() <= index - INLINE {
                self.tail.resize(index - INLINE + 1, 0);
            }
            &mut self.tail[index - INLINE]
        };
        *time = stamp.time.max(*time);
    }
}
