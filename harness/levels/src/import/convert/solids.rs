//! Gathers a room's solid cells and shapes, and merges them. Square cells are drawn as text, and everything else becomes
//! boxes, walls and slopes.

use std::collections::BTreeMap;

use tickwire_sim::{Fx, Value};

use super::scene::{Scene, SceneRoom};
use super::walls::Walls;
use crate::collect::CollectOrdered;
use crate::import::MAX_PARTS;
use crate::import::geometry::{Outline, Rect, Scale, merged};
use crate::import::mapping::{Mapping, Role, SolidRule, names_of};
use crate::import::model::{Grid, GridLayout, SkipLog};
use crate::import::outline::{Slant, Solids};
use crate::import::tiles::{TILE_BITS, Tile};
use crate::import::write::{table, text};

/// The size of the steps that fill a shape behind an edge that is at an angle, in metres.
const STAIR: f64 = 0.25;
/// A polygon's boxes take time by the square of this.
const MAX_CORNERS: usize = 4096;

/// The `floor` and `top` of some solids, where the mapping sets them.
type Heights = [Option<Fx>; 2];

/// Neighbouring cells of one row, by their first and last columns.
struct Run {
    row: i64,
    first: i64,
    last: i64,
}

struct Builder<'n> {
    scale: Scale,
    /// Cells by their heights, and by their side and origin as bits.
    runs: BTreeMap<(Heights, [u64; 3]), Vec<Run>>,
    boxes: BTreeMap<Heights, Vec<Rect>>,
    slants: Vec<(Heights, Slant)>,
    /// Roughly the room that those take.
    cover: Vec<Rect>,
    /// How many more boxes the import may make.
    allowed: &'n mut usize,
    skip_log: &'n mut SkipLog,
}

fn too_many() -> String {
    format!("its walls make more than {MAX_PARTS} boxes")
}

fn heights(rule: &SolidRule) -> Heights {
    [rule.floor, rule.top.or(rule.floor.map(|floor| floor + Fx::int(3)))]
}

/// Whether it is neither overhead nor low enough to step on.
fn is_in_the_way([floor, top]: Heights) -> bool {
    floor.is_none_or(|floor| floor < Fx::milli(1800)) && top.is_none_or(|top| top > Fx::milli(400))
}

fn with_heights(solid: Value, heights: Heights) -> Value {
    let set = ["floor", "top"]
        .into_iter()
        .zip(heights)
        .filter_map(|(key, height)| Some((key.into(), Value::Number(height?))));
    Value::Table(solid.entries().iter().cloned().chain(set).collect())
}

/// `allowed` is how many more boxes the import may make.
pub(super) fn gather(
    scene: &Scene<'_>,
    room: &SceneRoom<'_>,
    allowed: &mut usize,
    skip_log: &mut SkipLog,
) -> Result<Walls, String> {
    let mut builder = Builder {
        scale: room.scale,
        runs: BTreeMap::new(),
        boxes: BTreeMap::new(),
        slants: Vec::new(),
        cover: Vec::new(),
        allowed,
        skip_log,
    };
    for grid in &room.source.grids {
        builder.grid(grid, scene.mapping)?;
    }
    for instance in room.instances.clone() {
        builder.entity(scene, instance)?;
    }
    if scene.mapping.enclose && !room.source.is_infinite {
        let [width, height] = room.source.size;
        let thick = room.scale.pixels_per_metre;
        let across = [-thick, height].map(|y| Rect::sized([-thick, y], [width + 2.0 * thick, thick]));
        let down = [-thick, width].map(|x| Rect::sized([x, 0.0], [thick, height]));
        builder.add(Heights::default(), [across, down].concat())?;
    }
    builder.finish()
}

