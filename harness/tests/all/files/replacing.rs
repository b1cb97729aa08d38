//! What an output may replace, and what it may not.

use serde_json::json;

use super::{KINDS, LEVER, error_of, make_read_only, with_every_kind};
use crate::cli::{Sandbox, words};

/// Each way to write a file under a name of the user's, with the file that is of that kind.
const WRITERS: [(&str, &str); 4] = [
    ("run builtin --ticks 2 --record", "replay"),
    ("run builtin --ticks 2 --hashes", "log"),
    ("run builtin --ticks 2 --save", "save"),
    ("view tickwire-out/demo.twr -o", "page"),
];

#[test]
fn an_output_replaces_only_a_file_of_its_own_kind() {
    let sandbox = with_every_kind();
    let names = sandbox.names("");
    let others = [
        ("host --bot --listen 127.0.0.1:0 --ticks 1 --record", "replay"),
        ("play --save", "save"),
        ("import tickwire-out/map -o", "level"),
    ];
    sandbox.write("tickwire-out/map", super::MAP);
    for (command, own) in WRITERS.into_iter().chain(others) {
        for file in KINDS.map(|kind| kind.0).into_iter().chain(["notes"]).filter(|&file| file != own) {
            let before = sandbox.read(file);
            let error = error_of(&sandbox, &format!("{command} {file}"));
            assert!(error.starts_with(file) && error.ends_with("pass --force"), "{command}: {error}");
            assert_eq!(sandbox.read(file), before, "{command} {file}");
        }
    }
    for (command, own) in WRITERS {
        let before = sandbox.read(own);
        sandbox.run(&words(&format!("{command} {own}")), 0);
        assert_ne!(sandbox.read(own), before, "{command}");
    }
    assert_eq!(sandbox.names(""), names);
}

#[test]
fn a_recording_does_not_replace_a_level_that_the_command_never_read() {
    let sandbox = Sandbox::new();
    sandbox.write("level.toml", LEVER);
    assert_eq!(
        error_of(&sandbox, "run builtin --ticks 5 --record level.toml"),
        "level.toml: this is a level and not a replay, so it is kept; choose another name, or pass --force"
    );
    assert_eq!(sandbox.read("level.toml"), LEVER.as_bytes());
}

#[test]
fn a_save_does_not_replace_an_included_file_even_an_empty_one() {
    let sandbox = Sandbox::new();
    sandbox.write("level.toml", "name = 'outer'\ninclude = ['part.toml']");
    for part in [LEVER, "# To come.", ""] {
        sandbox.write("part.toml", part);
        sandbox.run(&words("run level.toml --ticks 5 --save part.toml"), 2);
        assert_eq!(sandbox.read("part.toml"), part.as_bytes());
    }
}

#[test]
fn force_replaces_a_read_only_file_or_another_kind_but_never_the_commands_own_input() {
    let sandbox = with_every_kind();
    for (command, own) in WRITERS {
        let before = sandbox.read(own);
        make_read_only(&sandbox, own);
        assert!(error_of(&sandbox, &format!("{command} {own}")).contains("read-only"));
        assert_eq!(sandbox.read(own), before);
        sandbox.write("notes", "Things to do");
        for file in [own, "notes"] {
            sandbox.run(&words(&format!("{command} {file} --force")), 0);
        }
        assert!(sandbox.read(own) != before && sandbox.read(own) == sandbox.read("notes"), "{command}");
    }
    assert!(error_of(&sandbox, "run level --ticks 1 --save level --force").contains("would destroy it"));
    sandbox.write("first.script", "mine");
    sandbox.run(&words("new first --force"), 0);
    sandbox.run(&words("run first.toml --script first.script"), 0);
    for command in ["demo", "import", "soak", "play", "host", "join"] {
        assert!(sandbox.run(&["help", command], 0).0.contains("--force"), "{command}");
    }
}

#[test]
fn a_second_desync_at_the_same_tick_gets_reports_of_its_own() {
    let sandbox = Sandbox::new();
    let demo = |more: &str| {
        let mut found = sandbox.json(&words(&format!("demo --peers 2 --ticks 30 --plant-desync 9 {more}")), 1);
        found["desync"]["report"].take().as_str().unwrap().replace('\\', "/")
    };
    let first = demo("--seed 0");
    let evidence = sandbox.read(&first);
    assert_eq!(
        [&first, &demo("--seed 5"), &demo("--seed 6")],
        ["", "-2", "-3"].map(|number| format!("tickwire-out/desync-9-peer0{number}.twd")).each_ref()
    );
    assert_eq!(sandbox.read(&first), evidence);
    assert_eq!(sandbox.json(&words("diff tickwire-out/desync-9-peer1-2.twd"), 1)["first_bad_tick"], 9);
    assert!(demo("--seed 7 --force") == first && sandbox.read(&first) != evidence);
    assert_eq!(sandbox.names("tickwire-out").len(), 7);
}

