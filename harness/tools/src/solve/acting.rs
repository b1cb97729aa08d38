//! Plays a world by writing its script a line at a time, so that whatever a move does, its script does too.

use std::cell::Cell;

use tickwire_levels::internal::{Cast, built_in, command_words};
use tickwire_sim::{ActorId, Command, Fx, Happening, PlayerId, PropId, Thing, World};

use super::atlas::WORK_A_POINT;
use super::clocks::{Clock, Urgency, clocks};
use super::model::Model;

/// The longest that anything is waited for, or one walk goes on.
pub(super) const PATIENCE_SECONDS: u32 = 600;
/// How long a body or a platform that does not come to rest is waited for.
const RESTLESS_SECONDS: u32 = 60;

#[derive(Clone)]
pub(super) struct Run<'a> {
    pub(super) model: &'a Model,
    pub(super) world: World,
    pub(super) cast: Cast,
    /// Ticks and their like, counted with those of every copy.
    pub(super) work: &'a Cell<u64>,
    pub(super) lines: Vec<String>,
    /// The line that best stands for the last move, without its tick.
    pub(super) headline: String,
    pub(super) is_at_goal: bool,
    pub(super) traces: Traces,
}

/// What happened in a run that the world it leaves does not show.
#[derive(Clone, Default)]
pub(super) struct Traces {
    /// Something wild happened on the way that was not meant to.
    pub(super) is_disturbed: bool,
    /// The first barrier that a walk opened and was not meant to.
    pub(super) forced: Option<PropId>,
    /// Something was gained, even if there was plenty of it already.
    pub(super) has_gained: bool,
    /// Why a better player might have done what this run could not.
    pub(super) doubt: Option<String>,
    /// The level's props that have activated or changed state.
    pub(super) stirred: Vec<PropId>,
    pub(super) activated: Vec<PropId>,
}

impl<'a> Run<'a> {
    pub(super) fn new(model: &'a Model, mut world: World, cast: Cast, work: &'a Cell<u64>) -> Self {
        world.set_history(0);
        let is_at_goal = model.goal.iter().all(|clause| clause.holds(&world));
        Self {
            model,
            world,
            cast,
            work,
            lines: Vec::new(),
            headline: String::new(),
            is_at_goal,
            traces: Traces::default(),
        }
    }

    pub(super) fn actor(&self, seat: u8) -> ActorId {
        PlayerId(seat.into()).into()
    }

    pub(super) fn spend(&self, work: u64) {
        self.work.set(self.work.get() + work);
    }

    pub(super) fn ticks_in(&self, seconds: u32) -> u32 {
        seconds * self.world.content().tick_rate()
    }

    /// Runs one tick. `None` once the goal is reached, which ends whatever was being done.
    pub(super) fn tick(&mut self) -> Option<()> {
        if self.is_at_goal {
            return None;
        }
        let inputs = self.cast.inputs(&self.world);
        self.world.step(&inputs, &[]);
        let searched = std::mem::take(&mut self.cast.searched);
        self.spend(1 + self.world.actors().count() as u64 / 2 + WORK_A_POINT * searched);
        let mut blow = 0;
        for event in self.world.events() {
            match event.what {
                Happening::Activated { prop, .. } => self.traces.activated.push(self.world.authored(prop)),
                Happening::PropChanged { prop, .. } => self.traces.stirred.push(self.world.authored(prop)),
                Happening::ItemsGained { .. } | Happening::FactChanged { .. } => self.traces.has_gained = true,
                Happening::Damaged { target: Thing::Actor(ActorId::Player(_)), amount, .. } => blow = amount,
                Happening::Died { actor: ActorId::Player(PlayerId(seat)), .. } => {
                    self.traces.is_disturbed = true;
                    if blow < self.world.content().player().health {
                        self.traces.doubt = Some(format!("p{seat} died of wounds that might have been avoided"));
                    }
                }
                Happening::ScriptFailed { ref at, reason, .. } => {
                    self.traces.doubt = Some(format!("the handler failed at {at}: {reason}"));
                }
                _ => {}
            }
        }
        self.is_at_goal = self.model.goal.iter().all(|clause| clause.holds(&self.world));
        (!self.is_at_goal).then_some(())
    }

