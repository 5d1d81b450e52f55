//! A timer fires in two stages, each under its own lock. Stopping it between them withdraws the
//! expiry, and says so.
//! Bug: the expiry stays marked as under way, so a reset that follows claims it too.

use super::rt;
use rt::sync::{Arc, Mutex};

#[derive(Default)]
struct Schedule {
    armed: bool,
    under_way: bool,
    generation: u32,
}

#[derive(Default)]
struct Timer {
    schedule: Mutex<Schedule>,
    /// The expiries that were delivered.
    channel: Mutex<usize>,
}

impl Timer {
    fn fire(&self) {
        let mut schedule = self.schedule.lock().unwrap();
        if !std::mem::take(&mut schedule.armed) {
            return;
        }
        schedule.under_way = true;
        let generation = schedule.generation;
        drop(schedule);
        let mut channel = self.channel.lock().unwrap();
        let mut schedule = self.schedule.lock().unwrap();
        schedule.under_way = false;
        *channel += usize::from(schedule.generation == generation);
    }

    /// Arms or stops the timer, and returns how many expiries that withdrew.
    fn set(&self, armed: bool, fixed: bool) -> usize {
        let _channel = self.channel.lock().unwrap();
        let mut schedule = self.schedule.lock().unwrap();
        let withdrew = schedule.armed || schedule.under_way;
        schedule.under_way &= !fixed;
        schedule.generation += 1;
        schedule.armed = armed;
        withdrew.into()
    }
}

pub fn run(fixed: bool) {
    let timer = Arc::new(Timer::default());
    timer.set(true, fixed);
    let clock = super::spawn(&timer, Timer::fire);
    let withdrawn: usize = [false, true, false].map(|armed| timer.set(armed, fixed)).iter().sum();
    clock.join().unwrap();
    assert!(withdrawn + *timer.channel.lock().unwrap() == 2, "an expiry was cancelled twice");
}
