//! Applies a mapping to a project.
//!
//! The level is drafted and compiled. An error in what the mapping spells out is the mapping's. An error in one
//! entity's data costs that key, or failing that the entity, which is listed, and the level is drafted again.

mod earlier;
mod expand;
mod ids;
mod keys;
mod layout;
mod links;
mod neighbours;
mod passages;
mod props;
mod rooms;
mod scene;
mod solids;
mod walls;

use std::collections::BTreeSet;
use std::sync::Arc;

use tickwire_sim::{Content, Path, Problem, Rules, Severity, Step, Value};

use self::earlier::Earlier;
use self::ids::id_from;
pub(super) use self::layout::Layout;
pub(super) use self::links::NAMING;
use self::props::Draft;
use self::scene::Scene;
use self::walls::Walls;
use super::mapping::{Mapping, Role};
use super::model::{Project, SkipLog};
use super::template::field_references;
use super::write::{Document, table, text};
use crate::collect::CollectOrdered;
use crate::files::schema::{LevelSchema, id_at, list_at};
use crate::files::scripted::compile_draft;
use crate::files::{Diagnostic, Diagnostics};

/// Each draft but the last gives something up, and what hangs on that goes in the next.
const MAX_DRAFTS: usize = 32;

pub(super) fn convert(
    rules: &Rules,
    schema: &LevelSchema,
    project: &Project,
    mapping: &Mapping,
    layout: &Layout,
    earlier: Option<&Content>,
) -> Result<(Document, SkipLog), Diagnostics> {
    let landmarks = earlier.map(|level| landmarks(rules, mapping, layout, level)).unwrap_or_default();
    let (mut document, mut skip_log, _) = build(rules, schema, project, mapping, &landmarks, layout)?;
    let earlier = earlier.and_then(|level| Some(tickwire_sim::internal::open_level(level.as_bytes()).ok()?.0));
    if let Some(level) = earlier.and_then(|earlier| keys::carried_over(&earlier, &document.level)) {
        match compile_draft(rules, schema, &level) {
            Ok(_) => document.level = level,
            Err(problems) => {
                let why = problems.iter().find(|problem| problem.severity == Severity::Error);
                let why = why.map_or("", |problem| &problem.message);
                skip_log.add(format_args!("keys that saved games hold under another name: not carried over, as {why}"));
            }
        }
    }
    Ok((document, skip_log))
}

/// The layout that keeps the most of an earlier level in place.
pub(super) fn survey(
    rules: &Rules,
    schema: &LevelSchema,
    project: &Project,
    mapping: &Mapping,
    earlier: Option<&Content>,
) -> Result<Layout, Diagnostics> {
    let own = Layout::new(project, mapping.scale(project), mapping.room_ids);
    let Some(earlier) = earlier else { return Ok(own) };
    own.fitted(project, mapping.pixels_per_metre.is_some() && !mapping.is_guess, |layout| {
        let (_, _, level) = build(rules, schema, project, mapping, &Earlier::default(), layout)?;
        Ok([earlier, &level].map(|level| landmarks(rules, mapping, layout, level)))
    })
}

fn landmarks(rules: &Rules, mapping: &Mapping, layout: &Layout, level: &Content) -> Earlier {
    let by_hand = mapping.props().iter().filter_map(|prop| id_at(prop, "id")).collect_set();
    Earlier::of(rules, level, layout.pixels_per_metre, mapping.side_on, |id| {
        id.contains('@') || by_hand.contains(&id.into())
    })
}

