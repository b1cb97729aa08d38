//! The parts of LDtk's JSON that a level needs, so that fields which the editor adds or drops do no harm.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use crate::import::geometry::Point;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Project {
    pub(super) default_grid_size: Option<f64>,
    pub(super) defs: Definitions,
    pub(super) world_layout: Option<String>,
    pub(super) levels: Vec<Level>,
    pub(super) worlds: Vec<World>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct World {
    pub(super) identifier: String,
    pub(super) world_layout: Option<String>,
    pub(super) levels: Vec<Level>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Definitions {
    pub(super) layers: Vec<LayerDef>,
    pub(super) entities: Vec<EntityDef>,
    pub(super) tilesets: Vec<TilesetDef>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayerDef {
    pub(super) uid: i64,
    pub(super) int_grid_values: Vec<ValueDef>,
    pub(super) int_grid_values_groups: Vec<GroupDef>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct GroupDef {
    pub(super) uid: i64,
    pub(super) identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct TilesetDef {
    pub(super) uid: i64,
    pub(super) enum_tags: Vec<EnumTag>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EnumTag {
    pub(super) enum_value_id: String,
    pub(super) tile_ids: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ValueDef {
    pub(super) group_uid: i64,
    pub(super) value: Option<u32>,
    pub(super) identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EntityDef {
    pub(super) identifier: String,
    pub(super) width: f64,
    pub(super) height: f64,
    pub(super) pivot_x: f64,
    pub(super) pivot_y: f64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Level {
    pub(super) identifier: String,
    pub(super) iid: Option<String>,
    pub(super) uid: i64,
    pub(super) world_x: f64,
    pub(super) world_y: f64,
    pub(super) world_depth: i64,
    pub(super) px_wid: f64,
    pub(super) px_hei: f64,
    pub(super) external_rel_path: Option<String>,
    pub(super) field_instances: Vec<FieldInstance>,
    pub(super) layer_instances: Option<Vec<LayerInstance>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct LayerInstance {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(rename = "__cWid")]
    pub(super) columns: u32,
    #[serde(rename = "__cHei")]
    pub(super) rows: u32,
    #[serde(rename = "__gridSize")]
    pub(super) cell: f64,
    #[serde(rename = "__pxTotalOffsetX")]
    pub(super) offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY")]
    pub(super) offset_y: f64,
    #[serde(rename = "__tilesetDefUid")]
    pub(super) tileset: Option<i64>,
    pub(super) layer_def_uid: i64,
    pub(super) int_grid_csv: Vec<u32>,
    /// The older form: each filled cell's place, with its value less one.
    pub(super) int_grid: Option<Vec<OldCell>>,
    pub(super) grid_tiles: Vec<TileInstance>,
    pub(super) auto_layer_tiles: Vec<IgnoredAny>,
    pub(super) entity_instances: Vec<EntityInstance>,
}

#[derive(Deserialize)]
pub(super) struct OldCell {
    #[serde(rename = "coordId")]
    pub(super) place: usize,
    pub(super) v: i32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct TileInstance {
    pub(super) px: Point,
    pub(super) t: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct EntityInstance {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(rename = "__pivot")]
    pub(super) pivot: Option<Point>,
    pub(super) iid: Option<String>,
    pub(super) px: Point,
    pub(super) width: Option<f64>,
    pub(super) height: Option<f64>,
    pub(super) field_instances: Vec<FieldInstance>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct FieldInstance {
    #[serde(rename = "__identifier")]
    pub(super) identifier: String,
    #[serde(rename = "__value")]
    pub(super) value: Json,
}
