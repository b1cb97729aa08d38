//! `run --load` and `run --save`.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use tickwire_levels::internal::FileKind;
use tickwire_sim::{Arrival, Content, PlayerId, SavedGame, World};

use super::input::expect_kind;
use super::output::{Output, Overwrite};
use super::report::counted;
use super::{Failure, note};
use crate::files::MAX_FILE_BYTES;

/// How many of the records that wait are spelled out.
const LISTED: usize = 10;

pub(super) fn load(path: &Path, content: Arc<Content>, seats: u8) -> Result<(SavedGame, Arrival), Failure> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Failure::about(path, format_args!("cannot read it: {cause}")))? > MAX_FILE_BYTES {
        return Err(Failure::about(
            path,
            format_args!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20),
        ));
    }
    let save = SavedGame::from_bytes(&bytes).map_err(|cause| Failure::about(path, cause))?;
    let players = (0..seats).map(|seat| PlayerId(seat.into()));
    let loaded = World::load(content, &save, players).map_err(|cause| Failure::about(path, cause))?;
    if let Some(other) = &loaded.saved_in {
        let name = loaded.world.content().name();
        note(format_args!("warning: {} was saved in {other:?}, and this is {name:?}", path.display()));
    }
    if !loaded.left_behind.is_empty() {
        let count = counted(loaded.left_behind.len(), "saved record");
        note(format_args!("warning: this level has no place for {count}; a new save keeps those that can still apply"));
    }
    for (record, why) in loaded.left_behind.iter().take(LISTED) {
        note(format_args!("  {} {} = {}: {why}", record.table, record.key, record.value));
    }
    Ok((save, loaded))
}

/// Finds before a run what would stop it from loading one file or saving another.
pub(super) fn check(load: Option<&Path>, save: Option<&Path>, overwrite: Overwrite) -> Result<(), Failure> {
    load.map_or(Ok(()), |path| expect_kind(path, &[FileKind::SavedGame]))?;
    save.map_or(Ok(()), |path| Output::probe(path, overwrite.only(FileKind::SavedGame)))
}

pub(super) fn save(path: &Path, world: &World, overwrite: Overwrite) -> Result<(), Failure> {
    let bytes = world.save().map_err(|cause| Failure::about(path, cause))?.to_bytes();
    Output::holding(path, overwrite.only(FileKind::SavedGame), &bytes)?.keep().map(drop)
}
