//! From a failing run, or a token, to a [`Failure`].

use super::bridge::{listen, silence};
use super::nondeterminism::{self, EVENTS_TAKE_STEPS, INHERITED, TOKEN_DRIFTED, UNSTEADY};
use super::token::{Owner, Token, digest};
use super::words::count;
use super::{Failure, FailureKind, Trace, failure::Ticket};
use crate::engine::{Decision, Rules, Site};
use crate::host::{Program, Record};
use crate::shrink::{Found, Recipe, shrink};
use std::cell::Cell;
use std::path::Path;

/// A token of more decisions may not fit in an environment variable, so it is always shrunk.
const LONGEST_TOKEN: usize = 10_000;

thread_local! {
    /// How many searches have passed in the test that runs on this OS thread.
    static PASSED: Cell<u32> = const { Cell::new(0) };
}

/// One call of `check` or `prove`.
pub struct Case {
    pub(crate) rules: Rules,
    pub(crate) shrinks: bool,
    pub(crate) site: Site,
    /// The harness names each test's thread after it.
    test: Option<String>,
    owner: Owner,
    /// The generated input, printed, and how to make it again.
    pub(crate) input: Option<(String, Recipe)>,
    has_failed: Cell<bool>,
}

impl Case {
    pub fn new(rules: Rules, shrinks: bool, site: Site) -> Self {
        let test = std::thread::current().name().filter(|&name| name != "main").map(String::from);
        let file = Path::new(site.file()).file_name().unwrap_or_default().display();
        let name = format!("{file} {}", test.as_deref().unwrap_or_default());
        let owner = Owner { test: digest(&name, 24), passed: PASSED.get() };
        Self { rules, shrinks, site, test, owner, input: None, has_failed: Cell::new(false) }
    }

