use tickwire_sim::*;

use super::doors::door;
use super::props::props;
use super::wiring::button;
use crate::scenario::*;

const ARENA: &str = "player = { health = 50, respawn = '20t', combat_time = '10t', block_in_combat = true }
    room = [{ id = 'r', spawn = [[0, 0], [1, 0], [9, 0]] }]
    recipe = [{ id = 'nap', time = 9 }]
    prop = [{ id = 's', kind = 'switch', at = [0, 1] }, { id = 'mat', kind = 'plate', at = [1, 0] }]";

#[test]
fn an_attack_needs_reach_and_a_target_that_has_health() {
    let mut game = Scenario::new(ARENA, 3);
    game.does("p0 attack p1").expect("p1 health 25").is_refused("p0 attack p2", Refusal::OutOfReach);
    game.is_refused("p0 attack s", Refusal::NotSupported).is_refused("p0 attack p0", Refusal::NotSupported);
}

#[test]
fn the_dead_stop_crafting_leave_plates_cannot_act_and_respawn() {
    let mut game = Scenario::new(ARENA, 2);
    game.walk(1, 0, 1, 3)
        .does("p1 craft nap")
        .does("p0 attack p1")
        .does("p0 attack p1")
        .expect("p1 health 0; mat is off");
    assert_eq!((game.seen("died"), game.seen("craft_cancelled"), game.world.is_dead(game.actor(1))), (1, 1, true));
    game.is_refused("p1 use s", Refusal::Dead).is_refused("p0 attack p1", Refusal::NoTarget).walk(1, 1, 0, 17);
    game.expect("p1 at 1 0.2; p1 health 0").wait(1).expect("p1 at 1 0; p1 health 50; mat is on");
}

#[test]
fn a_player_who_leaves_dead_still_respawns_after_rejoining() {
    let mut game = Scenario::new(ARENA, 2);
    game.does("p0 attack p1").does("p0 attack p1").does("p1 leave").wait(30).does("p1 join").expect("p1 health 0");
    game.wait(20).expect("p1 health 50");
}

#[test]
fn combat_blocks_interaction_for_both_sides_where_the_level_says_so() {
    let mut game = Scenario::new(ARENA, 2);
    game.does("p0 attack p1")
        .is_refused("p0 use s", Refusal::InCombat)
        .is_refused("p1 use s", Refusal::InCombat)
        .wait(7)
        .does("p1 use s");
    Scenario::new(&ARENA.replace("= true", "= false"), 2).does("p0 attack p1").does("p0 use s");
}

#[test]
fn damage_from_an_attack_a_signal_and_the_game_all_goes_through_one_rule() {
    struct ByKind;
    impl DamageRule for ByKind {
        fn resolve(&self, _: &mut Ctx<'_>, damage: &Damage) -> u32 {
            let kinds = [Damage::ATTACK, Damage::SIGNAL, Tag::new("frost")];
            1 << kinds.iter().position(|&kind| kind == damage.kind).unwrap()
        }
    }
    let frost = EachTick(|ctx: &mut Ctx<'_>| {
        _ = ctx.tick() == 3 && ctx.damage(Damage::new(None, P0, 99, Tag::new("frost"))) > 0
    });
    let level = format!(
        "prop = [{} {{ id = 'spikes', kind = 'plate', at = [0, 0] }}]",
        button("trap", "{ to = 'spikes', action = 'damage' }")
    );
    let mut game = Scenario::with_rules(&game().damage(ByKind).system(frost).build().unwrap(), &level, 2);
    game.does("p1 attack p0")
        .expect("p0 health 99")
        .does("p1 use trap")
        .expect("p0 health 97")
        .wait(1)
        .expect("p0 health 93");
}

#[test]
fn a_breakable_cannot_be_used_breaks_from_damage_stops_blocking_and_drops_loot() {
    let mut game = props("{ id = 'b', kind = 'breakable', at = [1.5, 0], items = { gem = 2 } }");
    game.is_refused("p0 use b", Refusal::NotSupported).does("p0 attack b").walk(0, 1, 0, 20).expect("p0 at 0.7 0");
    assert_eq!(game.prop("b").progress(), fx("0.5"));
    game.does("p1 attack b")
        .expect("b is broken")
        .is_refused("p0 attack b", Refusal::Broken)
        .walk(0, 1, 0, 15)
        .expect("p0 at 1.7 0");
    assert_eq!(game.does("p0 loot pile").expect("p0 has gem 2").activated("b"), 1);
}

#[test]
fn a_barricade_has_health_and_breaks_to_closed() {
    let mut game = door("barricade = 30");
    game.expect("door is locked; door is barricaded")
        .is_refused("p0 use door", Refusal::Barricaded)
        .does("p0 use unlock")
        .does("p0 use open");
    game.does("p0 attack door").expect("door is barricaded").does("p0 attack door").expect("door is closed");
    game.is_refused("p0 attack door", Refusal::NotSupported).does("p0 use door");
}

#[test]
fn a_breachable_lock_gives_way_to_force() {
    door("breach = 26")
        .is_refused("p0 use door", Refusal::Locked)
        .does("p0 attack door")
        .does("p0 use damage")
        .expect("door is open");
}

