//! The level's `[[script]]` entries. Those that answer one hook run in order of id.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::lists::{apply_for, subjects_of};
use super::timers::NamedTimer;
use super::{Condition, Effect};
use crate::kernel::content::{Check, Section, by_id};
use crate::kernel::data::{Id, PropId, Ref, RoomId, Tag, sort_by};
use crate::kernel::messages::{Happening, Hook};
use crate::kernel::num::Duration;
use crate::kernel::signals::Timer;
use crate::kernel::store::Table;
use crate::kernel::tick::Ctx;

/// What sets a script off.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum On {
    /// So long after the start. The timer has the script's id.
    After(Duration),
    /// Each time that so long has passed. The timer has the script's id.
    Every(Duration),
    /// A named timer is up.
    Timer(Id),
    /// A player comes into a room.
    Enter(Ref<RoomId>),
    /// A prop's state changes.
    Change(Ref<PropId>),
    /// A named trigger is raised.
    Trigger(Id),
}

/// A `[[script]]` entry.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ScriptDef {
    /// Its id.
    pub id: Id,
    /// What sets it off.
    pub on: On,
    /// What must all hold.
    #[serde(rename = "if", default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// What it does, in order.
    #[serde(rename = "then")]
    pub effects: Vec<Effect>,
    /// How many times it can run, if not for ever.
    #[serde(default)]
    pub times: Option<u32>,
}

impl ScriptDef {
    /// A script with no conditions.
    pub fn new(id: &str, on: On, effects: Vec<Effect>) -> Self {
        Self { id: id.into(), on, conditions: Vec::new(), effects, times: None }
    }

    fn hook(&self) -> Hook {
        match &self.on {
            On::After(_) | On::Every(_) => Hook::Timer(self.id.tag()),
            On::Timer(name) => Hook::Timer(name.tag()),
            On::Enter(room) => Hook::Entered(room.get()),
            On::Change(prop) => Hook::Changed(prop.get()),
            On::Trigger(name) => Hook::Trigger(name.tag()),
        }
    }
}

/// The level's scripts, as a [`Section`].
#[derive(Clone, Debug, Default)]
pub struct Scripts {
    written: Vec<ScriptDef>,
    /// Each script's hook and place, sorted. Only a compiled level has it, and there places are in order of id.
    by_hook: Vec<(Hook, usize)>,
    /// The same for its id.
    by_tag: Vec<(Tag, usize)>,
}

impl From<Vec<ScriptDef>> for Scripts {
    fn from(written: Vec<ScriptDef>) -> Self {
        Self { written, ..Self::default() }
    }
}

impl Scripts {
    /// The script with an id.
    pub fn find(&self, id: Tag) -> Option<&ScriptDef> {
        let first = self.by_tag.get(self.by_tag.partition_point(|entry| entry.0 < id)).map_or(0, |entry| entry.1);
        self.written[first..].iter().find(|script| script.id.tag() == id)
    }

    pub(super) fn answering(&self, hook: Hook) -> impl Iterator<Item = &ScriptDef> {
        let from = &self.by_hook[self.by_hook.partition_point(|entry| entry.0 < hook)..];
        from.iter().take_while(move |entry| entry.0 == hook).map(|entry| &self.written[entry.1])
    }
}

/// In order of id, so that the order in the file does not change the content hash.
impl Serialize for Scripts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        by_id(&self.written, |script| &script.id, serializer)
    }
}

impl<'de> Deserialize<'de> for Scripts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = Vec::<ScriptDef>::deserialize(deserializer)?;
        let mut by_hook: Vec<(Hook, usize)> = written.iter().map(ScriptDef::hook).zip(0..).collect();
        sort_by(&mut by_hook, Ord::cmp);
        let mut by_tag: Vec<(Tag, usize)> = written.iter().map(|script| script.id.tag()).zip(0..).collect();
        sort_by(&mut by_tag, Ord::cmp);
        Ok(Self { written, by_hook, by_tag })
    }
}

impl Section for Scripts {
    const NAME: &str = "script";

