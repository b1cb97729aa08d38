//! What `check` says of names that nothing sets, of things in walls or locked away, and of wires that do nothing.

use tickwire_sim::*;

use super::checker::{findings, warns};
use crate::cli::{Sandbox, words};
use crate::scenario::compile;

#[test]
fn a_name_that_is_read_must_be_set_and_a_trigger_must_be_heard() {
    let setters = "player.skills.smith = 1
        prop = [{ kind = 'pickup', at = [1, 0], ability = 'swim' }]
        [[script]]\nid = 'a'\non = { trigger = 'accept' }\nthen = [{ fact = 'quest' }, { inflict = 'cold' }]";
    let reader = |keys: &str| format!("{setters}\n[[script]]\nid = 'b'\non = {{ after = 1 }}\n{keys}");
    for (key, wrong, right) in [("fact", "qeust", "quest"), ("ability", "swimm", "swim"), ("condition", "clod", "cold")]
    {
        let level = reader(&format!("then = [{{ damage = 1 }}]\nif = [{{ {key} = '{wrong}' }}]"));
        warns(&level, &format!("did you mean `{right}`?"), (wrong, right));
    }
    warns(&reader("then = [{ trigger = 'acept' }]"), "nothing hears it; did you mean `accept`?", ("acept", "accept"));
    let recipe = "[[item]]\nid = 'axe'\n[[recipe]]\nid = 'axe'\noutputs = ['axe']\nskill = { smiht = 1 }";
    warns(&format!("{setters}\n{recipe}"), "has no skill `smiht`", ("smiht", "smith"));
}

#[test]
fn a_prop_or_a_destination_in_a_solid_is_named_unless_it_can_be_used_from_outside() {
    let rock = "room = [{ id = 'r', spawn = [[-2, 0]], solids = [{ from = [0, -5], to = [10, 5] }] }]\n[[prop]]\n";
    warns(&format!("{rock}kind = 'switch'\nat = [5, 0]"), "is inside a solid", ("[5, 0]", "[0.5, 0]"));
    warns(&format!("{rock}kind = 'switch'\nrange = 1\nat = [1, 0]"), "is inside a solid", ("range = 1", "range = 2"));
    warns(&format!("{rock}id = 'p'\nkind = 'plate'\nat = [0.6, 0]"), "plate `p` is inside", ("0.6", "0.3"));
    let portal = format!("{rock}kind = 'portal'\nat = [-4, 0]\nto_point = [0.5, 0]");
    warns(&portal, "leads to 0.5, 0 in `r`, which is inside a solid", ("0.5", "-0.1"));
}

#[test]
fn a_key_that_is_locked_away_is_named_unless_something_else_opens_the_way() {
    let items = "item = [{ id = 'a' }, { id = 'b' }]\n";
    let chest = |id: &str, x: i32, holds: &str| {
        format!("{{ id = '{id}', kind = 'container', at = [{x}, 0], key = '{id}', items = {{ {holds} = 1 }} }}")
    };
    let own = format!("{items}prop = [{}]", chest("a", 1, "a"));
    let lever = "prop = [{ kind = 'switch', at = [0, 1], outputs = [{ to = 'a', action = 'unlock' }] }, ";
    warns(&own, "the key `a` is inside the container that it locks", ("prop = [", lever));
    warns(&own, "`a`", ("item = [", "player.items.a = 1\nitem = ["));
    let crossed = findings(&format!("{items}prop = [{}, {}]", chest("a", 1, "b"), chest("b", 2, "a")));
    assert!(crossed.len() == 2 && crossed.iter().all(|it| it.contains("itself locked away")), "{crossed:?}");
}

