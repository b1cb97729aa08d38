//! On random dungeons, pruning changes no answer, and no way that random play finds is missed.

use std::collections::BTreeSet;
use std::num::NonZero;

use tickwire_harness::bots::Bot;

use super::*;
use crate::random::Random;

fn seeds(usual: u64) -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|number| number.parse().unwrap());
    number("TICKWIRE_FIRST_SEED").unwrap_or(0)..number("TICKWIRE_SEEDS").unwrap_or(usual)
}

const DOORS: [&str; 16] = [
    "",
    "key = 'key'",
    "key = 'key', spend_key = true",
    "key = 'key', spend_key = true",
    "key = 'ore'",
    "activation = 'indirect'",
    "activation = 'indirect'",
    "activation = 'indirect'",
    "locked = true",
    "activation = 'indirect', auto_close = '4s'",
    "one_way = [-1, 0], auto_close = '1s'",
    "one_way = [-1, 0]",
    "barricade = 20",
    "open = true, one_way = [1, 0]",
    "if = [{ item = 'ore', not = true }]",
    "on_close = [{ to = 'p0', action = 'open' }]",
];

/// `W` is a wire, `I` an item and `C` a limit on charges or none.
const PROPS: [&str; 19] = [
    "kind = 'pickup', item = 'key'",
    "kind = 'pickup', item = 'key'",
    "kind = 'pickup', item = 'I', count = 2",
    "kind = 'pickup', item = 'I', outputs = [W]",
    "kind = 'container', items = { I = 1 }",
    "kind = 'container', items = { I = 1 }, key = 'key', spend_key = true",
    "kind = 'switch', C outputs = [W]",
    "kind = 'switch', C outputs = [W]",
    "kind = 'switch', C outputs = [W, W]",
    "kind = 'switch', key = 'I', spend_key = true, outputs = [W]",
    "kind = 'plain', C outputs = [W]",
    "kind = 'plate', C outputs = [W]",
    "kind = 'plate', outputs = [W], on_leave = [W]",
    "kind = 'plate', outputs = [W], on_leave = [{ to = 'door', action = 'close', delay = '1s' }]",
    "kind = 'switch', range = 6, C outputs = [W]",
    "kind = 'hiding_spot', exit = [3, 0]",
    "kind = 'teleporter', to_point = [13, 1]",
    "kind = 'vendor', currency = 'coin', items = { key = 1, ore = 1 }, prices = { key = 2 }",
    "kind = 'breakable', size = [0.6, 0.6], items = { I = 1 }",
];

fn random_dungeon(seed: u64, props: u32) -> Arc<Content> {
    let mut r = Random::new(seed, "dungeon");
    let mut all = vec![door(r.pick(&DOORS)), second(r.pick(&DOORS))];
    let mut patterns = vec![r.pick(&[
        "kind = 'gate', outputs = [W]",
        "kind = 'counter', count = 2, outputs = [W]",
        "kind = 'gate', live = true, on_open = [W]",
    ])];
    patterns.extend((0..props).map(|_| r.pick(&PROPS)));
    for (number, pattern) in (0..).zip(patterns) {
        let mut fill = |letter| match letter {
            'I' => r.pick(&["key", "key", "ore", "coin"]).into(),
            'C' => r.pick(&["", "", "charges = 1,", "charges = 2,"]).into(),
            'W' => {
                let action = r.pick(&["actuate", "actuate", "open", "open", "open", "unlock", "close", "lock"]);
                format!("{{ to = '{}', action = '{action}' }}", r.pick(&["door", "door", "second", "second", "p0"]))
            }
            other => other.to_string(),
        };
        let keys: String = pattern.chars().map(&mut fill).collect();
        let x = [1.5, 4.0, 6.5][number % 3] + r.pick(&[0.0, 0.0, 9.0]);
        all.push(format!("{{ id = 'p{number}', at = [{x}, {}], {keys} }}", [0.6, 4.4][number / 3 % 2]));
    }
    let more = r.pick(&[
        "",
        "player.items.coin = 2",
        "recipe = [{ id = 'cut', inputs = [{ item = 'ore', count = 2 }], outputs = 'key' }, { id = 'melt', inputs = 'key', outputs = 'ore' }]",
        "script = [{ id = 's', on = { change = 'p1' }, if = [{ item = 'key', not = true }], then = [{ signal = 'second', action = 'open' }] }]",
    ]);
    level(&[&all.join(", ")], more)
}