    pub fn program<'a>(&self, body: &'a dyn Fn()) -> Program<'a> {
        Program { site: self.site, body }
    }

    /// Shrinks what was found, and runs it once more with the trace on.
    pub fn explain(&self, found: Found, body: &dyn Fn()) -> Failure {
        self.has_failed.set(true);
        let (program, first) = (self.program(body), &*found.record);
        let quiet = silence();
        let shrinks = self.shrinks || first.schedule.len() > LONGEST_TOKEN;
        let shrunk = shrinks.then(|| shrink(program, &self.rules, &found)).flatten();
        let schedule = shrunk.as_ref().map_or(&first.schedule, |shrunk| &shrunk.schedule);
        let confirmations = if shrinks { confirmations(first) } else { 0 };
        let replays = Vec::from_fn(confirmations, |_| program.replay(&self.rules, schedule));
        drop(quiet);
        let fails_alike = |record: &Record| found.symptom.is_in(&record.verdict);
        let (traced, note) = self.run_traced(&self.rules, program, schedule, &fails_alike);
        let is_steady = replays.is_sorted_by(Record::is_like);
        // Replays in this process see data that one in a new process would not.
        let feeds_on_others = first.inherits_data && !is_steady;
        if feeds_on_others || !replays.iter().chain([&traced]).all(fails_alike) {
            return nondeterminism::unrepeatable(first, self.stray_replay(program, first));
        }
        let mut origin = format!("run {}", found.run);
        let (before, after) = (first.schedule.len(), schedule.len());
        if let Some(shrunk) = shrunk.filter(|shrunk| after < before || !shrunk.is_minimal) {
            let how = if shrunk.is_minimal { "shrunk" } else { "partly shrunk" };
            origin += &format!(", {how} from {} to {after}", count(before, "scheduling choice"));
        }
        self.failure(traced, self.rules.exact, origin)
            .noting(note)
            .noting((!is_steady).then_some(UNSTEADY))
            .noting(first.inherits_data.then_some(INHERITED))
    }

    /// Whether `token` was printed by this test, though perhaps by another search in it.
    pub fn may_own(&self, token: &Token) -> bool {
        token.owner.test == self.owner.test
    }

    /// Replays `token`, unless it belongs to another search.
    pub fn replay(&self, token: &Token, body: &dyn Fn()) -> Option<Failure> {
        if !self.may_own(token) {
            return None;
        }
        // Inside `proptest!`, the same search comes after a different number of others each time.
        self.try_token(token, body, token.owner == self.owner)
    }

    /// Replays `token`, whoever printed it.
    pub fn replay_here(&self, token: &Token, body: &dyn Fn()) -> Failure {
        self.try_token(token, body, true).expect("a search's own token always fails it")
    }

    /// The trace of the run that follows `schedule`.
    pub fn trace(&self, schedule: &[Decision], body: &dyn Fn()) -> Trace {
        let (record, _) = self.run_traced(&self.rules, self.program(body), schedule, &|_| true);
        Trace::new(record).announced()
    }

    /// `None` if the token does not fit, and may be another search's.
    fn try_token(&self, token: &Token, body: &dyn Fn(), is_own: bool) -> Option<Failure> {
        let mut rules = self.rules.clone();
        rules.exact = token.exact;
        let fails_alike = |record: &Record| record.cause().map(FailureKind::of) == Some(token.kind);
        let (traced, note) =
            self.run_traced(&rules, self.program(body), &token.schedule, &fails_alike);
        let fits = fails_alike(&traced)
            && traced.schedule == token.schedule
            && self.input.is_some() == token.input.is_some();
        self.has_failed.set(fits || is_own);
        self.has_failed.get().then(|| match traced.cause() {
            Some(_) => {
                let failure = self.failure(traced, token.exact, "replayed from its token".into());
                failure.noting(note).noting((!fits).then_some(TOKEN_DRIFTED))
            }
            None => nondeterminism::stale_token(token),
        })
    }

    /// Runs with the trace on. The program's `tracing` events are in it, or else a note says why not.
    fn run_traced(
        &self,
        rules: &Rules,
        program: Program<'_>,
        schedule: &[Decision],
        is_expected: &dyn Fn(&Record) -> bool,
    ) -> (Record, Option<&'static str>) {
        let is_faithful = |record: &Record| record.schedule == schedule && is_expected(record);
        let (heard, has_logged) = listen(|| program.trace(rules, schedule));
        if !has_logged || is_faithful(&heard) {
            return (heard, None);
        }
        // An event whose fields load an atomic takes steps that the search never saw.
        let _quiet = silence();
        let unheard = program.trace(rules, schedule);
        let note = is_faithful(&unheard).then_some(EVENTS_TAKE_STEPS);
        (unheard, note)
    }

    fn failure(&self, traced: Record, exact: bool, origin: String) -> Failure {
        let kind = traced.cause().map_or(FailureKind::Nondeterminism, FailureKind::of);
        let (input, recipe) = self.input.clone().unzip();
        let schedule = traced.schedule.clone();
        let token = Token { owner: self.owner, kind, exact, input: recipe, schedule }.to_string();
        let ticket = Ticket { token, test: self.test.clone(), origin, input };
        Failure::new(kind, Trace::new(traced).announced(), Some(ticket))
    }

    /// A traced replay of `first` that goes another way, if one can be had in a few tries.
    fn stray_replay(&self, program: Program<'_>, first: &Record) -> Record {
        let _quiet = silence();
        let replay = || program.trace(&self.rules, &first.schedule);
        let replays = std::iter::repeat_with(replay).take(confirmations(first));
        // A step that differs points at the cause better than an end that does.
        let oddness = |run: &Record| (run.footprints != first.footprints, !run.is_like(first));
        replays.max_by_key(oddness).unwrap_or_else(replay)
    }
}

/// How often a failure must come back before its token is handed out. Long runs get fewer tries.
fn confirmations(record: &Record) -> usize {
    (200_000 / record.steps.max(1)).min(12) as usize
}

impl Drop for Case {
    fn drop(&mut self) {
        PASSED.update(|passed| passed.wrapping_add((!self.has_failed.get()).into()));
    }
}
