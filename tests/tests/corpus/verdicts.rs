//! Each case gets its verdict under default settings, from `check` and from `prove`.

use crate::cases;
use replait::{FailureKind, Sim};

fn assert_passes(run: fn()) {
    replait::check(run);
    if let Err(failure) = Sim::new().max_executions(2_000).try_prove(run) {
        assert_eq!(failure.kind(), FailureKind::Incomplete, "{failure}");
    }
}

fn assert_fails(name: &str, run: fn(), kind: FailureKind) {
    for report in replait_tests::assert_fails(kind, run) {
        assert!(report.lines().count() <= 120, "too long:\n{report}");
        assert!(report.contains(&format!("{name}.rs:")), "no source line:\n{report}");
    }
}

macro_rules! pass {
    ($($case:ident,)*) => {$(
        #[test]
        fn $case() {
            assert_passes(cases::$case::run);
        }
    )*};
}

macro_rules! fail {
    ($($case:ident: $kind:ident,)*) => {$(
        #[test]
        fn $case() {
            assert_fails(stringify!($case), cases::$case::run, FailureKind::$kind);
        }
    )*};
}

pass! {
    clock_follows_sleep_and_timeouts,
    const_thread_local,
    everyday_std_surface,
    join_hands_back_panic,
    lone_timed_wait_expires,
    nested_read_guards,
    ordinary_stack_use,
    park_token_outlives_condvar,
    retry_loop_without_hint,
    rmw_is_indivisible,
    scoped_threads_borrow,
    seqcst_mutual_exclusion,
    statics_start_fresh,
    twelve_threads,
    unwinding_is_per_thread,
}

fail! {
    arc_cycle_leak: Leak,
    condvar_wakes_spuriously: Panic,
    deadlock_with_live_arcs: Deadlock,
    endless_spin_is_reported: Livelock,
    failure_with_busy_destructors: Panic,
    relaxed_flag_cell_race: Race,
    relaxed_flag_stale_payload: Panic,
    timeout_can_beat_the_reply: Panic,
    weak_check_then_upgrade: Panic,
}
