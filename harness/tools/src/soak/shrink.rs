//! Makes a failing script short. Each pass proposes simpler scripts, and keeps those that fail in the same way.
//!
//! It runs only the checks that the failure needs. What it ends on is then played from nothing with them all, so a
//! finding never rests on what an earlier try left in a cache.

use std::ops::Range;

use tickwire_levels::files::Source;
use tickwire_levels::internal::{move_words, read_move, rounded};
use tickwire_sim::{Fx, Tick, Vec3};

use super::checks::SyncChecks;
use super::runner::{Job, Runner};
use super::service::Sandbox;
use super::{Case, Failure, Finding, Repeats, SoakError};

/// How many ticks may be run in all, and how many a tick under the sync test and a new sandbox count as.
const BUDGET: u64 = 30_000_000;
const SYNC_TEST_COST: u64 = 30;
const SANDBOX_COST: u64 = 20_000;
/// How much later than before a simpler script may fail.
const SLACK: Tick = 120;

/// A timed line.
#[derive(Clone)]
struct Line {
    tick: Tick,
    /// An expectation or a trigger has none.
    seat: Option<u8>,
    /// All that follows those.
    words: String,
    /// The direction, if it is a `move`.
    direction: Option<Vec3>,
}

impl Line {
    fn read(runner: &Runner, text: &str) -> Option<Self> {
        let (tick, rest) = text.split_once(char::is_whitespace)?;
        let tick = tick.trim_matches('"').trim_end_matches(".0").parse().ok()?;
        let (who, after) = rest.trim_start().split_once(char::is_whitespace)?;
        let seat = who.trim_matches('"').strip_prefix(['p', 'P']).and_then(|digits| digits.parse().ok());
        let words = if seat.is_some() { after } else { rest }.trim_start();
        let direction = seat.and_then(|_| read_move(&runner.rules, &runner.level, words));
        Some(Self { tick, seat, words: words.into(), direction })
    }

    fn moving(runner: &Runner, tick: Tick, seat: u8, direction: Vec3) -> Self {
        let direction = rounded(direction);
        let words = move_words(&runner.rules, &runner.level, direction);
        Self { tick, seat: Some(seat), words, direction: Some(direction) }
    }

    fn is_move_of(&self, seat: u8) -> bool {
        self.seat == Some(seat) && self.direction.is_some()
    }

    fn text(&self) -> String {
        match self.seat {
            Some(seat) => format!("{} p{seat} {}", self.tick, self.words),
            None => format!("{} {}", self.tick, self.words),
        }
    }
}

/// Nothing, if the case does not fail.
pub(super) fn shrink(runner: &Runner, case: &Case) -> Result<Option<Finding>, SoakError> {
    let script = runner.parse(Source::new("the script", &case.script), case.players)?;
    let invariants: Vec<String> = script.invariant_lines().map(String::from).collect();
    let lines: Vec<Line> = script.timed_lines().filter_map(|text| Line::read(runner, text)).collect();
    let from_nothing = |case: &Case, sync| Sandbox::new(runner).play(Job::Script { case: case.clone(), sync }).failure;
    let failing = |sync| Some((sync, from_nothing(case, sync)?));
    let Some((sync, failure)) = SyncChecks::CHEAPEST_FIRST.into_iter().find_map(failing) else { return Ok(None) };

    // One sandbox for all tries is much the faster, but of no use when the failure is itself a cache.
    let ways: &[bool] = if sync.joiners { &[false] } else { &[true, false] };
    for &shares_sandbox in ways {
        let mut shrinker = Shrinker {
            runner,
            invariants: &invariants,
            lines: lines.clone(),
            players: case.players,
            failure: failure.clone(),
            sync,
            shared_sandbox: shares_sandbox.then(|| Sandbox::new(runner)),
            spent: 0,
        };
        shrinker.shrink();
        let texts: Vec<String> = shrinker.lines.iter().map(Line::text).collect();
        let case = runner.case(&invariants, &texts, shrinker.players, shrinker.failure.tick);
        if let Some(failure) = from_nothing(&case, SyncChecks::ALL) {
            return Ok(Some(Finding {
                case: Case { ticks: failure.tick, ..case },
                failure,
                repeats: Repeats::WithCase,
                lines: texts,
                lines_found: lines.len(),
                replay: None,
                report: None,
            }));
        }
    }
    Ok(None)
}

