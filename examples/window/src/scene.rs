//! Draws one player's surroundings from `&World` alone, seen from above.

use macroquad::prelude::{
    Color, DARKGRAY, GOLD, GRAY, GREEN, LIGHTGRAY, ORANGE, RED, SKYBLUE, Vec2, WHITE, clear_background, draw_circle,
    draw_line, draw_rectangle, draw_rectangle_lines, draw_text, draw_triangle, screen_height, screen_width, vec2,
};
use tickwire_sim::{ActorId, Bounds, Fx, PropRef, PropState, Vec3, World};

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

/// `share` is how far this frame is from the last tick to the next.
pub fn draw(world: &World, share: Fx) {
    clear_background(Color::new(0.09, 0.09, 0.11, 1.0));
    let Some((me, own)) = world.player_in(0).map(ActorId::from).and_then(|me| Some((me, world.motion(me)?))) else {
        return;
    };
    let camera = Camera(own.at(share));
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
    for prop in world.props_in(own.room, &in_view).into_iter().filter_map(|prop| world.prop(prop)) {
        let lag = world.motion(prop.id()).map_or(Vec3::ZERO, |motion| motion.at(share) - motion.to);
        draw_prop(&prop, camera.rectangle(&prop.bounds().shifted(lag)), world.detection(me).target == Some(prop.id()));
    }
    for actor in world.actors_in(own.room, &in_view) {
        let Some((motion, state)) = world.motion(actor).zip(world.actor(actor)) else { continue };
        let (centre, nose) = (
            camera.point(motion.at(share)),
            camera.point(motion.at(share) + state.facing.direction() * Fx::milli(500)),
        );
        let colour = if actor == me {
            WHITE
        } else if world.seat_of(actor).is_some() {
            SKYBLUE
        } else {
            RED
        };
        draw_circle(centre.x, centre.y, 0.3 * PIXELS_PER_METRE, colour);
        draw_line(centre.x, centre.y, nose.x, nose.y, 3.0, colour);
    }
    for (line, text) in status(world, me).iter().enumerate() {
        draw_text(text, 12.0, 24.0 + 22.0 * line as f32, 22.0, WHITE);
    }
}

fn draw_prop(prop: &PropRef<'_>, (corner, size): (Vec2, Vec2), is_target: bool) {
    let colour = match prop.state() {
        PropState::Closed => ORANGE,
        PropState::Open => GREEN,
        PropState::Locked => RED,
        PropState::Broken | PropState::Depleted => DARKGRAY,
    };
    draw_rectangle(corner.x, corner.y, size.x, size.y, Color { a: 0.7 * (1.0 - float(prop.progress())), ..colour });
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
