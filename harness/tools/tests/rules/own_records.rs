//! What a game's code can put in the store, in its own tables and in the built-in ones.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};
use tickwire_sim::props::Enemy;
use tickwire_sim::*;

use crate::scenario::*;

fn at(x: i32, y: i32) -> Vec3 {
    Vec3::flat(x.into(), y.into())
}

fn near(game: &Scenario, point: Vec3) -> Vec<ActorId> {
    game.world.actors_in(RoomId::default(), &Bounds::standing(point, Vec3::new(Fx::ONE, Fx::ONE, Fx::ONE)))
}

fn first_npc(view: &View) -> Option<ActorId> {
    view.actors().map(|(actor, _)| actor).find(|&actor| actor != P0)
}

const PLATE: &str = "prop = [{ id = 'p', kind = 'plate', at = [50, 0] }]";

/// So many players that the index is searched and not gone through.
const CROWD: u8 = 12;

fn jump_by_set() -> Rules {
    rules_with(|ctx| ctx.set(P0, Actor::standing(RoomId::default(), at(50, 0))))
}

#[test]
fn setting_an_actor_moves_it_for_queries_and_triggers() {
    let mut game = Scenario::with_rules(&jump_by_set(), PLATE, CROWD);
    game.wait(1).expect("p is on");
    assert_eq!(near(&game, at(50, 0)), [P0]);
}

#[test]
fn under_rules_1_setting_an_actor_leaves_its_index_behind() {
    let mut game = Scenario::with_rules(&jump_by_set(), PLATE, CROWD).under_rules_1();
    game.world.step(&[], &[]);
    assert_eq!((near(&game, at(50, 0)), game.prop("p").is_on()), (vec![], false));
}

#[test]
fn removing_an_actors_record_takes_it_out_of_queries_and_triggers() {
    let rules = rules_with(|ctx| match ctx.tick() {
        1 => ctx.place_actor(P0, Actor::standing(RoomId::default(), at(50, 0))),
        _ => ctx.remove_range::<Actor>(P0..=P0),
    });
    let mut game = Scenario::with_rules(&rules, PLATE, CROWD);
    game.wait(1).expect("p is on").wait(1).expect("p is off");
    assert_eq!(near(&game, at(50, 0)), []);
}

#[test]
fn an_actor_that_is_given_a_larger_build_presses_what_it_now_touches() {
    let rules = rules_with(|ctx| match first_npc(ctx) {
        None => _ = ctx.spawn_actor(P0, RoomId::default(), at(48, 0), Build::new(Fx::ONE, Fx::ONE, 1)),
        Some(npc) => ctx.set(npc, Build::new(Fx::int(4), Fx::ONE, 1)),
    });
    Scenario::with_rules(&rules, PLATE, 1).wait(1).expect("p is off").wait(1).expect("p is on");
}

#[test]
fn a_spawner_counts_the_enemies_whose_records_name_it() {
    let rules = rules_with(|ctx| {
        let actor = first_npc(ctx).unwrap();
        let Some(mut enemy) = ctx.get::<Enemy>(actor).copied() else { return };
        enemy.spawner = ctx.content().find_prop("b").unwrap();
        if ctx.tick() == 1 { ctx.set(actor, enemy) } else { _ = ctx.remove::<Enemy>(actor) }
    });
    let level = "prop = [{ id = 'a', kind = 'spawner', at = [5, 0], running = true }, { id = 'b', kind = 'spawner', at = [9, 0] }]";
    let counts = |game: &Scenario| ["a", "b"].map(|id| game.world.enemies_of(game.prop(id).id()).count());
    let mut game = Scenario::with_rules(&rules, level, 1);
    assert_eq!(counts(&game), [1, 0]);
    assert_eq!(counts(game.wait(1).expect("a is cleared")), [0, 1]);
    assert_eq!(counts(game.wait(1)), [0, 0]);
}

/// Handles that a game can come by and that a level need not have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Memo {
    recipe: RecipeId,
    item: ItemId,
    prop: PropId,
    last_command: Option<Command>,
}

impl Table for Memo {
    const NAME: &str = "memo";
    const TRAVELS: bool = true;
    type Key = RecipeId;
}

/// A command as a peer might send it, about a prop that no level has.
fn stray_command() -> Command {
    let mut input = Input::default().with(Command::verb(verbs::USE, PropId::FIRST));
    input.0[20] = 9;
    input.command().unwrap().unwrap()
}

#[test]
fn a_record_with_handles_that_the_level_lacks_restores_saves_and_travels() {
    let last_command = Some(stray_command());
    let memo = Memo { recipe: RecipeId::NONE, item: ItemId::default(), prop: PropId::default(), last_command };
    let stored = memo.clone();
    let store = move |ctx: &mut Ctx<'_>| ctx.set(RecipeId::NONE, stored.clone());
    let mut game =
        Scenario::with_rules(&game().table::<Memo>().system(EachTick(store)).build().unwrap(), "name = 'x'", 1);
    let world = &game.wait(2).world;
    let level = world.content().clone();
    for arrival in
        [World::load(level.clone(), &world.save().unwrap(), []).unwrap(), world.travel(level.clone()).unwrap()]
    {
        assert_eq!(arrival.world.get(RecipeId::NONE), Some(&memo), "{:?}", arrival.left_behind);
    }
    assert_eq!(level.read(&level.describe(&RecipeId::NONE).unwrap()), Ok(RecipeId::NONE));
}

