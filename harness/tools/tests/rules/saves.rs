//! Saved games, across edits to the level and to the game.

use serde::{Deserialize, Serialize};
use tickwire_sim::*;

use crate::scenario::*;

const PROPS: [&str; 10] = [
    "{ id = 'door', kind = 'door', at = [0, 2], outputs = 'alarm' }",
    "{ id = 'gem', kind = 'pickup', at = [1, 0], item = 'gem', outputs = 'alarm' }",
    "{ id = 'chest', kind = 'container', at = [1, 0], items = { gem = 5 }, outputs = 'alarm' }",
    "{ id = 'left', kind = 'switch', at = [1, 0], charges = 2, outputs = 'both' }",
    "{ id = 'right', kind = 'switch', at = [1, 0], outputs = 'both' }",
    "{ id = 'both', kind = 'gate' }",
    "{ id = 'alarm', kind = 'relay' }",
    "{ id = 'fuse', kind = 'plain', at = [1, 0], outputs = [{ to = 'alarm', delay = '50t' }] }",
    "{ id = 'mat', kind = 'plate', at = [0, 0], on_leave = 'alarm' }",
    "{ id = 'rubble', kind = 'breakable', at = [-1.5, 0], health = 1 }",
];

fn hall<'a>(props: impl IntoIterator<Item = &'a str>) -> String {
    format!("item = [{{ id = 'gem' }}]\nprop = [{}]", props.into_iter().collect::<Vec<_>>().join(",\n"))
}

fn played() -> SavedGame {
    let mut game = Scenario::new(&hall(PROPS), 2);
    for step in ["p0 use door", "p0 use gem", "p1 loot chest gem 2", "p0 use left", "p0 attack rubble", "p0 use fuse"] {
        game.does(step);
    }
    SavedGame::from_bytes(&game.wait(40).world.save().unwrap().to_bytes()).unwrap()
}

pub fn resume(rules: &Rules, level: &str, save: &SavedGame, players: &[u64]) -> (Scenario, usize) {
    let loaded = World::load(compile(rules, level), save, players.iter().copied().map(PlayerId)).unwrap();
    (Scenario::of(loaded.world), loaded.left_behind.len())
}

#[test]
fn a_save_survives_props_being_added_removed_and_reordered_and_fires_no_outputs() {
    let added = [
        "{ id = 'aaa', kind = 'plate', at = [9, 0], outputs = 'alarm' }",
        "{ id = 'clock', kind = 'timer', running = true }",
    ];
    let edited = hall(PROPS[..9].iter().rev().copied().chain(added)).replace("item = [", "item = [{ id = 'acorn' }, ");
    let (mut game, _) = resume(&Rules::standard(), &edited, &played(), &[1, 0]);
    game.wait(9)
        .expect("door is open; gem is depleted; both is off; p1 has gem 1; p0 has gem 2; aaa is off; clock is running");
    assert_eq!(game.activations(), [""; 0]);
    assert_eq!(game.wait(1).activations(), ["alarm"], "the pending signal keeps its time");
    game.does("p0 loot chest")
        .expect("p0 has gem 5")
        .does("p0 use right")
        .expect("both is on")
        .does("p0 use left")
        .expect("left is depleted");
}

#[test]
fn a_player_who_is_not_loaded_with_the_save_steps_off_plates_and_can_join_later() {
    let (mut game, _) = resume(&Rules::standard(), &hall(PROPS), &played(), &[]);
    assert_eq!(game.wait(2).expect("mat is off").activations(), ["alarm"]);
    game.does("p3 join 1").expect("p3 has gem 2");
}

#[test]
fn a_state_whose_prop_is_missing_waits_and_applies_when_it_is_back() {
    let rules = Rules::standard();
    for stand_in in ["", "{ id = 'rubble', kind = 'switch', at = [9, 9] }"] {
        let without = hall(PROPS[..9].iter().copied().chain([stand_in]));
        let (mut game, waiting) = resume(&rules, &without, &played(), &[0, 1]);
        assert!(waiting == 1 && game.world.find_prop("rubble").is_none_or(|other| other.state() == PropState::Closed));
        resume(&rules, &hall(PROPS), &game.wait(3).world.save().unwrap(), &[0]).0.expect("rubble is broken");
    }
}

