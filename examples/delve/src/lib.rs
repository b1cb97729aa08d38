//! Delve: a small dungeon game on Tickwire. It has no code for saving, hashing, rewinding or diffing.

mod floors;
mod gear;
mod magic;
mod monsters;

pub use floors::floor;
pub use gear::Wear;
pub use magic::{Cast, Mana};
use tickwire_sim::Rules;

/// The built-in rules, with all that Delve adds and replaces.
pub fn rules() -> Rules {
    let rules = Rules::builder("delve", 2).words(&["fire"]);
    let rules = rules.table::<Mana>().system(magic::Attunement).command::<Cast>();
    let rules = rules.kind(magic::Shrine).verb("drain", magic::Drain).activity(magic::Trance);
    let rules = rules.enemies(monsters::Skittish);
    let rules = rules.section::<gear::Weights>().inventory(gear::Backpack).movement(gear::Laden).damage(gear::Blows);
    rules.build().expect("Delve's names are its own")
}