#[test]
fn a_timer_or_a_signal_for_a_prop_that_the_level_lacks_restores() {
    let rules = rules_with(|ctx| {
        let stray = stray_command().target().unwrap();
        ctx.signal(stray, Action::Open, 2);
        ctx.wake_prop(PropId::default(), 2, 0);
    });
    assert_eq!(Scenario::with_rules(&rules, "name = 'x'", 1).wait(5).seen("signalled"), 0);
}

#[test]
fn a_timer_for_a_misspelt_system_panics_with_the_nearest_name() {
    let rules = rules_with(|ctx| _ = ctx.wake_system("each tikc", P0, 1, 0));
    let mut world = World::with_seats(compile(&rules, "name = 'x'"), 1, 1);
    let panic = catch_unwind(AssertUnwindSafe(|| _ = world.step(&[], &[]))).unwrap_err();
    let message = panic.downcast_ref::<String>().unwrap();
    assert!(message.contains("`each tikc`") && message.contains("did you mean `each tick`?"), "{message}");

    let mut old = Scenario::with_rules(&rules, "name = 'x'", 1).under_rules_1();
    assert_eq!(old.wait(3).world.tick(), 3);
}

#[test]
fn a_saved_timer_for_a_system_that_is_gone_waits_and_is_reported() {
    let with_system = rules_with(|ctx| _ = ctx.wake_system("each tick", P0, 50, 0));
    let save = Scenario::with_rules(&with_system, "name = 'x'", 1).wait(1).world.save().unwrap();
    let without = World::load(compile(&game().build().unwrap(), "name = 'x'"), &save, []).unwrap();
    let causes = Vec::from_iter(without.left_behind.iter().map(|left| left.1.to_string()));
    assert!(causes.len() == 1 && causes[0].contains("no system `each tick`"), "{causes:?}");
    let back = World::load(compile(&with_system, "name = 'x'"), &without.world.save().unwrap(), []).unwrap();
    assert!(back.left_behind.is_empty() && back.world.records().unwrap().iter().any(|record| record.table == "timer"));
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Carries<T>(T);

impl<T: Serialize + for<'a> Deserialize<'a> + 'static> GameCommand for Carries<T> {
    const NAME: &str = "carry";

    fn gate(&self, _: &View, _: ActorId) -> Result<(), Refusal> {
        Ok(())
    }

    fn act(&self, _: &mut Ctx<'_>, _: ActorId) {}
}

#[test]
fn a_command_that_can_be_too_wide_is_refused_when_the_rules_are_built() {
    #[derive(Serialize, Deserialize)]
    enum Wide {
        Narrow,
        Wide(u32, u16),
    }
    #[derive(Serialize, Deserialize)]
    enum Narrow {
        Wide(u32, u8),
        Narrow,
    }
    #[derive(Serialize, Deserialize)]
    struct Endless(Option<Box<Endless>>);
    fn cause<T: Serialize + for<'a> Deserialize<'a> + 'static>() -> Option<String> {
        game().command::<Carries<T>>().build().err().map(|error| error.to_string())
    }
    assert_eq!(cause::<(Fx, ItemId, bool)>(), None);
    assert_eq!(cause::<(Wide, Narrow)>(), None);
    assert_eq!(cause::<(String, Vec<u64>, Duration)>(), None, "these can be short enough");
    let message = "the command `carry` cannot be sent: it can take 24 bytes, and a command has 13";
    assert_eq!(cause::<Vec3>().as_deref(), Some(message));
    for too_wide in [cause::<(Wide, Narrow, u8)>(), cause::<(Option<u64>, Option<u32>)>(), cause::<(Thing, u32)>()] {
        assert!(too_wide.unwrap().contains("can take 14 bytes"));
    }
    assert!(cause::<Endless>().is_some() && cause::<f32>().unwrap().contains("float"));
}

#[derive(Serialize, Deserialize)]
#[serde(default)]
struct Weather {
    #[serde(skip_serializing)]
    wind: u32,
    #[serde(alias = "showers")]
    rain: u32,
    #[serde(skip_serializing_if = "is_mild")]
    heat: u32,
}

impl Default for Weather {
    fn default() -> Self {
        Self { wind: 0, rain: 0, heat: 20 }
    }
}

fn is_mild(heat: &u32) -> bool {
    *heat == 20
}

impl Section for Weather {
    const NAME: &str = "weather";
}

#[test]
fn a_key_that_a_games_type_does_not_write_is_refused() {
    use tickwire_levels::files::{Source, compile_level};
    let rules = game().section::<Weather>().build().unwrap();
    let refusal = compile_level(&rules, Source::new("l.toml", "weather.wind = 7")).err().unwrap().to_string();
    assert!(refusal.contains("reads `wind` but does not write it"), "{refusal}");
    let content = compile(&rules, "weather = { showers = 3, heat = 20 }");
    let weather: &Weather = content.section();
    assert_eq!((weather.wind, weather.rain, weather.heat), (0, 3, 20));
}

#[test]
fn editing_a_record_is_setting_it_and_makes_none() {
    let by_edit = rules_with(|ctx| {
        assert_eq!(ctx.edit(P0, |actor: &mut Actor| *actor = Actor::standing(RoomId::default(), at(50, 0))), Some(()));
        assert_eq!(ctx.edit(PlayerId(99).into(), |_: &mut Actor| ()), None);
    });
    let [mut edited, mut set] = [by_edit, jump_by_set()].map(|rules| Scenario::with_rules(&rules, PLATE, CROWD));
    edited.wait(1).expect("p is on");
    assert_eq!(edited.world.hash(), set.wait(1).world.hash());
}
