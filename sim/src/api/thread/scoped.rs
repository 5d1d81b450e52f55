use super::{Builder, JoinHandle, Result, Thread, ThreadId};
use crate::api::{expect_run_of, lock};
use crate::engine::{Access, Action, GateRef, NEVER, Run, Side, Site, Until};
use std::marker::PhantomData;
use std::mem::DropGuard;
use std::panic::Location;
use std::sync::{Arc, Condvar, Mutex};
use std::{fmt, io};

/// Runs `f`, whose threads may borrow from the caller, and waits for those threads.
///
/// ```
/// let mut halves = [0, 0];
/// replait::thread::scope(|scope| {
///     for half in &mut halves {
///         scope.spawn(|| *half += 1);
///     }
/// });
/// assert_eq!(halves, [1, 1]);
/// ```
///
/// # Panics
///
/// If a thread panicked and was not joined.
#[track_caller]
pub fn scope<'env, F, T>(f: F) -> T
where
    F: for<'scope> FnOnce(&'scope Scope<'scope, 'env>) -> T,
{
    let (site, members) = (Location::caller(), Members::new());
    let scope = Scope { members, lifetimes: PhantomData };
    // Waits in the middle of a panic of `f`, so that a run which gets stuck there blames that.
    let unwinding = DropGuard::new(&scope.members, |members| _ = members.wait(site));
    let result = f(&scope);
    DropGuard::dismiss(unwinding);
    assert!(!scope.members.wait(site), "a scoped thread panicked");
    result
}

/// Spawns threads that borrow, as [`std::thread::Scope`]. [`scope`] makes one.
pub struct Scope<'scope, 'env: 'scope> {
    members: Arc<Members>,
    /// Invariant, so that neither can shrink.
    lifetimes: PhantomData<(&'scope mut &'scope (), &'env mut &'env ())>,
}

impl<'scope> Scope<'scope, '_> {
    /// Starts a thread that runs `f`.
    ///
    /// # Panics
    ///
    /// If the thread cannot be made.
    #[track_caller]
    pub fn spawn<F, T>(&'scope self, f: F) -> ScopedJoinHandle<'scope, T>
    where
        F: FnOnce() -> T + Send + 'scope,
        T: Send + 'scope,
    {
        Builder::new().spawn_scoped(self, f).expect("failed to spawn thread")
    }
}

impl Builder {
    /// Starts a thread in `scope` that runs `f`.
    #[track_caller]
    pub fn spawn_scoped<'scope, 'env, F, T>(
        self,
        scope: &'scope Scope<'scope, 'env>,
        f: F,
    ) -> io::Result<ScopedJoinHandle<'scope, T>>
    where
        F: FnOnce() -> T + Send + 'scope,
        T: Send + 'scope,
    {
        // SAFETY: `scope` neither returns nor unwinds until every member has been dropped.
        let handle = unsafe { self.spawn_member(f, Some(Member::of(&scope.members)))? };
        Ok(ScopedJoinHandle { handle, members: &scope.members })
    }
}

/// The right to join a scoped thread, as [`std::thread::ScopedJoinHandle`].
pub struct ScopedJoinHandle<'scope, T> {
    handle: JoinHandle<T>,
    members: &'scope Members,
}

impl<T> ScopedJoinHandle<'_, T> {
    /// The thread.
    #[must_use]
    pub fn thread(&self) -> &Thread {
        self.handle.thread()
    }

    /// Waits for the thread to end, and returns its result or its panic's payload.
    #[track_caller]
    pub fn join(self) -> Result<T> {
        let id = self.thread().id();
        self.handle.join().inspect_err(|_| lock(&self.members.panicked).retain(|&it| it != id))
    }

    /// Whether the thread's closure has returned. This orders no memory.
    #[track_caller]
    pub fn is_finished(&self) -> bool {
        self.handle.is_finished()
    }
}

/// The threads that a scope waits for. A run counts them in `gate`, and real threads in `running`.
struct Members {
    gate: Option<GateRef>,
    running: Mutex<usize>,
    all_left: Condvar,
    /// Those that panicked and have not been joined.
    panicked: Mutex<Vec<ThreadId>>,
}

impl Members {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            gate: Run::current().map(|run| run.new_gate(0)),
            running: Mutex::new(0),
            all_left: Condvar::new(),
            panicked: Mutex::default(),
        })
    }

    /// Waits for all, even in a run that has failed, and returns whether one's panic is left over.
    fn wait(&self, site: Site) -> bool {
        static WAIT: Action =
            Action::new("join", "scope", Access::Write).until(Until::Clear(u64::MAX));
        if let Some(gate) = self.gate {
            let run = expect_run_of(gate, "a scope");
            run.shielded(|| run.step(gate, &WAIT, site, NEVER, |gate| gate.acquire(Side::First)));
            run.free_gate(gate);
        } else {
            drop(self.all_left.wait_while(lock(&self.running), |running| *running > 0));
        }
        let panicked = lock(&self.panicked);
        panicked.iter().for_each(|thread| thread.claim_panic());
        !panicked.is_empty()
    }
}

/// Keeps a scope open until it is dropped.
pub(super) struct Member(Arc<Members>, Site);

impl Member {
    #[track_caller]
    fn of(members: &Arc<Members>) -> Self {
        static ENTER: Action = Action::new("enter", "scope", Access::Commute);
        let site = Location::caller();
        if let Some(gate) = members.gate {
            let (run, _folded) = (expect_run_of(gate, "a scope"), crate::trace::internal());
            run.step(gate, &ENTER, site, NEVER, |gate| gate.set(gate.word() + 1));
        } else {
            assert!(Run::current().is_none(), "a run cannot spawn in a scope from outside it");
            *lock(&members.running) += 1;
        }
        Self(members.clone(), site)
    }

    pub fn panicked(&self) {
        lock(&self.0.panicked).push(super::current().id());
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        static LEAVE: Action = Action::new("leave", "scope", Access::Leave);
        let Self(members, site) = self;
        let Some(gate) = members.gate else {
            *lock(&members.running) -= 1;
            return members.all_left.notify_one();
        };
        if let Some(run) = crate::api::run_of(gate) {
            let _folded = crate::trace::internal();
            run.step(gate, &LEAVE, site, NEVER, |gate| {
                gate.set(gate.word() - 1);
                gate.release(Side::First);
            });
        }
    }
}

impl fmt::Debug for Scope<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scope").finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for ScopedJoinHandle<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ScopedJoinHandle").finish_non_exhaustive()
    }
}
