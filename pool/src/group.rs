use crate::object::Object;
use crate::panic::{dismiss, keep_first};
use crate::{Error, Panic, catch, inside, resume, unpoisoned};
use replait::sync::{Arc, Mutex, MutexGuard};
use replait::trace::{self, Label};
use std::collections::BTreeMap;
use std::fmt;

/// A cleanup group: objects and one-shots that are closed together. Clones share the group.
///
/// Closing takes the members of that moment, disarms them and refuses them new calls, waits for
/// their calls outside any lock, and drops their callbacks. Their handles then answer
/// [`Error::Closed`], and the group is ready for new members. Dropping a group closes nothing.
///
/// ```
/// use replait_pool::{Error, Group, Pool, Schedule};
/// use std::time::Duration;
///
/// let (pool, group) = (Pool::new(), Group::new());
/// let timer = pool.env().group(&group).timer(|_| println!("tick"))?;
/// timer.set(Schedule::after(Duration::ZERO).every(Duration::from_millis(20)))?;
///
/// group.drain()?; // No tick runs after this.
/// std::assert_matches!(timer.set(Duration::ZERO), Err(Error::Closed));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Group {
    members: Arc<Members>,
    label: Label,
}

impl Group {
    /// An empty group. [`Environment::group`](crate::Environment::group) puts members in it.
    pub fn new() -> Self {
        Self { members: Arc::default(), label: Label::new("group") }
    }

    pub(crate) fn members(&self) -> Arc<Members> {
        Arc::clone(&self.members)
    }

    /// Closes the members once their queued and running calls have finished.
    ///
    /// From a member's own callback it fails with [`Error::WouldDeadlock`], and closes nothing.
    #[track_caller]
    pub fn drain(&self) -> Result<(), Error> {
        let _row = trace::call(format_args!("drain {}", self.label));
        self.close(false).map(drop)
    }

    /// Like [`drain`](Self::drain), but discards the queued calls and returns how many there were.
    ///
    /// Each member's [cancel callback](crate::Environment::on_cancel) runs on this thread, after
    /// that member's running calls. Those of dropped members and started one-shots do not run.
    ///
    /// # Panics
    ///
    /// With the first panic of a cancel callback, once all members are closed.
    #[track_caller]
    pub fn cancel(&self) -> Result<u64, Error> {
        let _row = trace::call(format_args!("cancel {}", self.label));
        self.close(true)
    }

    fn close(&self, cancel: bool) -> Result<u64, Error> {
        if inside::is_inside::<Members>(&self.members) {
            return Err(Error::WouldDeadlock);
        }
        let members = self.members.lock().snapshot();
        Ok(resume(close(&members, cancel)))
    }
}

/// The shutdown protocol. A panic in user code waits until every member has been through it.
fn close(members: &[Arc<Object>], cancel: bool) -> Result<u64, Panic> {
    let (mut verdict, mut discarded) = (Ok(()), 0);
    let mut for_all = |step: &mut dyn FnMut(&Object)| {
        for member in members {
            keep_first(&mut verdict, catch(|| step(member)));
        }
    };
    for_all(&mut Object::claim);
    if cancel {
        for_all(&mut |member| discarded += member.discard());
    }
    for_all(&mut |member| member.drain(cancel));
    verdict.map(|()| discarded)
}

#[derive(Default)]
pub(crate) struct Members {
    roll: Mutex<Roll>,
    /// A scope's first panic. A plain group has no place for one.
    scope: Option<Mutex<Result<(), Panic>>>,
}

/// A member stays on the roll until its closures are dropped, so that every closer waits for it.
#[derive(Default)]
struct Roll {
    seats: BTreeMap<u64, Arc<Object>>,
    joined: u64,
    sealed: bool,
}

impl Roll {
    fn snapshot(&self) -> Vec<Arc<Object>> {
        self.seats.values().cloned().collect()
    }
}

impl Members {
    pub(crate) fn for_scope() -> Self {
        Self { roll: Mutex::default(), scope: Some(Mutex::new(Ok(()))) }
    }

    fn lock(&self) -> MutexGuard<'_, Roll> {
        unpoisoned(self.roll.lock())
    }

    /// Returns the seat to [leave](Self::leave).
    pub(crate) fn join(&self, object: &Arc<Object>) -> Result<u64, Error> {
        let mut roll = self.lock();
        if roll.sealed {
            return Err(Error::Closed);
        }
        roll.joined += 1;
        let seat = roll.joined;
        roll.seats.insert(seat, Arc::clone(object));
        Ok(seat)
    }

    pub(crate) fn leave(&self, seat: u64) {
        self.lock().seats.remove(&seat);
    }

    pub(crate) fn keep_for_scope(&self, panic: Panic) -> Result<(), Panic> {
        let Some(verdict) = &self.scope else { return Err(panic) };
        let mut verdict = unpoisoned(verdict.lock());
        if verdict.is_ok() {
            *verdict = Err(panic);
        } else {
            drop(verdict);
            dismiss(panic);
        }
        Ok(())
    }

    /// Closes members, and those that their callbacks add, until there are none. Then it admits no
    /// more, since a copy of the environment may outlive the scope.
    pub(crate) fn end_scope(&self, cancel: bool) -> Result<(), Panic> {
        loop {
            let mut roll = self.lock();
            let members = roll.snapshot();
            roll.sealed = members.is_empty();
            drop(roll);
            if members.is_empty() {
                break;
            }
            _ = close(&members, cancel).map_err(|panic| self.keep_for_scope(panic));
        }
        (self.scope.as_ref())
            .map_or(Ok(()), |verdict| std::mem::replace(&mut *unpoisoned(verdict.lock()), Ok(())))
    }
}

impl Default for Group {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Group").finish_non_exhaustive()
    }
}