fn build(
    rules: &Rules,
    schema: &LevelSchema,
    project: &Project,
    mapping: &Mapping,
    earlier: &Earlier,
    layout: &Layout,
) -> Result<(Document, SkipLog, Arc<Content>), Diagnostics> {
    let whole = |why: String| Diagnostic::about(&project.file, &why);
    let mut skip_log = SkipLog::default();
    let mut scene = Scene::new(project, mapping, earlier, layout, &mut skip_log).map_err(whole)?;
    // A level is named for its first map, and keeps that name while it has that map.
    let keeps_name =
        earlier.has_room(&id_from(&earlier.name)) && project.rooms.iter().any(|it| it.name == earlier.name);
    let name = if keeps_name { &earlier.name } else { &project.name };
    let walls = Walls::of_rooms(&scene, &mut skip_log).map_err(whole)?;
    let rooms = rooms(&scene, &walls, &mut skip_log);
    let portals = neighbours::portals(&scene, &walls, &mut skip_log).map_err(whole)?;
    let by_hand = mapping.props().len();

    for _ in 0..MAX_DRAFTS {
        let Draft { props, skip_log: drafting } = props::draft(&scene, &walls, schema).map_err(whole)?;
        let (placings, props): (Vec<_>, Vec<_>) = props.into_iter().partition(|(_, prop)| schema.is_placing(prop));
        let (instances, props): (Vec<usize>, Vec<Value>) = props.into_iter().unzip();
        let level = assemble(
            mapping,
            name,
            schema,
            rooms.clone(),
            placings.iter().map(|(_, placing)| as_place(placing)).collect(),
            props.into_iter().chain(portals.iter().map(|portal| portal.1.clone())),
        );
        let found = match compile_draft(rules, schema, &level) {
            Ok(content) => {
                let own = instances.iter().map(|&instance| scene.describe(instance));
                let comments = own.chain(portals.iter().map(|portal| portal.0.clone()));
                let prop_comments = std::iter::repeat_n("From the mapping".into(), by_hand).chain(comments).collect();
                skip_log.include(drafting);
                return Ok((Document { level, prop_comments }, skip_log, content));
            }
            Err(found) => found,
        };
        // Why a link is missing is often why its prop is refused.
        skip_log.include(drafting);
        let mut problems = Vec::new();
        for problem in found.iter().filter(|problem| problem.severity == Severity::Error) {
            problems.extend(match &problem.path.0[..] {
                [Step::Key(list), Step::Index(at), rest @ ..] if list == "prop" && *at >= by_hand => {
                    match instances.get(at - by_hand) {
                        Some(&instance) => drop_invalid(&mut scene, instance, rest, problem, &mut skip_log),
                        None => Some(whole(problem.message.clone())),
                    }
                }
                [Step::Key(list), ..] if mapping.level.iter().any(|entry| entry.0 == *list) => {
                    Some(mapping.error(&problem.path, &problem.message))
                }
                _ => Some(whole(format!("{}: {}", problem.path, problem.message))),
            });
        }
        let mut reported = BTreeSet::new();
        problems.retain(|fault| reported.insert((fault.line, fault.message.clone())));
        if !problems.is_empty() {
            return Err(problems.into_iter().collect());
        }
    }
    Err(whole(format!("its entities still depend on ones that cannot be imported, {MAX_DRAFTS} steps away")).into())
}

/// Drops what a problem is about, or gives the error if the mapping itself is wrong.
fn drop_invalid(
    scene: &mut Scene<'_>,
    at: usize,
    within: &[Step],
    problem: &Problem,
    skip_log: &mut SkipLog,
) -> Option<Diagnostic> {
    let what = format!("{} in `{}`", scene.describe(at), scene.rooms[scene.instances[at].room].id);
    let mapping = scene.mapping;
    let instance = &mut scene.instances[at];
    let rule = instance.rule?;
    let key = if let Some(Step::Key(key)) = within.first() { &**key } else { "" };
    let blame = |place: Path| Some(mapping.error(&place, &problem.message));
    let is_fixed = |value: &Value| !mapping.is_guess && field_references(value).is_empty();
    // A key can be wrong only because the field that another stands for is unset.
    let is_set = |field: &&str| !instance.values(field).is_empty();
    let lacks_field = !rule.keys.iter().all(|key| field_references(&key.1).iter().all(is_set));
    match rule.key(key) {
        Some(value) if is_fixed(value) && !lacks_field => return blame(rule.place.clone().key(key)),
        None if key.is_empty() && rule.keys.iter().all(|key| is_fixed(&key.1)) && !mapping.is_guess => {
            return blame(rule.place.clone());
        }
        Some(_) => {
            instance.dropped.insert(key.into());
            skip_log.add(format_args!("`{key}` of {what}: {}", problem.message));
        }
        None => {
            instance.id = None;
            skip_log.add(format_args!("{what}: {}", problem.message));
        }
    }
    None
}

