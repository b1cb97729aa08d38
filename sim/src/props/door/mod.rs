//! Doors open when used and may close after a delay, but never on an occupant. A door blocks until it is fully open.
//!
//! Timers run before commands, so a door due to close on tick N is closing when tick N's commands see it.

mod def;
mod pose;

use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

pub use self::def::DoorDef;
pub use self::pose::{DoorPose, DoorStyle};
use crate::{
    Action, ActorId, Check, Ctx, Duration, Fx, ItemId, Offer, Phase, Prop, PropId, PropKind, PropState, Ref, Refusal,
    Request, Signal, TimerId, Traits, Vec3, View, Wire, verbs,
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

state_table!(DoorState, "door");

type This<'a> = Prop<'a, Door>;

impl This<'_> {
    fn is_open(&self) -> bool {
        matches!(self.state.phase, Stage::Opening | Stage::Open)
    }

    /// How far open it is, worked out from when its swing ends.
    fn openness(&self, view: &View) -> Fx {
        let swung =
            |time: Duration| self.state.timer.map_or(Fx::ONE, |end| end.progress(view, view.content().ticks(time)));
        match self.state.phase {
            Stage::Closed | Stage::Locked | Stage::Barricaded => Fx::ZERO,
            Stage::Open => Fx::ONE,
            Stage::Opening => swung(self.def.open_time),
            Stage::Closing => Fx::ONE - swung(self.def.close_time),
        }
    }

    fn is_occupied(&self, view: &View) -> bool {
        self.state.phase == Stage::Open && view.is_occupied(self.room(), &self.bounds())
    }

    fn wait(&mut self, ctx: &mut Ctx<'_>, ticks: u32) {
        ctx.cancel(&mut self.state.timer);
        self.state.obstructed = false;
        self.state.timer = (ticks > 0).then(|| ctx.wake_prop(self.id, ticks, 0));
    }

    /// Starts the part of a swing that is left, or ends it at once if that takes no time.
    fn swing(&mut self, ctx: &mut Ctx<'_>, phase: Stage, time: Duration, share: Fx) {
        let ticks = share.round_scaled(i32::try_from(ctx.content().ticks(time)).unwrap_or(i32::MAX)) as u32;
        self.state.phase = phase;
        self.wait(ctx, ticks);
        if ticks == 0 {
            self.come_to_rest(ctx);
        }
    }

    fn come_to_rest(&mut self, ctx: &mut Ctx<'_>) {
        if self.is_open() {
            self.state.phase = Stage::Open;
            self.wait(ctx, ctx.content().ticks(self.def.auto_close));
        } else {
            let locks = core::mem::take(&mut self.state.locks_when_shut);
            self.state.phase = if locks { Stage::Locked } else { Stage::Closed };
        }
    }

    fn open(&mut self, ctx: &mut Ctx<'_>) {
        match self.state.phase {
            Stage::Open if !self.state.locks_when_shut => self.come_to_rest(ctx),
            Stage::Closed | Stage::Closing if !self.state.locks_when_shut && self.activate(ctx) => {
                self.swing(ctx, Stage::Opening, self.def.open_time, Fx::ONE - self.openness(ctx));
                self.fire(ctx, ON_OPEN);
            }
            _ => {}
        }
    }

    /// Closes now, or as soon as its occupant has left.
    fn shut(&mut self, ctx: &mut Ctx<'_>) {
        if self.is_occupied(ctx) {
            self.wait(ctx, ctx.content().ticks(RETRY));
            self.state.obstructed = true;
        } else if self.is_open() {
            self.swing(ctx, Stage::Closing, self.def.close_time, self.openness(ctx));
            self.fire(ctx, ON_CLOSE);
        }
    }

    fn close(&mut self, ctx: &mut Ctx<'_>) {
        if self.is_open() && !self.state.obstructed && self.activate(ctx) {
            self.shut(ctx);
        }
    }

    fn is_locked(&self) -> bool {
        self.state.phase == Stage::Locked || (self.state.locks_when_shut && !self.is_open())
    }

    fn unlock(&mut self) {
        self.state.locks_when_shut = false;
        if self.state.phase == Stage::Locked {
            self.state.phase = Stage::Closed;
        }
    }

    fn key_held_by(&self, view: &View, actor: ActorId) -> Option<ItemId> {
        self.def.key.as_ref().map(Ref::get).filter(|&key| view.has_key(actor, key, self.def.spend_key))
    }

    fn can_be_unlocked_by(&self, view: &View, actor: ActorId) -> bool {
        let solved =
            self.def.puzzle.as_ref().and_then(|puzzle| view.prop(puzzle.get())).is_some_and(|puzzle| puzzle.is_on());
        solved || self.key_held_by(view, actor).is_some()
    }

    fn offset_of(&self, view: &View, actor: ActorId) -> Vec3 {
        view.actor(actor).map_or(Vec3::ZERO, |state| state.position - self.position())
    }

    /// Jumps to a resting phase. With an occupant, it stays open until it can close.
    fn jump_to(&mut self, ctx: &mut Ctx<'_>, phase: Stage) {
        self.state.locks_when_shut = phase == Stage::Locked;
        if phase != Stage::Open && self.is_occupied(ctx) {
            return self.shut(ctx);
        }
        self.swing(ctx, phase, Duration::ZERO, Fx::ZERO);
        self.state.phase = phase;
    }
}

