//! The moves that are worth trying on one prop that is in reach.

use std::sync::Arc;

use tickwire_sim::internal::{check_from_afar, verbs_of};
use tickwire_sim::props::{Plate, Puzzle};
use tickwire_sim::{Activation, Bounds, Fx, PropId, PropRef, PropState, Refusal, Request, Tag, Vec3, verbs};

use super::atlas::Chart;
use super::dependencies::Var;
use super::listing::Lister;
use super::moves::Deed;
use super::relevance::Breadth;
use super::safety::{is_used_once, toggled_doors};
use super::trades;

impl Lister<'_> {
    fn allows(&self, verb: Tag, prop: PropId) -> bool {
        // These two can depend on where the player stands.
        matches!(
            check_from_afar(self.world, &Request::new(self.actor, verb, prop)),
            Ok(()) | Err(Refusal::WrongSide | Refusal::Unmet { .. } | Refusal::InventoryFull | Refusal::InCombat)
        )
    }

    pub(super) fn of_prop(&mut self, prop: &PropRef<'_>, all: &[PropRef<'_>]) {
        let (model, world) = (self.model, self.world);
        let (id, authored) = (prop.id(), world.authored(prop.id()));
        let is_tame = match prop.kind() {
            "pile" => world.contents(id).all(|(_, stack)| !model.safety.is_wild(Var::Item(stack.item))),
            _ => !model.is_wild(authored),
        };
        if prop.kind() != "pile" && is_tame && self.would_undo(prop) {
            return;
        } else if world.health(id).is_some()
            && (model.relevance.is_noticed(authored) || self.hides_something(prop) || self.is_footing(prop))
        {
            self.add(Deed::Break(id), is_tame);
        }
        if self.is_hurried && ["door", "platform"].contains(&prop.kind()) && model.is_barrier(world, id) {
            self.add(Deed::Ready(id), false);
        }
        let is_driven = !model.relevance.writers(Var::Prop(id)).is_empty() && model.is_barrier(world, id);
        if self.has_cycle && !self.is_hurried && ["door", "plate"].contains(&prop.kind()) && is_driven {
            self.add(Deed::Await(id), false);
        }
        match prop.kind() {
            "plate" if !is_tame => self.loads(prop, all),
            "vendor" => trades::list(self, prop),
            "puzzle" => self.puzzle(prop, is_tame),
            _ => {}
        }
        let is_stepped_on = prop.activation() == Activation::Trigger && model.destination(authored).is_none();
        if is_stepped_on && (is_tame || prop.template().is_some()) && world.is_working(id).is_ok() {
            let player = world.content().player();
            // One that floats is walked into, if it is below the head.
            let mut under = prop.bounds();
            under.min.z -= player.height - player.width.half();
            if let Some((room, at)) = self.point_in(prop, &under, player.width.half()) {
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

    /// Whether something is a floor with room below it, or a step to higher ground.
    fn is_footing(&self, prop: &PropRef<'_>) -> bool {
        let (player, bounds) = (self.world.content().player(), prop.bounds());
        let between =
            |low: Fx, high: Fx| Bounds { min: Vec3 { z: low, ..bounds.min }, max: Vec3 { z: high, ..bounds.max } };
        let top = bounds.max.z;
        let above = between(top + player.height.half(), top + player.height + player.height);
        let is_higher = |chart: &Arc<Chart>| {
            chart.points_near(&above, player.width + player.width).any(|at| at.z > top + player.step)
        };
        let mut charts = self.zone.charts.iter().filter(|chart| Some(chart.room) == prop.room());
        self.point_in(prop, &between(top, top), Fx::milli(50)).is_some() && (self.floats(prop) || charts.any(is_higher))
    }

    /// Whether there is air under a prop.
    pub(super) fn floats(&self, prop: &PropRef<'_>) -> bool {
        let below = prop.position() - Vec3::up(Fx::milli(500));
        let probe = Bounds::standing(below, Vec3::new(Fx::milli(1), Fx::milli(1), Fx::milli(400)));
        prop.room()
            .is_some_and(|room| below.z >= self.world.content().room(room).floor && self.world.is_free(room, &probe))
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
                && charts.all(|chart| chart.points_near(&Bounds::between(feet, feet), player.width).next().is_none())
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
                let chosen: &[Tag] = if (is_heard || model.has(authored, "outputs")) && !is_tame {
                    &[verbs::LOOT, verbs::USE]
                } else {
                    &[verbs::LOOT]
                };
                (&[verbs::USE, verbs::LOOT, verbs::OPEN, verbs::DEPOSIT], chosen)
            }
            "vendor" => {
                let is_wired = is_heard || model.has(authored, "outputs");
                (&[verbs::USE, verbs::TALK, verbs::BUY, verbs::SELL], if is_wired { &[verbs::USE] } else { &[] })
            }
            "puzzle" => {
                let starts_clock = !is_tame && model.has(authored, "countdown");
                (&[verbs::USE, verbs::ENTER, verbs::TURN, verbs::HINT], if starts_clock { &[verbs::USE] } else { &[] })
            }
            "dial" if is_tame => (&[verbs::LOWER], &[]),
            "portal" | "teleporter" => (&[verbs::USE], &[]),
            "platform" if is_tame && !is_noticed => (&[verbs::USE], &[]),
            "station" if !is_noticed => (&[verbs::USE], &[]),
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
}
