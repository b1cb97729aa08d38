//! The worst that wiring can do: a delayed loop that doubles on each pass, until both limits on signals hold it.

use tickwire_sim::props::{Relay, Switch};
use tickwire_sim::{Action, Duration, Level, PropDef, Rules, Wire, World, limits};

use crate::busy::BusyBots;
use crate::play::Play;

/// The queue is full by this tick.
const FULL_BY: u64 = 40;

/// One busy bot sets it off.
///
/// # Panics
/// Unless every recorded tick delivers as many signals as a tick may, and drops some for want of room.
pub fn storm() -> Play {
    let (mut level, again) = (Level::new("storm"), Wire::new("loop", Action::Actuate).after(Duration::ticks(1)));
    level.props.push(PropDef::of::<Relay>("loop", |_| {}).output(again.clone()).output(again));
    level.props.push(PropDef::of::<Switch>("go", |_| {}).at(1, 0).output("loop"));
    let mut world = World::with_seats(Rules::standard().compile(&level).expect("the level is sound"), 1, 1);
    world.set_history(2 * crate::DEPTH as usize);
    let mut bot = BusyBots::new();
    Play::of_busy_players(world, FULL_BY, 100, |world| {
        let inputs = bot.step(world);
        let count = |name: &str| world.events().iter().filter(|event| event.what.name() == name).count();
        let is_full = count("signalled") == limits::SIGNALS_PER_TICK && count("limit_reached") == 2;
        assert!(is_full || world.tick() <= FULL_BY, "the storm slackened on tick {}", world.tick());
        inputs
    })
}
