//! All that a set of rules holds: what the kernel and the features registered, and what the game added.

use alloc::borrow::Cow;
use alloc::boxed::Box;
use alloc::format;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::{Any, TypeId};

use super::listeners::Listeners;
use super::{AnyKind, Ctx, System};
use crate::kernel::content::{LevelSchema, Section, SectionSchema};
use crate::kernel::data::{ActorId, PropId, Tag};
use crate::kernel::store::{GAME_PREFIX, Owner, Role, Schema, Table};
use crate::kernel::versions::Versions;

pub(crate) struct Registry {
    pub(crate) versions: Versions,
    pub(crate) schema: Arc<Schema>,
    pub(crate) level: LevelSchema,
    /// In the order of [`LevelSchema::kinds`].
    pub(crate) kinds: Vec<Box<dyn AnyKind>>,
    pub(crate) systems: Vec<(Tag, Box<dyn System>)>,
    pub(crate) timers: Vec<BuiltInTimer>,
    pub(crate) on: Listeners,
    parts: Vec<(TypeId, Box<dyn Any + Send + Sync>)>,
}

/// One sort of timer that a feature sets.
pub(crate) struct BuiltInTimer {
    pub(crate) name: Tag,
    pub(crate) on_due: OnDue,
}

/// What a feature's timer is about, and what it then does.
#[derive(Clone, Copy)]
pub(crate) enum OnDue {
    Actor(fn(&mut Ctx<'_>, ActorId)),
    Prop(fn(&mut Ctx<'_>, PropId)),
    Code(fn(&mut Ctx<'_>, u32)),
}

/// Stores or removes a record, and brings what follows it into line.
pub(crate) type Write<T> = fn(&mut Ctx<'_>, <T as Table>::Key, Option<T>);

/// What [`Ctx::set`] and [`Ctx::remove`] call for a table that is [`INDEXED`](Table::INDEXED).
pub(super) struct IndexedWrite<T: Table>(pub(super) Option<Write<T>>);

impl<T: Table> Default for IndexedWrite<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl Registry {
    pub(crate) fn new(versions: Versions) -> Self {
        Self {
            versions,
            schema: Arc::default(),
            level: LevelSchema::default(),
            kinds: Vec::new(),
            systems: Vec::new(),
            timers: Vec::new(),
            on: Listeners::default(),
            parts: Vec::new(),
        }
    }

    pub(crate) fn add_table<T: Table>(&mut self, role: Role) {
        Arc::make_mut(&mut self.schema).add_built_in::<T>(role);
    }

    pub(crate) fn add_indexed_table<T: Table>(&mut self, role: Role, write: Write<T>) {
        const { assert!(T::INDEXED) };
        self.add_table::<T>(role);
        *self.part_mut() = IndexedWrite(Some(write));
    }

    pub(crate) fn add_section<S: Section>(&mut self) {
        self.level.sections.push(SectionSchema::new::<S>(Owner::BuiltIn));
    }

    /// Adds a section whose feature has work to do only in a level that has it.
    pub(crate) fn add_script_section<S: Section>(&mut self) {
        let mut section = SectionSchema::new::<S>(Owner::BuiltIn);
        section.is_script = true;
        self.level.sections.push(section);
    }

    #[inline(never)]
    pub(crate) fn add_timer(&mut self, name: &str, on_due: OnDue) {
        self.timers.push(BuiltInTimer { name: Tag::new(name), on_due });
        self.add_words(&[name]);
    }

    /// What the timers of one of the game's systems are filed under.
    pub(crate) fn timer_name_of<'a>(&self, system: &'a str) -> Cow<'a, str> {
        let is_taken = self.timers.iter().any(|timer| timer.name == Tag::new(system));
        if is_taken { format!("{GAME_PREFIX}{system}").into() } else { system.into() }
    }

    /// Lists names that are used as tags, so that reports can spell them out.
    #[inline(never)]
    pub(crate) fn add_words(&mut self, words: &[&str]) {
        self.level.words.extend(words.iter().map(|&word| word.into()));
    }

    /// What a module above keeps in the rules, such as the handlers that a game gave it.
    ///
    /// # Panics
    /// If that module has not made it with [`part_mut`](Self::part_mut).
    #[inline]
    pub(crate) fn part<P: Any>(&self) -> &P {
        let found = self.parts.iter().find(|part| part.0 == TypeId::of::<P>());
        found.and_then(|part| part.1.downcast_ref()).expect("a module makes its part as it registers")
    }

    /// The same, which is made if it is not there yet.
    pub(crate) fn part_mut<P: Any + Default + Send + Sync>(&mut self) -> &mut P {
        let at = self.parts.iter().position(|part| part.0 == TypeId::of::<P>()).unwrap_or_else(|| {
            self.parts.push((TypeId::of::<P>(), Box::new(P::default())));
            self.parts.len() - 1
        });
        self.parts[at].1.downcast_mut().expect("a part is filed under its own type")
    }
}
