//! Levers and buttons. Each use flips one and fires its outputs, at most once in a chain.
//!
//! A momentary switch springs back by itself, which is no activation: it spends no charge and fires no outputs.

use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    Action, Check, Ctx, Duration, ItemId, Offer, Phase, Prop, PropId, PropKind, PropState, Ref, Refusal, Request,
    Signal, Table, TimerId, Traits, View, Wire, verbs,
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
    /// The item that an actor must have to use it. Signals need none.
    pub key: Option<Ref<ItemId>>,
    /// Whether each use spends one.
    pub spend_key: bool,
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
            key: None,
            spend_key: false,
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

impl Table for SwitchState {
    const NAME: &str = "switch";
    type Key = PropId;
}

type This<'a> = Prop<'a, Switch>;

fn set_on(switch: &mut This<'_>, ctx: &mut Ctx<'_>, on: bool) {
    ctx.cancel(&mut switch.state.spring);
    switch.state.on = on;
}

fn turn(switch: &mut This<'_>, ctx: &mut Ctx<'_>, on: bool) {
    set_on(switch, ctx, on);
    switch.fire(ctx, if on { ON_OPEN } else { ON_CLOSE });
}

fn flip(switch: &mut This<'_>, ctx: &mut Ctx<'_>) {
    let activate = if switch.def.unlock_targets { Prop::activate_unlocking } else { Prop::activate };
    if ctx.first_in_chain(switch.id) && activate(switch, ctx) {
        turn(switch, ctx, !switch.state.on);
        if switch.def.momentary && switch.state.on != switch.def.on && switch.has_charge(ctx).is_ok() {
            switch.state.spring = Some(ctx.wake_prop(switch.id, ctx.content().ticks(switch.def.spring_time), 0));
        }
    }
}

impl PropKind for Switch {
    const NAME: &str = "switch";
    const PHASES: &[&str] = &["on", "off"];
    const ALSO_CALLED: &[&str] = &["lever", "button"];
    const TRAITS: Traits = Traits::ACTION.depleting();
    type Def = SwitchDef;
    type State = SwitchState;

    fn initial(def: &SwitchDef) -> SwitchState {
        SwitchState { on: def.on, spring: None }
    }

    fn check(def: &SwitchDef, _: PropId, check: &mut Check<'_>) {
        check.only_with("spend_key", def.spend_key, "key", def.key.is_some());
    }

    fn ports(def: &SwitchDef) -> Vec<&[Wire]> {
        vec![&def.on_open, &def.on_close]
    }

    fn phase(&self, switch: &This<'_>) -> Phase {
        Phase::on_or_off(switch.state.on)
    }

    fn offers<'a>(&self, _: &'a View, switch: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        let turn = if switch.state.on { "Switch off" } else { "Switch on" };
        offer(
            Offer::new(verbs::USE, if switch.def.momentary { "Press" } else { turn }).toggling(!switch.def.momentary),
        );
    }

    fn gate(&self, view: &View, switch: &This<'_>, request: &Request) -> Result<(), Refusal> {
        let SwitchDef { key, spend_key, .. } = switch.def;
        Refusal::Locked.unless(key.as_ref().is_none_or(|key| view.has_key(request.actor, key.get(), *spend_key)))?;
        switch.has_charge(view)
    }

    fn act(&self, ctx: &mut Ctx<'_>, switch: &mut This<'_>, request: &Request) {
        if let Some(key) = switch.def.key.as_ref().filter(|_| switch.def.spend_key) {
            ctx.spend(request.actor, key.get(), 1);
        }
        flip(switch, ctx);
    }

    fn signal(&self, ctx: &mut Ctx<'_>, switch: &mut This<'_>, signal: &Signal) {
        match (signal.action, switch.state.on) {
            (Action::Actuate, _) | (Action::Open, false) | (Action::Close, true) => flip(switch, ctx),
            (Action::Reset | Action::Remove, _) => set_on(switch, ctx, switch.def.on),
            _ => {}
        }
    }

    fn timer(&self, ctx: &mut Ctx<'_>, switch: &mut This<'_>, _: u32) {
        switch.state.spring = None;
        turn(switch, ctx, switch.def.on);
    }

    fn force(&self, ctx: &mut Ctx<'_>, switch: &mut This<'_>, state: PropState) {
        let kept = switch.state.on && matches!(state, PropState::Broken | PropState::Depleted);
        set_on(switch, ctx, kept || state == PropState::Open);
    }
}
