//! How many workers there are, and how they come and go.

use crate::support::*;
use replait::thread;
use replait_pool::{Error, Pool, Wake};

#[test]
fn a_new_pool_has_no_workers_and_room_for_500() {
    check(|_| {
        let pool = Pool::new();
        assert_eq!((pool.threads(), pool.min_threads(), pool.max_threads()), (0, 0, 500));
    });
}

#[test]
fn each_limit_drags_the_other_along() {
    check(|builder| {
        let pool = builder.build().unwrap();
        pool.set_min_threads(3).unwrap();
        assert_eq!((pool.threads(), pool.min_threads(), pool.max_threads()), (3, 3, 3));
        pool.set_max_threads(0);
        assert_eq!((pool.min_threads(), pool.max_threads()), (1, 1));
    });
}

#[test]
fn pools_are_independent() {
    check(|builder| {
        let (_stuck, release) = blocked(builder);
        Pool::new().post(move || release.open()).unwrap();
    });
}

#[test]
fn a_pool_grows_to_its_maximum_and_no_further() {
    check(|builder| {
        let (pool, three) = (builder.max_threads(3).build().unwrap(), Gate::new(3));
        pool.scope(|env| (0..5).for_each(|_| env.post(|| three.meet()).unwrap()));
        assert_eq!(pool.threads(), 3);
    });
}

#[test]
fn sleeping_workers_all_wake_for_a_burst() {
    check_on_time(|builder| {
        let (pool, three) = (builder.min_threads(3).build().unwrap(), Gate::new(4));
        sleep(1);
        (0..3).for_each(|_| pool.post(with!([three], move || three.meet())).unwrap());
        three.meet();
    });
}

#[test]
fn a_job_is_not_stuck_behind_the_blocked_job_that_posted_it() {
    check(|builder| {
        let (pool, done) = (builder.build().unwrap(), Gate::new(4));
        pool.post(with!([pool, done], move || {
            (0..4).for_each(|_| pool.post(with!([done], move || done.open())).unwrap());
            done.pass();
        }))
        .unwrap();
        done.pass();
    });
}

#[test]
fn a_job_behind_a_blocked_worker_outlasts_a_job_that_reposts_for_ever() {
    fn repost(pool: Pool, until: Log<()>, times: u32) {
        assert!(times < 2000, "the other job never got its turn");
        if until.count() == 0 {
            pool.clone().post(move || repost(pool, until, times + 1)).unwrap();
        }
    }
    check_on(
        || sim().max_stall(ms(0)).runs(10),
        |builder| {
            let (pool, log, done) = (builder.build().unwrap(), Log::new(), Gate::new(1));
            let (started, posted) = (Gate::new(2), Gate::new(1));
            pool.post(with!([pool, log, started, posted], move || {
                started.meet();
                posted.pass();
                repost(pool, log, 0);
            }))
            .unwrap();
            pool.post(with!([pool, done], move || {
                started.meet();
                pool.post(with!([done], move || (log.push(()), done.open()).0)).unwrap();
                posted.open();
                done.pass();
            }))
            .unwrap();
            pool.join().unwrap();
        },
    );
}

#[test]
fn a_higher_maximum_starts_workers_for_the_backlog() {
    check(|builder| {
        let (pool, release) = blocked(builder);
        pool.post(move || release.open()).unwrap();
        pool.set_max_threads(2);
        pool.join().unwrap();
    });
}

#[test]
fn workers_above_a_lower_maximum_leave_between_callbacks() {
    check_on_time(|builder| {
        let (pool, starts, now) = (builder.build().unwrap(), Log::new(), stopwatch());
        let lowered = Gate::new(1);
        let job = with!([starts, lowered], move || {
            starts.push(now());
            sleep(10);
            lowered.pass();
        });
        (0..6).for_each(|_| pool.post(job.clone()).unwrap());
        sleep(5);
        pool.set_max_threads(1);
        lowered.open();
        pool.join().unwrap();
        assert_eq!(starts.all(), [0, 0, 10, 20, 30, 40]);
    });
}

