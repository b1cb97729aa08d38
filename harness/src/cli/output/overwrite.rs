//! What an output may replace: a file of its own kind, and nothing that is anyone's work or evidence.

use std::fs::File;
use std::path::{Path, PathBuf};

use tickwire_levels::internal::FileKind;

use super::through_links;
use crate::cli::Failure;

#[derive(Clone, Copy, Default, clap::Args)]
pub(in crate::cli) struct Overwrite {
    /// Replace whatever has an output's name, even a read-only file or one of another kind
    #[arg(long)]
    force: bool,
}

/// What may be under an output's name already.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::cli) enum Replaces {
    /// The name must be free.
    Nothing,
    /// If the name is taken, the output gets another, such as `NAME-2`.
    NothingButRenames,
    /// An empty file or one of this kind, unless it is read-only.
    Only(FileKind),
    Anything,
}

impl Overwrite {
    pub(in crate::cli) fn is_forced(self) -> bool {
        self.force
    }

    pub(in crate::cli) fn unless_forced(self, replaces: Replaces) -> Replaces {
        if self.force { Replaces::Anything } else { replaces }
    }

    /// For a name that the user gave.
    pub(in crate::cli) fn only(self, kind: FileKind) -> Replaces {
        self.unless_forced(Replaces::Only(kind))
    }

    /// For a name that the manual gives, such as `demo.twr`. It goes to the newest file of its kind, and is left to
    /// anything else that has it.
    pub(in crate::cli) fn usual(self, path: &Path, kind: FileKind) -> Replaces {
        let replaces = self.only(kind);
        if path.is_dir() || replaces.check(path).is_err() { Replaces::NothingButRenames } else { replaces }
    }
}

impl Replaces {
    pub(in crate::cli) fn check(self, path: &Path) -> Result<(), Failure> {
        let objection = match self {
            Self::Nothing if path.symlink_metadata().is_ok() => Some("this file already exists".into()),
            Self::Only(kind) => objection(path, kind),
            _ => None,
        };
        objection.map_or(Ok(()), |objection| Err(Self::refusal(path, &objection)))
    }

    pub(in crate::cli) fn refusal(path: &Path, objection: &str) -> Failure {
        Failure::about(path, format_args!("{objection}, so it is kept; choose another name, or pass --force"))
    }
}

/// Why a new file of a kind should not replace what is there.
fn objection(path: &Path, kind: FileKind) -> Option<String> {
    let old = path.metadata().ok().filter(|old| old.is_file())?;
    // Renaming asks nothing of the old file, and root can open any.
    if old.permissions().readonly() || File::options().write(true).open(path).is_err() {
        return Some("this file is read-only".into());
    }
    let found = match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        _ if old.len() > 0 => FileKind::of_file(path),
        // A level can include a file that is still empty.
        Some(extension) if extension == "toml" => Some(FileKind::Level),
        Some(extension) if extension == "script" => Some(FileKind::Script),
        _ => return None,
    };
    match found {
        Some(found) if found == kind => None,
        Some(found) => Some(format!("this is {} and not {}", found.noun(), kind.noun())),
        None => Some(format!("this is not {}", kind.noun())),
    }
}

/// Refuses to write a file that the same command reads, or writes under another option. `--force` does not lift this.
pub(in crate::cli) fn refuse_clashes(inputs: &[Option<&Path>], outputs: &[Option<&Path>]) -> Result<(), Failure> {
    let mut taken: Vec<PathBuf> = inputs.iter().flatten().map(|path| real(path)).collect();
    for path in outputs.iter().flatten().filter(|path| path.is_file() || !path.exists()) {
        if taken.contains(&real(path)) {
            return Err(Failure::about(path, "this command already uses that file, and writing here would destroy it"));
        }
        taken.push(real(path));
    }
    Ok(())
}

/// One spelling for all names of a file, which need not exist yet.
fn real(path: &Path) -> PathBuf {
    let path = Path::new(".").join(through_links(path));
    let in_real_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_real_folder).unwrap_or(path)
}
