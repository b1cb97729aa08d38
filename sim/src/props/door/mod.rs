//! Doors open when used and may close after a delay, but never on an occupant. A door blocks until it is fully open.
//!
//! Timers run before commands, so a door due to close on tick N is closing when tick N's commands see it.

mod def;
mod pose;

use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

pub use self::def::DoorDef;
use self::pose::runs_north;
pub use self::pose::{DoorPose, DoorStyle};
use crate::{
    Action, Activation, ActorId, Check, Ctx, Duration, Fx, ItemId, Offer, Phase, Prop, PropId, PropKind, PropState,
    Ref, Refusal, Request, Signal, Table, TimerId, Traits, Value, Vec3, View, Way, Wire, verbs,
};

const ON_OPEN: u16 = 0;
const ON_CLOSE: u16 = 1;
/// How often a door that is waiting for its occupant to leave looks again.
const RETRY: Duration = Duration::millis(100);

/// The `door` kind.
#[derive(Clone, Copy, Debug)]
pub struct Door;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    #[default]
    Closed,
    Opening,
    Open,
    Closing,
    Locked,
    Barricaded,
}

/// A door's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DoorState {
    phase: Stage,
    /// The end of its swing, or while it is open the time to close.
    timer: Option<TimerId>,
    /// It was told to lock before it was shut.
    locks_when_shut: bool,
    /// It is due to close, and waits for its occupant to leave.
    obstructed: bool,
    /// Which side an actor last opened it from: 1 for east or north, -1 for the other, 0 for neither.
    side: i8,
}

impl Table for DoorState {
    const NAME: &str = "door";
    type Key = PropId;
}

type This<'a> = Prop<'a, Door>;

fn is_open(door: &This<'_>) -> bool {
    matches!(door.state.phase, Stage::Opening | Stage::Open)
}

/// How far open it is, worked out from when its swing ends.
fn openness(door: &This<'_>, view: &View) -> Fx {
    let swung = |time: Duration| door.state.timer.map_or(Fx::ONE, |end| end.progress(view, view.content().ticks(time)));
    match door.state.phase {
        Stage::Closed | Stage::Locked | Stage::Barricaded => Fx::ZERO,
        Stage::Open => Fx::ONE,
        Stage::Opening => swung(door.def.open_time),
        Stage::Closing => Fx::ONE - swung(door.def.close_time),
    }
}

fn is_occupied(door: &This<'_>, view: &View) -> bool {
    door.state.phase == Stage::Open && view.is_occupied(door.room(), &door.bounds())
}

fn wait(door: &mut This<'_>, ctx: &mut Ctx<'_>, ticks: u32) {
    ctx.cancel(&mut door.state.timer);
    door.state.obstructed = false;
    door.state.timer = (ticks > 0).then(|| ctx.wake_prop(door.id, ticks, 0));
}

/// Starts the part of a swing that is left, or ends it at once if that takes no time.
fn start_swing(door: &mut This<'_>, ctx: &mut Ctx<'_>, phase: Stage, time: Duration, share: Fx) {
    let ticks = share.round_scaled(i32::try_from(ctx.content().ticks(time)).unwrap_or(i32::MAX)) as u32;
    door.state.phase = phase;
    wait(door, ctx, ticks);
    if ticks == 0 {
        come_to_rest(door, ctx);
    }
}

fn come_to_rest(door: &mut This<'_>, ctx: &mut Ctx<'_>) {
    if is_open(door) {
        door.state.phase = Stage::Open;
        wait(door, ctx, ctx.content().ticks(door.def.auto_close));
    } else {
        let locks = core::mem::take(&mut door.state.locks_when_shut);
        door.state.phase = if locks { Stage::Locked } else { Stage::Closed };
    }
}

fn open_door(door: &mut This<'_>, ctx: &mut Ctx<'_>) {
    match door.state.phase {
        Stage::Open if !door.state.locks_when_shut => come_to_rest(door, ctx),
        Stage::Closed | Stage::Closing if !door.state.locks_when_shut && door.activate(ctx) => {
            start_swing(door, ctx, Stage::Opening, door.def.open_time, Fx::ONE - openness(door, ctx));
            door.fire(ctx, ON_OPEN);
        }
        _ => {}
    }
}

