//! Races too large to prove, sampled from wherever `SEED` says.

use crate::executors::{Threads, interleave};
use crate::*;
use replait::time::Duration;
use replait::{choose, reach};
use replait_futures::{Eventual, Inline, Strand, WaitGroup, try_spawn, wait_for};
use replait_futures::{when_all, when_any, when_some};

const RUNS: u64 = 100_000;

/// Passes `future` on in one of the ways that keep its outcome.
fn relay(mut future: Future<Token, Error>) -> Future<Token, Error> {
    match choose(9) {
        0 => future.then(|token| token.clone()),
        1 => future.via(Threads).then(|token| token).via(Inline),
        2 => future.share().clone().into_eager(),
        3 => try_spawn(Threads, future).via(Inline),
        4 => Ok(()).into_eager().via(Threads).and_then(|()| future).via(Inline),
        5 => WaitGroup::new().attach(future),
        6 => crate::polling::polled(future),
        7 => {
            _ = wait_for(&mut future, Duration::from_millis(1));
            future
        }
        _ => {
            let (promise, output) = pair();
            thread::spawn(|| promise.connect(future));
            output
        }
    }
}

#[test]
#[ignore = "soak"]
fn any_relays_into_any_combinator() {
    Sim::new().runs(RUNS).must_reach("succeeded").must_reach("failed").check(|| {
        let results = [1, 2, 3, 4].map(|n| if choose(3) == 1 { Err("bad") } else { Ok(n) });
        let inputs = results.map(|result| relay(relay(remote(result))));
        let (needed, combined) = match choose(4) {
            0 => (4, when_all(inputs)),
            1 => (1, when_any(inputs).then(|token| vec![token])),
            k => (k, when_some(k, inputs).then(|it| it.into_iter().map(|it| it.1).collect())),
        };
        match combined.get() {
            Ok(tokens) => {
                let winners: BTreeSet<_> = tokens.iter().map(Token::number).collect();
                assert_eq!(winners.len(), needed);
                assert!(winners.into_iter().all(|winner| results.contains(&Ok(winner))));
                reach("succeeded");
            }
            Err(failure) => {
                assert_eq!(reason(failure), "bad");
                assert!(results.iter().flatten().count() < needed);
                reach("failed");
            }
        }
    });
}

#[test]
#[ignore = "soak"]
fn nested_strands_keep_each_submitters_order() {
    Sim::new().runs(RUNS).check(|| {
        let text = interleave(Strand::new(Threads), "abcde", "VWXYZ");
        let (ours, theirs): (String, String) = text.chars().partition(char::is_ascii_lowercase);
        assert_eq!((ours.as_str(), theirs.as_str()), ("abcde", "VWXYZ"));
    });
}
