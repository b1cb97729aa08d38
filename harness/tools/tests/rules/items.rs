use tickwire_sim::*;

use super::wiring::button;
use crate::scenario::*;

fn kit(slots: u8, items: &str, props: &str) -> Scenario {
    let level = format!(
        "player = {{ slots = {slots}, items = {{ {items} }} }}
         room = [{{ id = 'r', spawn = [[0, 0], [0, 1], [9, 9]] }}]
         item = [{{ id = 'gun', stack = 1, equip = 'hand', damage = 40, range = 20, ammo = 'round', magazine = 2, value = 9 }},
            {{ id = 'axe', stack = 1, equip = 'hand', damage = 30, value = 10 }}, {{ id = 'round', stack = 10, value = 2 }}, {{ id = 'coin', stack = 20 }}]
         prop = [{props}]"
    );
    Scenario::new(&level, 3)
}

#[test]
fn a_gun_is_equipped_reloaded_and_fired_and_gives_its_rounds_back() {
    let mut game = kit(4, "gun = 1, axe = 1, round = 5", "");
    game.is_refused("p0 equip round", Refusal::NotSupported).does("p0 equip gun").expect("p0 wields gun; p0 has gun 0");
    game.is_refused("p0 attack p2", Refusal::NoAmmunition)
        .does("p0 reload")
        .expect("p0 has round 3")
        .is_refused("p0 reload", Refusal::NotNeeded);
    game.does("p0 attack p2").expect("p2 health 60").does("p0 equip axe").expect("p0 has gun 1; p0 has round 4");
    game.is_refused("p0 attack p2", Refusal::OutOfReach)
        .does("p0 unequip hand")
        .is_refused("p0 unequip hand", Refusal::Empty);
}

#[test]
fn what_does_not_fit_stays_equipped() {
    let mut game = kit(1, "axe = 1", "{ id = 'c', kind = 'pickup', at = [1, 0], item = 'coin' }");
    game.does("p0 equip axe")
        .does("p0 use c")
        .is_refused("p0 unequip hand", Refusal::InventoryFull)
        .expect("p0 wields axe");
}

#[test]
fn equip_and_reload_are_verbs_on_pickups() {
    let mut game = kit(
        4,
        "",
        "{ id = 'g', kind = 'pickup', at = [1, 0], item = 'gun' }, { id = 'box', kind = 'pickup', at = [1, 0], item = 'round', count = 5 }",
    );
    game.is_refused("p0 reload box", Refusal::NotNeeded).is_refused("p0 equip box", Refusal::NotSupported);
    game.does("p0 equip g").does("p0 reload box").expect("p0 wields gun; p0 has round 3");
}

#[test]
fn dropping_and_giving_move_all_that_they_name_or_nothing() {
    let mut game = kit(1, "round = 6", "");
    game.does("p0 give p1 round 4")
        .is_refused("p0 give p1 round", Refusal::InventoryFull)
        .is_refused("p0 give p2 round", Refusal::OutOfReach);
    game.is_refused("p0 drop round 3", Refusal::Empty).does("p0 drop round").expect("p0 has round 0; p1 has round 10");
    game.does("p0 loot pile round 1").expect("p0 has round 1");
}

#[test]
fn moving_a_slot_merges_like_stacks_and_swaps_unlike_ones() {
    let mut game = kit(4, "axe = 1, round = 13", "");
    let counts = |game: &Scenario| {
        game.world.inventory(P0).into_iter().map(|(slot, stack)| (slot, stack.count)).collect::<Vec<_>>()
    };
    assert_eq!(counts(game.does("p0 move_slot 1 2")), [(0, 1), (1, 3), (2, 10)]);
    assert_eq!(counts(game.does("p0 move_slot 0 1").does("p0 move_slot 2 3")), [(0, 3), (1, 1), (3, 10)]);
    game.is_refused("p0 move_slot 2 0", Refusal::Empty).is_refused("p0 move_slot 0 4", Refusal::Malformed);
}

#[test]
fn an_items_data_survives_a_pickup_equipment_a_container_a_vendor_a_pile_and_a_save() {
    let list = "{ id = 'p', kind = 'pickup', at = [1, 0], item = 'axe', data = { wear = 3 } }, { id = 'c', kind = 'container', at = [1, 0] },
        { id = 'v', kind = 'vendor', at = [1, 0], currency = 'coin' }";
    let mut game = kit(4, "coin = 5", list);
    for step in [
        "equip p",
        "unequip hand",
        "deposit c axe",
        "loot c",
        "sell v axe",
        "buy v axe",
        "drop axe",
        "loot pile",
        "give p1 axe",
    ] {
        game.does(&format!("p0 {step}"));
    }
    let save = SavedGame::from_bytes(&game.world.save().unwrap().to_bytes()).unwrap();
    let loaded = World::load(game.world.content().clone(), &save, [PlayerId(1)]).unwrap().world;
    assert_eq!(format!("{:?}", loaded.inventory(PlayerId(1))[1].1.data), "{wear = 3}");
}

