//! After an edit, state follows what a thing is, and whatever the edit has pressed, released or satisfied fires.

use tickwire_sim::*;

use crate::saves::{across, resume};
use crate::scenario::*;

fn hall(props: &str) -> String {
    format!(
        "item = [{{ id = 'gem' }}]\nprop = [{{ id = 'bell', kind = 'relay' }}, {{ id = 'horn', kind = 'relay' }}, {props}]"
    )
}

/// How often the bell rings once some commands' save has been loaded with a part of the props replaced.
fn rings(props: &str, commands: &[&str], (old, new): (&str, &str)) -> usize {
    assert!(props.contains(old));
    across(&hall(props), commands, &[&hall(&props.replace(old, new))]).wait(3).activated("bell")
}

const LEVER: &str = "{ id = 'lever', kind = 'switch', at = [1, 0], outputs = 'it' },";
const PULL: &str = "p0 use lever";

#[test]
fn a_counter_fires_if_it_has_been_lowered_to_its_value_and_had_not_fired() {
    let props = format!("{LEVER} {{ id = 'it', kind = 'counter', count = 3, outputs = 'bell' }}");
    assert_eq!([1, 2, 3].map(|pulls| rings(&props, &vec![PULL; pulls], ("count = 3", "count = 2"))), [0, 1, 0]);
}

#[test]
fn a_dial_fires_a_threshold_that_has_been_moved_below_it_once() {
    let props = format!(
        "{LEVER} {{ id = 'it', kind = 'dial', at = [1, 0], thresholds = [{{ at = 1, outputs = 'horn' }}, {{ at = 3, outputs = 'bell' }}] }}"
    );
    assert_eq!([1, 2, 3].map(|pulls| rings(&props, &vec![PULL; pulls], ("at = 3", "at = 2"))), [0, 1, 0]);
}

#[test]
fn a_new_gate_fires_for_what_the_players_did_and_not_for_how_the_level_starts() {
    let gate = "{ id = 'it', kind = 'gate', live = true, on_open = 'bell' }";
    let props = format!("{LEVER} {{ id = 'it', kind = 'relay' }}");
    let edit = ("{ id = 'it', kind = 'relay' }", gate);
    assert_eq!([rings(&props, &[PULL], edit), rings(&props.replace("at =", "on = true, at ="), &[], edit)], [1, 0]);
}

#[test]
fn a_plate_fires_as_an_edit_presses_or_releases_it() {
    let plate = "{ id = 'it', kind = 'plate', at = [0, 0], enabled = true, on_enter = 'bell' }";
    assert_eq!(rings(&plate.replace("[0, 0]", "[9, 0]"), &[], ("[9, 0]", "[0, 0]")), 1);
    assert_eq!(rings(&plate.replace("true", "false"), &[], ("false", "true")), 1);
    assert_eq!(rings(&plate.replace("on_enter", "on_leave"), &[], ("true", "false")), 1);
    assert_eq!(rings(plate, &[], ("[0, 0]", "[0.1, 0]")), 0);
}

#[test]
fn charges_that_an_edit_has_used_up_fire_on_empty() {
    let lever = "{ id = 'lever', kind = 'switch', at = [1, 0], charges = 5, on_empty = 'bell' }";
    assert_eq!([1, 2, 5].map(|pulls| rings(lever, &vec![PULL; pulls], ("5", "2"))), [0, 1, 0]);
}

#[test]
fn wheels_keep_their_faces() {
    let puzzle =
        "{ id = 'it', kind = 'puzzle', at = [1, 0], faces = ['a', 'b', 'c'], symbols = ['c'], outputs = 'bell' }";
    assert_eq!(rings(puzzle, &["p0 turn it 0"], ("'b', 'c'", "'c', 'b'")), 0);
    assert_eq!(rings(puzzle, &["p0 turn it 0"], ("['c']", "['b']")), 1);
}

