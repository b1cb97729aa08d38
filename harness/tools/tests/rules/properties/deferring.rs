//! What a driver puts off or spreads out comes to the same as if it were done at once.

use tickwire_sim::internal::{SlicedSnapshot, hash_at, step_unhashed, ticks_hashed};
use tickwire_sim::*;

use super::random::{Players, Random, Turn, level};

const TICKS: Tick = 150;

/// Each tick's turn, and the world after each tick from 0.
fn played(seed: u64) -> (Vec<Turn>, Vec<World>) {
    let (mut world, mut players) = (World::with_seats(level(seed), seed, 3), Players::new(seed));
    world.set_history(TICKS as usize);
    let (mut turns, mut worlds) = (Vec::new(), vec![world.clone()]);
    for _ in 0..TICKS {
        let turn = players.turn(&world);
        world.step(&turn.0, &turn.1);
        turns.push(turn);
        worlds.push(world.clone());
    }
    (turns, worlds)
}

/// Goes back to the settled tick, and runs some wrong ticks and then the right ones, up to a few past the next.
fn mispredict(world: &mut World, settled: Tick, turns: &[Turn], random: &mut Random) {
    world.rewind_to(settled).unwrap();
    for _ in 0..random.below(4) {
        step_unhashed(world, &turns[random.below(TICKS as u32) as usize].0, &[]);
    }
    world.rewind_to(settled).unwrap();
    for (inputs, controls) in turns[settled as usize..].iter().take(1 + random.below(5) as usize) {
        step_unhashed(world, inputs, controls);
    }
}

#[test]
fn a_tick_that_is_hashed_late_has_the_same_hash_and_one_that_is_rolled_back_is_not_hashed() {
    for seed in 0..8 {
        let ((turns, worlds), mut random) = (played(seed), Random::new(seed, "late"));
        let mut world = worlds[0].clone();
        for settled in 0..TICKS {
            mispredict(&mut world, settled, &turns, &mut random);
            assert_eq!(world.hash(), worlds[world.tick() as usize].hash());
            assert_eq!(hash_at(&mut world, settled + 1), Some(worlds[settled as usize + 1].hash()));
        }
        assert_eq!(ticks_hashed(&world) - ticks_hashed(&worlds[0]), TICKS);
        assert_eq!(world.audit(), worlds[TICKS as usize].hash());
    }
}

#[test]
fn a_snapshot_that_is_taken_in_slices_while_play_goes_on_is_the_snapshot_of_its_tick() {
    let mut slices = 0;
    for seed in 0..8 {
        let ((turns, worlds), mut random) = (played(seed), Random::new(seed, "slices"));
        let (mut world, mut taking) = (worlds[0].clone(), None);
        for settled in 1..=TICKS {
            mispredict(&mut world, settled - 1, &turns, &mut random);
            let snapshot = taking.get_or_insert_with(|| SlicedSnapshot::begin(&world, settled, vec![7]).unwrap());
            snapshot.next_slice(&world, settled, 1);
            slices += 1;
            if let Some(done) = taking.take_if(|it| it.is_done()) {
                let wanted = worlds[done.tick() as usize].snapshot();
                assert!(done.into_bytes() == wanted, "seed {seed}, tick {settled}");
                slices -= 2;
            }
        }
        assert!(taking.is_none_or(|unfinished| unfinished.tick() > 1));
    }
    assert!(slices > 100, "most snapshots must take several slices");
}
