use crate::{Log, pair};
use replait_futures::*;
use std::assert_matches;
use std::future::pending;
use std::thread;
use std::time::Duration;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};

#[derive(Clone)]
struct OnTokio(Handle);

impl Executor for OnTokio {
    fn submit(&self, job: Job) {
        self.0.spawn(async { job.run() });
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn tokio_awaits_futures_shared_futures_and_tasks() {
    let (promise, future) = pair();
    let shared = future.then(|n| n + 1).share();
    let readers = [(); 3].map(|()| tokio::spawn(shared.clone().into_future()));
    let producer = thread::spawn(|| {
        thread::sleep(Duration::from_millis(5));
        promise.set(6);
    });
    for reader in readers {
        assert_eq!(reader.await.unwrap(), Ok(7));
    }
    assert_eq!(lazy(|| 7).via(OnTokio(Handle::current())).await, Ok(7));
    producer.join().unwrap();
}

#[tokio::test]
async fn a_future_that_lost_to_a_timeout_stays_usable() {
    let (promise, future) = pair();
    let mut future = future.then(|n| n + 1);
    for _ in 0..3 {
        assert!(timeout(Duration::from_millis(1), &mut future).await.is_err());
        assert!(!wait_for(&mut future, Duration::ZERO));
        assert!(timeout(Duration::from_millis(1), &mut future).await.is_err());
        future = future.then(|n| n + 1);
    }
    promise.set(3);
    assert_eq!(future.await, Ok(7));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn tokios_futures_run_on_an_executor() {
    let strand = Strand::new(OnTokio(Handle::current()));
    let (sender, mut receiver) = mpsc::channel(1);
    let sum = spawn(strand, async move {
        let mut sum = 0;
        while let Some(n) = receiver.recv().await {
            sum += n;
        }
        sleep(Duration::from_millis(1)).await;
        sum
    });
    for n in 1..=1000 {
        sender.send(n).await.unwrap();
    }
    drop(sender);
    assert_eq!(sum.await, Ok(500_500));
}

#[test]
fn a_spawned_future_never_hangs() {
    assert_eq!(spawn(Inline, pending::<()>()).get(), Err(Failure::Stopped));
    assert_matches!(spawn(Inline, async { panic!("boom") }).get(), Err(Failure::<_>::Panic(_)));

    let (log, manual) = (Log::default(), Manual::new());
    let ((sender, receiver), local) = (oneshot::channel::<()>(), log.witness("dropped"));
    let refused = spawn(manual.handle(), async move { (receiver.await.is_ok(), local).0 });
    manual.drain();
    drop(manual);
    sender.send(()).unwrap();
    assert_eq!(refused.get(), Err(Failure::Stopped));
    assert_eq!(log.take(), ["dropped"]);
}
