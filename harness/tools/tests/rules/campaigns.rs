//! Going from level to level, and coming back.

use serde::{Deserialize, Serialize};
use tickwire_sim::*;

use crate::scenario::*;

const HUB: &str = "name = 'hub'
    player.items = { gem = 5, gun = 1, round = 6 }
    item = [{ id = 'gem' }, { id = 'coin' }, { id = 'round' }, { id = 'axe', equip = 'hand' }, { id = 'gun', equip = 'hand', ammo = 'round', magazine = 6, damage = 30 }]
    prop = [{ id = 'chest', kind = 'container', at = [1, 0], items = { coin = 9 } },
            { id = 'fuse', kind = 'switch', at = [1, 0], outputs = [{ to = 'bell', delay = '20t' }] }, { id = 'bell', kind = 'counter' },
            { id = 'mat', kind = 'plate', at = [0, 3] }, { id = 'nest', kind = 'spawner', at = [9, 9], running = true }]";
const CAVE: &str = "name = 'cave'
    tick_rate = 30
    item = [{ id = 'axe', equip = 'hand' }]
    prop = [{ id = 'rack', kind = 'pickup', at = [1, 0], item = 'axe' }]";

fn travel(game: &Scenario, level: &str) -> Scenario {
    Scenario::of(game.world.travel(compile(game.world.rules(), level)).unwrap().world)
}

fn reload(game: &Scenario, level: &str) -> Scenario {
    let save = SavedGame::from_bytes(&game.world.save().unwrap().to_bytes()).unwrap();
    Scenario::of(World::load(compile(game.world.rules(), level), &save, [0, 1].map(PlayerId)).unwrap().world)
}

fn left_hub(hub: &str) -> Scenario {
    let mut game = Scenario::new(hub, 2);
    game.does("p0 loot chest").does("p0 deposit chest gem").walk(1, 0, 1, 45).expect("mat is on").does("p0 use fuse");
    travel(&game, CAVE)
}

#[track_caller]
fn is_as_left(mut game: Scenario) {
    game.expect("chest is open; p1 at 0 0").wait(19).expect("bell is off; mat is off").wait(1).expect("bell is on");
    assert_eq!(
        game.does("p1 loot chest").expect("p1 has gem 10; p1 has coin 0; p0 has coin 9").world.actors().count(),
        3
    );
}

#[test]
fn a_level_is_as_it_was_left_and_its_time_has_stood_still() {
    is_as_left(travel(left_hub(HUB).wait(99), HUB));
    is_as_left(travel(&reload(left_hub(HUB).wait(99), CAVE), HUB));
}

#[test]
fn a_save_can_be_loaded_into_any_level_that_it_remembers() {
    let mut game = left_hub(HUB);
    let hub = reload(game.does("p0 use rack"), HUB);
    travel(&hub, CAVE).expect("rack is depleted; p0 has axe 1");
    is_as_left(hub);
}

#[test]
fn a_level_is_known_again_after_an_edit_between_sessions() {
    is_as_left(travel(&reload(&left_hub(HUB), CAVE), &HUB.replace("[9, 9]", "[8, 8]")));
    let known = format!("campaign.id = 'hub'\n{HUB}");
    is_as_left(travel(&left_hub(&known), &known.replace("name = 'hub'", "name = 'town'")));
}

#[test]
fn a_level_can_ask_to_be_forgotten() {
    let hub = format!("campaign.forget = true\n{HUB}");
    travel(&left_hub(&hub), &hub).expect("chest is closed; p0 has coin 9");
}

#[test]
fn two_floors_that_share_a_name_are_two_levels() {
    let floor = |n: u32| {
        let walls = (0..4).map(|at| format!("{{ from = [{}, {n}], to = [99, 99] }},", 10 + at)).collect::<String>();
        format!(
            "name = 'floor'\nroom = [{{ id = 'a', solids = [{walls}] }}]\nprop = [{{ id = 'lever', kind = 'switch', at = [1, 0] }}]"
        )
    };
    let mut first = Scenario::new(&floor(1), 2);
    first.does("p0 use lever");
    travel(&first, &floor(1).replace("[1, 0]", "[0, 1]")).expect("lever is off");
    let mut second = travel(&reload(&first, &floor(1)), &floor(2));
    let mut third = travel(&reload(second.expect("lever is off"), &floor(2)), &floor(3));
    travel(third.expect("lever is off"), &floor(1)).expect("lever is on");
}

