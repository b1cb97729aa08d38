//! Guesses a mapping from the names of a project's entities, fields and layers, and from the values that they share.
//!
//! The guess is text, and is read like any other mapping, so passing it back with `--map` gives the same level.

mod classes;
mod locks;
mod rules;
mod solids;
mod wires;
mod words;

use tickwire_sim::Value;

use self::classes::Class;
use self::rules::{Context, Keys};
use self::words::{PLAYERS, has_any_word};
use super::convert::{Layout, NAMING};
use super::geometry::number;
use super::mapping::RoomIds;
use super::model::{Field, Project, folded};
use super::write::{comment, lines, table, text};
use crate::collect::CollectOrdered;
use crate::files::schema::LevelSchema;
use crate::files::toml_text::key;

/// `kept` is the layout of an earlier import.
pub(super) fn guess(project: &Project, schema: &LevelSchema, kept: Option<&Layout>) -> String {
    let (mut classes, class_field) = classes::gather(project, schema);
    locks::guess(&mut classes);
    wires::guess(&mut classes);
    let entities = || project.rooms.iter().flat_map(|room| &room.entities);
    let names = entities().flat_map(|entity| {
        NAMING.map(|name| entity.fields.get(name)?.to_text()).into_iter().flatten().chain([entity.name.clone()])
    });
    let context = Context {
        rooms: project.rooms.iter().map(|room| folded(&room.name)).collect_set(),
        names: names.map(|name| folded(&name)).collect_set(),
        has_locks: entities().any(|entity| entity.fields.get("locked").is_some_and(Field::is_true)),
        has_player_class: classes.iter().any(|class| {
            class.is(&["spawn"]) && [PLAYERS, "start starting"].iter().any(|words| has_any_word(class.name, words))
        }),
    };

    let solids = solids::guess(project);
    let layers: Vec<_> = solids.iter().map(|rule| rule.get("layer").and_then(Value::as_text)).collect();
    let scale = project.default_scale(&layers);
    let scale = if (0.001..1e6).contains(&scale) { scale } else { 16.0 };
    let layout = kept.cloned().unwrap_or_else(|| Layout::new(project, scale, RoomIds::Name));
    let mut top: Keys =
        vec![("pixels_per_metre".into(), number(layout.pixels_per_metre)), ("solid".into(), Value::List(solids))];
    if let Some(name) = class_field {
        top.push(("class_field".into(), text(name)));
    }
    top.push(("enclose".into(), Value::Bool(true)));
    if project.rooms.len() > 1 {
        top.push(("neighbours".into(), Value::Bool(true)));
    }
    if let Some(room) = start_room(&classes, &context) {
        top.push(("player".into(), table([("start", text(&layout.room_ids[room]))])));
    }
    lines(&top) + &classes.iter().map(|class| tables(class, &context)).collect::<String>()
}

/// The first room with a player's spawn point, if others have them too.
fn start_room(classes: &[Class<'_>], context: &Context) -> Option<usize> {
    let rooms = classes.iter().flat_map(|class| {
        let players = class.players(context);
        class.members.iter().filter(move |member| players.include(member)).map(|member| member.room)
    });
    let rooms = rooms.collect_set();
    rooms.first().copied().filter(|_| rooms.len() > 1)
}

/// A class of no known kind is a comment.
fn tables(class: &Class<'_>, context: &Context) -> String {
    let name = key(class.name);
    let rules = class.kind.map(|kind| class.rules(kind, context)).unwrap_or_default();
    if rules.is_empty() {
        let fields = class.members.iter().flat_map(|member| member.fields.0.keys()).map(|name| format!("${name}"));
        let fields = Vec::from_iter(fields.collect_set()).join(", ");
        let fields = (!fields.is_empty()).then(|| format!("Its fields: {fields}"));
        let table = [format!("[entity.{name}]"), "kind = \"plain\"".into()];
        return ["\n".into()].into_iter().chain(table.into_iter().chain(fields).map(|line| comment(&line))).collect();
    }
    let header = if rules.len() > 1 { format!("[[entity.{name}]]") } else { format!("[entity.{name}]") };
    rules.iter().map(|rule| format!("\n{header}\n{}", lines(rule))).collect()
}
