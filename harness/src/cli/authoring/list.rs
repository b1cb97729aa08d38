//! `list`: the names that a script for a level can use.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde_json::{Value as Json, json};
use tickwire_sim::props::{Plain, Station};
use tickwire_sim::{Content, ItemId, RecipeDef};

use crate::cli::state::point;
use crate::cli::{BUILTIN, Failure, Game, Report, Status};

#[derive(clap::Args)]
pub(in crate::cli) struct Options {
    /// A level file, or `builtin`
    #[arg(default_value = BUILTIN)]
    level: PathBuf,
}

pub(super) fn list(game: &Game, Options { level }: &Options) -> Result<Report, Failure> {
    let content = &*game.load(level, 0)?;
    let made_up = content.props().filter_map(|prop| content.settings_of::<Plain>(prop)).flat_map(|def| &def.verbs);
    let verbs: BTreeSet<&str> =
        made_up.map(|verb| &*verb.verb).chain(game.rules.verbs().map(|verb| -> &str { verb })).collect();
    let of_level: BTreeSet<&str> = content.commands().map(|(name, _)| name).collect();
    let names: [(&str, Vec<&str>); 4] = [
        ("verbs", verbs.into_iter().collect()),
        ("commands", game.rules.commands().map(|name| -> &str { name }).chain(of_level).collect()),
        ("rooms", content.rooms().map(|(_, room)| &*room.id).collect()),
        ("items", content.items().map(|(_, item)| &*item.id).collect()),
    ];
    let mut report = Report::new(Status::Fine, json!({ "name": content.name() }));
    for (heading, names) in names {
        section(&mut report, heading, names.chunks(8).map(|names| (names.join(", "), String::new())).collect());
        report.json[heading] = names.into_iter().map(|id| json!({ "id": id })).collect();
    }
    props(game, content, &mut report);
    stations(content, &mut report);
    report.json["recipes"] = content.recipes().map(|(_, recipe)| recipe_json(content, recipe)).collect();
    let rows = content.recipes().map(|(_, recipe)| (recipe.id.clone(), recipe_line(content, recipe)));
    section(&mut report, "recipes", rows.collect());
    Ok(report)
}

fn section(report: &mut Report, heading: &str, rows: Vec<(String, String)>) {
    let width = rows.iter().map(|row| row.0.chars().count()).max().unwrap_or(0).min(40);
    if !rows.is_empty() {
        report.line(heading);
    }
    for (name, more) in rows {
        report.line(format!("  {name:width$}  {more}").trim_end());
    }
}

fn props(game: &Game, content: &Content, report: &mut Report) {
    let mut all = Vec::new();
    let mut rows = Vec::new();
    for prop in content.props() {
        let id = content.prop_id(prop).unwrap_or_default();
        let kind = game.rules.kind_of(content, prop).unwrap_or_default();
        let place = content.place_of(prop).map(|(room, at)| (&content.room(room).id, at));
        let at = place.map(|(_, at)| point(at));
        all.push(json!({ "id": id, "kind": kind, "room": place.map(|place| place.0), "at": at }));
        let place = place.map(|(room, at)| format!(" in {room} at {}, {}", at.x, at.y)).unwrap_or_default();
        rows.push((id.to_owned(), format!("{kind}{place}")));
    }
    report.json["props"] = all.into();
    section(report, "props", rows);
}

fn stations(content: &Content, report: &mut Report) {
    let needed = content.recipes().filter_map(|(_, recipe)| recipe.station.as_deref());
    let mut types: BTreeMap<&str, Vec<&str>> = needed.map(|name| (name, Vec::new())).collect();
    for prop in content.props() {
        if let Some(name) = content.settings_of::<Station>(prop).and_then(|def| def.station.as_deref()) {
            types.entry(name).or_default().extend(content.prop_id(prop));
        }
    }
    report.json["stations"] = types.iter().map(|(name, props)| json!({ "id": name, "props": props })).collect();
    let row = |(name, props): (&str, Vec<&str>)| {
        (name.into(), if props.is_empty() { "in no room".into() } else { props.join(", ") })
    };
    section(report, "stations", types.into_iter().map(row).collect());
}

fn recipe_json(content: &Content, recipe: &RecipeDef) -> Json {
    let name = |item: ItemId| &content.item(item).id;
    let inputs = recipe.inputs.iter().map(|row| {
        json!({ "items": row.choices().map(name).collect::<Vec<_>>(), "count": row.count, "consumed": row.consumed })
    });
    let outputs = recipe.outputs.iter().map(
        |row| json!({ "item": name(row.item.get()), "count": row.count, "chance": f64::from(per_million(row)) / 1e6 }),
    );
    json!({
        "id": recipe.id, "name": recipe.name, "category": recipe.category, "station": recipe.station.as_deref(),
        "ticks": content.ticks(recipe.time), "skill": recipe.skill,
        "inputs": inputs.collect::<Json>(), "outputs": outputs.collect::<Json>(),
    })
}

fn per_million(row: &tickwire_sim::Product) -> u32 {
    tickwire_sim::Fx::from(row.chance).round_scaled(1_000_000) as u32
}

/// `2 scrap + 1 hammer (kept) -> 1 key, at forge, 1.5s`
pub(super) fn recipe_line(content: &Content, recipe: &RecipeDef) -> String {
    let name = |item: ItemId| &*content.item(item).id;
    let sum = |terms: Vec<String>| if terms.is_empty() { "nothing".into() } else { terms.join(" + ") };
    let inputs = recipe.inputs.iter().map(|row| {
        let items: Vec<&str> = row.choices().map(name).collect();
        format!("{} {}{}", row.count, items.join(" or "), if row.consumed { "" } else { " (kept)" })
    });
    let outputs = recipe.outputs.iter().map(|row| match per_million(row) {
        1_000_000 => format!("{} {}", row.count, name(row.item.get())),
        chance => format!("{} {} ({}%)", row.count, name(row.item.get()), f64::from(chance) / 1e4),
    });
    let mut parts = vec![format!("{} -> {}", sum(inputs.collect()), sum(outputs.collect()))];
    parts.extend(recipe.station.iter().map(|station| format!("at {station}")));
    parts.extend(recipe.skill.iter().map(|(skill, level)| format!("{skill} {level}")));
    let seconds = f64::from(content.ticks(recipe.time)) / f64::from(content.tick_rate());
    if seconds > 0.0 {
        parts.push(format!("{}s", (seconds * 100.0).round() / 100.0));
    }
    parts.join(", ")
}