/// Closes now, or as soon as its occupant has left.
fn shut_door(door: &mut This<'_>, ctx: &mut Ctx<'_>) {
    if is_occupied(door, ctx) {
        wait(door, ctx, ctx.content().ticks(RETRY));
        door.state.obstructed = true;
    } else if is_open(door) {
        start_swing(door, ctx, Stage::Closing, door.def.close_time, openness(door, ctx));
        door.fire(ctx, ON_CLOSE);
    }
}

fn close_door(door: &mut This<'_>, ctx: &mut Ctx<'_>) {
    if is_open(door) && !door.state.obstructed && door.activate(ctx) {
        shut_door(door, ctx);
    }
}

fn is_locked(door: &This<'_>) -> bool {
    door.state.phase == Stage::Locked || (door.state.locks_when_shut && !is_open(door))
}

fn unlock(door: &mut This<'_>) {
    door.state.locks_when_shut = false;
    if door.state.phase == Stage::Locked {
        door.state.phase = Stage::Closed;
    }
}

fn key_held_by(door: &This<'_>, view: &View, actor: ActorId) -> Option<ItemId> {
    door.def.key.as_ref().map(Ref::get).filter(|&key| view.has_key(actor, key, door.def.spend_key))
}

fn can_be_unlocked_by(door: &This<'_>, view: &View, actor: ActorId) -> bool {
    let solved =
        door.def.puzzle.as_ref().and_then(|puzzle| view.prop(puzzle.get())).is_some_and(|puzzle| puzzle.is_on());
    solved || key_held_by(door, view, actor).is_some()
}

fn offset_of(door: &This<'_>, view: &View, actor: ActorId) -> Vec3 {
    view.actor(actor).map_or(Vec3::ZERO, |state| state.position - door.position())
}

/// Whether an actor who is so far from it may work it.
fn admits(door: &This<'_>, view: &View, actor: ActorId, offset: Vec3) -> Result<(), Refusal> {
    door.has_charge(view)?;
    Refusal::Barricaded.unless(door.state.phase != Stage::Barricaded)?;
    Refusal::WrongSide.unless(door.def.one_way.is_none_or(|way| is_open(door) || way.dot(offset) > Fx::ZERO))?;
    Refusal::Locked.unless(!is_locked(door) || can_be_unlocked_by(door, view, actor))
}

/// Jumps to a resting phase. With an occupant, it stays open until it can close.
fn jump_to(door: &mut This<'_>, ctx: &mut Ctx<'_>, phase: Stage) {
    door.state.locks_when_shut = phase == Stage::Locked;
    if phase != Stage::Open && is_occupied(door, ctx) {
        return shut_door(door, ctx);
    }
    start_swing(door, ctx, phase, Duration::ZERO, Fx::ZERO);
    door.state.phase = phase;
}

impl PropKind for Door {
    const NAME: &str = "door";
    const PHASES: &[&str] = &["opening", "closing", "barricaded"];
    const TRAITS: Traits =
        Traits::ACTION.blocking().openable().with_own_lock().sized(Vec3::new(Fx::ONE, Fx::ONE, Fx::int(3)));
    type Def = DoorDef;
    type State = DoorState;

    fn initial(def: &DoorDef) -> DoorState {
        let shut = if def.has_lock() { Stage::Locked } else { Stage::Closed };
        let shut = if def.barricade.is_some() { Stage::Barricaded } else { shut };
        DoorState { phase: if def.open { Stage::Open } else { shut }, ..DoorState::default() }
    }

    fn ports(def: &DoorDef) -> Vec<&[Wire]> {
        vec![&def.on_open, &def.on_close]
    }

    fn check(def: &DoorDef, _: PropId, check: &mut Check<'_>) {
        def.check(check);
    }

    fn starts(def: &DoorDef) -> bool {
        def.open && !def.auto_close.is_zero()
    }

    fn start(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>) {
        come_to_rest(door, ctx);
    }

    /// It may have been given an `auto_close` while it stood open.
    fn edited(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>, _: &Value) {
        if door.state.phase == Stage::Open && door.state.timer.is_none() {
            come_to_rest(door, ctx);
        }
    }

