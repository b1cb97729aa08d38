//! Erases a kind's types, and adds it to the rules.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::edits::own_memo;
use super::{Prop, PropKind, locate};
use crate::kernel::content::{Content, KindSchema, Settings, SettingsSchema, Wire};
use crate::kernel::data::Value;
use crate::kernel::data::{ActorId, PropId, Tag};
use crate::kernel::messages::{MenuEntry, Offer, Phase, Refusal, Request, Way};
use crate::kernel::num::{Fx, Vec3};
use crate::kernel::store::{Owner, Role};
use crate::kernel::tick::Called;
use crate::kernel::tick::{AnyKind, Call, Ctx, Located, Registry, RulesBuilder, View};

impl RulesBuilder {
    /// Adds a kind of prop, and its table. It replaces any built-in kind of its name.
    pub fn kind<K: PropKind>(mut self, kind: K) -> Self {
        let is_taken = !put_kind(&mut self.registry, schema_of::<K>(Owner::Game), Box::new(kind));
        self.check_name("kind", K::NAME, is_taken);
        self.table::<K::State>()
    }
}

pub(crate) fn add_built_in_kind<K: PropKind>(rules: &mut Registry, kind: K) {
    put_kind(rules, schema_of::<K>(Owner::BuiltIn), Box::new(kind));
    rules.add_table::<K::State>(Role::State);
}

/// Says whether the name was free, or only a built-in kind's.
fn put_kind(rules: &mut Registry, schema: KindSchema, kind: Box<dyn AnyKind>) -> bool {
    rules.add_words(&[schema.name]);
    match rules.level.kinds.iter().position(|known| Tag::new(known.name) == Tag::new(schema.name)) {
        Some(at) if rules.level.kinds[at].owner == Owner::Game => return false,
        Some(at) => {
            rules.level.kinds[at] = schema;
            rules.kinds[at] = kind;
        }
        None => {
            rules.level.kinds.push(schema);
            rules.kinds.push(kind);
        }
    }
    true
}

fn schema_of<K: PropKind>(owner: Owner) -> KindSchema {
    fn ports<K: PropKind>(settings: &Settings) -> Vec<&[Wire]> {
        K::ports(def_of::<K>(settings))
    }
    let settings = SettingsSchema::new::<K::Def>();
    KindSchema {
        name: K::NAME,
        also_called: K::ALSO_CALLED,
        phases: K::PHASES,
        owner,
        traits: K::TRAITS,
        common_keys_taken: if owner == Owner::Game { settings.common_keys_taken() } else { Vec::new() },
        settings,
        ports: ports::<K>,
        starts: |settings| K::starts(def_of::<K>(settings)),
        check: |settings, prop, check| K::check(def_of::<K>(settings), prop, check),
    }
}

#[inline]
fn def_of<K: PropKind>(settings: &Settings) -> &K::Def {
    settings.downcast_ref().expect("a prop's settings were read by its own kind")
}

#[inline(always)]
pub(super) fn load_from<'a, K: PropKind>(view: &View, content: &'a Content, located: &Located<'a>) -> Prop<'a, K> {
    let def = def_of::<K>(&content.settings[located.placed.settings as usize]);
    let state = view.get::<K::State>(located.id).cloned().unwrap_or_else(|| K::initial(def));
    Prop { id: located.id, def, state, located: *located }
}

#[inline(always)]
fn load<'a, K: PropKind>(view: &'a View, located: &Located<'a>) -> Prop<'a, K> {
    load_from(view, &view.content, located)
}

impl<K: PropKind> AnyKind for K {
    fn phase(&self, view: &View, prop: &Located<'_>) -> Phase {
        PropKind::phase(self, &load(view, prop))
    }

    fn blocks(&self, view: &View, prop: &Located<'_>) -> bool {
        K::TRAITS.may_block && PropKind::blocks(self, &load(view, prop))
    }

