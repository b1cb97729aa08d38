//! One link of a chain, in words.

use tickwire_sim::{Cause, Deed, Happening, PropId, Tick, World};

use super::formatter::{EventFormatter, counted};

/// What a step handled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// A player's command, or the interact button.
    Command,
    /// A join, a leave or a named trigger.
    Control,
    /// An actor's movement.
    Movement,
    /// A timer that was up.
    Timer,
    /// A signal that arrived.
    Signal,
    /// One of the game's systems.
    System,
}

impl StepKind {
    /// Its name, such as `command`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Command => "command",
            Self::Control => "control",
            Self::Movement => "movement",
            Self::Timer => "timer",
            Self::Signal => "signal",
            Self::System => "system",
        }
    }

    /// Whether it is something that a player did, which is what a chain leads back to.
    pub fn is_a_players(self) -> bool {
        matches!(self, Self::Command | Self::Control | Self::Movement)
    }
}

/// One link of a chain of causes. Things are named as scripts name them: `p1` for a seat, or a prop's id.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// When it happened.
    pub tick: Tick,
    /// What it handled.
    pub kind: StepKind,
    /// The actor who began its chain.
    pub by: Option<String>,
    /// The prop that sent its signal, or whose timer it was.
    pub from: Option<String>,
    /// How long that signal or timer took.
    pub waited_ticks: u32,
    /// What happened, such as `p1 use lever.north`.
    pub text: String,
    /// What came of it at once.
    pub effects: Vec<String>,
    /// The earlier steps that it follows from, by their places in the chain.
    pub because: Vec<usize>,
    /// How many steps in a row are left out between it and one of those. It is 0 unless the chain was too long to keep.
    pub omitted: u64,
}

impl Step {
    /// `untraced` is the tick that the graph begins on, if what set this deed going is not in it.
    pub(super) fn of(deed: &Deed, world: &World, formatter: &EventFormatter, untraced: Option<Tick>) -> Self {
        let by = deed.by.map(|actor| formatter.name(world, actor));
        let who = by.as_deref().unwrap_or("something");
        let heading = deed.events.iter().position(|event| match event.what {
            Happening::Succeeded { .. } | Happening::Refused { .. } => deed.cause == Cause::Command,
            Happening::Signalled { prop, .. } => deed.to == Some(prop),
            _ => false,
        });
        let headline = heading.map(|at| formatter.event(world, &deed.events[at].what));
        let from = match deed.cause {
            Cause::Timer { owner, .. } if owner != PropId::NONE.into() => Some(formatter.name(world, owner)),
            Cause::Signal { from: Some(sender), .. } => Some(formatter.name(world, sender)),
            _ => None,
        };
        let is_under_way = matches!(deed.cause, Cause::Timer { .. }) && deed.to.is_some();
        let (kind, mut text) = match (deed.cause, &from) {
            (Cause::Command, _) => {
                (StepKind::Command, headline.unwrap_or_else(|| format!("{who} works the interact button")))
            }
            (Cause::Control, _) => (StepKind::Control, "a control command".into()),
            (Cause::Movement, _) => (StepKind::Movement, format!("{who} moves")),
            (Cause::Timer { .. }, Some(owner)) if is_under_way => (StepKind::Timer, format!("{owner} is under way")),
            (Cause::Timer { .. }, Some(owner)) => (StepKind::Timer, format!("{owner}'s timer is up")),
            (Cause::Timer { .. }, None) if deed.writes.iter().any(|write| write.table == "tickwire:wait") => {
                (StepKind::Timer, "a handler's wait is over".into())
            }
            (Cause::Timer { .. }, None) => {
                let named = deed.writes.iter().find(|write| write.table == "named timer");
                let timer = named.and_then(|write| write.key.as_text()).unwrap_or("of a system");
                (StepKind::Timer, format!("the timer {timer} is up"))
            }
            (Cause::Signal { .. }, _) => {
                let arrival = headline.or_else(|| Some(format!("{} gets word", formatter.name(world, deed.to?))));
                let source = from.as_ref().map(|from| format!(" from {from}")).unwrap_or_default();
                (StepKind::Signal, arrival.unwrap_or_else(|| "the scripts get word".into()) + &source)
            }
            _ => (StepKind::System, "a system of the rules runs".into()),
        };
        let waited_ticks = match deed.cause {
            Cause::Timer { waited, .. } | Cause::Signal { waited, .. } => waited,
            _ => 0,
        };
        if waited_ticks > 0 {
            let seconds = (f64::from(waited_ticks) * 100.0 / f64::from(world.content().tick_rate())).round() / 100.0;
            let after = match kind {
                StepKind::Signal => "after a delay of",
                _ if is_under_way => "for",
                _ => "after",
            };
            text += &format!(" {after} {} ({seconds} s)", counted(waited_ticks, "tick"));
        }
        match untraced {
            Some(0) => text += ", running since the start",
            Some(tick) => text += &format!(", running since tick {tick} or earlier"),
            None => {}
        }
        let others = deed.events.iter().enumerate().filter(|(at, _)| Some(*at) != heading);
        let effects = others.map(|(_, event)| formatter.event(world, &event.what)).collect();
        Self { tick: world.tick(), kind, by, from, waited_ticks, text, effects, because: Vec::new(), omitted: 0 }
    }
}
