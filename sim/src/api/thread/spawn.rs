use super::scoped::Member;
use super::{Result, Thread, local};
use crate::api::{expect_run_of, lock, run_of};
use crate::engine::{Access, Action, Fault, GateRef, NEVER, Run, Side, Site, Until, What};
use std::mem::needs_drop;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::sync::{Arc, Mutex};
use std::{fmt, io};

/// The low half of a thread's gate counts the owners of its result: the thread and its handle.
const OWNERS: u64 = 2;
const ENDED: u64 = 1 << 32;
/// Its closure has returned, and the destructors of its thread-locals are left.
const RETURNED: u64 = 1 << 33;

/// Starts a thread that runs `f`.
///
/// In a run, a panic in `f` goes to whoever joins the thread, and fails the run if nobody does.
///
/// # Panics
///
/// If the thread cannot be made.
#[track_caller]
pub fn spawn<F, T>(f: F) -> JoinHandle<T>
where
    F: FnOnce() -> T + Send + 'static,
    T: Send + 'static,
{
    Builder::new().spawn(f).expect("failed to spawn thread")
}

/// Starts a thread that stands for something else, and so is spared [`Fault::SpawnFailure`].
#[track_caller]
pub(crate) fn spawn_helper<T: Send + 'static>(
    name: String,
    f: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    Builder { may_fail: false, ..Builder::new().name(name) }
        .spawn(f)
        .expect("failed to spawn thread")
}

/// The settings of a new thread, as [`std::thread::Builder`].
#[derive(Debug)]
#[must_use = "must eventually spawn the thread"]
pub struct Builder {
    name: Option<String>,
    stack_size: Option<usize>,
    may_fail: bool,
}

impl Builder {
    /// No name, and the default stack size.
    #[expect(clippy::new_without_default, reason = "std's has no default")]
    pub fn new() -> Self {
        Self { name: None, stack_size: None, may_fail: true }
    }

    /// Names the thread, in traces too.
    pub fn name(self, name: String) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Asks for a stack of at least `size` bytes.
    pub fn stack_size(self, size: usize) -> Self {
        Self { stack_size: Some(size), ..self }
    }

    /// Starts a thread that runs `f`. In a run, only [`Fault::SpawnFailure`] makes this fail.
    #[track_caller]
    pub fn spawn<F, T>(self, f: F) -> io::Result<JoinHandle<T>>
    where
        F: FnOnce() -> T + Send + 'static,
        T: Send + 'static,
    {
        // SAFETY: nothing is borrowed.
        unsafe { self.spawn_member(f, None) }
    }

    /// [`spawn`](Self::spawn), with no bound on lifetimes.
    ///
    /// # Safety
    ///
    /// Whatever `f` and its result borrow must outlive the thread.
    #[track_caller]
    pub unsafe fn spawn_unchecked<F, T>(self, f: F) -> io::Result<JoinHandle<T>>
    where
        F: FnOnce() -> T + Send,
        T: Send,
    {
        // SAFETY: this is the caller's promise.
        unsafe { self.spawn_member(f, None) }
    }

    /// Whatever `f` and its result borrow must last until the thread has dropped `member`.
    #[track_caller]
    pub(super) unsafe fn spawn_member<T: Send>(
        self,
        f: impl FnOnce() -> T + Send,
        member: Option<Member>,
    ) -> io::Result<JoinHandle<T>> {
        let life = Life::new(Location::caller(), needs_drop::<T>());
        let result = Arc::new(Mutex::new(None));
        // In this order, so that the scope is left last even if the thread never starts.
        let owned = (f, result.clone(), member);
        let main = move || {
            let (f, result, member) = { owned };
            let outcome = catch_unwind(AssertUnwindSafe(f));
            if let Err(payload) = &outcome {
                panicked(&**payload, member.as_ref());
            }
            *lock(&result) = Some(outcome);
            if let Some(life) = life {
                life.disown();
            }
            contain(|| drop(result));
            drop(member);
            if let Some(life) = life {
                life.end();
            }
        };
        let main: Box<dyn FnOnce() + Send + '_> = Box::new(main);
        // SAFETY: this only erases the lifetime, which the caller vouches for.
        let main = unsafe { std::mem::transmute::<Box<dyn FnOnce() + Send + '_>, Main>(main) };
        Ok(JoinHandle { started: self.start(main, life)?, result })
    }

    fn start(self, main: Main, life: Option<Life>) -> io::Result<Started> {
        let Some((run, life)) = Run::current().zip(life) else { return self.start_real(main) };
        let name = self.name.map(Arc::<str>::from);
        let has_nul = name.as_ref().is_some_and(|name| name.contains('\0'));
        assert!(!has_nul, "thread name may not contain interior null bytes");
        if self.may_fail && run.fault(Fault::SpawnFailure, "spawn", life.site) {
            return Err(io::Error::new(io::ErrorKind::WouldBlock, "injected failure to spawn"));
        }
        let main: Box<dyn FnOnce()> = match name.clone() {
            None => main,
            Some(name) => Box::new(move || {
                local::set_name(run, name);
                main();
            }),
        };
        let child = run.spawn(life.site, self.stack_size, main);
        if let Some(gate) = run.gate_id(life.gate) {
            run.record_for(child, || What::EndGate(gate));
        }
        if let Some(name) = &name {
            run.record_for(child, || What::ThreadName(name.to_string()));
        }
        Ok(Started { thread: Thread::simulated(run, child, name), real: None, life: Some(life) })
    }

    fn start_real(self, main: Main) -> io::Result<Started> {
        let mut builder = std::thread::Builder::new();
        if let Some(name) = self.name {
            builder = builder.name(name);
        }
        if let Some(size) = self.stack_size {
            builder = builder.stack_size(size);
        }
        let real = builder.spawn(main)?;
        Ok(Started { thread: Thread::real(real.thread().clone()), real: Some(real), life: None })
    }
}

type Main = Box<dyn FnOnce() + Send>;

fn panicked(payload: &(dyn std::any::Any + Send), member: Option<&Member>) {
    if let Some(run) = Run::current() {
        run.thread_panicked(payload);
    }
    if let Some(member) = member {
        member.panicked();
    }
}

/// Runs a destructor after a thread's closure. std aborts if one panics; a run fails.
fn contain(destroy: impl FnOnce()) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(destroy)) {
        match Run::current() {
            Some(run) => run.thread_panicked(&*payload),
            None => std::process::abort(),
        }
    }
}

