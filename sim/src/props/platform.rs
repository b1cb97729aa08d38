//! Platforms go along a path at a steady speed, with whatever stands on them. One waits rather than crush anything.
//!
//! A platform is open while it is at the last point or on its way there. It activates on reaching either end.

use alloc::vec;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::props::Plate;
use crate::{
    Action, Activation, ActorId, Bounds, Check, Ctx, Duration, Fx, Offer, Phase, Prop, PropId, PropKind, PropState,
    Request, Ride, Signal, Table, TimerId, Traits, Value, Vec3, View, Way, Wire, verbs,
};

const ON_OPEN: u16 = 0;
const ON_CLOSE: u16 = 1;
const MAX_POINTS: usize = 256;

/// The `platform` kind.
#[derive(Clone, Copy, Debug)]
pub struct Platform;

/// A platform's keys.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct PlatformDef {
    /// The points that its `at` passes through, after the one that it starts at.
    pub path: Vec<Vec3>,
    /// How fast, in metres a second.
    pub speed: Fx,
    /// Whether it goes to and fro by itself, from the start.
    pub repeat: bool,
    /// How long one that repeats stays at each end.
    pub wait: Duration,
    /// Wires fired when it reaches the last point.
    pub on_open: Vec<Wire>,
    /// Wires fired when it is back at the first.
    pub on_close: Vec<Wire>,
}

impl Default for PlatformDef {
    fn default() -> Self {
        let (path, on_open, on_close) = Default::default();
        Self { path, speed: Fx::ONE, repeat: false, wait: Duration::ZERO, on_open, on_close }
    }
}

/// A platform's state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlatformState {
    /// The point that it is at or making for, counting the start as 0.
    point: u16,
    is_outward: bool,
    is_moving: bool,
    /// It repeats, and has been told to stop at the start.
    is_halted: bool,
    /// The end of its wait.
    timer: Option<TimerId>,
}

impl Table for PlatformState {
    const NAME: &str = "tickwire:platform";
    type Key = PropId;
}

type This<'a> = Prop<'a, Platform>;

fn point(platform: &This<'_>, view: &View, number: u16) -> Vec3 {
    let along = number.checked_sub(1).and_then(|at| platform.def.path.get(usize::from(at)).copied());
    along.or(view.content().place_of(platform.id).map(|(_, start)| start)).unwrap_or(platform.position())
}

fn end(platform: &This<'_>) -> u16 {
    if platform.state.is_outward { platform.def.path.len() as u16 } else { 0 }
}

fn shuttles(platform: &This<'_>) -> bool {
    platform.def.repeat && !platform.state.is_halted
}

/// Makes for the next point on its way.
fn pass_point(platform: &mut This<'_>) {
    let next = platform.state.point.saturating_add_signed(if platform.state.is_outward { 1 } else { -1 });
    platform.state.point = next.min(platform.def.path.len() as u16);
}

fn send(platform: &mut This<'_>, ctx: &mut Ctx<'_>, is_outward: bool) {
    if platform.state.is_outward != is_outward && platform.has_charge(ctx).is_ok() {
        ctx.cancel(&mut platform.state.timer);
        platform.state.is_outward = is_outward;
        platform.state.is_moving = true;
        pass_point(platform);
        ctx.set_moving(platform.id, platform.is_enabled(ctx));
    }
}

/// What a signal or a use asks. One that repeats is started, or stopped once it is back.
fn order(platform: &mut This<'_>, ctx: &mut Ctx<'_>, goes: bool) {
    let was_shuttling = shuttles(platform);
    platform.state.is_halted = platform.def.repeat && !goes;
    if !(goes && was_shuttling) {
        ctx.cancel(&mut platform.state.timer);
        send(platform, ctx, goes);
    }
}

fn toggle(platform: &mut This<'_>, ctx: &mut Ctx<'_>) {
    let is_going = if platform.def.repeat { shuttles(platform) } else { platform.state.is_outward };
    order(platform, ctx, !is_going);
}

