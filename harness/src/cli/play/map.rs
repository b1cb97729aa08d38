//! A room from above, with north at the top, or a side-on one from the south. A square metre is two characters wide and one high.

use std::ops::RangeInclusive;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::widgets::Widget;
use tickwire_sim::{Actor, ActorId, Bounds, Fx, Hull, PropRef, PropState, RoomId, Vec3, World};

use crate::cli::elevation::Elevation;

/// A box must reach this far into a square to be drawn in it.
const MARGIN: Fx = Fx::milli(40);
/// How far above and below the player things are drawn.
const DEPTH: Fx = Fx::int(100);

/// How a prop looks. One of a game's own kinds shows the start of its kind's name.
pub(super) fn symbol(prop: &PropRef<'_>) -> (String, Style) {
    let glyph = match prop.kind() {
        "door" if prop.blocks() => "++",
        "door" => "''",
        "switch" if prop.is_on() => "_/",
        "switch" => "\\_",
        "plate" => "__",
        "breakable" if prop.blocks() => "XX",
        "breakable" => ",,",
        "pickup" => "()",
        "pile" => "%%",
        "container" => "[]",
        "spawner" => "^^",
        "vendor" => "$$",
        "teleporter" | "portal" => "<>",
        "dial" => "(/",
        "puzzle" => "??",
        "hiding_spot" => "||",
        "display" => "[\"",
        "plain" => "!!",
        "station" => "TT",
        "body" => "OO",
        "platform" => "~~",
        "projectile" => "**",
        other => other,
    };
    let colour = match prop.state() {
        _ if !prop.is_enabled() => Color::DarkGray,
        PropState::Closed => Color::Yellow,
        PropState::Open => Color::Green,
        PropState::Locked => Color::Red,
        PropState::Broken | PropState::Depleted => Color::DarkGray,
    };
    (glyph.chars().take(2).collect(), Style::new().fg(colour))
}

pub(super) struct Map<'a> {
    pub(super) world: &'a World,
    pub(super) me: ActorId,
}

/// The part of a room that is on the screen.
struct Viewport<'a> {
    buffer: &'a mut Buffer,
    area: Rect,
    xs: RangeInclusive<i32>,
    ys: RangeInclusive<i32>,
    elevation: Elevation,
}

/// The squares that a box reaches along an axis. It has at least one.
fn reached(min: Fx, max: Fx) -> RangeInclusive<i32> {
    let middle = min + (max - min).half();
    (min + MARGIN).min(middle).floor()..=(max - MARGIN).max(middle).floor()
}

/// The squares to show along an axis: the whole room if it fits, and otherwise as much as can be, around the player.
fn visible_range(room: &RangeInclusive<i32>, player: i32, squares: u16) -> RangeInclusive<i32> {
    let squares = i64::from(squares);
    let (low, high) = (i64::from(*room.start()), i64::from(*room.end()));
    let spare = squares - (high - low + 1);
    let first = if spare >= 0 { low - spare / 2 } else { (i64::from(player) - squares / 2).clamp(low, low - spare) };
    let narrow = |square: i64| square.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    narrow(first)..=narrow(first + squares - 1)
}

impl Viewport<'_> {
    fn put(&mut self, (x, y): (i32, i32), glyph: &str, style: Style) {
        if self.xs.contains(&x) && self.ys.contains(&y) {
            let column = 2 * (x - self.xs.start()) as u16;
            let row = (self.ys.end() - y) as u16;
            self.buffer.set_stringn(self.area.x + column, self.area.y + row, glyph, 2, Style::reset().patch(style));
        }
    }

    fn mark(&mut self, bounds: &Bounds, glyph: &str, style: Style) {
        // From the side, what is taller than a square is marked in its lowest.
        let at = self.elevation.point(bounds.base() + Vec3::up(MARGIN));
        self.put((at.x.floor(), at.y.floor()), glyph, style);
    }

    fn fill(&mut self, bounds: &Bounds, glyph: &str, style: Style) {
        self.fill_where(bounds, |_| Some((glyph, style)));
    }

    /// `look` is given the part of the box that is in each square, less a margin.
    fn fill_where<'g>(&mut self, bounds: &Bounds, look: impl Fn(&Bounds) -> Option<(&'g str, Style)>) {
        let Some(Bounds { min, max }) = self.elevation.bounds(bounds) else { return };
        let shown = |all: RangeInclusive<i32>, viewport: &RangeInclusive<i32>| {
            *all.start().max(viewport.start())..=*all.end().min(viewport.end())
        };
        for y in shown(reached(min.y, max.y), &self.ys) {
            for x in shown(reached(min.x, max.x), &self.xs) {
                let corner =
                    |inset: Fx, z: Fx| self.elevation.point(Vec3::new(Fx::int(x) + inset, Fx::int(y) + inset, z));
                let square = Bounds::between(corner(Fx::milli(250), min.z), corner(Fx::milli(750), max.z));
                if let Some((glyph, style)) = look(&square) {
                    self.put((x, y), glyph, style);
                }
            }
        }
    }

    fn bounds(&self, feet: Vec3) -> Bounds {
        let depth = self.elevation.point(feet).z;
        let corner = |x: &i32, y: &i32, z| self.elevation.point(Vec3::new(Fx::int(*x), Fx::int(*y), depth + z));
        Bounds::between(corner(self.xs.start(), self.ys.start(), -DEPTH), corner(self.xs.end(), self.ys.end(), DEPTH))
            .grown(Fx::ONE)
    }
}

