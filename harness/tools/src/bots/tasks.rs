//! What a bot might do next.

use std::collections::BTreeMap;

use tickwire_sim::props::Station;
use tickwire_sim::{Activation, ActorId, Bounds, CraftProblem, Dice, Fx, PropId, PropRef, RecipeId, Thing, Vec3, View};

use super::Journey;

/// How far a bot looks for tasks: near first, and further only if it finds little.
const SEARCH_METRES: [i32; 3] = [12, 40, 300];
const ENOUGH_PROPS: usize = 40;
/// How many recipes a bot weighs at once. It works round a larger book as time passes.
const RECIPES_AT_ONCE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Task {
    Use(PropId),
    StepOn(PropId),
    /// A recipe, and the station to go to if it is not at one.
    Craft(RecipeId, Option<PropId>),
    Attack(Thing),
    /// What is in a slot.
    Consume(u16),
    /// One of the level's own commands, by its place among them.
    Command(usize),
    Wander,
}

/// Each task, with its cost in about the time that a metre takes.
pub(super) fn possible(view: &View, actor: ActorId) -> Vec<(Task, u32)> {
    let Some((room, bounds)) = view.actor_bounds(actor) else { return Vec::new() };
    let mut near = Vec::new();
    for metres in SEARCH_METRES {
        if near.len() < ENOUGH_PROPS {
            near = view.props_in(room, &bounds.grown(Fx::int(metres)));
        }
    }
    thin_out(view, &bounds, &mut near);
    let mut tasks = vec![(Task::Wander, 60)];
    let mut stations = BTreeMap::new();
    for prop in near.into_iter().filter(|&prop| view.is_working(prop).is_ok()).filter_map(|prop| view.prop(prop)) {
        let metres = bounds.gap(&prop.bounds()).length().floor().unsigned_abs();
        if let Some(station) = prop.as_kind::<Station>().and_then(|station| station.def.station.as_ref()) {
            let nearest = stations.entry(&**station).or_insert((metres, prop.id()));
            *nearest = (metres, prop.id()).min(*nearest);
        } else if let Some((task, penalty)) = task_at(view, actor, &prop) {
            tasks.push((task, metres + penalty));
        }
    }
    let enemies = view
        .actors_in(room, &bounds.grown(Fx::int(SEARCH_METRES[1])))
        .into_iter()
        .filter(|other| matches!(other, ActorId::Npc(_)));
    tasks.extend(enemies.take(ENOUGH_PROPS).map(|enemy| (Task::Attack(enemy.into()), 0)));
    let consumable =
        view.inventory(actor).into_iter().map(|(slot, _)| slot).filter(|&slot| view.can_consume(actor, slot).is_ok());
    tasks.extend(consumable.map(|slot| (Task::Consume(slot), 10)));
    tasks.extend((0..view.content().commands().count()).map(|place| (Task::Command(place), 20)));
    let book = view.content().recipes().len();
    let first =
        (view.tick() as usize).wrapping_mul(RECIPES_AT_ONCE).checked_rem(book).filter(|_| book > RECIPES_AT_ONCE);
    for (id, recipe) in view.content().recipes().skip(first.unwrap_or(0)).take(RECIPES_AT_ONCE) {
        let time = view.content().ticks(recipe.time).saturating_mul(4) / view.content().tick_rate();
        match &view.can_craft(actor, id).problems[..] {
            [] => tasks.push((Task::Craft(id, None), time)),
            [CraftProblem::WrongStation { needs, .. }] => {
                if let Some(&(metres, at)) = stations.get(&**needs) {
                    tasks.push((Task::Craft(id, Some(at)), metres / 2 + time));
                }
            }
            _ => {}
        }
    }
    tasks
}

/// Each prop in reach costs a line of sight past all the others, so of a heap only some are looked at, by turns.
fn thin_out(view: &View, own: &Bounds, near: &mut Vec<PropId>) {
    const MOST_IN_REACH: usize = 32;
    let reach = view.content().player().reach;
    let is_in_reach = |&prop: &PropId| view.prop(prop).is_some_and(|it| own.gap(&it.bounds()).is_within(reach));
    let heap = near.iter().filter(|prop| is_in_reach(prop)).count();
    if heap > MOST_IN_REACH {
        let mut turns = (0..heap).cycle().skip(view.tick() as usize % heap);
        near.retain(|prop| !is_in_reach(prop) || turns.next() < Some(MOST_IN_REACH));
    }
}

/// Doors are opened on the way to other things, and leaving a room can wait until there is little else to do in it.
fn task_at(view: &View, actor: ActorId, prop: &PropRef<'_>) -> Option<(Task, u32)> {
    let penalty = match prop.kind() {
        "door" => 45,
        "portal" | "teleporter" => 25,
        _ => 0,
    };
    match prop.activation() {
        _ if view.health(prop.id()).is_some() => Some((Task::Attack(prop.id().into()), 0)),
        _ if prop.carrier().is_some_and(|carrier| carrier != actor) => None,
        Activation::Action if !view.options(actor, prop.id()).is_empty() => Some((Task::Use(prop.id()), penalty)),
        Activation::Trigger => Some((Task::StepOn(prop.id()), penalty)),
        _ => None,
    }
}

impl Task {
    pub(super) fn path(self, view: &View, actor: ActorId, dice: &mut Dice) -> Option<Journey> {
        let feet = view.actor(actor)?.position;
        let reach = view.content().player().reach;
        let spot = |at: Vec3| Bounds::between(at, at);
        let (goal, within) = match self {
            Self::Use(prop) if view.prop(prop)?.carrier().is_some() => {
                return Some(Journey::new(None));
            }
            Self::Attack(Thing::Actor(other)) => (view.actor_bounds(other)?.1, reach.half()),
            Self::Use(prop) | Self::Craft(_, Some(prop)) | Self::Attack(Thing::Prop(prop)) => {
                (view.prop(prop)?.bounds(), reach.half())
            }
            Self::StepOn(prop) => (view.prop(prop)?.bounds(), Fx::milli(100)),
            Self::Craft(_, None) | Self::Consume(_) | Self::Command(_) => return Some(Journey::new(None)),
            Self::Wander => {
                let [x, y] = [(); 2].map(|()| Fx::int(dice.below(13) as i32 - 6));
                (spot(feet + Vec3::flat(x, y)), Fx::ONE)
            }
        };
        Some(Journey::new(Some((view.actor(actor)?.room, goal, within))))
    }
}
