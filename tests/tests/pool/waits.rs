//! Waits on an event.

use crate::support::*;
use replait::time::Instant;
use replait_pool::Outcome::{self, Signalled, TimedOut};
use replait_pool::{Event, Pool, Wait};

fn logging(pool: &Pool, log: &Log<Outcome>) -> Wait {
    pool.env().wait(with!([log], move |_, outcome| log.push(outcome))).unwrap()
}

#[test]
fn each_arming_gives_one_call() {
    check(|builder| {
        let (event, log) = (Event::manual_reset(), Log::new());
        let wait = logging(&builder.build().unwrap(), &log);
        for calls in 1..=2 {
            assert!(!wait.arm(&event).unwrap());
            event.set();
            event.set();
            wait.wait().unwrap();
            assert_eq!(log.all(), vec![Signalled; calls]);
        }
    });
}

#[test]
fn arming_again_replaces_the_event() {
    check(|builder| {
        let (old, new, log) = (Event::auto_reset(), Event::auto_reset(), Log::new());
        let wait = logging(&builder.build().unwrap(), &log);
        wait.arm(&old).unwrap();
        assert!(wait.arm(&new).unwrap());
        old.set();
        wait.wait().unwrap();
        assert!(old.is_set() && log.count() == 0);
        new.set();
        wait.wait().unwrap();
        assert!(!new.is_set() && log.count() == 1);
    });
}

#[test]
fn a_timeout_is_relative_absolute_zero_or_absent() {
    check_on_time(|builder| {
        let (pool, event, log) = (builder.build().unwrap(), Event::auto_reset(), Log::new());
        let now = stopwatch();
        let waits = [(); 4].map(|()| {
            pool.env().wait(with!([log], move |_, outcome| log.push((now(), outcome)))).unwrap()
        });
        waits[0].arm_timeout(&event, ms(20)).unwrap();
        waits[1].arm_deadline(&event, Instant::now() + ms(10)).unwrap();
        waits[2].arm_timeout(&event, ms(0)).unwrap();
        waits[3].arm(&event).unwrap();
        sleep(1000);
        event.set();
        pool.join().unwrap();
        assert_eq!(log.all(), [(0, TimedOut), (10, TimedOut), (20, TimedOut), (1000, Signalled)]);
    });
}

#[test]
fn a_set_event_beats_a_timeout_of_zero() {
    check(|builder| {
        let (event, log) = (Event::auto_reset(), Log::new());
        let wait = logging(&builder.build().unwrap(), &log);
        event.set();
        wait.arm_timeout(&event, ms(0)).unwrap();
        wait.wait().unwrap();
        assert_eq!(log.all(), [Signalled]);
    });
}

#[test]
fn a_signal_that_loses_to_the_timeout_is_not_consumed() {
    check(|builder| {
        let (event, log) = (Event::auto_reset(), Log::new());
        let wait = logging(&builder.build().unwrap(), &log);
        wait.arm_timeout(&event, ms(10)).unwrap();
        sleep(10);
        event.set();
        wait.wait().unwrap();
        assert_eq!(log.all(), [if event.is_set() { TimedOut } else { Signalled }]);
    });
}

#[test]
fn one_signal_releases_one_of_two_waits() {
    check(|builder| {
        let (pool, event, log) = (builder.build().unwrap(), Event::auto_reset(), Log::new());
        let waits = [logging(&pool, &log), logging(&pool, &log)];
        replait::thread::scope(|scope| {
            scope.spawn(|| event.set());
            waits.iter().for_each(|wait| _ = wait.arm(&event).unwrap());
        });
        pool.join().unwrap();
        assert_eq!((log.count(), event.is_set()), (1, false));
    });
}

#[test]
fn a_disarm_either_leaves_the_signal_or_is_too_late() {
    check(|builder| {
        let (event, log) = (Event::auto_reset(), Log::new());
        let wait = logging(&builder.build().unwrap(), &log);
        wait.arm(&event).unwrap();
        let in_time = replait::thread::scope(|scope| {
            scope.spawn(|| event.set());
            wait.disarm()
        });
        wait.wait().unwrap();
        assert_eq!((event.is_set(), log.count()), (in_time, usize::from(!in_time)));
    });
}

#[test]
fn cancel_does_not_disarm_and_the_wait_keeps_its_event_alive() {
    check_on_time(|builder| {
        let log = Log::new();
        let wait = logging(&builder.build().unwrap(), &log);
        wait.arm_timeout(&Event::auto_reset(), ms(10)).unwrap();
        assert_eq!(wait.cancel().unwrap(), 0);
        sleep(20);
        assert_eq!(log.all(), [TimedOut]);
    });
}

#[test]
fn a_manual_event_releases_512_waits_until_it_is_reset() {
    check_on(
        || sim().max_stall(ms(0)).runs(2).max_steps(1_000_000),
        |builder| {
            let (pool, event, log) = (builder.build().unwrap(), Event::manual_reset(), Log::new());
            let waits = Vec::from_fn(512, |_| logging(&pool, &log));
            waits.iter().for_each(|wait| _ = wait.arm(&event).unwrap());
            event.set();
            event.reset();
            waits[0].arm(&event).unwrap();
            pool.join().unwrap();
            assert_eq!(log.all(), [Signalled; 512]);
        },
    );
}