#[test]
fn a_spawner_makes_enemies_at_its_rate_up_to_its_cap_and_fires_when_all_are_dead() {
    let nest = "{ id = 'n', kind = 'spawner', at = [1, 0], count = 3, cap = 2, rate = '5t', health = 25, enemy = 'rat', difficulty = 4 }";
    let mut game = props(&(button("go", "'n'") + nest));
    assert_eq!(
        [game.does("p0 use go").wait(4).seen("spawned"), game.wait(1).seen("spawned"), game.wait(30).seen("spawned")],
        [1, 2, 2]
    );
    let (_, enemy) = game.world.iter::<props::Enemy>().next().unwrap();
    assert_eq!((enemy.kind, enemy.difficulty), (Tag::new("rat"), 4));
    assert_eq!(game.does("p0 attack enemy").seen("spawned"), 3);
    assert_eq!(game.does("p0 attack enemy").activated("n"), 0);
    assert_eq!(game.does("p0 attack enemy").expect("n is cleared").activated("n"), 1);
    assert!(
        game.world.records().unwrap().iter().all(|record| !record.key.to_string().contains("npc")),
        "nothing of them is left"
    );
}

#[test]
fn typed_pickups_heal_teach_cure_and_give_keys_to_those_who_need_them() {
    let level = "item = [{ id = 'k' }]
        script = [{ id = 'bite', on = { trigger = 'bite' }, then = [{ damage = 30 }, { inflict = 'poison' }] }]
        prop = [{ id = 'kit', kind = 'pickup', at = [1, 0], heal = 20, charges = 5 }, { id = 'herb', kind = 'pickup', at = [1, 0], cures = ['cold', 'poison'] },
            { id = 'book', kind = 'pickup', at = [1, 0], ability = 'dash', tier = 2, charges = 2 }, { id = 'key', kind = 'pickup', at = [1, 0], key = 'k' }]";
    let mut game = Scenario::new(level, 1);
    game.is_refused("p0 use kit", Refusal::NotNeeded)
        .is_refused("p0 use herb", Refusal::NotNeeded)
        .does("trigger bite");
    game.does("p0 use kit")
        .expect("p0 health 90")
        .does("p0 use kit")
        .expect("p0 health 100")
        .does("p0 use key")
        .expect("p0 has k 1");
    assert!(game.world.has_condition(P0, "poison") && !game.does("p0 use herb").world.has_condition(P0, "poison"));
    assert_eq!(game.does("p0 use book").is_refused("p0 use book", Refusal::NotNeeded).world.ability(P0, "dash"), 2);
}

#[test]
fn a_pickup_can_hold_a_games_own_payload() {
    struct Score;
    impl Payload for Score {
        fn gate(&self, view: &View, _: ActorId, _: &ItemData) -> Result<(), Refusal> {
            Refusal::NotNeeded.unless(view.fact("score") == 0)
        }

        fn grant(&self, ctx: &mut Ctx<'_>, _: ActorId, data: &ItemData) {
            ctx.set_fact("score", data.read().unwrap());
        }
    }
    use props::Payload;
    let level = "prop = [{ id = 'star', kind = 'pickup', at = [1, 0], payload = 'score', data = 7, charges = 2 }]";
    let mut game = Scenario::with_rules(&game().payload("score", Score).build().unwrap(), level, 1);
    game.does("p0 use star").expect("fact score 7").is_refused("p0 use star", Refusal::NotNeeded);
    assert!(problems(level)[0].contains("no payload `score`"));
}

#[test]
fn the_damage_rule_hears_source_target_and_amount_for_players_enemies_breakables_and_barricades() {
    struct Fifth;
    impl DamageRule for Fifth {
        fn resolve(&self, ctx: &mut Ctx<'_>, damage: &Damage) -> u32 {
            ctx.set_fact("from_p0", ctx.fact("from_p0") + i32::from(damage.source == Some(P0.into())));
            ctx.set_fact("to_props", ctx.fact("to_props") + i32::from(damage.target.prop().is_some()));
            damage.amount / 5
        }
    }
    let level = "prop = [{ id = 'b', kind = 'breakable', at = [1.5, 0] }, { id = 'd', kind = 'door', at = [-1.5, 0], barricade = 30 },
        { id = 'n', kind = 'spawner', at = [0, 1], running = true }]";
    let mut game = Scenario::with_rules(&game().damage(Fifth).build().unwrap(), level, 2);
    game.does("p0 attack p1").does("p0 attack enemy").does("p0 attack b").does("p1 attack d");
    game.expect("fact from_p0 3; fact to_props 2");
    let (enemy, _) = game.world.iter::<props::Enemy>().next().unwrap();
    let things: [Thing; 4] =
        [game.actor(1).into(), enemy.into(), game.prop("b").id().into(), game.prop("d").id().into()];
    assert_eq!(things.map(|thing| game.world.health(thing).unwrap().left), [95, 45, 45, 25]);
}

#[test]
fn a_pickups_healing_has_its_kind() {
    let mut game = props("{ id = 'kit', kind = 'pickup', at = [1, 0], heal = 20, heal_kind = 'bandage' }");
    game.does("p1 attack p0").does("p0 use kit").expect("p0 health 95");
    let healing =
        |e: &Event| if let Happening::Healed { amount, kind, .. } = e.what { Some((amount, kind)) } else { None };
    assert_eq!(game.events.iter().find_map(healing), Some((20, Tag::new("bandage"))));
}

#[test]
fn a_pickup_whose_items_do_not_fit_does_not_heal_either() {
    props("{ id = 'kit', kind = 'pickup', at = [1, 0], heal = 20, item = 'gem', count = 11 }")
        .does("p1 attack p0")
        .is_refused("p0 use kit", Refusal::InventoryFull)
        .expect("p0 health 75; p0 has gem 0; kit is closed");
}
