//! Reports for runs that did not go as they went before.

use super::story::Story;
use super::words::Place;
use super::{Failure, FailureKind, Token, Trace};
use crate::engine::{Site, ThreadId};
use crate::host::Record;

pub const USUAL_CAUSES: &str = "\
The usual causes:
- the order of a `HashMap` or a `HashSet`: use a `BTreeMap`, or `replait::hash::HashMap`
- the real clock, real randomness or addresses: use `replait::time` and `replait::choose`
- data that outlives a run, in a static lock or captured by the closure: make it inside the closure
- threads, locks or atomics from `std` rather than from `replait`";

pub const UNSTEADY: &str = "\
note: two replays failed alike but not the same, so the test depends on something that replait does \
not control, such as `HashMap` order, an address or data in a static. The token may not replay.";

pub const INHERITED: &str = "\
note: this run took a lock that other runs have used, in a static or captured by the closure. If the \
failure depends on what they left in it, the token will not replay. A `LazyLock` starts afresh.";

pub const EVENTS_TAKE_STEPS: &str = "\
note: the program's `tracing` events are left out, because working out their fields changed the run.";

pub const TOKEN_DRIFTED: &str = "\
note: SEED no longer fits the code exactly. The run took another course, and failed as shown.";

/// `first` failed, and `again`, which is traced, did not do the same.
pub fn unrepeatable(first: &Record, again: Record) -> Failure {
    let trace = Trace::new(again);
    let (again, story) = (trace.record(), trace.story());
    let describe = |footprint: Option<&(ThreadId, Site)>| match footprint {
        Some(&(thread, site)) => {
            format!("{} at {}", story.cast.thread(thread), Place::from(site).with_line())
        }
        None => "the run had ended".into(),
    };
    let same = first.footprints.iter().zip(&again.footprints).take_while(|(a, b)| a == b).count();
    let (before, after) = (first.footprints.get(same), again.footprints.get(same));
    let difference = match before == after {
        true => {
            format!("No step differed among the first {same}, so the difference is in the data.")
        }
        false => format!(
            "The first step that differed is step {}:\n  in the search: {}\n  in the replay: {}",
            same + 1,
            describe(before),
            describe(after),
        ),
    };
    let original = Story::new(&[], first.cause());
    let places = original.rows.iter().filter_map(|row| row.place.as_ref());
    let places = places.chain(original.findings.iter().filter_map(|it| it.place.as_ref()));
    let place = places.map(|place| format!(" at {}", place.with_line())).next().unwrap_or_default();
    let notes = [
        format!("The search found{place}:\n{}", original.headline),
        match story.headline.as_str() {
            "" => "Its replay, shown above, passed.".into(),
            headline => format!("Its replay, shown above, ended in:\n{headline}"),
        },
        difference,
        USUAL_CAUSES.into(),
    ];
    Failure::new(FailureKind::Nondeterminism, trace, None)
        .saying("nondeterminism: a run failed, but the same schedule did not fail so again".into())
        .noting(notes)
}

/// The run of `token` did not fail.
pub fn stale_token(token: &Token) -> Failure {
    Failure::new(FailureKind::Nondeterminism, Trace::new(Record::empty()), None)
        .saying(format!("SEED={token} no longer fits the code: its run did not fail"))
        .noting([
            "The test, or the code under it, has changed since the token was printed. One passing \
             run does not show that the bug is gone: run the test without SEED to search again.",
            "If nothing has changed, the test is not deterministic.",
        ])
        .noting([USUAL_CAUSES])
}
