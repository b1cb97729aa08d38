//! Several peers, whose datagrams are carried by hand.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};

use tickwire_sim::{Ctx, System};

use super::*;

/// Peers named by their places, a tenth of a second apart.
struct Match {
    peers: Vec<Session>,
    heard: Vec<Frame>,
    on_the_way: VecDeque<Vec<(usize, Datagram)>>,
}

impl Match {
    fn new(rules: &Rules, text: &str) -> Self {
        let level = Level::load(rules, &[file("level.toml", text)]).unwrap();
        let host = Session::host(&level, &Options { wait_for: 2, ..playing(&[0]) }).unwrap();
        let peers = vec![host, Session::join(rules, "0", &playing(&[1])).unwrap()];
        Self { peers, heard: vec![Frame::default(); 2], on_the_way: vec![Vec::new(); 6].into() }
    }

    fn run(&mut self, frames: u32) {
        for _ in 0..frames {
            for (from, datagram) in self.on_the_way.pop_front().unwrap() {
                self.peers[datagram.to.parse::<usize>().unwrap()].receive(&from.to_string(), &datagram.bytes).unwrap();
            }
            let mut sent = Vec::new();
            for (at, (peer, heard)) in self.peers.iter_mut().zip(&mut self.heard).enumerate() {
                let Ok(frame) = peer.advance(FRAME) else { continue };
                sent.extend(frame.datagrams.iter().map(|datagram| (at, datagram.clone())));
                *heard = join(std::mem::take(heard), frame.clone());
            }
            self.on_the_way.push_back(sent);
        }
    }

    fn notice(&self, peer: usize, kind: NoticeKind) -> &Notice {
        self.heard[peer].notices.iter().rfind(|notice| notice.kind == kind).unwrap()
    }
}

#[test]
fn a_remote_player_who_stops_is_not_seen_to_jump_back() {
    let mut game = Match::new(&Rules::standard(), "name = 'yard'");
    game.run(120);
    for move_x in [1.0, 0.0, -1.0, 1.0, 0.0] {
        game.peers[1].set_controls(1, &Controls { move_x, ..Controls::default() }).unwrap();
        game.run(60);
    }
    let remote = game.heard[0].players[1].actor;
    let drawn: Vec<f32> = game.heard[0].poses.iter().filter(|it| it.id == remote).map(|it| it.position.x).collect();
    let longest = drawn.windows(2).map(|it| (it[1] - it[0]).abs()).fold(0.0, f32::max);
    assert!(game.peers[0].read_stats().unwrap().rollbacks >= 5 && (0.07..0.17).contains(&longest), "{longest}");
}

#[test]
fn an_event_keeps_its_id_until_it_is_confirmed_or_cancelled() {
    let text = "item = [{ id = 'gem' }]\nprop = [{ id = 'gem', kind = 'pickup', at = [1, 1], item = 'gem' }]";
    let mut game = Match::new(&Rules::standard(), text);
    game.run(120);
    for player in [1, 0] {
        game.peers[player].perform_text(player as u64, "use gem").unwrap();
        game.run(3);
    }
    game.run(60);
    let mut gains = BTreeMap::<u32, Vec<_>>::new();
    for event in game.heard[0].events.iter().filter(|event| event.name == "items_gained") {
        gains.entry(event.id).or_default().push((event.status, event.is_new));
    }
    let stories = Vec::from_iter(gains.into_values());
    assert_eq!(stories[0], [(EventStatus::Predicted, true), (EventStatus::Cancelled, false)]);
    assert_eq!((stories.len(), stories[1].last().unwrap().0), (2, EventStatus::Confirmed));
}

#[test]
fn the_lobby_is_worked_from_either_peer() {
    let mut game = Match::new(&Rules::standard(), "name = 'yard'");
    assert_eq!(kind(game.peers[1].inventory(1)), ErrorKind::NotNow);
    game.run(120);
    game.peers[1].send_message(b"hello").unwrap();
    game.peers[1].set_paused(true).unwrap();
    game.peers[0].set_max_players(3).unwrap();
    game.run(90);
    let message = game.notice(0, NoticeKind::Message);
    assert_eq!((&message.players[..], &message.bytes[..]), (&[1][..], &b"hello"[..]));
    assert_eq!((game.heard[0].stage, game.peers[0].hash()), (Stage::Paused, game.peers[1].hash()));
    assert_eq!(game.peers[1].read_lobby().map(|it| (it.players, it.max_players)), Ok((vec![0, 1], 3)));
    game.peers[0].kick(1).unwrap();
    game.run(90);
    assert_eq!(
        (&*game.notice(0, NoticeKind::PlayersLeft).text.clone(), kind(game.peers[1].advance(FRAME))),
        ("kicked", ErrorKind::Kicked)
    );
}

/// It takes a fact from outside the world.
struct Leaky(AtomicBool);

impl System for Leaky {
    fn name(&self) -> &'static str {
        "leaky"
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        if ctx.tick() == 60 {
            ctx.set_fact("odd", self.0.fetch_not(Ordering::Relaxed).into());
        }
    }
}

#[test]
fn a_desync_hands_over_its_report_and_the_recording_goes_on_in_another_replay() {
    let rules = Rules::builder("leaky", 1).system(Leaky(false.into())).build().unwrap();
    let mut game = Match::new(&rules, "name = 'yard'");
    game.peers.iter_mut().for_each(|peer| peer.start_recording().unwrap());
    game.peers[0].stop_at(400).unwrap();
    game.run(900);
    assert_eq!(tickwire_replay::Report::read(&game.notice(0, NoticeKind::DesyncReport).bytes[..]).unwrap().tick, 60);
    let odd =
        (0..2).find(|&peer| game.heard[peer].notices.iter().any(|it| it.kind == NoticeKind::ReplayCompleted)).unwrap();
    assert!(Session::last_tick_of(&game.notice(odd, NoticeKind::ReplayCompleted).bytes).unwrap() >= 59);
    let rest = game.peers[odd].finish_recording().unwrap();
    assert_eq!(Ok(Session::verify(&rules, &rest).hash), game.peers[1 - odd].hash());
}

#[test]
fn sessions_with_sockets_meet_on_loopback() {
    let on_loopback = |player| Options { udp: "127.0.0.1:0".into(), wait_for: 2, ..playing(&[player]) };
    let mut host = Session::host(&level("name = 'yard'"), &on_loopback(0)).unwrap();
    assert_eq!(kind(Session::join(&Rules::standard(), "localhost:1", &on_loopback(1))), ErrorKind::BadArgument);
    let mut guest = Session::join(&Rules::standard(), &host.udp_address().unwrap(), &on_loopback(1)).unwrap();
    let pace = |session: &mut Session| {
        std::thread::sleep(std::time::Duration::from_millis(1));
        session.advance(FRAME / 4.0).unwrap().clone()
    };
    assert!((0..2000).any(|_| [pace(&mut host), pace(&mut guest)].iter().all(|frame| frame.tick > 10)));
    drop(guest);
    assert!((0..200).any(|_| pace(&mut host).notices.iter().any(|notice| notice.text == "quit")));
}
