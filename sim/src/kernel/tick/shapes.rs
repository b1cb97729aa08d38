//! What a level for these rules can say, a game's own kinds and sections included.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use super::Rules;
use crate::kernel::content::{Activation, ItemDef, PlayerDef, PropDef, RecipeDef, RoomDef, is_made};
use crate::kernel::data::{Shape, ShapeKey, shape_of};
use crate::limits;

impl Rules {
    /// The keys of a level. Under `prop` are those that every kind has; [`kind_shapes`](Self::kind_shapes) has the rest.
    pub fn level_shape(&self) -> Shape {
        let mut keys = vec![
            ShapeKey::optional("name", shape_of::<String>()),
            ShapeKey::optional("tick_rate", Shape::Whole(1, limits::TICK_RATE.into())),
            ShapeKey::optional("player", shape_of::<PlayerDef>()),
            ShapeKey::optional("room", shape_of::<Vec<RoomDef>>()),
            ShapeKey::optional("item", shape_of::<Vec<ItemDef>>()),
            ShapeKey::optional("prop", shape_of::<Vec<PropDef>>()),
            ShapeKey::optional("recipe", shape_of::<Vec<RecipeDef>>()),
        ];
        keys.retain(|key| !self.0.level.has_section(key.name));
        keys.extend(
            self.0
                .level
                .sections_in_use()
                .filter(|section| !is_made(section.name))
                .map(|section| ShapeKey::optional(section.name, (section.settings.shape)())),
        );
        Shape::Table("Level", keys)
    }

    /// Each kind's name, what sets off a prop of it that does not say, and its own keys.
    pub fn kind_shapes(&self) -> impl Iterator<Item = (&'static str, Activation, Shape)> {
        self.0.level.kinds.iter().map(|words| (words.name, words.traits.activation, (words.settings.shape)()))
    }
}
