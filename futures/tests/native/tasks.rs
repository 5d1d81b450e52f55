use crate::{Error, Log, pair};
use replait_futures::*;

fn logged(log: &Log) -> Task<impl Plan<Value = u32, Error = Error> + use<>> {
    let (first, value, failure) = (log.writer("first"), log.writer("value"), log.writer("failure"));
    lazy(first)
        .map_err(|never| match never {})
        .then(|()| value())
        .or_else(|_: Failure<Error>| ready(()).then(|()| failure()).fallible())
        .handle(|_| 7)
}

#[test]
fn a_task_does_nothing_until_it_is_started() {
    let starts: [fn(_); 4] = [
        |task| assert_eq!(Task::get(task), Ok(7)),
        Task::detach,
        |task| assert!(task.start().is_ready()),
        |task| assert!(ready(()).fallible().and_then(|()| task).is_ready()),
    ];
    for start in starts {
        let log = Log::default();
        let task = logged(&log);
        assert_eq!(log.take(), [""; 0]);
        start(task);
        assert_eq!(log.take(), ["first", "value"]);
    }
}

#[test]
fn dropping_a_task_feeds_stopped_down_the_chain_on_its_executor() {
    let (log, manual) = (Log::default(), Manual::new());
    drop(logged(&log).via(manual.handle()));
    assert_eq!(log.take(), [""; 0]);
    manual.drain();
    assert_eq!(log.take(), ["failure"]);
}

#[test]
fn a_refused_task_runs_no_step() {
    let log = Log::default();
    assert_eq!(logged(&log).via(Stopped).get(), Err(Failure::Stopped));
    assert_eq!(log.take(), [""; 0]);
}

#[test]
fn fused_steps_keep_their_own_failures() {
    let task = try_lazy(|| Err::<u32, _>("bad"))
        .map_err(str::len)
        .recover(|len| Ok(len as u32))
        .then(|n| if n == 3 { panic!("three") } else { n })
        .recover_panic(|panic| Ok(panic.message().len() as u32))
        .chain(|outcome| outcome.map_err(drop));
    assert_eq!(task.get(), Ok(5));
}

#[test]
fn after_a_wait_the_rest_is_one_job_on_the_tasks_executor() {
    let (manual, (promise, input)) = (Manual::new(), pair());
    let task = try_lazy(|| input).then(|n| n + 1).then(|n| n + 1).via(manual.handle());
    let future = task.start();
    assert_eq!(manual.drain(), 1);
    promise.set(5);
    assert!(!future.is_ready());
    assert_eq!(manual.drain(), 1);
    assert_eq!(future.get(), Ok(7));
}
