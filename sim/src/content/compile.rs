//! Turns a level into content, reporting every problem that it can find in one pass.
//!
//! Ids are gathered first, so anything can mention anything. Entries are then read in order of id; one that cannot be
//! read stands as its default. Checks that look across the level run last.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::canonical::Canonical;
use super::compile_props::{PropReader, check_props, prop_id};
use super::ids::{Ids, Sorted};
use super::level::DEFAULT_TICK_RATE;
use super::{Check, Content, Digest, Grid, Grids, ItemDef, PlayerDef, RecipeDef, RoomDef, Vocabulary};
use crate::data::{Id, Path, Problem, Reading, Ref, RoomId, Severity, Space, Value, did_you_mean, to_sparse_value};
use crate::limits;
use crate::num::{Angle, Vec3};

pub(crate) const KEYS: [&str; 7] = ["name", "tick_rate", "player", "room", "item", "prop", "recipe"];
/// The id of the room that a level with none is given.
const OPEN_ROOM: &str = "world";

/// Why a level did not compile.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LevelError {
    /// Every error and warning, in order of place. At least one is an error.
    pub problems: Vec<Problem>,
}

impl LevelError {
    pub(crate) fn whole(message: impl fmt::Display) -> Self {
        Self { problems: alloc::vec![Problem::error(Path::default(), message)] }
    }
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the level does not compile")?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n  {problem}"))
    }
}

impl core::error::Error for LevelError {}

pub(super) fn top(key: &str) -> Path {
    Path::default().key(key)
}

/// The entries of one `[[noun]]` list, and where in it each sorted id was written.
pub(super) struct List<'v> {
    noun: &'static str,
    entries: &'v [Value],
    places: Vec<usize>,
}

impl<'v> List<'v> {
    fn gather(
        space: Space,
        entries: &'v [Value],
        id_of: impl Fn(&Value) -> Result<String, String>,
        problems: &mut Vec<Problem>,
    ) -> (Sorted, Self) {
        let noun = space.noun();
        let id = |(place, entry)| {
            id_of(entry).map_err(|why| problems.push(Problem::error(top(noun).index(place).key("id"), why))).ok()
        };
        let ids = entries.iter().enumerate().map(id).collect();
        let (sorted, places) = Sorted::new(noun, ids, problems);
        (sorted, Self { noun, entries, places })
    }

    /// The entries in order of id.
    pub(super) fn iter(&self) -> impl Iterator<Item = (Path, &'v Value)> {
        self.places.iter().map(|&place| (top(self.noun).index(place), &self.entries[place]))
    }

    fn read<T: Default + Serialize + DeserializeOwned>(
        &self,
        reading: &Reading<'_>,
        canonical: &mut Canonical,
        id: fn(&mut T) -> &mut String,
    ) -> Vec<T> {
        let read = |(path, entry): (Path, &Value)| {
            let mut def: T = reading.read(&path, entry).unwrap_or_default();
            *id(&mut def) = written_id(entry).unwrap_or_default();
            canonical.push(self.noun, &to_sparse_value(&def, reading.names()).unwrap_or_default());
            def
        };
        self.iter().map(read).collect()
    }
}

pub(super) fn written_id(entry: &Value) -> Result<String, String> {
    match (entry, entry.get("id")) {
        (Value::Table(_), Some(Value::Text(id))) => Ok(Id::fold(id)),
        (Value::Table(_), Some(other)) => Err(format!("expected an id in quotes, but found {}", other.describe())),
        (Value::Table(_), None) => Err("the key `id` is missing".into()),
        (other, _) => Err(format!("expected a table, but found {}", other.describe())),
    }
}

/// Refuses what is too large or the wrong shape before any work is done on it.
fn entries<'v>(level: &'v Value, noun: &str, limit: usize) -> Result<&'v [Value], LevelError> {
    let message = match level.get(noun) {
        None => return Ok(&[]),
        Some(Value::List(entries)) if entries.len() <= limit => return Ok(entries),
        Some(Value::List(entries)) => format!("the level has {} {noun}s; the limit is {limit}", entries.len()),
        Some(other) => format!("expected a list, but found {}; begin each with [[{noun}]]", other.describe()),
    };
    Err(LevelError { problems: alloc::vec![Problem::error(top(noun), message)] })
}

