use super::ThreadId;
use std::iter::once;

/// A set of threads, as bits. The first 64 need no allocation.
#[derive(Clone, Debug, Default)]
pub struct ThreadSet {
    head: u64,
    tail: Vec<u64>,
}

impl ThreadSet {
    #[inline]
    pub fn contains(&self, thread: ThreadId) -> bool {
        self.word(thread.index() / 64) & bit(thread) != 0
    }

    /// Returns whether `thread` is new to the set.
    #[inline]
    pub fn insert(&mut self, thread: ThreadId) -> bool {
        let word = self.word_mut(thread.index() / 64);
        let is_new = *word & bit(thread) == 0;
        *word |= bit(thread);
        is_new
    }

    #[inline]
    pub fn remove(&mut self, thread: ThreadId) {
        *self.word_mut(thread.index() / 64) &= !bit(thread);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.head = 0;
        self.tail.clear();
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.head == 0 && self.tail.iter().all(|&word| word == 0)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.words().map(|word| word.count_ones() as usize).sum()
    }

    /// Adds or removes all of `others`.
    #[inline]
    pub fn set_all(&mut self, others: &Self, present: bool) {
        let apply = |word: u64, bits: u64| if present { word | bits } else { word & !bits };
        self.head = apply(self.head, others.head);
        if !others.tail.is_empty() {
            self.word_mut(others.tail.len());
            for (word, &bits) in self.tail.iter_mut().zip(&others.tail) {
                *word = apply(*word, bits);
            }
        }
    }

    /// The first member after `thread`, going round in a circle.
    #[inline]
    pub fn next_after(&self, thread: ThreadId) -> Option<ThreadId> {
        let (start, words) = (thread.index() / 64, self.tail.len() + 1);
        let later = self.word(start) & !(bit(thread) | (bit(thread) - 1));
        let rest = (start + 1..words).chain(0..=start).map(|index| (index, self.word(index)));
        let (index, word) = once((start, later)).chain(rest).find(|&(_, word)| word != 0)?;
        Some(ThreadId(index as u32 * 64 + word.trailing_zeros()))
    }

    /// The members in ascending order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = ThreadId> {
        let (mut word, mut first, mut rest) = (self.head, 0, self.tail.iter());
        std::iter::from_fn(move || {
            while word == 0 {
                (word, first) = (*rest.next()?, first + 64);
            }
            let lowest = word.trailing_zeros();
            word &= word - 1;
            Some(ThreadId(first + lowest))
        })
    }

    /// The set's bits: thread `i` is bit `i % 64` of word `i / 64`.
    #[inline]
    pub fn words(&self) -> impl Iterator<Item = u64> {
        once(self.head).chain(self.tail.iter().copied())
    }

    #[inline]
    fn word(&self, index: usize) -> u64 {
        if index == 0 { self.head } else { self.tail.get(index - 1).copied().unwrap_or(0) }
    }

    #[inline]
    fn word_mut(&mut self, index: usize) -> &mut u64 {
        if index == 0 {
            return &mut self.head;
        }
        if self.tail.len() < index {
            self.tail.resize(index, 0);
        }
        &mut self.tail[index - 1]
    }
}

fn bit(thread: ThreadId) -> u64 {
    1 << (thread.0 % 64)
}
