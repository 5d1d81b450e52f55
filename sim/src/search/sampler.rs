//! Makes the runs of a batch.

use super::ladder::{Ladder, Ranked};
use super::odds::Odds;
use super::pct::Pct;
use super::pos::Pos;
use super::random::RandomWalk;
use super::sites::Sites;
use super::{Chance, Scheduler, Strategy, portfolio};
use crate::engine::{Chooser, Engine, Fault, Pick, Rules, Scene, Site, StepId, ThreadId, Verdict};

/// How many runs learn from each other.
pub const BATCH: u64 = 64;

/// Makes runs by one [`Strategy`].
pub struct Sampler {
    strategy: Strategy,
    dice: Dice,
    runs: usize,
    /// How many steps the batch's first run took.
    length: StepId,
    ladder: Ladder,
    pct: Pct,
}

/// Answers every question but who runs next.
struct Dice {
    chance: Chance,
    stale: Odds,
    faults: [Odds; Fault::Point as usize + 1],
}

impl Dice {
    fn new(chance: Chance) -> Self {
        Self { chance, stale: Odds::default(), faults: Default::default() }
    }
}

impl Sampler {
    pub fn new(strategy: Strategy) -> Self {
        let dice = Dice::new(Chance::new(0, 0));
        Self { strategy, dice, runs: 0, length: 0, ladder: Ladder::default(), pct: Pct::default() }
    }

    /// Forgets all earlier runs.
    pub fn begin_batch(&mut self, seed: u64, batch: u64) {
        (self.dice, self.runs) = (Dice::new(Chance::new(seed, batch)), 0);
    }

    pub fn run(
        &mut self,
        engine: &mut Engine,
        rules: &Rules,
        site: Site,
        body: &dyn Fn(),
    ) -> Verdict {
        let Self { dice, ladder, pct, length, .. } = self;
        dice.faults.iter_mut().chain([&mut dice.stale]).for_each(Odds::next_run);
        let mut execute = |chooser: &mut dyn Chooser| engine.execute(rules, chooser, site, body);
        let strategy = match self.strategy {
            // A fair run shows how long runs are.
            _ if self.runs == 0 => Strategy::Random,
            Strategy::Portfolio => portfolio::turn(self.runs),
            strategy => strategy,
        };
        let overdue = length.saturating_mul(4).saturating_add(1024);
        let verdict = match strategy {
            Strategy::Random | Strategy::Portfolio => {
                execute(&mut Player::new(RandomWalk::new(1), dice, StepId::MAX))
            }
            Strategy::Pct { depth } => {
                let pct = pct.start(depth, *length, &mut dice.chance);
                execute(&mut Player::new(Ranked::new(ladder, pct), dice, overdue))
            }
            Strategy::Pos => execute(&mut Player::new(Ranked::new(ladder, Pos), dice, overdue)),
            Strategy::Sites => {
                let sites = Sites::new(&mut dice.chance);
                execute(&mut Player::new(Ranked::new(ladder, sites), dice, overdue))
            }
        };
        if self.runs == 0 {
            self.length = engine.steps();
        }
        self.runs += 1;
        verdict
    }
}

/// The chooser of one run.
struct Player<'a, S> {
    scheduler: S,
    dice: &'a mut Dice,
    /// A run that gets this long may be starving a thread, so a fair scheduler takes over.
    overdue: StepId,
    fair: RandomWalk,
}

impl<'a, S> Player<'a, S> {
    fn new(scheduler: S, dice: &'a mut Dice, overdue: StepId) -> Self {
        Self { scheduler, dice, overdue, fair: RandomWalk::new(4) }
    }
}

impl<S: Scheduler> Chooser for Player<'_, S> {
    fn next(&mut self, scene: Scene<'_>) -> Option<ThreadId> {
        Some(if scene.steps() < self.overdue {
            self.scheduler.next(scene, &mut self.dice.chance)
        } else {
            self.fair.next(scene, &mut self.dice.chance)
        })
    }

    fn stall(&mut self, scene: Scene<'_>, _: ThreadId) -> bool {
        self.pick(scene, Pick::Fault(Fault::Stall), 2) == 1
    }

    fn write(&mut self, scene: Scene<'_>) -> u32 {
        let Dice { chance, stale, .. } = self.dice;
        if !stale.fires(chance) {
            return 0;
        }
        let older = || scene.candidates(scene.current()).skip(1);
        let index = chance.below(older().count() as u32);
        older().nth(index as usize).map_or(0, |write| write.age)
    }

    fn pick(&mut self, _: Scene<'_>, pick: Pick, options: u32) -> u32 {
        let Dice { chance, faults, .. } = self.dice;
        match pick {
            Pick::Fault(fault) => faults[fault as usize].fires(chance).into(),
            Pick::Waiter | Pick::Deadline | Pick::Value => chance.below(options),
        }
    }
}
