//! Where to draw a door's leaves. The rules never read this: to them a door blocks its whole box or none of it.

use serde::{Deserialize, Serialize};

use super::This;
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

impl This<'_> {
    /// Whether the door's length runs north to south.
    pub(super) fn runs_north(&self) -> bool {
        let size = self.bounds().max - self.bounds().min;
        size.y > size.x
    }

    /// The unit direction, across the door, of the side that an actor last opened it from.
    pub fn opened_from(&self) -> Option<Vec3> {
        let side = Fx::int(self.state.side.into());
        (self.state.side != 0)
            .then(|| if self.runs_north() { Vec3::flat(side, Fx::ZERO) } else { Vec3::flat(Fx::ZERO, side) })
    }

    /// The pose for its progress.
    pub fn pose(&self, view: &View) -> DoorPose {
        let (open, size) = (self.openness(view), self.bounds().max - self.bounds().min);
        let (shut, quarter) = (DoorPose { leaves: 1, ..DoorPose::default() }, Fx::int(90) * open);
        let swing = if (self.state.side > 0) == self.runs_north() { quarter } else { -quarter };
        let length = if self.runs_north() { Vec3::flat(Fx::ZERO, size.y) } else { Vec3::flat(size.x, Fx::ZERO) };
        match self.def.style {
            DoorStyle::Hinged => DoorPose { swing, ..shut },
            DoorStyle::Double => DoorPose { swing, leaves: 2, ..shut },
            DoorStyle::Sliding => DoorPose { offset: length * open, ..shut },
            DoorStyle::RollUp => DoorPose { offset: Vec3 { z: size.z * open, ..Vec3::ZERO }, ..shut },
            DoorStyle::Trap => DoorPose { tip: quarter, ..shut },
        }
    }
}