#[test]
fn the_states_of_two_kinds_of_prop_under_one_id_each_wait_for_their_own() {
    let [clock, lever, door] = ["'timer', running = true, repeat = true", "'switch'", "'door'"]
        .map(|kind| format!("prop = [{{ id = 'x', at = [1, 0], kind = {kind} }}]"));
    let load = |level: &str, game: &Scenario| {
        let save = SavedGame::from_bytes(&game.world.save().unwrap().to_bytes()).unwrap();
        resume(&Rules::standard(), level, &save, &[0]).0
    };
    let mut game = across(&clock, &[], &[&lever]);
    game = load(&door, game.does("p0 use x"));
    game.does("p0 use x").wait(90);
    assert_eq!(load(&clock, &game).wait(2).activated("x"), 1, "it came due meanwhile, and does not start again");
    for (level, state) in [(&clock, "running"), (&lever, "on"), (&door, "open")].repeat(2) {
        game = load(level, &game);
        game.wait(2).expect(&format!("x is {state}"));
    }
}

#[test]
fn what_a_migration_has_satisfied_fires_though_the_level_and_the_versions_are_the_same() {
    let level =
        "prop = [{ id = 'lever', kind = 'switch', at = [1, 0], outputs = 'it' }, { id = 'bell', kind = 'relay' },
        { id = 'it', kind = 'counter', count = 3, outputs = 'bell' }]";
    let save_after = |pulls| {
        let mut game = Scenario::with_rules(&game().build().unwrap(), level, 1);
        (0..pulls).for_each(|_| _ = game.does("p0 use lever"));
        game.world.save().unwrap()
    };
    let rings = |value| {
        let raise = move |save: &mut SavedGame| {
            let counter = save.records.iter_mut().find(|record| record.table == "counter").unwrap();
            counter.value = Value::Table([("value".into(), Value::Int(value))].into());
        };
        resume(&game().migration(raise).build().unwrap(), level, &save_after(1), &[0]).0.wait(2).activated("bell")
    };
    assert_eq!([1, 2, 3].map(rings), [0, 0, 1]);
}

#[test]
fn timers_in_a_games_list_stay_apart_and_can_be_cancelled_at_a_slower_rate() {
    #[derive(Clone, PartialEq, Serialize, Deserialize)]
    struct Alarms(Vec<TimerId>);
    impl Table for Alarms {
        const NAME: &str = "alarms";
        type Key = ();
    }
    let set = EachTick(|ctx: &mut Ctx<'_>| {
        if ctx.get::<Alarms>(()).is_none() {
            let alarms = [59, 60, 61].map(|ticks| ctx.wake_system("each tick", P0, ticks, 0));
            ctx.set((), Alarms(alarms.into()));
        }
    });
    let rules = game().table::<Alarms>().system(set).build().unwrap();
    let save = Scenario::with_rules(&rules, "tick_rate = 60", 1).wait(1).world.save().unwrap();
    let (game, waiting) = resume(&rules, "tick_rate = 10", &save, &[0]);
    let listed = Vec::from_iter(game.world.get::<Alarms>(()).unwrap().0.iter().map(|id| Value::of(id).unwrap()));
    let timers = game.world.records().unwrap().into_iter().filter(|record| record.table == "timer");
    assert_eq!((waiting, listed), (0, Vec::from_iter(timers.map(|record| record.key))));
}

#[test]
fn a_migration_renames_an_item_and_a_removed_one_is_kept_aside() {
    let renamed = hall(PROPS)
        .replace("{ id = 'gem' }", "{ id = 'ruby' }")
        .replace("item = 'gem'", "item = 'ruby'")
        .replace("gem = 5", "ruby = 5");
    let rules = Rules::builder("tickwire", 2).migration(|save| save.rename("gem", "ruby")).build().unwrap();
    resume(&rules, &renamed, &played(), &[0, 1])
        .0
        .does("p1 loot chest")
        .expect("p0 has ruby 1; p1 has ruby 5; gem is depleted");
    let (game, waiting) = resume(&Rules::standard(), &renamed, &played(), &[0, 1]);
    assert_eq!(waiting, 3);
    resume(&Rules::standard(), &hall(PROPS), &game.world.save().unwrap(), &[0, 1]).0.expect("p1 has gem 2");
}

