//! Files that commands write. Each is built beside its final name, synced, and renamed when whole, so a command that
//! fails or is killed never leaves half a file in place of a good one.
//!
//! What a file may replace is checked when it is begun, and again just before it takes its name.

mod folder;
mod overwrite;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub(super) use self::folder::{DEFAULT_FOLDER, OutFolder};
pub(super) use self::overwrite::{Overwrite, Replaces, refuse_clashes};
use super::{Failure, note};

/// As many links in a row as Linux follows.
const MOST_LINKS: usize = 40;

pub(super) struct Output {
    /// The name that it was asked for under.
    path: PathBuf,
    replaces: Replaces,
    /// A device or a pipe has none, since it cannot be renamed over.
    partial: Option<Partial>,
}

/// A file while it is being written.
struct Partial {
    path: PathBuf,
    file: File,
    /// What it is renamed to. Writing through a link keeps the link.
    target: PathBuf,
}

fn cannot_write(path: &Path, cause: &io::Error) -> Failure {
    Failure::about(path, format_args!("cannot write it: {cause}"))
}

/// Where a name leads, even if nothing is there yet.
fn through_links(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS + 1).last().unwrap_or_default()
}

/// Makes an empty file under the first of `a.txt`, `a-2.txt`, `a-3.txt` and so on that nothing has, even if another
/// process is doing the same.
fn claim_free_name(path: &Path) -> io::Result<(PathBuf, File)> {
    let mut name = path.to_owned();
    let mut number = 1_u64;
    loop {
        match File::create_new(&name) {
            Ok(file) => return Ok((name, file)),
            Err(_) if name.symlink_metadata().is_ok() => number += 1,
            Err(cause) => return Err(cause),
        }
        let mut stem = path.file_stem().unwrap_or_default().to_owned();
        stem.push(format!("-{number}"));
        name = path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default());
    }
}

impl Partial {
    fn beside(target: PathBuf) -> io::Result<Self> {
        let name = target.file_name().unwrap_or_default().as_encoded_bytes();
        if name.is_empty() || !target.as_os_str().as_encoded_bytes().ends_with(name) {
            return Err(io::Error::other("that is not a file's name"));
        }
        let (path, file) = claim_free_name(&target.with_added_extension(format!("{}.partial", std::process::id())))?;
        if let Some(old) = target.metadata().ok().filter(|old| old.is_file() && !old.permissions().readonly()) {
            // Not every file system has permissions.
            let _ = file.set_permissions(old.permissions());
        }
        Ok(Self { path, file, target })
    }

    fn sync(&self) -> io::Result<()> {
        match self.file.sync_all() {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput) => Ok(()),
            synced => synced,
        }
    }

    fn rename(&self) -> io::Result<()> {
        fs::rename(&self.path, &self.target)?;
        // This makes the new name last. Not every system can sync a folder, and the file is whole either way.
        let _ = File::open(Path::new(".").join(&self.target).with_file_name("")).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Output {
    pub(super) fn create(path: &Path, replaces: Replaces) -> Result<(Self, File), Failure> {
        let unwritable = |cause| cannot_write(path, &cause);
        let mut output = Self { path: path.into(), replaces, partial: None };
        replaces.check(path)?;
        let target = match replaces {
            Replaces::NothingButRenames => path.into(),
            _ if path.metadata().is_ok_and(|found| !found.is_file()) => {
                return Ok((output, File::create(path).map_err(unwritable)?));
            }
            _ => through_links(path),
        };
        let file = output.partial.insert(Partial::beside(target).map_err(unwritable)?).file.try_clone();
        Ok((output, file.map_err(unwritable)?))
    }

    /// For a file that is written only after a run: fails now if it would fail then.
    pub(super) fn probe(path: &Path, replaces: Replaces) -> Result<(), Failure> {
        // Opening and closing a pipe would tell its reader that there is no more.
        let is_pipe_or_device = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
        if is_pipe_or_device { Ok(()) } else { Self::create(path, replaces).map(drop) }
    }

    /// Writes all of a file, which takes its name when it is [kept](Self::keep).
    pub(super) fn holding(path: &Path, replaces: Replaces, bytes: &[u8]) -> Result<Self, Failure> {
        let (output, mut file) = Self::create(path, replaces)?;
        file.write_all(bytes).map_err(|cause| output.failure(&cause))?;
        Ok(output)
    }

    pub(super) fn failure(&self, cause: &io::Error) -> Failure {
        cannot_write(&self.path, cause)
    }

    /// For a replay whose writing may have failed part of the way. It takes the name unless a file has that already
    /// and this one is cut short; then it stays beside it.
    pub(super) fn keep_what_is_whole(self) -> Result<PathBuf, Failure> {
        let summarise = |partial: &Partial| tickwire_replay::summarise(io::BufReader::new(File::open(&partial.path)?));
        match self.partial.as_ref().map(summarise) {
            Some(Ok(summary)) if summary.last_hash.is_none() && self.path.exists() => {
                Err(self.leave_beside("the cut replay"))
            }
            Some(Err(cause)) => Err(Failure::about(&self.path, format_args!("nothing was recorded: {cause}"))),
            _ => self.keep(),
        }
    }

    fn leave_beside(mut self, what: &str) -> Failure {
        let kept = self.partial.take().map(|partial| partial.path).unwrap_or_default();
        Failure::about(&self.path, format_args!("it is untouched; {what} is {}", kept.display()))
    }

    /// Gives the file its name, and says what that is. Flush it first.
    pub(super) fn keep(mut self) -> Result<PathBuf, Failure> {
        let Some(partial) = &mut self.partial else { return Ok(self.path.clone()) };
        partial.sync().map_err(|cause| cannot_write(&self.path, &cause))?;
        if let Err(refusal) = self.replaces.check(&self.path) {
            return Err(refusal.followed_by(self.leave_beside("the new file")));
        }
        if self.replaces == Replaces::NothingButRenames {
            self.path = claim_free_name(&self.path).map_err(|cause| cannot_write(&self.path, &cause))?.0;
            partial.target.clone_from(&self.path);
        }
        partial.rename().map_err(|cause| cannot_write(&self.path, &cause))?;
        self.partial = None;
        Ok(self.path.clone())
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        let Some(Partial { path, .. }) = self.partial.take() else { return };
        // The replay of a run that ended in a panic is the way to find its cause.
        if std::thread::panicking() && path.metadata().is_ok_and(|file| file.len() > 0) {
            note(format_args!("what was written before the panic is in {}", path.display()));
        } else {
            let _ = fs::remove_file(path);
        }
    }
}
