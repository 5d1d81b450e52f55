//! The small cores, in every execution. Each proof also checks that both sides of its race won.

use crate::support::*;
use replait::sync::mpsc;
use replait::{Sim, thread};
use replait_pool::{Builder, Group};
use replait_tests::outcomes;

fn prove(faults: u32, core: impl Fn(Builder) -> bool + Sync) {
    for wake in WAKES {
        let search = |body: &(dyn Fn() + Sync)| Sim::new().fault_budget(faults).prove(body);
        let (summary, winners) = outcomes(search, || core(builder(wake).max_threads(1)));
        println!("{wake:?}: {summary}");
        assert_eq!(winners.len(), 2, "{wake:?}");
    }
}

#[test]
fn wake_up() {
    prove(1, |builder| {
        // A worker that may not retire sleeps with no timeout, so a lost wake-up is a deadlock.
        let (pool, (sender, receiver)) = (builder.min_threads(1).build().unwrap(), mpsc::channel());
        pool.post(move || sender.send(()).unwrap()).unwrap();
        receiver.try_recv().map_err(|_| receiver.recv().unwrap()).is_ok()
    });
}

#[test]
fn retire_against_submit() {
    prove(1, |builder| {
        let (pool, log) = (builder.keep_alive(ms(0)).build().unwrap(), Log::new());
        pool.post(|| ()).unwrap();
        pool.post(with!([log], move || log.push(thread_name()))).unwrap();
        pool.join().unwrap();
        log.all()[0] == "worker-2"
    });
}

#[test]
fn disarm_against_fire() {
    prove_disarm_against_fire(0);
}

fn prove_disarm_against_fire(faults: u32) {
    prove(faults, |builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        let timer = pool.env().timer(with!([log], move |_| log.push(()))).unwrap();
        timer.set(ms(0)).unwrap();
        let withdrawn = timer.disarm();
        timer.wait().unwrap();
        assert_eq!(log.count(), usize::from(!withdrawn));
        withdrawn
    });
}

#[test]
fn close_against_submit() {
    prove_close_against_submit(0);
}

fn prove_close_against_submit(faults: u32) {
    prove(faults, |builder| {
        let (pool, group, log) = (builder.build().unwrap(), Group::new(), Log::new());
        let work = pool.env().group(&group).work(with!([log], move |_| log.push(()))).unwrap();
        thread::scope(|scope| {
            let submitter = scope.spawn(|| work.submit().is_ok());
            group.drain().unwrap();
            let calls = log.count();
            assert_eq!(calls, usize::from(submitter.join().unwrap()));
            calls == 1
        })
    });
}

#[test]
fn stop_against_submit() {
    prove(1, |builder| {
        let (pool, log) = (builder.build().unwrap(), Log::new());
        thread::scope(|scope| {
            let submitter = scope.spawn(|| pool.post(log.job(())).is_ok());
            pool.join().unwrap();
            let calls = log.count();
            assert_eq!(calls, usize::from(submitter.join().unwrap()));
            calls == 1
        })
    });
}

#[test]
#[ignore = "soak"]
fn the_larger_cores_with_a_fault() {
    prove_disarm_against_fire(1);
    prove_close_against_submit(1);
}
