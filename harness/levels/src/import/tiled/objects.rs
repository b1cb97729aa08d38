//! An object as an entity. What it does not say comes from its template, then its tile, and then its class.

use super::assets::{Template, Tilesets};
use super::document::{Corner, Object};
use super::properties::Properties;
use crate::files::unicode::nfc;
use crate::import::geometry::{Outline, Point, Projection, Rect, rotated};
use crate::import::inputs::stem;
use crate::import::model::Entity;

/// What an object's meaning depends on, apart from its template.
pub(super) struct ObjectContext<'a> {
    pub(super) properties: Properties<'a>,
    pub(super) tilesets: &'a Tilesets,
    pub(super) offset: Point,
    pub(super) projection: Projection,
    pub(super) cell: Point,
}

pub(super) fn class_of(kind: &str, class: &str) -> String {
    nfc(if kind.is_empty() { class } else { kind })
}

pub(super) fn is_intangible(object: &Object, base: &Object) -> bool {
    object.visible.or(base.visible) == Some(false) || !object.text.is_null() || !base.text.is_null()
}

/// An object's shape where it stands, unless it is a point. `anchor` is the part of its box that its position is.
pub(super) fn outline(object: &Object, anchor: Point, projection: Projection) -> Option<Outline> {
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
        // Tiled turns what it has drawn.
        let turn = |degrees| projection.flatten(rotated(projection.draw(point), degrees));
        let [x, y] = object.rotation.filter(|&degrees| degrees != 0.0).map_or(point, turn);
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
    // A tileset's offset is stretched as its picture is.
    let anchor = |default: Point| {
        let anchor = tileset.and_then(|set| set.anchor).unwrap_or(default);
        let offset = tileset.map_or([0.0; 2], |set| set.drawing.offset);
        let share = |axis: usize| tile_size.filter(|size| size[axis] > 0.0).map_or(0.0, |it| offset[axis] / it[axis]);
        [0, 1].map(|axis| anchor[axis] - share(axis))
    };
    let shape = match (source, context.projection) {
        (None, projection) => outline(&object, [0.0; 2], projection),
        (Some(_), Projection::Flat) => outline(&object, anchor([0.0, 1.0]), Projection::Flat),
        // An isometric tile is a picture that stands upright, with its foot in the near corner of a cell.
        (Some(_), projection) => {
            let [across, down] = anchor([0.5, 1.0]);
            let foot = [(0.5 - across) * object.width.unwrap_or(0.0), (1.0 - down) * object.height.unwrap_or(0.0)];
            let [x, y] = projection.flatten(foot);
            Some(Rect::sized([object.x + x, object.y + y], context.cell.map(|side| -side)).outline())
        }
    };
    let bounds = Rect::around(shape.as_ref().map_or(&[[object.x, object.y]], |shape| &shape.points));

    let properties = context.properties;
    let mut own = properties.fields(&object.properties, &object.propertytypes);
    own.inherit(&properties.fields(&base.properties, &base.propertytypes));
    if let Some(tile) = tile {
        own.inherit(&tile.fields);
    }
    let classes = [class_of(&object.kind, &object.class), class_of(&base.kind, &base.class)];
    let mut classes = classes.into_iter().chain(tile.and_then(|tile| tile.classes.first().cloned()));
    let class = classes.find(|class| !class.is_empty()).unwrap_or_default();
    properties.add_defaults(&mut own, &class);
    Entity {
        key: if id == 0 { String::new() } else { format!("{}#{id}", properties.map) },
        tag: if id == 0 { format!("{x}_{y}") } else { id.to_string() },
        origin: if id == 0 { format!("at {x}, {y}") } else { format!("object {id}") },
        class,
        is_intangible: is_intangible(&object, base),
        name: nfc(object.name.as_ref().or(base.name.as_ref()).map_or("", String::as_str)),
        template: object.template.as_deref().map(stem).unwrap_or_default(),
        outline: shape.filter(|shape| *shape != bounds.outline()),
        bounds,
        fields: own,
        ..Entity::default()
    }
}
