//! Checks expressions and writes their code. Each leaves one value on the stack.

use tickwire_sim::internal::{Call, Op};

use super::coder::{Coder, Definition, Frame};
use super::syntax::{Expression, Form, Operator, Span, Word};
use super::types::{Sort, Type};

/// Where a name that needs no declaring is kept: `facts`, or a thing's `facts` or `skills`.
pub(super) struct Keeper<'e> {
    pub(super) owner: Option<&'e Expression>,
    pub(super) get: Call,
    pub(super) set: Call,
}

impl Coder<'_> {
    pub(super) fn expression(&mut self, expression: &Expression) -> Type {
        let height = self.height;
        let kind = self.nested(expression.span, |coder| coder.form(expression));
        // Whatever an error has left.
        self.height = height.saturating_add(1);
        kind.unwrap_or_else(|| self.types.add(Sort::Unknown))
    }

    /// An expression that must fit a type in a signature.
    pub(super) fn typed(&mut self, expression: &Expression, wanted: &'static str) -> Type {
        let kind = self.expression(expression);
        self.expect(kind, wanted, expression.span);
        kind
    }

    /// An expression whose value is kept.
    pub(super) fn value(&mut self, expression: &Expression) -> Type {
        let kind = self.expression(expression);
        if self.types.sort(kind) == Sort::Nothing {
            self.error(expression.span, "this call gives no value")
        } else {
            kind
        }
    }

    fn check_condition(&mut self, kind: Type, span: Span) {
        match self.types.sort(kind) {
            Sort::Number => {
                _ = self.error(span, "a number is no condition, since 0 is true in Lua; compare it, as in `n > 0`")
            }
            sort @ (Sort::Text | Sort::List(_) | Sort::Nothing) => {
                self.error(span, format_args!("expected true or false, but this is {}", sort.noun()));
            }
            _ => {}
        }
    }

    /// True or false, or an actor or a prop that may be nil.
    pub(super) fn condition(&mut self, expression: &Expression) -> Type {
        let kind = self.expression(expression);
        self.check_condition(kind, expression.span);
        kind
    }

    /// Has the top of the stack be true or false, when it is of one of some types.
    pub(super) fn make_flag(&mut self, kinds: &[Type], span: Span) -> Type {
        if kinds.iter().any(|&kind| self.types.sort(kind) != Sort::Flag) {
            self.operate(Call::Not, 1, span);
            self.operate(Call::Not, 1, span);
        }
        self.types.add(Sort::Flag)
    }

    /// A list, and the type of its items.
    pub(super) fn list(&mut self, expression: &Expression) -> (Type, Type) {
        let kind = self.expression(expression);
        let item = self.types.add(Sort::Unknown);
        let (list, sort) = (self.types.add(Sort::List(item)), self.types.sort(kind));
        if !self.types.join(kind, list) {
            self.error(expression.span, format_args!("expected a list, but this is {}", sort.noun()));
        }
        (list, item)
    }

    fn literal(&mut self, op: Op, sort: Sort, span: Span) -> Type {
        self.push(op, 1, span);
        self.types.add(sort)
    }

    fn form(&mut self, expression: &Expression) -> Type {
        let span = expression.span;
        if let Some(keeper) = self.keeper(expression) {
            let arguments = self.kept_name(&keeper, expression);
            self.call(keeper.get, &arguments, span);
            return self.types.add(Sort::Number);
        }
        match &expression.form {
            Form::Nil => self.literal(Op::Nil, Sort::Nil, span),
            Form::Flag(flag) => self.literal(Op::Flag(*flag), Sort::Flag, span),
            Form::Number(number) => self.literal(Op::Number(*number), Sort::Number, span),
            Form::Text(text) => self.text(Word { text: text.clone(), span }),
            Form::Name(name) => self.name(name, span),
            Form::List(items) => self.new_list(items, span),
            Form::Field(of, field) => self.field(expression, of, field),
            Form::Index(of, index) => {
                let (_, item) = self.list(of);
                self.typed(index, "number");
                let can_be_nil = self.types.sort(item).is_thing();
                self.operate(if can_be_nil { Call::ItemOrNil } else { Call::Item }, 2, span);
                item
            }
            Form::Call(function, arguments) => self.function_call(function, arguments, span),
            Form::Method(of, name, arguments) => self.method_call(of, name, arguments, span),
            // So that a change of sign is a change to a number.
            Form::Unary(Call::Negate, operand) if let Form::Number(number) = operand.form => {
                self.literal(Op::Number(-number), Sort::Number, span)
            }
            Form::Unary(call, operand) => self.unary(*call, operand, span),
            Form::Binary(Operator::Or, ..) => self.alternatives(expression),
            Form::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            Form::Function(function) => {
                self.error(function.span, "a function is no value; declare it at the top of the file, and call it")
            }
            Form::Refused => self.types.add(Sort::Unknown),
        }
    }

    fn new_list(&mut self, items: &[Expression], span: Span) -> Type {
        let item = self.types.add(Sort::Unknown);
        for each in items {
            let kind = self.value(each);
            self.join(item, kind, each.span);
        }
        self.push(Op::List(items.len() as u16), 0, span);
        self.types.add(Sort::List(item))
    }

    fn name(&mut self, name: &str, span: Span) -> Type {
        if let Some(local) = self.local(name) {
            let kind = local.kind;
            self.push(Op::Get(local.slot), 1, span);
            return kind;
        }
        match self.definition(name, span) {
            Some(Definition::Constant(value)) => self.constant(value, span),
            Some(Definition::Function(_)) => {
                self.error(span, format_args!("a function is no value; call it, as `{name}()`"))
            }
            None => self.unknown_name(name, span),
        }
    }

    /// A constant is written out at each use.
    pub(super) fn constant(&mut self, value: &Expression, used_at: Span) -> Type {
        if self.frames.iter().any(|frame| frame.of == value.span) {
            return self.error(used_at, "this constant is made of itself");
        }
        self.frames.push(Frame::new(value.span, self.height, false));
        let kind = self.value(value);
        self.frames.pop();
        let mut inner = kind;
        while let Sort::List(item) = self.types.sort(inner) {
            self.types.facts(std::mem::replace(&mut inner, item)).is_constant = true;
        }
        kind
    }

    fn unary(&mut self, call: Call, operand: &Expression, span: Span) -> Type {
        match call {
            Call::Not => _ = self.condition(operand),
            Call::Length => _ = self.list(operand),
            _ => _ = self.typed(operand, "number"),
        }
        self.operate(call, 1, span);
        self.types.add(if call == Call::Not { Sort::Flag } else { Sort::Number })
    }

    fn binary(&mut self, operator: Operator, left: &Expression, right: &Expression, span: Span) -> Type {
        let (call, is_opposite) = match operator {
            Operator::Arithmetic(call) | Operator::Order(call) => (call, false),
            Operator::Equal(is_opposite) => (Call::Equal, is_opposite),
            _ => {
                let kinds = self.both(left, right, span);
                self.check_condition(kinds[1], right.span);
                return self.make_flag(&kinds, span);
            }
        };
        if call == Call::Equal {
            self.compare(left, right, span);
        } else {
            self.typed(left, "number");
            self.typed(right, "number");
        }
        self.operate(call, 2, span);
        if is_opposite {
            self.operate(Call::Not, 1, span);
        }
        self.types.add(if matches!(operator, Operator::Arithmetic(_)) { Sort::Number } else { Sort::Flag })
    }

    fn compare(&mut self, left: &Expression, right: &Expression, span: Span) {
        let (a, b) = (self.value(left), self.value(right));
        let hint = match (self.types.sort(a), self.types.sort(b)) {
            (Sort::Text, Sort::Text) => return self.comparisons.push((a, b)),
            (Sort::Unknown, _) | (_, Sort::Unknown) | (Sort::List(_), Sort::List(_)) => return,
            (a, b) if a == b || (a.is_thing() && b.is_thing()) => return,
            (Sort::Text, sort) | (sort, Sort::Text) if sort.is_thing() => "; compare its `.kind` with the text",
            (Sort::Number, Sort::Nil) | (Sort::Nil, Sort::Number) => "; a fact that was never set is 0",
            _ => "",
        };
        let [a, b] = [a, b].map(|kind| self.types.sort(kind).noun());
        self.error(span, format_args!("this compares {a} with {b}, which are never equal{hint}"));
    }

    /// `left and right`, whose value is false, nil or that of `right`.
    fn both(&mut self, left: &Expression, right: &Expression, span: Span) -> [Type; 2] {
        let first = self.condition(left);
        let skip = self.push(Op::And(0), -1, span);
        let second = self.value(right);
        self.land(skip);
        [first, second]
    }

    /// A row of `or`. It is a condition, or else it chooses a value, as in `is_big and 10 or 1`.
    fn alternatives(&mut self, whole: &Expression) -> Type {
        let mut parts = vec![whole];
        while let Form::Binary(Operator::Or, left, right) = &parts[0].form {
            parts.splice(..1, [&**left, &**right]);
        }
        let mut kinds = Vec::new();
        let mut skips = Vec::new();
        let mut can_choose = true;
        for (at, part) in parts.iter().enumerate() {
            let is_last = at + 1 == parts.len();
            kinds.push(match &part.form {
                Form::Binary(Operator::And, left, right) if !is_last => self.both(left, right, part.span)[1],
                _ => {
                    let kind = self.value(part);
                    can_choose &= is_last || self.types.sort(kind).is_thing();
                    kind
                }
            });
            skips.extend((!is_last).then(|| self.push(Op::Or(0), -1, whole.span)));
        }
        for skip in skips {
            self.land(skip);
        }
        let is_choice = can_choose && kinds.iter().all(|&kind| self.types.sort(kind) != Sort::Flag);
        for (&kind, part) in kinds.iter().zip(parts) {
            if is_choice { self.join(kinds[0], kind, part.span) } else { self.check_condition(kind, part.span) }
        }
        if is_choice { kinds[0] } else { self.make_flag(&kinds, whole.span) }
    }

    /// For `facts.name`, `thing.facts.name` or `actor.skills.name`, or the same with `[text]`.
    pub(super) fn keeper<'e>(&self, expression: &'e Expression) -> Option<Keeper<'e>> {
        let (Form::Field(of, _) | Form::Index(of, _)) = &expression.form else { return None };
        let (owner, get, set) = match &of.form {
            Form::Name(name) if name == "facts" && !self.is_own(name, of.span) => (None, Call::Fact, Call::SetFact),
            Form::Field(owner, field) if field.text == "facts" => (Some(&**owner), Call::OwnFact, Call::SetOwnFact),
            Form::Field(owner, field) if field.text == "skills" => (Some(&**owner), Call::Skill, Call::SetSkill),
            _ => return None,
        };
        Some(Keeper { owner, get, set })
    }

    /// Pushes the owner, if there is one, and the name.
    pub(super) fn kept_name(&mut self, keeper: &Keeper<'_>, expression: &Expression) -> Vec<Type> {
        let (of, noun) = if keeper.get == Call::Skill { ("actor", "skill") } else { ("thing", "word") };
        let mut arguments = Vec::from_iter(keeper.owner.map(|owner| self.typed(owner, of)));
        arguments.extend(match &expression.form {
            Form::Field(_, name) => Some(self.id(name.clone(), noun)),
            Form::Index(_, name) => Some(self.typed(name, noun)),
            _ => None,
        });
        arguments
    }
}
