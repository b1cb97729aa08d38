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
//! | Keep it | [`World::save`], [`World::snapshot`], [`World::travel`] |
//! | Add rules | [`RulesBuilder`], [`Table`], [`Ctx`], [`PropKind`], [`System`], [`GameCommand`] |
//! | Do arithmetic and roll dice | [`Fx`], [`Vec3`], [`Angle`], [`Dice`] |
//!
//! The crate is `no_std`, does no I/O and has no floats in its rules.

#![no_std]
#![warn(clippy::float_arithmetic, missing_debug_implementations)]

extern crate alloc;

// From the lowest layer to the highest.
mod num;

mod dice;

mod data;

mod store;

pub mod limits;

mod content;

mod tick;

mod space;

mod signals;

pub mod activities;
mod crafting;
mod health;
mod interact;
mod items;
mod motion;
mod prop;
pub mod props;
mod scripting;

mod rules;
mod world;

#[doc(hidden)]
pub mod internal;

pub use activities::{Activity, ActivityEvent, Blocks, Flow};
pub use content::{
    Action, Activation, Category, Check, Content, Digest, Ingredient, ItemDef, Level, LevelError, Mode, PlayerDef,
    Priority, Product, PropDef, RecipeDef, RoomDef, Section, Solid, Tiles, Traits, Wire,
};
pub use crafting::{CraftCheck, CraftProblem, CraftProgress, SkillLevels, Skills, Stations, StationsInReach};
pub use data::{
    ActorId, DataError, Id, ItemId, Path, PlayerId, Problem, PropId, RecipeId, Ref, RoomId, Severity, Shape, ShapeKey,
    Step, Tag, Thing, Value,
};
pub use dice::{Chance, Dice};
pub use health::{Damage, DamageRule, Health};
pub use interact::{
    Authority, Choice, Detection, DetectorState, Hiding, HidingStage, Interaction, KindDecides, Menu, MenuEntry, Offer,
    Request, Verb, Verdict, verbs,
};
pub use items::{Equipment, Inventory, ItemData, LootRow, Slots, Stack, Worn};
pub use motion::{Grip, Move, Passage, Traversal};
pub use num::{Angle, Bounds, Duration, Fx, Moment, ParseFxError, Tick, Vec3};
pub use prop::{NoState, Phase, Prop, PropKind, PropRef, PropState};
pub use rules::{Rules, RulesBuilder, RulesError};
pub use scripting::{Condition, Effect, Hook, On, ScriptDef, Scripts};
pub use signals::{Signal, TimerId};
pub use space::{Actor, Build, Hit, Movement, Route, RouteQuery, Walking, Waypoint};
pub use store::{Key, Record, Table, TableError};
pub use tick::{
    Button, Cause, Command, Control, Ctx, Deed, Event, EventId, GameCommand, Happening, Input, ItemList, Limit, Link,
    Outcome, Refusal, System, View,
};
pub use world::{
    Arrival, Bookmark, Changed, Motion, RULES_VERSION, RewindError, SaveError, SavedGame, SnapshotError, TraceEntry,
    VersionMismatch, Versions, World,
};
