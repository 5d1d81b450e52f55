//! Reads the files in `tests/litmus`. `classic.txt` gives the format.

use super::{LOCATIONS, Op, Outcome, Program, rc11::Allowed};
use std::sync::atomic::Ordering::{self, *};

/// A program with its known answer.
#[derive(Clone, Debug)]
pub struct Listed {
    /// The code.
    pub program: Program,
    /// What the file says that it may do.
    pub allowed: Allowed,
}

/// Every test in the files, by name.
pub fn listed() -> Vec<(&'static str, Listed)> {
    [include_str!("../../litmus/classic.txt"), include_str!("../../litmus/random.txt")]
        .into_iter()
        .flat_map(|file| file.split("\ntest ").skip(1))
        .map(|test| {
            let (name, body) = test.split_once('\n').expect("a test has a body");
            (name, parse_test(body))
        })
        .collect()
}

fn parse_test(body: &str) -> Listed {
    let (mut program, mut allowed) = (Program::default(), Allowed::default());
    let mut locations = Vec::new();
    for line in body.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (keyword, rest) = line.split_once(' ').unwrap_or((line, ""));
        match keyword {
            "locations" => locations = rest.split_whitespace().collect(),
            "thread" => {
                let ops = rest.split(';').map(|op| parse_op(op, &locations).into());
                program.threads.push(ops.collect());
            }
            "executions" => allowed.executions = number(rest).into(),
            "sc" | "weak" => {
                let outcome = parse_outcome(rest, &program);
                if keyword == "sc" {
                    allowed.sequential.insert(outcome.clone());
                }
                allowed.outcomes.insert(outcome);
            }
            "end" => return Listed { program, allowed },
            _ => panic!("unknown line {line:?}"),
        }
    }
    panic!("a test has no `end`:\n{body}")
}

fn parse_op(text: &str, locations: &[&str]) -> Op {
    let at = |name| locations.iter().position(|&known| known == name).expect("a listed location");
    match *text.split_whitespace().collect::<Vec<_>>() {
        ["load", x, order] => Op::Load(at(x), ordering(order)),
        ["store", x, value, order] => Op::Store(at(x), number(value), ordering(order)),
        ["swap", x, value, order] => Op::Swap(at(x), number(value), ordering(order)),
        ["fetch_add", x, value, order] => Op::FetchAdd(at(x), number(value), ordering(order)),
        ["compare_exchange", x, old, new, success, failure] => {
            let (success, failure) = (ordering(success), ordering(failure));
            Op::CompareExchange(at(x), number(old), number(new), success, failure)
        }
        ["fence", order] => Op::Fence(ordering(order)),
        _ => panic!("unknown operation {text:?}"),
    }
}

fn parse_outcome(text: &str, program: &Program) -> Outcome {
    let mut values = text.split_whitespace().map(number);
    let reads = program.threads.iter().map(|thread| {
        let count =
            thread.iter().filter(|it| !matches!(it.op, Op::Store(..) | Op::Fence(_))).count();
        values.by_ref().take(count).collect()
    });
    Outcome { reads: reads.collect(), finals: [(); LOCATIONS].map(|()| values.next().unwrap_or(0)) }
}

fn number(text: &str) -> u32 {
    text.parse().unwrap_or_else(|_| panic!("{text:?} is not a number"))
}

fn ordering(text: &str) -> Ordering {
    [Relaxed, Acquire, Release, AcqRel, SeqCst]
        .into_iter()
        .find(|order| format!("{order:?}") == text)
        .unwrap_or_else(|| panic!("{text:?} is not an ordering"))
}
