//! Files with checksums, which are added here as the manual's page on formats describes them.

use std::io::Cursor;

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;
use tickwire_replay::{Playback, Report, summarise};
use tickwire_sim::internal::compact::{put_varint, take_varint};
use tickwire_sim::{PlayerId, SavedGame, World};

use crate::playing::{choose, exercise};
use crate::text::RULES;

const LEVEL: u8 = 2;
const KEYFRAME: u8 = 3;
const SLICE: u8 = 6;
/// A file's magic and its format.
const PREAMBLE: usize = 12;
const CHECKSUM: usize = 32;

fn sealed(bytes: &[u8]) -> Vec<u8> {
    [bytes, blake3::hash(bytes).as_bytes()].concat()
}

/// The length of a slice's tick and flags.
fn slice_head(payload: &[u8]) -> Option<usize> {
    Some(payload.iter().position(|&byte| byte < 128)? + 2).filter(|&length| length <= payload.len())
}

/// A scene, then a snapshot without its checksum.
pub fn snapshot(bytes: &[u8]) {
    let Some(((scene, frames), rest)) = choose(bytes) else { return };
    match World::restore(scene.content().clone(), &sealed(rest)) {
        Ok(world) => exercise(world, frames),
        Err(cause) => drop(cause.to_string()),
    }
}

/// A scene, then a saved game without its checksum.
pub fn saved_game(bytes: &[u8]) {
    let Some(((scene, frames), rest)) = choose(bytes) else { return };
    let players = (0..3).map(PlayerId);
    match SavedGame::from_bytes(&sealed(rest)).and_then(|save| World::load(scene.content().clone(), &save, players)) {
        Ok(arrival) => exercise(arrival.world, frames),
        Err(cause) => drop(cause.to_string()),
    }
}

/// Blocks, each a kind, a `u16` length and a payload, with nothing compressed or checked.
pub fn replay(mut bytes: &[u8]) {
    let (mut file, mut content) = ([&b"TWREPLAY"[..], &tickwire_replay::FORMAT_VERSION.to_le_bytes()].concat(), None);
    while let Some((&[kind, low, high], rest)) = bytes.split_first_chunk() {
        let (mut plain, mut payload);
        (plain, bytes) = rest.split_at(usize::from(u16::from_le_bytes([low, high])).min(rest.len()));
        payload = Vec::new();
        match kind {
            LEVEL => {
                content = RULES.load(plain).ok();
                payload = compress_to_vec(plain, 0);
            }
            KEYFRAME => {
                put_varint(&mut payload, take_varint(&mut plain).unwrap_or(0));
                payload.extend(compress_to_vec(&sealed(plain), 0));
            }
            SLICE => {
                let (head, rest) = plain.split_at(slice_head(plain).unwrap_or(plain.len()));
                payload = [head, &compress_to_vec(rest, 0)].concat();
            }
            _ => payload.extend(plain),
        }
        let (offset, length) = ((file.len() as u64).to_le_bytes(), (payload.len() as u32).to_le_bytes());
        let check = |checked: &[u8]| *blake3::hash(&[&offset[..], &[kind], checked].concat()).as_bytes();
        file.extend([&[kind][..], &length, &check(&length)[..4], &payload, &check(&payload)[..8]].concat());
    }
    read_replay(&file);
    // A changed level no longer fits its start state, so it is played from a new one.
    content.into_iter().for_each(|content| exercise(World::with_seats(content, 0, 3), &[]));
}

fn read_replay(file: &[u8]) {
    let summary = summarise(file).map_err(|cause| cause.to_string());
    let Ok(mut playback) = Playback::open(&RULES, Cursor::new(file)) else { return };
    let played = (0..300).take_while(|_| playback.step().is_ok_and(|frame| frame.is_some())).count();
    if let Some(summary) = summary.ok().filter(|_| played < 300) {
        let _ = (playback.seek(summary.last_tick), playback.seek(summary.last_tick / 2));
    }
}

/// A replay's first blocks as [`replay`] takes them.
pub fn unsealed_replay(file: &[u8], most_blocks: usize) -> Option<Vec<u8>> {
    let (mut rest, mut blocks) = (file.get(PREAMBLE..)?, Vec::new());
    for _ in 0..most_blocks {
        let Some((&[kind, a, b, c, d, ..], after)) = rest.split_first_chunk::<9>() else { break };
        let (mut payload, tail) = after.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize)?;
        let mut plain = Vec::new();
        match kind {
            LEVEL => plain = decompress_to_vec(payload).ok()?,
            KEYFRAME => {
                put_varint(&mut plain, take_varint(&mut payload).ok()?);
                plain.extend(decompress_to_vec(payload).ok()?.split_last_chunk::<CHECKSUM>()?.0);
            }
            SLICE => {
                let (head, rest) = payload.split_at(slice_head(payload)?);
                plain = [head, &decompress_to_vec(rest).ok()?].concat();
            }
            _ => plain.extend(payload),
        }
        blocks.extend([&[kind][..], &u16::try_from(plain.len()).ok()?.to_le_bytes(), &plain].concat());
        rest = tail.get(8..)?;
    }
    Some(blocks)
}

/// A report's body.
pub fn report(bytes: &[u8]) {
    let file = sealed(&[&b"TWREPORT"[..], &1_u32.to_le_bytes(), &compress_to_vec(bytes, 0)].concat());
    match Report::read(&file[..]) {
        Ok(report) => {
            let _ = report.fault();
            report.differences().iter().for_each(|difference| drop(difference.to_string()));
            let Ok(playback) = Playback::open(&RULES, &report.lead_up[..]) else { return };
            for side in &report.sides {
                drop(playback.world().clone().step_explained(&side.inputs, &side.controls));
            }
        }
        Err(cause) => drop(cause.to_string()),
    }
}

/// A report as [`report`] takes it.
pub fn unsealed_report(file: &[u8]) -> Option<Vec<u8>> {
    decompress_to_vec(file.split_last_chunk::<CHECKSUM>()?.0.get(PREAMBLE..)?).ok()
}
