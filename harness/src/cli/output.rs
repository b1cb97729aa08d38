//! Files that commands write. Each is built beside its final name and renamed when whole, so a command that fails or
//! is killed never leaves half a file in place of a good one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Failure, note};

pub(super) struct Output {
    path: PathBuf,
    /// Where it is being written, unless that is `path` itself: a device or a pipe cannot be renamed over.
    partial: Option<PathBuf>,
}

impl Output {
    pub(super) fn create(path: &Path) -> Result<(Self, File), Failure> {
        let is_special = fs::metadata(path).is_ok_and(|found| !found.is_file());
        // Writing through a link keeps the link.
        let path = if path.is_symlink() && !is_special {
            path.canonicalize().unwrap_or_else(|_| path.into())
        } else {
            path.into()
        };
        let output = Self {
            partial: (!is_special).then(|| path.with_added_extension(format!("{}.partial", std::process::id()))),
            path,
        };
        let file =
            File::create(output.partial.as_ref().unwrap_or(&output.path)).map_err(|cause| output.failure(&cause))?;
        Ok((output, file))
    }

    /// Writes all of a file or none of it.
    pub(super) fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        let (output, mut file) = Self::create(path)?;
        file.write_all(bytes).map_err(|cause| output.failure(&cause))?;
        output.keep()
    }

    pub(super) fn failure(&self, cause: &io::Error) -> Failure {
        Failure::about(&self.path, format_args!("cannot write it: {cause}"))
    }

    /// For a replay whose writing may have failed part of the way. It takes the name unless a file has that already
    /// and this one is cut short; then it stays beside it.
    pub(super) fn keep_what_is_whole(mut self) -> Result<(), Failure> {
        let summary =
            self.partial.as_ref().map(|partial| tickwire_replay::summarise(io::BufReader::new(File::open(partial)?)));
        match summary {
            Some(Ok(summary)) if summary.last_hash.is_none() && self.path.exists() => {
                let kept = self.partial.take().unwrap_or_default();
                Err(Failure::about(&self.path, format_args!("it is untouched; the cut replay is {}", kept.display())))
            }
            Some(Err(cause)) => Err(Failure::about(&self.path, format_args!("nothing was recorded: {cause}"))),
            _ => self.keep(),
        }
    }

    /// Gives the file its name. Flush it first.
    pub(super) fn keep(mut self) -> Result<(), Failure> {
        self.partial
            .as_ref()
            .map_or(Ok(()), |partial| fs::rename(partial, &self.path))
            .map_err(|cause| self.failure(&cause))?;
        self.partial = None;
        Ok(())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        match &self.partial {
            // The replay of a run that ended in a panic is the way to find its cause.
            Some(partial) if std::thread::panicking() && partial.metadata().is_ok_and(|file| file.len() > 0) => {
                note(format_args!("what was written before the panic is in {}", partial.display()));
            }
            Some(partial) => _ = fs::remove_file(partial),
            None => {}
        }
    }
}

/// Refuses to write a file that the same command reads, or writes under another option.
pub(super) fn refuse_clashes(inputs: &[Option<&Path>], outputs: &[Option<&Path>]) -> Result<(), Failure> {
    let real = |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into());
    let mut taken: Vec<PathBuf> = inputs.iter().flatten().map(|path| real(path)).collect();
    for path in outputs.iter().flatten().filter(|path| path.is_file() || !path.exists()) {
        if taken.contains(&real(path)) {
            return Err(Failure::about(path, "this command already uses that file, and writing here would destroy it"));
        }
        taken.push(real(path));
    }
    Ok(())
}
