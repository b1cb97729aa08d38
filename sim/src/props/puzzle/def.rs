//! A puzzle's keys, and how each sort of puzzle is judged.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::pipes;
use crate::{Check, Duration, Id, ItemId, PropId, Ref, View, Wire};

/// The most digits, steps, wheels or tiles in one puzzle.
pub(super) const MAX_ENTRIES: usize = 64;

/// A puzzle's keys. Exactly one of `combination`, `sequence`, `symbols`, `pipes` and `check` says what sort it is.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PuzzleDef {
    /// Numbers to enter in order. They are judged when all are in.
    pub combination: Vec<u8>,
    /// Props that must signal it in this order. Each needs a wire to it.
    pub sequence: Vec<Ref<PropId>>,
    /// The face that each wheel must show. Every wheel starts on the first face.
    pub symbols: Vec<Id>,
    /// The faces of each wheel, in the order that they come round.
    pub faces: Vec<Id>,
    /// Rows of tiles to turn until water runs from west of the first tile to east of the last.
    pub pipes: Vec<String>,
    /// The name of the game's own [`PuzzleCheck`](crate::props::PuzzleCheck).
    pub check: Option<Id>,
    /// How long an attempt may take; zero for ever.
    pub countdown: Duration,
    /// Whether it can be tried again after failing.
    pub retry: bool,
    /// How long it stays failed first.
    pub retry_after: Duration,
    /// Hints, given in order.
    pub hints: Vec<String>,
    /// The least time between hints.
    pub hint_cooldown: Duration,
    /// Items for whoever solves it.
    pub grants: BTreeMap<Ref<ItemId>, u32>,
    /// Props that solving it unlocks.
    pub unlocks: Vec<Ref<PropId>>,
    /// Facts that solving it sets.
    pub facts: BTreeMap<Id, i32>,
    /// Wires fired on each failure.
    pub on_fail: Vec<Wire>,
}

impl Default for PuzzleDef {
    fn default() -> Self {
        Self {
            combination: Vec::new(),
            sequence: Vec::new(),
            symbols: Vec::new(),
            faces: Vec::new(),
            pipes: Vec::new(),
            check: None,
            countdown: Duration::ZERO,
            retry: true,
            retry_after: Duration::ZERO,
            hints: Vec::new(),
            hint_cooldown: Duration::ZERO,
            grants: BTreeMap::new(),
            unlocks: Vec::new(),
            facts: BTreeMap::new(),
            on_fail: Vec::new(),
        }
    }
}

impl PuzzleDef {
    /// How many wheels or tiles there are to turn, and how many ways each can face.
    pub fn turnables(&self) -> (usize, usize) {
        if self.pipes.is_empty() {
            (self.symbols.len(), self.faces.len())
        } else {
            (self.pipes.iter().map(String::len).sum(), 4)
        }
    }

    /// How many turns from the start each wheel or tile needs. `None` if there are none, or no way was found.
    #[doc(hidden)]
    pub fn turns_needed(&self) -> Option<Vec<u8>> {
        let turns = |symbol| self.faces.iter().position(|face| face == symbol).map(|turns| turns as u8);
        if self.symbols.is_empty() { pipes::solve(&self.pipes) } else { self.symbols.iter().map(turns).collect() }
    }

    pub(super) fn takes_numbers(&self) -> bool {
        !self.combination.is_empty() || self.check.is_some()
    }

    pub(super) fn judge(&self, view: &View, puzzle: PropId, entries: &[u8]) -> Option<bool> {
        let turns = |at: usize| usize::from(entries.get(at).copied().unwrap_or(0));
        if let Some(name) = &self.check {
            let verdict = view.rules().puzzle_check(name.tag())?.judge(view, puzzle, entries);
            verdict.or((entries.len() >= MAX_ENTRIES).then_some(false))
        } else if !self.combination.is_empty() {
            (entries.len() >= self.combination.len()).then(|| entries == self.combination)
        } else if !self.sequence.is_empty() {
            (entries.len() >= self.sequence.len()).then_some(true)
        } else if !self.pipes.is_empty() {
            pipes::flows(&self.pipes, turns).then_some(true)
        } else {
            self.symbols
                .iter()
                .enumerate()
                .all(|(at, wanted)| self.faces.get(turns(at)) == Some(wanted))
                .then_some(true)
        }
    }

    pub(super) fn check(&self, puzzle: PropId, check: &mut Check<'_>) {
        let sizes = [
            ("combination", self.combination.len()),
            ("sequence", self.sequence.len()),
            ("symbols", self.symbols.len()),
        ];
        let sizes = sizes
            .into_iter()
            .chain([("pipes", self.pipes.iter().map(String::len).sum()), ("check", self.check.iter().len())]);
        check.exactly_one(&sizes.clone().map(|(key, size)| (key, size > 0)).collect::<Vec<_>>());
        for (key, size) in sizes.chain([("faces", self.faces.len())]).filter(|(_, size)| *size > MAX_ENTRIES) {
            check.error(key, format_args!("this has {size} parts; the limit is {MAX_ENTRIES}"));
        }
        let content = check.content();
        for step in self.sequence.iter().map(Ref::get).filter(|&step| !content.is_input(step, puzzle)) {
            let name = content.prop_id(step).unwrap_or_default();
            check.error("sequence", format_args!("`{name}` has no wire to this puzzle; add one to its `outputs`"));
        }
        for symbol in self.symbols.iter().filter(|symbol| !self.faces.contains(symbol)) {
            check.error("symbols", format_args!("`{symbol}` is not one of this puzzle's `faces`"));
        }
        if let Some(fault) = pipes::fault(&self.pipes) {
            check.error("pipes", fault);
        }
        if let Some(name) = self.check.as_ref().filter(|name| check.rules().puzzle_check(name.tag()).is_none()) {
            check.error("check", format_args!("this game has no puzzle check `{name}`"));
        }
    }
}
