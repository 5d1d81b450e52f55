//! Single runs of the program under test.

use super::with_engine;
use crate::api::run_main;
use crate::engine::{Cause, Chooser, Decision, Event, Replay, Rules, Schedule, Site, StepId};
use crate::engine::{Engine, ThreadId, Verdict};
use std::mem::discriminant;

/// A test's closure, and the call that it was given to.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub site: Site,
    pub body: &'a dyn Fn(),
}

/// What is kept of one run.
#[derive(Debug)]
pub struct Record {
    pub verdict: Verdict,
    pub schedule: Schedule,
    pub steps: StepId,
    pub footprints: Vec<(ThreadId, Site)>,
    pub events: Vec<Event>,
    pub inherits_data: bool,
}

impl Record {
    /// Of the engine's latest run.
    pub fn new(engine: &mut Engine, verdict: Verdict) -> Self {
        Self {
            verdict,
            schedule: engine.schedule().to_vec(),
            steps: engine.steps(),
            footprints: engine.footprints().to_vec(),
            events: engine.take_events(),
            inherits_data: engine.inherits_data(),
        }
    }

    /// Of no run at all.
    pub fn empty() -> Self {
        let (schedule, footprints, events, inherits_data) = Default::default();
        Self { verdict: Verdict::Passed, schedule, steps: 0, footprints, events, inherits_data }
    }

    /// Whether the two runs took the same steps to the same end.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_same_end = match (self.cause(), other.cause()) {
            (Some(Cause::Panic(own)), Some(Cause::Panic(other))) => own == other,
            (own, other) => own.map(discriminant) == other.map(discriminant),
        };
        is_same_end && self.footprints == other.footprints
    }

    pub fn cause(&self) -> Option<&Cause> {
        if let Verdict::Failed(cause) = &self.verdict { Some(cause) } else { None }
    }
}

impl Program<'_> {
    pub fn run(self, rules: &Rules, chooser: &mut dyn Chooser) -> Record {
        with_engine(|engine| {
            let main = || run_main(self.body);
            let verdict = engine.execute(rules, chooser, self.site, &main);
            Record::new(engine, verdict)
        })
    }

    pub fn replay(self, rules: &Rules, schedule: &[Decision]) -> Record {
        self.run(rules, &mut Replay::new(schedule.iter().copied()))
    }

    pub fn trace(self, rules: &Rules, schedule: &[Decision]) -> Record {
        let mut rules = rules.clone();
        rules.trace = true;
        self.replay(&rules, schedule)
    }
}
