//! The counts of the `Arc`s that a run has made, as steps on a gate.
//!
//! An `Arc` is std's, and is known here by its address. Each change to its real counts comes
//! straight after a step that makes the same change to the gate's word, with no switch in between.
//! So std's own code gives every answer, and the gate gives the order and the scheduling.

use crate::engine::{Access, Action, Gate, NEVER, Run, Side, Site};
use std::panic::Location;

/// The word holds the strong count in its low half, and the weak count in its high half.
const STRONG: u64 = 1;
const WEAK: u64 = 1 << 32;
const ALL_STRONG: u64 = WEAK - 1;

/// std's two counts are two atomics, and each has its own clock.
const BY_STRONG: Side = Side::First;
const BY_WEAK: Side = Side::Second;

/// The address of an `Arc`'s value. If the current run did not make it, nothing here is a step.
#[derive(Clone, Copy)]
pub(super) struct Counts(pub usize);

impl Counts {
    /// Starts counting, from one strong reference.
    #[track_caller]
    pub fn make(self) {
        self.make_with(STRONG, Location::caller());
    }

    /// Starts counting for a value that is yet to be built.
    pub fn make_cyclic(self, site: Site) {
        self.make_with(WEAK, site);
    }

    fn make_with(self, word: u64, site: Site) {
        if let Some(run) = Run::current() {
            run.new_gate_at(self.0, word, "Arc", site);
        }
    }

    /// The value has been built, or its building has panicked.
    pub fn finish_cyclic(self, is_built: bool) {
        const BUILD: Action = Action::new("finish", "arc", Access::Commute);
        self.step(&BUILD, None, |gate| {
            gate.set(gate.word() - WEAK + if is_built { STRONG } else { 0 });
            gate.release(BY_STRONG);
        });
    }

    #[track_caller]
    pub fn clone_strong(self) {
        const CLONE: Action = Action::new("clone", "arc", Access::Commute);
        self.step(
            &CLONE,
            Some(Location::caller()),
            #[inline(always)]
            |gate| gate.set(gate.word() + STRONG),
        );
    }

    /// Gives up a strong reference. Without a destructor, nobody can tell which thread was last.
    pub fn drop_strong(self, has_destructor: bool) {
        const DROP: Action = Action::new("drop", "arc", Access::CountDown);
        const DROP_PLAIN: Action = Action::new("drop", "arc", Access::Commute);
        let action = if has_destructor { &DROP } else { &DROP_PLAIN };
        self.step(
            action,
            None,
            #[inline(always)]
            |gate| count_down(gate, has_destructor),
        );
    }

    /// Gives up a strong reference, and tells the program whether it was the last.
    #[track_caller]
    pub fn give_up(self) {
        const GIVE_UP: Action = Action::new("give up", "arc", Access::Write);
        self.step(&GIVE_UP, Some(Location::caller()), |gate| count_down(gate, true));
    }

    #[track_caller]
    pub fn add_weak(self) {
        const ADD: Action = Action::new("make a Weak to", "arc", Access::Commute);
        self.step(&ADD, Some(Location::caller()), |gate| gate.set(gate.word() + WEAK));
    }

    pub fn drop_weak(self) {
        const DROP: Action = Action::new("drop a Weak to", "arc", Access::Commute);
        self.step(&DROP, None, |gate| {
            gate.set(gate.word() - WEAK);
            gate.release(BY_WEAK);
        });
    }

    #[track_caller]
    pub fn upgrade(self) {
        const UPGRADE: Action = Action::new("upgrade", "arc", Access::Write);
        self.step(&UPGRADE, Some(Location::caller()), |gate| {
            if gate.word() & ALL_STRONG == 0 {
                return gate.describe(|| "it is gone".into());
            }
            gate.set(gate.word() + STRONG);
            gate.acquire(BY_STRONG);
        });
    }

    /// Comes before a read of either count, which orders nothing in std.
    #[track_caller]
    pub fn look(self) {
        const LOOK: Action = Action::new("count", "arc", Access::Read);
        let acquires = Run::current().is_some_and(Run::orders_like_loom);
        self.step(&LOOK, Some(Location::caller()), |gate| {
            if acquires {
                gate.acquire(BY_STRONG);
            }
            let (strong, weak) = (gate.word() & ALL_STRONG, gate.word() / WEAK);
            gate.describe(|| format!("{strong} strong, {weak} weak"));
        });
    }

    /// Comes before a test of whether there is any other reference.
    #[track_caller]
    pub fn test_unique(self) {
        const TEST: Action = Action::new("test for others in", "arc", Access::Read);
        self.step(&TEST, Some(Location::caller()), |gate| {
            if gate.word() == STRONG {
                gate.acquire(BY_STRONG);
                gate.acquire(BY_WEAK);
            }
        });
    }

    /// Gives up the strong reference if it is the only one.
    #[track_caller]
    pub fn unwrap(self) {
        const UNWRAP: Action = Action::new("try to unwrap", "arc", Access::Write);
        self.step(&UNWRAP, Some(Location::caller()), |gate| {
            if gate.word() & ALL_STRONG == STRONG {
                gate.set(gate.word() - STRONG);
                gate.acquire(BY_STRONG);
            }
        });
    }

    /// Comes before `make_mut`, which leaves the allocation to the weak references if only they share it.
    #[track_caller]
    pub fn detach(self) {
        const DETACH: Action = Action::new("make_mut", "arc", Access::Write);
        self.step(&DETACH, Some(Location::caller()), |gate| {
            if gate.word() & ALL_STRONG == STRONG {
                if gate.word() != STRONG {
                    gate.set(gate.word() - STRONG);
                }
                gate.acquire(BY_STRONG);
            }
        });
    }

    /// A drop cannot know its `site`, and is shown where the `Arc` was made.
    #[inline(always)]
    fn step(self, action: &'static Action, site: Option<Site>, step: impl FnOnce(&mut Gate<'_>)) {
        let Some(run) = Run::current() else { return };
        let Some((gate, made_at)) = run.gate_at(self.0) else { return };
        let is_gone = run.step(
            gate,
            action,
            site.unwrap_or(made_at),
            NEVER,
            #[inline(always)]
            |gate| {
                step(gate);
                gate.word() == 0
            },
        );
        if is_gone {
            run.free_gate_at(self.0, gate);
        }
    }
}

#[inline(always)]
fn count_down(gate: &mut Gate<'_>, last_acquires: bool) {
    gate.set(gate.word() - STRONG);
    if gate.word() != 0 {
        gate.release(BY_STRONG);
    }
    if last_acquires && gate.word() & ALL_STRONG == 0 {
        gate.acquire(BY_STRONG);
    }
}
