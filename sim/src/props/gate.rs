//! Gates combine their inputs: the props with a wire that actuates or opens them.
//!
//! An ordinary gate remembers which inputs have signalled, and activates once, until reset. A live gate follows
//! whether its inputs are on now, and activates on each change.

use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    Action, Check, Ctx, Phase, Prop, PropId, PropKind, PropState, Ref, Signal, Table, Traits, Value, View, Wire,
};

const ON_OPEN: u16 = 0;
const ON_CLOSE: u16 = 1;

/// The `gate` kind.
#[derive(Clone, Copy, Debug)]
pub struct Gate;

/// How many of a gate's inputs it needs, when it has no `count`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum GateMode {
    /// Every input.
    #[default]
    All,
    /// Any one.
    Any,
}

/// A gate's keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct GateDef {
    /// Whether it needs all of its inputs or any.
    pub mode: GateMode,
    /// How many inputs it needs, in place of `mode`.
    pub count: Option<u32>,
    /// Whether it follows its inputs, and not their signals.
    pub live: bool,
    /// The inputs of a live gate that count while they are off.
    pub invert: BTreeSet<Ref<PropId>>,
    /// Wires fired when it goes on.
    pub on_open: Vec<Wire>,
    /// Wires fired when a live gate goes off.
    pub on_close: Vec<Wire>,
}

/// A gate's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GateState {
    on: bool,
    /// How many latches it has, so that a signal need not count them.
    latched: u32,
}

impl Table for GateState {
    const NAME: &str = "gate";
    type Key = PropId;
}

/// An input that has signalled a gate, or that a live gate last saw counting. The rules need this table too.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Latch;

impl Table for Latch {
    const NAME: &str = "gate latch";
    /// The gate, and the input.
    type Key = (PropId, PropId);
}

type This<'a> = Prop<'a, Gate>;

fn needed(gate: &This<'_>, view: &View) -> usize {
    match (gate.def.count, gate.def.mode) {
        (Some(count), _) => count as usize,
        (None, GateMode::All) => view.content().inputs(gate.id).len().max(1),
        (None, GateMode::Any) => 1,
    }
}

fn turn(gate: &mut This<'_>, ctx: &mut Ctx<'_>, on: bool) {
    if gate.state.on != on && gate.activate(ctx) {
        gate.state.on = on;
        gate.fire(ctx, if on { ON_OPEN } else { ON_CLOSE });
    }
}

fn set_latch(gate: &mut This<'_>, ctx: &mut Ctx<'_>, input: PropId, latched: bool) {
    match (latched, ctx.get::<Latch>((gate.id, input)).is_some()) {
        (true, false) => {
            ctx.set((gate.id, input), Latch);
            gate.state.latched = gate.state.latched.saturating_add(1);
        }
        (false, true) => {
            ctx.remove::<Latch>((gate.id, input));
            gate.state.latched = gate.state.latched.saturating_sub(1);
        }
        _ => {}
    }
}

fn look_at(gate: &mut This<'_>, ctx: &mut Ctx<'_>, input: PropId) {
    let is_on = ctx.prop(input).is_some_and(|prop| prop.is_on());
    set_latch(gate, ctx, input, is_on != gate.def.invert.contains(&Ref::from(input)));
}

fn seems_satisfied(gate: &This<'_>, view: &View) -> bool {
    gate.state.latched as usize >= needed(gate, view)
}

/// Counts from nothing, which is done only when it seems about to change. Other inputs of a live gate may have
/// changed too, and a saved game can hold a latch from a wire that the level no longer has.
fn is_satisfied(gate: &mut This<'_>, ctx: &mut Ctx<'_>) -> bool {
    let content = ctx.content();
    let all = (gate.id, PropId::FIRST)..=(gate.id, PropId::LAST);
    let stale =
        ctx.range::<Latch>(all.clone()).map(|(key, _)| key).filter(|&(gate, input)| !content.is_input(input, gate));
    for key in stale.collect::<Vec<_>>() {
        ctx.remove::<Latch>(key);
    }
    if gate.def.live {
        for input in content.inputs(gate.id) {
            look_at(gate, ctx, input);
        }
    }
    gate.state.latched = ctx.range::<Latch>(all).count() as u32;
    seems_satisfied(gate, ctx)
}

