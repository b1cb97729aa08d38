//! The trait behind every kind of prop.

use alloc::vec::Vec;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Prop;
use super::locks::is_locked;
use crate::kernel::content::{Action, Check, Content, PropDef, Traits, Wire};
use crate::kernel::data::{ActorId, NoNames, PropId, Thing, to_sparse_value};
use crate::kernel::data::{Tag, Value};
use crate::kernel::messages::{MenuEntry, Offer, Phase, PropState, Refusal, Request, Signal, Way, verbs};
use crate::kernel::num::{Fx, Vec3};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

/// The state of a kind that has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct NoState;

impl Table for NoState {
    const NAME: &str = "no state";
    type Key = PropId;
}

/// A kind of prop: its keys in the level file, its state, and what it does.
///
/// Handlers change [`Prop::state`], and it is stored when they return. Charges, enabling, locking, removal, wires and the
/// event for a change of state are handled for every kind. A broken or depleted prop's handlers are not called.
///
/// No two handlers run on one prop at once. What a handler asks of its own prop, with [`Ctx::force`], [`Ctx::damage`] or
/// [`Ctx::remove_prop`] say, reaches the prop when that handler has returned.
///
/// ```
/// # use tickwire_sim::*;
/// # use serde::{Deserialize, Serialize};
/// #[derive(Default, Serialize, Deserialize)]
/// #[serde(default)]
/// struct GongDef {
///     strokes: u32,
/// }
///
/// #[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
/// struct GongState {
///     struck: u32,
/// }
///
/// impl Table for GongState {
///     const NAME: &str = "gong";
///     const SAVED: bool = true;
///     type Key = PropId;
/// }
///
/// struct Gong;
///
/// impl PropKind for Gong {
///     const NAME: &str = "gong";
///     type Def = GongDef;
///     type State = GongState;
///
///     fn offers<'a>(&self, _: &'a View, _: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {
///         offer(Offer::new(verbs::USE, "Strike"));
///     }
///
///     fn act(&self, ctx: &mut Ctx<'_>, gong: &mut Prop<'_, Self>, _: &Request) {
///         gong.state.struck += 1;
///         if gong.state.struck == gong.def.strokes {
///             gong.activate(ctx);
///         }
///     }
/// }
///
/// let mut level = Level::new("temple");
/// level.props.push(PropDef::of::<Gong>("gong", |gong| gong.strokes = 2).at(1, 0).output("door"));
/// level.props.push(PropDef::of::<props::Door>("door", |_| {}).at(5, 0));
/// let mut world = World::with_seats(Rules::builder("game", 1).kind(Gong).build()?.compile(&level)?, 7, 1);
/// let strike = Input::default().with(Command::verb(verbs::USE, world.content().find_prop("gong").unwrap()));
/// for state in [PropState::Closed, PropState::Open] {
///     world.step(&[strike], &[]);
///     assert_eq!(world.find_prop("door").unwrap().state(), state);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[allow(unused_variables)]
pub trait PropKind: Sized + Send + Sync + 'static {
    /// Its `kind` in the level file, in lower case.
    const NAME: &str;
    /// Other words that a designer may try for it, so that a level's error can suggest it.
    const ALSO_CALLED: &[&str] = &[];
    /// The finer names that [`phase`](Self::phase) can give, so that a level's conditions can ask for them.
    const PHASES: &[&str] = &[];
    /// What is true of all its props.
    const TRAITS: Traits = Traits::ACTION;
    /// Its own keys in the level file. Give the type `#[serde(default)]`.
    type Def: Default + Serialize + DeserializeOwned + Send + Sync + 'static;
    /// What changes. A prop whose state is as the level had it stores nothing.
    type State: Table<Key = PropId> + Default;

    /// The state that the level gives a prop.
    fn initial(def: &Self::Def) -> Self::State {
        Self::State::default()
    }

    /// The lists of wires among its own keys. [`Prop::fire`] takes a place in this list.
    fn ports(def: &Self::Def) -> Vec<&[Wire]> {
        Vec::new()
    }

    /// What one of those lists is known by in a saved game. Give a name if an edit to the level could reorder them.
    fn port_name(def: &Self::Def, port: u16) -> Tag {
        Tag(port.into())
    }

    /// Reports what is wrong with a prop's settings, beyond their shape.
    fn check(def: &Self::Def, prop: PropId, check: &mut Check<'_>) {}

    /// Whether [`start`](Self::start) is to be called. Props that say no cost nothing when a world starts.
    fn starts(def: &Self::Def) -> bool {
        false
    }

    /// Whether [`input_changed`](Self::input_changed) is to be called.
    fn follows_inputs(def: &Self::Def) -> bool {
        false
    }

    /// Its state and phase, from its own record alone.
    fn phase(&self, prop: &Prop<'_, Self>) -> Phase {
        PropState::Closed.into()
    }

    /// Whether it blocks movement and sight now. Only asked of a [blocking](Traits::blocking) kind.
    fn blocks(&self, prop: &Prop<'_, Self>) -> bool {
        false
    }

    /// Its health when unhurt, if damage can destroy it now.
    fn health(&self, prop: &Prop<'_, Self>) -> Option<u32> {
        None
    }

    /// Who carries it, if anyone. It is then in that actor's reach and no other's.
    fn carrier(&self, prop: &Prop<'_, Self>) -> Option<ActorId> {
        None
    }

    /// A number from 0 to 1 to draw it by, such as how far open it is.
    fn progress(&self, view: &View, prop: &Prop<'_, Self>) -> Fx {
        Fx::int((self.phase(prop).state == PropState::Open).into())
    }

    /// The verbs that it supports, whether or not they would pass the gate now.
    fn offers<'a>(&self, view: &'a View, prop: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {}

    /// The entries of its menu, for an actor who has opened it with [`Ctx::toggle_open`].
    fn menu<'a>(&self, view: &'a View, prop: &Prop<'a, Self>, actor: ActorId, entry: &mut dyn FnMut(MenuEntry<'a>)) {}

    /// Whether a verb that it offers would work now. By default it needs only a charge.
    fn gate(&self, view: &View, prop: &Prop<'_, Self>, request: &Request) -> Result<(), Refusal> {
        prop.has_charge(view)
    }

    /// Carries out a verb that has passed the gate. By default it activates.
    fn act(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, request: &Request) {
        prop.activate(ctx);
    }

    /// Handles a signal. By default, actuate and open activate it, and reset puts its state back.
    ///
    /// It is told of enable and disable after they take effect, and of remove before. While disabled it gets only
    /// those and reset. Damage comes here only if it has no health.
    fn signal(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, signal: &Signal) {
        match signal.action {
            Action::Actuate | Action::Open => _ = prop.activate(ctx),
            Action::Reset => prop.state = Self::initial(prop.def),
            _ => {}
        }
    }

    /// A prop that is wired to it went on or off. With no `input`, any may have.
    fn input_changed(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, input: Option<PropId>) {}

    /// Damage has used up its [`health`](Self::health). By default it breaks.
    fn destroyed(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>) {
        prop.break_down(ctx);
    }

    /// A timer from [`Ctx::wake_prop`] is due.
    fn timer(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, code: u32) {}

    /// A tick has come, and [`Ctx::set_moving`] has asked for this. It runs after commands and before actors move.
    fn advance(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>) {}

    /// What a route can make of it, for an actor who comes to it `from` a point. By default an
    /// [openable](Traits::openable) prop opens unless it is locked.
    fn way<'a>(&self, view: &'a View, prop: &Prop<'a, Self>, actor: ActorId, from: Vec3) -> Way<'a> {
        if Self::TRAITS.opens && self.phase(prop).state != PropState::Locked { Way::Opens } else { Way::None }
    }

    /// The world has started, or the prop has been spawned.
    fn start(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>) {}

    /// What a saved game should note of it for [`edited`](Self::edited): whatever its state means only together with
    /// its keys, such as whether a count has been reached.
    fn memo(&self, view: &View, prop: &Prop<'_, Self>) -> Value {
        Value::Null
    }

    /// It has been loaded into a level that has been edited since it was saved. `memo` is nothing if none was saved.
    fn edited(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, memo: &Value) {}

    /// Something entered it, and it is a trigger. By default an actor uses it, and a body actuates it.
    fn enter(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, thing: Thing) {
        let mut usable = false;
        self.offers(ctx, prop, &mut |offer| usable |= offer.verb == verbs::USE);
        match thing {
            _ if !prop.is_enabled(ctx) => {}
            Thing::Actor(actor) if usable => {
                let request = Request::new(actor, verbs::USE, prop.id);
                if !is_locked(ctx, prop.id) && self.gate(ctx, prop, &request).is_ok() {
                    self.act(ctx, prop, &request);
                }
            }
            _ => ctx.signal(prop.id, Action::Actuate, 0),
        }
    }

    /// Something left it, and it is a trigger.
    fn leave(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, thing: Thing) {}

    /// Puts it in a state as nearly as it can, without activating. See [`Ctx::force`].
    fn force(&self, ctx: &mut Ctx<'_>, prop: &mut Prop<'_, Self>, state: PropState) {}
}

impl PropDef {
    /// A prop of kind `K`, whose own keys `set` changes from their defaults.
    pub fn of<K: PropKind>(id: &str, set: impl FnOnce(&mut K::Def)) -> Self {
        let mut def = K::Def::default();
        set(&mut def);
        Self { id: Some(id.into()), kind: K::NAME.into(), settings: to_sparse_value(&def, &NoNames), ..Self::default() }
    }
}

impl Content {
    /// What the level says of a prop, if its keys are those of kind `K`.
    pub fn settings_of<K: PropKind>(&self, prop: PropId) -> Option<&K::Def> {
        self.settings[self.placed(prop)?.settings as usize].downcast_ref()
    }
}
