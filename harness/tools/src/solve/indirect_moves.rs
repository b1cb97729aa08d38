//! Moves on what cannot just be walked up to and used: it is far off, overhead, for the hurt, or for enemies to work.
//!
//! Where a player might manage one and there is no move for it, that is a doubt.

use tickwire_sim::internal::check_from_afar;
use tickwire_sim::props::Platform;
use tickwire_sim::{Activation, Bounds, Fx, ItemDef, PropRef, PropState, Refusal, Request, RouteQuery, Vec3, verbs};

use super::dependencies::has_anywhere;
use super::listing::Lister;
use super::moves::Deed;
use super::relevance::Breadth;
use super::state::is_hurt;

/// The distances that a shot is tried from, in metres.
const RANGES: [i32; 5] = [4, 8, 16, 32, 128];

impl Lister<'_> {
    /// `near` is the props that are in reach.
    pub(super) fn indirect(&mut self, near: &[PropRef<'_>]) {
        let (model, world) = (self.model, self.world);
        let rooms: std::collections::BTreeSet<_> = self.zone.charts.iter().map(|chart| chart.room).collect();
        let placed = rooms.iter().filter_map(|room| model.placed.get(room)).flatten();
        for prop in placed.filter(|&&it| model.matters(it)).filter_map(|&it| world.prop(it)) {
            if world.is_working(prop.id()).is_err() {
                continue;
            } else if prop.activation() == Activation::Trigger {
                self.jump_at(&prop);
                self.in_passing(&prop, near);
            } else if model.relevance.is_noticed(prop.id()) && near.iter().all(|it| it.id() != prop.id()) {
                self.out_of_reach(&prop);
                self.in_passing(&prop, near);
            }
        }
        if model.asks_for_wounds && !is_hurt(world, self.actor) {
            self.get_hurt(near);
        }
        self.leave_to_enemies(near);
    }

    fn jump_at(&mut self, trigger: &PropRef<'_>) {
        let (player, bounds) = (self.world.content().player(), trigger.bounds());
        if player.jump == Fx::ZERO {
            return;
        }
        let between =
            |low: Fx, high: Fx| Bounds { min: Vec3 { z: low, ..bounds.min }, max: Vec3 { z: high, ..bounds.max } };
        let overhead = bounds.min.z - player.height;
        if let Some((room, at)) = self.point_in(trigger, &between(overhead - player.jump, overhead), Fx::milli(250))
            && at.z <= overhead
        {
            self.add(Deed::Hop { room, at }, false);
        } else if self.model.is_barrier(self.world, trigger.id())
            && self.model.destination(trigger.id()).is_none()
            && self
                .point_in(trigger, &between(bounds.max.z, bounds.max.z + player.height), Fx::ONE)
                .is_some_and(|(_, at)| at.z + player.jump > bounds.max.z)
        {
            *self.doubt = Some(format!("jumping over {} was not tried", trigger.name()));
        }
    }

    fn out_of_reach(&mut self, prop: &PropRef<'_>) {
        let (model, world) = (self.model, self.world);
        let Some(mut query) = RouteQuery::to_prop(world, prop.id()) else { return };
        if world.health(prop.id()).is_some() && model.has_ranged_weapon {
            self.shoot_at(prop, query);
        }
        let verbs = model.relevance.entry_of(prop.id()).keys.get("verbs");
        if verbs.is_some_and(|verbs| has_anywhere(verbs, &["range"])) {
            *self.doubt = Some(format!("the verbs of {} were not tried from as far as they reach", prop.name()));
        }
        let jump = world.content().player().jump;
        query.goal = query.goal.shifted(-Vec3::up(jump));
        let is_overhead = |(_, at): (_, Vec3)| prop.position().z > at.z + world.content().player().height;
        if jump > Fx::ZERO && self.point_at(&query).is_some_and(is_overhead) {
            *self.doubt = Some(format!("reaching {} in a jump was not tried", prop.name()));
        }
    }

    /// Something in mid-air may be passed in a fall, or on a platform.
    fn in_passing(&mut self, prop: &PropRef<'_>, near: &[PropRef<'_>]) {
        let (player, bounds) = (self.world.content().player(), prop.bounds());
        let mut column = bounds;
        column.min.z -= player.height;
        if prop.state() != PropState::Closed
            || !self.floats(prop)
            || self.point_in(prop, &column, player.width.half()).is_some()
        {
            return;
        }
        let passes = |platform: &PropRef<'_>| {
            let path = self.world.content().settings_of::<Platform>(platform.id()).map_or(&[][..], |def| &def.path);
            let whole = path.iter().fold(platform.bounds(), |all, &it| all.joined(&Bounds::between(it, it)));
            !path.is_empty()
                && platform.room() == prop.room()
                && whole.grown(player.reach + player.height).touches(&bounds)
        };
        column.min.z = bounds.max.z + player.reach;
        column.max.z = Fx::int(1 << 20);
        let is_below_edge =
            prop.activation() == Activation::Trigger && self.point_in(prop, &column, player.reach).is_some();
        if is_below_edge || near.iter().any(passes) {
            *self.doubt = Some(format!("passing {} in a fall or on a platform was not tried", prop.name()));
        }
    }

    fn shoot_at(&mut self, prop: &PropRef<'_>, mut query: RouteQuery<'_>) {
        let content = self.world.content();
        let range_of = |weapon: &ItemDef| weapon.range.or(weapon.projectile.as_ref().map(|_| Fx::MAX));
        let weapons = content.items().filter_map(|(item, def)| Some((range_of(def)?, item)));
        // A narrow search has not picked any up.
        let is_at_hand =
            |it: &(Fx, _)| self.model.breadth == Breadth::Narrow || self.world.carried(self.actor, it.1) > 0;
        let Some((range, weapon)) = weapons.filter(is_at_hand).max() else { return };
        for metres in RANGES {
            query.within = Fx::int(metres).min(range - range.per(20));
            let Some((room, from)) = self.point_at(&query) else { continue };
            if self.world.carried(self.actor, weapon) > 0 {
                self.add(Deed::Shoot { prop: prop.id(), weapon, room, from }, false);
            } else {
                *self.doubt = Some(format!("{} was not shot at", prop.name()));
            }
            return;
        }
    }

    fn get_hurt(&mut self, near: &[PropRef<'_>]) {
        let world = self.world;
        let half = world.content().player().width.half();
        let mut spikes = self.model.relevance.hazards.spikes.iter().filter_map(|&plate| world.prop(plate));
        let mut enemies = world.actors().filter(|(actor, _)| world.enemy_def(*actor).is_some());
        let place = spikes.find_map(|plate| self.point_in(&plate, &plate.bounds(), half));
        if let Some((room, at)) = place.or_else(|| enemies.find_map(|(enemy, _)| self.point_by(enemy))) {
            self.add(Deed::GetHurt { room, at }, false);
        }
        for pickup in near.iter().filter(|prop| self.model.has(prop.id(), "heal")) {
            if check_from_afar(world, &Request::new(self.actor, verbs::USE, pickup.id())) == Err(Refusal::NotNeeded) {
                *self.doubt = Some(format!("{} is only for the hurt, and not every wound was tried", pickup.name()));
            }
        }
    }

    fn leave_to_enemies(&mut self, near: &[PropRef<'_>]) {
        let (model, world) = (self.model, self.world);
        let mut trampled = model.relevance.hazards.trampled.iter().filter(|it| {
            model.matters(it.prop)
                && (it.is_theirs || near.iter().all(|prop| prop.id() != it.prop))
                && world.prop(it.prop).is_some_and(|prop| prop.state() == PropState::Closed)
                && world.enemies_of(it.spawner).next().is_some()
        });
        if let Some(trampled) = trampled.next() {
            *self.doubt = Some(format!("an enemy might set off {} at some other moment", model.name(trampled.prop)));
            if self.seat == 0 {
                self.add(Deed::Linger, false);
            }
        }
    }
}