impl Builder<'_> {
    fn add(&mut self, heights: Heights, boxes: Vec<Rect>) -> Result<(), String> {
        let heights = if self.scale.is_side_on { Heights::default() } else { heights };
        *self.allowed = self.allowed.checked_sub(boxes.len()).ok_or_else(too_many)?;
        self.boxes.entry(heights).or_default().extend(boxes);
        Ok(())
    }

    fn outline(&mut self, heights: Heights, outline: &Outline) -> Result<(), String> {
        if outline.points.len() > MAX_CORNERS {
            return Err(format!("a solid shape has more than {MAX_CORNERS} corners; split it"));
        }
        let step = STAIR * self.scale.pixels_per_metre;
        let Solids { boxes, slants, has_steps } =
            if self.scale.is_side_on { outline.seen_from_side(step) } else { outline.seen_from_above(step) };
        if has_steps {
            self.skip_log.add(format_args!("solid whose underside slopes: that becomes steps of {STAIR} m"));
        }
        *self.allowed = self.allowed.checked_sub(slants.len()).ok_or_else(too_many)?;
        if !slants.is_empty() && (self.scale.is_side_on || is_in_the_way(heights)) {
            self.cover.extend(outline.cover(step));
        }
        if self.cover.len() > MAX_PARTS {
            return Err(too_many());
        }
        self.slants.extend(slants.into_iter().map(|slant| (heights, slant)));
        self.add(heights, boxes)
    }

    fn entity(&mut self, scene: &Scene<'_>, at: usize) -> Result<(), String> {
        let entity = &*scene.instances[at].entity;
        let name = scene.name(at);
        let rule = || {
            scene
                .mapping
                .solids
                .iter()
                .find(|rule| !rule.shapes && rule.matches(&entity.layer, &[name], &entity.fields))
        };
        let heights = match scene.instances[at].role() {
            Some(Role::Solid) => Some(rule().map(heights).unwrap_or_default()),
            Some(_) => return Ok(()),
            None => rule().map(heights),
        };
        match (heights, &entity.outline) {
            (Some(_), _) if entity.is_intangible => {
                self.skip_log.add(format_args!("text or hidden object in `{}`: not solid", entity.layer.name()));
            }
            (Some(heights), Some(outline)) => return self.outline(heights, outline),
            (Some(heights), None) if entity.bounds.has_area() => return self.add(heights, vec![entity.bounds]),
            (Some(_), None) => self.skip_log.add(format_args!("solid `{name}`: it has no area")),
            (None, _) if entity.class.is_empty() && name == entity.layer.name() => {
                self.skip_log.add(format_args!("object with no class in the layer `{name}`: not mapped"));
            }
            (None, _) => self.skip_log.add(format_args!("entity `{name}`: not mapped")),
        }
        Ok(())
    }

    /// How a tile is solid, if it is: its heights, and whether by its shapes.
    fn classify_tile(&mut self, grid: &Grid, mapping: &Mapping, value: u32, count: usize) -> Option<(Heights, bool)> {
        let blank = Tile::default();
        let layer = grid.layer.name();
        let tile = grid.tile_defs.get(&value).map_or(&blank, |tile| tile);
        let find = |names: &[String]| {
            let names = names.iter().chain([&tile.name, &tile.group]).chain(&tile.classes).filter(|it| !it.is_empty());
            let names: Vec<&str> = names.map(String::as_str).collect();
            let rules = mapping.solids.iter().filter(|rule| !(rule.shapes && tile.shapes.is_empty()));
            rules.into_iter().find(|rule| rule.matches(&grid.layer, &names, &tile.fields))
        };
        let names = grid.numbering.names(value);
        let found = find(&names).map(|rule| (heights(rule), rule.shapes));
        match (mapping.rule_for_tile(tile).map(|rule| rule.role), found) {
            (Some(Role::Solid), _) => return Some(found.unwrap_or_default()),
            (Some(_), _) => return None,
            (None, Some(_)) => return found,
            (None, None) => {}
        }
        let what = match names_of(&tile.classes, &tile.fields, mapping.class_field.as_deref(), [""; 2]).next() {
            _ if find(&[value.to_string()]).is_some() => format!(
                "tile `{}` in the layer `{layer}`: not solid, since {value} is another tile's number in an earlier map",
                names[1]
            ),
            Some(class) => format!("tile `{class}` in the layer `{layer}`: not mapped"),
            None if !grid.has_values => format!("tile in the layer `{layer}`: not solid"),
            None if tile.name.is_empty() => format!("cell with the value {value} in the layer `{layer}`: not solid"),
            None => format!("cell with the value {value} (`{}`) in the layer `{layer}`: not solid", tile.name),
        };
        self.skip_log.add_many(what, count);
        None
    }

    fn grid(&mut self, grid: &Grid, mapping: &Mapping) -> Result<(), String> {
        let classified = grid
            .tile_counts()
            .into_iter()
            .filter_map(|(value, count)| Some((value, self.classify_tile(grid, mapping, value, count)?)));
        let solid = classified.collect_map();
        let GridLayout { origin, cell, stagger } = grid.layout;
        for (place @ [column, row], value) in grid.filled().take_while(|_| !solid.is_empty()) {
            let Some(&(heights, by_shapes)) = solid.get(&(value & TILE_BITS)) else { continue };
            if by_shapes {
                let rect = grid.layout.rect(place);
                let shapes = grid.tile_defs[&(value & TILE_BITS)].shapes_in(value, &rect, grid.screen);
                if !shapes.iter().any(|shape| {
                    shape.is_closed && shape.points.len() == 4 && !shape.slopes() && Rect::around(&shape.points) == rect
                }) {
                    for shape in &shapes {
                        self.outline(heights, shape)?;
                    }
                    continue;
                }
            }
            if stagger.is_some() || cell[0] != cell[1] {
                self.add(heights, vec![grid.layout.rect(place)])?;
                continue;
            }
            let runs = self.runs.entry((heights, [cell[0], origin[0], origin[1]].map(f64::to_bits))).or_default();
            match runs.last_mut().filter(|run| run.row == row && run.last + 1 == column) {
                Some(run) => run.last = column,
                None => runs.push(Run { row, first: column, last: column }),
            }
            if runs.len() > MAX_PARTS {
                return Err(too_many());
            }
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Walls, String> {
        let mut walls = Walls::default();
        let scale = self.scale;
        for ((heights, layout), runs) in std::mem::take(&mut self.runs) {
            let [side, x, y] = layout.map(f64::from_bits);
            let layout = GridLayout { origin: [x, y], cell: [side; 2], stagger: None };
            let rect = |&Run { row, first, last }: &Run| Rect {
                min: layout.rect([first, row]).min,
                max: layout.rect([last, row]).max,
            };
            let boxes = merged(runs.iter().map(rect).collect());
            let Some((corner, rows)) = ascii_grid(&runs).filter(|_| !scale.is_side_on) else {
                self.add(heights, boxes)?;
                continue;
            };
            let corner = layout.rect(corner);
            let place = table([("origin", scale.point([corner.min[0], corner.max[1]])), ("size", scale.length(side))]);
            let rows = ("rows".into(), Value::List(rows.into_iter().map(text).collect()));
            walls
                .tiles
                .push(Value::Table(with_heights(place, heights).entries().iter().cloned().chain([rows]).collect()));
            walls.boxes.extend(boxes.into_iter().filter(|_| is_in_the_way(heights)));
        }
        for (heights, boxes) in self.boxes {
            for rect in merged(boxes) {
                walls.solids.push(with_heights(table(scale.corners(&rect)), heights));
                if is_in_the_way(heights) {
                    walls.boxes.push(rect);
                }
            }
        }
        let is_too_small = |pixels: f64| pixels / scale.pixels_per_metre < 0.002;
        for (heights, slant) in self.slants {
            match slant {
                Slant::Wall { from, to, .. } if Rect::around(&[from, to]).size().into_iter().all(is_too_small) => {}
                Slant::Slope { rect, .. } if rect.size().into_iter().any(is_too_small) => {}
                Slant::Wall { from, to, thickness } => {
                    let thickness = scale.length(thickness.max(0.002 * scale.pixels_per_metre));
                    let wall = table([("from", scale.point(from)), ("to", scale.point(to)), ("thickness", thickness)]);
                    walls.walls.push(with_heights(wall, heights));
                }
                Slant::Slope { rect, rises_east } => {
                    let [from, to] = scale.corners(&rect);
                    walls.solids.push(table([from, to, ("slope", text(if rises_east { "east" } else { "west" }))]));
                }
            }
        }
        walls.boxes.append(&mut self.cover);
        Ok(walls)
    }
}

/// The bottom left cell and the rows, unless the cells are so far apart that they would be mostly dots.
fn ascii_grid(runs: &[Run]) -> Option<([i64; 2], Vec<String>)> {
    let top = runs.iter().map(|run| run.row).min()?;
    let bottom = runs.iter().map(|run| run.row).max()?;
    let left = runs.iter().map(|run| run.first).min()?;
    let right = runs.iter().map(|run| run.last).max()?;
    let width = right - left + 1;
    let filled = runs.iter().map(|run| run.last - run.first + 1).sum::<i64>();
    if width.saturating_mul(bottom - top + 1) > (filled * 16).clamp(1 << 16, 1 << 24) {
        return None;
    }
    let mut rows = vec![vec!['.'; width as usize]; (bottom - top + 1) as usize];
    for &Run { row, first, last } in runs.iter() {
        rows[(row - top) as usize][(first - left) as usize..=(last - left) as usize].fill('#');
    }
    Some(([left, bottom], rows.into_iter().map(String::from_iter).collect()))
}
