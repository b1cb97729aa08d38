//! Peers that do not all reach each other, and paths that carry only short datagrams.

use std::time::Duration;

use tickwire_net::*;
use tickwire_sim::props::Switch;
use tickwire_sim::*;

use crate::fixture::*;

fn nobody_was_missed(game: &Match) -> bool {
    game.peers.iter().all(|peer| peer.count(|it| matches!(it, Notice::PeerIdle { .. } | Notice::PeerLeft { .. })) == 0)
}

/// A level that takes many long datagrams.
fn cluttered() -> World {
    let mut level = Level::new("cluttered");
    let mut dice = Dice::new(0, "level", "clutter", 0);
    let lever = |at| PropDef::of::<Switch>(&format!("lever.{at}"), |_| {}).at(dice.below(900) as i32, 20 + at);
    level.props.extend((0..1500).map(lever));
    World::with_seats(Rules::standard().compile(&level).unwrap(), 0, 1)
}

#[test]
fn a_newcomer_who_reaches_only_the_host_plays_through_it_and_costs_nobody_their_place_whatever_its_settings() {
    for seed in 0..6 {
        let mut game = Match::new(&foundry(seed, 3), Conditions::new(0.05, 30), Settings::watching(), 300);
        let think = &mut bots(seed);
        game.run_to(30, think);
        game.set_split(&[3], &[1, 2], true);
        let mut hasty = game.settings_for(&[3]);
        hasty.timeout = Duration::from_millis([300, 1000, 60_000][seed as usize % 3]);
        hasty.idle_after = Duration::from_millis(100);
        game.join_with(&game.rules.clone(), &hasty, 0);
        game.run_to(250, think);
        assert_eq!(game.peers[3].driver.peers().filter(|peer| peer.is_forwarded).count(), 2);
        game.finish_and_check(think);
        assert!(nobody_was_missed(&game) && game.peers[1].seated() == [0, 1, 2, 3], "{}", game.membership_log());
        assert!(game.peers[1].driver.stats().longest_stall < Duration::from_secs(1));
    }
}

#[test]
fn a_chain_of_peers_who_each_reach_only_the_next_is_one_match() {
    let mut game = Match::hosted(&foundry(1, 1), Conditions::new(0.05, 10), Settings::watching(), 400);
    for peer in 1..5 {
        game.set_split(&[peer], &(0..peer - 1).collect::<Vec<_>>(), true);
        game.join(&[peer as u64], peer - 1);
        game.run_until(&mut idle, |game| game.peers[peer].driver.stage() == Stage::Playing);
    }
    game.finish_and_check(&mut bots(1));
    assert!(nobody_was_missed(&game) && game.peers[0].seated().len() == 5, "{}", game.membership_log());
}

#[test]
fn a_link_that_fails_in_play_is_gone_round_and_is_used_again_when_it_works() {
    for is_both_ways in [false, true] {
        let mut game = Match::new(&foundry(2, 3), Conditions::new(0.05, 30), Settings::watching(), 400);
        let is_forwarded = |game: &Match, at: usize| game.peers[at].driver.peers().any(|peer| peer.is_forwarded);
        game.run_to(60, &mut idle);
        game.network.set_cut(1, 2, true);
        game.network.set_cut(2, 1, is_both_ways);
        game.run(100, &mut idle);
        assert_eq!([0, 1, 2].map(|at| is_forwarded(&game, at)), [false, true, is_both_ways]);
        game.set_split(&[1], &[2], false);
        game.run(100, &mut idle);
        assert!((0..3).all(|at| !is_forwarded(&game, at)));
        game.finish_and_check(&mut idle);
        assert!(nobody_was_missed(&game));
    }
}

#[test]
fn a_host_that_forwards_can_exit_as_soon_as_it_has_finished() {
    for seed in 0..8 {
        let mut game = Match::new(&foundry(seed, 3), Conditions::new(0.2, 40), Settings::watching(), 60);
        game.set_split(&[1], &[2], true);
        game.run_until(&mut idle, |game| game.peers[0].driver.stage() == Stage::Finished);
        game.peers[0].is_polled = false;
        game.finish_and_check(&mut idle);
        assert!(nobody_was_missed(&game));
    }
}

#[test]
fn a_level_and_a_snapshot_cross_a_path_that_drops_long_datagrams() {
    for limit in [MAX_DATAGRAM_BYTES, 900, 500] {
        let mut game = Match::hosted(&cluttered(), Conditions::new(0.05, 30), short_timeout(), 300);
        game.network.set_size_limit(0, 1, limit);
        game.join(&[1], 0);
        game.finish_and_check(&mut idle);
        assert_eq!(game.peers[1].seated(), [0, 1]);
    }
}

#[test]
fn a_path_that_is_too_narrow_ends_the_join_with_its_cause_and_the_host_finishes() {
    let mut game = Match::hosted(&cluttered(), Conditions::new(0.05, 30), short_timeout(), 60);
    game.network.set_size_limit(0, 1, 300);
    game.join(&[1], 0);
    assert!(game.run_until(&mut idle, |game| game.peers[1].error.is_some()) < 300);
    assert!(game.peers[1].error.as_ref().unwrap().to_string().contains("longer datagrams do not get through"));
    assert_eq!(game.peers[0].driver.stage(), Stage::Finished);
}

#[test]
fn no_datagram_is_longer_than_the_limit_even_when_every_byte_of_thirty_one_seats_changes() {
    let rules = Rules::standard();
    let mut now = Duration::ZERO;
    let couch = Settings::playing((0..31).map(PlayerId));
    let mut host = Core::host(cluttered(), &couch, now, 1).unwrap();
    host.stop_at(120);
    let mut peers = [host, Core::join(&rules, &[0], &Settings::playing([PlayerId(31)]), now, 2).unwrap()];
    let mut dice = Dice::new(0, "couch", "input", 0);
    let mut longest = 0;
    while peers.iter().any(|peer| peer.stage() != Stage::Finished) {
        now += FRAME;
        assert!(now.as_secs() < 60);
        for &player in &couch.players {
            let input = Input(std::array::from_fn(|at| if at < 14 { dice.below(256) as u8 } else { 0 }));
            peers[0].input(player, input.with(Command::Equip { slot: 60_000 })).unwrap();
        }
        for from in 0..2 {
            peers[from].advance(now).unwrap();
            while let Some(transmit) = peers[from].poll_transmit() {
                longest = longest.max(transmit.datagram.len());
                if dice.below(10) > 0 {
                    peers[1 - from].handle_datagram(&[from as u8], &transmit.datagram);
                }
            }
        }
    }
    assert_eq!((longest, peers[1].world().unwrap().seats().count()), (MAX_DATAGRAM_BYTES, 32));
    assert_eq!(peers[0].world().map(World::hash), peers[1].world().map(World::hash));
}
