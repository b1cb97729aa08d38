//! The cap, the lock, kicking, pausing, messages and the input delay.

use tickwire_net::*;
use tickwire_sim::*;

use crate::fixture::*;

fn playing(peers: u8, settings: Settings, last_tick: Tick) -> Match {
    let mut game = Match::new(&foundry(1, peers), Conditions::new(0.1, 40), settings, last_tick);
    game.run_to(20, &mut idle);
    game
}

/// What a joiner is told, which must be within three seconds.
#[track_caller]
fn refusal(game: &mut Match, players: &[u64]) -> String {
    let joiner = game.join(players, 0);
    assert!(game.run_until(&mut idle, |game| game.peers[joiner].error.is_some()) < 180);
    game.peers[joiner].error.as_ref().unwrap().to_string()
}

fn agree(game: &mut Match, holds: impl Fn(Lobby) -> bool) {
    game.run_until(&mut idle, |game| game.live().all(|peer| peer.driver.lobby().is_some_and(&holds)));
}

fn messages(peer: &Peer, from: &[u64]) -> Vec<u8> {
    let heard = peer.notices.iter().filter_map(|notice| match notice {
        Notice::Message { players, bytes, .. } if players.iter().map(|it| &it.0).eq(from) => Some(bytes[0]),
        _ => None,
    });
    heard.collect()
}

#[test]
fn the_cap_is_the_hosts_lets_only_one_of_two_take_the_last_seat_and_can_change() {
    let mut game = playing(2, settings(|own| own.max_players = 3), 500);
    game.settings.max_players = 32;
    let rivals = [game.join(&[5], 0), game.join(&[6], 1)];
    game.run(120, &mut idle);
    let is_full = |at: usize| matches!(game.peers[at].error, Some(DriverError::Refused(JoinRefusal::Full)));
    assert!(is_full(rivals[0]) != is_full(rivals[1]));
    assert_eq!(refusal(&mut game, &[7]), "cannot join the match: it is full: it has too few free seats");
    assert!(game.peers[1].driver.set_max_players(33).unwrap_err().to_string().contains("up to 32, and this is 33"));
    game.peers[1].driver.set_max_players(4).unwrap();
    agree(&mut game, |lobby| lobby.max_players == 4);
    game.join(&[7], 0);
    game.finish_and_check(&mut idle);
    assert_eq!(game.peers[0].seated().len(), 4);
}

#[test]
fn a_lock_keeps_out_newcomers_and_spectators_but_not_a_player_who_crashed() {
    let mut game = playing(3, short_timeout(), 600);
    game.peers[1].driver.set_locked(true).unwrap();
    agree(&mut game, |lobby| lobby.is_locked);
    for players in [&[7][..], &[]] {
        assert_eq!(refusal(&mut game, players), "cannot join the match: it is locked");
    }
    game.peers[2].is_polled = false;
    game.run_until(&mut idle, |game| !game.peers[0].departures().is_empty());
    game.join(&[2], 0);
    agree(&mut game, |lobby| lobby.players.len() == 3);
    game.peers[0].driver.set_locked(false).unwrap();
    agree(&mut game, |lobby| !lobby.is_locked);
    game.join(&[7], 0);
    game.finish_and_check(&mut idle);
    assert_eq!(game.peers[0].seated(), [0, 1, 2, 7]);
}

#[test]
fn a_kicked_peer_is_told_and_cannot_come_back_even_if_it_was_cut_off_at_the_time() {
    for frames_cut_off in [0, 100] {
        let mut game = playing(3, Settings::watching(), 500);
        assert!(matches!(game.peers[1].driver.kick(PlayerId(1)), Err(DriverError::NotRemote(_))));
        assert!(matches!(game.peers[1].driver.kick(PlayerId(9)), Err(DriverError::NotRemote(_))));
        game.set_split(&[2], &[0, 1], frames_cut_off > 0);
        game.run(frames_cut_off / 2, &mut idle);
        game.peers[1].driver.kick(PlayerId(2)).unwrap();
        game.run(frames_cut_off / 2, &mut idle);
        game.set_split(&[2], &[0, 1], false);
        assert!(game.run_until(&mut idle, |game| game.peers[2].error.is_some()) < 60);
        assert!(game.peers[2].error.as_ref().unwrap().to_string().contains("was kicked"));
        assert_eq!(refusal(&mut game, &[2]), "cannot join the match: player 2 was kicked from it");
        game.finish_and_check(&mut idle);
        assert_eq!((game.peers[0].departures(), game.peers[0].seated()), (vec![(2, Departure::Kicked)], vec![0, 1]));
    }
}

#[test]
fn a_kick_never_leaves_two_matches_whoever_gives_it_and_whenever() {
    // The peers, who kicks whom, for how many frames peer 1 is cut off before that and after, and who is put out.
    for (peers, kicks, cut_off, out) in [
        (2, &[(0, 1), (1, 0)][..], [0, 0], 1),
        (2, &[(1, 0)], [0, 100], 0),
        (2, &[(1, 0)], [60, 60], 0),
        (2, &[(1, 0)], [60, 400], 0),
        (2, &[(0, 1), (1, 0)], [60, 60], 1),
        (3, &[(1, 0)], [60, 60], 0),
    ] {
        let mut game = playing(peers, Settings::watching(), 800);
        game.set_split(&[1], &[0, 2], cut_off != [0, 0]);
        game.run(cut_off[0], &mut idle);
        for &(by, player) in kicks {
            game.peers[by].driver.kick(PlayerId(player)).unwrap();
        }
        game.run(cut_off[1], &mut idle);
        game.set_split(&[1], &[0, 2], false);
        game.finish_and_check(&mut idle);
        for (at, peer) in game.peers.iter().enumerate() {
            let error = peer.error.as_ref().map(|error| error.to_string().contains("was kicked"));
            assert_eq!(error, (at == out).then_some(true), "{kicks:?} {cut_off:?}{}", game.membership_log());
        }
    }
}

