//! The one fractional number: 32 bits of whole part and 32 of fraction.
//!
//! Nothing here panics or wraps. Results saturate at `±Fx::MAX` and round toward zero, so negating an operand negates
//! the result exactly and mirrored motion stays mirrored.

use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::wide;

/// A fixed-point number. Arithmetic saturates, rounds toward zero and is defined for every operand.
///
/// ```
/// use tickwire_sim::Fx;
/// let reach: Fx = "2.5".parse()?;
/// assert_eq!(reach * Fx::int(2), Fx::int(5));
/// assert_eq!(reach / Fx::ZERO, Fx::MAX);
/// # Ok::<(), tickwire_sim::ParseFxError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(alias("Fixed", "FixedPoint"))]
pub struct Fx(i64);

impl Fx {
    /// Zero.
    pub const ZERO: Self = Self::from_bits(0);
    /// One.
    pub const ONE: Self = Self::int(1);
    /// The largest number, just under 2<sup>31</sup>. The smallest is its negation.
    pub const MAX: Self = Self::from_bits(i64::MAX);

    /// The number `bits` / 2<sup>32</sup>.
    #[inline]
    pub const fn from_bits(bits: i64) -> Self {
        // i64::MIN has no negation, so it is left out of the range.
        Self(if bits == i64::MIN { -i64::MAX } else { bits })
    }

    /// The number times 2<sup>32</sup>.
    #[inline]
    pub const fn to_bits(self) -> i64 {
        self.0
    }

    /// A whole number.
    #[inline]
    pub const fn int(whole: i32) -> Self {
        Self::from_bits((whole as i64) << 32)
    }

    /// The number nearest to `thousandths` / 1000: the same one that parsing the decimal gives.
    pub const fn milli(thousandths: i32) -> Self {
        let scaled = (thousandths as i64) << 29;
        Self::from_bits((scaled + scaled.signum() * 62) / 125)
    }

    /// `numerator / denominator`, as [`Div`] defines it.
    #[inline]
    pub const fn ratio(numerator: i64, denominator: i64) -> Self {
        if denominator == 0 {
            return Self::from_bits(numerator.signum() * i64::MAX);
        }
        match wide::small_ratio(numerator, denominator) {
            Some(bits) => Self(bits),
            None => Self::large_ratio(numerator, denominator),
        }
    }

    #[cold]
    fn large_product(self, other: Self) -> Self {
        Self::saturate(i128::from(self.0) * i128::from(other.0) / (1 << 32))
    }

    #[inline(never)]
    const fn large_ratio(numerator: i64, denominator: i64) -> Self {
        Self::saturate(((numerator as i128) << 32) / denominator as i128)
    }

    #[inline]
    const fn saturate(bits: i128) -> Self {
        Self(if bits < -i64::MAX as i128 {
            -i64::MAX
        } else if bits > i64::MAX as i128 {
            i64::MAX
        } else {
            bits as i64
        })
    }

    /// A sum or difference. One that is out of range is past the limit on the same side as its first operand.
    #[inline]
    fn unless_too_large(self, bits: Option<i64>) -> Self {
        match bits {
            Some(bits) if bits != i64::MIN => Self(bits),
            _ => {
                core::hint::cold_path();
                Self(if self.to_bits() < 0 { -i64::MAX } else { i64::MAX })
            }
        }
    }

    /// The size of the number, without its sign.
    #[inline]
    pub const fn abs(self) -> Self {
        Self(self.0.abs())
    }

    /// Half of the number.
    #[inline]
    pub const fn half(self) -> Self {
        Self(self.0 / 2)
    }

    /// The number shared out over `parts`, such as a speed over a second's ticks. Zero parts count as one.
    #[inline]
    pub const fn per(self, parts: u32) -> Self {
        Self(self.0 / if parts == 0 { 1 } else { parts as i64 })
    }

    /// The square root, rounded down. Zero for a negative number.
    pub fn sqrt(self) -> Self {
        Self(wide::root((self.to_bits().max(0) as u128) << 32) as i64)
    }

    /// The greatest whole number that is not above this one.
    #[inline]
    pub const fn floor(self) -> i32 {
        (self.to_bits() >> 32) as i32
    }

    /// The whole number nearest to `self * scale`; halves go away from zero.
    pub const fn round_scaled(self, scale: i32) -> i64 {
        let product = self.to_bits() as i128 * scale as i128;
        ((product + product.signum() * (1 << 31)) / (1 << 32)) as i64
    }

    /// The nearest float, for drawing. Never feed it back into the rules.
    #[allow(clippy::disallowed_types, clippy::float_arithmetic)]
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / Self::ONE.0 as f64
    }

    /// The nearest number to a float, for loading, with ties to even. Saturates; not-a-number gives zero.
    #[allow(clippy::disallowed_types, clippy::float_arithmetic)]
    pub fn from_f64(value: f64) -> Self {
        let scaled = value * Self::ONE.0 as f64;
        let bits = scaled as i64;
        let rest = (scaled - bits as f64).abs();
        let away = i64::from(rest > 0.5 || (rest == 0.5 && bits % 2 != 0));
        Self::from_bits(bits.saturating_add(if value < 0.0 { -away } else { away }))
    }
}

impl From<i32> for Fx {
    fn from(whole: i32) -> Self {
        Self::int(whole)
    }
}

impl Add for Fx {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        self.unless_too_large(self.to_bits().checked_add(other.to_bits()))
    }
}

impl Sub for Fx {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.unless_too_large(self.to_bits().checked_sub(other.to_bits()))
    }
}

impl Neg for Fx {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Mul for Fx {
    type Output = Self;
    #[inline]
    fn mul(self, other: Self) -> Self {
        let quick = if wide::IS_COSTLY { wide::small_product(self.0, other.0) } else { wide::product(self.0, other.0) };
        quick.map_or_else(|| self.large_product(other), Self)
    }
}

/// Division by zero gives `±Fx::MAX` by the dividend's sign, and zero for `0 / 0`.
impl Div for Fx {
    type Output = Self;
    #[inline]
    fn div(self, other: Self) -> Self {
        Self::ratio(self.to_bits(), other.to_bits())
    }
}

impl AddAssign for Fx {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Fx {
    #[inline]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
