//! How a call ends: a result in the caller's memory, or a status and a message.

use std::any::Any;
use std::cell::Cell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use tickwire_api::{Error, ErrorKind, Result};

use crate::abi::bad;

thread_local! {
    static LAST_ERROR: Cell<CString> = Cell::default();
}

/// A thread that is ending, as one that runs destructors may be, keeps no message.
pub(crate) fn set_last_error(message: &str) {
    _ = LAST_ERROR.try_with(|last| last.set(CString::new(message.replace('\0', "\u{fffd}")).unwrap_or_default()));
}

#[unsafe(no_mangle)]
extern "C" fn tw_last_error() -> *const c_char {
    let pointer = LAST_ERROR.try_with(|last| {
        let message = last.take();
        let pointer = message.as_ptr();
        last.set(message);
        pointer
    });
    pointer.unwrap_or(c"".as_ptr())
}

fn of_panic(payload: Box<dyn Any + Send>) -> Error {
    let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    Error::new(ErrorKind::Panic, message.unwrap_or("it panicked"))
}

/// Does nothing if there is nowhere to put the result. On any other failure the result is zeroed.
pub(crate) fn report<T>(out: *mut T, work: impl FnOnce() -> Result<T>) -> u32 {
    let result = match out.is_null() {
        true => Err(bad("`out`: it is null")),
        false => catch_unwind(AssertUnwindSafe(work)).map_err(of_panic).flatten(),
    };
    // SAFETY: the header asks for room for a `T`, and every `T` here is plain data.
    match result {
        Ok(value) => {
            unsafe { out.write_unaligned(value) };
            0
        }
        Err(error) => {
            if !out.is_null() {
                unsafe { out.cast::<u8>().write_bytes(0, size_of::<T>()) };
            }
            set_last_error(&error.message);
            error.kind as u32 + 1
        }
    }
}
