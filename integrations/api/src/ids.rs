//! Plain numbers for actors and props. None is ever given to a second thing, so a stale one is always noticed.

use std::collections::HashMap;

use tickwire_sim::{PropId, Thing, View};

use crate::{ErrorKind, Result};

/// An actor or a prop in one session. It is never 0, which stands for none, and differs from peer to peer.
pub type ThingId = u32;
/// A player's identity, such as their account's number. The game chooses it, and it is the same on all peers.
pub type PlayerId = u64;
/// A count of ticks since the start.
pub type Tick = u64;

/// So many ids of things that have gone are kept, for those that a rollback brings back.
const SPARE: usize = 4096;

#[derive(Debug, Default)]
pub(crate) struct Ids {
    ids: HashMap<Thing, ThingId>,
    things: HashMap<ThingId, Thing>,
    last: ThingId,
    /// How many were in use when the others were last forgotten.
    in_use: usize,
}

fn exists(view: &View, thing: Thing) -> bool {
    match thing {
        Thing::Actor(actor) => view.actor(actor).is_some(),
        Thing::Prop(prop) => view.prop(prop).is_some(),
    }
}

impl Ids {
    pub(crate) fn of(&mut self, thing: impl Into<Thing>) -> ThingId {
        let thing = thing.into();
        if thing == PropId::NONE.into() {
            return 0;
        }
        *self.ids.entry(thing).or_insert_with(|| {
            self.last = self.last.checked_add(1).expect("a session has fewer than 2³² things");
            self.things.insert(self.last, thing);
            self.last
        })
    }

    pub(crate) fn thing(&self, view: &View, id: ThingId) -> Result<Thing> {
        match self.things.get(&id) {
            Some(&thing) if exists(view, thing) => Ok(thing),
            _ if (1..=self.last).contains(&id) => Err(ErrorKind::StaleId.because(format_args!("thing {id} has gone"))),
            _ => Err(ErrorKind::BadArgument.because(format_args!("no thing has ever had the id {id}"))),
        }
    }

    pub(crate) fn forget_all(&mut self) {
        *self = Self { last: self.last, ..Self::default() };
    }

    pub(crate) fn forget_gone(&mut self, view: &View) {
        if self.ids.len() > 2 * self.in_use + SPARE {
            self.ids.retain(|&thing, _| exists(view, thing));
            self.things.retain(|_, thing| exists(view, *thing));
            self.in_use = self.ids.len();
        }
    }
}
