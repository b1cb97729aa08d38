//! Bodies: props that are carried, thrown and pushed, and that fall. Also what a moving prop does to them and to actors.

mod body;
mod carrying;
mod grip;
mod heaps;
mod motion;
mod pushing;

pub use self::body::{BodyDef, BodyState};
pub use self::grip::Grip;
use self::grip::{rotate_held, sighted_body, throw};
pub(crate) use self::motion::run_bodies;
use self::motion::{Awake, wake_bodies};
use crate::kernel::commands::{attempt_command, may_interact};
use crate::kernel::messages::{Command, Refusal, Request};
use crate::kernel::store::Role;
use crate::kernel::tick::{Attempt, Ctx, Handled, Registry};

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<BodyState>(Role::State);
    rules.add_table::<Grip>(Role::Transient);
    rules.add_table::<Awake>(Role::State);

    let on = &mut rules.on;
    on.command.push(handle_command);
    on.interrupted.push(|ctx, actor| _ = ctx.let_go(actor, None));
    on.teleported.push(grip::bring_held_body);
    on.prop_removed.push(grip::release_removed_body);
    on.leant_on.push(pushing::lean_on);
    on.blocking.push(motion::move_bodies_out_of);
    on.edited.push(motion::follow_edit);
    on.box_changed.push(wake_bodies);
}

fn handle_command(ctx: &mut Ctx<'_>, attempt: &Attempt) -> Result<Handled, Refusal> {
    let actor = attempt.actor;
    match attempt.command {
        Command::Grab => {
            let Request { verb, target, .. } = sighted_body(ctx, actor)?;
            return attempt_command(ctx, actor, Command::verb(verb, target), attempt.origin);
        }
        Command::Rotate { by } => may_interact(ctx, attempt).and_then(|()| rotate_held(ctx, actor, by))?,
        Command::Throw => may_interact(ctx, attempt).and_then(|()| throw(ctx, actor))?,
        Command::LetGo => Refusal::Empty.unless(ctx.let_go(actor, None))?,
        _ => return Ok(Handled::NotMine),
    }
    Ok(Handled::Done)
}
