//! Each limit, at the limit.

use tickwire_replay::{Frame, Recorder, verify};
use tickwire_sim::props::{Plain, Relay, Switch};
use tickwire_sim::*;

use crate::scenario::*;

fn wired(props: impl IntoIterator<Item = PropDef>, first: &str) -> (World, Input) {
    let mut level = Level::new("wired");
    level.props.extend(props);
    level.props.push(PropDef::of::<Plain>("go", |_| {}).at(1, 0).output(first));
    let world = World::with_seats(Rules::standard().compile(&level).unwrap(), 1, 1);
    let go = Input::default().with(Command::verb(verbs::USE, world.content().find_prop("go").unwrap()));
    (world, go)
}

fn count(events: &[Event], kind: &str) -> usize {
    events.iter().filter(|event| event.what.name() == kind).count()
}

#[test]
fn every_seat_can_be_played() {
    let mut game = Scenario::new("name = 'crowd'", 32);
    game.walk(31, 1, 0, 15).expect("p31 at 1 0; p30 at 0 0");
}

#[test]
fn a_chain_of_100_000_relays_runs_a_budget_at_a_time() {
    let relay = |n: u32| PropDef::of::<Relay>(&format!("r{n}"), |_| {});
    let (world, go) =
        wired((0..100_000).map(|n| if n < 99_999 { relay(n).output(&*format!("r{}", n + 1)) } else { relay(n) }), "r0");
    let mut game = Scenario::of(world);
    game.step(&[go], &[]);
    assert_eq!((game.seen("signalled"), game.seen("limit_reached")), (limits::SIGNALS_PER_TICK, 1));
    assert_eq!(game.wait(23).activated("r99999"), 0);
    assert_eq!((game.wait(1).activated("r99999"), game.seen("signalled")), (1, 100_000));
    assert!(game.wait(1).world.events().is_empty());
}

#[test]
fn a_ring_of_switches_flips_each_once() {
    let (world, go) = wired(
        (0..1000)
            .map(|n| PropDef::of::<Switch>(&format!("s{n}"), |_| {}).at(9, 9).output(&*format!("s{}", (n + 1) % 1000))),
        "s0",
    );
    let mut game = Scenario::of(world);
    game.step(&[go], &[]);
    assert_eq!(game.wait(2).world.props().filter(|prop| prop.is_on()).count(), 1000);
    assert_eq!(game.seen("activated"), 1001);
}

#[test]
fn a_delayed_loop_that_doubles_levels_off_at_the_pending_limit() {
    let again = Wire::new("loop", Action::Actuate).after(Duration::ticks(1));
    let (mut world, go) = wired([PropDef::of::<Relay>("loop", |_| {}).output(again.clone()).output(again)], "loop");
    world.set_history(2);
    let (mut sizes, mut dropped) = (Vec::new(), 0);
    for tick in 0..40 {
        let events = world.step(&[if tick == 0 { go } else { Input::default() }], &[]);
        assert_eq!(count(events, "signalled"), limits::SIGNALS_PER_TICK.min(1 << tick));
        dropped += events
            .iter()
            .filter(|e| matches!(e.what, Happening::LimitReached { limit: Limit::PendingSignals, .. }))
            .count();
        sizes.push(world.snapshot().len());
    }
    assert!(dropped > 5 && sizes[39] == sizes[34], "{dropped} {sizes:?}");
    assert_eq!(
        world.records().unwrap().iter().filter(|record| record.table.ends_with("signal")).count(),
        limits::PENDING_SIGNALS
    );
}

#[test]
fn spawning_stops_at_its_limit_but_a_pile_does_not() {
    let rules = rules_with(|ctx| {
        let (content, mut made) = (ctx.content(), 0);
        while ctx
            .spawn_prop(P0, content.find_prop("t").unwrap(), RoomId::default(), Vec3::flat(made.into(), 9.into()))
            .is_some()
        {
            made += 1;
        }
        ctx.drop_at_feet(P0, Stack::new(content.find_item("gem").unwrap(), 1)).unwrap();
    });
    let level = "player.slots = 1
        item = [{ id = 'gem' }, { id = 'slag' }]
        recipe = [{ id = 'cut', outputs = ['slag', { item = 'gem', chance = 0.999999 }] }]
        prop = [{ id = 't', kind = 'switch', template = true }]";
    let mut world = World::with_seats(compile(&rules, level), 1, 2);
    assert_eq!(count(world.step(&[], &[]), "limit_reached"), 1);
    assert_eq!(world.props().count(), limits::SPAWNED + 1);
    Scenario::of(world).does("p1 craft cut").does("p0 loot pile.p1").expect("p1 has slag 1; p0 has gem 1");
}

