//! Cleanup groups and scopes.

use crate::support::*;
use replait::thread;
use replait_pool::{Error, Event, Group, Schedule};
use std::assert_matches;
use std::sync::Arc;

#[test]
fn drain_waits_for_every_member_and_for_nothing_else() {
    check(|builder| {
        let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
        let outsider = occupy(&pool.env());
        let env = pool.env().group(&group).on_cancel(|| unreachable!());
        let work = env.work(with!([log], move |_| log.push(()))).unwrap();
        (0..2).for_each(|_| work.submit().unwrap());
        env.post(log.job(())).unwrap();
        group.drain().unwrap();
        assert_eq!(log.count(), 3);
        outsider.open();
    });
}

#[test]
fn closing_disarms_the_members_and_waits_for_no_expiry() {
    for cancel in [false, true] {
        check_on_time(|builder| {
            let (pool, group, event) =
                (builder.build().unwrap(), Group::new(), Event::auto_reset());
            let (env, now) = (pool.env().group(&group), stopwatch());
            let timer = env.timer(|_| unreachable!()).unwrap();
            let wait = env.wait(|_, _| unreachable!()).unwrap();
            timer.set(ms(10)).unwrap();
            wait.arm_timeout(&event, ms(10)).unwrap();
            if cancel { group.cancel().map(drop) } else { group.drain() }.unwrap();
            assert_eq!(now(), 0);
            event.set();
            sleep(20);
            assert!(event.is_set());
        });
    }
}

#[test]
fn cancel_discards_the_calls_of_all_members_before_it_waits_for_one() {
    check_on_time(|builder| {
        let (pool, group) = (builder.max_threads(1).build().unwrap(), Group::new());
        let (env, now) = (pool.env().group(&group), stopwatch());
        env.post(|| sleep(10)).unwrap();
        let work = env.work(|_| unreachable!()).unwrap();
        (0..2).for_each(|_| work.submit().unwrap());
        sleep(1);
        assert_eq!((group.cancel().unwrap(), now()), (2, 10));
    });
}

#[test]
fn the_cancel_callback_runs_once_for_each_open_member_on_the_closing_thread() {
    check(|builder| {
        let (pool, group, log) =
            (builder.max_threads(1).build().unwrap(), Group::new(), Log::new());
        let closer = thread::current().id();
        let env = |name| {
            pool.env().group(&group).on_cancel(with!([log], move || {
                assert_eq!(thread::current().id(), closer);
                log.push(name);
            }))
        };
        env("started one-shot").post(|| ()).unwrap();
        let release = occupy(&pool.env());
        let work = env("work").work(|_| ()).unwrap();
        (0..3).for_each(|_| work.submit().unwrap());
        let _idle = (env("idle work").work(|_| ()), env("timer").timer(|_| ()));
        let _wait = env("wait").wait(|_, _| ());
        drop(env("dropped").work(|_| ()));
        env("one-shot").post(|| ()).unwrap();
        assert_eq!(group.cancel().unwrap(), 4);
        assert_eq!(group.cancel().unwrap(), 0);
        assert_eq!(log.all(), ["work", "idle work", "timer", "wait", "one-shot"]);
        release.open();
    });
}

#[test]
fn a_one_shot_gets_its_call_or_its_cancel_callback() {
    check(|builder| {
        let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
        let env = pool.env().group(&group).on_cancel(log.job("cancelled"));
        env.post(log.watched("ran", "dropped")).unwrap();
        let fate = if group.cancel().unwrap() == 1 { "cancelled" } else { "ran" };
        assert_eq!(log.all(), [fate, "dropped"]);
    });
}

#[test]
fn the_cancel_callback_follows_running_calls_unless_they_close_their_object() {
    for closes_itself in [false, true] {
        check_on_time(|builder| {
            let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
            let home = Arc::new(replait::sync::Mutex::new(None));
            let job = log.watched("returned", "freed");
            let env = pool.env().group(&group).on_cancel(log.job("cancelled"));
            let work = env.work(with!([home], move |_| {
                sleep(10);
                drop(home.lock().unwrap().take_if(|_| closes_itself));
                job();
            }));
            home.lock().unwrap().insert(work.unwrap()).submit().unwrap();
            sleep(1);
            group.cancel().unwrap();
            let expected =
                if closes_itself { "returned freed" } else { "returned cancelled freed" };
            assert_eq!(log.all().join(" "), expected);
        });
    }
}

