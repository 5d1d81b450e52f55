//! The public face of a traced run.

use super::outline::Line;
use super::row::{Role, Row};
use super::story::Story;
use super::text::{self, Style};
use super::{page, words};
use crate::host::Record;
use std::fmt;
use std::sync::{Arc, OnceLock};
use tracing::Level;

/// What one run did, step by step.
///
/// `{}` prints the steps that matter, and `{:#}` all of them. Neither shows an address or an OS
/// id, so a run prints the same in every profile and on every machine.
///
/// ```
/// use replait::{Sim, sync::Mutex};
///
/// let trace = Sim::new().seed(7).trace(|| *Mutex::new(0).lock().unwrap() += 1);
/// assert!(trace.to_string().contains("lock mutex#1"));
/// ```
#[derive(Clone)]
pub struct Trace(Arc<Shared>);

struct Shared {
    record: Record,
    /// Worded only when somebody looks.
    story: OnceLock<Story>,
}

impl Trace {
    pub(super) fn new(record: Record) -> Self {
        Self(Arc::new(Shared { record, story: OnceLock::new() }))
    }

    pub(super) fn record(&self) -> &Record {
        &self.0.record
    }

    pub(super) fn story(&self) -> &Story {
        self.0.story.get_or_init(|| Story::new(&self.record().events, self.record().cause()))
    }

    /// The trace without line numbers, so that moving code does not change it.
    pub fn snapshot(&self) -> String {
        self.text(Style { without_lines: true, ..Style::default() })
    }

    /// The timeline page: one HTML document that needs no network.
    pub fn html(&self) -> String {
        let headline = &self.story().headline;
        page::render(self.story(), if headline.is_empty() { "a passing run" } else { headline }, "")
    }

    pub(super) fn text(&self, style: Style) -> String {
        fmt::from_fn(|f| text::write(f, self.story(), style)).to_string()
    }

    /// Tells this thread's `tracing` subscriber about every row, if it has one that listens.
    pub(super) fn announced(self) -> Self {
        if tracing::enabled!(target: "replait", Level::ERROR) {
            let story = self.story();
            for line in text::folded(story) {
                let (rows, level) = match line {
                    Line::Row(row) => (row..row + 1, Level::INFO),
                    Line::Fold { rows, .. } => (rows, Level::DEBUG),
                };
                story.rows[rows].iter().for_each(|row| announce(story, row, level));
            }
        }
        self
    }
}

fn announce(story: &Story, row: &Row, level: Level) {
    let summary = row.text.clone() + row.sequel();
    let (level, text) = match row.role {
        Role::Log(level) => (level, row.text.split_once(' ').map_or("", |(_, text)| text)),
        _ => (level, summary.as_str()),
    };
    // An event's level must be a constant.
    macro_rules! at_any_of {
        ($($level:ident)*) => {$(
            if level == Level::$level {
                tracing::event!(
                    target: "replait",
                    Level::$level,
                    time = %words::time(row.time),
                    thread = %story.cast.thread(row.thread),
                    at = row.place.as_ref().map(|place| tracing::field::display(place.with_line())),
                    "{text}"
                );
            }
        )*};
    }
    at_any_of!(ERROR WARN INFO DEBUG TRACE);
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let style = Style { unfolded: f.alternate(), ..Style::default() };
        text::write(f, self.story(), style)
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

/// Two traces are equal if they print the same steps when unfolded.
impl PartialEq for Trace {
    fn eq(&self, other: &Self) -> bool {
        format!("{self:#}") == format!("{other:#}")
    }
}

impl Eq for Trace {}
