use crate::{Context, Environment, Error, catch, unpoisoned};
use replait::sync::{Arc, Mutex};
use replait::trace;
use replait_futures::Fate;
use std::any::Any;
use std::{error, fmt};

/// Why a [`Request`] has no result.
#[derive(Debug)]
pub enum Unfinished {
    /// The work never started: it was cancelled or refused.
    Cancelled,
    /// The work panicked with this.
    Panicked(Box<dyn Any + Send>),
}

impl fmt::Display for Unfinished {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Cancelled => "the request was cancelled",
            Self::Panicked(_) => "the request panicked",
        })
    }
}

impl error::Error for Unfinished {}

type Finish = Box<dyn FnOnce(Fate) + Send>;

/// Work whose completion is handed back to a [`Context`], like libuv's `uv_queue_work`.
/// [`Environment::request`] makes one. Dropping it cancels nothing.
pub struct Request(Arc<Mutex<Option<Finish>>>);

impl Request {
    /// Cancels the work if it is still queued, and says whether it was. It never waits.
    #[track_caller]
    pub fn cancel(&self) -> bool {
        let _row = trace::call(format_args!("cancel a request"));
        self.finish(Fate::Cancel)
    }

    /// Whoever gets here first decides the request's fate.
    fn finish(&self, fate: Fate) -> bool {
        let finish = unpoisoned(self.0.lock()).take();
        finish.map(|finish| finish(fate)).is_some()
    }
}

/// The pool's hold on a request, which cancels it if the pool drops it unrun.
struct Queued(Request);

impl Queued {
    fn run(self) {
        self.0.finish(Fate::Run);
    }
}

impl Drop for Queued {
    fn drop(&mut self) {
        self.0.finish(Fate::Cancel);
    }
}

impl Environment<'_> {
    /// Runs `work` on the pool, then posts `done` with its result to `context`, which does not run
    /// out of work meanwhile. `done` is posted exactly once, even if this call fails.
    ///
    /// ```
    /// use replait_pool::{Context, Pool};
    ///
    /// let (pool, context) = (Pool::new(), Context::new());
    /// pool.env().request(&context, || 6 * 7, |answer| assert_eq!(answer.unwrap(), 42))?;
    /// assert_eq!(context.run()?, 1);
    /// # Ok::<(), replait_pool::Error>(())
    /// ```
    #[track_caller]
    pub fn request<T: Send + 'static>(
        &self,
        context: &Context,
        work: impl FnOnce() -> T + Send + 'static,
        done: impl FnOnce(Result<T, Unfinished>) + Send + 'static,
    ) -> Result<Request, Error> {
        let guard = context.guard();
        let request = Request(Arc::new(Mutex::new(Some(Box::new(move |fate| {
            let result = match fate {
                Fate::Run => catch(work).map_err(Unfinished::Panicked),
                Fate::Cancel => Err(Unfinished::Cancelled),
            };
            guard.context().post(|| done(result));
        })))));
        let queued = Queued(Request(Arc::clone(&request.0)));
        self.post(|| queued.run()).map(|()| request)
    }
}

impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request").finish_non_exhaustive()
    }
}
