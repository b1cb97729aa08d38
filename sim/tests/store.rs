//! The store against a plain model, and what its encoder refuses.
#![allow(clippy::disallowed_types)]

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};
use tickwire_sim::internal::{Schema, Store, compact};
use tickwire_sim::{DataError, Table, TableError, Tag, Value};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Holds<T>(T);

impl<T: Clone + PartialEq + Serialize + for<'de> Deserialize<'de> + Send + Sync + 'static> Table for Holds<T> {
    const NAME: &str = "holds";
    type Key = u16;
}

type Blob = Holds<Vec<u8>>;

fn store() -> Store {
    let mut schema = Schema::default();
    schema.add::<Blob>().unwrap();
    Store::new(Arc::new(schema))
}

#[derive(Clone, Debug)]
enum Op {
    Set(u16, usize),
    Grow(u16),
    Fill(u16),
    Remove(u16, u16),
    Seal,
    Rewind(usize),
    Keep(usize),
}

fn op() -> impl Strategy<Value = Op> {
    prop_oneof![
        6 => (0..40_u16, 0..400_usize).prop_map(|(key, length)| Op::Set(key, length)),
        3 => (0..40_u16).prop_map(Op::Grow),
        1 => (0..600_u16).prop_map(Op::Fill),
        3 => (0..600_u16, 1..300_u16).prop_map(|(key, count)| Op::Remove(if count % 2 == 0 { key % 40 } else { key }, count)),
        4 => Just(Op::Seal),
        2 => (0..5_usize).prop_map(Op::Rewind),
        1 => (0..6_usize).prop_map(Op::Keep),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::with_cases(150) })]

    #[test]
    fn the_store_behaves_like_a_stack_of_copies(ops in prop::collection::vec(op(), 1..80)) {
        let (mut store, mut now) = (store(), BTreeMap::<u16, Blob>::new());
        let mut sealed = vec![now.clone()];
        for op in ops {
            match op {
                Op::Set(key, length) => {
                    store.set(key, Holds(vec![length as u8; length]));
                    now.insert(key, Holds(vec![length as u8; length]));
                }
                Op::Grow(key) => {
                    let grow = |blob: &mut Blob| blob.0.extend([7; 60]);
                    prop_assert_eq!(store.edit(key).map(grow), now.get_mut(&key).map(grow));
                }
                Op::Fill(first) => for key in first..first + 300 {
                    store.set(key, Holds(vec![1_u8]));
                    now.insert(key, Holds(vec![1]));
                },
                Op::Remove(first, count) => for key in first..first + count {
                    prop_assert_eq!(store.remove::<Blob>(key), now.remove(&key));
                },
                Op::Seal => {
                    store.seal();
                    sealed.push(now.clone());
                    prop_assert_eq!(store.sum(), store.audit());
                }
                Op::Rewind(ticks) => {
                    prop_assert_eq!(store.rewind(ticks), ticks < sealed.len());
                    if ticks < sealed.len() {
                        sealed.truncate(sealed.len() - ticks);
                        now = sealed.last().unwrap().clone();
                        prop_assert_eq!(store.sum(), store.audit());
                    }
                }
                Op::Keep(ticks) => {
                    store.keep(ticks);
                    sealed.drain(..sealed.len().saturating_sub(ticks + 1));
                }
            }
            prop_assert_eq!((store.count::<Blob>(), store.depth()), (now.len(), sealed.len() - 1));
            prop_assert!(store.iter::<Blob>().eq(now.iter().map(|(key, blob)| (*key, blob))));
            prop_assert!(store.range::<Blob>(20..=400).eq(now.range(20..=400).map(|(key, blob)| (*key, blob))));
        }
    }

    #[test]
    fn whatever_decodes_as_a_value_encodes_and_decodes_again(bytes in prop::collection::vec(0..9_u8, 0..24)) {
        if let Ok(value) = Value::from_bytes(&bytes) {
            prop_assert_eq!(Value::from_bytes(&value.to_bytes()).unwrap().to_bytes(), value.to_bytes());
        }
    }
}

/// The layout that the docs give, written out by hand.
#[test]
fn a_digest_is_plain_blake3_of_the_documented_bytes() {
    let mut store = store();
    store.set(0x0102, Holds(vec![7_u8, 8]));
    store.seal();
    let tag = blake3::hash(b"\x01\0\0\0holds");
    let mut bytes = [&13_u32.to_le_bytes()[..], &tag.as_bytes()[..8], &[2, 1], &[2, 7, 8]].concat();
    bytes.resize(64, 0);
    assert_eq!(store.sum(), *blake3::hash(&bytes).as_bytes());
}

#[test]
fn floats_and_unordered_collections_are_refused_when_the_table_is_added() {
    fn cause<T: Table>() -> DataError {
        match Schema::default().add::<T>() {
            Err(TableError::Unhashable { cause, .. }) => cause,
            other => panic!("{other:?}"),
        }
    }
    assert_eq!(cause::<Holds<f32>>(), DataError::Float);
    assert_eq!(cause::<Holds<Option<Vec<(u8, f64)>>>>(), DataError::Float);
    assert_eq!(cause::<Holds<HashMap<u8, u8>>>(), DataError::Unordered("HashMap"));
    assert_eq!(cause::<Holds<Option<HashSet<u8>>>>(), DataError::Unordered("HashSet"));
    assert_eq!(Schema::default().add::<Holds<BTreeMap<u8, u8>>>(), Ok(()));
}

#[test]
fn two_types_cannot_share_a_table_name() {
    let mut schema = Schema::default();
    schema.add::<Holds<u8>>().unwrap();
    assert_eq!(schema.add::<Holds<u16>>(), Err(TableError::Duplicate("holds")));
}

#[test]
fn the_decoder_trusts_no_length_and_no_depth() {
    assert_eq!(compact::decode::<String>(&[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f]), Err(DataError::Cut));
    assert_eq!(compact::decode::<Vec<()>>(&[0xff, 0xff, 0xff, 0x7f]), Err(DataError::Cut));
    assert!(compact::decode::<Vec<u8>>(&[0x80, 0]).is_err(), "an over-long length");
    assert!(compact::decode::<u8>(&[1, 2]).is_err(), "a trailing byte");
    assert!(Value::from_bytes(&[6, 1].repeat(100_000)).unwrap_err().to_string().contains("nests"));
}

/// These two names pick the same line of the store's directory.
#[test]
fn tables_whose_names_hash_alike_stay_apart() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Named<const N: usize>(u8);
    impl<const N: usize> Table for Named<N> {
        const NAME: &str = ["costarring", "liquid"][N];
        type Key = u8;
    }
    assert_eq!(Tag::new(Named::<0>::NAME), Tag::new(Named::<1>::NAME));
    let mut schema = Schema::default();
    schema.add::<Named<0>>().and_then(|()| schema.add::<Named<1>>()).unwrap();
    let mut store = Store::new(Arc::new(schema));
    store.set(1, Named::<0>(10));
    store.seal();
    store.set(2, Named::<1>(20));
    assert_eq!(store.remove(2), Some(Named::<1>(20)));
    store.seal();
    assert_eq!((store.get(1), store.get::<Named<1>>(1)), (Some(&Named::<0>(10)), None));
    assert_eq!(store.sum(), store.audit());
}
