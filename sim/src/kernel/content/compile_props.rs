//! Compiles a level's props: the keys that all have, each kind's own, the wires, and the indexes by place.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::num::NonZeroU32;

use hashbrown::HashMap;

use super::canonical::{Canonical, check_nothing_lost, from_canonical, to_canonical};
use super::compile::top;
use super::ids::Ids;
use super::lists::{List, written_id};
use super::{
    Activation, Check, CompiledProp, Content, Grid, KindSchema, LevelSchema, Prompt, PropDef, Settings, Traits, Wire,
};
use crate::kernel::data::{
    ALL_OTHER_KEYS, AnyValue, Id, Path, Problem, PropId, Reading, Ref, RoomId, Step, Tag, Value, did_you_mean, sort_by,
    sort_by_key, without_defaults,
};
use crate::kernel::num::{Fx, Vec3};
use crate::kernel::store::{FastHash, Owner};

/// A prop's id: the one written, or `kind@room:x,y`, with `,z` when that is not zero.
pub fn prop_id(entry: &Value, first_room: &str) -> Result<String, String> {
    if entry.get("id").is_some() || !matches!(entry, Value::Table(_)) {
        return written_id(entry);
    }
    let word = |key: &str, otherwise: &str| Id::fold(entry.get(key).and_then(Value::as_text).unwrap_or(otherwise));
    let Vec3 { x, y, z } = entry.get("at").and_then(|at| at.read().ok()).unwrap_or_default();
    let height = if z == Fx::ZERO { String::new() } else { format!(",{z}") };
    Ok(format!("{}@{}:{x},{y}{height}", word("kind", "prop"), word("room", first_room)))
}

/// The part of a table whose keys are `wanted`.
fn keys_of(table: &Value, wanted: &dyn Fn(&str) -> bool) -> Value {
    Value::Table(table.entries().iter().filter(|entry| wanted(&entry.0)).cloned().collect())
}

pub(super) struct PropReader<'a> {
    reading: &'a Reading<'a>,
    kinds: &'a [KindSchema],
    ids: &'a Ids,
    rooms: usize,
    props: Vec<CompiledProp>,
    settings: Vec<Settings>,
    /// Where the settings already are of a prop whose kind and own keys have these bytes.
    shared: HashMap<Vec<u8>, u32, FastHash>,
    /// The canonical form of each of those, while a level is read as it was written.
    own_keys: Vec<Value>,
    /// The bytes of the prop at hand, for `shared`.
    bytes: Vec<u8>,
    default_def: Value,
    wires: Vec<(u16, Wire)>,
    prompts: Vec<Prompt>,
}

impl<'a> PropReader<'a> {
    pub(super) fn new(reading: &'a Reading<'a>, schema: &'a LevelSchema, ids: &'a Ids, rooms: usize) -> Self {
        let kinds = &schema.kinds;
        let settings = kinds.iter().map(|kind| (kind.settings.default)()).collect();
        Self {
            reading,
            kinds,
            ids,
            rooms,
            props: Vec::new(),
            settings,
            shared: HashMap::default(),
            own_keys: alloc::vec![Value::Null; kinds.len()],
            bytes: Vec::new(),
            default_def: PropDef::default().describe(ids).unwrap_or_default(),
            wires: Vec::new(),
            prompts: alloc::vec![Prompt::default()],
        }
    }

    /// Reads the next prop in order of id, and says whether it could.
    pub(super) fn read(&mut self, path: &Path, entry: &Value, canonical: Option<&mut Canonical>) -> bool {
        let placed = self.try_read(path, entry, canonical);
        self.props.push(placed.unwrap_or_else(|| CompiledProp::bare(0, &Traits::LOGIC)));
        placed.is_some()
    }

    fn fault(&self, path: &Path, key: &str, message: impl core::fmt::Display) {
        self.reading.report(Problem::error(path.clone().key(key), message));
    }

    fn kind_of(&self, path: &Path, entry: &Value) -> Option<u16> {
        let names = || self.kinds.iter().map(|kind| kind.name);
        let Some(written) = entry.get("kind") else {
            self.fault(path, "kind", format_args!("the key `kind` is missing{}", did_you_mean("", names())));
            return None;
        };
        let text = written.as_text()?.trim_ascii();
        let found = names().position(|name| name.eq_ignore_ascii_case(text));
        if found.is_none() {
            let written = Id::fold(text);
            let meant = self
                .kinds
                .iter()
                .find(|kind| kind.also_called.contains(&&*written))
                .map_or(&*written, |kind| kind.name);
            self.fault(path, "kind", format_args!("unknown kind `{written}`{}", did_you_mean(meant, names())));
        }
        found.map(|index| index as u16)
    }

