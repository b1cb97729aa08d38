//! An engine that makes any calls at all on two peers. Each gives a result or an error, and the frames always add up.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use tickwire_api::{Command, Controls, Level, NoticeKind, Options, Result, Session, ThingId};

use crate::text::RULES;

const NAMES: [&str; 2] = ["host", "guest"];
const WORDS: [&str; 16] = [
    "use",
    "loot",
    "buy",
    "sell",
    "talk",
    "deposit",
    "enter",
    "hand",
    "coin",
    "ingot",
    "go",
    "",
    "\0é",
    "use door.store",
    "attack enemy",
    "give p1 coin 1",
];
const FLOATS: [f32; 8] = [0.0, 1.0, -1.0, 0.3, 270.0, f32::MAX, f32::NEG_INFINITY, f32::NAN];
const COMMANDS: [Command; 10] = {
    use Command::{Cancel, Close, Confirm, Grab, Jump, LetGo, Reload, Shoot, Throw, Traverse};
    [Jump, Traverse, Confirm, Close, Cancel, Shoot, Reload, Grab, LetGo, Throw]
};

static LEVELS: LazyLock<[Level; 2]> =
    LazyLock::new(|| ["foundry", "barrow"].map(|name| Level::embedded(&RULES, name).expect("it compiles")));

fn pick<T: Copy>(from: &[T], byte: u8) -> T {
    from[usize::from(byte) % from.len()]
}

/// Small numbers, and a few at the edges of the narrower types.
fn number(byte: u8) -> u32 {
    if byte < 250 { (byte % 8).into() } else { pick(&[255, 256, 65_535, 65_536, 1 << 31, u32::MAX], byte) }
}

struct Peer {
    session: Session,
    player: u64,
    /// What an engine would have an object for, and all that it ever had.
    things: BTreeSet<ThingId>,
    ever: BTreeSet<ThingId>,
}

impl Peer {
    fn new(session: Result<Session>, player: u64) -> Self {
        Self { session: session.expect("it starts"), player, things: BTreeSet::new(), ever: BTreeSet::new() }
    }

    /// Gives the datagrams for the other peer.
    fn advance(&mut self, seconds: f64) -> Vec<Vec<u8>> {
        let Ok(frame) = self.session.advance(seconds) else { return Vec::new() };
        assert!(frame.gone.iter().all(|id| self.things.remove(id)), "what has gone was there");
        assert!(frame.appeared.iter().all(|thing| self.things.insert(thing.id)), "what has appeared was not there");
        self.ever.extend(frame.appeared.iter().map(|thing| thing.id));
        assert!(frame.looks.iter().all(|look| self.things.contains(&look.id)));
        for pose in &frame.poses {
            let numbers = [pose.position.x, pose.position.y, pose.position.z, pose.facing_degrees];
            assert!(self.things.contains(&pose.id) && numbers.iter().all(|it| it.is_finite()), "{pose:?}");
            assert!((0.0..=1.0).contains(&pose.progress), "{pose:?}");
        }
        assert!(frame.notices.iter().all(|notice| notice.kind != NoticeKind::Desync));
        frame.datagrams.iter().map(|datagram| datagram.bytes.clone()).collect()
    }

