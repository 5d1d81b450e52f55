//! Runs a program's threads one step at a time on one OS thread.
//!
//! The std-shaped types announce each operation through [`Run`]. Whatever is then left to chance
//! goes to a [`Chooser`], and the answers that differ from the default make up the [`Schedule`].
//! [`Engine::execute`] does one run and gives its [`Verdict`].

mod atomics;
mod chooser;
mod driver;
mod event;
mod fiber;
mod gate;
#[cfg(unix)]
mod hook_exit;
mod lease;
mod novelty;
mod object;
mod op;
mod owed;
mod panics;
mod plain_data;
mod progress;
mod pulse;
mod questions;
mod recorder;
mod rules;
mod run;
mod schedule;
mod scheduler;
mod step;
mod tape;
mod teardown;
mod thread_set;
mod timers;
mod tracked;
mod unwinding;
mod verdict;
mod world;

pub use crate::terms::*;
pub use atomics::AtomicRef;
pub use chooser::{Chooser, Outcome, Pick, Scene};
pub use driver::Engine;
pub use event::{Event, Format, Reason, What};
pub use gate::{Gate, GateRef, Message, Side};
pub use lease::Cover;
pub use object::Object;
pub use op::{Action, Hold, NEVER, Op, Time, Until};
pub use panics::panic_message;
pub use pulse::Pulse;
pub use recorder::Nameable;
pub use rules::{EXACT_STEPS, Fault, Rules};
pub use run::Run;
pub use schedule::{Decision, Position, Question, Replay, Schedule};
pub use tape::Derailment;
pub use thread_set::ThreadSet;
pub use verdict::{Cause, Panic, Pending, Verdict};
pub use world::scramble;
