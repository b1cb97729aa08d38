//! What a bot does once it is there, one command at a time.

use tickwire_sim::props::Puzzle;
use tickwire_sim::{ActorId, Angle, Command, Dice, Prop, PropId, Refusal, Request, View, verbs};

use super::Task;

/// The command for step `step` of a task, or `None` when the bot is done with it.
pub(super) fn next(task: Task, view: &View, actor: ActorId, step: u32, dice: &mut Dice) -> Option<Command> {
    match task {
        Task::Attack(target) => match view.can_attack(actor, target) {
            Ok(()) => Some(Command::Attack { target }),
            // It keeps at it, and is refused as an eager player would be.
            Err(Refusal::TooSoon) => Some(Command::Attack { target }),
            Err(Refusal::NoAmmunition) if dice.below(2) == 0 => Some(Command::Reload),
            Err(Refusal::NoAmmunition) => view.weapon(actor).map(|(place, _)| Command::Unequip { place }),
            Err(_) => None,
        },
        Task::Use(prop) => match view.prop(prop)?.as_kind::<Puzzle>() {
            Some(puzzle) => puzzle_move(view, actor, &puzzle, dice),
            None => use_prop(view, actor, prop, step, dice),
        },
        Task::Craft(recipe, _) if step == 0 => Some(Command::Craft { recipe, count: 1 + (dice.below(4) / 3) as u16 }),
        Task::Consume(slot) if step == 0 => Some(Command::Consume { slot }),
        Task::Command(place) if step == 0 => {
            let (name, count) = view.content().commands().nth(place)?;
            let numbers: Vec<i32> = (0..count).map(|_| dice.below(5) as i32).collect();
            view.content().command(name, &numbers)
        }
        _ => None,
    }
}

/// With nothing enabled it tries all the same, as a person would. It goes on with what it has opened or begun to turn.
fn use_prop(view: &View, actor: ActorId, prop: PropId, step: u32, dice: &mut Dice) -> Option<Command> {
    let options = view.options(actor, prop);
    let enabled: Vec<_> = options.iter().filter(|choice| choice.is_enabled()).collect();
    let choice = match step {
        0 if enabled.first().is_some_and(|choice| choice.offer.repeats) => enabled.first(),
        0 => {
            return pick(&enabled, dice)
                .copied()
                .or(options.first())
                .map(|choice| Command::verb(choice.offer.verb, prop));
        }
        _ => enabled.iter().find(|choice| {
            choice.offer.verb == verbs::LOOT || (choice.offer.repeats && choice.offer.verb == verbs::USE)
        }),
    };
    choice.map(|choice| Command::verb(choice.offer.verb, prop))
}

/// A bot knows the answers that the level spells out, and tries the rest at random.
fn puzzle_move(view: &View, actor: ActorId, puzzle: &Prop<'_, Puzzle>, dice: &mut Dice) -> Option<Command> {
    let def = puzzle.def;
    let entries = puzzle.entries();
    let (parts, _) = def.turnables();
    let shows = |wheel: usize| def.faces.get(entries.get(wheel).map_or(0, |&turns| turns.into()));
    let (verb, number) = match (0..def.symbols.len()).find(|&wheel| shows(wheel) != def.symbols.get(wheel)) {
        Some(wheel) => (verbs::TURN, wheel as u16),
        None if parts > 0 => (verbs::TURN, dice.below(parts as u32) as u16),
        None => (
            verbs::ENTER,
            def.combination.get(entries.len()).map_or_else(|| dice.below(10) as u16, |&digit| digit.into()),
        ),
    };
    let mut request = Request::new(actor, verb, puzzle.id);
    request.detail = Request::slot_detail(number, 0);
    view.check(&request).ok().map(|()| Command::Verb { verb, target: puzzle.id, detail: request.detail })
}

/// What to do about whatever the bot is in the middle of, before anything else.
pub(super) fn continue_activity(view: &View, actor: ActorId, dice: &mut Dice) -> Option<Command> {
    if let Some(hiding) = view.hiding(actor) {
        return Some(Command::verb(verbs::USE, hiding.spot));
    }
    if let Some(line) = view.dialogue(actor) {
        let replies: Vec<u16> = (0..).zip(line.enabled).filter(|reply| reply.1).map(|reply| reply.0).collect();
        return Some(Command::Choose { index: pick(&replies, dice).copied() });
    } else if view.traversal(actor).is_some() {
        return Some(if dice.below(4) == 0 { Command::Cancel } else { Command::Traverse });
    } else if view.grip(actor).is_some() {
        return pick(&[Command::Throw, Command::Throw, Command::LetGo, Command::Rotate { by: Angle(1 << 14) }], dice)
            .copied();
    }
    let enabled: Vec<u16> = view
        .menu(actor)?
        .entries
        .iter()
        .zip(0..)
        .filter(|(entry, _)| entry.refusal.is_none())
        .map(|entry| entry.1)
        .collect();
    Some(
        pick(&enabled, dice)
            .filter(|_| dice.below(2) == 0)
            .map_or(Command::Close, |&index| Command::Choose { index: Some(index) }),
    )
}

fn pick<'a, T>(from: &'a [T], dice: &mut Dice) -> Option<&'a T> {
    from.get(dice.below(from.len() as u32) as usize)
}
