//! What `check` says of a level that compiles but cannot work, and of ids that only look alike.

use tickwire_harness::files::{BUILTIN_LEVEL, Source, check_level, load_level};
use tickwire_sim::Rules;

use crate::cli::{Sandbox, words};
use crate::scenario::compile;

pub fn findings(level: &str) -> Vec<String> {
    let found = check_level(&Rules::standard(), Source::new("l.toml", level)).map_or_else(|all| all, |ok| ok.warnings);
    found.iter().map(|problem| format!("{} {}: {}", problem.severity, problem.line.unwrap(), problem.message)).collect()
}

/// A level that earns one warning, on its last line, and an edit that cures it.
#[track_caller]
pub fn warns(level: &str, words: &str, (wrong, right): (&str, &str)) {
    let found = findings(level);
    let line = level.lines().count();
    assert!(
        found.len() == 1 && found[0].starts_with(&format!("warning {line}: ")) && found[0].contains(words),
        "{found:?}"
    );
    assert_eq!(findings(&level.replace(wrong, right)), [""; 0]);
}

#[test]
fn the_embedded_level_has_no_findings() {
    assert_eq!(findings(BUILTIN_LEVEL), [""; 0]);
}

#[test]
fn a_wire_loop_is_spelled_out_unless_it_takes_time() {
    let level = "prop = [{ id = 'a', kind = 'relay', outputs = 'b' }, { id = 'c', kind = 'relay', outputs = ['a'] }, \
        { id = 'b', kind = 'relay', outputs = 'c' }]";
    warns(level, "`a` -> `b` -> `c` -> `a`", ("['a']", "[{ to = 'a', delay = 1 }]"));
    let own = "prop = [{ id = 'a', kind = 'relay', outputs = 'A' }, { id = 's', kind = 'switch', at = [0, 0], outputs = 'a' }]";
    warns(own, "`a` -> `a`", ("relay", "timer"));
}

#[test]
fn a_props_wire_to_itself_does_not_count_as_signalling_it() {
    let door = "{ id = 'd', kind = 'door', at = [5, 0], activation = 'indirect', outputs = [{ to = 'd', action = 'close', delay = 2 }] }";
    warns(&format!("prop = [{door}]"), "nothing signals the door `d`", ("indirect", "action"));
}

#[test]
fn one_mistake_in_a_list_or_a_table_hides_no_other_and_invents_none() {
    let level = "[[prop]]\nid = 'e'\nkind = 'switch'\nat = [0, 'far']\ncharges = -1\noutputs = [
        { to = 'e', action = 'opne' },
        'nada',
        { to = 5 },
        { to = 'e', delay = 'soon' },
    ]";
    let found = findings(level);
    let errors: Vec<&str> = found.iter().filter_map(|it| it.strip_prefix("error ")?.split(':').next()).collect();
    assert_eq!(errors, ["4", "5", "7", "8", "9", "10"], "{found:?}");
}

#[test]
fn a_long_ring_is_one_short_warning() {
    let relay = |at: u32| format!("[[prop]]\nid = 'r{at}'\nkind = 'relay'\noutputs = 'r{}'\n", (at + 1) % 20_000);
    let found = findings(&(0..20_000).map(relay).collect::<String>());
    assert!(found.len() == 1 && found[0].contains("`r7` -> 19992 more -> `r0`"), "{found:?}");
}

#[test]
fn a_prop_that_waits_for_a_signal_needs_one() {
    let lever = "[[prop]]\nkind = 'switch'\nat = [5, 5]\noutputs = [{ to = 'x', action = 'disable' }]\n[[prop]]\n";
    let cure = ("disable", "open");
    warns(
        &format!("{lever}id = 'x'\nkind = 'door'\nat = [9, 9]\nactivation = 'indirect'"),
        "nothing signals the door `x`",
        cure,
    );
    warns(&format!("{lever}kind = 'gate'\nid = 'x'"), "nothing signals the gate `x`", cure);
    warns(
        &format!("{lever}kind = 'timer'\nid = 'x'"),
        "nothing starts the timer `x`",
        ("'timer'", "'timer'\nrunning = true"),
    );
    warns(
        &format!("{lever}id = 'x'\nkind = 'door'\nat = [9, 9]\nlocked = true"),
        "nothing unlocks",
        ("disable", "unlock"),
    );
    let script = "script = [{ id = 's', on = { after = 1 }, then = [{ remove = 'y' }] }]\n";
    let level = format!("{script}prop = [{{ id = 'x', kind = 'relay' }}, {{ id = 'y', kind = 'plain', at = [0, 0] }}]");
    warns(&level, "nothing signals the relay `x`", ("remove = 'y'", "signal = 'x'"));
}

