/// Which other steps on the same object a step can swap places with, to no effect.
///
/// An exhaustive search trusts this: a claim to commute that is not true loses executions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// No object: a start, a spawn, a fence or a sleep.
    Local,
    /// A yield or a spin hint.
    Hint,
    /// Reads the virtual clock.
    Clock,
    /// Reads an atomic.
    Load,
    /// Writes an atomic without reading it.
    Store,
    /// Reads and writes an atomic. A failed compare-exchange turns out to be a `Load`.
    Update,
    /// Looks at a gate. Commutes with other reads.
    Read,
    /// May change a gate. Commutes with nothing, but turns out to be a `Read` if it changes nothing.
    Write,
    /// Changes a gate, with a result that no other `Commute`, `Leave`, `CountDown` or `Exit` affects.
    Commute,
    /// A `Commute` that every blocking `Write` has to wait for, as a writer does for a reader.
    Leave,
    /// A `Commute`, or a `Write` if the low half of the word is 1: giving up a counted reference.
    CountDown,
    /// A `Leave` that is its thread's last step.
    Exit,
}

impl Access {
    #[inline(always)]
    pub fn commutes(self) -> bool {
        matches!(self, Self::Commute | Self::Leave | Self::CountDown | Self::Exit)
    }

    pub fn is_atomic(self) -> bool {
        matches!(self, Self::Load | Self::Store | Self::Update)
    }
}
