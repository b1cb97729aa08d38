//! Plain props: verbs, labels and wires that a designer writes with no code.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::{
    ActivityEvent, ActorId, Check, Ctx, Fx, Id, MenuEntry, Mode, NoState, Offer, Priority, Prop, PropId, PropKind,
    Request, Tag, Traits, View, Wire, verbs,
};

/// The `plain` kind.
#[derive(Clone, Copy, Debug)]
pub struct Plain;

/// A plain prop's keys.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlainDef {
    /// What can be done with it. With none, it can be used.
    pub verbs: Vec<VerbDef>,
    /// Whether using it opens a menu of those verbs.
    pub menu: bool,
}

/// One verb of a plain prop. A file may write just the verb.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VerbDef {
    /// A built-in verb, or any other word.
    pub verb: Id,
    /// The prompt, if not the verb itself.
    #[serde(default)]
    pub label: Option<String>,
    /// How it ranks against other options.
    #[serde(default, skip_serializing_if = "is_default")]
    pub priority: Priority,
    /// How the interact button runs it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub input: Mode,
    /// How far away it works, if not at the player's reach.
    #[serde(default)]
    pub range: Option<Fx>,
    /// Triggers raised for the actor, with this prop as their context.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub raise: Vec<Id>,
    /// Wires fired for this verb alone, after the prop's `outputs`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outputs: Vec<Wire>,
}

impl From<&str> for VerbDef {
    fn from(verb: &str) -> Self {
        Self {
            verb: verb.into(),
            label: None,
            priority: Priority::default(),
            input: Mode::Press,
            range: None,
            raise: Vec::new(),
            outputs: Vec::new(),
        }
    }
}

type This<'a> = Prop<'a, Plain>;

impl PropKind for Plain {
    const NAME: &str = "plain";
    const TRAITS: Traits = Traits::ACTION.depleting();
    type Def = PlainDef;
    type State = NoState;

    fn ports(def: &PlainDef) -> Vec<&[Wire]> {
        def.verbs.iter().map(|verb| &verb.outputs[..]).collect()
    }

    fn port_name(def: &PlainDef, port: u16) -> Tag {
        def.verbs.get(usize::from(port)).map(|own| own.verb.tag()).unwrap_or_default()
    }

    fn check(def: &PlainDef, _: PropId, check: &mut Check<'_>) {
        check.range("verbs", def.verbs.len(), 0, 256);
        for (index, verb) in def.verbs.iter().enumerate().take(256) {
            let mut check = check.at("verbs", index);
            ActivityEvent::check(&verb.raise, "raise", &mut check);
            check.length("range", verb.range.unwrap_or_default());
            if def.menu && verb.verb.tag() == verbs::USE {
                check.error("", "`use` opens the menu, so it cannot be an entry too");
            }
            if def.verbs[..index].iter().any(|earlier| earlier.verb == verb.verb) {
                check.error("", format_args!("the verb `{}` is listed twice", verb.verb));
            }
        }
    }

    fn offers<'a>(&self, _: &'a View, prop: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        if prop.def.verbs.is_empty() || prop.def.menu {
            offer(Offer::new(verbs::USE, "Use"));
        }
        for VerbDef { verb, label, priority, input, range, .. } in &prop.def.verbs {
            let mut own = Offer::new(verb.tag(), label.as_deref().unwrap_or(verb));
            own.mode = *input;
            own.range = *range;
            offer(own.priority(*priority).listed_if(!prop.def.menu));
        }
    }

    fn menu<'a>(&self, _: &'a View, prop: &This<'a>, _: ActorId, entry: &mut dyn FnMut(MenuEntry<'a>)) {
        for own in prop.def.verbs.iter() {
            entry(MenuEntry::new(own.label.as_deref().unwrap_or(&own.verb), own.verb.tag(), 0));
        }
    }

    fn act(&self, ctx: &mut Ctx<'_>, prop: &mut This<'_>, request: &Request) {
        if prop.def.menu && request.verb == verbs::USE {
            ctx.toggle_open(request.actor, prop.id);
            return;
        }
        prop.activate(ctx);
        if let Some(port) = prop.def.verbs.iter().position(|own| own.verb.tag() == request.verb) {
            prop.fire(ctx, port as u16);
            ctx.raise_event(ActivityEvent::new(
                request.actor,
                prop.def.verbs[port].raise.iter().map(Id::tag),
                Some(prop.id),
            ));
        }
    }
}

/// A default that is left out cannot change the content hash.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
