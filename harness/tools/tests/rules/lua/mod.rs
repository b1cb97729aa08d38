//! Level scripts in Lua's syntax.

mod calls;
mod checking;
mod habits;
mod hooks;
mod oracle;
mod patches;
mod waiting;

use tickwire_sim::*;

use crate::scenario::{Scenario, with_lua};

const LEVEL: &str = "room = [{ id = 'hall' }, { id = 'crypt', spawn = [[5, 5]] }]
    player = { start = 'hall', items = { coin = 9 } }
    item = [{ id = 'coin' }, { id = 'gem', value = 2 }]
    enemy = [{ id = 'rat', health = 1, damage = 0 }]
    recipe = [{ id = 'cut', inputs = 'coin', outputs = 'gem' }]
    prop = [{ id = 'altar', kind = 'plain', room = 'hall', at = [1, 0] }, { id = 'door', kind = 'door', room = 'hall', at = [0, 2] },
        { id = 'shop', kind = 'vendor', room = 'hall', at = [-1, 0], currency = 'coin', items = { gem = 3 } },
        { id = 'drop', kind = 'pickup', item = 'gem', template = true }]";

fn content(lua: &str) -> std::sync::Arc<Content> {
    let (content, problems) = with_lua(LEVEL, lua);
    content.unwrap_or_else(|| panic!("{problems:#?}\n{lua}"))
}

fn play(lua: &str, players: u8) -> Scenario {
    Scenario::of(World::with_seats(content(lua), 0, players))
}

fn failures(events: &[Event]) -> Vec<String> {
    let failure = |event: &Event| match &event.what {
        Happening::ScriptFailed { at, reason, .. } => Some(format!("{at}: {reason}")),
        _ => None,
    };
    events.iter().filter_map(failure).collect()
}

#[test]
fn the_example_quest_passes_its_script_and_its_replay_names_its_lines() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/levels/quest.toml");
    let content = tickwire_levels::files::load_level(&Rules::standard(), path.as_ref()).unwrap().content;
    let sent = Rules::standard().load(content.as_bytes()).unwrap();
    assert_eq!((sent.hash(), sent.goal()), (content.hash(), Some("fact blessings 2")));
    assert_eq!(Vec::from_iter(sent.handlers().map(|at| at.to_string())), ["quest.lua:2", "quest.lua:14"]);
    let mut game = Scenario::of(World::with_seats(sent, 0, 2));
    game.play(include_str!("../../../../../examples/levels/quest.script")).expect("goal reached");
}

#[test]
fn the_embedded_game_has_no_warning_and_its_script_plays_it_to_the_end() {
    let loaded = tickwire_levels::files::check_level(&Rules::standard(), tickwire_levels::files::barrow()).unwrap();
    assert_eq!(loaded.warnings.to_string(), "");
    let mut game = Scenario::of(World::with_seats(loaded.content, 0, 2));
    game.play(include_str!("../../../../../examples/levels/barrow.script")).expect("goal reached");
    assert_eq!(failures(&game.events), [""; 0]);
}