    fn try_read(&mut self, path: &Path, entry: &Value, canonical: Option<&mut Canonical>) -> Option<CompiledProp> {
        let kind = self.kind_of(path, entry);
        let schema = kind.map(|kind| &self.kinds[usize::from(kind)]);
        let def: Option<PropDef> = match schema {
            Some(schema) if !schema.common_keys_taken.is_empty() => {
                self.reading.read(path, &keys_of(entry, &|key| schema.is_common_key(key)))
            }
            _ => self.reading.read_sharing(path, entry, ALL_OTHER_KEYS),
        };
        let kind = kind?;
        let schema = schema?;
        let settings = self.share_settings(path, entry, kind, canonical.is_some())?;
        let mut def = def?;

        let mut placed = CompiledProp { settings, ..self.place(path, &def, kind) };
        let prompt = Prompt {
            name: def.name.clone().filter(|name| !name.trim().is_empty()),
            label: def.label.clone(),
            priority: def.priority,
            input: def.input,
            range: def.range,
        };
        if prompt != Prompt::default() {
            placed.prompt = self.prompts.len() as u32;
            self.prompts.push(prompt);
        }
        placed.first_wire = self.wires.len() as u32;
        let own_ports = (schema.ports)(&self.settings[settings as usize]);
        for (wires, port) in [&def.outputs[..], &def.on_empty[..]].into_iter().chain(own_ports).zip(0..) {
            self.wires.extend(wires.iter().map(|wire| (port, wire.clone())));
        }
        placed.wire_count = self.wires.len() as u32 - placed.first_wire;

        if let Some(canonical) = canonical {
            def.id = self.ids.props.get(self.props.len()).map(String::from);
            def.kind = schema.name.into();
            def.room = Some(Ref::found(placed.room)).filter(|_| self.rooms > 1 && placed.has_place);
            def.size = Some(placed.size).filter(|&size| size != schema.traits.size && schema.is_common_key("size"));
            def.activation = Some(placed.activation).filter(|&activation| activation != schema.traits.activation);
            let common = without_defaults(def.describe(self.ids).ok()?, &self.default_def);
            let own_keys = self.own_keys[settings as usize].entries().iter().filter(|own| common.get(&own.0).is_none());
            Value::write_table(&mut common.entries().iter().chain(own_keys), canonical.push("prop"));
        }
        Some(placed)
    }

    /// Where a prop's settings are kept. They are read only if no earlier prop has the same.
    fn share_settings(&mut self, path: &Path, entry: &Value, kind: u16, is_written: bool) -> Option<u32> {
        let of_kind = &self.kinds[usize::from(kind)];
        self.bytes.clear();
        self.bytes.extend(kind.to_le_bytes());
        Value::write_table(&mut entry.entries().iter().filter(|own| of_kind.has_key(&own.0)), &mut self.bytes);
        if let Some(&known) = self.shared.get(&self.bytes) {
            return Some(known);
        }
        let own_keys = keys_of(entry, &|key| of_kind.has_key(key));
        let settings = if is_written {
            self.read_written_settings(path, entry, &own_keys, of_kind)?
        } else {
            from_canonical(&of_kind.settings, self.reading, path, &own_keys)?
        };
        self.settings.push(settings);
        Some(*self.shared.entry(self.bytes.clone()).or_insert(self.settings.len() as u32 - 1))
    }

    /// Also notes their canonical form.
    fn read_written_settings(
        &mut self,
        path: &Path,
        entry: &Value,
        own_keys: &Value,
        kind: &KindSchema,
    ) -> Option<Settings> {
        let settings = (kind.settings.read)(self.reading, path, entry, PropDef::KEYS)?;
        if kind.owner == Owner::Game {
            check_nothing_lost(&kind.settings, self.reading, path, own_keys, &settings);
        }
        let canonical = to_canonical(&kind.settings, &settings, self.ids);
        self.own_keys.push(canonical.map_err(|cause| self.reading.report(Problem::error(path.clone(), cause))).ok()?);
        Some(settings)
    }

    fn place(&self, path: &Path, def: &PropDef, kind: u16) -> CompiledProp {
        let KindSchema { name, traits, .. } = &self.kinds[usize::from(kind)];
        let activation = def.activation.unwrap_or(traits.activation);
        let needs_place = traits.needs_place || activation != Activation::Indirect;
        if def.at.is_none() && needs_place && !def.template {
            self.fault(path, "at", format_args!("this {name} needs a position: add `at = [x, y]`"));
        }
        if def.at.is_some() && def.room.is_none() && self.rooms > 1 {
            self.fault(path, "room", "the level has several rooms, so this prop needs `room`");
        }
        if def.charges == Some(0) {
            self.fault(path, "charges", "`charges` must be at least 1; leave it out for no limit");
        }
        let bare = CompiledProp::bare(kind, traits);
        let fallback =
            if activation == Activation::Trigger && bare.size == Vec3::ZERO { Traits::TRIGGER } else { *traits };
        let size = def.size.unwrap_or(fallback.size);
        CompiledProp {
            at: def.at.unwrap_or_default(),
            size: Vec3 { z: if size.z == Fx::ZERO { fallback.size.z } else { size.z }, ..size },
            room: def.room.as_ref().filter(|_| def.at.is_some()).map_or(RoomId(0), Ref::get),
            charges: def.charges.and_then(NonZeroU32::new),
            activation,
            enabled: def.enabled,
            template: def.template,
            has_place: def.at.is_some(),
            ..bare
        }
    }

