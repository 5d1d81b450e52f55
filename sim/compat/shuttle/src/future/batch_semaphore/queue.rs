//! Who gets a semaphore's permits.

use super::{Fairness, TryAcquireError};
use replait::adapters::current_thread;
use std::task::Waker;

/// What is asked of a semaphore.
#[derive(Clone, Copy, Debug)]
pub struct Request {
    pub permits: usize,
    pub manner: Manner,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    InTurn,
    /// Later requests may pass it while there are too few permits for it.
    Bypassable,
    /// It keeps all permits for itself once there are so many.
    Reserving(usize),
    /// It goes ahead of all that wait.
    Upgrading,
}

#[derive(Debug)]
struct Waiter {
    ticket: u64,
    request: Request,
    waker: Option<Waker>,
    is_granted: bool,
    /// The thread that polled it last.
    thread: Option<usize>,
}

impl Waiter {
    /// A request can outlive its task. It then stands aside until another task polls it.
    fn is_waiting(&self) -> bool {
        !self.is_granted && !self.thread.is_some_and(crate::execution::has_ended)
    }
}

/// A fair semaphore hands its permits to those that wait. An unfair one wakes them to compete.
#[derive(Debug)]
pub struct Queue {
    fairness: Fairness,
    permits: usize,
    pub is_closed: bool,
    waiters: Vec<Waiter>,
    /// The ticket of the waiter for which an unfair semaphore keeps its permits.
    reserved: Option<u64>,
    tickets: u64,
}

impl Queue {
    pub const fn new(permits: usize, fairness: Fairness) -> Self {
        Self {
            fairness,
            permits,
            is_closed: false,
            waiters: Vec::new(),
            reserved: None,
            tickets: 0,
        }
    }

    pub fn is_fair(&self) -> bool {
        self.fairness == Fairness::StrictlyFair
    }

    pub fn available(&self) -> usize {
        if self.reserved.is_some() { 0 } else { self.permits }
    }

    pub fn release(&mut self, permits: usize) {
        self.permits += permits;
    }

    /// Takes permits for a request that does not wait.
    pub fn try_take(&mut self, request: Request) -> Result<(), TryAcquireError> {
        if self.is_closed {
            return Err(TryAcquireError::Closed);
        }
        let is_in_the_way =
            |it: &Waiter| it.is_waiting() && it.request.manner != Manner::Bypassable;
        let is_behind = self.is_fair()
            && request.manner != Manner::Upgrading
            && self.waiters.iter().any(is_in_the_way);
        if request.permits > 0 && (is_behind || request.permits > self.available()) {
            return Err(TryAcquireError::NoPermits);
        }
        self.permits -= request.permits;
        Ok(())
    }

    /// Queues a request, and returns its ticket.
    pub fn join(&mut self, request: Request, waker: Waker) -> u64 {
        self.tickets += 1;
        let place = if request.manner == Manner::Upgrading { 0 } else { self.waiters.len() };
        let (ticket, waker, thread) = (self.tickets, Some(waker), current_thread());
        let waiter = Waiter { ticket, request, waker, is_granted: false, thread };
        self.waiters.insert(place, waiter);
        self.tickets
    }

    /// Takes the permits that `ticket` waits for, or else keeps `waker`. Returns the waker before.
    pub fn claim(
        &mut self,
        ticket: u64,
        waker: Waker,
    ) -> (Result<(), TryAcquireError>, Option<Waker>) {
        let place = self.place(ticket);
        let earlier = self.waiters[place].waker.replace(waker);
        self.waiters[place].thread = current_thread();
        let Waiter { request, is_granted, .. } = self.waiters[place];
        let is_free = !self.is_fair() && self.reserved.is_none_or(|it| it == ticket);
        let outcome = if is_granted {
            Ok(())
        } else if self.is_closed {
            Err(TryAcquireError::Closed)
        } else if is_free && request.permits <= self.permits {
            self.permits -= request.permits;
            Ok(())
        } else {
            Err(TryAcquireError::NoPermits)
        };
        self.waiters[place].is_granted = false;
        (outcome, earlier)
    }

    /// Takes `ticket` out of the queue, with any permits that it was granted and has not claimed.
    pub fn leave(&mut self, ticket: u64) -> Option<Waker> {
        let waiter = self.waiters.remove(self.place(ticket));
        self.permits += if waiter.is_granted { waiter.request.permits } else { 0 };
        self.reserved.take_if(|it| *it == ticket);
        waiter.waker
    }

    /// Whether `ticket` has lost its turn, because its task has ended.
    pub fn has_lapsed(&self, ticket: u64) -> bool {
        let waiter = &self.waiters[self.place(ticket)];
        !waiter.is_granted && !waiter.is_waiting()
    }

    fn place(&self, ticket: u64) -> usize {
        self.waiters.iter().position(|it| it.ticket == ticket).expect("a ticket leaves only once")
    }

    /// Acts on a change, and returns who is to be woken.
    pub fn settle(&mut self) -> Vec<Waker> {
        let mut woken = Vec::new();
        if self.is_closed {
            woken.extend(self.waiters.iter_mut().filter_map(|it| it.waker.take()));
        } else if self.is_fair() {
            for waiter in self.waiters.iter_mut().filter(|it| it.is_waiting()) {
                if waiter.request.permits <= self.permits {
                    self.permits -= waiter.request.permits;
                    waiter.is_granted = true;
                    woken.extend(waiter.waker.take());
                } else if waiter.request.manner != Manner::Bypassable {
                    break;
                }
            }
        } else {
            for Waiter { ticket, request, waker, .. } in &mut self.waiters {
                if self.reserved.is_none_or(|it| it == *ticket)
                    && request.wakes_at() <= self.permits
                {
                    woken.extend(
                        waker.take_if(|_| {
                            self.reserved.is_none() || request.permits <= self.permits
                        }),
                    );
                }
            }
        }
        woken
    }

    /// Keeps the permits for `ticket` from now on, if its request asks for that and may have it.
    pub fn reserve(&mut self, ticket: u64) {
        let request = self.waiters[self.place(ticket)].request;
        if !self.is_fair() && self.reserved.is_none() && request.wakes_at() <= self.permits {
            self.reserved = Some(ticket);
        }
    }
}

impl Request {
    /// With how many permits of an unfair semaphore it can either go or reserve them.
    fn wakes_at(self) -> usize {
        match self.manner {
            Manner::Reserving(least) => least,
            Manner::Upgrading => 0,
            Manner::InTurn | Manner::Bypassable => self.permits,
        }
    }
}
