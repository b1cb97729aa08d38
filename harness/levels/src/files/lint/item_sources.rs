//! Keys, money, ingredients and stations that the level asks for and never provides.

use std::collections::{BTreeMap, BTreeSet};

use tickwire_sim::internal::did_you_mean;
use tickwire_sim::{Action, Fx, Id, Value};

use super::actions::action_of;
use super::{LintContext, Warnings, is_set, list_at};
use crate::collect::CollectOrdered;
use crate::files::schema::{IdReference, id_at};

/// One thing that is needed, as the items that would each do.
struct Need<'m, 'a> {
    /// The source that waits for it: a recipe, or a container that only its key opens.
    source: Option<usize>,
    choices: Vec<&'m IdReference<'a>>,
}

pub(super) fn check(context: &LintContext<'_>, found: &mut Warnings) {
    items(context, found);
    stations(context, found);
}

fn items(context: &LintContext<'_>, found: &mut Warnings) {
    let declared = list_at(context.level, "item").iter().filter_map(|item| id_at(item, "id")).collect_set();
    let mut given = BTreeSet::new();
    let mut needs = Vec::<Need<'_, '_>>::new();
    let recipes = list_at(context.level, "recipe").len();
    let chests = locked_chests(context);
    let mut products = vec![Vec::new(); recipes + chests.len()];
    for reference in
        context.references.iter().filter(|reference| reference.noun == "item" && declared.contains(&reference.id))
    {
        let enclosing = reference.enclosing;
        let chest = chests.binary_search(&enclosing.entry.1).ok().filter(|_| enclosing.entry.0 == "prop");
        let chest = chest.map(|at| recipes + at);
        match (enclosing.table, enclosing.key, (enclosing.entry.0 == "recipe").then_some(enclosing.entry.1)) {
            ("vendor", "currency", _) if pays_for_items(context, reference) => drop(given.insert(&reference.id)),
            ("Product", _, Some(recipe)) => products[recipe].push(&reference.id),
            (_, _, recipe @ Some(_)) | ("door" | "container", "key", recipe) | ("vendor", "currency", recipe) => {
                match needs
                    .last_mut()
                    .filter(|need| std::ptr::eq(need.choices[0].enclosing.table_value, enclosing.table_value))
                {
                    Some(need) => need.choices.push(reference),
                    None => needs.push(Need { source: recipe.or(chest), choices: vec![reference] }),
                }
            }
            ("Condition", ..) | ("Effect", "take", _) | ("vendor", "prices", _) | ("ItemDef", "ammo", _) => {}
            _ => match chest {
                Some(chest) => products[chest].push(&reference.id),
                None => drop(given.insert(&reference.id)),
            },
        }
    }

    let made = products.iter().flatten().copied().collect_set();
    let has_source =
        |need: &Need<'_, '_>| need.choices.iter().any(|item| given.contains(&item.id) || made.contains(&item.id));
    // What has no source at all is then taken as given, so that it is not blamed on everything made from it.
    let (sourced, missing): (Vec<_>, Vec<_>) = needs.into_iter().partition(has_source);
    let mut reported = BTreeSet::new();
    for item in missing.iter().map(|need| need.choices[0]).filter(|item| reported.insert(&item.id)) {
        let role = if item.enclosing.entry.0 == "recipe" { "ingredient" } else { item.enclosing.key };
        found.warn(
            item.at,
            format_args!(
                "nothing gives the {role} `{}`; put it in a pickup, a container or a recipe's outputs",
                item.id
            ),
        );
    }
    let unmet = unmet(&sourced, &products, given);
    // The chests come first, since what waits on their contents is not to blame.
    let (locks, others): (Vec<_>, Vec<_>) = unmet.into_iter().partition(|need| need.source >= Some(recipes));
    for need in &locks {
        let key = need.choices[0];
        let place = match need.source.is_some_and(|chest| products[chest].contains(&&key.id)) {
            true => "is inside the container that it locks",
            false => "can only be had from something that is itself locked away",
        };
        found.warn(key.at, format_args!("the key `{}` {place}; put one somewhere else", key.id));
    }
    for item in
        others.into_iter().map(|need| need.choices[0]).filter(|item| locks.is_empty() && reported.insert(&item.id))
    {
        found.warn(item.at, format_args!("nothing gives `{}` except recipes that wait on each other for ingredients; give a first one some other way", item.id));
    }
}

