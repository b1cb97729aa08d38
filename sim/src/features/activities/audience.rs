//! Audiences: the players who meet a condition. Each is looked at once a tick, beside whatever activity is running.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize, Serializer};

use crate::features::scripts::{Condition, Effect};
use crate::kernel::content::{Check, Section, by_id};
use crate::kernel::data::{ActorId, Id, Tag};
use crate::kernel::messages::{AudienceStep, Happening};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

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

/// The level's audiences, as a [`Section`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Audiences(Vec<AudienceDef>);

impl From<Vec<AudienceDef>> for Audiences {
    fn from(written: Vec<AudienceDef>) -> Self {
        Self(written)
    }
}

impl Serialize for Audiences {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        by_id(&self.0, |audience| &audience.id, serializer)
    }
}

impl Section for Audiences {
    const NAME: &str = "audience";

    fn check(&self, check: &mut Check<'_>) {
        check.distinct("audience", self.0.iter().map(|audience| &audience.id));
        for (index, own) in self.0.iter().enumerate() {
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
pub(super) struct AudienceMember;

impl Table for AudienceMember {
    const NAME: &str = "audience";
    type Key = (Tag, ActorId);
}

impl View {
    /// The players in an audience, in order of identity.
    pub fn audience(&self, id: &str) -> impl Iterator<Item = ActorId> {
        self.range::<AudienceMember>((Tag::new(id), ActorId::FIRST)..=(Tag::new(id), ActorId::LAST))
            .map(|((_, actor), _)| actor)
    }
}

/// A player who is not `present` leaves them all.
#[inline(always)]
pub(crate) fn run_audiences(ctx: &mut Ctx<'_>, all: &Audiences, actor: ActorId, present: bool) {
    for def in &all.0 {
        let audience = def.id.tag();
        let belongs = present && Condition::all_hold(&def.conditions, ctx, Some(actor));
        let (step, effects) = match (ctx.get::<AudienceMember>((audience, actor)).is_some(), belongs) {
            (false, false) => continue,
            (false, true) => (AudienceStep::Enter, &def.on_enter),
            (true, true) => (AudienceStep::Tick, &def.on_tick),
            (true, false) => (AudienceStep::Leave, &def.on_leave),
        };
        if step != AudienceStep::Tick {
            if belongs {
                ctx.set((audience, actor), AudienceMember)
            } else {
                _ = ctx.remove::<AudienceMember>((audience, actor))
            }
            ctx.emit(Happening::AudienceChanged { actor, audience, member: belongs });
        }
        Effect::apply_all(effects, ctx);
        for (_, system) in &ctx.rules.systems {
            system.audience(ctx, audience, actor, step);
        }
    }
}
