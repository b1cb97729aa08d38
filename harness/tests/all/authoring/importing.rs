//! Small maps to import, and what the `import` command does with files.

use serde_json::{Value as Json, json};
use tickwire_harness::files::Source;
use tickwire_harness::import::{Imported, import};
use tickwire_sim::{Content, Rules};

use crate::cli::{Sandbox, words};

/// A map of 8 by 4 cells of 16 pixels.
pub fn tmx(inside: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<map orientation='orthogonal' width='8' height='4' tilewidth='16' tileheight='16'>\n{inside}</map>"
    )
}

/// Objects as a class and `name:type=value` properties. They have the ids 1, 2, 3 and stand in a row.
pub fn objects(all: &[&str]) -> String {
    let property = |written: &str| {
        let (name, value) = written.split_once('=').unwrap();
        let (name, kind) = name.split_once(':').unwrap_or((name, "string"));
        format!("<property name='{name}' type='{kind}' value='{value}'/>")
    };
    let object = |(written, id): (&&str, u32)| {
        let (class, properties) = written.split_once(' ').unwrap_or((written, ""));
        let properties: String = properties.split_whitespace().map(property).collect();
        format!(
            "<object id='{id}' type='{class}' x='{}' y='0' width='16' height='16'><properties>{properties}</properties></object>",
            id * 16
        )
    };
    tmx(&format!("<objectgroup name='things'>{}</objectgroup>", all.iter().zip(1..).map(object).collect::<String>()))
}

/// An empty mapping stands for a guess.
pub fn try_import(sandbox: &Sandbox, name: &str, text: impl AsRef<[u8]>, mapping: &str) -> Result<Imported, String> {
    let mapping = (!mapping.is_empty()).then(|| Source::new("m.toml", mapping));
    import(&Rules::standard(), &[sandbox.write(name, text)], mapping, "l.toml".as_ref())
        .map_err(|problems| problems.to_string())
}

#[track_caller]
pub fn imported(text: &str, mapping: &str) -> Imported {
    try_import(&Sandbox::new(), "map", text, mapping).unwrap_or_else(|why| panic!("{why}"))
}

/// Several maps, by name.
#[track_caller]
pub fn imported_together(maps: &[(&str, String)], mapping: &str) -> Imported {
    let sandbox = Sandbox::new();
    let files: Vec<_> = maps.iter().map(|(name, text)| sandbox.write(&format!("{name}.tmx"), text)).collect();
    let mapping = (!mapping.is_empty()).then(|| Source::new("m.toml", mapping));
    import(&Rules::standard(), &files, mapping, "l.toml".as_ref()).unwrap_or_else(|why| panic!("{why}"))
}

/// Each solid's left, bottom, right and top.
pub fn boxes(level: &Imported) -> Vec<[f64; 4]> {
    let solids = level.loaded.content.solids().iter();
    solids.map(|(_, it)| [it.min.x, it.min.y, it.max.x, it.max.y].map(|edge| edge.to_f64())).collect()
}

/// Each wire as `source>target`.
pub fn wires(content: &Content) -> Vec<String> {
    let name = |prop| content.prop_id(prop).unwrap();
    content
        .props()
        .flat_map(|prop| content.wires(prop).map(move |wire| format!("{}>{}", name(prop), name(wire.to.get()))))
        .collect()
}

#[track_caller]
pub fn assert_has(level: &Imported, lines: &[&str]) {
    for line in lines {
        assert!(level.text.contains(line), "no {line} in\n{}", level.text);
    }
}

const HALL: [&str; 5] = ["PlayerStart", "Lever target:object=3", "IronDoor", "Key colour=red", "Fern height:int=2"];

#[test]
fn a_guess_is_written_beside_the_level_and_gives_the_same_level_again() {
    let sandbox = Sandbox::new();
    sandbox.write("my maps/hall.tmx", objects(&HALL));
    let report = sandbox.json(&["import", "my maps/hall.tmx", "-o", "out/l.toml"], 0);
    assert_eq!((&report["props"], &report["wires"]), (&json!({ "door": 1, "pickup": 1, "switch": 1 }), &json!(1)));
    assert_eq!(report["skipped"], json!([{ "what": "entity `Fern`: not mapped", "count": 1 }]));
    sandbox.run(&["import", "my maps/hall.tmx", "--map", "out/l.map.toml", "-o", "again.toml"], 0);
    assert_eq!(sandbox.read("out/l.toml"), sandbox.read("again.toml"));
    assert_eq!(sandbox.json(&words("check again.toml"), 0)["content_hash"], report["content_hash"]);
}

