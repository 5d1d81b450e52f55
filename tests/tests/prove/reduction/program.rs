//! A small language over every primitive, in which threads note all that they can observe.

use replait::os::Futex;
use replait::sync::atomic::{AtomicBool, Ordering::*};
use replait::sync::mpsc::{self, Receiver, Sender, SyncSender};
use replait::sync::{Arc, Barrier, Condvar, Mutex, OnceLock, RwLock, Weak};
use replait::thread::{self, JoinHandle, Thread};
use replait::time::{Duration, Instant};
use replait_tests::litmus::{Memory, Op};
use std::ops::{Deref, DerefMut};
// Sharing the world through std's `Arc` adds no steps, which keeps enumeration affordable.
use std::sync::Arc as Unseen;

/// What each thread noted, and then the state at the end.
pub type Observed = Vec<Vec<u32>>;

/// How long a step may block.
#[derive(Clone, Copy, Debug)]
pub enum Patience {
    Zero,
    Millis(u64),
    Endless,
}

#[derive(Clone, Debug)]
pub enum Step {
    Memory(Op),
    WeakExchange,
    /// Runs the steps if "the last note was not 0" equals the flag.
    If(bool, Vec<Step>),

    Lock {
        mutex: usize,
        block: bool,
        inside: Vec<Step>,
    },
    Read {
        block: bool,
        inside: Vec<Step>,
    },
    Write {
        block: bool,
        inside: Vec<Step>,
    },
    /// Waits on the condvar while the first mutex holds 0: once, or with `again` in a loop.
    Wait {
        timeout: Option<u64>,
        again: bool,
    },
    Notify {
        all: bool,
    },

    Sleep(u64),
    ReadClock,
    Park {
        timeout: Option<u64>,
    },
    Unpark {
        thread: usize,
    },
    FutexWait {
        timeout: Option<u64>,
    },
    FutexWake {
        change: bool,
    },

    Send {
        block: bool,
    },
    Receive(Patience),
    DropSender,
    DropReceiver,

    CloneArc,
    DropArc,
    StrongCount,
    WeakCount,
    Downgrade,
    Upgrade,
    DropWeak,
    GetMut,
    TryUnwrap,

    SpinUntilRaised {
        hint: bool,
    },
    Raise,
    /// Takes the first mutex again and again, until it holds something else than 0.
    PollMutex {
        hint: bool,
    },
    /// Takes the spin lock again and again, until the flag is raised.
    PollSpinLock,
    SpinLock(Vec<Step>),

    Spawn(Vec<Step>),
    IsFinished,
    Join,
    Yield,
    Initialise(Vec<Step>),
    PeekOnce,
    Barrier,

    Fault,
    Choose,
}

