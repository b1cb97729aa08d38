//! The ids of rooms and props.
//!
//! A prop's id is its kind and what the editor knows the entity by, so it does not change when anything is moved,
//! renamed, added or deleted.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::{Id, Value};

use super::earlier::Earlier;
use super::scene::{Instance, SceneRoom};
use crate::import::mapping::{Role, RoomIds};
use crate::import::model::{Project, SkipLog, short_tag};

/// Text as an id that the compiler takes.
pub(super) fn id_from(text: &str) -> String {
    let id = Id::from(text.trim().trim_start_matches('#')).replace(char::is_control, "_");
    id[..id.floor_char_boundary(100)].trim().into()
}

/// Ids already given, each with how many have asked for it.
#[derive(Default)]
pub(super) struct IdAllocator(BTreeMap<String, usize>);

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

    /// Gives each of a room's props its id.
    pub(super) fn name_props(
        &mut self,
        room: &SceneRoom<'_>,
        instances: &mut [Instance<'_>],
        earlier: &Earlier,
        skip_log: &mut SkipLog,
    ) {
        let is_scoped = earlier.had_scoped_ids(&room.id).unwrap_or(room.source.shares_tags);
        let scope = if is_scoped { format!("{}.", room.id) } else { String::new() };
        let mut unnamed = Vec::new();
        for instance in instances {
            let Some((rule, Role::Prop(kind))) = instance.rule.zip(instance.role()) else { continue };
            let given =
                rule.key("id").and_then(Value::as_text).and_then(|text| instance.read(text).first()?.1.to_text());
            let given = given.map(|id| id_from(&id)).filter(|id| !id.is_empty());
            let stem = format!("{scope}{kind}.");
            // One that is known only by its place has another when its map grows.
            if given.is_none() && instance.entity.key.is_empty() {
                let there =
                    earlier.ids_at(&room.id, kind, room.scale.metres(room.scale.anchor(&instance.entity.bounds)));
                let free =
                    there.iter().find(|id| id.starts_with(&stem) && id.contains('_') && !self.0.contains_key(*id));
                if let Some(id) = free {
                    instance.id = Some(self.claim(id, skip_log));
                    continue;
                }
            }
            let wanted = given.unwrap_or_else(|| stem + &instance.entity.tag);
            unnamed.push((instance, wanted));
        }
        for (instance, wanted) in unnamed {
            instance.id = Some(self.claim(&wanted, skip_log));
        }
    }
}

pub(super) fn room_ids(project: &Project, style: RoomIds) -> Vec<String> {
    let mut worlds_with = BTreeMap::<String, BTreeSet<&str>>::new();
    for room in &project.rooms {
        worlds_with.entry(id_from(&room.name)).or_default().insert(&room.world_name);
    }
    let mut taken = IdAllocator::default();
    let skip_log = &mut SkipLog::default();
    let mut ids = Vec::new();
    for room in &project.rooms {
        // Namesakes in several worlds all take their world's name, so that none inherits the id that another had.
        let name = match id_from(&room.name) {
            _ if style == RoomIds::Iid && !room.key.contains('/') => format!("room.{}", short_tag(&room.key)),
            name if worlds_with[&name].len() > 1 => id_from(&format!("{}.{name}", room.world_name)),
            name => name,
        };
        ids.push(
            taken.claim(&if name.is_empty() { "room".into() } else { name.replace([' ', '#', '"'], "_") }, skip_log),
        );
    }
    ids
}
