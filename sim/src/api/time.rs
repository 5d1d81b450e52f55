//! [`std::time`], with clocks that are virtual in a run.
//!
//! Virtual time passes when every thread waits, or when a thread stalls. It costs no real time.

use crate::engine::Run;
use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::panic::Location;
use std::sync::LazyLock;
use std::{fmt, time};

pub use std::time::{Duration, SystemTimeError, TryFromFloatSecsError};

/// [`std::time::Instant`], on the virtual clock in a run.
///
/// ```
/// use replait::time::{Duration, Instant};
///
/// let start = Instant::now();
/// replait::thread::sleep(Duration::from_millis(1));
/// assert!(start.elapsed() >= Duration::from_millis(1));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(Duration);

/// Where both the real and the virtual clock start: far from zero, to leave room for subtraction.
const ORIGIN: Instant = Instant(Duration::from_secs(1_000_000_000_000));

impl Instant {
    /// The current time. In a run, a thread may stall just before it.
    #[must_use]
    #[track_caller]
    pub fn now() -> Self {
        static FIRST_USE: LazyLock<time::Instant> = LazyLock::new(time::Instant::now);
        ORIGIN + virtual_time().unwrap_or_else(|| FIRST_USE.elapsed())
    }

    /// The time since `earlier`, or zero if that is later.
    #[must_use]
    pub fn duration_since(&self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }

    /// The time since `earlier`, unless that is later.
    #[must_use]
    pub fn checked_duration_since(&self, earlier: Self) -> Option<Duration> {
        self.0.checked_sub(earlier.0)
    }

    /// The time since `earlier`, or zero if that is later.
    #[must_use]
    pub fn saturating_duration_since(&self, earlier: Self) -> Duration {
        self.duration_since(earlier)
    }

    /// The time from this instant until now.
    #[must_use]
    #[track_caller]
    pub fn elapsed(&self) -> Duration {
        Self::now() - *self
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.duration_since(earlier)
    }
}

/// [`std::time::SystemTime`]. Every run starts at midnight UTC on 1 January 2025.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SystemTime(time::SystemTime);

/// Midnight UTC on 1 January 1970.
pub const UNIX_EPOCH: SystemTime = SystemTime(time::UNIX_EPOCH);

impl SystemTime {
    /// Midnight UTC on 1 January 1970.
    pub const UNIX_EPOCH: Self = UNIX_EPOCH;

    /// The current time. In a run, a thread may stall just before it.
    #[must_use]
    #[track_caller]
    pub fn now() -> Self {
        match virtual_time() {
            Some(time) => UNIX_EPOCH + Duration::from_secs(1_735_689_600) + time,
            None => Self(time::SystemTime::now()),
        }
    }

    /// The time since `earlier`, or an error if that is later.
    pub fn duration_since(&self, earlier: Self) -> Result<Duration, SystemTimeError> {
        self.0.duration_since(earlier.0)
    }

    /// The time from this one until now, or an error if this is later.
    #[track_caller]
    pub fn elapsed(&self) -> Result<Duration, SystemTimeError> {
        Self::now().duration_since(*self)
    }
}

impl fmt::Debug for SystemTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl From<time::SystemTime> for SystemTime {
    fn from(time: time::SystemTime) -> Self {
        Self(time)
    }
}

impl From<SystemTime> for time::SystemTime {
    fn from(time: SystemTime) -> Self {
        time.0
    }
}

#[track_caller]
fn virtual_time() -> Option<Duration> {
    Some(Duration::from_nanos(Run::current()?.now(Location::caller())))
}

macro_rules! arithmetic {
    ($($time:ty = $name:literal),*) => {$(
        impl $time {
            /// The time that is `duration` later, if it can be represented.
            pub fn checked_add(&self, duration: Duration) -> Option<Self> {
                self.0.checked_add(duration).map(Self)
            }

            /// The time that is `duration` earlier, if it can be represented.
            pub fn checked_sub(&self, duration: Duration) -> Option<Self> {
                self.0.checked_sub(duration).map(Self)
            }
        }

        impl Add<Duration> for $time {
            type Output = Self;

            #[track_caller]
            fn add(self, duration: Duration) -> Self {
                self.checked_add(duration).expect(concat!("overflow when adding duration to ", $name))
            }
        }

        impl Sub<Duration> for $time {
            type Output = Self;

            #[track_caller]
            fn sub(self, duration: Duration) -> Self {
                self.checked_sub(duration)
                    .expect(concat!("overflow when subtracting duration from ", $name))
            }
        }

        impl AddAssign<Duration> for $time {
            fn add_assign(&mut self, duration: Duration) {
                *self = *self + duration;
            }
        }

        impl SubAssign<Duration> for $time {
            fn sub_assign(&mut self, duration: Duration) {
                *self = *self - duration;
            }
        }
    )*};
}

arithmetic!(Instant = "instant", SystemTime = "`SystemTime`");
