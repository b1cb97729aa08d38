//! All that is known of a level and a goal before any move is made.

use std::collections::BTreeMap;

use tickwire_levels::internal::{Clause, Expectation, PlayerExpectation};
use tickwire_sim::internal::{Call, Handler, Occasion, Program};
use tickwire_sim::props::{Plate, Portal, Teleporter};
use tickwire_sim::{
    Action, Activation, Bounds, Content, Fx, PlayerId, PropId, PropRef, PropState, RoomId, RouteQuery, Value, Vec3,
    World,
};

use super::GameMoves;
use super::dependencies::{Change, Dependencies, Entry, Source, Var, Write};
use super::handlers::{calls, decides_by_detail, hears_players_die};
use super::relevance::{Breadth, Relevance, is_footing, is_gear};
use super::safety::Safety;

pub(super) struct Model {
    pub(super) start: World,
    pub(super) goal: Vec<Clause>,
    pub(super) breadth: Breadth,
    pub(super) game_moves: Option<GameMoves>,
    pub(super) relevance: Relevance,
    pub(super) safety: Safety,
    /// The level's props that have a place, by room.
    pub(super) placed: BTreeMap<RoomId, Vec<PropId>>,
    /// The doors and wild triggers of each room. A patch of ground ends at each.
    pub(super) thresholds: BTreeMap<RoomId, Vec<(PropId, Bounds)>>,
    /// The doors, triggers and passages that it may be a move of its own to go through.
    guarded: Vec<PropId>,
    /// The level's bodies and platforms.
    pub(super) movable: Vec<PropId>,
    pub(super) has_ranged_weapon: bool,
    pub(super) asks_what_is_wielded: bool,
    /// Something that matters heals, and so can be used only by a player who is hurt.
    pub(super) asks_for_wounds: bool,
    /// For each room, the furthest that a prop in it can be used from.
    pub(super) ranges: BTreeMap<RoomId, Fx>,
    /// Why finding no way would prove nothing.
    pub(super) doubts: Vec<String>,
}

impl Model {
    pub(super) fn new(start: World, goal: Vec<Clause>, breadth: Breadth, game_moves: Option<GameMoves>) -> Self {
        let relevance = Relevance::new(Dependencies::of(start.content(), &goal), &start, breadth);
        let safety = Safety::new(&relevance, &start, breadth);
        let content = start.content().clone();
        let is_wielded =
            |clause: &Clause| matches!(clause.expectation, Expectation::Player(_, PlayerExpectation::Wields(_)));
        let mut this = Self {
            movable: start.props().filter(|it| ["body", "platform"].contains(&it.kind())).map(|it| it.id()).collect(),
            has_ranged_weapon: content
                .items()
                .any(|(_, item)| item.projectile.is_some() || item.range > Some(content.player().reach)),
            asks_what_is_wielded: goal.iter().any(is_wielded)
                || content.section::<Program>().handlers.iter().any(|it| calls(it, &[Call::Wields])),
            asks_for_wounds: relevance.hazards.can_hurt && has_needed_healing(&relevance, &content),
            ranges: BTreeMap::new(),
            start,
            goal,
            breadth,
            game_moves,
            relevance,
            safety,
            placed: BTreeMap::new(),
            thresholds: BTreeMap::new(),
            guarded: Vec::new(),
            doubts: Vec::new(),
        };
        let start = this.start.clone();
        let landings: Vec<_> = content.props().filter_map(|prop| this.landing(prop)).collect();
        for prop in start.content().props().filter_map(|prop| start.prop(prop)) {
            let Some(room) = prop.room() else { continue };
            this.placed.entry(room).or_default().push(prop.id());
            let range = this.ranges.entry(room).or_default();
            *range = RouteQuery::to_prop(&start, prop.id()).map_or(*range, |query| query.within.max(*range));
            let is_wild = this.is_wild(prop.id());
            if let Some(to) = this.destination(prop.id()) {
                let is_watched = to != room && [room, to].iter().any(|&it| this.relevance.matters(Var::Room(it)));
                let is_trigger = |&other: &PropId| {
                    this.matters(other)
                        && this.destination(other).is_none()
                        && start.prop(other).is_some_and(|it| it.activation() == Activation::Trigger)
                };
                // A trigger under a passage can be set off only by going through.
                let covers_trigger = start.props_in(room, &prop.bounds()).iter().any(is_trigger);
                // One who arrives on a passage can step off it on any side.
                if landings.iter().any(|&(of, at)| of == room && prop.bounds().nearest(at) == at) {
                    this.thresholds.entry(room).or_default().push((prop.id(), prop.bounds()));
                }
                this.guarded.extend((is_wild || is_watched || covers_trigger).then_some(prop.id()));
            } else if prop.kind() == "door" || (is_wild && is_set_off_by_players(&start, &prop)) {
                this.thresholds.entry(room).or_default().push((prop.id(), prop.bounds()));
                this.guarded.extend(is_wild.then_some(prop.id()));
            } else if is_wild && prop.kind() == "platform" {
                this.guarded.push(prop.id());
            }
        }
        this.doubts = this.find_doubts();
        this
    }

