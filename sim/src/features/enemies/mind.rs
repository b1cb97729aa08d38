//! What an enemy that is awake is after. Each thinks four times a second, on a tick that its id picks.

use serde::{Deserialize, Serialize};

use super::spawner_def::keys_of;
use super::trails::{TrailPlace, find_heading};
use super::waking::{Post, has_player_near, wake};
use super::{Enemy, EnemyBehaviour, EnemyDef};
use crate::features::combat::has_clear_shot;
use crate::features::routes::{Gait, Waypoint};
use crate::kernel::data::{ActorId, RoomId, Tag, Thing};
use crate::kernel::messages::Happening;
use crate::kernel::num::{Fx, Moment, Vec3};
use crate::kernel::space::{Actor, reaches_thing};
use crate::kernel::store::Table;
use crate::kernel::tick::{Ctx, View};

const THOUGHTS_A_SECOND: u32 = 4;
/// It keeps to its prey unless another is so much nearer.
const LOYALTY: Fx = Fx::int(2);
/// What being in another room, or out of reach of any route, counts for in choosing prey.
const FAR: Fx = Fx::int(1 << 22);
/// How long a player stays out of reach, once no route has been found to them.
const SHUN_SECONDS: u32 = 10;
/// It is at its post or a point of its patrol from this near.
pub(super) const AT_PLACE: Fx = Fx::milli(500);
/// It goes back to its post from this far.
const OFF_POST: Fx = Fx::milli(1500);

pub(super) type Place = (RoomId, Vec3);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Mind {
    pub(super) kind: Tag,
    pub(super) prey: Option<ActorId>,
    /// Where it last knew its prey to be.
    pub(super) last_seen: Option<Place>,
    /// Its prey is in reach and in sight, so it stands still.
    pub(super) is_engaged: bool,
    /// The point that it is walking to.
    pub(super) heading: Option<Waypoint>,
    /// The length of the way after that point.
    pub(super) beyond: Fx,
    pub(super) trail: Option<TrailPlace>,
    /// The least that has been left of its way, and since when, while it has somewhere to go.
    pub(super) nearest: Option<Fx>,
    pub(super) since: Option<Moment>,
    /// When it last knew where its prey was.
    pub(super) noticed: Moment,
    /// A player to whom it found no route, and when.
    pub(super) shuns: Option<(ActorId, Moment)>,
}

impl Table for Mind {
    const NAME: &str = "tickwire:mind";
    type Key = ActorId;
}

impl View {
    /// The player that an enemy is after.
    pub fn prey_of(&self, enemy: ActorId) -> Option<ActorId> {
        self.get::<Mind>(enemy)?.prey
    }
}

pub(super) fn thinking_ticks(view: &View) -> u64 {
    (view.content.tick_rate() / THOUGHTS_A_SECOND).max(1).into()
}

impl Mind {
    pub(super) const fn new(kind: Tag, now: Moment) -> Self {
        Self {
            kind,
            prey: None,
            last_seen: None,
            is_engaged: false,
            heading: None,
            beyond: Fx::ZERO,
            trail: None,
            nearest: None,
            since: None,
            noticed: now,
            shuns: None,
        }
    }

    /// How far it has yet to go, roughly.
    #[inline]
    pub(super) fn way_left(&self, from: Vec3) -> Option<Fx> {
        Some((self.heading?.at - from).length() + self.beyond)
    }

    pub(super) fn stop(&mut self) {
        self.heading = None;
        self.trail = None;
    }

    fn start_afresh(&mut self) {
        self.stop();
        self.nearest = None;
        self.since = None;
    }

    /// For how long it has got no nearer to where it is going.
    pub(super) fn stalled_ticks(&self, now: Moment) -> u32 {
        self.since.map_or(0, |since| now.since(since))
    }
}

fn set_prey(ctx: &mut Ctx<'_>, actor: ActorId, mind: &mut Mind, prey: Option<ActorId>) {
    if core::mem::replace(&mut mind.prey, prey) != prey {
        mind.is_engaged = false;
        mind.nearest = None;
        mind.since = None;
        ctx.emit(Happening::PreyChanged { actor, prey });
    }
    mind.last_seen = prey.and_then(|prey| ctx.actor(prey)).map(|state| (state.room, state.position));
    mind.noticed = ctx.now();
}

/// An enemy that is hurt wakes, and goes after the player who did it unless it is after one already.
pub(super) fn turn_on_attacker(ctx: &mut Ctx<'_>, actor: ActorId, source: Option<Thing>) {
    wake(ctx, actor);
    let attacker =
        source.and_then(Thing::actor).filter(|&it| matches!(it, ActorId::Player(_)) && ctx.actor(it).is_some());
    if let Some((&(mut mind), attacker)) = ctx.get::<Mind>(actor).zip(attacker)
        && mind.prey.is_none_or(|prey| prey == attacker)
    {
        set_prey(ctx, actor, &mut mind, Some(attacker));
        ctx.set(actor, mind);
    }
}

/// An enemy, as one thought or act finds it.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub(super) id: ActorId,
    pub(super) def: &'a EnemyDef,
    pub(super) state: Actor,
    pub(super) behaviour: &'a dyn EnemyBehaviour,
}

