//! A game's own tables, kinds, sections and systems, through the public API alone.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};
use tickwire_levels::files::{BUILTIN_LEVEL, Source, compile_level};
use tickwire_sim::*;
use tickwire_tools::synctest::{SyncFault, SyncTest};

use crate::properties::random::Players;
use crate::scenario::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Mana {
    points: u32,
    #[serde(skip)]
    forgotten: u32,
}

impl Table for Mana {
    const NAME: &str = "mana";
    type Key = ActorId;
}

struct Shrine;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct ShrineDef {
    points: u32,
    offering: Option<Ref<ItemId>>,
}

impl PropKind for Shrine {
    const NAME: &str = "a_shrine";
    type Def = ShrineDef;
    type State = NoState;

    fn offers<'a>(&self, _: &'a View, _: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Pray"));
    }

    fn act(&self, ctx: &mut Ctx<'_>, shrine: &mut Prop<'_, Self>, request: &Request) {
        ctx.update(request.actor, |mana: &mut Mana| mana.points += shrine.def.points);
        shrine.activate(ctx);
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Magic {
    regeneration: u32,
}

impl Section for Magic {
    const NAME: &str = "magic";
}

fn wizardry() -> RulesBuilder {
    game().table::<Mana>().kind(Shrine).section::<Magic>()
}

#[test]
fn an_unused_table_kind_and_section_change_no_hash() {
    let hashes = |rules: Rules| {
        let (mut world, mut players) = (World::with_seats(compile(&rules, BUILTIN_LEVEL), 1, 4), Players::new(1));
        let tick = |_| {
            let (inputs, controls) = players.turn(&world);
            world.step(&inputs, &controls);
            world.hash()
        };
        (0..300).map(tick).collect::<Vec<_>>()
    };
    assert_eq!(hashes(Rules::standard()), hashes(wizardry().build().unwrap()));
}

#[test]
fn a_games_own_state_is_rewound_restored_hashed_and_listed_by_name() {
    let level = "prop = [{ id = 's', kind = 'a_shrine', at = [1, 0], points = 3, charges = 2 }]";
    let mut game = Scenario::with_rules(&wizardry().build().unwrap(), level, 1);
    game.does("p0 use s").does("p0 use s");
    let record = game.world.records().unwrap().into_iter().find(|record| record.table == "mana").unwrap();
    assert_eq!(format!("{} {}", record.key, record.value), "{player = 0} {points = 6}");
}

#[test]
fn a_games_own_keys_are_checked_and_hashed_like_the_built_in_ones() {
    let rules = wizardry().build().unwrap();
    let bad = "item = [{ id = 'gold' }]\nprop = [{ kind = 'a_shrine', at = [0, 0], pionts = 1, offering = 'glod' }]";
    let problems = compile_level(&rules, Source::new("l.toml", bad)).unwrap_err().to_string();
    assert!(problems.contains("did you mean `points`?") && problems.contains("did you mean `gold`?"), "{problems}");
    let [none, default, other] =
        ["", "magic.regeneration = 0", "magic.regeneration = 2"].map(|m| compile(&rules, &format!("name = 'x'\n{m}")));
    assert!(none.hash() == default.hash() && none.hash() != other.hash());
    assert_eq!(other.section::<Magic>().regeneration, 2);
}

#[test]
fn a_name_that_is_taken_is_refused() {
    assert_eq!(wizardry().kind(Shrine).build().err(), Some(RulesError::Duplicate("the kind `a_shrine`".into())));
}

fn first_fault(each_tick: impl Fn(&mut Ctx<'_>) + Send + Sync + 'static) -> Option<SyncFault> {
    let rules = wizardry().system(EachTick(each_tick)).build().unwrap();
    let (mut world, mut test) = (World::with_seats(compile(&rules, "name = 'x'"), 1, 1), SyncTest::new(8));
    (0..10).find_map(|_| test.step(&mut world, &[], &[]).err())
}

#[test]
fn the_sync_test_catches_a_skipped_field_and_state_outside_the_store() {
    let skipped = first_fault(|ctx| ctx.set(P0, Mana { points: 1, forgotten: 1 }));
    assert!(matches!(skipped, Some(SyncFault::Forgotten { tick: 1, table: "mana", .. })), "{skipped:?}");
    let outside = AtomicU32::new(1);
    let leaked =
        first_fault(move |ctx| ctx.set(P0, Mana { points: outside.fetch_add(1, Ordering::Relaxed), forgotten: 0 }));
    assert!(matches!(leaked, Some(SyncFault::Rerun { tick: 1, .. })), "{leaked:?}");
    assert_eq!(first_fault(|ctx| ctx.update(P0, |mana: &mut Mana| mana.points += 1)), None);
}

#[test]
fn the_audit_catches_a_record_changed_in_place() {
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
    let fill = |ctx: &mut Ctx<'_>| (0..50).for_each(|key| ctx.set(key, Leaky(Arc::default())));
    let rules = game().table::<Leaky>().system(EachTick(fill)).build().unwrap();
    let mut world = World::with_seats(compile(&rules, VAULT), 1, 2);
    world.step(&[], &[]);
    assert!((0..40).all(|_| world.audit_slice(4).is_ok()));
    world.get::<Leaky>(33).unwrap().0.store(1, Ordering::Relaxed);
    assert_ne!(world.audit(), world.hash());
    assert_eq!((0..20).find_map(|_| world.audit_slice(4).err()), Some("leaky"));
}

#[test]
fn a_games_own_actor_uses_props_and_presses_plates() {
    let rules = rules_with(|ctx| {
        let npc = ctx.actors().map(|(id, _)| id).find(|id| matches!(id, ActorId::Npc(_)));
        match (ctx.tick(), npc) {
            (1, _) => {
                _ = ctx.spawn_actor(
                    P0,
                    RoomId::default(),
                    Vec3::flat(5.into(), 0.into()),
                    Build::new(Fx::ONE, Fx::ONE, 1),
                )
            }
            (2, Some(npc)) => {
                ctx.command(npc, Command::verb(verbs::USE, ctx.content().find_prop("s").unwrap())).unwrap()
            }
            (40, Some(npc)) => assert!(ctx.remove_actor(npc)),
            (_, Some(npc)) => ctx.walk(npc, Vec3::flat(3.into(), 0.into())),
            _ => {}
        }
    });
    let level = "prop = [{ id = 's', kind = 'switch', at = [5, 1] }, { id = 'p', kind = 'plate', at = [7, 0] }]";
    Scenario::with_rules(&rules, level, 1)
        .wait(2)
        .expect("s is on; p is off")
        .wait(37)
        .expect("p is on")
        .wait(1)
        .expect("p is off");
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Conjure {
    item: ItemId,
    count: u8,
}

impl GameCommand for Conjure {
    const NAME: &str = "conjure";

    fn gate(&self, view: &View, actor: ActorId) -> Result<(), Refusal> {
        Refusal::InventoryFull.unless(view.fits(actor, &[], &[Stack::new(self.item, self.count.into())]))
    }

    fn act(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
        ctx.give(actor, Stack::new(self.item, self.count.into()));
        ctx.announce("conjured", actor, self);
    }
}

#[test]
fn a_games_command_has_a_script_form_is_safe_on_any_bytes_and_can_emit_its_own_event() {
    let mut game = Scenario::with_rules(&game().command::<Conjure>().build().unwrap(), VAULT, 1);
    game.is_refused("p0 conjure brass_key 9", Refusal::InventoryFull)
        .does("p0 conjure spring 3")
        .expect("p0 has spring 3");
    let data = game
        .world
        .events()
        .iter()
        .find_map(|event| if let Happening::Game { data, .. } = &event.what { Some(data) } else { None });
    assert_eq!(
        game.world.content().read(data.unwrap()),
        Ok(Conjure { item: game.world.content().find_item("spring").unwrap(), count: 3 })
    );
    assert!(EventId::of(game.world.events()).iter().any(|id| id.kind == "conjured"));
    game.step(
        &[Input::default()
            .with(Command::Game { name: Tag::new("conjure"), payload: [9, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0] })],
        &[],
    );
    game.expect("p0 refused malformed");
}

#[test]
fn a_games_own_actor_has_one_id_in_commands_damage_and_events() {
    let rules = rules_with(|ctx| {
        if ctx.tick() == 1 {
            let at = Vec3::flat(Fx::ONE, Fx::ZERO);
            let npc = ctx.spawn_actor(P0, RoomId::default(), at, Build::new(Fx::ONE, Fx::ONE, 1)).unwrap();
            ctx.command(npc, Command::verb(verbs::USE, ctx.content().find_prop("s").unwrap())).unwrap();
            ctx.command(npc, Command::Attack { target: P0.into() }).unwrap();
        }
    });
    let level = "prop = [{ id = 's', kind = 'switch', at = [1, 1], outputs = 'r' }, { id = 'r', kind = 'relay' }]";
    let mut game = Scenario::with_rules(&rules, level, 1);
    game.wait(2).expect("p0 health 75");
    let npc = game.world.actors().map(|(id, _)| id).find(|&id| id != P0);
    let activators = game.events.iter().filter(|event| event.what.name() == "activated").map(|event| event.by);
    assert_eq!(activators.collect::<Vec<_>>(), [npc; 2]);
    let source = |event: &Event| if let Happening::Damaged { source, .. } = event.what { source } else { None };
    assert_eq!(game.events.iter().find_map(source), npc.map(Thing::from));
}
