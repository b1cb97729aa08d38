//! The trait behind every type of activity.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};

use super::Running;
use crate::kernel::content::{Check, Content, Section, by_id};
use crate::kernel::data::{ActorId, Id, Tag};
use crate::kernel::messages::Refusal;
use crate::kernel::store::{Role, Table};
use crate::kernel::tick::{Ctx, Registry, RulesBuilder, View};

/// What an activity keeps its player from doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Blocks {
    /// Walking and traversing.
    pub movement: bool,
    /// Using props, crafting, attacking and handling items.
    pub interaction: bool,
}

impl Blocks {
    /// The player is free.
    pub const NOTHING: Self = Self { movement: false, interaction: false };
    /// The player stands still.
    pub const MOVEMENT: Self = Self { movement: true, interaction: false };
    /// The player can only move.
    pub const INTERACTION: Self = Self { movement: false, interaction: true };
    /// The player can only answer the activity.
    pub const EVERYTHING: Self = Self { movement: true, interaction: true };
}

/// Whether an activity goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// It goes on.
    Continue,
    /// It ends gracefully, and its entry's follow-ups fire.
    Stop,
}

/// A type of activity. The level lists its activities under `[[NAME]]`, and an `[[entry]]` starts one by its id.
///
/// ```
/// # use tickwire_sim::*;
/// # use serde::{Deserialize, Serialize};
/// # use tickwire_sim::activities::{Catalogue, Entries, EntryDef};
/// #[derive(Serialize, Deserialize)]
/// struct NapDef {
///     id: Id,
///     ticks: u32,
/// }
///
/// #[derive(Clone, PartialEq, Serialize, Deserialize)]
/// struct Napping {
///     since: Moment,
/// }
///
/// impl Table for Napping {
///     const NAME: &str = "nap";
///     type Key = ActorId;
/// }
///
/// struct Nap;
///
/// impl Activity for Nap {
///     const NAME: &str = "nap";
///     type Def = NapDef;
///     type State = Napping;
///
///     fn id(def: &NapDef) -> &Id {
///         &def.id
///     }
///
///     fn blocks(_: &NapDef) -> Blocks {
///         Blocks::EVERYTHING
///     }
///
///     fn initialise(&self, view: &View, _: ActorId, _: &NapDef) -> Result<Napping, Refusal> {
///         Ok(Napping { since: view.now() })
///     }
///
///     fn tick(&self, ctx: &mut Ctx<'_>, _: ActorId, def: &NapDef, nap: &mut Napping) -> Flow {
///         if ctx.now().since(nap.since) < def.ticks { Flow::Continue } else { Flow::Stop }
///     }
/// }
///
/// let mut level = Level::new("inn");
/// level.set_section(&Catalogue::<Nap>::from(vec![NapDef { id: "doze".into(), ticks: 30 }]));
/// level.set_section(&Entries::from(vec![EntryDef::new("lie down", "doze")]));
/// let mut rest = props::VerbDef::from("use");
/// rest.raise.push("lie down".into());
/// level.props.push(PropDef::of::<props::Plain>("bed", |bed| bed.verbs.push(rest)).at(1, 0));
///
/// let mut world = World::with_seats(Rules::builder("game", 1).activity(Nap).build()?.compile(&level)?, 7, 1);
/// let bed = world.content().find_prop("bed").unwrap();
/// world.step(&[Input::default().with(Command::verb(verbs::USE, bed))], &[]);
/// assert_eq!(world.can_move(PlayerId(0)), Err(Refusal::Busy));
/// (0..30).for_each(|_| _ = world.step(&[], &[]));
/// assert!(world.activity(PlayerId(0)).is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables)]
pub trait Activity: Send + Sync + 'static {
    /// Its top-level key in the level file, in lower case.
    const NAME: &str;
    /// What the level says of one.
    type Def: Serialize + DeserializeOwned + Send + Sync + 'static;
    /// What changes while a player is in one.
    type State: Table<Key = ActorId>;

    /// The id that entries know it by.
    fn id(def: &Self::Def) -> &Id;

    /// Reports what is wrong with one, beyond its shape.
    fn check(def: &Self::Def, check: &mut Check<'_>) {}

    /// What it keeps its player from doing.
    fn blocks(def: &Self::Def) -> Blocks {
        Blocks::NOTHING
    }

    /// Its first state. If this refuses, whatever is running stays.
    fn initialise(&self, view: &View, actor: ActorId, def: &Self::Def) -> Result<Self::State, Refusal>;

    /// Runs as it starts, after the one before it is torn down, and then once a tick.
    fn tick(&self, ctx: &mut Ctx<'_>, actor: ActorId, def: &Self::Def, state: &mut Self::State) -> Flow;

    /// Answers its player's choose command. A refusal must change nothing.
    fn choose(
        &self,
        ctx: &mut Ctx<'_>,
        actor: ActorId,
        def: &Self::Def,
        state: &mut Self::State,
        index: Option<u16>,
    ) -> Result<Flow, Refusal> {
        Err(Refusal::NotSupported)
    }

    /// Runs exactly once as it ends. It is `forced` by replacement, death or leaving.
    fn tear_down(&self, ctx: &mut Ctx<'_>, actor: ActorId, def: &Self::Def, state: Self::State, forced: bool) {}
}

/// A level's activities of one type, as a [`Section`].
#[derive(Deserialize)]
#[serde(transparent, bound = "")]
pub struct Catalogue<A: Activity>(Vec<A::Def>);

impl<A: Activity> From<Vec<A::Def>> for Catalogue<A> {
    fn from(written: Vec<A::Def>) -> Self {
        Self(written)
    }
}

impl<A: Activity> Catalogue<A> {
    /// Every activity of the type.
    pub fn iter(&self) -> impl Iterator<Item = &A::Def> {
        self.0.iter()
    }
}

impl<A: Activity> fmt::Debug for Catalogue<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalogue").field("of", &A::NAME).field("count", &self.0.len()).finish_non_exhaustive()
    }
}

