//! Level files: TOML or JSON, with `include`, and every problem reported at its line.

pub(crate) mod diagnostic;
pub(crate) mod generated;
mod include;
pub(crate) mod kind;
pub(crate) mod lint;
pub(crate) mod parse;
pub(crate) mod printable;
pub(crate) mod schema;
pub(crate) mod source;
pub(crate) mod unicode;

use std::path::Path;
use std::sync::Arc;

use tickwire_sim::{Content, Problem, Rules, Severity};

pub use self::diagnostic::{Diagnostic, Diagnostics};
use self::include::MergedLevel;
pub use self::source::Source;

/// The largest level or script file, and the most that a level's files can come to, in bytes.
pub const MAX_FILE_BYTES: usize = 256 << 20;

/// The text of the embedded level.
pub const BUILTIN_LEVEL: &str = include_str!("../../foundry.toml");

/// A level that compiled.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The level.
    pub content: Arc<Content>,
    /// What is odd about it.
    pub warnings: Diagnostics,
}

/// Reads, checks and compiles a level file and all that it includes.
pub fn load_level(rules: &Rules, path: &Path) -> Result<Loaded, Diagnostics> {
    compile_level(rules, Source::read(path)?)
}

/// Checks and compiles a level's text. It is JSON if it begins with `{` or is named `.json`, and otherwise TOML.
///
/// ```
/// # use tickwire_levels::files::{Source, compile_level};
/// # use tickwire_sim::*;
/// let level = |kind: &str| Source::new("porch.toml", &format!("[[prop]]\nkind = '{kind}'\nat = [3, 0]"));
/// assert_eq!(compile_level(&Rules::standard(), level("door"))?.content.props().len(), 1);
///
/// let problems = compile_level(&Rules::standard(), level("dor")).unwrap_err();
/// assert!(problems[0].line == Some(2) && problems[0].message.contains("`door`"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compile_level(rules: &Rules, source: Source) -> Result<Loaded, Diagnostics> {
    compile(rules, &MergedLevel::load(source)?)
}

/// As [`compile_level`], and also warns of what cannot work as meant: wire loops, keys that nothing gives, and the like.
#[doc(alias("lint", "validate"))]
pub fn check_level(rules: &Rules, source: Source) -> Result<Loaded, Diagnostics> {
    let merged = MergedLevel::load(source)?;
    lint::with_lints(rules, merged.value(), compile(rules, &merged), |path, message| {
        merged.at(Severity::Warning, path, message)
    })
}

fn compile(rules: &Rules, merged: &MergedLevel) -> Result<Loaded, Diagnostics> {
    let locate = |problems: &[Problem]| problems.iter().map(|problem| merged.locate(problem)).collect();
    match rules.compile_value(merged.value()) {
        Ok(content) => Ok(Loaded { warnings: locate(content.warnings()), content }),
        Err(error) => Err(merged.wrong_kind().map_or_else(|| locate(&error.problems), Diagnostics::from)),
    }
}