/// Whether a vendor buys back, and something that it does not sell itself has a value.
fn pays_for_items(context: &LintContext<'_>, currency: &IdReference<'_>) -> bool {
    let is_zero = |value: &Value| value.read::<Fx>().is_ok_and(|number| number == Fx::ZERO);
    let vendor = currency.enclosing.table_value;
    let is_sellable = |item: &Value| {
        let is_own = |id: Id| id == currency.id || vendor.get("items").is_some_and(|stock| stock.get(&id).is_some());
        item.get("value").is_some_and(|value| !is_zero(value)) && !id_at(item, "id").is_some_and(is_own)
    };
    !vendor.get("buy_back").is_some_and(is_zero) && list_at(context.level, "item").iter().any(is_sellable)
}

/// The containers that have keys and that no signal unlocks, by their places among the props.
fn locked_chests(context: &LintContext<'_>) -> Vec<usize> {
    let props = list_at(context.level, "prop");
    let unlocks = |reference: &&IdReference<'_>| {
        let enclosing = reference.enclosing;
        matches!(action_of(reference), Some(Action::Unlock | Action::Remove))
            || matches!((enclosing.table, enclosing.key), ("puzzle", "unlocks") | ("Effect", "remove"))
            || enclosing.entry.0 == "prop" && is_set(&props[enclosing.entry.1], "unlock_targets")
    };
    let unlocked = context.references.iter().filter(unlocks).map(|reference| &reference.id).collect_set();
    let is_locked = |prop: &Value| {
        id_at(prop, "kind").is_some_and(|kind| &*kind == "container")
            && prop.get("key").is_some()
            && id_at(prop, "id").is_none_or(|id| !unlocked.contains(&id))
    };
    (0..props.len()).filter(|&at| is_locked(&props[at])).collect()
}

/// The needs that are left when everything that can be crafted or unlocked has been.
fn unmet<'n, 'm, 'a>(needs: &'n [Need<'m, 'a>], products: &[Vec<&Id>], given: BTreeSet<&Id>) -> Vec<&'n Need<'m, 'a>> {
    let mut lacking = vec![0_usize; products.len()];
    let mut wanted_by = BTreeMap::<&Id, Vec<usize>>::new();
    for (at, need) in needs.iter().enumerate() {
        if let Some(source) = need.source {
            lacking[source] += 1;
        }
        for item in need.choices.iter() {
            wanted_by.entry(&item.id).or_default().push(at);
        }
    }
    let free = products.iter().zip(&lacking).filter(|(_, lacking)| **lacking == 0).flat_map(|(made, _)| made);
    let mut at_hand = Vec::from_iter(given.into_iter().chain(free.copied()));
    let mut met = vec![false; needs.len()];
    while let Some(item) = at_hand.pop() {
        for at in wanted_by.remove(item).unwrap_or_default() {
            let was_met = std::mem::replace(&mut met[at], true);
            if !was_met && let Some(source) = needs[at].source {
                lacking[source] -= 1;
                at_hand.extend(products[source].iter().filter(|_| lacking[source] == 0));
            }
        }
    }
    needs.iter().zip(met).filter(|(_, met)| !met).map(|(need, _)| need).collect()
}

fn stations(context: &LintContext<'_>, found: &mut Warnings) {
    let station = |entry: &Value| id_at(entry, "station");
    let placed = list_at(context.level, "prop").iter().filter_map(station).collect_set();
    let mut reported = BTreeSet::new();
    for recipe in list_at(context.level, "recipe") {
        if let Some(id) = station(recipe).filter(|id| !placed.contains(id) && reported.insert(id.clone())) {
            let hint = Some(did_you_mean(&id, placed.iter().map(|id| &**id))).filter(|hint| !hint.is_empty());
            let hint = hint.unwrap_or_else(|| "; add a prop of the kind `station` with this type".into());
            found.warn_at(recipe, "station", format_args!("no room has the station `{id}`{hint}"));
        }
    }
}