/// Ranges of a list from the whole of it down to single entries, for as long as `attempt` gives the list's new length.
fn by_halves(mut length: usize, least: usize, attempt: &mut dyn FnMut(Range<usize>) -> Option<usize>) {
    let mut size = length;
    while size >= least.max(1) {
        let mut start = 0;
        while start + least.max(1) <= length {
            match attempt(start..length.min(start + size)) {
                Some(shorter) => length = shorter,
                None => start += if size <= 4 { 1 } else { size },
            }
        }
        size = if size <= 4 { size - 1 } else { size.div_ceil(2) };
    }
}

struct Shrinker<'a> {
    runner: &'a Runner,
    invariants: &'a [String],
    lines: Vec<Line>,
    players: u8,
    failure: Failure,
    sync: SyncChecks,
    /// Without one, each try has its own.
    shared_sandbox: Option<Sandbox>,
    spent: u64,
}

impl Shrinker<'_> {
    /// Takes the lines in place of its own, if they fail in the same way.
    fn accept(&mut self, mut lines: Vec<Line>, players: u8) -> bool {
        if self.spent > BUDGET {
            return false;
        }
        let ticks = self.failure.tick + SLACK;
        self.spent += ticks * if self.sync.rewinds || self.sync.joiners { SYNC_TEST_COST } else { 1 };
        lines.sort_by_key(|line| line.tick);
        let texts: Vec<String> = lines.iter().map(Line::text).collect();
        let job = Job::Script { case: self.runner.case(self.invariants, &texts, players, ticks), sync: self.sync };
        let played = match &mut self.shared_sandbox {
            Some(sandbox) => sandbox.play(job),
            None => {
                self.spent += SANDBOX_COST + self.runner.level.as_bytes().len() as u64;
                Sandbox::new(self.runner).play(job)
            }
        };
        let Some(failure) = played.failure.filter(|failure| failure.is_same_bug(&self.failure)) else { return false };
        lines.retain(|line| line.tick <= failure.tick);
        self.lines = lines;
        self.players = players;
        self.failure = failure;
        true
    }

    fn shrink(&mut self) {
        self.lines.retain(|line| line.tick <= self.failure.tick);
        // Other expectations go first, or they would hold on to the commands that meet them.
        self.remove_some(&|line| line.seat.is_none());
        loop {
            let before = (self.lines.len(), self.failure.tick);
            for seat in (0..self.players).rev() {
                self.remove_all(&|line| line.seat == Some(seat));
            }
            self.remove_some(&|line| line.direction.is_none());
            for seat in 0..self.players {
                self.remove_all(&|line| line.is_move_of(seat));
                self.merge_moves(seat);
            }
            self.remove_some(&|_| true);
            self.shorten_waits();
            if (self.lines.len(), self.failure.tick) >= before {
                break;
            }
        }
        self.simplify_numbers();
        self.use_fewer_seats();
    }

    fn places(&self, is_chosen: &dyn Fn(&Line) -> bool) -> Vec<usize> {
        (0..self.lines.len()).filter(|&at| is_chosen(&self.lines[at])).collect()
    }

    fn without(&self, places: &[usize]) -> Vec<Line> {
        let kept = self.lines.iter().enumerate().filter(|(at, _)| places.binary_search(at).is_err());
        kept.map(|(_, line)| line.clone()).collect()
    }

    fn remove_all(&mut self, is_chosen: &dyn Fn(&Line) -> bool) {
        let places = self.places(is_chosen);
        if !places.is_empty() {
            self.accept(self.without(&places), self.players);
        }
    }

    /// Takes out as many of some lines as can go.
    fn remove_some(&mut self, is_chosen: &dyn Fn(&Line) -> bool) {
        by_halves(self.places(is_chosen).len(), 1, &mut |range| {
            let lines = self.without(&self.places(is_chosen)[range]);
            self.accept(lines, self.players).then(|| self.places(is_chosen).len())
        });
    }

    /// Replaces runs of a seat's moves with one steady move that covers the same ground.
    fn merge_moves(&mut self, seat: u8) {
        let is_own = |line: &Line| line.is_move_of(seat);
        by_halves(self.places(&is_own).len(), 2, &mut |range| {
            let places = self.places(&is_own);
            let tick_of = |at: usize| places.get(at).map_or(self.failure.tick + 1, |&place| self.lines[place].tick);
            let ticks = |span: Range<usize>| Fx::int((tick_of(span.end) - tick_of(span.start)).max(1) as i32);
            let mut distance = Vec3::ZERO;
            for at in range.clone() {
                distance += self.lines[places[at]].direction.unwrap_or(Vec3::ZERO) * ticks(at..at + 1);
            }
            let steady = distance * (Fx::ONE / ticks(range.clone()));
            let mut lines = self.without(&places[range.clone()]);
            lines.push(Line::moving(self.runner, tick_of(range.start), seat, steady));
            self.accept(lines, self.players).then(|| self.places(&is_own).len())
        });
    }

    /// Shortens the wait before each line, with those who are walking then going that much faster.
    fn shorten_waits(&mut self) {
        let mut at = 0;
        while let Some(tick) = self.lines.get(at).map(|line| line.tick) {
            let gap = tick - at.checked_sub(1).map_or(0, |before| self.lines[before].tick);
            let mut shorter = [1, gap / 8, gap / 2, gap * 3 / 4].into_iter().filter(|new| (1..gap).contains(new));
            let is_shortened = shorter.any(|new| {
                let mut lines = self.lines.clone();
                for line in &mut lines[at..] {
                    line.tick -= gap - new;
                }
                self.accept(lines.clone(), self.players) || self.accept_sped_up(lines, at, gap - new)
            });
            if !is_shortened {
                at += 1;
            }
        }
    }

    /// Tries lines from which `saved` ticks were cut before line `at`, with the moves held over the cut sped up.
    fn accept_sped_up(&mut self, mut lines: Vec<Line>, at: usize, saved: Tick) -> bool {
        let mut is_changed = false;
        for seat in 0..self.players {
            let Some(held) = lines[..at].iter().rposition(|line| line.is_move_of(seat)) else { continue };
            let Line { tick: since, direction: Some(direction), .. } = lines[held] else { continue };
            let next = lines[at..].iter().find(|line| line.is_move_of(seat));
            let ticks = next.map_or(self.failure.tick - saved, |line| line.tick).saturating_sub(since).max(1);
            let quicker = direction * (Fx::int((ticks + saved) as i32) / Fx::int(ticks as i32));
            is_changed |= direction != Vec3::ZERO && quicker.is_within(Fx::ONE);
            lines[held] = Line::moving(self.runner, since, seat, quicker.clamp_length(Fx::ONE));
        }
        is_changed && self.accept(lines, self.players)
    }

    fn accept_words(&mut self, at: usize, words: &[String]) -> bool {
        let mut lines = self.lines.clone();
        let Some(line) = lines.get_mut(at) else { return false };
        line.words = words.join(" ");
        self.accept(lines, self.players)
    }

    /// Zeroes the control bytes, and leaves off the counts and slots, that make no difference.
    fn simplify_numbers(&mut self) {
        for at in 0..self.lines.len() {
            let Some(Line { words, seat: Some(_), direction: None, .. }) = self.lines.get(at) else { continue };
            let mut words: Vec<String> = words.split(' ').map(String::from).collect();
            if words[0].trim_start_matches("builtin:") == "controls" {
                for byte in 1..words.len() {
                    let old = std::mem::replace(&mut words[byte], "0".into());
                    if old != "0" && !self.accept_words(at, &words) {
                        words[byte] = old;
                    }
                }
            } else {
                while words.pop().is_some_and(|last| last.parse::<u32>().is_ok()) && self.accept_words(at, &words) {}
            }
        }
    }

    /// Gives the seats that are used the lowest numbers, and leaves the rest empty.
    fn use_fewer_seats(&mut self) {
        let mut used: Vec<u8> = self.lines.iter().filter_map(|line| line.seat).collect();
        used.sort_unstable();
        used.dedup();
        let renumber = |seat: u8| used.partition_point(|&lower| lower < seat) as u8;
        let lines = self.lines.iter().map(|line| Line { seat: line.seat.map(renumber), ..line.clone() }).collect();
        let needed = used.len().max(1) as u8;
        if needed >= self.players || self.accept(lines, needed) {
            return;
        }
        for players in needed..self.players {
            if self.accept(self.lines.clone(), players) {
                return;
            }
        }
    }
}
