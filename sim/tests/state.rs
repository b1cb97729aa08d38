//! A game's own table, through all that a world does with its store: audits, snapshots, records and changes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};
use tickwire_sim::*;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Cell<const N: usize> {
    value: Arc<AtomicU32>,
}

impl<const N: usize> PartialEq for Cell<N> {
    fn eq(&self, other: &Self) -> bool {
        self.value.load(Ordering::Relaxed) == other.value.load(Ordering::Relaxed)
    }
}

impl<const N: usize> Table for Cell<N> {
    const NAME: &str = ["cell a", "cell b"][N];
    const SAVED: bool = N == 0;
    const TRAVELS: bool = N == 1;
    type Key = u16;
}

fn cell<const N: usize>(value: u32) -> Cell<N> {
    Cell { value: Arc::new(value.into()) }
}

struct EachTick(fn(&mut Ctx<'_>));

impl System for EachTick {
    fn name(&self) -> &'static str {
        "each tick"
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        self.0(ctx);
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Mark(Tick);

impl Table for Mark {
    const NAME: &str = "mark";
    type Key = ActorId;
}

/// A world with no players, after its first tick.
fn world(each_tick: fn(&mut Ctx<'_>)) -> World {
    let rules = Rules::builder("test", 1).table::<Cell<0>>().table::<Cell<1>>().table::<Mark>();
    let content = rules.system(EachTick(each_tick)).build().unwrap().compile(&Level::new("empty")).unwrap();
    let mut world = World::with_seats(content, 1, 0);
    world.step(&[], &[]);
    world
}

fn fill(ctx: &mut Ctx<'_>) {
    for key in 0..20 {
        ctx.set(key, cell::<0>(key.into()));
        ctx.set(key, cell::<1>(key.into()));
    }
}

#[test]
fn slices_of_the_audit_go_round_every_record_in_turn() {
    for (place, slice) in (0..40_u16).flat_map(|place| [1, 3, 20, 40].map(|slice| (place, slice))) {
        let mut world = world(fill);
        (0..120 / slice).for_each(|_| assert_eq!(world.audit_slice(slice), Ok(())));
        let (value, table) = match place {
            0..20 => (&world.get::<Cell<0>>(place).unwrap().value, "cell a"),
            _ => (&world.get::<Cell<1>>(place - 20).unwrap().value, "cell b"),
        };
        value.store(99, Ordering::Relaxed);
        assert_ne!(world.audit(), world.hash());
        let found = (0..50).find_map(|call| Some((call, world.audit_slice(slice).err()?)));
        assert_eq!(found, Some((usize::from(place) / slice, table)), "record {place} in slices of {slice}");
    }
}

#[test]
fn a_range_is_removed_whole_and_nothing_beside_it() {
    let mut world = world(|ctx| match ctx.tick() {
        1 => (0..300).for_each(|key| ctx.set(key * 2, cell::<0>(0))),
        2 => ctx.remove_range::<Cell<0>>(10..=500),
        _ => ctx.remove_range::<Cell<0>>(0..=1),
    });
    let keys = |world: &World| Vec::from_iter(world.iter::<Cell<0>>().map(|row| row.0));
    world.step(&[], &[]);
    assert_eq!(keys(&world), Vec::from_iter((0..10).chain(502..600).step_by(2)));
    world.step(&[], &[]);
    assert_eq!(keys(&world)[..2], [2, 4]);
}

/// A snapshot with the first of some bytes replaced, and its checksum made good.
fn forged(world: &World, old: &[u8], new: &[u8]) -> String {
    let mut bytes = world.snapshot();
    bytes.truncate(bytes.len() - 32);
    let at = bytes.windows(old.len()).position(|there| there == old).unwrap();
    bytes.splice(at..at + old.len(), new.iter().copied());
    let checksum = blake3::hash(&bytes);
    World::restore(world.content().clone(), &[&bytes[..], checksum.as_bytes()].concat()).unwrap_err().to_string()
}

#[test]
fn a_snapshot_is_refused_unless_it_is_the_one_encoding_of_its_state() {
    let world = world(fill);
    let record = |length: u8, key: u8| [length, key, 0, 5, 0, 0, 0];
    for (old, new, cause) in [
        (&record(6, 5)[..], &record(6, 4)[..], "out of order"),
        (&record(6, 5), &record(6, 3), "out of order"),
        (&record(6, 5), &record(7, 5), "not as long as it says"),
        (b"cell b", b"cell a", "tables are out of order"),
        (b"cell b", b"cell c", "no table `cell c`"),
        (b"cell a\x01", b"cell a\x02", "version 2, and this build has 1"),
    ] {
        let message = forged(&world, old, new);
        assert!(message.contains(cause), "{message}");
    }
}

/// As the manual says that a reader can, knowing no table's layout.
#[test]
fn the_hash_can_be_worked_out_from_a_snapshot_alone() {
    use tickwire_sim::internal::compact::{take, take_varint};
    let world = world(fill);
    let snapshot = world.snapshot();
    let rest = &mut &snapshot[12..];
    let (_, level, tick, seed): (Versions, Digest, u64, u64) = take(rest).unwrap();
    let mut sum = [0_u8; 32];
    for _ in 0..take_varint(rest).unwrap() {
        let (name, version, count): (String, u32, u32) = take(rest).unwrap();
        let tag = blake3::hash(&[&version.to_le_bytes(), name.as_bytes()].concat());
        for _ in 0..count {
            let record: Vec<u8> = take(rest).unwrap();
            let mut message = [&(8 + record.len() as u32).to_le_bytes(), &tag.as_bytes()[..8], &record].concat();
            message.resize(message.len().next_multiple_of(64), 0);
            let mut carry = false;
            for (byte, added) in sum.iter_mut().zip(blake3::hash(&message).as_bytes()) {
                (*byte, carry) = byte.carrying_add(*added, carry);
            }
        }
    }
    let whole = [&tick.to_le_bytes()[..], &seed.to_le_bytes(), &level.0, &sum].concat();
    assert_eq!((blake3::hash(&whole).as_bytes(), rest.len()), (&world.hash().0, 32));
}

#[test]
fn each_table_is_saved_and_travels_as_it_says() {
    let world = world(fill);
    let counts = |world: &World| [world.iter::<Cell<0>>().count(), world.iter::<Cell<1>>().count()];
    let (content, mut save) = (world.content().clone(), world.save().unwrap());
    assert_eq!(Vec::from_iter(save.table_versions.clone()), [("cell a".into(), 1)]);
    assert_eq!(counts(&World::load(content.clone(), &save, []).unwrap().world), [20, 0]);
    assert_eq!(counts(&world.travel(world.rules().compile(&Level::new("elsewhere")).unwrap()).unwrap().world), [0, 20]);

    save.records[0].table = "seat".into();
    save.records[1] = Record { value: save.records[3].value.clone(), ..save.records[2].clone() };
    let arrival = World::load(content, &save, []).unwrap();
    let causes = Vec::from_iter(arrival.left_behind.iter().map(|left| left.1.to_string()));
    assert!(causes.len() == 2 && causes[0].contains("not saved") && causes[1].contains("has its key"), "{causes:?}");
    assert_eq!(arrival.world.get(2), Some(&cell::<0>(3)));
}

#[test]
fn a_record_that_waits_is_saved_again_with_its_tables_version() {
    let mut level = Level::new("porch");
    level.props.push(PropDef::of::<props::Switch>("lever", |_| {}).at(1, 0));
    let mut world = World::with_seats(Rules::standard().compile(&level).unwrap(), 1, 1);
    world.step(&[Input::default().with(Command::verb(verbs::USE, world.find_prop("lever").unwrap().id()))], &[]);
    let bare = Rules::standard().compile(&Level::new("porch")).unwrap();
    let again = World::load(bare, &world.save().unwrap(), []).unwrap().world.save().unwrap();
    assert_eq!(again.table_versions.get("switch"), Some(&1));
}

#[test]
fn a_planted_fault_is_part_of_the_last_tick_and_is_found_by_table() {
    let mut world = world(fill);
    let (sound, records) = (world.clone(), world.records().unwrap());
    assert_eq!((records.len(), world.first_difference(&sound)), (40, None));
    for value in [records[0].value.clone(), Value::Null] {
        world.plant_fault(&Record { value, ..records[25].clone() }).unwrap();
        assert_eq!(world.first_difference(&sound), Some("cell b"));
        assert!(world.hash() != sound.hash() && world.hash() == world.audit());
    }
    assert_eq!(world.oldest_tick(), 0);
    world.rewind_to(0).unwrap();
    assert_eq!(world.records().unwrap(), []);
}

#[test]
fn changes_are_listed_unless_they_are_over_four_times_the_most_so_far() {
    let mut world = world(|ctx| {
        let count = [3, 4096, 4 * 4096 + 1, 5][ctx.tick() as usize % 4];
        (0..count).for_each(|npc| ctx.set(ActorId::Npc(npc), Mark(ctx.tick())));
    });
    let listed = |count: u64| Changed::Only((0..count).map(|npc| ActorId::Npc(npc).into()).collect());
    let mut seen = Bookmark::default();
    assert_eq!(world.changed_since(&mut seen), Changed::Everything);
    for expected in [Changed::Everything, listed(5), listed(3), listed(4096), listed(4 * 4096 + 1)] {
        world.step(&[], &[]);
        assert_eq!(world.changed_since(&mut seen), expected);
    }
    world.rewind_to(world.tick() - 1).unwrap();
    assert_eq!(world.changed_since(&mut seen), listed(4 * 4096 + 1));
}

#[test]
fn motion_runs_from_where_an_actor_was_a_tick_ago() {
    let mut world = World::with_seats(Rules::standard().compile(&Level::new("empty")).unwrap(), 1, 2);
    let walk = Input::default().walking(Vec3::flat(Fx::ONE, Fx::ZERO));
    for inputs in [[walk, walk], [walk, Input::default()], [Input::default(), walk], [Input::default(); 2]] {
        let places = |world: &World| [0, 1].map(|player| world.actor(PlayerId(player)).unwrap().position);
        let before = places(&world);
        world.step(&inputs, &[]);
        let motions = [0, 1].map(|player| world.motion(PlayerId(player)).unwrap());
        assert_eq!((motions.map(|it| it.from), motions.map(|it| it.to)), (before, places(&world)));
    }
}

#[test]
fn a_snapshot_names_only_tables_that_hold_records() {
    let snapshot = world(|ctx| ctx.set(0, cell::<0>(1))).snapshot();
    let names = |name: &str| snapshot.windows(name.len()).any(|bytes| bytes == name.as_bytes());
    assert_eq!(["cell a", "cell b", "index"].map(names), [true, false, false]);
}

#[test]
fn a_number_one_step_from_a_short_decimal_is_kept_and_shown_exactly() {
    let near = "-1.6".parse::<Fx>().unwrap().to_bits();
    let numbers = [near - 1, near, near + 1].map(|bits| Value::Number(Fx::from_bits(bits)));
    for number in &numbers {
        assert_eq!(number.read::<Value>().as_ref(), Ok(number));
        assert_eq!(&Value::Number(format!("{number:#}").parse().unwrap()), number);
    }
}