impl PropKind for Door {
    const NAME: &str = "door";
    const TRAITS: Traits = Traits::ACTION.blocking().sized(Vec3::new(Fx::ONE, Fx::ONE, Fx::int(3)));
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
        door.come_to_rest(ctx);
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
            door.unlock();
            door.open(ctx);
        }
    }

    fn progress(&self, view: &View, door: &This<'_>) -> Fx {
        door.openness(view)
    }

    fn offers<'a>(&self, _: &'a View, door: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        let label = match door.state.phase {
            Stage::Locked => "Unlock",
            Stage::Opening | Stage::Open => "Close",
            _ => "Open",
        };
        offer(Offer::new(verbs::USE, label));
        offer(Offer::new(verbs::OPEN, "Open").unlisted());
    }

    fn gate(&self, view: &View, door: &This<'_>, request: &Request) -> Result<(), Refusal> {
        door.has_charge(view)?;
        Refusal::Barricaded.unless(door.state.phase != Stage::Barricaded)?;
        let on_its_side = |way: Vec3| door.is_open() || way.dot(door.offset_of(view, request.actor)) > Fx::ZERO;
        Refusal::WrongSide.unless(door.def.one_way.is_none_or(on_its_side))?;
        Refusal::Locked.unless(!door.is_locked() || door.can_be_unlocked_by(view, request.actor))?;
        Refusal::Obstructed.unless(request.verb == verbs::OPEN || !door.is_occupied(view))
    }

    fn act(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>, request: &Request) {
        if door.is_open() && request.verb != verbs::OPEN {
            return door.close(ctx);
        }
        if door.is_locked() {
            if let Some(key) = door.key_held_by(ctx, request.actor).filter(|_| door.def.spend_key) {
                ctx.spend(request.actor, key, 1);
            }
            door.unlock();
        }
        if !door.is_open() {
            let offset = door.offset_of(ctx, request.actor);
            door.state.side = if door.runs_north() { offset.x } else { offset.y }.to_bits().signum() as i8;
        }
        door.open(ctx);
    }

    fn signal(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate if door.is_open() => door.close(ctx),
            Action::Actuate | Action::Open => door.open(ctx),
            Action::Close => door.close(ctx),
            Action::Lock if door.state.phase == Stage::Closed => door.state.phase = Stage::Locked,
            Action::Lock if !matches!(door.state.phase, Stage::Locked | Stage::Barricaded) => {
                door.state.locks_when_shut = true;
                door.shut(ctx);
            }
            Action::Unlock => door.unlock(),
            Action::Reset => door.jump_to(ctx, Self::initial(door.def).phase),
            Action::Remove => ctx.cancel(&mut door.state.timer),
            _ => {}
        }
    }

    fn timer(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>, _: u32) {
        door.state.timer = None;
        if door.state.phase == Stage::Open { door.shut(ctx) } else { door.come_to_rest(ctx) }
    }

    fn force(&self, ctx: &mut Ctx<'_>, door: &mut This<'_>, state: PropState) {
        match state {
            PropState::Open => door.jump_to(ctx, Stage::Open),
            PropState::Closed => door.jump_to(ctx, Stage::Closed),
            PropState::Locked => door.jump_to(ctx, Stage::Locked),
            PropState::Broken | PropState::Depleted => ctx.cancel(&mut door.state.timer),
        }
    }
}
