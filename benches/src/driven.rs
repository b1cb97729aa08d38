//! Two peers with two bots each, at a round trip of 150 ms, in a world that has many records. The first peer records.
//!
//! The network is simulated, so every run does the same work on the same frames.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwire_harness::bots::Crew;
use tickwire_harness::net::{Conditions, Driver, Endpoint, Network, Settings};
use tickwire_sim::{ActorId, Content, Ctx, PlayerId, Rules, System, Table, World};

const FRAME: Duration = Duration::from_micros(16_667);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Ballast([u64; 4]);

impl Table for Ballast {
    const NAME: &str = "ballast";
    type Key = u32;
}

struct Filling(u32);

impl System for Filling {
    fn name(&self) -> &'static str {
        "filling"
    }

    fn start(&self, ctx: &mut Ctx<'_>) {
        let mut dice = ctx.dice(ActorId::from(PlayerId(0)), "ballast");
        for key in 0..self.0 {
            ctx.set(key, Ballast([u32::MAX, 1000, 100, 2].map(|most| dice.below(most).into())));
        }
    }
}

/// A match that is under way.
pub struct Driven {
    network: Network,
    peers: [(Driver<Endpoint>, Crew); 2],
}

impl Driven {
    /// With so many records besides the level's own.
    pub fn new(level: &Content, records: u32) -> Self {
        let rules = Rules::builder("ballast", 1).table::<Ballast>().system(Filling(records)).words(&["ballast"]);
        let rules = rules.build().expect("the rules have no clashes");
        let level = rules.load(level.as_bytes()).expect("the level is sound");
        let network = Network::new(Conditions::new(0.0, 75), 1);
        let [first, second] = [[0, 1], [2, 3]].map(|players| Settings::playing(players.map(PlayerId)));
        let mut host = Driver::host(World::with_seats(level, 1, 4), network.endpoint(0), &first).expect("it hosts");
        host.record(std::io::sink()).expect("a sink takes any bytes");
        let guest = Driver::join(&rules, network.endpoint(1), 0, &second).expect("it joins");
        let mut driven =
            Self { network, peers: [(host, Crew::new(1, first.players)), (guest, Crew::new(1, second.players))] };
        while driven.recorder().confirmed_tick() < 120 {
            driven.frame(|advance| advance());
        }
        driven
    }

    /// The first peer.
    pub fn recorder(&self) -> &Driver<Endpoint> {
        &self.peers[0].0
    }

    /// A frame of both peers. `measure` is given the first one's call of `advance`.
    pub fn frame(&mut self, measure: impl FnOnce(&mut dyn FnMut())) {
        self.network.pass(FRAME);
        for (peer, crew) in &mut self.peers {
            crew.play(peer).expect("the bots' players are local");
        }
        let [(first, _), (second, _)] = &mut self.peers;
        measure(&mut || _ = first.advance().expect("the match goes on"));
        second.advance().expect("the match goes on");
    }
}
