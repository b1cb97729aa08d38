//! Who is in the world. A seat is only where a player's inputs come from: all state goes by identity.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::data::{ActorId, PlayerId, RoomId, Thing};
use crate::items::Stack;
use crate::limits;
use crate::num::{Fx, Vec3};
use crate::space::{Actor, Build};
use crate::store::Table;
use crate::tick::{Control, Ctx, Happening, Limit, View};

pub(super) type Seated = SmallVec<[(u8, ActorId); limits::SEATS]>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Seat {
    player: PlayerId,
}

impl Table for Seat {
    const NAME: &str = "seat";
    type Key = u8;
}

/// Where a player was when they left.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Away(Actor);

impl Table for Away {
    const NAME: &str = "away";
    const SAVED: bool = true;
    type Key = PlayerId;
}

/// A player who has had their starting items.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Outfitted;

impl Table for Outfitted {
    const NAME: &str = "outfitted";
    const TRAVELS: bool = true;
    const SAVED: bool = true;
    type Key = PlayerId;
}

impl View {
    /// The taken seats, in order.
    pub fn seats(&self) -> impl Iterator<Item = (u8, PlayerId)> {
        self.iter::<Seat>().map(|(seat, taken)| (seat, taken.player))
    }

    /// Who is in a seat.
    pub fn player_in(&self, seat: u8) -> Option<PlayerId> {
        self.get::<Seat>(seat).map(|taken| taken.player)
    }

    /// The seat that an actor is played from.
    pub fn seat_of(&self, actor: impl Into<ActorId>) -> Option<u8> {
        let actor = actor.into();
        self.seats().find(|&(_, player)| actor == player.into()).map(|(seat, _)| seat)
    }

    /// The taken seats, starting from the one whose turn it is to go first.
    pub(super) fn seated_in_turn(&self) -> Seated {
        let mut seated: Seated = self.seats().map(|(seat, player)| (seat, player.into())).collect();
        let first = self.tick.checked_rem(seated.len() as u64).unwrap_or(0);
        seated.rotate_left(first as usize);
        seated
    }
}

impl Ctx<'_> {
    pub(super) fn apply_control(&mut self, control: Control) {
        let applied = match control {
            Control::Join { seat, player } => self.join(seat, player),
            Control::Leave { seat } => self.leave(seat),
            Control::Trigger { name } => {
                self.emit(Happening::Triggered { name });
                true
            }
        };
        if !applied {
            self.emit(Happening::ControlRefused { control });
        }
    }

    fn join(&mut self, seat: u8, player: PlayerId) -> bool {
        if usize::from(seat) >= limits::SEATS || self.player_in(seat).is_some() || self.actor(player).is_some() {
            return false;
        }
        let (actor, (room, position)) = (ActorId::from(player), self.content.spawn(seat));
        self.by = Some(actor);
        self.set(seat, Seat { player });
        let state = self.remove::<Away>(player).map_or_else(|| Actor::standing(room, position), |away| away.0);
        self.replace_actor(actor, None, Some(state));
        self.emit(Happening::Joined { actor, seat });
        if self.get::<Outfitted>(player).is_none() {
            self.set(player, Outfitted);
            for (item, &count) in &self.content.player().items {
                self.give_or_drop(actor, Stack::new(item.get(), count));
            }
        }
        self.each_system(self.cause, |ctx, system| system.arrived(ctx, actor));
        true
    }

    fn leave(&mut self, seat: u8) -> bool {
        let Some(player) = self.player_in(seat) else { return false };
        self.by = Some(player.into());
        if let Some(state) = self.depart(player.into()) {
            self.set(player, Away(state));
        }
        self.remove::<Seat>(seat);
        self.emit(Happening::Left { actor: player.into(), seat });
        true
    }

    /// Releases all that an actor holds, and takes it out of space.
    fn depart(&mut self, actor: ActorId) -> Option<Actor> {
        self.actor(actor)?;
        self.each_system(self.cause, |ctx, system| system.leaving(ctx, actor));
        self.cancel_craft(actor);
        let state = self.actor(actor).copied();
        self.replace_actor(actor, state, None);
        state
    }

    /// Adds one of the game's own actors, a box up to 8 m each way. `None` if the limit is reached.
    ///
    /// Its id is a draw of its origin's dice, so what others spawn does not shift it.
    pub fn spawn_actor(
        &mut self,
        origin: impl Into<Thing>,
        room: RoomId,
        at: Vec3,
        width: Fx,
        height: Fx,
    ) -> Option<ActorId> {
        if self.store.count::<Build>() >= limits::SPAWNED {
            self.emit(Happening::LimitReached { limit: Limit::Spawned });
            return None;
        }
        let mut dice = self.dice(origin, "spawn");
        let actor = core::iter::repeat_with(|| ActorId::Npc(dice.bits())).find(|&actor| self.actor(actor).is_none())?;
        let [width, height] = [width, height].map(|side| side.clamp(Fx::milli(10), Fx::int(8)));
        self.set(actor, Build { width, height });
        self.replace_actor(actor, None, Some(Actor::standing(room, at)));
        self.emit(Happening::Spawned { thing: actor.into() });
        self.each_system(self.cause, |ctx, system| system.arrived(ctx, actor));
        Some(actor)
    }

    /// Takes one of the game's own actors out of the world, with what it carries. Says whether it was there.
    pub fn remove_actor(&mut self, actor: ActorId) -> bool {
        if matches!(actor, ActorId::Player(_)) || self.depart(actor).is_none() {
            return false;
        }
        for (slot, stack) in self.inventory(actor) {
            self.rules.inventory.take_from(self, actor, slot, stack.count);
        }
        self.forget_rolls(actor.into());
        self.remove::<Build>(actor);
        self.emit(Happening::Removed { thing: actor.into() });
        true
    }
}
