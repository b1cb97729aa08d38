//! Checks statements and writes their code. A local is a slot of the stack for as long as its block lasts.

use tickwire_sim::Fx;
use tickwire_sim::internal::{Call, Op};

use super::coder::{Coder, Exit};
use super::syntax::{Block, Expression, Form, Span, Statement, Step, Word};
use super::types::{Sort, Type};

impl Coder<'_> {
    /// Says whether every way through it ends in `return` or `break`.
    pub(super) fn block(&mut self, block: &[Statement]) -> bool {
        let (height, locals) = (self.height, self.frame().locals.len());
        let mut has_left = false;
        for statement in block {
            has_left |= self.nested(statement.span, |coder| coder.statement(statement)).unwrap_or(true);
        }
        match block.last() {
            Some(last) if !has_left => self.drop_to(height, last.span),
            _ => self.height = height,
        }
        self.frame().locals.truncate(locals);
        has_left
    }

    fn statement(&mut self, Statement { step, span }: &Statement) -> bool {
        let (span, height) = (*span, self.height);
        match step {
            Step::Local(names, values) => {
                let kinds = self.values_for(names.len(), values, span);
                for (at, (name, kind)) in names.iter().zip(kinds).enumerate() {
                    self.declare(name, kind, names.len() - 1 - at);
                }
            }
            Step::Assign(targets, values) => self.assign(targets, values, span),
            Step::Call(call) => {
                self.expression(call);
                self.drop_to(height, span);
            }
            Step::Do(block) => return self.block(block),
            Step::If(arms, otherwise) => return self.conditional(arms, otherwise, span),
            Step::Count(name, bounds, body) => {
                for bound in bounds {
                    self.typed(bound, "number");
                }
                if bounds.len() == 2 {
                    self.push(Op::Number(Fx::ONE), 1, span);
                }
                let count = self.types.add(Sort::Number);
                self.repeat(Op::Count(0), std::slice::from_ref(name), &[count], body, span);
                self.drop_to(height, span);
            }
            Step::Each(names, source, body) => {
                let kinds = [self.types.add(Sort::Number), self.source_of_items(source)];
                if let Some(extra) = names.get(2) {
                    self.error(extra.span, "`ipairs` gives only an index and an item");
                }
                self.push(Op::Number(Fx::ZERO), 1, span);
                self.repeat(Op::Each(0), names, &kinds, body, span);
                self.drop_to(height, span);
            }
            Step::Function { name, .. } => {
                let kind = self.error(name.span, "a function goes at the top of a file, outside any other");
                self.declare(name, kind, 0);
            }
            Step::Return(values) => self.leave(values, span),
            Step::Break => self.break_out(span),
            Step::Refused => {}
        }
        matches!(step, Step::Return(_) | Step::Break)
    }

    fn values_for(&mut self, count: usize, values: &[Expression], span: Span) -> Vec<Type> {
        let mut kinds: Vec<Type> = values.iter().map(|value| self.value(value)).collect();
        if values.len() != count {
            let unknown = self.error(span, "give each name one value, such as 0, false or for an actor or a prop, nil");
            kinds.resize(count, unknown);
        }
        kinds
    }

    /// All the values are worked out before any is stored.
    fn assign(&mut self, targets: &[Expression], values: &[Expression], span: Span) {
        let height = self.height;
        if let ([target], [value]) = (targets, values) {
            self.store(target, &mut |coder| coder.value(value), value.span);
        } else {
            let kinds = self.values_for(targets.len(), values, span);
            for (at, (target, kind)) in targets.iter().zip(kinds).enumerate().rev() {
                let mut fetch = |coder: &mut Self| {
                    coder.push(Op::Get(height.saturating_add(at as u16)), 1, span);
                    kind
                };
                self.store(target, &mut fetch, target.span);
            }
        }
        self.drop_to(height, span);
    }

    /// `value` writes the code for what is stored.
    fn store(&mut self, target: &Expression, value: &mut dyn FnMut(&mut Self) -> Type, span: Span) {
        if let Some(keeper) = self.keeper(target) {
            let mut arguments = self.kept_name(&keeper, target);
            let kind = value(self);
            if self.types.sort(kind) == Sort::Flag {
                self.error(span, "a fact or a skill is a whole number; write 1 or 0");
            } else {
                self.expect(kind, "number", span);
            }
            arguments.push(kind);
            return self.call(keeper.set, &arguments, target.span);
        }
        let message = match &target.form {
            Form::Name(name) => match self.local(name).map(|local| (local.slot, local.kind)) {
                Some((slot, held)) => {
                    let kind = value(self);
                    self.join(held, kind, span);
                    self.push(Op::Set(slot), -1, span);
                    return;
                }
                None if self.is_own(name, span) => {
                    format!("what is at the top of a file cannot change; keep a number in `facts.{name}`")
                }
                None => {
                    format!("there are no globals; write `local {name}`, or `facts.{name}` for a number that lasts")
                }
            },
            Form::Index(list, index) => {
                let (list, item) = self.list(list);
                self.types.facts(list).changes.push(target.span);
                self.typed(index, "number");
                let kind = value(self);
                self.join(item, kind, span);
                return self.operate(Call::SetItem, 3, target.span);
            }
            Form::Refused => return,
            _ => "this cannot be set; use `:hurt`, `:heal` or `:teleport`, or keep a number in its `.facts`".into(),
        };
        self.error(target.span, message);
    }

    fn conditional(&mut self, arms: &[(Expression, Block)], otherwise: &Block, span: Span) -> bool {
        let mut ends = Vec::new();
        let mut all_leave = true;
        for (at, (condition, block)) in arms.iter().enumerate() {
            self.condition(condition);
            let next = self.push(Op::Unless(0), -1, condition.span);
            all_leave &= self.block(block);
            if at + 1 < arms.len() || !otherwise.is_empty() {
                ends.push(self.push(Op::Jump(0), 0, span));
            }
            self.land(next);
        }
        all_leave &= self.block(otherwise);
        for end in ends {
            self.land(end);
        }
        all_leave
    }

    /// Pushes the list in `ipairs(list)`, and gives the type of its items.
    fn source_of_items(&mut self, source: &Expression) -> Type {
        if let Form::Call(function, arguments) = &source.form
            && let ([list], Some(("ipairs", _))) = (&arguments[..], function.path())
        {
            return self.list(list).1;
        }
        self.height = self.height.saturating_add(1);
        self.error(source.span, "go through a list with `for index, item in ipairs(list)`")
    }

    /// A loop whose `head` pushes values of some types, or jumps out.
    fn repeat(&mut self, head: Op, names: &[Word], kinds: &[Type], body: &Block, span: Span) {
        let (height, locals) = (self.height, self.frame().locals.len());
        let head = self.push(head, kinds.len() as i32, span);
        for (at, (name, &kind)) in names.iter().zip(kinds).enumerate() {
            self.declare(name, kind, kinds.len() - 1 - at);
        }
        self.frame().loops.push(Exit { height, jumps: vec![head] });
        self.block(body);
        self.drop_to(height, span);
        self.push(Op::Jump(head as u16), 0, span);
        self.frame().locals.truncate(locals);
        for jump in self.frame().loops.pop().into_iter().flat_map(|exit| exit.jumps) {
            self.land(jump);
        }
    }

    fn break_out(&mut self, span: Span) {
        let Some(height) = self.frame().loops.last().map(|exit| exit.height) else {
            self.error(span, "there is no loop here to break out of");
            return;
        };
        self.drop_to(height, span);
        let jump = self.push(Op::Jump(0), 0, span);
        self.frame().loops.last_mut().expect("it was there above").jumps.push(jump);
    }

    /// A gate's value is true, or else its reason if it has one.
    fn answer(&mut self, values: &[Expression], span: Span) {
        match values {
            [Expression { form: Form::Call(name, arguments), .. }] if self.own_function(name).is_some() => {
                self.own_function(name).map(|function| self.write_out(function, arguments, span, true));
            }
            [answer] | [answer, _] => {
                let kind = self.condition(answer);
                self.make_flag(&[kind], span);
                if let Some(reason) = values.get(1) {
                    let skip = self.push(Op::Or(0), -1, span);
                    self.typed(reason, "word");
                    self.land(skip);
                }
            }
            _ => _ = self.error(span, "a `can` function must always return true, or false and a reason"),
        }
    }

    /// Returns from the function, or the handler.
    pub(super) fn leave(&mut self, values: &[Expression], span: Span) {
        let kind = match values {
            _ if self.frame().answers => {
                self.answer(values, span);
                self.types.add(Sort::Flag)
            }
            [] => {
                self.push(Op::Nil, 1, span);
                self.types.add(Sort::Nothing)
            }
            [value] => self.expression(value),
            _ => self.error(span, "only a `can` function returns more than one value; return a list"),
        };
        let held = *self.frame().result.get_or_insert(kind);
        match [held, kind].map(|kind| self.types.sort(kind)) {
            [Sort::Nothing, Sort::Nothing] => {}
            // A handler's result goes nowhere, and a function with no result gives nil, as an actor or a prop can be.
            _ if self.frames.len() == 1 => {}
            [Sort::Nothing, sort] if sort.is_thing() => self.frame().result = Some(kind),
            [sort, Sort::Nothing] if sort.is_thing() => {}
            [Sort::Nothing, _] | [_, Sort::Nothing] => {
                let function = self.frame().of;
                self.frame().result = Some(self.error(function, "this function returns a value only some of the time"));
            }
            _ => self.join(held, kind, span),
        }
        let under = self.height.saturating_sub(self.frame().exit.height + 1);
        if under > 0 && self.frames.len() > 1 {
            self.push(Op::Keep(under), 0, span);
        }
        let jump = self.push(Op::Jump(0), 0, span);
        self.frame().exit.jumps.push(jump);
    }
}