impl Subject<'_> {
    /// The nearest of the players that it knows of. A tie goes to the lower identity.
    fn choose_prey(&self, view: &View, mind: &Mind) -> Option<ActorId> {
        let shunned = mind.shuns.filter(|it| view.now().since(it.1) < SHUN_SECONDS * view.content.tick_rate());
        let mut best = None::<(Fx, ActorId)>;
        for player in view.seats().map(|(_, player)| ActorId::from(player)).filter(|&player| !view.is_dead(player)) {
            let Some(other) = view.actor(player) else { continue };
            let is_shunned = shunned.is_some_and(|it| it.0 == player);
            let mut score = match other.room == self.state.room {
                true if is_shunned => FAR + FAR,
                true => other.position.distance(self.state.position),
                false if is_shunned || view.content.passages.is_empty() => continue,
                false => FAR,
            };
            if mind.prey == Some(player) {
                score -= LOYALTY;
            }
            if best.is_none_or(|best| (score, player) < best) && self.behaviour.notices(view, self.id, self.def, player)
            {
                best = Some((score, player));
            }
        }
        best.map(|best| best.1)
    }

    /// Whether it could attack its prey from where it stands, but for its cooldown.
    pub(super) fn can_reach(&self, view: &View, prey: ActorId) -> bool {
        !view.is_dead(prey)
            && reaches_thing(view, self.id, prey.into(), Some(self.def.range())).is_ok()
            && self.def.projectile.as_ref().is_none_or(|shot| has_clear_shot(view, self.id, shot.get(), prey))
    }

    /// The next point of its patrol, or its post if it is away from it. One that it `gives_up` is passed over.
    fn idle_goal(&self, ctx: &mut Ctx<'_>, mind: &mut Mind, gives_up: bool) -> Option<(Place, bool)> {
        let mut post = *ctx.get::<Post>(self.id)?;
        let spawner = ctx.authored(ctx.get::<Enemy>(self.id)?.spawner);
        let patrol = keys_of(ctx.content, spawner).map_or(&[][..], |keys| &keys.patrol);
        let is_within = |point: Vec3, distance: Fx| {
            let way = point - self.state.position;
            post.room == self.state.room && way.horizontal().is_within(distance) && way.z.abs() <= Fx::ONE
        };
        if patrol.is_empty() {
            let is_away = !is_within(post.position, if mind.heading.is_some() { AT_PLACE } else { OFF_POST });
            if is_away && gives_up {
                ctx.set(self.id, Post { room: self.state.room, position: self.state.position, ..post });
            }
            return (is_away && !gives_up).then_some(((post.room, post.position), false));
        }
        let point = |post: &Post| patrol[post.patrol as usize % patrol.len()];
        if gives_up || (is_within(point(&post), AT_PLACE) && patrol.len() > 1) {
            post.patrol = (post.patrol + 1) % patrol.len() as u32;
            ctx.set(self.id, post);
            mind.start_afresh();
        }
        let point = point(&post);
        Some(((post.room, Vec3 { z: point.z.max(ctx.content.room(post.room).floor), ..point }), true))
    }

    /// Notices, chooses where to go, and finds the next point on the way there. Says whether it stays awake.
    pub(super) fn think(&self, ctx: &mut Ctx<'_>, mind: &mut Mind) -> bool {
        let now = ctx.now();
        if let Some(left) = mind
            .way_left(self.state.position)
            .filter(|&left| mind.nearest.is_none_or(|nearest| left < nearest - Fx::milli(100)))
        {
            mind.nearest = Some(left);
            mind.since = Some(now);
        }
        let patience = ctx.content.ticks(self.def.patience);
        let is_on_ride = mind.heading.is_some_and(|heading| heading.gait != Gait::Walk);
        let is_getting_nowhere =
            |ticks: u32| mind.stalled_ticks(now) > if is_on_ride { ticks.saturating_mul(10) } else { ticks };
        let has_lost_prey = is_getting_nowhere(patience) && now.since(mind.noticed) > patience;
        let mut gives_up = is_getting_nowhere(ctx.content.tick_rate() * 5);
        let noticed = self.choose_prey(ctx, mind);
        if noticed.is_some() {
            set_prey(ctx, self.id, mind, noticed);
        } else if mind.prey.is_some_and(|prey| has_lost_prey || ctx.actor(prey).is_none() || ctx.is_dead(prey)) {
            set_prey(ctx, self.id, mind, None);
            mind.stop();
            gives_up = false;
        } else if mind.prey.is_some() && u64::from(now.since(mind.noticed)) <= thinking_ticks(ctx) {
            // Its way is now to where the prey was, which may be further than the prey had come.
            mind.nearest = None;
            mind.since = None;
        }
        mind.is_engaged = mind.prey.is_some_and(|prey| self.can_reach(ctx, prey));
        let idle = if mind.prey.is_none() { self.idle_goal(ctx, mind, gives_up) } else { None };
        let usual = mind.last_seen.or(idle.map(|idle| idle.0));
        let goal = self.behaviour.goal(ctx, self.id, self.def, usual);
        mind.is_engaged &= goal == usual;
        match goal.filter(|_| !mind.is_engaged || is_on_ride) {
            Some(goal) => {
                mind.since.get_or_insert(now);
                find_heading(ctx, self, mind, goal);
            }
            None => mind.start_afresh(),
        }
        let is_busy = mind.prey.is_some() || (goal.is_some() && !idle.is_some_and(|idle| idle.1 && goal == usual));
        is_busy || is_on_ride || ctx.ground_under(self.id).is_none() || has_player_near(ctx, self.def, &self.state)
    }
}
