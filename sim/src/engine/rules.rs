use super::{NEVER, Time};

/// For so many steps the rules can be exact. That takes memory for each, and a livelock has more.
pub const EXACT_STEPS: u32 = 1 << 20;

/// Something that may go wrong in a run, and that the search makes go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    /// A wait on a condition variable or a futex, or a `park`, returns for no reason. On by default.
    SpuriousWake,
    /// `compare_exchange_weak` fails although the value matched. On by default.
    SpuriousCasFailure,
    /// A thread that could run does not, until a timeout or a sleep has ended. On by default.
    Stall,
    /// `thread::Builder::spawn` returns an error. Off by default.
    SpawnFailure,
    /// `replait::fault` returns `true`. Off by default.
    Point,
}

/// What a run may do, and what it is checked for.
#[derive(Clone, Debug)]
pub struct Rules {
    pub weak_memory: bool,
    /// Offers every behaviour of the model, at a cost: all stores stay readable, the SeqCst order
    /// may run against execution order, and the chooser alone decides what is fair.
    pub exact: bool,
    pub race_check: bool,
    pub leak_check: bool,
    /// Records [`Event`](super::Event)s.
    pub trace: bool,
    pub max_stall: Time,
    pub max_steps: u32,
    /// The least size of every thread's stack, if more than the default is needed.
    pub stack_size: Option<usize>,
    /// Whether a run that reaches `max_steps` is discarded, and does not fail.
    pub discards_long_runs: bool,
    /// So many steps without progress are a livelock, or sixteen times as many if none is a hint.
    pub patience: u32,
    /// Whether a writer that waits for a `RwLock` keeps new readers out.
    pub writers_first: bool,
    /// Orders memory where loom does and std does not: at the end of a cell's closure, and when an
    /// `Arc`'s count is read.
    pub orders_like_loom: bool,
    faults: u8,
}

impl Rules {
    #[inline(always)]
    pub fn allows(&self, fault: Fault) -> bool {
        self.faults >> fault as u8 & 1 != 0 && (fault != Fault::Stall || self.max_stall > 0)
    }

    pub fn allow(&mut self, fault: Fault, allowed: bool) {
        self.faults = self.faults & !(1 << fault as u8) | u8::from(allowed) << fault as u8;
    }
}

impl Default for Rules {
    fn default() -> Self {
        let faults = [Fault::SpuriousWake, Fault::SpuriousCasFailure, Fault::Stall];
        Self {
            weak_memory: true,
            exact: false,
            race_check: true,
            leak_check: true,
            trace: false,
            max_stall: NEVER,
            max_steps: 50_000_000,
            stack_size: None,
            discards_long_runs: false,
            patience: 1_000_000,
            writers_first: true,
            orders_like_loom: false,
            faults: faults.iter().map(|&fault| 1 << fault as u8).sum(),
        }
    }
}
