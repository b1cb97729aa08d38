//! Keys, money, ingredients and stations that the level asks for and never provides.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::internal::did_you_mean;
use tickwire_sim::{Id, Value};

use super::{Findings, Survey, list_at};
use crate::files::vocabulary::{Mention, word_at};

/// One thing that is needed, as the items that would each do.
struct Need<'m, 'a> {
    recipe: Option<usize>,
    choices: Vec<&'m Mention<'a>>,
}

pub(super) fn check(survey: &Survey<'_>, found: &mut Findings) {
    items(survey, found);
    stations(survey, found);
}

fn items(survey: &Survey<'_>, found: &mut Findings) {
    let declared: BTreeSet<Id> = list_at(survey.level, "item").iter().filter_map(|item| word_at(item, "id")).collect();
    let (mut given, mut needs) = (BTreeSet::new(), Vec::<Need<'_, '_>>::new());
    let mut products = vec![Vec::new(); list_at(survey.level, "recipe").len()];
    for mention in survey.mentions.iter().filter(|mention| mention.noun == "item" && declared.contains(&mention.id)) {
        let within = mention.within;
        match (within.table, within.key, (within.entry.0 == "recipe").then_some(within.entry.1)) {
            ("Product", _, Some(recipe)) => products[recipe].push(&mention.id),
            (_, _, recipe @ Some(_)) | ("door" | "container", "key", recipe) | ("vendor", "currency", recipe) => {
                match needs.last_mut().filter(|need| std::ptr::eq(need.choices[0].within.holder, within.holder)) {
                    Some(need) => need.choices.push(mention),
                    None => needs.push(Need { recipe, choices: vec![mention] }),
                }
            }
            ("Condition", ..) | ("Effect", "take", _) | ("vendor", "prices", _) | ("ItemDef", "ammo", _) => {}
            _ => _ = given.insert(&mention.id),
        }
    }

    let made: BTreeSet<&Id> = products.iter().flatten().copied().collect();
    let has_source =
        |need: &Need<'_, '_>| need.choices.iter().any(|item| given.contains(&item.id) || made.contains(&item.id));
    // What has no source at all is then taken as given, so that it is not blamed on everything made from it.
    let (sourced, missing): (Vec<_>, Vec<_>) = needs.into_iter().partition(has_source);
    let mut told = BTreeSet::new();
    for item in missing.iter().map(|need| need.choices[0]).filter(|item| told.insert(&item.id)) {
        let role = if item.within.entry.0 == "recipe" { "ingredient" } else { item.within.key };
        found.warn(
            item.at,
            format_args!(
                "nothing gives the {role} `{}`; put it in a pickup, a container or a recipe's outputs",
                item.id
            ),
        );
    }
    let unmet = unmet(&sourced, &products, given);
    for item in unmet.into_iter().map(|need| need.choices[0]).filter(|item| told.insert(&item.id)) {
        found.warn(item.at, format_args!("nothing gives `{}` except recipes that wait on each other for ingredients; give a first one some other way", item.id));
    }
}

/// The needs that are left when everything that can be crafted has been.
fn unmet<'n, 'm, 'a>(needs: &'n [Need<'m, 'a>], products: &[Vec<&Id>], given: BTreeSet<&Id>) -> Vec<&'n Need<'m, 'a>> {
    let (mut lacking, mut wanted_by) = (vec![0_usize; products.len()], BTreeMap::<&Id, Vec<usize>>::new());
    for (at, need) in needs.iter().enumerate() {
        need.recipe.into_iter().for_each(|recipe| lacking[recipe] += 1);
        need.choices.iter().for_each(|item| wanted_by.entry(&item.id).or_default().push(at));
    }
    let free = products.iter().zip(&lacking).filter(|(_, lacking)| **lacking == 0).flat_map(|(made, _)| made);
    let (mut at_hand, mut met) = (Vec::from_iter(given.into_iter().chain(free.copied())), vec![false; needs.len()]);
    while let Some(item) = at_hand.pop() {
        for at in wanted_by.remove(item).unwrap_or_default() {
            if let (false, Some(recipe)) = (std::mem::replace(&mut met[at], true), needs[at].recipe) {
                lacking[recipe] -= 1;
                at_hand.extend(products[recipe].iter().filter(|_| lacking[recipe] == 0));
            }
        }
    }
    needs.iter().zip(met).filter(|(_, met)| !met).map(|(need, _)| need).collect()
}

fn stations(survey: &Survey<'_>, found: &mut Findings) {
    let station = |entry: &Value| word_at(entry, "station");
    let placed: BTreeSet<Id> = list_at(survey.level, "prop").iter().filter_map(station).collect();
    let mut told = BTreeSet::new();
    for recipe in list_at(survey.level, "recipe") {
        if let Some(id) = station(recipe).filter(|id| !placed.contains(id) && told.insert(id.clone())) {
            let hint = Some(did_you_mean(&id, placed.iter().map(|id| &**id))).filter(|hint| !hint.is_empty());
            let hint = hint.unwrap_or_else(|| "; add a prop of the kind `station` with this type".into());
            found.warn_at(recipe, "station", format_args!("no room has the station `{id}`{hint}"));
        }
    }
}
