//! A match in which datagrams are changed on the way and then given the right tag, as a faulty peer would send them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use tickwire_harness::files::{Source, compile_level};
use tickwire_harness::net::{Conditions, Driver, Endpoint, Network, Settings, Transport};
use tickwire_sim::{Command, Content, Input, PlayerId, Record, Value, World, verbs};

use crate::text::RULES;

const TAG_BYTES: usize = 12;
const FRAMES: u32 = 130;

static LEVELS: LazyLock<[Arc<Content>; 2]> = LazyLock::new(|| {
    let text = |name: &str| format!("name = '{name}'\nprop = [{{ id = 'lever', kind = 'switch', at = [1, 0] }}]");
    ["one", "two"].map(|name| compile_level(&RULES, Source::new("l", &text(name))).expect("it compiles").content)
});

/// The number of a datagram among all that are sent, a place in it, what to do there, and a byte to do it with.
type Edit = (u16, usize, u8, u8);

struct Wire {
    sent: u16,
    edits: Vec<Edit>,
}

struct Meddling(Endpoint, Rc<RefCell<Wire>>);

impl Transport for Meddling {
    type Address = usize;

    fn send(&mut self, to: &usize, datagram: &[u8]) {
        let wire = &mut *self.1.borrow_mut();
        wire.sent += 1;
        let mut edits = wire.edits.iter().filter(|edit| edit.0 == wire.sent).peekable();
        if edits.peek().is_none() {
            return self.0.send(to, datagram);
        }
        let mut bytes = datagram[..datagram.len().saturating_sub(TAG_BYTES)].to_vec();
        for &(_, place, how, byte) in edits {
            let place = place % (bytes.len() + 1);
            match (how % 5, bytes.get_mut(place)) {
                (0, Some(old)) => *old = byte,
                (1, Some(old)) => *old = old.wrapping_add(byte),
                (2, _) => bytes[place..].iter_mut().take(8).for_each(|old| *old = byte),
                (3, _) => bytes.truncate(place),
                _ => bytes.insert(place, byte),
            }
        }
        let tag = blake3::keyed_hash(&blake3::derive_key("tickwire match key 1", b""), &bytes);
        self.0.send(to, &[&bytes, &tag.as_bytes()[..TAG_BYTES]].concat());
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        self.0.receive()
    }

    fn now(&self) -> Duration {
        self.0.now()
    }

    fn nonce(&mut self) -> u64 {
        self.0.nonce()
    }
}

fn lose_a_record(world: &mut World) {
    let record = world.records().unwrap_or_default().into_iter().find(|record| record.table == "outfitted");
    record.into_iter().for_each(|record| drop(world.plant_fault(&Record { value: Value::Null, ..record })));
}

/// Edits of six bytes each, to a match with a late joiner, a spectator, a level change, a desync and a leave.
pub fn datagram(bytes: &[u8]) {
    let edit = |&[a, b, c, d, how, byte]: &[u8; 6]| {
        (u16::from_le_bytes([a, b]) % 1024, usize::from(u16::from_le_bytes([c, d])), how, byte)
    };
    let wire = Rc::new(RefCell::new(Wire { sent: 0, edits: bytes.as_chunks().0.iter().map(edit).collect() }));
    let network = Network::new(Conditions::new(0.0, 1), 0);
    let transport = |address: usize| Meddling(network.endpoint(address), wire.clone());
    let settings = |player: Option<u64>| {
        let mut settings = Settings::playing(player.map(PlayerId));
        settings.timeout = Duration::from_millis(400);
        settings
    };
    let join = |address: usize, player: Option<u64>| Driver::join(&RULES, transport(address), 0, &settings(player));
    let host = Driver::host(World::with_seats(LEVELS[0].clone(), 0, 2), transport(0), &settings(Some(0)));
    let mut peers: Vec<_> = [host, join(1, Some(1)), join(2, None)].into_iter().flatten().collect();
    let pull = Input::default().with(Command::verb(verbs::USE, LEVELS[0].find_prop("lever").expect("it has one")));
    peers[1].plant_fault(55, lose_a_record);
    for frame in 0..FRAMES {
        match frame {
            15 => peers.extend(join(3, Some(2))),
            45 => drop(peers[0].change_level(LEVELS[1].clone(), 20)),
            115 => peers[0].leave(),
            _ if frame % 8 == 0 => drop((peers[1].input(PlayerId(1), pull), peers[0].trigger("go"))),
            _ => {}
        }
        network.pass(Duration::from_micros(16_667));
        for peer in &mut peers {
            drop((peer.advance().map_err(|cause| cause.to_string()), peer.stats(), peer.peers().count()));
        }
    }
}
