use crate::Error;
use crate::object::{Handle, Object};
use replait::trace;

/// A callback that runs once for each submit. [`Environment::work`](crate::Environment::work)
/// makes one.
///
/// Dropping it neither waits nor cancels: the callback is dropped after its last call.
///
/// ```
/// let work = replait_pool::Pool::new().env().work(|_| println!("called"))?;
/// work.submit()?;
/// work.submit()?;
/// work.wait()?;
/// # Ok::<(), replait_pool::Error>(())
/// ```
#[derive(Debug)]
pub struct Work(pub(crate) Handle);

impl Work {
    /// Queues one call. Calls are never merged, may run in parallel, and take turns with other
    /// work of their priority. Fails only if the pool has stopped or the object is closed.
    #[track_caller]
    pub fn submit(&self) -> Result<(), Error> {
        let _row = trace::call(format_args!("submit {}", self.0.label));
        Object::submit(&self.0.0, None)
    }

    /// Waits until no call is queued or running.
    ///
    /// From one of those calls it fails with [`Error::WouldDeadlock`].
    #[track_caller]
    pub fn wait(&self) -> Result<(), Error> {
        self.0.wait()
    }

    /// Discards the queued calls, [waits](Self::wait) for the others, and returns how many it
    /// discarded. The object stays usable.
    #[track_caller]
    pub fn cancel(&self) -> Result<u64, Error> {
        self.0.cancel()
    }
}
