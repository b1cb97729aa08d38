//! [`Fx`] as decimal text. How a level's numbers are read decides its hash, so no other crate has a say in it.

use alloc::format;
use core::str::FromStr;
use core::{fmt, iter};

use super::Fx;

/// Ten decimal places tell any two numbers apart, and the whole part has at most ten digits.
const DIGITS: usize = 10;

/// Text that is not a decimal number in the range of [`Fx`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected a decimal number between -2147483647 and 2147483647")]
#[non_exhaustive]
pub struct ParseFxError;

/// Exact decimal parsing: the nearest number, with ties to even. An exponent may follow.
impl FromStr for Fx {
    type Err = ParseFxError;

    fn from_str(text: &str) -> Result<Self, ParseFxError> {
        let (number, exponent) = text.split_once(['e', 'E', '@']).unwrap_or((text, "0"));
        let exponent: i32 = exponent.parse().map_err(|_| ParseFxError)?;
        let unsigned = number.strip_prefix(['+', '-']).unwrap_or(number);
        let (before, after) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = || before.bytes().chain(after.bytes()).map(|byte| u64::from(byte.wrapping_sub(b'0')));
        let count = before.len() + after.len();
        if count == 0 || digits().any(|digit| digit > 9) {
            return Err(ParseFxError);
        }

        // Zeros that the exponent adds change nothing once there are more than `DIGITS` of them.
        let zeros = |wanted: i64| iter::repeat_n(0, wanted.clamp(0, DIGITS as i64 + 1) as usize);
        let point = before.len() as i64 + i64::from(exponent);
        let whole_count = point.clamp(0, count as i64) as usize;
        let whole = digits().take(whole_count).chain(zeros(point - count as i64));
        let whole = whole.fold(0_u64, |sum, digit| sum.saturating_mul(10).saturating_add(digit));

        // The fraction in half steps, rounded down, built from its last digit to its first.
        let (mut halves, mut is_exact) = (0, true);
        for digit in digits().rev().take(count - whole_count).chain(zeros(-point)) {
            let tenfold = halves + (digit << 33);
            (halves, is_exact) = (tenfold / 10, is_exact && tenfold % 10 == 0);
        }
        let steps = halves / 2 + u64::from(halves % 2 == 1 && (!is_exact || halves % 4 == 3));

        let size = (i128::from(whole) << 32) + i128::from(steps);
        let bits = if number.starts_with('-') { -size } else { size };
        i64::try_from(bits).map(Self::from_bits).map_err(|_| ParseFxError)
    }
}

/// `dividend / divisor` to the nearest, with ties to even.
fn nearest(dividend: u128, divisor: u128) -> u128 {
    let (quotient, rest) = (dividend / divisor, dividend % divisor);
    quotient + u128::from(2 * rest + quotient % 2 > divisor)
}

/// The shortest decimal that parses back to the number, or the nearest with as many places as are asked for.
///
/// A sum of tenths is often a step off, so a number that is less than a step from a tenth shows as that tenth. `{:#}` does
/// not do that, and so tells any two numbers apart.
impl fmt::Display for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.to_bits().unsigned_abs();
        let (whole, fraction) = (u128::from(size >> 32), u128::from(size as u32));
        let reads_back = |&places: &usize| {
            let scale = 10_u128.pow(places as u32);
            let shown = nearest(fraction * scale, 1 << 32) << 32;
            let is_near_a_tenth = places == 1 && shown.abs_diff(fraction * scale) < scale;
            nearest(shown, scale) == fraction || is_near_a_tenth && !f.alternate()
        };
        let places = f.precision().or_else(|| (0..DIGITS).find(reads_back)).unwrap_or(DIGITS);

        // A fraction of 32 bits ends after 32 places. A power of ten is a power of five and a shift, which fits.
        let known = places.min(32);
        let scale = 10_u128.pow(known as u32);
        // With no places it is the whole part that a tie makes even.
        let odd = if known == 0 { whole % 2 } else { 0 };
        let scaled = nearest(((odd << 32) + fraction) * 5_u128.pow(known as u32), 1 << (32 - known)) - odd;
        let mut text = format!("{}", whole + scaled / scale);
        if places > 0 {
            text += &format!(".{:0known$}{}", scaled % scale, "0".repeat(places - known));
        }
        f.pad_integral(*self >= Self::ZERO, "", &text)
    }
}

impl fmt::Debug for Fx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
