//! Pressure plates and zones: on while anything is inside.
//!
//! A plate activates when the first thing enters, and fires `on_leave` when the last has left. With `each`, it does
//! both for every thing.

use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{Action, Ctx, Damage, Phase, Prop, PropId, PropKind, PropState, Ref, Signal, Thing, Traits, View, Wire};

const ON_ENTER: u16 = 0;
const ON_LEAVE: u16 = 1;

/// The `plate` kind.
#[derive(Clone, Copy, Debug)]
pub struct Plate;

/// A plate's keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlateDef {
    /// Whether it fires for every thing that enters or leaves, and not only for the first and the last.
    pub each: bool,
    /// The bodies, or templates of them, that press it. With none, any body or actor does.
    pub only: Vec<Ref<PropId>>,
    /// Wires fired on entering, after `outputs`.
    pub on_enter: Vec<Wire>,
    /// Wires fired on leaving.
    #[serde(alias = "on_exit")]
    pub on_leave: Vec<Wire>,
}

/// A plate's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlateState {
    occupants: u32,
    pressed: bool,
}

state_table!(PlateState, "plate");

type This<'a> = Prop<'a, Plate>;

impl This<'_> {
    fn feels(&self, view: &View, thing: Thing) -> bool {
        let authored = thing.prop().map(|body| view.authored(body));
        self.def.only.is_empty() || self.def.only.iter().any(|piece| Some(piece.get()) == authored)
    }

    /// A removed copy no longer says what it was a copy of, so a plate that is choosy counts again.
    fn count(&mut self, view: &View, change: i32) -> bool {
        let recount = || view.occupants(self.id).filter(|&thing| self.feels(view, thing)).count() as u32;
        let occupants = if self.def.only.is_empty() && change != 0 {
            self.state.occupants.saturating_add_signed(change)
        } else {
            recount()
        };
        core::mem::replace(&mut self.state.occupants, occupants) != occupants
    }

    fn press(&self, ctx: &mut Ctx<'_>) {
        if self.activate(ctx) {
            self.fire(ctx, ON_ENTER);
        }
    }

    /// Follows its occupants, and says whether it changed.
    fn settle(&mut self, ctx: &mut Ctx<'_>) -> bool {
        let pressed = self.state.occupants > 0 && self.is_enabled(ctx);
        let changed = core::mem::replace(&mut self.state.pressed, pressed) != pressed;
        match (changed, pressed) {
            (true, true) => self.press(ctx),
            (true, false) => self.fire(ctx, ON_LEAVE),
            (false, _) => {}
        }
        changed
    }
}

impl PropKind for Plate {
    const NAME: &str = "plate";
    const ALSO_CALLED: &[&str] = &["zone", "trigger"];
    const TRAITS: Traits = Traits::TRIGGER.depleting();
    type Def = PlateDef;
    type State = PlateState;

    fn ports(def: &PlateDef) -> Vec<&[Wire]> {
        vec![&def.on_enter, &def.on_leave]
    }

    fn phase(&self, plate: &This<'_>) -> Phase {
        Phase::on_or_off(plate.state.pressed)
    }

    fn enter(&self, ctx: &mut Ctx<'_>, plate: &mut This<'_>, _: Thing) {
        if plate.count(ctx, 1) && !plate.settle(ctx) && plate.def.each && plate.state.pressed {
            plate.press(ctx);
        }
    }

    fn leave(&self, ctx: &mut Ctx<'_>, plate: &mut This<'_>, _: Thing) {
        if plate.count(ctx, -1) && !plate.settle(ctx) && plate.def.each && plate.state.pressed {
            plate.fire(ctx, ON_LEAVE);
        }
    }

    fn signal(&self, ctx: &mut Ctx<'_>, plate: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate | Action::Open => plate.press(ctx),
            Action::Damage => {
                for thing in ctx.occupants(plate.id).collect::<Vec<_>>() {
                    ctx.damage(Damage::new(
                        Some(plate.id.into()),
                        thing,
                        signal.amount.unwrap_or(u32::MAX),
                        Damage::SIGNAL,
                    ));
                }
            }
            Action::Enable | Action::Disable => _ = plate.settle(ctx),
            _ => {}
        }
    }

    /// A spent plate was not told who came and went, so it counts again.
    fn force(&self, ctx: &mut Ctx<'_>, plate: &mut This<'_>, state: PropState) {
        if !matches!(state, PropState::Broken | PropState::Depleted) {
            plate.count(ctx, 0);
            plate.state.pressed = state == PropState::Open;
        }
    }
}
