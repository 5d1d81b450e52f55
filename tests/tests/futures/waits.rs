use crate::*;
use replait::time::Duration;
use replait_futures::{Event, WaitGroup, wait_for};

const MOMENT: Duration = Duration::from_millis(1);

#[test]
fn a_timed_wait_withdraws_against_a_completer() {
    proves([(false, Ok(7)), (true, Ok(7))], || {
        let mut future = remote(Ok(7));
        let complete = wait_for(&mut future, MOMENT);
        assert!(!complete || future.is_ready());
        (complete, number(take(future.then(|token| token))))
    });
}

#[test]
fn a_timed_wait_withdraws_from_one_while_another_reports() {
    proves([false], || {
        let (mut first, (_silent, mut second)) = (remote(Ok(1)), pair());
        wait_for((&mut first, &mut second), MOMENT)
    });
}

#[test]
fn a_timed_wait_on_two_completers() {
    proves([false, true], || {
        let mut futures = [remote(Ok(1)), remote(Ok(2))];
        let complete = wait_for(&mut futures, Duration::ZERO);
        assert!(!complete || futures.iter().all(Future::is_ready));
        complete
    });
}

#[test]
fn one_wait_sees_every_outcome() {
    proves([[Ok(1), Err("bad")]], || {
        let mut futures = [remote(Ok(1)), remote(Err("bad"))];
        wait(&mut futures);
        assert!(futures.iter().all(Future::is_ready));
        futures.map(|future| number(future.get()))
    });
}

/// Data that only an event or a ticket protects.
#[derive(Default)]
struct Data(UnsafeCell<u32>);

// SAFETY: the simulator checks each access.
unsafe impl Sync for Data {}

impl Data {
    fn write(&self, value: u32) {
        // SAFETY: as above.
        self.0.with_mut(|place| unsafe { *place = value });
    }

    fn read(&self) -> u32 {
        // SAFETY: as above.
        self.0.with(|place| unsafe { *place })
    }
}

#[test]
fn an_event_publishes_what_came_before_it() {
    fn after<T: Ord + Send + Debug, const N: usize>(expected: [T; N], see: fn(&Event, &Data) -> T) {
        proves(expected, || {
            let (event, data) = (Event::new(), Data::default());
            thread::scope(|scope| {
                scope.spawn(|| (data.write(7), event.set()));
                see(&event, &data)
            })
        });
    }
    after([7], |event, data| (event.wait(), data.read()).1);
    after([7], |event, data| (take(event.future()), data.read()).1);
    after([None, Some(7)], |event, data| event.is_set().then(|| data.read()));
    after([None, Some(7)], |event, data| wait_for(event, MOMENT).then(|| data.read()));
}

#[test]
fn a_group_waits_for_tickets_and_futures() {
    proves([(7, Ok(1))], || {
        let (mut group, data) = (WaitGroup::new(), Data::default());
        thread::scope(|scope| {
            let (ticket, data) = (group.add(), &data);
            scope.spawn(|| (data.write(7), ticket.done()));
            let future = group.attach(remote(Ok(1)));
            group.wait();
            assert!(future.is_ready());
            (data.read(), number(future.get()))
        })
    });
}

#[test]
fn adding_after_a_timeout_races_the_last_ticket() {
    proves([7], || {
        let (mut group, data) = (WaitGroup::new(), Data::default());
        thread::scope(|scope| {
            let (ticket, data) = (group.add(), &data);
            scope.spawn(|| (data.write(7), ticket.done()));
            _ = group.wait_for(Duration::ZERO);
            let late = group.add();
            assert!(!group.wait_for(Duration::ZERO));
            late.done();
            group.wait();
            data.read()
        })
    });
}
