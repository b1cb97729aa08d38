//! The evaluator. It runs one handler until that ends, waits, fails or has taken too many steps.

use alloc::vec::Vec;

use smallvec::SmallVec;

use super::acts::act;
use super::arithmetic::{compare, compute, sum, trim};
use super::queries::ask;
use super::values::{Args, Fault, Lists, Val};
use super::{Call, Op, Program};
use crate::features::scripts::fact_of;
use crate::kernel::num::Fx;
use crate::kernel::tick::{Ctx, View};
use crate::limits;

/// What a change to the world counts for, in steps, and what a spawn does.
const ACT_STEPS: u32 = 10;
const SPAWN_STEPS: u32 = 100;

/// The world, which a gate can only read.
pub(super) enum Host<'a, 'c> {
    Reading(&'a View),
    Acting(&'a mut Ctx<'c>),
}

impl Host<'_, '_> {
    fn view(&self) -> &View {
        match self {
            Self::Reading(view) => view,
            Self::Acting(ctx) => ctx,
        }
    }
}

pub(super) enum Stop {
    Done(Val),
    /// For so many ticks.
    Waits(u32),
}

pub(super) struct Machine {
    pub(super) handler: u16,
    /// The next step, or after a fault the one that failed.
    pub(super) next: u16,
    pub(super) stack: SmallVec<[Val; 12]>,
    pub(super) lists: Lists,
    pub(super) steps: u32,
}

impl Machine {
    /// At a handler's beginning, with those of its occasion's values that it takes.
    #[inline]
    pub(super) fn new(program: &Program, handler: u16, values: &[Val]) -> Self {
        let takes = usize::from(program.handlers[usize::from(handler)].takes);
        let mut machine = Self { handler, next: 0, stack: SmallVec::new(), lists: Vec::new(), steps: 0 };
        machine.stack.extend_from_slice(&values[..takes.min(values.len())]);
        machine
    }

    #[inline]
    fn pop(&mut self) -> Result<Val, Fault> {
        self.stack.pop().ok_or(Fault::Broken)
    }

    /// Where the top so many values begin.
    #[inline]
    fn under(&self, count: u16) -> Result<usize, Fault> {
        self.stack.len().checked_sub(count.into()).ok_or(Fault::Broken)
    }

    pub(super) fn run(&mut self, program: &Program, host: &mut Host<'_, '_>, most_steps: u32) -> Result<Stop, Fault> {
        let code = &program.handlers[usize::from(self.handler)].code;
        while let Some(op) = code.get(usize::from(self.next)) {
            self.steps += 1;
            if self.steps > most_steps {
                return Err(Fault::TooLong);
            }
            if let Op::Wait = op {
                let ticks = Args { values: &[self.pop()?], program }.ticks(0, host.view().content.tick_rate())?;
                self.stack.push(Val::Nil);
                return Ok(Stop::Waits(ticks.max(1)));
            }
            let jump = self.step(op, program, host)?;
            self.next = jump.unwrap_or(self.next + 1);
        }
        Ok(Stop::Done(self.stack.last().copied().unwrap_or(Val::Nil)))
    }

    /// Says where to jump to.
    #[inline(always)]
    fn step(&mut self, op: &Op, program: &Program, host: &mut Host<'_, '_>) -> Result<Option<u16>, Fault> {
        let value = match *op {
            Op::Nil | Op::Wait => Val::Nil,
            Op::Flag(flag) => Val::Flag(flag),
            Op::Number(number) => Val::Number(number),
            Op::Text(ref text) => Val::Text(text.tag()),
            Op::List(count) => {
                let from = self.under(count)?;
                let mut list = self.stack.drain(from..).collect();
                trim(&mut list);
                self.lists.push(list);
                Val::List(self.lists.len() as u32 - 1)
            }
            Op::Get(slot) => *self.stack.get(usize::from(slot)).ok_or(Fault::Broken)?,
            Op::Set(slot) => {
                let value = self.pop()?;
                *self.stack.get_mut(usize::from(slot)).ok_or(Fault::Broken)? = value;
                return Ok(None);
            }
            Op::Drop(count) => return self.under(count).map(|from| self.stack.truncate(from)).map(|()| None),
            Op::Keep(count) => {
                let top = self.pop()?;
                self.stack.truncate(self.under(count)?);
                top
            }
            Op::Jump(to) => return Ok(Some(to)),
            Op::Unless(to) => return Ok((!self.pop()?.is_true()).then_some(to)),
            Op::And(to) | Op::Or(to) => {
                let top = self.pop()?;
                let is_settled = top.is_true() == matches!(op, Op::Or(_));
                self.stack.extend(is_settled.then_some(top));
                return Ok(is_settled.then_some(to));
            }
            Op::Count(to) => return Ok((!self.count()?).then_some(to)),
            Op::Each(to) => return Ok((!self.each()?).then_some(to)),
            Op::Call(call, count) => self.call(call, count, program, host)?,
        };
        self.stack.push(value);
        Ok(None)
    }

