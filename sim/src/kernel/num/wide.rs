//! What needs 128 bits, done with 64 wherever that gives the same answer. The compiler would call its library for each.

/// Whether even a 128-bit product is such a call, as in WebAssembly.
pub(super) const IS_COSTLY: bool = cfg!(target_pointer_width = "32");

#[inline(always)]
const fn fits(number: i64, bits: u32) -> bool {
    (number.wrapping_add(1 << bits) as u64) < 2 << bits
}

/// `(numerator << 32) / denominator`, unless one is large. The denominator is not zero.
#[inline(always)]
pub(super) const fn small_ratio(numerator: i64, denominator: i64) -> Option<i64> {
    if !fits(numerator, 46) || !fits(denominator, 46) {
        return None;
    }
    let (high, rest) = ((numerator << 16).wrapping_div(denominator), (numerator << 16).wrapping_rem(denominator));
    if fits(high, 46) { Some((high << 16) + (rest << 16).wrapping_div(denominator)) } else { None }
}

/// `a * b / 2^32`, unless that is large.
#[inline(always)]
pub(super) const fn product(a: i64, b: i64) -> Option<i64> {
    let whole = a as i128 * b as i128;
    let high = (whole >> 64) as i64;
    if fits(high, 29) { Some(((whole + (high >> 63) as u32 as i128) >> 32) as i64) } else { None }
}

/// The same by halves, unless one is large.
#[inline(always)]
pub(super) const fn small_product(a: i64, b: i64) -> Option<i64> {
    if !fits(a, 46) || !fits(b, 46) {
        return None;
    }
    let (a_low, b_low) = (a as u32 as u64, b as u32 as u64);
    let low = a_low * b_low;
    let floor = (a >> 32) * b + (b >> 32) * a_low as i64 + (low >> 32) as i64;
    Some(floor + (floor < 0 && low as u32 != 0) as i64)
}

#[inline(always)]
pub(super) const fn square(number: u64) -> u128 {
    if IS_COSTLY { square_by_halves(number) } else { number as u128 * number as u128 }
}

#[inline(always)]
const fn square_by_halves(number: u64) -> u128 {
    let (high, low) = (number >> 32, number as u32 as u64);
    (((high * high) as u128) << 64 | (low * low) as u128) + (((high * low) as u128) << 33)
}

/// For each top byte of a number, a little more than the top of its root.
const FIRST_GUESSES: [u16; 256] = {
    let mut guesses = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        guesses[byte] = ((byte as u32 + 1) << 8).isqrt() as u16 + 1;
        byte += 1;
    }
    guesses
};

/// The square root, rounded down: Newton's method for the top half, and one step of Zimmermann's for the rest.
#[inline(never)]
pub(super) fn root(number: u128) -> u64 {
    if number == 0 {
        return 0;
    }
    let halvings = number.leading_zeros() / 2;
    let scaled = number << (2 * halvings);
    let (high, low) = ((scaled >> 64) as u64, scaled as u64);
    let mut top = u64::from(FIRST_GUESSES[(high >> 56) as usize]) << 24;
    for _ in 0..3 {
        top = (top + high / top) >> 1;
    }
    top = top.min(u32::MAX.into());
    top -= u64::from(top * top > high);
    let root = (top << 32).saturating_add(((high - top * top) << 31 | low >> 33) / top);
    (root - u64::from(square(root) > scaled)) >> halvings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::dice::Dice;

    /// Numbers of every width, many of them next to a power of two.
    fn numbers() -> impl Iterator<Item = [i64; 2]> {
        let mut dice = Dice::new(1, "test", "wide", 0);
        let mut any = move || {
            let random = i64::from(dice.below(u32::MAX)) << 32 | i64::from(dice.below(u32::MAX));
            let bits = [random, i64::MAX, i64::MIN][dice.below(3) as usize] >> dice.below(64);
            bits.saturating_add(i64::from(dice.below(3)) - 1)
        };
        (0..300_000).map(move |_| [any(), any()])
    }

    #[test]
    fn each_gives_what_128_bits_do() {
        let mut small = 0;
        for [a, b] in numbers() {
            let (wide_a, wide_b) = (i128::from(a), i128::from(b));
            for product in [product(a, b), small_product(a, b)].into_iter().flatten() {
                assert_eq!(i128::from(product), wide_a * wide_b / (1 << 32), "{a} * {b}");
                small += 1;
            }
            if let Some(ratio) = (b != 0).then(|| small_ratio(a, b)).flatten() {
                assert_eq!(i128::from(ratio), (wide_a << 32) / wide_b, "{a} / {b}");
                small += 1;
            }
            let square = u128::from(a as u64).pow(2);
            assert_eq!(square_by_halves(a as u64), square);
            for number in [square, square.wrapping_sub(1), square + 1, (wide_a << 64 ^ wide_b) as u128] {
                assert_eq!(u128::from(root(number)), number.isqrt(), "{number}");
            }
        }
        assert!(small > 200_000);
    }
}