#[test]
fn a_soak_keeps_an_earlier_script_and_suggests_its_new_one() {
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", LEVER);
    sandbox.write("l.script", "never lever is on");
    sandbox.write("out/soak-0.script", "1 p0 use lever # the first failure");
    let failure = &sandbox.json(&words("soak l.toml --ticks 200 --seeds 1 --bots 1 --out out"), 1)["failure"];
    assert!(failure["script"].as_str().unwrap().ends_with("soak-0-2.script"), "{failure}");
    assert_eq!(failure["run"][3], failure["script"]);
    assert_eq!(sandbox.read("out/soak-0.script"), b"1 p0 use lever # the first failure");
}

#[test]
fn a_documented_name_goes_to_the_newest_of_its_kind_and_is_left_to_anything_else() {
    let sandbox = Sandbox::new();
    for ticks in [5, 6] {
        sandbox.run(&words(&format!("demo --peers 1 --ticks {ticks} --out out")), 0);
        sandbox.run(&words("view out/demo.twr"), 0);
    }
    assert_eq!(sandbox.names("out"), ["demo.html", "demo.twr"]);
    assert_eq!(sandbox.json(&words("inspect out/demo.twr"), 0)["tick"], 6);

    sandbox.write("out/demo.html", "<!doctype html><title>My page</title>");
    assert!(sandbox.run(&words("view out/demo.twr"), 0).0.contains("demo-2.html"));
    make_read_only(&sandbox, "out/demo.twr");
    assert!(sandbox.run(&words("demo --peers 1 --ticks 7 --out out"), 0).0.contains("demo-2.twr"));
    assert_eq!(sandbox.read("out/demo.html"), b"<!doctype html><title>My page</title>");
    let ticks = ["out/demo.twr", "out/demo-2.twr"].map(|replay| sandbox.json(&["inspect", replay], 0)["tick"].take());
    assert_eq!(json!(ticks), json!([6, 7]));
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_the_first_tick() {
    let sandbox = Sandbox::new();
    sandbox.write("l.toml", LEVER);
    sandbox.write("l.script", "1 p0 use lever\n1 expect lever is off");
    sandbox.write("folder/file", "");
    for option in ["--save", "--record", "--hashes"] {
        for path in ["nowhere/x", "folder", "new/", "folder/file/x"] {
            let (_, err) = sandbox.run(&words(&format!("run l.toml --script l.script --events {option} {path}")), 2);
            assert!(err.starts_with(&format!("error: {path}: cannot write it")) && err.lines().count() == 1, "{err}");
        }
    }
    for command in ["soak l.toml", "demo", "host --bot --listen 127.0.0.1:0 --ticks 1"] {
        let (out, err) = sandbox.run(&words(&format!("{command} --out folder/file/out")), 2);
        assert!(out.is_empty() && err.starts_with("error: folder/file/out: cannot"), "{command}: {err}");
    }
    assert_eq!(sandbox.names(""), ["folder", "l.script", "l.toml"]);
}

#[test]
#[cfg(unix)]
fn a_link_and_a_files_permissions_outlast_its_replacement() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = Sandbox::new();
    sandbox.write("l.toml", LEVER);
    symlink("l.toml", sandbox.path("to-level")).unwrap();
    symlink("real.save", sandbox.path("to-save")).unwrap();
    assert!(error_of(&sandbox, "run builtin --ticks 1 --save to-level").contains("this is a level"));
    assert!(error_of(&sandbox, "run l.toml --ticks 1 --save to-save --record real.save").contains("would destroy"));
    sandbox.run(&words("run l.toml --ticks 1 --save to-save"), 0);
    std::fs::set_permissions(sandbox.path("real.save"), PermissionsExt::from_mode(0o600)).unwrap();
    sandbox.run(&words("run l.toml --ticks 1 --load real.save --save to-save --hashes /dev/null"), 0);
    assert!(sandbox.path("to-save").is_symlink());
    assert_eq!(sandbox.path("real.save").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