/// It points up the slope, or from the side it leans as the slope does.
fn slope_glyph(hull: &Hull, elevation: Elevation) -> &'static str {
    let middle = hull.bounds().centre();
    let way: Vec3 = hull.corners().into_iter().filter(|corner| corner.z > middle.z).map(|corner| corner - middle).sum();
    match (way.x.abs() > way.y.abs(), way.x + way.y > Fx::ZERO, elevation.is_side_on()) {
        (true, true, true) => "/#",
        (true, false, true) => "#\\",
        (true, true, _) => ":>",
        (true, false, _) => "<:",
        (false, true, _) => ":^",
        (false, false, _) => ":v",
    }
}

impl Map<'_> {
    fn solids(&self, room: RoomId) -> impl Iterator<Item = (Bounds, Option<&Hull>)> {
        let content = self.world.content();
        let hulls =
            content.hulls().iter().filter(move |hull| hull.0 == room).map(|(_, hull)| (hull.bounds(), Some(hull)));
        content.solids().iter().filter(move |solid| solid.0 == room).map(|solid| (solid.1, None)).chain(hulls)
    }

    fn draw_solids(&self, viewport: &mut Viewport<'_>, own: &Actor) {
        let player = self.world.content().player();
        let feet = own.position.z;
        let elevation = viewport.elevation;
        let in_view = viewport.bounds(own.position);
        let is_overhead = |solid: &Bounds| !elevation.is_side_on() && solid.min.z >= feet + player.height;
        let mut solids: Vec<_> = self.solids(own.room).filter(|(solid, _)| solid.touches(&in_view)).collect();
        solids.sort_by_key(|(solid, _)| (!is_overhead(solid), solid.max.z));
        let dim = Style::new().fg(Color::DarkGray);
        for (solid, hull) in solids {
            let look = match (solid.max.z - feet, hull.filter(|hull| hull.is_slope())) {
                _ if is_overhead(&solid) => (". ", dim),
                (_, Some(slope)) => (slope_glyph(slope, elevation), Style::new()),
                _ if elevation.is_side_on() => ("##", Style::new()),
                (rise, _) if rise <= player.step => ("::", dim),
                (rise, _) if rise <= player.ledge_height || solid.min.z > feet + player.step => ("==", Style::new()),
                _ => ("##", Style::new()),
            };
            viewport.fill_where(&solid, |square| hull.is_none_or(|hull| hull.overlaps(square)).then_some(look));
        }
    }

    fn draw_things(&self, viewport: &mut Viewport<'_>, own: &Actor) {
        let world = self.world;
        let in_view = viewport.bounds(own.position);
        let height = world.content().player().height;
        let is_side_on = viewport.elevation.is_side_on();
        // What is on another storey is faint.
        let shade = |bounds: &Bounds, style: Style| {
            let is_apart = bounds.min.z > own.position.z + height || bounds.max.z < own.position.z - height.half();
            if is_apart && !is_side_on { style.dim() } else { style }
        };
        let target = world.detection(self.me).target;
        let mut props: Vec<_> =
            world.props_in(own.room, &in_view).into_iter().filter_map(|id| world.prop(id)).collect();
        props.sort_by_key(|prop| (prop.kind() != "platform", Some(prop.id()) == target, prop.blocks()));
        for prop in props {
            let (glyph, style) = symbol(&prop);
            let style = if Some(prop.id()) == target { style.reversed() } else { shade(&prop.bounds(), style) };
            if prop.kind() == "door" || (prop.blocks() && prop.kind() != "body") {
                viewport.fill(&prop.bounds(), &glyph, style);
            } else {
                viewport.mark(&prop.bounds(), &glyph, style);
            }
        }
        for other in world.actors_in(own.room, &in_view) {
            let is_seen = !world.is_dead(other) && world.hiding(other).is_none_or(|hiding| hiding.is_exposed());
            let Some(bounds) = self.drawn_bounds(other).filter(|_| is_seen && other != self.me) else { continue };
            let (glyph, style) = match world.seat_of(other) {
                Some(seat @ ..10) => (format!("p{seat}"), Style::new().fg(Color::Cyan)),
                Some(seat) => (seat.to_string(), Style::new().fg(Color::Cyan)),
                None if world.prey_of(other).is_some() => ("&!".into(), Style::new().fg(Color::Red).bold()),
                None => ("&&".into(), Style::new().fg(Color::Red).bold()),
            };
            viewport.mark(&bounds, &glyph, shade(&bounds, style));
        }
        let quarter = usize::from(own.facing.0.wrapping_add(1 << 13) >> 14);
        if let Some(bounds) = self.drawn_bounds(self.me) {
            viewport.mark(&bounds, ["@>", "@^", "<@", "@v"][quarter], Style::new().bold());
        }
    }

    /// An actor in a traversal is drawn along its path.
    fn drawn_bounds(&self, actor: ActorId) -> Option<Bounds> {
        let (_, bounds) = self.world.actor_bounds(actor)?;
        Some(bounds.shifted(self.world.motion(actor)?.to - bounds.base()))
    }
}

impl Widget for Map<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let Some(own) = self.world.actor(self.me).filter(|_| area.width >= 2 && area.height > 0) else { return };
        // A room need not have walls all round, and what is beside the player must still show.
        let elevation = Elevation::of(self.world.content().room(own.room));
        let walls =
            self.solids(own.room).filter_map(|(solid, _)| elevation.bounds(&solid)).reduce(|all, one| all.joined(&one));
        let at = elevation.point(own.position);
        let here = Bounds::between(at, at).grown(Fx::ONE);
        let room = walls.map_or(here, |walls| walls.joined(&here));
        let xs = visible_range(&reached(room.min.x, room.max.x), at.x.floor(), area.width / 2);
        let ys = visible_range(&reached(room.min.y, room.max.y), at.y.floor(), area.height);
        let mut viewport = Viewport { buffer, area, xs, ys, elevation };
        self.draw_solids(&mut viewport, own);
        self.draw_things(&mut viewport, own);
    }
}
