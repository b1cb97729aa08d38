//! The last few things that happened to the player, in words. Only confirmed events are told, so none is taken back.

use std::collections::VecDeque;

use tickwire_sim::props::Puzzle;
use tickwire_sim::{ActorId, Cause, Command, Event, Happening, Tag, Thing, Value, World};

use super::names;
use crate::net::Notice;

const KEPT: usize = 16;

#[derive(Default)]
pub(super) struct MessageLog {
    /// Oldest first, each with how many times in a row it was said.
    lines: VecDeque<(String, u32)>,
}

impl MessageLog {
    pub(super) fn add(&mut self, line: String) {
        match self.lines.back_mut() {
            Some((last, times)) if *last == line => *times += 1,
            _ => self.lines.push_back((line, 1)),
        }
        self.lines.drain(..self.lines.len().saturating_sub(KEPT));
    }

    pub(super) fn add_notices(&mut self, world: &World, me: ActorId, notices: &[Notice]) {
        // Earlier events name things in a level that is gone.
        let is_new_world = |notice: &Notice| matches!(notice, Notice::LevelChanged { .. } | Notice::Arrived { .. });
        for notice in notices.rsplit(is_new_world).next().unwrap_or_default() {
            if let Notice::Confirmed { event, .. } = notice
                && let Some(line) = sentence(world, me, event)
            {
                self.add(line);
            }
        }
    }

    pub(super) fn lines(&self) -> impl Iterator<Item = String> {
        self.lines.iter().map(|(line, times)| if *times > 1 { format!("{line} (x{times})") } else { line.clone() })
    }
}

fn sentence(world: &World, me: ActorId, event: &Event) -> Option<String> {
    let content = world.content();
    let is_about_me = event.what.subject() == Some(me.into());
    let is_by_me = event.by == Some(me);
    let is_shot = |item| {
        world
            .weapon(me)
            .and_then(|(_, worn)| content.item(worn.stack.item).ammo.as_ref())
            .is_some_and(|ammo| ammo.get() == item)
    };
    let is_puzzle = |thing: Thing| thing.prop().and_then(|id| world.prop(id)?.as_kind::<Puzzle>()).is_some();
    Some(match event.what {
        // A craft that is refused also fails, and that says more.
        Happening::Refused { command: Some(Command::Craft { .. }), .. } => return None,
        Happening::Refused { command: Some(Command::Verb { target, .. }), refusal, .. } if is_about_me => {
            names::reason(world, target, refusal)
        }
        Happening::Refused { refusal, .. } if is_about_me => content.explain(refusal).into(),
        Happening::CraftFailed { recipe, refusal, .. } if is_about_me => {
            let name = recipe.map_or("The craft", |recipe| names::recipe(content, recipe));
            format!("{name} failed. {}", content.explain(refusal))
        }
        Happening::CraftCancelled { recipe, .. } if is_about_me => {
            format!("{} stopped.", names::recipe(content, recipe))
        }
        Happening::Crafted { recipe, ref produced, .. } if is_about_me && produced.is_empty() => {
            format!("{} gave nothing.", names::recipe(content, recipe))
        }
        Happening::ItemsGained { item, count, .. } if is_about_me => {
            format!("You get {}.", names::items(content, item, count))
        }
        Happening::ItemsSpent { item, count, .. }
            if is_about_me && !(event.cause == Cause::Command && is_shot(item)) =>
        {
            format!("You part with {}.", names::items(content, item, count))
        }
        // A reward that does not fit falls, and so does one from a puzzle that nobody here solved.
        Happening::ItemsDropped { from, item, count, .. } if is_about_me || is_by_me || is_puzzle(from) => {
            format!("On the ground: {}.", names::items(content, item, count))
        }
        Happening::Damaged { amount, .. } if is_about_me => format!("You lose {amount} health."),
        Happening::Healed { amount, .. } if is_about_me => format!("You regain {amount} health."),
        Happening::Died { .. } if is_about_me => "You die.".into(),
        Happening::Teleported { room, .. } if is_about_me => format!("You arrive in {}.", content.room(room).id),
        Happening::ConditionChanged { condition, suffers, .. } if is_about_me => {
            format!("You are {}{}.", if suffers { "" } else { "no longer " }, names::word(content, condition))
        }
        Happening::AbilityGained { ability, .. } if is_about_me => {
            format!("You learn {}.", names::word(content, ability))
        }
        Happening::Emitted { name, ref values, .. } => {
            let plain = |value: &Value| match content
                .read::<Thing>(value)
                .or(content.read::<ActorId>(value).map(Thing::from))
            {
                Ok(thing) => names::thing(world, thing),
                Err(_) => value.as_text().map_or_else(|| value.to_string(), String::from),
            };
            values.iter().fold(format!("{}:", names::word(content, name)), |line, it| format!("{line} {}", plain(it)))
        }
        Happening::ScriptFailed { ref at, reason, .. } => format!("{at}: {reason}."),
        Happening::ObjectiveChanged { objective, done: true, .. } => {
            format!("Done: {}", world.objectives().find(|it| Tag::new(it.id) == objective)?.text)
        }
        Happening::GoalReached { .. } => "The goal is reached.".into(),
        Happening::SkillChanged { skill, level, .. } if is_about_me => {
            format!("Your {} is now {level}.", names::word(content, skill))
        }
        Happening::Cue { cue, .. } if is_about_me => format!("* {} *", names::word(content, cue)),
        Happening::PreyChanged { actor, prey, .. } if prey == Some(me) => {
            format!("{} comes for you.", names::thing(world, actor))
        }
        Happening::Died { enemy: Some(kind), .. } if is_by_me => format!("{} dies.", names::enemy(content, kind)),
        Happening::Died { actor, .. } if is_by_me => format!("{} dies.", names::thing(world, actor)),
        Happening::HintGiven { actor, prop, hint, .. } if actor == me => {
            world.prop(prop)?.as_kind::<Puzzle>()?.def.hints.get(hint as usize)?.clone()
        }
        // Logic has no place, and a player does not see it work.
        Happening::PropChanged { prop, phase, .. } if is_by_me && world.prop(prop)?.room().is_some() => {
            format!("{} is {phase}.", names::thing(world, prop))
        }
        _ => return None,
    })
}
