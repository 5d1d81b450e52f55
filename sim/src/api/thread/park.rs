use crate::engine::{Access, Action, Fault, GateRef, NEVER, Run, Side, ThreadId, Time, Until};
use std::cell::RefCell;
use std::panic::Location;
use std::time::Duration;

const TOKEN: u64 = 1;

/// Each thread's token, made on first use.
#[derive(Default)]
struct Tokens(RefCell<Vec<Option<GateRef>>>);

fn token_of(run: Run, thread: ThreadId) -> GateRef {
    let tokens = run.shared::<Tokens>();
    let mut tokens = tokens.0.borrow_mut();
    if tokens.len() <= thread.index() {
        tokens.resize(thread.index() + 1, None);
    }
    *tokens[thread.index()].get_or_insert_with(|| run.new_gate(0))
}

/// Blocks until this thread has been given a token, and uses it up. It may return for no reason.
#[track_caller]
pub fn park() {
    match Run::current() {
        Some(run) => take_token(run, NEVER),
        None => std::thread::park(),
    }
}

/// [`park`], for at most about `timeout`.
#[track_caller]
pub fn park_timeout(timeout: Duration) {
    match Run::current() {
        Some(run) => take_token(run, run.deadline(timeout)),
        None => std::thread::park_timeout(timeout),
    }
}

/// [`park_timeout`], in milliseconds.
#[deprecated = "replaced by `park_timeout`"]
#[track_caller]
pub fn park_timeout_ms(ms: u32) {
    park_timeout(Duration::from_millis(ms.into()));
}

#[track_caller]
fn take_token(run: Run, deadline: Time) {
    static PARK: Action = Action::new("park on", "token", Access::Write).until(Until::Set(TOKEN));
    static SPURIOUSLY: Action = Action::new("park on", "token", Access::Write);
    let site = Location::caller();
    let spurious = run.fault(Fault::SpuriousWake, "park", site);
    let (action, deadline) = if spurious { (&SPURIOUSLY, NEVER) } else { (&PARK, deadline) };
    run.step(token_of(run, run.thread()), action, site, deadline, |gate| {
        if gate.word() == TOKEN {
            gate.set(0);
            gate.acquire(Side::First);
        }
    });
}

#[track_caller]
pub(super) fn unpark(run: Run, thread: ThreadId) {
    static UNPARK: Action = Action::new("unpark", "token", Access::Commute);
    run.step(token_of(run, thread), &UNPARK, Location::caller(), NEVER, |gate| {
        gate.set(TOKEN);
        gate.release(Side::First);
    });
}
