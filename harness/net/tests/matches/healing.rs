//! Silence, sleep, splits and the ways back.

use std::time::Duration;

use tickwire_net::*;
use tickwire_sim::*;

use crate::fixture::*;

fn playing(seed: u64, peers: u8, settings: Settings, last_tick: Tick) -> Match {
    let mut game = Match::new(&foundry(seed, peers), Conditions::new(0.1, 50), settings, last_tick);
    game.run_to(60, &mut idle);
    game
}

/// A command that is always refused, and that differs from the last.
fn fidget(_: u8, world: &World) -> Input {
    match world.tick() % 5 {
        0 => Input::default().with(Command::Equip { slot: 100 + world.tick() as u16 }),
        _ => Input::default().walking(Angle((world.tick() * 999) as u16).direction()),
    }
}

fn winners(peer: &Peer) -> Vec<Vec<u64>> {
    let merges = peer.notices.iter().filter_map(|notice| match notice {
        Notice::Merging { winners, .. } => Some(winners.iter().map(|player| player.0).collect()),
        _ => None,
    });
    merges.collect()
}

#[test]
fn a_crashed_peer_stalls_the_others_for_under_a_second_and_its_player_stands_idle_until_the_timeout() {
    for (peers, crashed) in [(2, 0), (2, 1), (4, 0), (8, 5)] {
        let mut game = playing(peers.into(), peers, Settings::watching(), 600);
        let spectator = game.join(&[], crashed);
        game.run(90, &mut fidget);
        game.peers[crashed].is_polled = false;
        game.run(240, &mut fidget);
        for peer in game.live() {
            assert_eq!(peer.driver.lobby().unwrap().idle, [PlayerId(crashed as u64)]);
            assert_eq!(peer.seated().len(), usize::from(peers));
        }
        game.finish_and_check(&mut fidget);
        for (at, peer) in game.peers.iter().enumerate().filter(|(_, peer)| peer.is_polled) {
            let stall = peer.driver.stats().longest_stall;
            let most = Duration::from_millis(if at == spectator { 1500 } else { 1000 });
            assert!(stall > Duration::from_millis(300) && stall < most, "{at} of {peers}: {stall:?}");
            assert_eq!(peer.departures(), [(crashed as u64, Departure::Lost)]);
        }
    }
}

#[test]
fn a_peer_that_is_back_by_the_timeout_never_left_and_loses_no_command_and_no_tick_of_its_replay() {
    for (peers, away, is_asleep) in [(2, 0, true), (2, 1, true), (3, 0, true), (2, 1, false), (3, 0, false)] {
        let mut game = playing(7, peers, Settings::watching(), 400);
        let others: Vec<usize> = (0..peers.into()).filter(|&at| at != away).collect();
        game.run(30, &mut fidget);
        game.peers[away].is_polled = !is_asleep;
        game.set_split(&[away], &others, !is_asleep);
        game.run(150, &mut fidget);
        game.peers[away].is_polled = true;
        game.set_split(&[away], &others, false);
        let plain = game.finish_and_check(&mut fidget);
        assert!(plain.frames.iter().all(|frame| frame.controls.is_empty()));
        assert!(game.peers.iter().all(|peer| peer.replay.bytes() == game.peers[0].replay.bytes()));
        assert_eq!(
            game.peers[others[0]].count(|notice| matches!(notice, Notice::PeerReturned { .. })),
            1,
            "{}",
            game.membership_log()
        );
        assert_eq!(winners(&game.peers[away]), [others.iter().map(|&at| at as u64).collect::<Vec<_>>()]);
    }
}

#[test]
fn a_peer_that_slept_for_twenty_seconds_is_not_told_that_the_others_were_lost_and_comes_back_by_itself() {
    let mut game = playing(1, 3, Settings::watching(), 1500);
    game.peers[0].is_polled = false;
    game.run(1200, &mut idle);
    game.peers[0].is_polled = true;
    game.finish_and_check(&mut idle);
    let sleeper = &game.peers[0];
    assert_eq!((winners(sleeper), sleeper.departures()), (vec![vec![1, 2]], vec![(0, Departure::Lost)]));
    assert!(sleeper.seated().contains(&0) && sleeper.earlier_replays.is_empty() && !sleeper.driver.is_apart());
}

#[test]
fn a_peer_that_wakes_when_the_match_has_gone_knows_that_it_is_apart() {
    let mut game = playing(1, 3, short_timeout(), 200);
    game.peers[2].is_polled = false;
    game.finish(&mut idle);
    for peer in &mut game.peers {
        peer.is_polled = !peer.is_polled;
    }
    game.finish(&mut idle);
    assert_eq!(game.peers[2].count(|notice| matches!(notice, Notice::MergeFailed)), 1);
    assert_eq!(game.peers.iter().map(|peer| peer.driver.is_apart()).collect::<Vec<_>>(), [false, false, true]);
}

