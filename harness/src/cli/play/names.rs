//! What the client calls things: a name if the level gives one, and otherwise the id.

use tickwire_sim::props::{Container, Door, Switch};
use tickwire_sim::{ActorId, Content, Enemies, ItemId, PropId, RecipeId, Refusal, Tag, Thing, View};

fn either<'a>(name: &'a str, id: &'a str) -> &'a str {
    if name.is_empty() { id } else { name }
}

pub(super) fn item(content: &Content, item: ItemId) -> &str {
    either(&content.item(item).name, &content.item(item).id)
}

pub(super) fn items(content: &Content, which: ItemId, count: impl Into<u64>) -> String {
    format!("{} {}", count.into(), item(content, which))
}

pub(super) fn recipe(content: &Content, recipe: RecipeId) -> &str {
    either(&content.recipe(recipe).name, &content.recipe(recipe).id)
}

pub(super) fn word(content: &Content, tag: Tag) -> &str {
    content.word(tag).unwrap_or("something")
}

/// A sort of enemy, of which the one in question may have left the world.
pub(super) fn enemy(content: &Content, kind: Tag) -> &str {
    let def = content.section::<Enemies>().iter().find(|def| def.id.tag() == kind);
    def.map_or("enemy", |def| either(&def.name, &def.id))
}

pub(super) fn thing(view: &View, thing: impl Into<Thing>) -> String {
    match thing.into() {
        Thing::Actor(ActorId::Player(player)) => {
            view.seat_of(player).map_or_else(|| format!("player {}", player.0), |seat| format!("p{seat}"))
        }
        Thing::Actor(actor) => view.enemy_def(actor).map_or("enemy", |def| either(&def.name, &def.id)).into(),
        Thing::Prop(id) => {
            let prop = view.prop(id);
            let authored = prop.and_then(|prop| prop.template()).unwrap_or(id);
            let kind = prop.map(|prop| prop.kind());
            let id = view.content().prop_id(authored).filter(|id| kind.is_none_or(|kind| !is_made_up(id, kind)));
            view.content().prop_name(authored).or(id).or(kind).unwrap_or("something").into()
        }
    }
}

/// Whether an id is one that the compiler or the importer gave, such as `door@hall:4,0` or `hall.door.12`.
fn is_made_up(id: &str, kind: &str) -> bool {
    let is_tag = |tag: &str| tag.chars().all(|letter| letter.is_ascii_hexdigit() || "_-".contains(letter));
    let imported =
        id.rsplit_once('.').filter(|(_, tag)| is_tag(tag) && (tag.len() == 8 || !tag.contains(char::is_alphabetic)));
    id.split_once('@').is_some_and(|(own, _)| own == kind)
        || imported.is_some_and(|(own, _)| own.rsplit('.').next() == Some(kind))
}

/// Why a prop refuses, with its key if that is why.
pub(super) fn reason(view: &View, prop: PropId, refusal: Refusal) -> String {
    let key = view.prop(prop).filter(|_| refusal == Refusal::Locked).and_then(|prop| {
        let of_door = prop.as_kind::<Door>().and_then(|door| door.def.key.as_ref());
        of_door
            .or(prop.as_kind::<Container>().and_then(|chest| chest.def.key.as_ref()))
            .or(prop.as_kind::<Switch>().and_then(|switch| switch.def.key.as_ref()))
    });
    match key {
        Some(key) => format!("{} It needs {}.", refusal.message(), item(view.content(), key.get())),
        None => view.content().explain(refusal).into(),
    }
}
