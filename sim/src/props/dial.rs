//! Dials, valves and cranks: a whole number in a range, turned a step at a time.
//!
//! Each turn activates it and moves where it is heading. The value follows a step each `travel`, and fires each
//! threshold that it crosses. With a hold as its `input`, it keeps turning while the button is held.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::space::Few;
use crate::{
    Action, Check, Ctx, Duration, Fx, Offer, Phase, Prop, PropId, PropKind, PropState, Refusal, Request, Signal,
    TimerId, View, Wire, verbs,
};

/// The `dial` kind.
#[derive(Clone, Copy, Debug)]
pub struct Dial;

/// A dial's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct DialDef {
    /// Its least value.
    pub min: i32,
    /// Its greatest value, at which it is on.
    pub max: i32,
    /// Its value at the start, if not `min`.
    pub value: Option<i32>,
    /// How far one turn moves it.
    pub step: u16,
    /// How long one step takes.
    pub travel: Duration,
    /// Values with wires of their own.
    pub thresholds: Vec<Threshold>,
}

impl Default for DialDef {
    fn default() -> Self {
        Self { min: 0, max: 10, value: None, step: 1, travel: Duration::ZERO, thresholds: Vec::new() }
    }
}

/// A value at which a dial fires wires.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Threshold {
    /// The value.
    pub at: i32,
    /// Wires fired on rising to it or past it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<Wire>,
    /// Wires fired on falling below it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on_fall: Vec<Wire>,
}

/// A dial's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DialState {
    /// Its value.
    pub value: i32,
    heading_for: i32,
    timer: Option<TimerId>,
}

state_table!(DialState, "dial");

type This<'a> = Prop<'a, Dial>;

impl This<'_> {
    fn one_turn(&self, up: bool) -> i32 {
        let step = i32::from(self.def.step);
        self.state.heading_for.saturating_add(if up { step } else { -step }).clamp(self.def.min, self.def.max)
    }

    fn head_for(&mut self, ctx: &mut Ctx<'_>, value: i32) {
        if value != self.state.heading_for && self.activate(ctx) {
            self.state.heading_for = value;
            self.travel(ctx);
        }
    }

    fn travel(&mut self, ctx: &mut Ctx<'_>) {
        match ctx.content().ticks(self.def.travel) {
            _ if self.state.value == self.state.heading_for || self.state.timer.is_some() => {}
            0 => self.arrive(ctx, self.state.heading_for),
            ticks => self.state.timer = Some(ctx.wake_prop(self.id, ticks, 0)),
        }
    }

    fn next_stop(&self) -> i32 {
        let (DialState { value, heading_for, .. }, step) = (&self.state, i32::from(self.def.step));
        *heading_for.clamp(&value.saturating_sub(step), &value.saturating_add(step))
    }

    fn arrive(&mut self, ctx: &mut Ctx<'_>, value: i32) {
        let old = core::mem::replace(&mut self.state.value, value);
        let thresholds = self.def.thresholds.iter().map(|threshold| threshold.at).zip((0..).step_by(2));
        let mut crossed: Few<(i32, u16)> = thresholds.filter(|&(at, _)| (old >= at) != (value >= at)).collect();
        crossed.sort_unstable_by_key(|&(at, port)| (at.abs_diff(old), port));
        crossed.into_iter().for_each(|(_, port)| self.fire(ctx, port + u16::from(value < old)));
    }

    fn jump_to(&mut self, ctx: &mut Ctx<'_>, value: i32) {
        ctx.cancel(&mut self.state.timer);
        (self.state.value, self.state.heading_for) = (value, value);
    }
}

impl PropKind for Dial {
    const NAME: &str = "dial";
    const ALSO_CALLED: &[&str] = &["valve", "crank"];
    type Def = DialDef;
    type State = DialState;

    fn initial(def: &DialDef) -> DialState {
        let value = def.value.unwrap_or(def.min);
        DialState { value, heading_for: value, timer: None }
    }

    fn ports(def: &DialDef) -> Vec<&[Wire]> {
        def.thresholds.iter().flat_map(|threshold| [&threshold.outputs[..], &threshold.on_fall[..]]).collect()
    }

    fn check(def: &DialDef, _: PropId, check: &mut Check<'_>) {
        check.range("max", i64::from(def.max), i64::from(def.min) + 1, i64::MAX);
        check.range("value", def.value.unwrap_or(def.min), def.min, def.max.max(def.min));
        check.range("step", def.step, 1, u16::MAX);
        check.range("thresholds", def.thresholds.len(), 0, 256);
        for (index, threshold) in def.thresholds.iter().enumerate() {
            check.at("thresholds", index).range("at", threshold.at, def.min.saturating_add(1), def.max);
        }
    }

    fn phase(&self, dial: &This<'_>) -> Phase {
        let rest = Phase::on_or_off(dial.state.value >= dial.def.max);
        if dial.state.timer.is_some() { rest.state.called("turning") } else { rest }
    }

    fn progress(&self, view: &View, dial: &This<'_>) -> Fx {
        let share = |value: i32| {
            Fx::ratio(i64::from(value) - i64::from(dial.def.min), i64::from(dial.def.max) - i64::from(dial.def.min))
        };
        let underway =
            dial.state.timer.map_or(Fx::ZERO, |timer| timer.progress(view, view.content().ticks(dial.def.travel)));
        (share(dial.state.value) + (share(dial.next_stop()) - share(dial.state.value)) * underway)
            .clamp(Fx::ZERO, Fx::ONE)
    }

    fn offers<'a>(&self, _: &'a View, _: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer { repeats: true, ..Offer::new(verbs::USE, "Turn up") });
        offer(Offer { repeats: true, ..Offer::new(verbs::LOWER, "Turn down") });
    }

    fn gate(&self, view: &View, dial: &This<'_>, request: &Request) -> Result<(), Refusal> {
        dial.has_charge(view)?;
        Refusal::NotNeeded.unless(dial.one_turn(request.verb == verbs::USE) != dial.state.heading_for)
    }

    fn act(&self, ctx: &mut Ctx<'_>, dial: &mut This<'_>, request: &Request) {
        dial.head_for(ctx, dial.one_turn(request.verb == verbs::USE));
    }

    fn signal(&self, ctx: &mut Ctx<'_>, dial: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate => dial.head_for(ctx, dial.one_turn(true)),
            Action::Open => dial.head_for(ctx, dial.def.max),
            Action::Close => dial.head_for(ctx, dial.def.min),
            Action::Reset | Action::Remove => dial.jump_to(ctx, Self::initial(dial.def).value),
            _ => {}
        }
    }

    fn timer(&self, ctx: &mut Ctx<'_>, dial: &mut This<'_>, _: u32) {
        dial.state.timer = None;
        dial.arrive(ctx, dial.next_stop());
        dial.travel(ctx);
    }

    fn force(&self, ctx: &mut Ctx<'_>, dial: &mut This<'_>, state: PropState) {
        dial.jump_to(ctx, if state == PropState::Open { dial.def.max } else { dial.def.min });
    }
}