    fn health(&self, view: &View, prop: &Located<'_>) -> Option<u32> {
        PropKind::health(self, &load(view, prop))
    }

    fn carrier(&self, view: &View, prop: &Located<'_>) -> Option<ActorId> {
        PropKind::carrier(self, &load(view, prop))
    }

    fn menu<'a>(&self, view: &'a View, prop: &Located<'a>, actor: ActorId, entry: &mut dyn FnMut(MenuEntry<'a>)) {
        PropKind::menu(self, view, &load(view, prop), actor, entry);
    }

    fn progress(&self, view: &View, prop: &Located<'_>) -> Fx {
        PropKind::progress(self, view, &load(view, prop))
    }

    fn follows_inputs(&self, view: &View, prop: &Located<'_>) -> bool {
        K::follows_inputs(def_of::<K>(&view.content.settings[prop.placed.settings as usize]))
    }

    fn offers<'a>(&self, view: &'a View, prop: &Located<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        PropKind::offers(self, view, &load(view, prop), offer);
    }

    fn gate(&self, view: &View, prop: &Located<'_>, request: &Request) -> Result<(), Refusal> {
        PropKind::gate(self, view, &load(view, prop), request)
    }

    fn way<'a>(&self, view: &'a View, prop: &Located<'a>, actor: ActorId, from: Vec3) -> Way<'a> {
        PropKind::way(self, view, &load(view, prop), actor, from)
    }

    #[cold]
    fn memo(&self, view: &View, prop: &Located<'_>) -> Value {
        PropKind::memo(self, view, &load(view, prop))
    }

    fn port_name(&self, view: &View, prop: &Located<'_>, port: u16) -> Tag {
        K::port_name(def_of::<K>(&view.content.settings[prop.placed.settings as usize]), port)
    }

    fn call<'a>(&self, ctx: &mut Ctx<'a>, located: &Located<'a>, call: &Call) -> Called {
        let mut prop = load_from::<K>(ctx, ctx.content(), located);
        let state = prop.state.clone();
        let phase = PropKind::phase(self, &prop);
        let could_come_to_block = K::TRAITS.may_block && !PropKind::blocks(self, &prop);
        match call {
            Call::Act(request) => self.act(ctx, &mut prop, request),
            Call::Signal(signal) => self.signal(ctx, &mut prop, signal),
            Call::InputChanged(input) => self.input_changed(ctx, &mut prop, *input),
            Call::Timer(code) => self.timer(ctx, &mut prop, *code),
            Call::Advance => self.advance(ctx, &mut prop),
            Call::Destroyed => self.destroyed(ctx, &mut prop),
            Call::Start => self.start(ctx, &mut prop),
            Call::Edited => self.edited(ctx, &mut prop, &own_memo(ctx, located.id)),
            Call::Enter(thing) => self.enter(ctx, &mut prop, *thing),
            Call::Leave(thing) => self.leave(ctx, &mut prop, *thing),
            Call::Force(state) => self.force(ctx, &mut prop, *state),
        }
        let called = Called {
            before: phase,
            after: PropKind::phase(self, &prop),
            has_changed: prop.state != state,
            has_come_to_block: could_come_to_block && PropKind::blocks(self, &prop),
        };
        // Under `Quirk::NestedCallsRunAtOnce` a spawned prop may have removed itself, and must leave no record.
        if called.has_changed && locate(ctx, ctx.content, located.id).is_some() {
            if prop.state == K::initial(prop.def) {
                self.forget(ctx, located.id);
            } else {
                ctx.set(located.id, prop.state);
            }
        }
        called
    }

    fn stored(&self, view: &View) -> Vec<PropId> {
        let mut props = Vec::new();
        for (prop, _) in view.iter::<K::State>() {
            props.push(prop);
        }
        props
    }

    fn forget(&self, ctx: &mut Ctx<'_>, id: PropId) {
        ctx.remove::<K::State>(id);
    }
}
