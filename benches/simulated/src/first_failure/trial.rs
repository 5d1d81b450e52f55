//! One search in a process of its own, since a peer may abort or never end.

use super::searcher::Searcher;
use cpu_time::ProcessTime;
use harness::Cell;
use std::process::{Command, exit};
use std::time::Duration;
use std::{env, panic, thread};

const FLAG: &str = "--trial";
const OVER: &str = "over";
const GAVE_UP: &str = "gave up";
/// How loom says that a program is too large for it.
const LOOM_LIMITS: [&str; 2] = ["self.threads.len() < self.max", "exceeded maximum number"];

pub struct Trial {
    pub searcher: Searcher,
    pub program: String,
    pub seed: u64,
    /// In CPU seconds.
    pub limit: f64,
}

impl Trial {
    /// Has a child process do the trial.
    pub fn run(&self) -> Cell {
        let output = Command::new(env::current_exe().unwrap())
            .args([FLAG, self.searcher.name(), &self.program])
            .args([self.seed.to_string(), self.limit.to_string()])
            .output()
            .expect("the benchmark can start itself");
        match String::from_utf8_lossy(&output.stdout).lines().next() {
            Some(OVER) => Cell::Over(self.limit),
            Some(GAVE_UP) => Cell::Absent,
            line => match line.and_then(|seconds| seconds.parse().ok()) {
                Some(seconds) => Cell::Seconds(seconds),
                None => panic!("{} crashed: {output:?}", self.searcher.name()),
            },
        }
    }

    /// In such a child, does the trial and exits.
    pub fn serve() {
        let arguments: Vec<_> = env::args().collect();
        if let [_, flag, searcher, program, seed, limit] = &arguments[..]
            && flag == FLAG
        {
            let searcher = Searcher::named(searcher).expect("a searcher");
            let (seed, limit) = (seed.parse().expect("a seed"), limit.parse().expect("seconds"));
            Self { searcher, program: program.clone(), seed, limit }.search();
        }
    }

    fn search(self) -> ! {
        self.searcher.warm_up();
        let deadline = ProcessTime::now().as_duration() + Duration::from_secs_f64(self.limit);
        thread::spawn(move || {
            while let Some(left) = deadline.checked_sub(ProcessTime::now().as_duration()) {
                thread::sleep(left);
            }
            answer(OVER)
        });
        // Lets the watchdog start before the clock does.
        thread::sleep(Duration::from_millis(1));
        let start = ProcessTime::now();
        // A peer's clock stops as its panic begins. Ours runs on until the report is made.
        if self.searcher != Searcher::Replait {
            panic::set_hook(Box::new(move |panic| {
                let seconds = start.elapsed().as_secs_f64();
                // Loom ends each coroutine with a panic that has no message.
                let Some(message) = panic.payload_as_str() else { return };
                let too_large = LOOM_LIMITS.iter().any(|limit| message.contains(limit));
                if too_large { answer(GAVE_UP) } else { answer(seconds) }
            }));
        }
        match self.searcher.search(&self.program, self.seed) {
            true => answer(start.elapsed().as_secs_f64()),
            false => answer(GAVE_UP),
        }
    }
}

fn answer(line: impl std::fmt::Display) -> ! {
    println!("{line}");
    exit(0)
}