    fn check(&self, check: &mut Check<'_>) {
        check.distinct("script", self.written.iter().map(|script| &script.id));
        for (index, script) in self.written.iter().enumerate() {
            let mut check = check.at("", index);
            check.range("times", script.times.unwrap_or(1), 1, u32::MAX);
            Condition::check_all(&script.conditions, "if", &mut check);
            Effect::check_all(&script.effects, "then", &mut check);
        }
    }
}

/// How often a script with `times` has run. One with a timer has a record from the start, so a saved game knows it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ScriptRuns {
    runs: u32,
}

impl Table for ScriptRuns {
    const NAME: &str = "script";
    type Key = Tag;
}

/// In a saved game, a repeating script whose timer was not running though its level had the script.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Stopped;

impl Table for Stopped {
    const NAME: &str = "tickwire:stopped";
    type Key = Tag;
}

pub(super) fn note_stopped(ctx: &mut Ctx<'_>) {
    for script in &ctx.content.section::<Scripts>().written {
        let id = script.id.tag();
        let has_runs_left = script.times.is_none_or(|times| ctx.read::<ScriptRuns>(id).runs < times);
        if matches!(script.on, On::Every(_)) && has_runs_left && ctx.get::<NamedTimer>(id).is_none() {
            ctx.set(id, Stopped);
        }
    }
}

pub(super) fn forget_stopped(ctx: &mut Ctx<'_>) {
    for script in &ctx.content.section::<Scripts>().written {
        ctx.remove::<Stopped>(script.id.tag());
    }
}

/// A script whose `after` or `every` an edit has shortened waits no longer than that, unless an effect sets its timer.
pub(super) fn shorten_waits(ctx: &mut Ctx<'_>) {
    let scripts = &ctx.content.section::<Scripts>().written;
    let restarted: BTreeSet<Tag> =
        scripts.iter().flat_map(|it| &it.effects).filter_map(|it| Some(it.start_timer.as_ref()?.tag())).collect();
    for script in scripts.iter().filter(|script| !restarted.contains(&script.id.tag())) {
        let (On::After(time) | On::Every(time)) = script.on else { continue };
        let Some(&NamedTimer(id)) = ctx.get(script.id.tag()) else { continue };
        let cut = ctx.get::<Timer>(id).map_or(0, |timer| timer.ticks.saturating_sub(ctx.content.ticks(time)));
        if cut > 0 {
            ctx.start_timer(script.id.tag(), id.due().since(ctx.now()).saturating_sub(cut));
        }
    }
}

/// Starts the timers of scripts that have not had theirs started.
pub(super) fn start_scripts(ctx: &mut Ctx<'_>) {
    let scripts = ctx.content.section::<Scripts>();
    for script in scripts.by_hook.iter().map(|entry| &scripts.written[entry.1]) {
        let id = script.id.tag();
        let runs = ctx.get::<ScriptRuns>(script.id.tag()).map(|record| record.runs);
        // A repeating script's timer lapses if a saved game passes through a level that lacks the script.
        let has_lapsed = matches!(script.on, On::Every(_))
            && ctx.get::<NamedTimer>(id).is_none()
            && ctx.get::<Stopped>(id).is_none()
            && script.times.is_none_or(|times| runs < Some(times));
        if let (On::After(time) | On::Every(time), true) = (&script.on, runs.is_none() || has_lapsed) {
            ctx.set(id, ScriptRuns { runs: runs.unwrap_or(0) });
            ctx.start_timer(script.id.tag(), ctx.content.ticks(*time));
        }
    }
}

/// Says how many effects it applied.
pub(super) fn run_script(ctx: &mut Ctx<'_>, script: &ScriptDef) -> usize {
    let id = script.id.tag();
    let ScriptRuns { runs } = ctx.read(script.id.tag());
    if script.times.is_some_and(|times| runs >= times) {
        return 0;
    }
    if let On::Every(time) = script.on {
        ctx.start_timer(id, ctx.content.ticks(time));
    }
    let Some(subjects) = subjects_of(ctx, ctx.by, &script.conditions, &script.effects) else { return 0 };
    if script.times.is_some() {
        ctx.set(id, ScriptRuns { runs: runs + 1 });
    }
    ctx.emit(Happening::ScriptRan { script: id });
    apply_for(ctx, &script.effects, &subjects);
    script.effects.len()
}
