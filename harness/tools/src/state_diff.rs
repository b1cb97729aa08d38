//! Every way in which two states differ. If their hashes do, the list is never empty.
//!
//! A hash covers the tick, the seed, the level, each table's version and each record's bytes. Records with their field
//! names show most of that, and the snapshots, which can be taken apart without the rules, show the rest. What is not
//! in a record is listed under the record `world`.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tickwire_replay::{Difference, Report};
use tickwire_sim::internal::compact;
use tickwire_sim::{Digest, Record, Tick, Value, Versions, World};

/// The field of a record whose values read alike on both sides, but are stored differently.
pub(crate) const BYTES_FIELD: &str = "(bytes)";
const TABLE_VERSION_FIELD: &str = "(table version)";
const WORLD: &str = "world";

const SNAPSHOT_MAGIC: &[u8] = b"TWSNAP\r\n";
const SNAPSHOT_FORMAT: u32 = 1;

/// One world's state, in both of its forms.
#[derive(Serialize, Deserialize)]
pub(crate) struct State {
    hash: Digest,
    records: Vec<Record>,
    snapshot: Vec<u8>,
}

impl State {
    pub(crate) fn of(world: &World) -> Self {
        Self { hash: world.hash(), records: world.records().unwrap_or_default(), snapshot: world.snapshot() }
    }
}

#[derive(Deserialize)]
struct Header {
    versions: Versions,
    level: Digest,
    tick: Tick,
    seed: u64,
}

/// A snapshot taken apart.
struct Snapshot<'a> {
    header: Header,
    table_versions: BTreeMap<String, u32>,
    /// Each record's table and bytes, with its place in the world's list of records.
    records: BTreeMap<(String, &'a [u8]), usize>,
}

impl<'a> Snapshot<'a> {
    fn read(snapshot: &'a [u8]) -> Option<Self> {
        let mut rest = snapshot.strip_prefix(SNAPSHOT_MAGIC)?.strip_prefix(&SNAPSHOT_FORMAT.to_le_bytes())?;
        let header = compact::take(&mut rest).ok()?;
        let mut table_versions = BTreeMap::new();
        let mut records = BTreeMap::new();
        for _ in 0..compact::take_varint(&mut rest).ok()? {
            let (table, version, count): (String, u32, u32) = compact::take(&mut rest).ok()?;
            for _ in 0..count {
                let length = usize::try_from(compact::take_varint(&mut rest).ok()?).ok()?;
                records.insert((table.clone(), rest.split_off(..length)?), records.len());
            }
            table_versions.insert(table, version);
        }
        Some(Self { header, table_versions, records })
    }
}

/// One difference, unless the two values are the same.
fn difference(table: &str, key: &Value, field: &str, values: [Value; 2]) -> Option<Difference> {
    let [a, b] = values.map(|value| {
        [Record { table: table.into(), key: key.clone(), value: Value::Table(vec![(field.into(), value)]) }]
    });
    Difference::of_states(&a, &b).pop()
}

fn of_world(field: &str, values: [Value; 2]) -> Option<Difference> {
    difference(WORLD, &Value::Null, field, values)
}

pub(crate) fn of_seeds(seeds: [u64; 2]) -> Option<Difference> {
    of_world("seed", seeds.map(|seed| Value::Text(seed.to_string())))
}

fn of_versions(versions: [&Versions; 2]) -> impl Iterator<Item = Difference> {
    let fields = [
        of_world("rules_version", versions.map(|side| Value::Int(side.rules.into()))),
        of_world("game", versions.map(|side| Value::Text(side.game.clone()))),
        of_world("game_version", versions.map(|side| Value::Int(side.game_version.into()))),
    ];
    fields.into_iter().flatten()
}

/// Whether it is in what a world was made from, and not in what it has come to.
#[cfg(feature = "explain")]
pub(crate) fn is_in_setup(difference: &Difference) -> bool {
    let is_worlds = difference.table == WORLD && difference.key == Value::Null && difference.field != "hash";
    is_worlds || difference.field == TABLE_VERSION_FIELD
}

/// The records whose bytes differ, other than those that `named` already has.
fn of_bytes(states: [&State; 2], snapshots: [&Snapshot<'_>; 2], named: &[Difference]) -> Vec<Difference> {
    let named: BTreeSet<_> = named.iter().map(|it| (&*it.table, it.key.to_bytes())).collect();
    let mut unnamed = BTreeMap::<_, (Value, [Vec<String>; 2])>::new();
    for side in 0..2 {
        let own =
            snapshots[side].records.iter().filter(|(stored, _)| !snapshots[1 - side].records.contains_key(stored));
        for ((table, bytes), &place) in own {
            let key = states[side].records.get(place).map_or(Value::Null, |record| record.key.clone());
            let name = (&**table, key.to_bytes());
            if !named.contains(&name) {
                let hex = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                unnamed.entry(name).or_insert((key, Default::default())).1[side].push(hex);
            }
        }
    }
    let listed = unnamed.into_iter().filter_map(|((table, _), (key, sides))| {
        difference(table, &key, BYTES_FIELD, sides.map(|hex| Value::Text(hex.join(" "))))
    });
    listed.collect()
}

fn of_table_versions([a, b]: [&Snapshot<'_>; 2]) -> impl Iterator<Item = Difference> {
    a.table_versions.iter().filter_map(|(table, &ours)| {
        let versions = [ours, *b.table_versions.get(table)?].map(|version| Value::Int(version.into()));
        difference(table, &Value::Null, TABLE_VERSION_FIELD, versions)
    })
}

pub(crate) fn differences(states: [&State; 2]) -> Vec<Difference> {
    let mut found = Difference::of_states(&states[0].records, &states[1].records);
    let snapshots = Snapshot::read(&states[0].snapshot).zip(Snapshot::read(&states[1].snapshot));
    let snapshots = snapshots.as_ref().map(|(a, b)| [a, b]);
    if let Some(snapshots) = snapshots {
        let headers = snapshots.map(|snapshot| &snapshot.header);
        match of_world("level", headers.map(|header| Value::Text(header.level.to_string()))) {
            // Another level numbers its things in another way, so there the bytes say nothing.
            Some(level) => found.push(level),
            None => found.extend(of_bytes(states, snapshots, &found)),
        }
        found.extend(of_table_versions(snapshots));
        let tick = of_world("tick", headers.map(|header| Value::Int(header.tick.into())));
        found.splice(..0, of_seeds(headers.map(|header| header.seed)).into_iter().chain(tick));
    }
    if found.is_empty() {
        // All that a hash covers is the same, so one side's running hash is not that of its own records.
        found.extend(of_world("hash", states.map(|state| Value::Text(state.hash.to_string()))));
    }
    if let Some(snapshots) = snapshots {
        found.extend(of_versions(snapshots.map(|snapshot| &snapshot.header.versions)));
    }
    found
}

/// Every way in which a report's two sides differ.
pub fn report_differences(report: &Report) -> Vec<Difference> {
    let sides = report.sides.each_ref();
    let [a, b] =
        sides.map(|side| State { hash: side.hash, records: side.records.clone(), snapshot: side.snapshot.clone() });
    differences([&a, &b])
}
