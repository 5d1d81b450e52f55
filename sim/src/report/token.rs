//! The text after `SEED=` that replays one failure.
//!
//! A token is `r1-` and a list of numbers, of which the last is a checksum. Each is written in base
//! 16, low digit first, with `0`–`f` for its last digit and `g`–`v` for the others.

use super::FailureKind;
use crate::engine::{Decision, Position, Question, Schedule, ThreadId};
use crate::shrink::Recipe;
use std::fmt::{self, Write};
use std::hash::Hasher;
use std::str::FromStr;

const PREFIX: &str = "r1-";
const QUESTIONS: [Question; 4] = [Question::Next, Question::Stall, Question::Write, Question::Pick];

/// All that it takes to run a failure again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token {
    pub(super) owner: Owner,
    pub(super) kind: FailureKind,
    pub(super) exact: bool,
    pub(crate) input: Option<Recipe>,
    pub(super) schedule: Schedule,
}

/// Which search a token belongs to, in terms that outlast an edit of the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Owner {
    /// A digest of the names of the test and of its file.
    pub test: u32,
    /// How many searches had passed in that test.
    pub passed: u32,
}

/// Why some text is not a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenError {
    NotAToken,
    Damaged,
}

impl fmt::Display for TokenError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotAToken => write!(f, "a token starts with `{PREFIX}`"),
            Self::Damaged => write!(f, "the token is cut short or mistyped"),
        }
    }
}

/// A hash of `bits` bits that is the same on every machine.
pub(super) fn digest(text: &str, bits: u32) -> u32 {
    let mut hasher = fnv::FnvHasher::default();
    hasher.write(text.as_bytes());
    let hash = hasher.finish();
    (hash ^ hash >> 32) as u32 % (1 << bits)
}

fn checksum(digits: &str) -> String {
    format!("{:04x}", digest(digits, 16))
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flags = (self.kind as u64) << 2 | u64::from(self.exact) << 1;
        let flags = flags | u64::from(self.input.is_some());
        let mut numbers = vec![self.owner.test.into(), self.owner.passed.into(), flags];
        if let Some(Recipe { seed, moves }) = &self.input {
            numbers.extend([*seed, moves.len() as u64]);
            numbers.extend(moves.iter().map(|&count| u64::from(count)));
        }
        for Decision { at, answer } in &self.schedule {
            let question = u64::from(at.nth) << 2 | at.question as u64;
            // Wrapping makes `PASS_TIME` a small number.
            let answer = answer.wrapping_add(1);
            numbers.extend([at.thread.0.into(), at.step.into(), question, answer.into()]);
        }
        let mut digits = String::new();
        for mut number in numbers {
            while number >= 16 {
                digits.push(char::from(b'g' + (number % 16) as u8));
                number /= 16;
            }
            write!(digits, "{number:x}")?;
        }
        write!(f, "{PREFIX}{digits}{}", checksum(&digits))
    }
}

impl FromStr for Token {
    type Err = TokenError;

    fn from_str(text: &str) -> Result<Self, TokenError> {
        let text = text.trim().to_ascii_lowercase();
        let rest = text.strip_prefix(PREFIX).ok_or(TokenError::NotAToken)?;
        rest.split_at_checked(rest.len().saturating_sub(4))
            .filter(|(digits, sum)| checksum(digits) == *sum)
            .and_then(|(digits, _)| Reader(digits.chars()).token())
            .ok_or(TokenError::Damaged)
    }
}

struct Reader<'a>(std::str::Chars<'a>);

