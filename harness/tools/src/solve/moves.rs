//! What a move is. Most are "walk there, do this, and wait until all is quiet".

use tickwire_levels::internal::{Clause, Expectation, PlayerExpectation};
use tickwire_sim::{Command, Fx, ItemId, PropId, RecipeId, RoomId, Tag, Vec3, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Deed {
    /// `ready` is a prop that whoever is free goes to first, or onto.
    Use {
        prop: PropId,
        verb: Tag,
        ready: Option<PropId>,
    },
    /// A sale, with a count below zero.
    Trade {
        vendor: PropId,
        item: ItemId,
        count: i32,
    },
    Puzzle {
        prop: PropId,
        is_right: bool,
    },
    Break(PropId),
    /// Breaks what cannot be walked up to.
    Shoot {
        prop: PropId,
        weapon: ItemId,
        room: RoomId,
        from: Vec3,
    },
    /// Jumps on the spot, into a trigger overhead.
    Hop {
        room: RoomId,
        at: Vec3,
    },
    /// Goes onto spikes or up to an enemy, for a wound that can be healed.
    GetHurt {
        room: RoomId,
        at: Vec3,
    },
    Craft {
        recipe: RecipeId,
        station: Option<PropId>,
    },
    /// `by` is the door or trigger that it is a way through, onto or off.
    Go {
        room: RoomId,
        at: Vec3,
        by: Option<PropId>,
    },
    Enter(PropId),
    /// To the place that one of the goal's clauses names, from a point near it.
    Reach {
        room: RoomId,
        near: Vec3,
        clause: usize,
    },
    /// To beside a door or onto a platform, while a clock is running.
    Ready(PropId),
    /// Waits beside a door or a plate, for something that repeats to change it.
    Await(PropId),
    /// Waits for enemies to set something off.
    Linger,
    Fight {
        room: RoomId,
        at: Vec3,
    },
    /// Puts the body that is held on a plate, or pushes another onto it.
    Load {
        plate: PropId,
        pushing: Option<PropId>,
    },
    Give {
        to: u8,
        item: ItemId,
        count: u32,
    },
    /// The word of a command that names a slot.
    Handle(&'static str, ItemId),
    Drop {
        item: ItemId,
        count: u32,
    },
    /// Every player drops what they have beyond the goal's count of it.
    Shed,
    Command(Command),
    Wait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Move {
    pub(super) seat: u8,
    pub(super) deed: Deed,
}

impl Deed {
    /// Whether two are the same mistake, or the same step, though from different places or with more or less.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Use { prop, verb, .. }, Self::Use { prop: other, verb: theirs, .. }) => {
                (prop, verb) == (other, theirs)
            }
            (Self::Trade { vendor, item, count }, Self::Trade { vendor: other, item: theirs, count: more }) => {
                (vendor, item, count.signum()) == (other, theirs, more.signum())
            }
            (Self::Craft { recipe, .. }, Self::Craft { recipe: other, .. }) => recipe == other,
            (Self::Shoot { prop, .. }, Self::Shoot { prop: other, .. }) => prop == other,
            (Self::Drop { item, .. }, Self::Drop { item: other, .. }) => item == other,
            (Self::Fight { room, .. }, Self::Fight { room: other, .. }) => room == other,
            (Self::Reach { clause, .. }, Self::Reach { clause: other, .. }) => clause == other,
            (Self::Go { room, at, by }, Self::Go { room: other, at: theirs, by: way }) => {
                (room, by) == (other, way) && (at - theirs).is_within(Fx::ONE)
            }
            (own, other) => own == other,
        }
    }
}

/// A move, and whether it can be taken at once because it can do no harm.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) play: Move,
    pub(super) is_tame: bool,
}

/// What a player has beyond the exact count that a goal asks for.
pub(super) struct Surplus {
    pub(super) seat: u8,
    pub(super) item: ItemId,
    pub(super) count: u64,
}

impl Surplus {
    pub(super) fn of(clause: &Clause, world: &World) -> Option<Self> {
        let Expectation::Player(seat, PlayerExpectation::Has(item, wanted)) = clause.expectation else { return None };
        let count = world.count(world.player_in(seat)?, item).saturating_sub(wanted);
        (count > 0 && !clause.is_negated).then_some(Self { seat, item, count })
    }
}