fn rooms(scene: &Scene<'_>, walls: &[Walls], skip_log: &mut SkipLog) -> Vec<Value> {
    let mut spawns = vec![Vec::new(); scene.rooms.len()];
    for instance in scene.instances.iter().filter(|instance| instance.role() == Some(Role::Spawn)) {
        let scale = scene.rooms[instance.room].scale;
        let source = scale.anchor(&instance.entity.bounds);
        let clear =
            if scale.is_side_on { source } else { walls[instance.room].nudge_clear(source, scale.pixels_per_metre) };
        if clear != source {
            skip_log.add("spawn point that touches a wall: it is moved clear, by half a metre each way at most");
        }
        spawns[instance.room].push(clear);
    }
    if spawns.iter().all(Vec::is_empty) {
        skip_log.add(format_args!(
            "spawn point: there is none, so players start near the middle of `{}`",
            scene.rooms[0].id
        ));
        spawns[0].push(walls[0].free_point(scene, 0));
    }
    let room = |((room, walls), spawns): ((&scene::SceneRoom<'_>, &Walls), Vec<_>)| {
        let spawns = spawns.into_iter().map(|point| room.scale.point(point)).collect();
        let lists = [
            ("spawn", spawns),
            ("solids", walls.solids.clone()),
            ("walls", walls.walls.clone()),
            ("tiles", walls.tiles.clone()),
        ];
        let lists =
            lists.into_iter().filter(|list| !list.1.is_empty()).map(|(key, list)| (key.into(), Value::List(list)));
        let floor = walls.floor.clone().map(|floor| ("floor".into(), floor));
        Value::Table([("id".into(), text(&room.id))].into_iter().chain(floor).chain(lists).collect())
    };
    scene.rooms.iter().zip(walls).zip(spawns).map(room).collect()
}

fn append(level: &mut Value, key: &str, more: Vec<Value>) {
    let Value::Table(entries) = level else { return };
    match entries.iter_mut().find(|entry| entry.0 == key) {
        Some((_, Value::List(list))) => list.extend(more),
        None if !more.is_empty() => entries.push((key.into(), Value::List(more))),
        _ => {}
    }
}

/// What the mapping gives by hand comes first in each list, so a problem's place in it is its place in the mapping.
/// A placing has the keys of a prop but for these two.
fn as_place(placing: &Value) -> Value {
    Value::Table(placing.entries().iter().filter(|entry| !["kind", "size"].contains(&&*entry.0)).cloned().collect())
}

fn assemble(
    mapping: &Mapping,
    name: &str,
    schema: &LevelSchema,
    rooms: Vec<Value>,
    places: Vec<Value>,
    props: impl Iterator<Item = Value>,
) -> Value {
    let mut entries = mapping.level.clone();
    if !entries.iter().any(|entry| entry.0 == "name") {
        entries.push(("name".into(), text(name)));
    }
    let mut level = Value::Table(entries);
    append(&mut level, "room", rooms);
    append(&mut level, "prop", props.collect());
    append(&mut level, "place", places);

    let declared = list_at(&level, "item").iter().filter_map(|item| id_at(item, "id"));
    let met = schema.references(&level).into_iter().filter(|used| used.noun == "item").map(|used| used.id);
    let mut items = met.collect_set();
    for id in declared {
        items.remove(&id);
    }
    append(&mut level, "item", items.iter().map(|id| table([("id", text(&**id))])).collect());
    if let Value::Table(entries) = &mut level {
        entries.sort_by_key(|entry| schema.level.keys().iter().position(|key| key.name == entry.0));
    }
    level
}
