//! A `.world` file: maps placed side by side, by name or by a pattern that their names fit.

use std::collections::BTreeSet;
use std::path::Path;

use regex_lite::Regex;
use serde::Deserialize;

use crate::files::source::resolve_path;
use crate::files::{Diagnostic, Source};
use crate::import::inputs::{Inputs, json, names_in};
use crate::import::model::Room;

#[derive(Default, Deserialize)]
#[serde(default)]
struct World {
    maps: Vec<Placed>,
    patterns: Vec<Pattern>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Placed {
    file_name: String,
    x: f64,
    y: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Pattern {
    regexp: String,
    multiplier_x: Option<f64>,
    multiplier_y: Option<f64>,
    offset_x: f64,
    offset_y: f64,
}

pub(in crate::import) fn world(inputs: &mut Inputs, source: &Source) -> Result<Vec<Room>, Diagnostic> {
    let World { mut maps, patterns } = json(source)?;
    let folder = source.path.parent().unwrap_or(Path::new(""));
    let names = names_in(folder);
    for pattern in patterns {
        let wrong = |why| Diagnostic::about(&source.path, &format_args!("in the pattern `{}`, {why}", pattern.regexp));
        let regex = Regex::new(&pattern.regexp).map_err(wrong)?;
        maps.extend(names.iter().filter_map(|name| {
            let found = regex.captures(name)?;
            let number = |group| found.get(group)?.as_str().parse::<i32>().ok().map(f64::from);
            let x = number(1)? * pattern.multiplier_x.unwrap_or(1.0) + pattern.offset_x;
            Some(Placed {
                file_name: name.clone(),
                x,
                y: number(2)? * pattern.multiplier_y.unwrap_or(1.0) + pattern.offset_y,
            })
        }));
    }
    // One that is both listed and fits a pattern is where the list has it.
    let mut seen = BTreeSet::new();
    maps.retain(|map| seen.insert(resolve_path(folder, &map.file_name)));
    let room = |Placed { file_name, x, y }| {
        let map = inputs.read(&resolve_path(folder, &file_name))?;
        super::room_at(inputs, &map, true, Some((&source.path, [x, y])))
    };
    maps.into_iter().map(room).collect()
}
