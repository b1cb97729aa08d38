//! Timer props activate when their time is up. Actuate and open start one afresh, and close stops it.

use serde::{Deserialize, Serialize};

use crate::{
    Action, Ctx, Duration, Fx, Phase, Prop, PropId, PropKind, PropState, Signal, Table, TimerId, Traits, Value, View,
};

/// The `timer` kind.
#[derive(Clone, Copy, Debug)]
pub struct Timer;

/// A timer's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TimerDef {
    /// How long it runs; at least one tick.
    pub time: Duration,
    /// Whether it starts again each time.
    pub repeat: bool,
    /// Whether it runs from the start, and again when enabled or reset.
    pub running: bool,
}

impl Default for TimerDef {
    fn default() -> Self {
        Self { time: Duration::millis(1000), repeat: false, running: false }
    }
}

/// A timer's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TimerState {
    running: Option<TimerId>,
}

impl Table for TimerState {
    const NAME: &str = "timer prop";
    type Key = PropId;
}

type This<'a> = Prop<'a, Timer>;

fn set_running(timer: &mut This<'_>, ctx: &mut Ctx<'_>, running: bool) {
    ctx.cancel(&mut timer.state.running);
    if running && timer.is_enabled(ctx) && timer.has_charge(ctx).is_ok() {
        timer.state.running = Some(ctx.wake_prop(timer.id, ctx.content().ticks(timer.def.time), 0));
    }
}

impl PropKind for Timer {
    const NAME: &str = "timer";
    const PHASES: &[&str] = &["running", "stopped"];
    const TRAITS: Traits = Traits::LOGIC;
    type Def = TimerDef;
    type State = TimerState;

    fn starts(def: &TimerDef) -> bool {
        def.running
    }

    fn start(&self, ctx: &mut Ctx<'_>, timer: &mut This<'_>) {
        set_running(timer, ctx, true);
    }

    fn phase(&self, timer: &This<'_>) -> Phase {
        if timer.state.running.is_some() {
            PropState::Open.called("running")
        } else {
            PropState::Closed.called("stopped")
        }
    }

    fn progress(&self, view: &View, timer: &This<'_>) -> Fx {
        timer.state.running.map_or(Fx::ZERO, |running| running.progress(view, view.content().ticks(timer.def.time)))
    }

    fn signal(&self, ctx: &mut Ctx<'_>, timer: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate | Action::Open => set_running(timer, ctx, true),
            Action::Close | Action::Disable | Action::Remove => set_running(timer, ctx, false),
            Action::Enable | Action::Reset => set_running(timer, ctx, timer.def.running),
            _ => {}
        }
    }

    fn timer(&self, ctx: &mut Ctx<'_>, timer: &mut This<'_>, _: u32) {
        timer.state.running = None;
        timer.activate(ctx);
        set_running(timer, ctx, timer.def.repeat);
    }

    /// Whether it ran from the start, and for how many milliseconds it has run.
    fn memo(&self, view: &View, timer: &This<'_>) -> Value {
        let Some(running) = timer.state.running else { return Value::Null };
        let ticks = view.content().ticks(timer.def.time).saturating_sub(running.due().since(view.now()));
        Value::of(&(timer.def.running, u64::from(ticks) * 1000 / u64::from(view.content().tick_rate())))
            .unwrap_or_default()
    }

    /// It stops if only the level could have started it and no longer does, and never outlasts its `time`.
    fn edited(&self, ctx: &mut Ctx<'_>, timer: &mut This<'_>, memo: &Value) {
        let Some((running, (ran_from_start, millis))) = timer.state.running.zip(memo.read::<(bool, u32)>().ok()) else {
            return;
        };
        let content = ctx.content();
        let left = content.ticks(timer.def.time).saturating_sub(content.ticks(Duration::millis(millis)));
        if ran_from_start && !timer.def.running && content.inputs(timer.id).len() == 0 {
            set_running(timer, ctx, false);
        } else if left.saturating_add(1) < running.due().since(ctx.now()) {
            ctx.cancel(&mut timer.state.running);
            timer.state.running = Some(ctx.wake_prop(timer.id, left, 0));
        }
    }

    fn force(&self, ctx: &mut Ctx<'_>, timer: &mut This<'_>, state: PropState) {
        set_running(timer, ctx, state == PropState::Open);
    }
}