#[test]
fn a_level_that_lacks_an_item_neither_destroys_it_nor_heals() {
    let mut game = Scenario::new(HUB, 2);
    game.does("p0 equip gun").does("p0 reload").does("p0 attack p1; p1 equip gun").does("p1 reload");
    let arrival = game.world.travel(compile(&Rules::standard(), CAVE)).unwrap();
    assert_eq!(arrival.left_behind.len(), 6);
    let mut cave = Scenario::of(arrival.world);
    let mut hub = travel(&reload(cave.expect("p1 health 70").does("p1 equip rack"), CAVE), HUB);
    hub.expect(
        "p0 wields gun; p0 has gem 5; p0 has round 0; p1 wields axe; p1 has gun 1; p1 has round 6; p1 health 70",
    );
    hub.does("p0 unequip hand").expect("p0 has round 5");
}

#[test]
fn the_dead_wait_for_their_respawn_in_the_next_level() {
    let mut game = Scenario::new("player.health = 1", 2);
    travel(game.does("p0 attack p1"), CAVE).wait(89).expect("p1 health 0").wait(1).expect("p1 health 100");
}

#[test]
fn a_restored_peer_with_another_label_and_other_words_travels_to_the_same_state() {
    let [ours, theirs] = [game(), game().build_label("other").words(&["luck"])].map(|rules| {
        let lucky = EachTick(|ctx: &mut Ctx<'_>| _ = ctx.dice(PropId::FIRST, "luck"));
        rules.system(lucky).build().unwrap()
    });
    let mut game = Scenario::with_rules(&ours, &HUB.replace("at = [0, 3]", "at = [0, 0], on_leave = 'bell'"), 2);
    let restored =
        World::restore(theirs.load(game.wait(3).world.content().as_bytes()).unwrap(), &game.world.snapshot()).unwrap();
    assert_eq!(travel(&game, CAVE).world.hash(), travel(&Scenario::of(restored), CAVE).world.hash());
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Strokes(u32);

impl Table for Strokes {
    const NAME: &str = "strokes";
    type Key = ();
}

#[test]
fn a_games_table_is_saved_and_remembered_without_asking() {
    let count = EachTick(|ctx: &mut Ctx<'_>| ctx.update((), |strokes: &mut Strokes| strokes.0 += 1));
    let mut game = Scenario::with_rules(&game().table::<Strokes>().system(count).build().unwrap(), HUB, 2);
    let cave = reload(travel(game.wait(3), CAVE).wait(2), CAVE);
    assert_eq!([&cave, &travel(&cave, HUB)].map(|game| game.world.read::<Strokes>(()).0), [2, 3]);
}

#[test]
fn an_edited_level_is_known_while_most_of_it_stays_however_large_it_is() {
    let hall = |count: u32, moved: u32| {
        let wall = |n: u32| format!("{{ from = [{n}, {}], to = [{n}.5, 99] }},", if n < moved { 60 } else { 50 });
        let walls: String = (0..count).map(wall).collect();
        format!(
            "name = 'hall'\nroom = [{{ id = 'a', solids = [{walls}] }}]\nprop = [{{ id = 'lever', kind = 'switch', at = [1, 0] }}]"
        )
    };
    for (count, moved, state) in [(7, 4, "on"), (7, 5, "off"), (600, 150, "on"), (600, 450, "off")] {
        let mut first = Scenario::new(&hall(count, 0), 2);
        let away = reload(&travel(first.does("p0 use lever"), CAVE), CAVE);
        travel(&away, &hall(count, moved)).expect(&format!("lever is {state}"));
    }
}

#[test]
fn a_level_that_is_as_like_two_that_were_left_is_neither() {
    let floor =
        |n: u32| format!("name = 'floor'\nprop = [{{ id = 'lever', kind = 'switch', at = [1, 0], label = 'L{n}' }}]");
    let mut game = Scenario::new(&floor(1), 2);
    let mut second = travel(game.does("p0 use lever"), &floor(2));
    let away = reload(&travel(second.does("p0 use lever"), CAVE), CAVE);
    travel(&away, &floor(3)).expect("lever is off");
}
