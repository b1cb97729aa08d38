//! Changing level in mid-match.

use std::sync::Arc;

use tickwire_net::*;
use tickwire_replay::{Playback, summarise, verify};
use tickwire_sim::props::{Pickup, Switch};
use tickwire_sim::*;

use crate::fixture::*;

/// A floor with a gem for each seat, a lever, and enough clutter that it takes many datagrams.
fn floor(number: u64) -> Arc<Content> {
    let (mut level, mut dice) = (Level::new(&format!("floor {number}")), Dice::new(number, "floor", "clutter", 0));
    level.items.push(ItemDef::new("gem"));
    level.props.push(PropDef::of::<Switch>("lever", |_| {}).at(1, 0));
    let gem = |seat| PropDef::of::<Pickup>(&format!("gem.{seat}"), |gem| gem.item = Some("gem".into())).at(0, 1);
    level.props.extend((0..4).map(gem));
    let crumb = |at| {
        PropDef::of::<Switch>(&format!("crumb.{at}"), |_| {}).at(20 + dice.below(900) as i32, dice.below(900) as i32)
    };
    level.props.extend((0..1500).map(crumb));
    Rules::standard().compile(&level).unwrap()
}

/// Takes this seat's gem, and for seat 0 pulls the lever, every so often until that is done.
fn loot(seat: u8, world: &World) -> Input {
    let lever = world.find_prop("lever").filter(|lever| seat == 0 && !lever.is_on() && world.tick() % 40 == 20);
    let gem = world.find_prop(&format!("gem.{seat}")).filter(|_| world.tick().is_multiple_of(40));
    let target = lever.or(gem).and_then(|prop| world.content().find_prop(&prop.name()));
    target.map_or_else(Input::default, |target| Input::default().with(Command::verb(verbs::USE, target)))
}

fn gems(world: &World, player: u64) -> u32 {
    world.inventory(PlayerId(player)).into_iter().map(|(_, stack)| stack.count).sum()
}

fn changes(peer: &Peer) -> Vec<Tick> {
    peer.notices
        .iter()
        .filter_map(|notice| if let Notice::LevelChanged { tick, .. } = notice { Some(*tick) } else { None })
        .collect()
}

#[test]
fn four_peers_cross_three_floors_one_joining_during_a_change_and_the_one_replay_verifies() {
    // The joiner knocks from well before the change is asked for until it is under way.
    for head_start in [0, 6, 14, 22, 30, 38, 46] {
        let world = World::with_seats(floor(1), head_start.into(), 3);
        let mut table = Match::new(&world, Conditions::new(0.1, 50), Settings::watching(), 640);
        table.run_to(120, &mut loot);
        table.join(&[3], 1);
        table.run(head_start, &mut loot);
        let tick = table.peers[0].driver.confirmed_tick();
        table.peers[0].driver.change_level(floor(2), tick).unwrap();
        table.run_to(420, &mut loot);
        // Every peer asks this time, as each would on seeing the same event.
        for at in 0..4 {
            table.peers[at].driver.change_level(floor(3), 420).unwrap();
            table.run(15, &mut loot);
        }
        table.settle(&mut loot);

        let (ticks, replay) = (changes(&table.peers[0]), table.peers[0].tape.bytes());
        assert!(ticks.len() == 2 && ticks[0] >= tick && ticks[1] >= 420 && changes(&table.peers[2]) == ticks);
        let names: Vec<String> =
            summarise(&replay[..]).unwrap().segments.into_iter().map(|segment| segment.name).collect();
        assert_eq!(names, ["floor 1", "floor 2", "floor 3"]);
        assert_eq!(verify(&table.rules, &replay[..]).reached, Some((640, table.peers[3].world().hash())));
        let mut playback = Playback::open(&table.rules, std::io::Cursor::new(&replay)).unwrap();
        for (tick, floors_done) in ticks.into_iter().zip(1..) {
            playback.seek(tick - 1).unwrap();
            assert!(playback.world().find_prop("lever").unwrap().is_on());
            playback.seek(tick).unwrap();
            assert!(!playback.world().find_prop("lever").unwrap().is_on());
            assert_eq!([0, 1, 2].map(|player| gems(playback.world(), player)), [floors_done; 3]);
        }
        assert!(gems(table.peers[0].world(), 3) >= 2 && gems(table.peers[3].world(), 0) == 3);
    }
}

#[test]
fn a_change_whose_only_holder_crashes_happens_everywhere_or_nowhere() {
    let mut outcomes = std::collections::BTreeSet::new();
    for frames in (0..30).step_by(3) {
        let mut table =
            Match::new(&World::with_seats(floor(1), frames.into(), 3), Conditions::new(0.1, 50), brisk(), 150);
        table.run_to(1, &mut loot);
        table.join(&[], 1);
        table.run_to(60, &mut loot);
        table.peers[0].driver.change_level(floor(2), 0).unwrap();
        table.run(frames, &mut loot);
        table.peers[0].awake = false;
        table.settle(&mut loot);
        outcomes.insert(table.peers[3].world().content().name().to_owned());
    }
    assert_eq!(outcomes.len(), 2);
}

#[test]
fn a_joiner_that_names_the_first_level_is_let_in_on_a_later_one() {
    let mut table = Match::new(&World::with_seats(floor(1), 0, 1), Conditions::new(0.1, 50), brisk(), 200);
    table.peers[0].driver.change_level(floor(2), 10).unwrap();
    table.run_to(20, &mut idle);
    table.settings.level = Some(floor(1));
    table.join(&[1], 0);
    table.settle(&mut idle);
    assert_eq!((changes(&table.peers[0]), table.peers[1].world().seats().count()), (vec![10], 2));
}
