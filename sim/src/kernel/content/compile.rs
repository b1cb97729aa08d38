//! Turns a level into content, reporting every problem that it can find at once.
//!
//! What was written is read and checked, which gives its canonical bytes and nothing else that is kept. The content is
//! then built from those bytes, as a peer or a replay that has only them builds it.
//!
//! Ids are gathered first, so anything can mention anything. Entries are then read in order of id; one that cannot be
//! read stands as its default. Checks that look across the level run last.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::Any;
use core::fmt;

use super::canonical::{Canonical, check_nothing_lost, from_canonical, open_without_props, to_canonical};
use super::compile_props::{PropReader, check_props, prop_id};
use super::ids::Ids;
use super::level::DEFAULT_TICK_RATE;
use super::lists::{Entries, List, written_id};
use super::schema::is_made;
use super::{
    Check, Content, Digest, Grid, Grids, ItemDef, LevelSchema, PlayerDef, RecipeDef, RoomDef, SectionSchema, Settings,
};
use crate::kernel::data::{
    Path, Problem, Reading, Ref, RoomId, Severity, Space, Unread, Value, did_you_mean, sort_by, sort_by_key,
    to_sparse_value,
};
use crate::kernel::num::{Angle, Fx, Vec3};
use crate::limits;

const KEYS: [&str; 7] = ["name", "tick_rate", "player", "room", "item", "prop", "recipe"];
/// Those of them that a game's section cannot take.
pub(crate) const RESERVED_KEYS: [&str; 5] = ["name", "tick_rate", "player", "room", "prop"];
/// Those that the loader of level files turns into others.
const LOADER_KEYS: [&str; 4] = ["goal", "place", "prefab", "scripts"];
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

fn too_many(noun: &str, count: usize, limit: usize) -> String {
    format!("the level has {count} {noun}s; the limit is {limit}")
}

/// Refuses what is too large or the wrong shape before any work is done on it.
fn entries<'v>(level: &'v Value, noun: &str, limit: usize) -> Result<&'v [Value], LevelError> {
    let message = match level.get(noun) {
        None => return Ok(&[]),
        Some(Value::List(entries)) if entries.len() <= limit => return Ok(entries),
        Some(Value::List(entries)) => too_many(noun, entries.len(), limit),
        Some(other) => format!("expected a list, but found {}; begin each with [[{noun}]]", other.describe()),
    };
    Err(LevelError { problems: alloc::vec![Problem::error(top(noun), message)] })
}

