//! What version 4 of the corpus's game adds: the calls of a game's own whose results rules 2 changed, or that came with it.
//!
//! A stored replay depends on every line, so change none that decides a result.

use serde::{Deserialize, Serialize};
use tickwire_sim::{
    Actor, ActorId, Bounds, Ctx, Fx, Hook, NoState, PlayerId, Prop, PropKind, RouteQuery, RulesBuilder, Signal, Sweep,
    System, Table, Tag, Vec3,
};

const SHOVE: Tag = Tag::new("shove");

pub(crate) fn add(rules: RulesBuilder) -> RulesBuilder {
    rules.table::<Survey>().table::<Burnt>().kind(Fuse).system(Surveyor).words(&["shove"])
}

/// What the queries gave on one tick.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Survey {
    route: Vec<Vec3>,
    hits: Vec<(Vec3, Vec3)>,
    contacts: [Option<Vec3>; 3],
}

impl Table for Survey {
    const NAME: &str = "survey";
    type Key = u64;
}

/// Drives the first player about, and notes what they could see and where they could go.
struct Surveyor;

impl System for Surveyor {
    fn name(&self) -> &'static str {
        "surveyor"
    }

    fn answers(&self, hook: &Hook) -> bool {
        *hook == Hook::Trigger(SHOVE)
    }

    /// This walk comes after the tick's triggers.
    fn hook(&self, ctx: &mut Ctx<'_>, _: &Hook) {
        ctx.walk(PlayerId(0).into(), Vec3::flat(Fx::int(-30), Fx::ZERO));
    }

    fn tick(&self, ctx: &mut Ctx<'_>) {
        let (actor, tick) = (ActorId::from(PlayerId(0)), ctx.tick());
        let Some(&state) = ctx.actor(actor) else { return };
        let point = |x: i32, y: i32, z: i32| Vec3::new(x.into(), y.into(), z.into());
        if tick == 5 {
            ctx.set(actor, Actor::standing(state.room, point(1, 4, 0)));
        } else if tick == 100 {
            ctx.trigger(SHOVE);
        } else if tick.is_multiple_of(40) {
            let _ = ctx.jump(actor, Fx::ONE);
        }
        if tick > 10 {
            let met = ctx.move_and_slide(actor, point(4, if tick < 60 { -3 } else { 1 }, 0));
            let contacts = [met.ground, met.wall, met.ceiling].map(|hit| hit.map(|hit| hit.normal));
            let ray = Sweep::ray(state.room, state.position + point(0, 0, 1), point(12, 3, 1));
            let hits = ctx.hits(&ray).iter().map(|hit| (hit.point, hit.normal)).collect();
            let query = RouteQuery::new(Bounds::standing(point(10, 1, 2), point(1, 1, 1)), Fx::ONE.half());
            let route = if tick.is_multiple_of(20) { ctx.route(actor, &query) } else { None };
            let route = route.iter().flat_map(|route| &route.waypoints).map(|waypoint| waypoint.at).collect();
            ctx.set(tick % 4, Survey { route, hits, contacts });
        }
    }
}

/// It removes itself from inside its own handler, and goes on to write its state.
struct Fuse;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Burnt(u32);

impl Table for Burnt {
    const NAME: &str = "burnt";
    type Key = tickwire_sim::PropId;
}

impl PropKind for Fuse {
    const NAME: &str = "fuse";
    type Def = NoState;
    type State = Burnt;

    fn signal(&self, ctx: &mut Ctx<'_>, fuse: &mut Prop<'_, Self>, signal: &Signal) {
        fuse.state.0 += 1;
        if signal.action == tickwire_sim::Action::Actuate {
            ctx.remove_prop(fuse.id);
        }
    }
}
