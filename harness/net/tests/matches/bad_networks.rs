//! Seeded matches on bad networks, with drops and joins.

use tickwire_net::*;
use tickwire_sim::*;

use crate::fixture::*;
use crate::random::Random;
use crate::seeds::{Tally, play_seeds};

const TICKS: Tick = 700;
const FAILURES: [&str; 7] =
    ["staggered", "two at once", "the host", "during a join", "the upstream", "while regrouping", "quitting"];

struct Churn<F> {
    game: Match,
    random: Random,
    think: F,
    next_player: u64,
    /// Players whose peers have dropped.
    away: Vec<u64>,
    tally: Tally,
}

impl<F: FnMut(u8, &World) -> Input> Churn<F> {
    fn members(&self) -> Vec<usize> {
        let is_in = |peer: &Peer| peer.is_polled && matches!(peer.driver.stage(), Stage::Playing | Stage::Regrouping);
        (0..self.game.peers.len()).filter(|&at| is_in(&self.game.peers[at])).collect()
    }

    /// Waits, and has each joiner whose every address went dead try another, as its user would.
    fn wait(&mut self, frames: u32) {
        for _ in 0..frames {
            self.game.frame(&mut self.think);
            let turned_away = |peer: &Peer| peer.is_polled && matches!(peer.error, Some(DriverError::NoAnswer(_)));
            let is_in = |peer: &Peer| {
                let stage = peer.driver.stage();
                peer.is_polled
                    && !peer.players.is_empty()
                    && matches!(stage, Stage::Playing | Stage::Regrouping | Stage::Finished)
            };
            if let Some((at, through)) =
                self.game.peers.iter().position(turned_away).zip(self.game.peers.iter().position(is_in))
            {
                self.game.peers[at].is_polled = false;
                let players: Vec<u64> = self.game.peers[at].players.iter().map(|player| player.0).collect();
                self.game.join(&players, through);
            }
        }
    }

    fn wait_up_to(&mut self, frames: u32) {
        let frames = self.random.below(frames);
        self.wait(frames);
    }

    /// Never the last member. Any one, unless one is named.
    fn drop(&mut self, named: Option<usize>, quits: bool) {
        let members = self.members();
        if members.len() > 1 {
            let at = named.filter(|at| members.contains(at)).unwrap_or_else(|| self.random.pick(&members));
            let peer = &mut self.game.peers[at];
            if quits {
                peer.driver.leave();
            }
            peer.is_polled = false;
            self.away.extend(peer.players.iter().map(|player| player.0));
            *self.tally.entry("drops").or_default() += 1;
        }
    }

    /// Gives the peer that it comes through.
    fn join(&mut self) -> Option<usize> {
        let members = Some(self.members()).filter(|members| (1..8).contains(&members.len()))?;
        let through = self.random.pick(&members);
        let (players, what) = match self.random.below(5) {
            0 => (vec![], "spectators"),
            1 | 2 if !self.away.is_empty() => (self.away.pop().into_iter().collect(), "rejoins"),
            count => ((0..1 + u64::from(count == 4)).map(|more| self.next_player + more).collect(), "joins"),
        };
        self.next_player += 2;
        self.game.join(&players, through);
        *self.tally.entry(what).or_default() += 1;
        Some(through)
    }

    fn inject(&mut self, failure: &str) {
        match failure {
            "staggered" => {
                self.drop(None, false);
                self.wait_up_to(90);
                self.drop(None, false);
            }
            "two at once" => {
                for _ in 0..2 {
                    self.drop(None, false);
                }
            }
            "the host" => self.drop(Some(0), false),
            "during a join" | "the upstream" => {
                let through = self.join();
                self.wait_up_to(60);
                self.drop(through.filter(|_| failure == "the upstream"), false);
            }
            "while regrouping" => {
                if self.random.one_in(2) {
                    self.join();
                } else {
                    self.drop(None, false)
                }
                for _ in 0..120 {
                    let is_regrouping = self.game.live().any(|peer| peer.driver.stage() == Stage::Regrouping);
                    self.wait(u32::from(!is_regrouping));
                }
                self.wait_up_to(14);
                self.drop(None, false);
            }
            _ => self.drop(None, true),
        }
    }
}

fn play(seed: u64) -> Tally {
    let mut random = Random::new(seed, "weather");
    let mut conditions = Conditions::new(f64::from(random.below(31)) / 100.0, 5 + random.below(96));
    conditions.jitter = conditions.latency * random.below(80) / 100;
    conditions.duplicates = Chance::per_million(random.below(200_000));
    let mut settings = short_timeout();
    settings.timeout *= 2;
    settings.input_delay = random.below(4) as usize;
    if random.one_in(6) {
        settings.max_prediction = 0;
        settings.input_delay = 6;
    }
    let game = Match::new(&foundry(seed, 2 + (seed % 7) as u8), conditions, settings, TICKS);
    let mut churn = Churn { game, random, think: bots(seed), next_player: 100, away: Vec::new(), tally: Tally::new() };
    churn.game.run_to(1, &mut churn.think);
    for round in 0..4 {
        churn.wait_up_to(100);
        if churn.game.live().all(|peer| peer.driver.confirmed_tick() < TICKS - 300) {
            churn.inject(FAILURES[(seed / 7 + seed + 3 * round) as usize % FAILURES.len()]);
            churn.wait_up_to(100);
            churn.join();
        }
    }
    for _ in 0..3000 {
        let is_joining = churn.game.live().any(|peer| peer.driver.stage() == Stage::Joining);
        churn.wait(is_joining.into());
    }
    let plain = churn.game.finish_and_check(&mut churn.think);
    for peer in churn.game.peers.iter().filter(|peer| peer.is_polled) {
        assert!(
            matches!(peer.error, None | Some(DriverError::Refused(JoinRefusal::Over))),
            "{}",
            churn.game.membership_log()
        );
        assert_eq!(peer.driver.stats().dropped.malformed, 0);
    }
    *churn.tally.entry("commands").or_default() += plain.commands.len() as u64;
    *churn.tally.entry("rollbacks").or_default() += churn.game.total(|stats| stats.rollbacks);
    churn.tally
}

#[test]
fn an_upstream_that_crashes_at_any_moment_of_a_join_splits_nobody_off_and_turns_nobody_away() {
    for (frames, is_cut_first) in (0..40).flat_map(|frames| [(frames, false), (frames, true)]) {
        let mut game = Match::new(&foundry(1, 2), Conditions::new(0.0, 30), short_timeout(), 240);
        game.run_to(20, &mut idle);
        let joiner = game.join(&[7], 0);
        game.run_until(&mut idle, |game| game.peers[joiner].driver.world().is_some());
        game.run(frames / 2, &mut idle);
        // For its last moments the upstream reaches only the other member, or only the joiner.
        game.network.set_cut(0, if is_cut_first { 1 } else { joiner }, true);
        game.run(frames % 2 * 6, &mut idle);
        game.peers[0].is_polled = false;
        game.finish_and_check(&mut idle);
        assert!(game.peers[joiner].error.is_none() && game.peers[1].world().seat_of(PlayerId(7)).is_some(), "{frames}");
    }
}

#[test]
fn seeded_matches_with_drops_and_joins_end_on_the_hash_of_a_plain_run() {
    let (count, total) = play_seeds(play);
    assert!(total["drops"] >= count && total["commands"] > count);
}
