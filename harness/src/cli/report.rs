//! What a command has to say, as text and as JSON. Results go to standard output and diagnostics to standard error.

use std::ffi::c_int;
use std::fmt::Display;
use std::io::{self, Write as _};
use std::path::Path;
use std::process::ExitCode;

use serde_json::{Value as Json, json};
use tickwire_levels::internal::{error_about, is_terminal_control, printable};
use tickwire_sim::Tick;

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
    /// What a shell shows for Ctrl-C. It is used only if the signal itself cannot be raised again.
    Interrupted = 130,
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
            printed: format!("error: {}", printable(&message)),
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
    /// The signal that cut the command short, which ends the process once this is printed.
    signal: Option<c_int>,
}

impl Report {
    pub(super) fn new(status: Status, json: Json) -> Self {
        Self { status, json, text: String::new(), signal: None }
    }

    /// Adds one line. Whatever a level or a replay put in it stays on that line.
    pub(super) fn line(&mut self, line: impl Display) {
        self.push_line(&line);
    }

    fn push_line(&mut self, line: &dyn Display) {
        self.text += &printable(&line.to_string());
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

    /// What was done, by a command that a signal may have stopped.
    pub(super) fn interrupted_by(mut self, signal: Option<c_int>, tick: Tick) -> Self {
        if signal.is_some() {
            self.fail(Failure::new(format_args!("a signal stopped it after tick {tick}")));
            self.status = Status::Interrupted;
        }
        Self { signal, ..self }
    }

    pub(super) fn usage(usage: &clap::Error) -> Self {
        let text = usage.render().to_string();
        if !usage.use_stderr() {
            let json = match usage.kind() {
                clap::error::ErrorKind::DisplayVersion => json!({ "version": text.split_whitespace().last() }),
                _ => json!({ "help": text }),
            };
            return Self { text, ..Self::new(Status::Fine, json) };
        }
        let message = text.lines().take_while(|line| !line.is_empty()).map(str::trim).collect::<Vec<_>>().join(" ");
        Failure { printed: text.trim_end().into(), ..Failure::new(message.trim_start_matches("error: ")) }.into()
    }

    pub(super) fn print(mut self, as_json: bool) -> ExitCode {
        self.json["ok"] = (self.status == Status::Fine).into();
        if self.json.get("error").is_some() && self.json.get("problems").is_none() {
            self.json["problems"] = json!([]);
        }
        let text = if as_json { printable_json(&self.json) } else { self.text };
        let printed = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush());
        if let Some(signal) = self.signal {
            // A shell stops a loop or a script only for a command that the signal itself ended.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
        match printed {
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
        note_lines(&failure.printed);
        Self::new(failure.status, json!({ "error": failure.message, "problems": problems_json(&failure.problems) }))
    }
}

/// Prints one line of progress or a diagnostic. Whatever a file or its name put in it stays on that line.
pub(super) fn note(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

fn note_lines(text: &str) {
    for line in text.split('\n') {
        note(line);
    }
}

/// Prints a file's problems, if it has any, and an empty line.
pub(super) fn note_problems(problems: &Diagnostics) {
    if !problems.is_empty() {
        note_lines(&format!("{problems}\n"));
    }
}

/// JSON that cannot steer a terminal. Its writer escapes only the characters that the format asks it to.
fn printable_json(json: &Json) -> String {
    let mut safe = String::new();
    for letter in json.to_string().chars() {
        if is_terminal_control(letter) {
            safe += &format!("\\u{:04x}", u32::from(letter));
        } else {
            safe.push(letter);
        }
    }
    safe + "\n"
}
