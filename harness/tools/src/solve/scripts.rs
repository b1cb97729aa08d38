//! Turns a list of moves into a short script, and checks that script in a fresh world.

use std::cell::Cell;

use tickwire_levels::files::Source;
use tickwire_levels::internal::Cast;
use tickwire_levels::script::Script;
use tickwire_sim::World;

use super::acting::Run;
use super::graph::Graph;
use super::model::Model;
use super::moves::{Deed, Move};

/// When one move is left out, so many that then cannot be made are left out with it.
const MOST_SKIPPED: usize = 2;

/// Moves from the start, each with the state that it leads to.
pub(super) type Way = Vec<(Move, usize)>;

impl Graph<'_> {
    /// The way by which a state was first found.
    pub(super) fn way_to(&self, node: usize) -> Way {
        let path = self.path_to(node);
        let ends = path.iter().skip(1).map(|step| step.0).chain([node]);
        path.iter().map(|step| step.1).zip(ends).collect()
    }

    /// Makes some moves after a way. The last `kept` of them cannot be left out.
    pub(super) fn extend(&mut self, mut way: Way, moves: &[Move], kept: usize) -> Option<Way> {
        let mut skipped = 0;
        for (at, &play) in moves.iter().enumerate() {
            let here = way.last().map_or(0, |step| step.1);
            if self.nodes[here].is_at_goal {
                break;
            }
            match self.step(here, play) {
                Some(step) => way.push(step),
                None if at + kept >= moves.len() || skipped == MOST_SKIPPED => return None,
                None => skipped += usize::from(play.deed != Deed::Wait),
            }
        }
        Some(way)
    }

    /// Leaves out each move that it can, last first, until the graph's work comes to `limit`.
    pub(super) fn shorten(
        &mut self,
        mut way: Way,
        kept: usize,
        limit: u64,
        serves: impl Fn(&mut Self, &Way) -> bool,
    ) -> Way {
        let mut length = usize::MAX;
        while way.len() < std::mem::replace(&mut length, way.len()) {
            for at in (0..way.len().saturating_sub(kept)).rev() {
                if self.work >= limit || self.is_full() {
                    return way;
                } else if at + kept >= way.len() {
                    continue;
                }
                let rest: Vec<Move> = way[at + 1..].iter().map(|step| step.0).collect();
                // A lever that is pulled and pulled back can be left out only twice or not at all.
                let again = rest[..rest.len() - kept].iter().position(|play| play.deed.is_like(&way[at].0.deed));
                let without_both = again.map(|again| [&rest[..again], &rest[again + 1..]].concat());
                for rest in [Some(rest), without_both].into_iter().flatten() {
                    if let Some(shorter) = self.extend(way[..at].to_vec(), &rest, kept).filter(|it| serves(self, it)) {
                        way = shorter;
                        break;
                    }
                }
            }
        }
        way
    }
}

/// Some moves, played from the start.
pub(super) struct Played {
    pub(super) lines: Vec<String>,
    /// For each move, the line that stands for it.
    pub(super) headlines: Vec<String>,
    pub(super) world: World,
    pub(super) is_at_goal: bool,
}

impl Played {
    pub(super) fn of(model: &Model, way: &Way) -> Option<Self> {
        let work = Cell::new(0);
        let mut run = Run::new(model, model.start.clone(), Cast::default(), &work);
        let mut headlines = Vec::new();
        let mut is_whole = run.settle().is_some();
        for &(play, _) in way {
            is_whole = is_whole && run.perform(play).is_some() && run.settle().is_some();
            headlines.push(run.headline.clone());
        }
        let Run { lines, world, is_at_goal, .. } = run;
        (is_whole || is_at_goal).then_some(Self { lines, headlines, world, is_at_goal })
    }

    /// Its script, if playing that in a fresh world ends on the same hash. `ending` is the lines for its last tick.
    pub(super) fn confirm(&self, model: &Model, comment: &str, ending: &[String]) -> Option<String> {
        let last = self.world.tick();
        let lines = self.lines.iter().cloned().chain(ending.iter().map(|line| format!("{last} {line}")));
        let text = lines.fold(format!("# {comment}\n"), |text, line| text + &line + "\n");
        let (content, players) = (model.start.content(), model.start.seats().count() as u8);
        let mut script = Script::parse(Source::new("solution", &text), model.start.rules(), content, players).ok()?;
        let mut world = World::with_seats(content.clone(), model.start.seed(), players);
        world.set_history(0);
        while world.tick() < last {
            let (inputs, controls) = script.next(&world);
            world.step(&inputs, &controls);
        }
        (world.hash() == self.world.hash() && script.failures(&world).is_empty()).then_some(text)
    }
}
