//! Equal content hashes mean equal behaviour, however a level was spelled and whoever loaded it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickwire_sim::activities::{Audiences, Catalogue, Cinematic, Dialogue, Entries};
use tickwire_sim::props::*;
use tickwire_sim::*;

use crate::properties::random::{Players, Random, level_text};
use crate::scenario::*;

/// The keys of a kind and of a section, with each sort of value that can be spelled in two ways.
#[derive(Debug, Serialize, Deserialize)]
#[serde(default)]
struct Charm {
    lasts: Duration,
    recharge: Duration,
    strength: Fx,
    lore: Value,
    price: Option<Ref<ItemId>>,
    school: Id,
}

impl Default for Charm {
    fn default() -> Self {
        let price = Some("i0".into());
        Self {
            lasts: Duration::ZERO,
            recharge: Duration::millis(500),
            strength: Fx::ONE,
            lore: Value::Null,
            price,
            school: "air".into(),
        }
    }
}

impl Section for Charm {
    const NAME: &str = "charm";
}

struct Idol;

impl PropKind for Idol {
    const NAME: &str = "idol";
    const TRAITS: Traits = Traits::LOGIC;
    type Def = Charm;
    type State = NoState;
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Copied(String);

impl Table for Copied {
    const NAME: &str = "copied";
    type Key = u32;
}

/// A game that stores all that it can read of the level, as `Debug` shows it.
struct Copyist;

impl System for Copyist {
    fn name(&self) -> &'static str {
        "copyist"
    }

    fn start(&self, ctx: &mut Ctx<'_>) {
        for (key, text) in (0..).zip(everything_in(ctx)) {
            ctx.set(key, Copied(text));
        }
    }
}

fn everything_in(view: &View) -> Vec<String> {
    let level = view.content();
    let mut all = vec![
        format!(
            "{:?}",
            (
                level.name(),
                level.tick_rate(),
                level.player(),
                level.solids(),
                level.hulls(),
                level.section::<Enemies>()
            )
        ),
        format!("{:?}", [0, 1, 2, 3].map(|seat| level.spawn(seat))),
        format!(
            "{:?}",
            (Vec::from_iter(level.rooms()), Vec::from_iter(level.items()), Vec::from_iter(level.recipes()))
        ),
        format!("{:?}", (level.section::<Scripts>(), level.section::<Audiences>(), level.section::<Charm>())),
        format!("{:?}", Vec::from_iter(level.section::<Catalogue<Dialogue>>().iter())),
        format!("{:?}", Vec::from_iter(level.section::<Catalogue<Cinematic>>().iter())),
        format!("{:?}", ["air", "fire", "poison"].map(|word| level.word(Tag::new(word)))),
    ];
    for entry in level.section::<Entries>().iter() {
        all.push(format!("{:?}", (entry, level.place_in::<Entries>(entry.id.tag()))));
    }
    for prop in level.props() {
        macro_rules! settings {
            ($($kind:ty),*) => { [$(level.settings_of::<$kind>(prop).map(|def| format!("{def:?}"))),*] };
        }
        let own = settings!(
            Body, Breakable, Container, Counter, Dial, Display, Door, Gate, HidingSpot, Idol, Pickup, Plain, Plate,
            Platform, Portal, Projectile, Puzzle, Relay, Spawner, Station, Switch, Timer, Vendor
        );
        assert!(own.iter().any(Option::is_some), "the copyist lacks {:?}", view.rules().kind_of(level, prop));
        let wires = Vec::from_iter(level.wires(prop));
        all.push(format!("{:?}", (own, wires, level.place_of(prop), view.options(P0, prop))));
    }
    all
}

fn copying_rules() -> Rules {
    game().kind(Idol).section::<Charm>().table::<Copied>().system(Copyist).build().unwrap()
}

fn shuffle<T>(list: &mut [T], random: &mut Random) {
    for last in 1..list.len() {
        list.swap(last, random.below(last as u32 + 1) as usize);
    }
}

