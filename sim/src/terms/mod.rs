//! What the engine and its memory model both speak of. The engine passes these on to the layers above.

mod access;
mod ids;
mod misuse;
mod recycled;
mod trail;

pub use access::Access;
pub use ids::{Kind, ObjectId, Site, StepId, ThreadId};
pub use misuse::{Leak, Race, RaceKind, Use};
pub use recycled::Recycled;
pub use trail::Trail;
