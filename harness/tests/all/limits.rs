//! Each limit, at the limit.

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
    let level = "item = [{ id = 'gem' }]\nprop = [{ id = 't', kind = 'switch', template = true }]";
    let mut world = World::with_seats(compile(&rules, level), 1, 1);
    assert_eq!(count(world.step(&[], &[]), "limit_reached"), 1);
    assert_eq!(world.props().count(), limits::SPAWNED + 1);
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
