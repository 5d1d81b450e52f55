//! What a running callback may do: run long, wait, panic.

use crate::support::*;
use replait::thread;
use replait_pool::{Environment, Error, Group, Pool};
use std::fmt::Debug;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Metadata, Subscriber};

fn cpus() -> usize {
    thread::available_parallelism().unwrap().get()
}

#[test]
fn a_default_pool_grows_past_the_cpus_only_for_long_callbacks() {
    for wake in WAKES {
        sim().check(|| {
            let (pool, all) = (Pool::builder().wake(wake).build().unwrap(), Gate::new(cpus() + 1));
            pool.scope(|env| {
                (0..=cpus()).for_each(|_| env.post(|| assert!(pool.threads() <= cpus())).unwrap());
            });
            pool.env().runs_long().scope(|env| {
                (0..=cpus()).for_each(|_| env.post(|| all.meet()).unwrap());
            });
        });
    }
}

#[test]
fn nested_scopes_do_not_use_up_a_default_pool() {
    fn nest(env: &Environment<'_>, levels: usize, log: &Log<usize>) {
        if levels > 0 {
            env.scope(|inner| inner.post(|| nest(env, levels - 1, log))).unwrap();
        }
        log.push(levels);
    }
    for wake in WAKES {
        sim().check(|| {
            let (pool, log) = (Pool::builder().wake(wake).build().unwrap(), Log::new());
            nest(&pool.env(), cpus() + 1, &log);
            assert_eq!(log.all(), Vec::from_iter(0..=cpus() + 1));
        });
    }
}

#[test]
fn may_run_long_says_whether_another_worker_is_to_be_had() {
    for max in [1, 2] {
        check(|builder| {
            let (pool, log) = (builder.max_threads(max).build().unwrap(), Log::new());
            pool.scope(|env| env.work(|call| log.push(call.may_run_long()))?.submit()).unwrap();
            assert_eq!((log.all(), pool.threads()), (vec![max > 1], max));
        });
    }
}

#[test]
fn slow_callbacks_get_half_the_workers_and_others_overtake_them() {
    check_on_time(|builder| {
        let (pool, log, now) = (builder.max_threads(3).build().unwrap(), Log::new(), stopwatch());
        for _ in 0..3 {
            let slow = with!([log], move || (log.push((now(), "slow")), sleep(10)).0);
            pool.env().slow().post(slow).unwrap();
        }
        sleep(1);
        pool.post(with!([log], move || log.push((now(), "quick")))).unwrap();
        pool.join().unwrap();
        assert_eq!(log.all(), [(0, "slow"), (0, "slow"), (1, "quick"), (10, "slow")]);
    });
}

#[test]
fn a_higher_maximum_lets_more_slow_callbacks_start() {
    check(|builder| {
        let (pool, both) = (builder.build().unwrap(), Gate::new(2));
        (0..2).for_each(|_| pool.env().slow().post(with!([both], move || both.meet())).unwrap());
        pool.set_max_threads(3);
        pool.join().unwrap();
    });
}

#[test]
fn waiting_for_oneself_is_an_error() {
    check(|builder| {
        let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
        let work = pool.env().group(&group).work(with!([pool, group, log], move |call| {
            let cancels = [call.cancel(), group.cancel()].map(|result| result.map(drop));
            for result in [call.wait(), group.drain(), pool.join()].into_iter().chain(cancels) {
                log.push(matches!(result, Err(Error::WouldDeadlock)));
            }
        }));
        work.unwrap().submit().unwrap();
        group.drain().unwrap();
        assert_eq!(log.all(), [true; 5]);
    });
}

#[test]
fn a_disassociated_call_holds_up_its_group_but_not_its_object() {
    check(|builder| {
        let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
        let release = Gate::new(1);
        let work = pool.env().group(&group).work(with!([log, release], move |call| {
            call.disassociate();
            call.wait().unwrap();
            release.pass();
            log.push("returned");
        }));
        let work = work.unwrap();
        work.submit().unwrap();
        work.wait().unwrap();
        release.open();
        group.drain().unwrap();
        assert_eq!(log.all(), ["returned"]);
    });
}

#[test]
fn a_callbacks_guards_are_dropped_before_its_waiters_go_on() {
    check(|builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        let work = pool.env().work(with!([log], move |_| {
            let _guards = (log.on_drop("unlock"), log.on_drop("signal"));
        }));
        let work = work.unwrap();
        work.submit().unwrap();
        work.wait().unwrap();
        assert_eq!(log.all(), ["unlock", "signal"]);
    });
}

#[test]
fn a_panic_kills_no_worker_and_comes_out_of_join() {
    check(|builder| {
        let (pool, log) = (builder.max_threads(1).build().unwrap(), Log::new());
        let work = pool.env().work(|_| raise("first")).unwrap();
        work.submit().unwrap();
        work.wait().unwrap();
        pool.post(|| raise("second")).unwrap();
        pool.post(with!([log], move || log.push(thread_name()))).unwrap();
        assert_eq!(panic_of(|| pool.join()), "first");
        assert_eq!(log.all(), ["worker-1"]);
    });
}

#[test]
fn a_panic_outlives_the_retirement_of_its_worker() {
    check(|builder| {
        let pool = builder.keep_alive(ms(1)).build().unwrap();
        pool.post(|| raise("early")).unwrap();
        for _ in 0..2 {
            sleep(10);
            pool.post(|| ()).unwrap();
        }
        assert_eq!(panic_of(|| pool.join()), "early");
    });
}

#[test]
fn a_handler_or_a_scope_takes_the_panic_instead() {
    check(|builder| {
        let log = Log::<&str>::new();
        let builder = with!([log], builder.on_panic(move |it| log.push(*it.downcast().unwrap())));
        let pool = builder.build().unwrap();
        pool.post(|| raise("plain")).unwrap();
        assert_eq!(panic_of(|| pool.scope(|env| env.post(|| raise("scoped")))), "scoped");
        pool.join().unwrap();
        assert_eq!(log.all(), ["plain"]);
    });
}

/// Logs the messages of the pool's events.
struct Messages(Log<String>);

impl Subscriber for Messages {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && metadata.target().starts_with("replait_pool")
    }
    fn event(&self, event: &Event<'_>) {
        event.record(&mut |field: &Field, value: &dyn Debug| {
            if field.name() == "message" {
                self.0.push(format!("{value:?}").replace("callback ", ""));
            }
        });
    }
    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }
    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

#[test]
fn events_tell_the_life_of_each_callback() {
    // With a single subscriber, tracing would ask only the threads of other tests who listens.
    let _second = tracing::Dispatch::new(Messages(Log::new()));
    check(|builder| {
        let log = Log::new();
        tracing::subscriber::with_default(Messages(log.clone()), || {
            let (pool, release) = blocked(builder);
            let work = pool.env().work(|_| raise("oops")).unwrap();
            work.submit().unwrap();
            work.cancel().unwrap();
            work.submit().unwrap();
            release.open();
            assert_eq!(panic_of(|| pool.join()), "oops");
        });
        let life = "submitted started submitted cancelled submitted finished started panicked";
        assert_eq!(log.all().join(" "), life);
    });
}
