use crate::*;
use replait::sync::{Arc, Mutex};
use replait_futures::{Executor, Inline, Job, Manual, Strand, run};

/// Gives each job a thread.
#[derive(Clone)]
pub struct Threads;

impl Executor for Threads {
    fn submit(&self, job: Job) {
        thread::spawn(|| job.run());
    }
}

/// A list that only a strand protects. It reports itself once the last job is gone.
struct Guarded(UnsafeCell<String>, Option<Promise<String>>);

// SAFETY: the simulator checks each access.
unsafe impl Sync for Guarded {}

impl Guarded {
    fn new() -> (Arc<Self>, Future<String>) {
        let (promise, future) = contract();
        (Arc::new(Self(UnsafeCell::default(), Some(promise))), future)
    }

    fn append(this: &Arc<Self>, letter: char) -> Job {
        let this = this.clone();
        // SAFETY: as above.
        Job::new(move || this.0.with_mut(|text| unsafe { (*text).push(letter) }))
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        self.1.take().unwrap().set(std::mem::take(self.0.get_mut()));
    }
}

/// One thread submits `ours` to a strand while another submits `theirs`.
pub fn interleave<X>(executor: X, ours: &str, theirs: &str) -> String
where
    X: Executor + Send + Sync + 'static,
{
    let (strand, (guarded, text)) = (Strand::new(executor), Guarded::new());
    let [ours, theirs] = [ours, theirs].map(|letters| {
        letters.chars().map(|letter| Guarded::append(&guarded, letter)).collect::<Vec<_>>()
    });
    drop(guarded);
    thread::scope(|scope| {
        scope.spawn(|| theirs.into_iter().for_each(|job| strand.submit(job)));
        ours.into_iter().for_each(|job| strand.submit(job));
    });
    take(text).unwrap()
}

#[test]
fn a_strand_runs_each_job_once_alone_and_in_order() {
    let merges = ["abxy", "axby", "axyb", "xaby", "xayb", "xyab"];
    proves(merges.map(String::from), || interleave(Inline, "ab", "xy"));
    proves(["abx", "axb", "xab"].map(String::from), || interleave(Threads, "ab", "x"));
    proves(["ax", "xa"].map(String::from), || interleave(Strand::new(Threads), "a", "x"));
}

#[test]
fn a_strand_runs_what_it_accepted_before_a_stop() {
    struct Stoppable(Mutex<bool>);

    impl Executor for Stoppable {
        fn submit(&self, job: Job) {
            if *self.0.lock().unwrap() { drop(job) } else { Threads.submit(job) }
        }
    }

    proves(["ab", "abc"].map(String::from), || {
        let (executor, (guarded, text)) = (Arc::new(Stoppable(Mutex::new(false))), Guarded::new());
        let strand = Strand::new(executor.clone());
        let [a, b, c] = ['a', 'b', 'c'].map(|letter| Guarded::append(&guarded, letter));
        drop(guarded);
        strand.submit(a);
        strand.submit(b);
        *executor.0.lock().unwrap() = true;
        strand.submit(c);
        take(text).unwrap()
    });
}

#[test]
fn a_queued_step_against_its_input_and_its_consumer() {
    proves([Ok(7)], || {
        let capture = Token::new(1);
        let step = move |six: Token| Token::new(six.number() + capture.number());
        number(take(remote(Ok(6)).via(Threads).then(step)))
    });
}

#[test]
fn submitting_against_draining_and_dropping_a_manual_executor() {
    proves([Ok(7), Err("stopped")], || {
        let manual = Manual::new();
        let handle = manual.handle();
        let submitter = thread::spawn(|| {
            let token = Token::new(7);
            run(handle, || token)
        });
        manual.run_one();
        drop(manual);
        number(submitter.join().unwrap().fallible().get())
    });
}
