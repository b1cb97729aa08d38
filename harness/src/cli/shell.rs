//! Words for the commands that are suggested, so that a POSIX shell passes each on as it is.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use tickwire_levels::internal::is_terminal_control;

/// A path that cannot be taken for an option.
pub(super) fn as_argument(path: &Path) -> PathBuf {
    if path.as_os_str().as_encoded_bytes().starts_with(b"-") { Path::new(".").join(path) } else { path.into() }
}

/// A path as it would be typed in a command.
pub(super) fn quoted(path: &Path) -> String {
    word(as_argument(path))
}

/// Any argument as it would be typed.
pub(super) fn word(argument: impl AsRef<OsStr>) -> String {
    let argument = argument.as_ref();
    let is_plain =
        |letter: char| letter.is_alphanumeric() || "._-:".contains(letter) || std::path::is_separator(letter);
    match argument.to_str().filter(|text| !text.contains(is_terminal_control)) {
        Some(text) if !text.is_empty() && text.chars().all(is_plain) => text.into(),
        Some(text) => format!("'{}'", text.replace('\'', r"'\''")),
        None => {
            let spelled = |&byte: &u8| match byte {
                b' '..=b'~' if byte != b'\'' && byte != b'\\' => char::from(byte).to_string(),
                _ => format!("\\{byte:03o}"),
            };
            format!("$'{}'", argument.as_encoded_bytes().iter().map(spelled).collect::<String>())
        }
    }
}