/// The steps by which a simulated thread ends and is joined.
#[derive(Clone, Copy)]
struct Life {
    gate: GateRef,
    site: Site,
    /// If not, it makes no difference who drops the result.
    result_needs_drop: bool,
}

impl Life {
    fn new(site: Site, result_needs_drop: bool) -> Option<Self> {
        Some(Self { gate: Run::current()?.new_gate(OWNERS), site, result_needs_drop })
    }

    /// Gives up a share in the result. The last owner drops it, after all that the other did.
    fn disown(self) {
        const DISOWN: Action = Action::new("let go of", "thread", Access::CountDown);
        if self.result_needs_drop
            && let Some(run) = run_of(self.gate)
        {
            let _folded = crate::trace::internal();
            run.step(self.gate, &DISOWN, self.site, NEVER, |gate| {
                gate.set(gate.word() - 1);
                gate.release(Side::Second);
                if gate.word() & !(ENDED | RETURNED) == 0 {
                    gate.acquire(Side::Second);
                }
            });
        }
    }

    fn end(self) {
        const END: Action = Action::new("end", "thread", Access::Exit);
        let run = expect_run_of(self.gate, "a thread");
        if local::has_any_to_destroy(run) {
            self.destroy_locals(run);
        }
        run.step(self.gate, &END, self.site, NEVER, |gate| {
            gate.set(gate.word() | ENDED);
            gate.release(Side::First);
        });
    }

    fn destroy_locals(self, run: Run) {
        const RETURN: Action = Action::new("return from", "thread", Access::Commute);
        let folded = crate::trace::internal();
        run.step(self.gate, &RETURN, self.site, NEVER, |gate| gate.set(gate.word() | RETURNED));
        drop(folded);
        while let Some(value) = local::next_to_destroy(run) {
            contain(|| drop(value));
        }
    }

    #[track_caller]
    fn join(self) {
        const JOIN: Action = Action::new("join", "thread", Access::Write).until(Until::Set(ENDED));
        let run = expect_run_of(self.gate, "a thread");
        run.step(self.gate, &JOIN, Location::caller(), NEVER, |gate| gate.acquire(Side::First));
        run.free_gate(self.gate);
    }

    #[track_caller]
    fn is_finished(self) -> bool {
        const POLL: Action = Action::new("poll", "thread", Access::Read);
        let site = Location::caller();
        run_of(self.gate).is_none_or(|run| {
            run.step(self.gate, &POLL, site, NEVER, |it| it.word() & (ENDED | RETURNED) != 0)
        })
    }
}

/// A thread that has not been joined: either `real` or simulated, with a `life`.
struct Started {
    thread: Thread,
    real: Option<std::thread::JoinHandle<()>>,
    life: Option<Life>,
}

impl Started {
    #[track_caller]
    fn join(&mut self) {
        if let Some(life) = self.life.take() {
            life.join();
        } else if let Some(real) = self.real.take() {
            real.join().expect("a thread catches its panics");
        }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        if let Some(life) = self.life {
            life.disown();
        }
    }
}

/// The right to join a thread, as [`std::thread::JoinHandle`]. Dropping it detaches the thread.
pub struct JoinHandle<T> {
    started: Started,
    result: Arc<Mutex<Option<Result<T>>>>,
}

// SAFETY: as in std, a handle comes only from a spawn, which requires `T: Send`.
unsafe impl<T> Send for JoinHandle<T> {}
// SAFETY: a shared handle gives no access to the result.
unsafe impl<T> Sync for JoinHandle<T> {}

impl<T> JoinHandle<T> {
    /// The thread.
    #[must_use]
    pub fn thread(&self) -> &Thread {
        &self.started.thread
    }

    /// Waits for the thread to end, and returns its result or its panic's payload.
    #[track_caller]
    pub fn join(mut self) -> Result<T> {
        self.started.join();
        let result = lock(&self.result).take().expect("a thread leaves a result");
        if result.is_err() {
            self.thread().id().claim_panic();
        }
        result
    }

    /// Whether the thread's closure has returned. This orders no memory.
    #[track_caller]
    pub fn is_finished(&self) -> bool {
        match self.started.life {
            Some(life) => life.is_finished(),
            None => Arc::strong_count(&self.result) == 1,
        }
    }
}

impl<T> fmt::Debug for JoinHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinHandle").finish_non_exhaustive()
    }
}
