//! Applies a mapping to a project.
//!
//! The level is drafted and compiled. An error in what the mapping spells out is the mapping's. An error in one
//! entity's data costs that key, or failing that the entity, which is listed, and the level is drafted again.

mod cast;
mod edges;
mod fill;
mod links;
mod props;
mod walls;

use std::collections::BTreeSet;

use tickwire_sim::{Path, Problem, Rules, Severity, Step, Value};

use self::cast::Cast;
use self::props::Draft;
use self::walls::Walls;
use super::mapping::{Mapping, Role};
use super::model::{Notes, Project};
use super::template::mentioned;
use super::write::{Document, table, text};
use crate::files::vocabulary::{Vocabulary, word_at};
use crate::files::{Diagnostic, Diagnostics};

/// Each draft but the last gives something up, and what hangs on that goes in the next.
const MAX_DRAFTS: usize = 32;

pub(super) fn convert(
    rules: &Rules,
    vocabulary: &Vocabulary,
    project: &Project,
    mapping: &Mapping,
) -> Result<(Document, Notes), Diagnostics> {
    let whole = |why: String| Diagnostic::about(&project.file, &why);
    let mut notes = Notes::default();
    let mut cast = Cast::new(project, mapping, &mut notes).map_err(whole)?;
    let walls = Walls::of_rooms(&cast, &mut notes).map_err(whole)?;
    let (rooms, portals) =
        (rooms(&cast, &walls, &mut notes), edges::portals(&cast, &walls, &mut notes).map_err(whole)?);
    let by_hand = mapping.level.iter().find(|entry| entry.0 == "prop").map_or(0, |entry| entry.1.items().len());

    for _ in 0..MAX_DRAFTS {
        let Draft { props, notes: drafting } = props::draft(&cast, &walls, vocabulary).map_err(whole)?;
        let (pieces, props): (Vec<usize>, Vec<Value>) = props.into_iter().unzip();
        let level = assemble(
            &cast,
            vocabulary,
            rooms.clone(),
            props.into_iter().chain(portals.iter().map(|portal| portal.1.clone())),
        );
        let Err(error) = rules.compile_value(&level) else {
            let comments =
                pieces.iter().map(|&piece| cast.describe(piece)).chain(portals.iter().map(|portal| portal.0.clone()));
            let prop_comments = std::iter::repeat_n("From the mapping".into(), by_hand).chain(comments).collect();
            notes.extend(drafting);
            return Ok((Document { level, prop_comments }, notes));
        };
        let mut faults = Vec::new();
        for problem in error.problems.iter().filter(|problem| problem.severity == Severity::Error) {
            faults.extend(match &problem.path.0[..] {
                [Step::Key(list), Step::Index(at), rest @ ..] if list == "prop" && *at >= by_hand => {
                    match pieces.get(at - by_hand) {
                        Some(&piece) => give_up(&mut cast, piece, rest, problem, &mut notes),
                        None => Some(whole(problem.message.clone())),
                    }
                }
                [Step::Key(list), ..] if mapping.level.iter().any(|entry| entry.0 == *list) => {
                    Some(mapping.error(&problem.path, &problem.message))
                }
                _ => Some(whole(format!("{}: {}", problem.path, problem.message))),
            });
        }
        let mut told = BTreeSet::new();
        faults.retain(|fault| told.insert((fault.line, fault.message.clone())));
        if !faults.is_empty() {
            return Err(faults.into_iter().collect());
        }
    }
    Err(whole(format!("its entities still depend on ones that cannot be imported, {MAX_DRAFTS} steps away")).into())
}

