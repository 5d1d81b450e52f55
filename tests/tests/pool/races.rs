//! Races that other pools and timers have shipped with, each tried against this one.

use crate::support::*;
use replait::thread;
use replait_pool::{Context, Error, Group};
use std::assert_matches;
use std::ptr::NonNull;

#[test]
fn a_submit_meets_the_only_worker_as_it_retires() {
    check(|builder| {
        let pool = builder.max_threads(1).keep_alive(ms(10)).build().unwrap();
        for _ in 0..2 {
            let done = Gate::new(1);
            pool.post(with!([done], move || done.open())).unwrap();
            done.pass();
            sleep(10);
        }
    });
}

#[test]
fn a_wake_up_meets_an_idle_timeout() {
    check(|builder| {
        let pool = builder.keep_alive(ms(10)).build().unwrap();
        let release = occupy(&pool.env());
        pool.post(|| ()).unwrap();
        sleep(10);
        pool.post(move || release.open()).unwrap();
        pool.join().unwrap();
    });
}

#[test]
fn a_spawn_fails_after_the_push() {
    check_failing_spawns(|builder| {
        let (pool, log) = (builder.keep_alive(ms(1)).build().unwrap(), Log::new());
        let accepted = (0..4).filter(|_| {
            sleep(1);
            pool.post(with!([log], move || (sleep(2), log.push(())).0)).is_ok()
        });
        let accepted = accepted.count();
        sleep(100);
        assert_eq!(log.count(), accepted);
    });
}

#[test]
fn a_spawn_fails_while_the_only_worker_will_not_come_back() {
    check_failing_spawns(|builder| {
        let (pool, release) = (builder.build().unwrap(), Gate::new(1));
        if pool.env().runs_long().post(with!([release], move || release.pass())).is_ok() {
            sleep(1);
            match pool.post(with!([release], move || release.open())) {
                Ok(()) => release.pass(),
                Err(_) => release.open(),
            }
        }
    });
}

#[test]
fn a_spawn_fails_for_the_job_that_a_worker_waits_for() {
    check_failing_spawns(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        let accepted =
            pool.scope(|env| env.post(|| pool.scope(|env| env.post(log.job(()))).unwrap()).is_ok());
        assert_eq!(log.count(), usize::from(accepted));
    });
}

#[test]
fn a_submit_meets_the_start_of_a_shutdown() {
    check(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        let stopper = thread::spawn(with!([pool], move || pool.join().unwrap()));
        let accepted = pool.post(log.watched("ran", "dropped")).is_ok();
        stopper.join().unwrap();
        assert_eq!(log.all().join(" "), if accepted { "ran dropped" } else { "dropped" });
    });
}

#[test]
fn the_loop_frees_a_request_as_the_worker_hands_it_back() {
    check(|builder| {
        let (pool, context) = (builder.build().unwrap(), Context::new());
        let request = pool.env().request(&context, || 7, |seven| assert_eq!(seven.unwrap(), 7));
        assert!(context.run_one().unwrap());
        drop((request, context, pool));
    });
}

#[test]
fn the_waiter_frees_what_the_worker_used_as_soon_as_it_is_released() {
    check(|builder| {
        let (pool, memory) = (builder.build().unwrap(), replait::alloc::new(7_u8));
        // SAFETY: the scope ends before the memory is freed.
        let borrowed = unsafe { memory.as_ref() };
        let touch = || replait::alloc::touch(NonNull::from(borrowed).as_ptr());
        pool.scope(|env| env.work(|_| touch())?.submit().and(env.post(touch))).unwrap();
        // SAFETY: it came from `alloc::new`, and nothing borrows it now.
        unsafe { replait::alloc::free(memory) };
    });
}

#[test]
fn teardown_meets_an_expiry_that_is_on_its_way() {
    check(|builder| {
        let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
        let job = log.watched("ran", "freed");
        let timer = pool.env().group(&group).timer(move |_| job()).unwrap();
        timer.set(ms(10)).unwrap();
        sleep(10);
        drop(timer);
        group.cancel().unwrap();
        let seen = log.all();
        pool.join().unwrap();
        assert_eq!((seen.last(), &seen), (Some(&"freed"), &log.all()));
    });
}

#[test]
fn one_thread_arms_a_timer_as_another_disarms_the_last() {
    check(|builder| {
        let (pool, fired) = (builder.build().unwrap(), Gate::new(1));
        let last = pool.env().timer(|_| ()).unwrap();
        let next = pool.env().timer(with!([fired], move |_| fired.open())).unwrap();
        last.set(ms(0)).unwrap();
        thread::scope(|scope| (scope.spawn(|| last.disarm()), next.set(ms(10)).unwrap()).1);
        fired.pass();
    });
}

#[test]
fn a_disarm_and_a_set_cannot_both_withdraw_one_expiry() {
    check(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        let timer = pool.env().timer(with!([log], move |_| log.push(()))).unwrap();
        timer.set(ms(10)).unwrap();
        sleep(10);
        let (stopped, reset) = thread::scope(|scope| {
            let stopper = scope.spawn(|| timer.disarm());
            let reset = timer.set(ms(10)).unwrap();
            (stopper.join().unwrap(), reset)
        });
        let withdrawn = [stopped, reset, timer.disarm()].into_iter().filter(|&yes| yes).count();
        timer.wait().unwrap();
        assert_eq!(withdrawn + log.count(), 2);
    });
}

#[test]
fn a_callback_drops_the_last_handle_to_its_pool() {
    check(|builder| {
        let (pool, done) = (builder.min_threads(2).build().unwrap(), Gate::new(1));
        let timer = pool.env().timer(|_| ()).unwrap();
        let job = with!([pool, done], move || {
            assert_matches!(pool.join(), Err(Error::WouldDeadlock));
            drop((timer, pool));
            done.open();
        });
        pool.post(job).unwrap();
        drop(pool);
        done.pass();
    });
}

#[test]
fn the_last_worker_leaves_as_the_joiner_goes_to_sleep() {
    check(|builder| {
        let pool = builder.min_threads(2).build().unwrap();
        pool.stop();
        pool.join().unwrap();
        assert_eq!(pool.threads(), 0);
    });
}

#[test]
fn the_first_waiter_to_be_released_submits_again_before_the_second_looks() {
    check_on_time(|builder| {
        let (pool, log, both) = (builder.build().unwrap(), Log::new(), Gate::new(2));
        let work = pool.env().work(with!([log, both], move |_| {
            log.push(());
            if log.count() == 1 { sleep(10) } else { both.pass() }
        }));
        let work = work.unwrap();
        work.submit().unwrap();
        let wait_and_submit = || {
            work.wait().unwrap();
            work.submit().unwrap();
            both.open();
        };
        thread::scope(|scope| (scope.spawn(wait_and_submit), wait_and_submit()).1);
        work.wait().unwrap();
        assert_eq!(log.count(), 3);
    });
}
