//! The timeline page: a lane for each thread, with time running down.

use super::outline::Line;
use super::row::{Role, Row};
use super::source::Sources;
use super::story::Story;
use super::text::folded;
use super::waits::cycle;
use super::words::{self, Place};
use crate::engine::ThreadId;
use html_escape::encode_quoted_attribute as escape;
use rustc_hash::FxHashMap;
use std::fmt::{self, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// A fold opens to at most so many rows, which a browser can still lay out.
const LARGEST_FOLD: usize = 20_000;

/// The whole document. `details` stands under the `title`.
pub fn render(story: &Story, title: &str, details: &str) -> String {
    let mut page = Page {
        story,
        html: String::new(),
        lanes: FxHashMap::default(),
        sources: Sources::default(),
    };
    page.write(title, details).expect("writing to a string cannot fail");
    page.html
}

/// Writes `html` under the target folder, and returns where.
pub fn save(name: &str, html: &str) -> io::Result<PathBuf> {
    let folder = std::path::absolute(target_folder().join("replait"))?;
    fs::create_dir_all(&folder)?;
    fs::write(folder.join(name), html)?;
    Ok(folder.join(name))
}

fn target_folder() -> PathBuf {
    let is_cargos = |folder: &Path| {
        folder.join("CACHEDIR.TAG").exists() || folder.join(".rustc_info.json").exists()
    };
    let (program, here) =
        (env::current_exe().unwrap_or_default(), env::current_dir().unwrap_or_default());
    let around_program = program.ancestors().map(PathBuf::from);
    // A doctest is built elsewhere.
    let configured = env::var_os("CARGO_TARGET_DIR").map(PathBuf::from);
    let nearby = here.ancestors().map(|folder| folder.join("target"));
    let found = around_program.chain(configured).chain(nearby).find(|folder| is_cargos(folder));
    found.unwrap_or_else(|| "target".into())
}

struct Page<'a> {
    story: &'a Story,
    html: String,
    lanes: FxHashMap<ThreadId, usize>,
    sources: Sources,
}

impl Page<'_> {
    fn write(&mut self, title: &str, details: &str) -> fmt::Result {
        let (title, details) = (escape(title), escape(details));
        let (style, script) = (include_str!("page.css"), include_str!("page.js"));
        write!(
            self.html,
            "<!doctype html><html lang=en><meta charset=utf-8>\
             <meta name=viewport content='width=device-width'>\
             <meta http-equiv=Content-Security-Policy \
             content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\
             <title>{title}</title><style>{style}</style>\
             <header><div><h1>{title}</h1><pre>{details}</pre><ul>"
        )?;
        for finding in &self.story.findings {
            let place = finding.place.as_ref().map_or_default(Place::with_line);
            write!(self.html, "<li>{} <small>{}</small>", escape(&finding.text), escape(&place))?;
        }
        for advice in &self.story.advice {
            write!(self.html, "<li><small>{}</small>", escape(advice))?;
        }
        write!(self.html, "</ul>{}</div>", include_str!("legend.html"))?;
        self.wait_cycle()?;
        self.html += "</header><main>";
        let lines = folded(self.story);
        self.lanes(&lines)?;
        for line in lines {
            match line {
                Line::Row(row) => self.row(row)?,
                Line::Fold { rows, label } => self.fold(rows, label)?,
            }
        }
        write!(self.html, "<svg id=arrows></svg></main><script>{script}</script></html>")
    }

    /// The threads that are in view from the start get the first lanes.
    fn lanes(&mut self, lines: &[Line]) -> fmt::Result {
        let rows = &self.story.rows;
        let thread_of =
            |line: &Line| if let Line::Row(row) = line { Some(rows[*row].thread) } else { None };
        let mut in_view = Vec::from_iter(lines.iter().filter_map(thread_of));
        in_view.sort();
        self.html += "<nav>";
        for thread in in_view.into_iter().chain(rows.iter().map(|row| row.thread)) {
            if !self.lanes.contains_key(&thread) {
                self.lanes.insert(thread, self.lanes.len());
                write!(self.html, "<b>{}</b>", escape(&self.story.cast.thread(thread)))?;
            }
        }
        writeln!(self.html, "</nav>")
    }

    fn fold(&mut self, rows: Range<usize>, label: Option<String>) -> fmt::Result {
        match label {
            Some(label) => write!(self.html, "<details><summary>{}</summary>", escape(&label))?,
            None => write!(self.html, "<details class=minor><summary>{}</summary>", rows.len())?,
        }
        let left_out = rows.len().saturating_sub(LARGEST_FOLD);
        for (nth, row) in rows.enumerate() {
            match nth.checked_sub(LARGEST_FOLD / 2).filter(|&nth| nth < left_out) {
                Some(0) => write!(self.html, "<p>{left_out} rows are left out.</p>")?,
                Some(_) => {}
                None => self.row(row)?,
            }
        }
        writeln!(self.html, "</details>")
    }

    fn row(&mut self, index: usize) -> fmt::Result {
        let row @ Row { thread, time, place, mark, links, .. } = &self.story.rows[index];
        let mark = mark.map_or_default(|mark| format!("{mark:?}"));
        let role = match row.role {
            Role::Log(_) => "log",
            _ if row.is_aside() => "aside",
            _ if row.is_inner => "inner",
            _ => "",
        };
        let links = String::from_iter(links.iter().map(|(link, row)| format!("{link:?}:{row} ")));
        let (lane, time, text) = (self.lanes[thread], words::time(*time), escape(&row.text));
        let sequel = row.sequel();
        write!(
            self.html,
            "<div class=row><time>{time}</time><p id=r{index} class='{mark} {role}' \
             style=--lane:{lane} data-links='{links}'>{text}<span>{sequel}</span>"
        )?;
        if let Some(place) = place {
            let brief = |code: &str| String::from_iter(code.trim().chars().take(160));
            let (line, call) = (brief(self.sources.line(place)), brief(&self.sources.call(place)));
            let at = place.with_line();
            let (at, line, call) = (escape(&at), escape(&line), escape(&call));
            write!(self.html, "<small title='{line}'>{at} <code>{call}</code></small>")?;
        }
        writeln!(self.html, "</p></div>")
    }

    /// The threads of a deadlock on a ring, each pointing at the one that it waits for.
    fn wait_cycle(&mut self) -> fmt::Result {
        let threads = cycle(&self.story.waits);
        if threads.is_empty() {
            return Ok(());
        }
        self.html += "<svg id=cycle viewBox='-150 -90 300 180'>";
        let at = |turns: f64| {
            let angle = turns / threads.len() as f64 * std::f64::consts::TAU;
            (70.0 * angle.sin(), -70.0 * angle.cos())
        };
        let gap = (0.07 * threads.len() as f64).min(0.3);
        for (nth, &thread) in (0..).map(f64::from).zip(&threads) {
            let ((x, y), from, to) = (at(nth), at(nth + gap), at(nth + 1.0 - gap));
            let (name, is_long) = (self.story.cast.thread(thread), u8::from(threads.len() == 1));
            write!(
                self.html,
                "<text x='{x:.0}' y='{y:.0}'>{}</text>\
                 <path class=WaitsFor d='M{:.1},{:.1} A70,70 0 {is_long} 1 {:.1},{:.1}'/>",
                escape(&name),
                from.0,
                from.1,
                to.0,
                to.1,
            )?;
        }
        write!(self.html, "<text class=caption>waits for</text></svg>")
    }
}
