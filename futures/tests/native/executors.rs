use crate::Log;
use replait_futures::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A queue that can stop taking jobs, as a pool does.
#[derive(Clone)]
struct Gated(ManualHandle, Arc<AtomicBool>);

impl Executor for Gated {
    fn submit(&self, job: Job) {
        if !self.1.load(Ordering::SeqCst) {
            self.0.submit(job);
        }
    }
}

#[test]
fn manual_is_first_in_first_out_and_runs_what_is_added() {
    let (log, manual) = (Log::default(), Manual::new());
    let (handle, added) = (manual.handle(), log.writer("added"));
    manual.submit(Job::new(move || handle.submit(Job::new(added))));
    manual.submit(Job::new(log.writer("a")));
    manual.submit(Job::new(log.writer("b")));
    assert_eq!(manual.drain(), 4);
    assert_eq!(log.take(), ["a", "b", "added"]);
}

#[test]
fn dropping_manual_stops_the_chains_that_hold_its_handle() {
    let manual = Manual::new();
    let (chain, handle) = (run(manual.handle(), || 1).then(|n| n + 1), manual.handle());
    drop(manual);
    assert_eq!(chain.get(), Err(Failure::Stopped));
    assert_eq!(run(handle, || 1).get(), Err(Failure::Stopped));
}

#[test]
fn a_strand_gives_other_work_a_turn_between_batches() {
    let (log, manual) = (Log::default(), Manual::new());
    let strand = Strand::new(manual.handle());
    let (inner, later) = (strand.clone(), log.writer("second batch"));
    strand.submit(Job::new(move || inner.submit(Job::new(later))));
    manual.submit(Job::new(log.writer("other")));
    strand.submit(Job::new(log.writer("first batch")));
    drop(strand);
    assert_eq!(manual.drain(), 3);
    assert_eq!(log.take(), ["first batch", "other", "second batch"]);
}

#[test]
fn a_strand_runs_what_it_accepted_before_its_executor_stopped() {
    let (manual, stopped) = (Manual::new(), Arc::new(AtomicBool::new(false)));
    let strand = Strand::new(Gated(manual.handle(), stopped.clone()));
    let inner = strand.clone();
    let accepted = try_run(strand.clone(), move || {
        let accepted = run(inner, || 7);
        stopped.store(true, Ordering::SeqCst);
        accepted
    });
    let shared = accepted.share();
    let endless = (0..100).fold(shared.clone().into_eager().via(strand), |it, _| it.then(|n| n));
    assert_eq!(manual.drain(), 1);
    assert_eq!(shared.peek(), Some(&Ok(7)));
    assert_eq!(endless.peek(), Some(&Err(Failure::Stopped)));
}

#[test]
fn a_strand_cancels_its_jobs_when_its_queued_turn_is_dropped() {
    let manual = Manual::new();
    let strand = Strand::new(manual.handle());
    let second_turn = run(strand, || 1).then(|n| n + 1);
    assert!(manual.run_one());
    drop(manual);
    assert_eq!(second_turn.get(), Err(Failure::Stopped));
    assert_eq!(run(Strand::new(Stopped), || 1).get(), Err(Failure::Stopped));
}

#[test]
fn a_panicking_job_reaches_the_executor_and_loses_no_other() {
    let (log, manual) = (Log::default(), Manual::new());
    let strand = Strand::new(manual.handle());
    strand.submit(Job::new(|| panic!("boom")));
    strand.submit(Job::new(log.writer("a")));
    assert!(catch_unwind(AssertUnwindSafe(|| manual.drain())).is_err());
    strand.submit(Job::new(log.writer("b")));
    manual.drain();
    assert_eq!(log.take(), ["a", "b"]);
}

#[test]
fn a_panicking_executor_stops_the_step() {
    #[derive(Clone)]
    struct Broken;

    impl Executor for Broken {
        fn submit(&self, _: Job) {
            panic!("broken");
        }
    }

    let (promise, future) = crate::pair();
    let step = future.via(Broken).then(|n| n).via(Inline).then(|n| n);
    assert!(catch_unwind(AssertUnwindSafe(|| promise.set(1))).is_err());
    assert_eq!(step.get(), Err(Failure::Stopped));
}
