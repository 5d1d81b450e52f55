//! A quorum of the inputs.

use super::gather::{Error, Kept, Rule, Seat, Setup, Value, Verdict, gather};
use crate::{Eventual, Failure, Future, Outcome};
use replait::sync::atomic::{AtomicUsize, Ordering};
use std::convert::identity;
use std::marker::PhantomData;

/// The first `k` values, each with the index of its input, in the order of their arrival. Two
/// allocations.
///
/// It fails with the failure that puts `k` out of reach, as soon as that arrives. If there are
/// fewer than `k` inputs, the outcome is [`Failure::Stopped`].
///
/// ```
/// let inputs = [Ok('a'), Err("no route"), Ok('c'), Ok('d')];
/// assert_eq!(replait_futures::when_some(2, inputs).get(), Ok(vec![(0, 'a'), (2, 'c')]));
/// ```
#[track_caller]
pub fn when_some<I>(k: usize, inputs: I) -> Future<Vec<(usize, Value<I>)>, Error<I>>
where
    I: IntoIterator<Item: Eventual<Value: Send + 'static, Error: Send + 'static>>,
{
    gather(inputs, identity, |len| Quorum::plan(k, len))
}

/// [`when_some`] for more than half of the inputs.
///
/// ```
/// use replait_futures::{Failure, when_majority};
///
/// let replies = [Ok(7), Err("no route"), Err("timed out")];
/// assert_eq!(when_majority(replies).get(), Err(Failure::Error("timed out")));
/// ```
#[track_caller]
pub fn when_majority<I>(inputs: I) -> Future<Vec<(usize, Value<I>)>, Error<I>>
where
    I: IntoIterator<Item: Eventual<Value: Send + 'static, Error: Send + 'static>>,
{
    gather(inputs, identity, |len| Quorum::plan(len / 2 + 1, len))
}

/// The `rank`th value goes to the `rank`th seat, whichever input it came from.
struct Quorum<T, E> {
    needed: usize,
    /// Hands out ranks, and orders nothing.
    values: AtomicUsize,
    /// Likewise.
    failures: AtomicUsize,
    seated: AtomicUsize,
    types: PhantomData<fn() -> (T, E)>,
}

type Winners<T> = Vec<(usize, T)>;

impl<T: Send + 'static, E: Send + 'static> Quorum<T, E> {
    fn plan(needed: usize, len: usize) -> Setup<Self> {
        let (values, failures, seated) = Default::default();
        match needed {
            0 => Err(Ok(Vec::new())),
            _ if needed > len => Err(Err(Failure::Stopped)),
            _ => Ok(Self { needed, values, failures, seated, types: PhantomData }),
        }
    }
}

// SAFETY: of n inputs, k cannot succeed if n - k + 1 fail, and each count is reached once.
unsafe impl<T: Send + 'static, E: Send + 'static> Rule for Quorum<T, E> {
    type Item = T;
    type Kept = (usize, T);
    type Value = Winners<T>;
    type Error = E;

    fn arrive(&self, seats: &[Seat<Self>], index: usize, input: Outcome<T, E>) -> Verdict<Self> {
        let tolerated = seats.len() - self.needed;
        let value = match input {
            Err(failure) if self.failures.fetch_add(1, Ordering::Relaxed) == tolerated => {
                return Verdict::Decide(Err(failure));
            }
            Ok(value) if self.failures.load(Ordering::Relaxed) <= tolerated => value,
            other => return Verdict::discard(other),
        };
        let seats = &seats[..self.needed];
        let Some(seat) = seats.get(self.values.fetch_add(1, Ordering::Relaxed)) else {
            return Verdict::discard(value);
        };
        // SAFETY: our rank is ours alone.
        unsafe { seat.replace(Some((index, value))) };
        // Pairs with itself: the last to sit down sees every seat.
        if self.seated.fetch_add(1, Ordering::AcqRel) + 1 < self.needed {
            return Verdict::Pass;
        }
        let mut winners = Vec::with_capacity(self.needed);
        // SAFETY: the other winners are done with their seats.
        winners.extend(seats.iter().filter_map(|seat| unsafe { seat.replace(None) }));
        Verdict::Decide(Ok(winners))
    }

    fn conclude(&self, _: Kept<'_, Self>) -> Outcome<Winners<T>, E> {
        unreachable!("either the values or the failures decide")
    }
}
