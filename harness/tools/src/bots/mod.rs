//! Bots that play any level through the same queries and inputs that a person's client would use.
//!
//! A bot picks the task that it has run least often, walks there, and opens doors on the way. It only reads the
//! world and keeps its own dice, so it can sit on one peer and be wrong about a predicted tick without harm.
//!
//! Under a game's own rules it also holds varied values in the game's six control bytes.

mod commands;
#[cfg(feature = "net")]
mod crew;
mod game_controls;
mod journey;
mod tasks;

use std::collections::BTreeMap;
use std::fmt;

use tickwire_sim::{ActorId, Command, Dice, Fx, Input, Refusal, Steering, View};

#[cfg(feature = "net")]
pub use self::crew::Crew;
use self::game_controls::GameControls;
use self::journey::Journey;
use self::tasks::Task;

/// The most commands that a bot gives on one task.
const MOST_COMMANDS_PER_TASK: u32 = 12;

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
#[doc(alias = "agent")]
pub struct Bot {
    seat: u8,
    dice: Dice,
    /// How often each task has been tried.
    tries: BTreeMap<Task, u32>,
    current: Option<(Task, Journey)>,
    /// How many commands it has given since arriving.
    commands_given: u32,
    /// Ticks to stand still, so that the last command has taken effect before the next choice.
    rest_ticks: u32,
    game_controls: GameControls,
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
            current: None,
            commands_given: 0,
            rest_ticks: 0,
            game_controls: GameControls::new(seed, seat),
        }
    }

    /// The input for the next tick.
    pub fn think(&mut self, view: &View) -> Input {
        let Some(actor) = view.player_in(self.seat).map(ActorId::from) else { return Input::default() };
        self.decide(view, actor).with_game_controls(self.game_controls.next(view))
    }

    fn decide(&mut self, view: &View, actor: ActorId) -> Input {
        let holding = view.interaction(actor).is_some_and(|interaction| interaction.progress.is_some());
        let climbing_in = view.hiding(actor).is_some_and(|hiding| hiding.progress(view) < Fx::ONE);
        let is_held_up = view.can_move(actor) == Err(Refusal::Busy)
            && view.dialogue(actor).is_none()
            && view.traversal(actor).is_none_or(|own| !own.is_hanging());
        if holding || is_held_up || climbing_in || view.crafting(actor).is_some() || view.is_dead(actor) {
            return Input::default();
        } else if self.rest_ticks > 0 {
            self.rest_ticks -= 1;
            return Input::default();
        }
        let command = match (commands::continue_activity(view, actor, &mut self.dice), &mut self.current) {
            (Some(command), _) => Some(command),
            (None, None) => {
                self.choose_task(view, actor);
                return Input::default();
            }
            (None, Some((task, path))) => match path.advance(view, actor) {
                // Now and then it takes on whatever it is passing, which gets it to places that walking does not.
                Steering::Going(_) if view.tick().is_multiple_of(32) && view.can_traverse(actor).is_ok() => {
                    Some(Command::Traverse)
                }
                Steering::Going(input)
                    if view.tick() % 512 == 16 && input == input.held() && view.content().player().jump > Fx::ZERO =>
                {
                    return input.with(Command::Jump);
                }
                Steering::Going(input) => return input,
                Steering::Arrived if self.commands_given < MOST_COMMANDS_PER_TASK => {
                    commands::next(*task, view, actor, self.commands_given, &mut self.dice)
                }
                _ => None,
            },
        };
        self.pause(view);
        self.commands_given += 1;
        let Some(command) = command else {
            self.current = None;
            return Input::default();
        };
        Input::default().with(command)
    }

    fn pause(&mut self, view: &View) {
        let quarter_second = view.content().tick_rate().div_ceil(4);
        self.rest_ticks = 4 + self.dice.below(quarter_second);
    }

    fn choose_task(&mut self, view: &View, actor: ActorId) {
        let score = |&(task, cost): &(Task, u32)| {
            self.tries.get(&task).map_or(0, |tries| tries.saturating_mul(30)).saturating_add(cost + self.dice.below(12))
        };
        let task = tasks::possible(view, actor).into_iter().min_by_key(score).map_or(Task::Wander, |best| best.0);
        self.commands_given = 0;
        *self.tries.entry(task).or_default() += 1;
        self.current = task.path(view, actor, &mut self.dice).map(|path| (task, path));
        if self.current.is_none() {
            self.pause(view);
        }
    }
}
