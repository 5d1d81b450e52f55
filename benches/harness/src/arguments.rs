//! The command line: parts of workloads' names, and `--alone`.

const ALONE: &str = "--alone";

fn arguments() -> impl Iterator<Item = String> {
    std::env::args().skip(1).map(|argument| argument.trim().to_lowercase())
}

/// Whether the command line asks for `workload`, by a part of its name in any case. Naming none
/// asks for all.
pub fn selected(workload: &str) -> bool {
    let workload = workload.to_lowercase();
    let mut parts = arguments().filter(|argument| argument != ALONE).peekable();
    parts.peek().is_none() || parts.any(|part| workload.contains(&part))
}

/// Whether the command line leaves the peers out, as for a profile.
pub fn alone() -> bool {
    arguments().any(|argument| argument == ALONE)
}
