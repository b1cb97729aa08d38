//! The top of a file: constants, functions and hooks. Nothing there runs.

use tickwire_sim::internal::{Call, Handler, Occasion, did_you_mean};
use tickwire_sim::limits::HANDLERS;
use tickwire_sim::{Fx, Id};

use super::Problems;
use super::coder::{Coder, Definition, Definitions};
use super::library::{HOOKS, Hook};
use super::syntax::{Block, Expression, Form, Function, Operator, Span, Statement, Step, Word};

/// A handler, with where it and each of its steps are written.
pub(super) struct Located {
    pub(super) handler: Handler,
    pub(super) span: Span,
    pub(super) steps: Vec<Span>,
    /// What it is for, as that is written.
    pub(super) of: Vec<Word>,
}

/// The first part of an expression that a constant cannot have.
fn impure(expression: &Expression) -> Option<Span> {
    match &expression.form {
        Form::List(items) => items.iter().find_map(impure),
        Form::Unary(_, operand) => impure(operand),
        Form::Binary(_, left, right) => impure(left).or_else(|| impure(right)),
        Form::Field(..) | Form::Index(..) | Form::Call(..) | Form::Method(..) => Some(expression.span),
        _ => None,
    }
}

pub(super) fn definitions<'a>(files: &'a [Block], problems: &mut Problems) -> Definitions<'a> {
    let mut all = Definitions::new();
    for Statement { step, span } in files.iter().flatten() {
        let own = Some(span.file);
        let found: Vec<(Option<u32>, &Word, Definition<'_>)> = match step {
            Step::Function { name, is_local, function } => {
                vec![(own.filter(|_| *is_local), name, Definition::Function(function))]
            }
            Step::Local(names, values) if names.len() == values.len() => {
                let define = |(name, value): (&'a Word, &'a Expression)| match &value.form {
                    Form::Function(function) => (own, name, Definition::Function(function)),
                    _ => (own, name, Definition::Constant(value)),
                };
                names.iter().zip(values).map(define).collect()
            }
            Step::Call(_) | Step::Refused => continue,
            _ => {
                let message = "the top of a file has only hooks, functions and constants such as `local most = 3`; \
                    put this in `on.start`, and keep what changes in `facts`";
                problems.error(*span, message);
                continue;
            }
        };
        for (file, name, definition) in found {
            if let Definition::Constant(value) = definition
                && let Some(span) = impure(value)
            {
                problems.error(span, "a constant is made of numbers, text and lists; do this in a function");
            }
            if all.insert((file, &*name.text), definition).is_some() {
                problems.error(name.span, format_args!("`{}` is defined twice", name.text));
            }
        }
    }
    all
}

/// Constants can be made of so many others, one inside the next.
const MOST_NESTED: u32 = 8;

