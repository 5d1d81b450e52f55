//! Hash maps whose order is the same in every run. In this build they are std's.

pub use std::hash::RandomState;

/// std's `HashMap`.
pub type HashMap<K, V> = std::collections::HashMap<K, V>;

/// std's `HashSet`.
pub type HashSet<T> = std::collections::HashSet<T>;
