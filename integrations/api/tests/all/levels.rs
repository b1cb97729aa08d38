//! Levels from bytes.

use super::*;

fn load(files: &[LevelFile]) -> Result<Level> {
    Level::load(&Rules::standard(), files)
}

#[test]
fn files_find_each_other_however_they_are_named_and_saved() {
    let props = "scripts = ['../rules.lua']\nprop = [{ id = 'lever', kind = 'switch', at = [1, 0] }]";
    let lua = "on.use('lever', function() facts.pulled = 1 end)";
    let plain = [
        file("main.toml", "name = 'a'\ninclude = 'parts/props.toml'"),
        file("parts/props.toml", props),
        file("rules.lua", lua),
    ];
    let wide = |text: &str| [0xff, 0xfe].into_iter().chain(text.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let awkward = [
        file("Assets\\main.toml", "\u{feff}name = 'a'\r\ninclude = ['.\\Parts\\Props.toml', 'parts/props.toml']"),
        LevelFile { path: "Assets/parts/props.toml".into(), bytes: wide(props) },
        file("Assets/./rules.lua", lua),
    ];
    assert_eq!(load(&awkward).unwrap().hash(), load(&plain).unwrap().hash());
}

#[test]
fn a_file_that_was_not_given_is_not_looked_for_on_disk() {
    let error = load(&[file("main.toml", "include = 'Cargo.toml'")]).unwrap_err();
    assert!(
        error.kind == ErrorKind::BadLevel && error.message.contains("not among the files that were given"),
        "{error}"
    );
    assert_eq!(kind(load(&[])), ErrorKind::BadArgument);
}

#[test]
fn problems_have_their_file_and_line() {
    let check = |text| {
        Level::check(&Rules::standard(), &[file("a.toml", "name = 'a'\ninclude = 'b.toml'"), file("b.toml", text)])
    };
    let found = |text| check(text).unwrap().into_iter().map(|it| (it.is_error, it.path, it.line)).collect::<Vec<_>>();
    assert_eq!(found("\nprop = [{ kind = 'dor', at = [1, 0] }]"), [(true, "b.toml".into(), 2)]);
    assert_eq!(found("prop = [{ kind = 'door', at = [9, 0], locked = true }]"), [(false, "b.toml".into(), 1)]);
}

#[test]
fn rooms_have_their_walls_and_slopes() {
    let solids = "[{ from = [1, 2], to = [3, 4], top = 2 }, { from = [5, 0], to = [9, 1], top = 1, slope = 'east' }]";
    let rooms = level(&format!("room = [{{ id = 'b', solids = {solids} }}, {{ id = 'a' }}]")).rooms();
    assert_eq!((&*rooms[0].key, rooms[0].solids.len()), ("a", 0));
    assert_eq!(rooms[1].solids[0].corners[2], Vec3 { x: 3.0, y: 4.0, z: 2.0 });
    assert!(rooms[1].solids[1].corners.iter().all(|corner| corner.z == (corner.x - 5.0) / 4.0));
}

#[test]
fn a_file_says_which_others_it_needs() {
    let named = |text| Level::dependencies(&file("a.toml", text));
    assert_eq!(named("Include = 'parts\\b.toml'\nscripts = ['a.lua', 'b.lua']"), ["parts/b.toml", "a.lua", "b.lua"]);
    assert!(named("on.start(function() end)").is_empty());
}
