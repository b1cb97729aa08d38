//! Mana: a table, and a command, a verb, a kind of prop and an activity that use it.

use serde::{Deserialize, Serialize};
use tickwire_sim::{
    Action, Activity, ActorId, Blocks, Check, Ctx, Damage, Flow, Fx, GameCommand, Id, NoState, Offer, Prop, PropId,
    PropKind, Refusal, Request, System, Table, Tag, Traits, Verb, View, verbs,
};

const MOST_MANA: u32 = 100;
const NO_MANA: Refusal = Refusal::Game { name: "no_mana", message: "You are out of mana." };

/// What a player casts with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mana {
    /// How much is left.
    pub points: u32,
}

impl Table for Mana {
    const NAME: &str = "mana";
    const TRAVELS: bool = true;
    type Key = ActorId;
}

fn gain(ctx: &mut Ctx<'_>, actor: ActorId, points: u32) {
    ctx.set(actor, Mana { points: ctx.read::<Mana>(actor).points.saturating_add(points).min(MOST_MANA) });
}

/// Gives each new player some mana.
pub struct Attunement;

impl System for Attunement {
    fn name(&self) -> &'static str {
        "attunement"
    }

    fn arrived(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
        if matches!(actor, ActorId::Player(_)) && ctx.get::<Mana>(actor).is_none() {
            gain(ctx, actor, 30);
        }
    }
}

/// Burns every monster within three metres, for a point of damage a point of mana.
#[derive(Serialize, Deserialize)]
pub struct Cast {
    /// How much mana to spend.
    pub power: u32,
}

impl GameCommand for Cast {
    const NAME: &str = "cast";

    fn gate(&self, view: &View, actor: ActorId) -> Result<(), Refusal> {
        NO_MANA.unless(view.read::<Mana>(actor).points >= self.power)
    }

    fn act(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
        let Some((room, bounds)) = ctx.actor_bounds(actor) else { return };
        ctx.set(actor, Mana { points: ctx.read::<Mana>(actor).points - self.power });
        ctx.announce("spell", actor, self);
        for monster in
            ctx.actors_in(room, &bounds.grown(Fx::int(3))).into_iter().filter(|id| matches!(id, ActorId::Npc(_)))
        {
            ctx.damage(Damage::new(Some(actor.into()), monster, self.power, Tag::new("fire")));
        }
    }
}

/// The `shrine` kind: praying at one gives mana.
pub struct Shrine;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ShrineDef {
    pub mana: u32,
}

impl PropKind for Shrine {
    const NAME: &str = "shrine";
    const TRAITS: Traits = Traits::ACTION.depleting();
    type Def = ShrineDef;
    type State = NoState;

    fn check(def: &ShrineDef, _: PropId, check: &mut Check<'_>) {
        check.range("mana", def.mana, 1, MOST_MANA);
    }

    fn offers<'a>(&self, _: &'a View, _: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Pray"));
    }

    fn act(&self, ctx: &mut Ctx<'_>, shrine: &mut Prop<'_, Self>, request: &Request) {
        gain(ctx, request.actor, shrine.def.mana);
        shrine.activate(ctx);
    }
}

/// The `drain` verb: takes twice a shrine's mana, and leaves it dead.
pub struct Drain;

fn mana_in(view: &View, prop: PropId) -> Option<u32> {
    view.prop(prop)?.as_kind::<Shrine>().map(|shrine| shrine.def.mana)
}

impl Verb for Drain {
    fn offer<'a>(&'a self, view: &'a View, request: &Request) -> Option<Offer<'a>> {
        mana_in(view, request.target).map(|_| Offer::new(request.verb, "Drain"))
    }

    fn gate(&self, view: &View, request: &Request) -> Result<(), Refusal> {
        view.is_working(request.target)
    }

    fn act(&self, ctx: &mut Ctx<'_>, request: &Request) {
        gain(ctx, request.actor, 2 * mana_in(ctx, request.target).unwrap_or(0));
        ctx.signal(request.target, Action::Disable, 0);
    }
}

/// The `trance` activity: stand still and gain a point of mana a tick, up to a limit.
pub struct Trance;

#[derive(Serialize, Deserialize)]
pub struct TranceDef {
    pub id: Id,
    pub mana: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entranced {
    gained: u32,
}

impl Table for Entranced {
    const NAME: &str = "trance";
    type Key = ActorId;
}

impl Activity for Trance {
    const NAME: &str = "trance";
    type Def = TranceDef;
    type State = Entranced;

    fn id(def: &TranceDef) -> &Id {
        &def.id
    }

    fn blocks(_: &TranceDef) -> Blocks {
        Blocks::EVERYTHING
    }

    fn initialise(&self, view: &View, actor: ActorId, _: &TranceDef) -> Result<Entranced, Refusal> {
        Refusal::InCombat.unless(!view.is_in_combat(actor)).map(|()| Entranced { gained: 0 })
    }

    fn tick(&self, ctx: &mut Ctx<'_>, actor: ActorId, def: &TranceDef, state: &mut Entranced) -> Flow {
        gain(ctx, actor, 1);
        state.gained += 1;
        if state.gained < def.mana { Flow::Continue } else { Flow::Stop }
    }
}
