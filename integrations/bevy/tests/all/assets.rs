//! Levels from the asset server.

use std::path::PathBuf;

use super::*;

const LEVEL: &str = "name = 'yard'\r\nscripts = ['..\\Rules\\yard.LUA']\r\nplayer = { items = { coin = 3 } }\r\nitem = [{ id = 'coin' }]\r\n";

fn project(name: &str, lua: &str) -> (App, PathBuf) {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    for (path, text) in [("levels/yard.toml", LEVEL), ("rules/yard.lua", lua)] {
        std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.join(path), text).unwrap();
    }
    let mut app = app_with(AssetPlugin { file_path: folder.display().to_string(), ..default() });
    let level = app.world().resource::<AssetServer>().load("levels/yard.toml");
    app.insert_resource(Start::alone(level));
    (app, folder)
}

#[track_caller]
fn run_until(app: &mut App, is_done: impl Fn(&mut App) -> bool) {
    for _ in 0..5000 {
        app.update();
        if is_done(app) {
            return;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    panic!("it never happened; failures: {:?}", app.world().resource::<Heard>().failures);
}

fn edit(app: &App, file: PathBuf, text: &str) {
    std::fs::write(file, text).unwrap();
    app.world().resource::<AssetServer>().reload("levels/yard.toml");
}

fn has_failed(app: &mut App) -> bool {
    !app.world().resource::<Heard>().failures.is_empty()
}

#[test]
fn an_edit_is_played_at_once_and_the_player_keeps_their_place() {
    let (mut app, folder) =
        project("edit", "on.start(function() for _, p in ipairs(players()) do p:give('coin') end end)");
    run_until(&mut app, |app| count(app, "player") == 1);
    let place =
        |app: &mut App| app.world_mut().query::<(&Transform, &Player)>().single(app.world()).unwrap().0.translation.x;
    walk_east(&mut app, 1.0);
    run_until(&mut app, |app| place(app) > 5.0);
    walk_east(&mut app, 0.0);
    let before = game(&mut app).inventory(0).unwrap();

    edit(&app, folder.join("levels/yard.toml"), &format!("{LEVEL}prop = [{{ kind = 'dor', at = [1, 1] }}]"));
    run_until(&mut app, has_failed);
    assert!(app.world().resource::<Heard>().failures[0].contains("`door`") && place(&mut app) > 5.0);

    edit(&app, folder.join("levels/yard.toml"), &format!("{LEVEL}prop = [{{ kind = 'door', at = [1, 1] }}]"));
    run_until(&mut app, |app| count(app, "door") == 1);
    assert!(place(&mut app) > 5.0);
    assert_eq!(game(&mut app).inventory(0).unwrap(), before);
    assert_mirrored(&mut app);
}

#[test]
fn a_level_that_begins_with_an_error_is_played_once_it_is_mended() {
    let (mut app, folder) = project("mend", "on.strat(function() end)");
    run_until(&mut app, has_failed);
    app.update();
    assert!(matches!(&app.world().resource::<Heard>().failures[..], [only] if only.contains("yard.lua")));
    edit(&app, folder.join("rules/yard.lua"), "on.start(function() end)");
    run_until(&mut app, |app| count(app, "player") == 1);
}

#[test]
fn a_missing_level_is_named() {
    let mut app = app();
    let level = app.world().resource::<AssetServer>().load("nowhere.toml");
    app.insert_resource(Start::host(level, playing(&[0])));
    run_until(&mut app, has_failed);
    assert!(app.world().resource::<Heard>().failures[0].contains("nowhere.toml"));
    assert!(!app.world().contains_resource::<Start>());
}

#[test]
fn edits_follow_a_change_of_level_and_a_recording_goes_on() {
    let mut app = app();
    let compiled =
        |text: &str| Level::load(&Rules::standard(), &[LevelFile { path: "a.toml".into(), bytes: text.into() }]);
    let first = crypt(&mut app);
    let second = app.world_mut().resource_mut::<Assets<LevelAsset>>().add(LevelAsset(compiled("name = 'b'")));
    app.insert_resource(Start::alone(first.clone()));
    app.update();
    game(&mut app).start_recording().unwrap();
    game(&mut app).change_level(&compiled("name = 'b'").unwrap(), 0).unwrap();
    run_until(&mut app, |app| count(app, "plate") == 0);
    for (handle, name, played) in [(&first, "name = 'a2'", "b"), (&second, "name = 'b2'", "b2")] {
        app.world_mut().resource_mut::<Assets<LevelAsset>>().insert(handle, LevelAsset(compiled(name))).unwrap();
        (0..3).for_each(|_| app.update());
        assert_eq!(game(&mut app).current_level().unwrap().name(), played);
    }
    assert!(game(&mut app).finish_recording().is_ok());
}

#[test]
fn the_example_s_level_has_no_problems() {
    let file = LevelFile { path: "keep.toml".into(), bytes: include_bytes!("../../examples/assets/keep.toml").into() };
    assert_eq!(Level::check(&Rules::standard(), &[file]).unwrap(), []);
}

#[test]
fn a_start_goes_on_from_a_saved_game_and_one_that_was_not_read_leaves_the_match_running() {
    let mut app = app();
    let level = crypt(&mut app);
    let place = |app: &mut App| {
        let player =
            game(app).world().unwrap().actors().find(|it| it.0 == tickwire_sim::PlayerId(0).into()).map(|it| *it.1);
        player.unwrap().position
    };
    app.insert_resource(Start::alone(level.clone()));
    app.update();
    let start = place(&mut app);
    walk_east(&mut app, -1.0);
    run_until(&mut app, |app| place(app) != start);
    let saved = game(&mut app).save().unwrap();
    app.insert_resource(Start::alone(level.clone()).with_saved_game(Vec::new()));
    run_until(&mut app, has_failed);
    assert_ne!(place(&mut app), start);

    app.world_mut().remove_resource::<Match>();
    app.insert_resource(Start::alone(level).with_saved_game(saved));
    app.update();
    assert_ne!(place(&mut app), start);
}
