//! Bots that play a peer's local players.

use tickwire_sim::{Digest, PlayerId, Tick};

use super::Bot;
use crate::net::{Driver, DriverError, Stage, Transport};

/// A bot for each of some players at one peer of a match. They follow their players from seat to seat and from level to
/// level.
#[derive(Debug)]
pub struct Crew {
    seed: u64,
    /// Each player's bot, with the level that it has learnt.
    bots: Vec<(PlayerId, Option<(Digest, Bot)>)>,
    thought_at: Option<Tick>,
}

impl Crew {
    /// Bots for these players.
    pub fn new(seed: u64, players: impl IntoIterator<Item = PlayerId>) -> Self {
        Self { seed, bots: players.into_iter().map(|player| (player, None)).collect(), thought_at: None }
    }

    /// Gives the driver the bots' inputs. Call it before each [`Driver::advance`].
    pub fn play<T: Transport>(&mut self, driver: &mut Driver<T>) -> Result<(), DriverError> {
        let Some(world) = driver.world().filter(|_| driver.stage() == Stage::Playing) else { return Ok(()) };
        // In a stall a bot sees the same tick again, and must not queue its command again.
        if self.thought_at.replace(world.tick()) == Some(world.tick()) {
            return Ok(());
        }
        let (level, mut inputs) = (world.content().hash(), Vec::new());
        for (player, known) in &mut self.bots {
            let Some(seat) = world.seat_of(*player) else { continue };
            known.take_if(|(learnt, bot)| *learnt != level || bot.seat != seat);
            inputs.push((*player, known.get_or_insert_with(|| (level, Bot::new(self.seed, seat))).1.think(world)));
        }
        inputs.into_iter().try_for_each(|(player, input)| driver.input(player, input))
    }
}
