//! One health model for players, enemies, breakables and barricades, and what else an actor can have or suffer.

mod attack;
mod damage;
mod life;
mod marks;

pub(crate) use damage::Wounds;
pub use damage::{Damage, DamageRule, Health};
pub(crate) use life::RESPAWN;
pub(crate) use marks::{Ability, Affliction};
