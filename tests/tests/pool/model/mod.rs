//! Generated programs of pool calls on several threads, checked against a ledger of promises.

mod ledger;

use crate::support::*;
use ledger::{Ledger, Source};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use replait::{Fault, thread};
use replait_futures::{Executor, Job};
use replait_pool::{Error, Event, Group, Pool, Priority, Timer, Wait, Wake, Work};
use std::assert_matches;

#[derive(Clone, Copy, Debug)]
enum Op {
    Post(Style),
    /// Through `Executor`, which gives no answer.
    SubmitJob,
    /// A job that does this from a worker.
    Nested(&'static Op),
    Submit(Source),
    Await(Source),
    Cancel(Source),
    /// Sets the timer, or arms the wait, for this many milliseconds.
    Arm(Source, u64),
    Disarm(Source),
    Signal,
    Close {
        cancel: bool,
    },
    SetMin(usize),
    SetMax(usize),
    Sleep(u64),
    SoftStop,
    Stop,
    HardStop,
}

#[derive(Clone, Copy, Debug)]
enum Style {
    Closure(Priority),
    InGroup,
    Slow,
    Panicking,
}

fn op() -> impl Strategy<Value = Op> {
    use {Op::*, Priority::*, Source::*, Style::*};
    const STYLES: &[Style] =
        &[Closure(Normal), Closure(High), Closure(Low), InGroup, Slow, Panicking];
    // None of these waits, which could starve the pool.
    const NESTED: &[Op] =
        &[Post(Closure(Normal)), SubmitJob, Post(InGroup), Submit(Member), Signal, Stop, HardStop];
    let (work, clocked) = (|| select(&[Member, Loner][..]), || select(&[Timer, Wait][..]));
    let object = || prop_oneof![work(), clocked()];
    prop_oneof![
        6 => select(STYLES).prop_map(Post),
        1 => Just(SubmitJob),
        3 => (0..NESTED.len()).prop_map(|index| Nested(&NESTED[index])),
        6 => work().prop_map(Submit),
        3 => object().prop_map(Await),
        2 => object().prop_map(Cancel),
        4 => (clocked(), 0..3_u64).prop_map(|(source, delay)| Arm(source, delay)),
        2 => clocked().prop_map(Disarm),
        1 => Just(Signal),
        2 => any::<bool>().prop_map(|cancel| Close { cancel }),
        1 => (0..3_usize).prop_map(SetMin),
        1 => (0..4_usize).prop_map(SetMax),
        2 => (1..4_u64).prop_map(Sleep),
        1 => select(&[SoftStop, Stop, HardStop][..]),
    ]
}

#[derive(Clone, Debug)]
struct Program {
    wake: Wake,
    max_threads: usize,
    spins: u32,
    /// Without objects, every worker may retire.
    has_objects: bool,
    threads: Vec<Vec<Op>>,
}

fn program() -> impl Strategy<Value = Program> {
    let (has_objects, threads) = (proptest::bool::weighted(0.8), vec(vec(op(), 1..7), 1..4));
    (select(&WAKES[..]), 1..4_usize, 0..2_u32, has_objects, threads).prop_map(
        |(wake, max_threads, spins, has_objects, threads)| Program {
            wake,
            max_threads,
            spins,
            has_objects,
            threads,
        },
    )
}

struct World {
    pool: Pool,
    group: Group,
    event: Event,
    ledger: Ledger,
    /// Each is missing if a thread for it failed to start.
    member: Option<Work>,
    loner: Option<Work>,
    timer: Option<Timer>,
    wait: Option<Wait>,
}

/// std's `Arc`, so that sharing the world orders nothing for the simulator.
type Shared = std::sync::Arc<World>;

impl World {
    fn new(program: &Program) -> Shared {
        let (ledger, group) = (Ledger::new(program.max_threads), Group::new());
        let builder = builder(program.wake).max_threads(program.max_threads).spins(program.spins);
        let on_panic = with!([ledger], move |_| ledger.caught_panic());
        let pool = builder.keep_alive(ms(2)).on_panic(on_panic).build().unwrap();
        let (inside, outside) = (pool.env().group(&group), pool.env());
        let call = |source| with!([ledger], move || ledger.call(source, thread::yield_now));
        let [member, loner, timer, wait] = Source::OBJECTS.map(call);
        let wanted = program.has_objects.then_some(());
        Shared::new(Self {
            member: wanted.and_then(|()| inside.work(move |_| member()).ok()),
            loner: wanted.and_then(|()| outside.work(move |_| loner()).ok()),
            timer: wanted.and_then(|()| inside.timer(move |_| timer()).ok()),
            wait: wanted.and_then(|()| outside.wait(move |_, _| wait()).ok()),
            event: Event::auto_reset(),
            pool,
            group,
            ledger,
        })
    }

