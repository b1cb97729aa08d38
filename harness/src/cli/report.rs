//! What a command has to say, as text and as JSON. Results go to standard output and diagnostics to standard error.

use std::fmt::{Display, Write as _};
use std::io::{self, Write as _};
use std::path::Path;
use std::process::ExitCode;

use serde_json::{Value as Json, json};
use tickwire_levels::internal::error_about;

pub(super) use tickwire_tools::internal::counted;

use crate::files::{Diagnostic, Diagnostics};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Fine = 0,
    /// A desync, a mismatch or a failed expectation.
    Failed = 1,
    /// Bad usage, or a file that cannot be used.
    Unusable = 2,
    /// What Rust itself exits with.
    Panicked = 101,
}

/// Why a command could not do its work.
pub(super) struct Failure {
    pub(super) status: Status,
    /// As standard error shows it.
    printed: String,
    message: String,
    problems: Diagnostics,
}

impl Failure {
    pub(super) fn new(message: impl Display) -> Self {
        let message = message.to_string();
        Self {
            status: Status::Unusable,
            printed: format!("error: {message}"),
            message,
            problems: Diagnostics::default(),
        }
    }

    pub(super) fn message(&self) -> &str {
        &self.message
    }

    pub(super) fn about(file: &Path, cause: impl Display) -> Self {
        error_about(file, &cause).into()
    }

    /// Both of two failures about files.
    pub(super) fn followed_by(self, next: Self) -> Self {
        self.problems.iter().chain(next.problems.iter()).cloned().collect::<Diagnostics>().into()
    }
}

impl From<Diagnostic> for Failure {
    fn from(problem: Diagnostic) -> Self {
        Diagnostics::from(problem).into()
    }
}

impl From<Diagnostics> for Failure {
    fn from(problems: Diagnostics) -> Self {
        let first = problems.iter().min_by_key(|problem| problem.severity).map(|problem| {
            let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
            format!("{}{line}: {}", problem.file, problem.message)
        });
        Self { status: Status::Unusable, printed: problems.to_string(), message: first.unwrap_or_default(), problems }
    }
}

pub(super) fn problems_json(problems: &[Diagnostic]) -> Json {
    let one = |p: &Diagnostic| json!({ "severity": p.severity.to_string(), "file": p.file, "line": p.line, "message": p.message });
    problems.iter().map(one).collect()
}

pub(super) struct Report {
    pub(super) status: Status,
    pub(super) json: Json,
    text: String,
}

impl Report {
    pub(super) fn new(status: Status, json: Json) -> Self {
        Self { status, json, text: String::new() }
    }

    /// Adds one line. Whatever a level or a replay put in it stays on that line.
    pub(super) fn line(&mut self, line: impl Display) {
        self.push_line(&line);
    }

    fn push_line(&mut self, line: &dyn Display) {
        self.text += &line.to_string().replace('\n', "\\n");
        self.text.push('\n');
    }

    /// What was done, by a command that then failed.
    pub(super) fn failing(mut self, failure: Failure) -> Self {
        self.fail(failure);
        self
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        let failed = Self::from(failure);
        for key in ["error", "problems"] {
            self.json[key] = failed.json[key].clone();
        }
        self.status = failed.status;
    }

    pub(super) fn usage(usage: &clap::Error) -> Self {
        let text = usage.render().to_string();
        if !usage.use_stderr() {
            let json = match usage.kind() {
                clap::error::ErrorKind::DisplayVersion => json!({ "version": text.split_whitespace().last() }),
                _ => json!({ "help": text }),
            };
            return Self { status: Status::Fine, json, text };
        }
        let message = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect::<Vec<_>>().join(" ");
        Failure { printed: text.trim_end().into(), ..Failure::new(message.trim_start_matches("error: ")) }.into()
    }

    pub(super) fn print(mut self, as_json: bool) -> ExitCode {
        self.json["ok"] = (self.status == Status::Fine).into();
        if self.json.get("error").is_some() && self.json.get("problems").is_none() {
            self.json["problems"] = json!([]);
        }
        let text =
            if as_json { format!("{}\n", escaped(&self.json.to_string(), true)) } else { escaped(&self.text, false) };
        match io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()) {
            // A reader that has seen enough, such as `head`, is no failure of ours.
            Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
                note(format_args!("error: cannot write the result: {cause}"));
                ExitCode::from(Status::Unusable as u8)
            }
            _ => ExitCode::from(self.status as u8),
        }
    }
}

impl From<Failure> for Report {
    fn from(failure: Failure) -> Self {
        note(&failure.printed);
        Self::new(failure.status, json!({ "error": failure.message, "problems": problems_json(&failure.problems) }))
    }
}

/// Prints progress or a diagnostic.
pub(super) fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", escaped(&message.to_string(), false));
}

/// Whether a character could move a terminal's cursor, change its settings or reorder its text.
pub(super) fn is_terminal_control(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out whatever could steer a terminal, so that text from a file stays text.
fn escaped(text: &str, as_json: bool) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        let _ = match is_terminal_control(letter) && letter != '\n' {
            false => safe.write_char(letter),
            true if as_json => write!(safe, "\\u{:04x}", u32::from(letter)),
            true => write!(safe, "{}", letter.escape_default()),
        };
    }
    safe
}

/// A path as it would be typed in a command.
pub(super) fn quoted(path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = text
        .chars()
        .all(|letter| letter.is_alphanumeric() || "._-".contains(letter) || std::path::is_separator(letter));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
