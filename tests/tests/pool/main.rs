//! The pool under the simulator.

#[macro_use]
mod support;

mod calls;
mod context;
mod groups;
mod hazards;
mod model;
mod proofs;
mod races;
mod shutdown;
mod threads;
mod timers;
mod waits;
mod work;
