//! Generated graphs of steps and combinators. Each node's outcome must follow from its inputs'.

use crate::{Ledger, after, every_fault, pool};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use replait::time::Duration;
use replait_futures::*;
use replait_pool::{Environment, Group, Timer};
use replait_tests::for_all;

/// The numbers of the leaves that a value came from. An error is its leaf's number.
type Value = Vec<usize>;
type Node = Future<Value, usize>;
type Seen = Outcome<Value, usize>;

#[derive(Clone, Copy, Debug)]
enum Place {
    Inline,
    Pool,
    Strand,
}

#[derive(Clone, Copy, Debug)]
enum Leaf {
    Value,
    Error,
    Panic,
    DroppedPromise,
    Timer,
}

#[derive(Clone, Copy, Debug)]
enum Op {
    Leaf(Leaf),
    /// Passes on its first input.
    Then,
    /// Passes on its last input if its first has a value.
    AndThen,
    /// Passes on its last input if its first has failed.
    OrElse,
    /// As `AndThen`, in an `async` block.
    Await,
    /// As `AndThen`, in a task.
    Task,
    All,
    Settled,
    TryJoin,
    Any(FailPolicy),
    Some(usize),
}

#[derive(Clone, Copy, Debug)]
enum Ending {
    Finish,
    Drain,
    Cancel,
    Stop,
    HardStop,
}

/// Nodes, each with the earlier nodes that are its inputs. One with several readers is shared.
type Graph = Vec<(Op, Place, Vec<usize>)>;

fn graphs() -> impl Strategy<Value = Graph> {
    use {FailPolicy::*, Leaf::*};
    let leaf = select(&[Value, Value, Value, Error, Error, Panic, DroppedPromise, Timer]);
    let op = prop_oneof![
        3 => leaf.prop_map(Op::Leaf),
        2 => select(&[Op::Then, Op::AndThen, Op::OrElse, Op::Await, Op::Task]),
        1 => select(&[Op::All, Op::Settled, Op::TryJoin]),
        1 => select(&[LastFail, FirstFail, None]).prop_map(Op::Any),
        1 => (0..4usize).prop_map(Op::Some),
    ];
    let place = select(&[Place::Inline, Place::Pool, Place::Strand]);
    vec((op, place, vec(any::<Index>(), 0..4)), 2..10).prop_map(|nodes| {
        let wire = |(number, (op, place, inputs)): (usize, (Op, Place, Vec<Index>))| {
            let inputs = inputs.iter().filter(|_| number > 0).map(|it| it.index(number));
            let inputs: Vec<_> = inputs.collect();
            match op {
                Op::Leaf(_) => (op, place, Vec::new()),
                Op::Then | Op::AndThen | Op::OrElse | Op::Await | Op::Task if inputs.is_empty() => {
                    (Op::Leaf(Value), place, inputs)
                }
                _ => (op, place, inputs),
            }
        };
        nodes.into_iter().enumerate().map(wire).collect()
    })
}

type AnyExecutor = replait::sync::Arc<Box<dyn Executor + Send + Sync>>;

struct Builder {
    env: Environment<'static>,
    timers: Vec<Option<Timer>>,
}

impl Builder {
    fn leaf(&mut self, leaf: Leaf, number: usize, on: AnyExecutor) -> Node {
        if let Leaf::Timer = leaf {
            let (timer, fired) = after(&self.env, Duration::from_millis(10));
            self.timers.push(timer);
            return fired.fallible().then(move |()| vec![number]);
        }
        let work = move |promise: Promise<Value, usize>| match leaf {
            Leaf::Error => promise.fail(number),
            Leaf::Panic => std::panic::resume_unwind(Box::new("leaf")),
            Leaf::DroppedPromise => drop(promise),
            Leaf::Value | Leaf::Timer => promise.set(vec![number]),
        };
        run_with_promise(on, work).via(Inline)
    }

    fn node(&mut self, op: Op, number: usize, on: AnyExecutor, mut inputs: Vec<Node>) -> Node {
        let mut ends = || {
            let first = inputs.remove(0);
            (first, inputs.pop().unwrap_or_else(|| Ok(Vec::new()).into_eager()))
        };
        let combined = match op {
            Op::Leaf(leaf) => return self.leaf(leaf, number, on),
            Op::Then => ends().0,
            Op::AndThen | Op::OrElse | Op::Await | Op::Task => {
                let (first, last) = ends();
                return match op {
                    Op::AndThen => first.via(on).and_then(|_| last).via(Inline),
                    Op::OrElse => first.via(on).or_else(|_| last).via(Inline),
                    Op::Await => try_spawn(on, async {
                        first.await.and(Ok(()))?;
                        last.await
                    })
                    .via(Inline),
                    _ => try_lazy(|| first).and_then(|_| last).via(on).into_eager(),
                };
            }
            Op::All => when_all(inputs).then(|values| values.concat()),
            Op::Settled => {
                when_all_settled(inputs).then(|it| it.into_iter().flatten().flatten().collect())
            }
            Op::TryJoin => try_join(inputs).then(|()| Vec::new()),
            Op::Any(policy) => when_any_with(policy, inputs),
            Op::Some(k) => when_some(k, inputs).then(|mut winners| {
                winners.sort();
                winners.into_iter().flat_map(|winner| winner.1).collect()
            }),
        };
        combined.via(on).then(|value| value).via(Inline)
    }
}

