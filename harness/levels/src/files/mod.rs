//! Level files: TOML or JSON, with `include`, prefabs and Lua files, and every problem reported at its line.

pub(crate) mod diagnostic;
pub(crate) mod generated;
pub(crate) mod include;
pub(crate) mod kind;
pub(crate) mod lint;
mod node;
mod outline;
pub(crate) mod parse;
mod prefabs;
pub(crate) mod printable;
pub(crate) mod schema;
pub(crate) mod scripted;
pub(crate) mod source;
pub(crate) mod toml_text;
pub(crate) mod unicode;

use std::path::Path;
use std::sync::Arc;

use tickwire_sim::{Content, Problem, Rules, Severity};

pub use self::diagnostic::{Diagnostic, Diagnostics};
use self::include::MergedLevel;
use self::schema::LevelSchema;
pub use self::source::Source;
use crate::lua::Mention;
pub use crate::lua::lua_definitions;

/// The largest level or script file, and the most that a level's files can come to, in bytes.
pub const MAX_FILE_BYTES: usize = 256 << 20;

/// The text of the embedded level.
pub const BUILTIN_LEVEL: &str = include_str!("../../foundry.toml");

/// The second embedded level: a small game with its Lua file.
pub fn barrow() -> Source {
    Source::new("barrow.toml", include_str!("../../barrow.toml"))
        .with_file("barrow.lua", include_str!("../../barrow.lua"))
}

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
    compile(rules, &mut MergedLevel::load(rules, source)?).0
}

/// As [`compile_level`], and also warns of what cannot work as meant: wire loops, keys that nothing gives, and the like.
#[doc(alias("lint", "validate"))]
pub fn check_level(rules: &Rules, source: Source) -> Result<Loaded, Diagnostics> {
    let mut merged = MergedLevel::load(rules, source)?;
    let (compiled, mentions) = compile(rules, &mut merged);
    let in_script = |mention: &Mention, message: &str| {
        merged.sources[mention.span.file as usize].diagnostic(Severity::Warning, mention.span.range(), message)
    };
    let in_level = |path: &_, message: &str| merged.at(&merged.level, Severity::Warning, path, message);
    lint::with_script_lints(rules, merged.value(), compiled, &in_level, &mentions, &in_script)
}

/// Leaves the level with its prefabs placed, and also gives the ids that its Lua uses.
fn compile(rules: &Rules, merged: &mut MergedLevel) -> (Result<Loaded, Diagnostics>, Vec<Mention>) {
    let mut found = Vec::new();
    let mut lowered = None;
    if scripted::is_needed(merged.value()) {
        let schema = LevelSchema::of(rules);
        prefabs::place_all(&mut merged.level, &schema, &merged.sources, &mut found);
        lowered = scripted::lower(rules, &schema, merged, &mut found);
    }
    let (level, mentions) = lowered.map(|lowered| (lowered.level, lowered.mentions)).unzip();
    let level = level.as_ref().unwrap_or(&merged.level);
    let is_sound = found.iter().all(|problem| problem.severity != Severity::Error);
    let locate = |problems: &[Problem]| problems.iter().map(|it| merged.locate(level, it)).chain(found).collect();
    let compiled = match rules.compile_value(&level.value) {
        Ok(content) if is_sound => Ok(Loaded { warnings: locate(content.warnings()), content }),
        Ok(content) => Err(locate(content.warnings())),
        Err(error) => Err(merged.wrong_kind().map_or_else(|| locate(&error.problems), Diagnostics::from)),
    };
    (compiled, mentions.unwrap_or_default())
}
