//! One handler's code as it is written out, with the locals that are in scope and the height of the stack.

use std::collections::BTreeMap;
use std::fmt::Display;

use tickwire_sim::Id;
use tickwire_sim::internal::{Call, Op};
use tickwire_sim::limits::HANDLER_CODE;

use super::Problems;
use super::syntax::{Expression, Function, Span, Word};
use super::types::{Sort, Type, Types};

/// Steps in all of a level's handlers.
const MOST_CODE: usize = 1 << 18;
/// Expressions, blocks and calls of functions inside each other.
const MOST_DEPTH: usize = 128;
const MOST_TEXT_BYTES: usize = 256;

/// What a name at the top of a file stands for.
#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    Constant(&'a Expression),
    Function(&'a Function),
}

/// By the file that a name is local to, if it is.
pub(super) type Definitions<'a> = BTreeMap<(Option<u32>, &'a str), Definition<'a>>;

pub(super) struct Local {
    pub(super) name: String,
    pub(super) slot: u16,
    pub(super) kind: Type,
}

/// A place that `return` or `break` leaves for.
pub(super) struct Exit {
    /// The height of the stack there, without any result.
    pub(super) height: u16,
    pub(super) jumps: Vec<usize>,
}

/// The handler, or a function that is being written out in it.
pub(super) struct Frame {
    pub(super) locals: Vec<Local>,
    pub(super) exit: Exit,
    pub(super) loops: Vec<Exit>,
    pub(super) result: Option<Type>,
    /// It returns a gate's answer and reason.
    pub(super) answers: bool,
    /// Where its function or its constant is written.
    pub(super) of: Span,
}

impl Frame {
    pub(super) const fn new(of: Span, height: u16, answers: bool) -> Self {
        let exit = Exit { height, jumps: Vec::new() };
        Self { locals: Vec::new(), exit, loops: Vec::new(), result: None, answers, of }
    }
}

/// A call that the checks of the whole level should know of, with the types of its arguments.
pub(super) struct Use {
    pub(super) call: Call,
    pub(super) arguments: Vec<Type>,
}

pub(super) struct Coder<'a> {
    pub(super) definitions: &'a Definitions<'a>,
    pub(super) problems: &'a mut Problems,
    pub(super) types: Types,
    pub(super) uses: Vec<Use>,
    /// Pairs of texts that are compared.
    pub(super) comparisons: Vec<(Type, Type)>,
    /// The functions that have been written out.
    pub(super) called: Vec<Span>,
    pub(super) code: Vec<(Op, Span)>,
    pub(super) frames: Vec<Frame>,
    pub(super) height: u16,
    /// The handler may only read.
    pub(super) is_gate: bool,
    depth: usize,
    /// Steps written and parts visited, in all handlers.
    work: usize,
}

impl<'a> Coder<'a> {
    pub(super) fn new(definitions: &'a Definitions<'a>, problems: &'a mut Problems) -> Self {
        let (types, uses, comparisons, called, code, frames) = Default::default();
        let (height, is_gate, depth, work) = Default::default();
        Self { definitions, problems, types, uses, comparisons, called, code, frames, height, is_gate, depth, work }
    }