#[test]
fn a_wires_count_goes_with_its_verb() {
    let verb = |name| format!("{{ verb = '{name}', outputs = [{{ to = 'bell', times = 1 }}] }},");
    let level = |first, second| {
        hall(&format!("{{ id = 'it', kind = 'plain', at = [1, 0], verbs = [{}{}] }}", verb(first), verb(second)))
    };
    let mut game = across(&level("talk", "kick"), &["p0 talk it"], &["name = ''", &level("kick", "talk")]);
    assert_eq!([game.does("p0 talk it").activated("bell"), game.does("p0 kick it").activated("bell")], [0, 1]);
}

#[test]
fn a_dialogue_stays_at_its_node_and_a_stopped_script_stays_stopped() {
    let level = |nodes: [&str; 2]| {
        let nodes = nodes.map(|id| format!("{{ id = '{id}', text = '{id}' }},")).concat();
        format!(
            "entry = [{{ id = 'e', activity = 'd' }}]\ndialogue = [{{ id = 'd', nodes = [{nodes}] }}]
             script = [{{ id = 'drip', on = {{ every = '9t' }}, then = [{{ fact = 'wet' }}] }}, {{ id = 's', on = {{ trigger = 's' }}, then = [{{ raise = 'e' }}, {{ stop_timer = 'drip' }}] }}]"
        )
    };
    let mut game = across(&level(["a", "b"]), &["trigger s"], &[&level(["b", "a"])]);
    assert_eq!(game.wait(20).expect("fact wet 0").world.dialogue(P0).unwrap().node.text, "a");
}

#[test]
fn timers_keep_their_seconds_and_their_order_at_any_tick_rate() {
    let wires = (0..4)
        .map(|n| format!("{{ to = '{}', delay = '{}t' }},", ["horn", "bell"][n % 2], 122 + n))
        .collect::<String>();
    let level = hall(&format!("{{ id = 'lever', kind = 'switch', at = [1, 0], outputs = [{wires}] }}"));
    for rate in [5, 240] {
        let mut game = across(&level, &[PULL], &[&format!("tick_rate = {rate}\n{level}")]);
        assert_eq!(game.wait(2 * rate - 1).activations(), [""; 0]);
        assert_eq!(game.wait(rate / 5).activations(), ["horn", "bell", "horn", "bell"]);
    }
}

#[test]
fn a_level_can_say_that_its_ids_were_renamed() {
    let level = |[chest, gem, seen, clock]: [&str; 4]| {
        format!(
            "item = [{{ id = '{gem}' }}]\nprop = [{{ id = '{chest}', kind = 'container', at = [1, 0], items = {{ {gem} = 3 }} }}]
             script = [{{ id = '{clock}', on = {{ after = '30t' }}, then = [{{ fact = '{seen}', add = 1 }}] }}, {{ id = 's', on = {{ trigger = 's' }}, then = [{{ fact = '{seen}', add = 1 }}] }}]"
        )
    };
    let renamed = "\nrenamed = { Chest = 'box', box = 'trunk', gem = 'ruby', seen = 'met', clock = 'watch' }";
    let mut game = Scenario::new(&level(["chest", "gem", "seen", "clock"]), 1);
    let save = game.does("p0 loot chest gem 1").does("trigger s").wait(18).world.save().unwrap();
    let (mut game, waiting) =
        resume(&Rules::standard(), &(level(["trunk", "ruby", "met", "watch"]) + renamed), &save, &[0]);
    assert_eq!(waiting, 0);
    game.expect("trunk is open; p0 has ruby 1").wait(10).expect("fact met 2").wait(40).expect("fact met 2");
    assert_eq!(
        problems(&(hall("") + "\nrenamed.gong = 'bel'")),
        ["3: nothing in the level has the id `bel`; did you mean `bell`?"]
    );
    assert!(problems(&(hall("") + "\nrenamed.horn = 'bell'"))[0].contains("still has `horn`"));
}

#[test]
fn what_was_stored_in_a_container_that_has_become_something_else_waits_for_it() {
    let level = |kind| {
        format!("player.items = {{ gem = 2 }}\n{}", hall(&format!("{{ id = 'it', kind = '{kind}', at = [1, 0] }}")))
    };
    let mut game = across(&level("container"), &["p0 deposit it gem"], &[&level("switch")]);
    let save = game.does("p0 use it").world.save().unwrap();
    let arrival = World::load(compile(&Rules::standard(), &level("switch")), &save, [PlayerId(0)]).unwrap();
    let causes = Vec::from_iter(arrival.left_behind.iter().map(|it| it.1.to_string()));
    assert!(
        causes.len() > 1 && causes.iter().all(|it| it.contains("was `container`, and is now `switch`")),
        "{causes:?}"
    );
    assert_eq!(arrival.world.props().count(), 3, "no pile");
    let save = arrival.world.save().unwrap();
    resume(&Rules::standard(), &level("container"), &save, &[0]).0.does("p0 loot it").expect("p0 has gem 2");
}

