//! Two peers over an in-memory transport, with no thread, socket, file or system clock. `.ci/web` runs it in Node.

mod corpus;

use std::error::Error;
use std::time::Duration;

use tickwire_harness::bots::Crew;
use tickwire_harness::net::{Conditions, Driver, Network, Notice, Settings, Stage};
use tickwire_sim::props::{Door, Switch};
use tickwire_sim::{Level, PlayerId, PropDef, Rules, World};

pub use self::corpus::{check_corpus, record, verify};

const TICKS: u64 = 900;

fn level() -> Level {
    let mut level = Level::new("porch");
    for at in 0..4 {
        let door = format!("door.{at}");
        level.props.push(PropDef::of::<Door>(&door, |_| {}).at(6, 3 * at));
        level.props.push(PropDef::of::<Switch>(&format!("lever.{at}"), |_| {}).at(2, 3 * at).output(door.as_str()));
    }
    level
}

fn run() -> Result<String, Box<dyn Error>> {
    let (rules, network) = (Rules::standard(), Network::new(Conditions::new(0.1, 60), 1));
    let world = World::with_seats(rules.compile(&level())?, 7, 1);
    let mut host = Driver::host(world, network.endpoint(0), &Settings::playing([PlayerId(0)]))?;
    host.stop_at(TICKS);
    // It joins a match that has begun, so the level and a snapshot cross as well.
    let guest = Driver::join(&rules, network.endpoint(1), 0, &Settings::playing([PlayerId(1)]))?;
    let (mut peers, mut uses) = ([(host, Crew::new(1, [PlayerId(0)])), (guest, Crew::new(1, [PlayerId(1)]))], 0);
    while peers.iter().any(|(peer, _)| peer.stage() != Stage::Finished) {
        network.pass(Duration::from_millis(16));
        for (peer, crew) in &mut peers {
            crew.play(peer)?;
            for notice in peer.advance()? {
                match notice {
                    Notice::Confirmed { event, .. } => uses += u32::from(event.what.name() == "activated"),
                    Notice::Desync(_) | Notice::PeerLeft { .. } => return Err(format!("{notice:?}").into()),
                    _ => {}
                }
            }
        }
    }
    let [first, second] = peers.each_ref().map(|(peer, _)| peer.world().map(World::hash));
    let rollbacks: u64 = peers.iter().map(|(peer, _)| peer.stats().rollbacks).sum();
    match first.filter(|_| first == second && uses > 0 && rollbacks > 0) {
        Some(hash) => {
            Ok(format!("in sync at tick {TICKS} on {hash:.16}, after {rollbacks} rollbacks and {uses} activations"))
        }
        None => Err(format!("{first:?} and {second:?}, after {rollbacks} rollbacks and {uses} activations").into()),
    }
}

/// Plays the match, and says how it ended.
#[cfg_attr(target_arch = "wasm32", wasm_bindgen::prelude::wasm_bindgen)]
pub fn play() -> Result<String, String> {
    run().map_err(|cause| cause.to_string())
}
