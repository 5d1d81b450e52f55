//! The settings of an exhaustive search.

use super::Sim;

impl Sim {
    /// Limits `prove` to executions in which threads that could go on are switched out at most so
    /// often. There is no bound by default.
    pub fn preemption_bound(self, preemptions: u32) -> Self {
        Self { preemption_bound: Some(preemptions), ..self }
    }

    /// How many faults `prove` injects into one execution. The default is 1.
    pub fn fault_budget(self, faults: u32) -> Self {
        Self { fault_budget: faults, ..self }
    }

    /// Makes `prove` fail as incomplete if it needs more executions than this.
    pub fn max_executions(self, executions: u64) -> Self {
        Self { max_executions: Some(executions), ..self }
    }

    /// Whether `prove` skips executions that are equivalent to one it has tried. On by default.
    pub fn reduction(self, on: bool) -> Self {
        Self { reduction: on, ..self }
    }

    /// Whether `prove` takes every yield to mean that the thread waits for another, as loom does.
    #[doc(hidden)]
    pub fn trust_yields(self, on: bool) -> Self {
        Self { trust_yields: on, ..self }
    }

    /// Whether `prove` fails a program that does not repeat its steps under the same schedule.
    #[doc(hidden)]
    pub fn strict_replay(self, on: bool) -> Self {
        Self { strict_replay: on, ..self }
    }
}
