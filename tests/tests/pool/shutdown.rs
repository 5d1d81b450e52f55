//! Dropping, stopping and joining a pool.

use crate::support::*;
use replait::thread;
use replait_futures::{Executor, Job};
use replait_pool::{Error, Event, Group, Schedule};
use std::assert_matches;

#[test]
fn dropping_a_pool_neither_waits_nor_cancels() {
    check(|builder| {
        let ((pool, release), done) = (blocked(builder), Gate::new(1));
        pool.post(with!([done], move || done.open())).unwrap();
        drop(pool);
        release.open();
        done.pass();
    });
}

#[test]
fn a_pool_lives_as_long_as_one_of_its_objects() {
    check(|builder| {
        let log = Log::new();
        let work = builder.build().unwrap().env().work(with!([log], move |_| log.push(())));
        let work = work.unwrap();
        work.submit().unwrap();
        work.wait().unwrap();
        assert_eq!(log.count(), 1);
    });
}

#[test]
fn stop_runs_what_is_queued_and_refuses_even_running_jobs() {
    check(|builder| {
        let ((pool, release), log) = (blocked(builder), Log::new());
        let work = pool.env().work(with!([log], move |_| log.push("call"))).unwrap();
        pool.post(with!([pool], move || assert!(pool.post(|| unreachable!()).is_err()))).unwrap();
        pool.post(log.job("job")).unwrap();
        (0..2).for_each(|_| work.submit().unwrap());
        pool.stop();
        assert_matches!(work.submit(), Err(Error::Stopped));
        assert_matches!(pool.post(|| unreachable!()), Err(Error::Stopped));
        release.open();
        pool.join().unwrap();
        assert_eq!((log.all(), pool.threads()), (vec!["job", "call", "call"], 0));
    });
}

#[test]
fn soft_stop_accepts_work_until_the_pool_is_quiet() {
    check_on_time(|builder| {
        let ((pool, release), log) = (blocked(builder), Log::new());
        pool.soft_stop();
        pool.post(with!([pool, log], move || pool.post(log.job("nested")).unwrap())).unwrap();
        release.open();
        sleep(1);
        assert_matches!(pool.post(log.job("late")), Err(Error::Stopped));
        assert_eq!((log.all(), pool.threads()), (vec!["nested"], 0));
    });
}

#[test]
fn hard_stop_drops_what_is_queued_on_the_callers_thread() {
    check(|builder| {
        let ((pool, release), group, log) = (blocked(builder), Group::new(), Log::new());
        let work = pool.env().work(|_| unreachable!()).unwrap();
        work.submit().unwrap();
        pool.post(log.watched("ran", "closure")).unwrap();
        pool.submit(Job::new(log.watched("ran", "job")));
        pool.env().group(&group).post(log.watched("ran", "member")).unwrap();
        (0..2).for_each(|_| pool.env().slow().post(log.watched("ran", "slow")).unwrap());
        pool.hard_stop();
        assert_eq!(log.all(), ["closure", "job", "member", "slow", "slow"]);
        work.wait().unwrap();
        group.drain().unwrap();
        release.open();
        pool.join().unwrap();
    });
}

#[test]
fn hard_stop_survives_destructors_that_panic() {
    check(|builder| {
        let ((pool, release), log) = (blocked(builder), Log::new());
        for message in ["first", "second"] {
            let bomb = OnDrop(Box::new(move || raise(message)));
            pool.post(move || drop(bomb)).unwrap();
        }
        pool.post(log.watched("ran", "dropped")).unwrap();
        assert_eq!(panic_of(|| pool.hard_stop()), "first");
        assert_eq!(log.all(), ["dropped"]);
        release.open();
    });
}

#[test]
fn hard_stop_leaves_no_call_for_a_waiter_to_hang_on() {
    check(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        let work = pool.env().work(with!([log], move |_| log.push(()))).unwrap();
        (0..4).for_each(|_| work.submit().unwrap());
        pool.hard_stop();
        let started = log.count();
        work.wait().unwrap();
        assert!(log.count() <= started + 2, "only a call that a worker had in hand may start");
    });
}

#[test]
fn a_stop_disarms_timers_and_waits() {
    check_on_time(|builder| {
        let (pool, event) = (builder.build().unwrap(), Event::auto_reset());
        let timer = pool.env().timer(|_| unreachable!()).unwrap();
        let wait = pool.env().wait(|_, _| unreachable!()).unwrap();
        timer.set(Schedule::after(ms(10)).every(ms(10))).unwrap();
        wait.arm(&event).unwrap();
        pool.stop();
        event.set();
        sleep(20);
        assert!(event.is_set());
        assert_matches!(timer.set(ms(0)), Err(Error::Stopped));
        assert_matches!(pool.env().timer(|_| ()), Err(Error::Stopped));
    });
}

#[test]
fn a_soft_stop_that_a_worker_completes_closes_the_timers() {
    check_on_time(|builder| {
        let (pool, release) = blocked(builder);
        let timer = pool.env().timer(|_| unreachable!()).unwrap();
        pool.soft_stop();
        release.open();
        sleep(1);
        assert_matches!(timer.set(ms(0)), Err(Error::Stopped));
    });
}

#[test]
fn every_joiner_finds_the_timers_closed() {
    check(|builder| {
        let (pool, release) = blocked(builder);
        let timer = pool.env().timer(|_| unreachable!()).unwrap();
        let join = || {
            pool.join().unwrap();
            assert_matches!(timer.set(ms(0)), Err(Error::Stopped));
        };
        thread::scope(|scope| (scope.spawn(join), scope.spawn(join), release.open()).2);
    });
}

#[test]
fn every_joiner_waits_for_the_running_job() {
    check(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        pool.post(log.job(())).unwrap();
        let join = || {
            pool.join().unwrap();
            assert_eq!((log.count(), pool.threads()), (1, 0));
        };
        thread::scope(|scope| (scope.spawn(join), join()).1);
    });
}
