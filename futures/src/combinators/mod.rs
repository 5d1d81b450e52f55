//! One future from many.
//!
//! A combinator decides on the thread that completes the deciding input. It cancels nothing: what
//! arrives after the decision is dropped.

mod all;
mod any;
mod gather;
mod some;

pub use all::{Inputs, join, try_join, when_all, when_all_settled};
pub use any::{FailPolicy, when_any, when_any_with};
pub use some::{when_majority, when_some};

/// Calls `$each!` with the type names and indices of each size of tuple that the crate takes.
macro_rules! for_tuples {
    ($each:ident) => {
        $each!(A 0);
        $each!(A 0, B 1);
        $each!(A 0, B 1, C 2);
        $each!(A 0, B 1, C 2, D 3);
        $each!(A 0, B 1, C 2, D 3, E 4);
        $each!(A 0, B 1, C 2, D 3, E 4, F 5);
        $each!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $each!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
    };
}

pub(crate) use for_tuples;
