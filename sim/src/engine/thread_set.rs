use super::ThreadId;

/// A set of threads, as bits.
#[derive(Clone, Debug, Default)]
pub struct ThreadSet(Vec<u64>);

impl ThreadSet {
    #[inline(always)]
    pub fn contains(&self, thread: ThreadId) -> bool {
        self.0.get(thread.index() / 64).is_some_and(|word| word & bit(thread) != 0)
    }

    /// Returns whether `thread` is new to the set.
    #[inline(always)]
    pub fn insert(&mut self, thread: ThreadId) -> bool {
        let word = self.word_mut(thread.index() / 64);
        let is_new = *word & bit(thread) == 0;
        *word |= bit(thread);
        is_new
    }

    #[inline(always)]
    pub fn remove(&mut self, thread: ThreadId) {
        if let Some(word) = self.0.get_mut(thread.index() / 64) {
            *word &= !bit(thread);
        }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|&word| word == 0)
    }

    /// Adds or removes all of `others`, which have all been in this set. Returns whether it grew.
    #[inline]
    pub fn set_all(&mut self, others: &Self, present: bool) -> bool {
        let mut has_grown = false;
        for (word, &bits) in self.0.iter_mut().zip(&others.0) {
            // Few are waiting, as a rule. The test also keeps this short loop from being unrolled.
            if bits != 0 {
                *word = if present { *word | bits } else { *word & !bits };
                has_grown = present;
            }
        }
        has_grown
    }

    /// The first member after `thread`, going round in a circle.
    #[inline]
    pub fn next_after(&self, thread: ThreadId) -> Option<ThreadId> {
        let mut index = thread.index() / 64;
        let mut word = self.0.get(index)? & (!1 << (thread.0 % 64));
        for _ in 0..=self.0.len() {
            if word != 0 {
                return Some(ThreadId(index as u32 * 64 + word.trailing_zeros()));
            }
            index = if index + 1 < self.0.len() { index + 1 } else { 0 };
            word = self.0[index];
        }
        None
    }

    /// The members in ascending order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = ThreadId> {
        let (mut word, mut end, mut rest) = (0u64, 0, self.0.iter());
        std::iter::from_fn(move || {
            while word == 0 {
                (word, end) = (*rest.next()?, end + 64);
            }
            let lowest = word.trailing_zeros();
            word &= word - 1;
            Some(ThreadId(end - 64 + lowest))
        })
    }

    /// The set's bits: thread `i` is bit `i % 64` of word `i / 64`.
    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    #[inline(always)]
    fn word_mut(&mut self, index: usize) -> &mut u64 {
        while self.0.len() <= index {
            self.0.push(0);
        }
        &mut self.0[index]
    }
}

#[inline(always)]
fn bit(thread: ThreadId) -> u64 {
    1 << (thread.0 % 64)
}
