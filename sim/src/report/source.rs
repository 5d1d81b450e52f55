//! Quotes the program's source, which says more about an object than `mutex#1` does.

use super::words::{Place, inert};
use rustc_hash::FxHashMap;
use std::{env, fs};

/// The lines of each file that has been asked for. One that cannot be read has none.
#[derive(Default)]
pub struct Sources(FxHashMap<String, Vec<String>>);

impl Sources {
    pub fn line(&mut self, place: &Place) -> &str {
        // The path starts at the workspace's root, and tests run in their package's.
        let read = || {
            let here = env::current_dir().ok()?;
            here.ancestors().find_map(|root| fs::read_to_string(root.join(&*place.file)).ok())
        };
        // The compiler counts a tab as four columns.
        let lines = |text: String| text.lines().map(|line| line.replace('\t', "    ")).collect();
        let entry = self.0.entry(place.file.to_string());
        let lines = entry.or_insert_with(|| read().map_or_default(lines));
        lines.get((place.line as usize).wrapping_sub(1)).map_or("", String::as_str)
    }

    /// The call at `place`, such as `self.queue.lock()`.
    pub fn call(&mut self, place: &Place) -> String {
        let line = self.line(place);
        let column = line.char_indices().nth((place.column as usize).wrapping_sub(1));
        match (column, line.split_once('"')) {
            (Some((at, _)), _) => inert(call_around(line, at).trim()),
            // A panic or an event, whose message is in the report already.
            (None, Some((code, _))) => inert(code.trim_start()) + "…",
            (None, None) => inert(line.trim()),
        }
    }
}

/// From the start of the receiver of the function named at `at` to the end of its arguments.
fn call_around(line: &str, at: usize) -> &str {
    let nesting = |c: char| i32::from("([".contains(c)) - i32::from(")]".contains(c));
    let mut depth = 0;
    let receiver = line[..at].trim_end_matches(|c: char| {
        depth -= nesting(c);
        depth > 0 || (depth == 0 && (c.is_alphanumeric() || "_.:?([".contains(c)))
    });
    let mut depth = 0;
    let closes = |c: char| {
        depth += nesting(c);
        depth <= 0 && nesting(c) < 0
    };
    &line[receiver.len()..line[at..].find(closes).map_or(line.len(), |end| at + end + 1)]
}

#[cfg(test)]
mod tests {
    use super::call_around;

    #[test]
    fn a_call_is_cut_out_of_its_line() {
        for (line, name, call) in [
            ("let mut held = self.queue.lock().unwrap();", "lock", "self.queue.lock()"),
            ("if !next[at(i) + 1].load(Acquire) {", "load", "next[at(i) + 1].load(Acquire)"),
            ("count.store(größe.load(SeqCst) + 1, SeqCst)", "load", "größe.load(SeqCst)"),
            ("a.store(b.load(SeqCst), SeqCst);", "store", "a.store(b.load(SeqCst), SeqCst)"),
            ("let child = thread::spawn(move || {", "thread", "thread::spawn(move || {"),
            ("    .recv()", "recv", ".recv()"),
        ] {
            assert_eq!(call_around(line, line.find(name).unwrap()), call);
        }
    }
}
