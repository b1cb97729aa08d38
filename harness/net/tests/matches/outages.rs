//! Seeded matches with missing links, one-way cuts, size limits, sleeps, splits that heal and unequal settings.
//!
//! Outside a sleep or a split the peers are always connected, though often only through each other.

use std::collections::BTreeSet;
use std::time::Duration;

use tickwire_net::*;
use tickwire_sim::*;

use crate::fixture::*;
use crate::random::Random;
use crate::seeds::{Tally, play_seeds};

const TICKS: Tick = 900;
const TIMEOUT: Duration = Duration::from_secs(4);
/// In frames: an outage that everyone is back from by the timeout, and one that outlasts it.
const SHORT: u32 = 90;
const LONG: u32 = 300;

struct Outages<F> {
    game: Match,
    random: Random,
    think: F,
    /// The senders and receivers between which nothing gets through, outside a split.
    cuts: BTreeSet<(usize, usize)>,
    has_had_long_outage: bool,
    tally: Tally,
}

fn unequal_settings(random: &mut Random, players: &[u64]) -> Settings {
    let mut settings = Settings::playing(players.iter().copied().map(PlayerId));
    settings.timeout = Duration::from_millis(random.pick(&[2500, 5000, 60_000]));
    settings.idle_after = Duration::from_millis(random.pick(&[100, 500, 5000]));
    settings.input_delay = random.below(5) as usize;
    settings.max_prediction = random.pick(&[0, 4, 8, 8, 8, 8, 8, 30]);
    if settings.max_prediction == 0 {
        settings.input_delay = 10;
    }
    settings
}

impl<F: FnMut(u8, &World) -> Input> Outages<F> {
    fn count(&mut self, what: &'static str) {
        *self.tally.entry(what).or_default() += 1;
    }

    fn members(&self) -> Vec<usize> {
        let is_member = |peer: &Peer| peer.is_polled && !peer.players.is_empty();
        (0..self.game.peers.len()).filter(|&at| is_member(&self.game.peers[at])).collect()
    }

    fn apply_cuts(&self) {
        for from in 0..self.game.peers.len() {
            for to in 0..self.game.peers.len() {
                self.game.network.set_cut(from, to, self.cuts.contains(&(from, to)));
            }
        }
    }

    /// Keeps a random tree of links among some members, and breaks any of their other links one way or both.
    fn rewire(&mut self, members: &[usize]) {
        self.cuts.clear();
        let brokenness = self.random.pick(&[0, 30, 70, 100]);
        for (at, &peer) in members.iter().enumerate().skip(1) {
            let kept = self.random.pick(&members[..at]);
            for &other in members[..at].iter().filter(|&&other| other != kept) {
                if self.random.below(100) < brokenness {
                    let ways = [(peer, other), (other, peer)];
                    let ways = self.random.pick(&[&ways[..], &ways[..], &ways[..1], &ways[1..]]);
                    self.count(if ways.len() == 1 { "one-way cuts" } else { "missing links" });
                    self.cuts.extend(ways);
                }
            }
        }
        self.apply_cuts();
    }

    /// A newcomer that reaches only one member.
    fn join(&mut self, players: &[u64]) {
        let through = self.random.pick(&self.members());
        let settings = unequal_settings(&mut self.random, players);
        let newcomer = self.game.join_with(&self.game.rules.clone(), &settings, through);
        for other in (0..newcomer).filter(|&other| other != through && !players.is_empty()) {
            self.cuts.extend([(newcomer, other), (other, newcomer)]);
        }
        self.apply_cuts();
        self.count("joins");
        self.settle();
    }

    /// Waits until all are in one part.
    fn settle(&mut self) {
        let players: BTreeSet<_> = self.game.live().flat_map(|peer| peer.players.clone()).collect();
        self.game.run_until(&mut self.think, |game| {
            game.live().all(|peer| match peer.driver.stage() {
                Stage::Finished => true,
                Stage::Joining => false,
                _ => players.iter().all(|player| peer.driver.lobby().unwrap().players.contains(player)),
            })
        });
    }