#[test]
fn a_level_can_have_the_most_recipes_and_no_more() {
    let mut level = Level::new("book");
    level.recipes = (0..limits::RECIPES).map(|n| RecipeDef::new(&format!("r{n}"))).collect();
    Scenario::of(World::with_seats(Rules::standard().compile(&level).unwrap(), 1, 1)).does("p0 craft r65535");
    level.recipes.push(RecipeDef::new("one more"));
    assert!(Rules::standard().compile(&level).unwrap_err().to_string().contains("the limit is 65536"));
}

#[test]
fn a_level_can_have_a_million_props_and_its_snapshot_holds_only_what_changed() {
    let mut level = Level::new("plain");
    let switch = |n: i32| PropDef::of::<Switch>(&format!("s{n}"), |_| {}).at(n % 1000 * 2, n / 1000 * 2);
    level.props = (0..limits::PROPS as i32).map(switch).collect();
    let mut value = level.to_value().unwrap();
    drop(level);
    let mut game = Scenario::of(World::with_seats(Rules::standard().compile_value(&value).unwrap(), 1, 1));
    game.does("p0 use s1").is_refused("p0 use s999999", Refusal::OutOfReach);
    assert!(game.world.snapshot().len() < 400);

    let Value::Table(entries) = &mut value else { unreachable!() };
    let Some((_, Value::List(props))) = entries.iter_mut().find(|entry| entry.0 == "prop") else { unreachable!() };
    props.push(Value::Null);
    assert!(Rules::standard().compile_value(&value).unwrap_err().to_string().contains("the limit is 1000000"));
}

#[test]
fn a_level_can_have_the_most_items_and_rooms_and_no_more() {
    for list in ["item", "room"] {
        let entry = |n: usize| Value::Table(vec![("id".into(), Value::Text(format!("n{n}")))]);
        let level = |count: usize| Value::Table(vec![(list.into(), Value::List((0..count).map(entry).collect()))]);
        Scenario::of(World::with_seats(Rules::standard().compile_value(&level(limits::RECIPES)).unwrap(), 1, 1))
            .wait(1);
        let refused = Rules::standard().compile_value(&level(limits::RECIPES + 1)).unwrap_err();
        assert!(refused.to_string().contains("the limit is 65536"));
    }
}

#[test]
fn the_most_slots_can_all_be_filled_and_the_fastest_tick_rate_played() {
    let level =
        "tick_rate = 1000\nplayer = { slots = 4096, items = { gem = 4095 } }\nitem = [{ id = 'gem', stack = 1 }]
        recipe = [{ id = 'r', outputs = ['gem'] }]";
    Scenario::new(level, 1)
        .does("p0 craft r")
        .is_refused("p0 craft r", Refusal::InventoryFull)
        .expect("p0 has gem 4096");
    Scenario::new("tick_rate = 1000", 1).walk(0, 1, 0, 250).expect("p0 at 1 0");
    assert!(problems("player.slots = 4097")[0].contains("at most 4096"));
    assert!(problems("tick_rate = 1001")[0].contains("from 1 to 1000"));
}

#[test]
fn coordinates_sizes_and_speeds_go_to_a_million_metres_and_no_further() {
    for level in [
        "player.speed = @",
        "room = [{ id = 'r', spawn = [[@, 0]] }]",
        "room = [{ id = 'r', solids = [{ from = [1, 1], to = [@, 2] }] }]",
        "prop = [{ kind = 'switch', at = [0, -@] }]",
        "prop = [{ kind = 'switch', at = [0, 0], size = [@, 1] }]",
    ] {
        assert!(problems(&level.replace('@', "1000000")).is_empty());
        assert!(problems(&level.replace('@', "1000000.001"))[0].contains("1000000"));
    }
    let corner = "room = [{ id = 'r', spawn = [[999998, -1000000]] }]\nprop = [{ id = 's', kind = 'switch', at = [1000000, -1000000] }]";
    Scenario::new(corner, 1).walk(0, 1, 0, 15).expect("p0 at 999999 -1000000; p0 targets s").does("p0 use s");
}

#[test]
fn an_id_can_have_256_bytes_and_no_more() {
    for level in [
        "item = [{ id = '@' }]",
        "room = [{ id = '@' }]",
        "recipe = [{ id = '@' }]",
        "prop = [{ id = '@', kind = 'relay' }]",
    ] {
        assert!(problems(&level.replace('@', &"é".repeat(128))).is_empty());
        assert!(problems(&level.replace('@', &("é".repeat(128) + "a")))[0].contains("the limit is 256"));
    }
}

