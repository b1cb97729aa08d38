//! Lists the moves that are worth trying for one player: those on props first, and the ways out of the zone last.

use tickwire_levels::internal::{Clause, Expectation, PlayerExpectation};
use tickwire_sim::internal::{Occasion, Surveyor, spawned_props};
use tickwire_sim::props::{Enemy, Station};
use tickwire_sim::{
    ActorId, Bounds, Command, CraftProblem, Fx, PropId, PropRef, PropState, Refusal, RoomId, RouteQuery, Vec3, World,
};

use super::dependencies::{Read, Source, Var};
use super::handlers;
use super::model::Model;
use super::moves::{Candidate, Deed, Move, Surplus};
use super::zone::Zone;

/// The most lists of numbers that one of the level's own commands is tried with.
const MOST_ARGUMENTS: usize = 64;

pub(super) struct Lister<'a> {
    pub(super) model: &'a Model,
    pub(super) world: &'a World,
    pub(super) zone: &'a Zone,
    pub(super) seat: u8,
    pub(super) actor: ActorId,
    pub(super) is_hurried: bool,
    /// Something comes round again and again.
    pub(super) has_cycle: bool,
    pub(super) found: &'a mut Vec<Candidate>,
    pub(super) doubt: &'a mut Option<String>,
}

impl<'a> Lister<'a> {
    pub(super) fn add(&mut self, deed: Deed, is_tame: bool) {
        self.found.push(Candidate { play: Move { seat: self.seat, deed }, is_tame });
    }

    /// The point of the zone that is nearest to a box in a prop's room.
    pub(super) fn point_in(&self, prop: &PropRef<'_>, bounds: &Bounds, within: Fx) -> Option<(RoomId, Vec3)> {
        let mut charts = self.zone.charts.iter().filter(|chart| Some(chart.room) == prop.room());
        charts.find_map(|chart| Some((chart.room, chart.point_near(bounds, within)?)))
    }

    pub(super) fn point_at(&self, query: &RouteQuery<'_>) -> Option<(RoomId, Vec3)> {
        let surveyor = Surveyor { view: self.world, actor: self.actor };
        self.zone.charts.iter().find_map(|chart| Some((chart.room, chart.point_at(&surveyor, query)?)))
    }

    pub(super) fn point_by(&self, actor: ActorId) -> Option<(RoomId, Vec3)> {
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
        self.indirect(&props);
        self.crafts(&props);
        self.handling();
        self.fights();
        self.commands();
        for &way in &self.zone.ways_out {
            self.add(way, false);
        }
        self.last_steps();
        props.iter().filter(|prop| prop.kind() == "body").map(|prop| self.world.authored(prop.id())).collect()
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
            let is_asked = |(_, read): (usize, Read)| !read.spends && read.amount > 0;
            if world.content().item(item).equip.is_some()
                && model.asks_what_is_wielded
                && model.relevance.readers(Var::Item(item)).any(is_asked)
            {
                self.add(Deed::Handle("equip", item), false);
            }
            let held = world.count(self.actor, item).min(u32::MAX.into()) as u32;
            for (_, cap) in model.relevance.readers(Var::Item(item)).filter(|(_, read)| read.is_capped) {
                for kept in [cap.amount, cap.amount.saturating_sub(1)].into_iter().filter(|&kept| kept < held) {
                    self.add(Deed::Drop { item, count: held - kept }, false);
                }
            }
            for &to in others.iter().filter(|_| is_needed && !self.is_hurried).collect::<Vec<_>>() {
                self.add(Deed::Give { to, item, count: stack.count }, false);
                if stack.count > 1 {
                    self.add(Deed::Give { to, item, count: 1 }, false);
                }
            }
        }
        if let Some((place, _)) = world.weapon(self.actor).filter(|_| model.asks_what_is_wielded) {
            self.add(Deed::Command(Command::Unequip { place }), false);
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
                    if let Some(command) = content.command(name, &(0..count).map(number).collect::<Vec<_>>()) {
                        self.add(Deed::Command(command), false);
                    }
                }
            }
        }
        for command in self.model.game_moves.map(|moves| moves(self.world, self.actor)).unwrap_or_default() {
            self.add(Deed::Command(command), false);
        }
    }

    /// A player goes to where the goal wants them, and drops what is too much for it, once all else that it asks is so.
    fn last_steps(&mut self) {
        let place = |clause: &Clause| match clause.expectation {
            Expectation::Player(seat, PlayerExpectation::At(point, _)) => Some((seat, Ok(point))),
            Expectation::Player(seat, PlayerExpectation::Height(z, within)) => Some((seat, Err((z, within)))),
            _ => None,
        };
        let has_surplus = |clause: &Clause| Surplus::of(clause, self.world).is_some();
        if self.model.goal.iter().any(|it| place(it).is_none() && !has_surplus(it) && !it.holds(self.world)) {
            return;
        } else if self.seat == 0 && self.model.goal.iter().any(has_surplus) {
            self.add(Deed::Shed, false);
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
