//! A failure, and its report.

use super::nondeterminism::USUAL_CAUSES;
use super::row::Mark;
use super::text::{Style, WIDTH, wrap};
use super::token::digest;
use super::{Trace, page};
use crate::engine::{Cause, Site};
use crate::host::Record;
use std::fmt::{self, Write};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, error};

/// What kind of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// A thread panicked, and nobody dealt with it.
    Panic,
    /// Every thread that is left waits for ever.
    Deadlock,
    /// Threads keep running, but nothing changes any more.
    Livelock,
    /// A data race, or a use after free.
    Race,
    /// An `Arc` or a tracked allocation outlived every thread.
    Leak,
    /// A failure did not come back when it was replayed, or a token no longer fits the code.
    Nondeterminism,
    /// A limit was hit, or the search did not cover what it was asked to.
    Incomplete,
}

impl FailureKind {
    pub(super) const ALL: [Self; 7] = {
        use FailureKind::*;
        [Panic, Deadlock, Livelock, Race, Leak, Nondeterminism, Incomplete]
    };

    pub(super) fn of(cause: &Cause) -> Self {
        match cause {
            Cause::Panic(_) => Self::Panic,
            Cause::Deadlock(_) => Self::Deadlock,
            Cause::Livelock { .. } => Self::Livelock,
            Cause::Race(_) => Self::Race,
            Cause::Leak(_) => Self::Leak,
            Cause::StepLimit => Self::Incomplete,
        }
    }
}

/// A search that failed. Both `{}` and `{:?}` print the report, and `{:#}` prints it unfolded.
///
/// ```
/// use replait::{FailureKind, Sim, sync::Mutex};
///
/// let failure = Sim::new()
///     .try_check(|| {
///         let mutex = Mutex::new(());
///         let _held = mutex.lock();
///         let _again = mutex.lock();
///     })
///     .unwrap_err();
/// assert_eq!(failure.kind(), FailureKind::Deadlock);
/// assert!(failure.to_string().contains(&format!("SEED={}", failure.seed())));
/// ```
#[derive(Clone)]
pub struct Failure(Box<Parts>);

#[derive(Clone)]
struct Parts {
    kind: FailureKind,
    trace: Trace,
    /// Set from the start unless it is the trace's own.
    message: OnceLock<String>,
    notes: Vec<String>,
    ticket: Option<Ticket>,
    page: OnceLock<Option<PathBuf>>,
}

/// Where a failure came from, and how to get it back.
#[derive(Clone)]
pub(super) struct Ticket {
    pub token: String,
    pub test: Option<String>,
    /// Such as "run 37".
    pub origin: String,
    pub input: Option<String>,
}

impl Failure {
    pub(super) fn new(kind: FailureKind, trace: Trace, ticket: Option<Ticket>) -> Self {
        let (message, page) = Default::default();
        Self(Box::new(Parts { kind, trace, message, notes: Vec::new(), ticket, page }))
    }

    /// A search that proves less than it was asked to, with no run to blame.
    pub(crate) fn incomplete(message: String) -> Self {
        let failure = Self::new(FailureKind::Incomplete, Trace::new(Record::empty()), None);
        failure.saying(format!("incomplete: {message}"))
    }

    /// An exhaustive search whose program did not repeat its steps.
    pub(crate) fn strayed(step: usize, expected: Site) -> Self {
        let failure = Self::new(FailureKind::Nondeterminism, Trace::new(Record::empty()), None);
        let (file, line) = (expected.file(), expected.line());
        let message = format!(
            "nondeterminism: under the same schedule, step {step} ({file}:{line}) went another way"
        );
        failure.saying(message).noting([USUAL_CAUSES])
    }

    pub(super) fn saying(mut self, message: String) -> Self {
        self.0.message = message.into();
        self
    }

