//! `sow FOLDER` fills `FOLDER/TARGET` with valid inputs for each target to start from.

use std::fs;
use std::path::Path;

use tickwire_corpus::{Outcome, files, playback};
use tickwire_fuzz::{unsealed_replay, unsealed_report};

fn main() -> Outcome<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let out = std::env::args_os().nth(1).ok_or("usage: sow FOLDER")?;
    let sow = |target: &str, name: &str, bytes: &[u8]| {
        let folder = Path::new(&out).join(target);
        fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), bytes))
    };
    for target in ["import", "mapping", "script"] {
        for entry in fs::read_dir(root.join("seeds").join(target))? {
            let entry = entry?;
            sow(target, &entry.file_name().to_string_lossy(), &fs::read(entry.path())?)?;
        }
    }
    files("toml").try_for_each(|(name, text)| sow("level", name, text))?;
    for (part, at) in include_str!("../../corpus/files/rules2-language.lua").split("\n\n").zip(0..) {
        sow("lua", &at.to_string(), part.as_bytes())?;
    }
    sow("lua", "all", include_bytes!("../../corpus/files/rules2-language.lua"))?;
    for (extension, target) in [("snapshot", "snapshot"), ("save", "saved_game")] {
        for ((name, bytes), scene) in files(extension).zip(0..) {
            sow(target, name, &[&[scene], &bytes[..bytes.len() - 32]].concat())?;
        }
    }
    for (name, bytes) in files("twr") {
        let blocks = if name.ends_with("sliced") { usize::MAX } else { 8 };
        unsealed_replay(bytes, blocks).iter().try_for_each(|blocks| sow("replay", name, blocks))?;
    }
    for ((name, bytes), scene) in files("twd").zip(0..) {
        sow("report", name, &unsealed_report(bytes).ok_or("a report does not unpack")?)?;
        let (mut playback, mut turns) = (playback(name)?, vec![scene]);
        while let Some(frame) = playback.step()?.filter(|_| turns.len() < 2000) {
            let commands = frame.inputs.iter().zip(0..).filter(|(input, _)| input.command().is_some());
            turns.extend(commands.flat_map(|(input, seat)| [&[seat], &input.0[..]].concat()));
        }
        sow("step", name, &turns)?;
    }
    (0..64_u8).try_for_each(|at| sow("datagram", &at.to_string(), &[at, at.wrapping_mul(37), 24 + at, 0, at, 255]))?;
    for first in 0..48_u8 {
        let calls = (0..24_u8).flat_map(|at| [[first.wrapping_add(at * 5), at / 2, at, first], [63, at, 20, 0]]);
        sow("session", &first.to_string(), &[first].into_iter().chain(calls.flatten()).collect::<Vec<_>>())?;
    }
    Ok(())
}
