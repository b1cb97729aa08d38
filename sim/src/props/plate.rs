//! Pressure plates and zones: on while anything that presses them is inside.
//!
//! A plate activates when the first thing enters, and fires `on_leave` when the last has left. With `each`, it does
//! both for every thing.

use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::props::Body;
use crate::{
    Action, ActorId, Check, Ctx, Damage, Fx, Phase, Prop, PropId, PropKind, PropState, Quirk, Ref, Signal, Table,
    Thing, Traits, Value, View, Wire,
};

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
    /// Who presses it. With none, all do.
    #[serde(deserialize_with = "pressers")]
    pub pressed_by: Vec<Presser>,
    /// The least that those must weigh together, in kilograms.
    pub weight: Fx,
    /// Wires fired on entering, after `outputs`.
    pub on_enter: Vec<Wire>,
    /// Wires fired on leaving.
    #[serde(alias = "on_exit")]
    pub on_leave: Vec<Wire>,
}

/// A sort of thing that can press a plate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Presser {
    /// Players.
    Players,
    /// All other actors.
    Enemies,
    /// Bodies.
    Bodies,
}

/// Their order is no part of a level's meaning, and naming all is the default.
fn pressers<'de, D: serde::Deserializer<'de>>(written: D) -> Result<Vec<Presser>, D::Error> {
    const ALL: [Presser; 3] = [Presser::Players, Presser::Enemies, Presser::Bodies];
    let written = Vec::<Presser>::deserialize(written)?;
    let named: Vec<Presser> = ALL.into_iter().filter(|it| written.contains(it)).collect();
    Ok(if named == ALL { Vec::new() } else { named })
}

fn weight_of(view: &View, thing: Thing) -> Fx {
    match thing {
        Thing::Actor(actor) => view.enemy_def(actor).map_or(view.content().player().weight, |def| def.weight),
        Thing::Prop(body) => view.content().settings_of::<Body>(view.authored(body)).map_or(Fx::ZERO, |def| def.weight),
    }
}

impl PlateDef {
    fn is_choosy(&self) -> bool {
        !self.only.is_empty() || !self.pressed_by.is_empty() || self.weight > Fx::ZERO
    }

    fn counts(&self, view: &View, thing: Thing) -> bool {
        let sort = match thing {
            Thing::Actor(ActorId::Player(_)) => Presser::Players,
            Thing::Actor(ActorId::Npc(_)) => Presser::Enemies,
            Thing::Prop(_) => Presser::Bodies,
        };
        let authored = thing.prop().map(|body| view.authored(body));
        (self.pressed_by.is_empty() || self.pressed_by.contains(&sort))
            && (self.only.is_empty() || self.only.iter().any(|piece| Some(piece.get()) == authored))
    }

    /// How many of some things count, or none if together they are too light.
    fn pressers(&self, view: &View, things: impl IntoIterator<Item = Thing>) -> u32 {
        let counted = things.into_iter().filter(|&thing| self.counts(view, thing));
        let (count, weight) = counted.fold((0, Fx::ZERO), |sum, thing| (sum.0 + 1, sum.1 + weight_of(view, thing)));
        if weight < self.weight { 0 } else { count }
    }

    /// Whether some things would press it, if they were on it.
    pub fn is_pressed_by(&self, view: &View, things: impl IntoIterator<Item = Thing>) -> bool {
        self.pressers(view, things) > 0
    }
}

/// A plate's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlateState {
    occupants: u32,
    pressed: bool,
}

impl Table for PlateState {
    const NAME: &str = "plate";
    type Key = PropId;
}

type This<'a> = Prop<'a, Plate>;

/// A removed copy no longer says what it was a copy of, so a plate that is choosy counts again.
fn count_occupants(plate: &mut This<'_>, view: &View, change: i32) -> bool {
    let occupants = if !plate.def.is_choosy() && change != 0 {
        plate.state.occupants.saturating_add_signed(change)
    } else {
        plate.def.pressers(view, view.occupants(plate.id))
    };
    core::mem::replace(&mut plate.state.occupants, occupants) != occupants
}

fn press(plate: &This<'_>, ctx: &mut Ctx<'_>) {
    if plate.activate(ctx) {
        plate.fire(ctx, ON_ENTER);
    }
}

/// Follows its occupants, and says whether it changed.
fn follow_occupants(plate: &mut This<'_>, ctx: &mut Ctx<'_>) -> bool {
    let pressed = plate.state.occupants > 0 && plate.is_enabled(ctx);
    let changed = core::mem::replace(&mut plate.state.pressed, pressed) != pressed;
    match (changed, pressed) {
        (true, true) => press(plate, ctx),
        (true, false) => plate.fire(ctx, ON_LEAVE),
        (false, _) => {}
    }
    changed
}

impl PropKind for Plate {
    const NAME: &str = "plate";
    const PHASES: &[&str] = &["on", "off"];
    const ALSO_CALLED: &[&str] = &["zone", "trigger"];
    const TRAITS: Traits = Traits::TRIGGER.depleting();
    type Def = PlateDef;
    type State = PlateState;

    fn ports(def: &PlateDef) -> Vec<&[Wire]> {
        vec![&def.on_enter, &def.on_leave]
    }

    fn check(def: &PlateDef, _: PropId, check: &mut Check<'_>) {
        check.length("weight", def.weight);
        if !def.only.is_empty() && !def.pressed_by.is_empty() && !def.pressed_by.contains(&Presser::Bodies) {
            check.error("only", "`only` names bodies, and `pressed_by` leaves them out, so nothing could press it");
        }
    }

    fn phase(&self, plate: &This<'_>) -> Phase {
        Phase::on_or_off(plate.state.pressed)
    }

    fn enter(&self, ctx: &mut Ctx<'_>, plate: &mut This<'_>, _: Thing) {
        if count_occupants(plate, ctx, 1) && !follow_occupants(plate, ctx) && plate.def.each && plate.state.pressed {
            press(plate, ctx);
        }
    }

    fn leave(&self, ctx: &mut Ctx<'_>, plate: &mut This<'_>, _: Thing) {
        if count_occupants(plate, ctx, -1) && !follow_occupants(plate, ctx) && plate.def.each && plate.state.pressed {
            plate.fire(ctx, ON_LEAVE);
        }
    }

    fn signal(&self, ctx: &mut Ctx<'_>, plate: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate | Action::Open => press(plate, ctx),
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
            Action::Enable | Action::Disable => _ = follow_occupants(plate, ctx),
            Action::Remove if !ctx.has_quirk(Quirk::RemovalEndsNothing) => {
                plate.state.occupants = 0;
                follow_occupants(plate, ctx);
            }
            _ => {}
        }
    }

    fn edited(&self, ctx: &mut Ctx<'_>, plate: &mut This<'_>, _: &Value) {
        count_occupants(plate, ctx, 0);
        follow_occupants(plate, ctx);
    }

    /// A spent plate was not told who came and went, so it counts again.
    fn force(&self, ctx: &mut Ctx<'_>, plate: &mut This<'_>, state: PropState) {
        if !matches!(state, PropState::Broken | PropState::Depleted) {
            count_occupants(plate, ctx, 0);
            plate.state.pressed = state == PropState::Open;
        }
    }
}
