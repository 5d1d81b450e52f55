//! Programs on which a concurrency checker is apt to give the wrong verdict, or to abort.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each `Sync` impl gives the argument")]

pub mod arc_cycle_leak;
pub mod clock_follows_sleep_and_timeouts;
pub mod condvar_wakes_spuriously;
pub mod const_thread_local;
pub mod deadlock_with_live_arcs;
pub mod endless_spin_is_reported;
pub mod everyday_std_surface;
pub mod failure_with_busy_destructors;
pub mod join_hands_back_panic;
pub mod lone_timed_wait_expires;
pub mod nested_read_guards;
pub mod ordinary_stack_use;
pub mod park_token_outlives_condvar;
pub mod relaxed_flag_cell_race;
pub mod relaxed_flag_stale_payload;
pub mod retry_loop_without_hint;
pub mod rmw_is_indivisible;
pub mod scoped_threads_borrow;
pub mod seqcst_mutual_exclusion;
pub mod statics_start_fresh;
pub mod timeout_can_beat_the_reply;
pub mod twelve_threads;
pub mod unwinding_is_per_thread;
pub mod weak_check_then_upgrade;

use super::rt;
