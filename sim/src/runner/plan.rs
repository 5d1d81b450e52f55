//! The settings that the environment may supply.

use super::Sim;
use crate::host::{ORIGIN, say};
use crate::report::Token;
use std::env::{self, VarError};
use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

pub const DEFAULT_RUNS: u64 = 10_000;
const DEFAULT_STEPS: u64 = 1_000_000;

/// Where one search starts, and how far it goes.
#[derive(Clone, Debug)]
pub struct Plan {
    pub seed: u64,
    /// From `SEED`, so it may belong to another test.
    pub token: Option<Token>,
    pub runs: Option<u64>,
    pub time: Option<Duration>,
    pub workers: usize,
    pub shard: Shard,
}

impl Plan {
    /// The limits of a search that starts now.
    pub fn budget(&self) -> Budget {
        let (runs, steps) = match (self.runs, self.time) {
            (None, None) => (DEFAULT_RUNS, DEFAULT_STEPS),
            (runs, _) => (runs.unwrap_or(u64::MAX), u64::MAX),
        };
        let deadline = self.time.and_then(|time| Instant::now().checked_add(time));
        Budget { runs, steps, deadline }
    }
}

/// A search ends at the first of these limits that it reaches.
#[derive(Clone, Copy)]
pub struct Budget {
    pub runs: u64,
    pub steps: u64,
    deadline: Option<Instant>,
}

impl Budget {
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// One of several searches that share no run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1.
    pub index: u32,
    pub count: u32,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    pub fn new(index: u32, count: u32) -> Result<Self, String> {
        let shard = (1..=count).contains(&index).then_some(Self { index, count });
        shard.ok_or_else(|| "shards are numbered from 1 to their count, as in 2/4".into())
    }

    /// The number that this shard's `nth` batch has in the whole search.
    pub fn batch(self, nth: u64) -> u64 {
        nth.wrapping_mul(self.count.into()).wrapping_add(u64::from(self.index) - 1)
    }
}

enum Seed {
    Number(u64),
    Token(Token),
}

impl Sim {
    /// Fills in from the environment what the code left unset. Panics on a bad value.
    #[track_caller]
    pub(crate) fn plan(&self) -> Plan {
        let (seed, token) = match variable("SEED", parse_seed) {
            Some(Seed::Number(seed)) => (seed, None),
            Some(Seed::Token(token)) => (0, Some(token)),
            None => (0, None),
        };
        let plan = Plan {
            seed: self.seed.unwrap_or(seed),
            token,
            runs: self.runs.or(variable("REPLAIT_RUNS", parse_count)),
            time: self.time.or(variable("REPLAIT_TIME", parse_time)),
            workers: self.workers.or(variable("REPLAIT_WORKERS", parse_workers)).unwrap_or(1),
            shard: self.shard.or(variable("REPLAIT_SHARD", parse_shard)).unwrap_or(Shard::WHOLE),
        };
        ORIGIN.set((plan.seed, plan.shard.index, plan.shard.count));
        plan
    }
}

/// A variable that is empty counts as unset, which is how CI matrices leave one out.
#[track_caller]
fn variable<T>(name: &str, parse: fn(&str) -> Result<T, String>) -> Option<T> {
    let value = match env::var(name) {
        Ok(value) => value,
        Err(VarError::NotPresent) => return None,
        Err(VarError::NotUnicode(value)) => value.to_string_lossy().into_owned(),
    };
    let text = value.trim_matches(|c: char| c.is_whitespace() || "\"'`".contains(c));
    match (!text.is_empty()).then(|| parse(&text.to_lowercase()))? {
        Ok(parsed) => Some(parsed),
        Err(error) => panic!("{name}={value:?} is not valid: {error}"),
    }
}

fn parse_seed(text: &str) -> Result<Seed, String> {
    let text = text.trim_prefix("seed=");
    if text == "random" {
        return Ok(Seed::Number(*RANDOM_SEED));
    }
    if let Some(number) = parse_number(text) {
        return Ok(Seed::Number(number));
    }
    text.parse().map(Seed::Token).map_err(|error| {
        format!("expected a number below 2^64, `random`, or a failure's token ({error})")
    })
}

/// One for the process, so that one line of output repeats every test in it.
static RANDOM_SEED: LazyLock<u64> = LazyLock::new(|| {
    let seed = RandomState::new().hash_one(());
    say(format_args!("SEED=random is SEED={seed}"));
    seed
});

fn parse_number(text: &str) -> Option<u64> {
    let digits = text.replace(['_', ','], "");
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok(),
    }
}

fn parse_count(text: &str) -> Result<u64, String> {
    let count = parse_number(text).filter(|&count| count > 0);
    count.ok_or_else(|| "expected a whole number, at least 1".into())
}

fn parse_workers(text: &str) -> Result<usize, String> {
    if text == "auto" {
        return Ok(std::thread::available_parallelism().map_or(1, usize::from));
    }
    let count = parse_count(text).map_err(|error| error + ", or `auto`")?;
    Ok(count.try_into().unwrap_or(usize::MAX))
}

fn parse_time(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|number| Duration::try_from_secs_f64(number).ok());
    let time = seconds.or_else(|| humantime::parse_duration(text).ok());
    time.ok_or_else(|| "expected a time such as 500ms, 30s or 1h 30m".into())
}

fn parse_shard(text: &str) -> Result<Shard, String> {
    let number = |text: &str| text.trim().parse().ok();
    let parts = text.split_once('/').and_then(|(index, count)| number(index).zip(number(count)));
    let (index, count) = parts.ok_or("expected an index and a count, as in 2/4")?;
    Shard::new(index, count)
}
