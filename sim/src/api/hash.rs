//! Hash maps whose order is the same in every run, so that a seed replays.
//!
//! ```
//! let mut ages = replait::hash::HashMap::default();
//! ages.insert("Ada", 36);
//! ```

use crate::engine::Run;
use std::hash::{BuildHasher, DefaultHasher};

/// std's `HashMap`, with this module's [`RandomState`].
pub type HashMap<K, V> = std::collections::HashMap<K, V, RandomState>;

/// std's `HashSet`, with this module's [`RandomState`].
pub type HashSet<T> = std::collections::HashSet<T, RandomState>;

/// [`std::hash::RandomState`], but with a fixed seed if it is made in a run.
#[derive(Clone, Debug)]
pub struct RandomState(Option<std::hash::RandomState>);

impl RandomState {
    /// A source of hashers that all hash alike.
    #[must_use]
    pub fn new() -> Self {
        Self(Run::current().is_none().then(std::hash::RandomState::new))
    }
}

impl Default for RandomState {
    fn default() -> Self {
        Self::new()
    }
}

impl BuildHasher for RandomState {
    type Hasher = DefaultHasher;

    fn build_hasher(&self) -> DefaultHasher {
        self.0.as_ref().map_or_else(DefaultHasher::new, BuildHasher::build_hasher)
    }
}
