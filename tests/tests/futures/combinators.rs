use crate::*;
use replait_futures::{
    FailPolicy, join, try_join, when_all, when_all_settled, when_any, when_any_with, when_majority,
    when_some,
};

/// Combines pending inputs, completes each on its own thread, and gives the outcome.
fn race<T, const N: usize>(
    results: [Result<u32, Error>; N],
    combine: impl FnOnce([Future<Token, Error>; N]) -> Future<T, Error>,
) -> Result<T, Error> {
    let mut promises = Vec::new();
    let combined = combine(results.map(|_| {
        let (promise, future) = pair();
        promises.push(promise);
        future
    }));
    thread::scope(|scope| {
        for (promise, result) in promises.into_iter().zip(results) {
            scope.spawn(move || promise.connect(result.map(Token::new)));
        }
    });
    assert!(combined.is_ready());
    combined.get().map_err(reason)
}

fn numbers(tokens: Vec<Token>) -> Vec<u32> {
    tokens.iter().map(Token::number).collect()
}

fn winners(tokens: Vec<(usize, Token)>) -> Vec<(usize, u32)> {
    tokens.iter().map(|(index, token)| (*index, token.number())).collect()
}

#[test]
fn all() {
    let all = |results| move || race::<_, 3>(results, when_all).map(numbers);
    proves([Ok(vec![1, 2, 3])], all([Ok(1), Ok(2), Ok(3)]));
    proves([Err("a"), Err("c")], all([Err("a"), Ok(2), Err("c")]));
}

#[test]
fn all_of_a_tuple() {
    let both = |results| {
        move || race(results, |[a, b]| when_all((a, b.then(|it| it.number())))).map(|it| it.1)
    };
    proves([Ok(2)], both([Ok(1), Ok(2)]));
    proves([Err("b")], both([Ok(1), Err("b")]));
}

#[test]
fn all_settled() {
    proves([vec![Ok(1), Err("b")]], || {
        race([Ok(1), Err("b")], when_all_settled).unwrap().into_iter().map(number).collect()
    });
}

#[test]
fn joins() {
    proves([Ok(())], || race([Err("a"), Ok(2), Err("c")], join));
    proves([Err("a"), Err("c")], || race([Err("a"), Ok(2), Err("c")], try_join));
}

#[test]
fn any() {
    let any = |policy, results| {
        move || race::<_, 3>(results, |it| when_any_with(policy, it)).map(|it| it.number())
    };
    for policy in [FailPolicy::LastFail, FailPolicy::FirstFail] {
        proves([Ok(1), Ok(3)], any(policy, [Ok(1), Err("b"), Ok(3)]));
        proves([Ok(2)], any(policy, [Err("a"), Ok(2), Err("c")]));
        proves([Err("a"), Err("b"), Err("c")], any(policy, [Err("a"), Err("b"), Err("c")]));
    }
    proves([Ok(1), Ok(3), Err("b")], any(FailPolicy::None, [Ok(1), Err("b"), Ok(3)]));
}

#[test]
fn some() {
    let majority = |results| move || race::<_, 3>(results, when_majority).map(winners);
    let either_order = [Ok(vec![(0, 1), (2, 3)]), Ok(vec![(2, 3), (0, 1)])];
    proves(either_order, majority([Ok(1), Err("b"), Ok(3)]));
    proves([Err("a"), Err("c")], majority([Err("a"), Ok(2), Err("c")]));
    proves([Ok(vec![(0, 1)]), Ok(vec![(1, 2)])], || {
        race([Ok(1), Ok(2)], |it| when_some(1, it)).map(winners)
    });
}

#[test]
fn inputs_against_the_building_and_the_consumer() {
    let inputs = |results: [_; 2]| results.map(remote);
    proves([Ok(vec![1, 2])], || {
        take(when_all(inputs([Ok(1), Ok(2)]))).map(numbers).map_err(reason)
    });
    proves([Ok(1), Ok(2)], || number(take(when_any(inputs([Ok(1), Ok(2)])))));
    proves([Ok(vec![(0, 1), (2, 3)]), Ok(vec![(2, 3), (0, 1)])], || {
        take(when_majority([Ok(1), Err("b"), Ok(3)].map(remote))).map(winners).map_err(reason)
    });
    proves([()], || drop(when_all(inputs([Ok(1), Err("b")]))));
    proves([()], || drop(when_majority(inputs([Ok(1), Ok(2)]))));
}
