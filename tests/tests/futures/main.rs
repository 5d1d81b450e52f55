//! Proofs of the futures' protocols, under weak memory and with the leak and race checks on.

mod combinators;
mod contract;
mod executors;
mod polling;
mod reports;
mod sharing;
mod soak;
mod waits;

use replait::cell::UnsafeCell;
use replait::{Sim, alloc, thread};
use replait_futures::{Failure, Future, Outcome, Promise, contract, wait};
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::ptr::NonNull;

type Error = &'static str;

/// A value whose leak, double drop or unordered use fails the run. It synchronises nothing itself.
struct Token(NonNull<UnsafeCell<u32>>);

// SAFETY: it owns its block, as a box does.
unsafe impl Send for Token {}
// SAFETY: `&Token` only reads.
unsafe impl Sync for Token {}

impl Token {
    fn new(number: u32) -> Self {
        let token = Self(alloc::new(UnsafeCell::new(0)));
        // SAFETY: the block is new.
        unsafe { token.0.as_ref().with_mut(|place| *place = number) };
        token
    }

    fn number(&self) -> u32 {
        // SAFETY: the block lives as long as the token, and is written only by `new`.
        unsafe { self.0.as_ref().with(|place| *place) }
    }
}

impl Clone for Token {
    fn clone(&self) -> Self {
        Self::new(self.number())
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        // SAFETY: the block is ours.
        unsafe { alloc::free(self.0) }
    }
}

fn pair() -> (Promise<Token, Error>, Future<Token, Error>) {
    contract()
}

/// A future that a new thread completes with `result`.
fn remote(result: Result<u32, Error>) -> Future<Token, Error> {
    let (promise, future) = pair();
    thread::spawn(move || promise.complete(result.map(Token::new).map_err(Failure::Error)));
    future
}

/// `get`, without the looks that it takes before it sleeps.
fn take<T, E, X>(mut future: Future<T, E, X>) -> Outcome<T, E> {
    wait(&mut future);
    assert!(future.is_ready());
    future.get()
}

fn number(outcome: Outcome<Token, Error>) -> Result<u32, Error> {
    outcome.map(|token| token.number()).map_err(reason)
}

fn reason(failure: Failure<Error>) -> Error {
    match failure {
        Failure::Error(error) => error,
        Failure::Stopped => "stopped",
        Failure::Panic(panic) => std::panic::resume_unwind(panic.into_payload()),
    }
}

/// Proves that `body` passes, and that what it can return is exactly `expected`.
#[track_caller]
fn proves<T: Ord + Send + Debug, const N: usize>(expected: [T; N], body: impl Fn() -> T + Sync) {
    let (result, seen) = replait_tests::outcomes(|body| Sim::new().try_prove(body), body);
    if let Err(failure) = result {
        panic!("{failure}");
    }
    assert_eq!(seen, BTreeSet::from(expected));
}
