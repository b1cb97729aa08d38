//! Reading level files: what changes nothing, and what is said of a mistake.

use tickwire_harness::files::{BUILTIN_LEVEL, MAX_FILE_BYTES};
use tickwire_harness::files::{Source, compile_level, load_level};
use tickwire_sim::*;

use crate::cli::Sandbox;
use crate::scenario::*;

fn hash(level: &str) -> Digest {
    compile(&Rules::standard(), level).hash()
}

#[test]
fn how_a_level_is_written_does_not_change_its_hash() {
    let (head, rest) = VAULT.split_once("[[prop]]").unwrap();
    let (props, recipe) = rest.split_once("[[recipe]]").unwrap();
    let reversed: String = props.rsplit("[[prop]]").map(|prop| format!("[[prop]]{prop}")).collect();
    let variants = [
        format!("\u{feff}# hello\n{}", VAULT.replace('\n', "\r\n")),
        format!("{head}{reversed}[[recipe]]{recipe}"),
        VAULT
            .replace("door.vault", " Door.VAULT ")
            .replace("\"switch\"", "\"SWITCH\"")
            .replace("kind =", "Kind\t=")
            .replace("\"all\"", "\"All\""),
        VAULT.replace("slots = 8", "slots = 8.0").replace("[4, -6]", "[4.0, -60e-1, 0]"),
        VAULT.replace("\"0.5s\"", "\"30t\"").replace("\"3s\"", "3").replace("tick_rate = 60", ""),
        VAULT
            .replace("mode = \"all\"", "live = false")
            .replace("[0.2, 2]", "[0.2, 2, 3]\nopen_time = '500ms'\nroom = 'hall'\nenabled = true"),
        VAULT
            .replace("[\"gate.vault\"]", "[{ to = 'gate.vault', action = 'actuate', delay = 0 }]")
            .replace("count = 1\n", ""),
    ];
    for (number, variant) in variants.iter().enumerate() {
        assert!(variant != VAULT && hash(variant) == hash(VAULT), "variant {number}");
    }
}

#[test]
fn changing_any_number_in_a_level_changes_its_hash() {
    let mut changed = 0;
    for (at, digit) in VAULT.char_indices().filter(|(_, letter)| letter.is_ascii_digit()) {
        let level = format!("{}{}{}", &VAULT[..at], if digit == '7' { 8 } else { 7 }, &VAULT[at + 1..]);
        if let Ok(loaded) = compile_level(&Rules::standard(), Source::new("l.toml", &level)) {
            assert_ne!(loaded.content.hash(), hash(VAULT), "byte {at}");
            changed += 1;
        }
    }
    assert!(changed > 50);
}

#[test]
fn json_toml_and_code_give_one_level() {
    let mut level = Level::new("n");
    level.props.push(PropDef::of::<props::Door>("d", |door| door.auto_close = Duration::millis(1500)).at(fx("0.1"), 2));
    let json =
        r#"{"name": "n", "prop": [{"id": "d", "kind": "door", "at": [0.1, 2], "auto_close": 1.5, "key": null}]}"#;
    assert_eq!(hash(json), hash("name = 'n'\nprop = [{ id = 'd', kind = 'door', at = [0.1, 2], auto_close = '90t' }]"));
    assert_eq!(hash(json), Rules::standard().compile(&level).unwrap().hash());
}

#[test]
fn a_levels_canonical_bytes_compile_to_themselves() {
    for content in (0..20).map(crate::random::level) {
        assert_eq!(Rules::standard().load(content.as_bytes()).unwrap().as_bytes(), content.as_bytes());
    }
}

#[test]
fn every_slip_is_reported_at_once_with_its_line_and_the_nearest_name() {
    let slips = [
        ("tick_rate", "tickrate"),
        ("\"station\"", "\"staton\""),
        ("key = \"brass_key", "key = \"bras_key"),
        ("charges", "charge"),
        ("to = \"door.vault", "to = \"door.valt"),
        ("\"unlock\"", "\"unlok\""),
    ];
    let level = slips.iter().fold(VAULT.to_owned(), |level, (right, wrong)| level.replace(right, wrong));
    let expected = [
        "2: unknown key `tickrate`; did you mean `tick_rate`?",
        "49: unknown key `charge`; did you mean `charges`?",
        "51: `unlok` is not a choice here; did you mean `unlock`?",
        "57: there is no prop `door.valt`; did you mean `door.vault`?",
        "71: there is no item `bras_key`; did you mean `brass_key`?",
        "82: unknown kind `staton`; did you mean `station`?",
    ];
    assert_eq!(problems(&level), expected);
}

#[test]
fn a_duplicate_id_names_both_places() {
    let level = "[[prop]]\nid = 'A'\nkind = 'relay'\n[[prop]]\nid = 'a '\nkind = 'relay'";
    assert_eq!(problems(level), ["5: two props have the id `a`; rename one (the first is at l.toml:2)"]);
}

