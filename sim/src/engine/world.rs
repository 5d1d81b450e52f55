//! The state of the run in progress.

use super::fiber::Suspender;
use super::gate::GateState;
use super::lease::Lease;
use super::novelty::Novelty;
use super::object::Objects;
use super::owed::Owed;
use super::panics::Panics;
use super::progress::{Pace, Progress};
use super::recorder::Recorder;
use super::tape::Tape;
use super::teardown::Teardown;
use super::timers::Timers;
use super::{Access, Action, Chooser, Op, Outcome, Pending, Recycled, Rules, Schedule, Site};
use super::{Pulse, StepId, ThreadId, ThreadSet, Time, Use};
use crate::memory::{Memory, Stamp};
use std::any::Any;
use std::panic::Location;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

/// What a thread runs.
pub type Body = Box<dyn FnOnce()>;

static START: Action = Action::new("start", "", Access::Local);

#[derive(Default)]
pub(super) struct World {
    pub rules: Rules,
    /// The caller of `execute` lends this for the run. It is taken away when the run fails.
    pub chooser: Option<NonNull<dyn Chooser>>,
    pub threads: Recycled<Thread>,
    pub alive: usize,
    pub runnable: ThreadSet,
    pub current: ThreadId,
    /// Whom a thread that suspends itself hands over to.
    pub next: Option<ThreadId>,
    pub steps: StepId,
    pub lease: Lease,
    /// What the current thread has put off.
    pub owed: Vec<Owed>,
    pub timers: Timers,
    pub progress: Progress,
    pub novelty: Novelty,
    pub pulse: Arc<Pulse>,

    pub objects: Objects,
    pub gates: Recycled<GateState>,
    /// How many gates would be leaks if the run ended now.
    pub tracked: usize,
    pub memory: Memory,
    pub tape: Tape,
    pub shared: Vec<Rc<dyn Any>>,
    pub at_exit: Vec<(Site, Body)>,

    pub panics: Panics,
    pub teardown: Teardown,
    pub discarded: bool,

    pub schedule: Schedule,
    pub recorder: Recorder,
    /// Who took each of the first steps, and where. Beyond those of this run are those of others.
    pub footprints: Vec<(ThreadId, Site)>,
    pub behaviour: u64,
    pub reached: Vec<&'static str>,
    pub inherits_data: bool,
}

pub(super) struct Thread {
    /// The step that it has announced, or is taking.
    pub op: Op,
    /// How many steps it has announced.
    pub announced: u32,
    /// How often each kind of question has been asked since the latest.
    pub asked: [u32; 4],
    pub pace: Pace,
    pub used_cell: bool,

    /// Whether a gate or the timers know that it waits.
    pub registered: bool,
    pub was_blocked: bool,
    pub queued: bool,
    pub woken_by: StepId,
    pub stalled_since: Option<Time>,
    pub ended: bool,

    /// Whether it is to unwind at its next step, because the run has failed.
    pub interrupted: bool,
    pub interruptions: u32,
    /// Whether it was switched out in the middle of a panic.
    pub unwinding: bool,
    pub shields: u32,
    pub abandoned: bool,

    pub spawned_at: Site,
    pub stack_size: Option<usize>,
    pub body: Option<Body>,
    pub suspender: Option<Suspender>,
    pub local: Option<Rc<dyn Any>>,
}

impl Thread {
    #[inline(always)]
    fn new(spawned_at: Site) -> Self {
        Self {
            op: Op::new(&START, None, spawned_at),
            announced: 0,
            asked: [0; 4],
            pace: Pace::default(),
            used_cell: false,
            registered: false,
            was_blocked: false,
            queued: false,
            woken_by: 0,
            stalled_since: None,
            ended: false,
            interrupted: false,
            interruptions: 0,
            unwinding: false,
            shields: 0,
            abandoned: false,
            spawned_at,
            stack_size: None,
            body: None,
            suspender: None,
            local: None,
        }
    }
}

impl Default for Thread {
    fn default() -> Self {
        Self::new(Location::caller())
    }
}

impl World {
    pub fn reset(&mut self, rules: &Rules, chooser: NonNull<dyn Chooser>) {
        self.rules = rules.clone();
        self.chooser = Some(chooser);
        self.threads.clear();
        self.alive = 0;
        self.runnable.clear();
        self.current = ThreadId::MAIN;
        self.steps = 0;
        self.lease.revoke();
        self.lease.hurries_bookkeeping = self.ask(|it, _| it.hurries_bookkeeping()) == Some(true);
        self.owed.clear();
        self.timers.reset();
        self.progress = Progress::new(rules);
        self.novelty = Novelty::default();
        self.pulse.begin_run();
        self.objects.reset();
        self.wind_tape(self.ask(|it, _| it.repeats()).flatten());
        self.gates.clear();
        self.tracked = 0;
        self.panics.reset();
        self.teardown = Teardown::default();
        self.discarded = false;
        self.recorder.reset(rules.trace);
        self.behaviour = 0;
        self.reached.clear();
        self.inherits_data = false;
    }

    /// Whether the run has not failed.
    #[inline]
    pub fn is_live(&self) -> bool {
        self.teardown.failed_at.is_none()
    }

    pub fn add_thread(&mut self, site: Site, stack_size: Option<usize>, body: Body) -> ThreadId {
        let stack_size = stack_size.max(self.rules.stack_size);
        let id = ThreadId(self.threads.len() as u32);
        let body = Some(body);
        *self.threads.grow() =
            Thread { body, stack_size, woken_by: self.steps, ..Thread::new(site) };
        self.memory.add_thread(self.current);
        self.alive += 1;
        self.make_runnable(id);
        self.progress.advance(self.steps);
        id
    }

    #[inline]
    pub fn make_runnable(&mut self, thread: ThreadId) {
        self.runnable.insert(thread);
        self.lease.meet(self.runnable.words());
    }

    /// Whether anybody is told what each step did.
    #[inline(always)]
    pub fn is_observed(&self) -> bool {
        self.rules.trace | self.rules.exact
    }

    pub fn pending(&self) -> Vec<Pending> {
        let threads = (0..).map(ThreadId).zip(self.threads.iter());
        let pending = |(id, thread): (ThreadId, &Thread)| {
            let blocked = !self.runnable.contains(id);
            (!thread.ended).then_some(Pending { thread: id, op: thread.op, blocked })
        };
        threads.filter_map(pending).collect()
    }

    #[inline]
    pub fn current_use(&self, verb: &'static str, site: Site) -> Use {
        Use { thread: self.current, verb, site, step: self.steps }
    }

    #[inline]
    pub fn outcome(&self, access: Access, before: u64, after: u64) -> Outcome {
        let follows_cell = self.threads[self.current.index()].used_cell;
        Outcome { access, before, after, source: 0, follows_cell }
    }

    /// Adds to the run's behaviour that the step `by` came straight after `source` on its object.
    #[inline(always)]
    pub fn note_behaviour(&mut self, by: Stamp, source: u64) {
        let pair = by.bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ source;
        self.behaviour = self.behaviour.wrapping_add(scramble(pair));
    }
}

/// Spreads every bit of `bits` over the result, the same way on every machine.
#[inline(always)]
pub fn scramble(bits: u64) -> u64 {
    let product = u128::from(bits ^ 0x243f_6a88_85a3_08d3) * 0xd134_2543_de82_ef95;
    (product >> 64) as u64 ^ product as u64
}
