//! Finds nesting that is too deep before the parser, which recurses, comes to it.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};

/// Blocks and brackets inside each other.
pub(super) const MOST_NESTED: usize = 24;
/// Operators in one expression, with those of the expressions that it is inside.
pub(super) const MOST_OPERATORS: usize = 64;

/// The byte at which a file goes past either limit.
pub(super) fn too_deep(text: &str) -> Option<usize> {
    use Symbol as S;
    let mut lexer = Lexer::new_lazy(text, LuaVersion::lua54());
    let mut operators = vec![0];
    while let Some(result) = lexer.process_next() {
        let (LexerResult::Ok(token) | LexerResult::Recovered(token, _)) = result else { continue };
        let TokenType::Symbol { symbol } = token.token_type() else { continue };
        let innermost = operators.len() - 1;
        match symbol {
            S::LeftParen | S::LeftBrace | S::LeftBracket | S::Function | S::If | S::Do | S::Repeat => operators.push(0),
            S::RightParen | S::RightBrace | S::RightBracket | S::End | S::Until => operators.truncate(innermost.max(1)),
            S::Comma | S::Equal | S::Semicolon | S::Then | S::Else | S::ElseIf | S::Local | S::Return | S::For => {
                operators[innermost] = 0;
            }
            S::Dot | S::Colon | S::True | S::False | S::Nil => {}
            _ => operators[innermost] += 1,
        }
        if operators.len() > MOST_NESTED + 1 || operators.iter().sum::<usize>() > MOST_OPERATORS {
            return Some(token.start_position().bytes());
        }
    }
    None
}
