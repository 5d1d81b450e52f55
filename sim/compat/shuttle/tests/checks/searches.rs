//! Schedulers, settings, reports and replay.

use shuttle::rand::{Rng, thread_rng};
use shuttle::scheduler::*;
use shuttle::sync::Mutex;
use shuttle::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use shuttle::{Config, FailurePersistence, MaxSteps, PortfolioRunner, Runner, thread};
use testing::{outcomes, report, token};

fn increment_twice(increment: fn(&AtomicUsize)) {
    let count = AtomicUsize::new(0);
    thread::scope(|scope| {
        scope.spawn(|| increment(&count));
        increment(&count);
    });
    assert_eq!(count.into_inner(), 2, "an update was lost");
}

fn wrong() {
    increment_twice(|count| count.store(count.load(SeqCst) + 1, SeqCst));
}

fn right() {
    increment_twice(|count| _ = count.fetch_add(1, SeqCst));
}

fn with_steps(max_steps: MaxSteps) -> Runner<RandomScheduler> {
    let mut config = Config::new();
    config.max_steps = max_steps;
    Runner::new(RandomScheduler::new(3), config)
}

#[test]
fn every_search_tells_right_from_wrong() {
    type Search = fn(fn());
    let searches: [Search; 7] = [
        |body| shuttle::check_random(body, 200),
        |body| shuttle::check_random_with_seed(body, 7, 200),
        |body| shuttle::check_pct(body, 200, 2),
        |body| shuttle::check_urw(body, 200),
        |body| shuttle::check_dfs(body, None),
        |body| shuttle::check_uncontrolled_nondeterminism(body, 50),
        |body| {
            let mut runner = PortfolioRunner::new(true, Config::new());
            runner.add(RoundRobinScheduler::new(1));
            runner.add(DfsScheduler::new(None, false));
            runner.run(body);
        },
    ];
    for search in searches {
        search(right);
        assert!(report(|| search(wrong)).contains("an update was lost"));
    }
}

#[test]
fn a_runner_counts_its_runs() {
    assert_eq!(Runner::new(PctScheduler::new(2, 37), Config::new()).run(right), 37);
}