#[test]
fn the_id_of_a_script_an_entry_an_activity_or_an_audience_has_the_same_limit() {
    for level in [
        "script = [{ id = '@', on = { after = 1 }, then = [] }]",
        "entry = [{ id = '@' }]",
        "dialogue = [{ id = '@', nodes = [{ text = 'a' }] }]",
        "cinematic = [{ id = '@', time = 1 }]",
        "audience = [{ id = '@' }]",
    ] {
        assert!(problems(&level.replace('@', &"a".repeat(257))).concat().contains("the limit is 256"));
    }
}

#[test]
fn a_state_past_the_size_limit_ends_a_recording_and_what_came_before_verifies() {
    #[derive(Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Hoard(String);
    impl Table for Hoard {
        const NAME: &str = "hoard";
        type Key = ActorId;
    }
    let hoard = |ctx: &mut Ctx<'_>| {
        if ctx.tick() == 2 {
            ctx.set(P0, Hoard("a".repeat(256 << 20)));
        }
    };
    let rules = game().table::<Hoard>().system(EachTick(hoard)).build().unwrap();
    let (mut world, mut bytes) = (World::with_seats(compile(&rules, "name = 'hoard'"), 1, 1), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &world).unwrap();
    for _ in 0..2 {
        world.step(&[], &[]);
        recorder.record(&Frame::new(&world, &[], &[])).unwrap();
    }
    assert!(recorder.keyframe(&world).unwrap_err().to_string().contains("past the limit"));
    assert!(recorder.finish().is_err());
    let result = verify(&rules, &bytes[..]);
    assert!(result.truncated && result.reached == Some((2, world.hash())), "{result:?}");
}

#[test]
fn one_command_can_ask_for_the_most_crafts_in_a_row_and_no_more() {
    let mut game = Scenario::new("item = [{ id = 'gem' }]\nrecipe = [{ id = 'r', outputs = ['gem'] }]", 1);
    game.does("p0 craft r 1000").expect("p0 has gem 1000");
    let recipe = game.world.content().find_recipe("r").unwrap();
    for count in [0, limits::CRAFTS_IN_A_ROW + 1] {
        game.step(&[Input::default().with(Command::Craft { recipe, count })], &[]);
        game.expect("p0 refused malformed; p0 has gem 1000");
    }
}

#[test]
fn spawning_the_games_actors_stops_at_its_limit() {
    let rules = rules_with(|ctx| {
        for n in 0..=limits::SPAWNED as i32 {
            let at = Vec3::flat(Fx::int(n % 256 * 2), Fx::int(9 + n / 256 * 2));
            let made = ctx.spawn_actor(P0, RoomId::default(), at, Build::new(Fx::ONE, Fx::ONE, 1));
            assert_eq!(made.is_some(), n < limits::SPAWNED as i32);
        }
    });
    let mut world = World::with_seats(compile(&rules, "name = 'crowd'"), 1, 1);
    assert_eq!(count(world.step(&[], &[]), "limit_reached"), 1);
    assert_eq!(world.actors().count(), limits::SPAWNED + 1);
}

#[test]
fn a_world_can_rewind_128_ticks_unless_told_otherwise() {
    let mut world = World::with_seats(compile(&Rules::standard(), VAULT), 1, 1);
    (0..200).for_each(|_| _ = world.step(&[], &[]));
    assert_eq!(world.rewind_to(71).unwrap_err().oldest, 72);
    assert!(world.rewind_to(72).is_ok());
}

#[test]
fn a_ring_one_switch_short_of_the_budget_stops_and_a_longer_one_keeps_turning() {
    for (size, later) in [(limits::SIGNALS_PER_TICK - 1, 0), (limits::SIGNALS_PER_TICK + 1, limits::SIGNALS_PER_TICK)] {
        let switch = |n: usize| {
            PropDef::of::<Switch>(&format!("s{n}"), |_| {}).at(9, 9).output(&*format!("s{}", (n + 1) % size))
        };
        let (mut world, go) = wired((0..size).map(switch), "s0");
        assert_eq!(count(world.step(&[go], &[]), "signalled"), limits::SIGNALS_PER_TICK);
        (0..4).for_each(|_| assert_eq!(count(world.step(&[], &[]), "signalled"), later));
    }
}
