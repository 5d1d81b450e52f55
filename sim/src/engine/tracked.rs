//! Gates that are known by the address of what they stand for, and are leaks unless they are freed.

use super::{GateRef, Kind, Leak, Run, Site};

impl Run {
    /// Makes the gate of the `noun` at `address`.
    #[inline(always)]
    pub fn new_gate_at(self, address: usize, initial: u64, noun: &'static str, site: Site) {
        self.with(|world| {
            let id = world.new_object(Kind::Gate, initial, 0);
            let leak = Leak { noun, object: Some(id), made: world.current_use("create", site) };
            world.gates[id.slot()].tracked = Some(leak);
            world.tracked += 1;
            world.objects.by_address.insert(address, (id, site));
        });
    }

    /// The gate at `address` and where it was made, if this run did.
    #[inline(always)]
    pub fn gate_at(self, address: usize) -> Option<(GateRef, Site)> {
        self.with(|world| {
            let &(id, site) = world.objects.by_address.get(&address)?;
            Some((world.gate_ref(id), site))
        })
    }

    pub fn free_gate_at(self, address: usize, gate: GateRef) {
        self.with(|world| world.objects.by_address.remove(&address));
        self.free_gate(gate);
    }
}