    pub(super) fn noting(mut self, notes: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.0.notes.extend(notes.into_iter().map(Into::into));
        self
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> FailureKind {
        self.0.kind
    }

    /// The token that replays this failure, for `SEED` or [`Sim::replay`](crate::Sim::replay).
    /// It is empty if there is no run to replay.
    pub fn seed(&self) -> &str {
        self.0.ticket.as_ref().map_or("", |ticket| &ticket.token)
    }

    /// The steps that led here.
    pub fn trace(&self) -> &Trace {
        &self.0.trace
    }

    /// What went wrong, as the report's first line says it. For a panic it holds the panic's text.
    pub fn message(&self) -> &str {
        self.0.message.get_or_init(|| self.trace().story().headline.clone())
    }

    /// The shrunk input of [`check_with`](crate::check_with), printed with `{:?}`.
    pub fn input(&self) -> Option<&str> {
        self.0.ticket.as_ref()?.input.as_deref()
    }

    /// The report without line numbers, source, advice, token or paths, for `insta::assert_snapshot!`.
    pub fn snapshot(&self) -> String {
        let style = Style { without_lines: true, ..Style::default() };
        fmt::from_fn(|f| self.write_account(f, style, None)).to_string()
    }

    /// The path of the timeline page, which is written under the target folder on the first call.
    /// `None` if there is no run to show, or if the file cannot be written.
    pub fn page(&self) -> Option<&Path> {
        let Ticket { token, test, .. } = self.0.ticket.as_ref()?;
        let write = || {
            let program = || Some(env::current_exe().ok()?.file_stem()?.to_str()?.to_owned());
            let name = test.clone().or_else(program).unwrap_or_default();
            let name = name.rsplit("::").take(1).flat_map(str::chars);
            let name = name.filter(|&it| it.is_alphanumeric() || it == '_');
            let unique = digest(&format!("{token} {}", self.message()), 24);
            let name = format!("{}-{unique:06x}.html", String::from_iter(name.take(32)));
            let details = self.input().map_or_default(|input| format!("input: {input}\n"));
            let details = details + &self.command().unwrap_or_default();
            page::save(&name, &page::render(self.trace().story(), self.message(), &details)).ok()
        };
        self.0.page.get_or_init(write).as_deref()
    }

    /// Panics with the report, in colour if a person is watching.
    #[track_caller]
    pub(crate) fn raise(self) -> ! {
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        // The harness passes a test's stderr on to its own stdout.
        let coloured = io::stdout().is_terminal()
            && io::stderr().is_terminal()
            && !is_set("NO_COLOR")
            && env::var_os("TERM").is_none_or(|terminal| terminal != "dumb");
        let style = Style { coloured, unfolded: is_unfolding_asked(), ..Style::default() };
        panic!("{}", fmt::from_fn(|f| self.write_report(f, style)))
    }

    fn command(&self) -> Option<String> {
        let Ticket { token, test, .. } = self.0.ticket.as_ref()?;
        let is_a_path = |test: &&str| test.chars().all(|c| c.is_alphanumeric() || "_:".contains(c));
        Some(match test.as_deref().filter(is_a_path) {
            Some(test) => format!("SEED={token} cargo test {test}"),
            None => format!("SEED={token} {}", program_command()),
        })
    }

    /// All but the ways to go on from here.
    fn write_account(
        &self,
        out: &mut dyn Write,
        style: Style,
        origin: Option<&str>,
    ) -> fmt::Result {
        let mut lines = Vec::from_iter(self.message().lines().flat_map(|line| wrap(line, WIDTH)));
        if lines.len() > LONGEST_MESSAGE && !style.unfolded {
            let cut = LONGEST_MESSAGE - 3..lines.len() - 2;
            lines.splice(cut.clone(), [format!("… {} more lines", cut.len())]);
        }
        let lines = lines.iter().map(|line| style.paint(line, Some(Mark::Failure)));
        writeln!(out, "{}", Vec::from_iter(lines).join("\n"))?;
        let input = self.input().map(|input| format!("input: {input}"));
        for line in input.into_iter().chain(origin.map(|origin| format!("({origin})"))) {
            writeln!(out, "{}", wrap(&line, WIDTH).join("\n"))?;
        }
        if !self.trace().record().events.is_empty() {
            write!(out, "\n{}", self.trace().text(style))?;
        }
        self.0.notes.iter().try_for_each(|note| {
            let lines = Vec::from_iter(note.lines().flat_map(|line| wrap(line, WIDTH)));
            writeln!(out, "\n{}", lines.join("\n"))
        })
    }

    fn write_report(&self, out: &mut dyn Write, style: Style) -> fmt::Result {
        let style = Style { quotes_code: true, ..style };
        self.write_account(out, style, self.0.ticket.as_ref().map(|it| it.origin.as_str()))?;
        let Some(command) = self.command() else { return Ok(()) };
        if let advice @ [_, ..] = &self.trace().story().advice[..] {
            writeln!(out, "\n{}", advice.join("\n"))?;
        }
        writeln!(out)?;
        if !style.unfolded {
            let steps = super::words::count(self.trace().record().steps as usize, "step");
            writeln!(out, "unfold: REPLAIT_TRACE=full shows the run's {steps}")?;
        }
        if let Some(page) = self.page() {
            writeln!(out, "timeline: {}", page.display())?;
        }
        match command.len() + "replay: ".len() {
            ..=WIDTH => write!(out, "replay: {command}"),
            _ if command.len() <= WIDTH => write!(out, "replay:\n{command}"),
            _ => write!(out, "replay:\n{}", command.replacen(' ', " \\\n  ", 1)),
        }
    }
}

/// In lines. A longer one is cut in the middle, unless the report is unfolded.
const LONGEST_MESSAGE: usize = 20;

fn is_unfolding_asked() -> bool {
    let value = env::var("REPLAIT_TRACE").unwrap_or_default();
    !["", "0", "off", "false", "no"].contains(&value.trim().to_lowercase().as_str())
}

/// How to run this program again, when it is not a test of the standard harness.
fn program_command() -> String {
    let program = env::current_exe().unwrap_or_default();
    let folder = program.parent().and_then(Path::file_name).and_then(|name| name.to_str());
    match (folder, program.file_stem()) {
        (Some("examples"), Some(name)) => format!("cargo run --example {}", name.display()),
        (Some("debug" | "release"), _) => "cargo run".into(),
        _ => "cargo test".into(),
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style = Style { unfolded: f.alternate() || is_unfolding_asked(), ..Style::default() };
        self.write_report(f, style)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl error::Error for Failure {}
