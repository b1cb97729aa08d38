//! Fills a frame from a world and its events, in the engine's ids.

use std::collections::HashMap;
use std::sync::Arc;

use tickwire_sim::{self as sim, ActorId, Content, EventId, Fx, Scene, World};

use crate::frame::float;
use crate::ids::Ids;
use crate::news::fields_of;
use crate::{EventStatus, Frame, Look, Player, PlayerId, Thing, ThingId, ThingPose, Vec3, WorldEvent};

#[derive(Debug, Default)]
pub(crate) struct Presenter {
    pub(crate) frame: Frame,
    pub(crate) ids: Ids,
    pub(crate) scene: Scene,
    /// The level that events are of just now. A joiner has none at first.
    level: Option<Arc<Content>>,
    /// The things of the last level, until a frame says that they have gone.
    left: Vec<ThingId>,
    /// The number of each event that has been predicted and is not yet settled.
    predicted: HashMap<EventId, u32>,
    last_event: u32,
}

impl Presenter {
    pub(crate) fn begin_frame(&mut self) {
        let Frame { gone, appeared, looks, poses, players, events, notices, datagrams, .. } = &mut self.frame;
        gone.clear();
        appeared.clear();
        looks.clear();
        poses.clear();
        players.clear();
        events.clear();
        notices.clear();
        datagrams.clear();
    }

    /// As [`begin_level`](Self::begin_level), unless it is on that level.
    pub(crate) fn set_level(&mut self, level: &Arc<Content>) {
        if self.level.as_ref().map(|it| it.hash()) != Some(level.hash()) {
            self.begin_level(level);
        }
    }

    /// All that there was goes, and the level's things get ids of their own.
    pub(crate) fn begin_level(&mut self, level: &Arc<Content>) {
        let scene = std::mem::take(&mut self.scene);
        self.left.extend(scene.things().map(|(look, _)| self.ids.of(look.thing)));
        self.left.sort_unstable();
        self.ids.forget_all();
        self.level = Some(level.clone());
    }

    pub(crate) fn add_event(&mut self, identity: EventId, event: &sim::Event, status: EventStatus) {
        let known = self.predicted.remove(&identity);
        let id = known.unwrap_or_else(|| {
            self.last_event = self.last_event.wrapping_add(1);
            self.last_event
        });
        if status == EventStatus::Predicted {
            self.predicted.insert(identity, id);
        }
        let fields = self.level.as_ref().map(|level| fields_of(level, &mut self.ids, &event.what));
        self.frame.events.push(WorldEvent {
            id,
            status,
            is_new: known.is_none(),
            tick: event.tick,
            name: identity.kind.into(),
            by: event.by.map_or(0, |actor| self.ids.of(actor)),
            subject: identity.subject.map_or(0, |thing| self.ids.of(thing)),
            fields: fields.unwrap_or_default(),
        });
    }

    pub(crate) fn show(&mut self, world: &World, share: Fx, seconds: f64, locals: &[PlayerId]) {
        self.set_level(world.content());
        let Self { frame, ids, scene, left, .. } = self;
        frame.gone.append(left);
        let changes = scene.update(world, share, Fx::from_f64(seconds));
        frame.tick = world.tick();
        frame.gone.extend(changes.gone.iter().map(|&thing| ids.of(thing)));
        frame.appeared.extend(changes.appeared.iter().filter_map(|&thing| describe(world, ids, thing)));
        frame.looks.extend(changes.looks.iter().map(|look| Look {
            id: ids.of(look.thing),
            state: look.state.into(),
            phase: look.phase.into(),
            is_enabled: look.is_enabled,
            health: look.health.map_or(0, |health| health.left),
            max_health: look.health.map_or(0, |health| health.full),
        }));
        frame.poses.extend(changes.poses.iter().map(|pose| ThingPose {
            id: ids.of(pose.thing),
            room: pose.room.index() as u32,
            position: Vec3::of(pose.position),
            facing_degrees: float(pose.facing.to_degrees()),
            progress: float(pose.progress),
        }));
        frame.players.extend(world.seats().map(|(_, player)| status_of(world, ids, player, locals)));
        ids.forget_gone(world);
    }
}

fn describe(world: &World, ids: &mut Ids, thing: sim::Thing) -> Option<Thing> {
    let content = world.content();
    let (kind, key, name, bounds) = match thing {
        sim::Thing::Prop(prop) => {
            let (found, authored) = (world.prop(prop)?, world.authored(prop));
            (found.kind(), content.prop_id(authored), content.prop_name(authored), found.bounds())
        }
        sim::Thing::Actor(actor) => {
            let (_, bounds) = world.actor_bounds(actor)?;
            match (actor, world.get::<sim::props::Enemy>(actor)) {
                (ActorId::Player(_), _) => ("player", None, None, bounds),
                (_, Some(enemy)) => {
                    ("enemy", content.word(enemy.kind), world.enemy_def(actor).map(|it| &*it.name), bounds)
                }
                _ => ("actor", None, None, bounds),
            }
        }
    };
    let [key, name] = [key, name].map(|text| text.unwrap_or_default().into());
    Some(Thing { id: ids.of(thing), kind: kind.into(), key, name, size: Vec3::of(bounds.max - bounds.min) })
}

fn status_of(world: &World, ids: &mut Ids, player: sim::PlayerId, locals: &[PlayerId]) -> Player {
    // The detector learns that a prop has gone only at its next scan.
    let target = world.detection(player).target.filter(|&prop| world.prop(prop).is_some());
    let options = target.map(|target| world.options(player, target)).unwrap_or_default();
    let best = options.iter().find(|choice| choice.refusal.is_none()).or(options.first());
    let hold = world.interaction(player).and_then(|it| it.progress);
    let progress = hold.or(world.crafting(player).map(|it| it.progress)).or(world.cinematic_progress(player));
    Player {
        id: player.0,
        actor: ids.of(ActorId::from(player)),
        is_local: locals.contains(&player.0),
        target: target.map_or(0, |prop| ids.of(prop)),
        prompt: best.map(|choice| choice.offer.label.into()).unwrap_or_default(),
        reason: best
            .and_then(|choice| choice.refusal)
            // A player who is holding the button is busy only with that.
            .filter(|_| hold.is_none())
            .map(|why| world.content().explain(why).into())
            .unwrap_or_default(),
        progress: progress.map_or(0.0, float),
        has_menu: world.menu(player).is_some(),
        has_dialogue: world.dialogue(player).is_some(),
    }
}