#[test]
fn what_a_cut_off_part_agreed_is_agreed_again_after_the_merge_unless_it_was_undone() {
    let mut game = playing(5, Settings::watching(), 500);
    game.set_split(&[3, 4], &[0, 1, 2], true);
    game.run(60, &mut idle);
    game.peers[3].driver.set_locked(true).unwrap();
    game.peers[3].driver.set_max_players(9).unwrap();
    game.peers[3].driver.set_paused(true).unwrap();
    game.run_until(&mut idle, |game| game.peers[3..].iter().all(|peer| peer.driver.stage() == Stage::Paused));
    game.peers[4].driver.set_paused(false).unwrap();
    game.run(60, &mut idle);
    game.set_split(&[3, 4], &[0, 1, 2], false);
    game.finish_and_check(&mut idle);
    let lobby = game.peers[0].driver.lobby().unwrap();
    assert_eq!((lobby.is_locked, lobby.max_players, lobby.players.len()), (true, 9, 5));
}

#[test]
fn a_message_goes_out_before_its_sender_leaves() {
    let mut game = playing(2, Settings::watching(), 200);
    game.network.set_conditions(Conditions::new(0.0, 0));
    game.run(30, &mut idle);
    game.peers[1].driver.send_message(&[9]).unwrap();
    game.peers[1].driver.leave();
    game.run(30, &mut idle);
    assert_eq!(messages(&game.peers[0], &[1]), [9]);
}

#[test]
fn a_pause_stops_all_on_one_tick_lets_peers_join_and_loses_no_command() {
    let mut game = playing(3, short_timeout(), 300);
    let think = &mut bots(1);
    game.run(60, think);
    game.peers[2].driver.set_paused(true).unwrap();
    game.run(60, think);
    let tick = game.peers[0].world().tick();
    let spectator = game.join(&[], 0);
    game.join(&[7], 1);
    game.run(300, think);
    assert!(game.peers.iter().all(|peer| (peer.driver.stage(), peer.world().tick()) == (Stage::Paused, tick)));
    assert!(matches!(game.peers[spectator].driver.set_paused(false), Err(DriverError::NotPlaying)));
    game.peers[0].driver.set_paused(false).unwrap();
    game.finish_and_check(think);
    let told = game.peers[1].notices.iter().filter(|it| matches!(it, Notice::Paused { .. } | Notice::Resumed { .. }));
    assert_eq!(
        format!("{:?}", told.collect::<Vec<_>>()),
        format!("[Paused {{ tick: {tick} }}, Resumed {{ tick: {tick} }}]")
    );
    assert!(game.peers[1].driver.stats().longest_stall.as_millis() < 1000);
}

#[test]
fn messages_reach_everyone_once_and_in_order_from_the_lobby_on_and_across_an_outage() {
    let mut game = Match::hosted(&foundry(1, 3), Conditions::new(0.2, 40), Settings::watching(), 500);
    game.set_split(&[1], &[2], true);
    game.join(&[1], 0);
    game.join(&[], 0);
    for number in 0..100 {
        match number {
            20 => {
                assert!(game.peers.iter().all(|peer| peer.driver.stage() == Stage::Gathering));
                assert!(game.peers.iter().all(|peer| messages(peer, &[1]).len() > 10));
                game.join(&[2], 1);
            }
            50 | 70 => game.set_split(&[1], &[0, 3], number == 50),
            _ => {}
        }
        for peer in &mut game.peers[..3] {
            peer.driver.send_message(&[number; MAX_MESSAGE_BYTES]).unwrap();
        }
        game.run(6, &mut idle);
    }
    assert!(game.peers[0].driver.send_message(&[0; 1025]).unwrap_err().to_string().contains("up to 1024"));
    game.run(120, &mut idle);
    game.finish_and_check(&mut idle);
    for peer in &game.peers {
        for from in [&[0][..], &[1], &[]] {
            assert_eq!(messages(peer, from), (0..100).collect::<Vec<_>>(), "{from:?} to {:?}", peer.players);
        }
    }
}

#[test]
fn the_input_delay_changes_in_play_and_follows_the_round_trip_with_no_command_lost() {
    let mut game = playing(2, Settings::watching(), 1000);
    let think = &mut |_, world: &World| Input::default().with(Command::Equip { slot: 100 + world.tick() as u16 });
    let mut every_third =
        |seat, world: &World| if world.tick().is_multiple_of(3) { think(seat, world) } else { Input::default() };
    assert!(game.peers[0].driver.set_input_delay(Some(31)).is_err());
    for ticks in [30, 0, 5] {
        game.peers[0].driver.set_input_delay(Some(ticks)).unwrap();
        game.run(60, &mut every_third);
    }
    game.peers[1].driver.set_input_delay(None).unwrap();
    for (latency_ms, expected) in [(150, 9..=12), (10, 1..=3)] {
        game.network.set_conditions(Conditions::new(0.02, latency_ms));
        game.run(300, &mut every_third);
        assert!(expected.contains(&game.peers[1].driver.input_delay()), "{}", game.peers[1].driver.input_delay());
    }
    game.finish_and_check(&mut every_third);
    assert_eq!(game.peers[0].driver.input_delay(), 5);
}
