//! One prop, as its kind's handlers see it.

use core::fmt;

use super::{PropKind, Status};
use crate::kernel::data::{PropId, RoomId};
use crate::kernel::messages::{Happening, PropState, Refusal};
use crate::kernel::num::{Bounds, Vec3};
use crate::kernel::signals::{OUTPUTS, OWN_PORTS, fire_port, raise_activation};
use crate::kernel::tick::{Ctx, Located, View};

/// A prop with its settings and a copy of its state, which is stored when a handler returns.
pub struct Prop<'a, K: PropKind> {
    /// Its id.
    pub id: PropId,
    /// What the level says of it.
    pub def: &'a K::Def,
    /// Its state.
    pub state: K::State,
    pub(super) located: Located<'a>,
}

impl<K: PropKind> fmt::Debug for Prop<'_, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prop").field("kind", &K::NAME).field("id", &self.id).finish_non_exhaustive()
    }
}

impl<K: PropKind> Prop<'_, K> {
    /// Its room.
    pub fn room(&self) -> RoomId {
        self.located.room
    }

    /// The middle of its underside.
    pub fn position(&self) -> Vec3 {
        self.located.at
    }

    /// Its box.
    pub fn bounds(&self) -> Bounds {
        self.located.bounds()
    }

    /// Whether it answers to actors and signals.
    pub fn is_enabled(&self, view: &View) -> bool {
        view.read::<Status>(self.id).is_enabled(self.located.placed)
    }

    /// Refuses as depleted when all its charges are spent.
    pub fn has_charge(&self, view: &View) -> Result<(), Refusal> {
        let spent = self.located.placed.charges.is_some()
            && view.read::<Status>(self.id).charges_left(self.located.placed) == Some(0);
        Refusal::Depleted.unless(!spent)
    }

    /// Spends a charge and fires `outputs`. If that was the last, `on_empty` fires when the handler returns. With no
    /// charge left it does nothing, and says so.
    pub fn activate(&self, ctx: &mut Ctx<'_>) -> bool {
        self.activate_with(ctx, false)
    }

    /// [`activate`](Self::activate), where each of the outputs first unlocks its target.
    pub fn activate_unlocking(&self, ctx: &mut Ctx<'_>) -> bool {
        self.activate_with(ctx, true)
    }

    fn activate_with(&self, ctx: &mut Ctx<'_>, unlocking: bool) -> bool {
        if ctx.scratch.silenced || self.has_charge(ctx).is_err() {
            return false;
        }
        ctx.emit(Happening::Activated { prop: self.id });
        fire_port(ctx, self.id, self.located.placed, OUTPUTS, unlocking);
        if ctx.content.is_scripted {
            raise_activation(ctx, self.id, ctx.authored(self.id));
        }
        if self.located.placed.charges.is_some() {
            let left = ctx.update(self.id, |status: &mut Status| {
                status.charges_spent += 1;
                status.charges_left(self.located.placed)
            });
            if left == Some(0) && K::TRAITS.depletes {
                self.deplete(ctx);
            }
        }
        true
    }

    /// Fires one of the lists of wires that [`PropKind::ports`] gives, by its place there.
    pub fn fire(&self, ctx: &mut Ctx<'_>, port: u16) {
        fire_port(ctx, self.id, self.located.placed, OWN_PORTS.saturating_add(port), false);
    }

    /// Makes it depleted, which is final.
    pub fn deplete(&self, ctx: &mut Ctx<'_>) {
        ctx.update(self.id, |status: &mut Status| status.ended = Some(PropState::Depleted));
    }

    /// Makes it broken, which is final. A broken prop does not block.
    pub fn break_down(&self, ctx: &mut Ctx<'_>) {
        ctx.update(self.id, |status: &mut Status| status.ended = Some(PropState::Broken));
    }
}
