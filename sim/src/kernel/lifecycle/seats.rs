//! Who is in the world. A seat is only where a player's inputs come from: all state goes by identity.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::leave_world;
use crate::kernel::data::{ActorId, PlayerId};
use crate::kernel::messages::{Control, Happening};
use crate::kernel::space::{Actor, actor_box, replace_actor};
use crate::kernel::space::{is_buried, put_down};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View, each_system, notify};
use crate::kernel::versions::Quirk;
use crate::limits;

pub(crate) type Seated = SmallVec<[(u8, ActorId); limits::SEATS]>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Seat {
    player: PlayerId,
}

impl Table for Seat {
    const NAME: &str = "seat";
    const SAVED: bool = false;
    type Key = u8;
}

/// Where a player was when they left.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct LastPlace(pub(crate) Actor);

impl Table for LastPlace {
    const NAME: &str = "away";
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
}

/// Fills an empty list with the taken seats, starting from the one whose turn it is to go first.
pub(crate) fn seats_in_turn(view: &View, seated: &mut Seated) {
    for (seat, player) in view.seats() {
        seated.push((seat, player.into()));
    }
    let turn = if view.has_quirk(Quirk::TurnsGoByTick) { view.tick } else { view.now().0 };
    let first = turn.checked_rem(seated.len() as u64).unwrap_or(0);
    seated.rotate_left(first as usize);
}

pub(crate) fn apply_control(ctx: &mut Ctx<'_>, control: Control) {
    let applied = match control {
        Control::Join { seat, player } => join_seat(ctx, seat, player),
        Control::Leave { seat } => leave_seat(ctx, seat),
        Control::Trigger { name } => {
            ctx.trigger(name);
            true
        }
    };
    if !applied {
        ctx.emit(Happening::ControlRefused { control });
    }
}

fn join_seat(ctx: &mut Ctx<'_>, seat: u8, player: PlayerId) -> bool {
    if usize::from(seat) >= limits::SEATS || ctx.player_in(seat).is_some() || ctx.seat_of(player).is_some() {
        return false;
    }
    let actor = ActorId::from(player);
    let (room, position) = ctx.content.spawn(seat);
    ctx.by = Some(actor);
    ctx.set(seat, Seat { player });
    // A saved game leaves a player who was present in the world, waiting only for a seat.
    let present = ctx.actor(actor).copied();
    let before = ctx.remove::<LastPlace>(player).map(|away| away.0).filter(|state| can_return_to(ctx, actor, state));
    if present.is_none() {
        let state = put_down(ctx, actor, before.unwrap_or(Actor::standing(room, position)));
        replace_actor(ctx, actor, None, Some(state));
    }
    if before.is_some() && present.is_none() {
        ctx.arrive_on_passages(actor);
    }

    ctx.emit(Happening::Joined { actor, seat });
    for listener in &ctx.rules.on.joined {
        listener(ctx, player, present.is_some());
    }
    each_system(ctx, ctx.cause, |ctx, system| system.arrived(ctx, actor));
    true
}

/// Something may have filled the place since. If it is plain which side of that they were on, they come back beside it.
fn can_return_to(view: &View, actor: ActorId, state: &Actor) -> bool {
    let bounds = actor_box(view, actor, state);
    if view.has_quirk(Quirk::PlacesAreNotChecked) {
        view.is_free(state.room, &bounds)
    } else {
        !is_buried(view, state.room, &bounds)
    }
}

/// Takes a player out of the world, and remembers where they were.
pub(crate) fn go_away(ctx: &mut Ctx<'_>, player: PlayerId) {
    ctx.by = Some(player.into());
    if let Some(state) = leave_world(ctx, player.into()) {
        ctx.set(player, LastPlace(state));
        notify(ctx, &ctx.rules.on.gone, player.into());
    }
}

fn leave_seat(ctx: &mut Ctx<'_>, seat: u8) -> bool {
    let Some(player) = ctx.player_in(seat) else { return false };
    go_away(ctx, player);
    ctx.remove::<Seat>(seat);
    ctx.emit(Happening::Left { actor: player.into(), seat });
    true
}
