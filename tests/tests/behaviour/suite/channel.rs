use super::rt::sync::Arc;
use super::rt::sync::mpsc::*;
use super::rt::thread;
use std::time::Duration;

behaviours! {
    fn each_senders_values_arrive_in_order() {
        let (sender, receiver) = channel();
        for (base, sender) in [(0, sender.clone()), (10, sender)] {
            thread::spawn(move || (0..3).for_each(|n| sender.send(base + n).unwrap()));
        }
        let (low, high): (Vec<_>, Vec<_>) = receiver.into_iter().partition(|&n| n < 10);
        assert_eq!([low, high], [[0, 1, 2], [10, 11, 12]]);
    }

    fn queued_values_outlast_the_senders() {
        let (sender, receiver) = channel();
        assert_eq!(receiver.try_recv(), Err(TryRecvError::Empty));
        assert_eq!(receiver.recv_timeout(Duration::from_millis(1)), Err(RecvTimeoutError::Timeout));
        (1..=3).for_each(|n| sender.send(n).unwrap());
        drop(sender);
        assert_eq!(receiver.recv_timeout(Duration::MAX), Ok(1));
        assert_eq!(Vec::from_iter(receiver.try_iter()), [2, 3]);
        assert_eq!(receiver.try_recv(), Err(TryRecvError::Disconnected));
        assert_eq!(receiver.recv(), Err(RecvError));
    }

    fn a_dropped_receiver_drops_the_queue_and_refuses_more() {
        let ((sender, receiver), value) = (channel(), Arc::new(7));
        sender.send(value.clone()).unwrap();
        drop(receiver);
        assert_eq!(Arc::strong_count(&value), 1);
        assert_eq!(sender.send(value).map_err(|error| *error.0), Err(7));
    }

    fn a_bounded_channel_fills_up() {
        let (sender, receiver) = sync_channel(2);
        assert_eq!([1, 2, 3].map(|n| sender.try_send(n)), [Ok(()), Ok(()), Err(TrySendError::Full(3))]);
        thread::spawn(move || (3..6).for_each(|n| sender.send(n).unwrap()));
        assert_eq!(Vec::from_iter(&receiver), [1, 2, 3, 4, 5]);
    }

    fn blocked_senders_get_their_values_back() {
        for bound in [0, 1] {
            let (sender, receiver) = sync_channel(bound);
            (0..bound).for_each(|_| sender.send(0).unwrap());
            let senders = [(1, sender.clone()), (2, sender)];
            let threads = senders.map(|(n, sender)| thread::spawn(move || sender.send(n)));
            drop(receiver);
            assert_eq!(threads.map(|it| it.join().unwrap()), [Err(SendError(1)), Err(SendError(2))]);
        }
    }

    fn a_rendezvous_succeeds_only_for_what_was_received() {
        let (sender, receiver) = sync_channel(0);
        assert_eq!(sender.try_send(0), Err(TrySendError::Full(0)));
        let senders = [(0, sender.clone()), (1, sender)];
        let threads = senders.map(|(n, sender)| thread::spawn(move || sender.send(n).is_ok()));
        let received = receiver.recv().unwrap();
        drop(receiver);
        assert_eq!(threads.map(|it| it.join().unwrap()), [received == 0, received == 1]);
    }

    fn either_side_of_a_rendezvous_may_poll() {
        let (sender, receiver) = sync_channel(0);
        let other = thread::spawn(move || {
            while sender.try_send(1).is_err() {
                thread::yield_now();
            }
            sender.send(2).unwrap();
        });
        assert_eq!(receiver.recv(), Ok(1));
        while receiver.try_recv() != Ok(2) {
            thread::yield_now();
        }
        other.join().unwrap();
    }
}
