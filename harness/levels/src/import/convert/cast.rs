//! Every room and entity with its id and its rule.
//!
//! A prop's id is its kind and what the editor knows the entity by, so it does not change when anything is moved,
//! renamed, added or deleted.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::limits::PROPS;
use tickwire_sim::{Id, Value};

use crate::import::geometry::Scale;
use crate::import::mapping::{Mapping, Role, RoomIds, Rule};
use crate::import::model::{Entity, Field, Notes, Project, Room, TILE_BITS, is_same, short_tag};
use crate::import::template::{Text, covers, mentioned};

pub(super) struct Cast<'a> {
    pub(super) project: &'a Project,
    pub(super) mapping: &'a Mapping,
    pub(super) rooms: Vec<Stage<'a>>,
    /// Room by room, in the order drawn.
    pub(super) pieces: Vec<Piece<'a>>,
}

pub(super) struct Stage<'a> {
    pub(super) id: String,
    pub(super) drawn: &'a Room,
    pub(super) scale: Scale,
    pub(super) pieces: std::ops::Range<usize>,
}

pub(super) struct Piece<'a> {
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
struct Taken(BTreeMap<String, usize>);

impl Taken {
    fn claim(&mut self, wanted: &str, notes: &mut Notes) -> String {
        let mut id = wanted.to_owned();
        while self.0.contains_key(&id) {
            let count = self.0.entry(wanted.into()).or_default();
            *count += 1;
            id = format!("{wanted}.{count}");
        }
        if id != wanted {
            notes.add(format_args!("id `{wanted}`: it is taken, so a number is added"));
        }
        self.0.insert(id.clone(), 1);
        id
    }
}

impl Piece<'_> {
    pub(super) fn role(&self) -> Option<Role> {
        self.rule.map(|rule| rule.role)
    }

    /// The values that a mention stands for, each with its field's name.
    pub(super) fn values(&self, mention: &str) -> Vec<(String, Field)> {
        let Entity { fields, name, class, .. } = &*self.entity;
        let found = |fields: &crate::import::model::Fields| -> Vec<(String, Field)> {
            let all = fields
                .0
                .iter()
                .filter(|field| mention.ends_with('*') && covers(mention, field.0))
                .map(|(name, field)| (&**name, field));
            let all = all.chain(fields.get(mention).map(|field| (mention, field)));
            all.flat_map(|(name, field)| field.values().into_iter().map(move |value| (name.into(), value.clone())))
                .collect()
        };
        let mut values = found(fields);
        let own = [("name", name), ("class", class)]
            .into_iter()
            .filter(|own| values.is_empty() && is_same(own.0, mention) && !own.1.is_empty());
        values.extend(own.map(|(name, text)| (name.into(), Field::text(text))).collect::<Vec<_>>());
        if values.is_empty() { self.rule.map(|rule| found(&rule.defaults)).unwrap_or_default() } else { values }
    }

    /// What a mapping's text stands for. Text that joins in an unset field stands for nothing.
    pub(super) fn read(&self, text: &str) -> Vec<(String, Field)> {
        match Text::parse(text) {
            Text::Field(mention) => self.values(mention),
            Text::Joined(parts) => {
                let part = |(at, &part): (usize, &&str)| {
                    if at % 2 == 0 { Some(part.into()) } else { self.values(part).first()?.1.spelled() }
                };
                let joined: Option<String> = parts.iter().enumerate().map(part).collect();
                joined.map(|text| (String::new(), Field::Text(text))).into_iter().collect()
            }
        }
    }
}

