//! Fills a mapping's values in from one entity's fields, as whatever each key takes.
//!
//! A value stands for any number of values: none if its field is unset, and several if that is a list. A table stands
//! for one table for each value of its first key, so `{ to = "$targets", delay = 1 }` is a wire to each target.

use tickwire_sim::{Shape, ShapeKey, Value};

use super::ids::id_from;
use super::links::{Links, Wanted};
use super::scene::Scene;
use crate::collect::CollectOrdered;
use crate::files::schema::key_named;
use crate::import::geometry::number;
use crate::import::model::{Field, SkipLog};
use crate::import::template::{each, field_references};
use crate::import::write::text;

pub(super) struct Expander<'a> {
    pub(super) scene: &'a Scene<'a>,
    pub(super) links: &'a Links<'a>,
    pub(super) skip_log: &'a mut SkipLog,
    pub(super) instance: usize,
    /// Which end of its wires the instance names.
    pub(super) end: Wanted,
}

impl Expander<'_> {
    /// The value for a key that takes one.
    pub(super) fn one(&mut self, template: &Value, shape: &Shape) -> Option<Value> {
        let all = self.all(template, shape);
        if all.len() > 1 {
            let name = self.scene.name(self.instance);
            self.skip_log
                .add(format_args!("values of {template} on `{name}`: the key takes one, so the first is used"));
        }
        all.into_iter().next()
    }

    pub(super) fn all(&mut self, template: &Value, shape: &Shape) -> Vec<Value> {
        let nonempty =
            |value: Value| Vec::from_iter((value.items().len() + value.entries().len() > 0).then_some(value));
        match (shape, template) {
            (Shape::List(item), _) => {
                nonempty(Value::List(each(template).iter().flat_map(|each| self.all(each, item)).collect()))
            }
            (Shape::Map(key, value), _) => nonempty(self.map(template, key, value)),
            (Shape::Table(_, keys), Value::Table(_)) => self.tables(template, keys),
            (Shape::Point, Value::List(parts)) => {
                let parts: Option<_> = parts.iter().map(|part| self.one(part, &Shape::Number)).collect();
                parts.map(Value::List).into_iter().collect()
            }
            (Shape::Any, Value::List(items)) => {
                vec![Value::List(items.iter().flat_map(|item| self.all(item, shape)).collect())]
            }
            (_, Value::List(items)) => items.iter().flat_map(|item| self.all(item, shape)).collect(),
            (_, Value::Table(entries)) => {
                let words = if let Shape::Choice(words) = shape { &words[..] } else { &[] };
                let inner = |key: &str| {
                    words.iter().find(|word| word.0.eq_ignore_ascii_case(key)).and_then(|word| word.1.as_ref())
                };
                let filled = entries.iter().filter_map(|(key, value)| {
                    Some((key.clone(), self.one(value, inner(key).unwrap_or(&Shape::Any))?))
                });
                nonempty(Value::Table(filled.collect()))
            }
            (_, Value::Text(written)) => {
                let fields = self.scene.instances[self.instance].read(written);
                let is_plain = field_references(template).is_empty();
                let values: Vec<_> = fields
                    .iter()
                    .flat_map(
                        |(name, field)| if is_plain { vec![to_value(field)] } else { self.convert(name, field, shape) },
                    )
                    .collect();
                if *shape == Shape::Any && values.len() > 1 { vec![Value::List(values)] } else { values }
            }
            _ => vec![template.clone()],
        }
    }

    fn tables(&mut self, template: &Value, keys: &[ShapeKey]) -> Vec<Value> {
        let leading = keys.first().and_then(|first| Some((first, template.get(first.name)?)));
        let others = template.entries().iter().filter_map(|(key, value)| Some((key_named(keys, key)?, value)));
        let others = others.filter(|(key, _)| key.name != keys[0].name);
        let rest: Vec<_> =
            others.filter_map(|(key, value)| Some((key.name.to_owned(), self.one(value, &key.shape)?))).collect();
        let Some((first, value)) = leading else { return vec![Value::Table(rest)] };
        let table = |value| Value::Table([(first.name.to_owned(), value)].into_iter().chain(rest.clone()).collect());
        self.all(value, &first.shape).into_iter().map(table).collect()
    }

    /// A list of ids counts them: `["gold", "gold"]` is `{ gold = 2 }`.
    fn map(&mut self, template: &Value, key: &Shape, value: &Shape) -> Value {
        let counted =
            each(template).iter().filter(|item| item.as_text().is_some()).map(|item| (item.clone(), &Value::Int(1)));
        let mut entries = Vec::<(String, Value)>::new();
        for (written, amount) in template.entries().iter().map(|(key, amount)| (text(key), amount)).chain(counted) {
            let Some(amount) = self.one(amount, value) else { continue };
            for id in self.all(&written, key).iter().filter_map(Value::as_text) {
                match (entries.iter_mut().find(|entry| entry.0 == id), &amount) {
                    (Some((_, Value::Int(sum))), Value::Int(more)) => *sum += more,
                    _ => entries.push((id.into(), amount.clone())),
                }
            }
        }
        Value::Table(entries)
    }

    /// Notes that a field points at nothing that the level has.
    pub(super) fn dangling(&mut self, name: &str, field: &Field) {
        let is_ambiguous = field.to_text().is_some_and(|word| self.links.rooms.has_namesakes(&word));
        let why = if is_ambiguous { "could be several maps; give its path" } else { "leads to nothing in these files" };
        self.report_link(name, field, why);
    }

    pub(super) fn report_link(&mut self, name: &str, field: &Field, why: &str) {
        let value = field.to_text().map(|word| format!("`{word:.60}`")).unwrap_or_else(|| "it".into());
        let what = self.scene.describe(self.instance);
        let room = &self.scene.rooms[self.scene.instances[self.instance].room].id;
        self.skip_log.add(format_args!("link `{name}` of {what} in `{room}`: {value} {why}"));
    }

    fn convert(&mut self, name: &str, field: &Field, shape: &Shape) -> Vec<Value> {
        let scene = self.scene;
        let to_text = field.to_text();
        let linked = || self.links.find(self.instance, name, field, self.end);
        let places = || self.links.find(self.instance, name, field, Wanted::Place(None));
        let parsed =
            to_text.as_ref().and_then(|word| word.trim().parse::<f64>().ok()).filter(|parsed| parsed.is_finite());
        let found: Vec<Value> = match (shape, field, to_text) {
            (Shape::Table(_, keys), ..) if !matches!(field, Field::Table(_)) && !keys.is_empty() => {
                return self.convert(name, field, &keys[0].shape);
            }
            (Shape::Id("prop"), ..) => {
                let (props, others): (Vec<_>, Vec<_>) =
                    linked().into_iter().partition(|&at| scene.instances[at].id.is_some());
                for word in self.links.unresolved(self.instance, name, field, self.end) {
                    self.dangling(name, &Field::Text(word));
                }
                for &other in &others {
                    let own = scene.name(self.instance);
                    let other = scene.name(other);
                    self.skip_log.add(format_args!("wire between `{own}` and `{other}`: `{other}` is not a prop"));
                }
                if props.is_empty() && !others.is_empty() {
                    return Vec::new();
                }
                props.into_iter().filter_map(|at| scene.instances[at].id.as_ref()).map(text).collect()
            }
            (Shape::Id("room"), _, word) => {
                let rooms = word.and_then(|word| self.links.rooms.named(self.instance, &word)).or_else(|| {
                    let rooms = places().into_iter().map(|at| scene.instances[at].room).collect_set();
                    rooms.first().copied().filter(|_| rooms.len() == 1)
                });
                rooms.map(|room| text(&scene.rooms[room].id)).into_iter().collect()
            }
            (Shape::Id("item"), Field::Reference(_) | Field::Cell(_), _) => {
                linked().into_iter().filter_map(|at| item_of(scene, at)).collect()
            }
            (Shape::Id("item"), Field::Untyped { .. }, _)
                if linked().iter().any(|&at| item_of(scene, at).is_some()) =>
            {
                linked().into_iter().filter_map(|at| item_of(scene, at)).collect()
            }
            (Shape::Id(_), _, Some(word)) => {
                Some(id_from(&word)).filter(|id| !id.is_empty()).map(text).into_iter().collect()
            }
            (Shape::Point | Shape::Any, Field::Cell(cell), _) => {
                vec![scene.rooms[scene.instances[self.instance].room].scale.place(cell)]
            }
            (Shape::Point, ..) => places()
                .into_iter()
                .map(|at| scene.rooms[scene.instances[at].room].scale.place(&scene.instances[at].entity.bounds))
                .collect(),
            (Shape::Any, Field::Reference(_), _) => return self.convert(name, field, &Shape::Id("prop")),
            (Shape::Bool, ..) => {
                vec![Value::Bool(field.is_true() || matches!(field, Field::Reference(_) | Field::Cell(_)))]
            }
            (Shape::Whole(..) | Shape::Number | Shape::Duration, ..) => {
                vec![parsed.map_or_else(|| to_value(field), number)]
            }
            (Shape::Text | Shape::Choice(_), _, Some(word)) => vec![text(word)],
            _ => vec![to_value(field)],
        };
        if found.is_empty() {
            self.dangling(name, field);
        }
        found
    }
}

/// The item that a pickup gives, for a lock that points at its key.
fn item_of(scene: &Scene<'_>, at: usize) -> Option<Value> {
    let instance = &scene.instances[at];
    let rule = scene.instances[at].rule?;
    let written = rule.key("item").or(rule.key("key"))?.as_text()?;
    Some(text(id_from(&instance.read(written).first()?.1.to_text()?)))
}

fn to_value(field: &Field) -> Value {
    match field {
        Field::Unset => Value::Table(Vec::new()),
        Field::Bool(flag) => Value::Bool(*flag),
        Field::Number(plain) => number(*plain),
        Field::Untyped { whole, .. } => Value::Int((*whole).into()),
        Field::Text(plain) | Field::Reference(plain) => text(plain),
        Field::Cell(cell) => Value::List(cell.centre().map(number).into()),
        Field::List(_) => Value::List(field.values().into_iter().map(to_value).collect()),
        Field::Table(members) => {
            let set = members.0.iter().filter(|member| *member.1 != Field::Unset);
            Value::Table(set.map(|(name, member)| (name.clone(), to_value(member))).collect())
        }
    }
}
