//! A state that is too large to snapshot in one frame.

use std::io::Cursor;

use serde::{Deserialize, Serialize};
use tickwire_net::*;
use tickwire_replay::{Playback, verify};
use tickwire_sim::*;

use crate::fixture::*;
use crate::scenario::{self, compile};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Grain(u64);

impl Table for Grain {
    const NAME: &str = "grain";
    type Key = u64;
}

/// Keeps some thousands of records, and changes, removes and adds one by where the first player is.
struct Sand;

impl System for Sand {
    fn name(&self) -> &'static str {
        "sand"
    }

    fn start(&self, ctx: &mut Ctx<'_>) {
        (0..3000).for_each(|key| ctx.set(key, Grain(key)));
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        let place = ctx.actor(PlayerId(1)).map_or(0, |actor| actor.position.x.to_bits().unsigned_abs()) + ctx.tick();
        ctx.edit(place % 3001, |grain: &mut Grain| grain.0 += 1);
        ctx.remove::<Grain>(place * 7 % 3011);
        ctx.set(place * 13 % 3019, Grain(place));
    }
}

/// Keyframes are 300 ticks apart, and each takes about 90.
fn sandy(last_tick: Tick) -> Match {
    let rules = scenario::game().table::<Grain>().system(Sand).build().unwrap();
    let world = World::with_seats(compile(&rules, "tick_rate = 10"), 1, 2);
    Match::new(&world, Conditions::new(0.05, 150), settings(|settings| settings.input_delay = 0), last_tick)
}

fn turning(_: u8, world: &World) -> Input {
    Input::default().walking(Angle((world.tick() * 9000) as u16).direction())
}

#[test]
fn its_replay_verifies_seeks_to_any_tick_and_is_good_wherever_it_is_cut() {
    let mut game = sandy(650);
    game.finish_and_check(&mut turning);
    assert!(game.total(|stats| stats.rollbacks) > 50);
    let replay = game.peers[0].replay.bytes();
    let mut playback = Playback::open(&game.rules, Cursor::new(&replay)).unwrap();
    let mut hashes = vec![playback.world().hash()];
    while playback.step().unwrap().is_some() {
        hashes.push(playback.world().hash());
    }
    for tick in [650, 299, 300, 301, 345, 500, 0, 620, 600] {
        playback.seek(tick).unwrap();
        assert_eq!(playback.world().hash(), hashes[tick as usize]);
    }
    playback.seek(310).unwrap();
    while playback.step().unwrap().is_some() {}
    assert!(playback.is_complete() && playback.world().hash() == hashes[650]);
    for length in (replay.len() / 2..replay.len()).step_by(replay.len() / 20) {
        let cut = verify(&game.rules, &replay[..length]);
        let (tick, hash) = cut.reached.unwrap();
        assert!(cut.error.is_none() && cut.truncated && hash == hashes[tick as usize]);
    }
}

#[test]
fn a_peer_joins_and_a_desync_is_reported_while_a_keyframe_is_being_made_or_after() {
    for tick in [330, 450] {
        let mut game = sandy(tick + 150);
        game.run_to(tick - 20, &mut turning);
        game.join(&[9], 0);
        game.peers[1].driver.plant_fault(tick + 30, corrupt);
        game.finish(&mut turning);
        assert!(game.peers.iter().all(|peer| peer.world().hash() == game.peers[0].world().hash()));
        assert_eq!(game.peers[0].count(|notice| matches!(notice, Notice::Desync(found) if found.tick == tick + 30)), 1);
    }
}
