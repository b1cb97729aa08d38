//! Turns the keys that only the loader knows into the sections that the rules do: `scripts`, `goal`, and the `if` and
//! `reason` of props, verbs and recipes.

use tickwire_sim::internal::{Lines, Program, prop_id};
use tickwire_sim::{Id, Rules, Section, Value};

use super::include::MergedLevel;
use super::node::Node;
use super::parse::Location;
use super::schema::{LOADER_KEYS, LevelSchema, id_at, list_at};
use super::{Diagnostic, Source};
use crate::lua::{self, Mention, Scripted, Span};

const MOST_FILES: usize = 256;
const MOST_FILE_BYTES: usize = 1 << 20;

/// A level with a script, a goal or a gate, in the form for the compiler.
pub(super) struct Lowered {
    pub(super) level: Node,
    pub(super) mentions: Vec<Mention>,
}

fn is_gated(entry: &Value) -> bool {
    entry.get("if").or(entry.get("reason")).is_some()
}

/// Whether a level has any key that only the loader knows.
pub(super) fn is_needed(level: &Value) -> bool {
    let has_gate = |entry: &Value| is_gated(entry) || list_at(entry, "verbs").iter().any(is_gated);
    LOADER_KEYS.iter().any(|key| level.get(key).is_some())
        || ["prop", "recipe"].iter().any(|key| list_at(level, key).iter().any(has_gate))
}

struct Lowering<'a> {
    sources: &'a [Source],
    problems: &'a mut Vec<Diagnostic>,
    /// Each with what it is sorted by, so that the order of entries changes no hash.
    gates: Vec<([String; 3], Node)>,
    reasons: Vec<String>,
}

impl Lowering<'_> {
    fn error(&mut self, location: &Location, message: &str) {
        self.problems.push(self.sources[location.file as usize].error(location.span(), message));
    }

    /// Takes an entry's `if` and `reason`, for a prop, a verb and a recipe of which some are empty.
    fn take_gate(&mut self, entry: &mut Node, guarded: [String; 3]) {
        let (conditions, reason) = (entry.take("if"), entry.take("reason"));
        let Some(conditions) = conditions else {
            return reason.into_iter().for_each(|reason| self.error(&reason.location, "`reason` needs `if`"));
        };
        let mut gate = Node::made(Value::Table(Vec::new()), &conditions.location);
        for (key, id) in ["prop", "verb", "recipe"].into_iter().zip(&guarded).filter(|(_, id)| !id.is_empty()) {
            gate.put(key, Node::made(Value::Text(id.clone()), &entry.location));
        }
        gate.put("if", conditions);
        if let Some(reason) = reason {
            self.reasons.extend(reason.value.as_text().filter(|text| !text.trim_ascii().is_empty()).map(String::from));
            gate.put("reason", reason);
        }
        self.gates.push((guarded, gate));
    }

    fn take_gates(&mut self, level: &mut Node, schema: &LevelSchema) {
        let rooms = list_at(&level.value, "room").iter().filter_map(|room| id_at(room, "id"));
        let first_room = rooms.min().unwrap_or_else(|| "world".into());
        level.edit_items("prop", &mut |prop| {
            let (Ok(id), Some((name, kind))) = (prop_id(&prop.value, &first_room), schema.kind_of(&prop.value)) else {
                return;
            };
            if kind.takes_gate && is_gated(&prop.value) {
                if !schema.is_usable(&prop.value) {
                    self.error(
                        &prop.location,
                        "`if` is for a prop that players use; give a portal a `key`, or use a script",
                    );
                }
                self.take_gate(prop, [id.clone(), String::new(), String::new()]);
            }
            if name == "plain" && list_at(&prop.value, "verbs").iter().any(is_gated) {
                prop.edit_items("verbs", &mut |verb| {
                    let name = id_at(&verb.value, "verb").unwrap_or_default().to_string();
                    self.take_gate(verb, [id.clone(), name, String::new()]);
                });
            }
        });
        if schema.is_loaders("recipe") {
            level.edit_items("recipe", &mut |recipe| {
                let id = id_at(&recipe.value, "id").unwrap_or_default().to_string();
                self.take_gate(recipe, [String::new(), String::new(), id]);
            });
        }
        self.gates.sort_by(|a, b| a.0.cmp(&b.0));
        self.reasons.sort_by_key(|reason| (Id::from(&**reason), reason.clone()));
    }
}