#[test]
fn each_kind_of_mistake_names_its_cause() {
    let cases = [
        ("", "the level is empty"),
        ("name = 'cut", "1: "),
        ("name = \u{201c}a\u{201d}", "a curly quote"),
        ("name =\u{a0}'a'", "an unusual space"),
        ("n\0a\0", "save the file as UTF-8"),
        ("tick_rate = 0", "from 1 to 1000"),
        ("[prop]\nid = 'a'", "begin each with [[prop]]"),
        ("prop = [{ id = 'a' }]", "`kind` is missing"),
        ("prop = [{ kind = 'lever' }]", "did you mean `switch`?"),
        ("prop = [{ kind = 3 }]", "expected text in quotes, but found 3"),
        ("prop = [{ kind = 'door' }]", "needs a position"),
        ("prop = [{ kind = 'door', at = [1] }]", "[x, y] or [x, y, z]"),
        ("prop = [{ kind = 'door', at = [1, 2, 3, 4] }]", "at most 3 values"),
        ("prop = [{ kind = 'door', at = [1, 2e7] }]", "from the origin"),
        ("prop = [{ kind = 'door', at = [1, nan] }]", "expected a number between"),
        ("prop = [{ kind = 'door', at = [1, 2], size = [-1, 1] }]", "`size` must be at least 0"),
        ("prop = [{ kind = 'door', at = [1, 2], open_time = '-1s' }]", "is negative"),
        ("prop = [{ kind = 'relay', charges = 0 }]", "at least 1"),
        ("prop = [{ kind = 'relay', charges = 1.5 }]", "a whole number"),
        ("prop = [{ kind = 'pickup', at = [0, 0] }]", "gives nothing"),
        ("room = [{ id = 'a' }, { id = 'b' }]\nprop = [{ kind = 'door', at = [0, 0] }]", "needs `room`"),
        ("room = [{ id = 'a', tiles = [{ rows = ['#x'] }] }]", "'x' is not a tile"),
        ("item = [{ id = 'a' }]\nplayer.items = { a = 1, A = 2 }", "given twice"),
        ("item = [{ id = 'a', stack = 1 }]\nplayer.items = { a = 33 }", "need 33 slots"),
        ("item = [{ id = \"a\\u001b\" }]", "control character"),
        ("item = [{ id = 'a' }]\nrecipe = [{ id = 'r', outputs = [{ item = 'a', chance = 25 }] }]", "from 0 to 1"),
        ("{ \"name\": \"a\", \"name\": \"b\" }", "given twice"),
        ("{ \"prop\": [\n{", "2: "),
    ];
    for (level, words) in cases {
        assert!(problems(level).iter().any(|problem| problem.contains(words)), "{level}: {:?}", problems(level));
    }
}

#[test]
fn no_cut_or_damaged_level_panics() {
    let rules = Rules::standard();
    let mut refused = 0;
    for at in 0..VAULT.len() {
        for level in [VAULT[..at].to_owned(), format!("{}é{}", &VAULT[..at], &VAULT[at + 1..])] {
            if let Err(problems) = compile_level(&rules, Source::new("l.toml", &level)) {
                assert!(problems.to_string().contains("l.toml:"), "{problems}");
                refused += 1;
            }
        }
    }
    assert!(refused > VAULT.len());
}

#[test]
fn includes_merge_by_relative_path_and_problems_point_into_them() {
    let sandbox = Sandbox::new();
    let main = sandbox.write(
        "main.toml",
        "include = ['my parts/a.toml', 'my parts/b.json']\nplayer.slots = 3\nitem = [{ id = 'x' }]",
    );
    sandbox.write("my parts/a.toml", "include = 'b.json'\nplayer.speed = 2\nitem = [{ id = 'y' }]");
    sandbox.write("my parts/b.json", "{\"item\": [{\"id\": \"z\"}]}");
    let load = || load_level(&Rules::standard(), &main);
    assert_eq!(
        load().unwrap().content.hash(),
        hash("player = { slots = 3, speed = 2 }\nitem = [{ id = 'z' }, { id = 'y' }, { id = 'x' }]")
    );

    let cases = [
        ("{\n\"item\": [{\"id\": \"x\"}]}", "main.toml:3"),
        ("{\n\"player\": {\"slots\": 4}}", "already set to something else"),
        ("{\n\"include\": \"../main.toml\"}", "makes a loop"),
        ("{\n\"include\": \"gone.toml\"}", "gone.toml`: cannot read it"),
    ];
    for (text, words) in cases {
        sandbox.write("my parts/b.json", text);
        let problem = load().unwrap_err()[0].clone();
        assert!(
            problem.file.ends_with("b.json") && problem.line == Some(2) && problem.message.contains(words),
            "{problem}"
        );
    }
}

