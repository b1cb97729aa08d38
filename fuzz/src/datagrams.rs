//! One peer is given the datagrams that it got in a recorded match, with changes and then the right tag, as a faulty peer
//! would send them.
//!
//! A peer's own datagrams depend only on what it is given, so the rest of the recording stays meaningful to it. Only that
//! one peer runs, through a short scene, which is what makes an input cheap.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tickwire_harness::files::{Source, compile_level};
use tickwire_harness::net::{Core, Settings, Stage};
use tickwire_sim::{Command, Content, PlayerId, Record, Value, World, verbs};

use crate::text::RULES;

const TAG_BYTES: usize = 12;
const PEERS: usize = 3;
/// One tick of the levels.
const STEP: Duration = Duration::from_millis(50);
/// How many steps run after the last change, for it to take effect.
const AFTERMATH_STEPS: usize = 2;

static LEVELS: LazyLock<[Arc<Content>; 2]> = LazyLock::new(|| {
    let lever = "tick_rate = 20\nprop = [{ id = 'lever', kind = 'switch', at = [1, 0] }]";
    let text = |name: &str| format!("name = '{name}'\n{lever}");
    ["one", "two"].map(|name| compile_level(&RULES, Source::new("l", &text(name))).expect("it compiles").content)
});
static KEY: LazyLock<[u8; 32]> = LazyLock::new(|| blake3::derive_key("tickwire match key 1", b""));

/// What happens once a host and two joiners have met.
#[derive(Clone, Copy)]
enum Scene {
    /// The second joiner is a spectator. In the other scenes it plays.
    Watch,
    Lobby,
    ChangeLevel,
    Desync,
    /// The joiners do not reach each other.
    Forward,
    /// The second joiner is cut off, and comes back.
    Outage,
}

const SCENES: [Scene; 6] =
    [Scene::Watch, Scene::Lobby, Scene::ChangeLevel, Scene::Desync, Scene::Forward, Scene::Outage];
/// The step by which all have met.
const MET: usize = 5;

fn lose_a_record(world: &mut World) {
    let record = world.records().unwrap_or_default().into_iter().find(|record| record.table == "outfitted");
    if let Some(record) = record {
        drop(world.plant_fault(&Record { value: Value::Null, ..record }));
    }
}

impl Scene {
    fn steps(self) -> usize {
        MET + if matches!(self, Self::Outage) { 12 } else { 6 }
    }

    fn peer(self, number: usize) -> Core {
        let is_spectator = number == 2 && matches!(self, Self::Watch);
        let mut settings = Settings::playing((!is_spectator).then_some(PlayerId(number as u64)));
        settings.idle_after = Duration::from_millis(150);
        settings.timeout = Duration::from_millis(400);
        settings.input_delay = 1;
        settings.audit_records = 0;
        settings.level = Some(LEVELS[0].clone());
        let nonce = number as u64 + 1;
        let peer = match number {
            0 => Core::host(World::with_seats(LEVELS[0].clone(), 0, 2), &settings, Duration::ZERO, nonce),
            _ => Core::join(&RULES, &[0], &settings, Duration::ZERO, nonce),
        };
        peer.expect("the settings are good")
    }

    fn step(self, peer: &mut Core, number: usize, step: usize) {
        let pull = Command::verb(verbs::USE, LEVELS[0].find_prop("lever").expect("it has one"));
        match (self, number, step) {
            (Self::Desync, 1, 0) => peer.plant_fault(2, Arc::new(lose_a_record)),
            (Self::Watch, 1, MET) => drop((peer.command(PlayerId(1), pull), peer.trigger("go"))),
            (Self::Watch, 2, MET) => drop(peer.send_message(b"hello")),
            (Self::Lobby, 0, MET) => drop((peer.set_paused(true), peer.set_locked(true), peer.kick(PlayerId(2)))),
            (Self::ChangeLevel, 0, MET) => drop(peer.change_level(LEVELS[1].clone(), 0)),
            (Self::Forward, 1, _) if step == self.steps() - 2 => peer.leave(),
            _ => {}
        }
        drop(peer.advance(STEP * (step as u32 + 1)).map_err(|cause| cause.to_string()));
    }

    fn carries(self, from: usize, to: usize, step: usize) -> bool {
        match self {
            Self::Forward => from == 0 || to == 0,
            Self::Outage => from != 2 && to != 2 || !(MET..MET + 5).contains(&step),
            _ => true,
        }
    }
}