/// The outcomes that `op` may have, given its inputs', if its executor refuses nothing.
fn allowed(op: Op, number: usize, inputs: &[Seen]) -> Vec<Seen> {
    use itertools::Itertools;
    let values = || inputs.iter().flatten().cloned();
    let failures: Vec<_> = inputs.iter().filter(|it| it.is_err()).cloned().collect();
    let last = || inputs[1..].last().cloned().unwrap_or(Ok(Vec::new()));
    let stopped = vec![Err(Failure::Stopped)];
    match op {
        Op::Leaf(Leaf::Value | Leaf::Timer) => vec![Ok(vec![number])],
        Op::Leaf(Leaf::Error) => vec![Err(Failure::Error(number))],
        Op::Leaf(Leaf::DroppedPromise) => stopped,
        Op::Leaf(Leaf::Panic) => {
            vec![try_run(Inline, || -> Node { std::panic::resume_unwind(Box::new("leaf")) }).get()]
        }
        Op::Then => vec![inputs[0].clone()],
        Op::AndThen | Op::Await | Op::Task => vec![inputs[0].clone().and_then(|_| last())],
        Op::OrElse => vec![inputs[0].clone().or_else(|_| last())],
        Op::All | Op::TryJoin if !failures.is_empty() => failures,
        Op::All | Op::Settled => vec![Ok(values().concat())],
        Op::TryJoin => vec![Ok(Vec::new())],
        Op::Any(_) if inputs.is_empty() => stopped,
        Op::Any(policy) if policy == FailPolicy::None || values().count() == 0 => inputs.to_vec(),
        Op::Any(_) => values().map(Ok).collect(),
        Op::Some(k) if k > inputs.len() => stopped,
        Op::Some(k) if k > values().count() => failures,
        Op::Some(k) => values().combinations(k).map(|winners| Ok(winners.concat())).collect(),
    }
}

/// Builds and ends `graph`, and checks each outcome. `may_refuse` says that threads may not start.
fn play(graph: &Graph, ending: Ending, may_refuse: bool) {
    let (pool, group, ledger) = (pool(), Group::new(), Ledger::new());
    let env = pool.env().group(&group);
    let places: [Box<dyn Executor + Send + Sync>; 3] =
        [Box::new(Inline), Box::new(env.clone()), Box::new(Strand::new(env.clone()))];
    let places = places.map(AnyExecutor::new);
    let mut builder = Builder { env, timers: Vec::new() };
    // For each node, a future for each of its readers.
    let mut outputs: Vec<Vec<Node>> = Vec::new();
    let mut group_of_all = WaitGroup::new();
    for (number, (op, place, inputs)) in graph.iter().enumerate() {
        let inputs = inputs.iter().map(|&input| outputs[input].pop().unwrap()).collect();
        let node = builder.node(*op, number, places[*place as usize].clone(), inputs);
        let ticket = group_of_all.add();
        let node = ledger.watch(node, Clone::clone).1.chain(move |outcome| {
            ticket.done();
            Future::completed(outcome)
        });
        let readers = graph.iter().flat_map(|node| &node.2).filter(|&&it| it == number).count();
        outputs.push(match readers {
            0 | 1 => vec![node],
            _ => std::iter::repeat_n(node.share(), readers).map(Eventual::into_eager).collect(),
        });
    }
    drop(outputs);
    match ending {
        Ending::Finish => {}
        Ending::Drain => group.drain().unwrap(),
        Ending::Cancel => _ = group.cancel().unwrap(),
        Ending::Stop => pool.stop(),
        Ending::HardStop => pool.hard_stop(),
    }
    if let Ending::Stop | Ending::HardStop = ending {
        // A stopped pool's timers never fire, and keep their callbacks until they are closed.
        builder.timers.clear();
    }
    group_of_all.wait();
    pool.join().unwrap();

    let seen = ledger.close();
    let may_refuse = may_refuse || !matches!(ending, Ending::Finish);
    for (number, (op, place, inputs)) in graph.iter().enumerate() {
        let inputs: Vec<_> = inputs.iter().map(|&input| seen[input].clone()).collect();
        let needs_pool = !matches!(place, Place::Inline) || matches!(op, Op::Leaf(Leaf::Timer));
        let refused = may_refuse && needs_pool && seen[number] == Err(Failure::Stopped);
        let allowed = allowed(*op, number, &inputs);
        assert!(refused || allowed.contains(&seen[number]), "node {number} of {seen:?}");
    }
}

fn search(cases: u32, runs: u64) {
    use Ending::*;
    let endings = select(&[Finish, Finish, Drain, Cancel, Stop, HardStop]);
    for_all(cases, (graphs(), endings, any::<bool>()), |(graph, ending, may_refuse)| {
        let sim = every_fault().fault(replait::Fault::SpawnFailure, may_refuse).runs(runs);
        let result = sim.try_check(|| play(&graph, ending, may_refuse));
        result.map(drop).map_err(|failure| TestCaseError::fail(failure.to_string()))
    });
}

#[test]
fn every_node_completes_once_with_an_outcome_that_its_inputs_allow() {
    search(200, 15);
}

#[test]
#[ignore = "soak"]
fn many_graphs() {
    search(5_000, 50);
}
