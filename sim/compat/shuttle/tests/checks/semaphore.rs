use crate::exhaustive;
use shuttle::future::batch_semaphore::{Acquire, BatchSemaphore, Fairness, TryAcquireError};
use shuttle::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use shuttle::{check, thread};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use testing::outcomes;

fn poll(acquire: &mut Acquire<'_>) -> Poll<bool> {
    Pin::new(acquire).poll(&mut Context::from_waker(Waker::noop())).map(|it| it.is_ok())
}

/// The most permits that two threads hold at once.
fn compete(permits: usize, fairness: Fairness) -> usize {
    let (semaphore, held) = (BatchSemaphore::new(permits, fairness), AtomicUsize::new(0));
    let hold = |permits| {
        semaphore.acquire_blocking(permits).unwrap();
        let total = held.fetch_add(permits, SeqCst) + permits;
        held.fetch_sub(permits, SeqCst);
        semaphore.release(permits);
        total
    };
    thread::scope(|scope| {
        let threads = [1, 2].map(|permits| scope.spawn(move || hold(permits)));
        threads.map(|thread| thread.join().unwrap()).into_iter().fold(0, usize::max)
    })
}

#[test]
fn permits_are_shared_and_never_exceeded() {
    assert_eq!(outcomes(exhaustive, || compete(3, Fairness::StrictlyFair)), [2, 3]);
    assert_eq!(outcomes(exhaustive, || compete(2, Fairness::StrictlyFair)), [2]);
    assert_eq!(outcomes(exhaustive, || compete(2, Fairness::Unfair)), [2]);
}

#[test]
fn only_a_fair_semaphore_keeps_its_order() {
    check(|| {
        for (fairness, overtakes) in [(Fairness::StrictlyFair, false), (Fairness::Unfair, true)] {
            let semaphore = BatchSemaphore::new(1, fairness);
            let mut first = semaphore.acquire(2);
            assert_eq!(poll(&mut first), Poll::Pending);
            assert_eq!(semaphore.try_acquire(1).is_ok(), overtakes);
        }
        let semaphore = BatchSemaphore::new(1, Fairness::StrictlyFair);
        let mut first = semaphore.acquire_bypassable(2);
        assert_eq!((poll(&mut first), semaphore.try_acquire(1)), (Poll::Pending, Ok(())));
    });
}

#[test]
fn a_dropped_request_passes_its_permits_on() {
    check(|| {
        let semaphore = BatchSemaphore::default();
        let (mut first, mut second) = (semaphore.acquire(1), semaphore.acquire(1));
        assert_eq!([poll(&mut first), poll(&mut second)], [Poll::Pending; 2]);
        semaphore.release(1);
        assert_eq!(poll(&mut second), Poll::Pending);
        drop(first);
        assert_eq!((poll(&mut second), semaphore.available_permits()), (Poll::Ready(true), 0));
    });
}

#[test]
fn a_reservation_keeps_others_out() {
    check(|| {
        let semaphore = BatchSemaphore::new(2, Fairness::Unfair);
        let mut writer = semaphore.acquire_reserving(2, 3);
        assert_eq!(poll(&mut writer), Poll::Pending);
        assert_eq!(semaphore.try_acquire(1), Err(TryAcquireError::NoPermits));
        semaphore.release(1);
        assert_eq!(poll(&mut writer), Poll::Ready(true));
    });
}

#[test]
fn an_upgrade_goes_first() {
    check(|| {
        let semaphore = BatchSemaphore::default();
        let (mut writer, mut upgrade) = (semaphore.acquire(2), semaphore.upgrade(1, 2));
        assert_eq!([poll(&mut writer), poll(&mut upgrade)], [Poll::Pending; 2]);
        semaphore.release(1);
        assert_eq!([poll(&mut writer), poll(&mut upgrade)], [Poll::Pending, Poll::Ready(true)]);
    });
}

#[test]
fn closing_fails_those_that_wait() {
    let seen = outcomes(exhaustive, || {
        let semaphore = BatchSemaphore::default();
        thread::scope(|scope| {
            scope.spawn(|| semaphore.close());
            (semaphore.acquire_blocking(1).is_err(), semaphore.is_closed())
        })
    });
    assert_eq!(seen, [(true, true)]);
}

#[test]
fn a_request_is_withdrawn_in_a_step_of_its_own() {
    use shuttle::sync::atomic::{AtomicBool, Ordering::SeqCst};
    let seen = testing::outcomes(crate::exhaustive, || {
        let semaphore = BatchSemaphore::new(1, Fairness::StrictlyFair);
        let is_leaving = AtomicBool::new(false);
        let mut request = Box::pin(semaphore.acquire(2));
        let mut context = std::task::Context::from_waker(std::task::Waker::noop());
        assert!(request.as_mut().poll(&mut context).is_pending());
        shuttle::thread::scope(|scope| {
            scope.spawn(|| {
                is_leaving.store(true, SeqCst);
                drop(request);
            });
            is_leaving.load(SeqCst).then(|| semaphore.try_acquire(1).is_ok())
        })
    });
    assert_eq!(seen, [None, Some(false), Some(true)]);
}

#[test]
fn a_request_stands_aside_once_its_task_has_ended() {
    shuttle::lazy_static! {
        static ref SEMAPHORE: BatchSemaphore = BatchSemaphore::new(0, Fairness::StrictlyFair);
    }
    crate::exhaustive(Box::new(|| {
        let asker = shuttle::thread::spawn(|| {
            let mut request = Box::pin(SEMAPHORE.acquire(1));
            let mut context = std::task::Context::from_waker(std::task::Waker::noop());
            assert!(request.as_mut().poll(&mut context).is_pending());
            request
        });
        let request = asker.join().unwrap();
        SEMAPHORE.release(1);
        assert_eq!(SEMAPHORE.available_permits(), 1);
        shuttle::future::block_on(request).unwrap();
        assert_eq!(SEMAPHORE.available_permits(), 0);
    }));
}
