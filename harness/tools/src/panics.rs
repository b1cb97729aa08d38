//! Turns a panic in a game's rules into a result.
//!
//! The first call wraps the process's panic hook. The wrapper keeps quiet about the panics that are caught here, since
//! shrinking repeats one hundreds of times, and passes every other on.

use std::cell::RefCell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

#[derive(Default)]
pub(crate) struct Panic {
    /// The file, line and column.
    pub(crate) location: String,
    message: String,
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a panic at {}: {}", self.location, self.message)
    }
}

thread_local! {
    /// While [`catch`] runs on this thread, the last panic.
    static CAUGHT: RefCell<Option<Panic>> = const { RefCell::new(None) };
}

fn wrap_hook() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if CAUGHT.try_with(|caught| caught.borrow().is_some()) == Ok(true) {
            let location = info.location().map(ToString::to_string).unwrap_or_default();
            CAUGHT.set(Some(Panic { location, message: info.payload_as_str().unwrap_or("no message").into() }));
        } else {
            usual(info);
        }
    }));
}

pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    static WRAP_HOOK: Once = Once::new();
    WRAP_HOOK.call_once(wrap_hook);
    let outer = CAUGHT.replace(Some(Panic::default()));
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    let caught = CAUGHT.replace(outer);
    outcome.map_err(|_| caught.unwrap_or_default())
}
