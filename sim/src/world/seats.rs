//! Who is in the world. A seat is only where a player's inputs come from: all state goes by identity.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::data::{ActorId, PlayerId};
use crate::items::Stack;
use crate::limits;
use crate::space::Actor;
use crate::store::Table;
use crate::tick::{Control, Ctx, Happening, View};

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
pub(super) struct Away(pub(super) Actor);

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

    /// Fills an empty list with the taken seats, starting from the one whose turn it is to go first.
    pub(super) fn seat_in_turn(&self, seated: &mut Seated) {
        self.seats().for_each(|(seat, player)| seated.push((seat, player.into())));
        let first = self.tick.checked_rem(seated.len() as u64).unwrap_or(0);
        seated.rotate_left(first as usize);
    }
}

impl Ctx<'_> {
    pub(super) fn apply_control(&mut self, control: Control) {
        let applied = match control {
            Control::Join { seat, player } => self.join(seat, player),
            Control::Leave { seat } => self.leave(seat),
            Control::Trigger { name } => {
                self.trigger(name);
                true
            }
        };
        if !applied {
            self.emit(Happening::ControlRefused { control });
        }
    }

    fn join(&mut self, seat: u8, player: PlayerId) -> bool {
        if usize::from(seat) >= limits::SEATS || self.player_in(seat).is_some() || self.seat_of(player).is_some() {
            return false;
        }
        let (actor, (room, position)) = (ActorId::from(player), self.content.spawn(seat));
        self.by = Some(actor);
        self.set(seat, Seat { player });
        // A saved game leaves a player who was present in the world, waiting only for a seat.
        let present = self.actor(actor).copied();
        let before = self.remove::<Away>(player).map(|away| away.0).or(present);
        // A door may have shut on the place since, or the level may have been edited.
        let is_sound =
            |state: &Actor| self.hiding(actor).is_some() || self.is_free(state.room, &self.box_of(actor, state));
        let before = before.filter(is_sound);
        self.replace_actor(actor, present, before.or(Some(Actor::standing(room, position))));
        if before.is_some() && present.is_none() {
            self.arrive_on_passages(actor);
        }
        self.await_respawn(actor, present.is_none());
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
}
