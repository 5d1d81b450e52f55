//! Steps that a thread puts off until just before its next one.
//!
//! A waker is often called under one of std's locks, where a switch would hang the OS thread. No
//! other thread runs before the step is taken, so none can tell that it was late.

use super::{Action, GateRef, NEVER, Run, Side, Site};

pub(super) struct Owed {
    pub gate: GateRef,
    action: &'static Action,
    site: Site,
    flags: u64,
}

impl Run {
    /// A step that sets `flags` in the word of `gate`, and releases its first clock.
    pub fn raise(self, gate: GateRef, action: &'static Action, site: Site, flags: u64) {
        self.step(gate, action, site, NEVER, |gate| {
            gate.set(gate.word() | flags);
            gate.release(Side::First);
        });
    }

    /// [`raise`](Self::raise), put off so that no other thread runs during this call.
    pub fn raise_soon(self, gate: GateRef, action: &'static Action, site: Site, flags: u64) {
        self.with(|world| {
            world.owed.push(Owed { gate, action, site, flags });
            world.lease.end();
        });
    }

    /// Takes the steps that the current thread owes.
    #[inline(never)]
    pub fn settle(self) {
        let owed = self.with(|world| std::mem::take(&mut world.owed));
        for Owed { gate, action, site, flags } in owed {
            self.raise(gate, action, site, flags);
        }
    }
}
