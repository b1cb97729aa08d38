//! `diff` of two hash logs, or of a hash log and a replay. It reads a line at a time.

use std::cmp::Ordering;
use std::io::{BufRead, Read};
use std::path::Path;

use serde_json::json;
use tickwire_replay::Playback;
use tickwire_sim::Tick;

use super::{Evidence, Failure, Game, Report, agree, answer, no_common_tick};
use crate::cli::note;
use crate::cli::report::counted;
use crate::cli::verify::{failure, open};

/// No line of a hash log is near this long.
const LONGEST_LINE: u64 = 4096;
const HASH_DIGITS: usize = 64;

type Entry = (Tick, String);
/// Gives the next entry.
type Log<'a> = Box<dyn FnMut() -> Result<Option<Entry>, Failure> + 'a>;

fn entry(line: &str) -> Option<Entry> {
    let mut words = line.split_whitespace();
    let (tick, hash) = (words.next()?.parse().ok()?, words.next()?);
    let is_hash = hash.len() == HASH_DIGITS && hash.bytes().all(|digit| digit.is_ascii_hexdigit());
    (is_hash && words.next().is_none()).then(|| (tick, hash.to_ascii_lowercase()))
}

fn of_text(path: &Path) -> Result<Log<'_>, Failure> {
    let (mut source, mut number, mut last) = (open(path).map_err(|cause| failure(path, cause))?, 0, None);
    Ok(Box::new(move || {
        loop {
            let mut bytes = Vec::new();
            source.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes).map_err(|cause| failure(path, cause))?;
            number += 1;
            let is_utf16 = number == 1 && matches!(bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
            let text = String::from_utf8_lossy(&bytes);
            let (line, is_whole) = (text.trim_start_matches('\u{feff}').trim(), bytes.ends_with(b"\n"));
            let problem = match entry(line) {
                Some((tick, _)) if last >= Some(tick) => {
                    format!("tick {tick} is not after the tick of the line before")
                }
                Some(found) => {
                    last = Some(found.0);
                    return Ok(Some(found));
                }
                None if bytes.is_empty() && last.is_none() => {
                    return Err(Failure::about(path, "the file has no hashes"));
                }
                None if bytes.is_empty() => return Ok(None),
                None if line.is_empty() || line.starts_with('#') => continue,
                None if !is_whole && last.is_some() && (bytes.len() as u64) < LONGEST_LINE => {
                    note(format_args!("warning: {} is cut short in line {number}", path.display()));
                    return Ok(None);
                }
                None if line.contains('\r') => "its lines end in CR alone; save it with LF or CRLF".into(),
                None if is_utf16 => "the file is UTF-16; save it as UTF-8".into(),
                None => "this is not a replay, and not a hash log's `TICK HASH` with 64 hex digits".into(),
            };
            return Err(Failure::about(path, format_args!("line {number}: {problem}")));
        }
    }))
}

fn of_replay<'a>(game: &Game, path: &'a Path) -> Result<Log<'a>, Failure> {
    let file = open(path).map_err(|cause| failure(path, cause))?;
    let mut playback = Playback::open(&game.rules, file).map_err(|error| failure(path, error))?;
    Ok(Box::new(move || {
        let frame = playback.step().map_err(|error| failure(path, error))?;
        Ok(frame.map(|frame| (frame.tick, playback.world().hash().to_string())))
    }))
}

pub(super) fn compare(game: &Game, files: [(&Path, Evidence); 2]) -> Result<Report, Failure> {
    let names = files.each_ref().map(|(path, _)| path.display().to_string());
    let [a, b] =
        files.map(|(path, kind)| if let Evidence::Replay = kind { of_replay(game, path) } else { of_text(path) });
    let (mut next_a, mut next_b, mut compared, mut count) = (a?, b?, None, 0);
    let (mut a, mut b) = (next_a()?, next_b()?);
    while let (Some((tick, ours)), Some((other, theirs))) = (&a, &b) {
        match tick.cmp(other) {
            Ordering::Less => a = next_a()?,
            Ordering::Greater => b = next_b()?,
            Ordering::Equal if ours == theirs => {
                count += 1;
                compared = Some([compared.map_or(*tick, |[first, _]: [Tick; 2]| first), *tick]);
                (a, b) = (next_a()?, next_b()?);
            }
            Ordering::Equal => {
                let mut report = answer(Some(*tick));
                report.json["hashes"] = json!({ "a": ours, "b": theirs });
                report.line(format_args!("They first differ at tick {tick}."));
                names.iter().zip([ours, theirs]).for_each(|(name, hash)| report.line(format_args!("  {hash}  {name}")));
                report.line("A hash log has no fields. Two replays or a desync report would name them.");
                return Ok(report);
            }
        }
    }
    let compared = compared.ok_or_else(|| no_common_tick(&names))?;
    let mut report = agree(&names, compared, [a, b].iter().position(Option::is_some));
    if let missing @ 1.. = compared[1] - compared[0] - (count - 1) {
        report.line(format_args!(
            "{} in between could not be compared, since a log skips them.",
            counted(missing, "tick")
        ));
    }
    Ok(report)
}
