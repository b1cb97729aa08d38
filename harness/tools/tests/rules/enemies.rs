//! Enemies from the level file.

use tickwire_sim::*;

use crate::scenario::{P0, Scenario, fx, game, problems};

fn level(solids: &str, enemy: &str, spawner: &str, props: &str) -> String {
    format!(
        "room = [{{ id = 'r', solids = [{solids}] }}]
        item = [{{ id = 'bone' }}]
        enemy = [{{ id = 'ghoul', {enemy} }}]
        prop = [{{ id = 'nest', kind = 'spawner', enemy = 'ghoul', running = true, {spawner} }}, {props}]\n"
    )
}

fn enemies(world: &World) -> Vec<(ActorId, Vec3)> {
    world.actors().filter(|it| matches!(it.0, ActorId::Npc(_))).map(|(id, state)| (id, state.position)).collect()
}

fn ghoul(game: &Scenario) -> Vec3 {
    enemies(&game.world)[0].1
}

const WALL: &str = "{ from = [4, -3], to = [4.2, 3] }";

#[test]
fn an_enemy_chases_what_it_sees_and_strikes_at_its_cooldown() {
    let mut game = Scenario::new(&level("", "damage = 5", "at = [10, 0]", ""), 1);
    game.wait(150).expect("p0 health 100").wait(45).expect("p0 health 95").wait(120).expect("p0 health 85");
    assert!((fx("1.5")..fx("1.81")).contains(&ghoul(&game).x), "{}", ghoul(&game));
    assert_eq!(game.world.prey_of(enemies(&game.world)[0].0), Some(P0));
}

#[test]
fn an_enemy_does_not_notice_what_is_far_behind_a_wall_or_behind_it_unless_it_hunts() {
    for (solids, keys) in [("", "sight = 9"), (WALL, "sight = 20"), ("", "cone = 120")] {
        let mut game = Scenario::new(&level(solids, keys, "at = [10, 0]", ""), 1);
        assert_eq!(game.wait(120).seen("prey_changed"), 0, "{keys}");
        let mut game = Scenario::new(&level(solids, &format!("{keys}, hunts = true"), "at = [10, 0]", ""), 1);
        assert!(game.wait(270).seen("damaged") > 0);
    }
}

#[test]
fn a_player_who_hides_is_lost_and_the_enemy_goes_back_to_its_post() {
    for keys in ["", "hunts = true"] {
        let mut game =
            Scenario::new(&level("", keys, "at = [10, 0]", "{ id = 'locker', kind = 'hiding_spot', at = [0, 1] }"), 1);
        game.wait(30).does("p0 use locker").wait(240);
        assert!(ghoul(&game).x < Fx::int(2));
        game.wait(480).expect("p0 health 100");
        assert!(ghoul(&game).x > fx("9.4") && game.seen("prey_changed") == 2, "{}", ghoul(&game));
        game.does("p0 use locker").wait(300);
        assert!(game.seen("damaged") > 0);
    }
}

#[test]
fn an_enemy_that_is_hurt_goes_after_an_attacker_whom_it_had_not_seen() {
    let mut game = Scenario::new(&level("", "cone = 90, health = 90", "at = [2, 0]", ""), 1);
    game.wait(60).expect("p0 health 100").does("p0 attack enemy").wait(40).expect("p0 health 90");
}

#[test]
fn an_enemy_patrols_round_walls_while_a_player_is_near_and_costs_nothing_when_none_is() {
    let mut game = Scenario::new(
        &level("{ from = [9, 2], to = [12, 3] }", "sight = 5", "at = [10, 0], patrol = [[10, 6], [10, 0]]", ""),
        1,
    );
    let ys: Vec<Fx> = (0..400).map(|_| ghoul(game.wait(1)).y).collect();
    let turn = ys.iter().position(|&y| y > fx("5.4")).unwrap();
    assert!(ys[turn..].iter().any(|&y| y < fx("0.6")));
    game.walk(0, -1, 0, 120).wait(30);
    let records = game.world.records().unwrap();
    assert_eq!(game.wait(120).world.records().unwrap(), records);
    assert!(records.iter().all(|record| record.table != "tickwire:mind"));
    let asleep = ghoul(&game);
    assert_ne!(ghoul(game.walk(0, 1, 0, 120).wait(30)), asleep);
}

const CELL: &str = "{ from = [4, -3], to = [4.2, -0.5] }, { from = [4, 0.5], to = [4.2, 3] }, { from = [4, 3], to = [12, 4] }, { from = [4, -4], to = [12, -3] }, { from = [12, -4], to = [13, 4] }";

