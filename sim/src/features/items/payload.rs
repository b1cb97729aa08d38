//! A game's own sorts of pickup.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::ItemData;
use crate::kernel::data::{ActorId, Tag};
use crate::kernel::messages::Refusal;
use crate::kernel::tick::{Ctx, Rules, RulesBuilder, View};

/// A game's own sort of pickup. Add one with [`RulesBuilder::payload`](crate::RulesBuilder::payload).
///
/// ```
/// # use tickwire_sim::*;
/// # use tickwire_sim::props::*;
/// /// A pickup with `payload = "manual"` raises a skill.
/// struct Manual;
///
/// impl Payload for Manual {
///     fn gate(&self, view: &View, actor: ActorId, _: &ItemData) -> Result<(), Refusal> {
///         Refusal::NotNeeded.unless(view.skill(actor, "smithing") < Some(5))
///     }
///
///     fn grant(&self, ctx: &mut Ctx<'_>, actor: ActorId, _: &ItemData) {
///         ctx.set_skill(actor, "smithing", 5);
///     }
/// }
///
/// let rules = Rules::builder("game", 1).payload("manual", Manual).build()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Payload: Send + Sync + 'static {
    /// Whether an actor can take all of it. `data` is the pickup's key of that name.
    fn gate(&self, view: &View, actor: ActorId, data: &ItemData) -> Result<(), Refusal>;

    /// Grants it. The gate has just passed.
    fn grant(&self, ctx: &mut Ctx<'_>, actor: ActorId, data: &ItemData);
}

#[derive(Default)]
pub(super) struct Payloads(Vec<(Tag, Box<dyn Payload>)>);

impl RulesBuilder {
    /// Adds something that a pickup's `payload` key can name.
    pub fn payload(mut self, name: &'static str, payload: impl Payload) -> Self {
        let Payloads(all) = self.registry.part_mut();
        let is_taken = all.iter().any(|known| known.0 == Tag::new(name));
        all.push((Tag::new(name), Box::new(payload)));
        self.check_name("payload", name, is_taken);
        self
    }
}

impl Rules {
    /// The game's payload of a name.
    pub fn payload(&self, name: Tag) -> Option<&dyn Payload> {
        self.registry().part::<Payloads>().0.iter().find(|known| known.0 == name).map(|known| &*known.1)
    }
}
