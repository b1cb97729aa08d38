//! The rules of a lockstep or rollback game, as one function from inputs to the next state.
//!
//! Compile a [`Level`] with some [`Rules`], start a [`World`], and [`step`](World::step) it. Peers that apply the
//! same inputs get the same [`hash`](World::hash), on any machine.
//!
//! ```
//! use tickwire_sim::props::{Door, Switch};
//! use tickwire_sim::{Command, Input, Level, PropDef, PropState, Rules, World, verbs};
//!
//! let mut level = Level::new("porch");
//! level.props.push(PropDef::of::<Door>("door", |_| {}).at(3, 0));
//! level.props.push(PropDef::of::<Switch>("lever", |_| {}).at(1, 0).output("door"));
//! let content = Rules::standard().compile(&level)?;
//! let lever = content.find_prop("lever").unwrap();
//!
//! let mut world = World::with_seats(content, 7, 1);
//! let start = world.hash();
//! world.step(&[Input::default().with(Command::verb(verbs::USE, lever))], &[]);
//! assert_eq!(world.find_prop("door").unwrap().state(), PropState::Open);
//!
//! world.rewind_to(0)?;
//! assert_eq!(world.hash(), start);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Make a level in code | [`Level`], [`PropDef`], [`props`], [`RecipeDef`] |
//! | Play | [`World`], [`Input`], [`Command`], [`Control`] |
//! | Draw it and prompt the player | [`View`], [`Event`], [`World::changed_since`] |
//! | Look and find a way | [`Sweep`], [`RouteQuery`], [`Navigator`] |
//! | Keep it | [`World::save`], [`World::snapshot`], [`World::travel`] |
//! | Add rules | [`RulesBuilder`], [`Table`], [`Ctx`], [`PropKind`], [`System`], [`GameCommand`] |
//! | Do arithmetic and roll dice | [`Fx`], [`Vec3`], [`Angle`], [`Dice`] |
//!
//! The crate is `no_std`, does no I/O and has no floats in its rules.

#![no_std]
#![warn(clippy::float_arithmetic, missing_debug_implementations)]

extern crate alloc;

// From the lowest layer to the highest.
pub mod limits;

mod kernel;

mod features;
pub mod props;

mod world;

#[doc(hidden)]
pub mod internal;

pub use features::activities;
pub use features::activities::{Activity, Blocks, Flow};
pub use features::bodies::Grip;
pub use features::crafting::{CraftCheck, CraftProblem, CraftProgress, SkillLevels, Skills, Stations, StationsInReach};
pub use features::enemies::{Enemies, EnemyBehaviour, EnemyDef, UsualBehaviour};
pub use features::health::{Damage, DamageRule, Health};
pub use features::hiding::Hiding;
pub use features::interaction::{Detection, DetectorState, Interaction, KindDecides, Menu, Verb};
pub use features::items::{Equipment, Inventory, ItemData, Loot, LootRow, Slots, Stack, Worn};
pub use features::quests::{Objective, ObjectiveDef, Objectives};
pub use features::routes::{Gait, Navigator, Route, RouteQuery, Steering, Waypoint};
pub use features::scripts::{Condition, Effect, On, ScriptDef, Scripts};
pub use features::traversal::{Passage, Traversal};
pub use kernel::commands::{Authority, GameCommand, Verdict};
pub use kernel::content::{
    Action, Activation, Category, Check, Content, Digest, Ingredient, ItemDef, Level, LevelError, Mode, PlayerDef,
    Priority, Product, PropDef, RecipeDef, RoomDef, Section, Side, Solid, Tiles, Traits, Wall, Wire,
};
pub use kernel::data::{
    ActorId, DataError, Id, ItemId, Path, PlayerId, Problem, PropId, RecipeId, Ref, RoomId, Severity, Shape, ShapeKey,
    Step, Tag, Thing, Value,
};
pub use kernel::dice::{Chance, Dice};
pub use kernel::kinds::{NoState, Prop, PropKind, PropRef};
pub use kernel::messages::{
    ActivityEvent, Button, Cause, Choice, Command, Control, Event, EventId, Happening, HidingStage, Hook, Input,
    ItemList, Limit, MenuEntry, Move, Offer, Outcome, Phase, PropState, Refusal, Request, Ride, Signal, SourceLine,
    Way, verbs,
};
pub use kernel::num::{Angle, Bounds, Duration, Fx, Hull, Moment, ParseFxError, Tick, Vec3};
pub use kernel::signals::TimerId;
pub use kernel::space::{Actor, Build, Contacts, Hit, Movement, Sweep, Walking};
pub use kernel::store::{Key, Record, Table, TableError};
pub use kernel::tick::{Ctx, Deed, Link, Rules, RulesBuilder, RulesError, System, View};
pub use kernel::versions::{Quirk, RULES_VERSION, VersionMismatch, Versions};
pub use world::{
    Arrival, Bookmark, Campaign, Changed, Look, Motion, Pose, Renamed, RewindError, SaveError, SavedGame, Scene,
    SceneChanges, SnapshotError, TraceEntry, World,
};