    pub(super) fn wait(&mut self, ticks: u32) -> Option<()> {
        (0..ticks).try_for_each(|_| self.tick())
    }

    /// `None` too if it goes on for longer than there is patience for.
    pub(super) fn wait_while(&mut self, goes_on: impl Fn(&World) -> bool) -> Option<()> {
        for _ in 0..self.ticks_in(PATIENCE_SECONDS) {
            if !goes_on(&self.world) {
                return Some(());
            }
            self.tick()?;
        }
        self.traces.doubt = Some(format!("something took more than {PATIENCE_SECONDS} seconds"));
        None
    }

    /// Adds a line for the next tick.
    fn write(&mut self, seat: u8, words: &str) -> Option<String> {
        let line = format!("p{seat} {words}");
        if !self.cast.say(&self.world, seat, words) {
            self.traces.doubt = Some(format!("`{line}` cannot be written in a script"));
            return None;
        }
        self.lines.push(format!("{} {line}", self.world.tick() + 1));
        Some(line)
    }

    /// Adds a line that begins with a built-in word.
    pub(super) fn say(&mut self, seat: u8, words: String) -> Option<String> {
        self.write(seat, &built_in(self.world.rules(), self.world.content(), words))
    }

    pub(super) fn command(&mut self, seat: u8, command: Command) -> Option<()> {
        self.headline = self.write(seat, &command_words(&self.world, &command))?;
        self.see_through(seat)
    }

    /// A command in a script's own words, which name an item where a command has a slot.
    pub(super) fn order(&mut self, seat: u8, words: String) -> Option<()> {
        self.headline = self.say(seat, words)?;
        self.see_through(seat)
    }

    /// Runs a command's tick, and any hold or craft that it begins. `None` if it is refused.
    fn see_through(&mut self, seat: u8) -> Option<()> {
        let actor = self.actor(seat);
        self.tick()?;
        if let Some((_, refusal)) = tickwire_levels::internal::refusals(&self.world).find(|it| it.0 == actor) {
            use tickwire_sim::Refusal::{Dead, InCombat, InventoryFull, OutOfReach, OutOfSight};
            if [InventoryFull, InCombat, Dead, OutOfReach, OutOfSight].contains(&refusal) {
                self.traces.doubt = Some(format!("`{}` was refused as {}", self.headline, refusal.name()));
            }
            return None;
        }
        self.wait_while(|world| {
            world.interaction(actor).is_some_and(|it| it.progress.is_some()) || world.crafting(actor).is_some()
        })
    }

    /// Waits until every player can act, and for all that it does no harm to wait for. Gives the clocks that still run.
    pub(super) fn settle(&mut self) -> Option<Vec<Clock>> {
        let began = self.world.tick();
        loop {
            self.wait_while(is_anyone_busy)?;
            let clocks = clocks(self.model, &self.world);
            self.spend(2);
            let is_pressing = clocks.iter().any(|clock| clock.urgency == Urgency::Pressing);
            let waited = (self.world.tick() - began) as u32;
            let is_patient =
                |clock: &&Clock| clock.ticks > self.ticks_in(1) / 4 || waited < self.ticks_in(RESTLESS_SECONDS);
            let harmless = clocks.iter().filter(|clock| clock.urgency == Urgency::Harmless).filter(is_patient);
            match harmless.map(|clock| clock.ticks).min().filter(|_| !is_pressing) {
                Some(ticks) if waited.saturating_add(ticks) <= self.ticks_in(PATIENCE_SECONDS) => self.wait(ticks)?,
                Some(_) => {
                    self.traces.doubt = Some(format!("nothing was waited for longer than {PATIENCE_SECONDS} seconds"));
                    return Some(clocks);
                }
                None => return Some(clocks),
            }
        }
    }
}

fn is_anyone_busy(world: &World) -> bool {
    let respawns = !world.content().player().respawn.is_zero();
    world.seats().map(|(_, player)| ActorId::from(player)).any(|actor| {
        world.actor(actor).is_some_and(|state| state.rise != Fx::ZERO)
            || (respawns && world.is_dead(actor))
            || world.cinematic_progress(actor).is_some()
            || world.grip(actor).is_some_and(|grip| grip.progress(world) < Fx::ONE)
    })
}
