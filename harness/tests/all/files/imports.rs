//! `import` over a level that is there already.

use super::{error_of, make_read_only};
use crate::authoring::importing::objects;
use crate::cli::{Sandbox, words};

const IMPORT: &str = "import a.tmx -o l.toml";

/// What version 0.1.0 made of a map with one door.
const RELEASED: &str = include_str!("released.toml");

fn level(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.read("l.toml")).unwrap()
}

fn with_level(text: &str, classes: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.tmx", objects(classes));
    sandbox.write("l.toml", text);
    sandbox
}

#[test]
fn an_import_replaces_its_own_level_until_that_is_edited() {
    let sandbox = with_level("", &["door"]);
    sandbox.run(&words(IMPORT), 0);
    sandbox.write("l.toml", level(&sandbox).replace('\n', "\r\n"));
    sandbox.write("a.tmx", objects(&["door", "door"]));
    assert_eq!(sandbox.json(&words(IMPORT), 0)["props"]["door"], 2);

    let own = level(&sandbox);
    for edited in [own.replace("door.2", "gate"), format!("{own}# Mind the gap.\n"), format!("# Mine\n{own}")] {
        sandbox.write("l.toml", &edited);
        assert!(error_of(&sandbox, IMPORT).contains("edited since `import` wrote it"));
        assert_eq!(level(&sandbox), edited);
    }
    sandbox.run(&words(&format!("{IMPORT} --force")), 0);
    assert_eq!(level(&sandbox), own);
    assert_eq!(sandbox.names(""), ["a.tmx", "l.map.toml", "l.toml"]);
}

#[test]
fn a_level_that_someone_wrote_is_kept_even_if_it_cannot_be_read() {
    let sandbox = with_level("", &["door"]);
    for level in [&b"name = 'cafe'"[..], b"name = 'caf\xe9'"] {
        sandbox.write("l.toml", level);
        assert!(error_of(&sandbox, IMPORT).contains("`import` did not write it"));
        assert_eq!(sandbox.read("l.toml"), level);
    }
}

#[test]
fn a_read_only_level_or_guess_is_kept() {
    let sandbox = with_level("", &["door"]);
    sandbox.run(&words(IMPORT), 0);
    let guess = sandbox.read("l.map.toml");
    sandbox.write("a.tmx", objects(&["door", "chest"]));
    make_read_only(&sandbox, "l.map.toml");
    assert!(sandbox.run(&words(IMPORT), 0).1.contains("l.map.toml is read-only"));
    assert_eq!(sandbox.read("l.map.toml"), guess);
    make_read_only(&sandbox, "l.toml");
    assert!(error_of(&sandbox, IMPORT).contains("read-only"));
}

#[test]
fn a_level_from_before_checksums_is_replaced_if_its_map_still_gives_it() {
    let sandbox = with_level(RELEASED, &["door"]);
    sandbox.run(&words(IMPORT), 0);
    assert_ne!(level(&sandbox), RELEASED);
    assert_eq!(sandbox.names(""), ["a.tmx", "l.map.toml", "l.toml"]);
}

#[test]
fn a_level_from_before_checksums_whose_map_has_changed_is_replaced_and_a_copy_kept() {
    let sandbox = with_level(RELEASED, &["door", "door"]);
    assert!(sandbox.run(&words(IMPORT), 0).1.contains("a copy of it is kept as l.toml.old"));
    assert!(level(&sandbox).contains("door.2") && sandbox.read("l.toml.old") == RELEASED.as_bytes());
}

#[test]
fn a_level_from_before_checksums_that_shows_an_edit_is_kept() {
    for edited in
        [format!("{RELEASED}# Mind the gap.\n"), format!("{RELEASED}\n[[prop]]\nid = \"mine\"\nkind = \"relay\"\n")]
    {
        let sandbox = with_level(&edited, &["door"]);
        assert!(error_of(&sandbox, IMPORT).ends_with("pass --force"));
        assert_eq!(level(&sandbox), edited);
    }
}

#[test]
fn a_level_from_before_checksums_keeps_its_ids_and_places_when_its_map_grows_and_gains_another() {
    let sandbox = with_level(RELEASED, &[]);
    sandbox.write("a.tmx", objects(&["door"]).replace("height='4'", "height='9'"));
    sandbox.write("b.tmx", objects(&["door"]));
    sandbox.run(&words("import b.tmx a.tmx -o l.toml"), 0);
    let door = "id = \"door.1\"\nkind = \"door\"\nroom = \"a\"\nat = [1.5, 3.5]";
    assert!(level(&sandbox).contains(door) && level(&sandbox).contains("name = \"a\""), "{}", level(&sandbox));
}