    fn post(&self, style: Style, body: impl FnOnce() + Send + 'static) {
        let (env, ledger) = (self.pool.env(), &self.ledger);
        let source = if matches!(style, Style::InGroup) { Source::Grouped } else { Source::Plain };
        let ticket = ledger.ticket(source);
        let job = move || ticket.run(body);
        ledger.request(source, || match style {
            Style::Closure(priority) => env.priority(priority).post(job),
            Style::InGroup => env.group(&self.group).post(job),
            Style::Slow => env.slow().post(job),
            Style::Panicking => env.post(with!([ledger], move || (job(), ledger.panic()).0)),
        });
    }

    /// `None` if the object is missing.
    fn perform(self: &Shared, op: Op) -> Option<()> {
        let World { pool, ledger, .. } = &**self;
        let (timer, wait) = (self.timer.as_ref(), self.wait.as_ref());
        let work = |source| if source == Source::Member { &self.member } else { &self.loner };
        macro_rules! on_object {
            ($source:ident.$method:ident()) => {
                match $source {
                    Source::Timer => timer?.$method(),
                    Source::Wait => wait?.$method(),
                    _ => work($source).as_ref()?.$method(),
                }
                .unwrap()
            };
        }
        let withdrawn = |source, yes: bool| ledger.withdrawn(source, yes.into());
        match op {
            Op::SubmitJob => {
                let ticket = ledger.ticket(Source::Unanswered);
                pool.submit(Job::new(|| ticket.run(|| ())));
            }
            Op::Post(style) => self.post(style, thread::yield_now),
            Op::Nested(&op) => {
                let world = self.clone();
                self.post(Style::Closure(Priority::Normal), move || _ = world.perform(op));
            }
            Op::Submit(source) => {
                let work = work(source).as_ref()?;
                ledger.request(source, || work.submit());
            }
            Op::Await(source) => {
                let before = ledger.begin_wait(source);
                on_object!(source.wait());
                ledger.end_wait(source, before);
            }
            Op::Cancel(source) => {
                ledger.begin_cancel(source);
                let before = ledger.begin_wait(source);
                ledger.withdrawn(source, on_object!(source.cancel()));
                ledger.end_wait(source, before);
            }
            Op::Arm(source @ Source::Timer, delay) => {
                let timer = timer?;
                ledger.request(source, || timer.set(ms(delay)).map(|it| withdrawn(source, it)));
            }
            Op::Arm(source, delay) => {
                let arm = |wait: &Wait| wait.arm_timeout(&self.event, ms(delay));
                let wait = wait?;
                ledger.request(source, || arm(wait).map(|it| withdrawn(source, it)));
            }
            Op::Disarm(source @ Source::Timer) => withdrawn(source, timer?.disarm()),
            Op::Disarm(source) => withdrawn(source, wait?.disarm()),
            Op::Signal => self.event.set(),
            Op::Close { cancel: true } => ledger.close(true, || self.group.cancel().unwrap()),
            Op::Close { .. } => ledger.close(false, || self.group.drain().map(|()| 0).unwrap()),
            Op::SetMin(min) => {
                ledger.allow_threads(min);
                let result = pool.set_min_threads(min);
                assert_matches!(result, Ok(()) | Err(Error::Spawn(_) | Error::Stopped));
            }
            Op::SetMax(max) => {
                ledger.allow_threads(max);
                pool.set_max_threads(max);
            }
            Op::Sleep(millis) => sleep(millis),
            Op::SoftStop => ledger.soft_stop(|| pool.soft_stop()),
            Op::Stop => ledger.stop(false, || pool.stop()),
            Op::HardStop => ledger.stop(true, || pool.hard_stop()),
        }
        Some(())
    }
}

fn run(program: &Program) {
    let world = World::new(program);
    thread::scope(|scope| {
        for ops in &program.threads {
            let script = || ops.iter().for_each(|&op| _ = world.perform(op));
            if thread::Builder::new().spawn_scoped(scope, script).is_err() {
                script();
            }
        }
    });
    world.perform(Op::Disarm(Source::Timer));
    world.perform(Op::Disarm(Source::Wait));
    world.ledger.balance(|| world.pool.join().unwrap());
    assert_eq!(world.pool.threads(), 0);
}

fn search(runs: u64) {
    sim().runs(runs).fault(Fault::SpawnFailure, true).check_with(program(), |it| run(&it));
}

#[test]
fn generated_programs_keep_every_promise() {
    search(10_000);
}

#[test]
#[ignore = "soak"]
fn many_generated_programs_keep_every_promise() {
    search(500_000);
}

/// The search only draws the programs here, so `SEED` chooses them.
#[test]
#[ignore = "soak"]
fn generated_programs_keep_every_promise_on_real_threads() {
    let programs = Log::new();
    sim().runs(5000).check_with(program(), |it| programs.push(it));
    for program in programs.all() {
        assert!(std::panic::catch_unwind(|| run(&program)).is_ok(), "{program:?}");
    }
}
