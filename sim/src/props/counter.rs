//! Counters activate when they have been signalled so many times. Actuate and open count up, and close counts down.

use serde::{Deserialize, Serialize};

use crate::{Action, Check, Ctx, Fx, Phase, Prop, PropId, PropKind, PropState, Signal, Table, Traits, Value, View};

/// The `counter` kind.
#[derive(Clone, Copy, Debug)]
pub struct Counter;

/// A counter's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct CounterDef {
    /// The count at which it activates.
    pub count: u32,
    /// Whether it then goes back to zero, and not stay at the count until reset.
    pub repeat: bool,
}

impl Default for CounterDef {
    fn default() -> Self {
        Self { count: 1, repeat: false }
    }
}

/// A counter's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CounterState {
    /// How far it has counted.
    pub value: u32,
}

impl Table for CounterState {
    const NAME: &str = "counter";
    type Key = PropId;
}

type This<'a> = Prop<'a, Counter>;

impl PropKind for Counter {
    const NAME: &str = "counter";
    const PHASES: &[&str] = &["on", "off"];
    const TRAITS: Traits = Traits::LOGIC;
    type Def = CounterDef;
    type State = CounterState;

    fn check(def: &CounterDef, _: PropId, check: &mut Check<'_>) {
        check.range("count", def.count, 1, u32::MAX);
    }

    fn phase(&self, counter: &This<'_>) -> Phase {
        Phase::on_or_off(counter.state.value >= counter.def.count)
    }

    fn progress(&self, _: &View, counter: &This<'_>) -> Fx {
        Fx::ratio(counter.state.value.into(), counter.def.count.into()).min(Fx::ONE)
    }

    fn signal(&self, ctx: &mut Ctx<'_>, counter: &mut This<'_>, signal: &Signal) {
        let value = counter.state.value;
        let CounterDef { count, repeat } = counter.def;
        counter.state.value = match signal.action {
            Action::Reset => 0,
            _ if counter.has_charge(ctx).is_err() => value,
            Action::Actuate | Action::Open if value == count - 1 => {
                counter.activate(ctx);
                if *repeat { 0 } else { *count }
            }
            Action::Actuate | Action::Open if value < *count => value + 1,
            Action::Close => value.saturating_sub(1),
            _ => value,
        };
    }

    fn memo(&self, _: &View, counter: &This<'_>) -> Value {
        Value::Bool(counter.state.value >= counter.def.count)
    }

    /// Its count may have been lowered to where it stands. With no memo, only a value past the count shows that.
    fn edited(&self, ctx: &mut Ctx<'_>, counter: &mut This<'_>, memo: &Value) {
        let CounterDef { count, repeat } = *counter.def;
        let value = counter.state.value;
        let had_activated = if let Value::Bool(had) = *memo { had } else { value == count && !repeat };
        if value >= count {
            if !had_activated {
                counter.activate(ctx);
            }
            counter.state.value = if repeat { 0 } else { count };
        }
    }

    fn force(&self, _: &mut Ctx<'_>, counter: &mut This<'_>, state: PropState) {
        counter.state.value = if state == PropState::Open { counter.def.count } else { 0 };
    }
}
