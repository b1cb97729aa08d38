//! A file of the wrong kind.

use super::{KINDS, error_of, with_every_kind};
use crate::cli::{Sandbox, words};

#[test]
fn every_command_names_the_kind_of_a_wrong_file_and_what_takes_it() {
    let sandbox = with_every_kind();
    let takers = [
        "`check`",
        "`run --script`",
        "`import` takes",
        "`import --map`",
        "`World::restore`",
        "`verify`",
        "`diff` takes",
        "`run --load`",
        "browser",
        "`diff` and `view`",
    ];
    for (command, takes) in [
        ("check FILE", "level"),
        ("run FILE --ticks 1", "level"),
        ("run level --script FILE", "script"),
        ("soak level --script FILE", "script"),
        ("run level --ticks 1 --load FILE", "save"),
        ("play level --load FILE", "save"),
        ("verify FILE", "replay"),
        ("inspect FILE", "replay"),
        ("why FILE lever", "replay"),
        ("view FILE", "replay report"),
        ("diff FILE", "replay report log"),
        ("diff replay FILE", "replay report log"),
        ("import FILE -o new.toml", "editor"),
        ("import editor --map FILE -o new.toml", "mapping level"),
    ] {
        for ((file, noun), taker) in KINDS.into_iter().zip(takers).filter(|((file, _), _)| !takes.contains(file)) {
            let error = error_of(&sandbox, &command.replace("FILE", file));
            assert!(
                error.starts_with(&format!("{file}: this is {noun}")) && error.contains(taker),
                "{command}: {error}"
            );
        }
    }
    assert_eq!(error_of(&sandbox, "diff notes"), "notes: this is not a desync report, a replay or a hash log");
}

#[test]
fn an_included_file_and_a_level_given_as_a_mapping_are_named_too() {
    let sandbox = with_every_kind();
    for (file, noun) in &KINDS[1..] {
        sandbox.write("outer.toml", format!("name = 'outer'\ninclude = '{file}'"));
        let error = error_of(&sandbox, "check outer.toml");
        assert!(error.contains(file) && error.contains(&format!("this is {noun}")), "{error}");
    }
    sandbox.write("rooms.toml", "[[room]]\nid = 'hall'");
    assert!(error_of(&sandbox, "import editor --map rooms.toml -o new.toml").contains("a level and not a mapping"));
}

#[test]
fn a_kind_shows_through_a_files_encoding_and_a_broken_file_keeps_its_own_error() {
    let sandbox = Sandbox::new();
    let utf16: Vec<u8> = "\u{feff}# Test\r\nNEVER p0 in hall".encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("wide", utf16);
    sandbox.write("json", "{ \"prop\" : [] }");
    sandbox.write("project", "{ \"jsonVersion\": \"1.5.3\", \"levels\": [{ \"name\": 1 }] }");
    sandbox.write("broken", "name = 'a'\n1 p0 use lever");
    assert!(error_of(&sandbox, "verify wide").contains("this is a script"));
    assert!(error_of(&sandbox, "verify json").contains("this is a level"));
    assert!(error_of(&sandbox, "check project").contains("this is an LDtk or Tiled file"));
    assert!(sandbox.run(&words("check broken"), 2).1.contains("broken:2"));
}
