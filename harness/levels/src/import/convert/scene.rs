//! Every room and entity with its id and its rule.

use std::borrow::Cow;
use std::collections::BTreeSet;

use tickwire_sim::Value;
use tickwire_sim::limits::PROPS;

use super::earlier::Earlier;
use super::ids::IdAllocator;
use super::layout::Layout;
use crate::collect::CollectOrdered;
use crate::import::geometry::Scale;
use crate::import::mapping::{Mapping, Role, RoomIds, Rule};
use crate::import::model::{Entity, Field, Project, Room, SkipLog, folded, is_same};
use crate::import::template::{Template, field_references, refers_to};
use crate::import::tiles::TILE_BITS;

pub(super) struct Scene<'a> {
    pub(super) mapping: &'a Mapping,
    pub(super) rooms: Vec<SceneRoom<'a>>,
    /// Room by room, in the order drawn.
    pub(super) instances: Vec<Instance<'a>>,
}

pub(super) struct SceneRoom<'a> {
    pub(super) id: String,
    pub(super) source: &'a Room,
    pub(super) scale: Scale,
    pub(super) instances: std::ops::Range<usize>,
}

#[derive(Clone)]
pub(super) struct Instance<'a> {
    pub(super) room: usize,
    pub(super) entity: Cow<'a, Entity>,
    pub(super) rule: Option<&'a Rule>,
    /// Its id, if it is a prop.
    pub(super) id: Option<String>,
    /// Whether it is the door that locks the passage before it.
    pub(super) is_gate: bool,
    /// Keys whose values the compiler has refused.
    pub(super) dropped: BTreeSet<String>,
}

impl Instance<'_> {
    /// The door that stands on a passage whose `key` is set.
    fn gate(&self) -> Option<Self> {
        let rule = self.rule?.gate.as_deref()?;
        self.read(rule.key("key").and_then(Value::as_text)?).first()?;
        Some(Self { rule: Some(rule), is_gate: true, ..self.clone() })
    }

    pub(super) fn role(&self) -> Option<Role> {
        self.rule.map(|rule| rule.role)
    }

    pub(super) fn kind(&self) -> Option<&'static str> {
        if let Role::Prop(kind) = self.role()? { Some(kind) } else { None }
    }

    pub(super) fn is_passage(&self) -> bool {
        matches!(self.kind(), Some("portal" | "teleporter"))
    }

    /// The values that a field reference stands for, each with its field's name.
    pub(super) fn values(&self, reference: &str) -> Vec<(String, Field)> {
        let Entity { fields, name, class, .. } = &*self.entity;
        let found = |fields: &crate::import::model::Fields| -> Vec<(String, Field)> {
            let all = fields
                .0
                .iter()
                .filter(|field| reference.ends_with('*') && refers_to(reference, field.0))
                .map(|(name, field)| (&**name, field));
            let all = all.chain(fields.get(reference).map(|field| (reference, field)));
            all.flat_map(|(name, field)| field.values().into_iter().map(move |value| (name.into(), value.clone())))
                .collect()
        };
        let mut values = found(fields);
        let own = [("name", name), ("class", class)]
            .into_iter()
            .filter(|own| values.is_empty() && is_same(own.0, reference) && !own.1.is_empty());
        values.extend(own.map(|(name, text)| (name.into(), Field::text(text))).collect::<Vec<_>>());
        if values.is_empty() { self.rule.map(|rule| found(&rule.defaults)).unwrap_or_default() } else { values }
    }

    /// What a mapping's text stands for. Text that joins in an unset field stands for nothing.
    pub(super) fn read(&self, text: &str) -> Vec<(String, Field)> {
        match Template::parse(text) {
            Template::Field(reference) => self.values(reference),
            Template::Joined(parts) => {
                let part = |(at, &part): (usize, &&str)| {
                    if at % 2 == 0 { Some(part.into()) } else { self.values(part).first()?.1.to_text() }
                };
                let joined: Option<String> = parts.iter().enumerate().map(part).collect();
                joined.map(|text| (String::new(), Field::Text(text))).into_iter().collect()
            }
        }
    }
}

