//! Fights as a plain player would: walks up, strikes whenever it can, heals when low, and comes back after dying.

use tickwire_sim::props::Enemy;
use tickwire_sim::{ActorId, Command, Happening, PropId, Refusal, RoomId, Thing, Vec3};

use super::acting::{PATIENCE_SECONDS, Run};
use super::dependencies::Var;
use super::walking::Place;

/// A fight in which no enemy has been hurt for so long is given up.
const STALEMATE_SECONDS: u32 = 30;

impl Run<'_> {
    /// Takes up the best weapon that has something to shoot, and puts away one that has not.
    fn arm(&mut self, seat: u8) -> Option<()> {
        let (actor, content) = (self.actor(seat), self.world.content().clone());
        let has_ammo =
            |item| content.item(item).ammo.as_ref().is_none_or(|ammo| self.world.count(actor, ammo.get()) > 0);
        let wielded = self.world.weapon(actor);
        if let Some((place, worn)) =
            wielded.as_ref().filter(|it| content.item(it.1.stack.item).ammo.is_some() && it.1.loaded == 0)
        {
            return self.command(
                seat,
                if has_ammo(worn.stack.item) { Command::Reload } else { Command::Unequip { place: *place } },
            );
        }
        let least = wielded.map_or(content.player().damage, |(_, worn)| content.item(worn.stack.item).damage);
        let held = self.world.inventory(actor).into_iter().map(|(_, stack)| stack.item);
        let weapons = held
            .filter(|&item| content.item(item).equip.is_some() && content.item(item).damage > least && has_ammo(item));
        match weapons.max_by_key(|&item| content.item(item).damage) {
            Some(best) => self.order(seat, format!("equip {}", self.item_word(best))),
            None => Some(()),
        }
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

    pub(super) fn break_prop(&mut self, seat: u8, prop: PropId) -> Option<()> {
        let actor = self.actor(seat);
        self.approach(seat, Place::Prop(prop))?;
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
                self.doubt = Some(format!("{} was too strong to break", self.model.name(self.world.authored(prop))));
                return None;
            }
            self.arm(seat)?;
            self.wait(self.world.attack_cooldown(actor))?;
            self.command(seat, Command::Attack { target: prop.into() })?;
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
                self.arm(seat)?;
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
            self.doubt = Some(format!("a fight in {} was not won", self.world.content().room(room).id));
        }
        has_killed.then_some(())
    }
}
