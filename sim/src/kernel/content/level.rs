//! A level as typed values. A level file has the same keys.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Check, PropDef, RecipeDef, RoomDef, Section};
use crate::kernel::data::{DataError, Id, ItemId, PropId, Ref, RoomId, Value};
use crate::kernel::num::{Duration, Fx};
use crate::limits;

pub(super) const DEFAULT_TICK_RATE: u32 = 60;

/// A level made in code. [`Rules::compile`](crate::Rules::compile) checks it.
///
/// ```
/// use tickwire_sim::props::{Door, Switch};
/// use tickwire_sim::{Level, PropDef, Rules};
///
/// let mut level = Level::new("porch");
/// level.props.push(PropDef::of::<Door>("door", |_| {}).at(3, 0));
/// level.props.push(PropDef::of::<Switch>("lever", |_| {}).at(1, 0).output("door"));
/// let content = Rules::standard().compile(&level)?;
/// assert_eq!(content.props().len(), 2);
/// # Ok::<(), tickwire_sim::LevelError>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Level {
    /// A name for people to read.
    pub name: String,
    /// Ticks in a second.
    pub tick_rate: u32,
    /// What every player starts as.
    pub player: PlayerDef,
    /// The rooms. With none, there is one open room.
    pub rooms: Vec<RoomDef>,
    /// The kinds of item.
    pub items: Vec<ItemDef>,
    /// The props.
    pub props: Vec<PropDef>,
    /// The recipes.
    pub recipes: Vec<RecipeDef>,
    sections: BTreeMap<&'static str, Result<Value, DataError>>,
}

impl Level {
    /// An empty level at 60 ticks a second.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            tick_rate: DEFAULT_TICK_RATE,
            player: PlayerDef::default(),
            rooms: Vec::new(),
            items: Vec::new(),
            props: Vec::new(),
            recipes: Vec::new(),
            sections: BTreeMap::new(),
        }
    }

    /// Sets a content section, replacing what it held.
    pub fn set_section<S: Section>(&mut self, section: &S) {
        self.sections.insert(S::NAME, Value::of(section));
    }

    /// The level as a file would hold it.
    pub fn to_value(&self) -> Result<Value, DataError> {
        let props = self.props.iter().map(PropDef::to_value).collect::<Result<_, _>>().map(Value::List);
        let own = [
            ("name", Value::of(&self.name)),
            ("tick_rate", Value::of(&self.tick_rate)),
            ("player", Value::of(&self.player)),
            ("room", Value::of(&self.rooms)),
            ("item", Value::of(&self.items)),
            ("prop", props),
            ("recipe", Value::of(&self.recipes)),
        ];
        // A game's section may have taken one of those keys.
        let own = own.into_iter().filter(|(key, _)| !self.sections.contains_key(key));
        let entries = own.chain(self.sections.clone()).map(|(key, value)| Ok((key.into(), value?)));
        entries.collect::<Result<_, _>>().map(Value::Table)
    }
}

