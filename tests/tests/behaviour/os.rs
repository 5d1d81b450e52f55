//! The simulated futex and pipe.

use crate::ordering::races;
use replait::os::{Futex, Pipe};
use replait::sync::atomic::Ordering::Relaxed;
use replait::time::{Duration, Instant};
use replait::{FailureKind, Fault, Sim, thread};
use replait_tests::outcomes;

fn wait_for_flag(wakes_first: bool) {
    let flag = Futex::new(0);
    thread::scope(|scope| {
        scope.spawn(|| {
            wakes_first.then(|| flag.wake(1));
            flag.store(1, Relaxed);
            (!wakes_first).then(|| flag.wake(1));
        });
        while flag.load(Relaxed) == 0 {
            flag.wait(0, None);
        }
    });
}

#[test]
fn a_futex_loses_only_a_wake_that_comes_before_the_store() {
    replait::prove(|| wait_for_flag(false));
    assert_eq!(
        Sim::new().try_prove(|| wait_for_flag(true)).unwrap_err().kind(),
        FailureKind::Deadlock
    );
}

#[test]
fn a_futex_wakes_any_sleeper_and_counts_it() {
    let sim = Sim::new().fault(Fault::SpuriousWake, false).max_stall(Duration::ZERO);
    let (_, seen) = outcomes(
        |body| sim.prove(body),
        || {
            let word = Futex::new(0);
            thread::scope(|scope| {
                let sleepers =
                    [(); 2].map(|()| scope.spawn(|| word.wait(0, Some(Duration::from_secs(2)))));
                thread::sleep(Duration::from_secs(1));
                (word.wake(1), sleepers.map(|it| it.join().unwrap()))
            })
        },
    );
    assert_eq!(seen, [(1, [false, true]), (1, [true, false])].into());
}

#[test]
fn a_pipe_counts_tokens_and_times_out() {
    replait::check(|| {
        let (pipe, start) = (Pipe::new().unwrap(), Instant::now());
        pipe.send();
        pipe.send();
        assert_eq!([pipe.receive(None), pipe.receive(Some(Duration::from_secs(60)))], [2, 0]);
        assert!(start.elapsed() >= Duration::from_secs(60));
    });
}

#[test]
fn a_token_is_sent_before_it_is_received() {
    assert!(!races(|| Pipe::new().unwrap(), Pipe::send, |pipe| pipe.receive(None) == 1));
}
