//! A room from above, with north at the top. A square metre is two characters wide and one high.

use std::ops::RangeInclusive;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style};
use ratatui::widgets::Widget;
use tickwire_sim::{Actor, ActorId, Bounds, Fx, PropRef, PropState, RoomId, Vec3, World};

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

    fn mark(&mut self, at: Vec3, glyph: &str, style: Style) {
        self.put((at.x.floor(), at.y.floor()), glyph, style);
    }

    fn fill(&mut self, bounds: &Bounds, glyph: &str, style: Style) {
        let shown = |all: RangeInclusive<i32>, viewport: &RangeInclusive<i32>| {
            *all.start().max(viewport.start())..=*all.end().min(viewport.end())
        };
        for y in shown(reached(bounds.min.y, bounds.max.y), &self.ys) {
            for x in shown(reached(bounds.min.x, bounds.max.x), &self.xs) {
                self.put((x, y), glyph, style);
            }
        }
    }

    fn bounds(&self, height: Fx) -> Bounds {
        let corner = |x: &i32, y: &i32, z| Vec3::new(Fx::int(*x), Fx::int(*y), height + z);
        Bounds::between(corner(self.xs.start(), self.ys.start(), -DEPTH), corner(self.xs.end(), self.ys.end(), DEPTH))
            .grown(Fx::ONE)
    }
}

impl Map<'_> {
    fn solids(&self, room: RoomId) -> impl Iterator<Item = &Bounds> {
        self.world.content().solids().iter().filter(move |solid| solid.0 == room).map(|solid| &solid.1)
    }

    fn draw_solids(&self, viewport: &mut Viewport<'_>, own: &Actor) {
        let player = self.world.content().player();
        let feet = own.position.z;
        let in_view = viewport.bounds(own.position.z);
        let mut solids: Vec<_> = self.solids(own.room).filter(|solid| solid.touches(&in_view)).collect();
        solids.retain(|solid| solid.min.z < feet + player.height);
        solids.sort_by_key(|solid| solid.max.z);
        for solid in solids {
            let glyph = match solid.max.z - feet {
                rise if rise <= player.step => "::",
                rise if rise <= player.ledge_height || solid.min.z > feet + player.step => "==",
                _ => "##",
            };
            viewport.fill(solid, glyph, if glyph == "::" { Style::new().fg(Color::DarkGray) } else { Style::new() });
        }
    }

    fn draw_things(&self, viewport: &mut Viewport<'_>, own: &Actor) {
        let world = self.world;
        let in_view = viewport.bounds(own.position.z);
        let target = world.detection(self.me).target;
        let mut props: Vec<_> =
            world.props_in(own.room, &in_view).into_iter().filter_map(|id| world.prop(id)).collect();
        props.sort_by_key(|prop| (Some(prop.id()) == target, prop.blocks()));
        for prop in props {
            let (glyph, style) = symbol(&prop);
            let style = if Some(prop.id()) == target { style.reversed() } else { style };
            if prop.kind() == "door" || (prop.blocks() && prop.kind() != "body") {
                viewport.fill(&prop.bounds(), &glyph, style);
            } else {
                viewport.mark(prop.position(), &glyph, style);
            }
        }
        for other in world.actors_in(own.room, &in_view) {
            let is_seen = !world.is_dead(other) && world.hiding(other).is_none_or(|hiding| hiding.is_exposed());
            let Some(motion) = world.motion(other).filter(|_| is_seen && other != self.me) else { continue };
            match world.seat_of(other) {
                Some(seat @ ..10) => viewport.mark(motion.to, &format!("p{seat}"), Style::new().fg(Color::Cyan)),
                Some(seat) => viewport.mark(motion.to, &seat.to_string(), Style::new().fg(Color::Cyan)),
                None => viewport.mark(motion.to, "&&", Style::new().fg(Color::Red).bold()),
            }
        }
        let quarter = usize::from(own.facing.0.wrapping_add(1 << 13) >> 14);
        let at = world.motion(self.me).map_or(own.position, |motion| motion.to);
        viewport.mark(at, ["@>", "@^", "<@", "@v"][quarter], Style::new().bold());
    }
}

impl Widget for Map<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let Some(own) = self.world.actor(self.me).filter(|_| area.width >= 2 && area.height > 0) else { return };
        // A room need not have walls all round, and what is beside the player must still show.
        let walls = self.solids(own.room).copied().reduce(|all, one| all.joined(&one));
        let here = Bounds::between(own.position, own.position).grown(Fx::ONE);
        let room = walls.map_or(here, |walls| walls.joined(&here));
        let xs = visible_range(&reached(room.min.x, room.max.x), own.position.x.floor(), area.width / 2);
        let ys = visible_range(&reached(room.min.y, room.max.y), own.position.y.floor(), area.height);
        let mut viewport = Viewport { buffer, area, xs, ys };
        self.draw_solids(&mut viewport, own);
        self.draw_things(&mut viewport, own);
    }
}
