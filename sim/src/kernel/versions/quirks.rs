//! Every way in which an older version of the rules differs from the newest.
//!
//! Code is written for the newest rules, and asks for a quirk by name at the one place where it matters. To change what
//! a tick does, add the old behaviour here.

/// Something that older rules did, and that their replays, snapshots and reports still need.
///
/// A game that copies a built-in kind has no old files of it, and can delete the branches that ask for one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quirk {
    /// Each of a recipe's rows kept the first of its alternatives of which there was enough, even if that left too little
    /// for a later row or no room for the outputs.
    FirstAlternativeIsFinal,
    /// A game's write to a built-in table changed that record alone, and not the indexes and triggers that follow it.
    WritesSkipIndexes,
    /// A call to a prop from inside its own handler ran at once, on state that the outer handler then overwrote.
    NestedCallsRunAtOnce,
    /// A timer for a system that the game does not have was set, and did nothing when it came due.
    UnknownSystemsAreIgnored,
    /// A trigger was tested only where a thing ended its tick, and not for what only touched a trigger that moved.
    TriggersSeeOnlyEnds,
    /// Actors and bodies were put down wherever they were sent, even inside something solid.
    PlacesAreNotChecked,
    /// A prop that was set into a solid showed from above it, and never from below.
    SolidsHaveNoUnderside,
    /// A station served through walls.
    StationsNeedNoSight,
    /// Each of a list's effects ran or failed on its own, and with no actor fell on every player.
    EffectsRunOneByOne,
    /// Effects, entries and pickups passed over a player who had left, and items that did not fit them were lost.
    AbsentPlayersMissOut,
    /// An equipped item did not count for recipes, conditions, payments or keys that are spent.
    EquippedIsNotCarried,
    /// A command's count could draw only on the slot that it named.
    CountsStopAtOneStack,
    /// Each owner had one pile in a room, which came to wherever it last dropped something, even in the air.
    OnePileInARoom,
    /// A pile that a door had shut on, or that a body lay on, was out of sight.
    PilesCanBeCovered,
    /// What a prop held was discarded when the prop was removed.
    ContentsGoWithTheirProp,
    /// A change to a prop that holds nothing up, such as a pile, woke a body that lay level with its top.
    AnyPropWakesBodies,
    /// A held body stayed where it was when its holder was teleported.
    HeldBodiesStayBehind,
    /// A menu's selection, or a dialogue's first enabled reply, was whatever had come to be in that place.
    MenusSelectByPlace,
    /// A player's use undid what another had just done, or shut a lid that another was looking under.
    EveryUseToggles,
    /// Removing a prop did not release it if it was a plate, nor end the dialogues, holds and crafts that needed it.
    RemovalEndsNothing,
    /// Only doors and containers could be locked.
    OnlySomeKindsLock,
    /// A vendor had nothing to sell until it had been opened.
    VendorsStockWhenOpened,
    /// A dialogue at its first node did not note that node's id.
    FirstNodeHasNoId,
    /// Whose turn it was to go first went by the tick, which begins again in a loaded game.
    TurnsGoByTick,
    /// A change of level kept only the tables that travel, lost what the next level lacked, and healed the players.
    TravelForgets,
    /// An actor who walked down a step fell from it.
    StepsDownAreFalls,
    /// A body that was thrown or fell went through actors.
    BodiesPassThroughActors,
    /// A route kept to the height that it began at, whether or not there was anything to walk on.
    RoutesAreLevel,
    /// An actor could hang from a ledge and not climb it, if from up there it looked like something to slide under.
    HangsAreProbedAgain,
    /// All of what an effect gave was dropped if any of it did not fit.
    GiftsDropWhole,
    /// An actor who stood in line with the seam between two obstacles, such as a door and its wall, could see down it.
    SeamsLeakSight,
    /// Delayed signals that a tick's budget did not reach were always moved to the waiting ones. They arrived as they do now.
    DueSignalsAreMoved,
    /// A body that was inside a stack went up it by one body a tick, and one that began on the ground stayed where it was.
    BodiesRiseByOne,
}

/// A version of the built-in rules, with a bit for each [`Quirk`] that it has.
#[derive(Clone, Copy)]
pub(crate) struct RulesVersion {
    pub(crate) number: u32,
    pub(crate) quirks: u64,
}

impl RulesVersion {
    /// So far there is one older version, and it has them all.
    pub(crate) const fn of(number: u32) -> Self {
        Self { number, quirks: if number == 1 { u64::MAX } else { 0 } }
    }

    #[inline]
    pub(crate) const fn has(self, quirk: Quirk) -> bool {
        self.quirks >> quirk as u32 & 1 == 1
    }
}
