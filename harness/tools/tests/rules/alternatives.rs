//! A craft succeeds if any choice of alternatives covers its rows and leaves room for what it gives.

use tickwire_sim::*;

use crate::properties::random::Random;
use crate::scenario::*;

fn kitchen(slots: usize, has: &[u32], recipe: RecipeDef) -> Scenario {
    let mut level = Level::new("kitchen");
    level.player.slots = slots as u16;
    level.items.push(ItemDef::new("pie"));
    for (item, &count) in has.iter().enumerate() {
        level.items.push(ItemDef::new(&format!("i{item}")));
        level.player.items.insert(format!("i{item}").into(), count);
    }
    level.recipes.push(recipe.output("pie", 1));
    Scenario::of(World::with_seats(Rules::standard().compile(&level).unwrap(), 1, 1))
}

struct Row {
    items: Vec<usize>,
    count: u32,
    consumed: bool,
}

fn recipe(rows: &[Row]) -> RecipeDef {
    let mut recipe = RecipeDef::new("r");
    for row in rows {
        let ids = Vec::from_iter(row.items.iter().map(|item| format!("i{item}")));
        recipe = recipe.input_any(&Vec::from_iter(ids.iter().map(String::as_str)), row.count);
        recipe.inputs.last_mut().unwrap().consumed = row.consumed;
    }
    recipe
}

/// What is left after each choice that covers the rows, in order of preference, found by trying them all.
fn outcomes(rows: &[Row], unclaimed: &[u32], left: &[u32]) -> Vec<Vec<u32>> {
    let Some((row, rest)) = rows.split_first() else { return vec![left.to_vec()] };
    let choose = |&item: &usize| {
        let mut unclaimed = unclaimed.to_vec();
        let mut left = left.to_vec();
        unclaimed[item] -= row.count;
        left[item] -= if row.consumed { row.count } else { 0 };
        outcomes(rest, &unclaimed, &left)
    };
    row.items.iter().filter(|&&item| unclaimed[item] >= row.count).flat_map(choose).collect()
}

#[test]
fn a_craft_takes_the_first_choice_that_works_and_fails_only_if_none_does() {
    let mut endings = [0; 4];
    for seed in 0..600 {
        let mut random = Random::new(seed, "recipe");
        let has = [(); 4].map(|()| 1 + random.below(3));
        let row = |random: &mut Random| {
            let items = (0..=random.below(3)).map(|_| random.below(4) as usize).collect();
            Row { items, count: 1 + random.below(2), consumed: !random.one_in(4) }
        };
        let rows = Vec::from_iter((0..=random.below(4)).map(|_| row(&mut random)));
        let slots = has.len() + random.below(2) as usize;
        let covers = outcomes(&rows, &has, &has);
        let first = covers.iter().position(|left| slots > has.len() || left.contains(&0));

        let mut game = kitchen(slots, &has, recipe(&rows));
        let foretold = game.world.can_craft(P0, RecipeId::default()).status();
        let ended = game.act("p0 craft r");
        let count = |item| game.world.count(P0, game.world.content().find_item(&format!("i{item}")).unwrap()) as u32;
        let (expected, left, ending) = match first {
            Some(first) => (Ok(()), &covers[first][..], usize::from(first > 0)),
            None if covers.is_empty() => (Err(Refusal::InsufficientIngredients), &has[..], 2),
            None => (Err(Refusal::InventoryFull), &has[..], 3),
        };
        assert_eq!((foretold, ended, &[0, 1, 2, 3].map(count)[..]), (expected, expected, left), "seed {seed}");
        endings[ending] += 1;
    }
    assert!(endings.iter().all(|&count| count > 5), "{endings:?}");
}

#[test]
fn many_rows_that_compete_for_the_same_items_are_settled() {
    // Each row would rather have an item that only the rows after it can do with.
    let ladder =
        Vec::from_iter((2..=24).rev().map(|most| Row { items: (0..most).collect(), count: 1, consumed: true }));
    kitchen(32, &[1; 24], recipe(&ladder)).does("p0 craft r").expect("p0 has pie 1");
    let one_too_many = Vec::from_iter((0..25).map(|_| Row { items: (0..24).collect(), count: 1, consumed: true }));
    kitchen(32, &[1; 24], recipe(&one_too_many)).is_refused("p0 craft r", Refusal::InsufficientIngredients);
}

#[test]
fn a_search_that_could_go_on_for_ever_ends() {
    // Forty rows of even sizes, and odd counts that would be enough if a row could be split.
    let rows =
        Vec::from_iter((0..40).map(|row| Row { items: (0..6).collect(), count: 2 + row % 5 * 2, consumed: true }));
    kitchen(32, &[41, 41, 41, 41, 41, 39], recipe(&rows)).is_refused("p0 craft r", Refusal::InsufficientIngredients);
}