    fn find_doubts(&self) -> Vec<String> {
        let mut doubts = Vec::new();
        if let Some(command) = self.start.rules().commands().next().filter(|_| self.game_moves.is_none()) {
            doubts.push(format!("the game's own commands, such as `{command}`, were not tried"));
        }
        let content = self.start.content();
        let is_asked = |handler: &Handler| match handler.on {
            Occasion::CanUse => handler.of.iter().filter_map(|id| content.find_prop(id)).any(|it| self.matters(it)),
            on => on == Occasion::CanCraft,
        };
        let all = content.section::<Program>().handlers.iter();
        if all.filter(|it| is_asked(it)).chain(self.handlers()).any(decides_by_detail) {
            doubts.push("a Lua handler decides by a position, the time or health, and not every one was tried".into());
        }
        let is_health = |it: &Clause| matches!(it.expectation, Expectation::Player(_, PlayerExpectation::Health(_)));
        if self.relevance.hazards.can_hurt
            && (self.goal.iter().any(is_health) || self.handlers().any(hears_players_die))
        {
            doubts.push("something depends on a player's health or death, and not every wound was tried".into());
        }
        doubts
    }

    /// The Lua handlers that matter, but for those that only answer a question.
    pub(super) fn handlers(&self) -> impl Iterator<Item = &Handler> {
        let program: &Program = self.start.content().section();
        self.relevance.entries().filter_map(|(_, entry)| match entry.source {
            Source::Handler(at) => Some(&program.handlers[at]),
            _ => None,
        })
    }

    pub(super) fn has_gear(&self) -> bool {
        self.start.content().items().any(|(_, item)| is_gear(item))
    }

    /// Of one of the level's props.
    pub(super) fn matters(&self, prop: PropId) -> bool {
        self.relevance.matters(Var::Prop(prop))
    }

    pub(super) fn is_wild(&self, prop: PropId) -> bool {
        self.safety.is_wild(Var::Prop(prop))
    }

    pub(super) fn name(&self, prop: PropId) -> &str {
        self.start.content().prop_id(prop).unwrap_or("a pile")
    }

    /// The room that a portal or a teleporter leads to.
    pub(super) fn destination(&self, prop: PropId) -> Option<RoomId> {
        self.landing(prop).map(|(room, _)| room)
    }

    fn landing(&self, prop: PropId) -> Option<(RoomId, Vec3)> {
        let content = self.start.content();
        let def = content.settings_of::<Portal>(prop).or(content.settings_of::<Teleporter>(prop))?;
        def.destination(content, content.place_of(prop)?.0)
    }

    fn is_signalled(&self, prop: PropId, actions: &[Action]) -> bool {
        let does = |(_, write): &(usize, Write)| match write.change {
            Change::Signal(action) => actions.contains(&action),
            change => change == Change::Any,
        };
        self.relevance.writers(Var::Prop(prop)).iter().any(does)
    }

    /// Whether all that counts of a door is whether it is locked, since it can then be opened again at no cost.
    pub(super) fn is_casual(&self, door: &PropRef<'_>) -> bool {
        let entry = self.relevance.entry_of(door.id());
        door.activation() != Activation::Indirect
            && !self.relevance.is_noticed(door.id())
            && !(entry.has("charges") || entry.has("one_way") || entry.is_guarded || is_footing(door))
            && entry.reads.iter().all(|read| matches!(read.var, Var::Item(_)) && entry.has("key"))
            && !self.is_signalled(door.id(), &[Action::Lock, Action::Reset, Action::Disable])
    }

    /// Whether going through or over a prop can change something that matters, or leave no way back.
    pub(super) fn is_barrier(&self, world: &World, prop: PropId) -> bool {
        let Some(found) = self.guarded.binary_search(&prop).ok().and_then(|_| world.prop(prop)) else { return false };
        match found.kind() {
            "door" if self.is_casual(&found) => found.state() == PropState::Locked,
            "door" => {
                // Which side a player shuts it from can count.
                let is_worth_shutting = found.activation() == Activation::Action
                    && (self.relevance.is_noticed(prop) || self.has(prop, "one_way") || self.has(prop, "charges"));
                !found.is_on()
                    || is_worth_shutting
                    || self.has(prop, "auto_close")
                    || self.is_signalled(prop, &[Action::Close, Action::Actuate, Action::Lock, Action::Reset])
            }
            _ => found.state() != PropState::Depleted,
        }
    }

    pub(super) fn barriers(&self, world: &World) -> Vec<PropId> {
        self.guarded.iter().copied().filter(|&prop| self.is_barrier(world, prop)).collect()
    }

    /// Whether a prop has a key that is set to something.
    pub(super) fn has(&self, prop: PropId, key: &str) -> bool {
        self.relevance.level.props.contains_key(&prop) && self.relevance.entry_of(prop).has(key)
    }

    /// The prop that a record's key or field names, and the level's entry for it.
    pub(super) fn prop_in(&self, world: &World, value: &Value) -> Option<(PropId, PropId)> {
        let value = value.get("prop").unwrap_or(value);
        let own = world.content().find_prop(value.as_text()?).or_else(|| world.content().read(value).ok())?;
        Some((own, world.authored(own)))
    }
}

fn has_needed_healing(relevance: &Relevance, content: &Content) -> bool {
    let is_noticed = |entry: &Entry| matches!(entry.source, Source::Prop(prop) if relevance.is_noticed(prop));
    relevance.has_needed_potion(content)
        || relevance.entries().any(|(_, entry)| entry.kind() == "pickup" && entry.has("heal") && is_noticed(entry))
}

fn is_set_off_by_players(world: &World, prop: &PropRef<'_>) -> bool {
    let plate = world.content().settings_of::<Plate>(prop.id());
    let everyone = || world.seats().map(|(_, player): (u8, PlayerId)| tickwire_sim::Thing::Actor(player.into()));
    prop.activation() == Activation::Trigger
        && plate.is_none_or(|def| def.weight > Fx::ZERO || def.is_pressed_by(world, everyone()))
}
