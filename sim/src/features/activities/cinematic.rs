//! Cinematics: a fixed length of time, with cues along it.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Activity, Blocks, Flow};
use crate::features::scripts::Effect;
use crate::kernel::content::Check;
use crate::kernel::data::{ActorId, Id};
use crate::kernel::messages::{Happening, Refusal};
use crate::kernel::num::tick_count;
use crate::kernel::num::{Duration, Fx};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

/// The `cinematic` activity.
#[derive(Clone, Copy, Debug)]
pub struct Cinematic;

/// A `[[cinematic]]` entry.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CinematicDef {
    /// Its id.
    pub id: Id,
    /// How long it lasts.
    pub time: Duration,
    /// What happens along the way.
    #[serde(default)]
    pub cues: Vec<Cue>,
    /// Whether its player can walk and use things meanwhile.
    #[serde(default)]
    pub free: bool,
}

/// One moment of a cinematic.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cue {
    /// Its name, for the game to act on.
    pub cue: Id,
    /// How long after the start.
    #[serde(default)]
    pub at: Duration,
    /// What else happens then.
    #[serde(rename = "then", default)]
    pub effects: Vec<Effect>,
}

/// How far a player is through a cinematic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CinematicState {
    /// The first tick, counting from its start, whose cues have not fired.
    #[serde(deserialize_with = "tick_count")]
    next_tick: u32,
}

impl Table for CinematicState {
    const NAME: &str = "cinematic";
    type Key = ActorId;
}

impl View {
    /// How far a player is through a cinematic, from 0 to 1.
    pub fn cinematic_progress(&self, actor: impl Into<ActorId>) -> Option<Fx> {
        let running = self.activity(actor)?;
        let def = self.content().activity::<Cinematic>(running.activity)?;
        Some(self.now().progress(running.since, self.content().ticks(def.time)))
    }
}

impl Activity for Cinematic {
    const NAME: &str = "cinematic";
    type Def = CinematicDef;
    type State = CinematicState;

    fn id(def: &CinematicDef) -> &Id {
        &def.id
    }

    fn check(def: &CinematicDef, check: &mut Check<'_>) {
        let content = check.content();
        for (index, cue) in def.cues.iter().enumerate() {
            let mut check = check.at("cues", index);
            Effect::check_all(&cue.effects, "then", &mut check);
            if content.ticks(cue.at) > content.ticks(def.time) {
                check.error("at", "this cue comes after the cinematic has ended");
            }
        }
    }

    fn blocks(def: &CinematicDef) -> Blocks {
        if def.free { Blocks::NOTHING } else { Blocks::EVERYTHING }
    }

    fn initialise(&self, _: &View, _: ActorId, _: &CinematicDef) -> Result<CinematicState, Refusal> {
        Ok(CinematicState { next_tick: 0 })
    }

    fn tick(&self, ctx: &mut Ctx<'_>, actor: ActorId, def: &CinematicDef, state: &mut CinematicState) -> Flow {
        let content = ctx.content();
        let elapsed = ctx.activity(actor).map_or(0, |running| ctx.now().since(running.since));
        let due = state.next_tick..=elapsed;
        for cue in def.cues.iter().filter(|cue| due.contains(&content.ticks(cue.at))) {
            if ctx.activity(actor).is_none() {
                break;
            }
            state.next_tick = elapsed.saturating_add(1);
            ctx.emit(Happening::Cue { actor, cue: cue.cue.tag() });
            Effect::apply_all(&cue.effects, ctx);
        }
        if elapsed >= content.ticks(def.time) { Flow::Stop } else { Flow::Continue }
    }
}
