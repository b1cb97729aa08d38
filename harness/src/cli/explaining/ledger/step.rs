//! One link of a chain, in words.

use serde_json::{Value as Json, json};
use tickwire_sim::{Cause, Deed, Happening, PropId, Thing, Tick, World};

use crate::cli::Report;
use crate::cli::explaining::teller::Teller;
use crate::cli::report::counted;

pub(super) struct Step {
    pub(super) tick: Tick,
    cause: &'static str,
    /// The actor who began its chain.
    by: Option<String>,
    /// The prop that sent its signal, or whose timer it was.
    from: Option<String>,
    waited: u32,
    text: String,
    effects: Vec<String>,
    /// The steps that it follows from, in order.
    pub(super) because: Vec<usize>,
}

impl Step {
    /// `untraced` is the tick that the record begins on, if what set this deed going is not in it.
    pub(super) fn of(deed: &Deed, world: &World, teller: &Teller, untraced: Option<Tick>) -> Self {
        let name = |thing: Thing| teller.name(world, thing);
        let by = deed.by.map(|actor| name(actor.into()));
        let who = by.as_deref().unwrap_or("something");
        let heading = deed.events.iter().position(|event| match event.what {
            Happening::Succeeded { .. } | Happening::Refused { .. } => deed.cause == Cause::Command,
            Happening::Signalled { prop, .. } => deed.to == Some(prop),
            _ => false,
        });
        let headline = heading.map(|at| teller.event(world, &deed.events[at].what));
        let (cause, from, waited, mut text) = match deed.cause {
            Cause::Command => {
                ("command", None, 0, headline.unwrap_or_else(|| format!("{who} works the interact button")))
            }
            Cause::Control => ("control", None, 0, "a control command".into()),
            Cause::Movement => ("movement", None, 0, format!("{who} moves")),
            Cause::Timer { owner, waited, .. } if owner == PropId::NONE.into() => {
                let named = deed.writes.iter().find(|write| write.table == "named timer");
                let timer = named.and_then(|write| write.key.as_text()).unwrap_or("of a system");
                ("timer", None, waited, format!("the timer {timer} is up"))
            }
            Cause::Timer { owner, waited, .. } => {
                ("timer", Some(name(owner)), waited, format!("{}'s timer is up", name(owner)))
            }
            Cause::Signal { from, waited, .. } => {
                let from = from.map(|prop| name(prop.into()));
                let arrival = headline.or_else(|| deed.to.map(|prop| format!("{} gets word", name(prop.into()))));
                let source = from.as_ref().map(|from| format!(" from {from}")).unwrap_or_default();
                ("signal", from, waited, arrival.unwrap_or_else(|| "the scripts get word".into()) + &source)
            }
            _ => ("system", None, 0, "a system of the rules runs".into()),
        };
        if waited > 0 {
            let seconds = (f64::from(waited) * 100.0 / f64::from(world.content().tick_rate())).round() / 100.0;
            let delay = if cause == "signal" { "a delay of " } else { "" };
            text += &format!(" after {delay}{} ({seconds} s)", counted(waited, "tick"));
        }
        match untraced {
            Some(0) => text += ", running since the start",
            Some(tick) => text += &format!(", running since tick {tick} or earlier"),
            None => {}
        }
        let others = deed.events.iter().enumerate().filter(|(at, _)| Some(*at) != heading);
        let effects = others.map(|(_, event)| teller.event(world, &event.what)).collect();
        Self { tick: world.tick(), cause, by, from, waited, text, effects, because: Vec::new() }
    }

    /// Whether somebody did it, and did not only set it going.
    pub(super) fn is_a_players(&self) -> bool {
        ["command", "control", "movement"].contains(&self.cause)
    }

    /// `width` is that of the chain's last tick.
    pub(super) fn print(&self, report: &mut Report, width: usize) {
        report.line(format_args!("  tick {:>width$}  {}", self.tick, self.text));
        if !self.effects.is_empty() {
            report.line(format_args!("       {:width$}    so {}", "", self.effects.join("; ")));
        }
    }

    /// `chain` has the numbers of the steps in the list that it is for.
    pub(super) fn to_json(&self, chain: &[usize]) -> Json {
        let Self { tick, cause, by, from, waited, text, effects, because } = self;
        let because: Vec<usize> = because.iter().filter_map(|earlier| chain.binary_search(earlier).ok()).collect();
        json!({
            "tick": tick, "cause": cause, "by": by, "from": from, "waited": waited, "text": text, "effects": effects,
            "because": because,
        })
    }
}
