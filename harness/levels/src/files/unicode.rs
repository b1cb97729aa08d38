//! Text that looks the same is the same, or a message says why not.

use unicode_normalization::UnicodeNormalization;

/// Text in Unicode's composed form, which never changes for a letter once it is in the standard.
pub(crate) fn nfc(text: &str) -> String {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

fn visible(id: &str) -> String {
    let is_unseen = |letter| matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    let seen = id.chars().filter(|&letter| !is_unseen(letter));
    seen.map(|letter| if letter.is_whitespace() { ' ' } else { letter }).collect::<String>().trim().into()
}

/// What two ids share if a person would take them for one. It is for messages, and never decides a level.
pub(crate) fn skeleton(id: &str) -> String {
    visible(id).to_uppercase().to_lowercase()
}

/// Why two ids with one [`skeleton`] differ.
pub(crate) fn explain_confusable(a: &str, b: &str) -> String {
    if visible(a) == visible(b) {
        format!("{a:?} and {b:?} are different ids, because one holds an invisible character or an unusual space")
    } else {
        format!("`{a}` and `{b}` are different ids, because only the letters A to Z ignore case")
    }
}
