//! A game with bugs planted in it, to try `soak` and `diff` on. Each needs a prop, so a level chooses which it has.
//!
//! | Prop | Bug |
//! |---|---|
//! | `cauldron` | Brewing, stirring to the left and then lifting the lid gives back one herb too many. |
//! | `oracle` | Its answer comes from a counter outside the store. |
//! | `abyss` | A third look into it panics. |
//! | `altar` | A second prayer breaks the game's own check. |

use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering};

use serde::{Deserialize, Serialize};
use tickwire_harness::cli::Game;
use tickwire_sim::{
    ActorId, Ctx, GameCommand, Offer, Prop, PropId, PropKind, Refusal, Request, Rules, Stack, Table, View, World, verbs,
};

/// What a player has on the boil.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Pot {
    herbs: u32,
    is_curdled: bool,
}

impl Table for Pot {
    const NAME: &str = "pot";
    type Key = ActorId;
}

#[derive(Serialize, Deserialize)]
struct Brew;

impl GameCommand for Brew {
    const NAME: &str = "brew";

    fn gate(&self, view: &View, actor: ActorId) -> Result<(), Refusal> {
        let has_herb = view.content().find_item("herb").is_some_and(|herb| view.count(actor, herb) > 0);
        has_herb.then_some(()).ok_or(Refusal::InsufficientIngredients)
    }

    fn act(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
        if ctx.content().find_item("herb").is_some_and(|herb| ctx.spend(actor, herb, 1)) {
            let pot = ctx.read::<Pot>(actor);
            ctx.set(actor, Pot { herbs: pot.herbs + 1, ..pot });
        }
    }
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Way {
    Right,
    Left,
}

#[derive(Serialize, Deserialize)]
struct Stir {
    way: Way,
}

impl GameCommand for Stir {
    const NAME: &str = "stir";

    fn gate(&self, view: &View, actor: ActorId) -> Result<(), Refusal> {
        view.get::<Pot>(actor).map(|_| ()).ok_or(Refusal::NoTarget)
    }

    fn act(&self, ctx: &mut Ctx<'_>, actor: ActorId) {
        ctx.set(actor, Pot { is_curdled: self.way == Way::Left, ..ctx.read(actor) });
    }
}

#[derive(Default, Serialize, Deserialize)]
struct RelicDef {}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct RelicState {
    uses: u32,
    answer: u32,
}

impl Table for RelicState {
    const NAME: &str = "relic";
    type Key = PropId;
}

struct Relic;

static QUESTIONS: AtomicU32 = AtomicU32::new(1);

impl PropKind for Relic {
    const NAME: &str = "relic";
    type Def = RelicDef;
    type State = RelicState;

    fn offers<'a>(&self, _: &'a View, _: &Prop<'a, Self>, offer: &mut dyn FnMut(Offer<'a>)) {
        offer(Offer::new(verbs::USE, "Touch"));
    }

    fn act(&self, ctx: &mut Ctx<'_>, relic: &mut Prop<'_, Self>, request: &Request) {
        let actor = request.actor;
        let content = ctx.content();
        relic.state.uses += 1;
        relic.activate(ctx);
        match (content.prop_id(relic.id), content.find_item("herb")) {
            (Some("cauldron"), Some(herb)) => {
                let pot = ctx.remove::<Pot>(actor).unwrap_or_default();
                ctx.grant(actor, Stack::new(herb, pot.herbs));
                ctx.give(actor, Stack::new(herb, pot.is_curdled.into()));
            }
            (Some("oracle"), _) => relic.state.answer = QUESTIONS.fetch_add(1, Ordering::Relaxed),
            (Some("abyss"), _) => assert!(relic.state.uses < 3, "it looked back"),
            _ => {}
        }
    }
}

fn altar_is_used_once_at_most(world: &World) -> Result<(), String> {
    match world.content().find_prop("altar").map_or(0, |altar| world.read::<RelicState>(altar).uses) {
        0 | 1 => Ok(()),
        uses => Err(format!("the altar has had {uses} prayers")),
    }
}

const LEVEL: &str = r#"
item = [{ id = "herb" }]
player = { items = { herb = 3 } }
room = [{ id = "kitchen", spawn = [[0, 0], [0, 2]], solids = [{ from = [4, -8], to = [4.3, 3] }] }]
prop = [
    { id = "cauldron", kind = "relic", at = [9, 0] },
    { id = "spoon", kind = "relic", at = [-5, 2] },
    { id = "lamp", kind = "switch", at = [0, -6] },
    { id = "basket", kind = "container", at = [-3, -3], items = { herb = 5 } },
]
"#;

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let rules = Rules::builder("flawed", 1).kind(Relic).table::<Pot>().command::<Brew>().command::<Stir>().build()?;
    Ok(Game::new(rules).with_level(LEVEL).with_check(altar_is_used_once_at_most).main())
}
