//! Holds shrinking to its promise on generated programs.

use super::schedule::whittle;
use super::survey::survey;
use crate::Sim;
use crate::engine::Rules;
use crate::host::Program;
use crate::sync::Mutex;
use crate::sync::atomic::{AtomicU32, Ordering::Relaxed};
use proptest::collection::vec;
use proptest::strategy::{Strategy, ValueTree};
use std::panic::Location;

/// Runs each script on a thread, and returns all that they saw.
fn observe(scripts: &[Vec<(u8, usize)>]) -> Vec<Vec<u32>> {
    let (atomics, lock) = (&[0; 2].map(AtomicU32::new), &Mutex::new(0));
    let act = move |id: u32, (kind, on): (u8, usize)| match kind {
        0 => atomics[on].load(Relaxed),
        1 => {
            atomics[on].store(id, Relaxed);
            0
        }
        2 => atomics[on].compare_exchange_weak(0, id, Relaxed, Relaxed).map_or(1, |_| 0),
        _ => std::mem::replace(&mut *lock.lock().unwrap(), id),
    };
    crate::thread::scope(|scope| {
        let threads = Vec::from_iter((1..).zip(scripts).map(|(id, script)| {
            scope.spawn(move || Vec::from_iter(script.iter().map(|&step| act(id, step))))
        }));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

#[test]
fn taking_any_decision_out_of_a_shrunk_schedule_loses_the_failure() {
    let (site, rules) = (Location::caller(), Rules::default());
    let (mut decisions, mut surveyed) = (0, 0);
    for seed in 0..200 {
        let scripts = vec(vec((0..4_u8, 0..2_usize), 1..6), 2..5);
        let scripts = scripts.new_tree(&mut super::tree_source(seed)).unwrap().current();
        // The failure is to see what the last of a few sampled runs saw.
        let (sim, target) = (Sim::new().seed(seed).runs(9), std::sync::Mutex::new(Vec::new()));
        sim.check(|| {
            let seen = observe(&scripts);
            *target.lock().unwrap() = seen;
        });
        let target = target.into_inner().unwrap();
        let body = || assert!(observe(&scripts) != target);
        let Err(found) = sim.search(&sim.plan(), site, &body) else { continue };

        let program = Program { site, body: &body };
        let fails = |schedule: &[_]| found.symptom.is_in(&program.replay(&rules, schedule).verdict);
        let shrunk = whittle(program, &rules, &found.symptom, &found.record.schedule);
        let shrunk = shrunk.unwrap().schedule;
        assert!(fails(&shrunk) && shrunk.len() <= found.record.schedule.len(), "seed {seed}");
        for nth in 0..shrunk.len() {
            assert!(!fails(&[&shrunk[..nth], &shrunk[nth + 1..]].concat()), "seed {seed}");
        }
        decisions += shrunk.len();
        // A survey that missed a schedule would now and then be beaten.
        let is_cheap = shrunk.len() <= 2;
        if let Some(simplest) = is_cheap.then(|| survey(program, &rules, &found.symptom)).flatten()
        {
            let simplest = simplest.schedule;
            assert!(fails(&simplest) && simplest.len() <= shrunk.len(), "seed {seed}");
            surveyed += 1;
        }
    }
    assert!(surveyed > 50, "only {surveyed} programs were surveyed");
    assert!(decisions > 200, "only {decisions} decisions were put to the test");
}
