//! GDScript has no exceptions. A call that fails says why in the debugger and in `TickwireError.last()`, and gives null,
//! an empty value or an error code.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use godot::global;
use godot::prelude::*;
use tickwire_api::{Error, ErrorKind, Result};

use crate::convert::Lower;

thread_local! {
    static LAST: RefCell<Option<Error>> = const { RefCell::new(None) };
}

/// Why a call failed.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
struct TickwireError {
    /// `bad_argument`, `stale_id`, `bad_level`, `bad_file`, `refused`, `kicked`, `no_answer`, `network`, `not_now` or `panic`.
    #[var]
    kind: GString,
    /// Its cause, in words.
    #[var]
    message: GString,
}

#[godot_api]
impl TickwireError {
    /// The error of the last call on a level or a session, or null if that succeeded.
    #[func]
    fn last() -> Option<Gd<Self>> {
        let Error { kind, message, .. } = LAST.with_borrow(Clone::clone)?;
        Some(Gd::from_object(Self { kind: kind.lower(), message: message.lower() }))
    }
}

/// A level or a session. After a panic it may be half changed, and is never used again.
pub(crate) struct Held<T> {
    value: T,
    is_broken: bool,
}

impl<T> Held<T> {
    pub(crate) fn new(value: T) -> Self {
        Self { value, is_broken: false }
    }

    pub(crate) fn get(&self) -> &T {
        &self.value
    }

    pub(crate) fn with<R>(&mut self, call: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        if std::mem::replace(&mut self.is_broken, true) {
            return Err(Error::new(ErrorKind::Panic, "an earlier call on this panicked"));
        }
        let result = call(&mut self.value);
        self.is_broken = false;
        result
    }
}

fn attempt<T>(name: &str, call: impl FnOnce() -> Result<T>) -> Option<T> {
    let result = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::new(ErrorKind::Panic, text.unwrap_or("a panic")))
    });
    note(name, result.as_ref().err());
    result.ok()
}

fn note(name: &str, error: Option<&Error>) {
    LAST.set(error.cloned());
    // What the network does is no mistake of the game's.
    let is_mistake = |it: &&Error| !matches!(it.kind, ErrorKind::Refused | ErrorKind::Kicked | ErrorKind::NoAnswer);
    if let Some(error) = error.filter(is_mistake) {
        global::push_error(&[format!("{name}: {error}").to_variant()]);
    }
}

pub(crate) fn report<T: Default>(name: &str, call: impl FnOnce() -> Result<T>) -> T {
    attempt(name, call).unwrap_or_default()
}

pub(crate) fn report_status(name: &str, call: impl FnOnce() -> Result<()>) -> global::Error {
    attempt(name, call).map_or(global::Error::FAILED, |()| global::Error::OK)
}
