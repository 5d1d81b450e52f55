use crate::{Bomb, Error, Log, pair};
use replait_futures::*;
use std::assert_matches;

fn failures() -> [Failure<Error>; 3] {
    let panic = ready(()).fallible().then(|()| panic!("boom")).get().unwrap_err();
    [Failure::Error("bad"), panic, Failure::Stopped]
}

/// The outcome of `build` on an input that gets `outcome`, before and after the steps are added.
#[track_caller]
fn outcome_of<T: PartialEq + std::fmt::Debug>(
    outcome: Outcome<u32, Error>,
    build: impl Fn(Future<u32, Error>) -> Future<T, Error>,
) -> Outcome<T, Error> {
    let (promise, future) = pair();
    let late = build(future);
    promise.complete(outcome.clone());
    let early = build(Future::completed(outcome)).get();
    assert_eq!(late.peek(), Some(&early));
    early
}

#[test]
fn failures_skip_steps_that_take_a_value() {
    for failure in failures() {
        let skipped = |it: Future<_, _>| it.then(|_| 1).and_then(|_| Ok(2)).then_inline(|_| 3);
        assert_eq!(outcome_of(Err(failure.clone()), skipped), Err(failure));
    }
}

#[test]
fn each_recovery_takes_its_own_kind() {
    let inputs = || [Ok(7)].into_iter().chain(failures().map(Err));
    let recovered = |build: fn(Future<u32, Error>) -> Future<u32, Error>| -> Vec<_> {
        inputs().map(|input| outcome_of(input, build).ok()).collect()
    };
    assert_eq!(recovered(|it| it.recover(|_| Ok(0))), [Some(7), Some(0), None, None]);
    assert_eq!(recovered(|it| it.recover_panic(|_| Ok(0))), [Some(7), None, Some(0), None]);
    assert_eq!(recovered(|it| it.or_else(|_| Ok(0))), [Some(7), Some(0), Some(0), Some(0)]);
    assert_eq!(recovered(|it| it.handle(|_| 0)), [Some(0); 4]);
}

#[test]
fn a_panic_keeps_its_payload() {
    let Err(Failure::Panic(panic)) = run(Inline, || std::panic::panic_any(7u8)).get() else {
        panic!("no panic");
    };
    assert_eq!(panic.into_payload().downcast_ref(), Some(&7u8));
    assert_eq!(failures()[1].to_string(), "panicked: boom");
}

#[test]
fn dropping_a_future_cancels_nothing() {
    let log = Log::default();
    let (promise, future) = pair();
    let value = log.witness("value dropped");
    drop(future.then(|_| value));
    assert_eq!(log.take(), [""; 0]);
    promise.set(1);
    assert_eq!(log.take(), ["value dropped"]);
}

#[test]
fn captures_and_input_are_gone_before_the_next_step() {
    let log = Log::default();
    let (promise, future) = contract::<_, Error>();
    let (capture, next) = (log.witness("capture"), log.writer("next"));
    future.then(move |_input| _ = &capture.0).then(|()| next()).detach();
    promise.set(log.witness("input"));
    assert_eq!(log.take().last(), Some(&"next"));
}

#[test]
fn a_step_goes_through_its_executor_even_if_the_input_is_ready() {
    let manual = Manual::new();
    let chain =
        ready(1).via(manual.handle()).then(|n| n + 1).then_inline(|n| n + 1).then(|n| n + 1);
    assert!(!chain.is_ready());
    assert_eq!(manual.drain(), 2);
    assert_eq!(chain.get(), Ok(4));
}

#[test]
fn after_unwrapping_steps_run_on_the_outer_executor() {
    let (outer, inner) = (Manual::new(), Manual::new());
    let handle = inner.handle();
    let chain = run(outer.handle(), || 1).and_then(|n| run(handle, move || n + 1)).then(|n| n + 1);
    assert_eq!((outer.drain(), inner.drain()), (2, 1));
    assert!(!chain.is_ready());
    assert_eq!(outer.drain(), 1);
    assert_eq!(chain.get(), Ok(3));
}

#[test]
fn a_step_unwraps_shared_futures_and_tasks() {
    let (promise, future) = pair();
    let shared = future.share();
    let chain = Ok(1).into_eager().and_then(|_| shared).and_then(|n| try_lazy(move || Ok(n + 1)));
    promise.set(6);
    assert_eq!(chain.get(), Ok(7));
}

#[test]
fn a_refused_step_never_runs_whatever_it_takes() {
    let log = Log::default();
    let (input, ran) = (log.witness("input dropped"), log.writer("ran"));
    let refused = ready(input).via(Stopped).handle(|_| ran());
    assert_eq!(log.take(), ["input dropped"]);
    assert_eq!(refused.via(Inline).handle(|outcome| outcome).get(), Ok(Err(Failure::Stopped)));
}

#[test]
fn panicking_destructors_strand_nothing() {
    let bomb = Bomb;
    assert_eq!(run(Stopped, || drop(bomb)).get(), Err(Failure::Stopped));

    let ((promise, future), bomb) = (pair(), Bomb);
    let skipped = future.then(|_| drop(bomb));
    promise.fail("bad");
    assert_matches!(skipped.get(), Err(Failure::Panic(_)));

    let (promise, future) = contract::<Bomb, Error>();
    let joined = join([future]);
    promise.set(Bomb);
    assert_eq!(joined.get(), Ok(()));
}

#[test]
fn nor_do_two_in_one_step_or_one_in_a_panics_payload() {
    let bomb = Bomb;
    assert_eq!(ready(Bomb).via(Stopped).then(|_| drop(bomb)).get(), Err(Failure::Stopped));

    struct Launcher;
    impl Drop for Launcher {
        fn drop(&mut self) {
            std::panic::panic_any(Bomb);
        }
    }
    let (promise, future) = contract::<Launcher, Error>();
    let joined = join([future]);
    promise.set(Launcher);
    assert_eq!(joined.get(), Ok(()));
}

#[test]
fn values_of_any_size_and_alignment_pass_through() {
    #[derive(Clone, Copy)]
    #[repr(align(256))]
    struct Aligned(u32);

    let (promise, future) = pair();
    let capture = Aligned(1);
    let aligned =
        future.then(|_| ()).then(move |()| capture).then(|it| [it; 300]).then(|it| it[299]);
    let (other, future) = contract();
    let mut all = when_all([aligned, future]);
    promise.set(0);
    other.set(Aligned(2));
    wait(&mut all);
    assert_eq!(all.get().unwrap().iter().map(|it| it.0).collect::<Vec<_>>(), [1, 2]);
}

#[test]
fn a_contract_may_carry_a_borrow() {
    let text = String::from("seven");
    let (promise, future) = contract::<&str, Error>();
    std::thread::scope(|scope| drop(scope.spawn(|| promise.set(&text))));
    assert_eq!(future.get(), Ok("seven"));
}