    fn wait_out_outage(&mut self) {
        let is_long = self.random.one_in(3);
        self.has_had_long_outage |= is_long;
        let frames = if is_long { LONG + self.random.below(60) } else { self.random.below(SHORT) };
        self.game.run(frames, &mut self.think);
    }

    fn inject(&mut self) {
        let mut members = self.members();
        let peer = self.random.pick(&members);
        match self.random.below(8) {
            0 | 1 => {
                self.count("sleeps");
                self.game.peers[peer].is_polled = false;
                self.wait_out_outage();
                self.game.peers[peer].is_polled = true;
            }
            2 | 3 => {
                self.count("splits");
                let (some, others): (Vec<_>, Vec<_>) =
                    (0..self.game.peers.len()).partition(|&at| at == peer || self.random.one_in(3));
                self.game.set_split(&some, &others, true);
                self.wait_out_outage();
                self.apply_cuts();
            }
            4 => self.rewire(&members),
            5 if members.len() > 2 => {
                self.count("crashes");
                members.retain(|&other| other != peer);
                self.rewire(&members);
                self.game.peers[peer].is_polled = false;
            }
            6 => {
                self.count("size limits");
                for other in 0..16 {
                    self.game.network.set_size_limit(peer, other, 500 + self.random.below(600) as usize);
                }
                self.join(&[]);
            }
            _ => self.join(&[100 + self.game.peers.len() as u64]),
        }
    }
}

fn play(seed: u64) -> Tally {
    let mut random = Random::new(seed, "outages");
    let mut conditions = Conditions::new(f64::from(random.below(11)) / 100.0, 5 + random.below(40));
    conditions.duplicates = Chance::per_million(random.below(100_000));
    let peers = 2 + (seed % 5) as u8;
    let game = Match::hosted(&foundry(seed, peers), conditions, settings(|host| host.timeout = TIMEOUT), TICKS);
    let think = bots(seed);
    let mut run =
        Outages { game, random, think, cuts: BTreeSet::new(), has_had_long_outage: false, tally: Tally::new() };
    for player in 1..peers {
        let settings = unequal_settings(&mut run.random, &[player.into()]);
        run.game.join_with(&run.game.rules.clone(), &settings, 0);
    }
    run.game.run_to(1, &mut run.think);
    run.rewire(&run.members());
    for _ in 0..4 {
        run.game.run(run.random.below(60), &mut run.think);
        run.settle();
        if run.game.live().all(|peer| peer.driver.world().is_some_and(|world| world.tick() < TICKS - 200)) {
            run.inject();
        }
    }
    // Parts that have each finished still merge.
    run.game.finish(&mut run.think);
    let is_one = |game: &Match| game.live().map(|peer| peer.world().hash()).collect::<BTreeSet<_>>().len() == 1;
    run.game.run_until(&mut run.think, is_one);
    let plain = run.game.finish_and_check(&mut run.think);

    let log = run.game.membership_log();
    for peer in run.game.peers.iter().filter(|peer| peer.is_polled) {
        assert!(peer.error.is_none() && !peer.driver.is_apart() && peer.driver.stats().dropped.malformed == 0, "{log}");
        if !run.has_had_long_outage {
            let has_left =
                |event: &Event| event.what.name() == "left" && event.by == peer.players.first().map(|&it| it.into());
            assert!(!plain.events.iter().any(has_left), "a player with a path was dropped{log}");
        }
        *run.tally.entry("merges").or_default() += peer.count(|it| matches!(it, Notice::Merging { .. })) as u64;
        *run.tally.entry("next replays").or_default() += peer.earlier_replays.len() as u64;
    }
    run.tally
}

#[test]
fn seeded_matches_with_outages_end_on_one_hash_and_drop_nobody_who_had_a_path() {
    let (count, total) = play_seeds(play);
    assert!(count < 14 || total["merges"] >= count / 4 && total["missing links"] > 0);
}
