//! Every way in which an older version of the rules differs from the newest.
//!
//! Code is written for the newest rules, and asks for a quirk by name at the one place where it matters. To change what
//! a tick does, add the old behaviour here.

/// Something that older rules did, and that their replays, snapshots and reports still need.
#[derive(Clone, Copy)]
pub(crate) enum Quirk {
    /// Each of a recipe's rows kept the first of its alternatives of which there was enough, even if that left too little
    /// for a later row or no room for the outputs.
    FirstAlternativeIsFinal,
    /// A game's write to a built-in table changed that record alone, and not the indexes and triggers that follow it.
    WritesSkipIndexes,
    /// A call to a prop from inside its own handler ran at once, on state that the outer handler then overwrote.
    NestedCallsRunAtOnce,
    /// A timer for a system that the game does not have was set, and did nothing when it came due.
    UnknownSystemsAreIgnored,
}

impl Quirk {
    /// The last version that has it.
    const fn last_version(self) -> u32 {
        match self {
            Self::FirstAlternativeIsFinal
            | Self::WritesSkipIndexes
            | Self::NestedCallsRunAtOnce
            | Self::UnknownSystemsAreIgnored => 1,
        }
    }

    #[inline]
    pub(crate) const fn is_in(self, rules_version: u32) -> bool {
        rules_version <= self.last_version()
    }
}
