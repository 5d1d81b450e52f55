//! The model: what the pool owes, as counts. It knows nothing of queues, workers or clocks.
//!
//! Calls overlap, so an operation is entered once as it begins and once as it returns. A promise
//! binds only what began after the operation returned, and an excuse holds from when it began.

use crate::support::{raise, thread_name};
use replait_pool::Error;
use std::sync::{Arc, Mutex, MutexGuard};

/// Where callbacks come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    /// A work object in the group.
    Member,
    /// A work object outside it.
    Loner,
    /// A one-shot timer in the group.
    Timer,
    /// A wait outside it.
    Wait,
    /// One-shots in the group.
    Grouped,
    /// One-shots outside it.
    Plain,
    /// Jobs whose submitter is not told whether they were accepted.
    Unanswered,
}

use Source::*;

impl Source {
    pub const OBJECTS: [Self; 4] = [Member, Loner, Timer, Wait];

    fn closes_with_group(self) -> bool {
        matches!(self, Member | Timer)
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Account {
    accepted: u64,
    withdrawn: u64,
    started: u64,
    finished: u64,
    /// One-shot closures that have been made, and dropped with or without running.
    made: u64,
    dropped: u64,
    cancel_began: bool,
}

#[derive(Debug, Default)]
struct Books {
    accounts: [Account; 7],
    max_threads: usize,
    running: usize,
    panics: u64,
    caught: u64,
    discarded_by_group: u64,
    close_began: bool,
    closed: bool,
    stop_began: bool,
    hard_stop_began: bool,
    stopped: bool,
}

impl Books {
    fn of(&mut self, source: Source) -> &mut Account {
        &mut self.accounts[source as usize]
    }

    /// Calls that were accepted, and neither started nor reported as withdrawn.
    fn missing(&mut self, source: Source) -> u64 {
        let Account { accepted, started, withdrawn, .. } = *self.of(source);
        (accepted.checked_sub(started + withdrawn))
            .unwrap_or_else(|| panic!("{source:?} had more calls than it was owed"))
    }
}

/// It uses std's lock, never held across a step, so it hides no race.
#[derive(Clone)]
pub struct Ledger(Arc<Mutex<Books>>);

impl Ledger {
    pub fn new(max_threads: usize) -> Self {
        Self(Arc::new(Mutex::new(Books { max_threads, ..Books::default() })))
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        self.0.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn allow_threads(&self, threads: usize) {
        let mut books = self.books();
        books.max_threads = books.max_threads.max(threads);
    }

    /// Asks for one call, and checks that the answer has a reason.
    pub fn request(&self, source: Source, ask: impl FnOnce() -> Result<(), Error>) {
        let books = self.books();
        // The ledger orders nothing, and a worker's own post takes no lock that the stop took. So
        // it may not have seen the stop yet, and then its job must run.
        let may_lag = source == Plain && thread_name().starts_with("worker");
        let must_fail = (books.stopped && !may_lag) || (books.closed && source.closes_with_group());
        drop(books);
        let answer = ask();
        let mut books = self.books();
        let reasonable = match answer {
            Ok(()) => !must_fail,
            Err(Error::Stopped) => books.stop_began,
            Err(Error::Closed) => books.close_began && source.closes_with_group(),
            Err(Error::Spawn(_)) => !Source::OBJECTS.contains(&source),
            Err(_) => false,
        };
        assert!(reasonable, "{source:?} was answered {answer:?}");
        books.of(source).accepted += u64::from(answer.is_ok());
    }

    pub fn withdrawn(&self, source: Source, calls: u64) {
        self.books().of(source).withdrawn += calls;
    }

    pub fn call(&self, source: Source, body: impl FnOnce()) {
        let mut books = self.books();
        books.running += 1;
        books.of(source).started += 1;
        assert!(books.running <= books.max_threads, "more callbacks than workers");
        drop(books);
        body();
        let mut books = self.books();
        books.running -= 1;
        books.of(source).finished += 1;
        assert!(!(books.closed && source.closes_with_group()), "{source:?} outlived its group");
    }

    pub fn ticket(&self, source: Source) -> Ticket {
        self.books().of(source).made += 1;
        Ticket(self.clone(), source)
    }

    pub fn panic(&self) {
        self.books().panics += 1;
        raise("generated");
    }

    pub fn caught_panic(&self) {
        self.books().caught += 1;
    }

    pub fn begin_cancel(&self, source: Source) {
        self.books().of(source).cancel_began = true;
    }

    /// Returns the calls started and accepted so far.
    pub fn begin_wait(&self, source: Source) -> (u64, u64) {
        let account = *self.books().of(source);
        (account.started, account.accepted)
    }

    pub fn end_wait(&self, source: Source, (started, accepted): (u64, u64)) {
        let mut books = self.books();
        let none_lost = !(books.of(source).cancel_began || books.hard_stop_began);
        let due = if none_lost && matches!(source, Member | Loner) { accepted } else { 0 };
        assert!(books.of(source).finished >= due.max(started), "a wait for {source:?} was short");
    }

    /// `close` returns how many calls it discarded.
    pub fn close(&self, cancel: bool, close: impl FnOnce() -> u64) {
        let (member, one_shots) = (self.begin_wait(Member), self.begin_wait(Grouped).1);
        self.books().close_began = true;
        self.books().of(Member).cancel_began |= cancel;
        let discarded = close();
        self.end_wait(Member, member);
        let mut books = self.books();
        assert!(books.of(Grouped).dropped >= one_shots, "a one-shot outlived its group");
        books.discarded_by_group += discarded;
        books.closed = true;
    }

    pub fn soft_stop(&self, stop: impl FnOnce()) {
        self.books().stop_began = true;
        stop();
    }

    pub fn stop(&self, hard: bool, stop: impl FnOnce()) {
        self.books().hard_stop_began |= hard;
        self.soft_stop(stop);
        self.books().stopped = true;
    }

    /// Once `join` has ended the pool, every call is accounted for.
    pub fn balance(&self, join: impl FnOnce()) {
        let stop_began = self.books().stop_began;
        self.soft_stop(join);
        let mut books = self.books();
        let stopped_early = stop_began || books.hard_stop_began;
        assert_eq!((books.running, books.caught), (0, books.panics));
        assert!(books.accounts.iter().all(|account| account.made == account.dropped), "{books:?}");
        let [member, loner, timer, wait, grouped, plain] =
            [Member, Loner, Timer, Wait, Grouped, Plain].map(|source| books.missing(source));
        // Closing and stopping disarm without saying what that withdrew.
        assert!(wait == 0 || stopped_early, "{books:?}");
        assert!(timer == 0 || stopped_early || books.close_began, "{books:?}");
        assert!(books.discarded_by_group <= member + grouped + timer, "{books:?}");
        if !books.hard_stop_began {
            assert!(
                loner + plain == 0 && member + grouped <= books.discarded_by_group,
                "{books:?}"
            );
        }
    }
}

/// What a one-shot's closure owns.
pub struct Ticket(Ledger, Source);

impl Ticket {
    pub fn run(self, body: impl FnOnce()) {
        self.0.call(self.1, body);
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.0.books().of(self.1).dropped += 1;
    }
}
