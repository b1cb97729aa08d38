//! Compiles a level's Lua files and its goal to the form that `tickwire-sim` runs.
//!
//! Each file is read to a tree, each handler is checked and written out with its functions, and then every text is checked
//! against its uses. All that is wrong is reported at once.

mod calls;
mod coder;
mod definitions;
mod expressions;
mod goal;
mod handlers;
mod library;
mod names;
mod nesting;
mod read;
mod statements;
mod syntax;
mod types;
mod vocabulary;

use std::collections::BTreeMap;
use std::fmt::Display;

use tickwire_sim::internal::{Lines, Program};
use tickwire_sim::{Rules, Severity, Value};

use self::coder::Coder;
pub use self::definitions::lua_definitions;
use self::handlers::Located;
pub(crate) use self::names::Mention;
pub(crate) use self::syntax::Span;
use self::vocabulary::Vocabulary;
use crate::files::parse::syntax_error;
use crate::files::schema::LevelSchema;
use crate::files::{Diagnostic, Source};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gravity {
    Syntax,
    Error,
    Warning,
}

/// A function is checked at each call, and what is wrong with it is told once.
#[derive(Default)]
struct Problems(BTreeMap<(Span, String), Gravity>);

impl Problems {
    fn error(&mut self, span: Span, message: impl Display) {
        self.0.insert((span, message.to_string()), Gravity::Error);
    }

    fn warn(&mut self, span: Span, message: impl Display) {
        self.0.insert((span, message.to_string()), Gravity::Warning);
    }

    fn syntax_error(&mut self, span: Span, message: &str) {
        self.0.insert((span, message.into()), Gravity::Syntax);
    }

    fn located(self, sources: &[Source]) -> Vec<Diagnostic> {
        let locate = |((span, message), gravity): ((Span, String), Gravity)| {
            let source = &sources[span.file as usize];
            match gravity {
                Gravity::Syntax => syntax_error(source, span.range(), message),
                Gravity::Error => source.error(span.range(), message),
                Gravity::Warning => source.diagnostic(Severity::Warning, span.range(), message),
            }
        };
        self.0.into_iter().map(locate).collect()
    }
}

/// What there is to compile.
pub(crate) struct Scripted<'a> {
    /// All of the level's files.
    pub(crate) sources: &'a [Source],
    /// Which of them are Lua, each with the name that the level gives it.
    pub(crate) files: &'a [(u32, String)],
    pub(crate) goal: Option<(&'a str, Span)>,
    /// Other texts that a player is to read.
    pub(crate) reasons: &'a [String],
}

pub(crate) struct Compiled {
    pub(crate) program: Program,
    pub(crate) lines: Lines,
    pub(crate) mentions: Vec<Mention>,
    pub(crate) problems: Vec<Diagnostic>,
}

fn lines_of(scripted: &Scripted<'_>, handlers: &[Located]) -> Lines {
    let runs = handlers.iter().map(|located| {
        let mut runs: Vec<(u16, u16, u32)> = Vec::new();
        for (step, span) in [(0, &located.span)].into_iter().chain((0..=u16::MAX).zip(&located.steps)) {
            let Some(file) = scripted.files.iter().position(|file| file.0 == span.file) else { break };
            let run = (step, file as u16, scripted.sources[span.file as usize].line_of(span.start as usize) as u32);
            runs.extend(Some(run).filter(|run| runs.last().is_none_or(|last| (last.1, last.2) != (run.1, run.2))));
        }
        runs
    });
    Lines { files: scripted.files.iter().map(|file| file.1.as_str().into()).collect(), runs: runs.collect() }
}

/// `level` is as it was written, with its prefabs placed.
pub(crate) fn compile(rules: &Rules, schema: &LevelSchema, level: &Value, scripted: &Scripted<'_>) -> Compiled {
    let mut problems = Problems::default();
    let mut symbols = 0;
    let excess = scripted.files.iter().find_map(|&(file, _)| {
        let (at, message) = nesting::past_a_limit(scripted.sources[file as usize].text(), &mut symbols)?;
        Some((Span { file, start: at as u32, end: at as u32 + 1 }, message))
    });
    let within_limits = excess.map_or(scripted.files, |(span, message)| {
        problems.error(span, message);
        &[]
    });
    let read = |&(file, _): &(u32, String)| read::read(scripted.sources[file as usize].text(), file, &mut problems);
    let files: Vec<_> = within_limits.iter().map(read).collect();
    // A file that could not be read may define what the others use.
    let files: Vec<_> = files.into_iter().collect::<Option<_>>().unwrap_or_default();
    let definitions = handlers::definitions(&files, &mut problems);
    let mut coder = Coder::new(&definitions, &mut problems);
    let mut handlers = coder.handlers(&files);
    handlers.extend(scripted.goal.map(|(goal, span)| coder.goal(goal, span)));
    let vocabulary = Vocabulary::of(rules, schema, level);
    let mut names = coder.check_names(&vocabulary);
    for reason in scripted.reasons {
        names.add(reason, "word");
    }
    coder.check_phases(&vocabulary);
    coder.check_spellings(&names);
    coder.check_own_facts();
    let mentions = coder.mentions(&handlers);
    let lines = lines_of(scripted, &handlers);
    let mut program = Program::default();
    program.names = names.in_order();
    program.handlers = handlers.into_iter().map(|located| located.handler).collect();
    Compiled { program, lines, mentions, problems: problems.located(scripted.sources) }
}
