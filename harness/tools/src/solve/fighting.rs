//! Fights as a plain player would: walks up, strikes whenever it can, heals when low, and comes back after dying.

use tickwire_sim::internal::spawned_props;
use tickwire_sim::props::Enemy;
use tickwire_sim::{ActorId, Command, Happening, ItemId, PropId, Refusal, RoomId, Thing, Vec3, World};

use super::acting::{PATIENCE_SECONDS, Run};
use super::dependencies::Var;
use super::relevance::Breadth;
use super::walking::Place;

/// A fight in which no enemy has been hurt for so long is given up.
const STALEMATE_SECONDS: u32 = 30;

impl Run<'_> {
    /// Takes up a weapon, or else the best that has something to shoot, and loads it. One that has not is put away.
    fn arm(&mut self, seat: u8, chosen: Option<ItemId>) -> Option<()> {
        let (actor, content) = (self.actor(seat), self.world.content().clone());
        let has_ammo = |world: &World, item| {
            content.item(item).ammo.as_ref().is_none_or(|ammo| world.count(actor, ammo.get()) > 0)
        };
        let least = self.damage_of(actor);
        let is_better = |&item: &ItemId| match chosen {
            Some(chosen) => item == chosen && self.world.weapon(actor).is_none_or(|it| it.1.stack.item != chosen),
            None => content.item(item).equip.is_some() && content.item(item).damage > least,
        };
        let held = self.world.inventory(actor).into_iter().map(|(_, stack)| stack.item);
        let weapons = held.filter(is_better).filter(|&item| has_ammo(&self.world, item));
        if let Some(best) = weapons.max_by_key(|&item| content.item(item).damage) {
            self.equip(seat, best)?;
        }
        match self.world.weapon(actor).filter(|it| content.item(it.1.stack.item).ammo.is_some() && it.1.loaded == 0) {
            Some((_, worn)) if has_ammo(&self.world, worn.stack.item) => self.command(seat, Command::Reload),
            Some((place, _)) => self.command(seat, Command::Unequip { place }),
            None => Some(()),
        }
    }

    fn damage_of(&self, actor: ActorId) -> u32 {
        let content = self.world.content();
        self.world.weapon(actor).map_or(content.player().damage, |(_, worn)| content.item(worn.stack.item).damage)
    }

    fn heal(&mut self, seat: u8) -> Option<()> {
        let actor = self.actor(seat);
        let is_low = self.world.health(actor).is_some_and(|health| (1..health.full / 2).contains(&health.left));
        let is_spare = |item| {
            self.world.content().item(item).heal > 0 && self.model.relevance.readers(Var::Item(item)).next().is_none()
        };
        let held = if is_low { self.world.inventory(actor) } else { Vec::new() };
        match held
            .into_iter()
            .find(|(slot, stack)| is_spare(stack.item) && self.world.can_consume(actor, *slot).is_ok())
        {
            Some((_, stack)) => self.order(seat, format!("consume {}", self.item_word(stack.item))),
            None => Some(()),
        }
    }

    /// From where the player stands. `weapon` is one that reaches it from afar.
    pub(super) fn break_prop(&mut self, seat: u8, prop: PropId, weapon: Option<ItemId>) -> Option<()> {
        self.arm(seat, weapon)?;
        let is_harmless = self.damage_of(self.actor(seat)) == 0 && weapon.is_none();
        let is_loaded = |run: &Self| run.world.weapon(run.actor(seat)).is_some();
        // A wider search would have come with whatever there is to break it with.
        if self.model.breadth > Breadth::Narrow && (is_harmless || weapon.is_some()) && !is_loaded(self) {
            return None;
        }
        let broken = self.batter(seat, prop, weapon);
        if broken.is_none() && !self.is_at_goal && self.world.is_working(prop).is_ok() {
            self.traces.doubt = Some(format!("{} could not be broken", self.model.name(self.world.authored(prop))));
        }
        broken
    }

    fn batter(&mut self, seat: u8, prop: PropId, weapon: Option<ItemId>) -> Option<()> {
        let actor = self.actor(seat);
        let phase = self.world.prop(prop)?.phase();
        let mut least = self.world.health(prop)?.left;
        let mut last_blow = self.world.tick();
        while let Some(health) =
            self.world.health(prop).filter(|_| self.world.prop(prop).is_some_and(|it| it.phase() == phase))
        {
            if health.left < std::mem::replace(&mut least, health.left) {
                last_blow = self.world.tick();
            } else if self.world.tick() > last_blow + u64::from(self.ticks_in(STALEMATE_SECONDS))
                || self.lines.len() > 10_000
            {
                return None;
            }
            self.arm(seat, weapon)?;
            self.wait(self.world.attack_cooldown(actor))?;
            self.command(seat, Command::Attack { target: prop.into() })?;
            self.wait_while(|world| spawned_props(world).any(|prop| prop.is("flying")) && weapon.is_some())?;
        }
        Some(())
    }

    /// Walks up to another actor, whom a script calls by some words.
    pub(super) fn come_up_to(&mut self, seat: u8, words: &str, room: RoomId, at: Vec3) -> Option<()> {
        let own = self.world.actor(self.actor(seat))?;
        if own.room != room {
            return self.approach(seat, Place::Point(room, at));
        } else if (own.position - at).is_within(self.world.content().player().reach.half()) {
            return Some(());
        }
        self.say(seat, format!("goto {words}"))?;
        for _ in 0..self.ticks_in(PATIENCE_SECONDS) {
            self.tick()?;
            if !self.cast.is_walking(seat) || self.cast.is_stuck(seat) {
                break;
            }
        }
        (!self.cast.is_walking(seat)).then_some(())
    }

    /// The one that a script's word `enemy` stands for.
    fn nearest_enemy(&self, actor: ActorId) -> Option<ActorId> {
        let own = self.world.actor(actor)?;
        let enemies = self.world.actors().filter(|(id, other)| matches!(id, ActorId::Npc(_)) && other.room == own.room);
        enemies.map(|(id, other)| ((other.position - own.position).length(), id)).min().map(|nearest| nearest.1)
    }

    /// Goes on until no enemy that matters is left in a room, or no more can be got at.
    pub(super) fn fight(&mut self, seat: u8, room: RoomId, at: Vec3) -> Option<()> {
        let actor = self.actor(seat);
        let are_any_left = |run: &Self| {
            let mut here =
                run.world.iter::<Enemy>().filter(|it| run.world.actor(it.0).is_some_and(|it| it.room == room));
            here.any(|(_, enemy)| run.model.relevance.matters(Var::Name(enemy.kind)))
        };
        let end = self.world.tick() + u64::from(self.ticks_in(PATIENCE_SECONDS));
        let (mut last_blow, mut has_killed) = (self.world.tick(), false);
        while are_any_left(self) && self.world.tick() < end.min(last_blow + u64::from(self.ticks_in(STALEMATE_SECONDS)))
        {
            if !self.world.is_dead(actor) && self.world.actor(actor)?.room != room {
                self.approach(seat, Place::Point(room, at))?;
                last_blow = self.world.tick();
            } else if self.world.can_act(actor).is_ok() {
                self.arm(seat, None)?;
                self.heal(seat)?;
            }
            match self.nearest_enemy(actor).map(|enemy| self.world.can_attack(actor, enemy.into())) {
                Some(Ok(())) => self.headline = self.say(seat, "attack enemy".into())?,
                Some(Err(Refusal::OutOfReach | Refusal::OutOfSight)) if !self.cast.is_walking(seat) => {
                    self.say(seat, "goto enemy".into())?;
                }
                _ if self.cast.is_stuck(seat) => last_blow = last_blow.saturating_sub(self.ticks_in(1).into()),
                _ => {}
            }
            self.tick()?;
            for event in self.world.events() {
                has_killed |= matches!(event.what, Happening::Died { actor: ActorId::Npc(_), .. });
                if let Happening::Damaged { target: Thing::Actor(ActorId::Npc(_)), amount: 1.., .. } = event.what {
                    last_blow = self.world.tick();
                }
            }
        }
        if self.cast.is_walking(seat) {
            self.say(seat, "move 0 0".into())?;
            self.tick()?;
        }
        if are_any_left(self) {
            self.traces.doubt = Some(format!("a fight in {} was not won", self.world.content().room(room).id));
        }
        has_killed.then_some(())
    }
}
