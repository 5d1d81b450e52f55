//! The node that every combinator is: its future's core, and a seat for each input, in one block.

use crate::executor::JobList;
use crate::future::State;
use crate::outcome::discard;
use crate::state::{Block, Core, Hook, Next, Resume, Slot, Source, drive};
use crate::{Eventual, Failure, Future, Outcome, Promise};
use replait::alloc::Layout;
use replait::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use replait::trace;
use std::cell::Cell;
use std::convert::identity;
use std::ptr::NonNull;
use std::{mem, slice};

/// What makes one combinator differ from another.
///
/// # Safety
///
/// At most one arrival gives [`Verdict::Decide`], and `arrive` does not panic. If the inputs share
/// a seat, at most one gives [`Verdict::Keep`], and only [`gather`] is given the rule.
pub unsafe trait Rule: Sync + Sized + 'static {
    /// An input's value.
    type Item: Send + 'static;
    /// What a seat may hold.
    type Kept: Send + 'static;
    type Value: Send + 'static;
    type Error: Send + 'static;

    /// Whether all inputs have one seat, so that the node does not grow with their number.
    const SHARES_A_SEAT: bool = false;

    fn arrive(
        &self,
        seats: &[Seat<Self>],
        index: usize,
        input: Outcome<Self::Item, Self::Error>,
    ) -> Verdict<Self>;

    /// The outcome if every input has arrived and none has decided.
    fn conclude(&self, kept: Kept<'_, Self>) -> Outcome<Self::Value, Self::Error>;
}

pub enum Verdict<R: Rule> {
    Pass,
    /// Puts this in the input's seat.
    Keep(R::Kept),
    /// The same, but only if the input is the last to arrive.
    KeepIfLast(R::Kept),
    Decide(Outcome<R::Value, R::Error>),
}

impl<R: Rule> Verdict<R> {
    #[inline]
    pub fn discard<T>(loser: T) -> Self {
        discard(loser);
        Self::Pass
    }
}

/// A prize for the first to ask. It orders nothing: the node's count does that.
#[derive(Default)]
pub struct Claim(AtomicBool);

impl Claim {
    #[inline]
    pub fn is_taken(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn take(&self) -> bool {
        !self.is_taken() && !self.0.swap(true, Ordering::Relaxed)
    }
}

#[repr(C)]
pub struct Seat<R: Rule> {
    hook: Cell<Hook>,
    node: NonNull<Node<R>>,
    kept: Slot<Option<R::Kept>>,
}

impl<R: Rule> Seat<R> {
    /// Swaps what the seat holds. Every other use of it must be ordered with this one.
    #[inline]
    pub unsafe fn replace(&self, kept: Option<R::Kept>) -> Option<R::Kept> {
        // SAFETY: the slot is always full, and the caller has it to itself.
        unsafe { self.kept.update(|place| place.replace(kept)) }
    }
}

/// Empties the seats in order, once all inputs have arrived.
pub struct Kept<'a, R: Rule>(slice::Iter<'a, Seat<R>>);

