//! Why a command was not carried out. A refused command changes nothing.

use core::fmt;

use serde::{Serialize, Serializer};

use crate::kernel::data::Tag;

/// How a command ended, in the large.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// It was carried out.
    Success,
    /// The actor could try, and it did not work.
    Failed,
    /// The actor could not try.
    Denied,
    /// It means nothing for that target.
    NotSupported,
}

macro_rules! refusals {
    ($($variant:ident $name:literal $outcome:ident $message:literal,)*) => {
        /// Why a command was not carried out. It displays as a sentence for a player.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        #[doc(alias("Rejection", "Denial"))]
        pub enum Refusal {
            $(#[doc = $message] $variant,)*
            /// A reason of the game's own.
            Game {
                /// Its name in scripts and reports, such as `no_mana`.
                name: &'static str,
                /// A sentence for a player.
                message: &'static str,
            },
            /// The level's `if` or `can` says no. [`Content::explain`](crate::Content::explain) has its sentence.
            #[non_exhaustive]
            Unmet {
                /// Which sentence.
                reason: Tag,
            },
            /// The level's `can` failed to answer. A command that is refused so also gives the event that says why.
            #[non_exhaustive]
            ScriptFailed {
                #[doc(hidden)]
                code: u32,
            },
        }

        impl Refusal {
            /// Every reason that is built in.
            pub const BUILT_IN: &[Self] = &[$(Self::$variant,)* Self::Unmet { reason: Tag::FIRST }, Self::ScriptFailed { code: 0 }];

            const fn parts(self) -> (&'static str, Outcome, &'static str) {
                match self {
                    $(Self::$variant => ($name, Outcome::$outcome, $message),)*
                    Self::Game { name, message } => (name, Outcome::Failed, message),
                    Self::Unmet { .. } => ("unmet", Outcome::Failed, "That cannot be done now."),
                    Self::ScriptFailed { .. } => ("script_failed", Outcome::Failed, "The level's script for it failed."),
                }
            }
        }
    };
}

refusals! {
    Malformed "malformed" NotSupported "That is not a command.",
    NotSupported "not_supported" NotSupported "That cannot be done with it.",
    NoTarget "no_target" Failed "There is no such thing.",
    Denied "denied" Denied "That is not allowed.",
    OutOfReach "out_of_reach" Denied "It is too far away.",
    OutOfSight "out_of_sight" Denied "Something is in the way.",
    Absent "absent" Denied "You are not here.",
    Busy "busy" Denied "You are busy.",
    Dead "dead" Denied "You are dead.",
    Hidden "hidden" Denied "You are hiding.",
    InCombat "in_combat" Denied "Not during a fight.",
    Disabled "disabled" Failed "It does not respond.",
    Depleted "depleted" Failed "It is used up.",
    Broken "broken" Failed "It is broken.",
    Locked "locked" Failed "It is locked.",
    Obstructed "obstructed" Failed "Someone or something is in the way.",
    Barricaded "barricaded" Failed "It is barricaded.",
    WrongSide "wrong_side" Failed "It does not open from this side.",
    Occupied "occupied" Failed "There is no room in it.",
    NotNeeded "not_needed" Failed "That would do nothing.",
    TooHeavy "too_heavy" Failed "It is too heavy.",
    TooSoon "too_soon" Failed "Not yet.",
    NoAmmunition "no_ammunition" Failed "There is no ammunition.",
    CannotAfford "cannot_afford" Failed "That costs too much.",
    Empty "empty" Failed "There is nothing there.",
    InventoryFull "inventory_full" Failed "There is no room to carry it.",
    RecipeNotFound "recipe_not_found" Failed "There is no such recipe.",
    WrongStation "wrong_station" Failed "That needs another station.",
    InsufficientIngredients "insufficient_ingredients" Failed "Some ingredients are missing.",
    InsufficientSkill "insufficient_skill" Failed "That needs more skill.",
    Airborne "airborne" Failed "There is nothing to stand on.",
    QuestItem "quest_item" Failed "The party needs that.",
}

impl Refusal {
    /// Its name in scripts and reports, such as `out_of_reach`.
    pub const fn name(self) -> &'static str {
        self.parts().0
    }

    /// A sentence for a player.
    pub const fn message(self) -> &'static str {
        self.parts().2
    }

    /// Which of the three ways not to succeed it is.
    pub const fn outcome(self) -> Outcome {
        self.parts().1
    }

    /// `Ok` if `condition` holds, else this refusal.
    #[inline]
    pub const fn unless(self, condition: bool) -> Result<(), Self> {
        if condition { Ok(()) } else { Err(self) }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl core::error::Error for Refusal {}

impl Serialize for Refusal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
