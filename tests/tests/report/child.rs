//! Runs the current test again in a process of its own, to see it as a user does.

use std::env;
use std::process::Command;

/// What the child has been told to be, if this is the child.
pub fn role() -> Option<String> {
    env::var("CHILD_ROLE").ok()
}

pub struct Outcome {
    pub passed: bool,
    pub output: String,
}

pub fn command(role: &str) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", std::thread::current().name().unwrap()]).env("CHILD_ROLE", role);
    command.env_remove("SEED").env_remove("REPLAIT_TRACE").env("RUST_BACKTRACE", "0");
    command
}

pub fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let passed = output.status.success();
    Outcome { passed, output: String::from_utf8([output.stdout, output.stderr].concat()).unwrap() }
}

impl Outcome {
    pub fn token(&self) -> &str {
        let (_, rest) = self.output.split_once("SEED=").expect(&self.output);
        rest.split_whitespace().next().unwrap()
    }

    /// The table of steps.
    pub fn steps(&self) -> &str {
        self.output.split("\n\n").find(|part| part.trim().starts_with("thread  ")).unwrap()
    }
}