#[test]
fn a_wire_that_can_do_nothing_is_named() {
    let level = "[[prop]]\nid = 't'\nkind = 'plain'\nat = [1, 1]\ntemplate = true\n[[prop]]\nkind = 'switch'\nat = [0, 0]\noutputs = 't'";
    warns(level, "`t` is a template", ("true", "false"));
    let level = "prop = [{ kind = 'switch', at = [0, 0], outputs = 'r' }, { id = 'g', kind = 'gate', live = true },\n\
        { id = 'r', kind = 'relay', outputs = 'g' }]";
    warns(level, "a relay never is", ("true", "false"));
}

#[test]
fn whatever_is_needed_must_be_given() {
    let items = "item = [{ id = 'a' }, { id = 'b' }, { id = 'c' }]\n";
    let door = format!("{items}prop = [{{ kind = 'door', at = [5, 5], key = 'a' }}]");
    for giver in [
        "player.items = { a = 1 }\nprop = [",
        "prop = [{ kind = 'pickup', at = [0, 0], key = 'a' }, ",
        "prop = [{ kind = 'container', at = [0, 0], table = ['a'] }, ",
        "script = [{ id = 's', on = { after = 1 }, then = [{ give = 'a' }] }]\nprop = [",
        "recipe = [{ id = 'r', outputs = ['a'] }]\nprop = [",
    ] {
        warns(&door, "nothing gives the key `a`", ("prop = [", giver));
    }
    let recipes = "recipe = [{ id = 'r', inputs = [{ item = 'a' }], outputs = ['b'] }, { id = 's', inputs = ['b'] }]";
    let level = format!("{items}player.items = {{ c = 1 }}\n{recipes}");
    warns(&level, "nothing gives the ingredient `a`", ("item = 'a'", "item = 'a', alternatives = 'c'"));
    let level = format!("{items}recipe = [{{ id = 'r', inputs = ['a'], outputs = ['a', 'b'] }}]");
    warns(&level, "recipes that wait on each other", ("recipe", "player.items = { a = 1 }\nrecipe"));
    let level =
        "prop = [{ kind = 'station', at = [0, 0], station = 'forge' }]\nrecipe = [{ id = 'r', station = 'froge' }]";
    warns(level, "no room has the station `froge`; did you mean `forge`?", ("froge", "Forge"));
}

#[test]
fn a_player_must_fit_at_each_spawn_point() {
    let room = "[[room]]\ntiles = [{ rows = ['#.'] }]\nid = 'r'";
    warns(&format!("{room}\nspawn = [[3, 3],\n[1.2, 0.5]]"), "inside a solid", ("1.2", "1.4"));
    warns(room, "start at this room's origin", ("#.", ".#"));
    let level = format!("prop = [{{ id = 'd', kind = 'door', at = [5, 5] }}]\n{room}\nspawn = [[5, 5]]");
    warns(&level, "the solid door `d`", ("'door'", "'door', open = true"));
}

#[test]
fn a_raised_floor_must_not_bury_props_or_solids() {
    let level = "prop = [{ id = 's', kind = 'switch', at = [0, 1] }]\nroom = [{ id = 'r', floor = 5 }]";
    warns(level, "the switch `s` is under this room's floor", ("[0, 1]", "[0, 1, 5]"));
    let level = "room = [{ id = 'r', floor = 5, tiles = [{ rows = ['..#'] }] }]";
    warns(level, "the solid at 2, 0 is under", ("rows", "floor = 5, rows"));
}