fn check_keys(level: &Value, vocabulary: &Vocabulary<'_>, problems: &mut Vec<Problem>) {
    let known = || KEYS.into_iter().chain(vocabulary.sections.iter().map(|section| section.name));
    let mut seen = Vec::new();
    for (key, _) in level.entries() {
        match known().find(|name| name.eq_ignore_ascii_case(key)) {
            None => {
                problems.push(Problem::error(top(key), format!("unknown key `{key}`{}", did_you_mean(key, known()))))
            }
            Some(name) if seen.contains(&name) => {
                problems.push(Problem::error(top(key), format!("the key `{name}` is given twice")));
            }
            Some(name) => seen.push(name),
        }
    }
}

fn tick_rate(level: &Value, problems: &mut Vec<Problem>) -> u32 {
    let Some(written) = level.get("tick_rate") else { return DEFAULT_TICK_RATE };
    written.read().ok().filter(|rate| (1..=limits::TICK_RATE).contains(rate)).unwrap_or_else(|| {
        let message = format!("expected a whole number from 1 to {}, but found {written}", limits::TICK_RATE);
        problems.push(Problem::error(top("tick_rate"), message));
        DEFAULT_TICK_RATE
    })
}

struct Lists<'v> {
    rooms: List<'v>,
    items: List<'v>,
    recipes: List<'v>,
    props: List<'v>,
}

pub(crate) fn compile(level: &Value, vocabulary: &Vocabulary<'_>) -> Result<Arc<Content>, LevelError> {
    if !matches!(level, Value::Table(_)) {
        return Err(LevelError::whole(format_args!("a level is a table of keys, but this is {}", level.describe())));
    }
    let mut problems = Vec::new();
    check_keys(level, vocabulary, &mut problems);
    let open_room = [Value::Table(alloc::vec![("id".into(), Value::Text(OPEN_ROOM.into()))])];
    let rooms = Some(entries(level, "room", limits::RECIPES)?).filter(|rooms| !rooms.is_empty()).unwrap_or(&open_room);
    let (items, recipes) = (entries(level, "item", limits::RECIPES)?, entries(level, "recipe", limits::RECIPES)?);
    let props = entries(level, "prop", limits::PROPS)?;

    let (room_ids, rooms) = List::gather(Space::Room, rooms, written_id, &mut problems);
    let Some(first_room) = room_ids.get(0) else { return Err(LevelError { problems }) };
    let (item_ids, items) = List::gather(Space::Item, items, written_id, &mut problems);
    let (recipe_ids, recipes) = List::gather(Space::Recipe, recipes, written_id, &mut problems);
    let (prop_ids, props) = List::gather(Space::Prop, props, |entry| prop_id(entry, first_room), &mut problems);
    let tick_rate = tick_rate(level, &mut problems);
    let ids = Ids { rooms: room_ids, items: item_ids, recipes: recipe_ids, props: prop_ids, tick_rate };
    let lists = Lists { rooms, items, recipes, props };

    let (mut content, readable) = read(level, vocabulary, &ids, &lists, &mut problems);
    content.ids = ids;
    check(&content, vocabulary, &lists, &mut problems);
    check_props(&content, vocabulary, &lists.props, &readable, &mut problems);
    problems.sort_by(|a, b| a.path.cmp(&b.path));
    if problems.iter().any(|problem| problem.severity == Severity::Error) {
        return Err(LevelError { problems });
    }
    content.warnings = problems;
    Ok(Arc::new(content))
}

