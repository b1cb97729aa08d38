//! Carries a move out. Each gives `None` if it could not be done, or if the goal was reached on the way.

use std::collections::BTreeSet;

use tickwire_levels::internal::{Expectation, PlayerExpectation, prop_word, word};
use tickwire_sim::props::Puzzle;
use tickwire_sim::{Angle, Command, Fx, ItemId, PropId, Request, Tag, Thing, Vec3, World, verbs};

use super::acting::Run;
use super::clocks::{Urgency, clocks};
use super::dependencies::Var;
use super::moves::{Deed, Move, Surplus};
use super::state::{State, Timeless, hash_of, is_hurt};
use super::walking::{Place, quarters};

/// So many slots are kept free, by dropping what does not matter.
const SPARE_SLOTS: usize = 3;
/// How long a clock that comes round again is watched for a change.
const LONGEST_PERIOD_SECONDS: u32 = 120;
/// How long enemies are given to do something.
const LINGER_SECONDS: u32 = 60;
const LONGEST_PUSH_SECONDS: u32 = 30;

impl Run<'_> {
    pub(super) fn perform(&mut self, Move { seat, deed }: Move) -> Option<()> {
        match deed {
            Deed::Use { prop, verb, ready } => self.use_prop(seat, prop, verb, ready),
            Deed::Trade { vendor, item, count } => {
                self.make_room(seat)?;
                self.approach(seat, Place::Prop(vendor))?;
                let verb = if count < 0 { "sell" } else { "buy" };
                let vendor = prop_word(&self.world, vendor);
                self.order(seat, format!("{verb} {vendor} {} {}", self.item_word(item), count.abs()))
            }
            Deed::Puzzle { prop, is_right } => self.work_puzzle(seat, prop, is_right),
            Deed::Break(prop) => {
                self.approach(seat, Place::Prop(prop))?;
                self.break_prop(seat, prop, None)
            }
            Deed::Shoot { prop, weapon, room, from } => {
                self.approach(seat, Place::Point(room, from))?;
                self.break_prop(seat, prop, Some(weapon))
            }
            Deed::Hop { room, at } => {
                self.approach(seat, Place::Point(room, at))?;
                self.order(seat, "jump".into())
            }
            Deed::GetHurt { room, at } => {
                self.approach(seat, Place::Point(room, at))?;
                let actor = self.actor(seat);
                self.linger(|world| is_hurt(world, actor))
            }
            Deed::Await(prop) => {
                self.walk(seat, Place::Prop(prop), None)?;
                self.wait_for_change()
            }
            Deed::Linger => {
                let model = self.model;
                let digest = State::of(model, &self.world).digest();
                self.linger(|world| State::of(model, world).digest() != digest)
            }
            Deed::Drop { item, count } => self.order(seat, format!("drop {} {count}", self.item_word(item))),
            Deed::Craft { recipe, station } => {
                self.make_room(seat)?;
                station.map_or(Some(()), |station| self.approach(seat, Place::Prop(station)))?;
                self.command(seat, Command::craft(recipe))
            }
            Deed::Go { room, at, by: None } => self.approach(seat, Place::Point(room, at)),
            Deed::Go { room, at, by: Some(by) } => {
                if !self.model.is_wild(self.world.authored(by)) {
                    self.step_off(seat, by)?;
                }
                self.walk(seat, Place::Point(room, at), Some(by))
            }
            Deed::Enter(passage) => self.enter(seat, passage),
            Deed::Reach { room, near, clause } => {
                self.approach(seat, Place::Point(room, near))?;
                let Expectation::Player(_, PlayerExpectation::At(point, _)) = self.model.goal[clause].expectation
                else {
                    return Some(());
                };
                self.walk(seat, Place::Point(room, Vec3 { z: near.z, ..point }), None)
            }
            Deed::Ready(prop) => self.get_ready(seat, prop),
            Deed::Fight { room, at } => self.fight(seat, room, at),
            Deed::Load { plate, pushing: None } => self.first_that_loads(plate, |run, way| run.put(seat, plate, way)),
            Deed::Load { plate, pushing: Some(body) } => {
                self.first_that_loads(plate, |run, way| run.push(seat, body, plate, way))
            }
            Deed::Give { to, item, count } => {
                let other = *self.world.actor(self.actor(to))?;
                self.come_up_to(seat, &format!("p{to}"), other.room, other.position)?;
                self.order(seat, format!("give p{to} {} {count}", self.item_word(item)))
            }
            Deed::Handle("equip", item) => self.equip(seat, item),
            Deed::Handle(command, item) => self.order(seat, format!("{command} {}", self.item_word(item))),
            Deed::Shed => {
                for clause in &self.model.goal {
                    if let Some(Surplus { seat, item, count }) = Surplus::of(clause, &self.world) {
                        self.order(seat, format!("drop {} {count}", self.item_word(item)))?;
                    }
                }
                Some(())
            }
            Deed::Command(command) => self.command(seat, command),
            Deed::Wait => self.wait_for_change(),
        }
    }

    pub(super) fn item_word(&self, item: ItemId) -> String {
        word(&self.world.content().item(item).id)
    }

    /// To a script, the id of a prop after `equip` means that prop, so an item with such an id is named by its slot.
    pub(super) fn equip(&mut self, seat: u8, item: ItemId) -> Option<()> {
        let content = self.world.content();
        let (slot, _) = self.world.inventory(self.actor(seat)).into_iter().find(|(_, stack)| stack.item == item)?;
        let is_shadowed = content.find_prop(&content.item(item).id).is_some();
        self.order(seat, format!("equip {}", if is_shadowed { slot.to_string() } else { self.item_word(item) }))
    }

    fn make_room(&mut self, seat: u8) -> Option<()> {
        let held = self.world.inventory(self.actor(seat));
        let short = (held.len() + SPARE_SLOTS).saturating_sub(self.world.content().player().slots.into());
        let is_idle = |item: &ItemId| !self.model.relevance.matters(Var::Item(*item));
        let idle: Vec<ItemId> = held.iter().map(|(_, stack)| stack.item).filter(is_idle).take(short).collect();
        idle.into_iter().try_for_each(|item| self.order(seat, format!("drop {}", self.item_word(item))))
    }

    fn use_prop(&mut self, seat: u8, prop: PropId, verb: Tag, ready: Option<PropId>) -> Option<()> {
        let actor = self.actor(seat);
        if let Some(partner) = ready {
            let is_door = self.world.prop(partner)?.kind() == "door";
            let seats: Vec<u8> = self.world.seats().map(|(seat, _)| seat).collect();
            let is_alone = seats.len() == 1;
            // One who cannot get there is in another zone, or is holding a plate down, and stays where they are.
            for other in seats.into_iter().filter(|&other| other != seat || is_alone || is_door) {
                let mut tried = self.clone();
                if !self.is_on_trigger(other) && tried.get_ready(other, partner).is_some() && !tried.traces.is_disturbed
                {
                    *self = tried;
                }
            }
        }
        self.approach(seat, Place::Prop(prop))?;
        if ["pickup", "container", "pile"].contains(&self.world.prop(prop)?.kind()) {
            self.make_room(seat)?;
        }
        if self.world.content().player().block_in_combat {
            self.wait_while(|world| world.is_in_combat(actor))?;
        }
        self.command(seat, Command::verb(verb, prop))?;
        let headline = self.headline.clone();
        if self.world.hiding(actor).is_some() {
            let is_moving = |world: &World| world.hiding(actor).is_some_and(|it| it.progress(world) < Fx::ONE);
            self.wait_while(is_moving)?;
            self.command(seat, Command::verb(verbs::USE, prop))?;
            self.wait_while(|world| world.hiding(actor).is_some())?;
        } else if self.world.interaction(actor).is_some() {
            self.command(seat, Command::Close)?;
        }
        self.headline = headline;
        Some(())
    }

    fn is_on_trigger(&self, seat: u8) -> bool {
        let is_on = |prop: &PropId| self.world.occupants(*prop).any(|thing| thing == Thing::Actor(self.actor(seat)));
        self.model.barriers(&self.world).iter().filter(|&&it| self.model.destination(it).is_none()).any(is_on)
    }

    fn get_ready(&mut self, seat: u8, prop: PropId) -> Option<()> {
        let found = self.world.prop(prop)?;
        match found.kind() {
            "platform" => {
                let deck = Vec3 { z: found.bounds().max.z, ..found.position() };
                self.walk(seat, Place::Point(found.room()?, deck), Some(prop))
            }
            _ => self.walk(seat, Place::Prop(prop), None),
        }
    }

    fn work_puzzle(&mut self, seat: u8, prop: PropId, is_right: bool) -> Option<()> {
        self.approach(seat, Place::Prop(prop))?;
        let puzzle = self.world.prop(prop)?.as_kind::<Puzzle>()?;
        let steps: Vec<(Tag, u16)> = if puzzle.def.combination.is_empty() {
            let Some(needed) = puzzle.def.turns_needed() else {
                self.traces.doubt = Some(format!("no way was found to turn the tiles of {}", self.model.name(prop)));
                return None;
            };
            let (_, faces) = puzzle.def.turnables();
            let turned = |part: u16| puzzle.entries().get(usize::from(part)).map_or(0, |&turns| usize::from(turns));
            let turns = |(part, needed): (u16, u8)| {
                vec![(verbs::TURN, part); (usize::from(needed) + faces - turned(part) % faces) % faces]
            };
            (0..).zip(needed).flat_map(turns).collect()
        } else {
            puzzle.def.combination.iter().map(|&number| (verbs::ENTER, (number ^ u8::from(!is_right)).into())).collect()
        };
        for (verb, number) in steps {
            if !self.world.prop(prop)?.is_on() {
                self.command(seat, Command::Verb { verb, target: prop, detail: Request::slot_detail(number, 0) })?;
            }
        }
        Some(())
    }

    /// Tries from each side in turn, until a body lies on a plate that did not before.
    fn first_that_loads(&mut self, plate: PropId, load: impl Fn(&mut Self, Angle) -> Option<()>) -> Option<()> {
        let is_held =
            |world: &World, body| world.seats().any(|(_, it)| world.grip(it).is_some_and(|grip| grip.body == body));
        let bodies = |run: &Self| {
            run.world.occupants(plate).filter_map(Thing::prop).filter(|&it| !is_held(&run.world, it)).count()
        };
        for way in quarters() {
            let mut tried = self.clone();
            let is_done = load(&mut tried, way).and_then(|()| tried.wait(self.ticks_in(1))).is_some();
            if tried.is_at_goal || (is_done && bodies(&tried) > bodies(self)) {
                *self = tried;
                return Some(());
            }
        }
        self.traces.doubt = Some(format!("a body could not be got onto {}", self.model.name(plate)));
        None
    }

    fn stand_at(&mut self, seat: u8, prop: PropId, spot: Vec3) -> Option<()> {
        let room = self.world.prop(prop)?.room()?;
        let (_, own) = self.world.actor_bounds(self.actor(seat))?;
        self.world.is_free(room, &own.shifted(spot - own.base())).then_some(())?;
        self.walk(seat, Place::Point(room, spot), Some(prop))
    }

    fn put(&mut self, seat: u8, plate: PropId, way: Angle) -> Option<()> {
        let spot = self.world.prop(plate)?.position() - way.direction() * self.world.content().player().hold_distance;
        self.stand_at(seat, plate, spot)?;
        self.say(seat, format!("face {}", way.to_degrees()))?;
        self.wait(self.ticks_in(1))?;
        self.command(seat, Command::LetGo)
    }

    /// Along one axis and then the other. `first` says which comes first.
    fn push(&mut self, seat: u8, body: PropId, plate: PropId, first: Angle) -> Option<()> {
        let goal = self.world.prop(plate)?.position();
        let width = self.world.content().player().width;
        for axis in [first, Angle(first.0 ^ (1 << 14))].map(Angle::direction).into_iter().filter(|_| first.0 < 1 << 15)
        {
            let left = |run: &Self| run.world.prop(body).map(|it| (goal - it.position()).dot(axis));
            let bounds = self.world.prop(body)?.bounds();
            let way = if left(self)? < Fx::ZERO { -axis } else { axis };
            let margin = (bounds.max - bounds.centre()).dot(axis);
            if left(self)?.abs() > margin {
                self.stand_at(seat, body, bounds.base() - way * (margin + width))?;
                self.headline = self.say(seat, format!("move {:.0} {:.0}", way.x, way.y))?;
                for _ in 0..self.ticks_in(LONGEST_PUSH_SECONDS) {
                    if left(self)? * way.dot(axis) > margin.half() {
                        self.tick()?;
                    }
                }
                self.say(seat, "move 0 0".into())?;
                self.wait(self.ticks_in(1))?;
            }
        }
        Some(())
    }

    /// Stands still, and looks twice a second whether something has come about.
    fn linger(&mut self, has_come: impl Fn(&World) -> bool) -> Option<()> {
        for _ in 0..2 * LINGER_SECONDS {
            if has_come(&self.world) {
                return Some(());
            }
            self.wait(self.ticks_in(1).div_ceil(2))?;
            self.spend(20);
        }
        None
    }

    /// Until a clock that presses is up and not wound again, or with none, until one that comes round has changed something.
    fn wait_for_change(&mut self) -> Option<()> {
        let model = self.model;
        let look = |world: &World| {
            let pressing = clocks(model, world).into_iter().filter(|clock| clock.urgency == Urgency::Pressing);
            (
                State::of(model, world).digest(),
                pressing.map(|it| hash_of(Timeless(&it.subject))).collect::<BTreeSet<_>>(),
            )
        };
        let before = look(&self.world);
        let end = self.world.tick() + u64::from(self.ticks_in(LONGEST_PERIOD_SECONDS));
        while self.world.tick() <= end {
            let next = clocks(model, &self.world).into_iter().map(|clock| clock.ticks).min()?;
            self.wait(next)?;
            self.spend(20);
            if look(&self.world) != before {
                return Some(());
            }
        }
        self.traces.doubt =
            Some(format!("nothing that repeats was watched for longer than {LONGEST_PERIOD_SECONDS} seconds"));
        Some(())
    }
}
