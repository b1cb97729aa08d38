//! From text to a tree. What is Lua but no part of the language is refused by name, with what to write instead.

use full_moon::ast::{self, BinOp, UnOp};
use full_moon::node::Node;
use full_moon::tokenizer::{
    Lexer, LexerResult, StringLiteralQuoteType, Symbol, TokenReference, TokenType, TokenizerError,
};
use full_moon::{LuaVersion, parse_fallible};
use tickwire_sim::internal::Call;

use super::Problems;
use super::nesting::masked;
use super::syntax::{Block, Expression, Form, Function, Operator, Span, Statement, Step, Word};
use crate::files::unicode::nfc;

/// Fields, indexes and calls in a row.
const MOST_SUFFIXES: usize = 8;

/// What other languages write, and what Lua does.
const HABITS: [(&str, &str); 4] = [
    ("!=", "Lua writes `~=`"),
    ("+= -= *= ++", "Lua writes `n = n + 1`"),
    ("&& ||", "Lua writes `and` and `or`"),
    ("// /*", "a comment in Lua begins with `--`"),
];

/// `None` if it is not Lua. It must be within the limits on nesting.
pub(super) fn read(text: &str, file: u32, problems: &mut Problems) -> Option<Block> {
    let span = |start: usize, end: usize| Span { file, start: start as u32, end: end as u32 };
    let parsed = match first_bad_token(&masked(text)) {
        Some(error) => Err(full_moon::Error::TokenizerError(error)),
        // The parser's later errors are mostly echoes of its first.
        None => parse_fallible(text, LuaVersion::lua54()).into_result().map_err(|mut errors| errors.swap_remove(0)),
    };
    let parsed = parsed.map_err(|error| {
        let (start, end) = error.range();
        let (mut start, mut end) = (start.bytes(), end.bytes());
        // The parser blames what comes before another language's comment.
        let after = text.get(end..).unwrap_or_default().trim_start_matches([';', ' ', '\t', '\n']);
        if after.starts_with("//") || after.starts_with("/*") {
            (start, end) = (text.len() - after.len(), text.len() - after.len() + 2);
        }
        let from = text.get(..start).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
        let line = text[from..].lines().next().unwrap_or_default();
        let habit = HABITS.iter().find(|(marks, _)| marks.split(' ').any(|mark| line.contains(mark)));
        let hint = habit.map(|(_, instead)| format!("; {instead}")).unwrap_or_default();
        let is_backtick = text.as_bytes().get(start) == Some(&b'`');
        let message = if is_backtick { "Lua writes text in \"quotes\"".into() } else { error.error_message() };
        problems.syntax_error(span(start, end), &format!("{message}{hint}"));
    });
    Some(Reader { file, problems }.block(parsed.ok()?.nodes()))
}

fn first_bad_token(text: &str) -> Option<TokenizerError> {
    let mut lexer = Lexer::new_lazy(text, LuaVersion::lua54());
    std::iter::from_fn(|| lexer.process_next()).find_map(|token| match token {
        LexerResult::Ok(_) => None,
        LexerResult::Fatal(errors) | LexerResult::Recovered(_, errors) => errors.into_iter().next(),
    })
}

struct Reader<'a> {
    file: u32,
    problems: &'a mut Problems,
}

fn unescaped(literal: &str) -> Option<String> {
    let mut letters = literal.chars();
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        text.push(match (letter, (letter == '\\').then(|| letters.next())) {
            (_, None) => letter,
            (_, Some(Some('n'))) => '\n',
            (_, Some(Some(mark @ ('\\' | '"' | '\'')))) => mark,
            _ => return None,
        });
    }
    Some(text)
}