/// Writes the same value in another way. `key` is the one that it is under.
fn respell(value: &mut Value, key: &str, random: &mut Random) {
    const SORTED: [&str; 9] =
        ["room", "item", "prop", "recipe", "script", "entry", "dialogue", "cinematic", "audience"];
    match value {
        Value::Text(text) => match text.strip_suffix('t').and_then(|ticks| ticks.parse::<u32>().ok()) {
            Some(ticks) if random.one_in(2) => *text = format!("{:.3}s", f64::from(ticks) / 60.0),
            Some(ticks) if random.one_in(2) => *text = format!("{}ms", ticks * 1000 / 60),
            None if ["id", "to", "item", "kind", "room", "school"].contains(&key) => *text = text.to_uppercase(),
            _ => {}
        },
        Value::Int(whole) if key != "tick_rate" && random.one_in(2) => *value = Value::Number(Fx::int(*whole as i32)),
        Value::List(items) => {
            for item in items.iter_mut() {
                respell(item, "", random);
            }
            if SORTED.contains(&key) && matches!(items.first(), Some(Value::Table(_))) {
                shuffle(items, random);
            }
        }
        Value::Table(entries) => {
            for (key, value) in entries.iter_mut() {
                respell(value, key, random);
            }
            shuffle(entries, random);
        }
        _ => {}
    }
}

fn entries_of<'a>(table: &'a mut Value, key: &str) -> &'a mut Vec<(String, Value)> {
    let Value::Table(entries) = table else { panic!("{table}") };
    match entries.iter_mut().find(|entry| entry.0 == key) {
        Some((_, Value::Table(inner))) => inner,
        _ => panic!("there is no table `{key}`"),
    }
}

/// A random level as it was first compiled, and as another designer might have written it.
fn two_spellings(rules: &Rules, seed: u64) -> [Arc<Content>; 2] {
    const CHARM: &str = "lasts = '6t', strength = 2, lore = { b = 1, a = [2, 3] }";
    let text = level_text(seed).replace("prop = [\n", &format!("prop = [{{ id = 'idol', kind = 'idol', {CHARM} }},\n"));
    let plain = compile(rules, &format!("charm = {{ {CHARM} }}\n{text}"));
    let mut level = Value::from_bytes(plain.as_bytes()).unwrap();
    // Defaults, written out. The order of the rooms in a file is the order in which seats start in them.
    let text = |text: &str| Value::Text(text.into());
    let start = Value::List(vec![text("a"), text("b")]);
    entries_of(&mut level, "player").extend([("double_tap".into(), text("18t")), ("start".into(), start)]);
    let defaults = [("recharge", "30t"), ("price", "i0"), ("school", "air")];
    entries_of(&mut level, "charm").extend(defaults.map(|(key, value)| (key.into(), text(value))));
    respell(&mut level, "", &mut Random::new(seed, "spelling"));
    assert_ne!(level, Value::from_bytes(plain.as_bytes()).unwrap());
    [plain, rules.compile_value(&level).unwrap_or_else(|problems| panic!("{problems}"))]
}

#[test]
fn a_level_in_any_spelling_and_order_plays_as_its_canonical_bytes_do() {
    for seed in 0..24 {
        let [plain, respelled] = two_spellings(&copying_rules(), seed);
        assert_eq!(plain.hash(), respelled.hash(), "seed {seed}");
        let loaded = copying_rules().load(plain.as_bytes()).unwrap();
        let [mut joiner, mut hosts @ ..] = [loaded, plain, respelled].map(|level| World::with_seats(level, seed, 3));
        for host in &hosts {
            for (own, theirs) in everything_in(host).iter().zip(everything_in(&joiner)) {
                assert_eq!(*own, theirs, "seed {seed}");
            }
        }
        let mut players = Players::new(seed);
        for _ in 0..40 {
            let (inputs, controls) = players.turn(&joiner);
            joiner.step(&inputs, &controls);
            for host in &mut hosts {
                assert_eq!(host.step(&inputs, &controls), joiner.events(), "seed {seed}");
                assert_eq!(host.hash(), joiner.hash(), "seed {seed}");
            }
        }
    }
}