    pub(super) fn finish(self, content: &mut Content) {
        let Self { kinds, rooms, mut props, settings, mut wires, prompts, .. } = self;
        content.prompts = prompts;
        content.bare_props = kinds
            .iter()
            .zip(0..)
            .map(|(kind, at)| (Tag::new(kind.name), CompiledProp::bare(at, &kind.traits)))
            .collect();
        sort_by_key(&mut content.bare_props, |bare| bare.0);
        let kind = |prop: &CompiledProp| &kinds[usize::from(prop.kind)];
        let grid = |wanted: &dyn Fn(&CompiledProp) -> bool| {
            let present = props.iter().zip(0..).filter(|(prop, _)| prop.has_place && !prop.template && wanted(prop));
            Grid::new(rooms, present.map(|(prop, index)| (index, prop.room, prop.bounds())))
                .with_piles(&|index| props[index as usize].bounds())
        };
        content.grids.props = grid(&|_| true);
        content.grids.blockers = grid(&|prop| kind(prop).traits.may_block);
        content.grids.triggers = grid(&|prop| prop.activation == Activation::Trigger);
        let loose = props.iter().filter(|prop| prop.template || prop.moves).map(|prop| prop.size);
        let sizes = loose.chain(kinds.iter().map(|kind| kind.traits.size));
        content.grids.tallest_loose = sizes.clone().map(|size| size.z).max().unwrap_or_default();
        content.grids.widest_loose = sizes.map(|size| size.x.max(size.y)).max().unwrap_or_default();

        content.extents = alloc::vec![None; rooms];
        let hulls = content.hulls.iter().map(|(room, hull)| (*room, hull.bounds()));
        let placed = props.iter().filter(|prop| prop.has_place).map(|prop| (prop.room, prop.bounds()));
        for (room, bounds) in content.solids.iter().copied().chain(hulls).chain(placed) {
            let extent = &mut content.extents[room.index()];
            *extent = Some(extent.map_or(bounds, |all| all.joined(&bounds)));
        }

        for (prop, id) in props.iter().zip((0..).map(PropId)) {
            let traits = &kind(prop).traits;
            if prop.has_place && !prop.template {
                content.passages.extend(traits.is_passage.then_some((prop.room, id)));
                content.carriers.extend((traits.may_block && prop.moves && !prop.is_body).then_some((prop.room, id)));
            }
            let feeding = wires[prop.wires()].iter().filter(|(_, wire)| wire.action.feeds());
            content.sources.extend(feeding.map(|(_, wire)| (wire.to.get(), id)));
            if !prop.template && (kind(prop).starts)(&settings[prop.settings as usize]) {
                content.starters.push(id);
            }
        }
        sort_by(&mut content.sources, Ord::cmp);
        content.sources.dedup();
        sort_by(&mut content.passages, Ord::cmp);
        sort_by(&mut content.carriers, Ord::cmp);
        props.shrink_to_fit();
        wires.shrink_to_fit();
        content.props = props;
        content.settings = settings;
        content.wires = wires;
    }
}

pub(super) fn check_props(
    content: &Content,
    schema: &LevelSchema,
    list: &List<'_>,
    readable: &[bool],
    problems: &mut Vec<Problem>,
) {
    let entries = list.places.iter().zip(content.props()).zip(&content.props).zip(readable);
    let mut check = Check { content, path: top("prop").index(0), problems };
    for ((&place, id), prop) in entries.filter_map(|(entry, &readable)| readable.then_some(entry)) {
        check.path.0[1] = Step::Index(place);
        check.point("at", prop.at);
        check.length("range", content.prompts[prop.prompt as usize].range.unwrap_or_default());
        for side in [prop.size.x, prop.size.y, prop.size.z] {
            check.length("size", side);
        }
        let wires = &content.wires[prop.wires()];
        if prop.charges.is_none() && wires.iter().any(|(port, _)| *port == 1) {
            check.warn("on_empty", "this never fires, because the prop has no `charges`");
        }
        if wires.iter().any(|(_, wire)| wire.times == Some(0)) {
            check.error("", "a wire's `times` must be at least 1; leave it out for no limit");
        }
        (schema.kinds[usize::from(prop.kind)].check)(&content.settings[prop.settings as usize], id, &mut check);
    }
}
