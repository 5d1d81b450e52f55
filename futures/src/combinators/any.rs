//! One input.

use super::gather::{Claim, Error, Kept, Rule, Seat, Value, Verdict, gather};
use crate::{Eventual, Failure, Future, Outcome};
use std::convert::identity;
use std::marker::PhantomData;

/// What [`when_any_with`] makes of failures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FailPolicy {
    /// Waits for a value. If every input fails, gives the last failure.
    #[default]
    LastFail,
    /// Waits for a value. If every input fails, gives the first failure.
    FirstFail,
    /// Gives the first outcome of any kind: a race.
    None,
}

/// The first value, or the last failure if there is none. One allocation.
///
/// With no inputs no value will ever come, so the outcome is [`Failure::Stopped`].
///
/// ```
/// assert_eq!(replait_futures::when_any([Err("no route"), Ok(7)]).get(), Ok(7));
/// ```
#[inline]
#[track_caller]
pub fn when_any<I>(inputs: I) -> Future<Value<I>, Error<I>>
where
    I: IntoIterator<Item: Eventual<Value: Send + 'static, Error: Send + 'static>>,
{
    when_any_with(FailPolicy::default(), inputs)
}

/// As [`when_any`], with a choice of what failures do.
///
/// ```
/// use replait_futures::{FailPolicy, Failure, when_any_with};
///
/// let first = when_any_with(FailPolicy::None, [Err("no route"), Ok(7)]);
/// assert_eq!(first.get(), Err(Failure::Error("no route")));
/// ```
#[track_caller]
pub fn when_any_with<I>(policy: FailPolicy, inputs: I) -> Future<Value<I>, Error<I>>
where
    I: IntoIterator<Item: Eventual<Value: Send + 'static, Error: Send + 'static>>,
{
    let (won, failed) = Default::default();
    let rule = Any { policy, won, failed, types: PhantomData };
    gather(inputs, identity, |len| if len == 0 { Err(Err(Failure::Stopped)) } else { Ok(rule) })
}

struct Any<T, E> {
    policy: FailPolicy,
    won: Claim,
    failed: Claim,
    types: PhantomData<fn() -> (T, E)>,
}

// SAFETY: only the winner of `won` decides, and only that of `failed` keeps.
unsafe impl<T: Send + 'static, E: Send + 'static> Rule for Any<T, E> {
    type Item = T;
    type Kept = Failure<E>;
    type Value = T;
    type Error = E;

    const SHARES_A_SEAT: bool = true;

    #[inline(always)]
    fn arrive(&self, _: &[Seat<Self>], _: usize, input: Outcome<T, E>) -> Verdict<Self> {
        match (input, self.policy) {
            (Err(failure), FailPolicy::LastFail) => Verdict::KeepIfLast(failure),
            (Err(failure), FailPolicy::FirstFail) => {
                let matters = !self.won.is_taken() && self.failed.take();
                if matters { Verdict::Keep(failure) } else { Verdict::discard(failure) }
            }
            (first, _) if self.won.take() => Verdict::Decide(first),
            (late, _) => Verdict::discard(late),
        }
    }

    fn conclude(&self, kept: Kept<'_, Self>) -> Outcome<T, E> {
        Err(kept.flatten().next().expect("one failure is kept"))
    }
}