#[test]
fn a_file_past_the_size_or_nesting_limit_is_refused() {
    let sandbox = Sandbox::new();
    let huge = sandbox.write("huge.toml", "");
    std::fs::File::create(&huge).unwrap().set_len(tickwire_harness::files::MAX_FILE_BYTES as u64 + 1).unwrap();
    assert!(load_level(&Rules::standard(), &huge).unwrap_err()[0].message.contains("256 MiB"));
    for level in [
        format!("{{\"a\": {}", "[".repeat(100_000)),
        format!("a = {}", "[".repeat(100_000)),
        format!("a = {}", "{ a = ".repeat(100_000)),
        format!("a{} = 1", ".a".repeat(100_000)),
        format!("a = {}{}", "[".repeat(40), "]".repeat(40)),
    ] {
        assert_eq!(problems(&level), ["1: this nests more than 32 deep"]);
    }
    assert!(problems(&format!("name = '{0}' # {0}", "[.{".repeat(100))).is_empty());
}

/// The embedded level has every kind of prop, so a key that the hash leaves out shows here.
#[test]
fn changing_any_number_in_the_embedded_level_changes_its_hash() {
    let text = BUILTIN_LEVEL.lines().filter(|line| !line.starts_with('#')).collect::<Vec<_>>().join("\n");
    let original = hash(&text);
    let mut changed = 0;
    for (at, digit) in text.char_indices().filter(|(_, letter)| letter.is_ascii_digit()) {
        let level = format!("{}{}{}", &text[..at], if digit == '7' { 8 } else { 7 }, &text[at + 1..]);
        if let Ok(loaded) = compile_level(&Rules::standard(), Source::new("l.toml", &level)) {
            assert_ne!(loaded.content.hash(), original, "byte {at}");
            changed += 1;
        }
    }
    assert!(changed > 200);
}

#[test]
fn a_level_can_have_1024_files_32_deep_and_no_more() {
    let sandbox = Sandbox::new();
    let load = |text: String| load_level(&Rules::standard(), &sandbox.write("main.toml", text)).map(drop);
    for n in 0..1024 {
        sandbox.write(&format!("w{n}.toml"), "name = 'a'");
    }
    let wide = |count: u32| format!("include = {:?}", (0..count).map(|n| format!("w{n}.toml")).collect::<Vec<_>>());
    for n in 1..32 {
        sandbox.write(&format!("d{n}.toml"), format!("include = 'd{}.toml'", n - 1));
    }
    sandbox.write("d0.toml", "name = 'a'");
    let deep = |count: u32| format!("include = 'd{}.toml'", count - 1);
    for (most, more) in [(wide(1023), wide(1024)), (deep(31), deep(32))] {
        assert!(load(most).is_ok());
        assert!(load(more).unwrap_err()[0].message.contains("1024 files, 32 deep"));
    }
}

#[test]
fn a_levels_files_count_together_against_the_size_limit() {
    let sandbox = Sandbox::new();
    let text = "include = 'big.toml'";
    let big = std::fs::File::create(sandbox.write("big.toml", "")).unwrap();
    big.set_len((MAX_FILE_BYTES - text.len() + 1) as u64).unwrap();
    let found = load_level(&Rules::standard(), &sandbox.write("main.toml", text)).unwrap_err();
    assert!(found[0].message.contains("come to more than 256 MiB"));
}

#[test]
fn bytes_that_are_not_text_are_refused_at_their_line_with_the_encoding_that_was_read() {
    let wide = |unit: fn(u16) -> [u8; 2], last: &[u8]| -> Vec<u8> {
        "\u{feff}name = 'é'\r\n# ".encode_utf16().flat_map(unit).chain(last.iter().copied()).collect()
    };
    let sandbox = Sandbox::new();
    for (bytes, encoding) in [
        (b"name = 'a'\r\n# caf\xe9\n".to_vec(), "UTF-8"),
        (b"\xef\xbb\xbfname = 'a'\n# caf\xc3".to_vec(), "UTF-8"),
        (wide(u16::to_le_bytes, b"a"), "UTF-16LE"),
        (wide(u16::to_be_bytes, b"\xd8\x00\x00a"), "UTF-16BE"),
    ] {
        let problem = Source::read(&sandbox.write("l.toml", bytes)).unwrap_err();
        assert_eq!(problem.line, Some(2));
        assert_eq!(problem.message, format!("the text here is not {encoding}; save the file as UTF-8"));
    }
    let whole = Source::read(&sandbox.write("l.toml", wide(u16::to_be_bytes, b"\xff\xfd"))).unwrap();
    assert_eq!(whole.text(), "name = 'é'\n# \u{fffd}");
}
