//! Where to draw a door's leaves. The rules never read this: to them a door blocks its whole box or none of it.

use serde::{Deserialize, Serialize};

use super::{Door, This, openness};
use crate::{Fx, Vec3, View};

/// How a door moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DoorStyle {
    /// One leaf swings about its west or south end, away from whoever opened it.
    #[default]
    Hinged,
    /// One leaf slides along its length.
    Sliding,
    /// Two leaves swing about the two ends. The second mirrors the first.
    Double,
    /// One leaf rises.
    RollUp,
    /// One leaf in the floor tips down.
    Trap,
}

/// How far a door's leaf is from where it rests when shut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct DoorPose {
    /// How far it has slid or risen.
    pub offset: Vec3,
    /// How far it has swung about its upright hinge, in degrees anticlockwise.
    pub swing: Fx,
    /// How far it has tipped down, in degrees.
    pub tip: Fx,
    /// One, or two for a double door.
    pub leaves: u8,
}

/// Whether the door's length runs north to south.
pub(super) fn runs_north(door: &This<'_>) -> bool {
    let size = door.bounds().max - door.bounds().min;
    size.y > size.x
}

impl Door {
    pub(crate) fn opened_from(door: &This<'_>) -> Option<Vec3> {
        let side = Fx::int(door.state.side.into());
        (door.state.side != 0)
            .then(|| if runs_north(door) { Vec3::flat(side, Fx::ZERO) } else { Vec3::flat(Fx::ZERO, side) })
    }

    pub(crate) fn pose(door: &This<'_>, view: &View) -> DoorPose {
        let open = openness(door, view);
        let size = door.bounds().max - door.bounds().min;
        let shut = DoorPose { leaves: 1, ..DoorPose::default() };
        let quarter = Fx::int(90) * open;
        let swing = if (door.state.side > 0) == runs_north(door) { quarter } else { -quarter };
        let length = if runs_north(door) { Vec3::flat(Fx::ZERO, size.y) } else { Vec3::flat(size.x, Fx::ZERO) };
        match door.def.style {
            DoorStyle::Hinged => DoorPose { swing, ..shut },
            DoorStyle::Double => DoorPose { swing, leaves: 2, ..shut },
            DoorStyle::Sliding => DoorPose { offset: length * open, ..shut },
            DoorStyle::RollUp => DoorPose { offset: Vec3 { z: size.z * open, ..Vec3::ZERO }, ..shut },
            DoorStyle::Trap => DoorPose { tip: quarter, ..shut },
        }
    }
}
