//! Lays a story out in columns.

use super::outline::{Line, outline};
use super::row::{Mark, Row};
use super::story::Story;
use super::words::{self, Place};
use std::fmt::{self, Write};
use textwrap::core::display_width;

pub const WIDTH: usize = 100;
/// The lines that a failure's steps and findings share.
const ROOM: usize = 46;
const WIDEST_THREAD: usize = 20;
const WIDEST_PLACE: usize = 44;

#[derive(Clone, Copy, Default)]
pub struct Style {
    pub unfolded: bool,
    pub without_lines: bool,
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
        shorten(place.as_ref().map(text).unwrap_or_default(), WIDEST_PLACE)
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
    outline(story, ROOM.saturating_sub(story.findings.len()))
}

/// One entry of a table: what stands left of the text, the text, and its place.
struct Entry {
    time: String,
    thread: String,
    text: String,
    place: String,
    mark: Option<Mark>,
}

impl Entry {
    fn plain(text: String, place: String) -> Self {
        Self { time: String::new(), thread: String::new(), text, place, mark: None }
    }

    fn of(story: &Story, row: &Row, style: Style) -> Self {
        Self {
            time: words::time(row.time),
            thread: shorten(story.cast.thread(row.thread), WIDEST_THREAD),
            text: if row.is_aside() { format!("└ {}", row.text) } else { row.text.clone() },
            place: style.place(&row.place),
            mark: row.mark,
        }
    }
}

/// Writes the steps, and under them the findings.
pub fn write(out: &mut dyn Write, story: &Story, style: Style) -> fmt::Result {
    let lines = match style.unfolded {
        true => Vec::from_iter((0..story.rows.len()).map(Line::Row)),
        false => folded(story),
    };
    let heading = Entry::plain("step".into(), "at".into());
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
                entries.push(Entry::plain(format!("… {label}"), String::new()));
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
        let entries = findings.map(|it| Entry::plain(it.text.clone(), style.place(&it.place)));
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
    for entry in entries {
        let width = if entry.place.is_empty() { free } else { free - place };
        let shown = if style.unfolded {
            entry.text.clone()
        } else {
            shorten(entry.text.clone(), 2 * width)
        };
        let mut left = format!("{:>time$}  {}", entry.time, pad(&entry.thread, thread));
        let mut place = entry.place.as_str();
        for part in wrap(&shown, width) {
            let line = format!("{left}{}{}", pad(&part, text), std::mem::take(&mut place));
            writeln!(out, "{}", style.paint(line.trim_end(), entry.mark))?;
            left = pad("", time + 2 + thread);
        }
    }
    Ok(())
}
