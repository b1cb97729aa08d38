//! A gong that opens a door on its third stroke, on two peers.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tickwire_harness::files::{Source, compile_level};
use tickwire_harness::net::{Conditions, Driver, Network, Settings, Stage};
use tickwire_sim::{
    Command, Ctx, Input, Offer, PlayerId, Prop, PropId, PropKind, Request, Rules, Table, View, World, verbs,
};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct GongDef {
    strokes: u32,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct GongState {
    struck: u32,
}

impl Table for GongState {
    const NAME: &str = "gong";
    type Key = PropId;
}

struct Gong;

impl PropKind for Gong {
    const NAME: &str = "gong";
    type Def = GongDef;
    type State = GongState;

    fn offers<'a>(&self, _: &'a View, _: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Strike"));
    }

    fn act(&self, ctx: &mut Ctx<'_>, gong: &mut Prop<'_, Self>, _: &Request) {
        gong.state.struck += 1;
        if gong.state.struck == gong.def.strokes {
            gong.activate(ctx);
        }
    }
}

const LEVEL: &str = r#"
[[prop]]
id = "gong"
kind = "gong"
at = [1, 0]
strokes = 3
outputs = ["door"]

[[prop]]
id = "door"
kind = "door"
at = [5, 0]
activation = "indirect"
"#;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rules = Rules::builder("gong", 1).kind(Gong).build()?;
    let content = compile_level(&rules, Source::new("level.toml", LEVEL)).inspect_err(|e| eprintln!("{e}"))?.content;
    let strike = Input::default().with(Command::verb(verbs::USE, content.find_prop("gong").ok_or("no gong")?));

    let network = Network::new(Conditions::new(0.1, 60), 1);
    let (first, second) = (PlayerId(0), PlayerId(1));
    let host = Driver::host(World::new(content, 7, [first, second]), network.endpoint(0), &Settings::playing([first]))?;
    let guest = Driver::join(&rules, network.endpoint(1), 0, &Settings::playing([second]))?;
    let mut peers = [host, guest];

    peers[0].stop_at(120);
    peers[0].input(first, strike)?;
    peers[0].input(first, strike)?;
    peers[1].input(second, strike)?;
    while peers.iter().any(|peer| peer.stage() != Stage::Finished) {
        network.pass(Duration::from_millis(16));
        for peer in &mut peers {
            peer.advance()?;
        }
    }

    for world in peers.iter().filter_map(Driver::world) {
        println!("the door is {}, hash {:.16}", world.find_prop("door").ok_or("no door")?.state(), world.hash());
    }
    Ok(())
}
