//! Long lists of whole numbers as text, so that they take no more memory than they do of the page.
//!
//! Each number is its difference from the one above it, in the base 64 VLQ of source maps. `page/packed.js` reads them.

use serde::Serialize;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Rows of `N` numbers.
#[derive(Clone, Serialize)]
#[serde(transparent)]
pub(super) struct Packed<const N: usize> {
    text: String,
    #[serde(skip)]
    last: Option<[i64; N]>,
}

impl<const N: usize> Default for Packed<N> {
    fn default() -> Self {
        Self { text: String::new(), last: None }
    }
}

impl<const N: usize> Packed<N> {
    pub(super) fn last(&self) -> Option<[i64; N]> {
        self.last
    }

    pub(super) fn push(&mut self, row: [i64; N]) {
        for (number, above) in row.into_iter().zip(self.last.unwrap_or([0; N])) {
            let mut rest = number.abs_diff(above) << 1 | u64::from(number < above);
            while rest >= 32 {
                self.text.push(DIGITS[32 + (rest % 32) as usize].into());
                rest /= 32;
            }
            self.text.push(DIGITS[rest as usize].into());
        }
        self.last = Some(row);
    }
}

/// Adds up to six flags as one digit, the first in its lowest bit.
pub(super) fn push_flags(text: &mut String, flags: impl DoubleEndedIterator<Item = bool>) {
    text.push(DIGITS[flags.rev().fold(0, |bits, flag| bits << 1 | usize::from(flag))].into());
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_are_written_as_in_source_maps() {
        let mut packed = Packed::default();
        packed.push([0, 16, -1]);
        packed.push([123, 16, 0]);
        assert_eq!(packed.text, "AgBD2HAC");
    }
}
