//! What the demo can be asked for.

use std::path::PathBuf;

use tickwire_sim::{Tick, limits};
use tickwire_tools::internal::{MatchPlan, PeerAtTick, PlantedDesync};

use crate::cli::output::{DEFAULT_FOLDER, OutFolder, Overwrite};
use crate::cli::{BUILTIN, Failure};

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A level file, or `builtin`
    #[arg(long, default_value = BUILTIN)]
    pub(super) level: PathBuf,
    /// How many peers, each with one bot
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u8).range(1..=limits::SEATS as i64))]
    pub(super) peers: u8,
    /// How many ticks to play
    #[arg(long, default_value_t = 1800, value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    pub(super) ticks: Tick,
    /// The seed of the dice, the bots and the network
    #[arg(long, default_value_t = 0)]
    pub(super) seed: u64,
    /// The share of datagrams that are lost, from 0 to 0.9
    #[arg(long, default_value_t = 0.1, value_parser = share, allow_negative_numbers = true)]
    pub(super) loss: f64,
    /// The delay one way, which varies by a quarter
    #[arg(long, default_value_t = 60, value_parser = clap::value_parser!(u32).range(..=5000))]
    pub(super) latency_ms: u32,
    /// The folder for the replay and any desync reports
    #[arg(long, value_name = "DIR", default_value = DEFAULT_FOLDER)]
    pub(super) out: PathBuf,
    /// Have the last peer write one wrong field on every run of this tick
    #[arg(long, value_name = "TICK")]
    pub(super) plant_desync: Option<Tick>,
    /// The table whose first record gets that wrong field
    #[arg(long, value_name = "TABLE", default_value = "actor", requires = "plant_desync")]
    pub(super) plant_in: String,
    /// Have a peer go silent at a tick, such as 2@600. Peers count from 0. It can be repeated
    #[arg(long, value_name = "PEER@TICK", value_parser = peer_at_tick)]
    pub(super) drop: Vec<PeerAtTick>,
    /// Have one more peer ask to join at a tick. It can be repeated
    #[arg(long, value_name = "TICK")]
    pub(super) join: Vec<Tick>,
    /// Never predict: wait for every input, with a delay that covers the latency
    #[arg(long)]
    pub(super) lockstep: bool,
    #[command(flatten)]
    pub(super) overwrite: Overwrite,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=0.9).contains(share))
        .ok_or("expected a share from 0 to 0.9, such as 0.1 for 10%")
}

fn peer_at_tick(text: &str) -> Result<PeerAtTick, &'static str> {
    let parts = text.split_once('@').and_then(|(peer, tick)| peer.trim().parse().ok().zip(tick.trim().parse().ok()));
    parts.map(|(peer, tick)| PeerAtTick { peer, tick }).ok_or("expected a peer's number and a tick, such as 2@600")
}

impl Options {
    pub(super) fn folder(&self) -> OutFolder<'_> {
        OutFolder { path: &self.out, overwrite: self.overwrite }
    }

    pub(super) fn plan(&self) -> MatchPlan {
        MatchPlan {
            seed: self.seed,
            peers: self.peers,
            ticks: self.ticks,
            loss: self.loss,
            latency_ms: self.latency_ms,
            is_lockstep: self.lockstep,
            drops: self.drop.clone(),
            joins: self.join.clone(),
            planted: self.plant_desync.map(|tick| PlantedDesync { tick, table: self.plant_in.clone() }),
        }
    }

    pub(super) fn check(&self) -> Result<(), Failure> {
        let all = usize::from(self.peers) + self.join.len();
        let last = self.ticks;
        let is_dropped = |peer: u8| self.drop.iter().any(|drop| drop.peer == peer);
        let events =
            self.drop.iter().map(|drop| ("--drop", drop.tick)).chain(self.join.iter().map(|&tick| ("--join", tick)));
        let mut ticks = events.chain(self.plant_desync.map(|tick| ("--plant-desync", tick)));
        let problem = if let Some((option, tick)) = ticks.find(|(_, tick)| !(1..=last).contains(tick)) {
            format!("{option} {tick} is not a tick of this match, which runs from 1 to {last}")
        } else if let Some(PeerAtTick { peer, .. }) = self.drop.iter().find(|drop| usize::from(drop.peer) >= all) {
            format!("--drop names peer {peer}, and the peers are 0 to {}", all - 1)
        } else if all > limits::SEATS {
            format!("--peers and --join can come to {} peers at most", limits::SEATS)
        } else if (0..self.peers).all(is_dropped) {
            "--drop must leave one of the first peers, to record the match".into()
        } else if self.plant_desync.is_some() && is_dropped(self.peers - 1) {
            format!("--plant-desync needs the last peer, {}, which --drop takes away", self.peers - 1)
        } else if self.plant_desync.is_some() && self.peers > 1 && (0..self.peers - 1).all(is_dropped) {
            "--plant-desync needs a peer besides the last, and --drop takes them all away".into()
        } else {
            return Ok(());
        };
        Err(Failure::new(problem))
    }
}
