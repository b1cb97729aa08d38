//! Time is counted in ticks. A level may write seconds, which round to ticks at its own rate.

use alloc::format;
use alloc::string::String;
use core::fmt;
use core::str::FromStr;

use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Fx;

/// The serde name by which a level's canonical form knows to turn a [`Duration`] into ticks.
pub(crate) const DURATION_MARK: &str = "tickwire::Duration";

/// The serde names by which loading knows to move a [`Moment`] or a [`tick_count`] to another clock.
pub(crate) const MOMENT_MARK: &str = "tickwire::Moment";
pub(crate) const TICK_COUNT_MARK: &str = "tickwire::Ticks";

/// For `deserialize_with`: a stored number of ticks that keeps its length in seconds if the tick rate is edited.
pub(crate) fn tick_count<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    #[derive(Deserialize)]
    #[serde(rename = "tickwire::Ticks")]
    struct Ticks(u32);
    Ticks::deserialize(deserializer).map(|ticks| ticks.0)
}

/// A tick's number. A world starts at tick 0, and the step that applies tick N's inputs produces tick N.
pub type Tick = u64;

/// A point in play time, in ticks. Unlike a [`Tick`], it runs on across a saved game, so it is what state should hold.
///
/// It keeps its distance from the present, in seconds, while its level is left and if the tick rate changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename = "tickwire::Moment")]
#[doc(alias("Timestamp"))]
pub struct Moment(pub(crate) u64);

impl Moment {
    /// The moment so many ticks later.
    #[must_use]
    pub const fn after(self, ticks: u32) -> Self {
        Self(self.0.saturating_add(ticks as u64))
    }

    /// The ticks from `earlier` to this moment; zero if it is not earlier.
    pub fn since(self, earlier: Self) -> u32 {
        u32::try_from(self.0.saturating_sub(earlier.0)).unwrap_or(u32::MAX)
    }

    /// How far this moment is through `ticks` that began at `start`, from 0 to 1.
    pub fn progress(self, start: Self, ticks: u32) -> Fx {
        if ticks == 0 { Fx::ONE } else { Fx::ratio(self.since(start).min(ticks).into(), ticks.into()) }
    }
}

/// An authored length of time: `"1.5s"`, `"250ms"`, `"30t"` or a number of seconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Duration(Length);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Length {
    Ticks(u32),
    Micros(u64),
}

impl Duration {
    /// No time at all.
    pub const ZERO: Self = Self::ticks(0);

    /// So many ticks, whatever the tick rate.
    pub const fn ticks(ticks: u32) -> Self {
        Self(Length::Ticks(ticks))
    }

    /// So many milliseconds.
    pub const fn millis(millis: u32) -> Self {
        Self(Length::Micros(millis as u64 * 1000))
    }

    /// The nearest number of ticks at a rate, halves rounding up, and at least one unless the duration is zero.
    #[inline]
    pub fn to_ticks(self, tick_rate: u32) -> u32 {
        match self.0 {
            Length::Ticks(ticks) => ticks,
            Length::Micros(0) => 0,
            Length::Micros(micros) => {
                let ticks = micros.saturating_mul(u64::from(tick_rate)).saturating_add(500_000) / 1_000_000;
                u32::try_from(ticks).unwrap_or(u32::MAX).max(1)
            }
        }
    }

    /// Whether it is no time at all.
    pub fn is_zero(&self) -> bool {
        self.to_ticks(1) == 0
    }
}

impl Default for Duration {
    fn default() -> Self {
        Self::ZERO
    }
}

impl FromStr for Duration {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || format!("`{text}` is not a duration; write \"1.5s\", \"250ms\", \"30t\" or a number of seconds");
        let lower = text.trim().to_ascii_lowercase();
        if let Some(ticks) = lower.strip_suffix('t') {
            return ticks.trim_end().parse().map(Self::ticks).map_err(|_| wrong());
        }
        let (digits, micros_each) = match lower.strip_suffix("ms") {
            Some(digits) => (digits, 1000),
            None => (lower.strip_suffix('s').unwrap_or(&lower), 1_000_000),
        };
        let amount: Fx = digits.trim_end().parse().map_err(|_| wrong())?;
        if amount < Fx::ZERO {
            return Err(format!("the duration `{text}` is negative"));
        }
        let micros = amount.round_scaled(micros_each).max(i64::from(amount > Fx::ZERO));
        Ok(Self(Length::Micros(micros as u64)))
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Length::Ticks(ticks) => write!(f, "{ticks}t"),
            Length::Micros(micros) => write!(f, "{}.{:06}s", micros / 1_000_000, micros % 1_000_000),
        }
    }
}

impl Serialize for Duration {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(DURATION_MARK, &format!("{self}"))
    }
}

impl<'de> Deserialize<'de> for Duration {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(DURATION_MARK, Written)
    }
}

struct Written;

impl<'de> Visitor<'de> for Written {
    type Value = Duration;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a duration such as \"1.5s\", \"250ms\" or \"30t\"")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Duration, D::Error> {
        inner.deserialize_str(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Duration, E> {
        text.parse().map_err(E::custom)
    }
}