/// The checker has its own list of what each kind answers, so this holds it to the rules.
#[test]
fn an_action_that_is_said_to_do_nothing_does_nothing_and_one_that_is_not_can_do_something() {
    let kinds = "body breakable container counter dial display door gate hiding_spot pickup plain plate platform portal \
        projectile puzzle relay spawner station switch teleporter timer vendor";
    assert!(Rules::standard().kinds().all(|kind| kind == "pile" || kinds.contains(kind)));
    let mut warned = 0;
    for kind in kinds.split_whitespace() {
        let keys = match kind {
            "pickup" => "item = 'coin'",
            "portal" | "teleporter" => "to_point = [9, 9]",
            "platform" => "path = [[20, 30]]",
            "projectile" => "direction = [1, 0]",
            "puzzle" => "combination = [1]",
            "station" => "station = 'forge'",
            "vendor" => "currency = 'coin'",
            _ => "",
        };
        for action in "actuate open close lock unlock enable disable damage reset remove".split(' ') {
            // The first lever sets the target going, so that there is something to close or reset.
            let level = |wire: &str| {
                format!(
                    "item = [{{ id = 'coin' }}]\nplayer.items.coin = 1
                    [[prop]]\nid = 'first'\nkind = 'switch'\nat = [1, 0]\noutputs = 'x'
                    [[prop]]\nid = 'second'\nkind = 'switch'\nat = [0, 1]\n{wire}
                    [[prop]]\nid = 'x'\nkind = '{kind}'\nat = [20, 20]\n{keys}"
                )
            };
            let wired = level(&format!("outputs = [{{ to = 'x', action = '{action}' }}]"));
            let is_warned = findings(&wired).iter().any(|it| it.contains(&format!("`{action}` does nothing")));
            let play = |text: &str, levers: &[&str]| {
                let mut world = World::with_seats(compile(&Rules::standard(), text), 0, 1);
                let mut events = 0;
                for lever in levers {
                    let pull = Command::verb(verbs::USE, world.content().find_prop(lever).unwrap());
                    let is_effect = |event: &&Event| !matches!(event.what, Happening::Signalled { .. });
                    events += world.step(&[Input::default().with(pull)], &[]).iter().filter(is_effect).count();
                }
                let mut records = world.records().unwrap();
                records.retain(|record| !["wire", "chain"].iter().any(|it| record.table.contains(it)));
                (events, records)
            };
            let changes =
                [&["second"][..], &["first", "second"]].map(|levers| play(&wired, levers) != play(&level(""), levers));
            // These need a player inside, a body moved or some progress first.
            let is_unseen = ["hiding_spot", "body", "puzzle"].contains(&kind)
                || [("plate", "damage"), ("gate", "close")].contains(&(kind, action));
            assert!(
                is_warned != changes.contains(&true) || !is_warned && is_unseen,
                "{action} to a {kind}: {changes:?}"
            );
            warned += usize::from(is_warned);
        }
    }
    assert!(warned > 80, "{warned}");
}

#[test]
fn a_soak_covers_only_what_so_many_bots_can_do() {
    let sandbox = Sandbox::new();
    let plate = |id: &str, x: f64| format!("{{ id = '{id}', kind = 'plate', at = [{x}, 1.5], outputs = 'both' }}");
    let room = "room = [{ id = 'r', spawn = [[3.5, 1.5]], tiles = [{ rows = ['#######', '#.....#', '#######'] }] }]";
    let gate = "{ id = 'both', kind = 'gate', live = true }";
    sandbox.write("l.toml", format!("{room}\nprop = [{}, {}, {gate}]", plate("a", 1.5), plate("b", 5.5)));
    let misses_gate =
        |bots: u8| sandbox.run(&words(&format!("soak l.toml --bots {bots} --seeds 3")), 0).0.contains("both");
    assert_eq!([1, 2].map(misses_gate), [true, false]);
}

#[test]
fn money_can_come_from_selling_and_a_door_can_reset_its_lever_as_it_closes() {
    let shop = "item = [{ id = 'coin' }, { id = 'axe', value = 5 }, { id = 'gem', value = 10 }]
        prop = [{ kind = 'pickup', at = [2, 0], item = 'gem' },
            { kind = 'vendor', at = [1, 0], currency = 'coin', items = { axe = 1 }, buy_back = 0 }]";
    warns(shop, "nothing gives the currency", (", buy_back = 0", ""));
    let door = "prop = [{ id = 'a', kind = 'switch', at = [1, 0], on_open = [{ to = 'd', action = 'open' }] }, \
        { id = 'd', kind = 'door', at = [5, 0], auto_close = '3s', outputs = [{ to = 'a', action = 'open' }] }]";
    warns(
        door,
        "a loop with no delay",
        ("outputs = [{ to = 'a', action = 'open'", "on_close = [{ to = 'a', action = 'close'"),
    );
}
