//! `solve`: its answers on dungeons with one mistake each, on random ones, and at the command line.

mod command;
mod detours;
mod mechanics;
mod mistakes;
mod properties;

use std::sync::Arc;

use tickwire_harness::files::Source;
use tickwire_harness::script::Script;
use tickwire_harness::solve::{Outcome, Solver, Verdict};
use tickwire_sim::{Content, Rules, World};

use crate::scenario::{compile, with_lua};

/// Three chambers in a row, from x = 0 to 8, 9 to 17 and 18 to 26, with a gap at y = 2.5 in each wall between them. The
/// players start in the first, and the bell is in the last. `props` and `more` are added.
fn dungeon(props: &str, more: &str) -> String {
    let row = |between: char| format!("'#{0}{between}{0}{between}{0}#'", ".".repeat(8));
    let (edge, wall, gap) = (format!("'{}'", "#".repeat(28)), row('#'), row('.'));
    format!(
        "goal = 'bell is on'
        item = [{{ id = 'key', stack = 1 }}, {{ id = 'coin' }}, {{ id = 'ore' }}, {{ id = 'trinket', value = 4 }}]
        prop = [{{ id = 'bell', kind = 'switch', room = 'keep', at = [25, 2.5] }}, {}]
        {more}
        [[room]]
        id = 'keep'
        ceiling = 3
        spawn = [[1, 2.5], [1, 1.5]]
        tiles = [{{ origin = [-1, -1], rows = [{edge}, {wall}, {wall}, {gap}, {wall}, {wall}, {edge}] }}]",
        props.replace("kind =", "room = 'keep', kind =").replace("yonder ", "room = 'yonder', kind ")
    )
}

/// The door between the first two chambers, or with `second` the last two.
fn door(keys: &str) -> String {
    format!("{{ id = 'door', kind = 'door', at = [8.5, 2.5], {keys} }}")
}

fn second(keys: &str) -> String {
    format!("{{ id = 'second', kind = 'door', at = [17.5, 2.5], {keys} }}")
}

fn level(props: &[&str], more: &str) -> Arc<Content> {
    compile(&Rules::standard(), &dungeon(&props.join(", "), more))
}

fn scripted(props: &[&str], more: &str, lua: &str) -> Arc<Content> {
    let (content, problems) = with_lua(&dungeon(&props.join(", "), more), lua);
    content.unwrap_or_else(|| panic!("{problems:#?}"))
}

fn played(level: &Arc<Content>, script: &str, players: u8) -> World {
    let mut script = Script::parse(Source::new("s", script), &Rules::standard(), level, players).unwrap();
    let mut world = World::with_seats(level.clone(), 0, players);
    while world.tick() < script.last_tick() {
        let (inputs, controls) = script.next(&world);
        world.step(&inputs, &controls);
    }
    world
}

/// Solves a level, and plays each script that comes of that.
#[track_caller]
fn solve(level: &Arc<Content>, players: u8) -> Outcome {
    let outcome = Solver::new(level.clone()).with_players(players).solve().unwrap();
    assert_eq!(outcome.script.is_some(), outcome.verdict == Verdict::Solved);
    assert!(outcome.script.iter().all(|script| played(level, script, players).has_reached_goal()));
    assert!(outcome.softlocks.iter().all(|it| !played(level, &it.script, players).has_reached_goal()));
    outcome
}

#[track_caller]
fn blocked_by(level: &Arc<Content>, players: u8) -> Vec<String> {
    let outcome = solve(level, players);
    assert_eq!(outcome.verdict, Verdict::Stuck, "{outcome:#?}");
    outcome.blocked_by
}

/// Of a level that is solved, with a search for them that is finished.
#[track_caller]
fn softlocks(level: &Arc<Content>, players: u8) -> Vec<String> {
    let outcome = solve(level, players);
    assert_eq!((outcome.verdict, &outcome.unfinished), (Verdict::Solved, &None), "{outcome:#?}");
    outcome.softlocks.into_iter().map(|softlock| softlock.summary).collect()
}

/// The lines of a level's solution, without their ticks.
#[track_caller]
fn solution(level: &Arc<Content>, players: u8) -> Vec<String> {
    let outcome = solve(level, players);
    let script = outcome.script.as_ref().unwrap_or_else(|| panic!("{outcome:#?}"));
    script.lines().skip(1).map(|line| line.split_once(' ').unwrap().1.to_owned()).collect()
}
