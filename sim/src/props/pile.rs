//! Piles hold what an actor dropped or had no room for. Anyone can loot one.

use crate::{Check, Ctx, NoState, Offer, Prop, PropId, PropKind, Refusal, Request, Traits, View, verbs};

/// The `pile` kind. Only the rules make them.
#[derive(Clone, Copy, Debug)]
pub struct Pile;

type This<'a> = Prop<'a, Pile>;

impl PropKind for Pile {
    const NAME: &str = "pile";
    const TRAITS: Traits = Traits::ACTION.never_covered();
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