fn latch(gate: &mut This<'_>, ctx: &mut Ctx<'_>, input: PropId) {
    set_latch(gate, ctx, input, true);
    if seems_satisfied(gate, ctx) && gate.has_charge(ctx).is_ok() && is_satisfied(gate, ctx) {
        turn(gate, ctx, true);
    }
}

fn clear(gate: &mut This<'_>, ctx: &mut Ctx<'_>) {
    ctx.remove_range::<Latch>((gate.id, PropId::FIRST)..=(gate.id, PropId::LAST));
    gate.state = GateState::default();
}

impl PropKind for Gate {
    const NAME: &str = "gate";
    const PHASES: &[&str] = &["on", "off"];
    const TRAITS: Traits = Traits::LOGIC;
    type Def = GateDef;
    type State = GateState;

    fn ports(def: &GateDef) -> Vec<&[Wire]> {
        vec![&def.on_open, &def.on_close]
    }

    fn check(def: &GateDef, gate: PropId, check: &mut Check<'_>) {
        let content = check.content();
        let inputs = content.inputs(gate).len();
        match def.count {
            Some(0) => check.error("count", "`count` must be at least 1"),
            Some(count) if count as usize > inputs => {
                check
                    .warn("count", format_args!("this gate needs {count} inputs, but its wires give it only {inputs}"));
            }
            _ => {}
        }
        if !def.live && !def.invert.is_empty() {
            check.error("invert", "only a live gate can invert its inputs; add `live = true`");
        }
        for stray in def.invert.iter().map(Ref::get).filter(|&input| !content.is_input(input, gate)) {
            let name = content.prop_id(stray).unwrap_or_default();
            check.error("invert", format_args!("`{name}` is not wired to this gate"));
        }
    }

    fn starts(def: &GateDef) -> bool {
        def.live
    }

    fn follows_inputs(def: &GateDef) -> bool {
        def.live
    }

    /// What its inputs say at the start is no change, so it fires nothing.
    fn start(&self, ctx: &mut Ctx<'_>, gate: &mut This<'_>) {
        gate.state.on = is_satisfied(gate, ctx);
    }

    fn phase(&self, gate: &This<'_>) -> Phase {
        Phase::on_or_off(gate.state.on)
    }

    fn input_changed(&self, ctx: &mut Ctx<'_>, gate: &mut This<'_>, input: Option<PropId>) {
        if !gate.def.live && gate.state.on {
            return;
        }
        if let Some(input) = input {
            look_at(gate, ctx, input);
        }
        let may_change = input.is_none() || seems_satisfied(gate, ctx) != gate.state.on;
        if may_change && gate.is_enabled(ctx) && gate.has_charge(ctx).is_ok() {
            let on = is_satisfied(gate, ctx);
            turn(gate, ctx, on);
        }
    }

    /// It may be left with all that it still needs, or if it is live, with less.
    fn edited(&self, ctx: &mut Ctx<'_>, gate: &mut This<'_>, _: &Value) {
        self.input_changed(ctx, gate, None);
    }

    fn signal(&self, ctx: &mut Ctx<'_>, gate: &mut This<'_>, signal: &Signal) {
        match (signal.action, signal.from.map(|from| ctx.authored(from))) {
            (Action::Enable, _) if gate.def.live => self.input_changed(ctx, gate, None),
            _ if gate.def.live => {}
            (Action::Reset | Action::Remove, _) => clear(gate, ctx),
            _ if gate.state.on => {}
            (Action::Actuate | Action::Open, Some(input)) => latch(gate, ctx, input),
            (Action::Actuate | Action::Open, None) => turn(gate, ctx, true),
            (Action::Close, Some(input)) => set_latch(gate, ctx, input, false),
            _ => {}
        }
    }

    fn force(&self, ctx: &mut Ctx<'_>, gate: &mut This<'_>, state: PropState) {
        if !gate.def.live {
            clear(gate, ctx);
        }
        gate.state.on = state == PropState::Open;
    }
}
