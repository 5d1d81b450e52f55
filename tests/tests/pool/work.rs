//! Work objects, one-shots and their order.

use crate::support::*;
use replait::cell::UnsafeCell;
use replait_futures::{Executor, Job};
use replait_pool::{Error, Group, Priority};
use std::assert_matches;

#[test]
fn each_submit_is_one_call_and_calls_run_in_parallel() {
    check(|builder| {
        let (pool, log, two) = (builder.build().unwrap(), Log::new(), Gate::new(2));
        let work = pool.env().work(with!([log], move |_| (two.meet(), log.push(())).0)).unwrap();
        (0..4).for_each(|_| work.submit().unwrap());
        work.wait().unwrap();
        assert_eq!(log.count(), 4);
    });
}

#[test]
fn objects_take_turns() {
    check(|builder| {
        let ((pool, release), log) = (blocked(builder), Log::new());
        for name in ['a', 'b'] {
            let work = pool.env().work(with!([log], move |_| log.push(name))).unwrap();
            (0..3).for_each(|_| work.submit().unwrap());
        }
        release.open();
        pool.join().unwrap();
        assert_eq!(String::from_iter(log.all()), "ababab");
    });
}

#[test]
fn closures_and_jobs_start_in_order_on_one_worker() {
    check(|builder| {
        let (pool, log) = (builder.max_threads(1).build().unwrap(), Log::new());
        for number in 0..6 {
            match number % 3 {
                0 => pool.post(log.job(number)).unwrap(),
                _ => pool.submit(Job::new(log.job(number))),
            }
        }
        pool.join().unwrap();
        assert_eq!(log.all(), [0, 1, 2, 3, 4, 5]);
    });
}

#[test]
fn a_job_from_a_callback_does_not_overtake_an_earlier_one() {
    check(|builder| {
        let ((pool, release), log) = (blocked(builder), Log::new());
        let (started, posted) = (Gate::new(1), Gate::new(1));
        pool.post(with!([pool, log, started, posted], move || {
            pool.post(log.job(2)).unwrap();
            started.open();
            posted.pass();
            pool.post(log.job(4)).unwrap();
        }))
        .unwrap();
        pool.post(log.job(1)).unwrap();
        release.open();
        started.pass();
        pool.post(log.job(3)).unwrap();
        posted.open();
        pool.join().unwrap();
        assert_eq!(log.all(), [1, 2, 3, 4]);
    });
}

#[test]
fn the_highest_priority_starts_first() {
    check(|builder| {
        let ((pool, release), log) = (blocked(builder), Log::new());
        let [high, low] = [Priority::High, Priority::Low].map(|level| pool.env().priority(level));
        low.post(log.job("low")).unwrap();
        pool.post(with!([high, log], move || high.post(log.job("late high")).unwrap())).unwrap();
        pool.post(log.job("normal")).unwrap();
        high.submit(Job::new(log.job("high")));
        release.open();
        pool.join().unwrap();
        assert_eq!(log.all(), ["high", "late high", "normal", "low"]);
    });
}

#[test]
fn an_object_keeps_the_environment_it_was_made_in() {
    check(|builder| {
        let ((pool, release), log, group) = (blocked(builder), Log::new(), Group::new());
        let env = pool.env().priority(Priority::Low);
        let work = env.work(with!([log], move |_| log.push("low"))).unwrap();
        drop(env.priority(Priority::High).group(&group));
        work.submit().unwrap();
        pool.post(log.job("normal")).unwrap();
        assert_eq!(group.cancel().unwrap(), 0);
        release.open();
        pool.join().unwrap();
        assert_eq!(log.all(), ["normal", "low"]);
    });
}

#[test]
fn cancel_discards_queued_calls_and_leaves_the_object_usable() {
    check(|builder| {
        let ((pool, release), log) = (blocked(builder), Log::new());
        let work = pool.env().work(with!([log], move |_| log.push(()))).unwrap();
        (0..3).for_each(|_| work.submit().unwrap());
        assert_eq!(work.cancel().unwrap(), 3);
        work.submit().unwrap();
        release.open();
        work.wait().unwrap();
        assert_eq!(log.count(), 1);
    });
}

