//! Bots that play a peer's local players.

use tickwire_net::{Driver, DriverError, Stage, Transport};
use tickwire_sim::{Digest, PlayerId, Tick};

use super::Bot;

/// A bot for each of some players at one peer of a match. They follow their players from seat to seat and from level to
/// level.
#[derive(Debug)]
#[doc(alias = "BotTeam", alias = "BotGroup")]
pub struct Crew {
    seed: u64,
    /// Each player's bot, once the player has a seat.
    bots: Vec<(PlayerId, Option<SeatedBot>)>,
    thought_at: Option<Tick>,
}

#[derive(Debug)]
struct SeatedBot {
    level: Digest,
    seat: u8,
    bot: Bot,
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
        let level = world.content().hash();
        let mut inputs = Vec::new();
        for (player, known) in &mut self.bots {
            let Some(seat) = world.seat_of(*player) else { continue };
            known.take_if(|seated| seated.level != level || seated.seat != seat);
            let seated = known.get_or_insert_with(|| SeatedBot { level, seat, bot: Bot::new(self.seed, seat) });
            inputs.push((*player, seated.bot.think(world)));
        }
        for (player, input) in inputs {
            driver.input(player, input)?;
        }
        Ok(())
    }
}
