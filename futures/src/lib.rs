//! Eager promises, combinators and strands, with no mutex and at most one allocation per step.
//!
//! ```
//! use replait_futures::{Manual, Strand, run, when_all};
//!
//! let manual = Manual::new();
//! let strand = Strand::new(manual.handle());
//! let squares = (1..=3).map(|n| run(strand.clone(), move || n).then(|n| n * n));
//! let sum = when_all(squares).then(|squares| squares.iter().sum::<i32>());
//! manual.drain();
//! assert_eq!(sum.get().unwrap(), 14);
//! ```

mod bridge;
mod combinators;
mod event;
mod executor;
mod future;
mod job;
mod outcome;
mod promise;
mod shared;
mod state;
mod steps;
mod task;
mod wait;
mod wait_group;

pub use bridge::{spawn, try_spawn};
pub use combinators::{
    FailPolicy, Inputs, join, try_join, when_all, when_all_settled, when_any, when_any_with,
    when_majority, when_some,
};
pub use event::Event;
pub use executor::{Executor, Inline, Manual, ManualHandle, Stopped, Strand};
pub use future::{Eventual, Future, ready};
pub use job::{Fate, Job, JobHeader};
pub use outcome::{Failure, Outcome, Panic};
pub use promise::{Promise, contract};
pub use shared::Shared;
pub use steps::{run, run_with_promise, try_run};
pub use task::{Plan, Task, lazy, try_lazy};
pub use wait::{Waitable, wait, wait_for, wait_until};
pub use wait_group::{Ticket, WaitGroup};
