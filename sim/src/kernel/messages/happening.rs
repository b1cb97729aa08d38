//! Every kind of event.

use alloc::vec::Vec;
use core::ops::Deref;

use serde::{Serialize, Serializer};
use smallvec::SmallVec;

use super::{Command, Control, HidingStage, Move, PropState, Refusal, SourceLine};
use crate::kernel::content::Action;
use crate::kernel::data::{ActorId, ItemId, PropId, RecipeId, RoomId, Tag, Thing, Value};
use crate::kernel::num::Vec3;

/// Items with their counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ItemList(SmallVec<[(ItemId, u32); 4]>);

impl ItemList {
    pub(crate) fn push(&mut self, item: ItemId, count: u32) {
        self.0.push((item, count));
    }
}

impl Deref for ItemList {
    type Target = [(ItemId, u32)];
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl Serialize for ItemList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

/// One of the [`limits`](crate::limits) that a running world can meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Limit {
    /// Some signals wait for the next tick.
    SignalsPerTick,
    /// Some signals were dropped.
    PendingSignals,
    /// Something was not spawned.
    Spawned,
    /// Some of the calls that a prop's handlers made on that prop were dropped.
    NestedCalls,
    /// Any more Lua handlers wait for the next tick.
    ScriptSteps,
}

impl core::fmt::Display for Limit {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(match self {
            Self::SignalsPerTick => "there were too many signals for one tick, so some wait",
            Self::PendingSignals => "too many signals were waiting, so some were dropped",
            Self::Spawned => "too much has been spawned, so something was not",
            Self::NestedCalls => "a prop made too many calls on itself, so some were dropped",
            Self::ScriptSteps => "Lua took too many steps for one tick, so some handlers wait",
        })
    }
}

