//! A failure to shrink, and how to tell whether another run fails alike.

use crate::engine::{Cause, Engine, Site, Verdict};
use crate::host::Record;
use std::mem::{Discriminant, discriminant};

/// A failing run, as a search found it.
#[derive(Debug)]
pub struct Found {
    pub record: Box<Record>,
    pub symptom: Symptom,
    /// Its number in the search, from 1.
    pub run: u64,
}

impl Found {
    /// Of the engine's latest run.
    pub fn new(engine: &mut Engine, cause: Box<Cause>, run: u64) -> Self {
        let symptom = Symptom::of(&cause);
        Self { record: Box::new(Record::new(engine, Verdict::Failed(cause))), symptom, run }
    }
}

/// What shrinking must keep: the kind of failure, and one of the lines that it involves.
///
/// Messages are left out, because they hold values that a simpler run changes.
#[derive(Clone, Debug)]
pub struct Symptom {
    kind: Discriminant<Cause>,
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
        Self { kind: discriminant(cause), lines }
    }

    pub fn is_in(&self, verdict: &Verdict) -> bool {
        let Verdict::Failed(cause) = verdict else { return false };
        let other = Self::of(cause);
        let overlaps = self.lines.iter().any(|line| other.lines.contains(line));
        self.kind == other.kind && (overlaps || self.lines == other.lines)
    }
}
