//! Desync reports as files.

use std::fs;
use std::path::{Path, PathBuf};

use tickwire_replay::Report;

use super::Failure;
use super::output::Output;

pub(super) fn make_folder(folder: &Path) -> Result<(), Failure> {
    fs::create_dir_all(folder).map_err(|cause| Failure::about(folder, format_args!("cannot make the folder: {cause}")))
}

/// Writes a report under a name that has its tick and the seat of the peer that made it.
pub(super) fn write(folder: &Path, report: &Report) -> Result<PathBuf, Failure> {
    make_folder(folder)?;
    let peer = report.sides[0].seat.map_or_else(|| "server".into(), |seat| format!("peer{seat}"));
    let path = folder.join(format!("desync-{}-{peer}.twd", report.tick));
    let (output, file) = Output::create(&path)?;
    report.write(file).map_err(|cause| output.failure(&cause))?;
    output.keep().map(|()| path)
}