#[test]
fn a_container_opens_closes_and_is_looted_in_part_or_as_far_as_fits() {
    let mut game = kit(2, "", "{ id = 'c', kind = 'container', at = [1, 0], items = { round = 25, coin = 1 } }");
    game.does("p0 use c")
        .expect("c is open")
        .does("p0 loot c round 3")
        .expect("p0 has round 3")
        .does("p0 use c")
        .expect("c is closed");
    game.does("p0 loot c")
        .expect("c is open; p0 has coin 1; p0 has round 10")
        .is_refused("p0 loot c", Refusal::InventoryFull);
    game.does("p1 loot c").expect("p1 has round 15").is_refused("p1 loot c", Refusal::Empty);
}

#[test]
fn a_locked_container_needs_its_key_and_a_one_charge_one_can_still_be_looted() {
    let mut game = kit(
        4,
        "axe = 1",
        "{ id = 'c', kind = 'container', at = [1, 0], key = 'axe', spend_key = true, charges = 1, items = { coin = 2 } }",
    );
    game.does("p1 drop axe").is_refused("p1 loot c", Refusal::Locked).does("p0 open c").expect("p0 has axe 0");
    game.is_refused("p0 use c", Refusal::Depleted).does("p1 loot c").expect("p1 has coin 2; c is open");
}

#[test]
fn a_drop_table_is_rolled_once_by_weight_and_alike_for_whoever_opens_it() {
    let chest = "{ id = 'c', kind = 'container', at = [1, 0], rolls = 1000, table = [{ item = 'coin', weight = 3 }, 'round', { weight = 4 }] }";
    let held = |game: &Scenario| {
        game.world
            .contents(game.prop("c").id())
            .map(|(_, stack)| stack.count)
            .collect::<std::collections::BTreeSet<_>>()
    };
    let mut game = kit(4, "", chest);
    let first = held(game.does("p0 use c"));
    assert!(matches!(Vec::from_iter(first.clone())[..], [83..=167, 314..=436]), "{first:?}");
    assert_eq!(held(game.does("p0 use c").does("p0 use c")), first);
    assert_eq!(held(kit(4, "", chest).wait(3).does("p1 use c")), first);
}

#[test]
fn a_vendor_stocks_when_activated_and_a_trade_is_all_or_nothing() {
    let vendor = "{ id = 'v', kind = 'vendor', at = [1, 0], currency = 'coin', items = { round = 30, axe = 1 }, prices = { axe = 21 } }";
    let mut game = kit(2, "coin = 20, gun = 1", &(button("go", "'v'") + vendor));
    game.is_refused("p0 buy v gun", Refusal::Empty).expect("v is closed").does("p0 use go");
    game.is_refused("p0 buy v axe", Refusal::CannotAfford)
        .is_refused("p0 buy v round 2", Refusal::InventoryFull)
        .expect("p0 has coin 20");
    game.does("p0 buy v round 10")
        .expect("p0 has coin 0; p0 has round 10")
        .is_refused("p0 sell v round 3", Refusal::InventoryFull);
    game.does("p0 sell v gun").expect("p0 has coin 4; p0 has gun 0");
}

#[test]
fn a_key_works_while_it_is_equipped() {
    kit(2, "axe = 1", "{ id = 'd', kind = 'door', at = [2, 0], key = 'axe' }").does("p0 equip axe").does("p0 use d");
}

#[test]
fn equipping_reloading_and_firing_go_through_a_games_own_equipment() {
    /// Keeps the built-in records, in a place of its own, and counts what is put there.
    struct Holster;
    impl Equipment for Holster {
        fn place_for(&self, view: &View, _: ActorId, stack: &Stack) -> Option<Tag> {
            (view.content().item(stack.item).id == "gun").then_some(Tag::new("hip"))
        }
        fn put(&self, ctx: &mut Ctx<'_>, actor: ActorId, place: Tag, worn: Option<Worn>) {
            ctx.set_fact("puts", ctx.fact("puts") + 1);
            match worn {
                Some(worn) => ctx.set((actor, place), worn),
                None => _ = ctx.remove::<Worn>((actor, place)),
            }
        }
    }
    let level = "player.items = { gun = 1, axe = 1, round = 5 }
        item = [{ id = 'gun', equip = 'hand', damage = 40, ammo = 'round', magazine = 2 }, { id = 'axe', equip = 'hand' }, { id = 'round' }]";
    let mut game = Scenario::with_rules(&game().equipment(Holster).build().unwrap(), level, 2);
    game.is_refused("p0 equip axe", Refusal::NotSupported).does("p0 equip gun").does("p0 reload").does("p0 attack p1");
    game.is_refused("p0 unequip hand", Refusal::Empty).does("p0 unequip hip").expect("fact puts 4; p0 has round 4");
}

#[test]
fn a_vendor_rolls_its_table_when_first_activated_and_again_only_after_a_reset() {
    let vendor = "{ id = 'v', kind = 'vendor', at = [1, 0], currency = 'coin', table = ['round'], rolls = 3 }";
    let mut game = kit(
        4,
        "coin = 20",
        &[button("go", "'v'"), button("reset", "{ to = 'v', action = 'reset' }"), vendor.into()].concat(),
    );
    game.does("p0 use go").is_refused("p0 buy v round 4", Refusal::Empty).does("p0 buy v round 3");
    game.does("p0 use go").is_refused("p0 buy v round", Refusal::Empty);
    game.does("p0 use reset").does("p0 use go").does("p0 buy v round 3").expect("p0 has round 6; p0 has coin 8");
}