/// Declares each kind once: its name, its fields, and which of them is its subject.
macro_rules! happenings {
    ($($(#[$doc:meta])* $name:literal $variant:ident { $($field:ident: $type:ty),* } $(of $subject:ident)?;)*) => {
        /// What an [`Event`](crate::Event) tells of. Fields may be added, so match with `..`.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        #[doc(alias("EventKind"))]
        pub enum Happening {
            $($(#[$doc])* #[serde(rename = $name)] #[non_exhaustive] $variant { $($field: $type),* },)*
        }

        impl Happening {
            /// The name of every built-in kind.
            pub const NAMES: &[&str] = &[$($name),*];

            /// The kind's name, such as `prop_changed`.
            pub fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => $name,)*
                }
            }

            /// The actor or prop that it is mostly about.
            pub fn subject(&self) -> Option<Thing> {
                match self {
                    $(Self::$variant { $($subject,)? .. } => None$(.or(Some(Thing::from(*$subject))))?,)*
                }
            }
        }
    };
}

happenings! {
    /// A player took a seat.
    "joined" Joined { actor: ActorId, seat: u8 } of actor;
    /// A player left a seat.
    "left" Left { actor: ActorId, seat: u8 } of actor;
    /// A control command named a seat that was taken, empty or past the limit, or a player who was already here.
    "control_refused" ControlRefused { control: Control };
    /// A named trigger was raised.
    "triggered" Triggered { name: Tag };
    /// A command was carried out.
    "succeeded" Succeeded { actor: ActorId, command: Command } of actor;
    /// A command was refused, and changed nothing. There is no `command` if its bytes were malformed.
    ///
    /// The command is as a peer sent it, so its handles may not be the level's.
    "refused" Refused { actor: ActorId, command: Option<Command>, refusal: Refusal } of actor;
    /// A prop's state or phase changed.
    "prop_changed" PropChanged { prop: PropId, from: PropState, to: PropState, phase: &'static str } of prop;
    /// A prop activated: it spent a charge, if it has them, and fired its outputs.
    "activated" Activated { prop: PropId } of prop;
    /// A prop was enabled or disabled.
    "enabled" Enabled { prop: PropId, enabled: bool } of prop;
    /// A prop or one of the game's own actors entered the world.
    "spawned" Spawned { thing: Thing } of thing;
    /// A prop or one of the game's own actors left the world.
    "removed" Removed { thing: Thing } of thing;
    /// A signal reached a prop. The event's cause says where from.
    "signalled" Signalled { prop: PropId, action: Action } of prop;
    /// Something entered a trigger's box.
    "entered" Entered { prop: PropId, thing: Thing } of prop;
    /// Something left a trigger's box.
    "exited" Exited { prop: PropId, thing: Thing } of prop;
    /// An actor jumped to another place.
    "teleported" Teleported { actor: ActorId, room: RoomId } of actor;
    /// Items went into an inventory.
    "items_gained" ItemsGained { actor: ActorId, item: ItemId, count: u32 } of actor;
    /// Items came out of an inventory.
    "items_lost" ItemsLost { actor: ActorId, item: ItemId, count: u32 } of actor;
    /// Items were used up, other than by crafting: a key in its lock, say.
    "items_spent" ItemsSpent { actor: ActorId, item: ItemId, count: u32 } of actor;
    /// Items fell onto a pile.
    "items_dropped" ItemsDropped { from: Thing, pile: PropId, item: ItemId, count: u32 } of from;
    /// A timed craft began.
    "craft_started" CraftStarted { actor: ActorId, recipe: RecipeId, ticks: u32 } of actor;
    /// A craft succeeded.
    "crafted" Crafted { actor: ActorId, recipe: RecipeId, consumed: ItemList, produced: ItemList } of actor;
    /// A craft failed, at no cost. There is no `recipe` if the level has no such recipe.
    "craft_failed" CraftFailed { actor: ActorId, recipe: Option<RecipeId>, refusal: Refusal } of actor;
    /// A timed craft was stopped, at no cost.
    "craft_cancelled" CraftCancelled { actor: ActorId, recipe: RecipeId } of actor;
    /// A prop brought items into the world: a pickup's, a container's, a reward or a vendor's payment.
    "items_made" ItemsMade { prop: PropId, item: ItemId, count: u32 } of prop;
    /// A script gave an actor items from nowhere.
    "items_granted" ItemsGranted { actor: ActorId, item: ItemId, count: u32 } of actor;
    /// Items went out of the world with the prop or the actor that held them.
    "items_discarded" ItemsDiscarded { holder: Thing, item: ItemId, count: u32 } of holder;
    /// What is in one of an actor's equipment places changed.
    "equipped" Equipped { actor: ActorId, place: Tag, item: Option<ItemId> } of actor;
    /// Rounds went from an inventory into a weapon.
    "reloaded" Reloaded { actor: ActorId, item: ItemId, count: u32 } of actor;
    /// Something lost health.
    "damaged" Damaged { target: Thing, source: Option<Thing>, amount: u32, kind: Tag } of target;
    /// Something regained health.
    "healed" Healed { target: Thing, amount: u32, kind: Tag } of target;
    /// An actor died, where it stood. `enemy` is what its spawner called it, and `killer` who or what dealt the blow.
    "died" Died { actor: ActorId, room: RoomId, position: Vec3, enemy: Option<Tag>, killer: Option<Thing> } of actor;
    /// A dead player came back.
    "respawned" Respawned { actor: ActorId } of actor;
    /// An actor gained an ability, or a higher tier of one.
    "ability_gained" AbilityGained { actor: ActorId, ability: Tag, tier: u32 } of actor;
    /// A condition was inflicted or cured.
    "condition_changed" ConditionChanged { actor: ActorId, condition: Tag, suffers: bool } of actor;
    /// A prop became one of a detector's candidates.
    "candidate_entered" CandidateEntered { actor: ActorId, prop: PropId } of prop;
    /// A prop stopped being one.
    "candidate_exited" CandidateExited { actor: ActorId, prop: PropId } of prop;
    /// A prop became a detector's best target.
    "target_found" TargetFound { actor: ActorId, prop: PropId } of prop;
    /// A prop stopped being it.
    "target_lost" TargetLost { actor: ActorId, prop: PropId } of prop;
    /// A prop became, or stopped being, the best target with an enabled option.
    "highlight" Highlight { actor: ActorId, prop: PropId, on: bool } of prop;
    /// A hold began. Its command ends when it does.
    "hold_started" HoldStarted { actor: ActorId, prop: PropId, ticks: u32 } of prop;
    /// A hold was let go of or left.
    "hold_cancelled" HoldCancelled { actor: ActorId, prop: PropId } of prop;
    /// An actor opened a menu or began to view a display.
    "opened" Opened { actor: ActorId, prop: PropId } of prop;
    /// That ended.
    "closed" Closed { actor: ActorId, prop: PropId, timed_out: bool } of prop;
    /// An actor got further into or out of a hiding spot. With no stage, it is out.
    "hiding_changed" HidingChanged { actor: ActorId, prop: PropId, stage: Option<HidingStage> } of actor;
    /// An attempt at a puzzle failed.
    "puzzle_failed" PuzzleFailed { prop: PropId } of prop;
    /// A puzzle gave one of its hints, counting from 0.
    "hint_given" HintGiven { actor: ActorId, prop: PropId, hint: u32 } of prop;
    /// A fact took a new value.
    "fact_changed" FactChanged { fact: Tag, value: i32 };
    /// A script's conditions held, and it ran.
    "script_ran" ScriptRan { script: Tag };
    /// A fact of an actor's or a prop's own took a new value.
    "own_fact_changed" OwnFactChanged { thing: Thing, fact: Tag, value: i32 } of thing;
    /// A Lua handler began at its first line, or went on from the line of a wait.
    "handler_ran" HandlerRan { at: SourceLine, resumed: bool };
    /// A Lua handler or gate stopped short. What it had done stays done.
    "script_failed" ScriptFailed { at: SourceLine, reason: &'static str };
    /// A Lua handler called `emit`. An actor or a prop among the values reads as a [`Thing`] or an [`ActorId`].
    "emitted" Emitted { name: Tag, values: Vec<Value> };
    /// An objective was given, came on or was done.
    "objective_changed" ObjectiveChanged { objective: Tag, progress: u32, total: u32, done: bool };
    /// The level's goal was met, for the first time.
    "goal_reached" GoalReached {};
    /// An actor bought so many of an item, or with a count below zero, sold them.
    "traded" Traded { actor: ActorId, prop: PropId, item: ItemId, count: i32 } of actor;
    /// An actor's level in a skill changed.
    "skill_changed" SkillChanged { actor: ActorId, skill: Tag, level: u32 } of actor;
    /// A player's activity began.
    "activity_started" ActivityStarted { actor: ActorId, activity: Tag } of actor;
    /// An activity did not begin: the running one outranks it, or it failed to initialise.
    "activity_refused" ActivityRefused { actor: ActorId, activity: Tag, refusal: Refusal } of actor;
    /// A player's activity was torn down.
    "activity_ended" ActivityEnded { actor: ActorId, activity: Tag, forced: bool } of actor;
    /// A cinematic reached a cue.
    "cue" Cue { actor: ActorId, cue: Tag } of actor;
    /// A player entered or left an audience.
    "audience_changed" AudienceChanged { actor: ActorId, audience: Tag, member: bool } of actor;
    /// An actor began a traversal, or began to climb from a hang.
    "traversal_started" TraversalStarted { actor: ActorId, kind: Move } of actor;
    /// A traversal ended, at its landing point or not.
    "traversal_ended" TraversalEnded { actor: ActorId, kind: Move, landed: bool } of actor;
    /// An actor took hold of a body.
    "grabbed" Grabbed { actor: ActorId, prop: PropId } of prop;
    /// An actor let go of a body, or threw it.
    "released" Released { actor: ActorId, prop: PropId, thrown: bool } of prop;
    /// A projectile ended its flight on something. There is no `target` if that was a solid, the ground or the ceiling.
    "projectile_hit" ProjectileHit { prop: PropId, target: Option<Thing>, room: RoomId, position: Vec3 } of prop;
    /// An enemy went after a player, or with no `prey` lost interest.
    "prey_changed" PreyChanged { actor: ActorId, prey: Option<ActorId> } of actor;
    /// An event of the game's own, from [`Ctx::announce`](crate::Ctx::announce).
    "game" Game { name: &'static str, subject: Thing, data: Value } of subject;
    /// The world met a limit, and went on.
    "limit_reached" LimitReached { limit: Limit };
}