#[test]
fn parts_that_hear_each_other_again_merge_into_the_larger_or_else_the_older() {
    for (peers, losers) in [(5, &[0, 1][..]), (4, &[1, 3])] {
        let mut game = playing(2, peers, short_timeout(), 500);
        let stayers: Vec<usize> = (0..peers.into()).filter(|at| !losers.contains(at)).collect();
        game.set_split(losers, &stayers, true);
        game.run(200, &mut fidget);
        assert_eq!(game.peers[losers[0]].seated().len(), losers.len());
        game.set_split(losers, &stayers, false);
        game.finish_and_check(&mut fidget);
        for (at, peer) in game.peers.iter().enumerate() {
            assert_eq!(peer.seated().len(), usize::from(peers));
            let merges = usize::from(losers.contains(&at));
            assert_eq!((winners(peer).len(), peer.earlier_replays.len()), (merges, merges));
            assert!(winners(peer).iter().all(|winners| stayers.iter().all(|&it| winners.contains(&(it as u64)))));
        }
    }
}

#[test]
fn a_part_that_may_have_to_give_way_confirms_nothing_until_the_timeout() {
    let mut game = playing(3, 3, Settings::watching(), 600);
    game.set_split(&[0], &[1, 2], true);
    game.run(200, &mut fidget);
    let ticks = |at: usize| (game.peers[at].world().tick(), game.peers[at].driver.confirmed_tick());
    assert!(ticks(0).0 > 200 && ticks(0).1 < 80 && ticks(1).1 > 200, "{:?}", [ticks(0), ticks(1)]);
    assert_eq!(game.peers[0].world().save().unwrap().played_ticks, ticks(0).1);
    game.finish(&mut fidget);
    assert_eq!(game.check(0).frames.len(), 600);
}

#[test]
fn two_players_who_both_rejoin_after_an_outage_end_in_one_match() {
    for frames_until_mended in [0, 400] {
        let mut game = playing(4, 2, short_timeout(), 400);
        game.set_split(&[0], &[1], true);
        game.run_until(&mut idle, |game| game.peers.iter().all(|peer| !peer.departures().is_empty()));
        for peer in &mut game.peers {
            peer.driver.rejoin();
        }
        game.run(frames_until_mended, &mut idle);
        game.set_split(&[0], &[1], false);
        game.finish_and_check(&mut idle);
        assert!(game.peers.iter().all(|peer| peer.error.is_none() && peer.seated().len() == 2));
    }
}

#[test]
fn rejoining_backs_off_and_gives_up() {
    let mut game = playing(5, 2, short_timeout(), 400);
    game.peers[0].is_polled = false;
    game.peers[1].driver.rejoin();
    let mut bytes_in_five_seconds = || {
        let before = game.peers[1].driver.stats().bytes_sent;
        game.run(300, &mut idle);
        game.peers[1].driver.stats().bytes_sent - before
    };
    let sent: Vec<u64> = (0..7).map(|_| bytes_in_five_seconds()).collect();
    assert!(sent[0] > 3 * sent[4] && sent[4] > 0, "{sent:?}");
    assert_eq!(game.peers[1].error.as_ref().unwrap().to_string(), "no peer of the match answered for 30.0 s");
}

#[test]
fn a_joiner_that_keeps_desyncing_gives_up_and_the_match_goes_on() {
    #[derive(Default)]
    struct Drift(i32);
    impl System for Drift {
        fn name(&self) -> &'static str {
            "drift"
        }

        fn tick(&self, ctx: &mut Ctx<'_>) {
            if ctx.tick().is_multiple_of(90) {
                ctx.set_fact("drift", self.0 + ctx.tick() as i32);
            }
        }
    }
    let rules = |drift| crate::scenario::game().system(Drift(drift)).build().unwrap();
    let world = World::with_seats(rules(0).compile(&Level::new("empty")).unwrap(), 0, 2);
    let mut game = Match::new(&world, Conditions::new(0.05, 30), short_timeout(), 900);
    game.run_to(10, &mut idle);
    let flawed = [&[7][..], &[]].map(|players| game.join_with(&rules(1), &game.settings_for(players), 0));
    game.finish(&mut idle);
    for peer in flawed.map(|at| &game.peers[at]) {
        assert!(matches!(peer.error, Some(DriverError::KeepsDesyncing(3))), "{}", game.membership_log());
        assert!(peer.count(|notice| matches!(notice, Notice::Report(_))) <= 3);
    }
    assert!(game.peers[..2].iter().all(|peer| peer.seated() == [0, 1] && peer.driver.agreed_tick() == 900));
}

#[test]
fn a_recording_goes_on_in_a_next_replay_from_the_very_tick_of_a_snapshot() {
    let mut game = playing(6, 3, short_timeout(), 400);
    game.peers[2].driver.plant_fault(100, corrupt);
    game.finish(&mut fidget);
    let peer = &mut game.peers[2];
    peer.driver.finish_recording().unwrap();
    let arrived =
        peer.notices.iter().rev().find_map(|it| if let Notice::Arrived { tick, .. } = it { Some(*tick) } else { None });
    let replay = peer.replay.bytes();
    assert_eq!(tickwire_replay::Playback::open(&game.rules, &replay[..]).map(|it| it.world().tick()).ok(), arrived);
    assert_eq!(tickwire_replay::verify(&game.rules, &replay[..]).reached, Some((400, peer.world().hash())));
    assert_eq!(tickwire_replay::verify(&game.rules, &peer.earlier_replays[0].bytes()[..]).first_bad_tick(), Some(100));
}

