//! Draws programs whose steps collide, and settings to search them with.
//!
//! A program keeps to a few themes, so that its threads meet on the same objects. A step that can
//! block mostly comes with one that releases it, since a failure ends the comparison early.

use super::program::{Patience, Program, Step, Step::*};
use proptest::collection::vec;
use proptest::option::{of, weighted};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::Union;
use replait::{Fault, Sim};
use replait_tests::litmus::{Op, operation};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    weak_memory: bool,
    writers_first: bool,
    faults: u32,
    max_stall: Option<u64>,
}

impl Settings {
    pub fn sim(&self) -> Sim {
        let sim = Sim::new()
            .shrink(false)
            .weak_memory(self.weak_memory)
            .writers_first(self.writers_first);
        let sim = sim.fault(Fault::Point, true).fault_budget(self.faults);
        self.max_stall.map(Duration::from_millis).into_iter().fold(sim, Sim::max_stall)
    }
}

pub fn settings() -> impl Strategy<Value = Settings> {
    (prop::bool::weighted(0.8), any::<bool>(), 0..=2u32, weighted(0.3, 0..=1u64)).prop_map(
        |(weak_memory, writers_first, faults, max_stall)| Settings {
            weak_memory,
            writers_first,
            faults,
            max_stall,
        },
    )
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Theme {
    Atomics,
    Plain,
    Mutexes,
    RwLocks,
    Condvars,
    Time,
    Parking,
    Futexes,
    Channels,
    Arcs,
    Spinning,
    Threads,
    Once,
    Chance,
}

const THEMES: [Theme; 14] = {
    use Theme::*;
    [
        Atomics, Plain, Mutexes, RwLocks, Condvars, Time, Parking, Futexes, Channels, Arcs,
        Spinning, Threads, Once, Chance,
    ]
};

/// Steps for one thread, and steps for another.
type Move = (Vec<Step>, Vec<Step>);

pub fn programs() -> impl Strategy<Value = Program> {
    // Time cuts across every other theme, so it gets a second chance.
    let themes = (subsequence(&THEMES[..], 1..=3), weighted(0.3, Just(Theme::Time)));
    let themes = themes.prop_map(|(themes, time)| Vec::from_iter(themes.into_iter().chain(time)));
    (themes, select(&[2, 2, 2, 3, 3, 4][..]))
        .prop_flat_map(|(themes, threads)| program(&themes, threads))
}

/// Programs whose threads wait for one another, which under a bound saves them preemptions.
pub fn programs_that_block() -> impl Strategy<Value = Program> {
    use Theme::*;
    let themes = subsequence(&[Mutexes, RwLocks, Condvars, Parking, Channels, Once][..], 1..=2);
    (themes, 2..=4usize).prop_flat_map(|(themes, threads)| program(&themes, threads))
}

/// Has each thread take a ticket first and last, which shows whether it was switched out in between.
pub fn with_tickets(mut program: Program) -> Program {
    let ticket = Memory(Op::FetchAdd(2, 1, Relaxed));
    for steps in &mut program.threads {
        steps.insert(0, ticket.clone());
        steps.push(ticket.clone());
    }
    program
}

fn program(themes: &[Theme], threads: usize) -> impl Strategy<Value = Program> + use<> {
    // Atomics are in every program: they show in which order the other steps happened.
    let leaves = themes.iter().map(|&theme| leaf(theme)).chain([leaf(Theme::Atomics)]);
    let inside = vec(Union::new(leaves), 0..=2).boxed();
    let branch = (any::<bool>(), inside.clone()).prop_map(|(when, steps)| If(when, steps));
    let moves = themes.iter().map(|&theme| (6, moves(theme, inside.clone())));
    let extras = [(3, alone(leaf(Theme::Atomics))), (1, alone(branch))];
    let placed = (Union::new_weighted(moves.chain(extras).collect()), 0..threads, 1..threads);
    let [channels, arc] = [Theme::Channels, Theme::Arcs].map(|theme| themes.contains(&theme));
    let clock = !themes.contains(&Theme::Spinning);
    (vec(placed, 2..=6), of(0..=1usize)).prop_map(move |(moves, bound)| {
        let mut code = vec![Vec::new(); threads];
        for ((own, theirs), thread, distance) in moves {
            let aim = |step| if let Unpark { .. } = step { Unpark { thread } } else { step };
            code[thread].extend(own);
            code[(thread + distance) % threads].extend(theirs.into_iter().map(aim));
        }
        let receives = |steps: &Vec<Step>| steps.iter().any(|step| matches!(step, Receive(_)));
        let channel = channels.then(|| (bound, code.iter().position(receives).unwrap_or(0)));
        Program { threads: code, channel, arc, clock }
    })
}

/// A step that holds no others and cannot block for ever by itself.
fn leaf(theme: Theme) -> BoxedStrategy<Step> {
    let among = |steps: &[Step]| select(steps.to_vec()).boxed();
    let timed = |step: fn(Option<u64>) -> Step| (1..=2u64).prop_map(move |time| step(Some(time)));
    match theme {
        Theme::Atomics => prop_oneof![operation(1), operation(2)].prop_map(Memory).boxed(),
        Theme::Plain => among(&[Memory(Op::ReadPlain), Memory(Op::WritePlain)]),
        Theme::Mutexes => {
            among(&[false, true].map(|block| Lock { mutex: 1, block, inside: vec![] }))
        }
        Theme::RwLocks => {
            among(&[Read { block: false, inside: vec![] }, Write { block: false, inside: vec![] }])
        }
        Theme::Condvars => any::<bool>().prop_map(|all| Notify { all }).boxed(),
        Theme::Time => prop_oneof![(0..=2u64).prop_map(Sleep), Just(ReadClock)].boxed(),
        Theme::Parking => prop_oneof![
            timed(|timeout| Park { timeout }),
            (0..3usize).prop_map(|thread| Unpark { thread }),
        ]
        .boxed(),
        Theme::Futexes => prop_oneof![
            timed(|timeout| FutexWait { timeout }),
            any::<bool>().prop_map(|change| FutexWake { change }),
        ]
        .boxed(),
        Theme::Channels => among(&[
            Send { block: false },
            Send { block: true },
            Receive(Patience::Zero),
            Receive(Patience::Millis(1)),
            DropSender,
            DropReceiver,
        ]),
        Theme::Arcs => among(&[
            CloneArc,
            DropArc,
            StrongCount,
            WeakCount,
            Downgrade,
            Upgrade,
            DropWeak,
            GetMut,
            TryUnwrap,
        ]),
        Theme::Spinning => among(&[Raise, Yield]),
        Theme::Threads => among(&[IsFinished, Join, Yield]),
        Theme::Once => among(&[PeekOnce]),
        Theme::Chance => among(&[Fault, Choose, WeakExchange]),
    }
}

fn moves(theme: Theme, inside: BoxedStrategy<Vec<Step>>) -> BoxedStrategy<Move> {
    let (flag, timeout) = (any::<bool>(), of(1..=2u64));
    let block = prop::bool::weighted(0.7);
    let special = match theme {
        Theme::Mutexes => {
            alone((select(&[0, 0, 1][..]), block, inside).prop_map(|(mutex, block, inside)| Lock {
                mutex,
                block,
                inside,
            }))
        }
        Theme::RwLocks => alone((flag, block, inside).prop_map(|(write, block, inside)| {
            if write { Write { block, inside } } else { Read { block, inside } }
        })),
        Theme::Condvars => (timeout, flag, flag, 0..3)
            .prop_map(|(timeout, again, all, style)| {
                let change = |inside| Lock { mutex: 0, block: true, inside };
                let signal = match style {
                    0 => vec![change(vec![]), Notify { all }],
                    1 => vec![change(vec![Notify { all }])],
                    _ if timeout.is_some() => vec![],
                    _ => vec![Notify { all }, change(vec![])],
                };
                (vec![Wait { timeout, again }], signal)
            })
            .boxed(),
        Theme::Parking => pair(timeout.prop_map(|timeout| Park { timeout }), Unpark { thread: 0 }),
        Theme::Futexes => {
            pair(timeout.prop_map(|timeout| FutexWait { timeout }), FutexWake { change: true })
        }
        Theme::Channels => pair(
            select(&[Patience::Zero, Patience::Millis(2), Patience::Endless][..]).prop_map(Receive),
            Send { block: true },
        ),
        Theme::Arcs => leaf(theme).prop_map(|step| (vec![Downgrade, Upgrade], vec![step])).boxed(),
        Theme::Spinning => prop_oneof![
            pair(flag.prop_map(|hint| SpinUntilRaised { hint }), Raise),
            alone(inside.prop_map(SpinLock)),
            pair(
                flag.prop_map(|hint| PollMutex { hint }),
                Lock { mutex: 0, block: true, inside: vec![] }
            ),
            pair(Just(PollSpinLock), SpinLock(vec![Raise])),
        ]
        .boxed(),
        Theme::Threads => alone(inside.prop_map(Spawn)),
        Theme::Once => {
            prop_oneof![3 => alone(inside.prop_map(Initialise)), 1 => pair(Just(Barrier), Barrier)]
                .boxed()
        }
        Theme::Atomics | Theme::Plain | Theme::Time | Theme::Chance => return alone(leaf(theme)),
    };
    let share = if theme == Theme::Arcs { 1 } else { 6 };
    prop_oneof![share => special, 3 => alone(leaf(theme))].boxed()
}

fn alone(step: impl Strategy<Value = Step> + 'static) -> BoxedStrategy<Move> {
    step.prop_map(|step| (vec![step], vec![])).boxed()
}

fn pair(blocker: impl Strategy<Value = Step> + 'static, releaser: Step) -> BoxedStrategy<Move> {
    blocker.prop_map(move |step| (vec![step], vec![releaser.clone()])).boxed()
}
