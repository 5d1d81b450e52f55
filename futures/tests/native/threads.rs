//! Races on real threads. The simulator's tests explore the same ones in full.

use crate::pairs;
use replait_futures::*;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;
use std::time::Duration;

const ROUNDS: u32 = 5_000;

#[test]
fn every_way_to_consume_races_the_producer() {
    race(ROUNDS, |round| round);
}

/// `SEED` picks each round's way and delay. Unlike a run of the simulator, a race may not replay.
#[test]
#[ignore = "soak"]
fn in_any_order_and_after_any_delay() {
    let seed = std::env::var("SEED").unwrap_or_default();
    race(40 * ROUNDS, |round| {
        BuildHasherDefault::<DefaultHasher>::new().hash_one((seed.trim(), round)) as u32
    });
}

fn race(rounds: u32, pick: impl Fn(u32) -> u32) {
    let (promises, futures) = pairs(rounds as usize);
    let (acks, acked) = pairs(rounds as usize);
    let producer = thread::spawn(|| {
        for ((promise, go), value) in promises.into_iter().zip(acked).zip(0..) {
            go.get().unwrap();
            promise.set(value);
        }
    });
    for ((mut future, go), value) in futures.into_iter().zip(acks).zip(0..) {
        go.set(0);
        let pick = pick(value);
        (0..pick / 6 % 64).for_each(|_| std::hint::spin_loop());
        let outcome = match pick % 6 {
            0 => future.get(),
            1 => future.then(|n| n).then(|n| n).get(),
            2 => future.share().into_eager().get(),
            3 => try_spawn(Inline, future).get(),
            4 => when_majority([future, Ok(value).into_eager()]).get().map(|it| it[1].1),
            _ => {
                while !wait_for(&mut future, Duration::ZERO) {
                    thread::yield_now();
                }
                future.get()
            }
        };
        assert_eq!(outcome, Ok(value));
    }
    producer.join().unwrap();
}

#[test]
fn a_strand_loses_no_update() {
    let (strand, count) = (Strand::new(Inline), Arc::new(AtomicU32::new(0)));
    let mut group = WaitGroup::new();
    thread::scope(|scope| {
        for _ in 0..4 {
            let (ticket, strand, count) = (group.add(), &strand, &count);
            scope.spawn(move || {
                for _ in 0..ROUNDS {
                    let (ticket, count) = (ticket.clone(), count.clone());
                    strand.submit(Job::new(move || {
                        count.store(count.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
                        ticket.done();
                    }));
                }
            });
        }
        group.wait();
        assert_eq!(count.load(Ordering::Relaxed), 4 * ROUNDS);
    });
}
