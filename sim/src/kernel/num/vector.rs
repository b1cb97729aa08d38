//! Points and offsets in metres: x and y on the ground, z up.

use core::fmt;
use core::iter::Sum;
use core::ops::{Add, AddAssign, Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Sub, SubAssign};

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Fx, wide};

/// A point or offset in metres. A file writes it as `[x, y]` or `[x, y, z]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vec3 {
    /// East.
    pub x: Fx,
    /// North.
    pub y: Fx,
    /// Up.
    pub z: Fx,
}

impl Vec3 {
    /// The origin.
    pub const ZERO: Self = Self::flat(Fx::ZERO, Fx::ZERO);

    /// A vector from its three parts.
    #[inline]
    pub const fn new(x: Fx, y: Fx, z: Fx) -> Self {
        Self { x, y, z }
    }

    /// A vector with z at zero.
    #[inline]
    pub const fn flat(x: Fx, y: Fx) -> Self {
        Self { x, y, z: Fx::ZERO }
    }

    /// A vector straight up.
    #[inline]
    pub const fn up(z: Fx) -> Self {
        Self { x: Fx::ZERO, y: Fx::ZERO, z }
    }

    /// The part of it that lies along the ground.
    #[inline]
    #[must_use]
    pub const fn horizontal(self) -> Self {
        Self::flat(self.x, self.y)
    }

    /// The cross product.
    #[must_use]
    pub fn cross(self, other: Self) -> Self {
        let Self { x, y, z } = self;
        Self::new(y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x)
    }

    /// The vector of length one that points the same way, or zero for zero.
    ///
    /// ```
    /// # use tickwire_sim::{Fx, Vec3};
    /// let mut way = Vec3::flat(Fx::int(-6), Fx::ZERO).normalised();
    /// way *= Fx::int(4);
    /// assert_eq!(way / Fx::int(2), Vec3::flat(Fx::int(-2), Fx::ZERO));
    /// ```
    #[must_use]
    #[doc(alias("normalized", "normalize", "unit"))]
    pub fn normalised(self) -> Self {
        // Scaled first, since the length of a tiny vector is coarse and that of a huge one saturates.
        let scaled = self / self.x.abs().max(self.y.abs()).max(self.z.abs());
        scaled / scaled.length()
    }

    /// How far it is to another point.
    pub fn distance(self, other: Self) -> Fx {
        (other - self).length()
    }

    /// The point a share of the way to another.
    #[must_use]
    pub fn lerp(self, other: Self, share: Fx) -> Self {
        self + (other - self) * share
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Self) -> Fx {
        let level = self.x * other.x + self.y * other.y;
        // Most vectors are level, here and below.
        if self.z == Fx::ZERO { level } else { level + self.z * other.z }
    }

    /// The length, rounded down. Unlike the root of a dot product, it does not saturate for long vectors.
    pub fn length(self) -> Fx {
        Fx::from_bits(i64::try_from(wide::root(self.exact_square())).unwrap_or(i64::MAX))
    }

    /// Whether the length is at most `limit`, decided exactly and without a square root.
    #[inline]
    pub fn is_within(self, limit: Fx) -> bool {
        limit >= Fx::ZERO && self.exact_square() <= square(limit)
    }

    /// The vector, shortened to `limit` if it is longer.
    #[inline]
    pub fn clamp_length(self, limit: Fx) -> Self {
        if self.is_within(limit) { self } else { self.with_length(limit) }
    }

    fn with_length(self, limit: Fx) -> Self {
        self / self.length() * limit
    }

    #[inline]
    fn exact_square(self) -> u128 {
        square(self.x) + square(self.y) + square(self.z)
    }

    #[inline]
    pub(crate) fn zip(self, other: Self, join: impl Fn(Fx, Fx) -> Fx) -> Self {
        Self::new(join(self.x, other.x), join(self.y, other.y), join(self.z, other.z))
    }
}

#[inline]
fn square(number: Fx) -> u128 {
    wide::square(number.to_bits().unsigned_abs())
}

impl Add for Vec3 {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, Fx::add)
    }
}

impl Sub for Vec3 {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, Fx::sub)
    }
}

impl Neg for Vec3 {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

// There is no `Fx * Vec3`: with a second `Mul` for `Fx`, a game's `number * other.into()` would no longer compile.
impl Mul<Fx> for Vec3 {
    type Output = Self;
    #[inline]
    fn mul(self, scale: Fx) -> Self {
        Self::new(self.x * scale, self.y * scale, if self.z == Fx::ZERO { self.z } else { self.z * scale })
    }
}

impl Div<Fx> for Vec3 {
    type Output = Self;
    #[inline]
    fn div(self, divisor: Fx) -> Self {
        Self::new(self.x / divisor, self.y / divisor, if self.z == Fx::ZERO { self.z } else { self.z / divisor })
    }
}

macro_rules! assigning {
    ($($operator:ident<$other:ty> $assign:ident $plain:ident for $own:ty;)*) => {$(
        impl $operator<$other> for $own {
            #[inline]
            fn $assign(&mut self, other: $other) {
                *self = self.$plain(other);
            }
        }
    )*};
}

assigning! {
    AddAssign<Vec3> add_assign add for Vec3;
    SubAssign<Vec3> sub_assign sub for Vec3;
    MulAssign<Fx> mul_assign mul for Vec3;
    DivAssign<Fx> div_assign div for Vec3;
    MulAssign<Fx> mul_assign mul for Fx;
    DivAssign<Fx> div_assign div for Fx;
}

impl Sum for Vec3 {
    fn sum<I: Iterator<Item = Self>>(vectors: I) -> Self {
        vectors.fold(Self::ZERO, Self::add)
    }
}

/// One of the three directions of space.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Axis {
    X,
    Y,
    Z,
}

impl Axis {
    pub(crate) const ALL: [Self; 3] = [Self::X, Self::Y, Self::Z];

    /// The vector that goes so far along it.
    #[inline]
    pub(crate) fn vector(self, length: Fx) -> Vec3 {
        let mut vector = Vec3::ZERO;
        vector[self] = length;
        vector
    }
}

impl Index<Axis> for Vec3 {
    type Output = Fx;
    #[inline]
    fn index(&self, axis: Axis) -> &Fx {
        match axis {
            Axis::X => &self.x,
            Axis::Y => &self.y,
            Axis::Z => &self.z,
        }
    }
}

impl IndexMut<Axis> for Vec3 {
    #[inline]
    fn index_mut(&mut self, axis: Axis) -> &mut Fx {
        match axis {
            Axis::X => &mut self.x,
            Axis::Y => &mut self.y,
            Axis::Z => &mut self.z,
        }
    }
}

impl fmt::Display for Vec3 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        // What rounds to zero would otherwise keep its minus sign.
        let rounds_to_zero = |part: Fx| digits < 10 && part.round_scaled(10_i32.pow(digits as u32)) == 0;
        let [x, y, z] = [self.x, self.y, self.z].map(|part| if rounds_to_zero(part) { Fx::ZERO } else { part });
        write!(f, "[{x:.digits$}, {y:.digits$}, {z:.digits$}]")
    }
}

impl Serialize for Vec3 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.x, self.y, self.z).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Vec3 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(3, Parts)
    }
}

struct Parts;

impl<'de> Visitor<'de> for Parts {
    type Value = Vec3;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[x, y] or [x, y, z]")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Vec3, A::Error> {
        let x = parts.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &self))?;
        let y = parts.next_element()?.ok_or_else(|| de::Error::invalid_length(1, &self))?;
        Ok(Vec3::new(x, y, parts.next_element()?.unwrap_or_default()))
    }
}
