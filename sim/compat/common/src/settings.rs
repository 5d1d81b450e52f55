//! The assumptions that both peers make, and the switch that lifts them.

use replait::{Fault, Sim};
use std::env;
use std::sync::LazyLock;
use std::time::Duration;

/// Whether `REPLAIT_STRICT` asks for replait's own defaults in place of the peer's assumptions.
///
/// # Panics
///
/// If the variable says neither yes nor no.
pub fn is_strict() -> bool {
    static STRICT: LazyLock<Result<bool, String>> = LazyLock::new(|| {
        let text = variable("REPLAIT_STRICT").unwrap_or_default();
        match text.to_lowercase().as_str() {
            "1" | "true" | "yes" | "on" => Ok(true),
            "" | "0" | "false" | "no" | "off" => Ok(false),
            _ => Err(format!("REPLAIT_STRICT={text:?} is not valid: expected 1 or 0")),
        }
    });
    *STRICT.as_ref().unwrap_or_else(|error| panic!("{error}"))
}

/// A search with no faults that does not mind a test which reads the real clock, unless strict.
pub fn sim() -> Sim {
    let strict = is_strict();
    let faults = [Fault::SpuriousWake, Fault::SpuriousCasFailure, Fault::Stall];
    let sim = Sim::new().strict_replay(strict).writers_first(strict);
    faults.into_iter().fold(sim, |sim, fault| sim.fault(fault, strict))
}

/// A wait's timeout. Neither peer ever lets one pass, and so reports a lost wake-up as a deadlock.
pub fn timeout(asked: Duration) -> Duration {
    if is_strict() { asked } else { Duration::MAX }
}

/// An environment variable without the spaces and quotes around it, unless that leaves nothing.
pub fn variable(name: &str) -> Option<String> {
    let value = env::var_os(name)?;
    let value = value.to_string_lossy();
    let text = value.trim_matches(|c: char| c.is_whitespace() || "\"'".contains(c));
    (!text.is_empty()).then(|| text.to_owned())
}

/// An environment variable that holds a whole number.
///
/// # Panics
///
/// If it holds anything else.
#[track_caller]
pub fn number(name: &str) -> Option<u64> {
    let text = variable(name)?;
    match text.replace('_', "").parse() {
        Ok(number) => Some(number),
        Err(_) => panic!("{name}={text:?} is not valid: expected a whole number"),
    }
}