#[test]
fn a_saved_token_replays() {
    let folder = format!("{}/schedules-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    std::fs::create_dir_all(&folder).unwrap();
    let mut config = Config::new();
    config.failure_persistence = FailurePersistence::File(Some(folder.clone().into()));
    let first = report(|| _ = Runner::new(RandomScheduler::new(200), config).run(wrong));
    let again = report(|| shuttle::replay_from_file(wrong, format!("{folder}/schedule000.txt")));
    assert_eq!(token(&again), token(&first));
    assert!(again.contains("an update was lost"), "{again}");
    std::fs::remove_dir_all(folder).unwrap();
}

#[test]
fn random_numbers_vary_and_replay() {
    assert_eq!(outcomes(crate::random, || thread_rng().gen_range(0..3)), [0, 1, 2]);
    let body = || assert_ne!(thread_rng().gen_range(0..20), 13, "unlucky");
    let first = report(|| shuttle::check_random(body, 1_000));
    assert!(report(|| shuttle::replay(body, token(&first))).contains("unlucky"));
}

#[test]
fn an_exhaustive_search_sees_what_threads_share_through_std() {
    let seen = outcomes(crate::exhaustive, || {
        let order = std::sync::Mutex::new(Vec::new());
        thread::scope(|scope| {
            scope.spawn(|| order.lock().unwrap().push(1));
            scope.spawn(|| order.lock().unwrap().push(2));
        });
        order.into_inner().unwrap()
    });
    assert_eq!(seen, [[1, 2], [2, 1]]);
}

#[test]
#[should_panic(expected = "deadlock")]
fn a_deadlock_has_shuttles_words() {
    shuttle::check(|| {
        let lock = Mutex::new(());
        drop((lock.lock(), lock.lock()));
    });
}

#[test]
#[should_panic(expected = "possible nondeterminism")]
fn a_test_that_does_not_repeat_is_found() {
    static RUNS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    let body = || (0..RUNS.fetch_add(1, SeqCst) % 2).for_each(|_| thread::yield_now());
    shuttle::check_uncontrolled_nondeterminism(body, 10);
}

#[test]
fn a_long_run_fails_or_is_given_up() {
    let long = || (0..100).for_each(|_| thread::yield_now());
    let failure = report(|| _ = with_steps(MaxSteps::FailAfter(10)).run(long));
    assert!(failure.contains("exceeded max_steps bound"), "{failure}");
    with_steps(MaxSteps::ContinueAfter(10)).run(move || {
        long();
        unreachable!("the run was to be given up");
    });
    with_steps(MaxSteps::FailAfter(10)).run(|| {
        for _ in 0..100 {
            thread::yield_now();
            shuttle::current::reset_step_count();
        }
    });
}

#[test]
fn every_thread_has_the_stack_that_is_asked_for() {
    let deep = || assert_eq!(use_stack(5 << 10), 0);
    let mut config = Config::new();
    config.stack_size = 32 << 20;
    Runner::new(RandomScheduler::new(1), config).run(move || {
        assert_eq!(usize::from(thread::current().id()), 0);
        deep();
        thread::spawn(deep).join().unwrap();
    });
}

/// Uses at least so many KiB.
fn use_stack(depth: usize) -> usize {
    let mut frame = [0u8; 1024];
    let frame = std::hint::black_box(&mut frame);
    if depth == 0 { 0 } else { use_stack(depth - 1) + usize::from(frame[depth % 1024]) }
}

#[test]
#[should_panic(expected = "the sleeper came first")]
fn pct_runs_a_thread_through_its_sleeps() {
    let body = || {
        let has_slept = shuttle::sync::Arc::new(shuttle::sync::Mutex::new(false));
        let shared = has_slept.clone();
        shuttle::thread::spawn(move || {
            (0..20).for_each(|_| shuttle::thread::sleep(std::time::Duration::from_secs(1)));
            *shared.lock().unwrap() = true;
        });
        assert!(!*has_slept.lock().unwrap(), "the sleeper came first");
    };
    shuttle::check_pct(body, 20, 1);
}

#[test]
fn a_draw_that_does_not_repeat_is_found() {
    static RUNS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    fn draw_around_a_step(is_before: bool) {
        let draw = |now: bool| now.then(|| thread_rng().r#gen::<u8>());
        draw(is_before);
        thread::yield_now();
        draw(!is_before);
    }
    type Search = fn(fn());
    let searches: [Search; 2] = [
        |body| shuttle::check_uncontrolled_nondeterminism(body, 10),
        |body| {
            let checked =
                UncontrolledNondeterminismCheckScheduler::new(DfsScheduler::new(None, true));
            Runner::new(checked, Config::new()).run(body);
        },
    ];
    for search in searches {
        search(|| draw_around_a_step(thread_rng().r#gen()));
        let body = || draw_around_a_step(RUNS.fetch_add(1, SeqCst).is_multiple_of(2));
        let failure = std::panic::catch_unwind(|| search(body)).unwrap_err();
        assert!(failure.downcast::<&str>().unwrap().contains("possible nondeterminism"));
    }
}

#[test]
fn an_exhaustive_search_draws_random_numbers_only_if_allowed() {
    let body = || _ = thread_rng().r#gen::<u8>();
    Runner::new(DfsScheduler::new(None, true), Config::new()).run(body);
    assert!(report(|| shuttle::check_dfs(body, None)).contains("allow_random_data = false"));
}

#[test]
#[should_panic(expected = "did not exercise any concurrency")]
fn pct_needs_a_second_thread() {
    shuttle::check_pct(thread::yield_now, 2, 1);
}

#[test]
fn a_tight_limit_on_steps_has_room_for_tasks_and_yields() {
    fn search(most: usize, runs: usize, body: fn()) {
        let mut config = Config::new();
        config.max_steps = MaxSteps::FailAfter(most);
        Runner::new(PctScheduler::new(1, runs), config).run(body);
    }
    search(20, 3_000, || {
        let child = thread::spawn(|| ());
        while !child.is_finished() {
            thread::yield_now();
        }
    });
    search(20_100, 1, || {
        (0..10_000)
            .for_each(|_| shuttle::future::block_on(shuttle::future::spawn(async {})).unwrap());
    });
    let endless = || loop {
        thread::spawn(|| ()).join().unwrap();
    };
    assert!(report(|| search(20, 1, endless)).contains("exceeded max_steps bound"));
}
