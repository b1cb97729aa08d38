//! Every room and entity with its id and its rule.
//!
//! A prop's id is its kind and what the editor knows the entity by, so it does not change when anything is moved,
//! renamed, added or deleted.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::limits::PROPS;
use tickwire_sim::{Id, Value};

use crate::collect::CollectOrdered;
use crate::import::geometry::Scale;
use crate::import::mapping::{Mapping, Role, RoomIds, Rule};
use crate::import::model::{Entity, Field, Project, Room, SkipLog, TILE_BITS, is_same, short_tag};
use crate::import::template::{Template, field_references, refers_to};

pub(super) struct Scene<'a> {
    pub(super) project: &'a Project,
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

pub(super) struct Instance<'a> {
    pub(super) room: usize,
    pub(super) entity: Cow<'a, Entity>,
    pub(super) rule: Option<&'a Rule>,
    /// Its id, if it is a prop.
    pub(super) id: Option<String>,
    /// Keys whose values the compiler has refused.
    pub(super) dropped: BTreeSet<String>,
}

/// Text as an id that the compiler takes.
pub(super) fn id_from(text: &str) -> String {
    let id = Id::from(text.trim().trim_start_matches('#')).replace(char::is_control, "_");
    id[..id.floor_char_boundary(100)].trim().into()
}

/// Ids already given, each with how many have asked for it.
#[derive(Default)]
struct IdAllocator(BTreeMap<String, usize>);

impl IdAllocator {
    fn claim(&mut self, wanted: &str, skip_log: &mut SkipLog) -> String {
        let mut id = wanted.to_owned();
        while self.0.contains_key(&id) {
            let count = self.0.entry(wanted.into()).or_default();
            *count += 1;
            id = format!("{wanted}.{count}");
        }
        if id != wanted {
            skip_log.add(format_args!("id `{wanted}`: it is taken, so a number is added"));
        }
        self.0.insert(id.clone(), 1);
        id
    }
}

impl Instance<'_> {
    pub(super) fn role(&self) -> Option<Role> {
        self.rule.map(|rule| rule.role)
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
    pub(super) fn new(project: &'a Project, mapping: &'a Mapping, skip_log: &mut SkipLog) -> Result<Self, String> {
        let pixels_per_metre = mapping.pixels_per_metre.unwrap_or(project.rooms[0].cell);
        let mut scene = Self { project, mapping, rooms: Vec::new(), instances: Vec::new() };
        let mut room_ids = IdAllocator::default();
        let mut prop_ids = IdAllocator::default();
        let mut worlds_with = BTreeMap::<String, BTreeSet<&str>>::new();
        for room in project.rooms.iter() {
            worlds_with.entry(id_from(&room.name)).or_default().insert(&room.world_name);
        }
        for (room, source) in project.rooms.iter().enumerate() {
            let has_iid = mapping.room_ids == RoomIds::Iid && !source.key.contains('/');
            // Namesakes in several worlds all take their world's name, so that none inherits the id that another had.
            let name = match id_from(&source.name) {
                _ if has_iid => format!("room.{}", short_tag(&source.key)),
                name if worlds_with[&name].len() > 1 => id_from(&format!("{}.{name}", source.world_name)),
                name => name,
            };
            let id = room_ids
                .claim(&if name.is_empty() { "room".into() } else { name.replace([' ', '#', '"'], "_") }, skip_log);
            let first = scene.instances.len();
            let entities = source.entities.iter().map(|entity| (Cow::Borrowed(entity), mapping.rule_for(entity)));
            for (entity, rule) in entities.chain(tile_entities(source, mapping)) {
                let mut instance = Instance { room, entity, rule, id: None, dropped: BTreeSet::new() };
                if let Some((rule, Role::Prop(kind))) = rule.zip(instance.role()) {
                    let given = rule
                        .key("id")
                        .and_then(Value::as_text)
                        .and_then(|text| instance.read(text).first()?.1.to_text());
                    let scope = if source.shares_tags { format!("{id}.") } else { String::new() };
                    let given = given.map(|id| id_from(&id)).filter(|id| !id.is_empty());
                    instance.id =
                        Some(prop_ids.claim(
                            &given.unwrap_or_else(|| format!("{scope}{kind}.{}", instance.entity.tag)),
                            skip_log,
                        ));
                }
                scene.note_unused_fields(&instance, skip_log);
                scene.instances.push(instance);
                if scene.instances.len() > PROPS {
                    return Err(format!("it has more than {PROPS} entities"));
                }
            }
            let scale = Scale { pixels_per_metre, height: source.size[1] };
            scene.rooms.push(SceneRoom { id, source, scale, instances: first..scene.instances.len() });
        }
        Ok(scene)
    }

    fn note_unused_fields(&self, instance: &Instance<'_>, skip_log: &mut SkipLog) {
        let Some(rule) = instance.rule.filter(|rule| rule.role != Role::Skip) else { return };
        let used = rule.keys.iter().flat_map(|key| field_references(&key.1)).chain(rule.when.iter().map(|key| &*key.0));
        let used: Vec<&str> = used.chain(self.mapping.class_field.as_deref()).collect();
        for (name, field) in &instance.entity.fields.0 {
            if !field.values().is_empty() && !used.iter().any(|reference| refers_to(reference, name)) {
                skip_log.add(format_args!("field `{name}` of `{}`: not mapped", rule.name));
            }
        }
        if instance.id.is_some() && instance.entity.outline.is_some() {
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
                class: tile.class.clone(),
                layer: grid.layer.clone(),
                bounds: grid.layout.rect(place),
                fields: tile.fields.clone(),
                ..Entity::default()
            };
            Some((Cow::Owned(entity), Some(rule)))
        })
    })
}
