//! What puzzles need of the rules: a game's own ways to judge one, and their events.

use alloc::boxed::Box;
use alloc::vec::Vec;

use crate::kernel::data::{ActorId, PropId, Tag};
use crate::kernel::messages::Happening;
use crate::kernel::tick::{Ctx, Registry, Rules, RulesBuilder, View};

/// A game's own sort of puzzle. Add one with [`RulesBuilder::puzzle_check`](crate::RulesBuilder::puzzle_check).
///
/// ```
/// # use tickwire_sim::*;
/// # use tickwire_sim::props::*;
/// /// A puzzle with `check = "pontoon"` is solved by entries that add up to 21, and failed by more.
/// struct Pontoon;
///
/// impl PuzzleCheck for Pontoon {
///     fn judge(&self, _: &View, _: PropId, entries: &[u8]) -> Option<bool> {
///         let sum: u32 = entries.iter().copied().map(u32::from).sum();
///         (sum >= 21).then_some(sum == 21)
///     }
/// }
///
/// let rules = Rules::builder("game", 1).puzzle_check("pontoon", Pontoon).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait PuzzleCheck: Send + Sync + 'static {
    /// Asked after each entry or signal: `Some(true)` solves the puzzle, `Some(false)` fails it, and `None` goes on.
    fn judge(&self, view: &View, puzzle: PropId, entries: &[u8]) -> Option<bool>;
}

#[derive(Default)]
struct PuzzleChecks(Vec<(Tag, Box<dyn PuzzleCheck>)>);

pub(crate) fn register(rules: &mut Registry) {
    rules.part_mut::<PuzzleChecks>();
}

impl RulesBuilder {
    /// Adds something that a puzzle's `check` key can name.
    pub fn puzzle_check(mut self, name: &'static str, check: impl PuzzleCheck) -> Self {
        let PuzzleChecks(all) = self.registry.part_mut();
        let is_taken = all.iter().any(|known| known.0 == Tag::new(name));
        all.push((Tag::new(name), Box::new(check)));
        self.check_name("puzzle check", name, is_taken);
        self
    }
}

impl Rules {
    /// The game's puzzle check of a name.
    pub fn puzzle_check(&self, name: Tag) -> Option<&dyn PuzzleCheck> {
        self.registry().part::<PuzzleChecks>().0.iter().find(|known| known.0 == name).map(|known| &*known.1)
    }
}

impl Ctx<'_> {
    /// Tells of an attempt at a puzzle that failed.
    pub fn puzzle_failed(&mut self, prop: PropId) {
        self.emit(Happening::PuzzleFailed { prop });
    }

    /// Tells of a hint that a puzzle gave, counting from 0.
    pub fn hint_given(&mut self, actor: ActorId, prop: PropId, hint: u32) {
        self.emit(Happening::HintGiven { actor, prop, hint });
    }
}
