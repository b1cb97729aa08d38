//! What Lua handlers read and change, from their compiled code.
//!
//! An id that is not written at its call, as one from a list is not, could be any that its handler mentions.

use tickwire_sim::internal::{Call, Handler, Occasion, Op, Program};
use tickwire_sim::{Content, Id, Value};

use super::dependencies::{Change, Dependencies, Entry, Read, Source, Var, Write};

/// A greater number in a handler is not taken for an amount that it asks for.
const GREATEST_AMOUNT: u32 = 1000;

enum Role {
    Asks,
    Counts,
    Takes,
    Gives,
    Signals,
    Changes,
}

/// Which argument of a call is an id, what sort, and what the call does with it.
fn operand(call: Call) -> Option<(usize, &'static str, Role)> {
    Some(match call {
        Call::Fact => (0, "name", Role::Counts),
        Call::OwnFact | Call::Skill | Call::Ability | Call::Suffers => (1, "name", Role::Counts),
        Call::Count | Call::InSlots | Call::Wields => (1, "item", Role::Counts),
        Call::Enemies => (0, "name", Role::Asks),
        Call::State | Call::Phase | Call::Is | Call::Exists | Call::Copies | Call::Health => (0, "prop", Role::Asks),
        Call::Room => (0, "room", Role::Asks),
        Call::Take => (1, "item", Role::Takes),
        Call::Give => (1, "item", Role::Gives),
        Call::Signal => (0, "prop", Role::Signals),
        Call::Remove | Call::Spawn | Call::Hurt => (0, "prop", Role::Changes),
        Call::SetFact | Call::Trigger | Call::StartTimer | Call::StopTimer | Call::SpawnEnemy => {
            (0, "name", Role::Changes)
        }
        Call::SetOwnFact | Call::SetSkill | Call::Raise | Call::Inflict | Call::Cure | Call::Grant => {
            (1, "name", Role::Changes)
        }
        _ => return None,
    })
}

/// The text that is written as an argument of the call that some code ends before.
fn literal(mut code: &[Op], count: usize, argument: usize) -> Option<&Id> {
    let mut to_skip = count.checked_sub(argument + 1)?;
    loop {
        let (last, before) = code.split_last()?;
        to_skip = match (last, to_skip) {
            (Op::Text(text), 0) => return Some(text),
            (Op::Call(Call::Prop, _), 0) => 0,
            (_, 0) => return None,
            (Op::Nil | Op::Flag(_) | Op::Number(_) | Op::Text(_) | Op::Get(_), _) => to_skip - 1,
            (Op::Call(_, taken), _) => to_skip - 1 + usize::from(*taken),
            _ => return None,
        };
        code = before;
    }
}

pub(super) fn calls(handler: &Handler, wanted: &[Call]) -> bool {
    handler.code.iter().any(|op| matches!(op, Op::Call(call, _) if wanted.contains(call)))
}

/// The whole numbers that are written in a handler.
pub(super) fn numbers(handler: &Handler) -> impl Iterator<Item = i32> {
    handler.code.iter().filter_map(|op| if let Op::Number(number) = op { Some(number.floor()) } else { None })
}

/// Whether it decides by something that a state leaves out.
pub(super) fn decides_by_detail(handler: &Handler) -> bool {
    let decides = handler.on >= Occasion::CanUse || handler.code.iter().any(|op| matches!(op, Op::Unless(_)));
    decides && calls(handler, &[Call::Distance, Call::X, Call::Y, Call::Z, Call::Time, Call::Health])
}

pub(super) fn hears_players_die(handler: &Handler) -> bool {
    handler.on == Occasion::Death && handler.of.iter().any(|sort| &**sort == "player")
}

fn noun_of(occasion: Occasion) -> &'static str {
    match occasion {
        Occasion::Use | Occasion::Verb | Occasion::Change | Occasion::Activate | Occasion::Trade => "prop",
        Occasion::Enter => "room",
        Occasion::Consume => "item",
        _ => "name",
    }
}