impl<R: Rule> Iterator for Kept<'_, R> {
    type Item = Option<R::Kept>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: only the last arrival makes this iterator.
        self.0.next().map(|seat| unsafe { seat.replace(None) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

#[repr(C)]
struct Node<R: Rule> {
    core: Core<R::Value, R::Error>,
    /// Inputs yet to arrive. Together they hold `block`.
    pending: AtomicUsize,
    block: Slot<Block>,
    undecided: Slot<bool>,
    /// It is never dropped, so it must own nothing.
    rule: R,
    seats: NonNull<[Seat<R>]>,
}

impl<R: Rule> Node<R> {
    /// Must be called once for each input.
    #[inline(always)]
    unsafe fn arrive(seat: NonNull<Seat<R>>, input: Outcome<R::Item, R::Error>) -> Next {
        // SAFETY: the node lives until the last decrement, which is not before ours. Until then an
        // arrival has its seat, and the one that decides has `undecided`.
        unsafe {
            let node = seat.as_ref().node;
            let (this, seats) = (node.as_ptr(), (*node.as_ptr()).seats);
            let index = seat.offset_from_unsigned(seats.cast());
            let (mut next, mut spare) = (None, None);
            match (*this).rule.arrive(seats.as_ref(), index, input) {
                Verdict::Pass => {}
                Verdict::Keep(kept) => mem::forget(seat.as_ref().replace(Some(kept))),
                Verdict::KeepIfLast(kept) => spare = Some(kept),
                Verdict::Decide(outcome) => {
                    (*this).undecided.put(false);
                    next = Promise::of(node).deliver(outcome);
                }
            }
            // Pairs with itself: all that the other arrivals did happens before the last goes on.
            if (*this).pending.fetch_sub(1, Ordering::AcqRel) != 1 {
                discard(spare);
                return next;
            }
            if spare.is_some() {
                seat.as_ref().replace(spare);
            }
            Self::close(node).or(next)
        }
    }

    /// Must be called once, after every arrival.
    #[inline(never)]
    unsafe fn close(node: NonNull<Self>) -> Next {
        // SAFETY: all but the core is ours, and so is completing it if nobody has.
        unsafe {
            let this = node.as_ptr();
            let kept = || Kept((*this).seats.as_ref().iter());
            let outcome = (*this).undecided.take().then(|| (*this).rule.conclude(kept()));
            if mem::needs_drop::<R::Kept>() {
                kept().for_each(discard);
            }
            // If the core is yet to be completed, its share keeps the block.
            (*this).block.take().release();
            outcome.and_then(|outcome| Promise::of(node).deliver(outcome))
        }
    }
}

/// Fills the seats of a new combinator. Any that it leaves empty count as stopped.
pub struct Gather<R: Rule> {
    /// The future's share keeps the node alive.
    future: Option<Source<R::Value, R::Error>>,
    next: NonNull<Seat<R>>,
    left: usize,
    /// Whether the next seat has its hook, which an earlier input may be reading.
    is_hooked: bool,
}

impl<R: Rule> Gather<R> {
    pub fn new(rule: R, len: usize) -> Self {
        let _folded = trace::internal();
        assert!(len > 0, "a combinator with no inputs needs no node");
        let count = if R::SHARES_A_SEAT { 1 } else { len };
        let seats =
            Layout::array::<Seat<R>>(count).and_then(|it| Layout::new::<Node<R>>().extend(it));
        let (layout, offset) = seats.expect("too many inputs");
        let (block, place) = Block::new(layout, 0, 2);
        let node = place.cast::<Node<R>>();
        // SAFETY: the place is for the node and its seats. The future gets one share and the inputs
        // the other.
        unsafe {
            let first = place.add(offset).cast::<Seat<R>>();
            for index in 0..count {
                first.add(index).write(Seat {
                    hook: Cell::new(Hook::UNSET),
                    node,
                    kept: Slot::full(None),
                });
            }
            node.write(Node {
                block: Slot::full(block.counted_share()),
                core: Core::new(block, Hook::UNSET),
                pending: AtomicUsize::new(len),
                undecided: Slot::full(true),
                rule,
                seats: NonNull::slice_from_raw_parts(first, count),
            });
            Self { future: Some(Source::of(node)), next: first, left: len, is_hooked: false }
        }
    }

    /// Gives the next seat to `input`, whose outcome `convert` turns into one that the rule takes.
    #[inline]
    #[track_caller]
    pub fn add<T: Send + 'static, C>(&mut self, input: Future<T, R::Error>, convert: C)
    where
        C: Fn(Outcome<T, R::Error>) -> Outcome<R::Item, R::Error> + Copy + Send + Sync,
    {
        unsafe fn resume<R: Rule, T, C>(resume: Resume, _: &mut JobList) -> Next
        where
            C: Fn(Outcome<T, R::Error>) -> Outcome<R::Item, R::Error>,
        {
            // SAFETY: the hook is the start of a seat, attached to a core of this type. `C` is
            // `Copy` and has no bytes, and `add` was given one.
            unsafe {
                let convert = NonNull::<C>::dangling().read();
                Node::<R>::arrive(resume.hook.cast(), convert(Core::consume(resume.source.cast())))
            }
        }

        const { assert!(size_of::<C>() == 0) };
        let _call = trace::call(format_args!("combine a future"));
        assert!(self.left > 0, "the iterator has more futures than its size hint says");
        let seat = self.next;
        // SAFETY: the seat is in the node, and is used once or by inputs of one type.
        unsafe {
            (self.next, self.left) = (seat.add(usize::from(!R::SHARES_A_SEAT)), self.left - 1);
            drive(match input.into_state() {
                State::Ready(outcome) => Node::arrive(seat, convert(outcome)),
                State::Pending(source) => {
                    if !mem::replace(&mut self.is_hooked, R::SHARES_A_SEAT) {
                        seat.as_ref().hook.set(Hook::new(resume::<R, T, C>));
                    }
                    source.attach(seat.cast())
                }
            });
        }
    }

    pub fn finish(mut self) -> Future<R::Value, R::Error> {
        assert!(self.left == 0, "the iterator has fewer futures than its size hint says");
        Future::pending(self.future.take().expect("only `finish` takes the future"))
    }
}

impl<R: Rule> Drop for Gather<R> {
    fn drop(&mut self) {
        while self.left > 0 {
            self.add(Future::completed(Err(Failure::Stopped)), identity);
        }
    }
}

/// Combines a collection by the rule that `plan` makes for its length, unless `plan` knows the
/// outcome at once. An iterator that does not know its length is collected first.
#[inline]
#[track_caller]
pub fn gather<I, R, C>(
    inputs: I,
    convert: C,
    plan: impl FnOnce(usize) -> Setup<R>,
) -> Future<R::Value, R::Error>
where
    I: IntoIterator<Item: Eventual<Value: Send + 'static, Error = R::Error>>,
    R: Rule,
    C: Fn(Outcome<Value<I>, R::Error>) -> Outcome<R::Item, R::Error> + Copy + Send + Sync,
{
    let inputs = inputs.into_iter();
    match inputs.size_hint() {
        (len, Some(most)) if len == most => gather_exactly(len, inputs, convert, plan),
        _ => {
            let inputs: Vec<_> = inputs.collect();
            gather_exactly(inputs.len(), inputs, convert, plan)
        }
    }
}

#[inline]
#[track_caller]
fn gather_exactly<I, R, C>(
    len: usize,
    inputs: I,
    convert: C,
    plan: impl FnOnce(usize) -> Setup<R>,
) -> Future<R::Value, R::Error>
where
    I: IntoIterator<Item: Eventual<Value: Send + 'static, Error = R::Error>>,
    R: Rule,
    C: Fn(Outcome<Value<I>, R::Error>) -> Outcome<R::Item, R::Error> + Copy + Send + Sync,
{
    match plan(len) {
        Ok(rule) => {
            let mut gather = Gather::new(rule, len);
            for input in inputs {
                gather.add(input.into_eager(), convert);
            }
            gather.finish()
        }
        Err(outcome) => {
            inputs.into_iter().for_each(|input| input.into_eager().detach());
            Future::completed(outcome)
        }
    }
}

/// The rule, or the outcome if the number of inputs settles that.
pub type Setup<R> = Result<R, Outcome<<R as Rule>::Value, <R as Rule>::Error>>;
/// The value type of a collection's futures.
pub type Value<I> = <<I as IntoIterator>::Item as Eventual>::Value;
/// Their error type.
pub type Error<I> = <<I as IntoIterator>::Item as Eventual>::Error;