impl Step {
    fn yields(&self) -> bool {
        use Step::*;
        match self {
            Yield | SpinUntilRaised { .. } | PollMutex { .. } | PollSpinLock | SpinLock(_) => true,
            Lock { inside, .. }
            | Read { inside, .. }
            | Write { inside, .. }
            | If(_, inside)
            | Spawn(inside)
            | Initialise(inside) => inside.iter().any(Self::yields),
            _ => false,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Program {
    /// The first is main, which spawns the others before its own steps and joins them after.
    pub threads: Vec<Vec<Step>>,
    /// The channel's bound, and the thread that receives from it.
    pub channel: Option<(Option<usize>, usize)>,
    /// Whether each thread starts with a handle to one `Arc`.
    pub arc: bool,
    /// Whether threads read the clock. Beside a spin loop, sampling could take that for polling, and
    /// let a stall last for an hour.
    pub clock: bool,
}

struct World {
    memory: Memory,
    mutexes: [Mutex<u32>; 2],
    rwlock: RwLock<u32>,
    condvar: Condvar,
    futex: Futex,
    raised: AtomicBool,
    spin_lock: AtomicBool,
    once: OnceLock<u32>,
    barrier: Barrier,
    start: Option<Instant>,
}

impl World {
    fn spin_locked<R>(&self, inside: impl FnOnce() -> R) -> R {
        while self.spin_lock.compare_exchange(false, true, Acquire, Relaxed).is_err() {
            thread::yield_now();
        }
        let result = inside();
        self.spin_lock.store(false, Release);
        result
    }
}

/// What the `Arc` holds. Threads can tell when it drops.
struct Payload(Unseen<World>);

impl Drop for Payload {
    fn drop(&mut self) {
        self.0.memory.atomics[0].fetch_add(100, Relaxed);
    }
}

#[derive(Clone)]
enum AnySender {
    Unbounded(Sender<u32>),
    Bounded(SyncSender<u32>),
}

/// One thread's own state.
struct Actor {
    id: u32,
    world: Unseen<World>,
    notes: Vec<u32>,
    /// Main and the threads that were spawned before this one. Main knows them all.
    known: Vec<Thread>,
    children: Vec<JoinHandle<Observed>>,
    joined: Observed,
    sender: Option<AnySender>,
    receiver: Option<Receiver<u32>>,
    arcs: Vec<Arc<Payload>>,
    weak: Option<Weak<Payload>>,
}

impl Program {
    /// Whether a thread may yield or spin.
    pub fn yields(&self) -> bool {
        self.threads.iter().flatten().any(Step::yields)
    }

    pub fn execute(&self) -> Observed {
        let world = Unseen::new(World {
            memory: Memory::default(),
            mutexes: Default::default(),
            rwlock: RwLock::new(0),
            condvar: Condvar::new(),
            futex: Futex::new(0),
            raised: AtomicBool::new(false),
            spin_lock: AtomicBool::new(false),
            once: OnceLock::new(),
            barrier: Barrier::new(2),
            start: self.clock.then(Instant::now),
        });
        let mut main = Actor::new(1, world.clone(), vec![thread::current()]);
        main.arcs.extend(self.arc.then(|| Arc::new(Payload(world.clone()))));
        (main.sender, main.receiver) = self.channel.map(|(bound, _)| channel(bound)).unzip();
        for (index, steps) in self.threads.iter().enumerate().skip(1) {
            let mut child = main.child(index as u32 + 1);
            child.arcs.extend(main.arcs.first().cloned());
            child.sender = main.sender.clone();
            child.receiver =
                main.receiver.take_if(|_| self.channel.is_some_and(|it| it.1 == index));
            main.spawn(child, steps);
        }
        let mut observed = main.live(&self.threads[0]);
        let mut world = Unseen::into_inner(world).expect("every thread has been joined");
        let locks = world.mutexes.iter_mut().map(Mutex::get_mut).chain([world.rwlock.get_mut()]);
        observed.push(locks.map(|value| *value.unwrap()).collect());
        observed.push(world.memory.atomics.map(|atomic| atomic.into_inner()).into());
        observed
    }
}

fn channel(bound: Option<usize>) -> (AnySender, Receiver<u32>) {
    match bound.map(mpsc::sync_channel).ok_or_else(mpsc::channel) {
        Ok((sender, receiver)) => (AnySender::Bounded(sender), receiver),
        Err((sender, receiver)) => (AnySender::Unbounded(sender), receiver),
    }
}

impl Actor {
    fn new(id: u32, world: Unseen<World>, known: Vec<Thread>) -> Self {
        let (notes, children, joined, arcs) = Default::default();
        Self {
            id,
            world,
            notes,
            known,
            children,
            joined,
            sender: None,
            receiver: None,
            arcs,
            weak: None,
        }
    }

    fn child(&self, id: u32) -> Self {
        Self::new(id, self.world.clone(), self.known.clone())
    }

    fn spawn(&mut self, child: Self, steps: &[Step]) {
        let steps = steps.to_vec();
        let handle = thread::spawn(move || child.live(&steps));
        self.known.push(handle.thread().clone());
        self.children.push(handle);
    }

    fn live(mut self, steps: &[Step]) -> Observed {
        self.run(steps);
        drop((self.sender, self.receiver, self.arcs, self.weak));
        let children = self.children.into_iter().flat_map(|child| child.join().unwrap());
        [self.notes].into_iter().chain(self.joined).chain(children).collect()
    }

    fn run(&mut self, steps: &[Step]) {
        for step in steps {
            let note = self.step(step);
            self.notes.extend(note);
        }
    }

    /// Runs `inside` under `guard`, if the lock was won, and returns what the lock holds.
    fn holding(&mut self, guard: Option<impl Deref<Target = u32>>, inside: &[Step]) -> Option<u32> {
        let Some(guard) = guard else { return Some(0) };
        self.run(inside);
        Some(*guard + 1)
    }

    /// Adds this thread to the order of visitors that a lock holds.
    fn sign<G: DerefMut<Target = u32>>(&self, mut guard: G) -> G {
        *guard = guard.wrapping_mul(10).wrapping_add(self.id) % 1_000_000_000;
        guard
    }

    /// Does `step`, and returns what it observed.
    fn step(&mut self, step: &Step) -> Option<u32> {
        let world = &*self.world.clone();
        let millis = Duration::from_millis;
        match *step {
            Step::Memory(op) => return world.memory.apply(op),
            Step::WeakExchange => {
                let result =
                    world.memory.atomics[0].compare_exchange_weak(0, self.id, AcqRel, Relaxed);
                return Some(result.unwrap_or_else(|seen| seen + 1));
            }
            Step::If(wanted, ref steps) => {
                if wanted == self.notes.last().is_some_and(|&note| note != 0) {
                    self.run(steps);
                }
            }

            Step::Lock { mutex, block, ref inside } => {
                let mutex = &world.mutexes[mutex];
                let guard = if block { mutex.lock().ok() } else { mutex.try_lock().ok() };
                return self.holding(guard.map(|guard| self.sign(guard)), inside);
            }
            Step::Read { block, ref inside } => {
                let guard =
                    if block { world.rwlock.read().ok() } else { world.rwlock.try_read().ok() };
                return self.holding(guard, inside);
            }
            Step::Write { block, ref inside } => {
                let guard =
                    if block { world.rwlock.write().ok() } else { world.rwlock.try_write().ok() };
                return self.holding(guard.map(|guard| self.sign(guard)), inside);
            }
            Step::Wait { timeout, again } => return Some(self.wait(timeout.map(millis), again)),
            Step::Notify { all: true } => world.condvar.notify_all(),
            Step::Notify { all: false } => world.condvar.notify_one(),

            Step::Sleep(time) => thread::sleep(millis(time)),
            Step::ReadClock => return Some(world.start?.elapsed().as_millis() as u32),
            Step::Park { timeout: Some(time) } => thread::park_timeout(millis(time)),
            Step::Park { timeout: None } => thread::park(),
            Step::Unpark { thread } => self.known.get(thread)?.unpark(),
            Step::FutexWait { timeout } => {
                return Some(world.futex.wait(0, timeout.map(millis)).into());
            }
            Step::FutexWake { change } => {
                if change {
                    world.futex.store(1, Release);
                }
                return Some(world.futex.wake(1) as u32);
            }

            Step::Send { block } => return self.send(block).map(u32::from),
            Step::Receive(patience) => return self.receive(patience),
            Step::DropSender => self.sender = None,
            Step::DropReceiver => self.receiver = None,

            Step::CloneArc => self.arcs.push(self.arcs.last()?.clone()),
            Step::DropArc => drop(self.arcs.pop()),
            Step::StrongCount => {
                let by_weak = || self.weak.as_ref().map(Weak::strong_count);
                return Some(self.arcs.last().map(Arc::strong_count).or_else(by_weak)? as u32);
            }
            Step::WeakCount => return Some(Arc::weak_count(self.arcs.last()?) as u32),
            Step::Downgrade => self.weak = Some(Arc::downgrade(&self.arcs.pop()?)),
            Step::Upgrade => {
                self.arcs.extend(self.weak.as_ref()?.upgrade());
                return Some(self.arcs.len() as u32);
            }
            Step::DropWeak => self.weak = None,
            Step::GetMut => return Some(Arc::get_mut(self.arcs.last_mut()?).is_some().into()),
            Step::TryUnwrap => return Some(Arc::try_unwrap(self.arcs.pop()?).is_ok().into()),

            Step::SpinUntilRaised { hint } => {
                while !world.raised.load(Acquire) {
                    hint.then(replait::hint::spin_loop);
                }
            }
            Step::PollMutex { hint } => {
                while *world.mutexes[0].lock().unwrap() == 0 {
                    hint.then(thread::yield_now);
                }
            }
            Step::PollSpinLock => {
                while !world.spin_locked(|| world.raised.load(Relaxed)) {
                    thread::yield_now();
                }
            }
            Step::Raise => world.raised.store(true, Release),
            Step::SpinLock(ref inside) => world.spin_locked(|| self.run(inside)),

            Step::Spawn(ref steps) => self.spawn(self.child(self.id + 4), steps),
            Step::IsFinished => return Some(self.children.last()?.is_finished().into()),
            Step::Join => self.joined.extend(self.children.pop()?.join().unwrap()),
            Step::Yield => thread::yield_now(),
            Step::Initialise(ref inside) => {
                return Some(*world.once.get_or_init(|| {
                    self.run(inside);
                    self.id
                }));
            }
            Step::PeekOnce => return Some(world.once.get().map_or(0, |&id| id)),
            Step::Barrier => return Some(world.barrier.wait().is_leader().into()),

            Step::Fault => return Some(replait::fault("step").into()),
            Step::Choose => return Some(replait::choose(2) as u32),
        }
        None
    }

    fn wait(&self, timeout: Option<Duration>, again: bool) -> u32 {
        let World { mutexes: [mutex, _], condvar, .. } = &*self.world;
        let (mut guard, mut timed_out, mut may_wait) = (mutex.lock().unwrap(), false, true);
        while *guard == 0 && may_wait && !timed_out {
            (guard, timed_out) = match timeout {
                Some(time) => condvar
                    .wait_timeout(guard, time)
                    .map(|(it, why)| (it, why.timed_out()))
                    .unwrap(),
                None => (condvar.wait(guard).unwrap(), false),
            };
            may_wait = again;
        }
        *guard * 2 + u32::from(timed_out)
    }

    fn send(&self, block: bool) -> Option<bool> {
        Some(match self.sender.as_ref()? {
            AnySender::Unbounded(sender) => sender.send(self.id).is_ok(),
            AnySender::Bounded(sender) if block => sender.send(self.id).is_ok(),
            AnySender::Bounded(sender) => sender.try_send(self.id).is_ok(),
        })
    }

    /// The sender's id, or 0 for no message yet, or 99 for none ever.
    fn receive(&mut self, patience: Patience) -> Option<u32> {
        let receiver = self.receiver.as_ref()?;
        // Its own sender would keep the channel open for ever.
        self.sender = None;
        let result = match patience {
            Patience::Zero => receiver.try_recv().map_err(|why| why == mpsc::TryRecvError::Empty),
            Patience::Millis(time) => (receiver.recv_timeout(Duration::from_millis(time)))
                .map_err(|why| why == mpsc::RecvTimeoutError::Timeout),
            Patience::Endless => receiver.recv().map_err(|_| false),
        };
        Some(result.unwrap_or_else(|open| if open { 0 } else { 99 }))
    }
}
