use tickwire_sim::*;

use crate::scenario::*;

fn level(slots: u8, items: &str, recipe: &str) -> String {
    format!(
        "player = {{ slots = {slots}, items = {{ {items} }}, skills = {{ smithing = 2 }} }}
         item = [{{ id = 'a', stack = 10 }}, {{ id = 'b', stack = 10 }}, {{ id = 'c', stack = 10 }}, {{ id = 'd', stack = 10 }}]
         prop = [{{ id = 'forge', kind = 'station', station = 'Forge', at = [2, 0] }}]
         recipe = [{{ id = 'r', {recipe} }}]"
    )
}

fn bench(slots: u8, items: &str, recipe: &str) -> Scenario {
    Scenario::new(&level(slots, items, recipe), 2)
}

#[test]
fn rows_for_one_item_add_up_and_a_catalyst_stays() {
    let recipe = "inputs = [{ item = 'a', count = 2 }, 'a', { item = 'a', consumed = false }], outputs = ['b']";
    bench(4, "a = 3", recipe).is_refused("p0 craft r", Refusal::InsufficientIngredients);
    bench(4, "a = 4", recipe).does("p0 craft r").expect("p0 has a 1; p0 has b 1");
}

#[test]
fn a_row_with_alternatives_takes_the_first_of_which_enough_is_left_after_the_plain_rows() {
    let recipe = "inputs = [{ alternatives = ['a', 'b', 'c'], count = 2 }, { item = 'a', count = 2 }]";
    bench(4, "a = 4, b = 2", recipe).does("p0 craft r").expect("p0 has a 0; p0 has b 2");
    bench(4, "a = 3, b = 1, c = 2", recipe).does("p0 craft r").expect("p0 has a 1; p0 has b 1; p0 has c 0");
}

#[test]
fn an_item_may_be_both_input_and_output() {
    bench(1, "a = 9", "inputs = [{ item = 'a', count = 4 }], outputs = [{ item = 'a', count = 5 }]")
        .does("p0 craft r")
        .expect("p0 has a 10");
}

#[test]
fn a_chance_of_one_always_comes_and_zero_never() {
    let mut game = bench(30, "", "outputs = [{ item = 'a', chance = 1 }, { item = 'b', chance = 0 }]");
    game.does("p0 craft r 200").expect("p0 has a 200; p0 has b 0");
}

#[test]
fn can_craft_lists_every_problem_and_the_command_gives_the_first() {
    let recipe = "station = 'lab', skill = { smithing = 3 }, inputs = [{ item = 'a', count = 2 }, 'b'], outputs = [{ item = 'c', count = 11 }]";
    let mut game = bench(1, "a = 1", recipe);
    let check = game.world.can_craft(P0, game.world.content().find_recipe("r").unwrap());
    let reasons: Vec<_> = check.problems.iter().map(|problem| problem.refusal().name()).collect();
    assert_eq!(
        reasons,
        [
            "wrong_station",
            "insufficient_ingredients",
            "insufficient_ingredients",
            "insufficient_skill",
            "inventory_full"
        ]
    );
    assert_eq!(game.act("p0 craft r"), check.status());
    game.is_refused("p0 craft nothing", Refusal::RecipeNotFound);
}

#[test]
fn room_is_checked_for_the_certain_outputs_together_after_the_inputs_are_gone() {
    bench(2, "a = 12", "inputs = [{ item = 'a', count = 2 }], outputs = ['b']").does("p0 craft r");
    bench(2, "a = 12", "inputs = [{ item = 'a', count = 2 }], outputs = ['b', 'c']")
        .is_refused("p0 craft r", Refusal::InventoryFull);
    bench(1, "", "outputs = [{ item = 'b', count = 6 }, { item = 'b', count = 5 }]")
        .is_refused("p0 craft r", Refusal::InventoryFull);
}

