//! Draws one player's surroundings, seen from above.

use macroquad::prelude::{
    Color, DARKGRAY, GOLD, GRAY, GREEN, LIGHTGRAY, ORANGE, RED, SKYBLUE, Vec2, WHITE, clear_background, draw_circle,
    draw_line, draw_rectangle, draw_rectangle_lines, draw_text, draw_triangle, screen_height, screen_width, vec2,
};
use tickwire_sim::{ActorId, Bounds, Fx, Pose, PropState, Scene, Thing, Vec3, World};

const PIXELS_PER_METRE: f32 = 36.0;

fn float(number: Fx) -> f32 {
    number.to_f64() as f32
}

/// The point of the world that is in the middle of the window.
struct Camera(Vec3);

impl Camera {
    fn point(&self, at: Vec3) -> Vec2 {
        vec2(screen_width(), screen_height()) / 2.0
            + vec2(float(at.x - self.0.x), float(self.0.y - at.y)) * PIXELS_PER_METRE
    }

    /// The top left corner and the size, which is never too small to see.
    fn rectangle(&self, bounds: &Bounds) -> (Vec2, Vec2) {
        let size = (self.point(bounds.max) - self.point(bounds.min)).abs().max(Vec2::splat(9.0));
        (self.point(bounds.centre()) - size / 2.0, size)
    }
}

pub fn draw(world: &World, scene: &Scene) {
    clear_background(Color::new(0.09, 0.09, 0.11, 1.0));
    let Some(me) = world.player_in(0).map(ActorId::from) else { return };
    let Some((_, own)) = scene.things().find(|(look, _)| look.thing == me.into()) else { return };
    let camera = Camera(own.position);
    let in_view = Bounds::between(camera.0, camera.0).grown(Fx::int(20));
    for (_, solid) in
        world.content().solids().iter().filter(|(room, solid)| *room == own.room && solid.touches(&in_view))
    {
        let (corner, size) = camera.rectangle(solid);
        draw_rectangle(corner.x, corner.y, size.x, size.y, if solid.max.z > Fx::int(2) { GRAY } else { DARKGRAY });
    }
    for (_, hull) in world.content().hulls().iter().filter(|(room, _)| *room == own.room) {
        let [a, b, c, d] = hull.corners().map(|corner| camera.point(corner));
        let colour = if hull.is_slope() { DARKGRAY } else { GRAY };
        draw_triangle(a, b, c, colour);
        draw_triangle(a, c, d, colour);
    }
    // Props first, so that actors are drawn over them.
    let mut poses: Vec<&Pose> = scene.things().map(|(_, pose)| pose).filter(|pose| pose.room == own.room).collect();
    poses.sort_by_key(|pose| (pose.thing.prop().is_none(), pose.thing));
    for pose in poses {
        match pose.thing {
            Thing::Prop(prop) => draw_prop(world, &camera, pose, world.detection(me).target == Some(prop)),
            Thing::Actor(actor) if actor == me => draw_actor(&camera, pose, WHITE),
            Thing::Actor(actor) => {
                draw_actor(&camera, pose, if world.seat_of(actor).is_some() { SKYBLUE } else { RED })
            }
        }
    }
    for (line, text) in status(world, me).iter().enumerate() {
        draw_text(text, 12.0, 24.0 + 22.0 * line as f32, 22.0, WHITE);
    }
}

fn draw_actor(camera: &Camera, pose: &Pose, colour: Color) {
    let centre = camera.point(pose.position);
    let nose = camera.point(pose.position + pose.facing.direction() * Fx::milli(500));
    draw_circle(centre.x, centre.y, 0.3 * PIXELS_PER_METRE, colour);
    draw_line(centre.x, centre.y, nose.x, nose.y, 3.0, colour);
}

fn draw_prop(world: &World, camera: &Camera, pose: &Pose, is_target: bool) {
    let Some(prop) = pose.thing.prop().and_then(|prop| world.prop(prop)) else { return };
    let (corner, size) = camera.rectangle(&prop.bounds().shifted(pose.position - prop.position()));
    let colour = match prop.state() {
        PropState::Closed => ORANGE,
        PropState::Open => GREEN,
        PropState::Locked => RED,
        PropState::Broken | PropState::Depleted => DARKGRAY,
    };
    draw_rectangle(corner.x, corner.y, size.x, size.y, Color { a: 0.7 * (1.0 - float(pose.progress)), ..colour });
    draw_rectangle_lines(corner.x, corner.y, size.x, size.y, 3.0, if is_target { GOLD } else { colour });
    let label = if prop.id().index().is_some() { prop.name() } else { prop.kind().into() };
    draw_text(&label, corner.x, corner.y - 4.0, 16.0, if is_target { GOLD } else { LIGHTGRAY });
}

fn status(world: &World, me: ActorId) -> Vec<String> {
    let mut lines = vec![format!("tick {}   WASD walk   E use   Space climb   T throw   Q cancel", world.tick())];
    let options = world.detection(me).target.map(|target| world.options(me, target)).unwrap_or_default();
    lines.extend(options.iter().take(1).map(|choice| match choice.refusal {
        None => format!("[E] {}", choice.offer.label),
        Some(why) => format!("{}: {}", choice.offer.label, world.content().explain(why)),
    }));
    let progress = world.interaction(me).and_then(|hold| hold.progress).or(world.cinematic_progress(me));
    lines.extend(progress.map(|progress| format!("{:.0}%", 100.0 * float(progress))));
    if let Some(line) = world.dialogue(me) {
        lines.push(line.node.text.clone());
        lines.extend(line.node.choices.iter().take(1).map(|reply| format!("[Enter] {}", reply.text)));
    }
    lines
}