impl Reader<'_> {
    fn token(&mut self) -> Option<Token> {
        let owner = Owner { test: self.number()?, passed: self.number()? };
        let flags: usize = self.number()?;
        let kind = *FailureKind::ALL.get(flags >> 2)?;
        let input = if flags & 1 != 0 { Some(self.recipe()?) } else { None };
        let mut schedule = Schedule::new();
        while !self.0.as_str().is_empty() {
            schedule.push(self.decision()?);
        }
        Some(Token { owner, kind, exact: flags & 2 != 0, input, schedule })
    }

    fn recipe(&mut self) -> Option<Recipe> {
        let (seed, count): (_, usize) = (self.number()?, self.number()?);
        Some(Recipe { seed, moves: (0..count).map(|_| self.number()).collect::<Option<_>>()? })
    }

    fn decision(&mut self) -> Option<Decision> {
        let (thread, step) = (ThreadId(self.number()?), self.number()?);
        let asked: u64 = self.number()?;
        let (question, nth) = (QUESTIONS[asked as usize % 4], (asked >> 2).try_into().ok()?);
        let answer = self.number::<u32>()?.wrapping_sub(1);
        Some(Decision { at: Position { thread, step, question, nth }, answer })
    }

    fn number<T: TryFrom<u64>>(&mut self) -> Option<T> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(4) {
            let digit = u64::from(self.0.next()?.to_digit(32)?);
            number |= (digit % 16) << shift;
            if digit < 16 {
                return number.try_into().ok();
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use proptest::{collection::vec, option, sample::select};
    use std::sync::atomic::Ordering::Relaxed;

    fn tokens() -> impl Strategy<Value = Token> {
        let decision = (any::<[u32; 4]>(), select(&QUESTIONS[..])).prop_map(
            |([thread, step, nth, answer], question)| Decision {
                at: Position { thread: ThreadId(thread), step, question, nth },
                answer,
            },
        );
        let recipe = any::<(u64, Vec<u16>)>().prop_map(|(seed, moves)| Recipe { seed, moves });
        let kind = select(&FailureKind::ALL[..]);
        (any::<(u32, u32, bool)>(), kind, option::of(recipe), vec(decision, 0..5)).prop_map(
            |((test, passed, exact), kind, input, schedule)| {
                let owner = Owner { test, passed };
                Token { owner, kind, exact, input, schedule }
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(0),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_token_survives_printing_spaces_and_capitals(token in tokens()) {
            let text = format!(" {token}\n").to_uppercase();
            prop_assert_eq!(text.parse(), Ok(token));
        }

        #[test]
        fn a_token_that_is_cut_short_is_refused(token in tokens(), cut in 1..8_usize) {
            let text = token.to_string();
            prop_assert_eq!(text[..text.len() - cut].parse::<Token>(), Err(TokenError::Damaged));
        }

        #[test]
        fn any_token_replays_to_a_failure(mut token in tokens(), small in any::<bool>()) {
            // Large numbers name no step of the run, so their answers would never be tried.
            for Decision { at, .. } in token.schedule.iter_mut().filter(|_| small) {
                (at.thread.0, at.step, at.nth) = (at.thread.0 % 2, at.step % 5, 0);
            }
            let outcome = crate::Sim::new().replay(&token.to_string()).try_check_with(0..9, |n| {
                let value = crate::sync::atomic::AtomicI32::new(0);
                let swap = || value.swap(n + crate::choose(2) as i32, Relaxed);
                crate::thread::scope(|scope| _ = (scope.spawn(swap), swap()));
            });
            prop_assert_eq!(outcome.unwrap_err().kind(), FailureKind::Nondeterminism);
        }

        #[test]
        fn other_text_is_refused(text in "(r1-)?(?s:.){0,30}") {
            prop_assert!(text.parse::<Token>().is_err());
        }

        #[test]
        fn any_digits_with_a_right_checksum_are_refused_or_read(digits in "[0-9a-wé]{0,40}") {
            match format!("{PREFIX}{digits}{}", checksum(&digits)).parse::<Token>() {
                Ok(token) => prop_assert_eq!(token.to_string().parse(), Ok(token)),
                Err(error) => prop_assert_eq!(error, TokenError::Damaged),
            }
        }
    }
}