#[test]
fn a_bonus_that_does_not_fit_drops_in_one_pile_that_anyone_can_loot() {
    let mut game = bench(1, "", "outputs = [{ item = 'b', chance = 0.999999 }, 'a']");
    game.does("p0 craft r 3").walk(0, 0, 1, 15).does("p0 craft r").expect("p0 has a 4; p0 has b 0");
    let piles: Vec<_> = game.world.props().filter(|prop| prop.kind() == "pile").map(|pile| pile.position()).collect();
    assert_eq!(piles, [Vec3::ZERO]);
    game.is_refused("p0 loot pile.p0", Refusal::InventoryFull).does("p1 loot pile.p0 0 1").expect("p1 has b 1");
    game.does("p1 loot pile.p0").expect("p1 has b 4").is_refused("p1 loot pile.p0", Refusal::NoTarget);
}

#[test]
fn a_failed_craft_consumes_nothing_and_draws_no_roll_and_success_lists_what_came() {
    let mut game =
        bench(4, "a = 3", "inputs = [{ item = 'a', count = 2 }], outputs = ['b', { item = 'c', chance = 0 }]");
    let b = game.does("p0 craft r").world.content().find_item("b").unwrap();
    assert!(
        game.events.iter().any(|e| matches!(&e.what, Happening::Crafted { produced, .. } if **produced == [(b, 1)]))
    );
    let before = game.world.records();
    game.is_refused("p0 craft r", Refusal::InsufficientIngredients);
    assert_eq!((game.world.records(), game.seen("craft_failed")), (before, 1));
}

const TIMED: &str = "station = 'forge', time = '20t', inputs = ['a'], outputs = ['b']";

#[test]
fn a_timed_craft_reports_progress_and_consumes_when_it_ends() {
    let mut game = bench(4, "a = 1", TIMED);
    game.does("p0 craft r").is_refused("p0 craft r", Refusal::Busy).wait(4);
    assert_eq!(game.world.crafting(P0).unwrap().progress, fx("0.25"));
    game.wait(14).expect("p0 has a 1").wait(1).expect("p0 has a 0; p0 has b 1");
}

#[test]
fn cancelling_or_leaving_the_station_costs_nothing() {
    let mut game = bench(4, "a = 1", TIMED);
    game.does("p0 craft r; p1 craft r").does("p0 cancel").walk(1, -1, 0, 8).walk(1, 1, 0, 8).wait(20);
    assert_eq!(game.expect("p0 has a 1; p1 has a 1; p1 has b 0").seen("craft_cancelled"), 2);
}

#[test]
fn a_timed_craft_checks_again_when_it_ends() {
    let thief = rules_with(|ctx| _ = ctx.tick() == 9 && ctx.take(P0, ctx.content().find_item("a").unwrap(), 1));
    let mut game = Scenario::with_rules(&thief, &level(4, "a = 1", TIMED), 1);
    game.does("p0 craft r").wait(20).expect("p0 refused insufficient_ingredients; p0 has b 0");
}

#[test]
fn several_in_a_row_stop_at_the_first_failure() {
    let mut game = bench(4, "a = 2", TIMED);
    game.does("p0 craft r 5")
        .wait(20)
        .expect("p0 has b 1")
        .wait(20)
        .expect("p0 has b 2; p0 refused insufficient_ingredients");
    assert!(game.world.crafting(P0).is_none());
}

#[test]
fn skills_are_zero_unless_set_and_pass_with_a_warning_when_the_game_has_none() {
    let needs = |skill| level(4, "", &format!("skill = {{ {skill} = 2 }}"));
    Scenario::new(&needs("smithing"), 1).does("p0 craft r");
    let teacher = rules_with(|ctx| ctx.set_skill(P0, "Baking", 2));
    Scenario::with_rules(&teacher, &needs("baking"), 1)
        .is_refused("p0 craft r", Refusal::InsufficientSkill)
        .does("p0 craft r");
    let mut unskilled = Scenario::with_rules(&game().without_skills().build().unwrap(), &needs("baking"), 1);
    assert!(unskilled.does("p0 craft r").world.content().warnings()[0].message.contains("no skills"));
}

