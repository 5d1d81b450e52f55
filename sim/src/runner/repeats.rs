//! A search that also checks whether each run can be repeated.

use super::Sim;
use super::plan::DEFAULT_RUNS;
use crate::api::run_main;
use crate::engine::{Replay, Verdict};
use crate::host::with_engine;
use crate::report::{Failure, silence};
use crate::search::{BATCH, Sampler};
use crate::shrink::Found;
use std::panic::Location;
use std::time::Instant;

impl Sim {
    /// Samples runs of `body`, and replays each at once. It fails if the two take different steps.
    #[doc(hidden)]
    #[track_caller]
    pub fn try_check_twice(&self, body: &dyn Fn()) -> Result<(), Failure> {
        let (plan, case, site) = (self.plan(), self.case(), Location::caller());
        if let Some(failure) = self.replay_token(&plan, &case, body) {
            return Err(failure);
        }
        let (main, start, quiet) = (|| run_main(body), Instant::now(), silence());
        let has_time = |_: &u64| plan.time.is_none_or(|time| start.elapsed() < time);
        let result = with_engine(|engine| {
            let mut sampler = Sampler::new(self.strategy);
            for run in (0..plan.runs.unwrap_or(DEFAULT_RUNS)).take_while(has_time) {
                if run % BATCH == 0 {
                    sampler.begin_batch(plan.seed, plan.shard.batch(run / BATCH));
                }
                if let Verdict::Failed(cause) = sampler.run(engine, &self.rules, site, &main) {
                    return Err(Found::new(engine, cause, run + 1));
                }
                let (steps, first) = (engine.steps(), engine.footprints().to_vec());
                let mut replay = Replay::new(engine.schedule().iter().copied());
                if let Verdict::Failed(cause) =
                    engine.execute(&self.rules, &mut replay, site, &main)
                {
                    return Err(Found::new(engine, cause, run + 1));
                }
                if engine.steps() != steps || engine.footprints() != first {
                    let same =
                        first.iter().zip(engine.footprints()).take_while(|(a, b)| a == b).count();
                    return Ok(Some((same + 1, first.get(same).map_or(site, |it| it.1))));
                }
            }
            Ok(None)
        });
        drop(quiet);
        let strayed = result.map_err(|found| case.explain(found, body))?;
        strayed.map_or(Ok(()), |(step, expected)| Err(Failure::strayed(step, expected)))
    }
}
