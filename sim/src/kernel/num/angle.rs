//! Angles as 65,536ths of a turn, with trigonometry in integers only.
//!
//! Zero points along +x and a quarter turn along +y. Every function folds its argument into the first eighth or
//! quarter of the circle, so mirrored angles give exactly mirrored results.

use serde::{Deserialize, Serialize};

use super::{Fx, Vec3};

const QUARTER: u16 = 1 << 14;
/// Half of pi, times 2^32.
const HALF_PI_BITS: i64 = 6_746_518_852;

/// A direction on the ground, in 65,536ths of a turn anticlockwise from +x.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Angle(pub u16);

impl Angle {
    /// The angle nearest to so many degrees.
    pub fn degrees(degrees: Fx) -> Self {
        Self((degrees / Fx::int(360)).round_scaled(1 << 16) as u16)
    }

    /// The angle in degrees, from 0 up to 360.
    pub fn to_degrees(self) -> Fx {
        Fx::ratio(i64::from(self.0) * 360, 1 << 16)
    }

    /// The sine, within 10<sup>-8</sup> of the true value and exact at quarter turns.
    pub fn sin(self) -> Fx {
        let within = self.0 % QUARTER;
        match self.0 / QUARTER {
            0 => quarter_sine(within),
            1 => quarter_sine(QUARTER - within),
            2 => -quarter_sine(within),
            _ => -quarter_sine(QUARTER - within),
        }
    }

    /// The cosine, as accurate as [`sin`](Self::sin).
    pub fn cos(self) -> Fx {
        Self(self.0.wrapping_add(QUARTER)).sin()
    }

    /// The level vector of length one that points this way.
    pub fn direction(self) -> Vec3 {
        Vec3::flat(self.cos(), self.sin())
    }

    /// The angle at which `direction` points on the ground, within one step. Zero for a vertical or zero vector.
    pub fn of(direction: Vec3) -> Self {
        let x = direction.x.abs();
        let y = direction.y.abs();
        let folded = if y <= x { eighth_arctangent(y / x) } else { QUARTER - eighth_arctangent(x / y) };
        let upper = if direction.x < Fx::ZERO { 2 * QUARTER - folded } else { folded };
        Self(if direction.y < Fx::ZERO { upper.wrapping_neg() } else { upper })
    }

    /// The smaller angle between two directions: at most half a turn.
    pub fn between(self, other: Self) -> Self {
        Self((self.0.wrapping_sub(other.0) as i16).unsigned_abs())
    }
}

/// Taylor's series to the 13th power, nested so that every term is positive.
fn quarter_sine(steps: u16) -> Fx {
    if steps == QUARTER {
        return Fx::ONE;
    }
    let radians = Fx::from_bits(HALF_PI_BITS * i64::from(steps) / i64::from(QUARTER));
    let squared = radians * radians;
    let series = [156, 110, 72, 42, 20, 6]
        .into_iter()
        .fold(Fx::ONE, |inner, divisor: i64| Fx::ONE - Fx::from_bits((squared * inner).to_bits() / divisor));
    (radians * series).min(Fx::ONE)
}

/// Euler's series, whose terms at least halve for a slope from 0 to 1.
fn eighth_arctangent(slope: Fx) -> u16 {
    let squared = slope * slope;
    let shrink = squared / (Fx::ONE + squared);
    let mut term = slope / (Fx::ONE + squared);
    let mut radians = term;
    for n in 1..20 {
        term = Fx::from_bits((term * shrink).to_bits() * (2 * n) / (2 * n + 1));
        radians += term;
    }
    ((radians.to_bits() * i64::from(QUARTER) + HALF_PI_BITS / 2) / HALF_PI_BITS) as u16
}