#[test]
fn a_game_may_decide_who_is_at_a_station() {
    struct Everywhere;
    impl Stations for Everywhere {
        fn is_at(&self, _: &View, _: ActorId, station: &str) -> bool {
            station == "field_kit"
        }
    }
    let rules = game().stations(Everywhere).build().unwrap();
    Scenario::with_rules(&rules, &level(4, "", "station = 'field_kit'"), 1).does("p0 craft r");
    Scenario::with_rules(&rules, &level(4, "", "station = 'forge'"), 1).is_refused("p0 craft r", Refusal::WrongStation);
}

#[test]
fn recipes_from_code_are_listed_by_id_category_and_station() {
    let mut level = Level::new("book");
    level.recipes = vec![
        RecipeDef::new("Mend").category(Category::Repair).station("forge"),
        RecipeDef::new("brew").station("lab").named("Brew", "Bubbles."),
        RecipeDef::new("whittle"),
    ];
    let content = Rules::standard().compile(&level).unwrap();
    let ids =
        |list: &mut dyn Iterator<Item = (RecipeId, &RecipeDef)>| list.map(|(_, r)| r.id.clone()).collect::<Vec<_>>();
    assert_eq!(ids(&mut content.recipes()), ["brew", "mend", "whittle"]);
    assert_eq!(ids(&mut content.recipes_in(Category::Repair)), ["mend"]);
    assert_eq!(ids(&mut content.recipes_at("FORGE")), ["mend", "whittle"]);
}

#[test]
fn a_recipe_built_in_code_equals_one_from_a_file_in_every_category() {
    let categories = [
        (Category::Craft, "craft"),
        (Category::Repair, "repair"),
        (Category::Salvage, "salvage"),
        (Category::Ammo, "ammo"),
        (Category::Attachment, "attachment"),
        (Category::Upgrade, "upgrade"),
    ];
    for (category, word) in categories {
        let file = format!(
            "name = 'book'\nitem = [{{ id = 'a' }}, {{ id = 'b' }}]
            recipe = [{{ id = 'r', name = 'Nails', description = 'Sharp.', category = '{word}', station = 'forge', time = 1.5, skill = {{ smithing = 2 }},
                inputs = [{{ item = 'a', count = 2 }}, {{ item = 'b', consumed = false }}, {{ item = 'a', alternatives = 'b', count = 3 }}],
                outputs = [{{ item = 'b', count = 4 }}, {{ item = 'a', chance = 0.25 }}] }}]"
        );
        let mut book = Level::new("book");
        book.items = vec![ItemDef::new("a"), ItemDef::new("b")];
        book.recipes = vec![
            RecipeDef::new("r")
                .named("Nails", "Sharp.")
                .category(category)
                .station("forge")
                .time(Duration::millis(1500))
                .skill("smithing", 2)
                .input("a", 2)
                .catalyst("b", 1)
                .input_any(&["a", "b"], 3)
                .output("b", 4)
                .chance_output("a", 1, Chance::per_million(250_000)),
        ];
        let content = Rules::standard().compile(&book).unwrap();
        assert_eq!(content.hash(), compile(&Rules::standard(), &file).hash());
        let (_, recipe) = content.recipes_in(category).next().unwrap();
        assert_eq!((&*recipe.name, &*recipe.description), ("Nails", "Sharp."));
    }
}

#[test]
fn each_chance_is_rolled_on_its_own_at_its_odds() {
    let mut game = bench(200, "", "outputs = [{ item = 'a', chance = 0.5 }, { item = 'b', chance = 0.2 }]");
    game.does("p0 craft r 1000");
    let [a, b] = ["a", "b"].map(|id| game.world.content().find_item(id).unwrap());
    let times = |wanted: &[(ItemId, u32)]| {
        let gave = |e: &&Event| matches!(&e.what, Happening::Crafted { produced, .. } if **produced == *wanted);
        game.events.iter().filter(gave).count()
    };
    // Four standard deviations each way. One shared roll would never give `b` alone.
    let seen = (times(&[(a, 1)]), times(&[(b, 1)]), times(&[(a, 1), (b, 1)]));
    assert!(matches!(seen, (338..=462, 62..=138, 62..=138)), "{seen:?}");
}

