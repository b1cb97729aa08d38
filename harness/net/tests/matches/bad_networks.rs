//! Seeded matches on bad networks, with drops and joins. `TICKWIRE_MATCHES` sets how many.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use tickwire_net::*;
use tickwire_sim::*;

use crate::fixture::*;
use crate::random::Random;

const TICKS: Tick = 700;
const MISHAPS: [&str; 7] =
    ["staggered", "two at once", "the host", "during a join", "the sponsor", "while regrouping", "quitting"];

struct Storm<F> {
    table: Match,
    random: Random,
    think: F,
    next_player: u64,
    /// Players whose peers have dropped.
    away: Vec<u64>,
    tally: BTreeMap<&'static str, u64>,
}

impl<F: FnMut(u8, &World) -> Input> Storm<F> {
    fn members(&self) -> Vec<usize> {
        let is_in = |peer: &Peer| peer.awake && matches!(peer.driver.stage(), Stage::Playing | Stage::Regrouping);
        (0..self.table.peers.len()).filter(|&at| is_in(&self.table.peers[at])).collect()
    }

    /// Waits, and has each joiner whose only door closed knock on another, as its user would.
    fn wait(&mut self, frames: u32) {
        for _ in 0..frames {
            self.table.frame(&mut self.think);
            let turned_away = |peer: &Peer| peer.awake && matches!(peer.error, Some(DriverError::NoAnswer(_)));
            if let Some(at) = self.table.peers.iter().position(turned_away).filter(|_| !self.members().is_empty()) {
                self.table.peers[at].awake = false;
                let players: Vec<u64> = self.table.peers[at].players.iter().map(|player| player.0).collect();
                self.table.join(&players, self.members()[0]);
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
            let peer = &mut self.table.peers[at];
            quits.then(|| peer.driver.leave());
            peer.awake = false;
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
        self.table.join(&players, through);
        *self.tally.entry(what).or_default() += 1;
        Some(through)
    }

    fn mishap(&mut self, mishap: &str) {
        match mishap {
            "staggered" => {
                self.drop(None, false);
                self.wait_up_to(90);
                self.drop(None, false);
            }
            "two at once" => (0..2).for_each(|_| self.drop(None, false)),
            "the host" => self.drop(Some(0), false),
            "during a join" | "the sponsor" => {
                let through = self.join();
                self.wait_up_to(60);
                self.drop(through.filter(|_| mishap == "the sponsor"), false);
            }
            "while regrouping" => {
                if self.random.one_in(2) {
                    _ = self.join()
                } else {
                    self.drop(None, false)
                }
                for _ in 0..120 {
                    let is_regrouping = self.table.live().any(|peer| peer.driver.stage() == Stage::Regrouping);
                    self.wait(u32::from(!is_regrouping));
                }
                self.wait_up_to(14);
                self.drop(None, false);
            }
            _ => self.drop(None, true),
        }
    }
}

fn play(seed: u64) -> BTreeMap<&'static str, u64> {
    let mut random = Random::new(seed, "weather");
    let mut conditions = Conditions::new(f64::from(random.below(31)) / 100.0, 5 + random.below(96));
    (conditions.jitter, conditions.duplicates) =
        (conditions.latency * random.below(80) / 100, Chance::per_million(random.below(200_000)));
    let mut settings = brisk();
    settings.timeout *= 2;
    settings.input_delay = random.below(4) as usize;
    if random.one_in(6) {
        (settings.max_prediction, settings.input_delay) = (0, 6);
    }
    let table = Match::new(&foundry(seed, 2 + (seed % 7) as u8), conditions, settings, TICKS);
    let mut storm =
        Storm { table, random, think: bots(seed), next_player: 100, away: Vec::new(), tally: BTreeMap::new() };
    storm.table.run_to(1, &mut storm.think);
    for round in 0..4 {
        storm.wait_up_to(100);
        if storm.table.live().all(|peer| peer.driver.confirmed_tick() < TICKS - 300) {
            storm.mishap(MISHAPS[(seed / 7 + seed + 3 * round) as usize % MISHAPS.len()]);
            storm.wait_up_to(100);
            storm.join();
        }
    }
    for _ in 0..3000 {
        let is_joining = storm.table.live().any(|peer| peer.driver.stage() == Stage::Joining);
        storm.wait(is_joining.into());
    }
    let plain = storm.table.settle(&mut storm.think);
    for peer in storm.table.peers.iter().filter(|peer| peer.awake) {
        assert!(matches!(peer.error, None | Some(DriverError::Refused(JoinRefusal::Over))), "{:?}", peer.error);
        assert_eq!(peer.driver.stats().dropped.malformed, 0);
    }
    *storm.tally.entry("commands").or_default() += plain.commands.len() as u64;
    *storm.tally.entry("rollbacks").or_default() += storm.table.total(|stats| stats.rollbacks);
    storm.tally
}

#[test]
fn a_sponsor_that_crashes_at_any_moment_of_a_join_splits_nobody_off_and_turns_nobody_away() {
    for (frames, is_cut_first) in (0..40).flat_map(|frames| [(frames, false), (frames, true)]) {
        let mut table = Match::new(&foundry(1, 2), Conditions::new(0.0, 30), brisk(), 240);
        table.run_to(20, &mut idle);
        let joiner = table.join(&[7], 0);
        table.run_until(&mut idle, |table| table.peers[joiner].driver.world().is_some());
        table.run(frames / 2, &mut idle);
        // For its last moments the sponsor reaches only the other member, or only the joiner.
        table.network.set_cut(0, if is_cut_first { 1 } else { joiner }, true);
        table.run(frames % 2 * 6, &mut idle);
        table.peers[0].awake = false;
        table.settle(&mut idle);
        assert!(
            table.peers[joiner].error.is_none() && table.peers[1].world().seat_of(PlayerId(7)).is_some(),
            "{frames}"
        );
    }
}

#[test]
fn seeded_matches_with_drops_and_joins_end_on_the_hash_of_a_plain_run() {
    let number = |name: &str| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    let (first, count) = (number("TICKWIRE_FIRST_MATCH").unwrap_or(0), number("TICKWIRE_MATCHES").unwrap_or(14));
    let (next, total, failed) = (AtomicU64::new(first), Mutex::new(BTreeMap::<_, u64>::new()), Mutex::new(Vec::new()));
    let work = || {
        for seed in
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&seed| seed < first + count)
        {
            match std::panic::catch_unwind(|| play(seed)) {
                Ok(tally) => {
                    tally.into_iter().for_each(|(what, more)| *total.lock().unwrap().entry(what).or_default() += more)
                }
                Err(_) => failed.lock().unwrap().push(seed),
            }
        }
    };
    std::thread::scope(|scope| {
        (0..std::thread::available_parallelism().unwrap().get()).for_each(|_| _ = scope.spawn(work))
    });
    let (total, failed) = (total.into_inner().unwrap(), failed.into_inner().unwrap());
    println!("{count} matches: {total:?}");
    assert!(failed.is_empty(), "these seeds failed; TICKWIRE_FIRST_MATCH starts from one: {failed:?}");
    assert!(total["drops"] >= count && total["commands"] > count);
}
