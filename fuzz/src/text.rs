//! Files that people and editors write.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::{env, fs, process};

use tickwire_harness::files::{BUILTIN_LEVEL, Diagnostics, Loaded, Source, check_level, compile_level};
use tickwire_harness::script::Script;
use tickwire_sim::{Content, Rules, World};

use crate::playing::exercise;

pub(crate) static RULES: LazyLock<Rules> = LazyLock::new(Rules::standard);
pub(crate) static FOUNDRY: LazyLock<Arc<Content>> =
    LazyLock::new(|| compile_level(&RULES, Source::new("builtin", BUILTIN_LEVEL)).expect("it compiles").content);

/// Messages are printed, since placing one in its file can go wrong too.
fn play(outcome: Result<Loaded, Diagnostics>) {
    match outcome {
        Ok(Loaded { content, warnings, .. }) => {
            drop(warnings.to_string());
            let reloaded = RULES.load(content.as_bytes()).expect("a level's own bytes load");
            assert_eq!(reloaded.hash(), content.hash());
            exercise(World::with_seats(content, 0, 3), &[]);
        }
        Err(problems) => assert!(!problems.to_string().is_empty()),
    }
}

/// A file of this process's own.
fn stored(name: &str, bytes: &[u8]) -> PathBuf {
    let folder = env::temp_dir().join(format!("tickwire-fuzz-{}", process::id()));
    fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(name), bytes)).expect("there is room for a file");
    folder.join(name)
}

/// Text as it is read from a file, so in UTF-16 too.
fn read(name: &str, bytes: &[u8]) -> Option<Source> {
    Source::read(&stored(name, bytes)).map_err(|problem| problem.to_string()).ok()
}

/// A level in TOML or JSON. One in four is included by another.
pub fn level(bytes: &[u8]) {
    const OUTER: &[u8] = b"include = ['level.toml']\nitem = [{ id = 'gem' }]\nplayer.slots = 9";
    // Its own includes and scripts could name any file on the machine.
    let inner = read("level.toml", bytes).filter(|source| {
        let text = source.text().to_ascii_lowercase();
        !text.contains("include") && !text.contains("scripts")
    });
    let source =
        inner.and_then(|inner| if bytes.len().is_multiple_of(4) { read("outer.toml", OUTER) } else { Some(inner) });
    source.into_iter().for_each(|source| play(check_level(&RULES, source)));
}

/// A Lua file for the corpus's level that has something for every call.
pub fn lua(bytes: &[u8]) {
    let level = Source::new("level.toml", include_str!("../../corpus/files/rules2-language.toml"));
    play(check_level(&RULES, level.with_file("rules2-language.lua", &String::from_utf8_lossy(bytes))));
}

/// A script for the embedded level.
pub fn script(bytes: &[u8]) {
    let Some(source) = read("script", bytes) else { return };
    match Script::parse(source, &RULES, &FOUNDRY, 2) {
        Ok(mut script) => {
            let mut world = World::with_seats(FOUNDRY.clone(), 0, 2);
            for _ in 0..script.last_tick().min(100) {
                let (inputs, controls) = script.next(&world);
                world.step(&inputs, &controls);
                drop(Diagnostics::from_iter(script.failures(&world).into_iter().take(2)).to_string());
            }
        }
        Err(problems) => assert!(!problems.to_string().is_empty()),
    }
}

fn play_import(files: &[PathBuf], mapping: Option<Source>) {
    play(tickwire_harness::import::import(&RULES, files, mapping, "level.toml".as_ref()).map(|level| level.loaded));
}

/// A mapping for one LDtk project and one Tiled map.
pub fn mapping(bytes: &[u8]) {
    static PROJECTS: LazyLock<[PathBuf; 2]> = LazyLock::new(|| {
        [
            stored("a.ldtk", include_bytes!("../seeds/import/halls.ldtk")),
            stored("b.tmx", include_bytes!("../seeds/import/yard.tmx")),
        ]
    });
    read("map.toml", bytes).into_iter().for_each(|mapping| play_import(&*PROJECTS, Some(mapping)));
}

/// An LDtk project or a Tiled map, with a guessed mapping. After a `~` comes a file that it can name as `more`.
pub fn import(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == b'~');
    let [project, _] = ["project", "more"].map(|name| stored(name, parts.next().unwrap_or_default()));
    play_import(&[project], None);
}