impl Reader<'_> {
    fn span(&self, node: &impl Node) -> Span {
        let (start, end) = node.range().map_or((0, 0), |(start, end)| (start.bytes() as u32, end.bytes() as u32));
        Span { file: self.file, start, end }
    }

    fn word(&self, token: &TokenReference) -> Word {
        Word { text: token.token().to_string(), span: self.span(token) }
    }

    fn refuse(&mut self, node: &impl Node, message: &str) -> Form {
        self.problems.error(self.span(node), message);
        Form::Refused
    }

    fn block(&mut self, block: &ast::Block) -> Block {
        let mut statements: Block =
            block.stmts().map(|it| Statement { step: self.statement(it), span: self.span(it) }).collect();
        statements.extend(block.last_stmt().map(|last| {
            let step = match last {
                ast::LastStmt::Return(it) => Step::Return(self.all(it.returns())),
                _ => Step::Break,
            };
            Statement { step, span: self.span(last) }
        }));
        statements
    }

    fn all<'e>(&mut self, expressions: impl IntoIterator<Item = &'e ast::Expression>) -> Vec<Expression> {
        expressions.into_iter().map(|expression| self.expression(expression)).collect()
    }

    fn function(&mut self, first: &TokenReference, body: &ast::FunctionBody) -> Function {
        let mut parameters = Vec::new();
        for parameter in body.parameters() {
            match parameter {
                ast::Parameter::Name(name) => parameters.push(self.word(name)),
                _ => _ = self.refuse(parameter, "there is no `...`; name each parameter"),
            }
        }
        Function { parameters, body: self.block(body.block()), span: self.span(first) }
    }

    fn conditional(&mut self, it: &ast::If) -> Step {
        let others = it.else_if().into_iter().flatten().map(|other| (other.condition(), other.block()));
        let arms = [(it.condition(), it.block())].into_iter().chain(others);
        let arms = arms.map(|(condition, block)| (self.expression(condition), self.block(block))).collect();
        Step::If(arms, it.else_block().map(|block| self.block(block)).unwrap_or_default())
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Step {
        use ast::Stmt;
        let refusal = match statement {
            Stmt::Assignment(it) => {
                let target = |var| Expression { form: self.variable(var), span: self.span(var) };
                return Step::Assign(it.variables().iter().map(target).collect(), self.all(it.expressions()));
            }
            Stmt::LocalAssignment(it) => {
                return Step::Local(
                    it.names().iter().map(|name| self.word(name)).collect(),
                    self.all(it.expressions()),
                );
            }
            Stmt::FunctionCall(it) => {
                return Step::Call(Expression { form: self.chain(it.prefix(), it.suffixes()), span: self.span(it) });
            }
            Stmt::Do(it) => return Step::Do(self.block(it.block())),
            Stmt::If(it) => return self.conditional(it),
            Stmt::NumericFor(it) => {
                let bounds = self.all([it.start(), it.end()].into_iter().chain(it.step()));
                return Step::Count(self.word(it.index_variable()), bounds, self.block(it.block()));
            }
            Stmt::GenericFor(it) if it.expressions().len() == 1 => {
                let names = it.names().iter().map(|name| self.word(name)).collect();
                return Step::Each(names, self.all(it.expressions()).remove(0), self.block(it.block()));
            }
            Stmt::LocalFunction(it) => {
                let function = self.function(it.function_token(), it.body());
                return Step::Function { name: self.word(it.name()), is_local: true, function };
            }
            Stmt::FunctionDeclaration(it) => match (&Vec::from_iter(it.name().names())[..], it.name().method_name()) {
                (&[name], None) => {
                    let function = self.function(it.function_token(), it.body());
                    return Step::Function { name: self.word(name), is_local: false, function };
                }
                _ => "a function cannot be put in a table; give it a plain name",
            },
            Stmt::GenericFor(_) => "go through a list with `for index, item in ipairs(list)`",
            Stmt::While(_) => {
                "there is no `while`; use `for i = 1, most` with `break`, or `on.every` to go on for ever"
            }
            Stmt::Repeat(_) => "there is no `repeat`; use `for i = 1, most` with `break`",
            _ => "there is no `goto`; use `if`, `break` or `return`",
        };
        self.refuse(statement, refusal);
        Step::Refused
    }

    fn variable(&mut self, variable: &ast::Var) -> Form {
        match variable {
            ast::Var::Expression(it) => self.chain(it.prefix(), it.suffixes()),
            ast::Var::Name(name) => Form::Name(self.word(name).text),
            _ => self.refuse(variable, "this is no part of the language"),
        }
    }

    fn arguments(&mut self, arguments: &ast::FunctionArgs) -> Vec<Expression> {
        let form = match arguments {
            ast::FunctionArgs::Parentheses { arguments, .. } => return self.all(arguments),
            ast::FunctionArgs::String(text) => self.literal(text),
            ast::FunctionArgs::TableConstructor(list) => self.list(list),
            _ => self.refuse(arguments, "this is no part of the language"),
        };
        vec![Expression { form, span: self.span(arguments) }]
    }

    fn chain<'s>(&mut self, prefix: &ast::Prefix, suffixes: impl Iterator<Item = &'s ast::Suffix>) -> Form {
        let mut span = self.span(prefix);
        let mut form = match prefix {
            ast::Prefix::Expression(inner) => self.expression(inner).form,
            ast::Prefix::Name(name) => Form::Name(self.word(name).text),
            _ => self.refuse(prefix, "this is no part of the language"),
        };
        for (count, suffix) in suffixes.enumerate() {
            let of = Box::new(Expression { form, span });
            form = match suffix {
                _ if count == MOST_SUFFIXES => return self.refuse(suffix, "this chain is too long; use a local"),
                ast::Suffix::Index(ast::Index::Dot { name, .. }) => Form::Field(of, self.word(name)),
                ast::Suffix::Index(ast::Index::Brackets { expression, .. }) => {
                    Form::Index(of, Box::new(self.expression(expression)))
                }
                ast::Suffix::Call(ast::Call::AnonymousCall(arguments)) => Form::Call(of, self.arguments(arguments)),
                ast::Suffix::Call(ast::Call::MethodCall(it)) => {
                    Form::Method(of, self.word(it.name()), self.arguments(it.args()))
                }
                _ => self.refuse(suffix, "this is no part of the language"),
            };
            span.end = self.span(suffix).end;
        }
        form
    }

    fn list(&mut self, table: &ast::TableConstructor) -> Form {
        let mut items = Vec::new();
        for field in table.fields() {
            match field {
                ast::Field::NoKey(item) => items.push(self.expression(item)),
                _ => return self.refuse(field, "a table cannot have keys; use a list such as {1, 2}, or facts"),
            }
        }
        Form::List(items)
    }

    fn literal(&mut self, token: &TokenReference) -> Form {
        match token.token_type() {
            TokenType::Number { text } => text
                .parse()
                .map(Form::Number)
                .unwrap_or_else(|_| self.refuse(token, "expected a decimal number, no greater than 2147483647")),
            TokenType::StringLiteral { literal, quote_type: StringLiteralQuoteType::Brackets, .. } => {
                Form::Text(nfc(literal.strip_prefix('\n').unwrap_or(literal)))
            }
            TokenType::StringLiteral { literal, .. } => unescaped(literal)
                .map(|text| Form::Text(nfc(&text)))
                .unwrap_or_else(|| self.refuse(token, r#"the only escapes are \n, \\, \" and \'"#)),
            TokenType::Symbol { symbol: Symbol::Nil } => Form::Nil,
            TokenType::Symbol { symbol: symbol @ (Symbol::True | Symbol::False) } => {
                Form::Flag(*symbol == Symbol::True)
            }
            _ => self.refuse(token, "there is no `...`; name each parameter"),
        }
    }

    fn binary(&mut self, operator: &BinOp, left: &ast::Expression, right: &ast::Expression) -> Form {
        let (left, right) = (Box::new(self.expression(left)), Box::new(self.expression(right)));
        let known = match operator {
            BinOp::Plus(_) => Operator::Arithmetic(Call::Add),
            BinOp::Minus(_) => Operator::Arithmetic(Call::Subtract),
            BinOp::Star(_) => Operator::Arithmetic(Call::Multiply),
            BinOp::Slash(_) => Operator::Arithmetic(Call::Divide),
            BinOp::DoubleSlash(_) => Operator::Arithmetic(Call::Quotient),
            BinOp::Percent(_) => Operator::Arithmetic(Call::Remainder),
            BinOp::LessThan(_) => Operator::Order(Call::Less),
            BinOp::LessThanEqual(_) => Operator::Order(Call::AtMost),
            BinOp::GreaterThan(_) => Operator::Order(Call::Greater),
            BinOp::GreaterThanEqual(_) => Operator::Order(Call::AtLeast),
            BinOp::TwoEqual(_) => Operator::Equal(false),
            BinOp::TildeEqual(_) => Operator::Equal(true),
            BinOp::And(_) => Operator::And,
            BinOp::Or(_) => Operator::Or,
            BinOp::Caret(_) => return self.refuse(operator, "there is no `^`; multiply, or use `math.sqrt`"),
            BinOp::TwoDots(_) => {
                return self.refuse(operator, "there is no `..`; list the whole ids, or give `emit` several values");
            }
            _ => return self.refuse(operator, "there are no bitwise operators; use `//` and `%`"),
        };
        Form::Binary(known, left, right)
    }

    fn expression(&mut self, expression: &ast::Expression) -> Expression {
        use ast::Expression as E;
        let form = match expression {
            E::BinaryOperator { lhs, binop, rhs } => self.binary(binop, lhs, rhs),
            E::Parentheses { expression, .. } => self.expression(expression).form,
            E::UnaryOperator { unop, expression } => {
                let operand = Box::new(self.expression(expression));
                match unop {
                    UnOp::Minus(_) => Form::Unary(Call::Negate, operand),
                    UnOp::Not(_) => Form::Unary(Call::Not, operand),
                    UnOp::Hash(_) => Form::Unary(Call::Length, operand),
                    _ => {
                        self.refuse(unop, "there are no bitwise operators; for the opposite of a condition, use `not`")
                    }
                }
            }
            E::Function(it) => Form::Function(self.function(it.function_token(), it.body())),
            E::FunctionCall(it) => self.chain(it.prefix(), it.suffixes()),
            E::TableConstructor(it) => self.list(it),
            E::Number(token) | E::String(token) | E::Symbol(token) => self.literal(token),
            E::Var(it) => self.variable(it),
            _ => self.refuse(expression, "this is no part of the language"),
        };
        Expression { form, span: self.span(expression) }
    }
}
