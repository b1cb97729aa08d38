//! Rapier's character controller in a static world, which is never stepped again or saved.

pub const TICK_SECONDS: f32 = 1.0 / 60.0;
const RADIUS: f32 = 0.3;
const HEIGHT: f32 = 1.8;

pub type Point = [f32; 3];

/// Moves an enemy's feet by up to so much across the ground, and says whether it met an obstacle.
pub type Controller = Box<dyn Fn(&mut Point, [f32; 2]) -> bool>;

/// The cheapest form: discs seen from above, with no ground. Each box is its middle and half its size.
pub fn flat(boxes: &[[Point; 2]]) -> Controller {
    use rapier2d::prelude::*;
    let mut physics = PhysicsWorld::new();
    for &[[x, y, _], half] in boxes {
        physics.insert_collider(ColliderBuilder::cuboid(half[0], half[1]).translation(Vector::new(x, y)), None);
    }
    physics.step();
    // Every wall is a slope to slide along.
    let controller = rapier2d::control::KinematicCharacterController {
        snap_to_ground: None,
        max_slope_climb_angle: f32::MAX,
        min_slope_slide_angle: -1.0,
        ..Default::default()
    };
    Box::new(move |[x, y, _], wanted| {
        let (pose, mut has_met) = (Pose::from_translation(Vector::new(*x, *y)), false);
        let (queries, shape) = (physics.query_pipeline(), Ball::new(RADIUS));
        let moved = controller.move_shape(TICK_SECONDS, &queries, &shape, &pose, wanted.into(), |_| has_met = true);
        [*x, *y] = (pose.translation + moved.translation).into();
        has_met
    })
}

/// Capsules that stand on the ground and keep to it, as Tickwire's actors do.
pub fn upright(boxes: &[[Point; 2]]) -> Controller {
    use rapier3d::prelude::*;
    let mut physics = PhysicsWorld::new();
    for &[middle, [x, y, z]] in boxes.iter().chain(&[[[30.0, 30.0, -1.02], [32.0, 32.0, 1.0]]]) {
        physics.insert_collider(ColliderBuilder::cuboid(x, y, z).translation(middle.into()), None);
    }
    physics.step();
    let controller = rapier3d::control::KinematicCharacterController { up: Vector::Z, ..Default::default() };
    let (shape, lift) = (Capsule::new_z(HEIGHT / 2.0 - RADIUS, RADIUS), Vector::Z * HEIGHT / 2.0);
    Box::new(move |feet, [x, y]| {
        let (pose, mut has_met) = (Pose::from_translation(Vector::from(*feet) + lift), false);
        let moved = controller.move_shape(
            TICK_SECONDS,
            &physics.query_pipeline(),
            &shape,
            &pose,
            Vector::new(x, y, 0.0),
            |met| {
                has_met |= met.hit.normal1.z < 0.5;
            },
        );
        *feet = (Vector::from(*feet) + moved.translation).into();
        has_met
    })
}
