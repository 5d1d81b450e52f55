//! How often stale reads, stalls and faults happen in one run.

use super::Chance;

/// Whether one kind of departure happens, each time that it could.
///
/// The right rate depends on the program: a bug may need one departure among thousands of chances,
/// or three in a row. So each run draws a rate of its own.
#[derive(Default)]
pub struct Odds {
    /// Out of 2^32, once it is drawn.
    rate: Option<u32>,
    chances: u32,
    /// The most chances that an earlier run of the batch had.
    usual_chances: u32,
}

impl Odds {
    pub fn next_run(&mut self) {
        *self = Self { usual_chances: self.usual_chances.max(self.chances), ..Self::default() };
    }

    #[inline]
    pub fn fires(&mut self, chance: &mut Chance) -> bool {
        self.chances = self.chances.saturating_add(1);
        let rate = self.rate.get_or_insert_with(|| match chance.below(4) {
            0 => 0,
            _ => u32::MAX / 4 * 3 / chance.scale(self.usual_chances.max(2)),
        });
        let fires = *rate > 0 && chance.bits() < *rate;
        if fires {
            // A program may rely on its retries getting through in the end.
            *rate -= *rate / 16;
        }
        fires
    }
}
