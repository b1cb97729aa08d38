//! A text file as people really save it: with or without a byte-order mark, in UTF-8 or UTF-16, with any line ending.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use tickwire_sim::Severity;

use super::kind::FileKind;
use super::unicode::nfc;
use super::{Diagnostic, MAX_FILE_BYTES};

/// Some text, and the name that messages give it.
#[derive(Clone, Debug)]
#[doc(alias("SourceFile"))]
pub struct Source {
    pub(crate) path: PathBuf,
    text: String,
    line_starts: Vec<usize>,
    /// Files that it names, which are not to be read from disk.
    pub(super) beside: Vec<Source>,
}

impl Source {
    /// Text from memory. The files that it names are found relative to `name`.
    pub fn new(name: impl Into<PathBuf>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { path: name.into(), text, line_starts, beside: Vec::new() }
    }

    /// Adds a file from memory that a level includes or lists under `scripts`, by the name that it has there.
    #[must_use]
    pub fn with_file(mut self, name: &str, text: &str) -> Self {
        self.beside.push(Self::new(self.path.with_file_name(name), text));
        self
    }

    /// Text from a file.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let whole = |message: &dyn Display| Diagnostic::about(path, message);
        let too_large = || whole(&format_args!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20));
        let unreadable = |cause: io::Error| whole(&format_args!("cannot read it: {cause}"));
        let file = File::open(path).map_err(unreadable)?;
        let mut bytes = Vec::new();
        if file.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES as u64) {
            return Err(too_large());
        }
        if file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)? > MAX_FILE_BYTES {
            return Err(too_large());
        }
        if let Some(kind) = FileKind::of_magic(&bytes) {
            return Err(whole(&format_args!("this is {}; {}", kind.noun(), kind.takers())));
        }
        let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if !is_malformed {
            return Ok(Self::new(path, &text));
        }
        let good = Self::new(path, text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default());
        let end = good.text.len();
        Err(good.error(end..end, format_args!("the text here is not {}; save the file as UTF-8", encoding.name())))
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
        let line_end = self.line_starts.get(line).map_or(self.text.len(), |next| next - 1);
        // A generated level can be one line of many megabytes, so only the neighbourhood is kept.
        let from = self.text.ceil_char_boundary(self.line_starts[line - 1].max(start.saturating_sub(CONTEXT)));
        let to = self.text.floor_char_boundary(line_end.min(start + CONTEXT));
        let end = self.text.floor_char_boundary(span.end.clamp(start, to));
        let excerpt = Some((self.text[from..to].to_owned(), start - from..end - from));
        Diagnostic { severity, line: Some(line), excerpt, ..Diagnostic::about(&self.path, &message) }
    }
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
