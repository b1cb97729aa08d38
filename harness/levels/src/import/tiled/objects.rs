//! An object as an entity. What it does not say comes from its template, and then from its tile.

use super::assets::{Template, Tilesets};
use super::document::{Corner, Object, fields};
use crate::files::unicode::nfc;
use crate::import::geometry::{Outline, Point, Rect, rotated};
use crate::import::inputs::stem;
use crate::import::model::Entity;

/// What an object's meaning depends on, apart from its template.
pub(super) struct ObjectContext<'a> {
    pub(super) map: &'a str,
    pub(super) tilesets: &'a Tilesets,
    pub(super) offset: Point,
    /// A cell's side, if the map is isometric.
    pub(super) isometric_side: Option<f64>,
}

pub(super) fn class_of(kind: &str, class: &str) -> String {
    nfc(if kind.is_empty() { class } else { kind })
}

/// An object's shape where it stands, unless it is a point. `anchor` is the part of its box that its position is.
pub(super) fn outline(object: &Object, anchor: Point) -> Option<Outline> {
    let size = [object.width, object.height].map(Option::unwrap_or_default);
    let rect = Rect::sized([-anchor[0] * size[0], -anchor[1] * size[1]], size);
    let through =
        |corners: &[Corner], is_closed| Outline { points: corners.iter().map(|at| [at.x, at.y]).collect(), is_closed };
    let own = match (&object.polygon, &object.polyline) {
        (Some(corners), _) => through(corners, true),
        (_, Some(corners)) => through(corners, false),
        _ if size == [0.0; 2] => return None,
        _ if object.ellipse || object.capsule => rect.rounded(object.capsule),
        _ => rect.outline(),
    };
    let placed = own.mapped(|point| {
        let [x, y] = rotated(point, object.rotation.unwrap_or(0.0));
        [object.x + x, object.y + y]
    });
    Some(placed).filter(|outline| !outline.points.is_empty())
}

pub(super) fn entity(mut object: Object, template: &Template, context: &ObjectContext<'_>) -> Entity {
    let base = &template.object;
    let own_tile = object.gid.map(|gid| context.tilesets.find(gid));
    let source = own_tile.or_else(|| base.gid.map(|gid| template.tilesets.find(gid)));
    let (tileset, tile) = source.flatten().map_or((None, None), |(set, tile)| (Some(set), tile));
    let tile_size = tile.map(|tile| tile.size).or(tileset.map(|set| set.tile_size));

    let side = |own: Option<f64>, base: Option<f64>, axis: usize| {
        own.or(base).filter(|&side| side != 0.0).or(tile_size.map(|size| size[axis]))
    };
    object.width = side(object.width, base.width, 0);
    object.height = side(object.height, base.height, 1);
    object.rotation = object.rotation.or(base.rotation);
    if object.polygon.is_none() && object.polyline.is_none() && !object.ellipse && !object.capsule {
        object.polygon = base.polygon.clone();
        object.polyline = base.polyline.clone();
        object.ellipse = base.ellipse;
        object.capsule = base.capsule;
    }
    let id = object.id;
    let x = object.x;
    let y = object.y;
    object.x = x + context.offset[0];
    object.y = y + context.offset[1];
    let shape = match (source, context.isometric_side) {
        (None, _) => outline(&object, [0.0; 2]),
        // An isometric tile is a picture that stands upright, with its foot in the near corner of a cell.
        (Some(_), Some(side)) => Some(Rect::sized([object.x, object.y], [-side; 2]).outline()),
        (Some(_), None) => outline(&object, tileset.and_then(|set| set.anchor).unwrap_or([0.0, 1.0])),
    };
    let bounds = Rect::around(shape.as_ref().map_or(&[[object.x, object.y]], |shape| &shape.points));

    let mut own = fields(&object.properties, &object.propertytypes, context.map);
    own.inherit(&fields(&base.properties, &base.propertytypes, context.map));
    if let Some(tile) = tile {
        own.inherit(&tile.fields);
    }
    let classes = [class_of(&object.kind, &object.class), class_of(&base.kind, &base.class)];
    Entity {
        key: if id == 0 { String::new() } else { format!("{}#{id}", context.map) },
        tag: if id == 0 { format!("{x}_{y}") } else { id.to_string() },
        origin: if id == 0 { format!("at {x}, {y}") } else { format!("object {id}") },
        class: classes
            .into_iter()
            .chain(tile.map(|tile| tile.class.clone()))
            .find(|class| !class.is_empty())
            .unwrap_or_default(),
        name: nfc(object.name.as_ref().or(base.name.as_ref()).map_or("", String::as_str)),
        template: object.template.as_deref().map(stem).unwrap_or_default(),
        outline: shape.filter(|shape| *shape != bounds.outline()),
        bounds,
        fields: own,
        ..Entity::default()
    }
}