#[test]
fn a_save_says_so_when_it_is_loaded_into_a_level_of_another_name() {
    let save = Scenario::new("name = 'Hub'", 1).world.save().unwrap();
    let saved_in = |level| World::load(compile(&Rules::standard(), level), &save, []).unwrap().saved_in;
    assert_eq!(
        ["name = 'Hub'", "name = 'Cave'", "name = 'Town'\ncampaign.id = 'hub'"].map(saved_in),
        [None, Some("Hub".into()), None]
    );
}

#[test]
fn a_combination_that_is_shortened_to_what_was_entered_is_solved() {
    let puzzle =
        "{ id = 'it', kind = 'puzzle', at = [1, 0], combination = [1, 2, 3], outputs = 'bell', on_fail = 'bell' }";
    assert_eq!(
        ["[1, 2]", "[2, 1]"].map(|new| rings(puzzle, &["p0 enter it 1", "p0 enter it 2"], ("[1, 2, 3]", new))),
        [1, 0]
    );
}

#[test]
fn a_wait_that_is_shortened_ends_by_its_new_time_and_a_timer_can_be_stopped() {
    let timer = "{ id = 'it', kind = 'timer', running = true, time = '9s', outputs = 'bell' }";
    assert_eq!(["2t", "9t"].map(|time| rings(timer, &[], ("9s", time))), [1, 0]);
    assert_eq!(rings(&timer.replace("9s", "4t"), &[], ("true", "false")), 0);
    let script = |time| format!("script = [{{ id = 's', on = {{ after = '{time}' }}, then = [{{ fact = 'due' }}] }}]");
    across(&script("9s"), &[], &[&script("6t")]).wait(3).expect("fact due 0").wait(1).expect("fact due 1");
}

#[test]
fn a_body_that_has_only_fallen_follows_the_level() {
    let level = |x| hall(&format!("{{ id = 'it', kind = 'body', at = [{x}, 0, 1] }}"));
    assert_eq!(across(&level(3), &[], &[&level(7)]).prop("it").position().x, Fx::int(7));
}

#[test]
fn a_name_is_renamed_even_if_it_is_a_word_of_the_rules_but_not_if_the_level_still_uses_it() {
    let level = |fact| {
        format!("script = [{{ id = 's', on = {{ trigger = 't' }}, then = [{{ fact = '{fact}', set = 4 }}] }}]\n")
    };
    across(&level("gate"), &["trigger t"], &[&(level("portcullis") + "renamed.gate = 'portcullis'")])
        .expect("fact portcullis 4");
    assert_eq!(
        problems(&(level("f") + "renamed.t = 's'")),
        ["2: the level still uses the name `t`; rename every use of it, in Lua too"]
    );
}

