//! A text file as people really save it: with or without a byte-order mark, in UTF-8 or UTF-16, with any line ending.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tickwire_sim::Severity;

use super::diagnostic::Excerpt;
use super::kind::FileKind;
use super::unicode::nfc;
use super::{Diagnostic, MAX_FILE_BYTES};

const BLOCK_BYTES: usize = 4096;

/// Some text, and the name that messages give it.
#[derive(Clone, Debug)]
#[doc(alias("SourceFile"))]
pub struct Source {
    pub(crate) path: PathBuf,
    text: String,
    line_starts: Vec<usize>,
    /// How many letters come before each [`BLOCK_BYTES`] of the text, once a column of a long line has been wanted.
    letters_before: OnceLock<Vec<usize>>,
    /// Files that it names, which are not to be read from disk.
    beside: Vec<Source>,
    /// Those are all that it can name.
    is_closed: bool,
}

impl Source {
    /// Text from memory. The files that it names are found relative to `name`.
    pub fn new(name: impl Into<PathBuf>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self {
            path: name.into(),
            text,
            line_starts,
            letters_before: OnceLock::new(),
            beside: Vec::new(),
            is_closed: false,
        }
    }

    /// Adds a file from memory that a level includes or lists under `scripts`, by the name that it has there.
    #[must_use]
    pub fn with_file(mut self, name: &str, text: &str) -> Self {
        self.beside.push(Self::new(self.path.with_file_name(name), text));
        self
    }

    /// Gives it all the files that it can name, each by its own path. None is then looked for on disk.
    #[must_use]
    pub fn among(self, files: Vec<Self>) -> Self {
        Self { beside: files, is_closed: true, ..self }
    }

    /// Text from a file.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let unreadable = |cause: io::Error| Diagnostic::about(path, &format_args!("cannot read it: {cause}"));
        let file = File::open(path).map_err(unreadable)?;
        let mut bytes = Vec::new();
        if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES as u64) {
            return Err(too_large(path));
        }
        file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        Self::from_bytes(path, &bytes)
    }

    /// Text from the bytes of a file.
    pub fn from_bytes(path: &Path, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let whole = |message: &dyn Display| Diagnostic::about(path, message);
        if bytes.len() > MAX_FILE_BYTES {
            return Err(too_large(path));
        }
        if let Some(kind) = FileKind::of_magic(bytes) {
            return Err(whole(&format_args!("this is {}; {}", kind.noun(), kind.takers())));
        }
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if !is_malformed {
            return Ok(Self::new(path, &text));
        }
        let good = Self::new(path, text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default());
        let end = good.text.len();
        Err(good.error(end..end, format_args!("the text here is not {}; save the file as UTF-8", encoding.name())))
    }

    /// The path of the file that one of its level's files, in `folder`, names.
    pub(super) fn find(&self, folder: &Path, name: &str) -> PathBuf {
        if !self.is_closed {
            return resolve_path(folder, name);
        }
        let wanted = folder.join(name);
        let files = || self.beside.iter().chain([self]).map(|file| &file.path);
        let loosely = |path: &Path| nfc(&plain(path)).to_lowercase();
        let exact = files().find(|path| plain(path) == plain(&wanted));
        exact.or_else(|| files().find(|path| loosely(path) == loosely(&wanted))).cloned().unwrap_or(wanted)
    }

    /// Another file of its level.
    pub(super) fn other(&self, path: &Path) -> Result<Self, Diagnostic> {
        match self.beside.iter().find(|file| file.path == path) {
            Some(file) => Ok(file.clone()),
            None if self.is_closed => Err(Diagnostic::about(path, &"it is not among the files that were given")),
            None => Self::read(path),
        }
    }

    /// The text, with `\n` for every line ending.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// For text that could not be used as the kind that was wanted: an error that names what it is, if it is another.
    pub(crate) fn wrong_kind(&self, wanted: FileKind) -> Option<Diagnostic> {
        let kind = FileKind::of_text(&self.text).filter(|&kind| kind != wanted)?;
        Some(Diagnostic::about(&self.path, &kind.in_place_of(&[wanted])))
    }

    /// The line that a byte is on, counting from 1.
    pub(crate) fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    fn letters_to(&self, offset: usize) -> usize {
        let block_start = |block: usize| self.text.floor_char_boundary(block * BLOCK_BYTES);
        let letters_before = self.letters_before.get_or_init(|| {
            let mut counts = vec![0];
            for block in 0..self.text.len() / BLOCK_BYTES {
                counts.push(counts[block] + self.text[block_start(block)..block_start(block + 1)].chars().count());
            }
            counts
        });
        letters_before[offset / BLOCK_BYTES] + self.text[block_start(offset / BLOCK_BYTES)..offset].chars().count()
    }

    /// The file's name and a byte's line, as `name:line`.
    pub(crate) fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path.display(), self.line_of(offset))
    }

    pub(crate) fn error(&self, span: Range<usize>, message: impl Display) -> Diagnostic {
        self.diagnostic(Severity::Error, span, message)
    }

    pub(crate) fn diagnostic(&self, severity: Severity, span: Range<usize>, message: impl Display) -> Diagnostic {
        const CONTEXT: usize = 200;
        let start = self.text.floor_char_boundary(span.start);
        let line = self.line_of(start);
        let line_start = self.line_starts[line - 1];
        let line_end = self.line_starts.get(line).map_or(self.text.len(), |next| next - 1);
        // A generated level can be one line of many megabytes, so only the neighbourhood is kept.
        let from = self.text.ceil_char_boundary(line_start.max(start.saturating_sub(CONTEXT)));
        let to = self.text.floor_char_boundary(line_end.min(start + CONTEXT));
        let end = self.text.floor_char_boundary(span.end.clamp(start, to));
        let skipped = if from > line_start { self.letters_to(from) - self.letters_to(line_start) } else { 0 };
        let excerpt = Some(Excerpt { text: self.text[from..to].into(), span: start - from..end - from, skipped });
        Diagnostic { severity, line: Some(line), excerpt, ..Diagnostic::about(&self.path, &message) }
    }
}

fn too_large(path: &Path) -> Diagnostic {
    Diagnostic::about(path, &format_args!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20))
}

/// A path with its slashes one way, and with no `.` or `..` that can be left out.
fn plain(path: &Path) -> String {
    let path = path.to_string_lossy();
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !["", "."].contains(part)) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// The file that another file in `folder` names, whichever system wrote the name.
///
/// Slashes may lean either way. A part that is not found as written may differ in letter case or Unicode form, as it
/// can on Windows and macOS, if only one file fits.
pub(crate) fn resolve_path(folder: &Path, name: &str) -> PathBuf {
    let name = name.replace('\\', "/");
    let loosely = |name: &std::ffi::OsStr| nfc(&name.to_string_lossy()).to_lowercase();
    Path::new(&name).components().fold(folder.to_owned(), |folder, part| {
        let written = folder.join(part);
        if written.exists() {
            return written;
        }
        let files =
            Path::new(".").join(&folder).read_dir().into_iter().flatten().flatten().map(|file| file.file_name());
        match &files.filter(|file| loosely(file) == loosely(part.as_os_str())).collect::<Vec<_>>()[..] {
            [only] => folder.join(only),
            _ => written,
        }
    })
}
