//! Plays a Tickwire level in Bevy, alone or with peers, and mirrors it as entities.
//!
//! Insert a [`Start`], and a [`Match`] follows once its level has loaded. Each frame, [`TickwireSystems`] reads every local
//! player's [`Controls`], runs the ticks that are due, and brings the entities and messages up to date.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use tickwire_bevy::{Controls, Start, TickwirePlugin, TickwireSystems};
//!
//! fn begin(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.insert_resource(Start::alone(assets.load("cellar.toml")));
//! }
//!
//! fn walk_east(mut controls: Single<&mut Controls>) {
//!     controls.move_x = 1.0;
//! }
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, TickwirePlugin::default()))
//!     .add_systems(Startup, begin)
//!     .add_systems(Update, walk_east.before(TickwireSystems))
//!     .run();
//! ```
//!
//! A game that already runs `bevy_ggrs` turns on the feature `ggrs`, and has the world roll back in its own session.

mod assets;
#[cfg(feature = "ggrs")]
pub mod ggrs;
mod mirror;
mod playing;
mod starting;

use bevy::prelude::*;
pub use tickwire_api as api;
pub use tickwire_sim::Rules;

pub use self::assets::LevelAsset;
pub use self::mirror::{Controls, Look, Player, Progress, Room, Thing, position};
pub use self::playing::{Datagram, Failed, Match, Notice, WorldEvent};
pub use self::starting::Start;

/// All of Tickwire. Add it after Bevy's `AssetPlugin`, which is among the `DefaultPlugins`.
pub struct TickwirePlugin {
    /// What levels are compiled and played by.
    pub rules: Rules,
}

impl Default for TickwirePlugin {
    fn default() -> Self {
        Self { rules: Rules::standard() }
    }
}

/// Runs in `Update`. Set controls before it, and follow a player with the camera after it.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickwireSystems;

#[derive(Resource)]
struct GameRules(Rules);

impl Plugin for TickwirePlugin {
    fn build(&self, app: &mut App) {
        let loader =
            assets::LevelLoader { rules: self.rules.clone(), server: app.world().resource::<AssetServer>().clone() };
        let systems = (starting::begin, starting::reload, mirror::clear_old, playing::advance);
        app.insert_resource(GameRules(self.rules.clone()))
            .init_asset::<LevelAsset>()
            .register_asset_loader(loader)
            .add_message::<WorldEvent>()
            .add_message::<Notice>()
            .add_message::<Datagram>()
            .add_message::<Failed>()
            .add_systems(Update, systems.chain().in_set(TickwireSystems));
    }
}