fn check_keys(level: &Value, schema: &LevelSchema, problems: &mut Vec<Problem>) {
    let own = || KEYS.into_iter().filter(|key| !schema.has_section(key));
    let known = || own().chain(schema.sections_in_use().map(|section| section.name));
    let mut seen = Vec::new();
    for (key, _) in level.entries() {
        match known().find(|name| name.eq_ignore_ascii_case(key)) {
            None => {
                let hint = did_you_mean(key, known().filter(|name| !is_made(name)).chain(LOADER_KEYS));
                problems.push(Problem::error(top(key), format!("unknown key `{key}`{hint}")))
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

/// The rules that are compiling a level, which only the layers above can name.
type AnyRules = Arc<dyn Any + Send + Sync>;

pub(crate) fn compile_level(level: &Value, schema: &LevelSchema, rules: AnyRules) -> Result<Content, LevelError> {
    let mut canonical = Canonical::default();
    let Content { warnings, .. } = build(level, &[], schema, rules.clone(), Some(&mut canonical))?;
    // The places of these problems are in the canonical form, and would point at the wrong lines of a file.
    let content = load_level(canonical.finish(), schema, rules).map_err(|LevelError { problems }| {
        let errors = problems.into_iter().filter(|problem| problem.severity == Severity::Error);
        let explain = |Problem { path, message, .. }| {
            let cause = format_args!("the game's types do not read back what they write, at {path}: {message}");
            Problem::error(Path::default(), cause)
        };
        LevelError { problems: errors.map(explain).collect() }
    })?;
    Ok(Content { warnings, ..content })
}

pub(crate) fn load_level(canonical: Vec<u8>, schema: &LevelSchema, rules: AnyRules) -> Result<Content, LevelError> {
    let (level, props, hash) = open_without_props(&canonical).map_err(LevelError::whole)?;
    let content = build(&level, &props, schema, rules, None)?;
    Ok(Content { hash, canonical, ..content })
}

/// Content with no hash. With `canonical` to write to, the level is as it was written; without, it is canonical itself,
/// and its props are `unread`.
fn build(
    level: &Value,
    unread: &[Unread<'_>],
    schema: &LevelSchema,
    rules: AnyRules,
    canonical: Option<&mut Canonical>,
) -> Result<Content, LevelError> {
    if !matches!(level, Value::Table(_)) {
        return Err(LevelError::whole(format_args!("a level is a table of keys, but this is {}", level.describe())));
    }
    let mut problems = Vec::new();
    check_keys(level, schema, &mut problems);
    let list =
        |noun: &str, limit: usize| if schema.has_section(noun) { Ok(&[][..]) } else { entries(level, noun, limit) };
    let open_room = [Value::Table(alloc::vec![("id".into(), Value::Text(OPEN_ROOM.into()))])];
    let rooms = Some(list("room", limits::RECIPES)?).filter(|rooms| !rooms.is_empty()).unwrap_or(&open_room);
    let items = list("item", limits::RECIPES)?;
    let recipes = list("recipe", limits::RECIPES)?;
    let props = if unread.is_empty() { Entries::Read(list("prop", limits::PROPS)?) } else { Entries::Unread(unread) };
    if unread.len() > limits::PROPS {
        return Err(LevelError::whole(too_many("prop", unread.len(), limits::PROPS)));
    }
    let [rooms, items, recipes] = [rooms, items, recipes].map(Entries::Read);

    let (room_ids, rooms) = List::gather(Space::Room, rooms, &written_id, &mut problems);
    let Some(first_room) = room_ids.get(0) else { return Err(LevelError { problems }) };
    let (item_ids, items) = List::gather(Space::Item, items, &written_id, &mut problems);
    let (recipe_ids, recipes) = List::gather(Space::Recipe, recipes, &written_id, &mut problems);
    let (prop_ids, props) = List::gather(Space::Prop, props, &|entry| prop_id(entry, first_room), &mut problems);
    let tick_rate = tick_rate(level, &mut problems);
    let ids = Ids { rooms: room_ids, items: item_ids, recipes: recipe_ids, props: prop_ids, tick_rate };
    let lists = Lists { rooms, items, recipes, props };

    let (mut content, readable) = read(level, schema, rules, canonical, &ids, &lists, &mut problems);
    content.ids = ids;
    check(&content, schema, &lists, &mut problems);
    check_props(&content, schema, &lists.props, &readable, &mut problems);
    sort_by(&mut problems, |a, b| a.path.cmp(&b.path));
    if problems.iter().any(|problem| problem.severity == Severity::Error) {
        return Err(LevelError { problems });
    }
    content.warnings = problems;
    Ok(content)
}

/// `None` if the level leaves it out, or it cannot be read.
fn read_section(
    level: &Value,
    section: &SectionSchema,
    reading: &Reading<'_>,
    canonical: Option<&mut Canonical>,
) -> Option<Settings> {
    let path = top(section.name);
    let value = level.get(section.name).filter(|_| !section.is_replaced);
    let Some(canonical) = canonical else {
        // One that is all defaults has no key, and may still need its `Ref`s given handles.
        let all_defaults = || from_canonical(&section.settings, reading, &path, &Value::Table(Vec::new()));
        return match value {
            Some(value) => from_canonical(&section.settings, reading, &path, value),
            None => reading.unless_problems(all_defaults),
        };
    };
    let settings = (section.settings.read)(reading, &path, value?, &[])?;
    check_nothing_lost(&section.settings, reading, &path, value?, &settings);
    match to_canonical(&section.settings, &settings, reading.names()) {
        Ok(value) => {
            let default = to_canonical(&section.settings, &(section.settings.default)(), reading.names());
            canonical.set(section.name, &value, &default.unwrap_or_default());
        }
        Err(cause) => reading.report(Problem::error(path, cause)),
    }
    Some(settings)
}

/// The content, and for each prop whether it could be read.
fn read(
    level: &Value,
    schema: &LevelSchema,
    rules: AnyRules,
    mut canonical: Option<&mut Canonical>,
    ids: &Ids,
    lists: &Lists<'_>,
    problems: &mut Vec<Problem>,
) -> (Content, Vec<bool>) {
    let reading = Reading::new(ids);
    for word in &schema.words {
        reading.learn(word);
    }
    let name: String = level.get("name").and_then(|name| reading.read(&top("name"), name)).unwrap_or_default();
    let rooms = lists.rooms.read(&reading, canonical.as_deref_mut(), |room: &mut RoomDef| &mut room.id);
    let items = lists.items.read(&reading, canonical.as_deref_mut(), |item: &mut ItemDef| &mut item.id);
    let recipes = lists.recipes.read(&reading, canonical.as_deref_mut(), |recipe: &mut RecipeDef| &mut recipe.id);
    let mut player: PlayerDef =
        level.get("player").and_then(|def| reading.read(&top("player"), def)).unwrap_or_default();
    let spawns = settle_spawns(&mut player, &rooms, &lists.rooms.places);
    if let Some(canonical) = &mut canonical {
        canonical.set("name", &Value::Text(name.clone()), &Value::Null);
        canonical.set("tick_rate", &Value::Int(ids.tick_rate.into()), &Value::Null);
        canonical.set("player", &to_sparse_value(&player, ids).unwrap_or_default(), &Value::Null);
    }
    let section = |section: &SectionSchema| {
        let settings = read_section(level, section, &reading, canonical.as_deref_mut());
        (section.type_id, settings.unwrap_or_else(section.settings.default))
    };
    let sections = schema.sections.iter().map(section).collect();
    let mut props = PropReader::new(&reading, schema, ids, rooms.len());
    let mut readable = Vec::new();
    lists.props.visit(&mut |path, entry| readable.push(props.read(path, entry, canonical.as_deref_mut())));

    let boxes = rooms.iter().zip(0..).flat_map(|(room, index)| room.boxes().map(move |solid| (RoomId(index), solid)));
    let solids: Vec<_> = boxes.collect();
    let hulls = rooms.iter().zip(0..).flat_map(|(room, index)| room.hulls().map(move |hull| (RoomId(index), hull)));
    let hulls: Vec<_> = hulls.collect();
    let has_hulls = rooms.iter().map(|room| room.hulls().next().is_some()).collect();
    let all_solids = solids.iter().copied().chain(hulls.iter().map(|(room, hull)| (*room, hull.bounds())));
    let solid_grid = Grid::new(rooms.len(), all_solids.zip(0..).map(|((room, solid), at)| (at, room, solid)));
    // A little over, so that a slope exactly at the limit is within it however its normal was rounded.
    let steepest = Angle::degrees(player.slope_limit + Fx::milli(10));
    let mut content = Content {
        rules,
        hash: Digest::default(),
        is_scripted: schema.sections_in_use().any(|it| it.is_script && level.get(it.name).is_some()),
        canonical: Vec::new(),
        name,
        tick_rate: ids.tick_rate,
        cone_edge: Angle::degrees(player.cone.half()).cos(),
        aim_edge: Angle::degrees(player.aim_cone.half()).cos(),
        steepest: (steepest.sin(), steepest.cos()),
        player,
        ids: Ids::default(),
        words: BTreeMap::new(),
        own_words: Default::default(),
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
        hulls,
        has_hulls,
        passages: Vec::new(),
        carriers: Vec::new(),
        extents: Vec::new(),
        grids: Grids { solids: solid_grid, ..Grids::default() },
    };
    props.finish(&mut content);
    for section in &schema.sections {
        for (place, id) in (section.ids)(&content).into_iter().enumerate() {
            content.places.entry((section.type_id, id)).or_insert(place);
        }
    }
    let (found, words, own_words) = reading.finish();
    problems.extend(found);
    content.words = words;
    content.own_words = own_words;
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
        sort_by_key(&mut order, |room| places[room.index()]);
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

fn check(content: &Content, schema: &LevelSchema, lists: &Lists<'_>, problems: &mut Vec<Problem>) {
    let mut check = Check { content, path: top("player"), problems };
    content.player.check(&mut check);
    for more in &schema.player_checks {
        more(&content.player, &mut check);
    }
    for (path, room) in lists.rooms.paths().zip(&content.rooms) {
        room.check(&mut Check { content, path, problems });
    }
    for (path, item) in lists.items.paths().zip(&content.items) {
        let mut check = Check { content, path, problems };
        item.check(&mut check);
        for more in &schema.item_checks {
            more(item, &mut check);
        }
    }
    for (path, recipe) in lists.recipes.paths().zip(&content.recipes) {
        let mut check = Check { content, path, problems };
        recipe.check(&mut check);
        for more in &schema.recipe_checks {
            more(recipe, &mut check);
        }
    }
    for section in schema.sections_in_use() {
        (section.check)(content, &mut Check { content, path: top(section.name), problems });
    }
}
