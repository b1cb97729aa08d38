//! The seats that a script plays: what each holds, and where each is walking to.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use tickwire_sim::{ActorId, Command, Input, PlayerId, View};

use super::Step;
use super::actions::{Action, Held};
use super::journey::Journey;
use super::seat_line::SeatLine;
use super::tokens::Tokens;

/// Turns each tick's lines into inputs. Whoever makes up lines as they go gets just what a script of them would do.
#[derive(Clone, Default)]
pub struct Cast {
    held: BTreeMap<u8, Held>,
    journeys: BTreeMap<u8, Journey>,
    /// The commands for the next tick.
    commands: BTreeMap<u8, Command>,
    /// The `goto` lines that had no route when they were ended.
    abandoned: Vec<Range<usize>>,
    /// How many points its routes have looked at.
    pub searched: u64,
}

impl fmt::Debug for Cast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cast").field("held", &self.held).finish_non_exhaustive()
    }
}

fn actor_in(view: &View, seat: u8) -> ActorId {
    view.player_in(seat).unwrap_or(PlayerId(seat.into())).into()
}

impl Cast {
    pub(super) fn act(&mut self, view: &View, seat: u8, action: &Action, line: &Range<usize>) {
        let ended = match action {
            Action::GoTo(to) => self.journeys.insert(seat, Journey::new(*to, line.clone())),
            Action::Move(_) => self.journeys.remove(&seat),
            _ => None,
        };
        self.abandoned.extend(ended.and_then(|journey| journey.stuck));
        if let Some(command) = action.apply(self.held.entry(seat).or_default(), view, actor_in(view, seat)) {
            self.commands.insert(seat, command);
        }
    }

    pub(super) fn leave(&mut self, seat: u8) {
        self.held.remove(&seat);
        self.abandoned.extend(self.journeys.remove(&seat).and_then(|journey| journey.stuck));
    }

    /// The `goto` lines so far that have found no route.
    pub(super) fn unreached(&self) -> impl Iterator<Item = &Range<usize>> {
        self.abandoned.iter().chain(self.journeys.values().filter_map(|journey| journey.stuck.as_ref()))
    }

    /// Plays what follows the seat in a line for the next tick, and says whether it could be read without a doubt.
    pub fn say(&mut self, view: &View, seat: u8, words: &str) -> bool {
        let line = SeatLine::parse(Tokens::new(view.content(), words, 0), view.rules(), seat);
        let Ok(SeatLine { step: Step::Seat(_, action), unknown: None, warning: None, .. }) = line else { return false };
        self.act(view, seat, &action, &(0..0));
        true
    }

    /// Whether a seat's `goto` is not over.
    pub fn is_walking(&self, seat: u8) -> bool {
        self.journeys.contains_key(&seat)
    }

    /// Whether that had no route when it last looked.
    pub fn is_stuck(&self, seat: u8) -> bool {
        self.journeys.get(&seat).is_some_and(|journey| journey.stuck.is_some())
    }

    /// The inputs by seat for the world's next tick.
    pub fn inputs(&mut self, view: &View) -> Vec<Input> {
        let seats = self.held.keys().next_back().map_or(0, |&last| usize::from(last) + 1);
        let mut inputs = vec![Input::default(); seats];
        for (&seat, held) in &mut self.held {
            let steered = self
                .journeys
                .get_mut(&seat)
                .and_then(|it| it.steer(view, actor_in(view, seat), &mut held.input, &mut self.searched));
            if steered.is_none() {
                self.journeys.remove(&seat);
            }
            let input = steered.unwrap_or(held.input);
            inputs[usize::from(seat)] = self.commands.get(&seat).map_or(input, |&command| input.with(command));
        }
        self.commands.clear();
        inputs
    }
}

/// The command that a script's line would give a seat, from the words after the seat.
pub fn read_command(view: &View, seat: u8, words: &str) -> Result<Command, String> {
    let line = SeatLine::parse(Tokens::new(view.content(), words, 0), view.rules(), seat).map_err(|it| it.message)?;
    let command = match (line.step, line.unknown) {
        (_, Some(unknown)) => return Err(unknown.message),
        (Step::Seat(_, action), None) => action.apply(&mut Held::default(), view, actor_in(view, seat)),
        _ => None,
    };
    command.ok_or_else(|| "it is not a command".into())
}
