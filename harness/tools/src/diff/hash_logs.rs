//! Two hash logs, or a hash log and a replay. They are read a line at a time.

use std::cmp::Ordering;
use std::fmt;
use std::io::{BufRead, Read};

use tickwire_replay::{Playback, ReplayError};
use tickwire_sim::{Digest, Rules, Tick};

use super::{Agreement, Comparison, DiffError, Divergence};

/// No line of a hash log is near this long.
const LONGEST_LINE: u64 = 4096;

#[derive(Clone, Copy)]
struct Entry {
    tick: Tick,
    hash: Digest,
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let tick = words.next()?.parse().ok()?;
        let digits = words.next()?.chars().map(|digit| digit.to_digit(16)).collect::<Option<Vec<u32>>>()?;
        let (pairs, []) = digits.as_chunks::<2>() else { return None };
        let bytes: Vec<u8> = pairs.iter().map(|[high, low]| (high << 4 | low) as u8).collect();
        let hash = Digest(bytes.try_into().ok()?);
        words.next().is_none().then_some(Self { tick, hash })
    }
}

struct Text<'a> {
    source: &'a mut dyn BufRead,
    line_number: usize,
    last_tick: Option<Tick>,
    is_cut_short: bool,
}

impl Text<'_> {
    fn next(&mut self, side: usize) -> Result<Option<Entry>, DiffError> {
        loop {
            let mut bytes = Vec::new();
            let read = (&mut self.source).take(LONGEST_LINE).read_until(b'\n', &mut bytes);
            read.map_err(|cause| DiffError::Unreadable { side, cause: cause.into() })?;
            self.line_number += 1;
            let is_utf16 = self.line_number == 1 && matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
            let is_cut = !bytes.ends_with(b"\n") && (bytes.len() as u64) < LONGEST_LINE;
            let text = String::from_utf8_lossy(&bytes);
            let line = text.trim_start_matches('\u{feff}').trim();
            let problem = match Entry::parse(line) {
                Some(Entry { tick, .. }) if self.last_tick >= Some(tick) => {
                    format!("tick {tick} is not after the tick of the line before")
                }
                Some(entry) => {
                    self.last_tick = Some(entry.tick);
                    return Ok(Some(entry));
                }
                None if bytes.is_empty() && self.last_tick.is_none() => {
                    return Err(DiffError::NotAHashLog { side, problem: "the file has no hashes".into() });
                }
                None if bytes.is_empty() => return Ok(None),
                None if line.is_empty() || line.starts_with('#') => continue,
                None if is_cut && self.last_tick.is_some() => {
                    self.is_cut_short = true;
                    return Ok(None);
                }
                None if line.contains('\r') => "its lines end in CR alone; save it with LF or CRLF".into(),
                None if is_utf16 => "the file is UTF-16; save it as UTF-8".into(),
                None => "this is not a replay, and not a hash log's `TICK HASH` with 64 hex digits".into(),
            };
            return Err(DiffError::NotAHashLog { side, problem: format!("line {}: {problem}", self.line_number) });
        }
    }
}

enum Origin<'a> {
    Text(Text<'a>),
    Replay(Box<Playback<&'a mut dyn Read>>),
}

/// A run's hashes, tick by tick.
pub struct HashLog<'a>(Origin<'a>);

impl fmt::Debug for HashLog<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HashLog").finish_non_exhaustive()
    }
}

impl<'a> HashLog<'a> {
    /// Lines of `TICK HASH`, in order of tick. It may skip ticks, and have blank lines and `#` comments.
    pub fn of_text(source: &'a mut dyn BufRead) -> Self {
        Self(Origin::Text(Text { source, line_number: 0, last_tick: None, is_cut_short: false }))
    }

    /// The hashes that a replay gives as it is played.
    pub fn of_replay(rules: &Rules, source: &'a mut dyn Read) -> Result<Self, ReplayError> {
        Ok(Self(Origin::Replay(Playback::open(rules, source)?.into())))
    }

    /// The line in which its text stops short, if a comparison has got that far.
    pub fn cut_in_line(&self) -> Option<usize> {
        match self.0 {
            Origin::Text(Text { is_cut_short: true, line_number, .. }) => Some(line_number),
            _ => None,
        }
    }

    fn rules_version(&self) -> Option<u32> {
        match &self.0 {
            Origin::Text(_) => None,
            Origin::Replay(playback) => Some(playback.world().versions().rules),
        }
    }

    fn next(&mut self, side: usize) -> Result<Option<Entry>, DiffError> {
        match &mut self.0 {
            Origin::Text(text) => text.next(side),
            Origin::Replay(playback) => {
                let frame = playback.step().map_err(|cause| DiffError::Unreadable { side, cause })?;
                Ok(frame.map(|frame| Entry { tick: frame.tick, hash: playback.world().hash() }))
            }
        }
    }
}

/// Finds the first tick that two logs both have and that differs.
///
/// ```
/// # use tickwire_tools::diff::{self, Comparison, HashLog};
/// let [same, other] = ["0", "f"].map(|digit| digit.repeat(64));
/// let [a, b] = [&same, &other].map(|second| format!("1 {same}\n2 {second}\n"));
/// let found = diff::hash_logs(&mut HashLog::of_text(&mut a.as_bytes()), &mut HashLog::of_text(&mut b.as_bytes()))?;
/// assert!(matches!(found, Comparison::Different(divergence) if divergence.tick == 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn hash_logs(a: &mut HashLog<'_>, b: &mut HashLog<'_>) -> Result<Comparison, DiffError> {
    let rules_versions = [a.rules_version(), b.rules_version()];
    let mut entries = [a.next(0)?, b.next(1)?];
    let mut agreed: Option<Agreement> = None;
    while let [Some(ours), Some(theirs)] = entries {
        let tick = ours.tick;
        match tick.cmp(&theirs.tick) {
            Ordering::Less => entries[0] = a.next(0)?,
            Ordering::Greater => entries[1] = b.next(1)?,
            Ordering::Equal if ours.hash == theirs.hash => {
                let first_tick = agreed.as_ref().map_or(tick, |so_far| so_far.first_tick);
                let skipped_ticks = agreed.map_or(0, |so_far| so_far.skipped_ticks + (tick - so_far.last_tick - 1));
                agreed =
                    Some(Agreement { first_tick, last_tick: tick, skipped_ticks, goes_on: [false; 2], rules_versions });
                entries = [a.next(0)?, b.next(1)?];
            }
            Ordering::Equal => {
                let hashes = Some([ours.hash, theirs.hash]);
                return Ok(Comparison::Different(Divergence { hashes, ..Divergence::at(tick, rules_versions) }.into()));
            }
        }
    }
    let goes_on = entries.map(|entry| entry.is_some());
    Ok(Comparison::Same(Agreement { goes_on, ..agreed.ok_or(DiffError::NoCommonTick)? }))
}