/// Drops what a problem is about, or gives the error if the mapping itself is wrong.
fn give_up(
    cast: &mut Cast<'_>,
    at: usize,
    within: &[Step],
    problem: &Problem,
    notes: &mut Notes,
) -> Option<Diagnostic> {
    let (what, mapping) = (format!("{} in `{}`", cast.describe(at), cast.rooms[cast.pieces[at].room].id), cast.mapping);
    let piece = &mut cast.pieces[at];
    let (rule, key) = (piece.rule?, if let Some(Step::Key(key)) = within.first() { &**key } else { "" });
    let blame = |place: Path| Some(mapping.error(&place, &problem.message));
    let is_fixed = |value: &Value| !mapping.is_guess && mentioned(value).is_empty();
    match rule.key(key) {
        Some(value) if is_fixed(value) => return blame(rule.place.clone().key(key)),
        None if key.is_empty() && rule.keys.iter().all(|key| is_fixed(&key.1)) && !mapping.is_guess => {
            return blame(rule.place.clone());
        }
        Some(_) => {
            piece.dropped.insert(key.into());
            notes.add(format_args!("`{key}` of {what}: {}", problem.message));
        }
        None => {
            piece.id = None;
            notes.add(format_args!("{what}: {}", problem.message));
        }
    }
    None
}

fn rooms(cast: &Cast<'_>, walls: &[Walls], notes: &mut Notes) -> Vec<Value> {
    let mut spawns = vec![Vec::new(); cast.rooms.len()];
    for piece in cast.pieces.iter().filter(|piece| piece.role() == Some(Role::Spawn)) {
        let drawn = piece.entity.bounds.centre();
        let clear = walls[piece.room].clear_of(drawn, cast.rooms[piece.room].scale.pixels_per_metre);
        if clear != drawn {
            notes.add("spawn point that touches a wall: it is moved clear, by half a metre each way at most");
        }
        spawns[piece.room].push(clear);
    }
    if spawns.iter().all(Vec::is_empty) {
        notes.add(format_args!(
            "spawn point: there is none, so players start near the middle of `{}`",
            cast.rooms[0].id
        ));
        spawns[0].push(walls[0].open_place(cast, 0));
    }
    let room = |((room, walls), spawns): ((&cast::Stage<'_>, &Walls), Vec<_>)| {
        let spawns = spawns.into_iter().map(|point| room.scale.point(point)).collect();
        let lists = [("spawn", spawns), ("solids", walls.solids.clone()), ("tiles", walls.tiles.clone())];
        let lists =
            lists.into_iter().filter(|list| !list.1.is_empty()).map(|(key, list)| (key.into(), Value::List(list)));
        Value::Table([("id".into(), text(&room.id))].into_iter().chain(lists).collect())
    };
    cast.rooms.iter().zip(walls).zip(spawns).map(room).collect()
}

/// What the mapping gives by hand comes first in each list, so a problem's place in it is its place in the mapping.
fn assemble(cast: &Cast<'_>, vocabulary: &Vocabulary, rooms: Vec<Value>, props: impl Iterator<Item = Value>) -> Value {
    fn append(level: &mut Value, key: &str, more: Vec<Value>) {
        let Value::Table(entries) = level else { return };
        match entries.iter_mut().find(|entry| entry.0 == key) {
            Some((_, Value::List(list))) => list.extend(more),
            None if !more.is_empty() => entries.push((key.into(), Value::List(more))),
            _ => {}
        }
    }
    let mut entries = cast.mapping.level.clone();
    if !entries.iter().any(|entry| entry.0 == "name") {
        entries.push(("name".into(), text(&cast.project.name)));
    }
    let mut level = Value::Table(entries);
    append(&mut level, "room", rooms);
    append(&mut level, "prop", props.collect());

    let declared = level.get("item").map_or(&[][..], Value::items).iter().filter_map(|item| word_at(item, "id"));
    let met = vocabulary.mentions(&level).into_iter().filter(|used| used.noun == "item").map(|used| used.id);
    let items = &met.collect::<BTreeSet<_>>() - &declared.collect();
    append(&mut level, "item", items.iter().map(|id| table([("id", text(&**id))])).collect());
    if let Value::Table(entries) = &mut level {
        entries.sort_by_key(|entry| vocabulary.level.keys().iter().position(|key| key.name == entry.0));
    }
    level
}
