//! How often stale reads, stalls and faults happen in one run.

use super::Chance;
use super::survey::Line;

/// Whether one kind of departure happens, each time that it could.
///
/// A bug may need one departure among thousands of chances, three in a row, or one on a certain
/// line and none elsewhere. So each run draws a policy of its own.
#[derive(Default)]
pub struct Odds {
    /// Drawn at the run's first chance.
    policy: Option<Policy>,
    chances: u32,
    /// The most chances that an earlier run of the batch had.
    usual_chances: u32,
}

struct Policy {
    /// Out of 2^32.
    rate: u32,
    /// Only lines whose salted hash has none of these bits depart.
    mask: u32,
    salt: u32,
}

impl Policy {
    fn draw(chances: u32, chance: &mut Chance) -> Self {
        const OFTEN: u32 = u32::MAX / 4 * 3;
        let (rate, one_line_in) = match chance.below(8) {
            0 | 1 => (0, 1),
            2..=4 => (OFTEN / chance.scale(chances.max(2)), 1),
            _ => (OFTEN / chance.scale(chances / 8), 2 * chance.scale((chances / 4).min(16))),
        };
        Self { rate, mask: one_line_in - 1, salt: chance.bits() }
    }
}

impl Odds {
    pub fn next_run(&mut self) {
        self.usual_chances = self.usual_chances.max(self.chances);
        (self.policy, self.chances) = (None, 0);
    }

    #[inline]
    pub fn fires(&mut self, line: Line, chance: &mut Chance) -> bool {
        self.chances = self.chances.saturating_add(1);
        let Policy { rate, mask, salt } =
            self.policy.get_or_insert_with(|| Policy::draw(self.usual_chances, chance));
        let fires = *rate > 0 && line.salted(*salt) & *mask == 0 && chance.bits() < *rate;
        if fires {
            // A program may rely on its retries getting through in the end.
            *rate -= *rate / 16;
        }
        fires
    }
}