    /// Reports an error, and gives a type that causes no more.
    pub(super) fn error(&mut self, span: Span, message: impl Display) -> Type {
        self.problems.error(span, message);
        self.types.add(Sort::Unknown)
    }

    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a handler has begun")
    }

    /// Does some work that may come back here, unless the code has grown past a limit.
    pub(super) fn nested<R>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        self.work += 1;
        let handler = self.frames.first().map_or(span, |frame| frame.of);
        if self.work > 2 * MOST_CODE || self.code.len() > HANDLER_CODE - MOST_DEPTH * 16 {
            let limits = format!("{HANDLER_CODE} steps in a handler and {MOST_CODE} in all");
            let message = format_args!("with its functions written out, the code is too long; the limit is {limits}");
            self.problems.error(handler, message);
            return None;
        } else if self.depth == MOST_DEPTH {
            self.problems.error(span, "with its functions written out, this is nested too deeply");
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// Adds a step, which changes the height of the stack by so much if it does not jump. Gives its place.
    pub(super) fn push(&mut self, op: Op, rise: i32, span: Span) -> usize {
        self.work += 1;
        self.code.push((op, span));
        self.height = (i32::from(self.height) + rise).clamp(0, u16::MAX.into()) as u16;
        self.code.len() - 1
    }

    pub(super) fn call(&mut self, call: Call, arguments: &[Type], span: Span) {
        if call.changes_world() && self.is_gate {
            self.error(span, "a `can` function only reads; change the world in an `on` handler");
        }
        if call >= Call::Fact {
            self.uses.push(Use { call, arguments: arguments.into() });
        }
        self.operate(call, arguments.len(), span);
    }

    pub(super) fn operate(&mut self, call: Call, count: usize, span: Span) {
        self.push(Op::Call(call, count as u8), 1 - count as i32, span);
    }

    /// Has a jump come to the next step.
    pub(super) fn land(&mut self, jump: usize) {
        let here = self.code.len() as u16;
        if let Op::Jump(to) | Op::Unless(to) | Op::And(to) | Op::Or(to) | Op::Count(to) | Op::Each(to) =
            &mut self.code[jump].0
        {
            *to = here;
        }
    }

    pub(super) fn drop_to(&mut self, height: u16, span: Span) {
        if self.height > height {
            self.push(Op::Drop(self.height - height), 0, span);
        }
        self.height = height;
    }

    pub(super) fn text(&mut self, word: Word) -> Type {
        if word.text.len() > MOST_TEXT_BYTES {
            self.error(word.span, format_args!("this text is too long; the limit is {MOST_TEXT_BYTES} bytes"));
        } else if word.text.trim_ascii().is_empty() {
            self.error(word.span, "text cannot be empty; write a word such as \"none\"");
        }
        self.push(Op::Text(Id::from(&*word.text)), 1, word.span);
        let kind = self.types.add(Sort::Text);
        self.types.facts(kind).literals.push(word);
        kind
    }

    /// Text that must be the id of a noun.
    pub(super) fn id(&mut self, word: Word, noun: &'static str) -> Type {
        let span = word.span;
        let kind = self.text(word);
        self.types.facts(kind).needs.push((noun, span));
        kind
    }

    /// A new type, from its name in a signature.
    pub(super) fn type_named(&mut self, name: &'static str) -> Type {
        let sort = match name {
            "number" => Sort::Number,
            "boolean" => Sort::Flag,
            "actor" => Sort::Actor,
            "prop" => Sort::Prop,
            "actors" => Sort::List(self.types.add(Sort::Actor)),
            "props" => Sort::List(self.types.add(Sort::Prop)),
            _ => Sort::Text,
        };
        let kind = self.types.add(sort);
        self.types.facts(kind).sources.extend((sort == Sort::Text).then_some(name));
        kind
    }

    /// Reports a value that does not fit a type in a signature.
    pub(super) fn expect(&mut self, kind: Type, wanted: &'static str, span: Span) {
        let sort = self.types.sort(kind);
        let (fits, noun) = match (wanted, sort) {
            ("any", _) => (!matches!(sort, Sort::List(_) | Sort::Nothing), "a single value"),
            ("thing" | "place", Sort::Actor | Sort::Prop | Sort::Nil | Sort::Unknown) => (true, ""),
            ("prop" | "template", Sort::Prop) => (true, ""),
            ("number" | "actor", _) => {
                let own = self.type_named(wanted);
                (self.types.join(kind, own), self.types.sort(own).noun())
            }
            ("prop" | "template", Sort::Nil | Sort::Unknown) => (true, ""),
            _ => {
                let own = self.types.add(Sort::Text);
                let (need, noun) = match wanted {
                    "thing" => ("prop", "an actor, a prop or a prop's id"),
                    "place" => ("room", "an actor, a prop or a room's id"),
                    "prop" | "template" => (wanted, "a prop or its id"),
                    _ => (wanted, "text in quotes"),
                };
                self.types.facts(own).needs.push((need, span));
                (self.types.join(kind, own), noun)
            }
        };
        if !fits {
            self.error(span, format_args!("expected {noun}, but this is {}", sort.noun()));
        }
    }

    /// Reports a value that cannot go where others of a type do.
    pub(super) fn join(&mut self, held: Type, new: Type, span: Span) {
        let sorts = [held, new].map(|kind| self.types.sort(kind));
        if sorts[1] == Sort::Nothing || !self.types.join(held, new) {
            let [held, new] = sorts.map(Sort::noun);
            let new = if held == new { "another sort of list" } else { new };
            self.error(span, format_args!("expected {held} as before, but this is {new}; a value keeps its type"));
        }
    }

    pub(super) fn local(&self, name: &str) -> Option<&Local> {
        self.frames.last()?.locals.iter().rev().find(|local| local.name == name)
    }

    /// Names a value that is so far under the top of the stack.
    pub(super) fn declare(&mut self, name: &Word, kind: Type, under: usize) {
        let slot = self.height.saturating_sub(under as u16 + 1);
        self.frame().locals.push(Local { name: name.text.clone(), slot, kind });
    }

    pub(super) fn definition(&self, name: &str, at: Span) -> Option<Definition<'a>> {
        let find = |file| self.definitions.range((file, name)..).next().filter(|(key, _)| **key == (file, name));
        find(Some(at.file)).or_else(|| find(None)).map(|(_, &definition)| definition)
    }

    /// Whether a name is the script's own, and so hides any that is built in.
    pub(super) fn is_own(&self, name: &str, at: Span) -> bool {
        self.local(name).is_some() || self.definition(name, at).is_some()
    }
}