/// What every player starts as: the `[player]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlayerDef {
    /// Inventory slots.
    pub slots: u16,
    /// Items given on first joining.
    pub items: BTreeMap<Ref<ItemId>, u32>,
    /// Skill levels; any other skill is at 0.
    pub skills: BTreeMap<Id, u32>,
    /// The rooms whose spawn points the seats take, in turn. Empty means all rooms, in the order written.
    pub start: Vec<Ref<RoomId>>,
    /// Walking speed, in metres a second.
    pub speed: Fx,
    /// Speed while crouched.
    pub crouch_speed: Fx,
    /// The width of the player's box.
    pub width: Fx,
    /// Its height.
    pub height: Fx,
    /// Its height while crouched.
    pub crouch_height: Fx,
    /// The highest edge that walking steps up.
    pub step: Fx,
    /// The steepest slope that can be walked on, in degrees.
    pub slope_limit: Fx,
    /// How high a jump goes; zero for none.
    pub jump: Fx,
    /// What a player weighs, in kilograms.
    pub weight: Fx,
    /// Downward acceleration, in metres a second squared.
    pub gravity: Fx,
    /// How far away a prop can be used.
    pub reach: Fx,
    /// The full width of the detector's cone, in degrees.
    pub cone: Fx,
    /// The time between the detector's scans.
    pub scan: Duration,
    /// The most props that the detector weighs at once.
    pub candidates: u8,
    /// How much nearer a prop counts for each step of its priority, in metres.
    pub priority_bonus: Fx,
    /// How much nearer a prop counts when it is within `aim_cone`, in metres.
    pub aim_bonus: Fx,
    /// The full width of the cone in which a prop is aimed at, in degrees.
    pub aim_cone: Fx,
    /// The most time between the two presses of a double tap.
    pub double_tap: Duration,
    /// How long a menu or display stays open; zero for ever.
    pub interaction_timeout: Duration,
    /// Health when unhurt.
    pub health: u32,
    /// The damage of an attack with no weapon.
    pub damage: u32,
    /// The least time from one such attack to the next.
    pub cooldown: Duration,
    /// How long a dead player waits; zero for until the game says.
    pub respawn: Duration,
    /// How long an actor is in combat after a blow.
    pub combat_time: Duration,
    /// Whether being in combat blocks interaction.
    pub block_in_combat: bool,
    /// How far ahead a traversal looks.
    pub probe: Fx,
    /// The thickest thing that can be vaulted.
    pub vault_depth: Fx,
    /// The highest ledge that can be grabbed.
    pub ledge_height: Fx,
    /// The lowest gap that can be slid under.
    pub slide_height: Fx,
    /// The narrowest gap that can be squeezed through.
    pub squeeze_width: Fx,
    /// The longest slide or squeeze.
    pub crawl_depth: Fx,
    /// How long a traversal takes.
    pub traverse_time: Duration,
    /// The least time from one traversal to the next.
    pub traverse_cooldown: Duration,
    /// The heaviest body that can be lifted, in kilograms.
    pub lift_limit: Fx,
    /// How long lifting that takes. A lighter one takes less.
    pub lift_time: Duration,
    /// How far in front of the eye a body is held.
    pub hold_distance: Fx,
    /// A thrown body's speed times its weight.
    pub throw_force: Fx,
}

impl Default for PlayerDef {
    fn default() -> Self {
        Self {
            slots: 32,
            items: BTreeMap::new(),
            skills: BTreeMap::new(),
            start: Vec::new(),
            speed: Fx::int(4),
            crouch_speed: Fx::int(2),
            width: Fx::milli(600),
            height: Fx::milli(1800),
            crouch_height: Fx::ONE,
            step: Fx::milli(400),
            slope_limit: Fx::int(45),
            jump: Fx::ZERO,
            weight: Fx::int(80),
            gravity: Fx::milli(9810),
            reach: Fx::milli(2500),
            cone: Fx::int(180),
            scan: Duration::millis(100),
            candidates: 16,
            priority_bonus: Fx::int(2),
            aim_bonus: Fx::ONE,
            aim_cone: Fx::int(30),
            double_tap: Duration::millis(300),
            interaction_timeout: Duration::millis(60_000),
            health: 100,
            damage: 25,
            cooldown: Duration::ZERO,
            respawn: Duration::millis(3000),
            combat_time: Duration::millis(5000),
            block_in_combat: false,
            probe: Fx::milli(750),
            vault_depth: Fx::ONE,
            ledge_height: Fx::milli(2400),
            slide_height: Fx::milli(600),
            squeeze_width: Fx::milli(300),
            crawl_depth: Fx::int(3),
            traverse_time: Duration::millis(500),
            traverse_cooldown: Duration::millis(250),
            lift_limit: Fx::int(50),
            lift_time: Duration::millis(1000),
            hold_distance: Fx::ONE,
            throw_force: Fx::int(60),
        }
    }
}

