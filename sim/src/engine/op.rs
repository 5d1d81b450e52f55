//! What a thread announces before each step.

use super::{Access, ObjectId, Site};
use crate::memory::Request;

/// Virtual nanoseconds since the run began.
pub type Time = u64;

/// The deadline of a step that has none.
pub const NEVER: Time = Time::MAX;

/// A thread's next step.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    pub action: &'static Action,
    pub object: Option<ObjectId>,
    pub site: Site,
    /// From this time on, the step no longer waits for [`Action::until`].
    pub deadline: Time,
    /// The orderings and operand of a step on an atomic, or the ordering of a fence.
    pub request: Request,
}

impl Op {
    #[inline(always)]
    pub fn new(action: &'static Action, object: Option<ObjectId>, site: Site) -> Self {
        Self { action, object, site, deadline: NEVER, request: Request::NONE }
    }

    /// Tells apart the steps that one line of the program can take on one object.
    #[inline(always)]
    pub fn manner(&self) -> u32 {
        let Request { order, failure, .. } = self.request;
        u32::from_le_bytes([
            order as u8,
            failure as u8,
            self.action.access as u8,
            self.action.hold as u8,
        ])
    }

    /// Stands for this kind of step at this place. Addresses and paths would differ from build to
    /// build. The verb tells a lock from its unlock, which has the same site.
    #[inline(always)]
    pub fn line_hash(&self) -> u32 {
        let key = self.site.line() << 12 ^ self.site.column() << 5 ^ self.action.verb.len() as u32;
        key.wrapping_mul(0x9e37_79b9)
    }
}

/// A kind of step, such as locking a mutex.
#[derive(Debug)]
pub struct Action {
    /// How a trace words the step: "lock".
    pub verb: &'static str,
    /// What a trace calls the object: "mutex".
    pub noun: &'static str,
    pub access: Access,
    pub until: Until,
    pub hold: Hold,
}

impl Action {
    /// A step that never blocks, and neither takes nor frees a lock.
    pub const fn new(verb: &'static str, noun: &'static str, access: Access) -> Self {
        Self { verb, noun, access, until: Until::Always, hold: Hold::Neither }
    }

    pub const fn until(self, until: Until) -> Self {
        Self { until, ..self }
    }

    pub const fn hold(self, hold: Hold) -> Self {
        Self { hold, ..self }
    }

    /// Whether it seldom matters when this happens: a spawn, an unlock, a count of references.
    #[inline(always)]
    pub fn is_bookkeeping(&self) -> bool {
        match (self.hold, self.access) {
            (Hold::Frees, _) | (_, Access::Local) => true,
            (Hold::Takes, _) => false,
            (Hold::Neither, access) => access.commutes(),
        }
    }
}

/// What a step waits for, unless its deadline comes first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Until {
    #[default]
    Always,
    /// None of these bits of the gate's word is set.
    Clear(u64),
    /// One of these bits of the gate's word is set.
    Set(u64),
    /// The thread is no longer in the gate's queue. If it times out, it leaves the queue.
    Woken,
    /// Only the deadline.
    Never,
}

impl Until {
    /// Whether a gate's `word` is enough to let the step go.
    #[inline(always)]
    pub fn holds_for(self, word: u64) -> bool {
        match self {
            Self::Always => true,
            Self::Clear(bits) => word & bits == 0,
            Self::Set(bits) => word & bits != 0,
            Self::Woken | Self::Never => false,
        }
    }

    /// Whether a change of these bits of the word may bear on the step.
    pub fn heeds(self, changed: u64) -> bool {
        match self {
            Self::Clear(bits) | Self::Set(bits) => changed & bits != 0,
            Self::Always | Self::Woken | Self::Never => true,
        }
    }
}

/// Whether a step takes or frees a lock. Neither counts as progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Neither,
    /// Takes the lock, if it changes the word.
    Takes,
    Frees,
}