#[test]
fn a_games_table_is_saved_unless_it_opts_out_and_survives_an_added_field() {
    macro_rules! table {
        ($name:ident $label:literal $saved:literal { $($field:ident)* }) => {
            #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
            #[serde(default)]
            struct $name { $($field: u32),* }
            impl Table for $name {
                const NAME: &str = $label;
                const SAVED: bool = $saved;
                type Key = ActorId;
            }
        };
    }
    table!(Old "mana" true { points });
    table!(New "mana" true { points most });
    table!(Mood "mood" false { level });
    let fill = EachTick(|ctx: &mut Ctx<'_>| _ = (ctx.set(P0, Old { points: 7 }), ctx.set(P0, Mood { level: 1 })));
    let old = Scenario::with_rules(&game().table::<Old>().table::<Mood>().system(fill).build().unwrap(), VAULT, 1)
        .wait(1)
        .world
        .save()
        .unwrap();
    let (loaded, waiting) =
        resume(&Rules::builder("test", 2).table::<New>().table::<Mood>().build().unwrap(), VAULT, &old, &[0]);
    assert_eq!(
        (loaded.world.get::<New>(P0), loaded.world.get::<Mood>(P0), waiting),
        (Some(&New { points: 7, most: 0 }), None, 0)
    );
    let newer = World::load(compile(&game().build().unwrap(), VAULT), &loaded.world.save().unwrap(), []);
    assert!(matches!(newer, Err(SaveError::Version(VersionMismatch::GameVersion { theirs: 2, ours: 1, .. }))));
}

#[test]
fn a_games_record_that_is_only_an_empty_option_is_saved_and_travels() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Rival(Option<ActorId>);
    impl Table for Rival {
        const NAME: &str = "rival";
        const TRAVELS: bool = true;
        type Key = ActorId;
    }
    let fill = EachTick(|ctx: &mut Ctx<'_>| ctx.set(P0, Rival(None)));
    let rules = game().table::<Rival>().system(fill).build().unwrap();
    let bytes = Scenario::with_rules(&rules, VAULT, 1).wait(1).world.save().unwrap().to_bytes();
    let (loaded, waiting) = resume(&rules, VAULT, &SavedGame::from_bytes(&bytes).unwrap(), &[0]);
    let next = loaded.world.travel(compile(&rules, "name = 'next'")).unwrap().world;
    assert_eq!((waiting, next.get::<Rival>(P0)), (0, Some(&Rival(None))));
}

/// Plays some commands in one level, saves, passes the save through each of some other levels for a second, and gives
/// the last.
pub fn across(first: &str, commands: &[&str], later: &[&str]) -> Scenario {
    let mut game = Scenario::new(first, 1);
    commands.iter().for_each(|command| _ = game.does(command));
    for (at, level) in later.iter().enumerate() {
        game =
            resume(&Rules::standard(), level, &game.wait(if at == 0 { 2 } else { 60 }).world.save().unwrap(), &[0]).0;
    }
    game
}

#[test]
fn a_player_is_never_left_stuck_by_an_edit() {
    let locker = "prop = [{ id = 'h', kind = 'hiding_spot', at = [1, 0] }]";
    across(locker, &["p0 use h"], &["name = ''", locker]).walk(0, 0, 1, 15).expect("p0 at 0 1");
    for keys in ["enabled = false", "activation = 'indirect'"] {
        across(locker, &["p0 use h"], &[&locker.replace("at =", &format!("{keys}, at ="))])
            .wait(30)
            .does("p0 use h")
            .wait(30)
            .expect("p0 at 0 0");
    }
    let lever = "prop = [{ id = 's', kind = 'switch', at = [1, 0], input = { hold = '9t' } }]";
    across(lever, &["p0 use s"], &["name = ''", lever]).does("p0 use s");
    let deadly = |respawn| {
        format!(
            "player.respawn = '{respawn}t'\nscript = [{{ id = 'x', on = {{ trigger = 'x' }}, then = [{{ damage = 999 }}] }}]"
        )
    };
    across(&deadly(0), &["trigger x"], &[&deadly(5)]).expect("p0 health 0").wait(5).expect("p0 health 100");
    assert_eq!(across("name = ''", &[], &["room = [{ id = 'world', floor = 2 }]"]).position(0).z, Fx::int(2));
}

#[test]
fn a_level_is_never_left_unwinnable_by_an_edit() {
    let nest = |room| {
        format!(
            "room = [{{ id = 'a' }}, {{ id = '{room}' }}]\nprop = [{{ id = 'n', kind = 'spawner', room = '{room}', at = [1, 0], running = true }}]"
        )
    };
    across(&nest("b"), &[], &[&nest("c")]).expect("n is cleared");
    across(&hall(PROPS), &["p0 use left"], &[&hall(PROPS.into_iter().filter(|prop| !prop.contains("'right'")))])
        .expect("both is on");
    let drip = "script = [{ id = 'x', on = { every = '30t' }, then = [{ fact = 'n', add = 1 }] }]";
    across(drip, &[], &["name = ''", drip]).wait(60).expect("fact n 2");
}

#[test]
fn an_item_that_has_waited_comes_back_though_its_slot_was_taken() {
    let with = |items: &str| {
        format!("item = [{items}]\nprop = [{{ id = 'gift', kind = 'pickup', at = [1, 0], item = 'a', charges = 2 }}]")
            .replace("'a'", &items[7..12])
    };
    let (gems, coins) = (with("{ id = 'gem' }, { id = 'ore' }"), with("{ id = 'ore' }"));
    let mut game = across(&gems, &["p0 use gift"], &[&coins]);
    resume(&Rules::standard(), &gems, &game.does("p0 use gift").world.save().unwrap(), &[0])
        .0
        .expect("p0 has gem 1; p0 has ore 1");
}

#[test]
fn a_forced_target_is_saved_and_a_held_button_is_not() {
    let level = "prop = [{ id = 's', kind = 'switch', at = [-1, 0], input = { hold = '20t' } }]\nscript = [{ id = 'x', on = { trigger = 'x' }, then = [{ target = 's' }] }]";
    let mut game = Scenario::new(level, 1);
    game.does("trigger x").held[0] = Input::default().holding(Button::Interact, true);
    resume(&Rules::standard(), level, &game.wait(5).world.save().unwrap(), &[0])
        .0
        .wait(30)
        .expect("s is off; p0 targets s");
}

#[test]
fn a_learnt_skill_is_saved() {
    let level = "recipe = [{ id = 'bread', skill = { baking = 2 } }]";
    let teacher = rules_with(|ctx| ctx.set_skill(P0, "baking", 2));
    let bytes = Scenario::with_rules(&teacher, level, 2).wait(1).world.save().unwrap().to_bytes();
    resume(&game().build().unwrap(), level, &SavedGame::from_bytes(&bytes).unwrap(), &[0, 1])
        .0
        .does("p0 craft bread")
        .is_refused("p1 craft bread", Refusal::InsufficientSkill);
}

#[test]
fn a_live_gate_that_was_saved_before_it_heard_of_a_change_still_fires() {
    let rules = rules_with(|ctx| {
        let [lever, noise] = ["lever", "noise"].map(|id| ctx.content().find_prop(id).unwrap());
        if ctx.prop(lever).is_some_and(|lever| !lever.is_on()) {
            ctx.signal(lever, Action::Open, 0);
            (1..limits::SIGNALS_PER_TICK).for_each(|_| ctx.signal(noise, Action::Actuate, 0));
        }
    });
    let level =
        "prop = [{ id = 'lever', kind = 'switch', at = [1, 0], outputs = 'lights' }, { id = 'noise', kind = 'relay' },
        { id = 'lights', kind = 'gate', live = true, on_open = 'alarm' }, { id = 'alarm', kind = 'relay' }]";
    let save =
        Scenario::with_rules(&rules, level, 1).wait(1).expect("lever is on; lights is off").world.save().unwrap();
    assert_eq!(resume(&rules, level, &save, &[0]).0.wait(1).expect("lights is on").activated("alarm"), 1);
}