#[test]
fn an_edited_guess_is_kept_and_an_untouched_one_is_renewed() {
    let sandbox = Sandbox::new();
    let guess = |classes: &[&str]| {
        sandbox.write("a.tmx", objects(classes));
        let (_, warnings) = sandbox.run(&words("import a.tmx -o l.toml"), 0);
        (String::from_utf8(sandbox.read("l.map.toml")).unwrap(), warnings)
    };
    assert!(!guess(&["door"]).0.contains("chest"));
    let edited = guess(&["door", "chest"]).0.replace("container", "plain");
    assert!(edited.contains("[entity.chest]"));
    sandbox.write("l.map.toml", &edited);
    let (kept, warnings) = guess(&["door"]);
    assert!(kept == edited && warnings.contains("pass `--map l.map.toml`"));
}

#[test]
fn a_failed_import_changes_no_file() {
    let sandbox = Sandbox::new();
    let map = objects(&HALL);
    sandbox.write("a.tmx", &map);
    sandbox.write("cut.tmx", &map[..200]);
    sandbox.write("other.json", "{\"name\": 1}");
    sandbox.write("l.toml", "old");
    for (line, cause) in [
        ("import a.tmx -o a.tmx", "would destroy it"),
        ("import cut.tmx -o l.toml", "cut.tmx:3"),
        ("import other.json -o l.toml", "not an LDtk project"),
        ("import gone.tmx -o l.toml", "cannot read it"),
        ("import a.tmx --map l.toml -o l.toml", "l.toml:1"),
    ] {
        let report: Json = sandbox.json(&words(line), 2);
        assert!(report["error"].as_str().unwrap().contains(cause), "{report}");
    }
    assert_eq!((sandbox.read("a.tmx"), sandbox.read("l.toml")), (map.into(), b"old".into()));
}

#[test]
fn a_saved_game_holds_when_the_map_is_edited_and_imported_again() {
    let sandbox = Sandbox::new();
    let before = objects(&HALL);
    sandbox.write("a.tmx", &before);
    sandbox.write("s", "1 p0 use switch.2\n60 expect door.3 is open");
    sandbox.run(&words("import a.tmx -o l.toml"), 0);
    sandbox.run(&words("run l.toml --script s --save game.save"), 0);

    let added = "<object id='9' type='IronDoor' x='96' y='32' width='16' height='16'/><object id='1'";
    sandbox.write(
        "a.tmx",
        before.replace("<object id='1'", added).replace("x='48'", "x='112'").replace("IronDoor", "OakDoor"),
    );
    sandbox.run(&words("import a.tmx -o l.toml"), 0);
    let props = &sandbox.json(&words("run l.toml --load game.save --ticks 1 --state"), 0)["props"];
    assert_eq!([&props["door.3"]["state"], &props["door.9"]["state"]], ["open", "closed"]);
}

#[test]
fn an_editors_text_stays_text_in_the_level_and_the_guess() {
    let odd = "a&quot;&#10;[[prop]]&#13;\\&#x202e;${x}";
    let level = imported(&objects(&[&format!("{odd}Sign {odd}=1"), &format!("Item type={odd}"), odd]), "");
    assert_eq!(level.loaded.content.props().len(), 2);
    assert!(![level.text, level.guess.unwrap()].iter().any(|text| text.contains(['\r', '\u{202e}'])));
}

#[test]
fn an_import_reads_at_most_16384_files_and_256_mib() {
    let sandbox = Sandbox::new();
    let map = sandbox.write("a.tmx", tmx(""));
    let big = sandbox.write("big.tmx", "");
    std::fs::File::create(&big).unwrap().set_len(tickwire_harness::files::MAX_FILE_BYTES as u64).unwrap();
    for files in [vec![map.as_path(); 16_385], vec![map.as_path(), big.as_path()]] {
        let why = import(&Rules::standard(), &files, None, "l.toml".as_ref()).err().unwrap().to_string();
        assert!(why.contains("16384 files and 256 MiB in all"), "{why}");
    }
}
