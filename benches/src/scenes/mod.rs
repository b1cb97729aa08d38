//! Whole games to measure. In each, every player is busy, and that is asserted while the inputs are recorded.

#[cfg(feature = "harness")]
mod handlers;
mod horde;
mod plots;
mod siege;
mod storm;

#[cfg(feature = "harness")]
pub use self::handlers::{HANDLERS, handlers};
pub use horde::{chasers, horde};
pub use plots::{plots, plots_level, plots_text, plots_with_changes};
pub use siege::siege;
pub use storm::storm;

/// A minute of busy bots on the built-in level.
#[cfg(feature = "harness")]
pub fn built_in(players: u8) -> crate::play::Play {
    let mut bots = crate::busy::BusyBots::new();
    let world = tickwire_sim::World::with_seats(crate::files::built_in_level(), 1, players);
    crate::play::Play::of_busy_players(world, 200, 3600, |world| bots.step(world))
}
