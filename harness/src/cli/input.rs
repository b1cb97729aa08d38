//! Files that commands are given. One of the wrong kind is called what it is, with what takes it.

use std::path::Path;

use tickwire_levels::internal::FileKind;

use super::Failure;
use crate::files::Source;

/// What is wrong with a file that is plainly of some other kind. What cannot be told is left to its reader.
pub(super) fn wrong_kind(path: &Path, wanted: &[FileKind]) -> Option<String> {
    FileKind::of_file(path).filter(|kind| !wanted.contains(kind)).map(|kind| kind.in_place_of(wanted))
}

pub(super) fn expect_kind(path: &Path, wanted: &[FileKind]) -> Result<(), Failure> {
    wrong_kind(path, wanted).map_or(Ok(()), |message| Err(Failure::about(path, message)))
}

pub(super) fn script(path: &Path) -> Result<Source, Failure> {
    expect_kind(path, &[FileKind::Script])?;
    Ok(Source::read(path)?)
}
