use super::Clock;
use crate::terms::ThreadId;

/// What threads have released to an object, for others to acquire.
///
/// A thread mostly comes back to what it has just used, so this remembers who has it all already.
#[derive(Clone, Debug, Default)]
pub struct Released {
    clock: Clock,
    known_to: Option<ThreadId>,
}

impl Released {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.clock.clear();
    }

    /// Replaces it all by `known`, which is some of what `thread` knows.
    #[inline(always)]
    pub fn set(&mut self, thread: ThreadId, known: &Clock) {
        self.clock.copy_from(known);
        self.known_to = Some(thread);
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.clock.copy_from(&other.clock);
        self.known_to = other.known_to;
    }

    /// Whoever has acquired it may have forgotten it.
    pub fn doubt(&mut self) {
        self.known_to = None;
    }

    /// Adds what the thread whose clock is `own` knows.
    #[inline(always)]
    pub fn release(&mut self, own: &Clock) {
        let thread = own.stamp().thread;
        if self.is_news_to(thread) { self.join(own) } else { self.set(thread, own) }
    }

    #[inline(always)]
    pub fn acquire(&mut self, own: &mut Clock) {
        let thread = own.stamp().thread;
        if self.is_news_to(thread) {
            own.join(&self.clock);
            self.known_to = Some(thread);
        }
    }

    /// Adds to `glimpsed` what `thread` would gain by acquiring.
    #[inline(always)]
    pub fn glimpse(&self, thread: ThreadId, glimpsed: &mut Clock) {
        if self.is_news_to(thread) {
            glimpsed.join(&self.clock);
        }
    }

    #[inline(always)]
    pub fn pass_on(&self, to: &mut Self) {
        if !self.clock.is_empty() {
            to.join(&self.clock);
        }
    }

    /// Whether all of it is in `other`, or is `known` already.
    pub fn is_within(&self, other: &Self, known: &Clock) -> bool {
        self.clock.is_within([&other.clock, known])
    }

    #[inline(always)]
    pub fn join(&mut self, more: &Clock) {
        self.clock.join(more);
        self.known_to = None;
    }

    #[inline(always)]
    fn is_news_to(&self, thread: ThreadId) -> bool {
        self.known_to != Some(thread) && !self.clock.is_empty()
    }
}
