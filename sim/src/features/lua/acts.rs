//! The calls that change the world. They reach a player who has left, as effects do, and pass over whatever else has gone.

use alloc::vec::Vec;

use super::Call;
use super::queries::{exists, place_of, spell};
use super::values::{Args, Fault, Val};
use crate::features::enemies::{Enemy, SpawnerDef};
use crate::features::health::{Damage, heal_absent, owe_damage};
use crate::features::items::Stack;
use crate::features::scripts::{remove_all_of, set_fact_of};
use crate::kernel::content::Action;
use crate::kernel::data::{ActorId, PropId, RoomId, Tag, Thing, Value};
use crate::kernel::lifecycle::LastPlace;
use crate::kernel::messages::{ActivityEvent, Happening, Message, Signal};
use crate::kernel::num::{Fx, Vec3};
use crate::kernel::signals::send_message;
use crate::kernel::space::Actor;
use crate::kernel::tick::{Ctx, View, named_dice};
use crate::limits;

const ACTIONS: [(Tag, Action); 10] = [
    (Tag::new("actuate"), Action::Actuate),
    (Tag::new("open"), Action::Open),
    (Tag::new("close"), Action::Close),
    (Tag::new("lock"), Action::Lock),
    (Tag::new("unlock"), Action::Unlock),
    (Tag::new("enable"), Action::Enable),
    (Tag::new("disable"), Action::Disable),
    (Tag::new("damage"), Action::Damage),
    (Tag::new("reset"), Action::Reset),
    (Tag::new("remove"), Action::Remove),
];

/// A room and a point in it, or an actor or a prop and an offset from it. A room alone is its first spawn point.
fn destination(view: &View, args: Args<'_>) -> Result<(RoomId, Vec3), Fault> {
    let [x, y, z] = [2, 3, 4].map(|at| args.optional(at, Args::number));
    let (x, y, z) = (x?, y?, z?);
    let (room, origin) = match args.get(1) {
        Val::Text(_) => {
            let room = args.room(1)?;
            let def = view.content.room(room);
            (room, def.spawn.first().copied().filter(|_| x.is_none()).unwrap_or_default())
        }
        _ => place_of(view, args.thing(1)?).ok_or(Fault::Absent)?,
    };
    let point = origin + Vec3::new(x.unwrap_or_default(), y.unwrap_or_default(), z.unwrap_or_default());
    if [point.x, point.y, point.z].iter().any(|part| part.abs() > Fx::int(limits::METRES)) {
        return Err(Fault::OutOfRange);
    }
    Ok((room, Vec3 { z: point.z.max(view.content.room(room).floor), ..point }))
}

/// A player's rolls are their own, so that no other player's input can change them.
fn roller(ctx: &Ctx<'_>) -> Thing {
    ctx.by.filter(|by| matches!(by, ActorId::Player(_))).map_or(PropId::NONE.into(), Thing::Actor)
}

#[inline(never)]
fn random(ctx: &mut Ctx<'_>, args: Args<'_>, handler: u16) -> Result<Val, Fault> {
    let first = args.whole(0)?;
    let (least, most) = args.optional(1, Args::whole)?.map_or((1, first), |most| (first, most));
    let choices = u32::try_from(i64::from(most) - i64::from(least) + 1).ok().filter(|&choices| choices > 0);
    let choices = choices.ok_or(Fault::NoChoice)?;
    let roller = roller(ctx);
    let mut dice = named_dice(ctx, roller, args.program.digests[usize::from(handler)].purpose);
    Ok(Val::count(least.wrapping_add_unsigned(dice.below(choices))))
}

fn signal(ctx: &mut Ctx<'_>, args: Args<'_>) -> Result<(), Fault> {
    let action = match args.optional(1, Args::tag)? {
        Some(name) => ACTIONS.iter().find(|known| known.0 == name).ok_or(Fault::Broken)?.1,
        None => Action::Actuate,
    };
    let delay = if args.get(2) == Val::Nil { 0 } else { args.ticks(2, ctx.content.tick_rate())? };
    let signal = Signal { amount: args.optional(3, Args::amount)?, ..Signal::unwired(args.prop(0)?, action, ctx.by) };
    // A wire fires and a switch flips only once in a chain, and every call that a script makes must count.
    let own = ctx.chain;
    ctx.chain = ctx.new_chain();
    send_message(ctx, Message::Signal(signal), delay);
    ctx.chain = own;
    Ok(())
}

#[inline(never)]
fn emit(ctx: &mut Ctx<'_>, args: Args<'_>) -> Result<(), Fault> {
    let content = ctx.content;
    let describe = |value: &Val| match *value {
        Val::Nil | Val::List(_) => Value::Null,
        Val::Flag(flag) => Value::Bool(flag),
        Val::Number(number) if Fx::int(number.floor()) == number => Value::Int(number.floor().into()),
        Val::Number(number) => Value::Number(number),
        Val::Text(tag) => Value::Text(args.program.text(tag).or_else(|| spell(ctx, tag)).unwrap_or_default().into()),
        Val::Actor(actor) => content.describe(&actor).unwrap_or_default(),
        Val::Prop(prop) => content.describe(&Thing::Prop(prop)).unwrap_or_default(),
    };
    let values: Vec<Value> = args.values.iter().skip(1).map(describe).collect();
    ctx.emit(Happening::Emitted { name: args.tag(0)?, values });
    Ok(())
}

