//! Audiences: the players who meet a condition. Each is looked at once a tick, beside whatever activity is running.

use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::content::by_id;
use crate::{ActorId, Check, Condition, Ctx, Effect, Happening, Id, Section, Table, Tag, View};

/// An `[[audience]]` entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AudienceDef {
    /// Its id.
    pub id: Id,
    /// What must all hold of a player.
    #[serde(rename = "if", default)]
    pub conditions: Vec<Condition>,
    /// What happens to a player who enters it.
    #[serde(default)]
    pub on_enter: Vec<Effect>,
    /// What happens to each member on every later tick.
    #[serde(default)]
    pub on_tick: Vec<Effect>,
    /// What happens to a player who leaves it, or the match.
    #[serde(default)]
    pub on_leave: Vec<Effect>,
}

/// What [`System::audience`](crate::System::audience) is told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum AudienceStep {
    Enter,
    Tick,
    Leave,
}

/// The level's audiences, as a [`Section`].
#[derive(Clone, Debug, Default)]
pub struct Audiences {
    written: Vec<AudienceDef>,
    /// Their places, in order of id.
    order: Vec<usize>,
}

impl From<Vec<AudienceDef>> for Audiences {
    fn from(written: Vec<AudienceDef>) -> Self {
        let mut order: Vec<usize> = (0..written.len()).collect();
        order.sort_by_key(|&at| &written[at].id);
        Self { written, order }
    }
}

impl Serialize for Audiences {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        by_id(&self.written, |audience| &audience.id, serializer)
    }
}

impl<'de> Deserialize<'de> for Audiences {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from)
    }
}

impl Section for Audiences {
    const NAME: &str = "audience";

    fn check(&self, check: &mut Check<'_>) {
        check.distinct("audience", self.written.iter().map(|audience| &audience.id));
        for (index, own) in self.written.iter().enumerate() {
            let mut check = check.at("", index);
            Condition::check_all(&own.conditions, "if", &mut check);
            for (key, effects) in [("on_enter", &own.on_enter), ("on_tick", &own.on_tick), ("on_leave", &own.on_leave)]
            {
                Effect::check_all(effects, key, &mut check);
            }
        }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Member;

impl Table for Member {
    const NAME: &str = "audience";
    const SAVED: bool = true;
    type Key = (Tag, ActorId);
}

impl View {
    /// The players in an audience, in order of identity.
    pub fn audience(&self, id: &str) -> impl Iterator<Item = ActorId> {
        self.range::<Member>((Tag::new(id), ActorId::FIRST)..=(Tag::new(id), ActorId::LAST))
            .map(|((_, actor), _)| actor)
    }
}

impl Ctx<'_> {
    /// A player who is not `present` leaves them all.
    #[inline]
    pub(crate) fn run_audiences(&mut self, all: &Audiences, actor: ActorId, present: bool) {
        for def in all.order.iter().map(|&at| &all.written[at]) {
            let (audience, belongs) =
                (def.id.tag(), present && Condition::all_hold(&def.conditions, self, Some(actor)));
            let (step, effects) = match (self.get::<Member>((audience, actor)).is_some(), belongs) {
                (false, false) => continue,
                (false, true) => (AudienceStep::Enter, &def.on_enter),
                (true, true) => (AudienceStep::Tick, &def.on_tick),
                (true, false) => (AudienceStep::Leave, &def.on_leave),
            };
            if step != AudienceStep::Tick {
                if belongs {
                    self.set((audience, actor), Member)
                } else {
                    _ = self.remove::<Member>((audience, actor))
                }
                self.emit(Happening::AudienceChanged { actor, audience, member: belongs });
            }
            if !self.scratch.silenced {
                effects.iter().for_each(|effect| effect.apply(self));
                self.rules.systems.iter().for_each(|(_, system)| system.audience(self, audience, actor, step));
            }
        }
    }
}
