//! Decides which rows a reader sees, and folds the others.

use super::cast::Thing;
use super::row::{Mark, Role, Row};
use super::story::Story;
use super::words;
use crate::engine::ThreadId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// The longest loop that is recognised, in rows.
const LONGEST_LOOP: usize = 64;
/// Fewer rows than this are not worth a line that says they are folded.
const WORTH_FOLDING: usize = 3;

pub enum Line {
    Row(usize),
    /// Rows that are left out. Those that nobody would miss get no `label`.
    Fold {
        rows: Range<usize>,
        label: Option<String>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Shown,
    /// Bookkeeping, or a library's inner step.
    Unmissed,
    Unrelated,
    /// In a loop whose rounds have so many rows.
    Repeated(usize),
    /// In a livelock, and nothing new.
    Endless,
    /// There was no room.
    Crowded,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Party {
    Thread(ThreadId),
    Thing(Thing),
}

/// The lines of `story`. Those of a failure are cut down to about `room`.
pub fn outline(story: &Story, room: usize) -> Vec<Line> {
    let rows = &story.rows;
    let has_failed = !story.headline.is_empty();
    let mut fates = first_fates(rows);
    if has_failed {
        fold_unrelated(story, &mut fates);
        fold_private(rows, &mut fates);
    }
    fold_endless(story, &mut fates);
    fold_loops(story, &mut fates);
    let is_printed = |line: &&Line| !matches!(line, Line::Fold { label: None, .. });
    let fits = |lines: &Vec<Line>| !has_failed || lines.iter().filter(is_printed).count() <= room;
    let ranking = by_distance_from_pins(rows, &fates);
    let keeping =
        |kept: usize| lines(story, &crowd_out(&fates, &ranking[kept.min(ranking.len())..]));
    let mut cuts = [ranking.len()].into_iter().chain((2..room).rev()).map(keeping);
    cuts.find(fits).unwrap_or_else(|| keeping(1))
}

fn crowd_out(fates: &[Fate], losers: &[usize]) -> Vec<Fate> {
    let mut crowded = fates.to_vec();
    losers.iter().for_each(|&row| crowded[row] = Fate::Crowded);
    // A line that stands for one row saves nothing.
    for around in shown(fates).windows(3) {
        if crowded[around[0]] == Fate::Shown && crowded[around[2]] == Fate::Shown {
            crowded[around[1]] = Fate::Shown;
        }
    }
    crowded
}

fn first_fates(rows: &[Row]) -> Vec<Fate> {
    let fate = |row: &Row| match row.role {
        _ if row.is_pinned => Fate::Shown,
        Role::Step | Role::Spawn(_) | Role::Log(_) if !row.is_inner => Fate::Shown,
        _ => Fate::Unmissed,
    };
    rows.iter().map(fate).collect()
}

fn shown(fates: &[Fate]) -> Vec<usize> {
    (0..fates.len()).filter(|&row| fates[row] == Fate::Shown).collect()
}

/// Folds the threads that share nothing, even at second hand, with those in the pinned rows.
fn fold_unrelated(story: &Story, fates: &mut [Fate]) {
    let rows = &story.rows;
    let mut neighbours = FxHashMap::<Party, Vec<Party>>::default();
    for row in rows {
        let thread = Party::Thread(row.thread);
        match (row.role, row.object.map(Party::Thing)) {
            (Role::Spawn(child), _) => {
                neighbours.entry(Party::Thread(child)).or_default().push(thread)
            }
            (Role::Step | Role::Pause, Some(thing)) => {
                neighbours.entry(thread).or_default().push(thing);
                neighbours.entry(thing).or_default().push(thread);
            }
            _ => {}
        }
    }
    let is_endless = |row: &Row| story.endless_since.is_some_and(|since| row.step > since);
    let central = rows.iter().filter(|row| row.is_pinned || is_endless(row));
    let mut frontier = Vec::from_iter(central.map(|row| Party::Thread(row.thread)));
    let mut related = FxHashSet::default();
    while let Some(party) = frontier.pop() {
        related.insert(party);
        frontier.extend(neighbours.remove(&party).into_iter().flatten());
    }
    // A thread that fails on its own may be judging what the others returned.
    if related.iter().filter(|party| matches!(party, Party::Thread(_))).count() > 1 {
        for (row, fate) in rows.iter().zip(fates) {
            if *fate == Fate::Shown && !related.contains(&Party::Thread(row.thread)) {
                *fate = Fate::Unrelated;
            }
        }
    }
}

/// Folds long stretches on objects that only one thread ever uses.
fn fold_private(rows: &[Row], fates: &mut [Fate]) {
    /// What a thread did last before a pinned row is likely to be why.
    const LEAD_IN: usize = 4;
    /// In a shorter stretch, the other users may just not have come yet.
    const LONG: usize = 8;
    let mut users = FxHashMap::<Thing, Option<ThreadId>>::default();
    for (thing, thread) in rows.iter().filter_map(|row| Some((row.object?, Some(row.thread)))) {
        users
            .entry(thing)
            .and_modify(|only| *only = only.filter(|_| *only == thread))
            .or_insert(thread);
    }
    let is_private = |&row: &usize| {
        !rows[row].is_pinned && rows[row].object.is_some_and(|thing| users[&thing].is_some())
    };
    let shown = shown(fates);
    let mut stretches = shown.chunk_by(|a, b| is_private(a) && is_private(b)).peekable();
    while let Some(stretch) = stretches.next() {
        let lead_in = match stretches.peek() {
            Some(next) if rows[next[0]].is_pinned => LEAD_IN,
            Some(_) => 0,
            None => continue,
        };
        if stretch.len() >= lead_in + LONG {
            stretch[..stretch.len() - lead_in].iter().for_each(|&row| fates[row] = Fate::Unrelated);
        }
    }
}

/// Keeps one of each step of a livelock, however its threads take turns.
fn fold_endless(story: &Story, fates: &mut [Fate]) {
    let Some(since) = story.endless_since else { return };
    let mut seen = FxHashSet::default();
    for (row, fate) in story.rows.iter().zip(fates) {
        if row.step > since && *fate == Fate::Shown && !row.is_pinned {
            let step = (row.thread, &row.place, row.object, String::from_iter(gist(row)));
            *fate = if seen.insert(step) { Fate::Shown } else { Fate::Endless };
        }
    }
}

/// Keeps the first and the last round of each loop, be it one thread's or one round for each.
fn fold_loops(story: &Story, fates: &mut [Fate]) {
    let shown = shown(fates);
    let is_alike = |a: usize, b: usize| {
        let (a, b) = (&story.rows[shown[a]], &story.rows[shown[b]]);
        a.place == b.place && gist(a).eq(gist(b)) && !a.is_pinned && !b.is_pinned
    };
    let is_one_thread = |round: &[usize]| {
        round.iter().all(|&row| story.rows[row].thread == story.rows[round[0]].thread)
    };
    let mut start = 0;
    while start < shown.len() {
        let repeats = |period: usize| {
            let alike = (start + period..shown.len())
                .take_while(|&row| is_alike(row - period, row))
                .count();
            let folded = (alike / period).saturating_sub(1) * period;
            let round = |nth: usize| &shown[start + nth * period..][..period];
            // Otherwise the first round is the tail of one thread's loop and the head of the next.
            let is_whole = folded == 0 || is_one_thread(round(0)) || !is_one_thread(round(1));
            (if is_whole { folded } else { 0 }, std::cmp::Reverse(period))
        };
        let (folded, std::cmp::Reverse(period)) =
            (1..=LONGEST_LOOP).map(repeats).max().unwrap_or_default();
        if folded < WORTH_FOLDING {
            start += 1;
            continue;
        }
        shown[start + period..][..folded]
            .iter()
            .for_each(|&row| fates[row] = Fate::Repeated(period));
        start += period + folded;
    }
}

/// What rounds of a loop have in common: the verb, or with no place to go by, all but the numbers.
fn gist(row: &Row) -> impl Iterator<Item = char> {
    let letters = row.text.chars().filter(|it| !it.is_ascii_digit());
    letters.take_while(|&it| it != ' ' || row.place.is_none())
}

/// The shown rows, from the one that is most worth its place.
fn by_distance_from_pins(rows: &[Row], fates: &[Fate]) -> Vec<usize> {
    let shown = shown(fates);
    let pins = Vec::from_iter((0..shown.len()).filter(|&nth| rows[shown[nth]].is_pinned));
    let mut order = Vec::from_iter(0..shown.len());
    order.sort_by_cached_key(|&nth| {
        let next = pins.partition_point(|&pin| pin < nth);
        let ahead = pins.get(next).map_or(shown.len(), |&pin| pin) - nth;
        let behind = next.checked_sub(1).map_or(usize::MAX, |last| nth - pins[last]);
        let is_failure = rows[shown[nth]].mark == Some(Mark::Failure);
        (!is_failure, ahead.min(behind), std::cmp::Reverse(nth))
    });
    order.into_iter().map(|nth| shown[nth]).collect()
}

fn lines(story: &Story, fates: &[Fate]) -> Vec<Line> {
    let mut shown = shown(fates);
    shown.extend(connecting_rows(&story.rows, &shown, fates));
    shown.sort_unstable();
    let mut lines = Vec::new();
    let mut next = 0;
    for row in shown.into_iter().chain([fates.len()]) {
        if next < row {
            lines.push(Line::Fold { rows: next..row, label: label(story, fates, next..row) });
        }
        lines.extend((row < fates.len()).then_some(Line::Row(row)));
        next = row + 1;
    }
    lines
}

/// Why each thread in view stops, and the ends of the calls that other threads came into.
fn connecting_rows(rows: &[Row], shown: &[usize], fates: &[Fate]) -> Vec<usize> {
    let mut added = Vec::new();
    for (nth, &from) in shown.iter().enumerate() {
        let to = shown.get(nth + 1).copied();
        let is_interleaved = |row: &usize| match rows[*row].role {
            Role::Return(call) => {
                let since = &shown[shown.partition_point(|&row| row < call)..=nth];
                fates[call] == Fate::Shown
                    && since.iter().any(|&row| rows[row].thread != rows[call].thread)
            }
            _ => false,
        };
        let returns = (from + 1..to.unwrap_or(rows.len())).filter(is_interleaved);
        let stops = Vec::from_iter([from].into_iter().chain(returns).chain(to));
        added.extend(stops[1..].iter().filter(|&&row| Some(row) != to));
        for pair in stops.windows(2) {
            let (last, next) = (&rows[pair[0]], &rows[pair[1]]);
            if last.thread != next.thread && last.role != Role::Pause {
                added.extend(reason(rows, fates, pair[0] + 1..pair[1], last.thread));
            }
        }
    }
    added
}

/// The last pause of `thread` in `gap` that comes before any other thread's folded steps.
fn reason(rows: &[Row], fates: &[Fate], gap: Range<usize>, thread: ThreadId) -> Option<usize> {
    let own = gap.take_while(|&row| rows[row].thread == thread || fates[row] == Fate::Unmissed);
    let pause =
        own.filter(|&row| rows[row].thread == thread && rows[row].role == Role::Pause).last();
    pause.filter(|&row| fates[row] == Fate::Unmissed)
}

fn label(story: &Story, fates: &[Fate], range: Range<usize>) -> Option<String> {
    let is_last = range.end == fates.len();
    let missed = Vec::from_iter(range.filter(|&row| fates[row] != Fate::Unmissed));
    let first = fates[*missed.first()?];
    let mut threads = Vec::from_iter(missed.iter().map(|&row| story.rows[row].thread));
    threads.sort();
    threads.dedup();
    let names = Vec::from_iter(threads.into_iter().map(|thread| story.cast.thread(thread)));
    let (names, steps) = (words::threads(&names), words::count(missed.len(), "step"));
    Some(match first {
        _ if missed.iter().any(|&row| fates[row] != first) => format!("{steps} of {names}"),
        Fate::Repeated(period) => {
            let what = if period == 1 { "step".into() } else { format!("{period} steps") };
            let times = words::count(missed.len().div_ceil(period), "more time");
            format!("the {what} above, {times} on {names}")
        }
        Fate::Endless if is_last => format!("the same steps of {names}, over and over"),
        Fate::Endless => format!("{} more of the same on {names}", missed.len()),
        Fate::Unrelated => format!("{} of {names}", words::count(missed.len(), "unrelated step")),
        _ => format!("{steps} of {names}"),
    })
}
