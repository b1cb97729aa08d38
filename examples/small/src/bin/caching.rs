//! A game whose bugs one process cannot see by itself, with a `main` that does things of its own before the command line.
//! Each bug needs a prop, so a level chooses which it has.
//!
//! | Prop | Bug |
//! |---|---|
//! | `sundial` | A system keeps the first tick that it saw, in a field. |
//! | `guestbook` | A kind of prop keeps the tick of its first use, in a field. |
//! | `almanac` | The same, in a static. |
//! | `fuse` | Its second use counts on a static that the first one set, and panics without it. |
//! | `crystal` | A system notices when a tick is run again with other inputs, which only prediction does. |
//! | `comet` | Its use panics once and never again, because it leaves a file behind. |
//! | `skates` | With the fourth of the game's own control bytes past 200, moving breaks the game's own check. |

use std::collections::BTreeMap;
use std::fs::File;
use std::process::ExitCode;
use std::sync::{Mutex, OnceLock};

use serde::{Deserialize, Serialize};
use tickwire_harness::cli::Game;
use tickwire_sim::{
    ActorId, Ctx, Input, Movement, Offer, Prop, PropId, PropKind, Request, Rules, System, Table, Tick, Vec3, View,
    Walking, World, verbs,
};

#[derive(Default, Serialize, Deserialize)]
struct RelicDef {}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct RelicState {
    uses: u32,
    first_used: Tick,
}

impl Table for RelicState {
    const NAME: &str = "relic";
    type Key = PropId;
}

#[derive(Default)]
struct Relic {
    first_used: OnceLock<Tick>,
}

static FIRST_USED: OnceLock<Tick> = OnceLock::new();

impl PropKind for Relic {
    const NAME: &str = "relic";
    type Def = RelicDef;
    type State = RelicState;

    fn offers<'a>(&self, _: &'a View, _: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Touch"));
    }

    fn act(&self, ctx: &mut Ctx<'_>, relic: &mut Prop<'_, Self>, _: &Request) {
        println!("a rule that prints");
        relic.state.uses += 1;
        relic.state.first_used = match ctx.content().prop_id(relic.id) {
            Some("guestbook") => *self.first_used.get_or_init(|| ctx.tick()),
            Some("fuse") if relic.state.uses > 1 => *FIRST_USED.get().expect("the fuse was lit"),
            Some("almanac" | "fuse") => *FIRST_USED.get_or_init(|| ctx.tick()),
            Some("comet") if File::create_new("comet").is_ok() => panic!("once in a lifetime"),
            _ => 0,
        };
    }
}

#[derive(Default)]
struct Omens {
    first_tick: OnceLock<Tick>,
    positions: Mutex<BTreeMap<Tick, Vec<Vec3>>>,
}

impl System for Omens {
    fn name(&self) -> &'static str {
        "omens"
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        if ctx.content().find_prop("sundial").is_some() {
            ctx.set_fact("dawn", *self.first_tick.get_or_init(|| ctx.tick()) as i32);
        }
        if ctx.content().find_prop("crystal").is_some() {
            let now: Vec<Vec3> = ctx.actors().map(|(_, actor)| actor.position).collect();
            let before = self.positions.lock().unwrap().insert(ctx.tick(), now.clone());
            if before.is_some_and(|before| before != now) {
                ctx.set_fact("surprises", ctx.fact("surprises") + 1);
            }
        }
    }
}

struct Skating;

impl Movement for Skating {
    fn step(&self, ctx: &mut Ctx<'_>, actor: ActorId, input: &Input) {
        Walking.step(ctx, actor, input);
        if ctx.content().find_prop("skates").is_some() && input.game_controls()[3] > 200 {
            ctx.set_fact("fallen", 1);
        }
    }
}

fn nobody_falls(world: &World) -> Result<(), String> {
    if world.fact("fallen") == 0 { Ok(()) } else { Err("somebody fell".into()) }
}

const LEVEL: &str = "prop = [{ id = 'sundial', kind = 'relic', at = [1, 0] }]";

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    print!("Welcome. ");
    eprintln!("Loading.");
    if std::env::args().len() < 2 {
        return Err("say what to do".into());
    }
    // With this set, a second copy of the program refuses to start.
    let lock = std::env::var_os("CACHING_LOCK").map(File::create).transpose()?;
    if let Some(lock) = &lock {
        lock.try_lock()?;
    }
    let rules = Rules::builder("caching", 1).kind(Relic::default()).system(Omens::default()).movement(Skating);
    let rules = rules.words(&["dawn", "surprises", "fallen"]).build()?;
    Ok(Game::new(rules).with_level(LEVEL).with_check(nobody_falls).main())
}
