//! The moves that are worth trying in a world. Most are "walk there, do this, and wait until all is quiet".

use tickwire_levels::internal::{Expectation, PlayerExpectation};
use tickwire_sim::internal::{Occasion, Surveyor, check_from_afar, spawned_props, verbs_of};
use tickwire_sim::props::{Enemy, Plate, Puzzle, Station};
use tickwire_sim::{
    Activation, ActorId, Bounds, Command, CraftProblem, Fx, ItemId, PropId, PropRef, PropState, RecipeId, Refusal,
    Request, RoomId, RouteQuery, Tag, Vec3, World, verbs,
};

use super::dependencies::{Source, Var};
use super::model::Model;
use super::relevance::Breadth;
use super::safety::{is_used_once, toggled_doors};
use super::zone::Zone;
use super::{handlers, trades};

/// The most lists of numbers that one of the level's own commands is tried with.
const MOST_ARGUMENTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Deed {
    /// `ready` is a prop that whoever is free goes to first, or onto.
    Use {
        prop: PropId,
        verb: Tag,
        ready: Option<PropId>,
    },
    /// A sale, with a count below zero.
    Trade {
        vendor: PropId,
        item: ItemId,
        count: i32,
    },
    Puzzle {
        prop: PropId,
        is_right: bool,
    },
    Break(PropId),
    Craft {
        recipe: RecipeId,
        station: Option<PropId>,
    },
    /// `by` is the door or trigger that it is a way through, onto or off.
    Go {
        room: RoomId,
        at: Vec3,
        by: Option<PropId>,
    },
    Enter(PropId),
    /// To the place that one of the goal's clauses names, from a point near it.
    Reach {
        room: RoomId,
        near: Vec3,
        clause: usize,
    },
    /// To beside a door or onto a platform, while a clock is running.
    Ready(PropId),
    Fight {
        room: RoomId,
        at: Vec3,
    },
    /// Puts the body that is held on a plate, or pushes another onto it.
    Load {
        plate: PropId,
        pushing: Option<PropId>,
    },
    Give {
        to: u8,
        item: ItemId,
        count: u32,
    },
    /// The word of a command that names a slot.
    Handle(&'static str, ItemId),
    Command(Command),
    Wait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Move {
    pub(super) seat: u8,
    pub(super) deed: Deed,
}

impl Deed {
    /// Whether two are the same mistake, or the same step, though from different places or with more or less.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Use { prop, verb, .. }, Self::Use { prop: other, verb: theirs, .. }) => {
                (prop, verb) == (other, theirs)
            }
            (Self::Trade { vendor, item, count }, Self::Trade { vendor: other, item: theirs, count: more }) => {
                (vendor, item, count.signum()) == (other, theirs, more.signum())
            }
            (Self::Craft { recipe, .. }, Self::Craft { recipe: other, .. }) => recipe == other,
            (Self::Fight { room, .. }, Self::Fight { room: other, .. }) => room == other,
            (Self::Reach { clause, .. }, Self::Reach { clause: other, .. }) => clause == other,
            (Self::Go { room, at, by }, Self::Go { room: other, at: theirs, by: way }) => {
                (room, by) == (other, way) && (at - theirs).is_within(Fx::ONE)
            }
            (own, other) => own == other,
        }
    }
}

/// A move, and whether it can be taken at once because it can do no harm.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub(super) play: Move,
    pub(super) is_tame: bool,
}

pub(super) struct Lister<'a> {
    pub(super) model: &'a Model,
    pub(super) world: &'a World,
    pub(super) zone: &'a Zone,
    pub(super) seat: u8,
    pub(super) actor: ActorId,
    pub(super) is_hurried: bool,
    pub(super) found: &'a mut Vec<Candidate>,
    pub(super) doubt: &'a mut Option<String>,
}

impl<'a> Lister<'a> {
    pub(super) fn add(&mut self, deed: Deed, is_tame: bool) {
        self.found.push(Candidate { play: Move { seat: self.seat, deed }, is_tame });
    }

