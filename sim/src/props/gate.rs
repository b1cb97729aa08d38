//! Gates combine their inputs: the props with a wire that actuates or opens them.
//!
//! An ordinary gate remembers which inputs have signalled, and activates once, until reset. A live gate follows
//! whether its inputs are on now, and activates on each change.

use alloc::collections::BTreeSet;
use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{Action, Check, Ctx, Phase, Prop, PropId, PropKind, PropState, Ref, Signal, Table, Traits, View, Wire};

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

state_table!(GateState, "gate");

/// An input that has signalled a gate, or that a live gate last saw counting.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Latch;

impl Table for Latch {
    const NAME: &str = "gate latch";
    const SAVED: bool = true;
    /// The gate, and the input.
    type Key = (PropId, PropId);
}

type This<'a> = Prop<'a, Gate>;

impl This<'_> {
    fn needed(&self, view: &View) -> usize {
        match (self.def.count, self.def.mode) {
            (Some(count), _) => count as usize,
            (None, GateMode::All) => view.content().inputs(self.id).len().max(1),
            (None, GateMode::Any) => 1,
        }
    }

    fn turn(&mut self, ctx: &mut Ctx<'_>, on: bool) {
        if self.state.on != on && self.activate(ctx) {
            self.state.on = on;
            self.fire(ctx, if on { ON_OPEN } else { ON_CLOSE });
        }
    }

    fn set_latch(&mut self, ctx: &mut Ctx<'_>, input: PropId, latched: bool) {
        match (latched, ctx.get::<Latch>((self.id, input)).is_some()) {
            (true, false) => {
                ctx.set((self.id, input), Latch);
                self.state.latched = self.state.latched.saturating_add(1);
            }
            (false, true) => {
                ctx.remove::<Latch>((self.id, input));
                self.state.latched = self.state.latched.saturating_sub(1);
            }
            _ => {}
        }
    }

    fn look_at(&mut self, ctx: &mut Ctx<'_>, input: PropId) {
        let is_on = ctx.prop(input).is_some_and(|prop| prop.is_on());
        self.set_latch(ctx, input, is_on != self.def.invert.contains(&Ref::found(input)));
    }

    fn seems_satisfied(&self, view: &View) -> bool {
        self.state.latched as usize >= self.needed(view)
    }

    /// Counts from nothing, which is done only when it seems about to change. Other inputs of a live gate may have
    /// changed too, and a saved game can hold a latch from a wire that the level no longer has.
    fn is_satisfied(&mut self, ctx: &mut Ctx<'_>) -> bool {
        let (content, all) = (ctx.content(), (self.id, PropId::FIRST)..=(self.id, PropId::LAST));
        let stale =
            ctx.range::<Latch>(all.clone()).map(|(key, _)| key).filter(|&(gate, input)| !content.is_input(input, gate));
        stale.collect::<Vec<_>>().into_iter().for_each(|key| _ = ctx.remove::<Latch>(key));
        if self.def.live {
            content.inputs(self.id).for_each(|input| self.look_at(ctx, input));
        }
        self.state.latched = ctx.range::<Latch>(all).count() as u32;
        self.seems_satisfied(ctx)
    }

    fn latch(&mut self, ctx: &mut Ctx<'_>, input: PropId) {
        self.set_latch(ctx, input, true);
        if self.seems_satisfied(ctx) && self.has_charge(ctx).is_ok() && self.is_satisfied(ctx) {
            self.turn(ctx, true);
        }
    }

    fn clear(&mut self, ctx: &mut Ctx<'_>) {
        ctx.remove_range::<Latch>((self.id, PropId::FIRST)..=(self.id, PropId::LAST));
        self.state = GateState::default();
    }
}

impl PropKind for Gate {
    const NAME: &str = "gate";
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
        gate.state.on = gate.is_satisfied(ctx);
    }

    fn phase(&self, gate: &This<'_>) -> Phase {
        Phase::on_or_off(gate.state.on)
    }

    fn input_changed(&self, ctx: &mut Ctx<'_>, gate: &mut This<'_>, input: Option<PropId>) {
        if !gate.def.live && gate.state.on {
            return;
        }
        input.into_iter().for_each(|input| gate.look_at(ctx, input));
        let may_change = input.is_none() || gate.seems_satisfied(ctx) != gate.state.on;
        if may_change && gate.is_enabled(ctx) && gate.has_charge(ctx).is_ok() {
            let on = gate.is_satisfied(ctx);
            gate.turn(ctx, on);
        }
    }

    fn signal(&self, ctx: &mut Ctx<'_>, gate: &mut This<'_>, signal: &Signal) {
        match (signal.action, signal.from.map(|from| ctx.authored(from))) {
            (Action::Enable, _) if gate.def.live => self.input_changed(ctx, gate, None),
            _ if gate.def.live => {}
            (Action::Reset | Action::Remove, _) => gate.clear(ctx),
            _ if gate.state.on => {}
            (Action::Actuate | Action::Open, Some(input)) => gate.latch(ctx, input),
            (Action::Actuate | Action::Open, None) => gate.turn(ctx, true),
            (Action::Close, Some(input)) => gate.set_latch(ctx, input, false),
            _ => {}
        }
    }

    fn force(&self, ctx: &mut Ctx<'_>, gate: &mut This<'_>, state: PropState) {
        if !gate.def.live {
            gate.clear(ctx);
        }
        gate.state.on = state == PropState::Open;
    }
}
