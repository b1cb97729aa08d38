//! What must hold on any level, whatever the players do.

mod deferring;
mod ground;
mod interruptions;
mod mutations;
mod queries;
pub mod random;
mod saving;

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickwire_sim::*;

use self::mutations::mutations;
use self::random::{Players, Random, Turn, level, level_text};
use crate::scenario::{P0, compile};

const TICKS: usize = 120;

/// How many levels a property is tried on. `TICKWIRE_SEEDS` asks for a longer search.
fn seeds(usual: u64) -> u64 {
    std::env::var("TICKWIRE_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

fn start(seed: u64) -> World {
    World::with_seats(level(seed), seed, 3)
}

/// Plays straight through, showing `watch` each tick.
fn play(world: &mut World, seed: u64, mut watch: impl FnMut(&World)) -> Vec<(Turn, Digest, Vec<Event>)> {
    let mut players = Players::new(seed);
    let tick = |_| {
        let turn = players.turn(world);
        let events = world.step(&turn.0, &turn.1).to_vec();
        watch(world);
        (turn, world.hash(), events)
    };
    (0..TICKS).map(tick).collect()
}

/// Every item in an inventory or in a prop, from the records themselves.
fn totals(world: &World) -> BTreeMap<ItemId, i64> {
    let mut totals = BTreeMap::new();
    for record in world.records().unwrap().iter().filter(|record| ["slot", "contents"].contains(&&*record.table)) {
        let stack: Stack = world.content().read(&record.value).unwrap();
        *totals.entry(stack.item).or_default() += i64::from(stack.count);
    }
    for stack in (0..5).flat_map(|player| world.owed(PlayerId(player))) {
        *totals.entry(stack.item).or_default() += i64::from(stack.count);
    }
    for record in world.records().unwrap().iter().filter(|record| record.table == "equipment") {
        let Worn { stack, loaded, .. } = world.content().read(&record.value).unwrap();
        *totals.entry(stack.item).or_default() += 1;
        if let Some(ammo) = world.content().item(stack.item).ammo.as_ref().filter(|_| loaded > 0) {
            *totals.entry(ammo.get()).or_default() += i64::from(loaded);
        }
    }
    totals
}

/// What the level's own sources and sinks say that an event made or used up.
fn made(world: &World, event: &Event, known: &mut BTreeSet<ActorId>) -> Vec<(ItemId, i64)> {
    let signed =
        |list: &[(ItemId, u32)], sign| list.iter().map(|&(item, n)| (item, sign * i64::from(n))).collect::<Vec<_>>();
    match &event.what {
        Happening::Crafted { consumed, produced, .. } => [signed(consumed, -1), signed(produced, 1)].concat(),
        Happening::Joined { actor, .. } if known.insert(*actor) => {
            world.content().player().items.iter().map(|(item, &n)| (item.get(), n.into())).collect()
        }
        Happening::ItemsMade { item, count, .. } | Happening::ItemsGranted { item, count, .. } => {
            vec![(*item, i64::from(*count))]
        }
        Happening::ItemsDiscarded { item, count, .. } | Happening::ItemsSpent { item, count, .. } => {
            vec![(*item, -i64::from(*count))]
        }
        _ => vec![],
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::with_cases(40) })]

    #[test]
    fn rewinding_and_running_again_equals_a_straight_run(seed: u64) {
        let (mut world, mut other, mut random) = (start(seed), Players::new(!seed), Random::new(seed, "rewinds"));
        let straight = play(&mut world.clone(), seed, |_| {});
        for tick in 1..=TICKS {
            // A misprediction: other inputs run first, and are taken back together with some real ticks.
            for _ in 0..random.below(4) {
                let (inputs, controls) = other.turn(&world);
                world.step(&inputs, &controls);
            }
            let from = (tick - 1).saturating_sub(random.below(9) as usize);
            world.rewind_to(from as Tick).unwrap();
            for ((inputs, controls), hash, events) in &straight[from..tick] {
                prop_assert_eq!(world.step(inputs, controls), events);
                prop_assert_eq!(world.hash(), *hash);
            }
        }
    }

    #[test]
    fn restoring_from_bytes_and_running_on_equals_a_straight_run(seed: u64) {
        let mut world = start(seed);
        let content = Rules::standard().load(world.content().as_bytes()).unwrap();
        for ((inputs, controls), hash, events) in play(&mut world.clone(), seed, |_| {}) {
            let restored = World::restore(content.clone(), &world.snapshot()).unwrap();
            prop_assert_eq!(world.first_difference(&restored), None);
            world = restored;
            prop_assert_eq!(world.step(&inputs, &controls), events);
            prop_assert_eq!(world.hash(), hash);
        }
    }

    #[test]
    fn the_running_hash_equals_the_audit(seed: u64) {
        play(&mut start(seed), seed, |world| assert_eq!(world.hash(), world.audit()));
    }

    #[test]
    fn changing_any_one_field_changes_the_hash(seed: u64) {
        let mut world = start(seed);
        play(&mut world, seed, |_| {});
        let (hash, mut tried) = (world.hash(), 0);
        for record in world.records().unwrap() {
            for value in mutations(&record.value).into_iter().chain([Value::Null]) {
                if world.plant_fault(&Record { value: value.clone(), ..record.clone() }).is_ok() {
                    prop_assert_ne!(world.hash(), hash, "{:?} as {}", record, value);
                    tried += 1;
                }
                world.plant_fault(&record).unwrap();
                prop_assert_eq!(world.hash(), hash);
            }
        }
        prop_assert!(tried > 50);
    }

    #[test]
    fn items_are_conserved(seed: u64) {
        let mut world = start(seed);
        let mut expected = totals(&world);
        let mut known = world.seats().map(|(_, player)| player.into()).collect();
        play(&mut world, seed, |world| {
            for (item, change) in world.events().iter().flat_map(|event| made(world, event, &mut known)) {
                *expected.entry(item).or_default() += change;
            }
            expected.retain(|_, count| *count != 0);
            assert_eq!(totals(world), expected, "tick {}: {:#?}", world.tick(), world.events());
        });
    }

    #[test]
    fn my_nth_attempt_at_a_recipe_rolls_the_same_whatever_others_do(seed: u64, others: u64) {
        const LUCK: &str = "{ id = 'luck', outputs = [{ item = 'i0', chance = 0.5 }, { item = 'i1', chance = 0.5 }] },";
        let rolls = |level: &str, noisy: bool| {
            let mut world = World::with_seats(compile(&Rules::standard(), level), seed, 4);
            let (luck, mut players, mut rolls) = (world.content().find_recipe("luck").unwrap(), Players::new(others), Vec::new());
            while rolls.len() < 20 && world.tick() < 2000 {
                let mut inputs = if noisy { players.turn(&world).0 } else { vec![Input::default(); 2] };
                let craft = Input::default().with(Command::craft(luck));
                (inputs[0], inputs[1]) = if !noisy || world.tick().is_multiple_of(3) { (craft, inputs[1]) } else { (Input::default(), craft) };
                rolls.extend(world.step(&inputs, &[]).iter().filter_map(|event| match &event.what {
                    Happening::Crafted { actor: P0, produced, .. } => Some(produced.clone()),
                    _ => None,
                }));
            }
            rolls
        };
        let alone = rolls(&format!("item = [{{ id = 'i0' }}, {{ id = 'i1' }}]\nrecipe = [{LUCK}]"), false);
        let crowded = rolls(&level_text(others).replace("recipe = [", &format!("recipe = [{{ id = 'a' }}, {LUCK}")), true);
        prop_assume!(crowded.len() > 1);
        prop_assert!(alone.starts_with(&crowded), "{alone:?} {crowded:?}");
        prop_assert!(alone.iter().any(|roll| *roll != alone[0]));
    }

    #[test]
    fn an_option_is_enabled_exactly_when_its_command_passes_and_a_refusal_changes_nothing(seed: u64) {
        let mut world = start(seed);
        play(&mut world, seed, |_| {});
        // Judged inside a tick, after its timers, where the command itself is judged.
        let rules = crate::scenario::rules_with(|ctx| {
            let actors: Vec<ActorId> = ctx.actors().map(|(actor, _)| actor).collect();
            let Some(&actor) = actors.get(ctx.tick() as usize % 3) else { return };
            let Some(target) = ctx.props().nth(ctx.tick() as usize * 7 % 36).map(|prop| prop.id()) else { return };
            let options: Vec<_> = ctx.options(actor, target).iter().map(|choice| (choice.offer.verb, choice.refusal)).collect();
            if let Some(&(verb, refusal)) = options.get(ctx.tick() as usize / 36 % options.len().max(1)) {
                assert_eq!(ctx.command(actor, Command::verb(verb, target)).err(), refusal);
            }
        });
        play(&mut World::with_seats(compile(&rules, &level_text(seed)), seed, 3), seed, |_| {});

        let mut players = Players::new(!seed);
        for _ in 0..30 {
            let input = players.turn(&world).0[1];
            let [mut with, mut without] = [world.clone(), world.clone()];
            without.step(&[Input::default(), input.held()], &[]);
            let refusal = |event: &Event| matches!(event.what, Happening::Refused { command, .. } if command == input.command().and_then(Result::ok));
            if with.step(&[Input::default(), input], &[]).iter().filter(|event| refusal(event)).count() > without.events().iter().filter(|event| refusal(event)).count() {
                prop_assert_eq!(with.hash(), without.hash());
            }
        }
    }
}

