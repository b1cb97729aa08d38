//! Makes a failing script short. Each pass proposes simpler scripts, and keeps those that fail in the same way.

use std::ops::Range;

use tickwire_levels::internal::{Doing, Line, rounded};
use tickwire_sim::{Fx, Tick, Vec3};

use super::trials::Bench;
use super::watch::Failing;

/// How many ticks may be run in all. A tick with its rewinds and restore counts as many.
const BUDGET: u64 = 30_000_000;
const REWINDING_COST: u64 = 30;
/// How much later than before a simpler script may fail.
const SLACK: Tick = 120;

pub(super) struct Shrinker<'a> {
    bench: &'a Bench<'a>,
    pub(super) lines: Vec<Line>,
    pub(super) players: u8,
    pub(super) failing: Failing,
    /// Whether the failure shows only with rewinds and restores.
    rewinds: bool,
    spent: u64,
}

fn is_move(line: &Line) -> bool {
    matches!(line.doing, Doing::Move(_))
}

/// Ranges of a list from the whole of it down to single entries, for as long as `attempt` gives the list's new length.
fn by_halves(mut length: usize, least: usize, mut attempt: impl FnMut(Range<usize>) -> Option<usize>) {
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

impl<'a> Shrinker<'a> {
    /// Nothing, if the lines do not fail when played offline.
    pub(super) fn new(bench: &'a Bench<'a>, lines: Vec<Line>, players: u8, tick: Tick) -> Option<Self> {
        let attempt = |rewinds: bool| Some((bench.try_lines(&lines, players, tick, rewinds)?, rewinds));
        let (failing, rewinds) = attempt(false).or_else(|| attempt(true))?;
        Some(Self { bench, lines, players, failing, rewinds, spent: 0 })
    }

    fn accept(&mut self, mut lines: Vec<Line>, players: u8) -> bool {
        if self.spent > BUDGET {
            return false;
        }
        let ticks = self.failing.tick + SLACK;
        self.spent += ticks * if self.rewinds { REWINDING_COST } else { 1 };
        lines.sort_by_key(|line| line.tick);
        let failing = self.bench.try_lines(&lines, players, ticks, self.rewinds);
        let Some(failing) = failing.filter(|failing| failing.kind == self.failing.kind) else { return false };
        lines.retain(|line| line.tick <= failing.tick);
        (self.lines, self.players, self.failing) = (lines, players, failing);
        true
    }

    pub(super) fn shrink(&mut self) {
        loop {
            let before = (self.lines.len(), self.failing.tick);
            for seat in (0..self.players).rev() {
                self.remove(|line| line.seat == seat, false);
            }
            self.remove(|line| !is_move(line), true);
            for seat in 0..self.players {
                self.remove(|line| line.seat == seat && is_move(line), false);
                self.straighten(seat);
            }
            self.remove(|_| true, true);
            self.hurry();
            if (self.lines.len(), self.failing.tick) >= before {
                break;
            }
        }
        self.trim();
        self.use_fewer_seats();
    }

    fn places(&self, is_chosen: impl Fn(&Line) -> bool) -> Vec<usize> {
        (0..self.lines.len()).filter(|&at| is_chosen(&self.lines[at])).collect()
    }

    fn without(&self, places: &[usize]) -> Vec<Line> {
        let kept = self.lines.iter().enumerate().filter(|(at, _)| places.binary_search(at).is_err());
        kept.map(|(_, line)| line.clone()).collect()
    }

    /// Takes out some lines: all of them at once, or `in_parts` as many as can go.
    fn remove(&mut self, is_chosen: impl Fn(&Line) -> bool + Copy, in_parts: bool) {
        let count = self.places(is_chosen).len();
        by_halves(count, if in_parts { 1 } else { count }, |range| {
            let lines = self.without(&self.places(is_chosen)[range]);
            self.accept(lines, self.players).then(|| self.places(is_chosen).len())
        });
    }

    /// Replaces runs of a seat's moves with one steady move that covers the same ground.
    fn straighten(&mut self, seat: u8) {
        let is_own = |line: &Line| line.seat == seat && is_move(line);
        by_halves(self.places(is_own).len(), 2, |range| {
            let places = self.places(is_own);
            let tick_of = |at: usize| places.get(at).map_or(self.failing.tick + 1, |&place| self.lines[place].tick);
            let ticks = |span: Range<usize>| Fx::int((tick_of(span.end) - tick_of(span.start)).max(1) as i32);
            let way = range.clone().fold(Vec3::ZERO, |way, at| match self.lines[places[at]].doing {
                Doing::Move(direction) => way + direction * ticks(at..at + 1),
                _ => way,
            });
            let steady = rounded(way * (Fx::ONE / ticks(range.clone())));
            let mut lines = self.without(&places[range.clone()]);
            lines.push(Line { tick: tick_of(range.start), seat, doing: Doing::Move(steady) });
            self.accept(lines, self.players).then(|| self.places(is_own).len())
        });
    }

    /// Shortens the wait before each line, with those who are walking then going that much faster.
    fn hurry(&mut self) {
        let mut at = 0;
        while let Some(tick) = self.lines.get(at).map(|line| line.tick) {
            let since = at.checked_sub(1).map_or(0, |before| self.lines[before].tick);
            let gap = tick - since;
            let is_shorter =
                [1, gap / 8, gap / 2, gap * 3 / 4].into_iter().filter(|new| (1..gap).contains(new)).any(|new| {
                    let mut lines = self.lines.clone();
                    lines[at..].iter_mut().for_each(|line| line.tick -= gap - new);
                    self.accept(lines.clone(), self.players) || self.faster(lines, at, gap - new)
                });
            at += usize::from(!is_shorter);
        }
    }

    /// Tries lines from which `saved` ticks were cut before line `at`, with the moves held over the cut sped up.
    fn faster(&mut self, mut lines: Vec<Line>, at: usize, saved: Tick) -> bool {
        let mut is_changed = false;
        for seat in 0..self.players {
            let is_own = |line: &Line| line.seat == seat && is_move(line);
            let Some(held) = lines[..at].iter().rposition(is_own) else { continue };
            let until =
                lines[at..].iter().find(|line| is_own(line)).map_or(self.failing.tick - saved, |line| line.tick);
            let ticks = until.saturating_sub(lines[held].tick).max(1);
            if let Doing::Move(direction) = &mut lines[held].doing {
                let quicker = *direction * (Fx::int((ticks + saved) as i32) / Fx::int(ticks as i32));
                is_changed |= *direction != Vec3::ZERO && quicker.is_within(Fx::ONE);
                *direction = rounded(quicker.clamp_length(Fx::ONE));
            }
        }
        is_changed && self.accept(lines, self.players)
    }

    /// Leaves off counts and slots that make no difference.
    fn trim(&mut self) {
        for at in 0..self.lines.len() {
            while let Some(Line { doing: Doing::Command(words), .. }) = self.lines.get(at) {
                let Some((rest, _)) = words.rsplit_once(' ').filter(|parts| parts.1.parse::<u32>().is_ok()) else {
                    break;
                };
                let mut lines = self.lines.clone();
                lines[at].doing = Doing::Command(rest.into());
                if !self.accept(lines, self.players) {
                    break;
                }
            }
        }
    }

    /// Gives the seats that are used the lowest numbers, and leaves the rest empty.
    fn use_fewer_seats(&mut self) {
        let mut used: Vec<u8> = self.lines.iter().map(|line| line.seat).collect();
        used.sort_unstable();
        used.dedup();
        let renumber =
            |line: &Line| Line { seat: used.partition_point(|&seat| seat < line.seat) as u8, ..line.clone() };
        let (lines, needed) = (self.lines.iter().map(renumber).collect(), used.len().max(1) as u8);
        if needed < self.players && !self.accept(lines, needed) {
            _ = (needed..self.players).any(|players| self.accept(self.lines.clone(), players));
        }
    }
}