#[test]
fn former_members_answer_closed_and_the_group_takes_new_ones() {
    check(|builder| {
        let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
        let env = pool.env().group(&group);
        let (work, timer, wait) = (env.work(|_| ()), env.timer(|_| ()), env.wait(|_, _| ()));
        let (work, timer, wait) = (work.unwrap(), timer.unwrap(), wait.unwrap());
        group.drain().unwrap();
        assert_matches!(work.submit(), Err(Error::Closed));
        assert_matches!(timer.set(ms(0)), Err(Error::Closed));
        assert_matches!(wait.arm(&Event::auto_reset()), Err(Error::Closed));
        assert!(!timer.disarm() && work.wait().is_ok());
        env.post(log.job(())).unwrap();
        drop((work, timer, wait));
        group.drain().unwrap();
        assert_eq!(log.count(), 1);
    });
}

#[test]
fn an_object_made_during_a_close_is_either_closed_or_kept() {
    check(|builder| {
        let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
        let job = log.watched("ran", "freed");
        let timer = thread::scope(|scope| {
            scope.spawn(|| group.drain().unwrap());
            pool.env().group(&group).timer(move |_| job()).unwrap()
        });
        assert_eq!(log.count() == 1, timer.set(std::time::Duration::MAX).is_err());
        group.drain().unwrap();
        assert_eq!(log.all(), ["freed"]);
    });
}

#[test]
fn two_closers_both_wait_for_the_release() {
    check(|builder| {
        let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
        let job = log.watched("ran", "freed");
        let work = pool.env().group(&group).work(move |_| job()).unwrap();
        work.submit().unwrap();
        let close = || {
            group.drain().unwrap();
            assert_eq!(log.all(), ["ran", "freed"]);
        };
        thread::scope(|scope| (scope.spawn(close), close()).1);
    });
}

#[test]
fn a_panicking_cancel_callback_keeps_no_member_open() {
    check(|builder| {
        let (pool, group) = (builder.build().unwrap(), Group::new());
        let env = pool.env().group(&group).on_cancel(|| raise("cancel"));
        let works = [(); 2].map(|()| env.work(|_| ()).unwrap());
        assert_eq!(panic_of(|| group.cancel()), "cancel");
        assert_eq!(group.cancel().unwrap(), 0);
        assert!(works.iter().all(|work| work.submit().is_err()));
    });
}

#[test]
fn a_set_up_that_fails_half_way_is_undone_by_cancel() {
    check_failing_spawns(|builder| {
        let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
        let env = pool.env().group(&group).on_cancel(log.job(()));
        let (work, timer) = (env.work(|_| ()), env.timer(|_| ()));
        group.cancel().unwrap();
        pool.join().unwrap();
        assert_eq!(log.count(), usize::from(work.is_ok()) + usize::from(timer.is_ok()));
    });
}

#[test]
fn five_submits_and_a_periodic_timer_end_with_their_group() {
    check(|builder| {
        let (pool, group, log) =
            (builder.min_threads(1).build().unwrap(), Group::new(), Log::new());
        let env = pool.env().group(&group);
        let work = env.work(with!([log], move |_| log.push("work"))).unwrap();
        let timer = env.timer(with!([log], move |_| log.push("tick"))).unwrap();
        (0..5).for_each(|_| work.submit().unwrap());
        timer.set(Schedule::after(ms(50)).every(ms(20))).unwrap();
        sleep(120);
        timer.disarm();
        group.drain().unwrap();
        let calls = log.all();
        pool.join().unwrap();
        assert_eq!(calls.iter().filter(|&&call| call == "work").count(), 5);
        assert_eq!(log.all(), calls);
    });
}

#[test]
fn a_scope_waits_for_what_its_callbacks_add_and_then_admits_nothing() {
    check(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        let escaped = pool.scope(|env| {
            env.post(with!([env, log], move || env.post(log.job("added")).unwrap())).unwrap();
            env.clone()
        });
        assert_matches!(escaped.post(log.job("late")), Err(Error::Closed));
        assert_eq!(log.all(), ["added"]);
    });
}

#[test]
fn a_scope_drops_the_callback_of_a_timer_that_outlives_it() {
    check(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        let job = log.watched("ran", "freed");
        let timer = pool.scope(|env| env.timer(move |_| job()).unwrap());
        assert_eq!(log.all(), ["freed"]);
        assert_matches!(timer.set(ms(0)), Err(Error::Closed));
    });
}

#[test]
fn a_scope_whose_body_panics_cancels() {
    check(|builder| {
        let ((pool, release), log) = (blocked(builder), Log::new());
        let body = || pool.scope(|env| (env.post(log.watched("ran", "dropped")), raise("body")));
        assert_eq!(panic_of(body), "body");
        assert_eq!(log.all(), ["dropped"]);
        release.open();
    });
}
