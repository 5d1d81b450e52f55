//! Steps that a thread puts off until just before its next one.
//!
//! A waker is often called under one of std's locks, where a switch would hang the OS thread. No
//! other thread runs before the step is taken, so none can tell that it was late.

use super::{Action, GateRef, Message, NEVER, Run, Side, Site};

pub(super) struct Owed {
    pub gate: GateRef,
    action: &'static Action,
    site: Site,
    flags: u64,
    /// What the thread had done by the call. Its later uses of cells are not passed on.
    past: Message,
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
            let past = world.message();
            world.owed.push(Owed { gate, action, site, flags, past });
            world.lease.revoke();
            world.tape.has_paused = true;
        });
    }

    /// Takes the steps that the current thread owes.
    #[inline(never)]
    pub fn settle(self) {
        let owed = self.with(|world| std::mem::take(&mut world.owed));
        for Owed { gate, action, site, flags, past } in owed {
            self.step(gate, action, site, NEVER, |gate| {
                gate.set(gate.word() | flags);
                gate.forward(&past, Side::First);
            });
        }
    }
}
