//! How long a silent peer stalls the others, and how much a link carries, at a round trip of 100 ms and 10% loss.
//!
//! Time is the simulated network's, so the figures are the same on any machine. It fails if one misses its target.

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tickwire_harness::bots::Crew;
use tickwire_harness::files::{BUILTIN_LEVEL, Source, compile_level};
use tickwire_harness::net::{Conditions, Driver, Endpoint, Network, Settings, Stage, Transport};
use tickwire_sim::props::Switch;
use tickwire_sim::{Content, Dice, Input, Level, PlayerId, PropDef, Rules, World};

type Outcome<T> = Result<T, Box<dyn Error>>;

const FRAME: Duration = Duration::from_micros(16_667);
/// IPv6 and UDP, which is the larger pair.
const HEADER_BYTES: usize = 48;
const STALL_TARGET: Duration = Duration::from_secs(1);
const BYTES_TARGET: usize = 24_000;

/// Bytes by sender, receiver and second.
type Meter = Arc<Mutex<BTreeMap<(usize, usize, u64), usize>>>;

struct Metered {
    inner: Endpoint,
    address: usize,
    meter: Meter,
}

impl Transport for Metered {
    type Address = usize;

    fn send(&mut self, to: &usize, datagram: &[u8]) {
        let mut meter = self.meter.lock().unwrap_or_else(PoisonError::into_inner);
        *meter.entry((self.address, *to, self.now().as_secs())).or_default() += datagram.len() + HEADER_BYTES;
        self.inner.send(to, datagram);
    }

    fn receive(&mut self) -> Option<(usize, Vec<u8>)> {
        self.inner.receive()
    }

    fn now(&self) -> Duration {
        self.inner.now()
    }

    fn nonce(&mut self) -> u64 {
        self.inner.nonce()
    }
}

struct Match {
    network: Network,
    meter: Meter,
    peers: Vec<(Driver<Metered>, Crew)>,
    /// Set for players who move and turn at random on every tick, in place of the bots.
    frantic: Option<Dice>,
}

impl Match {
    /// A match that has just begun, with one spectator.
    fn new(level: &Arc<Content>, players: u8, seed: u64) -> Outcome<Self> {
        let (network, meter) = (Network::new(Conditions::new(0.1, 50), seed), Meter::default());
        let mut played = Self { network, meter, peers: Vec::new(), frantic: None };
        for address in 0..=usize::from(players) {
            let transport = Metered { inner: played.network.endpoint(address), address, meter: played.meter.clone() };
            let settings = Settings::playing((address < usize::from(players)).then_some(PlayerId(address as u64)));
            let driver = match address {
                0 => Driver::host(World::with_seats(level.clone(), seed, players), transport, &settings)?,
                _ => Driver::join(&Rules::standard(), transport, 0, &settings)?,
            };
            played.peers.push((driver, Crew::new(seed, settings.players)));
        }
        played.run_until(|played| played.peers.iter().all(|(peer, _)| peer.confirmed_tick() > 60)).map(|()| played)
    }

    fn run_until(&mut self, holds: impl Fn(&Self) -> bool) -> Outcome<()> {
        let began = self.network.now();
        while !holds(self) {
            self.network.pass(FRAME);
            for ((peer, crew), player) in self.peers.iter_mut().zip(0..) {
                match self.frantic.as_mut().filter(|_| peer.stage() == Stage::Playing) {
                    Some(dice) => {
                        let mut input = Input::default();
                        input.0[..7].fill_with(|| dice.below(256) as u8);
                        peer.input(PlayerId(player), input)?;
                    }
                    None => crew.play(peer)?,
                }
                peer.advance()?;
            }
            if self.network.now() - began > Duration::from_secs(600) {
                return Err("the match hangs".into());
            }
        }
        Ok(())
    }
}

/// The longest that any survivor's world stands still, from when a peer goes silent until its players have left.
fn longest_stall(level: &Arc<Content>, players: u8, seed: u64) -> Outcome<Duration> {
    let mut played = Match::new(level, players, seed)?;
    played.peers.pop();
    played.run_until(|played| played.peers[0].0.confirmed_tick() > 120 + seed)?;
    played.peers.remove((seed % u64::from(players)) as usize);
    let is_short_of_one = |world: &World| world.seats().count() < usize::from(players);
    played.run_until(|played| played.peers.iter().all(|(peer, _)| peer.world().is_some_and(is_short_of_one)))?;
    Ok(played.peers.iter().map(|(peer, _)| peer.stats().longest_stall).max().unwrap_or_default())
}

/// The most that any link carried one way in any second of thirty: between players, and to the spectator.
fn traffic(level: &Arc<Content>, players: u8, is_frantic: bool) -> Outcome<[usize; 2]> {
    let mut played = Match::new(level, players, 1)?;
    played.frantic = is_frantic.then(|| Dice::new(1, "frantic", "input", 0));
    let first = played.network.now().as_secs() + 1;
    played.run_until(|played| played.network.now().as_secs() >= first + 30)?;
    let meter = played.meter.lock().unwrap_or_else(PoisonError::into_inner);
    let most = |to_spectator: bool| {
        let counted = meter
            .iter()
            .filter(|((_, to, second), _)| *second >= first && (*to == usize::from(players)) == to_spectator);
        counted.map(|(_, &bytes)| bytes).max().unwrap_or(0)
    };
    Ok([most(false), most(true)])
}

pub fn check() -> Outcome<()> {
    let rules = Rules::standard();
    let builtin =
        compile_level(&rules, Source::new("builtin", BUILTIN_LEVEL)).map_err(|cause| cause.to_string())?.content;
    let mut large = Level::new("large");
    large.props.extend(
        (0..100_000).map(|at| PropDef::of::<Switch>(&format!("lever.{at}"), |_| {}).at(at % 316 * 3, at / 316 * 3)),
    );
    let (large, mut is_met) = (rules.compile(&large)?, true);

    println!("| Peers | Median stall for a silent peer, ms | Slowest of 41, ms |\n|---|---|---|");
    for players in [2, 4, 8] {
        let mut times = (0..41).map(|seed| longest_stall(&builtin, players, seed)).collect::<Outcome<Vec<_>>>()?;
        times.sort_unstable();
        println!("| {players} | {} | {} |", times[20].as_millis(), times[40].as_millis());
        is_met &= times[40] <= STALL_TARGET;
    }
    println!("\n| Level | Peers | Input | Between players, KB/s | To a spectator, KB/s |\n|---|---|---|---|---|");
    let cases = [
        ("built-in", &builtin, 4, false),
        ("built-in", &builtin, 8, false),
        ("built-in", &builtin, 8, true),
        ("100,000 props", &large, 4, true),
    ];
    for (name, level, players, is_frantic) in cases {
        let bytes = traffic(level, players, is_frantic)?;
        let ([between, watching], input) =
            (bytes.map(|bytes| bytes as f64 / 1000.0), if is_frantic { "frantic" } else { "bots" });
        println!("| {name} | {players} | {input} | {between:.1} | {watching:.1} |");
        is_met &= bytes.iter().all(|&bytes| bytes <= BYTES_TARGET);
    }
    if is_met { Ok(()) } else { Err("a figure misses its target".into()) }
}