fn arrive(platform: &mut This<'_>, ctx: &mut Ctx<'_>) {
    platform.state.is_moving = false;
    ctx.set_moving(platform.id, false);
    if platform.activate(ctx) {
        platform.fire(ctx, if platform.state.is_outward { ON_OPEN } else { ON_CLOSE });
    }
    if shuttles(platform) && platform.def.wait.is_zero() {
        send(platform, ctx, !platform.state.is_outward);
    } else if shuttles(platform) {
        platform.state.timer = Some(ctx.wake_prop(platform.id, ctx.content().ticks(platform.def.wait), 0));
    }
}

/// Whether an actor who stands on its middle, with the platform at a point, presses a plate that sends it on.
fn is_set_off_at(platform: &This<'_>, view: &View, actor: ActorId, at: Vec3, action: Action) -> bool {
    let Some((_, rider)) = view.actor_bounds(actor) else { return false };
    let top = at + Vec3::up(platform.bounds().max.z - platform.position().z);
    let sends = |wire: &&Wire| wire.to.get() == platform.id && [Action::Actuate, action].contains(&wire.action);
    view.props_in(platform.room(), &Bounds::standing(top, rider.max - rider.min)).into_iter().any(|id| {
        let plate = view.prop(id).filter(|it| it.activation() == Activation::Trigger && view.is_working(id).is_ok());
        plate.and_then(|_| view.content().settings_of::<Plate>(id)).is_some_and(|def| {
            view.content().wires(id).filter(sends).count() > def.on_leave.iter().filter(sends).count()
                && def.is_pressed_by(view, [actor.into()])
        })
    })
}

impl PropKind for Platform {
    const NAME: &str = "platform";
    const ALSO_CALLED: &[&str] = &["lift", "elevator"];
    const PHASES: &[&str] = &["opening", "closing"];
    const TRAITS: Traits =
        Traits::ACTION.blocking().kinematic().sized(Vec3::new(Fx::int(2), Fx::int(2), Fx::milli(200)));
    type Def = PlatformDef;
    type State = PlatformState;

    fn ports(def: &PlatformDef) -> Vec<&[Wire]> {
        vec![&def.on_open, &def.on_close]
    }

    fn check(def: &PlatformDef, prop: PropId, check: &mut Check<'_>) {
        check.range("speed", def.speed, Fx::milli(1), Fx::int(1_000_000));
        check.only_with("wait", !def.wait.is_zero(), "repeat", def.repeat);
        if def.path.is_empty() {
            check.error("", "a platform needs somewhere to go: add `path = [[x, y, z]]`");
        } else if def.path.len() > MAX_POINTS {
            check.error("path", format_args!("the path has {} points; the limit is {MAX_POINTS}", def.path.len()));
        }
        for (index, &point) in def.path.iter().enumerate() {
            check.at("path", index).point("", point);
        }
        if check.content().is_template(prop) {
            check.error("template", "a platform cannot be a template, because its path is in one place");
        }
    }

    fn starts(def: &PlatformDef) -> bool {
        def.repeat
    }

    fn start(&self, ctx: &mut Ctx<'_>, platform: &mut This<'_>) {
        send(platform, ctx, true);
    }

    fn phase(&self, platform: &This<'_>) -> Phase {
        match (platform.state.is_outward, platform.state.is_moving) {
            (true, true) => PropState::Open.called("opening"),
            (true, false) => PropState::Open.into(),
            (false, true) => PropState::Closed.called("closing"),
            (false, false) => PropState::Closed.into(),
        }
    }

    fn blocks(&self, _: &This<'_>) -> bool {
        true
    }

    /// How far along its path it is.
    fn progress(&self, view: &View, platform: &This<'_>) -> Fx {
        let point = |number: u16| point(platform, view, number);
        let up_to = |last: u16| (0..last).fold(Fx::ZERO, |sum, at| sum + point(at).distance(point(at + 1)));
        let short = platform.position().distance(point(platform.state.point));
        let along = up_to(platform.state.point) + if platform.state.is_outward { -short } else { short };
        (along / up_to(platform.def.path.len() as u16)).clamp(Fx::ZERO, Fx::ONE)
    }

