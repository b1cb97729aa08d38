//! The calls that read the world. A player who has left can still be asked about, and is where they last were.

use alloc::vec::Vec;

use super::Call;
use super::departed::{last_seen, own_fact};
use super::values::{Args, Fault, Lists, Val};
use crate::features::enemies::Enemy;
use crate::features::health::health_on_return;
use crate::features::scripts::REMOVED;
use crate::kernel::data::{ActorId, PropId, RoomId, Tag, Thing};
use crate::kernel::kinds::PropRef;
use crate::kernel::lifecycle::LastPlace;
use crate::kernel::messages::PropState;
use crate::kernel::num::{Fx, Vec3};
use crate::kernel::tick::View;
use crate::limits;

/// The room of what has no place, and the activity of one who has none.
const NOTHING: Val = Val::text("nothing");

pub(super) fn place_of(view: &View, thing: Thing) -> Option<(RoomId, Vec3)> {
    if let Some(seen) = last_seen(view, thing) {
        return seen.place;
    }
    match thing {
        Thing::Actor(actor) => {
            let away = || if let ActorId::Player(player) = actor { view.get::<LastPlace>(player) } else { None };
            view.actor(actor).or_else(|| away().map(|away| &away.0)).map(|state| (state.room, state.position))
        }
        Thing::Prop(prop) => match view.prop(prop) {
            Some(prop) => Some((prop.room()?, prop.position())),
            None => view.content.place_of(prop),
        },
    }
}

pub(super) fn exists(view: &View, thing: Thing) -> bool {
    match thing {
        Thing::Actor(actor) => view.actor(actor).is_some(),
        Thing::Prop(prop) => view.prop(prop).is_some(),
    }
}

/// An enemy's sort, `player`, or the id of a prop or of its template.
pub(super) fn kind_of(view: &View, thing: Thing) -> Option<Tag> {
    match thing {
        Thing::Actor(ActorId::Player(_)) => Some(Tag::new("player")),
        Thing::Actor(actor) => view.get::<Enemy>(actor).map(|enemy| enemy.kind),
        Thing::Prop(prop) => view.content.prop_id(view.authored(prop)).map(Tag::new),
    }
}

/// The text that a call can have given for a tag.
pub(super) fn spell(view: &View, tag: Tag) -> Option<&str> {
    let content = &*view.content;
    let own = PropState::ALL.into_iter().map(PropState::name).chain([REMOVED, "player", "nothing"]);
    let mut known = (own.chain(view.rules.phases(None)).map(|name| -> &str { name }))
        .chain(content.rooms().map(|(_, room)| &*room.id))
        .chain(content.items().map(|(_, item)| &*item.id))
        .chain(content.recipes().map(|(_, recipe)| &*recipe.id))
        .chain(content.props().filter_map(|prop| content.prop_id(prop)));
    content.word(tag).or_else(|| known.find(|name| Tag::new(name) == tag))
}

/// A template is in a state if a copy is, and removed if it has none.
fn is(view: &View, prop: PropId, name: &str, steps: &mut u32) -> bool {
    let mut props = view.copies_of(prop).chain([prop]).filter_map(|prop| view.prop(prop)).peekable();
    if props.peek().is_none() {
        return [REMOVED, "depleted"].contains(&name);
    }
    props.inspect(|_| *steps += 1).any(|prop| prop.is(name))
}

fn list(view: &View, call: Call, args: Args<'_>, steps: &mut u32) -> Result<Vec<Val>, Fault> {
    let items: Vec<Val> = match call {
        Call::Players => {
            let present = view.seats().map(|(_, player)| player.into()).filter(|&it| view.actor(it).is_some());
            present.map(Val::Actor).collect()
        }
        Call::Enemies => {
            let wanted = args.optional(0, Args::tag)?;
            let all = view.iter::<Enemy>().inspect(|_| *steps += 1);
            let fits = |actor: ActorId, enemy: &Enemy| wanted.is_none_or(|it| it == enemy.kind) && !view.is_dead(actor);
            all.filter(|&(actor, enemy)| fits(actor, enemy)).map(|(actor, _)| Val::Actor(actor)).collect()
        }
        _ => view.copies_of(args.prop(0)?).map(Val::Prop).collect(),
    };
    *steps += items.len() as u32;
    Ok(items)
}