/// The properties above mean little unless the random play reaches the rules.
#[test]
fn random_play_activates_every_kind_and_crafts_drops_and_is_refused() {
    let (mut kinds, mut events) = (BTreeSet::new(), BTreeSet::new());
    for seed in 0..120 {
        play(&mut start(seed), seed, |world| {
            for event in world.events() {
                events.insert(event.what.name());
                if let Happening::Activated { prop, .. } = event.what {
                    kinds.extend(world.rules().kind_of(world.content(), prop));
                }
            }
        });
    }
    assert_eq!(kinds, Rules::standard().kinds().filter(|&kind| kind != "pile").collect());
    for kind in Happening::NAMES.iter().filter(|&&kind| !["limit_reached", "game"].contains(&kind)) {
        assert!(events.contains(kind), "{kind}");
    }
}

#[test]
fn random_cyclic_wiring_finishes_every_tick_within_the_budget() {
    const KINDS: [&str; 6] = [
        "kind = 'relay'",
        "kind = 'switch'",
        "kind = 'counter', repeat = true",
        "kind = 'gate', mode = 'any'",
        "kind = 'gate', live = true, count = 1",
        "kind = 'timer', time = '1t'",
    ];
    let mut storms = 0;
    for seed in 0..12 {
        let mut random = Random::new(seed, "cycles");
        let mut list = String::from("{ id = 'go', kind = 'timer', time = '1t', running = true, outputs = 'n0' },");
        for number in 0..40 {
            // One ring through them all, and more wires at random.
            let mut wires = format!("'n{}',", (number + 1) % 40);
            for _ in 0..6 {
                let action = random.pick(&["actuate", "actuate", "open", "close", "reset"]);
                let (to, delay) = (random.below(40), random.pick(&[0, 0, 0, 1]));
                wires += &format!("{{ to = 'n{to}', action = '{action}', delay = '{delay}t' }},");
            }
            let kind = if number < 8 { KINDS[0] } else { random.pick(&KINDS) };
            list += &format!("{{ id = 'n{number}', {kind}, at = [9, 9], outputs = [{wires}] }},\n");
        }
        let mut world = World::with_seats(compile(&Rules::standard(), &format!("prop = [{list}]")), seed, 1);
        for _ in 0..20 {
            let count = |events: &[Event], kind| events.iter().filter(|event| event.what.name() == kind).count();
            let events = world.step(&[], &[]);
            assert!(count(events, "signalled") <= limits::SIGNALS_PER_TICK, "seed {seed}");
            storms += count(events, "limit_reached");
        }
    }
    assert!(storms > 0, "no graph reached the budget");
}
