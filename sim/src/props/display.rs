//! Displays show some content or a camera's feed. Using one views it, which activates it, and using it again stops.
//!
//! A wristwatch is put on by its first use. After that only its wearer can view it, from anywhere.

use alloc::string::String;

use serde::{Deserialize, Serialize};

use crate::{
    Action, ActorId, Check, Ctx, Fx, Offer, Phase, Prop, PropId, PropKind, PropState, Ref, Refusal, Request, Signal,
    Table, View, verbs,
};

/// The `display` kind.
#[derive(Clone, Copy, Debug)]
pub struct Display;

/// What sort of display it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum DisplayType {
    #[default]
    Monitor,
    Wristwatch,
    Hologram,
    Projection,
}

/// How well a display works.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DisplayStatus {
    /// It shows its content.
    #[default]
    On,
    /// It is dark, and cannot be viewed.
    Off,
    /// It shows its content through its distortion.
    Damaged,
    /// It shows only noise.
    Static,
}

/// A display's keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct DisplayDef {
    /// What sort it is.
    #[serde(rename = "type")]
    pub display_type: DisplayType,
    /// How it starts.
    pub status: DisplayStatus,
    /// Its distortion at the start, from 0 to 1.
    pub distortion: Fx,
    /// What it shows, by an id of the game's own.
    pub content: Option<String>,
    /// The prop whose view it shows, in place of `content`.
    pub camera: Option<Ref<PropId>>,
}

/// A display's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DisplayState {
    /// How distorted it is, from 0 to 1.
    pub distortion: Fx,
    /// Who wears it, if it is a wristwatch.
    pub wearer: Option<ActorId>,
    off: bool,
    /// What it is when it is not off.
    condition: DisplayStatus,
}

impl Table for DisplayState {
    const NAME: &str = "display";
    type Key = PropId;
}

type This<'a> = Prop<'a, Display>;

impl DisplayState {
    pub(super) fn status(&self) -> DisplayStatus {
        if self.off { DisplayStatus::Off } else { self.condition }
    }
}

impl PropKind for Display {
    const NAME: &str = "display";
    const PHASES: &[&str] = &["on", "off", "damaged", "static"];
    type Def = DisplayDef;
    type State = DisplayState;

    fn initial(def: &DisplayDef) -> DisplayState {
        let off = def.status == DisplayStatus::Off;
        DisplayState {
            distortion: def.distortion,
            wearer: None,
            off,
            condition: if off { DisplayStatus::On } else { def.status },
        }
    }

    fn check(def: &DisplayDef, _: PropId, check: &mut Check<'_>) {
        check.range("distortion", def.distortion, Fx::ZERO, Fx::ONE);
        if def.content.is_some() && def.camera.is_some() {
            check.error("camera", "give either `content` or `camera`");
        }
    }

    fn phase(&self, display: &This<'_>) -> Phase {
        match display.state.status() {
            DisplayStatus::Damaged => PropState::Open.called("damaged"),
            DisplayStatus::Static => PropState::Open.called("static"),
            status => Phase::on_or_off(status == DisplayStatus::On),
        }
    }

    fn carrier(&self, display: &This<'_>) -> Option<ActorId> {
        display.state.wearer
    }

    fn offers<'a>(&self, _: &'a View, display: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        let unworn = display.def.display_type == DisplayType::Wristwatch && display.state.wearer.is_none();
        offer(Offer::new(verbs::USE, if unworn { "Put on" } else { "View" }));
        offer(Offer::new(verbs::INSPECT, "View").unlisted());
    }

    fn gate(&self, view: &View, display: &This<'_>, request: &Request) -> Result<(), Refusal> {
        if view.has_open(request.actor, display.id) {
            return Ok(());
        }
        display.has_charge(view).and(Refusal::Disabled.unless(!display.state.off))
    }

    fn act(&self, ctx: &mut Ctx<'_>, display: &mut This<'_>, request: &Request) {
        if display.def.display_type == DisplayType::Wristwatch && display.state.wearer.is_none() {
            display.state.wearer = Some(request.actor);
        } else if ctx.toggle_open(request.actor, display.id) {
            display.activate(ctx);
        }
    }

    /// Each point of damage adds a hundredth to its distortion. At 1 it shows static.
    fn signal(&self, ctx: &mut Ctx<'_>, display: &mut This<'_>, signal: &Signal) {
        let state = &mut display.state;
        match signal.action {
            Action::Actuate => state.off = !state.off,
            Action::Open | Action::Close => state.off = signal.action == Action::Close,
            Action::Damage => {
                state.distortion =
                    (state.distortion + Fx::ratio(signal.amount.unwrap_or(100).into(), 100)).min(Fx::ONE);
                let is_ruined = state.distortion >= Fx::ONE - Fx::milli(1) || state.condition == DisplayStatus::Static;
                state.condition = if is_ruined { DisplayStatus::Static } else { DisplayStatus::Damaged };
            }
            Action::Reset => *state = DisplayState { wearer: state.wearer, ..Self::initial(display.def) },
            _ => {}
        }
        if display.state.off {
            ctx.close_for_all(display.id);
        }
    }

    fn force(&self, _: &mut Ctx<'_>, display: &mut This<'_>, state: PropState) {
        display.state.off = state != PropState::Open;
    }
}