#[test]
fn an_enemy_opens_the_doors_that_it_can_and_comes_when_one_is_unlocked() {
    let door = |keys: &str| format!("{{ id = 'door', kind = 'door', at = [4.1, 0], size = [0.2, 1], {keys} }}");
    Scenario::new(&level(CELL, "hunts = true", "at = [10, 2]", &door("")), 1)
        .wait(260)
        .expect("door is open; p0 health 80");
    Scenario::new(&level(CELL, "hunts = true, opens_doors = false", "at = [10, 2]", &door("")), 1)
        .wait(300)
        .expect("door is closed");
    Scenario::new(&level(CELL, "hunts = true, width = 1.2", "at = [10, 2]", &door("open = true")), 1)
        .wait(300)
        .expect("p0 health 100");
    let unlocking = "script = [{ id = 's', on = { after = '5s' }, then = [{ signal = 'door', action = 'unlock' }] }]";
    let mut game = Scenario::new(&(level(CELL, "hunts = true", "at = [10, 2]", &door("locked = true")) + unlocking), 1);
    assert!(game.wait(300).expect("p0 health 100").wait(330).seen("damaged") > 0);
}

#[test]
fn a_hunter_follows_by_a_lift_a_portal_or_a_climb() {
    let high = |enemy: &str, top: u8, props: &str| {
        level(&format!("{{ from = [-3, -3], to = [3, 3], top = {top} }}"), enemy, "at = [10, 2]", props)
            .replace("'r',", &format!("'r', spawn = [[0, 0, {top}]],"))
    };
    let is_hurt = |level: &str| Scenario::new(level, 1).wait(720).seen("damaged") > 0;
    assert!(is_hurt(&high("hunts = true", 4, "{ kind = 'platform', at = [4, 0], path = [[4, 0, 3.8]], speed = 2 }")));
    assert!(is_hurt(&high("hunts = true, climbs = true", 2, "")));
    assert!(!is_hurt(&high("hunts = true", 2, "")));
    let rooms = "room = [{ id = 'a', spawn = [[0, 0]] }, { id = 'b' }]
        enemy = [{ id = 'ghoul', hunts = true }]
        prop = [{ kind = 'spawner', room = 'b', at = [0, 0], enemy = 'ghoul', running = true }, { kind = 'portal', room = 'b', at = [5, 5], to_room = 'a', to_point = [6, 0] }]";
    assert!(is_hurt(rooms));
}

#[test]
fn a_shooter_stands_off_and_its_shots_pass_through_its_own_kind() {
    let bolt = "{ id = 'bolt', kind = 'projectile', template = true }";
    let mut game = Scenario::new(
        &level("", "projectile = 'bolt', reach = 8, damage = 4", "at = [12, 0], count = 2, rate = '1t'", bolt),
        1,
    );
    game.wait(240);
    assert!(
        enemies(&game.world)
            .iter()
            .all(|&(id, at)| at.length() > Fx::int(7) && game.world.health(id).unwrap().left == 50)
    );
    assert_eq!(game.world.health(P0).unwrap().left, 100 - 4 * game.seen("projectile_hit") as u32);
    assert!(game.seen("projectile_hit") >= 4);
}

#[test]
fn difficulty_multiplies_health_and_damage_and_a_death_drops_loot_and_says_where_and_what() {
    let keys = "health = 20, damage = 5, cooldown = '9s', items = { bone = 1 }, table = [{ item = 'bone', count = 2 }]";
    let mut game = Scenario::new(&level("", keys, "at = [1, 0], difficulty = 3", ""), 1);
    game.wait(30)
        .expect("p0 health 85")
        .does("p0 attack enemy")
        .does("p0 attack enemy")
        .expect("nest is active")
        .does("p0 attack enemy");
    let Happening::Died { position, enemy, killer, .. } =
        game.events.iter().find(|it| it.what.name() == "died").unwrap().what
    else {
        panic!()
    };
    assert_eq!((position, enemy, killer), (Vec3::flat(Fx::ONE, Fx::ZERO), Some(Tag::new("ghoul")), Some(P0.into())));
    game.does("p0 loot pile").expect("p0 has bone 3; nest is cleared").wait(1);
    let tables: Vec<_> = game.world.records().unwrap().into_iter().map(|record| record.table).collect();
    assert!(
        !tables.iter().any(|table| ["tickwire:mind", "tickwire:post", "tickwire:attack cooldown"].contains(&&**table)),
        "{tables:?}"
    );
}