fn note_code(all: &mut Dependencies, content: &Content, handler: &Handler, entry: &mut Entry) {
    let amount = numbers(handler).map(i32::unsigned_abs).filter(|&it| it <= GREATEST_AMOUNT).max().unwrap_or(0).max(1);
    let texts = handler.code.iter().filter_map(|op| if let Op::Text(text) = op { Some(text) } else { None });
    let mentioned: Vec<&Id> = texts.chain(&handler.of).collect();
    let is_chosen = matches!(handler.on, Occasion::Use | Occasion::Verb | Occasion::Command);
    let waits = handler.code.contains(&Op::Wait);
    for (at, op) in handler.code.iter().enumerate() {
        let Op::Call(call, count) = *op else { continue };
        let Some((argument, noun, role)) = operand(call) else { continue };
        let argument_at = |argument| literal(&handler.code[..at], count.into(), argument);
        // A branch that ends just before a text may have chosen another.
        let is_sure = !handler
            .code
            .iter()
            .any(|op| matches!(*op, Op::And(to) | Op::Or(to) if (at.saturating_sub(4)..=at).contains(&to.into())));
        let ids = argument_at(argument).filter(|_| is_sure).map_or_else(|| mentioned.clone(), |id| vec![id]);
        let mut vars: Vec<Var> = ids.into_iter().filter_map(|id| all.var(content, noun, id)).collect();
        if (call, count) == (Call::Enemies, 0) {
            vars = enemy_sorts(all);
        }
        for var in vars {
            let unsure = |amount| Read { is_monotone: false, ..Read::of(var, amount) };
            let change = match role {
                Role::Asks => Err(unsure(0)),
                Role::Counts => Err(unsure(amount)),
                Role::Takes => Err(Read { spends: true, is_monotone: is_chosen, ..Read::of(var, amount) }),
                Role::Gives => Ok(Change::Adds(amount)),
                Role::Changes => Ok(Change::Any),
                Role::Signals => {
                    let action = argument_at(1).filter(|_| is_sure);
                    let action = action.and_then(|word| Value::Text(word.to_string()).read().ok());
                    Ok(action.map_or(Change::Any, Change::Signal))
                }
            };
            match change {
                Ok(change) => {
                    entry.writes.push(Write { var, change, is_delayed: waits || (count > 2 && call != Call::Hurt) });
                    entry.by_chance.extend(may_follow_roll(&handler.code[..at], argument_at(argument)).then_some(var));
                }
                Err(read) => entry.reads.push(read),
            }
        }
    }
}

/// Whether a roll could decide what the call that some code ends before does, or whether it is made. `id` is its id.
fn may_follow_roll(code: &[Op], id: Option<&Id>) -> bool {
    let is_roll = |op: &Op| matches!(op, Op::Call(Call::Random, _));
    let Some(rolled) = code.iter().position(is_roll) else { return false };
    let mut after_id = code.iter().rev().take_while(|op| !matches!(op, Op::Text(text) if Some(text) == id));
    code[rolled..].iter().any(|op| matches!(op, Op::Unless(_) | Op::Count(_) | Op::And(_) | Op::Or(_)))
        || after_id.any(|op| is_roll(op) || matches!(op, Op::Get(_)))
}

fn enemy_sorts(all: &Dependencies) -> Vec<Var> {
    let entries = all.entries.iter().filter(|entry| ["enemy", "spawner"].contains(&entry.kind()));
    entries.flat_map(|entry| &entry.reads).filter(|read| read.sets_off).map(|read| read.var).collect()
}

/// What sets a handler off.
fn cues(all: &mut Dependencies, content: &Content, handler: &Handler) -> Vec<Var> {
    match handler.on {
        Occasion::Death if handler.of.is_empty() => enemy_sorts(all),
        Occasion::Craft if handler.of.is_empty() => content.recipes().map(|(_, recipe)| all.name(&recipe.id)).collect(),
        Occasion::Trade if handler.of.is_empty() => {
            all.props.iter().filter(|it| all.entries[*it.1].kind() == "vendor").map(|it| Var::Prop(*it.0)).collect()
        }
        Occasion::Command => Vec::new(),
        _ if hears_players_die(handler) => enemy_sorts(all),
        _ => handler.of.iter().filter_map(|id| all.var(content, noun_of(handler.on), id)).collect(),
    }
}

/// A handler that only answers a question is part of the prop or recipe that it is asked of.
pub(super) fn add(all: &mut Dependencies, content: &Content) {
    let mut lines = content.handlers();
    for (at, handler) in content.section::<Program>().handlers.iter().enumerate() {
        let line = (handler.on < Occasion::CanUse).then(|| lines.next()).flatten();
        let name = line.map(|line| format!("the handler at {line}")).unwrap_or_default();
        let mut entry = Entry::new(Source::Handler(at), name, Value::Null);
        note_code(all, content, handler, &mut entry);
        match handler.on {
            Occasion::Goal => {}
            Occasion::CanUse | Occasion::CanCraft => {
                for id in &handler.of {
                    let guarded = match handler.on {
                        Occasion::CanUse => content.find_prop(id).map(|prop| all.props[&prop]),
                        _ => content.find_recipe(id).map(|recipe| all.recipes[&recipe]),
                    };
                    if let Some(guarded) = guarded {
                        all.entries[guarded].is_guarded = true;
                        all.entries[guarded].reads.extend(&entry.reads);
                    }
                }
            }
            _ => {
                let is_eaten = handler.on == Occasion::Consume;
                let cue = |var| if is_eaten { Read { spends: true, ..Read::of(var, 1) } } else { Read::cue(var) };
                entry.reads.splice(0..0, cues(all, content, handler).into_iter().map(cue));
                all.entries.push(entry);
            }
        }
    }
}