impl<A: Activity> Default for Catalogue<A> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<A: Activity> Serialize for Catalogue<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        by_id(&self.0, A::id, serializer)
    }
}

impl<A: Activity> Section for Catalogue<A> {
    const NAME: &str = A::NAME;

    fn ids(&self) -> Vec<Tag> {
        self.0.iter().map(|def| A::id(def).tag()).collect()
    }

    fn check(&self, check: &mut Check<'_>) {
        check.distinct(A::NAME, self.0.iter().map(A::id));
        for (index, def) in self.0.iter().enumerate() {
            A::check(def, &mut check.at("", index));
        }
    }
}

impl Content {
    /// The activity of type `A` with an id.
    pub fn activity<A: Activity>(&self, id: Tag) -> Option<&A::Def> {
        self.place_in::<Catalogue<A>>(id).map(|place| &self.section::<Catalogue<A>>().0[place])
    }
}

#[derive(Default)]
pub(super) struct ActivityTypes(pub(super) Vec<Box<dyn AnyActivity>>);

impl RulesBuilder {
    /// Adds a type of activity, with its table and its section.
    pub fn activity<A: Activity>(mut self, activity: A) -> Self {
        self.registry.part_mut::<ActivityTypes>().0.push(Box::new(activity));
        self.table::<A::State>().section::<Catalogue<A>>()
    }
}

pub(super) fn add_built_in_activity<A: Activity>(rules: &mut Registry, activity: A) {
    rules.part_mut::<ActivityTypes>().0.push(Box::new(activity));
    rules.add_table::<A::State>(Role::State);
    rules.add_section::<Catalogue<A>>();
}

/// A type of activity with its types erased.
pub(crate) trait AnyActivity: Send + Sync {
    fn has(&self, content: &Content, id: Tag) -> bool;
    /// Initialises it, and only then replaces what is running.
    fn start(&self, ctx: &mut Ctx<'_>, actor: ActorId, running: Running) -> Result<(), Refusal>;
    /// Ticks it, or with a choice makes that.
    fn advance(
        &self,
        ctx: &mut Ctx<'_>,
        actor: ActorId,
        running: &Running,
        choice: Option<Option<u16>>,
    ) -> Result<Flow, Refusal>;
    fn finish(&self, ctx: &mut Ctx<'_>, actor: ActorId, running: &Running, forced: bool);
}

impl<A: Activity> AnyActivity for A {
    fn has(&self, content: &Content, id: Tag) -> bool {
        content.activity::<A>(id).is_some()
    }

    fn start(&self, ctx: &mut Ctx<'_>, actor: ActorId, running: Running) -> Result<(), Refusal> {
        let def = ctx.content().activity::<A>(running.activity).ok_or(Refusal::NoTarget)?;
        let state = self.initialise(ctx, actor, def)?;
        ctx.end_activity(actor, true);
        ctx.set(actor, state);
        ctx.set(actor, Running { blocks: A::blocks(def), ..running });
        Ok(())
    }

    fn advance(
        &self,
        ctx: &mut Ctx<'_>,
        actor: ActorId,
        running: &Running,
        choice: Option<Option<u16>>,
    ) -> Result<Flow, Refusal> {
        let found = ctx.content().activity::<A>(running.activity).zip(ctx.get::<A::State>(actor).cloned());
        let Some((def, mut state)) = found else { return Ok(Flow::Stop) };
        let flow = match choice {
            Some(index) => self.choose(ctx, actor, def, &mut state, index)?,
            None => self.tick(ctx, actor, def, &mut state),
        };
        // What it did may have killed its player, and so ended it.
        if ctx.activity(actor).is_some() {
            ctx.set(actor, state);
        }
        Ok(flow)
    }

    fn finish(&self, ctx: &mut Ctx<'_>, actor: ActorId, running: &Running, forced: bool) {
        if let Some((state, def)) = ctx.remove::<A::State>(actor).zip(ctx.content().activity::<A>(running.activity)) {
            self.tear_down(ctx, actor, def, state, forced);
        }
    }
}
