//! Tickwire as an engine sees it: a [`Level`], and a [`Session`] that is called once a frame.
//!
//! A session has no clock, thread or file, borrows nothing across a call and takes no callback. Give it the controls and any
//! datagrams, call [`advance`](Session::advance), and apply the [`Frame`]. A stale id or a bad argument is an [`Error`].
//!
//! ```
//! use tickwire_api::{Controls, Level, Options, Session};
//! use tickwire_sim::Rules;
//!
//! let level = Level::embedded(&Rules::standard(), "barrow")?;
//! let mut session = Session::alone(&level, &Options::default())?;
//! for _ in 0..60 {
//!     session.set_controls(0, &Controls { move_x: 1.0, ..Controls::default() })?;
//!     let frame = session.advance(1.0 / 60.0)?;
//!     for pose in &frame.poses {
//!         println!("draw {} at {:?}", pose.id, pose.position);
//!     }
//! }
//! # Ok::<(), tickwire_api::Error>(())
//! ```
//!
//! This source is also the one definition of the bindings for C, C++, C# and JavaScript. All that is public is in them, but for
//! the module `rust_only`, with its doc comments. A parameter named `rules` is filled in by the library.

#![warn(missing_debug_implementations)]

mod commands;
mod error;
mod frame;
mod ids;
mod level;
mod link;
mod lobby;
mod menus;
mod news;
mod presenter;
mod queries;
mod replays;
mod rust_only;
mod session;

pub use commands::{Command, Controls};
pub use error::ErrorKind;
pub use frame::{Datagram, Frame, Look, Player, Stage, Thing, ThingPose, Vec3};
pub use ids::{PlayerId, ThingId, Tick};
pub use level::{Level, LevelFile, Problem, Room, Solid};
pub use lobby::{Lobby, Stats};
pub use menus::{Menu, MenuEntry};
pub use news::{EventStatus, Field, Notice, NoticeKind, WorldEvent};
pub use queries::{Dialogue, Ingredient, ItemStack, Objective, Product, Prompt, Recipe, Reply};
pub use replays::Verification;
pub use rust_only::{Error, Result, Stepper};
pub use session::{Options, Session};
