//! Finds what is too deep or too long before the parser, which recurses and is slow, comes to it.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};

/// Blocks and brackets inside each other.
const MOST_NESTED: usize = 24;
/// Operators in one expression, with those of the expressions that it is inside.
const MOST_OPERATORS: usize = 64;
/// Keywords and marks, in all of a level's files.
const MOST_SYMBOLS: usize = 200_000;

/// The lexer panics on a backtick that is not in text or a comment, so it sees another character that Lua lacks.
pub(super) fn masked(text: &str) -> String {
    text.replace('`', "$")
}

/// The byte at which a file goes past a limit, and which. `symbols` counts those of the files so far.
pub(super) fn past_a_limit(text: &str, symbols: &mut usize) -> Option<(usize, String)> {
    use Symbol as S;
    let mut lexer = Lexer::new_lazy(&masked(text), LuaVersion::lua54());
    let mut operators = vec![0];
    while let Some(result) = lexer.process_next() {
        let (LexerResult::Ok(token) | LexerResult::Recovered(token, _)) = result else { continue };
        let TokenType::Symbol { symbol } = token.token_type() else { continue };
        *symbols += 1;
        let at = token.start_position().bytes();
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
            let limits = format!("{MOST_NESTED} blocks and brackets, or {MOST_OPERATORS} operators");
            return Some((at, format!("this is nested too deeply; the limit is {limits}")));
        } else if *symbols > MOST_SYMBOLS {
            return Some((
                at,
                format!("the level's Lua has more than {MOST_SYMBOLS} keywords and marks, which is the limit"),
            ));
        }
    }
    None
}