#[test]
fn a_story_must_be_able_to_start_and_to_end() {
    let level = "entry = [{ id = 'a', facts.again = 1, follow_ups = 'b' }, { id = 'b', follow_ups = 'a' }]";
    warns(level, "follows itself for ever: `a` -> `b` -> `a`", ("id = 'b'", "id = 'b', if = ['again']"));
    let level = "[[dialogue]]\nid = 'd'\nnodes = [{ choices = [{ next = 'x' }, 'Bye'] },\n{ id = 'x', choices = [{ next = 'x' }] }]";
    warns(level, "no way out", ("[{ next = 'x' }] }]", "[{ next = 'x' }, 'Bye'] }]"));
    let level = "[[dialogue]]\nid = 'd'\nnodes = [{ text = 'Hi' },\n{ id = 'x' }]";
    warns(level, "nothing leads to this node", ("'Hi'", "'Hi', next = 'x'"));
    let level = "script = [{ id = 's', on = { timer = 'fuse' }, then = [{ stop_timer = 'fuse' }] }]";
    warns(level, "nothing starts the timer `fuse`", ("stop_timer", "time = 1, start_timer"));
}

#[test]
fn errors_and_warnings_come_together() {
    let sandbox = Sandbox::new();
    let lines = [
        "room = [{ id = 'r', spawn = [[0.5, 0.5]], tiles = [{ rows = ['#'] }] }]",
        "item = [{ id = 'key' }]",
        "recipe = [{ id = 'r', station = 'forge' }]",
        "prop = [",
        "{ id = 'a', kind = 'switch', at = [3, 3], outputs = 'dor' },",
        "{ id = 'a', kind = 'swich', at = [4, 3] },",
        "{ id = 'door', kind = 'door', at = [5, 3], key = 'key' },",
        "{ id = 'r', kind = 'relay', outputs = 'r' },",
        "]",
    ];
    sandbox.write("l.toml", lines.join("\n"));
    let report = sandbox.json(&words("check l.toml"), 2);
    let found = report["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|p| format!("{} {}", p["line"], p["severity"].as_str().unwrap()));
    assert_eq!(
        found.collect::<Vec<_>>(),
        ["1 warning", "3 warning", "5 error", "6 error", "7 warning", "8 warning", "8 warning"]
    );
}

#[test]
fn an_accent_is_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let level = |a: &str, b: &str| {
        format!(
            "name = '{a}'\nprop = [{{ id = '{a}', kind = 'door', at = [2, 0] }}, {{ kind = 'switch', at = [0, 1], outputs = \"{b}\" }}]"
        )
    };
    let hash = |level: String| compile(&Rules::standard(), &level).hash();
    assert_eq!(hash(level("tu\u{308}r", "tür")), hash(level("tür", "Tu\\u0308R")));

    sandbox.write("Parts/Tu\u{308}r.toml", level("tür", "tür"));
    let main = sandbox.write("l.toml", "include = 'parts\\tür.toml'");
    assert_eq!(load_level(&Rules::standard(), &main).unwrap().content.hash(), hash(level("tür", "tür")));
    sandbox.write("s", "\u{feff}1\tP0\tUSE\ttu\u{308}r\r\n1 Expect tür IS Open\r\n");
    assert!(sandbox.run(&words("run l.toml --script s"), 0).0.contains("1 of 1"));
    sandbox.write("s", "1 p0 use TÜR");
    assert!(sandbox.run(&words("run l.toml --script s"), 2).1.contains("only the letters A to Z ignore case"));
}

#[test]
fn ids_that_only_look_alike_are_told_apart() {
    warns("item = [{ id = 'ключ' },\n{ id = 'КЛЮЧ' }]", "only the letters A to Z ignore case", ("КЛЮЧ", "меч"));
    warns("item = [{ id = 'key' },\n{ id = 'key\u{a0}' }]", "an invisible character", ("\u{a0}", "2"));
}
