//! Makes the runs of a batch.

use super::ambush::Ambush;
use super::focus::Focus;
use super::grain::Grain;
use super::ladder::Ladder;
use super::patience::Patience;
use super::pct::Pct;
use super::player::{Dice, Player};
use super::pos::Pos;
use super::random::RandomWalk;
use super::ranked::{Ranked, Ranking};
use super::sites::Sites;
use super::survey::Survey;
use super::uniform::Uniform;
use super::{Chance, Strategy, portfolio};
use crate::engine::{Chooser, Engine, Rules, Site, StepId, Verdict};

/// How many runs share what they learn. The first is a random walk that the [`Survey`] observes.
pub const BATCH: u64 = 64;

/// Makes runs by one [`Strategy`].
#[derive(Default)]
pub struct Sampler {
    strategy: Strategy,
    runs: usize,
    table: Table,
    pct: Pct,
    uniform: Uniform,
}

/// What every strategy plays with.
#[derive(Default)]
struct Table {
    dice: Dice,
    survey: Survey,
    ladder: Ladder,
    ambush: Ambush,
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
        self.table.ambush.begin_batch(&mut self.table.dice.chance);
    }

    pub fn run(
        &mut self,
        engine: &mut Engine,
        rules: &Rules,
        site: Site,
        body: &dyn Fn(),
    ) -> Verdict {
        let Self { table, pct, uniform, .. } = self;
        let Table { dice, survey, ambush, .. } = table;
        let run = self.runs;
        self.runs += 1;
        dice.next_run();
        let execute = &mut |chooser: &mut dyn Chooser| engine.execute(rules, chooser, site, body);
        if run == 0 && self.strategy != Strategy::Random {
            let observer = survey.observe(RandomWalk::new(dice.chance.scale(8)));
            let verdict = execute(&mut Player::new(observer, dice, StepId::MAX));
            survey.conclude(engine.steps());
            return verdict;
        }
        let (chance, length) = (&mut dice.chance, survey.length);
        let (strategy, has_ambush) = match self.strategy {
            Strategy::Portfolio => portfolio::turn(run),
            Strategy::Ambush => (Strategy::Pct { depth: 1 }, true),
            strategy => (strategy, false),
        };
        let grain = Grain::draw(survey, chance);
        ambush.disarm();
        if has_ambush {
            ambush.arm(survey, grain, chance);
        }
        match strategy {
            Strategy::Pct { depth } => {
                let pct = pct.start(depth, length, chance);
                table.play(pct, grain, execute)
            }
            Strategy::Pos => table.play(Pos, grain, execute),
            Strategy::Sites => {
                let sites = Sites::new(length, chance);
                table.play(sites, grain, execute)
            }
            Strategy::Uniform => {
                let uniform = uniform.start(survey, grain, chance);
                table.play(uniform, grain, execute)
            }
            _ => execute(&mut Player::new(RandomWalk::new(1), dice, StepId::MAX)),
        }
    }
}

impl Table {
    fn play(&mut self, ranking: impl Ranking, grain: Grain, execute: &mut Execute<'_>) -> Verdict {
        let Self { dice, survey, ladder, ambush } = self;
        let ranking = Focus::new(ambush.around(ranking, survey), survey, &mut dice.chance);
        let patience = Patience::draw(survey.length, &mut dice.chance);
        let overdue = patience.overdue(survey.length);
        execute(&mut Player::new(Ranked::new(ladder, ranking, grain, patience), dice, overdue))
    }
}
