//! Every input.

use super::gather::{Claim, Error, Gather, Kept, Rule, Seat, Setup, Value, Verdict, gather};
use crate::outcome::discard;
use crate::{Eventual, Future, Outcome};
use std::convert::identity;
use std::marker::PhantomData;

/// Every value, in the order of the inputs, or the first failure as soon as it arrives.
///
/// A collection gives a `Vec`, in two allocations, and a tuple gives a tuple, in one.
///
/// ```
/// use replait_futures::{ready, when_all};
///
/// assert_eq!(when_all((1..=3).map(ready)).get(), Ok(vec![1, 2, 3]));
/// assert_eq!(when_all((ready(1), ready("two"))).get(), Ok((1, "two")));
/// ```
#[inline]
#[track_caller]
pub fn when_all<I: Inputs<Shape>, Shape>(inputs: I) -> Future<I::Values, I::Error> {
    inputs.values()
}

/// As [`when_all`], but waits for every input and gives each one's outcome.
///
/// ```
/// use replait_futures::{Failure, when_all_settled};
///
/// let outcomes = when_all_settled([Ok(1), Err("no route")]).get().unwrap();
/// assert_eq!(outcomes, [Ok(1), Err(Failure::Error("no route"))]);
/// ```
#[inline]
#[track_caller]
pub fn when_all_settled<I: Inputs<Shape>, Shape>(inputs: I) -> Future<I::Outcomes, I::Error> {
    inputs.outcomes()
}

/// Succeeds once every input is complete, even if some failed. One allocation.
///
/// ```
/// assert_eq!(replait_futures::join([Ok(1), Err("no route")]).get(), Ok(()));
/// ```
#[inline]
#[track_caller]
pub fn join<I: Inputs<Shape>, Shape>(inputs: I) -> Future<(), I::Error> {
    inputs.join::<false>()
}

/// As [`join`], but fails as soon as an input does.
///
/// ```
/// assert!(replait_futures::try_join([Ok(1), Err("no route")]).get().is_err());
/// ```
#[inline]
#[track_caller]
pub fn try_join<I: Inputs<Shape>, Shape>(inputs: I) -> Future<(), I::Error> {
    inputs.join::<true>()
}

/// What [`when_all`] and [`join`] take: a collection of [`Eventual`]s, or a tuple of up to eight
/// with one error type. `Shape` tells the two apart, and is always inferred.
pub trait Inputs<Shape> {
    /// A `Vec` or a tuple of the values.
    type Values;
    /// A `Vec` or a tuple of the outcomes.
    type Outcomes;
    /// The inputs' error type.
    type Error;

    #[doc(hidden)]
    #[track_caller]
    fn values(self) -> Future<Self::Values, Self::Error>;
    #[doc(hidden)]
    #[track_caller]
    fn outcomes(self) -> Future<Self::Outcomes, Self::Error>;
    #[doc(hidden)]
    #[track_caller]
    fn join<const FAIL: bool>(self) -> Future<(), Self::Error>;
}

/// Keeps every item for `assemble`, unless an input fails.
struct All<T: Send + 'static, V: Send + 'static, E: Send + 'static> {
    failed: Claim,
    assemble: fn(Kept<'_, Self>) -> V,
    error: PhantomData<fn() -> E>,
}

impl<T: Send, V: Send, E: Send> All<T, V, E> {
    fn new(assemble: fn(Kept<'_, Self>) -> V) -> Self {
        Self { failed: Claim::default(), assemble, error: PhantomData }
    }
}

// SAFETY: only the winner of the claim decides.
unsafe impl<T: Send, V: Send, E: Send> Rule for All<T, V, E> {
    type Item = T;
    type Kept = T;
    type Value = V;
    type Error = E;

    #[inline(always)]
    fn arrive(&self, _: &[Seat<Self>], _: usize, input: Outcome<T, E>) -> Verdict<Self> {
        match input {
            Ok(value) if !self.failed.is_taken() => Verdict::Keep(value),
            Err(failure) if self.failed.take() => Verdict::Decide(Err(failure)),
            late => Verdict::discard(late),
        }
    }

    fn conclude(&self, kept: Kept<'_, Self>) -> Outcome<V, E> {
        Ok((self.assemble)(kept))
    }
}

fn into_vec<T: Send + 'static, E: Send + 'static>(len: usize) -> Setup<All<T, Vec<T>, E>> {
    if len == 0 {
        return Err(Ok(Vec::new()));
    }
    Ok(All::new(|kept| {
        let mut values = Vec::with_capacity(kept.size_hint().0);
        values.extend(kept.flatten());
        values
    }))
}

/// What a join makes of an input.
fn joined<const FAIL: bool, T, E>(input: Outcome<T, E>) -> Outcome<(), E> {
    match input {
        Err(failure) if FAIL => Err(failure),
        other => {
            discard(other);
            Ok(())
        }
    }
}

pub enum Collection {}

impl<I> Inputs<Collection> for I
where
    I: IntoIterator<Item: Eventual<Value: Send + 'static, Error: Send + 'static>>,
{
    type Values = Vec<Value<I>>;
    type Outcomes = Vec<Outcome<Value<I>, Error<I>>>;
    type Error = Error<I>;

    fn values(self) -> Future<Self::Values, Self::Error> {
        gather(self, identity, into_vec)
    }

    fn outcomes(self) -> Future<Self::Outcomes, Self::Error> {
        gather(self, Ok, into_vec)
    }

    fn join<const FAIL: bool>(self) -> Future<(), Self::Error> {
        let plan = |len| if len == 0 { Err(Ok(())) } else { Ok(All::new(|_| ())) };
        gather(self, joined::<FAIL, _, _>, plan)
    }
}

pub enum Tuple {}

macro_rules! tuple_inputs {
    ($($name:ident $index:tt),+) => {
        const _: () = {
            /// Gives the seats one type.
            enum Part<$($name),+> { $($name($name)),+ }

            fn assemble<$($name: Send),+, Er: Send>(
                mut kept: Kept<'_, All<Part<$($name),+>, ($($name,)+), Er>>,
            ) -> ($($name,)+) {
                ($(match kept.next().flatten() {
                    Some(Part::$name(part)) => part,
                    _ => unreachable!("each input fills its own seat"),
                },)+)
            }

            impl<Er: Send + 'static, $($name),+> Inputs<Tuple> for ($($name,)+)
            where
                $($name: Eventual<Value: Send + 'static, Error = Er>),+
            {
                type Values = ($($name::Value,)+);
                type Outcomes = ($(Outcome<$name::Value, Er>,)+);
                type Error = Er;

                fn values(self) -> Future<Self::Values, Er> {
                    let mut gather = Gather::new(All::new(assemble), [$($index),+].len());
                    $(gather.add(self.$index.into_eager(), |input| input.map(Part::$name));)+
                    gather.finish()
                }

                fn outcomes(self) -> Future<Self::Outcomes, Er> {
                    let mut gather = Gather::new(All::new(assemble), [$($index),+].len());
                    $(gather.add(self.$index.into_eager(), |input| Ok(Part::$name(input)));)+
                    gather.finish()
                }

                fn join<const FAIL: bool>(self) -> Future<(), Er> {
                    let mut gather = Gather::new(All::new(|_| ()), [$($index),+].len());
                    $(gather.add(self.$index.into_eager(), joined::<FAIL, _, _>);)+
                    gather.finish()
                }
            }
        };
    };
}

super::for_tuples!(tuple_inputs);
