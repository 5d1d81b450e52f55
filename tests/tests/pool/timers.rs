//! Timers, in virtual time.

use crate::support::*;
use replait::time::{Duration, Instant};
use replait_pool::{Pool, Schedule, Timer};

/// A timer that logs the milliseconds from now to each of its calls.
fn logging(pool: &Pool) -> (Timer, Log<u64>) {
    let (log, now) = (Log::new(), stopwatch());
    (pool.env().timer(with!([log], move |_| log.push(now()))).unwrap(), log)
}

#[test]
fn a_due_time_is_relative_absolute_or_now() {
    check_on_time(|builder| {
        let ((timer, log), start) = (logging(&builder.build().unwrap()), Instant::now());
        let after = [ms(30), Duration::ZERO, Duration::MAX].map(Schedule::after);
        for schedule in [Schedule::at(start + ms(20)), Schedule::at(start)].into_iter().chain(after)
        {
            timer.set(schedule).unwrap();
            sleep(100);
        }
        assert_eq!(log.all(), [20, 100, 230, 300]);
    });
}

#[test]
fn an_earlier_timer_wakes_the_clock_from_its_wait_for_a_later_one() {
    check_on_time(|builder| {
        let pool = builder.build().unwrap();
        let [(late, late_log), (early, early_log)] = [logging(&pool), logging(&pool)];
        late.set(ms(50)).unwrap();
        sleep(1);
        early.set(ms(9)).unwrap();
        sleep(100);
        assert_eq!((early_log.all(), late_log.all()), (vec![10], vec![50]));
    });
}

#[test]
fn a_period_counts_from_the_due_time_until_the_timer_is_disarmed() {
    check_on_time(|builder| {
        let (timer, log) = logging(&builder.build().unwrap());
        timer.set(Schedule::after(ms(50)).every(ms(20))).unwrap();
        sleep(100);
        assert!(timer.disarm());
        sleep(100);
        assert_eq!(log.all(), [50, 70, 90]);
    });
}

#[test]
fn missed_ticks_are_not_replayed() {
    check_on_time(|builder| {
        let ((timer, log), start) = (logging(&builder.build().unwrap()), Instant::now());
        sleep(55);
        timer.set(Schedule::at(start).every(ms(10))).unwrap();
        sleep(20);
        assert_eq!(log.all(), [55, 60, 70]);
    });
}

#[test]
fn a_slow_callback_overlaps_itself_and_builds_a_backlog() {
    check_on_time(|builder| {
        let (pool, log, now) = (builder.build().unwrap(), Log::new(), stopwatch());
        let timer = pool.env().timer(with!([log], move |_| (log.push(now()), sleep(100)).0));
        let timer = timer.unwrap();
        timer.set(Schedule::after(ms(10)).every(ms(10))).unwrap();
        sleep(45);
        timer.disarm();
        assert_eq!((timer.cancel().unwrap(), log.all()), (2, vec![10, 20]));
    });
}

#[test]
fn a_window_lets_an_expiry_slip_to_join_another_but_no_further() {
    for (window, expected) in [(75, 175), (200, 250)] {
        let on_time = || sim().max_stall(ms(0)).fault(replait::Fault::SpuriousWake, false);
        check_on(on_time, |builder| {
            let pool = builder.build().unwrap();
            let [(loose, loose_log), (exact, exact_log)] = [logging(&pool), logging(&pool)];
            loose.set(Schedule::after(ms(100)).window(ms(window))).unwrap();
            exact.set(ms(250)).unwrap();
            sleep(400);
            assert_eq!((loose_log.all(), exact_log.all()), (vec![expected], vec![250]));
        });
    }
}

#[test]
fn a_timer_is_never_early() {
    check(|builder| {
        let (timer, log) = logging(&builder.build().unwrap());
        timer.set(Schedule::after(ms(10)).window(ms(5))).unwrap();
        sleep(20);
        let withdrawn = timer.disarm();
        timer.wait().unwrap();
        assert_eq!(log.count(), usize::from(!withdrawn));
        assert!(log.all().iter().all(|&time| time >= 10));
    });
}

#[test]
fn setting_replaces_the_whole_schedule() {
    check_on_time(|builder| {
        let (timer, log) = logging(&builder.build().unwrap());
        assert!(!timer.set(Schedule::after(ms(10)).every(ms(10))).unwrap());
        assert!(timer.set(ms(35)).unwrap());
        sleep(100);
        assert_eq!(log.all(), [35]);
    });
}

#[test]
fn a_timer_survives_the_sweeping_of_withdrawn_ones() {
    check_on(
        || sim().max_stall(ms(0)).runs(10),
        |builder| {
            let pool = builder.build().unwrap();
            let [(kept, kept_log), (restless, restless_log)] = [logging(&pool), logging(&pool)];
            let ((alarm, _), now) = (logging(&pool), stopwatch());
            alarm.set(ms(1)).unwrap();
            kept.set(ms(500)).unwrap();
            (0..8).for_each(|_| _ = logging(&pool).0.set(ms(600)).unwrap());
            for due in 600..610 {
                restless.set(ms(due) - ms(now())).unwrap();
                // The clock sorts only when it wakes.
                alarm.set(ms(1)).unwrap();
                sleep(2);
            }
            sleep(1000);
            assert_eq!((kept_log.all(), restless_log.all()), (vec![500], vec![609]));
        },
    );
}

#[test]
fn a_queued_call_is_withdrawn_by_neither_set_nor_disarm() {
    check_on_time(|builder| {
        let (pool, release) = blocked(builder);
        let (timer, log) = logging(&pool);
        timer.set(ms(1)).unwrap();
        sleep(2);
        assert!(!timer.set(ms(100)).unwrap());
        assert!(timer.disarm());
        release.open();
        timer.wait().unwrap();
        assert_eq!(log.all(), [2]);
    });
}

#[test]
fn is_set_stays_true_after_an_expiry() {
    check_on_time(|builder| {
        let (timer, log) = logging(&builder.build().unwrap());
        assert!(!timer.is_set() && !timer.disarm());
        timer.set(ms(1)).unwrap();
        sleep(2);
        assert!(timer.is_set() && log.count() == 1);
        assert!(!timer.disarm() && !timer.is_set());
    });
}

#[test]
fn waiting_and_cancelling_leave_a_later_expiry_alone() {
    check_on_time(|builder| {
        let (timer, log) = logging(&builder.build().unwrap());
        timer.set(ms(10)).unwrap();
        timer.wait().unwrap();
        assert_eq!((timer.cancel().unwrap(), log.count()), (0, 0));
        sleep(20);
        assert_eq!(log.all(), [10]);
    });
}

#[test]
fn no_call_follows_disarm_and_cancel() {
    check(|builder| {
        let pool = builder.build().unwrap();
        let (timer, log) = logging(&pool);
        timer.set(Schedule::after(ms(10)).every(ms(10))).unwrap();
        sleep(20);
        timer.disarm();
        timer.cancel().unwrap();
        let calls = log.count();
        pool.join().unwrap();
        assert_eq!(log.count(), calls);
    });
}

#[test]
fn a_callback_may_set_its_own_timer_and_dropping_disarms() {
    check_on_time(|builder| {
        let (pool, log, now) = (builder.build().unwrap(), Log::new(), stopwatch());
        let timer = pool.env().timer(with!([log], move |call| {
            log.push(now());
            call.set(ms(now())).unwrap();
        }));
        let timer = timer.unwrap();
        timer.set(ms(10)).unwrap();
        sleep(50);
        drop(timer);
        sleep(100);
        assert_eq!(log.all(), [10, 20, 40]);
    });
}
