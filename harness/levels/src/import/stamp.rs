//! An imported level's first line. It holds a checksum of the rest, which tells later whether anyone has edited it.

use super::write::{self, Document};
use crate::files::Source;
use crate::files::kind::IMPORT_MARK;
use crate::files::parse::parse;

/// The first line that version 0.1.0 wrote, which has no checksum.
const UNSTAMPED: &str =
    "# Written by `import`, which will write over it. Edit the source or the mapping, or include this file.";

/// Whose work a level file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Authorship {
    /// `import` did not write it.
    Foreign,
    /// It is as `import` wrote it.
    Unedited,
    /// `import` wrote it, and it has been edited since.
    Edited,
    /// It has no checksum and is laid out as `import` writes, so either a value in it or its source has changed.
    Unsure,
}

pub(super) fn stamped(body: &str) -> String {
    let checksum = &blake3::hash(body.as_bytes()).to_hex()[..8];
    format!("{IMPORT_MARK} ({checksum}). To change it, edit the source or the mapping, or include this file.\n{body}")
}

pub(super) fn is_imported(source: &Source) -> bool {
    source.text().lines().any(|line| line.starts_with(IMPORT_MARK))
}

/// Whose work `old` is. `new` is the text that an import would replace it with.
pub fn authorship(old: &Source, new: &str) -> Authorship {
    let text = old.text();
    match text.split_once('\n') {
        Some((_, body)) if stamped(body) == text => Authorship::Unedited,
        Some((UNSTAMPED, body)) if stamped(body) == new => Authorship::Unedited,
        Some((UNSTAMPED, body)) if has_writers_layout(old, body) => Authorship::Unsure,
        _ if is_imported(old) => Authorship::Edited,
        _ => Authorship::Foreign,
    }
}

/// Whether writing out what a level holds gives its own text again, with a comment above each prop and no other.
fn has_writers_layout(source: &Source, body: &str) -> bool {
    let Ok((level, _)) = parse(source) else { return false };
    let lines: Vec<&str> = body.lines().skip_while(|line| line.starts_with('#')).collect();
    let above_props = lines.array_windows().filter(|[_, line]| *line == "[[prop]]").map(|[above, _]| above);
    let comments: Option<Vec<String>> = above_props.map(|line| line.strip_prefix("# ").map(String::from)).collect();
    let Some(prop_comments) = comments else { return false };
    write::level(&Document { level, prop_comments }, &[]).lines().eq(lines)
}