#[test]
fn cancel_waits_for_running_calls() {
    check(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        let work = pool.env().work(with!([log], move |_| (sleep(1), log.push(())).0)).unwrap();
        (0..3).for_each(|_| work.submit().unwrap());
        let discarded = work.cancel().unwrap();
        assert_eq!(discarded + log.count() as u64, 3);
    });
}

#[test]
fn cancel_releases_another_waiter() {
    check(|builder| {
        let (pool, release) = blocked(builder);
        let work = pool.env().work(|_| unreachable!()).unwrap();
        work.submit().unwrap();
        replait::thread::scope(|scope| {
            scope.spawn(|| work.wait().unwrap());
            assert_eq!(work.cancel().unwrap(), 1);
        });
        release.open();
    });
}

#[test]
fn dropping_an_object_neither_waits_nor_cancels() {
    check(|builder| {
        let ((pool, release), log) = (blocked(builder), Log::new());
        let job = log.watched("call", "freed");
        let work = pool.env().work(move |_| job()).unwrap();
        (0..2).for_each(|_| work.submit().unwrap());
        drop(work);
        release.open();
        pool.join().unwrap();
        assert_eq!(log.all(), ["call", "call", "freed"]);
    });
}

#[test]
fn a_callback_may_drop_its_own_object() {
    check(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        let home = std::sync::Arc::new(replait::sync::Mutex::new(None));
        let job = log.watched("call", "freed");
        let close = with!([home], move || drop(home.lock().unwrap().take()));
        let work = pool.env().work(move |_| (close(), job()).0).unwrap();
        home.lock().unwrap().insert(work).submit().unwrap();
        pool.join().unwrap();
        assert_eq!(log.all(), ["call", "freed"]);
    });
}

#[test]
fn a_submit_publishes_to_the_call_and_the_call_to_the_waiter() {
    struct Plain(UnsafeCell<u32>);
    // SAFETY: that the pool orders the accesses is what the simulator checks here.
    unsafe impl Sync for Plain {}
    impl Plain {
        fn bump(&self) -> u32 {
            // SAFETY: as above.
            self.0.with_mut(|value| unsafe { value.replace(*value + 1) })
        }
    }
    check(|builder| {
        let (pool, plain) = (builder.min_threads(2).build().unwrap(), Plain(UnsafeCell::new(0)));
        pool.scope(|env| {
            let work = env.work(|_| _ = plain.bump()).unwrap();
            plain.bump();
            work.submit().unwrap();
            work.wait().unwrap();
            plain.bump();
            env.post(|| _ = plain.bump()).unwrap();
        });
        assert_eq!(plain.bump(), 4);
    });
}

#[test]
fn a_one_shot_that_is_refused_is_dropped_and_says_why() {
    check(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        pool.stop();
        assert_matches!(pool.post(log.watched("ran", "plain")), Err(Error::Stopped));
        let grouped = pool.env().group(&Group::new()).post(log.watched("ran", "grouped"));
        assert_matches!(grouped, Err(Error::Stopped));
        pool.submit(Job::new(log.watched("ran", "job")));
        assert_eq!(log.all(), ["plain", "grouped", "job"]);
    });
}

#[test]
fn dispatch_runs_inline_only_on_the_pools_own_workers() {
    check(|builder| {
        let (pool, log) = (builder.max_threads(1).build().unwrap(), Log::new());
        pool.dispatch(with!([pool, log], move || {
            assert_eq!(thread_name(), "worker-1");
            pool.post(log.job("posted")).unwrap();
            pool.dispatch(log.job("dispatched")).unwrap();
            log.push("returned");
        }))
        .unwrap();
        pool.join().unwrap();
        assert_eq!(log.all(), ["dispatched", "returned", "posted"]);
    });
}