    fn point_at(&self, query: &RouteQuery<'_>) -> Option<(RoomId, Vec3)> {
        let surveyor = Surveyor { view: self.world, actor: self.actor };
        self.zone.charts.iter().find_map(|chart| Some((chart.room, chart.point_at(&surveyor, query)?)))
    }

    fn point_by(&self, actor: ActorId) -> Option<(RoomId, Vec3)> {
        let (room, bounds) = self.world.actor_bounds(actor)?;
        let reach = self.world.content().player().reach;
        let mut query = RouteQuery::new(bounds, reach - reach.per(10));
        query.room = Some(room);
        self.point_at(&query)
    }

    /// The props in reach that matter, nearest first and then those that can move.
    fn props(&self) -> Vec<PropRef<'a>> {
        let (world, model) = (self.world, self.model);
        let mut props: Vec<PropRef<'_>> = Vec::new();
        let mut seen = std::collections::BTreeSet::new();
        let fixed = self.zone.charts.iter().flat_map(|chart| &chart.reaches).filter(|&&prop| model.matters(prop));
        props.extend(fixed.filter(|&&prop| seen.insert(prop)).filter_map(|&prop| world.prop(prop)));
        props.retain(|prop| !["body", "platform"].contains(&prop.kind()));
        let is_wanted = |prop: &PropRef<'_>| match prop.kind() {
            "pile" => world.contents(prop.id()).any(|(_, stack)| model.relevance.matters(Var::Item(stack.item))),
            kind => {
                model.matters(world.authored(prop.id()))
                    && (prop.template().is_some() || ["body", "platform"].contains(&kind))
            }
        };
        let is_in_reach =
            |prop: &PropRef<'_>| RouteQuery::to_prop(world, prop.id()).and_then(|it| self.point_at(&it)).is_some();
        props.extend(model.movable.iter().filter_map(|&prop| world.prop(prop)).filter(is_wanted).filter(is_in_reach));
        props.extend(spawned_props(world).filter(is_wanted).filter(is_in_reach));
        props
    }

    /// Gives the bodies and other loose things that are in reach, since where they are is part of a state.
    pub(super) fn list(&mut self) -> Vec<PropId> {
        let props = self.props();
        for prop in &props {
            self.of_prop(prop, &props);
        }
        self.crafts(&props);
        self.handling();
        self.fights();
        self.commands();
        for &way in &self.zone.ways_out {
            self.add(way, false);
        }
        self.places_in_goal();
        props.iter().filter(|prop| prop.kind() == "body").map(|prop| self.world.authored(prop.id())).collect()
    }

    fn allows(&self, verb: Tag, prop: PropId) -> bool {
        // These two can depend on where the player stands.
        matches!(
            check_from_afar(self.world, &Request::new(self.actor, verb, prop)),
            Ok(()) | Err(Refusal::WrongSide | Refusal::Unmet { .. } | Refusal::InventoryFull | Refusal::InCombat)
        )
    }

    fn of_prop(&mut self, prop: &PropRef<'_>, all: &[PropRef<'_>]) {
        let (model, world) = (self.model, self.world);
        let (id, authored) = (prop.id(), world.authored(prop.id()));
        let is_tame = match prop.kind() {
            "pile" => world.contents(id).all(|(_, stack)| !model.safety.is_wild(Var::Item(stack.item))),
            _ => !model.is_wild(authored),
        };
        if prop.kind() != "pile" && is_tame && self.would_undo(prop) {
            return;
        } else if world.health(id).is_some() && (model.relevance.is_noticed(authored) || self.hides_something(prop)) {
            self.add(Deed::Break(id), is_tame);
        }
        if self.is_hurried && ["door", "platform"].contains(&prop.kind()) && model.is_barrier(world, id) {
            self.add(Deed::Ready(id), false);
        }
        match prop.kind() {
            "plate" if !is_tame => self.loads(prop, all),
            "vendor" => trades::list(self, prop),
            "puzzle" => self.puzzle(prop, is_tame),
            _ => {}
        }
        let is_stepped_on = prop.activation() == Activation::Trigger && model.destination(authored).is_none();
        if is_stepped_on && (is_tame || prop.template().is_some()) && world.is_working(id).is_ok() {
            let half = world.content().player().width.half();
            let mut charts = self.zone.charts.iter().filter(|chart| Some(chart.room) == prop.room());
            if let Some((room, at)) = charts.find_map(|it| Some((it.room, it.point_near(&prop.bounds(), half)?))) {
                self.add(Deed::Go { room, at, by: Some(id) }, is_tame);
            }
        }
        for verb in self.verbs(prop, is_tame).into_iter().filter(|&verb| self.allows(verb, id)).collect::<Vec<_>>() {
            self.add(Deed::Use { prop: id, verb, ready: None }, is_tame);
            let partners = model.safety.partners.get(&authored).into_iter().flatten();
            for &partner in partners.filter(|&&it| all.iter().any(|prop| prop.id() == it)) {
                self.add(Deed::Use { prop: id, verb, ready: Some(partner) }, false);
            }
        }
    }

    fn would_undo(&self, prop: &PropRef<'_>) -> bool {
        let (relevance, authored) = (&self.model.relevance, self.world.authored(prop.id()));
        let is_open = |door| self.world.prop(door).is_some_and(|door| door.is_on());
        (is_used_once(relevance, authored) && prop.is_on())
            || (["switch", "plain"].contains(&prop.kind())
                && toggled_doors(relevance, relevance.entry_of(authored)).any(is_open))
    }

    /// Whether there is a prop in or by something that blocks, or free ground beside it that is out of the zone.
    fn hides_something(&self, prop: &PropRef<'_>) -> bool {
        let (Some(room), bounds) = (prop.room(), prop.bounds()) else { return false };
        let player = self.world.content().player();
        let size = Vec3::new(player.width, player.width, player.height);
        let aside = (bounds.max - bounds.centre() + size).horizontal();
        let is_beyond = |(x, y): (i32, i32)| {
            let feet = bounds.base() + Vec3::flat(aside.x * x.into(), aside.y * y.into());
            let mut charts = self.zone.charts.iter().filter(|chart| chart.room == room);
            self.world.is_free(room, &Bounds::standing(feet, Vec3::new(Fx::milli(1), Fx::milli(1), size.z)))
                && charts.all(|chart| chart.point_near(&Bounds::between(feet, feet), player.width).is_none())
        };
        self.model.breadth == Breadth::Everything
            || self
                .world
                .props_in(room, &bounds.grown(player.width))
                .iter()
                .any(|&it| it != prop.id() && self.model.matters(it))
            || [(1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().any(is_beyond)
    }

    /// Of several verbs that do the same, one.
    fn verbs(&self, prop: &PropRef<'_>, is_tame: bool) -> Vec<Tag> {
        let model = self.model;
        let authored = self.world.authored(prop.id());
        let is_noticed = prop.kind() != "pile" && model.relevance.is_noticed(authored);
        let is_heard = model.relevance.readers(Var::Prop(authored)).next().is_some();
        let (own, chosen): (&[Tag], &[Tag]) = match prop.kind() {
            "door" if prop.template().is_none() && model.is_casual(prop) && prop.state() != PropState::Locked => {
                (&[verbs::USE, verbs::OPEN], &[])
            }
            "door" if prop.is_on() => (&[verbs::USE, verbs::OPEN], if is_tame { &[] } else { &[verbs::USE] }),
            "door" => (&[verbs::USE, verbs::OPEN], &[verbs::OPEN]),
            "pickup" => (&[verbs::USE, verbs::LOOT, verbs::EQUIP, verbs::RELOAD], &[verbs::USE]),
            "pile" => (&[verbs::USE, verbs::LOOT], &[verbs::LOOT]),
            "container" => {
                let chosen: &[Tag] = if is_heard && !is_tame { &[verbs::LOOT, verbs::USE] } else { &[verbs::LOOT] };
                (&[verbs::USE, verbs::LOOT, verbs::OPEN, verbs::DEPOSIT], chosen)
            }
            "vendor" => {
                let is_wired = is_heard || model.has(authored, "outputs");
                (&[verbs::USE, verbs::TALK, verbs::BUY, verbs::SELL], if is_wired { &[verbs::USE] } else { &[] })
            }
            "puzzle" => (&[verbs::USE, verbs::ENTER, verbs::TURN, verbs::HINT], &[]),
            "dial" if is_tame => (&[verbs::LOWER], &[]),
            "portal" | "teleporter" => (&[verbs::USE], &[]),
            "platform" | "station" if !is_noticed => (&[verbs::USE], &[]),
            _ => (&[], &[]),
        };
        let others = verbs_of(self.world, self.actor, prop).into_iter().filter(|verb| !own.contains(verb));
        chosen.iter().copied().chain(others).collect()
    }

    fn puzzle(&mut self, prop: &PropRef<'_>, is_tame: bool) {
        let Some(puzzle) = prop.as_kind::<Puzzle>().filter(|_| !prop.is_on()) else { return };
        let verb = if puzzle.def.combination.is_empty() { verbs::TURN } else { verbs::ENTER };
        let mut request = Request::new(self.actor, verb, prop.id());
        request.detail = Request::slot_detail(0, 0);
        if puzzle.def.check.is_some() {
            *self.doubt = Some(format!("{} has the game's own check, whose answer is not known", prop.name()));
        } else if matches!(check_from_afar(self.world, &request), Ok(()) | Err(Refusal::Unmet { .. })) {
            self.add(Deed::Puzzle { prop: prop.id(), is_right: true }, is_tame);
            if !is_tame && verb == verbs::ENTER {
                self.add(Deed::Puzzle { prop: prop.id(), is_right: false }, false);
            }
        }
    }

    fn loads(&mut self, plate: &PropRef<'_>, all: &[PropRef<'_>]) {
        if self.world.content().settings_of::<Plate>(plate.id()).is_none() {
            return;
        } else if self.world.grip(self.actor).is_some() {
            return self.add(Deed::Load { plate: plate.id(), pushing: None }, false);
        }
        for body in all.iter().filter(|it| it.room() == plate.room() && self.model.has(it.id(), "pushable")) {
            if !self.allows(verbs::GRAB, body.id()) && !body.bounds().touches(&plate.bounds()) {
                self.add(Deed::Load { plate: plate.id(), pushing: Some(body.id()) }, false);
            }
        }
    }

    fn crafts(&mut self, props: &[PropRef<'_>]) {
        for (at, entry) in self.model.relevance.entries() {
            let Source::Recipe(recipe) = entry.source else { continue };
            let problems = self.world.can_craft(self.actor, recipe).problems;
            let is_minor = |problem: &CraftProblem| {
                matches!(problem, CraftProblem::WrongStation { .. } | CraftProblem::InventoryFull)
                    || matches!(problem.refusal(), Refusal::Unmet { .. })
            };
            let wanted = &self.world.content().recipe(recipe).station;
            let serves = |prop: &&PropRef<'_>| {
                prop.as_kind::<Station>().is_some_and(|it| it.def.station == *wanted)
                    && self.world.is_working(prop.id()).is_ok()
                    && prop.state() != PropState::Locked
            };
            let station = props.iter().find(serves).map(PropRef::id);
            let is_served =
                station.is_some() || !problems.iter().any(|it| matches!(it, CraftProblem::WrongStation { .. }));
            if is_served && problems.iter().all(is_minor) {
                self.add(Deed::Craft { recipe, station }, !self.model.safety.is_wild_entry(at));
            }
        }
    }

    fn handling(&mut self) {
        let (model, world) = (self.model, self.world);
        let others: Vec<u8> = world
            .seats()
            .filter(|&(seat, player)| seat != self.seat && self.point_by(player.into()).is_some())
            .map(|(seat, _)| seat)
            .collect();
        let mut seen = Vec::new();
        for (slot, stack) in world.inventory(self.actor) {
            let item = stack.item;
            if !model.relevance.matters(Var::Item(item)) || seen.contains(&item) {
                continue;
            }
            seen.push(item);
            let is_needed = !model.relevance.is_junk(item);
            if is_needed && world.can_consume(self.actor, slot).is_ok() {
                self.add(Deed::Handle("consume", item), false);
            }
            let is_asked = |(_, read): (usize, super::dependencies::Read)| !read.spends && read.amount > 0;
            if world.content().item(item).equip.is_some()
                && model.asks_what_is_wielded
                && model.relevance.readers(Var::Item(item)).any(is_asked)
            {
                self.add(Deed::Handle("equip", item), false);
            }
            for &to in others.iter().filter(|_| is_needed && !self.is_hurried).collect::<Vec<_>>() {
                self.add(Deed::Give { to, item, count: stack.count }, false);
                if stack.count > 1 {
                    self.add(Deed::Give { to, item, count: 1 }, false);
                }
            }
        }
        if world.grip(self.actor).is_some() {
            self.add(Deed::Command(Command::LetGo), false);
        }
    }

    fn fights(&mut self) {
        let mut rooms = Vec::new();
        for (enemy, record) in self.world.iter::<Enemy>() {
            let room = self.world.actor(enemy).map(|state| state.room);
            if !self.model.relevance.matters(Var::Name(record.kind)) || rooms.contains(&room) {
                continue;
            } else if let Some((room, at)) = self.point_by(enemy) {
                rooms.push(Some(room));
                self.add(Deed::Fight { room, at }, false);
            } else if self.zone.charts.iter().any(|chart| Some(chart.room) == room) && self.model.has_ranged_weapon {
                *self.doubt = Some("enemies that cannot be walked up to were not shot at".into());
            }
        }
    }

    fn commands(&mut self) {
        let content = self.world.content();
        for handler in self.model.handlers().filter(|handler| handler.on == Occasion::Command) {
            let mut numbers: Vec<i32> = handlers::numbers(handler).chain([0, 1]).collect();
            numbers.sort_unstable();
            numbers.dedup();
            for (name, count) in content.commands().filter(|it| handler.of.iter().any(|own| **own == *it.0)) {
                let lists = numbers.len().saturating_pow(count as u32);
                if count > 0 {
                    *self.doubt = Some(format!("the command `{name}` was tried only with the numbers in its handler"));
                }
                for list in 0..lists.min(MOST_ARGUMENTS) {
                    let number = |place| numbers[list / numbers.len().pow(place as u32) % numbers.len()];
                    let command = content.command(name, &(0..count).map(number).collect::<Vec<_>>());
                    command.into_iter().for_each(|command| self.add(Deed::Command(command), false));
                }
            }
        }
        for command in self.model.game_moves.map(|moves| moves(self.world, self.actor)).unwrap_or_default() {
            self.add(Deed::Command(command), false);
        }
    }

    /// A player goes to where the goal wants them once all else that it asks is so.
    fn places_in_goal(&mut self) {
        let place = |clause: &tickwire_levels::internal::Clause| match clause.expectation {
            Expectation::Player(seat, PlayerExpectation::At(point, _)) => Some((seat, Ok(point))),
            Expectation::Player(seat, PlayerExpectation::Height(z, within)) => Some((seat, Err((z, within)))),
            _ => None,
        };
        if self.model.goal.iter().any(|clause| place(clause).is_none() && !clause.holds(self.world)) {
            return;
        }
        for (index, clause) in self.model.goal.iter().enumerate() {
            let Some((_, wanted)) = place(clause).filter(|it| it.0 == self.seat && !clause.holds(self.world)) else {
                continue;
            };
            let miss = |point: Vec3| match wanted {
                Ok(wanted) => (point - wanted).horizontal().length(),
                Err((z, _)) => (point.z - z).abs(),
            };
            let score = |point: Vec3| if clause.is_negated { -miss(point) } else { miss(point) };
            let points = self
                .zone
                .charts
                .iter()
                .flat_map(|it| it.patch.points.iter().chain(&it.patch.stops).map(|at| (it.room, *at)));
            let Some((room, near)) = points.min_by_key(|&(_, point)| score(point)) else { continue };
            if wanted.is_ok() || clause.is_negated || wanted.is_err_and(|(_, within)| miss(near) <= within) {
                self.add(Deed::Reach { room, near, clause: index }, false);
            }
        }
    }
}