#[test]
fn idle_workers_above_a_lower_maximum_leave_at_once() {
    check_on_time(|builder| {
        let pool = builder.min_threads(3).build().unwrap();
        sleep(1);
        pool.set_max_threads(1);
        sleep(1);
        assert_eq!(pool.threads(), 1);
    });
}

#[test]
fn idle_workers_retire_after_five_seconds_down_to_the_minimum() {
    for wake in WAKES {
        sim().max_stall(ms(0)).check(|| {
            let pool = Pool::builder().wake(wake).min_threads(1).max_threads(3).build().unwrap();
            let three = Gate::new(3);
            pool.scope(|env| (0..3).for_each(|_| env.post(|| three.meet()).unwrap()));
            sleep(4999);
            assert_eq!(pool.threads(), 3);
            // A spurious wake-up may start the wait again.
            sleep(60_000);
            assert_eq!(pool.threads(), 1);
        });
    }
}

#[test]
fn the_last_worker_stays_while_an_object_is_bound() {
    check_on_time(|builder| {
        let pool = builder.keep_alive(ms(1)).build().unwrap();
        let work = pool.env().work(|_| ()).unwrap();
        sleep(100);
        assert_eq!(pool.threads(), 1);
        drop(work);
        sleep(100);
        assert_eq!(pool.threads(), 0);
    });
}

#[test]
fn a_minimum_that_cannot_be_met_leaves_the_limits_alone() {
    check_failing_spawns(|builder| {
        let pool = builder.build().unwrap();
        match pool.set_min_threads(3) {
            Ok(()) => assert_eq!((pool.threads(), pool.min_threads()), (3, 3)),
            Err(Error::Spawn(_)) => assert_eq!((pool.min_threads(), pool.max_threads()), (0, 2)),
            Err(error) => panic!("{error}"),
        }
    });
}

#[test]
fn an_object_that_exists_never_fails_for_want_of_a_thread() {
    check_failing_spawns(|builder| {
        let (pool, log) = (builder.keep_alive(ms(1)).build().unwrap(), Log::new());
        let Ok(work) = pool.env().work(with!([log], move |_| log.push(()))) else {
            return assert_eq!(pool.threads(), 0);
        };
        sleep(10);
        (0..3).for_each(|_| work.submit().unwrap());
        work.wait().unwrap();
        assert_eq!(log.count(), 3);
    });
}

#[test]
fn each_post_tries_again_to_start_the_worker_that_failed_to() {
    check_failing_spawns(|builder| {
        let Ok(pool) = builder.min_threads(1).build() else { return };
        let (release, log) = (occupy(&pool.env()), Log::new());
        let ran = (0..100).any(|_| {
            pool.post(log.job(())).unwrap();
            sleep(1);
            log.count() > 0
        });
        assert!(ran);
        release.open();
    });
}

#[test]
fn the_stack_size_reads_back_as_set() {
    check(|builder| {
        let pool = builder.build().unwrap();
        assert_eq!(pool.stack_size(), None);
        pool.set_stack_size(123_457);
        assert_eq!(pool.stack_size(), Some(123_457));
    });
}

#[test]
fn workers_are_named_and_numbered() {
    check(|builder| {
        let (pool, mut name) = (builder.name("my pool").build().unwrap(), String::new());
        pool.scope(|env| env.post(|| name = thread_name())).unwrap();
        assert_eq!(name, "my pool-1");
        let error = Pool::builder().name("a\0b").build().unwrap_err();
        assert_eq!(error.to_string(), "cannot start a pool thread: its name holds a zero byte");
    });
}

#[test]
fn pipes_take_turns_where_the_others_reuse_the_warmest_worker() {
    for wake in WAKES {
        sim().max_stall(ms(0)).fault(replait::Fault::SpuriousWake, false).check(|| {
            let (pool, log) = (builder(wake).min_threads(3).build().unwrap(), Log::new());
            for _ in 0..6 {
                sleep(1);
                pool.post(with!([log], move || log.push(thread::current().id()))).unwrap();
            }
            pool.join().unwrap();
            let workers = log.all();
            let distinct = std::collections::HashSet::<_>::from_iter(&workers).len();
            assert_eq!(distinct, if wake == Wake::Pipe { 3 } else { 1 });
            assert_eq!(workers[..3], workers[3..]);
        });
    }
}
