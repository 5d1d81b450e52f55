//! Programs that can fail, each with a twin that cannot. Those named `weak_*` fail only under weak
//! memory.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each `Sync` impl gives the argument")]

mod aba_stack;
mod account;
mod bluetooth_stop;
mod cancel_callback;
mod circular_buffer;
mod long_prefix;
mod noisy_lazy_init;
mod philosophers;
mod pool_shutdown;
mod reorder;
mod rwlock_upgrade;
mod twostage;
mod weak_message_passing;
mod weak_peterson;
mod weak_refcount_drop;
mod weak_spsc_ring;
mod weak_treiber;
mod wronglock;

use super::rt;

/// Runs the program, or with `true` its fixed twin.
pub type Twins = fn(bool);

/// Every program, by name.
pub const ALL: &[(&str, Twins)] = &[
    ("aba_stack", aba_stack::run),
    ("account", account::run),
    ("bluetooth_stop", bluetooth_stop::run),
    ("cancel_callback", cancel_callback::run),
    ("circular_buffer", circular_buffer::run),
    ("long_prefix", long_prefix::run),
    ("noisy_lazy_init", noisy_lazy_init::run),
    ("philosophers", philosophers::run),
    ("pool_shutdown", pool_shutdown::run),
    ("reorder_3", reorder::run::<2>),
    ("reorder_10", reorder::run::<9>),
    ("rwlock_upgrade", rwlock_upgrade::run),
    ("twostage_2", twostage::run::<1>),
    ("twostage_20", twostage::run::<19>),
    ("twostage_100", twostage::run::<99>),
    ("weak_message_passing", weak_message_passing::run),
    ("weak_peterson", weak_peterson::run),
    ("weak_refcount_drop", weak_refcount_drop::run),
    ("weak_spsc_ring", weak_spsc_ring::run),
    ("weak_treiber", weak_treiber::run),
    ("wronglock", wronglock::run),
];