struct Received {
    step: usize,
    from: u8,
    datagram: Vec<u8>,
}

/// A scene as one of its peers had it.
struct Recording {
    scene: Scene,
    number: usize,
    received: Vec<Received>,
    /// The stages that the peer went through.
    stages: Vec<Stage>,
}

fn record(scene: Scene) -> [Recording; PEERS] {
    let mut peers: [Core; PEERS] = std::array::from_fn(|number| scene.peer(number));
    let mut recordings =
        std::array::from_fn(|number| Recording { scene, number, received: Vec::new(), stages: Vec::new() });
    for step in 0..scene.steps() {
        for from in 0..PEERS {
            scene.step(&mut peers[from], from, step);
            recordings[from].stages.push(peers[from].stage());
            while let Some(transmit) = peers[from].poll_transmit() {
                let to = usize::from(transmit.to[0]);
                if scene.carries(from, to, step) {
                    peers[to].handle_datagram(&[from as u8], &transmit.datagram);
                    let step = step + usize::from(to < from);
                    recordings[to].received.push(Received { step, from: from as u8, datagram: transmit.datagram });
                }
            }
        }
    }
    recordings
}

static RECORDINGS: LazyLock<Vec<Recording>> = LazyLock::new(|| SCENES.into_iter().flat_map(record).collect());

/// Applies an edit of a place, what to do there, and a byte to do it with.
fn edit(bytes: &mut Vec<u8>, &[_, low, high, how, byte]: &[u8; 5]) {
    let place = usize::from(u16::from_le_bytes([low, high])) % (bytes.len() + 1);
    match (how % 5, bytes.get_mut(place)) {
        (0, Some(old)) => *old = byte,
        (1, Some(old)) => *old = old.wrapping_add(byte),
        (2, _) => {
            let end = bytes.len().min(place + 8);
            bytes[place..end].fill(byte);
        }
        (3, _) => bytes.truncate(place),
        _ => bytes.insert(place, byte),
    }
}

/// Gives the stage that the peer is in after each step.
fn replay(Recording { scene, number, received, .. }: &Recording, edits: &[[u8; 5]]) -> Vec<Stage> {
    let target = |edit: &[u8; 5]| usize::from(edit[0]) % received.len();
    let last_step = edits.iter().map(|edit| received[target(edit)].step + AFTERMATH_STEPS).max();
    let mut peer = scene.peer(*number);
    let mut stages = Vec::new();
    for step in 0..last_step.map_or(scene.steps(), |last| last + 1) {
        for (at, Received { from, datagram, .. }) in received.iter().enumerate().filter(|(_, it)| it.step == step) {
            let mut bytes = datagram[..datagram.len() - TAG_BYTES].to_vec();
            for change in edits.iter().filter(|edit| target(edit) == at) {
                edit(&mut bytes, change);
            }
            bytes.extend_from_slice(&blake3::keyed_hash(&KEY, &bytes).as_bytes()[..TAG_BYTES]);
            peer.handle_datagram(&[*from], &bytes);
        }
        scene.step(&mut peer, *number, step);
        while peer.poll_transmit().is_some() {}
        stages.push(peer.stage());
    }
    drop((peer.stats(), peer.peers(), peer.lobby()));
    stages
}

/// A byte that picks a scene and a peer, then edits of five bytes each, the first of which picks a datagram.
pub fn datagram(bytes: &[u8]) {
    let Some((&pick, edits)) = bytes.split_first() else { return };
    let recording = &RECORDINGS[usize::from(pick) % RECORDINGS.len()];
    let edits = edits.as_chunks().0;
    let stages = replay(recording, &edits[..edits.len().min(16)]);
    assert!(!edits.is_empty() || stages == recording.stages, "with no edit the recording must play as it did");
}

#[test]
fn the_scenes_reach_every_stage_and_play_again_as_they_were_recorded() {
    for stage in [Stage::Gathering, Stage::Playing, Stage::Regrouping, Stage::Watching, Stage::Paused, Stage::Left] {
        assert!(RECORDINGS.iter().any(|recording| recording.stages.contains(&stage)), "{stage:?}");
    }
    for pick in 0..RECORDINGS.len() {
        datagram(&[pick as u8]);
    }
}