impl PlayerDef {
    pub(super) fn check(&self, check: &mut Check<'_>) {
        for (key, amount) in [("width", self.width), ("height", self.height), ("crouch_height", self.crouch_height)] {
            check.range(key, amount, Fx::milli(10), Fx::int(8));
        }
        let amounts = [("speed", self.speed), ("crouch_speed", self.crouch_speed), ("step", self.step)];
        for (key, amount) in amounts.into_iter().chain([("gravity", self.gravity), ("reach", self.reach)]) {
            check.length(key, amount);
        }
        let sizes = [
            ("probe", self.probe),
            ("vault_depth", self.vault_depth),
            ("ledge_height", self.ledge_height),
            ("crawl_depth", self.crawl_depth),
        ];
        for (key, amount) in sizes.into_iter().chain([
            ("lift_limit", self.lift_limit),
            ("hold_distance", self.hold_distance),
            ("throw_force", self.throw_force),
        ]) {
            check.length(key, amount);
        }
        check.length("jump", self.jump);
        check.length("weight", self.weight);
        check.range("slope_limit", self.slope_limit, Fx::ZERO, Fx::int(85));
        check.range("slide_height", self.slide_height, Fx::milli(10), Fx::int(8));
        check.range("squeeze_width", self.squeeze_width, Fx::milli(10), Fx::int(8));
        check.range("cone", self.cone, Fx::ZERO, Fx::int(360));
        check.range("candidates", self.candidates, 1, u8::MAX);
        check.length("priority_bonus", self.priority_bonus);
        check.length("aim_bonus", self.aim_bonus);
        check.range("aim_cone", self.aim_cone, Fx::ZERO, Fx::int(180));
        check.range("health", self.health, 1, u32::MAX);
        check.range("slots", self.slots, 0, limits::SLOTS);
    }
}

/// A kind of item: an `[[item]]` entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ItemDef {
    /// Its id.
    pub id: String,
    /// A name for players to read.
    pub name: String,
    /// How many fit in a slot.
    pub stack: u32,
    /// What a vendor asks for one.
    pub value: u32,
    /// The health that consuming one restores.
    pub heal: u32,
    /// Whether it cannot be sold or consumed, and stays with the party when its holder leaves.
    pub quest: bool,
    /// The place that it is equipped in, such as `hand`, if it can be.
    pub equip: Option<Id>,
    /// The damage of an attack while it is equipped; zero if it is no weapon.
    pub damage: u32,
    /// What sort of damage, for the game to read.
    pub damage_kind: Option<Id>,
    /// How far away it hits, if not at the player's reach.
    pub range: Option<Fx>,
    /// The least time from one attack with it to the next attack.
    pub cooldown: Duration,
    /// The template of the projectile that an attack with it launches, if it does not hit at once.
    pub projectile: Option<Ref<PropId>>,
    /// The item that it fires.
    pub ammo: Option<Ref<ItemId>>,
    /// How many of those it holds.
    pub magazine: u32,
}

impl Default for ItemDef {
    fn default() -> Self {
        Self::new("")
    }
}

impl ItemDef {
    /// An item that stacks to 100.
    pub fn new(id: &str) -> Self {
        Self {
            id: id.into(),
            name: String::new(),
            stack: 100,
            value: 1,
            heal: 0,
            quest: false,
            equip: None,
            damage: 0,
            damage_kind: None,
            range: None,
            cooldown: Duration::ZERO,
            projectile: None,
            ammo: None,
            magazine: 1,
        }
    }

    /// Sets how many fit in a slot.
    #[must_use]
    pub fn stack(self, stack: u32) -> Self {
        Self { stack, ..self }
    }

    pub(super) fn check(&self, check: &mut Check<'_>) {
        check.range("stack", self.stack, 1, u32::MAX);
        check.range("magazine", self.magazine, 1, u32::MAX);
        check.length("range", self.range.unwrap_or_default());
        check.only_with("damage", self.damage > 0, "equip", self.equip.is_some());
        check.only_with("ammo", self.ammo.is_some(), "equip", self.equip.is_some());
        check.only_with("cooldown", !self.cooldown.is_zero(), "damage", self.damage > 0);
    }
}