/// The content, and for each prop whether it could be read.
fn read(
    level: &Value,
    vocabulary: &Vocabulary<'_>,
    ids: &Ids,
    lists: &Lists<'_>,
    problems: &mut Vec<Problem>,
) -> (Content, Vec<bool>) {
    let (reading, mut canonical) = (Reading::new(ids), Canonical::default());
    vocabulary.words.iter().for_each(|word| reading.learn(word));
    let name: String = level.get("name").and_then(|name| reading.read(&top("name"), name)).unwrap_or_default();
    let rooms = lists.rooms.read(&reading, &mut canonical, |room: &mut RoomDef| &mut room.id);
    let items = lists.items.read(&reading, &mut canonical, |item: &mut ItemDef| &mut item.id);
    let recipes = lists.recipes.read(&reading, &mut canonical, |recipe: &mut RecipeDef| &mut recipe.id);
    let mut player: PlayerDef =
        level.get("player").and_then(|def| reading.read(&top("player"), def)).unwrap_or_default();
    let spawns = settle_spawns(&mut player, &rooms, &lists.rooms.places);
    canonical.set("name", &Value::Text(name.clone()));
    canonical.set("tick_rate", &Value::Int(ids.tick_rate.into()));
    canonical.set("player", &to_sparse_value(&player, ids).unwrap_or_default());

    let section = |words: &super::SectionWords| {
        let read = level.get(words.name).and_then(|value| (words.read)(&reading, &top(words.name), value, &[]));
        read.inspect(|(_, value)| canonical.set(words.name, value)).map_or_else(words.default, |(typed, _)| typed)
    };
    let sections = vocabulary.sections.iter().map(section).collect();
    let mut props = PropReader::new(&reading, vocabulary, ids, rooms.len());
    let readable = lists.props.iter().map(|(path, entry)| props.read(&path, entry, &mut canonical)).collect();

    let boxes = rooms.iter().zip(0..).flat_map(|(room, index)| room.boxes().map(move |solid| (RoomId(index), solid)));
    let solids: Vec<_> = boxes.collect();
    let solid_grid = Grid::new(rooms.len(), solids.iter().zip(0..).map(|(&(room, solid), at)| (at, room, solid)));
    let canonical = canonical.finish();
    let mut content = Content {
        rules: vocabulary.rules.clone(),
        hash: Digest(blake3::hash(&canonical).into()),
        canonical,
        name,
        tick_rate: ids.tick_rate,
        cone_edge: Angle::degrees(player.cone.half()).cos(),
        aim_edge: Angle::degrees(player.aim_cone.half()).cos(),
        player,
        ids: Ids::default(),
        words: BTreeMap::new(),
        rooms,
        items,
        recipes,
        sections,
        places: Default::default(),
        spawns,
        warnings: Vec::new(),
        props: Vec::new(),
        bare_props: Vec::new(),
        settings: Vec::new(),
        prompts: Vec::new(),
        wires: Vec::new(),
        sources: Vec::new(),
        starters: Vec::new(),
        solids,
        grids: Grids { solids: solid_grid, ..Grids::default() },
    };
    props.finish(&mut content);
    vocabulary.sections.iter().for_each(|section| section.index(&mut content));
    let (found, words) = reading.finish();
    problems.extend(found);
    content.words = words;
    (content, readable)
}

/// The spawn points in the order that seats take them.
///
/// That order may come from the order of rooms in the file, which the canonical form loses. So `start` is written out
/// exactly when it differs from the order of ids.
fn settle_spawns(player: &mut PlayerDef, rooms: &[RoomDef], places: &[usize]) -> Vec<(RoomId, Vec3)> {
    let spawning = (0..rooms.len() as u32).map(RoomId).filter(|room| !rooms[room.index()].spawn.is_empty());
    let by_id: Vec<RoomId> = spawning.collect();
    let mut order: Vec<RoomId> = player.start.iter().map(Ref::get).collect();
    if order.is_empty() {
        order = if by_id.is_empty() { (0..rooms.len() as u32).map(RoomId).collect() } else { by_id.clone() };
        order.sort_by_key(|room| places[room.index()]);
        order.truncate(by_id.len().max(1));
    }
    let implied = if by_id.is_empty() { order == [RoomId(0)] } else { order == by_id };
    player.start = if implied { Vec::new() } else { order.iter().copied().map(Ref::found).collect() };
    let points = |room: RoomId| {
        let def = &rooms[room.index()];
        let points = def.spawn.iter().copied().chain(def.spawn.is_empty().then_some(Vec3::ZERO));
        points.map(move |point| (room, Vec3 { z: point.z.max(def.floor), ..point }))
    };
    order.into_iter().flat_map(points).take(limits::SEATS).collect()
}

fn check(content: &Content, vocabulary: &Vocabulary<'_>, lists: &Lists<'_>, problems: &mut Vec<Problem>) {
    content.player.check(&mut Check { content, path: top("player"), problems });
    for ((path, _), room) in lists.rooms.iter().zip(&content.rooms) {
        room.check(&mut Check { content, path, problems });
    }
    for ((path, _), item) in lists.items.iter().zip(&content.items) {
        item.check(&mut Check { content, path, problems });
    }
    for ((path, _), recipe) in lists.recipes.iter().zip(&content.recipes) {
        let mut check = Check { content, path, problems };
        recipe.check(&mut check);
        if !vocabulary.has_skills && !recipe.skill.is_empty() {
            check.warn("skill", "this game has no skills, so anyone can craft this");
        }
    }
    for section in vocabulary.sections {
        (section.check)(content, &mut Check { content, path: top(section.name), problems });
    }
    let slots_for = |(item, &count): (&Ref<_>, &u32)| u64::from(count.div_ceil(content.item(item.get()).stack.max(1)));
    let (needed, slots) = (content.player.items.iter().map(slots_for).sum::<u64>(), content.player.slots);
    if needed > u64::from(slots) {
        let message = format!("the starting items need {needed} slots, but a player has {slots}; raise `slots`");
        problems.push(Problem::error(top("player").key("items"), message));
    }
}
