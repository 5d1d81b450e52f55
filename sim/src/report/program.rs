//! Single runs of the program under test, and how to tell whether two of them failed alike.

use super::FailureKind;
use crate::engine::{Cause, Chooser, Decision, Event, Replay, Rules, Schedule, Site, StepId};
use crate::engine::{Engine, ThreadId, Verdict};
use crate::runner::with_engine;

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
            (own, other) => own.map(FailureKind::of) == other.map(FailureKind::of),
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
            let main = || crate::api::run_main(self.body);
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

/// What shrinking must keep: the kind of failure, and one of the lines that it involves.
///
/// Messages are left out, because they hold values that a simpler run changes.
#[derive(Clone, Debug)]
pub struct Symptom {
    pub kind: FailureKind,
    lines: Vec<(String, u32)>,
}

impl Symptom {
    pub fn of(cause: &Cause) -> Self {
        let line = |site: Site| (site.file().to_owned(), site.line());
        let mut lines = match cause {
            Cause::Panic(panic) => Vec::from_iter(panic.location.clone()),
            // Every deadlock of a test has its joins in common.
            Cause::Deadlock(threads) => {
                let causes = threads.iter().filter(|it| it.op.action.verb != "join");
                causes.map(|it| line(it.op.site)).collect()
            }
            Cause::Race(race) => {
                race.earlier.iter().chain([&race.later]).map(|it| line(it.site)).collect()
            }
            Cause::Leak(leaks) => leaks.iter().map(|leak| line(leak.made.site)).collect(),
            Cause::Livelock { .. } | Cause::StepLimit => Vec::new(),
        };
        lines.sort();
        lines.dedup();
        Self { kind: FailureKind::of(cause), lines }
    }

    pub fn is_in(&self, verdict: &Verdict) -> bool {
        let Verdict::Failed(cause) = verdict else { return false };
        let other = Self::of(cause);
        let overlaps = self.lines.iter().any(|line| other.lines.contains(line));
        self.kind == other.kind && (overlaps || self.lines == other.lines)
    }
}
