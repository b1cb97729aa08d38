//! Traversal: jumping, and getting over, under and through things.

mod moves;
mod probe;

pub use self::moves::Traversal;
use self::moves::{TRAVERSAL, TraversalCooldown, end_traversal, traversal_due, traverse};
pub(crate) use self::moves::{check_hang, traversal_pose};
pub use self::probe::Passage;
pub(crate) use self::probe::probe_from;
use crate::kernel::messages::{Command, Refusal};
use crate::kernel::store::Role;
use crate::kernel::tick::{Attempt, Ctx, Handled, OnDue, Registry};

pub(crate) fn register(rules: &mut Registry) {
    rules.add_table::<Traversal>(Role::State);
    rules.add_table::<TraversalCooldown>(Role::State);
    rules.add_timer(TRAVERSAL, OnDue::Actor(traversal_due));

    let on = &mut rules.on;
    on.command.push(handle_command);
    on.restraint.push(|view, actor, _| Refusal::Busy.unless(view.traversal(actor).is_none()));
    on.interrupted.push(|ctx, actor| _ = end_traversal(ctx, actor, false));
    on.teleporting.push(|ctx, actor, _, _| _ = end_traversal(ctx, actor, false));
    on.edited.push(moves::follow_edit);
    on.left.push(|ctx, actor| _ = ctx.remove::<TraversalCooldown>(actor));
}

fn handle_command(ctx: &mut Ctx<'_>, attempt: &Attempt) -> Result<Handled, Refusal> {
    let actor = attempt.actor;
    match (attempt.command, ctx.traversal(actor)) {
        (Command::Traverse, _) => traverse(ctx, actor)?,
        (Command::Jump, _) => {
            ctx.can_move(actor)?;
            ctx.jump(actor, ctx.content.player().jump)?;
        }
        (Command::Cancel, Some(traversal)) => {
            Refusal::Busy.unless(traversal.is_hanging())?;
            end_traversal(ctx, actor, false);
        }
        _ => return Ok(Handled::NotMine),
    }
    Ok(Handled::Done)
}
