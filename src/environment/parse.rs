//! The values of settings, from their text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime, civil};

use crate::record::{Encoding, PathMap, Shard};

/// The error says what to give instead.
pub(super) type Parsed<T> = Result<T, &'static str>;

/// A value as the user wrote it.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub text: &'a str,
    /// The left side of a pair, where the file gives it apart.
    pub key: Option<&'a str>,
    /// Where a relative path starts. Empty for the working folder.
    pub folder: &'a Path,
}

impl<'a> Given<'a> {
    pub fn text(text: &'a str) -> Self {
        Self { text, key: None, folder: Path::new("") }
    }

    pub fn path(self) -> Parsed<PathBuf> {
        if self.text.is_empty() { Err("give a path") } else { Ok(self.folder.join(self.text)) }
    }
}

/// Here ASCII is the standard set, and not Teradata's session set, which lets all bytes pass.
pub fn file_encoding(name: &str) -> Parsed<Encoding> {
    encoding(if name.eq_ignore_ascii_case("ascii") { "US-ASCII" } else { name })
}

pub fn encoding(name: &str) -> Parsed<Encoding> {
    Encoding::named(name).ok_or("name a character set such as UTF8, UTF16 or windows-1252")
}

pub fn seconds(text: &str) -> Parsed<Duration> {
    const CENTURY: f64 = 100.0 * 365.0 * 86_400.0;
    let seconds = text.parse::<f64>().ok().filter(|seconds| (0.0..=CENTURY).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds, such as 30 or 0.5")
}

pub(super) fn threads(text: &str) -> Parsed<usize> {
    let threads = text.parse().ok().filter(|threads| (1..=1024).contains(threads));
    threads.ok_or("give a number from 1 to 1024")
}

pub(super) fn records(text: &str) -> Parsed<u64> {
    text.parse().map_err(|_| "give a number of records, such as 1000")
}

pub(super) fn shard(text: &str) -> Parsed<Shard> {
    Shard::parse(text).ok_or("give I/N, with I from 1 to N, such as 2/4")
}

pub(super) fn days(text: &str) -> Parsed<u32> {
    let days = text.parse().ok().filter(|days| (1..=36_500).contains(days));
    days.ok_or("give a number of days from 1 to 36500")
}

pub(super) fn century_break(text: &str) -> Parsed<u8> {
    text.parse().ok().filter(|year| *year <= 100).ok_or("give a number from 0 to 100")
}

pub(super) fn switch(text: &str) -> Parsed<bool> {
    match text.to_ascii_lowercase().as_str() {
        "1" | "true" | "yes" | "on" => Ok(true),
        "" | "0" | "false" | "no" | "off" => Ok(false),
        _ => Err("give true or false"),
    }
}

pub(super) fn name(text: &str) -> Parsed<String> {
    let name = text.trim().trim_matches('"');
    if name.is_empty() { Err("give a database's name") } else { Ok(name.to_owned()) }
}

/// A time without an offset is local.
pub(super) fn moment(text: &str) -> Parsed<ZonedDateTime> {
    let zone = TimeZone::system();
    let moment = match text.parse::<Timestamp>() {
        Ok(instant) => Some(instant.to_zoned_datetime(zone)),
        Err(_) => {
            text.parse::<civil::DateTime>().and_then(|local| local.to_zoned_datetime(zone)).ok()
        }
    };
    let advice = "give a date, or a time such as \"2031-04-09 06:00:00\" or 2031-04-09T06:00:00Z";
    moment.filter(|moment| moment.year() >= 1).ok_or(advice)
}

pub(super) fn mapping(given: Given<'_>, earlier: &PathMap) -> Parsed<PathMap> {
    let pair = given.key.map(|from| (from, given.text)).or_else(|| given.text.split_once('='));
    let (from, to) = (pair.filter(|(from, to)| !from.is_empty() && !to.is_empty()))
        .ok_or("give FROM=TO, such as /etl/in=feeds")?;
    let mut map = earlier.clone();
    map.add(from, given.folder.join(to));
    Ok(map)
}

pub(super) fn size(text: &str) -> Parsed<u64> {
    const ADVICE: &str = "give a size with its unit, such as 500MB, 2GB or 1.5GiB";
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).ok_or(ADVICE)?);
    let unit: u64 = match unit.to_ascii_lowercase().as_str() {
        "m" | "mb" => 1_000_000,
        "g" | "gb" => 1_000_000_000,
        "t" | "tb" => 1_000_000_000_000,
        "mib" => 1 << 20,
        "gib" => 1 << 30,
        "tib" => 1 << 40,
        _ => return Err(ADVICE),
    };
    let bytes = number.trim().parse::<f64>().map_err(|_| ADVICE)? * unit as f64;
    (1e6..1e18).contains(&bytes).then_some(bytes as u64).ok_or(ADVICE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_needs_a_unit() {
        assert_eq!(size("500MB"), Ok(500_000_000));
        assert_eq!(size("1.5 GiB"), Ok(3 << 29));
        for wrong in ["500", "GB", "-1GB", "0GB", "2 furlongs", "1e99GB", ""] {
            assert!(size(wrong).is_err(), "{wrong}");
        }
    }
}
