//! Each page of the panel, worked out afresh from the world.

mod crafting;
mod inventory;
mod lobby;
mod prompts;
mod puzzle;

use tickwire_sim::{ActorId, Bounds, Choice, Command, Fx, PropRef, Vec3, World};

pub(super) use self::lobby::{confirm_kick, lobby};
use super::names;
use super::panel::{Page, Panel};

const HELP: &[&str] = &[
    "arrows, w a s d   step        W A S D   keep walking",
    "e, 1-9   what a prompt says   z         crouch",
    "i inventory    c crafting     Esc       close",
    "Tab      another player       q, Ctrl-C leave",
    "m        the match            /         chat",
    "",
    "@ you   p1 player   && enemy   ## wall   == low wall",
    ":> slope   ~~ platform   ** shot   . overhead",
];

/// One player's view of the world, with what they have picked and typed.
pub(super) struct PlayerContext<'a> {
    pub(super) world: &'a World,
    pub(super) me: ActorId,
    pub(super) cursor: usize,
    pub(super) number: Option<u16>,
}

impl PlayerContext<'_> {
    pub(super) fn panel(&self, page: Page) -> Panel {
        let Self { world, me, .. } = *self;
        let mut panel = match page {
            Page::Prompts | Page::Match | Page::Kick(_) => self.prompts(),
            Page::Inventory => self.inventory(),
            Page::Crafting => self.crafting(),
            Page::Puzzle(prop) => self.puzzle(prop).unwrap_or_else(|| self.prompts()),
            Page::Help => help(),
        };
        if let Some((hold, progress)) = world.interaction(me).and_then(|hold| Some((hold, hold.progress?))) {
            panel.bars.push((format!("Holding {}", names::thing(world, hold.target)), progress));
        }
        if let Some(craft) = world.crafting(me) {
            let more = if craft.queued > 0 { format!(", then {} more", craft.queued) } else { String::new() };
            panel.bars.push((format!("{}{more}", names::recipe(world.content(), craft.recipe)), craft.progress));
        }
        panel.escape = panel.escape.or((!panel.bars.is_empty()).then_some(Command::Cancel));
        panel.bars.extend(world.cinematic_progress(me).map(|progress| ("Cinematic".into(), progress)));
        panel
    }

    /// The detector's target, or with none a prop in the player's own square, which the map cannot show to be behind.
    fn target(&self) -> Option<PropRef<'_>> {
        let Self { world, me, .. } = *self;
        let underfoot = || {
            let (room, own) = world.actor_bounds(me)?;
            let square = |at: Vec3| (at.x.floor(), at.y.floor());
            let mut props = world.props_in(room, &own.grown(Fx::ONE)).into_iter().filter_map(|prop| world.prop(prop));
            let can_use = |prop| world.options(me, prop).iter().any(Choice::is_enabled);
            props.find(|prop| square(prop.position()) == square(own.base()) && can_use(prop.id()))
        };
        let detected = world.interaction(me).map(|busy| busy.target).or(world.detection(me).target);
        detected.and_then(|target| world.prop(target)).or_else(underfoot)
    }

    /// The other actors within a distance, nearest first.
    fn others_within(&self, distance: Fx) -> Vec<ActorId> {
        let Some((room, own)) = self.world.actor_bounds(self.me) else { return Vec::new() };
        let mut others = self.world.actors_in(room, &own.grown(distance));
        others.retain(|&other| other != self.me);
        let gap = |(_, other): (_, Bounds)| own.gap(&other).length();
        others.sort_by_key(|&other| self.world.actor_bounds(other).map(gap));
        others
    }
}

pub(super) fn help() -> Panel {
    Panel { text: HELP.iter().map(|&line| line.into()).collect(), ..Panel::titled("Keys") }
}
