//! Projectiles fly until they hit something or their time is up. A hit activates one.
//!
//! A copy of a template sets off as it is spawned. One that the level placed waits to be actuated.

use crate::props::{ProjectileDef, ProjectileState};
use crate::{Action, Activation, Check, Ctx, Fx, Phase, Prop, PropId, PropKind, PropState, Signal, Traits, Vec3};

/// The `projectile` kind.
#[derive(Clone, Copy, Debug)]
pub struct Projectile;

type This<'a> = Prop<'a, Projectile>;

impl PropKind for Projectile {
    const NAME: &str = "projectile";
    const ALSO_CALLED: &[&str] = &["arrow", "bullet", "missile"];
    const PHASES: &[&str] = &["flying"];
    const TRAITS: Traits = Traits::ACTION.activated_by(Activation::Indirect).kinematic().sized(Vec3::new(
        Fx::milli(100),
        Fx::milli(100),
        Fx::milli(100),
    ));
    type Def = ProjectileDef;
    type State = ProjectileState;

    fn check(def: &ProjectileDef, prop: PropId, check: &mut Check<'_>) {
        check.range("speed", def.speed, Fx::milli(1), Fx::int(1_000_000));
        check.range("gravity", def.gravity, Fx::ZERO, Fx::int(100));
        if def.direction == Some(Vec3::ZERO) {
            check.error("direction", "this is a direction, such as [1, 0], and cannot be zero");
        } else if def.direction.is_none() && !check.content().is_template(prop) {
            check.error("", "a projectile needs `direction`, or `template = true` for a weapon to shoot copies of it");
        }
    }

    fn starts(_: &ProjectileDef) -> bool {
        true
    }

    fn start(&self, ctx: &mut Ctx<'_>, projectile: &mut This<'_>) {
        if ctx.authored(projectile.id) != projectile.id {
            ctx.launch(projectile, projectile.def.direction.unwrap_or_default());
        }
    }

    fn phase(&self, projectile: &This<'_>) -> Phase {
        if projectile.state.velocity().is_some() { PropState::Open.called("flying") } else { PropState::Closed.into() }
    }

    fn signal(&self, ctx: &mut Ctx<'_>, projectile: &mut This<'_>, signal: &Signal) {
        if matches!(signal.action, Action::Actuate | Action::Open) && projectile.state.velocity().is_none() {
            ctx.launch(projectile, projectile.def.direction.unwrap_or_default());
        }
    }

    fn advance(&self, ctx: &mut Ctx<'_>, projectile: &mut This<'_>) {
        if ctx.fly(projectile).is_some() {
            projectile.activate(ctx);
        }
    }
}
