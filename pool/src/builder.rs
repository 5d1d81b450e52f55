use crate::scheduler::{Config, Limits, Scheduler};
use crate::{Error, Pool, Wake};
use replait::time::Duration;
use replait::trace;
use std::any::Any;
use std::{fmt, io};

/// The settings of a new [`Pool`].
///
/// ```
/// let pool = replait_pool::Pool::builder().name("decoder").min_threads(1).max_threads(4).build()?;
/// assert_eq!(pool.threads(), 1);
/// # Ok::<(), replait_pool::Error>(())
/// ```
#[must_use]
pub struct Builder {
    config: Config,
    limits: Limits,
    stack_size: Option<usize>,
}

impl Default for Builder {
    fn default() -> Self {
        let config = Config {
            name: "worker".to_owned(),
            wake: Wake::default(),
            keep_alive: Duration::from_secs(5),
            spins: 8,
            on_panic: None,
        };
        Self { config, limits: Limits::default(), stack_size: None }
    }
}

impl Builder {
    /// Keeps at least this many workers, and raises the maximum to match. The default is 0.
    pub fn min_threads(mut self, min: usize) -> Self {
        self.limits = self.limits.with_min(min);
        self
    }

    /// Adds workers up to this many while all are busy, and lowers the minimum to match. 0 means 1.
    ///
    /// By default a pool grows to one worker for each CPU, and by one more for each callback that
    /// [runs long](crate::Environment::runs_long) or waits for others of the pool, up to 500.
    pub fn max_threads(mut self, max: usize) -> Self {
        self.limits = self.limits.with_max(max);
        self
    }

    /// Names the threads `name-1`, `name-2` and so on. The default is `worker`.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.config.name = name.into();
        self
    }

    /// Gives each worker a stack of this many bytes. The default is std's.
    pub fn stack_size(mut self, bytes: usize) -> Self {
        self.stack_size = Some(bytes);
        self
    }

    /// Retires a worker above the minimum once it has been idle this long. The default is 5 s.
    ///
    /// An idle queue keeps the memory that a burst took for as long.
    pub fn keep_alive(mut self, time: Duration) -> Self {
        self.config.keep_alive = time;
        self
    }

    /// Chooses how idle workers are woken.
    pub fn wake(mut self, wake: Wake) -> Self {
        self.config.wake = wake;
        self
    }

    /// How often a thread looks again before it sleeps, for work or for the pool's lock. The default
    /// is 8. With 0 the pool never spins, which also makes proofs much shorter.
    pub fn spins(mut self, spins: u32) -> Self {
        self.config.spins = spins;
        self
    }

    /// Hands each callback's panic to `handler`, on the worker, instead of to [`Pool::join`].
    pub fn on_panic(
        mut self,
        handler: impl Fn(Box<dyn Any + Send>) + Send + Sync + 'static,
    ) -> Self {
        self.config.on_panic = Some(Box::new(handler));
        self
    }

    /// Makes the pool and starts its minimum of workers.
    ///
    /// Fails with [`Error::Spawn`] if one cannot be started or the name holds a zero byte.
    #[track_caller]
    pub fn build(self) -> Result<Pool, Error> {
        let _row = trace::call(format_args!("create pool"));
        if self.config.name.contains('\0') {
            let cause = io::Error::new(io::ErrorKind::InvalidInput, "its name holds a zero byte");
            return Err(Error::Spawn(cause));
        }
        let pool = Pool::own(Scheduler::new(self.config, self.limits, self.stack_size));
        pool.scheduler().lock().set_limits(self.limits)?;
        Ok(pool)
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Builder").field("name", &self.config.name))
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}
