use crate::{Error, Input, Log, pair, pairs};
use replait_futures::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Completes inputs as `script` says, and returns the outcome and how many arrivals it took.
fn play<T>(
    combine: impl FnOnce(Vec<Input>) -> Future<T, Error>,
    script: &[(usize, Result<u32, Error>)],
) -> (Outcome<T, Error>, usize) {
    let (promises, inputs) = pairs(script.len());
    let mut promises: Vec<_> = promises.into_iter().map(Some).collect();
    let combined = combine(inputs);
    let mut arrivals = 0;
    for &(index, result) in script {
        arrivals += usize::from(!combined.is_ready());
        promises[index].take().unwrap().connect(result);
    }
    (combined.get(), arrivals)
}

const VALUES: &[(usize, Result<u32, Error>)] = &[(2, Ok(12)), (0, Ok(10)), (1, Ok(11))];
const MIXED: &[(usize, Result<u32, Error>)] = &[(2, Err("c")), (0, Ok(10)), (1, Err("b"))];
const ERRORS: &[(usize, Result<u32, Error>)] = &[(2, Err("c")), (0, Err("a")), (1, Err("b"))];

fn error<T>(error: Error) -> Outcome<T, Error> {
    Err(Failure::Error(error))
}

#[test]
fn all_keeps_input_order_and_fails_at_once() {
    assert_eq!(play(when_all, VALUES), (Ok(vec![10, 11, 12]), 3));
    assert_eq!(play(when_all, MIXED), (error("c"), 1));
    assert_eq!(play(when_all_settled, MIXED), (Ok(vec![Ok(10), error("b"), error("c")]), 3));
}

#[test]
fn join_ignores_failures_unless_asked() {
    assert_eq!(play(join, ERRORS), (Ok(()), 3));
    assert_eq!(play(try_join, MIXED), (error("c"), 1));
    assert_eq!(play(try_join, VALUES), (Ok(()), 3));
}

#[test]
fn any_follows_its_policy() {
    let with = |policy| move |inputs| when_any_with(policy, inputs);
    assert_eq!(play(when_any, VALUES), (Ok(12), 1));
    assert_eq!(play(when_any, MIXED), (Ok(10), 2));
    assert_eq!(play(when_any, ERRORS), (error("b"), 3));
    assert_eq!(play(with(FailPolicy::FirstFail), MIXED), (Ok(10), 2));
    assert_eq!(play(with(FailPolicy::FirstFail), ERRORS), (error("c"), 3));
    assert_eq!(play(with(FailPolicy::None), MIXED), (error("c"), 1));
}

#[test]
fn some_decides_as_soon_as_it_can() {
    let some = |k| move |inputs| when_some(k, inputs);
    assert_eq!(play(when_majority, VALUES), (Ok(vec![(2, 12), (0, 10)]), 2));
    assert_eq!(play(when_majority, MIXED), (error("b"), 3));
    assert_eq!(play(when_majority, ERRORS), (error("a"), 2));
    assert_eq!(play(some(1), MIXED), (Ok(vec![(0, 10)]), 2));
    assert_eq!(play(some(3), MIXED), (error("c"), 1));
    assert_eq!(play(some(0), ERRORS), (Ok(vec![]), 0));
    assert_eq!(play(some(4), VALUES), (Err(Failure::Stopped), 0));
    assert_eq!(play(some(usize::MAX), VALUES), (Err(Failure::Stopped), 0));
    assert_eq!(play(when_majority, &[(0, Ok(1)), (1, Err("b"))]), (error("b"), 2));
}

#[test]
fn no_inputs_give_a_ready_future() {
    assert_eq!(play(when_all, &[]).0, Ok(vec![]));
    assert_eq!(play(when_all_settled, &[]).0, Ok(vec![]));
    assert_eq!((play(join, &[]).0, play(try_join, &[]).0), (Ok(()), Ok(())));
    assert_eq!(play(when_any, &[]).0, Err(Failure::Stopped));
    assert_eq!(play(when_majority, &[]).0, Err(Failure::Stopped));
}

#[test]
fn tuples_mix_types_and_kinds_of_input() {
    let (promise, future) = pair();
    let shared = future.share();
    let all = when_all((shared.clone(), Ok("two"), try_lazy(|| Ok(3.0))));
    let settled = when_all_settled((shared.clone(), Err::<(), _>("bad")));
    let (joined, failed) =
        (join((shared.clone(), Err::<(), _>("bad"))), try_join((shared, Err::<(), _>("bad"))));
    assert!(failed.is_ready() && !joined.is_ready());
    promise.set(1);
    assert_eq!(all.get(), Ok((1, "two", 3.0)));
    assert_eq!(settled.get(), Ok((Ok(1), error("bad"))));
    assert_eq!((joined.get(), failed.get()), (Ok(()), error("bad")));
}

#[test]
fn losers_are_dropped_on_arrival() {
    let log = Log::default();
    let (mut promises, inputs): (Vec<_>, Vec<_>) = (0..3).map(|_| contract::<_, Error>()).unzip();
    let any = when_any(inputs);
    promises.pop().unwrap().set(log.witness("winner"));
    promises.pop().unwrap().set(log.witness("loser"));
    assert_eq!(log.take(), ["loser"]);
    drop(any);
    assert_eq!(log.take(), ["winner"]);
}

#[test]
fn an_iterator_need_not_know_its_length() {
    let odd = (0..6).filter(|n| n % 2 == 1).map(ready);
    assert_eq!(when_all(odd).get(), Ok(vec![1, 3, 5]));
}

#[test]
fn an_iterator_that_panics_or_lies_leaks_nothing() {
    struct Liar<I>(I);

    impl<I: Iterator> Iterator for Liar<I> {
        type Item = I::Item;

        fn next(&mut self) -> Option<I::Item> {
            self.0.next()
        }

        fn size_hint(&self) -> (usize, Option<usize>) {
            (2, Some(2))
        }
    }

    let log = Log::default();
    let inputs = |len| (0..len).map(|_| ready(log.witness("dropped")));
    for len in [1, 3] {
        let panic = catch_unwind(AssertUnwindSafe(|| drop(when_all(Liar(inputs(len))))));
        assert!(panic.unwrap_err().downcast_ref::<&str>().unwrap().contains("size hint"));
        assert_eq!(log.take().len(), len);
    }
    let failing = inputs(3).enumerate().map(|(n, it)| if n == 1 { panic!("iterator") } else { it });
    assert!(catch_unwind(AssertUnwindSafe(|| drop(when_all(failing)))).is_err());
    assert_eq!(log.take().len(), 2);
}
