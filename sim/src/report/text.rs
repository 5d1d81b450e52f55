//! Lays a story out in columns.

use super::outline::{Line, outline};
use super::row::{Mark, Row};
use super::source::Sources;
use super::story::Story;
use super::words::{self, Place};
use std::fmt::{self, Write};
use textwrap::core::display_width;

pub const WIDTH: usize = 100;
/// The lines that a failure's message, steps, findings and advice share.
const ROOM: usize = 48;
/// The steps get so many of them in any case.
const LEAST_ROOM: usize = 20;
/// Less of the source than this is not worth quoting.
const NARROWEST_CODE: usize = 14;
const WIDEST_THREAD: usize = 20;
const WIDEST_PLACE: usize = 44;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub unfolded: bool,
    pub without_lines: bool,
    pub quotes_code: bool,
    pub coloured: bool,
}

impl Style {
    pub fn paint(self, text: &str, mark: Option<Mark>) -> String {
        let colour = match mark.filter(|_| self.coloured) {
            None => return text.into(),
            Some(Mark::Failure) => "1;31",
            Some(Mark::Preemption) => "33",
            Some(Mark::Fault) => "35",
            Some(Mark::Stale) => "36",
        };
        format!("\x1b[{colour}m{text}\x1b[0m")
    }

    fn place(self, place: &Option<Place>) -> String {
        let text = if self.without_lines { Place::file_name } else { Place::with_line };
        shorten(place.as_ref().map_or_default(text), WIDEST_PLACE)
    }
}

/// Keeps both ends, since names that differ tend to do so there.
fn shorten(text: String, width: usize) -> String {
    if display_width(&text) <= width {
        return text;
    }
    let characters = Vec::from_iter(text.chars());
    let cut = |kept: usize| {
        let (head, tail) =
            (&characters[..kept / 2], &characters[characters.len() - kept.div_ceil(2)..]);
        String::from_iter(head.iter().chain(&['…']).chain(tail))
    };
    let mut cuts = (0..width.min(characters.len())).rev().map(cut);
    cuts.find(|text| display_width(text) <= width).unwrap_or_default()
}

/// Keeps the start.
fn cut(text: String, width: usize) -> String {
    if display_width(&text) <= width {
        return text;
    }
    let mut start = String::from_iter(text.chars().take(width));
    while display_width(&start) >= width {
        start.pop();
    }
    start + "…"
}

fn pad(text: &str, width: usize) -> String {
    format!("{text}{:1$}", "", width.saturating_sub(display_width(text)))
}

/// Breaks `text` into lines that fit, with all but the first indented.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let options = textwrap::Options::new(width).subsequent_indent("  ");
    let options = options.word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

pub fn folded(story: &Story) -> Vec<Line> {
    let message = story.headline.lines().map(|line| wrap(line, WIDTH).len()).sum::<usize>();
    let others = message + story.findings.len() + story.advice.len();
    outline(story, ROOM.saturating_sub(others).max(LEAST_ROOM))
}

/// One entry of a table: what stands left of the text, the text, and its place.
struct Entry {
    time: String,
    thread: String,
    text: String,
    place: String,
    source: Option<Place>,
    mark: Option<Mark>,
}

impl Entry {
    fn new(text: String, source: &Option<Place>, style: Style) -> Self {
        let (time, thread, mark) = Default::default();
        Self { time, thread, text, place: style.place(source), source: source.clone(), mark }
    }

    fn of(story: &Story, row: &Row, style: Style) -> Self {
        let text = if style.unfolded { row.text.clone() } else { row.text.clone() + row.sequel() };
        Self {
            time: words::time(row.time),
            thread: shorten(story.cast.thread(row.thread), WIDEST_THREAD),
            mark: row.mark,
            ..Self::new(if row.is_aside() { format!("└ {text}") } else { text }, &row.place, style)
        }
    }
}

/// Writes the steps, and under them the findings.
pub fn write(out: &mut dyn Write, story: &Story, style: Style) -> fmt::Result {
    let lines = match style.unfolded {
        true => Vec::from_fn(story.rows.len(), Line::Row),
        false => folded(story),
    };
    let heading = Entry { place: "at".into(), ..Entry::new("step".into(), &None, style) };
    let mut entries = vec![Entry { time: "time".into(), thread: "thread".into(), ..heading }];
    let mut above = None;
    for line in lines {
        match line {
            Line::Row(row) => {
                let row = &story.rows[row];
                let entry = entries.push_mut(Entry::of(story, row, style));
                if above.replace((row.thread, row.time)) == Some((row.thread, row.time))
                    && row.is_aside()
                {
                    (entry.time, entry.thread) = Default::default();
                }
            }
            Line::Fold { label: Some(label), .. } => {
                entries.push(Entry::new(format!("… {label}"), &None, style));
                above = None;
            }
            Line::Fold { label: None, .. } => {}
        }
    }
    if story.rows.iter().all(|row| row.time == 0) {
        entries.iter_mut().for_each(|entry| entry.time.clear());
    }
    table(out, &entries, style)?;
    if !story.findings.is_empty() {
        let findings = story.findings.iter();
        let entries = findings.map(|it| Entry::new(it.text.clone(), &it.place, style));
        writeln!(out)?;
        table(out, &Vec::from_iter(entries), style)?;
    }
    Ok(())
}

fn table(out: &mut dyn Write, entries: &[Entry], style: Style) -> fmt::Result {
    let column = |of: fn(&Entry) -> &str| {
        let widths = entries.iter().map(|entry| display_width(of(entry)));
        widths.max().filter(|&width| width > 0).map_or(0, |width| width + 2)
    };
    let (time, thread, place) =
        (column(|it| &it.time), column(|it| &it.thread), column(|it| &it.place));
    let free = WIDTH - 2 - time - thread;
    let text = column(|it| if it.place.is_empty() { "" } else { &it.text }).min(free - place + 2);
    let code = (free + 2).saturating_sub(text + place);
    let (mut sources, mut above) = (Sources::default(), &None);
    for entry in entries {
        let is_new = std::mem::replace(&mut above, &entry.source) != &entry.source;
        let quoted = entry.source.as_ref().filter(|_| is_new);
        let quoted = quoted.filter(|_| style.quotes_code && code >= NARROWEST_CODE);
        let quote = quoted.map_or_default(|place| cut(sources.call(place), code));
        let width = if entry.place.is_empty() { free } else { free - place };
        let shown = if style.unfolded {
            entry.text.clone()
        } else {
            shorten(entry.text.clone(), 2 * width)
        };
        let mut left = format!("{:>time$}  {}", entry.time, pad(&entry.thread, thread));
        let mut right = pad(&entry.place, place) + &quote;
        for part in wrap(&shown, width) {
            let line = format!("{left}{}{}", pad(&part, text), std::mem::take(&mut right));
            writeln!(out, "{}", style.paint(line.trim_end(), entry.mark))?;
            left = pad("", time + 2 + thread);
        }
    }
    Ok(())
}
