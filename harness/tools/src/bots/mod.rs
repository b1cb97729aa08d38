//! Bots that play any level through the same queries and inputs that a person's client would use.
//!
//! A bot picks the errand that it has run least often, walks there, and opens doors on the way. It only reads the
//! world and keeps its own dice, so it can sit on one peer and be wrong about a predicted tick without harm.

mod errands;
mod journey;
mod visit;

use std::collections::BTreeMap;
use std::fmt;

use tickwire_sim::{ActorId, Command, Dice, Fx, Input, Refusal, View};

use self::errands::Errand;
use self::journey::{Journey, Stride};

/// The most commands that a bot gives on one errand.
const PERSISTENCE: u32 = 12;

/// Plays one seat.
///
/// ```
/// # use tickwire_tools::bots::Bot;
/// # use tickwire_sim::*;
/// # let mut level = Level::new("porch");
/// # level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
/// # let content = Rules::standard().compile(&level)?;
/// # let lever = content.find_prop("lever").unwrap();
/// # let pull = Input::default().with(Command::verb(verbs::USE, lever));
/// # let mut world = World::with_seats(content.clone(), 7, 1);
/// let mut bot = Bot::new(7, 0);
/// while !world.find_prop("lever").unwrap().is_on() {
///     let input = bot.think(&world);
///     world.step(&[input], &[]);
/// #   assert!(world.tick() < 600);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Bot {
    seat: u8,
    dice: Dice,
    /// How often each errand has been tried.
    tries: BTreeMap<Errand, u32>,
    journey: Option<(Errand, Journey)>,
    /// How many commands it has given since arriving.
    steps: u32,
    /// Ticks to stand still, so that the last command has taken effect before the next choice.
    rest: u32,
}

impl fmt::Debug for Bot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Bot").field("seat", &self.seat).finish_non_exhaustive()
    }
}

impl Bot {
    /// A bot for a seat. The same seed and the same worlds give the same inputs.
    pub fn new(seed: u64, seat: u8) -> Self {
        Self {
            seat,
            dice: Dice::new(seed, "bot", "play", seat.into()),
            tries: BTreeMap::new(),
            journey: None,
            steps: 0,
            rest: 0,
        }
    }

    /// The input for the next tick.
    pub fn think(&mut self, view: &View) -> Input {
        let Some(actor) = view.player_in(self.seat).map(ActorId::from) else { return Input::default() };
        let holding = view.interaction(actor).is_some_and(|interaction| interaction.progress.is_some());
        let climbing_in = view.hiding(actor).is_some_and(|hiding| hiding.progress(view) < Fx::ONE);
        let is_held_up = view.can_move(actor) == Err(Refusal::Busy)
            && view.dialogue(actor).is_none()
            && view.traversal(actor).is_none_or(|own| !own.is_hanging());
        if holding || is_held_up || climbing_in || view.crafting(actor).is_some() || view.is_dead(actor) {
            return Input::default();
        } else if self.rest > 0 {
            self.rest -= 1;
            return Input::default();
        }
        let command = match (visit::wind_up(view, actor, &mut self.dice), &mut self.journey) {
            (Some(command), _) => Some(command),
            (None, None) => {
                self.set_out(view, actor);
                return Input::default();
            }
            (None, Some((errand, journey))) => match journey.stride(view, actor) {
                // Now and then it takes on whatever it is passing, which gets it to places that walking does not.
                Stride::Going(_) if view.tick().is_multiple_of(32) && view.can_traverse(actor).is_ok() => {
                    Some(Command::Traverse)
                }
                Stride::Going(input) => return input,
                Stride::Arrived if self.steps < PERSISTENCE => {
                    visit::next(*errand, view, actor, self.steps, &mut self.dice)
                }
                Stride::Arrived | Stride::Lost => None,
            },
        };
        self.pause(view);
        self.steps += 1;
        self.journey.take_if(|_| command.is_none());
        command.map_or_else(Input::default, |command| Input::default().with(command))
    }

    fn pause(&mut self, view: &View) {
        let quarter_second = view.content().tick_rate().div_ceil(4);
        self.rest = 4 + self.dice.below(quarter_second);
    }

    fn set_out(&mut self, view: &View, actor: ActorId) {
        let score = |&(errand, effort): &(Errand, u32)| {
            self.tries
                .get(&errand)
                .map_or(0, |tries| tries.saturating_mul(30))
                .saturating_add(effort + self.dice.below(12))
        };
        let errand = errands::possible(view, actor).into_iter().min_by_key(score).map_or(Errand::Wander, |best| best.0);
        self.steps = 0;
        *self.tries.entry(errand).or_default() += 1;
        self.journey = errand.journey(view, actor, &mut self.dice).map(|journey| (errand, journey));
        if self.journey.is_none() {
            self.pause(view);
        }
    }
}
