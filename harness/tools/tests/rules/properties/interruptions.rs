//! Random play in which players leave, die, are teleported, lose their prop and are saved in the middle of everything.

use std::collections::BTreeSet;

use tickwire_sim::*;
use tickwire_tools::internal::Audit;

use super::random::{Players, Random, Turn, level_text};
use crate::scenario::{compile, rules_with};

const DOINGS: [&str; 8] = ["cinematic", "craft", "dialogue", "grip", "hiding", "hold", "menu", "traversal"];
const UPSETS: [&str; 3] = ["die", "teleport", "remove"];

/// What an actor is in the middle of, and the prop that that needs.
fn doings(view: &View, actor: ActorId) -> Vec<(&'static str, Option<PropId>)> {
    let station = || view.props().find(|prop| prop.kind() == "station").map(|prop| prop.id());
    let ahead = || {
        view.props()
            .filter(|it| it.blocks())
            .min_by_key(|it| view.distance_to(actor, it.id()).unwrap_or(Fx::MAX))
            .map(|it| it.id())
    };
    let all = [
        view.activity(actor)
            .map(|it| (if view.dialogue(actor).is_some() { "dialogue" } else { "cinematic" }, it.context)),
        view.crafting(actor).map(|_| ("craft", station())),
        view.grip(actor).map(|it| ("grip", Some(it.body))),
        view.hiding(actor).map(|it| ("hiding", Some(it.spot))),
        view.interaction(actor).map(|it| (if it.progress.is_some() { "hold" } else { "menu" }, Some(it.target))),
        view.traversal(actor).map(|_| ("traversal", ahead())),
    ];
    all.into_iter().flatten().collect()
}

/// Now and then upsets a player who is busy, and announces how.
fn upset(ctx: &mut Ctx<'_>) {
    for (_, player) in Vec::from_iter(ctx.seats()) {
        let actor = player.into();
        for (doing, prop) in doings(ctx, actor) {
            let mut dice = ctx.dice(actor, "upset");
            let Some(&how) = UPSETS.get(dice.below(40) as usize) else { continue };
            let mut state = *ctx.actor(actor).unwrap();
            state.position =
                Vec3::flat(Fx::milli(dice.below(6000) as i32 - 3000), Fx::milli(dice.below(6000) as i32 - 3000));
            match (how, prop) {
                ("die", _) => _ = ctx.damage(Damage::new(None, actor, u32::MAX, Damage::SIGNAL)),
                ("teleport", _) => ctx.teleport(actor, state),
                (_, Some(prop)) => _ = ctx.remove_prop(prop),
                (_, None) => continue,
            }
            ctx.announce(how, actor, &doing);
        }
    }
}

/// A match of such play.
pub struct Rough {
    pub world: World,
    pub random: Random,
    players: Players,
    /// What has been interrupted, and by what.
    pub seen: BTreeSet<(String, &'static str)>,
}

impl Rough {
    pub fn new(seed: u64) -> Self {
        let world = World::with_seats(compile(&rules_with(upset), &level_text(seed)), seed, 4);
        Self { world, random: Random::new(seed, "rough"), players: Players::new(seed), seen: BTreeSet::new() }
    }

    pub fn note(&mut self, seat: u8, how: &'static str) {
        let doings = self.world.player_in(seat).map(|player| doings(&self.world, player.into())).unwrap_or_default();
        self.seen.extend(doings.into_iter().map(|(doing, _)| (doing.into(), how)));
    }

    pub fn step(&mut self) -> Turn {
        let (inputs, mut controls) = self.players.turn(&self.world);
        for (seat, player) in Vec::from_iter(self.world.seats()) {
            if !doings(&self.world, player.into()).is_empty() && self.random.one_in(40) {
                self.note(seat, "leave");
                controls.push(Control::Leave { seat });
            }
        }
        for event in self.world.step(&inputs, &controls) {
            if let Happening::Game { name, data, .. } = &event.what {
                self.seen.insert((data.read().unwrap(), name));
            }
        }
        (inputs, controls)
    }
}

#[track_caller]
pub fn assert_all_were_interrupted(seen: &BTreeSet<(String, &'static str)>, ways: &[&'static str]) {
    let wanted = DOINGS.iter().flat_map(|doing| ways.iter().map(move |&how| (doing.to_string(), how)));
    assert_eq!(Vec::from_iter(wanted.filter(|pair| !seen.contains(pair))), []);
}

/// A hiding place may be inside anything.
#[track_caller]
pub fn assert_nothing_is_in_a_wall(world: &World, context: &str) {
    let is_body = |prop: &PropRef<'_>| prop.kind() == "body";
    let place = |prop: PropRef<'_>| (prop.room().unwrap(), prop.bounds());
    let walls: Vec<_> = world.props().filter(|prop| prop.blocks() && !is_body(prop)).map(place).collect();
    let actors =
        world.actors().filter(|&(actor, _)| world.hiding(actor).is_none_or(|it| it.stage == HidingStage::Entering));
    let actors = actors.map(|(actor, _)| (Thing::Actor(actor), world.actor_bounds(actor).unwrap()));
    for (thing, (room, bounds)) in actors.chain(world.props().filter(is_body).map(|it| (it.id().into(), place(it)))) {
        let wall = walls.iter().find(|wall| wall.0 == room && wall.1.overlaps(&bounds));
        assert!(
            wall.is_none() && !super::ground::is_in_solid(world, room, &bounds),
            "{context}, tick {}: {thing:?} at {bounds:?} is in {wall:?} after {:#?}",
            world.tick(),
            world.events()
        );
    }
}

#[test]
fn after_any_tick_nothing_is_in_a_wall_no_item_is_lost_and_nobody_is_busy_with_what_has_gone() {
    let mut seen = BTreeSet::new();
    for seed in 0..super::seeds(150) {
        let mut game = Rough::new(seed);
        let mut audit = Audit::new(&[], &game.world);
        for _ in 0..200 {
            assert_nothing_is_in_a_wall(&game.world, &format!("seed {seed}"));
            game.step();
            let world = &game.world;
            audit.check(world).unwrap_or_else(|violation| panic!("seed {seed}: {violation:?}"));
            for (doing, prop) in world.actors().flat_map(|(actor, _)| doings(world, actor)) {
                let needs_it = !["cinematic", "dialogue"].contains(&doing);
                assert!(prop.is_none_or(|prop| !needs_it || world.prop(prop).is_some()), "seed {seed}: {doing}");
            }
        }
        seen.append(&mut game.seen);
    }
    assert_all_were_interrupted(&seen, &["leave", "die", "teleport", "remove"]);
}
