//! The rules of the `game` files, which pin what a game adds: its records, commands, dice, timers and level keys.
//!
//! A stored replay depends on every line, so change none that decides a result.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tickwire_sim::props::{Payload, PuzzleCheck};
use tickwire_sim::{
    ActorId, Authority, Build, Command, Ctx, Fx, GameCommand, ItemData, ItemId, Phase, Prop, PropId, PropKind, Ref,
    Refusal, RoomId, Rules, Section, Signal, Stack, System, Table, Thing, Vec3, Verdict, View,
};

pub(crate) const GAME: &str = "corpus";

/// Version 3 is that of `game`, and version 4 adds to it.
pub(crate) fn rules(version: u32) -> Rules {
    let rules = Rules::builder(GAME, version);
    let rules = if version > 3 { crate::moving::add(rules) } else { rules };
    let rules = rules.table::<Wager>().command::<Bet>().section::<House>().kind(Jar).system(Croupier);
    let rules = rules.authority(Croupier).payload("lesson", Croupier).puzzle_check("pontoon", Croupier);
    rules.build().expect("the names are its own")
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Luck {
    Even,
    Won(u16, Fx),
    Lost { by: i128 },
}

/// Every width and shape that a record can have.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Wager {
    narrow: (u8, i8, i16, char, bool),
    wide: (u64, i64, u128),
    motto: String,
    luck: Vec<Luck>,
    faces: BTreeMap<u32, Option<ItemId>>,
}

impl Table for Wager {
    const NAME: &str = "wager";
    const VERSION: u32 = 2;
    type Key = (ActorId, u64);
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct House {
    motto: String,
    prize: Option<Ref<ItemId>>,
}

impl Section for House {
    const NAME: &str = "house";
}

#[derive(Serialize, Deserialize)]
struct Bet {
    stake: i64,
    sides: u32,
}

impl GameCommand for Bet {
    const NAME: &str = "bet";

    fn gate(&self, _: &View, _: ActorId) -> Result<(), Refusal> {
        Refusal::Game { name: "no_sides", message: "A die needs sides." }.unless(self.sides > 0)
    }

    fn act(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
        let (house, mut dice) = (ctx.content().section::<House>(), ctx.dice(actor, "mise à part"));
        let (bits, face, prize) = (dice.bits(), dice.below(self.sides), house.prize.as_ref().map(Ref::get));
        let wager = Wager {
            narrow: (bits as u8, bits as i8, bits as i16, '♠', face % 2 == 0),
            wide: (bits, self.stake, u128::from(bits) << 64),
            motto: house.motto.clone(),
            luck: vec![Luck::Even, Luck::Won(face as u16, Fx::from_bits(self.stake)), Luck::Lost { by: i128::MIN }],
            faces: [(face, prize), (u32::MAX, None)].into(),
        };
        ctx.set((actor, bits), wager);
        ctx.announce("bet", actor, &face);
        ctx.wake_system(Croupier.name(), actor, 1 + face % 400, face);
    }
}

struct Croupier;

impl System for Croupier {
    fn name(&self) -> &'static str {
        "croupier"
    }

    fn start(&self, ctx: &mut Ctx<'_>) {
        let Some((host, _)) = ctx.actors().next() else { return };
        ctx.spawn_actor(host, RoomId::default(), Vec3::flat(9.into(), 9.into()), Build::new(Fx::ONE, Fx::ONE, 5));
    }

    fn timer(&self, ctx: &mut Ctx<'_>, owner: Thing, code: u32) {
        let _ = ctx.command(ActorId::Npc(u64::MAX), Command::Reload);
        if let (Thing::Actor(actor), Some(prize)) = (owner, &ctx.content().section::<House>().prize) {
            ctx.give_or_drop(actor, Stack::new(prize.get(), 1 + code % 3));
        }
    }
}

impl Authority for Croupier {
    fn judge(&self, _: &View, _: ActorId, command: &Command) -> Verdict {
        match command {
            Command::Attack { .. } => Verdict::Denied,
            Command::Craft { count: 2, .. } => Verdict::Allowed,
            _ => Verdict::Unavailable,
        }
    }
}

impl Payload for Croupier {
    fn gate(&self, view: &View, actor: ActorId, _: &ItemData) -> Result<(), Refusal> {
        Refusal::NotNeeded.unless(view.skill(actor, "dealing") < Some(5))
    }

    fn grant(&self, ctx: &mut Ctx<'_>, actor: ActorId, _: &ItemData) {
        ctx.set_skill(actor, "dealing", 5);
    }
}

impl PuzzleCheck for Croupier {
    fn judge(&self, _: &View, _: PropId, entries: &[u8]) -> Option<bool> {
        let sum: u32 = entries.iter().copied().map(u32::from).sum();
        (sum >= 21).then_some(sum == 21)
    }
}

/// Each signal adds a roll to it, and it activates when it is full.
struct Jar;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct JarDef {
    holds: u64,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Tips(u64);

impl Table for Tips {
    const NAME: &str = "tips";
    type Key = PropId;
}

impl PropKind for Jar {
    const NAME: &str = "jar";
    type Def = JarDef;
    type State = Tips;

    fn phase(&self, jar: &Prop<'_, Self>) -> Phase {
        Phase::on_or_off(jar.state.0 >= jar.def.holds)
    }

    fn signal(&self, ctx: &mut Ctx<'_>, jar: &mut Prop<'_, Self>, _: &Signal) {
        jar.state.0 = jar.state.0.saturating_add(ctx.dice(jar.id, "tip").below(u32::MAX).into());
        if jar.state.0 >= jar.def.holds {
            jar.activate(ctx);
        }
    }
}
