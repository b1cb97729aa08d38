//! Text from a file, or a file's name, made safe to show on a terminal.

/// Whether a character could move a terminal's cursor, change its settings or reorder its text.
pub fn is_terminal_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Text on one line, with whatever could steer a terminal spelled out.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_terminal_control(letter) {
            safe.extend(letter.escape_default());
        } else {
            safe.push(letter);
        }
    }
    safe
}
