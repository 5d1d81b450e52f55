//! Measures code, in seconds.

use cpu_time::ProcessTime;
use std::time::Instant;

/// A batch lasts about this many seconds, so that its set-up and the clock's grain vanish.
const BATCH: f64 = 0.08;
const ROUNDS: usize = 5;

/// What to measure.
#[derive(Clone, Copy, Debug)]
pub enum Clock {
    /// CPU time of the whole process, user and system.
    Cpu,
    /// Elapsed time.
    Wall,
}

impl Clock {
    /// The seconds that one call of `work` takes, and its result.
    pub fn time<R>(self, work: impl FnOnce() -> R) -> (f64, R) {
        let (cpu, wall) = (ProcessTime::now(), Instant::now());
        let result = work();
        let elapsed = match self {
            Self::Cpu => cpu.elapsed(),
            Self::Wall => wall.elapsed(),
        };
        (elapsed.as_secs_f64(), result)
    }

    /// The median seconds of a call of `work`, which may be long: a slow one is made only once.
    pub fn typical(self, mut work: impl FnMut()) -> f64 {
        let (mut samples, mut total) = (Vec::new(), 0.0);
        while total < BATCH {
            let (seconds, ()) = self.time(&mut work);
            samples.push(seconds);
            total += seconds;
        }
        median(samples)
    }

    /// Each contender's median seconds per operation. A contender is called with the number of
    /// operations to do. They take turns, so that a noisy spell hits them all alike.
    pub fn race<const N: usize>(self, contenders: [&mut dyn FnMut(u64); N]) -> [f64; N] {
        let mut lanes = contenders.map(|work| (self.batch_size(work), work, Vec::new()));
        for _ in 0..ROUNDS {
            for (size, work, samples) in &mut lanes {
                samples.push(self.time(|| work(*size)).0 / *size as f64);
            }
        }
        lanes.map(|(_, _, samples)| median(samples))
    }

    /// How many operations fill a batch. Finding out doubles as the warm-up.
    fn batch_size(self, work: &mut dyn FnMut(u64)) -> u64 {
        let mut size = 1;
        loop {
            let (seconds, ()) = self.time(|| work(size));
            if seconds >= BATCH / 4.0 {
                return (size as f64 * BATCH / seconds).ceil() as u64;
            }
            size *= 4;
        }
    }
}

/// The middle one of `samples`, which must not be empty.
pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