impl<'a> Scene<'a> {
    pub(super) fn new(
        project: &'a Project,
        mapping: &'a Mapping,
        earlier: &Earlier,
        Layout { pixels_per_metre, room_ids, shifts }: &Layout,
        skip_log: &mut SkipLog,
    ) -> Result<Self, String> {
        let mut scene = Self { mapping, rooms: Vec::new(), instances: Vec::new() };
        let mut names = BTreeSet::new();
        let mut prop_ids = IdAllocator::default();
        for (room, (source, id)) in project.rooms.iter().zip(room_ids.iter().cloned()).enumerate() {
            if !names.insert((&source.world_name, folded(&source.name))) && mapping.room_ids == RoomIds::Name {
                skip_log.add(format_args!("map `{}`: another has that name, so one is numbered", source.name));
            }
            let first = scene.instances.len();
            let entities = source.entities.iter().map(|entity| (Cow::Borrowed(entity), mapping.rule_for(entity)));
            for (entity, rule) in entities.chain(tile_entities(source, mapping)) {
                let instance = Instance { room, entity, rule, id: None, is_gate: false, dropped: BTreeSet::new() };
                let gate = instance.gate();
                scene.note_unused_fields(&instance, skip_log);
                scene.instances.extend([instance].into_iter().chain(gate));
                if scene.instances.len() > PROPS {
                    return Err(format!("it has more than {PROPS} entities"));
                }
            }
            let [east, north] = shifts.get(&id).copied().unwrap_or_default();
            let scale = Scale {
                pixels_per_metre: *pixels_per_metre,
                origin: [-east, source.size[1] + north],
                is_side_on: mapping.side_on,
            };
            let room = SceneRoom { id, source, scale, instances: first..scene.instances.len() };
            prop_ids.name_props(&room, &mut scene.instances[first..], earlier, skip_log);
            scene.rooms.push(room);
        }
        Ok(scene)
    }

    fn note_unused_fields(&self, instance: &Instance<'_>, skip_log: &mut SkipLog) {
        let Some(rule) = instance.rule.filter(|rule| rule.role != Role::Skip) else { return };
        let used = rule.all_keys().flat_map(|key| field_references(&key.1)).chain(rule.when.iter().map(|key| &*key.0));
        let used: Vec<&str> = used.chain(self.mapping.class_field.as_deref()).collect();
        for (name, field) in &instance.entity.fields.0 {
            if !field.values().is_empty() && !used.iter().any(|reference| refers_to(reference, name)) {
                skip_log.add(format_args!("field `{name}` of `{}`: not mapped", rule.name));
            }
        }
        if instance.kind().is_some() && instance.entity.outline.is_some() {
            skip_log.add(format_args!("shape of `{}`: a prop is the upright box around it", rule.name));
        }
    }

    pub(super) fn name(&self, instance: usize) -> &str {
        self.mapping.names(&self.instances[instance].entity).next().unwrap_or_default()
    }

    /// What a designer can find an entity by.
    pub(super) fn describe(&self, instance: usize) -> String {
        format!("{} ({})", self.name(instance), self.instances[instance].entity.origin)
    }
}

/// The cells whose tiles the mapping makes props or spawn points of.
fn tile_entities<'a>(
    room: &'a Room,
    mapping: &'a Mapping,
) -> impl Iterator<Item = (Cow<'a, Entity>, Option<&'a Rule>)> {
    room.grids.iter().filter(|grid| !grid.tile_defs.is_empty()).flat_map(move |grid| {
        let placed = |value| {
            let tile = grid.tile_defs.get(&value)?;
            Some((
                value,
                (tile, mapping.rule_for_tile(tile).filter(|rule| matches!(rule.role, Role::Prop(_) | Role::Spawn))?),
            ))
        };
        let wanted = grid.tile_counts().into_keys().filter_map(placed).collect_map();
        grid.filled().filter_map(move |(place @ [column, row], cell)| {
            let &(tile, rule) = wanted.get(&(cell & TILE_BITS))?;
            let entity = Entity {
                tag: format!("{column}_{row}"),
                origin: format!("tile {column}, {row}"),
                class: tile.classes.iter().find(|class| is_same(class, &rule.name)).cloned().unwrap_or_default(),
                layer: grid.layer.clone(),
                bounds: grid.layout.rect(place),
                fields: tile.fields.clone(),
                ..Entity::default()
            };
            Some((Cow::Owned(entity), Some(rule)))
        })
    })
}
