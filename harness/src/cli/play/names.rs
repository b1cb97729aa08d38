//! What the client calls things: a name if the level gives one, and otherwise the id.

use tickwire_sim::{ActorId, Content, ItemId, RecipeId, Tag, Thing, View};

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

pub(super) fn thing(view: &View, thing: impl Into<Thing>) -> String {
    match thing.into() {
        Thing::Actor(ActorId::Player(player)) => {
            view.seat_of(player).map_or_else(|| format!("player {}", player.0), |seat| format!("p{seat}"))
        }
        Thing::Actor(_) => "enemy".into(),
        Thing::Prop(id) => {
            let prop = view.prop(id);
            let authored = view.content().prop_id(prop.and_then(|prop| prop.template()).unwrap_or(id));
            authored.or(prop.map(|prop| prop.kind())).unwrap_or("something").into()
        }
    }
}