impl<'a> Coder<'a> {
    fn resolved<'e>(&self, mut expression: &'e Expression) -> &'e Expression
    where
        'a: 'e,
    {
        for _ in 0..MOST_NESTED {
            let Form::Name(name) = &expression.form else { break };
            let Some(Definition::Constant(value)) = self.definition(name, expression.span) else { break };
            expression = value;
        }
        expression
    }

    fn seconds(&self, expression: &Expression, depth: u32) -> Option<Fx> {
        match &self.resolved(expression).form {
            Form::Number(number) => Some(*number),
            Form::Binary(Operator::Arithmetic(call), left, right) if depth < MOST_NESTED => {
                let (left, right) = (self.seconds(left, depth + 1)?, self.seconds(right, depth + 1)?);
                match call {
                    Call::Add => Some(left + right),
                    Call::Subtract => Some(left - right),
                    Call::Multiply => Some(left * right),
                    _ => (*call == Call::Divide && right != Fx::ZERO).then(|| left / right),
                }
            }
            _ => None,
        }
    }

    fn words(&mut self, expression: &Expression, noun: &'static str) -> Vec<Word> {
        let parts = match &self.resolved(expression).form {
            Form::List(items) if !items.is_empty() && noun != "label" => &items[..],
            _ => std::slice::from_ref(expression),
        };
        let mut words = Vec::new();
        for part in parts {
            match self.resolved(part) {
                Expression { form: Form::Text(text), span } => words.push(Word { text: text.clone(), span: *span }),
                Expression { form: Form::Refused, .. } => {}
                _ => _ = self.error(part.span, "expected an id in quotes, or a list of them"),
            }
        }
        for word in &words {
            self.id(word.clone(), noun);
        }
        words
    }

    fn hook(&mut self, hook: &Hook, arguments: &[Expression], span: Span) -> Option<Located> {
        let signature = hook.signature;
        let counts = signature.parameters().filter(|it| !it.is_optional).count()..=signature.parameters().count();
        let parts = arguments.split_last().filter(|(_, before)| counts.contains(&before.len()));
        let function = parts.and_then(|(last, _)| match &last.form {
            Form::Function(function) => Some(function),
            _ => self.own_function(last),
        });
        let Some(((_, before), function)) = parts.zip(function) else {
            let before: String = signature.parameters().map(|it| format!("{}, ", it.name)).collect();
            let given: Vec<_> = hook.handler.parameters().map(|it| it.name).collect();
            self.error(
                span,
                format_args!("write `{}({before}function({}) ... end)`", signature.name(), given.join(", ")),
            );
            return None;
        };
        let mut handler = Handler { on: hook.on, of: Vec::new(), text: None, number: None, takes: 0, code: Vec::new() };
        let mut of = Vec::new();
        for (argument, parameter) in before.iter().zip(signature.parameters()) {
            match parameter.kind {
                "number" => {
                    handler.number = self.seconds(argument, 0).filter(|&seconds| seconds > Fx::ZERO);
                    if handler.number.is_none() {
                        self.error(argument.span, "expected a fixed number of seconds, above zero");
                    }
                }
                "label" => handler.text = self.words(argument, "label").pop().map(|word| word.text),
                noun => of = self.words(argument, noun),
            }
        }
        handler.of = of.iter().map(|word| Id::from(&*word.text)).collect();
        self.handler_body(hook, function, &mut handler);
        Some(self.finish(handler, of, span))
    }

    fn handler_body(&mut self, hook: &Hook, function: &Function, handler: &mut Handler) {
        let given: Vec<_> = hook.handler.parameters().collect();
        let mut kinds: Vec<_> = given.iter().map(|parameter| self.type_named(parameter.kind)).collect();
        let takes = function.parameters.len();
        if let Some(extra) = function.parameters.get(given.len()) {
            let names = Vec::from_iter(given.iter().map(|it| it.name)).join(", ");
            let unknown = self.error(extra.span, format_args!("this hook's function is given only ({names})"));
            kinds.resize(takes, unknown);
        }
        handler.takes = takes as u8;
        if hook.on == Occasion::Command {
            handler.number = Some(Fx::int(takes.saturating_sub(1) as i32));
        }
        self.code.clear();
        self.called.push(function.span);
        self.height = takes as u16;
        self.is_gate = hook.on >= Occasion::CanUse;
        self.body(function, &kinds[..takes], self.is_gate);
    }

    pub(super) fn finish(&mut self, mut handler: Handler, of: Vec<Word>, span: Span) -> Located {
        let steps;
        (handler.code, steps) = std::mem::take(&mut self.code).into_iter().unzip();
        Located { handler, span, steps, of }
    }

    /// In the order of the files, and then as written.
    pub(super) fn handlers(&mut self, files: &[Block]) -> Vec<Located> {
        let mut handlers = Vec::new();
        for Statement { step, span } in files.iter().flatten() {
            let Step::Call(call) = step else { continue };
            let (name, arguments) = match &call.form {
                Form::Call(function, arguments) => (function.path().map(|(_, path)| path), &arguments[..]),
                _ => (None, &[][..]),
            };
            let name = name.unwrap_or_default();
            match HOOKS.iter().find(|hook| hook.signature.name() == name) {
                // The goal is a handler too.
                Some(_) if handlers.len() + 1 == HANDLERS => {
                    self.error(*span, format_args!("a level can have {} handlers", HANDLERS - 1));
                    break;
                }
                Some(hook) => handlers.extend(self.hook(hook, arguments, *span)),
                None if name.starts_with("on.") || name.starts_with("can.") => {
                    let hint = did_you_mean(&name, HOOKS.iter().map(|hook| hook.signature.name()));
                    self.error(*span, format_args!("there is no hook `{name}`{hint}"));
                }
                None => {
                    _ = self
                        .error(*span, "nothing runs at the top of a file; put this in `on.start(function() ... end)`")
                }
            }
        }
        self.called.sort();
        for (&(_, name), definition) in self.definitions {
            if let Definition::Function(function) = definition
                && self.called.binary_search(&function.span).is_err()
            {
                self.problems.warn(function.span, format_args!("nothing calls `{name}`, so it has not been checked"));
            }
        }
        handlers
    }
}
