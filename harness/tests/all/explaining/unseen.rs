//! States whose hashes differ although their records read alike.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use tickwire_sim::*;

use super::{report_of, testimony, with_report};
use crate::scenario::{EachTick, compile, game};

/// What `diff` says of a report on the next tick of two worlds, the second of which is then changed.
fn diff(a: &World, b: &World, change: impl FnOnce(&mut World)) -> Json {
    let sides = [testimony(a, 0, &[], |_| {}), testimony(b, 1, &[], change)];
    assert_ne!(sides[0].hash, sides[1].hash);
    with_report(&report_of(a, sides)).json(&["diff", "r.twd"], 1)
}

/// The record and the field of the only difference, whose values must differ.
#[track_caller]
fn only(found: &Json) -> [&str; 2] {
    let [it] = &found["differences"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_ne!(it["a"], it["b"]);
    ["record", "field"].map(|key| it[key].as_str().unwrap())
}

/// A world that stores one record on its first tick.
fn storing<T: Table + Sync>(key: T::Key, record: T) -> World {
    let rules = game().table::<T>().system(EachTick(move |ctx: &mut Ctx<'_>| ctx.set(key, record.clone())));
    World::with_seats(compile(&rules.build().unwrap(), "name = 'a'"), 0, 0)
}

#[test]
fn another_seed_tick_or_level_is_named_and_is_different_content() {
    let world = |name: &str, seed| World::with_seats(compile(&Rules::standard(), &format!("name = '{name}'")), seed, 0);
    let mut later = world("a", 0);
    later.step(&[], &[]);
    for (other, field) in [(world("a", 1), "seed"), (later, "tick"), (world("b", 0), "level")] {
        let found = diff(&world("a", 0), &other, |_| {});
        assert_eq!((only(&found), &found["fault"]), (["world", field], &json!("different_content")));
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Note<const VERSION: u32> {
    wait: Duration,
    answer: Option<Option<u8>>,
    counts: BTreeMap<String, u8>,
}

impl<const VERSION: u32> Table for Note<VERSION> {
    const NAME: &str = "note";
    const VERSION: u32 = VERSION;
    type Key = Option<Option<u8>>;
}

#[test]
fn values_and_keys_that_print_alike_are_told_apart_by_their_bytes() {
    let plain = Note::<1>::default;
    let waiting = |time: &str| Note { wait: Value::Text(time.into()).read().unwrap(), ..plain() };
    let counting = |count| Note { counts: [("A".into(), 0), ("a".into(), count)].into(), ..plain() };
    for (a, b) in [
        ((None, waiting("2s")), (None, waiting("120t"))),
        ((None, plain()), (None, Note { answer: Some(None), ..plain() })),
        ((None, plain()), (Some(None), plain())),
        ((None, counting(1)), (None, counting(2))),
    ] {
        assert_eq!(only(&diff(&storing(a.0, a.1), &storing(b.0, b.1), |_| {}))[0], "note");
    }
}

#[test]
fn another_version_of_a_table_is_named() {
    let found = diff(&storing(None, Note::<1>::default()), &storing(None, Note::<2>::default()), |_| {});
    assert_eq!(only(&found), ["note", "(table version)"]);
}

#[test]
fn a_running_hash_that_is_not_its_own_records_is_named() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Leaky(Arc<AtomicU32>);
    impl PartialEq for Leaky {
        fn eq(&self, other: &Self) -> bool {
            self.0.load(Ordering::Relaxed) == other.0.load(Ordering::Relaxed)
        }
    }
    impl Table for Leaky {
        const NAME: &str = "leaky";
        type Key = u8;
    }
    let [a, b] = [1, 2].map(|number| storing(0, Leaky(Arc::new(number.into()))));
    let found = diff(&a, &b, |world| world.get::<Leaky>(0).unwrap().0.store(1, Ordering::Relaxed));
    assert_eq!(only(&found), ["world", "hash"]);
}