#[inline(never)]
pub(super) fn ask(view: &View, call: Call, args: Args<'_>, lists: &mut Lists, steps: &mut u32) -> Result<Val, Fault> {
    let of_prop = |name: fn(&PropRef<'_>) -> &'static str| {
        args.prop(0).map(|prop| Val::text(view.prop(prop).map_or(REMOVED, |prop| name(&prop))))
    };
    let point = || place_of(view, args.thing(0)?).map(|place| place.1).ok_or(Fault::Absent);
    let health = || {
        args.thing(0).map(|thing| match thing {
            Thing::Actor(ActorId::Player(player)) if !exists(view, thing) => Some(health_on_return(view, player)),
            _ => view.health(thing),
        })
    };
    Ok(match call {
        Call::OwnFact => Val::count(own_fact(view, args.thing(0)?, args.tag(1)?)),
        Call::Skill => Val::count(view.skill(args.actor(0)?, &args.name(1)?.id).unwrap_or(0)),
        Call::Prop => Val::Prop(args.prop(0)?),
        Call::State => of_prop(|prop| prop.state().name())?,
        Call::Phase => of_prop(|prop| prop.phase().name)?,
        Call::Is => Val::Flag(is(view, args.prop(0)?, &args.name(1)?.id, steps)),
        Call::Players | Call::Enemies | Call::Copies => {
            lists.push(list(view, call, args, steps)?);
            Val::List(lists.len() as u32 - 1)
        }
        Call::InSeat => {
            Val::actor(u8::try_from(args.whole(0)?).ok().and_then(|seat| view.player_in(seat)).map(ActorId::from))
        }
        Call::Time => Val::Number(Fx::ratio(view.now().0 as i64, view.content.tick_rate().into())),
        Call::Distance => {
            let ends = place_of(view, args.thing(0)?).zip(place_of(view, args.thing(1)?));
            Val::Number(ends.filter(|(a, b)| a.0 == b.0).map_or(Fx::int(limits::METRES), |(a, b)| a.1.distance(b.1)))
        }
        Call::Exists => Val::Flag(args.optional(0, Args::thing)?.is_some_and(|thing| exists(view, thing))),
        Call::Kind => {
            let thing = args.thing(0)?;
            kind_of(view, thing).or_else(|| last_seen(view, thing)?.kind).map_or(NOTHING, Val::Text)
        }
        Call::Room => {
            place_of(view, args.thing(0)?).map_or(NOTHING, |(room, _)| Val::text(&view.content.room(room).id))
        }
        Call::X => Val::Number(point()?.x),
        Call::Y => Val::Number(point()?.y),
        Call::Z => Val::Number(point()?.z),
        Call::Health => Val::count(health()?.map_or(0, |health| health.left)),
        Call::MaxHealth => Val::count(health()?.map_or(0, |health| health.full)),
        Call::Seat => Val::count(view.seat_of(args.actor(0)?).map_or(-1, i32::from)),
        Call::IsDead => {
            let actor = args.actor(0)?;
            Val::Flag(view.is_dead(actor) || (matches!(actor, ActorId::Npc(_)) && view.actor(actor).is_none()))
        }
        Call::Activity => view.activity(args.actor(0)?).map_or(NOTHING, |running| Val::Text(running.activity)),
        Call::Count => Val::count(view.carried(args.actor(0)?, args.item(1)?)),
        Call::InSlots => Val::count(view.count(args.actor(0)?, args.item(1)?)),
        Call::Wields => {
            let item = args.item(1)?;
            Val::Flag(view.equipment(args.actor(0)?).iter().any(|(_, worn)| worn.stack.item == item))
        }
        Call::Ability => Val::count(view.ability(args.actor(0)?, &args.name(1)?.id)),
        Call::Suffers => Val::Flag(view.has_condition(args.actor(0)?, &args.name(1)?.id)),
        _ => return Err(Fault::Broken),
    })
}
