//! The folder of `--out`, where a command names files itself. They are evidence, so none replaces an earlier one.

use std::fs;
use std::path::{Path, PathBuf};

use tickwire_replay::Report;

use super::{Output, Overwrite, Partial, Replaces, refuse_clashes};
use crate::cli::{Failure, note};

pub(in crate::cli) const DEFAULT_FOLDER: &str = "tickwire-out";

#[derive(Clone, Copy)]
pub(in crate::cli) struct OutFolder<'a> {
    pub(in crate::cli) path: &'a Path,
    pub(in crate::cli) overwrite: Overwrite,
}

impl OutFolder<'_> {
    pub(in crate::cli) fn make(self) -> Result<(), Failure> {
        let made = fs::create_dir_all(self.path);
        made.map_err(|cause| Failure::about(self.path, format_args!("cannot make the folder: {cause}")))
    }

    /// For a run that writes here only if something goes wrong. It leaves nothing behind.
    ///
    /// The default folder gets only a warning, since nobody asked for it and most runs never need it.
    pub(in crate::cli) fn probe(self) -> Result<(), Failure> {
        let nearest = self.path.ancestors().find(|folder| folder.symlink_metadata().is_ok()).unwrap_or(Path::new(""));
        let tried = Partial::beside(nearest.join(DEFAULT_FOLDER)).and_then(|partial| fs::remove_file(partial.path));
        let Err(cause) = tried else { return Ok(()) };
        let failure = Failure::about(self.path, format_args!("cannot write there: {cause}; name another with --out"));
        if self.path != Path::new(DEFAULT_FOLDER) {
            return Err(failure);
        }
        note(format_args!("warning: {}", failure.message()));
        Ok(())
    }

    /// Writes a file under a name like this one, which is never that of one of the command's `inputs`.
    pub(in crate::cli) fn write(self, name: &str, bytes: &[u8], inputs: &[Option<&Path>]) -> Result<PathBuf, Failure> {
        self.make()?;
        let path = self.path.join(name);
        let is_forced = self.overwrite.is_forced() && !path.is_dir() && refuse_clashes(inputs, &[Some(&path)]).is_ok();
        Output::holding(&path, if is_forced { Replaces::Anything } else { Replaces::NothingButRenames }, bytes)?.keep()
    }

    /// Writes a report under a name that has its tick and the seat of the peer that made it.
    pub(in crate::cli) fn write_report(self, report: &Report) -> Result<PathBuf, Failure> {
        let peer = report.sides[0].seat.map_or_else(|| "server".into(), |seat| format!("peer{seat}"));
        let name = format!("desync-{}-{peer}.twd", report.tick);
        let mut bytes = Vec::new();
        report.write(&mut bytes).map_err(|cause| super::cannot_write(&self.path.join(&name), &cause))?;
        self.write(&name, &bytes, &[])
    }
}