#[test]
fn two_seconds_are_a_hundred_and_twenty_ticks_to_a_game_too() {
    for written in ["2s", "120t", "2000ms"] {
        let level = compile(&Rules::standard(), &format!("player.respawn = '{written}'"));
        assert_eq!(level.player().respawn, Duration::ticks(120));
    }
}

#[test]
fn entries_are_listed_in_order_of_id() {
    let level = compile(&Rules::standard(), "entry = [{ id = 'b' }, { id = 'a' }]");
    assert_eq!(Vec::from_iter(level.section::<Entries>().iter().map(|entry| &*entry.id)), ["a", "b"]);
    assert_eq!(level.place_in::<Entries>(Tag::new("b")), Some(1));
}

#[test]
fn a_reference_that_equals_its_default_has_its_handle_for_host_and_joiner() {
    let rules = copying_rules();
    let host = compile(&rules, "item = [{ id = 'i0' }]\ncharm.price = 'i0'\nprop = [{ kind = 'idol', price = 'i0' }]");
    for level in [rules.load(host.as_bytes()).unwrap(), host] {
        let idol = level.settings_of::<Idol>(PropId::FIRST).unwrap();
        let prices = [idol, level.section()].map(|charm| charm.price.as_ref().map(Ref::get));
        assert_eq!(prices, [level.find_item("i0"); 2]);
    }
    assert_eq!(
        compile(&rules, "prop = [{ kind = 'idol', strength = 3 }]").props().len(),
        1,
        "a level may lack the item"
    );
}

/// Its keys are filled in one way by `Default`, and in another by serde or not at all.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Careless {
    #[serde(default)]
    lives: u32,
    needed: u32,
}

impl Default for Careless {
    fn default() -> Self {
        Self { lives: 3, needed: 0 }
    }
}

impl Section for Careless {
    const NAME: &str = "careless";
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Waves(Vec<u32>);

impl Default for Waves {
    fn default() -> Self {
        Self(vec![1, 2])
    }
}

impl Section for Waves {
    const NAME: &str = "waves";
}

#[test]
fn what_a_file_says_survives_whatever_a_games_defaults_are() {
    let rules = game().section::<Careless>().section::<Waves>().build().unwrap();
    for (lives, needed) in [(3, 1), (1, 0), (3, 0)] {
        let host = compile(&rules, &format!("waves = []\ncareless = {{ lives = {lives}, needed = {needed} }}"));
        for level in [rules.load(host.as_bytes()).unwrap(), host] {
            assert_eq!(level.section::<Careless>(), &Careless { lives, needed });
            assert_eq!(level.section::<Waves>(), &Waves(vec![]));
        }
    }
}

#[test]
fn a_type_that_cannot_read_what_it_writes_is_refused_when_the_level_is_compiled() {
    #[derive(Default, Serialize, Deserialize)]
    #[serde(default)]
    struct Lopsided {
        #[serde(rename(serialize = "written", deserialize = "read"))]
        field: u32,
    }
    impl Section for Lopsided {
        const NAME: &str = "lopsided";
    }
    let level = Value::Table(vec![("lopsided".into(), Value::Table(vec![("read".into(), Value::Int(1))]))]);
    let problem = game().section::<Lopsided>().build().unwrap().compile_value(&level).unwrap_err().to_string();
    assert!(problem.contains("do not read back what they write, at lopsided.written"), "{problem}");
}

#[test]
fn who_presses_a_plate_is_a_set_and_all_of_them_is_the_default() {
    let hash = |who: &str| {
        compile(&Rules::standard(), &format!("prop = [{{ kind = 'plate', at = [0, 0], pressed_by = [{who}] }}]")).hash()
    };
    assert_eq!(hash("'bodies', 'players', 'enemies'"), hash(""));
    assert_eq!(hash("'bodies', 'players', 'bodies'"), hash("'players', 'bodies'"));
    assert_ne!(hash("'players', 'bodies'"), hash(""));
}