#[test]
fn of_two_wires_between_the_same_props_a_count_goes_with_the_one_that_is_alike() {
    for (one, other) in
        [("times = 1", "times = 9"), ("times = 1, delay = '1t'", "times = 1"), ("times = 1, amount = 2", "times = 1")]
    {
        let [one, other] = [one, other].map(|keys| format!("{{ to = 'it', action = 'damage', {keys} }}"));
        let level = |wires: &str| {
            hall(&format!(
                "{{ id = 'it', kind = 'breakable', at = [9, 9], health = 9999 }}, {{ id = 'lever', kind = 'switch', at = [1, 0], outputs = [{wires}] }}"
            ))
        };
        let game = across(&level(&one), &[PULL], &[&level(&format!("{other}, {one}"))]);
        let counts = game.world.records().unwrap().into_iter().filter(|record| record.table == "wire");
        assert_eq!(Vec::from_iter(counts.map(|record| record.key.to_string())), [r#"["lever", 1]"#], "{one}");
    }
}

#[test]
fn a_removed_props_state_is_kept_through_saves_until_it_is_back() {
    let lever = hall("{ id = 'lever', kind = 'switch', at = [1, 0] }");
    across(&lever, &[PULL], &[&hall(""), &hall(""), &lever]).expect("lever is on");
    let door = hall("{ id = 'lever', kind = 'door', at = [9, 0] }");
    across(&lever, &[PULL], &[&door, &lever]).expect("lever is on");
}

#[test]
fn an_item_that_is_back_is_in_the_container_that_held_it() {
    let level = |item: &str| {
        format!(
            "player.items.{item} = 2\nitem = [{{ id = '{item}' }}]\nprop = [{{ id = 'chest', kind = 'container', at = [1, 0] }}]"
        )
    };
    let mut game = across(&level("gem"), &["p0 deposit chest gem"], &[&level("coin"), &level("gem")]);
    game.does("p0 loot chest").expect("p0 has gem 2");
}

#[test]
fn state_that_a_late_rename_finds_replaced_never_comes_back() {
    // Facts are stored in the order of their tags, so these take both orders.
    for (old, new) in [("gold", "money"), ("money", "gold")] {
        let level = |id: &str| {
            format!(
                "prop = [{{ id = '{id} lever', kind = 'switch', at = [1, 0] }}]
                script = [{{ id = 'earn', on = {{ trigger = 'earn' }}, then = [{{ fact = '{id}', add = 4 }}] }},
                          {{ id = 'spend', on = {{ trigger = 'spend' }}, then = [{{ fact = '{id}', add = -8 }}] }}]\n"
            )
            .replace(" lever", "_lever")
        };
        let mended = format!("{}renamed = {{ {old} = '{new}', {old}_lever = '{new}_lever' }}", level(new));
        let load = |level: &str, game: &Scenario| resume(&Rules::standard(), level, &game.world.save().unwrap(), &[0]);
        let pull = format!("p0 use {new}_lever");
        let mut game = across(&level(old), &["trigger earn", &format!("p0 use {old}_lever")], &[&level(new)]);
        let (mut game, left_behind) = load(&mended, game.does("trigger earn").does("trigger earn").does(&pull));
        assert!(left_behind >= 2);
        game.expect(&format!("fact {new} 8")).does("trigger spend").does(&pull);
        let (mut game, left_behind) = load(&mended, &game);
        game.expect(&format!("fact {new} 0; {new}_lever is off"));
        assert_eq!(left_behind, 0);
    }
}

fn market(item: &str, vendor: &str) -> String {
    format!(
        "item = [{{ id = 'coin' }}, {{ id = '{item}' }}]
        prop = [{{ id = 'shop', kind = 'vendor', currency = 'coin', items = {{ {item} = 5 }}, {vendor} }}]
        script = [{{ id = 'shut', on = {{ trigger = 'shut' }}, then = [{{ signal = 'shop', action = 'remove' }}] }}]"
    )
}

#[test]
fn a_prop_that_has_become_a_template_has_gone_and_what_it_held_waits() {
    let (placed, template) = (market("gem", "at = [1, 0]"), market("gem", "template = true"));
    let game = across(&placed, &["p0 use shop"], &[&template]);
    assert_eq!(game.world.props().count(), 0, "no pile");
    let records = game.world.records().unwrap();
    assert!(!records.iter().any(|it| it.table == "interaction" && it.value.to_string().contains("shop")), "no menu");
    let game = across(&placed, &["p0 use shop"], &[&template, &placed]);
    assert_eq!(game.world.contents(game.prop("shop").id()).map(|it| it.1.count).sum::<u32>(), 5);
}

#[test]
fn stock_that_waits_for_its_item_goes_with_its_vendor() {
    let level = market("gem", "at = [1, 0]");
    let mut game = across(&level, &["p0 use shop"], &[&market("nail", "at = [1, 0]")]);
    let save = game.does("trigger shut").wait(1).world.save().unwrap();
    assert_eq!(resume(&Rules::standard(), &level, &save, &[0]).0.world.props().count(), 0, "no pile");
}
