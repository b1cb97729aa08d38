//! `import` over a level that is there already.

use std::fs::File;
use std::time::{Duration, SystemTime};

use super::{error_of, make_read_only};
use crate::authoring::importing::objects;
use crate::cli::{Sandbox, words};

const IMPORT: &str = "import a.tmx -o l.toml";

/// What version 0.1.0 made of a map with one door.
const RELEASED: &str = include_str!("released.toml");

fn level(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.read("l.toml")).unwrap()
}

/// A level, and its map as it was saved so many seconds later.
fn with_level(text: &str, classes: &[&str], seconds_later: i64) -> Sandbox {
    let sandbox = Sandbox::new();
    let files = [sandbox.write("l.toml", text), sandbox.write("a.tmx", objects(classes))];
    for (path, seconds) in files.iter().zip([0, seconds_later]) {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs((1_000_000_000 + seconds) as u64);
        File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
    }
    sandbox
}

#[test]
fn an_import_replaces_its_own_level_until_that_is_edited() {
    let sandbox = with_level("", &["door"], 0);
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
    let sandbox = with_level("", &["door"], 0);
    for level in [&b"name = 'cafe'"[..], b"name = 'caf\xe9'"] {
        sandbox.write("l.toml", level);
        assert!(error_of(&sandbox, IMPORT).contains("`import` did not write it"));
        assert_eq!(sandbox.read("l.toml"), level);
    }
}

#[test]
fn a_read_only_level_or_guess_is_kept() {
    let sandbox = with_level("", &["door"], 0);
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
    let sandbox = with_level(RELEASED, &["door"], -60);
    sandbox.run(&words(IMPORT), 0);
    assert_ne!(level(&sandbox), RELEASED);
    assert_eq!(sandbox.names(""), ["a.tmx", "l.map.toml", "l.toml"]);
}

#[test]
fn a_level_from_before_checksums_whose_map_has_changed_is_replaced_and_a_copy_kept() {
    let sandbox = with_level(RELEASED, &["door", "door"], 60);
    assert!(sandbox.run(&words(IMPORT), 0).1.contains("a copy of it is kept as l.toml.old"));
    assert!(level(&sandbox).contains("door.2") && sandbox.read("l.toml.old") == RELEASED.as_bytes());
}

#[test]
fn a_level_from_before_checksums_that_shows_an_edit_is_kept() {
    for (edited, seconds_later) in [
        (RELEASED.replace("door.1", "gate"), -60),
        (format!("{RELEASED}# Mind the gap.\n"), 60),
        (format!("{RELEASED}\n[[prop]]\nid = \"mine\"\nkind = \"relay\"\n"), 60),
    ] {
        let sandbox = with_level(&edited, &["door"], seconds_later);
        assert!(error_of(&sandbox, IMPORT).ends_with("pass --force"));
        assert_eq!(level(&sandbox), edited);
    }
}
