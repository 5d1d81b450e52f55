//! Contexts, to which callers lend their threads, and requests that complete on one.

use crate::support::*;
use replait::thread;
use replait_futures::{Executor, Job};
use replait_pool::{Context, Error, Unfinished};
use std::assert_matches;

#[test]
fn handlers_run_only_on_threads_that_are_lent() {
    sim().check(|| {
        let (context, log) = (Context::new(), Log::new());
        context.post(log.job(1));
        context.dispatch(log.job(2));
        context.submit(Job::new(log.job(3)));
        assert_eq!(log.count(), 0);
        assert!(context.run_one().unwrap());
        assert_eq!((context.poll(), log.all()), (2, vec![1, 2, 3]));
    });
}

#[test]
fn a_context_without_work_stops_at_once() {
    sim().check(|| {
        let context = Context::new();
        assert_eq!((context.run().unwrap(), context.is_stopped()), (0, true));
    });
}

#[test]
fn inside_a_handler_dispatch_is_inline_and_post_is_not() {
    sim().check(|| {
        let (context, log) = (Context::new(), Log::new());
        context.post(with!([context, log], move || {
            context.post(log.job("posted"));
            context.dispatch(log.job("dispatched"));
            assert_matches!(context.run(), Err(Error::WouldDeadlock));
            assert_matches!(context.restart(), Err(Error::Busy));
            log.push("returned");
        }));
        context.run().unwrap();
        assert_eq!(log.all(), ["dispatched", "returned", "posted"]);
    });
}

#[test]
fn a_panic_leaves_one_run_and_needs_no_restart() {
    sim().check(|| {
        let context = Context::new();
        context.post(|| raise("handler"));
        context.post(|| ());
        assert_eq!(panic_of(|| context.run()), "handler");
        assert_eq!(context.run().unwrap(), 1);
    });
}

#[test]
fn a_guard_keeps_all_runners_until_it_is_dropped() {
    sim().check(|| {
        let (context, both) = (Context::new(), Gate::new(2));
        let guard = context.guard();
        assert!(context.poll() == 0 && !context.is_stopped());
        thread::scope(|scope| {
            let runners = [(); 2].map(|()| scope.spawn(|| context.run().unwrap()));
            (0..2).for_each(|_| context.post(with!([both], move || both.meet())));
            both.pass();
            drop(guard);
            assert_eq!(runners.map(|runner| runner.join().unwrap()), [1, 1]);
        });
    });
}

#[test]
fn stop_keeps_the_handlers_until_a_restart_or_the_end() {
    sim().check(|| {
        let (context, log) = (Context::new(), Log::new());
        let guard = context.guard();
        thread::scope(|scope| (scope.spawn(|| context.run()), context.stop()).1);
        context.post(log.job("restarted"));
        context.post(log.watched("ran", "dropped"));
        assert_eq!(context.run().unwrap(), 0);
        context.restart().unwrap();
        context.run_one().unwrap();
        drop((guard, context));
        assert_eq!(log.all(), ["restarted", "dropped"]);
    });
}

#[test]
fn a_request_works_on_the_pool_and_completes_on_the_context() {
    check(|builder| {
        let (pool, context, log) = (builder.build().unwrap(), Context::new(), Log::new());
        let done = with!([log], move |name: Result<_, _>| log.push((name.unwrap(), thread_name())));
        let request = pool.env().request(&context, thread_name, done).unwrap();
        context.run().unwrap();
        assert_eq!(log.all(), [("worker-1".to_owned(), thread_name())]);
        assert!(!request.cancel());
    });
}

#[test]
fn a_request_is_cancelled_only_if_it_is_still_queued() {
    check(|builder| {
        let (pool, context, log) = (builder.build().unwrap(), Context::new(), Log::new());
        let done = with!([log], move |result| match result {
            Ok(()) => log.push("done"),
            Err(Unfinished::Cancelled) => log.push("cancelled"),
            Err(error) => panic!("{error}"),
        });
        let cancelled = pool.env().request(&context, log.job("work"), done).unwrap().cancel();
        context.run().unwrap();
        pool.join().unwrap();
        assert_eq!(log.all().join(" "), if cancelled { "cancelled" } else { "work done" });
    });
}

#[test]
fn a_request_that_panics_or_is_refused_still_completes() {
    check(|builder| {
        let (pool, context, log) = (builder.build().unwrap(), Context::new(), Log::new());
        let done = with!([log], move |it: Result<(), Unfinished>| {
            log.push(it.unwrap_err().to_string());
        });
        pool.env().request(&context, || raise("work"), done.clone()).unwrap();
        pool.join().unwrap();
        assert!(pool.env().request(&context, || (), done).is_err());
        context.run().unwrap();
        assert_eq!(log.all(), ["the request panicked", "the request was cancelled"]);
    });
}
