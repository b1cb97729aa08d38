//! A `.world` file: maps placed side by side, by name or by a pattern that their names fit.

use std::path::Path;

use regex_lite::Regex;
use serde::Deserialize;

use crate::files::source::resolve_path;
use crate::files::{Diagnostic, Source};
use crate::import::inputs::{Inputs, json};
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
    let files = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = files.filter_map(|file| file.file_name().into_string().ok()).collect();
    names.sort();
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
    let room = |Placed { file_name, x, y }| {
        let map = inputs.read(&resolve_path(folder, &file_name))?;
        Ok(Room { world: Some((source.path.display().to_string(), [x, y])), ..super::room(inputs, &map, true)? })
    };
    maps.into_iter().map(room).collect()
}