#[test]
fn being_unable_to_act_is_the_last_reason_that_a_craft_fails() {
    let deadly = |keys: &str| level(1, "", keys).replace("slots =", "health = 1, slots =");
    Scenario::new(&deadly("outputs = [{ item = 'a', count = 11 }]"), 2)
        .does("p1 attack p0")
        .is_refused("p0 craft r", Refusal::InventoryFull);
    Scenario::new(&deadly("outputs = ['a']"), 2).does("p1 attack p0").is_refused("p0 craft r", Refusal::Dead);
}

#[test]
fn each_player_has_a_pile_of_their_own_in_each_room() {
    let level =
        "player.slots = 1\nitem = [{ id = 'a' }, { id = 'b' }]\nroom = [{ id = 'x', spawn = [[0, 0]] }, { id = 'y' }]
        prop = [{ kind = 'portal', room = 'x', at = [1, 0], to_room = 'y' }]
        recipe = [{ id = 'r', outputs = ['a', { item = 'b', chance = 0.999999 }] }]";
    let mut game = Scenario::new(level, 2);
    assert_eq!(game.does("p0 craft r 2; p1 craft r 2").seen("spawned"), 2);
    assert_eq!(game.walk(0, 1, 0, 10).expect("p0 in y").does("p0 craft r 2; p1 craft r").seen("spawned"), 3);
    assert_eq!(game.seen("items_dropped"), 7);
}

#[test]
fn dying_in_a_timed_craft_costs_nothing_and_draws_no_roll() {
    let recipe = "time = '20t', inputs = ['a'], outputs = ['b', { item = 'c', chance = 0.5 }]";
    let mut game =
        Scenario::new(&level(4, "a = 1", recipe).replace("slots =", "health = 1, respawn = '5t', slots ="), 2);
    game.does("p0 craft r").does("p1 attack p0").wait(30).expect("p0 health 1; p0 has a 1; p0 has b 0");
    assert!(game.world.records().unwrap().iter().all(|record| record.table != "attempts"));
}

#[test]
fn several_instant_crafts_stop_at_the_first_failure() {
    let mut game = bench(4, "a = 2", "inputs = ['a'], outputs = ['b']");
    _ = game.act("p0 craft r 5");
    assert_eq!(game.expect("p0 has b 2; p0 refused insufficient_ingredients").seen("craft_failed"), 1);
}

#[test]
fn crafting_and_reloading_reach_items_through_a_games_own_inventory() {
    /// Facts hold the counts, and it has room for three of each item. Only a gun shows in a slot.
    struct Ledger;
    impl Inventory for Ledger {
        fn slots(&self, view: &View, _: ActorId, visit: &mut dyn FnMut(u16, &Stack)) {
            if view.fact("gun") > 0 {
                visit(0, &Stack::new(view.content().find_item("gun").unwrap(), 1));
            }
        }
        fn count(&self, view: &View, _: ActorId, item: ItemId) -> u64 {
            view.fact(&view.content().item(item).id) as u64
        }
        fn fits(&self, view: &View, actor: ActorId, _: &[(ItemId, u32)], additions: &[Stack]) -> bool {
            additions.iter().all(|stack| self.count(view, actor, stack.item) + u64::from(stack.count) <= 3)
        }
        fn take(&self, ctx: &mut Ctx<'_>, _: ActorId, item: ItemId, count: u32) {
            let id = &ctx.content().item(item).id;
            ctx.set_fact(id, ctx.fact(id) - count as i32);
        }
        fn take_from(&self, ctx: &mut Ctx<'_>, _: ActorId, _: u16, _: u32) {
            ctx.set_fact("gun", 0);
        }
        fn add(&self, ctx: &mut Ctx<'_>, _: ActorId, stack: Stack) {
            let id = &ctx.content().item(stack.item).id;
            ctx.set_fact(id, ctx.fact(id) + stack.count as i32);
        }
    }
    let rules = game().inventory(Ledger).build().unwrap();
    let text = level(4, "a = 3", "inputs = ['a'], outputs = [{ item = 'b', count = 2 }]");
    let mut game = Scenario::with_rules(&rules, &text, 1);
    game.does("p0 craft r").is_refused("p0 craft r", Refusal::InventoryFull).expect("fact a 2; fact b 2");

    let armoury = "player.items = { round = 3 }
        item = [{ id = 'gun', equip = 'hand', ammo = 'round', magazine = 2 }, { id = 'round' }]
        prop = [{ id = 'g', kind = 'pickup', at = [1, 0], item = 'gun' }]";
    Scenario::with_rules(&rules, armoury, 1).does("p0 equip g").does("p0 reload").expect("fact gun 0; fact round 1");
}

