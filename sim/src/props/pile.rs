//! Piles hold what an actor dropped or had no room for. Each actor has at most one in a room, and anyone can loot it.

use crate::space::{Placement, Spawned};
use crate::tick::Happening;
use crate::{
    ActorId, Check, Ctx, NoState, Offer, Prop, PropId, PropKind, Refusal, Request, RoomId, Stack, Tag, Thing, Vec3,
    View, verbs,
};

/// The `pile` kind. Only the rules make them.
#[derive(Clone, Copy, Debug)]
pub struct Pile;

type This<'a> = Prop<'a, Pile>;

impl PropKind for Pile {
    const NAME: &str = "pile";
    type Def = NoState;
    type State = NoState;

    fn check(_: &NoState, _: PropId, check: &mut Check<'_>) {
        check.error("kind", "piles are made by dropping items; place a `pickup` instead");
    }

    fn offers<'a>(&self, _: &'a View, _: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::LOOT, "Pick up"));
        offer(Offer::new(verbs::USE, "Pick up").unlisted());
    }

    fn gate(&self, view: &View, _: &This<'_>, request: &Request) -> Result<(), Refusal> {
        view.can_loot(request)
    }

    fn act(&self, ctx: &mut Ctx<'_>, pile: &mut This<'_>, request: &Request) {
        ctx.loot(request);
        if ctx.contents(pile.id).next().is_none() {
            ctx.remove_prop(pile.id);
        }
    }
}

impl View {
    fn pile_handle(&self, owner: Thing, room: RoomId) -> PropId {
        let mut dice = self.stream(owner, &[b"pile", self.content.room(room).id.as_bytes()]).dice(0);
        PropId(dice.bits() | PropId::SPAWNED_BIT)
    }

    /// An actor's pile in a room, if it has one there.
    pub fn pile_of(&self, actor: impl Into<ActorId>, room: RoomId) -> Option<PropId> {
        self.prop(self.pile_handle(Thing::Actor(actor.into()), room)).map(|pile| pile.id())
    }
}

impl Ctx<'_> {
    /// Puts items on an actor's pile in its room, and brings the pile to its feet. No limit stops it.
    ///
    /// An actor that is not in the world has no feet: then the items are handed back.
    pub fn drop_at_feet(&mut self, actor: ActorId, stack: Stack) -> Result<PropId, Stack> {
        let Some(&crate::Actor { room, position, .. }) = self.actor(actor) else { return Err(stack) };
        Ok(self.heap(actor.into(), room, position, stack))
    }

    /// Puts items on the pile that something has in a room, and brings the pile to a place.
    pub fn heap(&mut self, from: Thing, room: RoomId, position: Vec3, stack: Stack) -> PropId {
        let pile = self.pile_handle(from, room);
        if !self.move_prop(pile, room, position) {
            self.spawn_as(pile, Spawned::Kind(Tag::new(Pile::NAME)), Placement { room, position });
        }
        self.emit(Happening::ItemsDropped { from, pile, item: stack.item, count: stack.count });
        self.stock(pile, stack);
        pile
    }
}
