use std::path::PathBuf;
use std::time::Duration;

/// replait takes steps where shuttle has none, as when it clones a sender.
const STEPS_PER_STEP: u64 = 2;
/// A task's start and end take about seven steps, where shuttle may count only two.
const STEPS_PER_STEP_AMONG_THREADS: u64 = 4;
/// Now and then a search runs a thread through thousands of yields, where shuttle's would switch.
const STEPS_FOR_YIELDS: u64 = 20_000;

/// The settings of a [`Runner`](crate::Runner).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Config {
    /// The least size of each thread's stack, in bytes.
    pub stack_size: usize,
    /// Where a failure's token goes, besides the report.
    pub failure_persistence: FailurePersistence,
    /// How long a run may be.
    pub max_steps: MaxSteps,
    /// Passes after so long.
    pub max_time: Option<Duration>,
    /// Ignored: there are no warnings.
    pub silence_warnings: bool,
    /// Ignored: a failure's trace numbers its steps.
    pub record_steps_in_span: bool,
    /// Ignored: a failed run is always unwound as far as it can be.
    pub ungraceful_shutdown_config: UngracefulShutdownConfig,
}

impl Config {
    /// shuttle's defaults.
    pub fn new() -> Self {
        Self {
            stack_size: 2 << 20,
            failure_persistence: FailurePersistence::Print,
            max_steps: MaxSteps::FailAfter(1_000_000),
            max_time: None,
            silence_warnings: false,
            record_steps_in_span: false,
            ungraceful_shutdown_config: UngracefulShutdownConfig::new(),
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::new()
    }
}

/// Where a failure's token goes. The report always has it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailurePersistence {
    /// Nowhere else.
    None,
    /// Nowhere else.
    Print,
    /// To a new file in this folder, or else in the current one.
    File(Option<PathBuf>),
}

/// How long a run may be. replait takes more steps than shuttle, so it is allowed more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaxSteps {
    /// As long as replait can count.
    None,
    /// A longer run fails.
    FailAfter(usize),
    /// A longer run is given up, and the search goes on.
    ContinueAfter(usize),
}

impl MaxSteps {
    pub(crate) fn in_replaits_steps(self) -> u64 {
        match self {
            Self::None => u64::MAX,
            Self::FailAfter(most) | Self::ContinueAfter(most) => {
                (most.max(1) as u64).saturating_mul(STEPS_PER_STEP)
            }
        }
    }

    /// The limit once a second thread has started. Only a failure needs a margin.
    pub(crate) fn among_threads(self) -> u64 {
        let Self::FailAfter(most) = self else { return self.in_replaits_steps() };
        (most as u64).saturating_mul(STEPS_PER_STEP_AMONG_THREADS).saturating_add(STEPS_FOR_YIELDS)
    }
}

/// How shuttle ends a failed run. It has no effect here.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct UngracefulShutdownConfig {
    /// Ignored.
    pub immediately_return_on_panic: bool,
    /// Ignored.
    pub continuation_function_behavior: ContinuationFunctionBehavior,
}

impl UngracefulShutdownConfig {
    /// shuttle's defaults.
    pub const fn new() -> Self {
        let continuation_function_behavior = ContinuationFunctionBehavior::new();
        Self { immediately_return_on_panic: false, continuation_function_behavior }
    }
}

/// What shuttle does with the closure of a thread that never started. It has no effect here.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum ContinuationFunctionBehavior {
    /// Drops it.
    Drop,
    /// Leaks it.
    #[default]
    Leak,
}

impl ContinuationFunctionBehavior {
    /// shuttle's default.
    pub const fn new() -> Self {
        Self::Leak
    }
}