impl<'a> Cast<'a> {
    pub(super) fn new(project: &'a Project, mapping: &'a Mapping, notes: &mut Notes) -> Result<Self, String> {
        let pixels_per_metre = mapping.pixels_per_metre.unwrap_or(project.rooms[0].cell);
        let mut cast = Self { project, mapping, rooms: Vec::new(), pieces: Vec::new() };
        let (mut room_ids, mut prop_ids) = (Taken::default(), Taken::default());
        let mut worlds_with = BTreeMap::<String, BTreeSet<&str>>::new();
        project
            .rooms
            .iter()
            .for_each(|room| _ = worlds_with.entry(id_from(&room.name)).or_default().insert(&room.world_name));
        for (room, drawn) in project.rooms.iter().enumerate() {
            let has_iid = mapping.room_ids == RoomIds::Iid && !drawn.key.contains('/');
            // Namesakes in several worlds all take their world's name, so that none inherits the id that another had.
            let name = match id_from(&drawn.name) {
                _ if has_iid => format!("room.{}", short_tag(&drawn.key)),
                name if worlds_with[&name].len() > 1 => id_from(&format!("{}.{name}", drawn.world_name)),
                name => name,
            };
            let id = room_ids
                .claim(&if name.is_empty() { "room".into() } else { name.replace([' ', '#', '"'], "_") }, notes);
            let first = cast.pieces.len();
            let entities = drawn.entities.iter().map(|entity| (Cow::Borrowed(entity), mapping.rule_for(entity)));
            for (entity, rule) in entities.chain(tile_entities(drawn, mapping)) {
                let mut piece = Piece { room, entity, rule, id: None, dropped: BTreeSet::new() };
                if let Some((rule, Role::Prop(kind))) = rule.zip(piece.role()) {
                    let given =
                        rule.key("id").and_then(Value::as_text).and_then(|text| piece.read(text).first()?.1.spelled());
                    let scope = if drawn.shares_tags { format!("{id}.") } else { String::new() };
                    let given = given.map(|id| id_from(&id)).filter(|id| !id.is_empty());
                    piece.id = Some(
                        prop_ids.claim(&given.unwrap_or_else(|| format!("{scope}{kind}.{}", piece.entity.tag)), notes),
                    );
                }
                cast.note_unused_fields(&piece, notes);
                cast.pieces.push(piece);
                if cast.pieces.len() > PROPS {
                    return Err(format!("it has more than {PROPS} entities"));
                }
            }
            let scale = Scale { pixels_per_metre, height: drawn.size[1] };
            cast.rooms.push(Stage { id, drawn, scale, pieces: first..cast.pieces.len() });
        }
        Ok(cast)
    }

    fn note_unused_fields(&self, piece: &Piece<'_>, notes: &mut Notes) {
        let Some(rule) = piece.rule.filter(|rule| rule.role != Role::Skip) else { return };
        let used = rule.keys.iter().flat_map(|key| mentioned(&key.1)).chain(rule.when.iter().map(|key| &*key.0));
        let used: Vec<&str> = used.chain(self.mapping.class_field.as_deref()).collect();
        for (name, field) in &piece.entity.fields.0 {
            if !field.values().is_empty() && !used.iter().any(|mention| covers(mention, name)) {
                notes.add(format_args!("field `{name}` of `{}`: not mapped", rule.name));
            }
        }
        if piece.id.is_some() && piece.entity.outline.is_some() {
            notes.add(format_args!("shape of `{}`: a prop is the upright box around it", rule.name));
        }
    }

    pub(super) fn name(&self, piece: usize) -> &str {
        self.mapping.names(&self.pieces[piece].entity).next().unwrap_or_default()
    }

    /// What a designer can find an entity by.
    pub(super) fn describe(&self, piece: usize) -> String {
        format!("{} ({})", self.name(piece), self.pieces[piece].entity.origin)
    }
}

/// The cells whose tiles the mapping makes props or spawn points of.
fn tile_entities<'a>(
    room: &'a Room,
    mapping: &'a Mapping,
) -> impl Iterator<Item = (Cow<'a, Entity>, Option<&'a Rule>)> {
    room.grids.iter().filter(|grid| !grid.legend.is_empty()).flat_map(move |grid| {
        let placed = |value| {
            let tile = grid.legend.get(&value)?;
            Some((
                value,
                (tile, mapping.rule_for_tile(tile).filter(|rule| matches!(rule.role, Role::Prop(_) | Role::Spawn))?),
            ))
        };
        let wanted: BTreeMap<u32, _> = grid.census().into_keys().filter_map(placed).collect();
        grid.filled().filter_map(move |(place @ [column, row], cell)| {
            let &(tile, rule) = wanted.get(&(cell & TILE_BITS))?;
            let entity = Entity {
                tag: format!("{column}_{row}"),
                origin: format!("tile {column}, {row}"),
                class: tile.class.clone(),
                layer: grid.layer.clone(),
                bounds: grid.lattice.rect(place),
                fields: tile.fields.clone(),
                ..Entity::default()
            };
            Some((Cow::Owned(entity), Some(rule)))
        })
    })
}