#[test]
fn a_server_that_is_everyones_only_link_hitches_and_the_match_is_one_again_with_nobody_dropped() {
    for seed in 0..16 {
        let network = Conditions::new(0.05, 30);
        let mut game = Match::served(&foundry(seed, 3), network, Settings::watching(), 400, &[]);
        for peer in 1..4 {
            game.set_split(&[peer], &(1..peer).collect::<Vec<_>>(), true);
            game.join(&[peer as u64 - 1], 0);
        }
        game.run_to(60, &mut fidget);
        game.peers[0].is_polled = false;
        game.run(60 + 30 * (seed as u32 % 4), &mut fidget);
        game.peers[0].is_polled = true;
        let plain = game.finish_and_check(&mut fidget);
        assert!(plain.frames.len() == 400 && plain.frames.iter().all(|frame| frame.controls.is_empty()));
        assert!(game.peers.iter().all(|peer| peer.error.is_none() && peer.earlier_replays.is_empty()), "seed {seed}");
    }
}

#[test]
fn an_end_that_was_asked_for_during_an_outage_holds_after_the_merge() {
    let mut game = playing(8, 2, Settings::watching(), 5000);
    game.set_split(&[0], &[1], true);
    game.run(60, &mut idle);
    game.peers[1].driver.stop_at(300);
    game.last_tick = 300;
    game.run(60, &mut idle);
    game.set_split(&[0], &[1], false);
    assert_eq!(game.finish_and_check(&mut idle).frames.len(), 300);
}

#[test]
fn newcomers_do_not_make_a_cut_off_part_the_majority() {
    let mut game = playing(9, 3, Settings::watching(), 500);
    game.set_split(&[2, 3, 4], &[0, 1], true);
    game.run(60, &mut idle);
    game.join(&[7], 2);
    game.join(&[8], 2);
    game.run_until(&mut idle, |game| game.peers[2].driver.lobby().unwrap().players.len() == 3);
    game.run(30, &mut idle);
    game.set_split(&[2, 3, 4], &[0, 1], false);
    game.finish_and_check(&mut idle);
    assert!(game.peers[..3].iter().all(|peer| peer.earlier_replays.is_empty() && peer.seated().len() == 5));
}

#[test]
fn a_change_of_level_in_a_cut_off_part_waits_for_the_merge() {
    for frames_cut_off in [0, 60] {
        let mut game = playing(10, 3, Settings::watching(), 500);
        let next = game.rules.compile(&Level::new("next")).unwrap();
        game.set_split(&[2], &[0, 1], true);
        game.run(frames_cut_off, &mut idle);
        game.peers[2].driver.change_level(next.clone(), 0).unwrap();
        game.run(90, &mut idle);
        game.set_split(&[2], &[0, 1], false);
        game.finish_and_check(&mut idle);
        for peer in &game.peers {
            assert_eq!(peer.count(|notice| matches!(notice, Notice::LevelChanged { .. })), 1);
            assert!(peer.earlier_replays.is_empty() && peer.world().content().hash() == next.hash());
        }
    }
}

#[test]
fn a_peer_that_desyncs_keeps_its_seat_under_any_cap_and_is_told_of_each_command_that_it_loses() {
    let mut game = playing(11, 3, Settings::watching(), 400);
    game.peers[0].driver.set_max_players(1).unwrap();
    game.peers[2].driver.plant_fault(100, corrupt);
    game.finish(&mut |_, world| Input::default().with(Command::Equip { slot: 100 + world.tick() as u16 }));
    let plain = game.check_replay(0);
    assert!(plain.frames.iter().all(|frame| frame.controls.is_empty()));
    let peer = &game.peers[2];
    let counts = peer.notices.iter().map(|notice| match notice {
        Notice::Arrived { commands_dropped, .. } => *commands_dropped,
        _ => 0,
    });
    let missing = peer.given.len() - plain.commands.iter().filter(|ran| ran.0 == PlayerId(2)).count();
    let dropped: usize = counts.sum();
    assert!(missing > 0 && missing <= dropped && peer.driver.stage() == Stage::Finished, "{missing} {dropped}");
}

#[test]
fn parts_that_have_finished_merge_through_each_other_and_a_spectator_outwaits_the_outage() {
    let mut game = playing(12, 3, short_timeout(), 300);
    game.join(&[], 0);
    game.run(60, &mut idle);
    game.set_split(&[0, 1], &[1, 2, 3], true);
    game.set_split(&[2], &[3], true);
    game.run(400, &mut idle);
    game.set_split(&[1], &[0, 2], false);
    game.set_split(&[0], &[3], false);
    game.run_until(&mut idle, |game| game.peers.iter().all(|peer| peer.world().hash() == game.peers[0].world().hash()));
    game.finish_and_check(&mut idle);
    assert!(game.peers.iter().all(|peer| peer.error.is_none()));
}
