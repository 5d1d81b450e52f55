//! From a test's closure to its [`Summary`] or its failure.

mod distinct;
mod entry;
mod inputs;
mod plan;
mod proving;
mod repeats;
mod sampling;
mod settings;
mod summary;

pub use entry::check;
pub use inputs::check_with;
pub use proving::prove;
pub use settings::Sim;
pub use summary::Summary;

use plan::Plan;
use summary::Tally;
