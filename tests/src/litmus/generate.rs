//! Draws litmus programs.

use super::{LOCATIONS, Op, Program, Statement, listed};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use std::sync::atomic::Ordering::{self, *};

/// More would make the brute-force checker slow.
const MAX_ACCESSES: usize = 8;

/// Programs with fences, every ordering, failing compare-exchanges and branches.
pub fn programs() -> impl Strategy<Value = Program> {
    let accesses = |program: &Program| {
        program.threads.iter().flatten().filter(|it| !matches!(it.op, Op::Fence(_))).count()
    };
    prop_oneof![1 => from_scratch(), 2 => variations()]
        .prop_filter("too large", move |program| accesses(program) <= MAX_ACCESSES)
}

/// Programs in which one thread starts by using the plain cell and another may end by writing it.
pub fn programs_with_plain_data() -> impl Strategy<Value = Program> {
    let first = select(&[Op::ReadPlain, Op::WritePlain][..]);
    (programs(), first, any::<(Index, Index, bool)>()).prop_map(
        |(mut program, op, (a, b, when))| {
            a.get_mut(&mut program.threads).insert(0, op.into());
            b.get_mut(&mut program.threads)
                .push(Statement { only_if: Some(when), op: Op::WritePlain });
            program
        },
    )
}

/// An atomic operation on one of the first `locations` locations.
pub fn operation(locations: usize) -> impl Strategy<Value = Op> + Clone {
    prop_oneof![
        6 => (0..locations).prop_flat_map(load),
        7 => (0..locations).prop_flat_map(write),
        2 => fence(),
    ]
}

fn from_scratch() -> impl Strategy<Value = Program> {
    let threads = (1..=LOCATIONS).prop_flat_map(|used| vec(vec(statement(used), 1..=4), 2..=4));
    threads.prop_map(|threads| Program { threads })
}

/// The listed tests with other orderings, fences and kinds of access. Few programs drawn from
/// scratch have the cycles on which memory models differ; these all do.
fn variations() -> impl Strategy<Value = Program> {
    let shapes: Vec<_> = listed().into_iter().map(|(_, test)| test.program).collect();
    let vary = |shape: Program| -> Vec<Vec<_>> {
        shape.threads.iter().map(|code| code.iter().map(|it| variation(it.op)).collect()).collect()
    };
    select(shapes).prop_flat_map(vary).prop_map(|threads| Program {
        threads: threads.into_iter().map(|statements| statements.concat()).collect(),
    })
}

/// What may stand in the place of `op`.
fn variation(op: Op) -> impl Strategy<Value = Vec<Statement>> {
    let similar = match op {
        Op::Load(at, _) => load(at).boxed(),
        Op::Fence(_) => fence().boxed(),
        Op::Store(at, ..) | Op::Swap(at, ..) | Op::FetchAdd(at, ..) => write(at).boxed(),
        _ => Just(op).boxed(),
    };
    let extra = prop_oneof![fence().prop_map(Statement::from), statement(LOCATIONS)];
    (prop_oneof![Just(op), similar], weighted(0.2, extra))
        .prop_map(|(op, extra)| [op.into()].into_iter().chain(extra).collect())
}

fn statement(locations: usize) -> impl Strategy<Value = Statement> {
    (weighted(0.2, any::<bool>()), operation(locations))
        .prop_map(|(only_if, op)| Statement { only_if, op })
}

/// Mostly a load; else a compare-exchange, which reads as one when it fails.
fn load(at: usize) -> impl Strategy<Value = Op> + Clone {
    prop_oneof![
        4 => ordering(&[Acquire]).prop_map(move |order| Op::Load(at, order)),
        1 => (0..3u32, 0..3u32, any_ordering(), ordering(&[Acquire])).prop_map(
            move |(old, new, success, failure)| Op::CompareExchange(at, old, new, success, failure)
        ),
    ]
}

/// Values are few, so that two writes often agree and a compare-exchange can go either way.
fn write(at: usize) -> impl Strategy<Value = Op> + Clone {
    prop_oneof![
        5 => (1..4u32, ordering(&[Release])).prop_map(move |(new, order)| Op::Store(at, new, order)),
        1 => (0..3u32, any_ordering()).prop_map(move |(new, order)| Op::Swap(at, new, order)),
        1 => (0..3u32, any_ordering()).prop_map(move |(more, order)| Op::FetchAdd(at, more, order)),
    ]
}

fn fence() -> impl Strategy<Value = Op> + Clone {
    select(&[Acquire, Release, AcqRel, SeqCst, SeqCst, SeqCst][..]).prop_map(Op::Fence)
}

fn any_ordering() -> impl Strategy<Value = Ordering> + Clone {
    ordering(&[Acquire, Release, AcqRel])
}

fn ordering(between: &'static [Ordering]) -> impl Strategy<Value = Ordering> + Clone {
    prop_oneof![Just(Relaxed), select(between), Just(SeqCst)]
}