#[test]
fn on_small_dungeons_the_verdict_and_the_softlocks_are_those_of_a_search_with_no_pruning() {
    let (mut solved, mut stuck, mut softlocks, mut failures) = (0, 0, 0, Vec::new());
    for seed in seeds(40) {
        let solver = Solver::new(random_dungeon(seed, 4)).with_budget(100_000_000, usize::MAX);
        let [pruned, whole] = [solver.clone(), solver.without_pruning()].map(|solver| solver.solve().unwrap());
        let answer = |outcome: &Outcome| {
            let name = |summary: &str| summary.split(',').next().unwrap().to_owned();
            (outcome.verdict, outcome.softlocks.iter().map(|it| name(&it.summary)).collect::<BTreeSet<_>>())
        };
        if answer(&pruned) != answer(&whole) && whole.unfinished.is_none() {
            failures.push(format!(
                "seed {seed}: {:?} {:?}, not {:?}",
                answer(&pruned),
                pruned.unfinished,
                answer(&whole)
            ));
        }
        solved += u32::from(whole.verdict == Verdict::Solved && whole.unfinished.is_none());
        stuck += u32::from(whole.verdict == Verdict::Stuck);
        softlocks += whole.softlocks.len();
    }
    println!("{solved} solved, {stuck} stuck, {softlocks} softlocks");
    assert!(failures.is_empty() && solved > 7 && stuck > 9 && softlocks > 4, "{failures:#?}");
}

fn bots_win(mut world: World, seed: u64) -> bool {
    let mut bots: Vec<Bot> = world.seats().map(|(seat, _)| Bot::new(seed, seat)).collect();
    world.set_history(0);
    for _ in 0..12_000 {
        let inputs: Vec<_> = bots.iter_mut().map(|bot| bot.think(&world)).collect();
        world.step(&inputs, &[]);
    }
    world.has_reached_goal()
}

#[test]
fn on_larger_dungeons_bots_never_win_from_where_it_says_that_there_is_no_way() {
    let (mut wins, mut stuck, mut failures) = (0, 0, Vec::new());
    for seed in seeds(16) {
        let (level, players) = (random_dungeon(seed, 9), 1 + u8::from(seed % 4 == 0));
        let outcome =
            Solver::new(level.clone()).with_players(players).with_budget(1_500_000, usize::MAX).solve().unwrap();
        let has_won = bots_win(World::with_seats(level.clone(), 0, players), seed);
        wins += u32::from(has_won);
        stuck += u32::from(outcome.verdict == Verdict::Stuck);
        failures.extend((has_won && outcome.verdict == Verdict::Stuck).then(|| format!("seed {seed}: {outcome:?}")));
        let escaped = outcome.softlocks.iter().filter(|it| bots_win(played(&level, &it.script, players), seed));
        failures.extend(escaped.map(|softlock| format!("seed {seed}: {softlock:?}")));
    }
    println!("{wins} won by bots, {stuck} stuck");
    assert!(failures.is_empty() && wins > 3 && stuck > 1, "{failures:#?}");
}

#[test]
fn the_outcome_does_not_depend_on_the_number_of_threads() {
    for seed in seeds(6) {
        let solver = Solver::new(random_dungeon(seed, 9)).with_budget(200_000, usize::MAX);
        let [one, many] = [1, 5].map(|threads| solver.clone().with_threads(NonZero::new(threads).unwrap()).solve());
        assert_eq!(one, many, "seed {seed}");
    }
}
