//! Levels that were made in code, whose problems have paths and no lines.

use std::path::Path;

use tickwire_sim::{Level, Problem, Rules};

use super::{Diagnostic, Diagnostics, Loaded};

/// Compiles a level that messages call `name`.
pub fn compile_generated(rules: &Rules, name: &Path, level: &Level) -> Result<Loaded, Diagnostics> {
    let diagnostic = |problem: &Problem| {
        let message = format_args!("{}: {}", problem.path, problem.message);
        Diagnostic { severity: problem.severity, ..Diagnostic::about(name, &message) }
    };
    match rules.compile(level) {
        Ok(content) => Ok(Loaded { warnings: content.warnings().iter().map(diagnostic).collect(), content }),
        Err(error) => Err(error.problems.iter().map(diagnostic).collect()),
    }
}