    /// Says whether the loop goes on.
    fn count(&mut self) -> Result<bool, Fault> {
        let [.., Val::Number(count), Val::Number(limit), Val::Number(step)] = &mut self.stack[..] else {
            return Err(Fault::Broken);
        };
        let now = *count;
        if *step == Fx::ZERO {
            return Err(Fault::NoStep);
        } else if compare(now, *limit) == (*step).cmp(&Fx::ZERO) {
            return Ok(false);
        }
        *count = sum(now, *step);
        self.stack.push(Val::Number(now));
        Ok(true)
    }

    fn each(&mut self) -> Result<bool, Fault> {
        let [.., Val::List(list), Val::Number(index)] = &mut self.stack[..] else { return Err(Fault::Broken) };
        let list = self.lists.get(*list as usize).ok_or(Fault::Broken)?;
        let item = usize::try_from(index.floor()).ok().and_then(|at| list.get(at));
        let Some(&item) = item.filter(|&&item| item != Val::Nil) else { return Ok(false) };
        *index += Fx::ONE;
        let index = Val::Number(*index);
        self.stack.extend([index, item]);
        Ok(true)
    }

    #[inline(always)]
    fn call(&mut self, call: Call, count: u8, program: &Program, host: &mut Host<'_, '_>) -> Result<Val, Fault> {
        let from = self.under(count.into())?;
        let args = Args { values: &self.stack[from..], program };
        let result = match host {
            _ if call < Call::Fact => compute(call, args, &mut self.lists, &mut self.steps)?,
            _ if call == Call::Fact => Val::count(fact_of(host.view(), None, args.tag(0)?)),
            _ if !call.changes_world() => ask(host.view(), call, args, &mut self.lists, &mut self.steps)?,
            Host::Acting(ctx) => {
                self.steps += if matches!(call, Call::Spawn | Call::SpawnEnemy) { SPAWN_STEPS } else { ACT_STEPS };
                act(ctx, call, args, self.handler, &mut self.steps)?
            }
            Host::Reading(_) => return Err(Fault::Broken),
        };
        self.stack.truncate(from);
        Ok(result)
    }

    /// Forgets the lists that nothing holds, and numbers the rest in the order that they are met.
    pub(super) fn tidy(&mut self) -> Result<(), Fault> {
        let mut old = core::mem::take(&mut self.lists);
        let mut places = alloc::vec![None; old.len()];
        let mut keep = |values: &mut [Val], kept: &mut Lists| {
            for value in values {
                let Val::List(list) = value else { continue };
                *list = *places.get_mut(*list as usize).ok_or(Fault::Broken)?.get_or_insert_with(|| {
                    kept.push(core::mem::take(&mut old[*list as usize]));
                    kept.len() as u32 - 1
                });
            }
            Ok(())
        };
        keep(&mut self.stack, &mut self.lists)?;
        let mut at = 0;
        let mut size = self.stack.len();
        while let Some(mut items) = self.lists.get_mut(at).map(core::mem::take) {
            keep(&mut items, &mut self.lists)?;
            size += items.len();
            self.lists[at] = items;
            at += 1;
        }
        self.steps += size as u32;
        if size > limits::VALUES_KEPT { Err(Fault::KeepsTooMuch) } else { Ok(()) }
    }
}