/// Adds the files to the level's, and gives each one's number and name. One that is listed twice counts once.
fn read_files(merged: &mut MergedLevel, listed: Vec<Node>, problems: &mut Vec<Diagnostic>) -> Vec<(u32, String)> {
    let mut files = Vec::new();
    for name in listed {
        let added = match name.value.as_text() {
            None => Err(merged.error(&name.location, "expected a Lua file's path in quotes")),
            Some(_) if files.len() == MOST_FILES => {
                Err(merged.error(&name.location, format_args!("a level can have {MOST_FILES} Lua files")))
            }
            Some(text) => merged.add_script(text, &name.location, MOST_FILE_BYTES).map(|file| Some((file?, text))),
        };
        match added {
            Ok(file) => files.extend(file.map(|(file, text)| (file, text.replace('\\', "/")))),
            Err(problem) => problems.push(problem),
        }
    }
    files
}

/// `None` if the level has nothing of the kind.
pub(super) fn lower(
    rules: &Rules,
    schema: &LevelSchema,
    merged: &mut MergedLevel,
    problems: &mut Vec<Diagnostic>,
) -> Option<Lowered> {
    if !is_needed(merged.value()) {
        return None;
    }
    let mut level = merged.level.clone();
    let [scripts, goal] = ["scripts", "goal"].map(|key| schema.is_loaders(key).then(|| level.take(key)).flatten());
    let files = read_files(merged, scripts.map(Node::into_items).unwrap_or_default(), problems);
    let mut lowering = Lowering { sources: &merged.sources, problems, gates: Vec::new(), reasons: Vec::new() };
    lowering.take_gates(&mut level, schema);
    if let Some(goal) = goal.as_ref().filter(|goal| goal.value.as_text().is_none()) {
        lowering.error(&goal.location, "expected a goal in quotes, such as \"fact won 1\"");
    }
    let goal = goal.as_ref().and_then(|Node { value, location }| {
        let span = Span { file: location.file, start: location.span().start as u32, end: location.span().end as u32 };
        Some((value.as_text()?, span))
    });
    let Lowering { gates, reasons, .. } = lowering;
    let scripted = Scripted { sources: &merged.sources, files: &files, goal, reasons: &reasons };
    let mut compiled = lua::compile(rules, schema, merged.value(), &scripted);
    if compiled.problems.iter().any(|problem| problem.severity == tickwire_sim::Severity::Error) {
        compiled.program = Program::default();
    }
    problems.append(&mut compiled.problems);

    let blame = match files.first() {
        Some(&(file, _)) => Location::start_of(file),
        None => level.location.alone(),
    };
    if !compiled.program.handlers.is_empty() || !gates.is_empty() {
        let mut code = Node::made(Value::of(&compiled.program).unwrap_or_default(), &blame);
        code.put("gates", Node::list(gates.into_iter().map(|(_, gate)| gate).collect(), &blame));
        level.put(Program::NAME, code);
    }
    if !files.is_empty() {
        level.put(Lines::NAME, Node::made(Value::of(&compiled.lines).unwrap_or_default(), &blame));
    }
    Some(Lowered { level, mentions: compiled.mentions })
}

/// Compiles a level that is no file yet, with its prefabs placed. Its scripts, goal and gates are left for when it is one.
#[cfg(feature = "import")]
pub(crate) fn compile_draft(
    rules: &Rules,
    schema: &LevelSchema,
    level: &Value,
) -> Result<std::sync::Arc<tickwire_sim::Content>, Vec<tickwire_sim::Problem>> {
    let mut level = Node::made(level.clone(), &Location::default());
    let sources = [Source::new("", "")];
    let mut found = Vec::new();
    super::prefabs::place_all(&mut level, schema, &sources, &mut found);
    Lowering { sources: &sources, problems: &mut found, gates: Vec::new(), reasons: Vec::new() }
        .take_gates(&mut level, schema);
    for key in LOADER_KEYS.into_iter().filter(|key| schema.is_loaders(key)) {
        level.take(key);
    }
    found.retain(|problem| problem.severity == tickwire_sim::Severity::Error);
    if found.is_empty() {
        return rules.compile_value(&level.value).map_err(|error| error.problems);
    }
    let path = tickwire_sim::Path(vec![tickwire_sim::Step::Key("prefab".into())]);
    Err(found.iter().map(|problem| tickwire_sim::Problem::error(path.clone(), &problem.message)).collect())
}
