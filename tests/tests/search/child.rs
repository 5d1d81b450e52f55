//! Runs part of a test in a process of its own.

use std::process::{Command, Stdio};

const MARK: &str = "IS_CHILD_OF_TEST";

/// In the test's own process, returns a way to start others. In those, runs `body` and exits.
pub fn child(body: impl FnOnce()) -> Child {
    if std::env::var_os(MARK).is_some() {
        body();
        std::process::exit(0);
    }
    Child(std::thread::current().name().expect("the harness names its threads").into())
}

pub struct Child(String);

impl Child {
    pub fn command(&self, variables: &[(&str, &str)]) -> Command {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args([&self.0, "--exact", "--nocapture"]).env_clear().env(MARK, "1");
        command.envs(variables.iter().copied()).stdout(Stdio::null()).stderr(Stdio::piped());
        command
    }

    /// What the child wrote to stderr, as `Ok` if it succeeded.
    pub fn run(&self, variables: &[(&str, &str)]) -> Result<String, String> {
        let output = self.command(variables).output().unwrap();
        let text = String::from_utf8_lossy(&output.stderr).into_owned();
        if output.status.success() { Ok(text) } else { Err(text) }
    }
}
