//! The part of Lua that a level can use, as a tree.

use std::ops::Range;

use tickwire_sim::Fx;
use tickwire_sim::internal::Call;

/// Some bytes of one of the level's files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub(crate) file: u32,
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    pub(crate) const fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone)]
pub(super) struct Word {
    pub(super) text: String,
    pub(super) span: Span,
}

pub(super) struct Expression {
    pub(super) form: Form,
    pub(super) span: Span,
}

pub(super) enum Form {
    Nil,
    Flag(bool),
    Number(Fx),
    Text(String),
    Name(String),
    List(Vec<Expression>),
    Field(Box<Expression>, Word),
    Index(Box<Expression>, Box<Expression>),
    Call(Box<Expression>, Vec<Expression>),
    Method(Box<Expression>, Word, Vec<Expression>),
    Unary(Call, Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
    Function(Function),
    /// What has been reported as no part of the language.
    Refused,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operator {
    Arithmetic(Call),
    Order(Call),
    /// With whether its answer is turned round.
    Equal(bool),
    And,
    Or,
}

pub(super) struct Function {
    pub(super) parameters: Vec<Word>,
    pub(super) body: Block,
    /// Its first word.
    pub(super) span: Span,
}

pub(super) type Block = Vec<Statement>;

pub(super) struct Statement {
    pub(super) step: Step,
    pub(super) span: Span,
}

pub(super) enum Step {
    Local(Vec<Word>, Vec<Expression>),
    Assign(Vec<Expression>, Vec<Expression>),
    Call(Expression),
    Do(Block),
    If(Vec<(Expression, Block)>, Block),
    /// `for name = first, last, step`.
    Count(Word, Vec<Expression>, Block),
    /// `for names in list`.
    Each(Vec<Word>, Expression, Block),
    Function {
        name: Word,
        is_local: bool,
        function: Function,
    },
    Return(Vec<Expression>),
    Break,
    Refused,
}

impl Expression {
    /// A name, or a name and a field such as `math.floor`, with the name apart.
    pub(super) fn path(&self) -> Option<(&str, String)> {
        match &self.form {
            Form::Name(name) => Some((name, name.clone())),
            Form::Field(of, field) => match &of.form {
                Form::Name(name) => Some((name, format!("{name}.{}", field.text))),
                _ => None,
            },
            _ => None,
        }
    }
}
