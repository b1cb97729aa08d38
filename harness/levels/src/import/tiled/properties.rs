//! Custom properties, and the classes that a Tiled project defines. A map holds only the members that differ from those.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::collect::CollectOrdered;
use crate::files::Diagnostic;
use crate::files::source::resolve_path;
use crate::files::unicode::nfc;
use crate::import::MAX_CELLS;
use crate::import::inputs::{Inputs, json, names_in};
use crate::import::model::{Field, Fields};

/// How deep classes are filled in. Only one that holds itself goes deeper.
const MAX_DEPTH: usize = 16;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WrittenProject {
    folders: Vec<String>,
    property_types: Vec<PropertyType>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PropertyType {
    name: String,
    members: Vec<Json>,
}

#[derive(Default)]
pub(super) struct Classes {
    /// Each class's members, by name.
    members: BTreeMap<String, BTreeMap<String, Json>>,
    /// The memory that defaults have taken, in cells.
    spent: Cell<usize>,
}

/// The folders that a project's maps are in, and its classes.
type TiledProject = (Vec<PathBuf>, Rc<Classes>);

/// The projects that have been read.
#[derive(Default)]
pub(in crate::import) struct Projects {
    named: Option<Rc<Classes>>,
    by_folder: BTreeMap<PathBuf, Vec<TiledProject>>,
}

pub(in crate::import) fn is_project(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tiled-project"))
}

fn read_project(inputs: &mut Inputs, path: &Path) -> Result<TiledProject, Diagnostic> {
    let WrittenProject { folders, property_types } = json(&inputs.read(path)?)?;
    let home = path.parent().unwrap_or(Path::new(""));
    let folders = folders.iter().filter_map(|folder| resolve_path(home, folder).canonicalize().ok()).collect();
    let by_name = |members: Vec<Json>| members.into_iter().map(|member| (name_of(&member), member)).collect_map();
    let members = property_types.into_iter().map(|class| (nfc(&class.name), by_name(class.members))).collect_map();
    Ok((folders, Rc::new(Classes { members, ..Classes::default() })))
}

/// Makes a project that of every map.
pub(in crate::import) fn use_project(inputs: &mut Inputs, path: &Path) -> Result<(), Diagnostic> {
    inputs.projects.named = Some(read_project(inputs, path)?.1);
    Ok(())
}

/// Those of the nearest project that is beside a map, or above it and has its folder.
pub(super) fn classes_for(inputs: &mut Inputs, map: &Path) -> Result<Rc<Classes>, Diagnostic> {
    if let Some(named) = &inputs.projects.named {
        return Ok(named.clone());
    }
    let map = map.canonicalize().unwrap_or_default();
    for folder in map.ancestors().skip(1) {
        if !inputs.projects.by_folder.contains_key(folder) {
            let paths = names_in(folder).into_iter().map(|name| folder.join(name)).filter(|path| is_project(path));
            let projects = paths.map(|path| read_project(inputs, &path)).collect::<Result<_, _>>()?;
            inputs.projects.by_folder.insert(folder.into(), projects);
        }
        let has_map =
            |folders: &[PathBuf]| map.parent() == Some(folder) || folders.iter().any(|it| map.starts_with(it));
        let mut found = inputs.projects.by_folder[folder].iter().filter(|project| has_map(&project.0));
        if let Some((_, classes)) = found.next() {
            if found.next().is_some() {
                inputs.skip_log.add("map with several Tiled projects: the first is used; name one beside the maps");
            }
            return Ok(classes.clone());
        }
    }
    Ok(Rc::default())
}

fn name_of(property: &Json) -> String {
    property["name"].as_str().unwrap_or_default().into()
}

/// Reads the properties of one map. A reference to object N becomes the key `{map}#N`.
#[derive(Clone, Copy)]
pub(super) struct Properties<'a> {
    classes: &'a Classes,
    pub(super) map: &'a str,
    depth: usize,
}

impl Classes {
    pub(super) fn in_map<'a>(&'a self, map: &'a str) -> Properties<'a> {
        Properties { classes: self, map, depth: 0 }
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.spent.get() > MAX_CELLS
    }
}

impl Properties<'_> {
    /// A list of `name`, `type` and `value`, or the older form: a table, with `types` beside it.
    pub(super) fn fields(self, properties: &Json, types: &Json) -> Fields {
        let listed =
            properties.as_array().into_iter().flatten().map(|own| (name_of(own), self.field(own, &own["value"])));
        let named = properties.as_object().into_iter().flatten();
        let typed = |(name, value): (&String, &Json)| (name.clone(), self.typed(&types[name], "", value));
        listed.chain(named.map(typed)).collect()
    }

    /// Gives `fields` each member of a class that it lacks.
    pub(super) fn add_defaults(self, fields: &mut Fields, class: &str) {
        for (name, member) in self.classes.members.get(class).into_iter().flatten() {
            if self.classes.is_too_large() || self.depth > MAX_DEPTH {
                return;
            }
            let cost = 4 + name.len() / 4 + member["value"].to_string().len();
            self.classes.spent.update(|spent| spent + cost);
            fields.0.entry(nfc(name)).or_insert_with(|| self.field(member, &member["value"]));
        }
    }

    /// `property` has the value's type.
    fn field(self, property: &Json, value: &Json) -> Field {
        let class = property["propertytype"].as_str().or(property["propertyType"].as_str());
        self.typed(&property["type"], &nfc(class.unwrap_or_default()), value)
    }

    fn typed(self, kind: &Json, class: &str, value: &Json) -> Field {
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite());
        match (kind.as_str().unwrap_or_default(), value, number) {
            ("class", ..) | (_, Json::Object(_), _) => Self { depth: self.depth + 1, ..self }.members(class, value),
            ("object", _, Some(0.0)) | (_, Json::Null, _) => Field::Unset,
            ("object", _, Some(id)) => Field::Reference(format!("{}#{id}", self.map)),
            ("int" | "float", _, Some(number)) | (_, Json::Number(_), Some(number)) => Field::Number(number),
            ("bool", Json::String(word), _) => Field::Bool(Field::text(word).is_true()),
            (_, Json::Bool(flag), _) => Field::Bool(*flag),
            (_, Json::String(text), _) => Field::text(text),
            _ => {
                let item = |item: &Json| self.field(item, item.get("value").unwrap_or(item));
                Field::List(value.as_array().into_iter().flatten().map(item).collect())
            }
        }
    }

    /// XML gives each member's type. JSON leaves that to the project.
    fn members(self, class: &str, value: &Json) -> Field {
        let declared = |name: &str| self.classes.members.get(class)?.get(name);
        let member = |(name, value): (&String, &Json)| {
            let field = match (declared(name), value.as_u64().filter(|&whole| whole > 0)) {
                (None, Some(whole)) => Field::Untyped { whole, key: format!("{}#{whole}", self.map) },
                (declared, _) => self.field(declared.unwrap_or(&Json::Null), value),
            };
            (name.clone(), field)
        };
        let mut fields = match value.as_object() {
            Some(members) => members.iter().map(member).collect(),
            None => self.fields(value, &Json::Null),
        };
        self.add_defaults(&mut fields, class);
        if fields.0.is_empty() { Field::Unset } else { Field::Table(fields) }
    }
}
