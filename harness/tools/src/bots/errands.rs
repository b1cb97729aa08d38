//! What a bot might do next.

use std::collections::BTreeMap;

use tickwire_sim::props::Station;
use tickwire_sim::{Activation, ActorId, Bounds, CraftProblem, Dice, Fx, PropId, PropRef, RecipeId, Thing, Vec3, View};

use super::Journey;

/// How far a bot looks for errands: near first, and further only if it finds little.
const SIGHT_METRES: [i32; 3] = [12, 40, 300];
const ENOUGH_PROPS: usize = 40;
/// How many recipes a bot weighs at once. It works round a larger book as time passes.
const RECIPES_AT_ONCE: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Errand {
    Use(PropId),
    StepOn(PropId),
    /// A recipe, and the station to go to if it is not at one.
    Craft(RecipeId, Option<PropId>),
    Attack(Thing),
    Wander,
}

/// Each errand, with its effort in about the time that a metre takes.
pub(super) fn possible(view: &View, actor: ActorId) -> Vec<(Errand, u32)> {
    let Some((room, bounds)) = view.actor_bounds(actor) else { return Vec::new() };
    let mut near = Vec::new();
    for metres in SIGHT_METRES {
        if near.len() < ENOUGH_PROPS {
            near = view.props_in(room, &bounds.grown(Fx::int(metres)));
        }
    }
    let (mut errands, mut stations) = (vec![(Errand::Wander, 60)], BTreeMap::new());
    for prop in near.into_iter().filter(|&prop| view.is_working(prop).is_ok()).filter_map(|prop| view.prop(prop)) {
        let metres = bounds.gap(&prop.bounds()).length().floor().unsigned_abs();
        if let Some(station) = prop.as_kind::<Station>().and_then(|station| station.def.station.as_ref()) {
            let nearest = stations.entry(&**station).or_insert((metres, prop.id()));
            *nearest = (metres, prop.id()).min(*nearest);
        } else {
            errands.extend(errand_at(view, actor, &prop).map(|(errand, reluctance)| (errand, metres + reluctance)));
        }
    }
    let enemies = view
        .actors_in(room, &bounds.grown(Fx::int(SIGHT_METRES[1])))
        .into_iter()
        .filter(|other| matches!(other, ActorId::Npc(_)));
    errands.extend(enemies.take(ENOUGH_PROPS).map(|enemy| (Errand::Attack(enemy.into()), 0)));
    let book = view.content().recipes().len();
    let first =
        (view.tick() as usize).wrapping_mul(RECIPES_AT_ONCE).checked_rem(book).filter(|_| book > RECIPES_AT_ONCE);
    for (id, recipe) in view.content().recipes().skip(first.unwrap_or(0)).take(RECIPES_AT_ONCE) {
        let time = view.content().ticks(recipe.time).saturating_mul(4) / view.content().tick_rate();
        match &view.can_craft(actor, id).problems[..] {
            [] => errands.push((Errand::Craft(id, None), time)),
            [CraftProblem::WrongStation { needs, .. }] => {
                errands.extend(
                    stations.get(&**needs).map(|&(metres, at)| (Errand::Craft(id, Some(at)), metres / 2 + time)),
                );
            }
            _ => {}
        }
    }
    errands
}

/// Doors are opened on the way to other things, and leaving a room can wait until there is little else to do in it.
fn errand_at(view: &View, actor: ActorId, prop: &PropRef<'_>) -> Option<(Errand, u32)> {
    let reluctance = match prop.kind() {
        "door" => 45,
        "portal" | "teleporter" => 25,
        _ => 0,
    };
    match prop.activation() {
        _ if view.health(prop.id()).is_some() => Some((Errand::Attack(prop.id().into()), 0)),
        _ if prop.carrier().is_some_and(|carrier| carrier != actor) => None,
        Activation::Action if !view.options(actor, prop.id()).is_empty() => Some((Errand::Use(prop.id()), reluctance)),
        Activation::Trigger => Some((Errand::StepOn(prop.id()), reluctance)),
        _ => None,
    }
}

impl Errand {
    pub(super) fn journey(self, view: &View, actor: ActorId, dice: &mut Dice) -> Option<Journey> {
        let (feet, reach) = (view.actor(actor)?.position, view.content().player().reach);
        let spot = |at: Vec3| Bounds::between(at, at);
        let (goal, within) = match self {
            Self::Use(prop) if view.prop(prop)?.carrier().is_some() => {
                return Some(Journey::staying(view.actor(actor)?.room));
            }
            Self::Attack(Thing::Actor(other)) => (view.actor_bounds(other)?.1, reach.half()),
            Self::Use(prop) | Self::Craft(_, Some(prop)) | Self::Attack(Thing::Prop(prop)) => {
                (view.prop(prop)?.bounds(), reach.half())
            }
            Self::StepOn(prop) => (view.prop(prop)?.bounds(), Fx::milli(100)),
            Self::Craft(_, None) => return Some(Journey::staying(view.actor(actor)?.room)),
            Self::Wander => {
                let [x, y] = [(); 2].map(|()| Fx::int(dice.below(13) as i32 - 6));
                (spot(feet + Vec3::flat(x, y)), Fx::ONE)
            }
        };
        Journey::plan(view, actor, goal, within)
    }
}