    fn call(&mut self, [which, _, a, b]: [u8; 4]) -> Result<()> {
        let thing = self.ever.iter().nth(a.into()).copied().unwrap_or(a.into());
        let player = if b == 249 { self.player + 1 } else { self.player };
        let (session, word) = (&mut self.session, pick(&WORDS, b));
        match which {
            0..4 => {
                let [move_x, move_y, facing_degrees, pitch_degrees] =
                    [a, a >> 3, b, b >> 3].map(|it| pick(&FLOATS, it));
                let [has_facing, interact, crouch, peek] = [a & 64, a & 128, b & 64, b & 128].map(|bit| bit != 0);
                let game = u64::from(which) << 47;
                let controls = Controls {
                    move_x,
                    move_y,
                    has_facing,
                    facing_degrees,
                    pitch_degrees,
                    interact,
                    crouch,
                    peek,
                    game,
                };
                session.set_controls(player, &controls)
            }
            4 => session.perform(player, pick(&COMMANDS, a)),
            5 => session.interact(player, word, thing),
            6 => session.interact_with_slot(player, word, thing, number(b >> 4), number(a)),
            7 => session.attack(player, thing),
            8 => session.choose(player, number(a)),
            9 => session.select(player, number(a) as i32),
            10 => session.craft(player, word, number(a)),
            11 => session.equip(player, number(a)).and(session.consume(player, number(b))),
            12 => session.unequip(player, word),
            13 => session.drop_items(player, number(a), number(b)),
            14 => session.give(player, thing, number(b), number(b >> 3)),
            15 => session.move_slot(player, number(a), number(b)),
            16 => session.rotate(player, pick(&FLOATS, a)),
            17 => session.perform_text(player, word),
            18 => session.begin(),
            19 => session.set_paused(a & 1 == 1),
            20 => session.set_locked(a & 1 == 1),
            21 => session.set_max_players(number(a)),
            22 => session.kick((a % 3).into()),
            23 => session.send_message(&vec![b; usize::from(a) * 8]),
            24 => session.set_input_delay(number(a)),
            25 => session.follow_round_trip(),
            26 => session.trigger(word),
            27 => session.change_level(&LEVELS[usize::from(b & 1)], number(a).into()),
            28 => session.stop_at(u64::from(number(a)) * 20),
            29 => session.leave(),
            30 => session.rejoin(),
            31 => session.start_recording(),
            32 => session.finish_recording().map(|replay| watch(&replay, [a, b])),
            33 => session.save().map(|saved_game| {
                let level = LEVELS[usize::from(a & 1)].with_saved_game(&saved_game);
                let loaded = level.and_then(|level| Session::alone(&level, &Options::default()));
                Peer::new(loaded, 0).advance(0.05);
            }),
            34 => session.receive(word, &[a, b]),
            35 => {
                session.prompts(player, thing).and(session.contents(thing)).and(session.own_fact(thing, word)).map(drop)
            }
            36 => session.menu_of(player).and(session.dialogue_of(player)).and(session.price_of(thing, word)).map(drop),
            37 => session.inventory(player).and(session.equipment(player)).and(session.recipes(player)).map(drop),
            38 => session.objectives().and(session.fact(word)).and(session.find(word)).map(drop),
            _ => session.read_lobby().and(session.read_stats()).and(session.hash()).map(drop),
        }
    }
}

fn watch(replay: &[u8], ticks: [u8; 2]) {
    let found = Session::verify(&RULES, replay);
    assert!(found.is_ok && !found.is_truncated, "{found:?}");
    let mut viewer = Peer::new(Session::replay(&RULES, replay), 0);
    for tick in ticks {
        drop(viewer.session.seek(tick.into()));
        viewer.advance(0.05);
    }
}

/// A byte of options, then calls of four bytes: which call, on which peer, and two arguments. Most calls are frames.
pub fn session(bytes: &[u8]) {
    let Some((&how, calls)) = bytes.split_first() else { return };
    let options = |player: u64| Options {
        players: if how >> 3 & 3 == player as u8 + 1 { Vec::new() } else { vec![player] },
        wait_for: (how & 2).into(),
        is_lockstep: how & 4 != 0,
        timeout_seconds: 1.0,
        ..Options::default()
    };
    let host = Session::host(&LEVELS[usize::from(how & 1)], &options(0));
    let mut peers = [Peer::new(host, 0), Peer::new(Session::join(&RULES, NAMES[0], &options(1)), 1)];
    for &[which, who, a, b] in calls.as_chunks().0.iter().take(64) {
        if which % 64 < 40 {
            drop(peers[usize::from(who & 1)].call([which % 64, who, a, b]));
            continue;
        }
        for own in [0, 1, 0, 1] {
            let datagrams = peers[own].advance(f64::from(a) / 1000.0);
            for bytes in datagrams.iter().filter(|_| b < 128 || b >> own & 1 == 0) {
                drop(peers[1 - own].session.receive(NAMES[own], bytes));
            }
        }
    }
}
