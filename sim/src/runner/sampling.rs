//! Shares a sampling search out among workers.
//!
//! Runs come in batches. A batch depends on the seed and its own number alone, and results are
//! booked in the order of the batches. So it does not matter who runs which, or when.

use super::plan::Budget;
use super::{Plan, Sim, Tally};
use crate::api::run_main;
use crate::engine::{Engine, Site, Verdict};
use crate::host::{ORIGIN, with_engine};
use crate::report::silence;
use crate::search::{BATCH, Sampler};
use crate::shrink::Found;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::thread;

/// More would only use up the OS's threads.
const MAX_WORKERS: u64 = 1024;

struct Search<'a> {
    sim: &'a Sim,
    plan: &'a Plan,
    site: Site,
    body: &'a (dyn Fn() + Sync),
    budget: Budget,
    next_batch: AtomicU64,
    /// No run from this one on is needed. It only ever falls.
    end: AtomicU64,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    booked: u64,
    /// Batches that are done, but come after one that is not.
    early: BTreeMap<u64, Result<Tally, Found>>,
    tally: Tally,
    found: Option<Found>,
}

impl Sim {
    /// Samples runs of `body` until one fails or the budget is spent.
    pub(crate) fn search(
        &self,
        plan: &Plan,
        site: Site,
        body: &(dyn Fn() + Sync),
    ) -> Result<Tally, Found> {
        let budget = plan.budget();
        let search = Search {
            sim: self,
            plan,
            site,
            body,
            budget,
            next_batch: AtomicU64::new(0),
            end: AtomicU64::new(budget.runs),
            ledger: Mutex::default(),
        };
        match budget.runs.div_ceil(BATCH).min(plan.workers as u64).min(MAX_WORKERS) {
            0 | 1 => search.work(),
            workers => search.work_together(workers),
        }
        let ledger = search.ledger.into_inner().unwrap_or_else(PoisonError::into_inner);
        ledger.found.map_or(Ok(ledger.tally), Err)
    }
}

impl Search<'_> {
    fn work_together(&self, workers: u64) {
        let (test, origin) = (thread::current(), ORIGIN.get());
        let work = || {
            ORIGIN.set(origin);
            self.work();
        };
        thread::scope(|scope| {
            for worker in 2..=workers {
                let name = format!("{} (worker {worker})", test.name().unwrap_or("search"));
                // The others do the share of a worker that cannot start.
                let _ = thread::Builder::new().name(name).spawn_scoped(scope, work);
            }
            self.work();
        });
    }

    fn work(&self) {
        let _quiet = silence();
        with_engine(|engine| {
            let mut sampler = Sampler::new(self.sim.strategy);
            // A batch that is claimed is booked, even if empty, or it would hold up later ones.
            while self.needs(self.next_batch.load(SeqCst) * BATCH) {
                let batch = self.next_batch.fetch_add(1, SeqCst);
                sampler.begin_batch(self.plan.seed, self.plan.shard.batch(batch));
                self.book(batch, self.run_batch(engine, &mut sampler, batch));
            }
        });
    }

    fn needs(&self, run: u64) -> bool {
        run < self.end.load(SeqCst)
    }

    fn run_batch(
        &self,
        engine: &mut Engine,
        sampler: &mut Sampler,
        batch: u64,
    ) -> Result<Tally, Found> {
        let mut tally = Tally::default();
        let main = || run_main(self.body);
        for run in (batch * BATCH..(batch + 1) * BATCH).take_while(|&run| self.needs(run)) {
            match sampler.run(engine, &self.sim.rules, self.site, &main) {
                Verdict::Passed => tally.record(engine),
                Verdict::Discarded => tally.record_discarded(engine),
                Verdict::Failed(cause) => {
                    self.end.fetch_min(run + 1, SeqCst);
                    return Err(Found::new(engine, cause, run + 1));
                }
            }
            if self.budget.is_late() {
                self.end.store(0, SeqCst);
            }
        }
        Ok(tally)
    }

    fn book(&self, batch: u64, result: Result<Tally, Found>) {
        let ledger = &mut *self.ledger.lock().unwrap_or_else(PoisonError::into_inner);
        ledger.early.insert(batch, result);
        while ledger.found.is_none() && ledger.tally.steps < self.budget.steps {
            match ledger.early.remove(&ledger.booked) {
                Some(Ok(tally)) => ledger.tally.add(tally),
                Some(Err(found)) => ledger.found = Some(found),
                None => return,
            }
            ledger.booked += 1;
        }
        self.end.store(0, SeqCst);
    }
}
