//! How times, values, places and counts are written. None depends on the machine.

use crate::engine::{Format, Site, Time};
use std::borrow::Cow;
use std::fmt;
use std::sync::atomic::Ordering;

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: Cow<'static, str>,
    pub line: u32,
    /// 0 if it is unknown.
    pub column: u32,
}

impl From<Site> for Place {
    fn from(site: Site) -> Self {
        Self { file: site.file().into(), line: site.line(), column: site.column() }
    }
}

impl Place {
    pub fn of_panic(location: &Option<(String, u32)>) -> Option<Self> {
        location.clone().map(|(file, line)| Self { file: file.into(), line, column: 0 })
    }

    /// The file's name, with its folder if the name alone says nothing.
    pub fn file_name(&self) -> String {
        let mut parts = self.file.rsplit(['/', '\\']);
        match (parts.next().unwrap_or_default(), parts.next()) {
            ("mod.rs", Some(folder)) => format!("{folder}/mod.rs"),
            (name, _) => name.into(),
        }
    }

    pub fn with_line(&self) -> String {
        format!("{}:{}", self.file_name(), self.line)
    }
}

pub fn time(nanos: Time) -> String {
    let (unit, name) =
        if nanos < 10_000_000_000 { (1_000_000, "ms") } else { (1_000_000_000, "s") };
    let fraction = format!(".{:01$}", nanos % unit, u64::ilog10(unit) as usize);
    format!("{}{}{name}", nanos / unit, fraction.trim_end_matches('0').trim_end_matches('.'))
}

pub fn value(value: u64, format: Format) -> String {
    /// Where 64-bit systems put heaps and stacks. A number in it is most likely a cast pointer.
    const ADDRESSES: std::ops::Range<u64> = 1 << 46..1 << 48;
    match format {
        Format::Bool => (value != 0).to_string(),
        Format::Pointer if value == 0 => "null".into(),
        Format::Pointer => "ptr".into(),
        _ if ADDRESSES.contains(&value) => "ptr".into(),
        Format::Signed => value.cast_signed().to_string(),
        Format::Unsigned if value == u64::MAX => "MAX".into(),
        Format::Unsigned if value > u32::MAX.into() => format!("{value:#x}"),
        Format::Unsigned => value.to_string(),
    }
}

/// Nothing for `SeqCst`, which holds no surprises.
pub fn ordering(order: Ordering) -> String {
    if order == Ordering::SeqCst { String::new() } else { format!(" ({order:?})") }
}

/// Such as "1 step" or "2 steps".
pub fn count<N: fmt::Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    format!("{count} {noun}{}", if count == N::from(1) { "" } else { "s" })
}

/// Such as "a", "a and b" or "a and 2 other threads".
pub fn threads(names: &[String]) -> String {
    match names {
        [] => "no thread".into(),
        [only] => only.clone(),
        [first, second] => format!("{first} and {second}"),
        [first, others @ ..] => format!("{first} and {} other threads", others.len()),
    }
}

/// The program's own text on one line, where it can neither steer a terminal nor pass for a row.
pub fn inert(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}
