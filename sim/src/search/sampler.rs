//! Makes the runs of a batch.

use super::focus::Focus;
use super::ladder::{Ladder, Ranked, Ranking};
use super::pct::Pct;
use super::player::{Dice, Player};
use super::pos::Pos;
use super::random::RandomWalk;
use super::sites::Sites;
use super::survey::Survey;
use super::uniform::Uniform;
use super::{Chance, Strategy, portfolio};
use crate::engine::{Chooser, Engine, Rules, Site, StepId, Verdict};

/// How many runs learn from each other.
pub const BATCH: u64 = 64;

/// One run in so many is a random walk that the [`Survey`] observes, beginning with the first.
const SURVEY_EVERY: usize = 16;

/// Makes runs by one [`Strategy`].
#[derive(Default)]
pub struct Sampler {
    strategy: Strategy,
    runs: usize,
    table: Table,
    pct: Pct,
    sites: Sites,
    uniform: Uniform,
}

/// What every strategy plays with.
#[derive(Default)]
struct Table {
    dice: Dice,
    survey: Survey,
    ladder: Ladder,
}

type Execute<'a> = dyn FnMut(&mut dyn Chooser) -> Verdict + 'a;

impl Sampler {
    pub fn new(strategy: Strategy) -> Self {
        Self { strategy, ..Self::default() }
    }

    /// Forgets all earlier runs.
    pub fn begin_batch(&mut self, seed: u64, batch: u64) {
        self.runs = 0;
        self.table.dice = Dice::new(Chance::new(seed, batch));
        self.table.survey.forget();
        self.sites.rewind();
    }

    pub fn run(
        &mut self,
        engine: &mut Engine,
        rules: &Rules,
        site: Site,
        body: &dyn Fn(),
    ) -> Verdict {
        let Self { table, pct, sites, uniform, .. } = self;
        let Table { dice, survey, .. } = table;
        let run = self.runs;
        self.runs += 1;
        dice.next_run();
        let execute = &mut |chooser: &mut dyn Chooser| engine.execute(rules, chooser, site, body);
        if run.is_multiple_of(SURVEY_EVERY) && self.strategy != Strategy::Random {
            let observer = survey.observe(RandomWalk::new(dice.chance.scale(8)));
            let verdict = execute(&mut Player::new(observer, dice, StepId::MAX));
            survey.conclude(engine.steps());
            return verdict;
        }
        let chance = &mut dice.chance;
        let is_mixed = self.strategy == Strategy::Portfolio;
        match if is_mixed { portfolio::turn(run) } else { self.strategy } {
            Strategy::Pct { depth } => {
                let pct = pct.start(depth, survey.length, chance);
                table.play(pct, execute)
            }
            Strategy::Pos => table.play(Pos, execute),
            Strategy::Sites => {
                let sites = sites.start(survey.length, chance);
                table.play(sites, execute)
            }
            Strategy::Uniform => {
                let uniform = uniform.start(survey, chance);
                table.play(uniform, execute)
            }
            Strategy::Random | Strategy::Portfolio => {
                execute(&mut Player::new(RandomWalk::new(1), dice, StepId::MAX))
            }
        }
    }
}

impl Table {
    fn play(&mut self, ranking: impl Ranking, execute: &mut Execute<'_>) -> Verdict {
        let ranking = Focus::new(ranking, &self.survey, &mut self.dice.chance);
        let overdue = self.survey.length.saturating_mul(4).saturating_add(1024);
        execute(&mut Player::new(Ranked::new(&mut self.ladder, ranking), &mut self.dice, overdue))
    }
}