    fn phase(&self, door: &This<'_>) -> Phase {
        match door.state.phase {
            Stage::Closed => PropState::Closed.into(),
            Stage::Opening => PropState::Open.called("opening"),
            Stage::Open => PropState::Open.into(),
            Stage::Closing => PropState::Closed.called("closing"),
            Stage::Locked => PropState::Locked.into(),
            Stage::Barricaded => PropState::Locked.called("barricaded"),
        }
    }

    fn blocks(&self, door: &This<'_>) -> bool {
        door.state.phase != Stage::Open
    }

    fn health(&self, door: &This<'_>) -> Option<u32> {
        match door.state.phase {
            Stage::Barricaded => door.def.barricade.or(Some(1)),
            Stage::Locked => door.def.breach,
            _ => None,
        }
    }

    /// A barricade breaks to closed, or to locked if the door has a lock too. A forced lock throws the door open.
    fn destroyed(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>) {
        if door.state.phase == Stage::Barricaded {
            door.state.phase = if door.def.has_lock() { Stage::Locked } else { Stage::Closed };
        } else {
            unlock(door);
            open_door(door, ctx);
        }
    }

    fn progress(&self, view: &View, door: &This<'_>) -> Fx {
        openness(door, view)
    }

    fn offers<'a>(&self, _: &'a View, door: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        let label = match door.state.phase {
            Stage::Locked => "Unlock",
            Stage::Opening | Stage::Open => "Close",
            _ => "Open",
        };
        offer(Offer::new(verbs::USE, label).toggling(true));
        offer(Offer::new(verbs::OPEN, "Open").unlisted());
    }

    fn gate(&self, view: &View, door: &This<'_>, request: &Request) -> Result<(), Refusal> {
        admits(door, view, request.actor, offset_of(door, view, request.actor))?;
        Refusal::Obstructed.unless(request.verb == verbs::OPEN || !is_occupied(door, view))
    }

    fn way<'a>(&self, view: &'a View, door: &This<'a>, actor: ActorId, from: Vec3) -> Way<'a> {
        let has_handle = view.prop(door.id).is_some_and(|it| it.activation() != Activation::Indirect);
        let opens = is_open(door) || (has_handle && admits(door, view, actor, from - door.position()).is_ok());
        if opens { Way::Opens } else { Way::None }
    }

    fn act(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>, request: &Request) {
        if is_open(door) && request.verb != verbs::OPEN {
            return close_door(door, ctx);
        }
        if is_locked(door) {
            if let Some(key) = key_held_by(door, ctx, request.actor).filter(|_| door.def.spend_key) {
                ctx.spend(request.actor, key, 1);
            }
            unlock(door);
        }
        if !is_open(door) {
            let offset = offset_of(door, ctx, request.actor);
            door.state.side = if runs_north(door) { offset.x } else { offset.y }.to_bits().signum() as i8;
        }
        open_door(door, ctx);
    }

    fn signal(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate if is_open(door) => close_door(door, ctx),
            Action::Actuate | Action::Open => open_door(door, ctx),
            Action::Close => close_door(door, ctx),
            Action::Lock if door.state.phase == Stage::Closed => door.state.phase = Stage::Locked,
            Action::Lock if !matches!(door.state.phase, Stage::Locked | Stage::Barricaded) => {
                door.state.locks_when_shut = true;
                shut_door(door, ctx);
            }
            Action::Unlock => unlock(door),
            Action::Reset => jump_to(door, ctx, Self::initial(door.def).phase),
            Action::Remove => ctx.cancel(&mut door.state.timer),
            _ => {}
        }
    }

    fn timer(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>, _: u32) {
        door.state.timer = None;
        if door.state.phase == Stage::Open { shut_door(door, ctx) } else { come_to_rest(door, ctx) }
    }

    fn force(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>, state: PropState) {
        match state {
            PropState::Open => jump_to(door, ctx, Stage::Open),
            PropState::Closed => jump_to(door, ctx, Stage::Closed),
            PropState::Locked => jump_to(door, ctx, Stage::Locked),
            PropState::Broken | PropState::Depleted => ctx.cancel(&mut door.state.timer),
        }
    }
}
