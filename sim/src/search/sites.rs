//! Priorities for source lines.

use super::Chance;
use super::chance::{scramble, site_key};
use super::ladder::{Ranking, Rung, TOP};
use crate::engine::{Op, Scene, ThreadId};

pub struct Sites {
    salt: u64,
}

impl Sites {
    pub fn new(chance: &mut Chance) -> Self {
        Self { salt: u64::from(chance.bits()) << 32 }
    }
}

impl Ranking for Sites {
    #[inline]
    fn rank(&mut self, scene: Scene<'_>, _: ThreadId, op: &Op, chance: &mut Chance) -> Rung {
        if scene.is_tired() {
            return chance.below(TOP.into()) as Rung;
        }
        (scramble(self.salt ^ site_key(op.site)) >> 58) as Rung
    }
}
