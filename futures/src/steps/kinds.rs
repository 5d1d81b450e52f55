//! Each kind of step as a function from an outcome to a future, for futures and tasks alike.

use crate::{Eventual, Failure, Future, Outcome, Panic};

/// A step from a `Future<T, E>` to a `Future<U, F>`.
pub trait Work<T, E, U, F>: FnOnce(Outcome<T, E>) -> Future<U, F> + Send + 'static {}

impl<T, E, U, F, W> Work<T, E, U, F> for W where
    W: FnOnce(Outcome<T, E>) -> Future<U, F> + Send + 'static
{
}

#[inline]
pub fn then<T, E, U>(step: impl FnOnce(T) -> U + Send + 'static) -> impl Work<T, E, U, E> {
    move |input: Outcome<T, E>| Future::completed(input.map(step))
}

#[inline]
pub fn and_then<T, E, R: Eventual<Error = E>>(
    step: impl FnOnce(T) -> R + Send + 'static,
) -> impl Work<T, E, R::Value, E> {
    move |input: Outcome<T, E>| match input {
        Ok(value) => step(value).into_eager(),
        Err(failure) => Future::completed(Err(failure)),
    }
}

#[inline]
pub fn or_else<T, E, R: Eventual<Value = T>>(
    step: impl FnOnce(Failure<E>) -> R + Send + 'static,
) -> impl Work<T, E, T, R::Error> {
    move |input: Outcome<T, E>| match input {
        Ok(value) => Future::completed(Ok(value)),
        Err(failure) => step(failure).into_eager(),
    }
}

#[inline]
pub fn recover<T, E, R: Eventual<Value = T, Error = E>>(
    step: impl FnOnce(E) -> R + Send + 'static,
) -> impl Work<T, E, T, E> {
    move |input: Outcome<T, E>| match input {
        Err(Failure::Error(error)) => step(error).into_eager(),
        other => Future::completed(other),
    }
}

#[inline]
pub fn recover_panic<T, E, R: Eventual<Value = T, Error = E>>(
    step: impl FnOnce(Panic) -> R + Send + 'static,
) -> impl Work<T, E, T, E> {
    move |input: Outcome<T, E>| match input {
        Err(Failure::Panic(panic)) => step(panic).into_eager(),
        other => Future::completed(other),
    }
}

#[inline]
pub fn map_err<T, E, F>(step: impl FnOnce(E) -> F + Send + 'static) -> impl Work<T, E, T, F> {
    move |input: Outcome<T, E>| Future::completed(input.map_err(|failure| failure.map(step)))
}

#[inline]
pub fn handle<T, E, U>(
    step: impl FnOnce(Outcome<T, E>) -> U + Send + 'static,
) -> impl Work<T, E, U, E> {
    move |input: Outcome<T, E>| Future::completed(Ok(step(input)))
}

#[inline]
pub fn chain<T, E, R: Eventual>(
    step: impl FnOnce(Outcome<T, E>) -> R + Send + 'static,
) -> impl Work<T, E, R::Value, R::Error> {
    move |input: Outcome<T, E>| step(input).into_eager()
}
