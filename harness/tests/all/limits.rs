//! The limits that only the command line can reach.

use crate::cli::{Sandbox, words};
use crate::scenario::problems;

#[test]
fn data_that_nests_to_the_limit_is_recorded_saved_and_read_back() {
    // The list of props, the prop and the innermost number are three of the 32.
    let level = |depth: usize| {
        let data = format!("{}1{}", "[".repeat(depth - 3), "]".repeat(depth - 3));
        format!(
            "item = [{{ id = 'a' }}]\nprop = [{{ kind = 'pickup', at = [0, 0], activation = 'trigger', item = 'a', data = {data} }}]"
        )
    };
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", level(32));
    sandbox.run(&words("run l.toml --ticks 3 --synctest 2 --record r.twr --save g.save"), 0);
    sandbox.run(&words("verify r.twr"), 0);
    assert_eq!(sandbox.json(&words("run l.toml --ticks 1 --load g.save --state"), 0)["players"][0]["items"]["a"], 1);
    assert!(problems(&level(33))[0].contains("nests more than 32 deep"));
}

#[test]
fn a_saved_game_or_a_script_past_the_size_limit_is_refused() {
    let sandbox = Sandbox::new();
    let huge = std::fs::File::create(sandbox.write("huge", "")).unwrap();
    huge.set_len(tickwire_harness::files::MAX_FILE_BYTES as u64 + 1).unwrap();
    for line in ["run builtin --ticks 1 --load huge", "run builtin --ticks 1 --script huge"] {
        assert!(sandbox.run(&words(line), 2).1.contains("larger than the limit of 256 MiB"));
    }
}

#[test]
fn a_long_level_is_the_same_level_however_its_props_are_laid_out_and_a_fault_in_it_has_its_line() {
    let prop =
        |n: usize| format!("[[prop]]\nid = 'p{n}'\nkind = 'switch'\nat = [{n}, 0]\n[[prop.outputs]]\nto = 'p0'\n");
    let props = |range: std::ops::Range<usize>| range.map(prop).collect::<String>();
    let inline = (0..4000).map(|n| format!("{{ id = 'p{n}', kind = 'switch', at = [{n}, 0], outputs = 'p0' }},\n"));
    let (sandbox, item) = (Sandbox::new(), "[[item]]\nid = 'coin'\n");
    sandbox.write("inline.toml", format!("prop = [{}]\n{item}", inline.collect::<String>()));
    sandbox.write("blocks.toml", format!("{}{item}{}", props(0..2500), props(2500..4000)).replace('\n', "\r\n"));
    sandbox.write("split.toml", format!("include = 'rest.toml'\n{}", props(0..2000)));
    sandbox.write("rest.toml", format!("{item}{}", props(2000..4000)));
    let hash = |name: &str| sandbox.json(&["run", name, "--ticks", "0"], 0)["hash"].as_str().unwrap().to_owned();
    assert_eq!([hash("blocks.toml"), hash("split.toml")], [hash("inline.toml"), hash("inline.toml")]);

    for (wrong, n) in [("at = [far, 0]", 1500), ("at = 'far'", 1500), ("at = [far, 0]", 3999), ("at = 'far'", 3999)] {
        sandbox.write("wrong.toml", props(0..4000).replace(&format!("at = [{n}, 0]"), wrong));
        let (out, errors) = sandbox.run(&words("check wrong.toml"), 2);
        assert!((out + &errors).contains(&format!("wrong.toml:{}:", 6 * n + 4)), "{wrong} in prop {n}");
    }
    sandbox.write("twice.toml", format!("prop = []\n{}", props(0..4000)));
    let (out, errors) = sandbox.run(&words("check twice.toml"), 2);
    assert!((out + &errors).contains("twice.toml:2:"));
}

#[test]
fn entries_past_the_limit_are_refused_at_the_first_of_them_before_any_is_read() {
    let (sandbox, most) = (Sandbox::new(), tickwire_sim::limits::RECIPES);
    sandbox.write("a.toml", format!("include = 'b.json'\n{}", "[[item]]\n".repeat(most - 1)));
    sandbox.write("b.json", "{\"item\": [{},\n{}]}");
    sandbox.write("c.toml", format!("room = [{}\n{{}}]", "{},".repeat(most)));
    for (level, place, noun) in [("a.toml", "b.json:2:1", "items"), ("c.toml", "c.toml:2:1", "rooms")] {
        let (out, errors) = sandbox.run(&["check", level], 2);
        let said = out + &errors;
        assert!(said.contains(place) && said.contains(&format!("more than {most} {noun}")), "{said}");
    }
}

#[test]
fn a_level_s_own_props_count_before_its_prefabs_are_placed() {
    let [relays, places] = ["{ kind = 'relay', id = 'r#' },", "{ prefab = 'many', id = 'p#' },"]
        .map(|entry| (0..1000).map(|n| entry.replace('#', &n.to_string())).collect::<String>());
    let level = format!(
        "prefab = [{{ id = 'many', prop = [{relays}] }}]\nplace = [{places}]\nprop = [{{ kind = 'relay', id = 'one' }}]"
    );
    assert!(problems(&level).iter().any(|it| it.contains("with its prefabs the level has more than 1000000 props")));
}

#[test]
fn a_game_s_own_recipes_are_not_held_to_the_built_in_ones_limit() {
    #[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
    struct Own(Vec<std::collections::BTreeMap<String, u8>>);

    impl tickwire_sim::Section for Own {
        const NAME: &str = "recipe";
    }

    let count = tickwire_sim::limits::RECIPES + 2;
    let rules = crate::scenario::game().section::<Own>().build().unwrap();
    assert_eq!(crate::scenario::compile(&rules, &"[[recipe]]\n".repeat(count)).section::<Own>().0.len(), count);
}

#[test]
fn each_fault_on_one_long_line_is_told_with_its_own_column() {
    let prop = |n: usize| format!(r#"{{"id":"é{n}","kind":"relay"{}}}"#, if n % 500 == 499 { r#","x":1"# } else { "" });
    let text = format!(r#"{{"prop":[{}]}}"#, (0..1000).map(prop).collect::<Vec<_>>().join(","));
    let sandbox = Sandbox::new();
    sandbox.write("l.json", &text);
    let (out, errors) = sandbox.run(&words("check l.json"), 2);
    let columns = text.match_indices(r#""x""#).map(|(at, _)| text[..at].chars().count() + 1);
    let places = columns.map(|column| format!("l.json:1:{column}\n"));
    assert_eq!(places.filter(|place| out.contains(place) || errors.contains(place)).count(), 2, "{out}{errors}");
}

#[test]
fn a_huge_id_is_refused_without_being_quoted_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", format!("[[prop]]\nkind = 'relay'\nid = '{}'", "é".repeat(100_000)));
    let (out, errors) = sandbox.run(&words("check l.toml"), 2);
    let said = out + &errors;
    assert!(said.contains("200000 bytes long; the limit is 256") && said.len() < 10_000);
}
