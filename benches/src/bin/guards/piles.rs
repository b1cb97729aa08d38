//! Levels that have many things in one place, for the guard that ten times as many cost at most twelve times as much.

use std::sync::Arc;

use tickwire_benches::driven::Driven;
use tickwire_harness::bots::Bot;
use tickwire_harness::files::{Source, compile_level};
use tickwire_replay::{Frame, Recorder};
use tickwire_sim::{Command, Content, Input, Rules, World, verbs};
use tickwire_tools::why;

use crate::callgrind::counted;

/// What is piled up, the lesser number of them, and the job, which is told a number.
type Pile = (&'static str, u64, fn(u64));

pub const PILES: [Pile; 8] = [
    ("bodies that fall in a column", 200, |count| bodies("", count, |at| at + 1)),
    ("bodies on one spot", 200, |count| bodies("", count, |_| 1)),
    ("bodies on one spot, under a ceiling", 200, |count| bodies("[[room]]\nid = 'low'\nceiling = 3\n", count, |_| 1)),
    ("doors on one spot, under bots", 100, |count| under_bots(count, "kind = 'door'\nat = [2, 0]")),
    ("plates on one spot, under bots", 100, |count| under_bots(count, "kind = 'plate'\nat = [5, 0]\nsize = [3, 3]")),
    ("wires into a gate, for `why`", 200, |count| explain(&level(&relays(count)))),
    ("scripts on a hook, for `why`", 1_000, hook),
    ("wires out of a prop, under the driver", 200, driven),
];

const SWITCH_AND_DOOR: &str =
    "[[prop]]\nid = 'door'\nkind = 'door'\nat = [9, 0]\n[[prop]]\nid = 'go'\nkind = 'switch'\nat = [1, 0]\n";

fn level(text: &str) -> Arc<Content> {
    compile_level(&Rules::standard(), Source::new("pile.toml", text)).expect("the level is sound").content
}

fn entries(list: &str, count: u64, keys: impl Fn(u64) -> String) -> String {
    (0..count).map(|at| format!("[[{list}]]\nid = 'n{at}'\n{}\n", keys(at))).collect()
}

fn bodies(room: &str, count: u64, height: fn(u64) -> u64) {
    let props = entries("prop", count, |at| format!("kind = 'body'\nat = [5, 5, {}]", height(at)));
    let mut world = World::with_seats(level(&format!("{room}{props}")), 1, 0);
    counted(|| (0..5).for_each(|_| _ = world.step(&[], &[])));
    let awake = world.content().props().filter(|&body| world.velocity(body).is_some()).count() as u64;
    assert!(awake + 5 >= count, "only {awake} are awake");
}

fn under_bots(count: u64, keys: &str) {
    let mut world = World::with_seats(level(&entries("prop", count, |_| keys.into())), 1, 4);
    let (mut bots, mut changes) = ([0, 1, 2, 3].map(|seat| Bot::new(1, seat)), 0);
    counted(|| {
        for _ in 0..240 {
            let inputs = bots.each_mut().map(|bot| bot.think(&world));
            changes += world.step(&inputs, &[]).iter().filter(|event| event.what.name() == "prop_changed").count();
        }
    });
    assert!(changes > 0, "the bots left them alone");
}

/// The switch opens the door through so many relays side by side, and a gate.
fn relays(count: u64) -> String {
    let wires: String = (0..count).map(|at| format!("'n{at}', ")).collect();
    let relays = entries("prop", count, |_| "kind = 'relay'\noutputs = 'all'".into());
    format!("{SWITCH_AND_DOOR}outputs = [{wires}]\n{relays}[[prop]]\nid = 'all'\nkind = 'gate'\noutputs = 'door'\n")
}

fn hook(count: u64) {
    let effect = |at| if at == 0 { "signal = 'door'".into() } else { format!("fact = 'f{at}'") };
    let scripts = entries("script", count, |at| format!("on = {{ change = 'go' }}\nthen = [{{ {} }}]", effect(at)));
    explain(&level(&format!("{SWITCH_AND_DOOR}{scripts}")));
}

fn explain(level: &Arc<Content>) {
    let mut world = World::with_seats(level.clone(), 1, 1);
    let mut recorder = Recorder::new(Vec::new(), &world).expect("a Vec takes any bytes");
    let pull = Input::default().with(Command::verb(verbs::USE, level.find_prop("go").expect("it has the switch")));
    for input in [pull].into_iter().chain([Input::default(); 5]) {
        world.step(&[input], &[]);
        recorder.record(&Frame::new(&world, &[input], &[])).expect("the ticks are in order");
    }
    let replay = recorder.finish().expect("a Vec takes any bytes");
    counted(|| {
        let found = why::explain(world.rules(), &replay[..], "door", None).expect("the replay is whole");
        assert_eq!(found.chain[0].text, "p0 use go");
    });
}

fn driven(count: u64) {
    let pulling = "[[script]]\nid = 'pull'\non = { every = 0.5 }\nthen = [{ signal = 'go' }]";
    let mut driven = Driven::new(&level(&(relays(count) + pulling)), 0);
    let mut signals = 0;
    for _ in 0..120 {
        driven.frame(|advance| counted(advance));
        signals += driven.recorder().world().expect("it is playing").events().len() as u64;
    }
    assert!(signals > 2 * count, "the wires carried only {signals} signals");
}