#[test]
fn a_game_replaces_one_part_and_keeps_the_rest() {
    struct Gentle;
    impl EnemyBehaviour for Gentle {
        fn strike(&self, ctx: &mut Ctx<'_>, _: ActorId, _: &EnemyDef, prey: ActorId) {
            ctx.set_condition(prey, "tagged", true);
        }
    }
    struct Coward;
    impl EnemyBehaviour for Coward {
        fn goal(
            &self,
            view: &View,
            enemy: ActorId,
            _: &EnemyDef,
            usual: Option<(RoomId, Vec3)>,
        ) -> Option<(RoomId, Vec3)> {
            view.prey_of(enemy).map(|_| (RoomId::default(), Vec3::flat(Fx::int(8), Fx::int(6)))).or(usual)
        }
    }
    let text = level("", "", "at = [5, 0]", "");
    let mut tagged = Scenario::with_rules(&game().enemies(Gentle).build().unwrap(), &text, 1);
    assert!(tagged.wait(120).expect("p0 health 100").world.has_condition(P0, "tagged"));
    let mut fled = Scenario::with_rules(&game().enemies(Coward).build().unwrap(), &text, 1);
    assert_eq!(format!("{:.1}", ghoul(fled.wait(200))), "[8.0, 6.0, 0.0]");
}

#[test]
fn a_spawner_that_names_no_entry_is_warned_of() {
    let found = problems(&level("", "", "at = [5, 0]", "").replace("enemy = 'ghoul'", "enemy = 'goul'"));
    assert!(found.len() == 1 && found[0].contains("stand still") && found[0].contains("ghoul"), "{found:?}");
}

/// A hall of enemies, and the player some way beyond its one door.
#[test]
fn a_hundred_enemies_go_through_one_door_without_standing_inside_each_other() {
    for (seed, width, keys) in
        [(1, 1.0, "spread = 4, rate = '1t'"), (2, 0.8, "rate = '1t'"), (3, 2.0, "spread = 1, rate = '3t'")]
    {
        let half = width / 2.0;
        let walls = format!(
            "{{ from = [12, -10], to = [12.5, -{half}] }}, {{ from = [12, {half}], to = [12.5, 10] }}, {{ from = [12, 10], to = [30, 11] }}, {{ from = [12, -11], to = [30, -10] }}, {{ from = [30, -11], to = [31, 11] }}"
        );
        let door = format!("{{ kind = 'door', at = [12.25, 0], size = [0.2, {width}] }}");
        let text = level(&walls, "hunts = true, damage = 1", &format!("at = [22, 2], count = 100, {keys}"), &door)
            + "player.health = 1000000";
        let mut world = World::with_seats(crate::scenario::compile(&Rules::standard(), &text), seed, 1);
        let is_through = |world: &World| enemies(world).iter().filter(|it| it.1.x < Fx::int(12)).count();
        while is_through(&world) < 100 {
            world.step(&[], &[]);
            assert!(world.tick() < 60 * 75, "{keys}: only {} are through", is_through(&world));
            let all = enemies(&world);
            for (at, (_, own)) in all.iter().enumerate().filter(|_| world.tick().is_multiple_of(5)) {
                let nearest =
                    all[..at].iter().map(|(_, other)| (own.x - other.x).abs().max((own.y - other.y).abs())).min();
                assert!(
                    nearest.is_none_or(|apart| apart >= fx("0.599")),
                    "{keys}, tick {}: {nearest:?} at {own}",
                    world.tick()
                );
            }
        }
        println!("{keys}: through after {} ticks", world.tick());
    }
}

#[test]
fn an_archer_comes_near_enough_for_its_shots_to_land_and_they_do_the_projectiles_damage() {
    for keys in ["gravity = 1", "lifetime = '0.5s'"] {
        let arrow = format!("{{ id = 'arrow', kind = 'projectile', template = true, speed = 10, damage = 7, {keys} }}");
        let level =
            level("", "projectile = 'arrow'", "at = [14, 0]", &arrow).replace("solids", "ceiling = 2.5, solids");
        let mut game = Scenario::new(&level, 1);
        let hits = game.wait(600).seen("projectile_hit");
        assert!(hits >= 5, "{keys}");
        game.expect(&format!("p0 health {}", 100 - 7 * hits));
    }
}

#[test]
fn enemies_whose_entry_an_edit_has_renamed_become_what_their_spawner_now_makes() {
    let first = level("", "hunts = true", "at = [9, 0]", "");
    crate::saves::across(&first, &[], &[&first.replace("ghoul", "wight")]).wait(180).expect("p0 health 90");
}

#[test]
fn a_patrol_far_below_its_spawner_is_warned_of() {
    let warnings = |patrol: &str| {
        let text = level("", "", &format!("at = [9, 0, 3], patrol = [{patrol}]"), "");
        let source = tickwire_levels::files::Source::new("l.toml", &text);
        tickwire_levels::files::compile_level(&Rules::standard(), source).unwrap().warnings.to_string()
    };
    assert!(warnings("[9, 0], [5, 0]").contains("write [x, y, 3]"));
    assert!(!warnings("[9, 0, 3], [5, 0]").contains("patrol"));
}
