//! Whatever a game adds wins over a built-in of the same name.

use serde::{Deserialize, Serialize};
use tickwire_sim::*;

use crate::scenario::*;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Knocks {
    count: u32,
}

impl Table for Knocks {
    const NAME: &str = "door";
    type Key = PropId;
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct KnockedDef {
    knocks: u32,
    /// Every prop has keys of these names, and of other types.
    label: u32,
    size: String,
    room: Option<Ref<RoomId>>,
}

/// A door that opens when it has been knocked on often enough.
struct Knocked;

impl PropKind for Knocked {
    const NAME: &str = "door";
    type Def = KnockedDef;
    type State = Knocks;

    fn phase(&self, door: &Prop<'_, Self>) -> Phase {
        Phase::on_or_off(door.state.count >= door.def.knocks)
    }

    fn offers<'a>(&self, _: &'a View, _: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Knock"));
    }

    fn act(&self, _: &mut Ctx<'_>, door: &mut Prop<'_, Self>, _: &Request) {
        door.state.count += 1;
    }
}

#[test]
fn a_games_own_door_builds_and_plays() {
    let rules = game().kind(Knocked).build().unwrap();
    assert_eq!(rules.kinds().filter(|&kind| kind == "door").count(), 1);
    let mut game = Scenario::with_rules(&rules, "prop = [{ id = 'd', kind = 'door', at = [1, 0], knocks = 2 }]", 1);
    game.does("p0 use d").expect("d is off").does("p0 use d").expect("d is on");
    let loaded = World::load(game.world.content().clone(), &game.world.save().unwrap(), [PlayerId(0)]).unwrap();
    assert!(loaded.left_behind.is_empty());
    Scenario::of(loaded.world).expect("d is on");
}

#[test]
fn a_kinds_own_key_wins_over_one_that_every_prop_has() {
    let rules = game().kind(Knocked).build().unwrap();
    let level = "room = [{ id = 'a' }, { id = 'b' }]
                 prop = [{ kind = 'door', room = 'b', at = [1, 0], label = 7, size = 'tall' }]";
    let level = rules.load(compile(&rules, level).as_bytes()).unwrap();
    let door = level.settings_of::<Knocked>(PropId::FIRST).unwrap();
    assert_eq!((door.label, &*door.size), (7, "tall"));
    let rooms = [door.room.as_ref().map(Ref::get), level.place_of(PropId::FIRST).map(|place| place.0)];
    assert_eq!(rooms, [level.find_room("b"); 2]);
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Hearts(u32);

impl Table for Hearts {
    const NAME: &str = "health";
    type Key = ActorId;
}

#[test]
fn adding_a_table_with_a_built_ins_name_changes_no_hash_and_no_save() {
    let [before, after] = [game(), game().table::<Hearts>()].map(|rules| {
        let mut game = Scenario::with_rules(&rules.build().unwrap(), "name = 'x'", 2);
        game.does("p0 attack p1").world.clone()
    });
    assert_eq!(before.hash(), after.hash());
    let loaded = World::load(after.content().clone(), &before.save().unwrap(), [0, 1].map(PlayerId)).unwrap();
    Scenario::of(loaded.world).expect("p1 health 75");
}

#[test]
fn a_table_with_a_built_ins_name_lives_beside_it() {
    let hurt = |ctx: &mut Ctx<'_>| {
        ctx.update(P0, |hearts: &mut Hearts| hearts.0 += 1);
        ctx.damage(Damage::new(None, P0, 10, Damage::SIGNAL));
    };
    let rules = game().table::<Hearts>().system(EachTick(hurt)).build().unwrap();
    let mut game = Scenario::with_rules(&rules, "name = 'x'", 1);
    game.wait(2).expect("p0 health 80");
    let tables = Vec::from_iter(game.world.records().unwrap().into_iter().map(|record| record.table));
    assert!(tables.contains(&"health".into()) && tables.contains(&"game:health".into()), "{tables:?}");
    let loaded = World::load(game.world.content().clone(), &game.world.save().unwrap(), [PlayerId(0)]).unwrap();
    assert_eq!(loaded.world.get(P0), Some(&Hearts(2)));
    Scenario::of(loaded.world).expect("p0 health 80");
}

#[derive(Default, Serialize, Deserialize)]
struct Lines<const N: usize>(Vec<Id>);

impl<const N: usize> Section for Lines<N> {
    const NAME: &str = ["entry", "recipe", "room"][N];

    fn ids(&self) -> Vec<Tag> {
        self.0.iter().map(Id::tag).collect()
    }
}

#[test]
fn a_games_section_takes_its_key_unless_no_level_could_do_without_it() {
    let rules = game().section::<Lines<0>>().section::<Lines<1>>().build().unwrap();
    let mut game = Scenario::with_rules(&rules, "entry = ['hello']\nrecipe = ['soup', 'pie']", 1);
    let level = game.wait(1).world.content();
    assert_eq!((level.section::<Lines<0>>().0.len(), level.section::<Lines<1>>().0.len()), (1, 2));
    assert_eq!((level.place_in::<activities::Entries>(Tag::new("hello")), level.recipes().len()), (None, 0));
    let keys = Vec::from_iter(rules.level_shape().keys().iter().map(|key| key.name));
    assert_eq!(keys.iter().filter(|key| ["entry", "recipe"].contains(key)).count(), 2);

    let mut in_code = Level::new("x");
    in_code.set_section(&Lines::<1>(vec!["soup".into()]));
    assert_eq!(rules.compile(&in_code).unwrap().section::<Lines<1>>().0.len(), 1);
    assert_eq!(crate::scenario::game().section::<Lines<2>>().build().err(), Some(RulesError::Reserved("room")));
}

struct Respawn;

impl System for Respawn {
    fn name(&self) -> &'static str {
        "respawn"
    }

    fn start(&self, ctx: &mut Ctx<'_>) {
        ctx.damage(Damage::new(None, P0, 100, Damage::SIGNAL));
        ctx.wake_system("respawn", P0, 2, 0);
    }

    fn timer(&self, ctx: &mut Ctx<'_>, _: Thing, _: u32) {
        ctx.set_fact("woken", ctx.fact("woken") + 1);
    }
}

#[test]
fn a_system_and_a_built_in_timer_of_one_name_each_get_their_own() {
    let mut game = Scenario::with_rules(&game().system(Respawn).build().unwrap(), "player.respawn = '5t'", 1);
    game.wait(4).expect("fact woken 1; p0 health 0").wait(1).expect("fact woken 1; p0 health 100");
}

#[test]
fn a_game_cannot_use_one_name_twice() {
    let twice = [
        game().kind(Knocked).kind(Knocked),
        game().section::<Lines<0>>().section::<Lines<0>>(),
        game().system(Respawn).system(Respawn),
    ];
    for rules in twice {
        assert!(matches!(rules.build(), Err(RulesError::Duplicate(_))));
    }
}