    fn offers<'a>(&self, _: &'a View, platform: &This<'a>, offer: &mut dyn FnMut(Offer<'a>)) {
        if !platform.def.repeat {
            offer(Offer::new(verbs::USE, if platform.state.is_outward { "Send back" } else { "Send" }).toggling(true));
        }
    }

    fn act(&self, ctx: &mut Ctx<'_>, platform: &mut This<'_>, _: &Request) {
        toggle(platform, ctx);
    }

    /// A disabled platform stays where it is. A reset sends it back, or starts one that repeats.
    fn signal(&self, ctx: &mut Ctx<'_>, platform: &mut This<'_>, signal: &Signal) {
        match signal.action {
            Action::Actuate => toggle(platform, ctx),
            Action::Open | Action::Close => order(platform, ctx, signal.action == Action::Open),
            Action::Reset => order(platform, ctx, platform.def.repeat),
            Action::Enable | Action::Disable => {
                ctx.set_moving(platform.id, platform.state.is_moving && platform.is_enabled(ctx));
            }
            Action::Remove => ctx.cancel(&mut platform.state.timer),
            _ => {}
        }
    }

    fn timer(&self, ctx: &mut Ctx<'_>, platform: &mut This<'_>, _: u32) {
        platform.state.timer = None;
        send(platform, ctx, !platform.state.is_outward);
    }

    fn advance(&self, ctx: &mut Ctx<'_>, platform: &mut This<'_>) {
        let rate = ctx.content().tick_rate();
        // Rounded up, so that a second's ticks cover a second's way.
        let mut left = platform.def.speed.per(rate) + Fx::from_bits(16);
        let mut here = platform.position();
        loop {
            let way = point(platform, ctx, platform.state.point) - here;
            let wanted = way.clamp_length(left);
            if ctx.move_and_carry(platform.id, wanted) != way {
                return;
            } else if platform.state.point == end(platform) {
                return arrive(platform, ctx);
            }
            left = (left - way.length()).max(Fx::ZERO);
            here += way;
            pass_point(platform);
        }
    }

    fn way<'a>(&self, view: &'a View, platform: &This<'a>, actor: ActorId, _: Vec3) -> Way<'a> {
        let mut ride = Ride::new(point(platform, view, 0), &platform.def.path);
        ride.is_outward = platform.state.is_outward;
        if platform.has_charge(view).is_ok() {
            ride.shuttles = shuttles(platform);
            let ends = [(false, Action::Open), (true, Action::Close)];
            ride.sets_off = ends.map(|(last, action)| is_set_off_at(platform, view, actor, ride.end(last), action));
        }
        Way::Carries(ride)
    }

    /// Its path may have moved or changed length. One that was at rest goes straight up or down to where it should be, with
    /// its riders, or else is put there.
    fn edited(&self, ctx: &mut Ctx<'_>, platform: &mut This<'_>, _: &Value) {
        let last = platform.def.path.len() as u16;
        platform.state.point = if platform.state.is_moving { platform.state.point.min(last) } else { end(platform) };
        let goal = point(platform, ctx, platform.state.point);
        if !platform.state.is_moving && goal.horizontal() != platform.position().horizontal() {
            ctx.move_prop(platform.id, platform.room(), goal);
        } else {
            platform.state.is_moving |= platform.position() != goal;
        }
        if platform.state.is_moving || !shuttles(platform) {
            ctx.cancel(&mut platform.state.timer);
            ctx.set_moving(platform.id, platform.state.is_moving && platform.is_enabled(ctx));
        } else if platform.state.timer.is_none() {
            send(platform, ctx, !platform.state.is_outward);
        }
    }

    fn force(&self, ctx: &mut Ctx<'_>, platform: &mut This<'_>, state: PropState) {
        match state {
            PropState::Open | PropState::Closed => {
                order(platform, ctx, state == PropState::Open);
                ctx.set_moving(platform.id, platform.state.is_moving && platform.is_enabled(ctx));
            }
            _ => ctx.cancel(&mut platform.state.timer),
        }
    }
}
