//! Dials, valves and cranks: a whole number in a range, turned a step at a time.
//!
//! Each turn activates it and moves where it is heading. The value follows a step each `travel`, and fires each
//! threshold that it crosses. With a hold as its `input`, it keeps turning while the button is held.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{
    Action, Check, Ctx, Duration, Fx, Offer, Phase, Prop, PropId, PropKind, PropState, Refusal, Request, Signal, Table,
    TimerId, Value, View, Wire, verbs,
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

impl Table for DialState {
    const NAME: &str = "dial";
    type Key = PropId;
}

type This<'a> = Prop<'a, Dial>;

fn one_turn(dial: &This<'_>, up: bool) -> i32 {
    let step = i32::from(dial.def.step);
    dial.state.heading_for.saturating_add(if up { step } else { -step }).clamp(dial.def.min, dial.def.max)
}

fn head_for(dial: &mut This<'_>, ctx: &mut Ctx<'_>, value: i32) {
    if value != dial.state.heading_for && dial.activate(ctx) {
        dial.state.heading_for = value;
        start_travel(dial, ctx);
    }
}

fn start_travel(dial: &mut This<'_>, ctx: &mut Ctx<'_>) {
    match ctx.content().ticks(dial.def.travel) {
        _ if dial.state.value == dial.state.heading_for || dial.state.timer.is_some() => {}
        0 => arrive(dial, ctx, dial.state.heading_for),
        ticks => dial.state.timer = Some(ctx.wake_prop(dial.id, ticks, 0)),
    }
}

fn next_stop(dial: &This<'_>) -> i32 {
    let DialState { value, heading_for, .. } = &dial.state;
    let step = i32::from(dial.def.step);
    *heading_for.clamp(&value.saturating_sub(step), &value.saturating_add(step))
}

fn arrive(dial: &mut This<'_>, ctx: &mut Ctx<'_>, value: i32) {
    let old = core::mem::replace(&mut dial.state.value, value);
    let thresholds = dial.def.thresholds.iter().map(|threshold| threshold.at).zip((0..).step_by(2));
    let mut crossed: SmallVec<[(i32, u16); 8]> = thresholds.filter(|&(at, _)| (old >= at) != (value >= at)).collect();
    crossed.sort_unstable_by_key(|&(at, port)| (at.abs_diff(old), port));
    for (_, port) in crossed {
        dial.fire(ctx, port + u16::from(value < old));
    }
}

/// What a threshold is known by across an edit: the props that it signals.
fn targets_of(threshold: &Threshold, view: &View) -> Value {
    let targets =
        threshold.outputs.iter().chain(&threshold.on_fall).filter_map(|wire| view.content().prop_id(wire.to.get()));
    Value::List(targets.map(|id| Value::Text(id.into())).collect())
}

fn jump_to(dial: &mut This<'_>, ctx: &mut Ctx<'_>, value: i32) {
    ctx.cancel(&mut dial.state.timer);
    dial.state.value = value;
    dial.state.heading_for = value;
}

impl PropKind for Dial {
    const NAME: &str = "dial";
    const PHASES: &[&str] = &["on", "off", "turning"];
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
        (share(dial.state.value) + (share(next_stop(dial)) - share(dial.state.value)) * underway)
            .clamp(Fx::ZERO, Fx::ONE)
    }

    fn offers<'a>(&self, _: &'a View, _: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Turn up").repeating());
        offer(Offer::new(verbs::LOWER, "Turn down").repeating());
    }

    fn gate(&self, view: &View, dial: &This<'_>, request: &Request) -> Result<(), Refusal> {
        dial.has_charge(view)?;
        Refusal::NotNeeded.unless(one_turn(dial, request.verb == verbs::USE) != dial.state.heading_for)
    }

    fn act(&self, ctx: &mut Ctx<'_>, dial: &mut This<'_>, request: &Request) {
        head_for(dial, ctx, one_turn(dial, request.verb == verbs::USE));
    }

    fn signal(&self, ctx: &mut Ctx<'_>, dial: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate => head_for(dial, ctx, one_turn(dial, true)),
            Action::Open => head_for(dial, ctx, dial.def.max),
            Action::Close => head_for(dial, ctx, dial.def.min),
            Action::Reset | Action::Remove => jump_to(dial, ctx, Self::initial(dial.def).value),
            _ => {}
        }
    }

    fn timer(&self, ctx: &mut Ctx<'_>, dial: &mut This<'_>, _: u32) {
        dial.state.timer = None;
        arrive(dial, ctx, next_stop(dial));
        start_travel(dial, ctx);
    }

    /// Each threshold's targets, its value and whether it has been reached.
    fn memo(&self, view: &View, dial: &This<'_>) -> Value {
        let row = |it: &Threshold| {
            Value::List([targets_of(it, view), Value::Int(it.at.into()), Value::Bool(dial.state.value >= it.at)].into())
        };
        Value::List(dial.def.thresholds.iter().map(row).collect())
    }

    /// It comes into its new range, and fires each threshold that has been moved or added past it.
    fn edited(&self, ctx: &mut Ctx<'_>, dial: &mut This<'_>, memo: &Value) {
        let DialDef { min, max, .. } = *dial.def;
        dial.state.value = dial.state.value.clamp(min, max);
        dial.state.heading_for = dial.state.heading_for.clamp(min, max);
        for (threshold, port) in dial.def.thresholds.iter().zip((0..).step_by(2)).filter(|_| *memo != Value::Null) {
            let own = [targets_of(threshold, ctx), Value::Int(threshold.at.into())];
            // The same targets say more than the same value.
            let likeness = |row: &&[Value]| (row.first() == own.first(), row.get(1) == own.get(1));
            let old = memo
                .items()
                .iter()
                .map(Value::items)
                .filter(|row| likeness(row) != (false, false))
                .max_by_key(likeness);
            let was_reached =
                old.map_or(Self::initial(dial.def).value >= threshold.at, |row| row.last() == Some(&Value::Bool(true)));
            if was_reached != (dial.state.value >= threshold.at) {
                dial.fire(ctx, port + u16::from(was_reached));
            }
        }
    }

    fn force(&self, ctx: &mut Ctx<'_>, dial: &mut This<'_>, state: PropState) {
        jump_to(dial, ctx, if state == PropState::Open { dial.def.max } else { dial.def.min });
    }
}
