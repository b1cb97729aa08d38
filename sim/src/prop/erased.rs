//! A kind of prop with its types set aside, so that the rules can hold all kinds in one list.

use alloc::vec::Vec;

use super::{Phase, Prop, PropKind, PropRef, PropState};
use crate::content::{Content, KindWords, Settings};
use crate::data::{ActorId, PropId, Thing};
use crate::interact::{MenuEntry, Offer, Request};
use crate::num::Fx;
use crate::signals::Signal;
use crate::space::Located;
use crate::tick::{Ctx, Refusal, View};

/// One of the handlers that can change a prop.
#[derive(Clone, Copy)]
pub(crate) enum Call<'a> {
    Act(&'a Request),
    Signal(&'a Signal),
    InputChanged(Option<PropId>),
    Timer(u32),
    Start,
    Destroyed,
    Enter(Thing),
    Leave(Thing),
    Force(PropState),
}

pub(crate) trait AnyKind: Send + Sync {
    fn phase(&self, prop: &PropRef<'_>) -> Phase;
    fn blocks(&self, prop: &PropRef<'_>) -> bool;
    fn health(&self, prop: &PropRef<'_>) -> Option<u32>;
    fn carrier(&self, prop: &PropRef<'_>) -> Option<ActorId>;
    fn menu<'a>(&self, prop: &PropRef<'a>, actor: ActorId, entry: &mut dyn FnMut(MenuEntry<'a>));
    fn progress(&self, prop: &PropRef<'_>) -> Fx;
    fn follows_inputs(&self, prop: &PropRef<'_>) -> bool;
    fn offers<'a>(&self, prop: &PropRef<'a>, offer: &mut dyn FnMut(Offer<'a>));
    fn gate(&self, prop: &PropRef<'_>, request: &Request) -> Result<(), Refusal>;
    /// Runs a handler, and gives the kind's own phase before and after it.
    fn call<'a>(&self, ctx: &mut Ctx<'a>, id: PropId, located: &Located<'a>, call: Call<'_>) -> [Phase; 2];
    fn forget(&self, ctx: &mut Ctx<'_>, id: PropId);
}

#[inline]
fn def_of<K: PropKind>(settings: &Settings) -> &K::Def {
    settings.downcast_ref().expect("a prop's settings were read by its own kind")
}

#[inline(always)]
pub(super) fn load<'a, K: PropKind>(
    view: &View,
    content: &'a Content,
    id: PropId,
    located: &Located<'a>,
) -> Prop<'a, K> {
    let def = def_of::<K>(&content.settings[located.placed.settings as usize]);
    let state = view.get::<K::State>(id).cloned().unwrap_or_else(|| K::initial(def));
    Prop { id, def, state, located: *located }
}

pub(crate) fn words_of<K: PropKind>() -> KindWords {
    fn ports<K: PropKind>(settings: &Settings) -> Vec<&[crate::content::Wire]> {
        K::ports(def_of::<K>(settings))
    }
    KindWords::new::<K::Def>(
        K::NAME,
        K::ALSO_CALLED,
        K::TRAITS,
        ports::<K>,
        |settings| K::starts(def_of::<K>(settings)),
        |settings, prop, check| K::check(def_of::<K>(settings), prop, check),
    )
}

impl<K: PropKind> AnyKind for K {
    fn phase(&self, prop: &PropRef<'_>) -> Phase {
        PropKind::phase(self, &prop.load())
    }

    fn blocks(&self, prop: &PropRef<'_>) -> bool {
        K::TRAITS.may_block && PropKind::blocks(self, &prop.load())
    }

    fn health(&self, prop: &PropRef<'_>) -> Option<u32> {
        PropKind::health(self, &prop.load())
    }

    fn carrier(&self, prop: &PropRef<'_>) -> Option<ActorId> {
        PropKind::carrier(self, &prop.load())
    }

    fn menu<'a>(&self, prop: &PropRef<'a>, actor: ActorId, entry: &mut dyn FnMut(MenuEntry<'a>)) {
        PropKind::menu(self, prop.view, &prop.load(), actor, entry);
    }

    fn progress(&self, prop: &PropRef<'_>) -> Fx {
        PropKind::progress(self, prop.view, &prop.load())
    }

    fn follows_inputs(&self, prop: &PropRef<'_>) -> bool {
        K::follows_inputs(def_of::<K>(&prop.view.content.settings[prop.placed().settings as usize]))
    }

    fn offers<'a>(&self, prop: &PropRef<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        PropKind::offers(self, prop.view, &prop.load(), offer);
    }

    fn gate(&self, prop: &PropRef<'_>, request: &Request) -> Result<(), Refusal> {
        PropKind::gate(self, prop.view, &prop.load(), request)
    }

    fn call<'a>(&self, ctx: &mut Ctx<'a>, id: PropId, located: &Located<'a>, call: Call<'_>) -> [Phase; 2] {
        let mut prop = load::<K>(ctx, ctx.content(), id, located);
        let (state, phase) = (prop.state.clone(), PropKind::phase(self, &prop));
        match call {
            Call::Act(request) => self.act(ctx, &mut prop, request),
            Call::Signal(signal) => self.signal(ctx, &mut prop, signal),
            Call::InputChanged(input) => self.input_changed(ctx, &mut prop, input),
            Call::Timer(code) => self.timer(ctx, &mut prop, code),
            Call::Destroyed => self.destroyed(ctx, &mut prop),
            Call::Start => self.start(ctx, &mut prop),
            Call::Enter(thing) => self.enter(ctx, &mut prop, thing),
            Call::Leave(thing) => self.leave(ctx, &mut prop, thing),
            Call::Force(state) => self.force(ctx, &mut prop, state),
        }
        let phases = [phase, PropKind::phase(self, &prop)];
        // A spawned prop that removed itself must leave no record behind.
        if prop.state != state && ctx.locate(ctx.content, id).is_some() {
            if prop.state == K::initial(prop.def) { self.forget(ctx, id) } else { ctx.set(id, prop.state) }
        }
        phases
    }

    fn forget(&self, ctx: &mut Ctx<'_>, id: PropId) {
        ctx.remove::<K::State>(id);
    }
}
