//! Levers and buttons. Each use flips one and fires its outputs, at most once in a chain.
//!
//! A momentary switch springs back by itself, which is no activation: it spends no charge and fires no outputs.

use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    Action, Ctx, Duration, Offer, Phase, Prop, PropKind, PropState, Request, Signal, TimerId, Traits, View, Wire, verbs,
};

const ON_OPEN: u16 = 0;
const ON_CLOSE: u16 = 1;

/// The `switch` kind.
#[derive(Clone, Copy, Debug)]
pub struct Switch;

/// A switch's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SwitchDef {
    /// Whether it starts on.
    pub on: bool,
    /// Whether it springs back to how it started.
    pub momentary: bool,
    /// How long a momentary switch takes to spring back.
    pub spring_time: Duration,
    /// Whether its outputs first unlock a locked target.
    pub unlock_targets: bool,
    /// Wires fired when it goes on.
    pub on_open: Vec<Wire>,
    /// Wires fired when it goes off.
    pub on_close: Vec<Wire>,
}

impl Default for SwitchDef {
    fn default() -> Self {
        Self {
            on: false,
            momentary: false,
            spring_time: Duration::millis(500),
            unlock_targets: false,
            on_open: Vec::new(),
            on_close: Vec::new(),
        }
    }
}

/// A switch's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SwitchState {
    on: bool,
    spring: Option<TimerId>,
}

state_table!(SwitchState, "switch");

type This<'a> = Prop<'a, Switch>;

impl This<'_> {
    fn put(&mut self, ctx: &mut Ctx<'_>, on: bool) {
        ctx.cancel(&mut self.state.spring);
        self.state.on = on;
    }

    fn turn(&mut self, ctx: &mut Ctx<'_>, on: bool) {
        self.put(ctx, on);
        self.fire(ctx, if on { ON_OPEN } else { ON_CLOSE });
    }

    fn flip(&mut self, ctx: &mut Ctx<'_>) {
        if ctx.first_in_chain(self.id) && self.activate_with(ctx, self.def.unlock_targets) {
            self.turn(ctx, !self.state.on);
            if self.def.momentary && self.state.on != self.def.on && self.has_charge(ctx).is_ok() {
                self.state.spring = Some(ctx.wake_prop(self.id, ctx.content().ticks(self.def.spring_time), 0));
            }
        }
    }
}

impl PropKind for Switch {
    const NAME: &str = "switch";
    const ALSO_CALLED: &[&str] = &["lever", "button"];
    const TRAITS: Traits = Traits::ACTION.depleting();
    type Def = SwitchDef;
    type State = SwitchState;

    fn initial(def: &SwitchDef) -> SwitchState {
        SwitchState { on: def.on, spring: None }
    }

    fn ports(def: &SwitchDef) -> Vec<&[Wire]> {
        vec![&def.on_open, &def.on_close]
    }

    fn phase(&self, switch: &This<'_>) -> Phase {
        Phase::on_or_off(switch.state.on)
    }

    fn offers<'a>(&self, _: &'a View, switch: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        let turn = if switch.state.on { "Switch off" } else { "Switch on" };
        offer(Offer::new(verbs::USE, if switch.def.momentary { "Press" } else { turn }));
    }

    fn act(&self, ctx: &mut Ctx<'_>, switch: &mut This<'_>, _: &Request) {
        switch.flip(ctx);
    }

    fn signal(&self, ctx: &mut Ctx<'_>, switch: &mut This<'_>, signal: &Signal) {
        match (signal.action, switch.state.on) {
            (Action::Actuate, _) | (Action::Open, false) | (Action::Close, true) => switch.flip(ctx),
            (Action::Reset | Action::Remove, _) => switch.put(ctx, switch.def.on),
            _ => {}
        }
    }

    fn timer(&self, ctx: &mut Ctx<'_>, switch: &mut This<'_>, _: u32) {
        switch.state.spring = None;
        switch.turn(ctx, switch.def.on);
    }

    fn force(&self, ctx: &mut Ctx<'_>, switch: &mut This<'_>, state: PropState) {
        let kept = switch.state.on && matches!(state, PropState::Broken | PropState::Depleted);
        switch.put(ctx, kept || state == PropState::Open);
    }
}
