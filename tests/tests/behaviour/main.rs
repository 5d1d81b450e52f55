//! One suite runs three ways, which must agree: on std, on replait outside a run, and in runs.

#![allow(clippy::duplicate_mod, reason = "that is the point")]

mod ordering;
mod os;
mod tasks;

/// Makes each function in the suite a test, run as the including module says.
macro_rules! behaviours {
    ($(fn $name:ident() $body:block)*) => {$(
        #[test]
        fn $name() {
            super::way::run(|| $body);
        }
    )*};
}

mod ways {
    pub mod on_std {
        pub use std as rt;

        pub fn run(body: fn()) {
            body();
        }
    }

    pub mod outside {
        pub use super::on_std::run;
        pub use replait as rt;
    }

    pub mod inside {
        pub use replait as rt;

        pub fn run(body: fn()) {
            replait::Sim::new().runs(300).check(body);
        }
    }
}

macro_rules! suites {
    ($($way:ident),*) => {$(
        #[path = "suite"]
        mod $way {
            use crate::ways::$way::{self as way, rt};

            mod arc;
            mod atomic;
            mod channel;
            mod lock;
            mod once;
            mod thread;
            mod time;
            mod types;
        }
    )*};
}

suites!(on_std, outside, inside);

/// The message with which `body` panics.
fn panic_of<R>(body: impl FnOnce() -> R) -> String {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(body));
    match outcome.err().expect("it should have panicked").downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().expect("a message").to_string(),
    }
}

/// Panics, where an expression is needed that seems not to.
fn fail() {
    panic!("on purpose");
}

/// Calls its closure when it is dropped.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        self.0();
    }
}
