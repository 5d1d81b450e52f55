//! The one door for chance.

use super::world::World;
use super::{Access, Cover, Fault, ObjectId, Op, Position, Question, Rules, StepId};
use super::{ThreadId, ThreadSet, Time, Use};
use crate::memory::Candidate;
use std::ops::ControlFlow;

/// Answers a run's questions. Sampling, exhaustive search and replay are all choosers.
pub trait Chooser {
    /// Which of the [runnable](Scene::runnable) threads takes the next step?
    ///
    /// `None` says that they are all spinning, so time should pass.
    fn next(&mut self, scene: Scene<'_>) -> Option<ThreadId>;

    /// Whether, in this run, a thread may take [bookkeeping](super::Action::is_bookkeeping) steps
    /// unasked while no stall is possible.
    fn hurries_bookkeeping(&self) -> bool {
        false
    }

    /// How many of this run's first steps, with all the picks after them, are those of the engine's
    /// latest run. Of those it is asked only for picks, and where the running thread did not go on
    /// by default. With `None`, the engine keeps nothing of this run for the next.
    fn repeats(&self) -> Option<StepId> {
        None
    }

    /// Does `thread`, which was just picked, stall instead? Unless the rules are exact, this is
    /// asked only while a deadline is pending.
    fn stall(&mut self, scene: Scene<'_>, thread: ThreadId) -> bool;

    /// Which write does the current thread read, or place its store after? The answer is the age of
    /// one of its [candidates](Scene::candidates), of which 0, the newest, is always one.
    fn write(&mut self, scene: Scene<'_>) -> u32;

    /// Which of `options` alternatives, at least two, happens? The default is 0.
    fn pick(&mut self, scene: Scene<'_>, pick: Pick, options: u32) -> u32;

    /// Reports what the current thread's step did, if the rules are exact. A break discards the run.
    fn stepped(&mut self, _scene: Scene<'_>, _outcome: &Outcome) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Reports that the threads which are left can never go on.
    fn stuck(&mut self, _scene: Scene<'_>) {}
}

/// What is being picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pick {
    /// Whether this fault fires (1) or not (0).
    Fault(Fault),
    /// Which waiter wakes, from the one that has waited longest.
    Waiter,
    /// Until which pending deadline a stall lasts, from the earliest.
    Deadline,
    /// A value that the program asked for.
    Value,
}

/// What a step turned out to do.
#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub access: Access,
    /// The value read from an atomic, a gate's word before the step, or the time.
    pub before: u64,
    /// The value or word that the step left.
    pub after: u64,
    /// The write that it read, the step that woke or spawned its thread, or 0.
    pub source: StepId,
    /// Whether the thread used a cell since its previous step.
    pub follows_cell: bool,
}

/// The run, as a chooser sees it.
#[derive(Clone, Copy)]
pub struct Scene<'a>(pub(super) &'a World);

impl<'a> Scene<'a> {
    #[inline]
    pub fn rules(self) -> &'a Rules {
        &self.0.rules
    }

    /// The thread that ran last. It may have blocked or ended.
    #[inline]
    pub fn current(self) -> ThreadId {
        self.0.current
    }

    /// Never empty when [`Chooser::next`] is asked.
    #[inline]
    pub fn runnable(self) -> &'a ThreadSet {
        &self.0.runnable
    }

    /// How many threads have been spawned, counting main.
    #[inline]
    pub fn threads(self) -> usize {
        self.0.threads.len()
    }

    /// How many of those have not ended.
    #[inline]
    pub fn alive(self) -> usize {
        self.0.alive
    }

    /// The step that `thread` has announced, unless it has ended.
    #[inline]
    pub fn op(self, thread: ThreadId) -> Option<&'a Op> {
        let thread = &self.0.threads[thread.index()];
        (!thread.ended).then_some(&thread.op)
    }

    /// How many steps have begun, which is the id of the latest.
    #[inline]
    pub fn steps(self) -> StepId {
        self.0.steps
    }

    /// Whether the current thread has yielded, seems to spin, or has run for very long. A chooser
    /// that keeps picking it may starve the thread that it waits for.
    #[inline]
    pub fn is_tired(self) -> bool {
        self.0.progress.tired
    }

    /// The default answer to [`Chooser::next`]: keep running, or take turns when tired or blocked.
    #[inline]
    pub fn default_next(self) -> Option<ThreadId> {
        self.0.default_next()
    }

    /// For [`Chooser::next`]: the thread that it returns may go on, with neither `next` nor `stall`
    /// being asked, until the run has taken `steps`. It ends early at a switch, or when a thread
    /// becomes runnable that was not at this offer, nor, for repeats, at an earlier one.
    #[inline]
    pub fn lease(self, steps: StepId, cover: Cover) {
        self.0.lease.offer.set(Some((steps, cover)));
    }

    #[inline]
    pub fn now(self) -> Time {
        self.0.timers.now
    }

    /// Whether a thread sleeps or waits with a timeout.
    #[inline]
    pub fn has_deadlines(self) -> bool {
        self.0.timers.has_deadlines()
    }

    /// A gate's word, or an atomic's newest value.
    pub fn value(self, object: ObjectId) -> u64 {
        self.0.value(object)
    }

    /// The value that `step` wrote to an atomic, or for 0 its initial one, if it is still kept.
    pub fn written(self, atomic: ObjectId, step: StepId) -> Option<u64> {
        self.0.memory.written(atomic.slot(), step)
    }

    /// The write as plain data that gave an atomic its initial value, if one did.
    pub fn making(self, atomic: ObjectId) -> Option<Use> {
        self.0.memory.plain_write(atomic.slot())
    }

    /// A quick test that the write of `age` exists for the current step, and can be written over.
    #[inline]
    pub fn is_usable(self, age: u32) -> bool {
        let op = &self.0.threads[self.0.current.index()].op;
        self.0.memory.is_usable(op.object.map_or(0, ObjectId::slot), op.request, age)
    }

    /// A quick test that is true whenever `thread` has two [candidates](Self::candidates).
    #[inline]
    pub fn may_have_choice(self, thread: ThreadId) -> bool {
        let op = &self.0.threads[thread.index()].op;
        self.0.memory.may_have_choice(thread, op.object.map_or(0, ObjectId::slot), op.request)
    }

    /// The writes that `thread`'s announced step on an atomic may use, newest first.
    pub fn candidates(self, thread: ThreadId) -> impl Iterator<Item = Candidate> + 'a {
        self.0.candidates(thread)
    }

    /// Whether `thread`'s announced step could acquire nothing from `write` that `other` lacks.
    pub fn offers_no_more(self, thread: ThreadId, write: Candidate, other: Candidate) -> bool {
        let slot = self.op(thread).and_then(|op| op.object).map_or(0, ObjectId::slot);
        self.0.memory.offers_no_more(thread, slot, write.age, other.age)
    }

    /// Whether a SeqCst fence happens before `thread`'s announced step.
    pub fn follows_seq_cst_fence(self, thread: ThreadId) -> bool {
        self.0.memory.follows_seq_cst_fence(thread)
    }

    /// Where in the schedule `question`, which is being asked about `thread`, stands.
    #[inline]
    pub fn position(self, thread: ThreadId, question: Question) -> Position {
        self.0.position(thread, question)
    }
}