#[inline(never)]
fn spawn(ctx: &mut Ctx<'_>, args: Args<'_>) -> Result<Val, Fault> {
    let template = Some(args.prop(0)?).filter(|&prop| ctx.content.is_template(prop)).ok_or(Fault::NotTemplate)?;
    let home = ctx.content.placed(template).map(|placed| (placed.room, placed.at)).unwrap_or_default();
    let (room, at) = if args.values.len() > 1 { destination(ctx, args)? } else { home };
    Ok(ctx.spawn_prop(template, template, room, at).map_or(Val::Nil, Val::Prop))
}

#[inline(never)]
fn spawn_enemy(ctx: &mut Ctx<'_>, args: Args<'_>) -> Result<Val, Fault> {
    let (room, at) = destination(ctx, args)?;
    let enemy = Enemy::new(PropId::NONE, args.tag(0)?, 1);
    let build = ctx.enemy_build(&enemy, SpawnerDef::default().health);
    Ok(Val::actor(ctx.spawn_enemy(enemy, room, at, build)))
}

fn hurt(ctx: &mut Ctx<'_>, target: Thing, amount: u32, by: Option<Thing>) {
    match target {
        Thing::Actor(ActorId::Player(player)) if !exists(ctx, target) => owe_damage(ctx, player, amount),
        _ => _ = ctx.damage(Damage::new(by, target, amount, Damage::SIGNAL)),
    }
}

fn heal(ctx: &mut Ctx<'_>, target: Thing, amount: u32) {
    match target {
        Thing::Actor(ActorId::Player(player)) if !exists(ctx, target) => heal_absent(ctx, player, amount),
        _ => _ = ctx.heal(target, amount, Tag::new("health")),
    }
}

#[inline(never)]
fn on_actor(ctx: &mut Ctx<'_>, call: Call, args: Args<'_>, steps: &mut u32) -> Result<Val, Fault> {
    let actor = args.actor(0)?;
    let state = ctx.actor(actor).copied();
    let is_gone = state.is_none() && matches!(actor, ActorId::Npc(_));
    let count = || Ok(args.optional(2, Args::count)?.unwrap_or(1));
    match call {
        Call::Take => return Ok(Val::Flag(count()? == 0 || ctx.spend(actor, args.item(1)?, count()?))),
        _ if is_gone => {}
        Call::Give if count()? == 0 => {}
        Call::Give => {
            *steps += u32::from(ctx.content.player().slots);
            ctx.grant(actor, Stack::new(args.item(1)?, count()?));
        }
        Call::SetSkill => ctx.set_skill(actor, &args.name(1)?.id, args.count(2)?),
        Call::Grant => ctx.grant_ability(actor, &args.name(1)?.id, count()?),
        Call::Inflict | Call::Cure => ctx.set_condition(actor, &args.name(1)?.id, call == Call::Inflict),
        Call::Raise => ctx.raise_event(ActivityEvent::new(actor, [args.tag(1)?], args.optional(2, Args::prop)?)),
        Call::Target if state.is_none() => {}
        Call::Target => ctx.force_target(actor, args.optional(1, Args::prop)?),
        _ => {
            let (room, position) = destination(ctx, args)?;
            let facing = state.map(|state| state.facing).unwrap_or_default();
            let arrived = Actor { facing, ..Actor::standing(room, position) };
            match actor {
                ActorId::Player(player) if state.is_none() => ctx.set(player, LastPlace(arrived)),
                _ => ctx.teleport(actor, arrived),
            }
        }
    }
    Ok(Val::Nil)
}

#[inline(never)]
pub(super) fn act(ctx: &mut Ctx<'_>, call: Call, args: Args<'_>, handler: u16, steps: &mut u32) -> Result<Val, Fault> {
    match call {
        Call::SetFact => set_fact_of(ctx, None, args.tag(0)?, args.whole(1)?),
        Call::SetOwnFact => set_fact_of(ctx, Some(args.thing(0)?), args.tag(1)?, args.whole(2)?),
        Call::Random => return random(ctx, args, handler),
        Call::Signal => signal(ctx, args)?,
        Call::Trigger => ctx.trigger(args.tag(0)?),
        Call::Emit => emit(ctx, args)?,
        Call::StartTimer => ctx.start_timer(args.tag(0)?, args.ticks(1, ctx.content.tick_rate())?),
        Call::StopTimer => ctx.stop_timer(args.tag(0)?),
        Call::Spawn => return spawn(ctx, args),
        Call::SpawnEnemy => return spawn_enemy(ctx, args),
        Call::Remove => match args.thing(0)? {
            Thing::Prop(prop) => remove_all_of(ctx, prop),
            // One that is dying drops what it carries, and goes by itself.
            Thing::Actor(actor) if ctx.is_dead(actor) => {}
            Thing::Actor(actor) => _ = ctx.remove_actor(actor),
        },
        Call::Hurt => hurt(ctx, args.thing(0)?, args.amount(1)?, args.optional(2, Args::thing)?),
        Call::Heal => heal(ctx, args.thing(0)?, args.amount(1)?),
        _ => return on_actor(ctx, call, args, steps),
    }
    Ok(Val::Nil)
}