#[test]
fn a_games_own_skills_decide_who_is_skilled_enough() {
    struct Gifted;
    impl Skills for Gifted {
        fn level(&self, _: &View, _: ActorId, _: &str) -> u32 {
            7
        }
        fn meets(&self, _: &View, actor: ActorId, _: &str, _: u32) -> bool {
            actor == P0
        }
    }
    let mut game =
        Scenario::with_rules(&game().skills(Gifted).build().unwrap(), &level(4, "", "skill = { baking = 9 }"), 2);
    game.does("p0 craft r").is_refused("p1 craft r", Refusal::InsufficientSkill);
    let check = game.world.can_craft(game.actor(1), game.world.content().find_recipe("r").unwrap());
    assert!(matches!(check.problems[..], [CraftProblem::Unskilled { needs: 9, has: 7, .. }]));
}

#[test]
fn a_failed_craft_names_its_recipe_only_if_the_level_has_it() {
    let mut game = bench(4, "", "inputs = ['a']");
    let known = game.world.content().find_recipe("r");
    let past_the_end = compile(&Rules::standard(), "recipe = [{ id = 'a' }, { id = 'b' }]").find_recipe("b").unwrap();
    for (asked, named) in [(known.unwrap(), known), (past_the_end, None), (RecipeId::NONE, None)] {
        let events = game.world.step(&[Input::default().with(Command::Craft { recipe: asked, count: 1 })], &[]);
        assert!(matches!(events[0].what, Happening::CraftFailed { recipe, .. } if recipe == named), "{events:?}");
    }
}

#[test]
fn several_timed_crafts_stop_at_their_count_and_walking_within_reach_does_not_cancel_them() {
    let mut game = bench(4, "a = 5", TIMED);
    game.does("p0 craft r 3").walk(0, 1, 0, 3);
    for queued in [2, 1, 0] {
        assert_eq!(game.world.crafting(P0).unwrap().queued, queued);
        game.wait(20);
    }
    assert!(game.expect("p0 has a 2; p0 has b 3").world.crafting(P0).is_none());
}

#[test]
fn a_skill_can_be_read_unless_the_game_has_none() {
    let world = bench(4, "", "outputs = ['b']").world;
    assert_eq!(["smithing", "baking"].map(|skill| world.skill(P0, skill)), [Some(2), Some(0)]);
    let without = Scenario::with_rules(&game().without_skills().build().unwrap(), "name = 'plain'", 1);
    assert_eq!(without.world.skill(P0, "smithing"), None);
}

#[test]
fn can_craft_lists_an_unknown_recipe_and_a_crafter_who_is_busy_or_absent() {
    let mut game = bench(4, "", "time = 9");
    let recipe = game.world.content().find_recipe("r").unwrap();
    let elsewhere = compile(&Rules::standard(), "recipe = [{ id = 'a' }, { id = 'b' }]").find_recipe("b").unwrap();
    assert_eq!(game.world.can_craft(P0, elsewhere).problems, [CraftProblem::RecipeNotFound]);
    assert_eq!(game.does("p0 craft r").world.can_craft(P0, recipe).problems, [CraftProblem::Unable(Refusal::Busy)]);
    assert_eq!(game.world.can_craft(PlayerId(9), recipe).problems, [CraftProblem::Unable(Refusal::Absent)]);
}

#[test]
fn a_chance_is_exact_to_one_in_a_million() {
    let chance = |text| Chance::try_from(fx(text)).ok();
    let read = ["0.000001", "0.000002", "0.999999"].map(chance);
    assert_eq!(read, [1, 2, 999_999].map(|parts| Some(Chance::per_million(parts))));
    assert_eq!(["0.0000004", "-0.000001", "1.000001"].map(chance), [None; 3]);
}
